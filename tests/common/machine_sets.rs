//! MachineSets as people write them by hand, and what adopting one must leave unchanged.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const SET_LABEL: &str = "machine.openshift.io/cluster-api-machineset";
const TEMPLATE: &str = "/spec/template";
const PROVIDER: &str = "/spec/template/spec/providerSpec/value";

/// Puts a value at a JSON pointer, or removes what is there if the value is null.
#[derive(Clone, Debug)]
pub struct Edit(pub String, pub Value);

impl Edit {
    pub fn apply(&self, object: &mut Value) {
        let keys = Vec::from_iter(self.0.split('/').skip(1).map(|key| key.replace("~1", "/")));
        let (last, parents) = keys.split_last().unwrap();
        let parent = parents.iter().fold(object, |json, key| &mut json[key]);
        match (&self.1, parent) {
            (Value::Null, Value::Object(map)) => _ = map.remove(last),
            (Value::Null, parent) => *parent = json!({}),
            (value, parent) => parent[last] = value.clone(),
        }
    }
}

fn at(parent: &str, key: &str, value: Value) -> Edit {
    Edit(format!("{parent}/{}", key.replace('/', "~1")), value)
}

fn label_keys() -> impl Strategy<Value = &'static str> {
    select(
        &["team", "tier", "example.com/rack", "node-role.kubernetes.io/infra", "patch", "on"][..],
    )
}

/// Some are text only between quotes.
fn label_values() -> impl Strategy<Value = Value> {
    select(&["", "a", "true", "0", "1.10", "0x1F", "null", "no", "2026-01-01"][..])
        .prop_map(Value::from)
}

fn texts() -> impl Strategy<Value = Value> {
    let awkward = ["two\nlines\n", " # a: [b]", "é 🙂", "~", "-1"];
    prop_oneof![label_values(), select(awkward.to_vec()).prop_map(Value::from)]
}

fn annotation_values() -> impl Strategy<Value = Value> {
    let prose = ["<unset>", "${HOME}", "{{ a }}", "Contact: ops@example.com", r#"{"a": [1]}"#];
    prop_oneof![texts(), select(prose.to_vec()).prop_map(Value::from)]
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalars =
        prop_oneof![texts(), any::<bool>().prop_map(Value::from), (-2..3i64).prop_map(Value::from)];
    scalars.prop_recursive(2, 6, 3, |inner| {
        let mappings =
            btree_map("[a-c]{1,2}|devices", inner.clone(), 0..3).prop_map(|map| json!(map));
        prop_oneof![vec(inner, 0..3).prop_map(Value::from), mappings]
    })
}

fn devices() -> impl Strategy<Value = Value> {
    let device =
        (select(&["ocp-nodes", "storage", "VM Network"][..]), 0..3usize, 0..3usize, any::<bool>());
    let device = device.prop_map(|(network, pools, nameservers, has_more)| {
        let pool = |index| json!({"group": "ipam.example.com", "resource": "IPPool", "name": format!("p{index}")});
        let mut device = json!({"networkName": network});
        if pools > 0 {
            device["addressesFromPools"] = (0..pools).map(pool).collect();
        }
        if nameservers > 0 {
            device["nameservers"] = json!(["192.168.10.2", "fd00::2"][..nameservers]);
        }
        if has_more {
            device["mtu"] = 9000.into();
        }
        device
    });
    vec(device, 1..4).prop_map(Value::from)
}

fn taints() -> impl Strategy<Value = Value> {
    let effects = select(&["NoSchedule", "NoExecute", "PreferNoSchedule"][..]);
    let taint =
        (label_keys(), label_values(), effects, 0..6).prop_map(|(key, value, effect, rare)| {
            let mut taint = json!({"key": key, "effect": effect});
            if value != "" {
                taint["value"] = value;
            }
            if rare == 0 {
                taint["timeAdded"] = "2026-01-01T00:00:00Z".into();
            }
            taint
        });
    vec(taint, 1..4).prop_map(Value::from)
}

/// Each item is the edits that make one difference. The API server accepts them all.
fn differences() -> impl Strategy<Value = Vec<Edit>> {
    let holders =
        || select(&["/metadata", "/spec/template/metadata", "/spec/template/spec/metadata"][..]);
    let in_provider = |key: &'static str, values: Value| {
        let values = values.as_array().unwrap().clone();
        select(values).prop_map(move |value| vec![Edit(format!("{PROVIDER}/{key}"), value)])
    };
    let selected = |key: &str, value: Value| {
        let labels = format!("{TEMPLATE}/metadata/labels");
        vec![at("/spec/selector/matchLabels", key, value.clone()), at(&labels, key, value)]
    };
    let machine_label = |name: &str, value: &str| {
        let key = format!("machine.openshift.io/cluster-api-machine-{name}");
        at("/spec/template/metadata/labels", &key, value.into())
    };
    let fixed = vec![
        vec![at("/metadata", "labels", Value::Null)],
        vec![at("/metadata/annotations", SYNC_OPTIONS, "ServerSideApply=true".into())],
        vec![at("/spec", "deletePolicy", "Oldest".into())],
        vec![at("/spec", "deletePolicy", "Random".into())],
        vec![at("/spec", "minReadySeconds", 30.into())],
        vec![at(
            "/spec/selector",
            "matchExpressions",
            json!([{"key": "gone", "operator": "DoesNotExist"}]),
        )],
        selected(SET_LABEL, "another-name".into()),
        selected("selected", "true".into()),
        vec![machine_label("role", "infra")],
        vec![machine_label("type", "app")],
        vec![at(
            "/spec/template/spec/lifecycleHooks",
            "preDrain",
            json!([{"name": "backup", "owner": "ops"}]),
        )],
        vec![
            at(PROVIDER, "cloneMode", "linkedClone".into()),
            at(PROVIDER, "snapshot", "base".into()),
        ],
        vec![at(PROVIDER, "numCPUs", 6.into()), at(PROVIDER, "numCoresPerSocket", Value::Null)],
        vec![at(PROVIDER, "dataDisks", json!([{"name": "data", "sizeGiB": 50}]))],
    ];
    let tag = "urn:vmomi:InventoryServiceTag:11111111-1111-4111-8111-111111111111:GLOBAL";
    let of_provider = prop_oneof![
        in_provider("apiVersion", json!(["vsphereprovider.openshift.io/v1beta1"])),
        in_provider("snapshot", json!([null])),
        in_provider("diskGiB", json!([null, 200])),
        in_provider("memoryMiB", json!([4096, 16385, 65536])),
        in_provider("template", json!(["rhcos", "/dc-east/vm/templates/rhcos"])),
        in_provider("tagIDs", json!([[tag]])),
        in_provider("userDataSecret", json!([{"name": "worker-user-data-managed"}, null])),
        in_provider("credentialsSecret", json!([{"name": "other"}])),
        in_provider(
            "workspace/datastore",
            json!(["ssd-1", "pod/ssd-9", "/dc-east/datastore/pod/ssd-9"])
        ),
        in_provider("workspace/folder", json!([null, "ocp", "/dc-east/vm/a b/"])),
        in_provider(
            "workspace/resourcePool",
            json!([
                null,
                "rp",
                "/dc-east/host/prod//Resources",
                "/dc-east/host/other/Resources/rp"
            ])
        ),
    ];
    prop_oneof![
        4 => select(fixed),
        4 => of_provider,
        2 => (holders(), label_keys(), label_values()).prop_map(|(holder, key, value)| vec![at(&format!("{holder}/labels"), key, value)]),
        2 => (holders(), label_keys(), annotation_values()).prop_map(|(holder, key, value)| vec![at(&format!("{holder}/annotations"), key, value)]),
        1 => taints().prop_map(|taints| vec![at("/spec/template/spec", "taints", taints)]),
        2 => devices().prop_map(|devices| vec![Edit(format!("{PROVIDER}/network/devices"), devices)]),
        2 => ("future[A-C]", any_json()).prop_map(|(key, value)| vec![at(PROVIDER, &key, value)]),
    ]
}

