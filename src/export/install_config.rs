//! The install-config with the `master` and `worker` pool files merged in, for the installer.

use serde::Serialize;
use serde_json::{Value, json};

use super::{losses, not_exported};
use crate::check::Checked;
use crate::diagnostic::{Code, Report, words};
use crate::model::{Feature, Install, Ip, Role, Support, names};
use crate::plan::{Address, DataDisk, Machine, Pool, VCenter, Zone};
use crate::yaml;
use crate::yaml::json;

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

/// `config` is the whole of what the plan was made from. The text is of no use if the report
/// gains an error.
pub fn merge(plan: &Checked, mut config: Value, report: &mut Report) -> String {
    warn_of_missing_secrets(plan, &config, report);
    if plan.install == Install::Agent {
        merge_for_the_agent(plan, &mut config, report);
    } else {
        merge_pools(plan, &mut config, report);
    }
    yaml::to_readable_string(&config, &[])
}

/// The agent installer takes only the counts from here. `agent-config.yaml` has the names and
/// addresses, and the VM exports have the sizes and places.
fn merge_for_the_agent(plan: &Checked, config: &mut Value, report: &mut Report) {
    for pool in &plan.compute {
        if pool.is_made_by_user() {
            losses::of_labels_and_taints(pool, report);
        } else if let Some(place) = pool.file {
            let message = format!(
                "the pool `{}` is left out: the agent installer makes no Machine API objects",
                pool.name
            );
            let help = "generate the set `gitops` for it, and apply that after the install";
            report.add(Code::PoolNotExported, place, message, help);
        }
    }
    for (role, name, replicas) in [
        (Role::ControlPlane, names::MASTER, plan.control_plane.machines.len()),
        (Role::Compute, names::WORKER, plan.agent_workers()),
    ] {
        if let Some(block) = pool_block(role, config) {
            *field(block, "name") = json!(name);
            *field(block, "replicas") = json!(replicas);
        }
    }
}

fn merge_pools(plan: &Checked, config: &mut Value, report: &mut Report) {
    let (known, added) = plan.pools().partition::<Vec<_>, _>(|pool| pool.is_known_to_installer());
    for (pool, place) in added.iter().filter_map(|pool| Some((pool, pool.file?))) {
        let message = format!(
            "the pool `{}` is left out: the installer knows only `master` and `worker`",
            pool.name
        );
        let help = "generate its manifests, or export its VMs for a UPI tool";
        report.add(Code::PoolNotExported, place, message, help);
    }
    let overridden: Vec<&Pool> = known.iter().copied().filter(|pool| pool.file.is_some()).collect();
    for pool in &overridden {
        losses::in_an_install_config(pool, report);
        report_unknown_disks(plan, pool, report);
        merge_pool(pool, config);
    }
    let pools: Vec<&Pool> = plan.bootstrap.iter().chain(known).collect();
    if !overridden.is_empty() && pools.iter().any(|pool| pool.is_static) {
        let hosts = hosts(&pools, report);
        *field(field(field(config, "platform"), "vsphere"), "hosts") = json!(hosts);
    }
}

/// A pool file may have data disks because the cluster was upgraded, which its installer knows nothing of.
fn report_unknown_disks(plan: &Checked, pool: &Pool, report: &mut Report) {
    if let Some(place) = pool.places.data_disks
        && plan.release.support(Feature::DataDisks) == Support::Unknown
    {
        let message =
            format!("the installer of OpenShift {} would ignore these data disks", plan.release);
        let help = "to install the cluster anew, set `openshift` to the release that it runs now";
        report.add(Code::DataDisksNotExported, place, message, help);
    }
}

/// This is advice: the secrets are best kept out of a project, and the installer stops without them.
fn warn_of_missing_secrets(plan: &Checked, config: &Value, report: &mut Report) {
    let has_login = |vcenter: &VCenter| {
        let login = vcenter.login.as_ref();
        login.is_some_and(|(user, password)| !user.is_placeholder() && !password.is_placeholder())
    };
    let mut lacking = Vec::new();
    if plan.has_vcenter() && !plan.vcenters.iter().all(has_login) {
        lacking.push("a vCenter's user or password");
    }
    let pull_secret = json::field(config, "pullSecret").and_then(Value::as_str);
    if !pull_secret.is_some_and(|secret| secret.contains("auths")) {
        lacking.push("the pull secret");
    }
    if !lacking.is_empty() {
        let lacking = words::list(lacking, "and");
        let message = format!("the exported config lacks {lacking}, which the installer needs");
        not_exported(
            plan.name_place,
            message,
            "fill in the real values before the installer reads it",
            report,
        );
    }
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

fn hosts<'a>(pools: &[&'a Pool], report: &mut Report) -> Vec<Host<'a>> {
    let mut machines = pools.iter().flat_map(|pool| &pool.machines);
    let on_dhcp = machines.find(|machine| machine.network.is_none());
    if let Some((machine, place)) = on_dhcp.zip(pools.iter().find_map(|pool| pool.file)) {
        let message = format!(
            "`{}` has no static address, and the installer takes them for all machines or none",
            machine.name
        );
        let help = "give both `master` and `worker` addresses, or set the workers' `replicas` to 0";
        report.add(Code::CannotExport, place, message, help);
    }
    for pool in pools {
        report_lost_addresses(pool, report);
    }
    pools
        .iter()
        .flat_map(|pool| {
            let turns = pool.machines.iter().zip(pool.zones.iter().cycle());
            turns.map(|(machine, in_turn)| host(pool.role, machine, in_turn))
        })
        .collect()
}

/// The installer crashes when bootstrap has two addresses.
fn kept_addresses(role: Role, machine: &Machine) -> &[Address] {
    match machine.addresses() {
        [first, ..] if role == Role::Bootstrap => std::slice::from_ref(first),
        all => all,
    }
}

/// A host of the install-config has one gateway for all its addresses.
fn kept_gateway(addresses: &[Address]) -> Option<&Ip> {
    addresses.iter().find_map(|address| address.gateway.as_ref())
}

fn report_lost_addresses(pool: &Pool, report: &mut Report) {
    for machine in &pool.machines {
        let kept = kept_addresses(pool.role, machine);
        if let Some(lost) = machine.addresses().get(kept.len()) {
            let message = format!(
                "bootstrap's address {} is left out: the installer crashes when bootstrap has two",
                lost.host.typed
            );
            let help = "list bootstrap in `hosts` with one address";
            report.add(Code::AddressNotExported, lost.place, message, help);
        }
        for address in kept {
            if let Some(lost) = &address.gateway
                && kept_gateway(kept).is_some_and(|gateway| gateway.addr != lost.addr)
            {
                let message = format!(
                    "the gateway {} is left out: a host of the install-config has only one",
                    lost.typed
                );
                let help = "remove it, and let router advertisements supply the IPv6 route";
                report.add(Code::GatewayNotExported, address.place, message, help);
            }
        }
    }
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
