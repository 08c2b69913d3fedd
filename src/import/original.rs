//! A saved object, reduced to what applying a manifest could change in it.

use serde_json::{Map, Value};

use super::secrets;
use crate::cluster::{Member, is_blank};
use crate::diagnostic::{FieldPath, Step, masking};
use crate::model::{Kind, names};
use crate::render::SYNC_GUARDS;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The annotation that names the MachineAutoscaler of a set.
pub const AUTOSCALER_ANNOTATION: &str = "autoscaling.openshift.io/machineautoscaler";

const OLD_PROVIDER_VERSION: &str = "vsphereprovider.openshift.io/v1beta1";

/// Controllers keep these up to date on an object, so a manifest that had them would fight those.
const CONTROLLERS_ANNOTATIONS: [&str; 12] = [
    AUTOSCALER_ANNOTATION,
    "capacity.cluster-autoscaler.kubernetes.io/cpu",
    "capacity.cluster-autoscaler.kubernetes.io/gpu-count",
    "capacity.cluster-autoscaler.kubernetes.io/memory",
    "machine.openshift.io/GPU",
    "machine.openshift.io/cluster-api-autoscaler-node-group-max-size",
    "machine.openshift.io/cluster-api-autoscaler-node-group-min-size",
    "machine.openshift.io/instance-state",
    "machine.openshift.io/maxPods",
    "machine.openshift.io/memoryMb",
    "machine.openshift.io/vCPU",
    LAST_APPLIED,
];

/// The machine controller puts these on a Machine.
pub const CONTROLLERS_LABELS: [&str; 3] = [
    "machine.openshift.io/instance-type",
    "machine.openshift.io/region",
    "machine.openshift.io/zone",
];

/// In these mappings an empty text is a value like any other.
const TEXT_MAPPINGS: [&str; 3] = ["labels", "annotations", "matchLabels"];

/// Keys write the items of these lists. Any other list goes into a patch just as it is.
const KEYED_LISTS: [&str; 4] = ["devices", "addressesFromPools", "dataDisks", "taints"];

/// To the provider, a size of 0 is one that is not given.
const SIZES: [&str; 4] = ["numCPUs", "numCoresPerSocket", "memoryMiB", "diskGiB"];

pub struct Original {
    /// Its labels, annotations and spec, as the rendered object must have them.
    pub essence: Value,
    /// The annotations that look like secrets. They stay in the cluster alone.
    pub secrets: Vec<FieldPath>,
    /// The fields that the rendered object lacks, and that applying it would therefore remove.
    pub at_risk: Vec<FieldPath>,
    /// What the last `oc apply` stated, and each `oc apply --server-side`.
    applied: Vec<Applied>,
}

enum Applied {
    ByClient(Value),
    /// The server lists each key with `f:` before it.
    ByServer(Value),
}

impl Applied {
    fn of(saved: &Value) -> Vec<Self> {
        let last = text(saved, &["metadata", "annotations", LAST_APPLIED]);
        let by_client = last.and_then(|text| serde_json::from_str(text).ok()).map(Self::ByClient);
        let managers = items(saved, &["metadata", "managedFields"]).iter();
        let by_server =
            managers.filter_map(|manager| manager.get("fieldsV1").cloned()).map(Self::ByServer);
        by_client.into_iter().chain(by_server).collect()
    }

    fn has(&self, keys: &[&str]) -> bool {
        match self {
            Self::ByClient(object) => keys.iter().try_fold(object, |json, key| json.get(key)),
            Self::ByServer(fields) => {
                keys.iter().try_fold(fields, |json, key| json.get(format!("f:{key}")))
            }
        }
        .is_some()
    }
}

impl Original {
    /// `saved` is the member's whole object.
    pub fn of(member: &Member, saved: Value) -> Self {
        let applied = Applied::of(&saved);
        let mut original =
            Self { essence: essence(saved), secrets: Vec::new(), at_risk: Vec::new(), applied };

        let annotations = CONTROLLERS_ANNOTATIONS.map(|key| ["metadata", "annotations", key]);
        let labels = CONTROLLERS_LABELS.map(|key| ["metadata", "labels", key]);
        let labels = if member.key.kind() == Some(Kind::Machine) { &labels[..] } else { &[] };
        for keys in annotations.iter().chain(labels) {
            // Whoever applied one of these took it for their own.
            if keys.contains(&LAST_APPLIED) || !original.was_applied_with(keys) {
                take(&mut original.essence, keys);
            }
        }
        original.leave_out(&["spec", "providerID"]);
        original.leave_out_secret_annotations();
        original
    }

    fn was_applied_with(&self, keys: &[&str]) -> bool {
        self.applied.iter().any(|applied| applied.has(keys))
    }

