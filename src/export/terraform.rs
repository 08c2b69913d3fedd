//! Variables for the module in `upi/terraform`, as `.tfvars.json`, in which no text is evaluated.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::choice::is_for_the_user;
use super::vm::{self, Vm};
use super::{Batch, not_exported};
use crate::diagnostic::{Code, Report, words};
use crate::model::{InventoryPath, Mac, Provisioning, Role};
use crate::plan::{Contents, Pool, Zone, vmx};

/// Terraform cannot make providers in a loop, so the module declares this many.
const MOST_VCENTERS: usize = 3;

#[derive(Serialize)]
struct Variables<'a> {
    module_version: u8,
    vcenters: Vec<&'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    ports: BTreeMap<&'a str, u64>,
    folders: Vec<Container<'a>>,
    resource_pools: Vec<Container<'a>>,
    machines: IndexMap<&'a str, Machine<'a>>,
}

/// A folder or resource pool for the module to create.
#[derive(Serialize)]
struct Container<'a> {
    /// The first zone that needs it.
    #[serde(skip)]
    zone: &'a Zone,
    server: &'a str,
    datacenter: &'a InventoryPath,
    path: InventoryPath,
}

#[derive(Serialize)]
struct Machine<'a> {
    role: Role,
    pool: &'a str,
    failure_domain: &'a str,
    server: &'a str,
    datacenter: InventoryPath,
    cluster: &'a InventoryPath,
    resource_pool: &'a InventoryPath,
    datastore: &'a InventoryPath,
    folder: InventoryPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iso: Option<Iso<'a>>,
    cpus: u64,
    cores_per_socket: u64,
    memory_mib: u64,
    disk_gib: u64,
    disk_provisioning: Option<Provisioning>,
    data_disks: Vec<Disk<'a>>,
    networks: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mac_addresses: Vec<Mac>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anti_affinity_rule: Option<&'a str>,
    tag_ids: &'a [String],
    host_group: Option<HostGroup<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hostname: Option<&'a str>,
    addresses: Vec<String>,
    kargs: Option<&'a str>,
    vmx: &'a vmx::Settings<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ignition_file: Option<&'a str>,
}

#[derive(Serialize)]
struct Iso<'a> {
    datastore: &'a str,
    path: &'a str,
    guest_id: &'static str,
}

#[derive(Serialize)]
struct Disk<'a> {
    name: &'a str,
    size_gib: u64,
    provisioning: Provisioning,
}

#[derive(Serialize)]
struct HostGroup<'a> {
    name: &'a str,
    vm_group: String,
}

pub fn check(batch: &Batch<'_>, report: &mut Report) {
    require_reachable_vcenters(batch, report);
    require_every_pool(batch, report);
    FOLDER.check(batch, report);
    RESOURCE_POOL.check(batch, report);
}

pub fn variables(batch: &Batch<'_>) -> String {
    let vcenters = || batch.plan.vcenters.iter().take(MOST_VCENTERS);
    let variables = Variables {
        module_version: batch.vms.iter().map(module_version).fold(2, u8::max),
        vcenters: vcenters().map(|vcenter| vcenter.server.as_str()).collect(),
        ports: vcenters()
            .filter_map(|vcenter| Some((vcenter.server.as_str(), vcenter.port?)))
            .collect(),
        folders: FOLDER.to_create(batch),
        resource_pools: RESOURCE_POOL.to_create(batch),
        machines: batch.vms.iter().map(|vm| (vm.name, machine(vm, batch))).collect(),
    };
    words::json(&variables)
}

/// The oldest module that drops nothing of this VM. From version 2 on, a module refuses the
/// variables of a later one.
fn module_version(vm: &Vm<'_>) -> u8 {
    if vm.template().is_none() || vm.rule.is_some() || vm.mac_addresses().next().is_some() {
        3
    } else if vm.zone.host_group.is_some() || vm.port.is_some() {
        2
    } else {
        1
    }
}

fn require_reachable_vcenters(batch: &Batch<'_>, report: &mut Report) {
    if let Some(zone) = batch.zones.iter().find(|zone| zone.vcenter >= MOST_VCENTERS) {
        let message = format!(
            "the Terraform module reaches the first {MOST_VCENTERS} vCenters, and this is in another"
        );
        report.add(Code::CannotExport, zone.place, message, "use another tool, or fewer vCenters");
    }
}

/// Terraform destroys what its state has and its variables lack. Only bootstrap is meant to go, and a
/// pool that asks for MachineSets was never Terraform's.
fn require_every_pool(batch: &Batch<'_>, report: &mut Report) {
    let must_stay = |pool: &&Pool| {
        let has_sets = pool.asks_for_machine_sets().is_some();
        pool.role != Role::Bootstrap && !has_sets && is_for_the_user(batch.plan, pool)
    };
    let left_out = batch.left_out.iter().copied().filter(must_stay);
    let left_out = words::quoted_list(left_out.map(|pool| &pool.name), "and");
    if left_out.is_empty() {
        return;
    }
    let message = format!(
        "this leaves out {left_out}, and Terraform destroys the VMs that its variables lack"
    );
    let remaining =
        words::quoted_list(batch.plan.pools().filter(must_stay).map(|pool| &pool.name), "and");
    let help = format!("choose no pool; or, to leave out bootstrap, choose {remaining}");
    report.add(Code::CannotExport, batch.plan.name_place, message, help);
}

