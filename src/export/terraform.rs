//! Variables for the module in `upi/terraform`, as `.tfvars.json`, in which no text is evaluated.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::vm::{self, Vm};
use super::{Batch, not_exported};
use crate::diagnostic::{Code, Report, words};
use crate::model::{InventoryPath, Provisioning, Role};
use crate::plan::{Contents, Zone, vmx};

/// Terraform cannot make providers in a loop, so the module declares this many.
const MOST_VCENTERS: usize = 3;

#[derive(Serialize)]
struct Variables<'a> {
    vcenters: Vec<&'a str>,
    folders: Vec<Container<'a>>,
    resource_pools: Vec<Container<'a>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    existing_paths: BTreeSet<InventoryPath>,
    machines: IndexMap<&'a str, Machine<'a>>,
}

/// A folder or resource pool for the module to create.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Container<'a> {
    server: &'a str,
    datacenter: InventoryPath,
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
    template: &'a str,
    cpus: u64,
    cores_per_socket: u64,
    memory_mib: u64,
    disk_gib: u64,
    disk_provisioning: Option<Provisioning>,
    data_disks: Vec<Disk<'a>>,
    networks: Vec<&'a str>,
    tag_ids: &'a [String],
    hostname: &'a str,
    addresses: Vec<String>,
    kargs: Option<&'a str>,
    vmx: &'a vmx::Settings<'a>,
    ignition_file: &'a str,
}

#[derive(Serialize)]
struct Disk<'a> {
    name: &'a str,
    size_gib: u64,
    provisioning: Provisioning,
}

pub fn variables(export: &Batch<'_>, report: &mut Report) -> String {
    let plan = export.plan;
    if let Some(zone) = export.zones.iter().find(|zone| zone.vcenter >= MOST_VCENTERS) {
        let message = format!(
            "the Terraform module reaches the first {MOST_VCENTERS} vCenters, and this is in another"
        );
        report.add(Code::CannotExport, zone.place, message, "use another tool, or fewer vCenters");
    }
    let destroyed = export.left_out.iter().filter(|pool| pool.role != Role::Bootstrap);
    let destroyed = words::quoted_list(destroyed.map(|pool| &pool.name), "and");
    if !destroyed.is_empty() {
        let message = format!(
            "this leaves out {destroyed}, and Terraform destroys what its state has and its variables lack"
        );
        let help = "apply it in a workspace of its own, or name every pool that the state holds";
        not_exported(plan.name_place, message, help, report);
    }
    let mut existing_paths = BTreeSet::new();
    let mut containers = |kind: &Kind| containers(export, kind, &mut existing_paths, report);
    let (folders, resource_pools) = (containers(&FOLDER), containers(&RESOURCE_POOL));
    let variables = Variables {
        vcenters: plan.vcenters.iter().take(MOST_VCENTERS).map(|it| it.server.as_str()).collect(),
        folders,
        resource_pools,
        existing_paths,
        machines: export.vms.iter().map(|vm| (vm.name, machine(vm, export))).collect(),
    };
    words::json(&variables)
}

struct Kind {
    noun: &'static str,
    chain: fn(&Zone) -> Vec<InventoryPath>,
    exists: fn(&Contents, &Zone) -> Option<bool>,
}

const FOLDER: Kind = Kind {
    noun: "folder",
    chain: vm::folder_chain,
    exists: |contents, zone| contents.has_folder(&zone.folder.path),
};

const RESOURCE_POOL: Kind = Kind {
    noun: "resource pool",
    chain: vm::pool_chain,
    exists: |contents, zone| contents.has_pool(&zone.cluster, &zone.resource_pool),
};

fn containers<'a>(
    export: &Batch<'a>,
    Kind { noun, chain, exists }: &Kind,
    existing: &mut BTreeSet<InventoryPath>,
    report: &mut Report,
) -> Vec<Container<'a>> {
    let of = |zone: &'a Zone| {
        Some(Container {
            server: &zone.server,
            datacenter: zone.datacenter.path.clone(),
            path: chain(zone).pop()?,
        })
    };
    // An export of compute machines alone adds to a cluster whose containers exist already.
    let is_addition = export.vms.iter().all(|vm| vm.pool.role == Role::Compute);
    let elsewhere = export.left_out.iter().filter(|_| is_addition).flat_map(|pool| &pool.machines);
    let mut seen: HashSet<Container<'a>> =
        elsewhere.filter_map(|machine| of(&machine.zone)).collect();
    let mut containers = Vec::new();
    for (zone, container) in export.zones.iter().filter_map(|zone| Some((zone, of(zone)?))) {
        if !seen.insert(container.clone()) {
            continue;
        }
        let is_there = export.contents(zone).and_then(|it| exists(it, zone));
        if is_there == Some(true) {
            existing.insert(container.path.clone());
        } else if is_there.is_none() && container.path.name() != export.plan.infra_id.as_str() {
            let message = format!(
                "Terraform cannot tell whether the {noun} `{}` exists, and will create it",
                container.path
            );
            let help = "if it exists, give a vCenter context or list it in the variable `existing_paths`; if not, its parent must exist";
            not_exported(zone.place, message, help, report);
        }
        containers.push(container);
    }
    containers
}

fn machine<'a>(vm: &'a Vm<'_>, export: &Batch<'_>) -> Machine<'a> {
    let (zone, size) = (vm.zone, vm.pool.size);
    let disks = vm.pool.data_disks.iter();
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
        template: vm.template,
        cpus: size.cpus.value,
        cores_per_socket: size.cores_per_socket.value,
        memory_mib: size.memory_mib.value,
        disk_gib: size.disk_gib.value,
        disk_provisioning: export.plan.disk_provisioning.map(|(mode, _)| mode),
        data_disks: disks
            .map(|it| Disk {
                name: &it.name,
                size_gib: it.size_gib,
                provisioning: vm::provisioning(it),
            })
            .collect(),
        networks: zone.networks.iter().map(|network| network.path.as_str()).collect(),
        tag_ids: &zone.tag_ids,
        hostname: vm.name,
        addresses: vm.machine.cidrs(),
        kargs: vm.machine.kargs(),
        vmx: &vm.vmx,
        ignition_file: &vm.ignition_file,
    }
}
