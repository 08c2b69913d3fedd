//! A difference in a reviewer's words, which are the same whichever object shows it.

use serde_json::Value;

use super::{Change, Effect, FieldChange, Verb, roster};
use crate::diagnostic::{FieldPath, words};
use crate::model::Kind;
use crate::model::kargs::VMX_KEY;
use crate::plan::vmx;

pub const ADDRESS: &str = "address";
pub const REPLICAS: &str = "replicas";
pub const ZONE: &str = "zone";

const HOST_NAME: &str = "host name";
const AUTOSCALING: &str = "autoscaling";
const MINIMUM: &str = "autoscaling minimum";
const MAXIMUM: &str = "autoscaling maximum";
pub const TEMPLATE: &str = "template";

/// What differs from one machine or set to the next.
pub const INDIVIDUAL: [&str; 7] =
    [ADDRESS, ZONE, REPLICAS, HOST_NAME, AUTOSCALING, MINIMUM, MAXIMUM];

/// What a failure domain decides.
pub const PLACEMENT: [&str; 10] = [
    "vCenter",
    "datacenter",
    "datastore",
    "folder",
    "resource pool",
    TEMPLATE,
    "network",
    "network path",
    "VM group",
    "failure domain",
];

#[derive(Clone, Debug)]
pub struct Fact {
    pub label: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub effect: Effect,
    /// It follows from some other fact, and is told only if there is none.
    pub is_minor: bool,
}

impl Fact {
    /// `16 to 32 GiB`, `set to a`, `b removed`
    pub fn transition(&self) -> String {
        match (&self.old, &self.new) {
            (old, new) if old == new => "changed".to_owned(),
            (Some(old), Some(new)) => match old.rsplit_once(' ').zip(new.rsplit_once(' ')) {
                Some(((number, unit @ ("GiB" | "MiB")), (_, same))) if unit == same => {
                    format!("{number} to {new}")
                }
                _ => format!("{old} to {new}"),
            },
            (None, new) => format!("set to {}", new.as_deref().unwrap_or_default()),
            (Some(old), None) if self.label == REPLICAS => format!("{old} to none stated"),
            (Some(old), None) => format!("{old} removed"),
        }
    }

    pub fn between(label: impl Into<String>, old: &Value, new: &Value, effect: Effect) -> Self {
        // Quotes are kept where the text alone would not show the difference.
        let changes_type = [old, new].iter().any(|it| !it.is_string() && !it.is_null());
        let shown = |value: &Value| match value.as_str() {
            Some(text) if !changes_type && !text.is_empty() && text.trim() == text => {
                Some(text.to_owned())
            }
            _ => (!value.is_null()).then(|| value.to_string()),
        };
        Self { label: label.into(), old: shown(old), new: shown(new), effect, is_minor: false }
    }
}

/// The path from where an object's spec, or the provider's within it, starts.
fn within_spec(path: &FieldPath) -> FieldPath {
    let steps = path.steps();
    let after = |key: &str| steps.iter().position(|it| it.key() == Some(key)).map(|at| at + 1);
    let start = after("workspace")
        .or(after("providerSpec").map(|at| at + 1))
        .or(after("spec").filter(|at| *at == 1));
    steps.iter().skip(start.filter(|it| *it < steps.len()).unwrap_or(0)).cloned().collect()
}

fn label(path: &FieldPath) -> String {
    let inner = within_spec(path);
    let is_of_node =
        path.keys().collect::<Vec<_>>().windows(2).any(|it| it == ["spec", "metadata"]);
    let known = match inner.keys().collect::<Vec<_>>().as_slice() {
        ["memoryMiB"] | [.., "memoryMB"] => "memory",
        [.., "numCPU"] => "CPUs",
        [.., "capacityInKB"] => "disk size",
        [.., "vmPathName"] => "datastore",
        [.., "deviceName"] => "network",
        [.., "hardware", "device"] => "device",
        ["diskGiB"] => "disk",
        ["numCPUs"] => "CPUs",
        [.., "numCoresPerSocket"] => "cores per socket",
        ["resourcePool"] => "resource pool",
        ["server"] => "vCenter",
        ["vmGroup"] => "VM group",
        ["failureDomain"] => "failure domain",
        ["tagIDs"] => "tag",
        ["minReplicas"] => MINIMUM,
        ["maxReplicas"] => MAXIMUM,
        ["dataDisks"] => "data disk",
        [.., "failureDomains", "vsphere"] | [.., "failureDomains", "vsphere", "name"] => {
            "failure domain"
        }
        [.., "taints"] => "taint",
        [.., "labels", key] => {
            return format!("{}label {key}", if is_of_node { "node " } else { "" });
        }
        [.., "networkName"] => "network",
        [.., "devices"] => "network adapter",
        [.., "addressesFromPools"] => "address pool",
        [.., "ipAddrs"] | [.., VMX_KEY, "address"] | ["address" | "prefix"] => ADDRESS,
        [.., "gateway"] => "gateway",
        [.., "nameservers" | "nameserver"] => "nameserver",
        [.., VMX_KEY] => "kargs",
        [.., vmx::HOSTNAME] => HOST_NAME,
        [.., vmx::DOMAIN] => "cluster domain",
        ["controlPlaneEndpoint", "host"] => "cluster domain",
        _ => return inner.quoted(),
    };
    known.to_owned()
}