    /// Whether the server, and not an annotation, records who applied what.
    pub fn was_applied_by_server(&self) -> bool {
        self.applied.iter().any(|applied| matches!(applied, Applied::ByServer(_)))
    }

    /// Takes out a field that the rendered object will lack. Returns its path, if the object had it.
    pub fn leave_out(&mut self, keys: &[&str]) -> Option<FieldPath> {
        take(&mut self.essence, keys)?;
        let step = |key: &&str| Step::Key(secrets::masked(key).to_owned().into());
        let path: FieldPath = keys.iter().map(step).collect();
        if self.was_applied_with(keys) {
            self.at_risk.push(path.clone());
        }
        Some(path)
    }

    /// The keys of the mapping at this path.
    pub fn keys_at(&self, keys: &[&str]) -> Vec<String> {
        let mapping = get(&self.essence, keys).and_then(Value::as_object);
        mapping.into_iter().flat_map(Map::keys).cloned().collect()
    }

    /// An annotation can be left out, since applying a manifest merges it with those that it has.
    fn leave_out_secret_annotations(&mut self) {
        let parents: [&[&str]; 4] =
            [&[], &["spec"], &["spec", "template"], &["spec", "template", "spec"]];
        for parent in parents {
            let mapping = [parent, &["metadata", "annotations"]].concat();
            for key in self.keys_at(&mapping) {
                let keys = [&mapping[..], &[&key]].concat();
                let text = self::text(&self.essence, &keys).unwrap_or_default();
                // A pool file would be refused for a word that only looks like a login.
                let is_refused = text.split_whitespace().any(masking::holds_secret);
                if (is_refused || secrets::is_secret_entry(&key, text))
                    && let Some(path) = self.leave_out(&keys)
                {
                    self.secrets.push(path);
                }
            }
        }
    }
}

/// The labels, annotations and spec of an object, without the differences that mean nothing: empty
/// values, the provider's old API version, and the sync options of `gitops`.
pub fn essence(mut object: Value) -> Value {
    let parts = [take(&mut object, &["metadata"]), take(&mut object, &["spec"])];
    let [mut metadata, spec] = parts.map(Option::unwrap_or_default);
    if let Value::Object(metadata) = &mut metadata {
        metadata.retain(|key, _| key == "labels" || key == "annotations");
    }
    let mut essence = Value::from_iter([("metadata", metadata), ("spec", spec)]);
    normalize("", &mut essence);
    remove_guards(&mut essence);
    essence
}

/// `gitops` adds these to whatever sync options an object has.
fn remove_guards(essence: &mut Value) {
    let keys = ["metadata", "annotations", names::SYNC_OPTIONS];
    let Some(Value::String(options)) = get_mut(essence, &keys) else { return };
    let is_guard = |option: &&str| {
        option.trim().split_once('=').is_some_and(|option| SYNC_GUARDS.contains(&option))
    };
    *options = Vec::from_iter(options.split(',').filter(|option| !is_guard(option))).join(",");
    if options.is_empty() {
        take(essence, &keys);
    }
}

fn normalize(key: &str, json: &mut Value) {
    match json {
        Value::Object(map) if TEXT_MAPPINGS.contains(&key) => {
            // YAML that has lost its quotes gives a number or a boolean for some.
            for value in map.values_mut().filter(|value| value.is_number() || value.is_boolean()) {
                *value = value.to_string().into();
            }
        }
        Value::Object(map) => map.retain(|key, value| {
            normalize(key, value);
            let is_no_size = SIZES.contains(&key.as_str()) && *value == 0;
            !is_blank(value) && !is_no_size
        }),
        Value::Array(items) if KEYED_LISTS.contains(&key) => {
            items.iter_mut().for_each(|item| normalize("", item));
        }
        Value::String(text) if key == "apiVersion" && text == OLD_PROVIDER_VERSION => {
            *text = format!("{}/v1beta1", Kind::Machine.group().name());
        }
        _ => {}
    }
}

pub fn get<'a>(json: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(json, |json, key| json.get(key))
}

pub fn text<'a>(json: &'a Value, keys: &[&str]) -> Option<&'a str> {
    get(json, keys)?.as_str()
}

/// The items of the list at this path, or none if there is no list.
pub fn items<'a>(json: &'a Value, keys: &[&str]) -> &'a [Value] {
    get(json, keys).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn get_mut<'a>(json: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter().try_fold(json, |json, key| json.get_mut(key))
}

/// Removes a value, and each mapping that this leaves empty.
pub fn take(json: &mut Value, keys: &[&str]) -> Option<Value> {
    let (first, rest) = keys.split_first()?;
    let map = json.as_object_mut()?;
    if rest.is_empty() {
        return map.remove(*first);
    }
    let inner = map.get_mut(*first)?;
    let taken = take(inner, rest)?;
    if is_blank(inner) {
        map.remove(*first);
    }
    Some(taken)
}
