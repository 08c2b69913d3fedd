//! `agent-config.yaml` and `nodes-config.yaml`, which tell an agent image who each machine is.

use std::net::IpAddr;

use serde::Serialize;
use serde_json::json;

use super::nmstate::NetworkConfig;
use super::{Export, choice, losses, title};
use crate::diagnostic::{Code, Report, words};
use crate::model::{Addressing, Install, Mac, Role, Secret};
use crate::plan::{Machine, Nic, Plan, Pool};
use crate::yaml;

/// RHCOS gives vSphere's adapters these names, in this order. The image maps each name to the
/// adapter with its MAC address, so a name need not be the guest's.
const INTERFACE_NAMES: [&str; 10] = [
    "ens192", "ens224", "ens256", "ens161", "ens193", "ens225", "ens257", "ens162", "ens194",
    "ens226",
];

/// These keys come first, in this order.
const ORDER: &str = "apiVersion kind metadata rendezvousIP additionalNTPSources \
    bootArtifactsBaseURL minimalISO hostname role rootDeviceHints name type state mac-address \
    interfaces enabled dhcp autoconf";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AgentConfig<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    #[serde(rename = "rendezvousIP")]
    rendezvous_ip: Option<IpAddr>,
    #[serde(rename = "additionalNTPSources", skip_serializing_if = "Vec::is_empty")]
    ntp_sources: Vec<&'a str>,
    #[serde(rename = "bootArtifactsBaseURL", skip_serializing_if = "Option::is_none")]
    boot_artifacts_url: Option<&'a str>,
    #[serde(rename = "minimalISO", skip_serializing_if = "Option::is_none")]
    minimal_iso: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<Host<'a>>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: &'a str,
}

#[derive(Serialize)]
struct NodesConfig<'a> {
    hosts: Vec<Host<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Host<'a> {
    hostname: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<HostRole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root_device_hints: Option<RootDeviceHints>,
    interfaces: Vec<Interface<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    network_config: Option<NetworkConfig<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum HostRole {
    Master,
    Worker,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RootDeviceHints {
    device_name: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Interface<'a> {
    name: &'a str,
    mac_address: Option<Mac>,
}

/// The machines that `agent-config.yaml` lists.
pub fn cluster_hosts<'a>(
    plan: &'a Plan,
    report: &mut Report,
) -> Option<Vec<(&'a Pool, &'a Machine)>> {
    if plan.install != Install::Agent || !plan.control_plane.is_made_by_user() {
        let message = "`agent-config.yaml` is for a cluster that the agent installer installs";
        let help = "set `install: agent`, with a control plane that you make; to add nodes to a running cluster, export `nodes-config`";
        report.add(Code::CannotExport, plan.name_place, message, help);
        return None;
    }
    let mut machines = Vec::from_iter(plan.machines().filter(|(pool, _)| pool.is_made_by_user()));
    // The installer needs no hosts for machines that DHCP names and addresses.
    let is_anonymous = |(_, machine): &(&Pool, &Machine)| {
        machine.mac_addresses.is_empty()
            && machine.name_place.is_none()
            && machine.all_addresses().next().is_none()
            && machine.data_disks.is_empty()
    };
    if machines.iter().all(is_anonymous) {
        machines.clear();
    }
    check_hosts(plan, &machines, report);
    if plan.rendezvous_address().is_none() {
        let message = "no control-plane machine has a planned address, and the others must know where to meet one";
        let help = "give `master` addresses, with `addressing: dhcp` if they are reservations; or set `agentConfig.rendezvousIP` in `capvgen.yaml`";
        let place = plan.control_plane.file.unwrap_or(plan.name_place);
        report.add(Code::InvalidRendezvous, place, message, help);
    }
    Some(machines)
}

/// The machines that `nodes-config.yaml` lists.
pub fn new_nodes<'a>(
    plan: &'a Plan,
    export: &Export,
    report: &mut Report,
) -> Option<Vec<(&'a Pool, &'a Machine)>> {
    if !export.is_narrowed() {
        let message = "`nodes-config.yaml` may hold only machines that are not nodes yet";
        report.add(Code::CannotExport, plan.name_place, message, "choose a pool, or machines");
        return None;
    }
    choice::require_pools_of_the_user(plan, export, report);
    let machines = export.chosen_machines(plan);
    if machines.is_empty() || machines.iter().any(|(pool, _)| pool.role == Role::Bootstrap) {
        let message = "`nodes-config.yaml` needs a machine, and bootstrap never becomes a node";
        report.add(Code::CannotExport, plan.name_place, message, "choose a pool with machines");
    }
    check_hosts(plan, &machines, report);
    if machines.iter().any(|(_, machine)| machine.name_place.is_none()) {
        super::require_real_infra_id(plan, report);
    }
    for pool in plan.pools().filter(|pool| export.makes(plan, pool)) {
        losses::of_labels_and_taints(pool, report);
    }
    Some(machines)
}

