//! The Nodes that have no Machine, whose VMs the user made.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use super::candidate::{Candidate, Form};
use super::keys::{NetworkDevice, OsDisk, SharedKeys, Size};
use super::survey::Survey;
use super::topology::Topology;
use super::zones::Zones;
use crate::cluster::running::Links;
use crate::cluster::{Address, Node, RunningCluster, Taint};
use crate::model::{Kind, Role, names};

const ROLE_PREFIX: &str = "node-role.kubernetes.io/";

/// The kubelet gives itself these roles, so no pool need plan them.
const OWN_ROLES: [&str; 3] = [names::WORKER, names::MASTER, "control-plane"];

/// The labels by which the cloud provider tells a Node's failure domain.
const REGION_LABEL: &str = "topology.kubernetes.io/region";
const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

/// Controllers add and remove the taints whose keys start so.
const PASSING_TAINTS: [&str; 6] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "node-role.kubernetes.io/master",
    "node-role.kubernetes.io/control-plane",
    "UpdateInProgress",
    "DeletionCandidateOfClusterAutoscaler",
];

/// What tells a Node's own addresses from the others that it may list.
pub struct Subnets<'a> {
    pub machine_networks: &'a [IpNet],
    pub vips: &'a [IpAddr],
}

/// The Nodes that no saved Machine has, and that no MachineSet can have made.
pub fn made_by_hand<'a>(running: &'a RunningCluster, links: &Links<'a>) -> Vec<&'a Node> {
    let is_of_a_set = |node: &Node| running.object(Kind::MachineSet, node.set_name()).is_some();
    let has_machines_of_sets = running.has_machines_of_sets();
    let nodes = running.nodes().filter(|node| links.machine_of(node).is_none());
    nodes.filter(|node| has_machines_of_sets || !is_of_a_set(node)).collect()
}

pub fn add<'a>(survey: &mut Survey<'a>, nodes: &[&'a Node], subnets: &Subnets<'_>) {
    // The control plane is one pool. If it has Machines, a Node of it is planned like those.
    let master = survey.candidates.iter().find(|candidate| candidate.role == Role::ControlPlane);
    let masters_keys = master.map(|master| master.keys.clone());
    let masters_use_dhcp =
        master.and_then(Candidate::device).is_some_and(|device| device.ip_addrs.is_empty());
    for node in nodes {
        let is_master = node.role == Role::ControlPlane;
        let keys = match &masters_keys {
            Some(keys) if is_master => keys.clone(),
            _ => survey.without_secrets(node.host_name(), keys_of(node)),
        };
        let device = if is_master && masters_use_dhcp {
            NetworkDevice::default()
        } else {
            network_device(node, subnets)
        };
        survey.candidates.push(Candidate {
            name: node.host_name(),
            role: node.role,
            form: Form::Node(device),
            zone: zone_of(node, &survey.zones),
            keys,
            size: size_of(node),
            topology: Topology::default(),
            original: None,
            patch: None,
        });
    }
}

/// A Node has many labels that operators keep, so only its roles are taken for its pool's.
fn keys_of(node: &Node) -> SharedKeys {
    let mut keys = SharedKeys::default();
    keys.labels = node.spec.node_labels.get().cloned().unwrap_or_default();
    keys.labels.retain(|key, _| {
        key.strip_prefix(ROLE_PREFIX).is_some_and(|role| !OWN_ROLES.contains(&role))
    });
    let role = keys.labels.keys().find_map(|key| key.strip_prefix(ROLE_PREFIX));
    keys.role_label = role.unwrap_or(names::WORKER).to_owned();
    let is_lasting =
        |taint: &&Taint| !PASSING_TAINTS.iter().any(|start| taint.key.starts_with(start));
    keys.taints = node.spec.taints.items().iter().filter(is_lasting).cloned().collect();
    keys.taints.sort();
    keys
}

