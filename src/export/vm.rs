//! One machine, with all that a tool needs to clone it.

use super::Choices;
use crate::plan::{DataDisk, InventoryPath, Machine, Network, Pool, Provisioning, Zone};

pub struct Vm<'a> {
    pub name: &'a str,
    pub pool: &'a Pool,
    pub machine: &'a Machine,
    pub zone: &'a Zone,
    pub template: &'a str,
    /// A path. The contents are secret, and are read only when the tool runs.
    pub ignition_file: String,
}

impl<'a> Vm<'a> {
    pub fn new(pool: &'a Pool, machine: &'a Machine, choices: &Choices<'a>) -> Self {
        let folder = choices.ignition_dir;
        let separator = if folder.is_empty() || folder.ends_with(['/', '\\']) { "" } else { "/" };
        Self {
            name: &machine.name,
            pool,
            machine,
            zone: &machine.zone,
            template: choices.template.unwrap_or(&machine.zone.template),
            ignition_file: format!("{folder}{separator}{}.ign", pool.role.ignition()),
        }
    }

    /// For tools that look a network up by name.
    pub fn network_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.zone.networks.iter().map(Network::bare_name)
    }
}

/// A data disk that names no mode is thin, as in govc and Terraform.
pub fn provisioning(disk: &DataDisk) -> Provisioning {
    disk.provisioning.unwrap_or(Provisioning::Thin)
}

pub fn datacenter(zone: &Zone) -> InventoryPath {
    InventoryPath::new(&zone.datacenter)
}

pub fn folder(zone: &Zone) -> InventoryPath {
    InventoryPath::new(&zone.folder)
}

/// The folders that lead from the datacenter's own `vm` down to the zone's, outermost first.
pub fn folder_chain(zone: &Zone) -> Vec<InventoryPath> {
    chain(&datacenter(zone).join("vm"), &folder(zone))
}

/// The pools that lead from the cluster's root pool down to the zone's, outermost first.
pub fn pool_chain(zone: &Zone) -> Vec<InventoryPath> {
    chain(&zone.cluster, &zone.resource_pool).into_iter().skip(1).collect()
}

fn chain(root: &InventoryPath, path: &InventoryPath) -> Vec<InventoryPath> {
    let segments = path.below(root).into_iter().flat_map(|rest| rest.split('/'));
    let descend = |at: &mut InventoryPath, segment: &str| {
        *at = at.join(segment);
        Some(at.clone())
    };
    segments.scan(root.clone(), descend).collect()
}

/// What follows `_` in the name of a variable that holds the login for this vCenter alone.
pub fn login_suffix(zone: &Zone) -> String {
    zone.server.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