fn check_hosts(plan: &Plan, machines: &[(&Pool, &Machine)], report: &mut Report) {
    losses::require_mac_addresses(plan, machines.iter().copied(), report);
    for &(pool, machine) in machines {
        let network = Host::new(plan, pool, machine).network_config;
        if let Some(server) = network.and_then(|network| network.unreachable_nameserver()) {
            let place = machine.network.as_ref().and_then(|network| network.nameservers_place);
            let place = place.or(pool.file).unwrap_or(plan.name_place);
            let message = format!(
                "NMState refuses the nameserver {server}: no adapter has its address family"
            );
            let help = "remove it, or give the machines an address of that family";
            report.add(Code::CannotExport, place, message, help);
        }
    }
}

pub fn agent_config(plan: &Plan, machines: &[(&Pool, &Machine)]) -> String {
    let host = |&(pool, machine)| Host {
        role: Some(HostRole::of(pool)),
        ..Host::new(plan, pool, machine)
    };
    let hosts = machines.iter().map(host).collect();
    let settings = &plan.agent_config;
    let config = AgentConfig {
        api_version: "v1beta1",
        kind: "AgentConfig",
        metadata: Metadata { name: &plan.name },
        rendezvous_ip: plan.rendezvous_address(),
        ntp_sources: settings.ntp_sources.iter().map(|(source, _)| source.as_str()).collect(),
        boot_artifacts_url: settings
            .boot_artifacts_url
            .as_ref()
            .map(|(url, _)| Secret::expose(url)),
        minimal_iso: settings.minimal_iso.map(|(is_minimal, _)| is_minimal),
        hosts,
    };
    document(plan, "the agent installer's hosts", &config)
}

pub fn nodes_config(plan: &Plan, machines: &[(&Pool, &Machine)]) -> String {
    let hosts = machines.iter().map(|(pool, machine)| Host::new(plan, pool, machine));
    let config = NodesConfig { hosts: hosts.collect() };
    document(plan, &words::count(machines.len(), "new node"), &config)
}

fn document(plan: &Plan, what: &str, config: &impl Serialize) -> String {
    let text = yaml::to_readable_string(&json!(config), &Vec::from_iter(ORDER.split(' ')));
    format!("# {}.\n{text}", title(plan, what))
}

impl HostRole {
    fn of(pool: &Pool) -> Self {
        if pool.role == Role::Compute { Self::Worker } else { Self::Master }
    }
}

impl<'a> Host<'a> {
    fn new(plan: &Plan, pool: &Pool, machine: &'a Machine) -> Self {
        let names = interface_names(machine);
        let is_static =
            pool.addressing == Addressing::Static && machine.all_addresses().next().is_some();
        let network_config = is_static.then(|| NetworkConfig::new(plan, machine, &names));
        let interface = |(nic, name): (Nic<'_>, &&'a str)| Interface { name, mac_address: nic.mac };
        Self {
            hostname: &machine.name,
            role: None,
            // Left to itself, the installer may choose a data disk.
            root_device_hints: (!machine.data_disks.is_empty())
                .then_some(RootDeviceHints { device_name: "/dev/sda" }),
            interfaces: machine.nics().zip(&names).map(interface).collect(),
            network_config,
        }
    }
}

/// A distinct name for each adapter: its own if it has one, and otherwise the usual one.
fn interface_names(machine: &Machine) -> Vec<&str> {
    let mut taken: Vec<&str> = machine.nics().filter_map(|nic| nic.interface).collect();
    let mut names = Vec::new();
    for nic in machine.nics() {
        let mut usual = INTERFACE_NAMES.iter().cycle().skip(nic.index).take(INTERFACE_NAMES.len());
        let name = nic.interface.or_else(|| usual.find(|name| !taken.contains(name)).copied());
        taken.extend(name);
        names.extend(name);
    }
    names
}
