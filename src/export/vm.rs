//! One machine, with all that a tool needs to create it.

use super::Export;
use crate::model::{InventoryPath, Mac, Provisioning, kargs};
use crate::plan::{DataDisk, Machine, Network, Plan, Pool, Zone, vmx};

/// A SCSI controller takes 15 disks, and the first also has the operating system's.
pub const DATA_DISKS_ON_FIRST_CONTROLLER: usize = 14;

/// The guest type of an empty VM. vSphere 7 knows no later one.
pub const GUEST_ID: &str = "rhel8_64Guest";

pub struct Vm<'a> {
    pub name: &'a str,
    /// The scripts and the playbook create it under this name, and rename it once it has started.
    /// Only a name is given in the same step as the clone, so only a name can tell their own
    /// unfinished VM from any other, wherever a run is cut short.
    pub working_name: String,
    pub pool: &'a Pool,
    pub machine: &'a Machine,
    pub zone: &'a Zone,
    /// The port of its vCenter, unless that is 443.
    pub port: Option<u64>,
    /// What it is cloned from, or `None` for an empty VM that boots the export's image.
    clone: Option<CloneSource<'a>>,
    /// The index of its anti-affinity rule, in its batch.
    pub rule: Option<usize>,
    pub vmx: vmx::Settings<'a>,
}

struct CloneSource<'a> {
    template: &'a str,
    /// Only its path is exported. The contents are secret, and are read only when the tool runs.
    ignition_file: String,
}

impl<'a> Vm<'a> {
    pub fn new(plan: &'a Plan, pool: &'a Pool, machine: &'a Machine, export: &'a Export) -> Self {
        let folder = &export.ignition_dir;
        let separator = if folder.is_empty() || folder.ends_with(['/', '\\']) { "" } else { "/" };
        // The random end of the infra ID keeps the names of two clusters apart, within the 80
        // characters that vCenter allows.
        let cluster_mark = plan.infra_id.as_str().rsplit('-').next().unwrap_or_default();
        let clone = export.iso.is_none().then(|| CloneSource {
            template: match &export.template {
                Some(template) if !machine.zone.has_pool_template => template,
                _ => &machine.zone.template,
            },
            ignition_file: format!("{folder}{separator}{}.ign", pool.role.ignition()),
        });
        let maker =
            if clone.is_some() { vmx::Maker::UpiTool } else { vmx::Maker::UpiToolWithImage };
        Self {
            name: &machine.name,
            working_name: format!("{}.capvgen-{cluster_mark:.8}", machine.name),
            pool,
            machine,
            zone: &machine.zone,
            port: plan.vcenters.get(machine.zone.vcenter).and_then(|vcenter| vcenter.port),
            clone,
            rule: None,
            vmx: vmx::settings(plan, pool, machine, maker),
        }
    }

    pub fn template(&self) -> Option<&'a str> {
        Some(self.clone.as_ref()?.template)
    }

    pub fn ignition_file(&self) -> Option<&str> {
        Some(&self.clone.as_ref()?.ignition_file)
    }

    pub fn kargs(&self) -> Option<&'a str> {
        self.vmx.get(kargs::VMX_KEY).copied()
    }

    /// One for each adapter; or none, if vCenter draws them.
    pub fn mac_addresses(&self) -> impl Iterator<Item = Mac> + use<'a> {
        self.machine.mac_addresses.iter().map(|(mac, _)| *mac)
    }

    /// The data disks that a tool can add without another controller.
    pub fn disks_on_first_controller(&self) -> impl Iterator<Item = &'a DataDisk> + use<'a> {
        self.machine.data_disks.iter().take(DATA_DISKS_ON_FIRST_CONTROLLER)
    }

    /// The names of its networks, for tools that take no path.
    pub fn network_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.zone.networks.iter().map(Network::bare_name)
    }
}

/// The MAC address by which a script tells the machine's VM from a namesake, or empty text.
pub fn identifying_mac(machine: &Machine) -> String {
    machine.mac_addresses.first().map(|(mac, _)| mac.to_string()).unwrap_or_default()
}

/// A data disk that names no mode is thin, as in govc and Terraform.
pub fn provisioning(disk: &DataDisk) -> Provisioning {
    disk.provisioning.unwrap_or(Provisioning::Thin)
}

/// The folders that lead from the datacenter's own `vm` down to the zone's, outermost first.
pub fn folder_chain(zone: &Zone) -> Vec<InventoryPath> {
    chain(&zone.datacenter.path.join("vm"), &zone.folder.path)
}

/// The pools that lead from the cluster's root pool down to the zone's, outermost first.
pub fn pool_chain(zone: &Zone) -> Vec<InventoryPath> {
    chain(&zone.cluster, &zone.resource_pool).into_iter().skip(1).collect()
}

fn chain(root: &InventoryPath, path: &InventoryPath) -> Vec<InventoryPath> {
    let segments = path.below(root).into_iter().flat_map(|rest| rest.split('/'));
    let descend = |parent: &mut InventoryPath, segment: &str| {
        *parent = parent.join(segment);
        Some(parent.clone())
    };
    segments.scan(root.clone(), descend).collect()
}

/// What follows `_` in the name of a variable that holds the login for this vCenter alone.
pub fn login_suffix(zone: &Zone) -> String {
    zone.server.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}
