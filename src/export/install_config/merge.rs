//! Writes the pools into the config's own blocks.

use serde::Serialize;
use serde_json::{Value, json};

use crate::check::Checked;
use crate::model::{Install, Ip, Role, names};
use crate::plan::{Address, DataDisk, Machine, Pool, Zone};
use crate::yaml;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MachinePlatform<'a> {
    cpus: u64,
    cores_per_socket: u64,
    #[serde(rename = "memoryMB")]
    memory_mib: u64,
    os_disk: OsDisk,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    data_disks: &'a [DataDisk],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    zones: Vec<&'a str>,
}

#[derive(Serialize)]
struct OsDisk {
    #[serde(rename = "diskSizeGB")]
    size_gib: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Host<'a> {
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_domain: Option<&'a str>,
    network_device: Device<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Device<'a> {
    ip_addrs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nameservers: Vec<&'a str>,
}

/// `config` is the whole of what the plan was made from.
pub fn merge(plan: &Checked, mut config: Value) -> String {
    if plan.install == Install::Agent {
        merge_for_the_agent(plan, &mut config);
    } else {
        overridden_pools(plan).for_each(|pool| merge_pool(pool, &mut config));
        if plan.compute.iter().any(|pool| is_kept_from_the_installer(plan, pool)) {
            set_count(Role::Compute, names::WORKER, 0, &mut config);
        }
        if let Some(pools) = pools_with_hosts(plan) {
            let vsphere = field(field(&mut config, "platform"), "vsphere");
            *field(vsphere, "hosts") = json!(hosts(&pools));
        }
    }
    yaml::to_readable_string(&config, &[])
}

/// The agent installer takes only the counts from here. `agent-config.yaml` has the names and
/// addresses, and the VM exports have the sizes and places.
fn merge_for_the_agent(plan: &Checked, config: &mut Value) {
    set_count(Role::ControlPlane, names::MASTER, plan.control_plane.machines.len(), config);
    set_count(Role::Compute, names::WORKER, plan.agent_workers(), config);
}

fn set_count(role: Role, name: &str, replicas: usize, config: &mut Value) {
    if let Some(block) = pool_block(role, config) {
        *field(block, "name") = json!(name);
        *field(block, "replicas") = json!(replicas);
    }
}

/// Whether these are workers that the user makes, of which the installer would make a second set.
pub(super) fn is_kept_from_the_installer(plan: &Checked, pool: &Pool) -> bool {
    plan.install == Install::Ipi && pool.name == names::WORKER && pool.is_made_by_user()
}

/// The pools that the exported config describes.
fn installers_pools(plan: &Checked) -> impl Iterator<Item = &Pool> {
    plan.every_pool()
        .filter(|pool| pool.is_known_to_installer() && !is_kept_from_the_installer(plan, pool))
}

/// The installer's pools that a pool file has a say in.
pub(super) fn overridden_pools(plan: &Checked) -> impl Iterator<Item = &Pool> {
    installers_pools(plan).filter(|pool| pool.role != Role::Bootstrap && pool.file.is_some())
}

/// The pools whose machines become the config's `hosts`, or `None` if those stay as they are.
pub(super) fn pools_with_hosts(plan: &Checked) -> Option<Vec<&Pool>> {
    let pools = Vec::from_iter(installers_pools(plan));
    let is_overridden =
        plan.pools().any(|pool| pool.is_known_to_installer() && pool.file.is_some());
    (is_overridden && pools.iter().any(|pool| pool.is_static)).then_some(pools)
}

/// Returns the value of a key in any letter case, and adds the key if it is not there.
fn field<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    if !parent.is_object() {
        *parent = json!({});
    }
    match parent {
        Value::Object(map) => {
            let spelt = map.keys().find(|spelt| spelt.eq_ignore_ascii_case(key)).cloned();
            map.entry(spelt.unwrap_or_else(|| key.to_owned())).or_insert(Value::Null)
        }
        other => other,
    }
}

/// Returns the config's block for the pool of this role, and adds it if it is not there.
fn pool_block(role: Role, config: &mut Value) -> Option<&mut Value> {
    if role == Role::ControlPlane {
        return Some(field(config, "controlPlane"));
    }
    let compute = field(config, "compute");
    if compute.get(0).is_none() {
        *compute = json!([{}]);
    }
    compute.get_mut(0)
}

fn merge_pool(pool: &Pool, config: &mut Value) {
    let Some(block) = pool_block(pool.role, config) else { return };
    let zones = if pool.lists_zones { pool.zones.as_slice() } else { &[] };
    // Everything is spelt out, because the installer judges a block without regard to defaults.
    let platform = MachinePlatform {
        cpus: pool.size.cpus.value,
        cores_per_socket: pool.size.cores_per_socket.value,
        memory_mib: pool.size.memory_mib.value,
        os_disk: OsDisk { size_gib: pool.size.disk_gib.value },
        data_disks: &pool.data_disks,
        zones: zones.iter().map(|zone| zone.name.as_str()).collect(),
    };
    *field(block, "name") = json!(pool.name);
    *field(block, "replicas") = json!(pool.machines.len());
    *field(field(block, "platform"), "vsphere") = json!(platform);
}

fn hosts<'a>(pools: &[&'a Pool]) -> Vec<Host<'a>> {
    pools
        .iter()
        .flat_map(|pool| {
            let turns = pool.machines.iter().zip(pool.zones.iter().cycle());
            turns.map(|(machine, in_turn)| host(pool.role, machine, in_turn))
        })
        .collect()
}

/// The installer crashes when bootstrap has two addresses.
pub(super) fn kept_addresses(role: Role, machine: &Machine) -> &[Address] {
    match machine.addresses() {
        [first, ..] if role == Role::Bootstrap => std::slice::from_ref(first),
        all => all,
    }
}

/// A host of the install-config has one gateway for all its addresses.
pub(super) fn kept_gateway(addresses: &[Address]) -> Option<&Ip> {
    addresses.iter().find_map(|address| address.gateway.as_ref())
}

fn host<'a>(role: Role, machine: &'a Machine, in_turn: &Zone) -> Host<'a> {
    let addresses = kept_addresses(role, machine);
    let cidr = |Address { host, .. }: &Address| format!("{}/{}", host.typed, host.net.prefix_len());
    Host {
        role,
        failure_domain: (machine.is_pinned() || machine.zone.name != in_turn.name)
            .then_some(&machine.zone.name),
        network_device: Device {
            ip_addrs: addresses.iter().map(cidr).collect(),
            gateway: kept_gateway(addresses).map(|gateway| gateway.typed.as_str()),
            nameservers: machine.nameservers().iter().map(|server| server.typed.as_str()).collect(),
        },
    }
}