/// What differs between folders and resource pools.
struct ContainerKind {
    noun: &'static str,
    chain: fn(&Zone) -> Vec<InventoryPath>,
    exists: fn(&Contents, &Zone, &InventoryPath) -> Option<bool>,
}

const FOLDER: ContainerKind = ContainerKind {
    noun: "folder",
    chain: vm::folder_chain,
    exists: |contents, _, path| contents.has_folder(path),
};

const RESOURCE_POOL: ContainerKind = ContainerKind {
    noun: "resource pool",
    chain: vm::pool_chain,
    exists: |contents, zone, path| contents.has_pool(&zone.cluster, path),
};

impl ContainerKind {
    /// Returns `None` if no vCenter context tells.
    fn is_listed(&self, path: &InventoryPath, zone: &Zone, batch: &Batch<'_>) -> Option<bool> {
        (self.exists)(batch.contents(zone)?, zone, path)
    }

    /// The zones' own folders or resource pools, but for those that the context lists.
    fn to_create<'a>(&self, batch: &Batch<'a>) -> Vec<Container<'a>> {
        let mut seen = HashSet::new();
        let mut containers = Vec::new();
        for &zone in &batch.zones {
            if let Some(path) = (self.chain)(zone).pop()
                && seen.insert((&zone.server, path.clone()))
                && self.is_listed(&path, zone, batch) != Some(true)
            {
                let (server, datacenter) = (&zone.server, &zone.datacenter.path);
                containers.push(Container { zone, server, datacenter, path });
            }
        }
        containers
    }

    fn check(&self, batch: &Batch<'_>, report: &mut Report) {
        let noun = self.noun;
        for Container { zone, path, .. } in self.to_create(batch) {
            // Nobody else makes one that is named after the infra ID.
            let is_ours = path.name() == batch.plan.infra_id.as_str();
            let is_known_missing = self.is_listed(&path, zone, batch) == Some(false);
            if is_known_missing
                && let [.., parent, _] = (self.chain)(zone).as_slice()
                && self.is_listed(parent, zone, batch) == Some(false)
            {
                let message = format!(
                    "the {noun} `{parent}` is not in the vCenter context, and Terraform creates only the last part of `{path}`"
                );
                let help = "create it in vCenter, and import the context again";
                report.add(Code::PathNotExported, zone.place, message, help);
            } else if !is_known_missing && !is_ours {
                let message = format!(
                    "Terraform cannot tell whether the {noun} `{path}` exists, and will create it"
                );
                let help = "if it exists, give a vCenter context or list it in the variable `existing_paths`; if not, its parent must exist";
                not_exported(zone.place, message, help, report);
            }
        }
    }
}

/// The provider owns every member of a VM group, and would take the Machine API's VMs out of the
/// zone's own. So its VMs get a group beside that one.
fn host_group(zone: &Zone) -> Option<HostGroup<'_>> {
    let group = zone.host_group.as_ref()?;
    Some(HostGroup { name: &group.name, vm_group: format!("{}-tf", group.vm_group) })
}

fn machine<'a>(vm: &'a Vm<'_>, batch: &'a Batch<'_>) -> Machine<'a> {
    let (zone, size) = (vm.zone, vm.machine.size);
    let disks = vm.machine.data_disks.iter();
    Machine {
        role: vm.pool.role,
        pool: &vm.pool.name,
        failure_domain: &zone.name,
        server: &zone.server,
        datacenter: zone.datacenter.path.clone(),
        cluster: &zone.cluster,
        resource_pool: &zone.resource_pool,
        datastore: &zone.datastore,
        folder: zone.folder.path.clone(),
        template: vm.template(),
        iso: batch.iso.map(|iso| Iso {
            datastore: &iso.datastore,
            path: &iso.path,
            guest_id: vm::GUEST_ID,
        }),
        cpus: size.cpus.value,
        cores_per_socket: size.cores_per_socket.value,
        memory_mib: size.memory_mib.value,
        disk_gib: size.disk_gib.value,
        disk_provisioning: batch.disk_provisioning(),
        data_disks: disks
            .map(|disk| Disk {
                name: &disk.name,
                size_gib: disk.size_gib,
                provisioning: vm::provisioning(disk),
            })
            .collect(),
        networks: zone.networks.iter().map(|network| network.path.as_str()).collect(),
        mac_addresses: vm.mac_addresses().collect(),
        anti_affinity_rule: batch.rule_of(vm).map(|rule| rule.name.as_str()),
        tag_ids: &zone.tag_ids,
        host_group: host_group(zone),
        // Version 1 of the module stops if this is missing, though no version reads it.
        hostname: (module_version(vm) == 1).then_some(vm.name),
        addresses: vm.machine.cidrs(),
        kargs: vm.kargs(),
        vmx: &vm.vmx,
        ignition_file: vm.ignition_file(),
    }
}
