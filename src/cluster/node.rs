//! Reads a Node.

use std::net::IpAddr;

use serde::Deserialize;
use serde_json::Value;

use super::document::path;
use super::status::Conditions;
use super::{Field, Position, Spec, Stated, Taint};
use crate::diagnostic::FieldPath;
use crate::input::saved::{Metadata, Text};
use crate::model::Role;

pub struct Node {
    pub name: String,
    pub role: Role,
    pub is_ready: bool,
    /// It has a condition Ready that is not true, rather than none.
    pub is_not_ready: bool,
    pub addresses: Vec<IpAddr>,
    pub uplink: Uplink,
    /// Its annotation says that a Machine made it, whether or not that was saved.
    pub names_a_machine: bool,
    /// The size of the disk that holds its root file system, rounded up.
    pub disk_gib: Option<u64>,
    /// All its labels and taints; its CPUs; and the memory that the kernel leaves of its VM's. The
    /// last two are unknown if they were not saved.
    pub spec: Spec,
}

/// What OVN-Kubernetes found on a Node's own interface. Both lists are empty under another plugin.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Uplink {
    /// Each address has its prefix length.
    pub ip_addresses: Vec<String>,
    pub next_hops: Vec<IpAddr>,
}

impl Uplink {
    pub(super) fn of(node: &Value) -> Self {
        #[derive(Deserialize)]
        struct Networks {
            default: Uplink,
        }
        let annotations = node.get("metadata").and_then(|metadata| metadata.get("annotations"));
        let text = annotations.and_then(|all| all.get("k8s.ovn.org/l3-gateway-config")?.as_str());
        let networks = text.and_then(|text| serde_json::from_str::<Networks>(text).ok());
        networks.map(|networks| networks.default).unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeSpec {
    taints: Vec<SavedTaint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedTaint {
    key: Text,
    value: Text,
    effect: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeStatus {
    conditions: Conditions,
    addresses: Vec<NodeAddress>,
    capacity: Capacity,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeAddress {
    address: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Capacity {
    cpu: Text,
    memory: Text,
    #[serde(rename = "ephemeral-storage")]
    storage: Text,
}

/// Parses a Kubernetes quantity, such as `16Gi` or `3500m`.
fn quantity(text: &str) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.parse().ok()?;
    if unit == "m" {
        return Some(number / 1000.0);
    }
    let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
    let prefixes = ["", "K", "M", "G", "T"];
    let power = prefixes
        .iter()
        .position(|prefix| prefix.eq_ignore_ascii_case(unit.trim_end_matches('i')))?;
    Some(number * base.powi(power as i32))
}

/// Where a Node has a field, if it has that field.
pub(super) fn path_of(field: &Field, position: &Position) -> Option<FieldPath> {
    Some(match (field, position) {
        (Field::Cpus, _) => path(&[&["status", "capacity", "cpu"]]),
        (Field::Memory, _) => path(&[&["status", "capacity", "memory"]]),
        (Field::Address, _) => path(&[&["status", "addresses"]]),
        (Field::Taint, _) => path(&[&["spec", "taints"]]),
        (Field::NodeLabel, Position::Key(key)) => {
            path(&[&["metadata", "labels"]]).with_key(key.clone())
        }
        _ => return None,
    })
}

impl Node {
    pub(super) fn new(metadata: &Metadata, own: NodeSpec, status: NodeStatus) -> Self {
        let has_role =
            |role: &str| metadata.label(&format!("node-role.kubernetes.io/{role}")).is_some();
        let is_control_plane = has_role("master") || has_role("control-plane");
        let is_ready = status.conditions.status_of("Ready") == Some(true);
        let taints = own.taints.into_iter().map(|SavedTaint { key, value, effect }| Taint {
            key: key.0,
            value: value.0,
            effect: effect.0,
        });
        let mut spec = Spec {
            node_labels: Stated::Given(metadata.labels(), None),
            taints: Stated::list(taints, None),
            ..Spec::default()
        };
        if let (Some(cpus), Some(bytes)) =
            (quantity(&status.capacity.cpu), quantity(&status.capacity.memory))
        {
            spec.cpus = Stated::Given(cpus as u64, None);
            spec.memory_mib = Stated::Given((bytes / f64::from(1 << 20)) as u64, None);
        }
        Self {
            name: metadata.name.clone(),
            role: if is_control_plane { Role::ControlPlane } else { Role::Compute },
            is_ready,
            uplink: Uplink::default(),
            names_a_machine: metadata.annotations.contains_key("machine.openshift.io/machine"),
            disk_gib: quantity(&status.capacity.storage)
                .map(|bytes| (bytes / f64::from(1 << 30)).ceil() as u64),
            is_not_ready: !is_ready && status.conditions.get("Ready").is_some(),
            addresses: status
                .addresses
                .iter()
                .filter_map(|entry| entry.address.parse().ok())
                .collect(),
            spec,
        }
    }

    /// Whether it has no less memory than a VM of this size shows. The kernel keeps up to a tenth.
    pub fn has_memory_of(&self, planned_mib: u64) -> bool {
        let has_enough = |mib: &u64| mib.saturating_mul(10) >= planned_mib.saturating_mul(9);
        self.spec.memory_mib.get().is_none_or(has_enough)
    }

    /// Whether its memory is just that of a VM of this size, of which a Node never shows more. A
    /// Machine that states 0 has the memory of its template, which may be any.
    pub fn has_just_memory_of(&self, planned_mib: u64) -> bool {
        let is_no_larger = self.spec.memory_mib.get().is_none_or(|mib| *mib <= planned_mib);
        planned_mib == 0 || self.has_memory_of(planned_mib) && is_no_larger
    }

    /// Its name without the domain, which is also its machine's name.
    pub fn host_name(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// What its MachineSet is called, if one made it.
    pub fn set_name(&self) -> &str {
        self.host_name().rsplit_once('-').map_or("", |(set, _)| set)
    }
}