fn in_words(label: &str, value: &Value) -> Value {
    let text = |key: &str| value.get(key).and_then(Value::as_str);
    let words = match (label, value.as_u64()) {
        ("memory", Some(mebibytes)) => Some(words::memory(mebibytes)),
        ("disk size", Some(kibibytes)) => Some(words::memory(kibibytes / 1024)),
        ("disk", Some(size)) => Some(format!("{size} GiB")),
        ("taint", _) => text("key").zip(text("effect")).map(|(key, effect)| {
            format!(
                "{key}{}:{effect}",
                text("value").map(|it| format!("={it}")).unwrap_or_default()
            )
        }),
        ("data disk", _) => text("name")
            .zip(value.get("sizeGiB"))
            .map(|(name, size)| format!("{name} of {size} GiB")),
        ("network adapter", _) => text("networkName").map(|it| bare(it).to_owned()),
        ("failure domain" | "address pool", _) => text("name").map(str::to_owned),
        ("cluster domain", _) => {
            value.as_str().map(|it| it.strip_prefix("api.").unwrap_or(it).to_owned())
        }
        _ => None,
    };
    words.map_or_else(|| value.clone(), Value::String)
}

fn bare(network: &str) -> &str {
    network.rsplit('/').next().unwrap_or_default()
}

fn of_field(field: &FieldChange) -> Vec<Fact> {
    let label = label(&field.path);
    let is_minor = field.path.keys().any(|it| matches!(it, "addressesFromPools" | "resources"))
        || label == "network adapter"
            && [&field.old, &field.new]
                .iter()
                .any(|it| it.pointer("/0/addressesFromPools").is_some());
    let fact = |old: &Value, new: &Value| {
        let fact =
            Fact::between(&label, &in_words(&label, old), &in_words(&label, new), field.effect);
        Fact { is_minor, ..fact }
    };
    match (&field.old, &field.new) {
        (Value::Array(items), Value::Null) if !items.is_empty() => {
            items.iter().map(|it| fact(it, &Value::Null)).collect()
        }
        (Value::Null, Value::Array(items)) if !items.is_empty() => {
            items.iter().map(|it| fact(&Value::Null, it)).collect()
        }
        // One API has a network's path, and the other its name.
        (Value::String(old), Value::String(new)) if label == "network" => match bare(old)
            == bare(new)
        {
            true => vec![Fact { label: "network path".to_owned(), ..fact(&field.old, &field.new) }],
            false => vec![fact(&bare(old).into(), &bare(new).into())],
        },
        (old, new) => vec![fact(old, new)],
    }
}

pub fn of_fields(change: &Change, old: &Value, new: &Value) -> Vec<Fact> {
    let mut facts: Vec<Fact> = change.fields.iter().flat_map(of_field).collect();
    // A failure domain that is only renamed gives its default template another name, and no more.
    let is_moved =
        facts.iter().any(|it| it.label != TEMPLATE && PLACEMENT.contains(&it.label.as_str()));
    for fact in &mut facts {
        if change.known_kind == Some(Kind::IpAddress) && fact.label == ADDRESS {
            (fact.old, fact.new) = (roster::addresses(old).pop(), roster::addresses(new).pop());
        }
        // Harmless only where they repeat an autoscaler's minimum, and where they change places.
        fact.is_minor |=
            fact.label == REPLICAS && fact.effect == Effect::InPlace && fact.new.is_some();
        if change.known_kind == Some(Kind::ControlPlaneMachineSet)
            && fact.label == "failure domain"
            && fact.effect == Effect::InPlace
        {
            *fact =
                Fact::between("order of failure domains", &Value::Null, &Value::Null, fact.effect);
        }
        if let [Some(old), Some(new)] = &change.about.zones
            && old != new
            && is_moved
            && PLACEMENT.contains(&fact.label.as_str())
        {
            *fact = Fact::between(ZONE, &old.as_str().into(), &new.as_str().into(), fact.effect);
        }
    }
    facts
}

/// For an object that is only a part of its machine or set. Any other has none.
pub fn of_object(change: &Change, object: &Value, addresses: &[String]) -> Vec<Fact> {
    let bound = |key: &str| object.get("spec").and_then(|it| it.get(key)?.as_u64()).unwrap_or(0);
    let (label, value) = match change.known_kind {
        Some(Kind::IpAddress) => (ADDRESS, addresses.concat()),
        Some(Kind::IpAddressClaim) => ("address claim", change.name.clone()),
        Some(Kind::MachineAutoscaler) => {
            (AUTOSCALING, format!("between {} and {}", bound("minReplicas"), bound("maxReplicas")))
        }
        _ => return Vec::new(),
    };
    let (old, new) =
        if change.change == Verb::Removed { (Some(value), None) } else { (None, Some(value)) };
    let is_minor = change.known_kind == Some(Kind::IpAddressClaim);
    vec![Fact { label: label.to_owned(), old, new, effect: change.effect, is_minor }]
}
