//! Finds saved output that contradicts itself: two states of one object, or two clusters.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::{Header, SAVE_COMMAND, Saved, SavedKind};
use crate::diagnostic::{Code, Problem, masking};
use crate::model::{InfraId, Kind, names};

/// These change from one minute to the next, or with how an object was listed, and none is read. A
/// must-gather has some objects twice, taken at different times.
const VOLATILE: [&str; 15] = [
    "allocatable",
    "apiVersion",
    "changeVersion",
    "images",
    "kind",
    "lastHeartbeatTime",
    "lastProbeTime",
    "lastUpdated",
    "managedFields",
    "message",
    "relatedObjects",
    "resourceVersion",
    "selfLink",
    "volumesAttached",
    "volumesInUse",
];

#[derive(PartialEq, Eq, Hash)]
struct Identity {
    group: &'static str,
    kind: &'static str,
    namespace: String,
    name: String,
}

/// What an object is and what it says, in a few bytes.
pub struct Fingerprint {
    identity: Identity,
    digest: u64,
    /// The infra ID of the cluster, if the object can only be of that one.
    cluster: Option<InfraId>,
}

/// Below these the keys are the user's, so that a label named `kind` counts like any other.
const FREE_KEYS: [&str; 4] = ["annotations", "data", "labels", "matchLabels"];

fn hash(json: &Value, volatile: &[&str], hasher: &mut DefaultHasher) {
    match json {
        Value::Object(map) => {
            for (key, value) in map {
                if !value.is_null() && !volatile.contains(&key.as_str()) {
                    key.hash(hasher);
                    hash(
                        value,
                        if FREE_KEYS.contains(&key.as_str()) { &[] } else { volatile },
                        hasher,
                    );
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|item| hash(item, volatile, hasher)),
        _ => json.hash(hasher),
    }
}

/// A MachineSet that was copied from elsewhere may keep another cluster's label, so it tells nothing.
fn cluster_of(kind: SavedKind, header: &Header, json: &Value) -> Option<InfraId> {
    let is_master = header.metadata.label(names::ROLE_LABEL) == Some(names::MASTER);
    match kind {
        SavedKind::Infrastructure => {
            json.get("status")?.get("infrastructureName")?.as_str()?.parse().ok()
        }
        SavedKind::Ours(Kind::Machine) if is_master => header.infra_id(),
        _ => None,
    }
}

impl Fingerprint {
    pub fn of(saved: &Saved) -> Self {
        let mut hasher = DefaultHasher::new();
        let mut cluster = None;
        let identity = match saved {
            Saved::Object { kind, header, json } => {
                hash(json, &VOLATILE, &mut hasher);
                cluster = cluster_of(*kind, header, json);
                let namespace = kind.namespace_of(header).to_owned();
                let (group, kind) = kind.group_and_name();
                Identity { group, kind, namespace, name: header.metadata.name.clone() }
            }
            Saved::Vm(json) => {
                // govc has changed the case of its keys from one version to another.
                let config = json.get("config").or(json.get("Config")).unwrap_or(&Value::Null);
                let name = config.get("name").or(config.get("Name")).and_then(Value::as_str);
                hash(config, &VOLATILE, &mut hasher);
                let name = name.unwrap_or_default().to_owned();
                Identity { group: "", kind: "VM", namespace: String::new(), name }
            }
        };
        Self { identity, digest: hasher.finish(), cluster }
    }
}

/// The objects that have been read so far, each with the name of its file.
#[derive(Default)]
pub struct Copies<'a> {
    seen: HashMap<Identity, (u64, &'a str)>,
    cluster: Option<(InfraId, &'a str)>,
}

impl<'a> Copies<'a> {
    /// Fails if the object contradicts an earlier one.
    pub fn add(&mut self, object: Fingerprint, file: &'a str) -> Result<(), Problem> {
        let Fingerprint { identity, digest, cluster } = object;
        if let Some(infra_id) = cluster {
            let (first, first_file) = self.cluster.get_or_insert((infra_id.clone(), file));
            if *first != infra_id {
                let message = format!(
                    "the saved output is of two clusters: `{infra_id}` here, and `{first}` in `{first_file}`"
                );
                let help =
                    format!("save each cluster into a file of its own, with `{SAVE_COMMAND}`");
                return Err(Problem::new(Code::ConflictingOutput, message, help));
            }
        }
        if let Some((first, first_file)) = self.seen.get(&identity)
            && *first != digest
        {
            let Identity { kind, name, .. } = identity;
            let name = if masking::holds_secret(&name) { masking::MASK } else { &name };
            let message = format!(
                "the {kind} `{name}` is saved twice, here and in `{first_file}`, and the two copies differ"
            );
            let help = format!(
                "remove the copy that is older, or from another cluster; or save everything again, with `{SAVE_COMMAND}`"
            );
            return Err(Problem::new(Code::ConflictingOutput, message, help));
        }
        self.seen.insert(identity, (digest, file));
        Ok(())
    }
}