fn zone_of(node: &Node, zones: &Zones) -> String {
    let label = |key: &str| node.spec.node_labels.get()?.get(key);
    let tagged = zones.iter().find(|zone| {
        label(ZONE_LABEL) == Some(&zone.zone)
            && label(REGION_LABEL).is_none_or(|region| *region == zone.region)
    });
    tagged.or(zones.iter().next()).map(|zone| zone.name.clone()).unwrap_or_default()
}

fn size_of(node: &Node) -> Size {
    let default = Size::installers();
    let cpus = node.spec.cpus.get().copied().filter(|cpus| *cpus > 0).or(default.cpus);
    let fills_sockets =
        cpus.zip(default.cores_per_socket).is_some_and(|(cpus, cores)| cpus % cores == 0);
    Size {
        cpus,
        cores_per_socket: if fills_sockets { default.cores_per_socket } else { Some(1) },
        memory_mib: node
            .spec
            .memory_mib
            .get()
            .map(|seen| memory_of_vm(*seen))
            .or(default.memory_mib),
        os_disk: OsDisk { size_gib: node.disk_gib.or(default.os_disk.size_gib) },
    }
}

/// The kernel keeps a few percent of a VM's memory, so the VM has the roundest size just above its Node's.
fn memory_of_vm(seen_mib: u64) -> u64 {
    let most = seen_mib.saturating_add(seen_mib / 14);
    let steps = (2..=16).rev().map(|power| 1 << power);
    let mut sizes = steps.filter_map(|step| seen_mib.checked_next_multiple_of(step));
    sizes.find(|size| *size <= most).unwrap_or(seen_mib)
}

/// The usual prefix length of a subnet, or a shorter one if a host could not have this address there.
fn usual_prefix(address: IpAddr) -> u8 {
    let usual = if address.is_ipv6() { 64 } else { 24 };
    let is_of_a_host = |prefix: &u8| {
        IpNet::new(address, *prefix)
            .is_ok_and(|subnet| ![subnet.network(), subnet.broadcast()].contains(&address))
    };
    (1..=usual).rev().find(is_of_a_host).unwrap_or(usual)
}

/// One address of each family, in a known subnet if it has such a one, and the gateway of the first.
fn network_device(node: &Node, subnets: &Subnets<'_>) -> NetworkDevice {
    let on_uplink = Vec::from_iter(
        node.uplink.ip_addresses.iter().filter_map(|text| text.parse::<IpNet>().ok()),
    );
    let is_own = |address: &&IpAddr| {
        let is_link_local = match address {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        !is_link_local && !subnets.vips.contains(address)
    };
    let network_of = |address: &IpAddr| {
        let networks = subnets.machine_networks.iter().filter(|network| network.contains(address));
        let own = on_uplink.iter().find(|network| network.addr() == *address);
        own.map(IpNet::prefix_len).or(networks.map(IpNet::prefix_len).max())
    };
    let mut own = Vec::from_iter(node.addresses.iter().filter(is_own));
    own.sort_by_key(|address| (network_of(address).is_none(), address.is_ipv6()));
    let mut families = HashSet::new();
    own.retain(|address| families.insert(address.is_ipv6()));
    let with_prefix = |address: &IpAddr| {
        let prefix = network_of(address).unwrap_or_else(|| usual_prefix(*address));
        Address::new(format!("{address}/{prefix}"), None)
    };
    let uplink = on_uplink.iter().find(|network| own.first() == Some(&&network.addr()));
    let gateway =
        uplink.and_then(|network| node.uplink.next_hops.iter().find(|hop| network.contains(*hop)));
    NetworkDevice {
        ip_addrs: own.into_iter().map(with_prefix).collect(),
        gateway: gateway.map(|gateway| Address::new(gateway, None)),
        nameservers: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_nodes_memory_is_rounded_up_to_its_vms() {
        for (seen, gib) in
            [(7_680, 8), (15_990, 16), (24_040, 24), (60_300, 60), (64_300, 64), (257_000, 256)]
        {
            assert_eq!(super::memory_of_vm(seen), gib * 1024);
        }
    }
}
