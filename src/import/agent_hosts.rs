//! A pool file, for the hosts of an `agent-config.yaml`.

use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Serialize;

use super::text::{comment, section};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::saved::agent_config::{AgentConfig, Host, Loss, Nic};
use crate::model::{Install, Mac, Role, limits, names};
use crate::plan::Plan;

#[derive(Serialize)]
struct Pool {
    name: &'static str,
    replicas: usize,
    topology: Topology,
    hosts: Vec<PoolHost>,
    addresses: Vec<Addresses>,
    nameservers: Vec<IpAddr>,
}

#[derive(Serialize)]
struct Topology {
    networks: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct PoolHost {
    name: Option<String>,
    mac_addresses: Vec<Mac>,
    network_device: Option<NetworkDevice>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NetworkDevice {
    ip_addrs: Vec<String>,
    gateway: Option<IpAddr>,
    nameservers: Vec<IpAddr>,
}

/// An entry of `addresses` whose ranges are single addresses, one for each host in order.
#[derive(Serialize)]
struct Addresses {
    network: Option<String>,
    interface: Option<String>,
    ranges: Vec<IpAddr>,
    prefix: u8,
    gateway: Option<IpAddr>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectKeys<'a> {
    install: Option<String>,
    agent_config: AgentKeys<'a>,
}

#[derive(Serialize)]
struct AgentKeys<'a> {
    #[serde(rename = "rendezvousIP")]
    rendezvous_ip: Option<IpAddr>,
    #[serde(rename = "additionalNTPSources")]
    ntp_sources: &'a [String],
    #[serde(rename = "bootArtifactsBaseURL")]
    boot_artifacts_url: Option<&'static str>,
    #[serde(rename = "minimalISO")]
    minimal_iso: Option<bool>,
}

pub struct AgentPools {
    pub file: String,
    /// What `capvgen.yaml` needs beside it, as YAML; or empty text.
    pub project_keys: String,
}

impl AgentPools {
    /// The file with a made-up name for each port group that the user has yet to fill in.
    pub fn filled_in(&self) -> String {
        let fill = |file: String, index| file.replace(&placeholder(index), &made_up_network(index));
        (0..limits::NICS).fold(self.file.clone(), fill)
    }
}

fn placeholder(nic: usize) -> String {
    format!("<port-group-{}>", nic + 1)
}

fn made_up_network(nic: usize) -> String {
    format!("network-{}", nic + 1)
}

/// `plan` is that of the hosts' cluster, as the agent installer would install it. What is left out is
/// reported, and named at the top of the file.
pub fn pools(config: AgentConfig, plan: &Plan, stated: Install, report: &mut Report) -> AgentPools {
    let AgentConfig { mut hosts, mut losses, .. } = config;
    // The cluster knows a machine by its first adapter.
    let is_the_clusters =
        |net: &IpNet| plan.networks.machines.iter().any(|subnet| subnet.net.contains(&net.addr()));
    for host in &mut hosts {
        host.nics.sort_by_key(|nic| !nic.addresses.iter().any(is_the_clusters));
    }
    let (masters, workers) = by_role(&hosts, plan.control_plane.machines.len());
    let planned_workers = plan.compute.iter().find(|pool| pool.name == names::WORKER);
    let documents = [
        (names::MASTER, &masters, Some(&plan.control_plane)),
        (names::WORKER, &workers, planned_workers),
    ];
    let mut sections = Vec::new();
    for (name, hosts, planned) in documents.into_iter().filter(|(_, hosts, _)| !hosts.is_empty()) {
        let replicas = planned.map_or(0, |pool| pool.machines.len());
        sections.push(section("", pool(name, hosts, replicas, plan, &mut losses)));
    }

    let first_nic = masters.first().and_then(|host| host.nics.first());
    let default = first_nic
        .and_then(|nic| plan.networks.primary_address(nic.addresses.iter().map(IpNet::addr)));
    let agent_config = AgentKeys {
        rendezvous_ip: config.rendezvous_ip.filter(|given| Some(*given) != default),
        ntp_sources: &config.ntp_sources,
        boot_artifacts_url: config
            .has_boot_artifacts_url
            .then_some("<copy it from agent-config.yaml>"),
        minimal_iso: config.minimal_iso,
    };
    let install = (stated != Install::Agent).then(|| Install::Agent.to_string());
    AgentPools {
        file: name_losses(losses, report) + &sections.join("---\n"),
        project_keys: section("", ProjectKeys { install, agent_config }),
    }
}

/// As in the installer, hosts without a role fill the control plane first.
fn by_role(hosts: &[Host], control_plane_replicas: usize) -> (Vec<&Host>, Vec<&Host>) {
    let stated = hosts.iter().filter(|host| host.role == Some(Role::ControlPlane)).count();
    let mut room = control_plane_replicas.saturating_sub(stated);
    hosts.iter().partition(|host| match host.role {
        Some(role) => role == Role::ControlPlane,
        None if room > 0 => {
            room -= 1;
            true
        }
        None => false,
    })
}

/// Reports each kind of loss once, and returns a comment that lists them.
fn name_losses(losses: Vec<Loss>, report: &mut Report) -> String {
    let mut by_kind: IndexMap<String, Vec<Place>> = IndexMap::new();
    for Loss { what, place } in losses {
        by_kind.entry(what).or_default().push(place);
    }
    for (what, places) in &by_kind {
        let Some((first, others)) = places.split_first() else { continue };
        let elsewhere = match others.len() {
            0 => String::new(),
            count => format!(", here and in {}", words::count(count, "other place")),
        };
        let message = format!("a pool has no key for {what}, so that is left out{elsewhere}");
        let help = "if the machines need it, keep your own `agent-config.yaml`, and use the pools for the other exports";
        report.add(Code::NotImported, *first, message, help);
    }
    let lines = by_kind.keys().map(|what| format!("Left out of agent-config.yaml: {what}.\n"));
    comment(&lines.collect::<String>())
}

fn pool(
    name: &'static str,
    hosts: &[&Host],
    replicas: usize,
    plan: &Plan,
    losses: &mut Vec<Loss>,
) -> Pool {
    let replicas = replicas.max(hosts.len());
    let nics = hosts.iter().map(|host| host.nics.len()).max().unwrap_or(0);
    let declared = plan.zones.first().map_or(&[][..], |zone| &zone.networks);
    // The file names no port group. Without a vCenter, any name tells the adapters apart.
    let network = |index: usize| match declared.get(index) {
        Some(network) => network.name.clone(),
        None if declared.is_empty() => made_up_network(index),
        None => placeholder(index),
    };
    let first = hosts.first();
    let mut pool = Pool {
        name,
        replicas,
        topology: Topology { networks: Vec::new() },
        hosts: Vec::new(),
        addresses: Vec::new(),
        nameservers: Vec::new(),
    };
    let shared =
        |index: usize| (replicas == hosts.len()).then(|| shared_addresses(hosts, index)).flatten();

    // A host of its own has one gateway, so only the pool's entries can give each family one.
    let has_two_gateways =
        hosts.iter().any(|host| host.nics.first().is_some_and(|nic| nic.gateways.len() > 1));
    let has_one_resolver =
        hosts.iter().all(|host| first.is_some_and(|first| first.nameservers == host.nameservers));
    let of_first = if has_two_gateways && has_one_resolver { shared(0) } else { None };
    let is_in_entries = of_first.is_some();
    pool.addresses.extend(of_first.into_iter().flatten());
    for index in 1..nics {
        let mut with_addresses = hosts
            .iter()
            .filter(|host| host.nics.get(index).is_some_and(|nic| !nic.addresses.is_empty()));
        let Some(host) = with_addresses.next() else { continue };
        match shared(index) {
            Some(entries) => pool.addresses.extend(entries.into_iter().map(|entry| Addresses {
                network: Some(network(index)),
                interface: host.nics.get(index).and_then(|nic| nic.name.clone()),
                ..entry
            })),
            None => losses.push(Loss {
                what: "addresses on a later adapter that are not of one kind on every host"
                    .to_owned(),
                place: host.place,
            }),
        }
    }
    if is_in_entries {
        pool.nameservers = first.map(|host| host.nameservers.clone()).unwrap_or_default();
    }
    let names_a_network = pool.addresses.iter().any(|entry| entry.network.is_some());
    if nics != declared.len() && (names_a_network || !declared.is_empty()) {
        pool.topology.networks = (0..nics).map(network).collect();
    }
    for host in hosts {
        let network_device = if is_in_entries { None } else { network_device(host, losses) };
        let mac_addresses = host.nics.iter().map(|nic| nic.mac).collect();
        pool.hosts.push(PoolHost { name: host.name.clone(), mac_addresses, network_device });
    }
    // The installer also waits for the replicas that the file does not list.
    pool.hosts.resize_with(replicas, PoolHost::default);
    pool
}

fn network_device(host: &Host, losses: &mut Vec<Loss>) -> Option<NetworkDevice> {
    let mut lose = |what: &str| losses.push(Loss { what: what.to_owned(), place: host.place });
    let nic = host.nics.first()?;
    if nic.addresses.is_empty() {
        if !host.nameservers.is_empty() {
            lose("the nameservers of a host that uses DHCP");
        }
        return None;
    }
    if nic.gateways.len() > 1 {
        lose("a second gateway, where hosts differ in their subnets or nameservers");
    }
    Some(NetworkDevice {
        ip_addrs: nic.addresses.iter().map(IpNet::to_string).collect(),
        gateway: nic.gateways.first().copied(),
        nameservers: host.nameservers.clone(),
    })
}

/// The entries that give every host its addresses on one adapter, if they share their subnets and
/// gateways.
fn shared_addresses(hosts: &[&Host], index: usize) -> Option<Vec<Addresses>> {
    let nics: Vec<&Nic> = hosts.iter().map(|host| host.nics.get(index)).collect::<Option<_>>()?;
    let first = nics.first()?;
    let subnets = |nic: &Nic| Vec::from_iter(nic.addresses.iter().map(IpNet::trunc));
    if !nics.iter().all(|nic| subnets(nic) == subnets(first) && nic.gateways == first.gateways) {
        return None;
    }
    let entries = first.addresses.iter().enumerate().map(|(position, net)| Addresses {
        network: None,
        interface: None,
        ranges: nics.iter().filter_map(|nic| Some(nic.addresses.get(position)?.addr())).collect(),
        prefix: net.prefix_len(),
        gateway: first
            .gateways
            .iter()
            .copied()
            .find(|gateway| gateway.is_ipv4() == net.addr().is_ipv4()),
    });
    Some(entries.collect())
}