/// Copies of one of the installer's sets, each with its own name, count and differences. Some
/// differences are in all of them.
pub fn machine_sets(model: Value) -> impl Strategy<Value = Vec<Value>> {
    let own = (0..4u64, any::<bool>(), vec(differences(), 0..5));
    (vec(differences(), 0..3), vec(own, 1..5)).prop_map(move |(shared, sets)| {
        let set = |(index, (replicas, is_numbered, own)): (usize, (u64, bool, Vec<Vec<Edit>>))| {
            let name = if is_numbered {
                format!("demo-x7k2p-worker-{index}")
            } else {
                format!("set{index}")
            };
            let mut set: Value =
                serde_json::from_str(&model.to_string().replace("demo-x7k2p-worker-0", &name))
                    .unwrap();
            set["spec"]["replicas"] = replicas.into();
            at("/metadata", "annotations", Value::Null).apply(&mut set);
            shared.iter().chain(&own).flatten().for_each(|edit| edit.apply(&mut set));
            set
        };
        sets.into_iter().enumerate().map(set).collect()
    })
}

/// An object's labels, annotations and spec, less the differences that adoption may make: our Argo CD
/// options, the provider's old API version, empty values and the order of taints.
pub fn lasting_part(object: &Value) -> Value {
    fn without_empty(key: &str, json: &Value) -> Value {
        let is_empty = |json: &Value| [json!(null), json!(""), json!([]), json!({})].contains(json);
        match json {
            Value::Object(_) if ["labels", "annotations", "matchLabels"].contains(&key) => {
                json.clone()
            }
            Value::Object(map) => {
                let entries =
                    map.iter().map(|(key, value)| (key.clone(), without_empty(key, value)));
                Map::from_iter(entries.filter(|(_, value)| !is_empty(value))).into()
            }
            Value::Array(items) => {
                let mut items = Vec::from_iter(items.iter().map(|item| without_empty("", item)));
                if key == "taints" {
                    items.sort_by_key(Value::to_string);
                }
                items.into()
            }
            _ if json == "vsphereprovider.openshift.io/v1beta1" => {
                "machine.openshift.io/v1beta1".into()
            }
            _ => json.clone(),
        }
    }
    let mut annotations =
        object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    if let Some(Value::String(options)) = annotations.remove(SYNC_OPTIONS) {
        let own =
            options.split(',').filter(|option| !["Prune=false", "Delete=false"].contains(option));
        annotations.extend(own.map(|option| (format!("{SYNC_OPTIONS}: {option}"), true.into())));
    }
    let labels = &object["metadata"]["labels"];
    without_empty(
        "",
        &json!({"labels": labels, "annotations": annotations, "spec": object["spec"]}),
    )
}
