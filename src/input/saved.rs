//! Saved output of `oc get`, `kubectl get` and `govc vm.info -json`, cut down to what is looked at.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::objects::{self, field, pick, text_at};
use crate::diagnostic::{Report, SourceId};
use crate::model::{ApiVersion, Kind, kargs};
use crate::yaml::{self, Node, json, limits};

/// The annotation that a MachineAutoscaler puts on its set.
pub const MOST_OF_AUTOSCALER: &str =
    "/metadata/annotations/machine.openshift.io~1cluster-api-autoscaler-node-group-max-size";

/// Each kind that is kept, with what `oc get` calls it and the parts of it that are kept.
pub const KINDS: [(&str, &str, &[&str]); 15] = [
    ("Infrastructure", "infrastructures", &["/spec", "/status"]),
    (
        "ClusterVersion",
        "clusterversions",
        &["/status/conditions", "/status/history", "/status/desired/version"],
    ),
    ("ClusterOperator", "clusteroperators", &["/status/conditions"]),
    ("Node", "nodes", &["/status/conditions", "/status/addresses", "/status/capacity"]),
    ("MachineConfigPool", "machineconfigpools", &["/status/configuration/name"]),
    ("MachineConfig", "machineconfigs", &["/spec/fips"]),
    ("Route", "routes", &["/spec/host", "/status/ingress"]),
    ("ConfigMap", "configmaps", &["/data/install-config"]),
    (
        "Machine",
        "machines",
        &["/spec", "/metadata/ownerReferences", "/metadata/deletionTimestamp", "/status/phase"],
    ),
    ("MachineSet", "machinesets", &["/spec", "/metadata/deletionTimestamp", MOST_OF_AUTOSCALER]),
    ("ControlPlaneMachineSet", "controlplanemachinesets", &["/spec"]),
    ("MachineAutoscaler", "machineautoscalers", &["/spec"]),
    ("IPAddress", "ipaddresses", &["/spec"]),
    ("IPAddressClaim", "ipaddressclaims", &["/status/addressRef"]),
    ("VSphereMachine", "vspheremachines", &["/spec"]),
];

const ALWAYS: [&str; 5] =
    ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/metadata/labels"];

pub const CONFIG_MAP: &str = "cluster-config-v1";

/// What the items of a typed list, such as a `NodeList`, may leave out.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Type {
    api_version: String,
    kind: String,
}

/// Enough of a JSON value to tell whether it is a list.
#[derive(Deserialize)]
struct Head<'a> {
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
    #[serde(borrow, rename = "virtualMachines", alias = "VirtualMachines")]
    vms: Option<Vec<&'a RawValue>>,
}

impl Type {
    fn of_items(self) -> Option<Self> {
        let kind = self.kind.strip_suffix("List")?.to_owned();
        Some(if kind.is_empty() { Self::default() } else { Self { kind, ..self } })
    }

    fn complete(&self, mut object: Value) -> Option<Value> {
        for (key, implied) in [("kind", &self.kind), ("apiVersion", &self.api_version)] {
            if !implied.is_empty() {
                object.as_object_mut()?.entry(key).or_insert_with(|| implied.as_str().into());
            }
        }
        object.is_object().then_some(object)
    }
}

/// One object is held whole at a time, however long a list is.
pub fn read(source: SourceId, report: &mut Report) -> Option<Vec<Value>> {
    let text = report.sources.text(source);
    let mut objects = Vec::new();
    let mut keep = |object: Value| objects.extend(cut_down(object));
    match text
        .trim_start()
        .starts_with(['{', '['])
        .then(|| json::values::<&RawValue>(&text, "objects"))
    {
        Some(Ok(values)) => {
            values.into_iter().for_each(|it| each_in_json(it, &Type::default(), &mut keep))
        }
        Some(Err(refusal)) if refusal.is_past_limit => {
            refusal.report(source, report);
            return None;
        }
        // What is not JSON may still be YAML in flow style.
        _ => {
            let documents = yaml::documents(source, limits::DUMP_BYTES, &|_| None, report)?;
            documents.iter().for_each(|it| each_in_tree(&it.root, &Type::default(), &mut keep));
        }
    }
    Some(objects)
}

