//! Reads back where a MachineSet that capvgen wrote puts its VMs.

use serde::Deserialize;
use serde_json::Value;

use crate::model::split_at_root_pool;
use crate::yaml;

/// The fields that tell one zone's MachineSet from another's, since a set has no field for its
/// zone's name.
#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Placement {
    workspace: Workspace,
    network: Network,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Workspace {
    server: String,
    resource_pool: String,
    vm_group: String,
    datastore: String,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
struct Network {
    devices: Vec<Device>,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Device {
    network_name: String,
}

impl Placement {
    /// The keys under which a MachineSet has its provider's spec.
    pub const KEYS: [&str; 5] = ["spec", "template", "spec", "providerSpec", "value"];

    pub fn of_machine_set(manifest: &str) -> Option<Self> {
        let root = yaml::quiet_root(manifest)?;
        let provider = Self::KEYS.iter().try_fold(&root, |node, key| node.get(key))?;
        Self::of_provider_spec(&provider.to_json())
    }

    pub fn of_provider_spec(provider: &Value) -> Option<Self> {
        Self::deserialize(provider).ok()
    }

    /// Whether both may be in one compute cluster, and in one host group of it.
    pub fn is_on_the_hosts_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.workspace, &other.workspace);
        let clusters = ours.cluster().zip(theirs.cluster());
        ours.server == theirs.server
            && clusters.is_none_or(|(ours, theirs)| ours == theirs)
            && ours.vm_group == theirs.vm_group
    }
}

impl Workspace {
    /// A resource pool's bare name does not tell its cluster.
    fn cluster(&self) -> Option<&str> {
        let (cluster, _) = split_at_root_pool(&self.resource_pool)?;
        (!cluster.is_empty()).then_some(cluster)
    }
}