fn each_in_json(raw: &RawValue, implied: &Type, keep: &mut impl FnMut(Value)) {
    let text = raw.get();
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        return items.into_iter().for_each(|it| each_in_json(it, implied, keep));
    }
    let Ok(Head { items, vms }) = serde_json::from_str(text) else { return };
    let listed =
        items.and_then(|items| Some((items, serde_json::from_str::<Type>(text).ok()?.of_items()?)));
    match (listed, vms) {
        (Some((items, inner)), _) => {
            items.into_iter().for_each(|it| each_in_json(it, &inner, keep))
        }
        (_, Some(vms)) => vms
            .into_iter()
            .filter_map(|it| virtual_machine(&serde_json::from_str(it.get()).ok()?))
            .for_each(keep),
        _ => serde_json::from_str(text)
            .ok()
            .and_then(|it| implied.complete(it))
            .into_iter()
            .for_each(keep),
    }
}

pub(super) fn each_in_tree(node: &Node, implied: &Type, keep: &mut impl FnMut(Value)) {
    let text = |key: &str| node.get(key).and_then(Node::text).unwrap_or_default().to_owned();
    match (Type { api_version: text("apiVersion"), kind: text("kind") })
        .of_items()
        .zip(node.get("items"))
    {
        Some((inner, items)) => each_in_tree(items, &inner, keep),
        None if node.entries().is_empty() => {
            node.items().iter().for_each(|it| each_in_tree(it, implied, keep))
        }
        None => implied.complete(node.to_json()).into_iter().for_each(keep),
    }
}

fn cut_down(mut object: Value) -> Option<Value> {
    let kind = text_at(&object, "/kind");
    if kind == Kind::VirtualMachine.name() {
        return object.get("config").is_some().then_some(object);
    }
    let (_, _, parts) = KINDS.iter().find(|(name, ..)| *name == kind)?;
    if kind == "ConfigMap"
        && (objects::name_of(&object) != CONFIG_MAP
            || !["", "kube-system"].contains(&text_at(&object, "/metadata/namespace")))
    {
        return None;
    }
    let mut kept = json!({});
    for pointer in ALWAYS.iter().chain(*parts) {
        let Some(part) = object.pointer_mut(pointer).map(Value::take) else { continue };
        let slot = pointer.split('/').skip(1).try_fold(&mut kept, |parent, key| {
            Some(parent.as_object_mut()?.entry(key.replace("~1", "/")).or_insert(json!({})))
        });
        *slot? = part;
    }
    Some(kept)
}

/// govc has changed the case of these keys from one version to another. Ignition is left behind here.
fn virtual_machine(vm: &Value) -> Option<Value> {
    let config = field(vm, "config")?;
    let list = |parent: &Value, key: &str| {
        field(parent, key).and_then(Value::as_array).cloned().unwrap_or_default()
    };
    let hardware = field(config, "hardware")?;
    let device = |it: &Value| {
        let mut kept = pick(Some(it), &["capacityInKB", "vDiskId", "macAddress", "addressType"]);
        kept.insert(
            "backing".to_owned(),
            pick(field(it, "backing"), &["fileName", "deviceName", "port"]).into(),
        );
        Value::from(kept)
    };
    let mut kept = pick(Some(hardware), &["numCPU", "numCoresPerSocket", "memoryMB"]);
    kept.insert("device".to_owned(), list(hardware, "device").iter().map(device).collect());

    let setting =
        |it: &Value| Some((field(it, "key")?.as_str()?.to_owned(), field(it, "value")?.clone()));
    let is_planned =
        |(key, _): &(String, Value)| key == kargs::VMX_KEY || key == "guestinfo.hostname";
    let settings: Value =
        list(config, "extraConfig").iter().filter_map(setting).filter(is_planned).collect();
    let kind = Kind::VirtualMachine;
    (field(config, "template") != Some(&true.into())).then(|| {
        json!({
            "apiVersion": kind.api_version(ApiVersion::default()), "kind": kind.name(),
            "metadata": {"name": field(config, "name").or(field(vm, "name"))},
            "config": {
                "hardware": kept,
                "extraConfig": settings,
                "files": pick(field(config, "files"), &["vmPathName"]),
            },
        })
    })
}
