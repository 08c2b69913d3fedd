//! The static addresses of listed hosts.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use indexmap::{IndexMap, IndexSet};
use ipnet::IpNet;

use super::Subject;
use crate::diagnostic::{Code, Place, Problem, Report, words};
use crate::input::config::NetworkDevice;
use crate::input::pool::PoolFile;
use crate::model::{Addressing, Coverage, Ip};
use crate::plan::Vip;

/// An address that is taken, and so is free for no other machine.
#[derive(Clone, Copy)]
pub struct TakenAddress {
    pub addr: IpAddr,
    pub place: Place,
    /// What has the address, as a sentence would name it.
    pub owner: &'static str,
}

impl<'a> Subject<'a> {
    pub(super) fn devices(&self) -> Vec<&'a NetworkDevice> {
        let hosts = self.sources.hosts_in_use(self.input);
        hosts.into_iter().filter_map(|host| host.device).collect()
    }

    pub(super) fn host_addresses(&self) -> impl Iterator<Item = (IpNet, Place)> + use<'a> {
        let addresses = self.devices().into_iter().flat_map(|device| device.ip_addrs.placed());
        addresses.map(|(address, place)| (address.net, place))
    }

    pub(super) fn nameservers(&self) -> impl Iterator<Item = (&'a Ip, Place)> + use<'a> {
        let of_hosts = self.devices().into_iter().map(|device| &device.nameservers);
        let of_pools = self.input.pools.iter().map(|pool| &pool.nameservers);
        of_hosts.chain(of_pools).flat_map(|list| list.placed())
    }

    fn gateways(&self) -> Vec<TakenAddress> {
        let entries = self.input.pools.iter().flat_map(|pool| pool.addresses.iter());
        let gateways = self
            .devices()
            .into_iter()
            .flat_map(NetworkDevice::gateways)
            .chain(entries.map(|entry| &entry.gateway))
            .filter_map(|gateway| gateway.placed());
        let owner = "a gateway";
        gateways.map(|(gateway, place)| TakenAddress { addr: gateway.addr, place, owner }).collect()
    }

    pub(super) fn vips_and_gateways(&self) -> Vec<TakenAddress> {
        let vips = self.plan.networks.vips();
        let vips = vips.map(|Vip { addr, place }| TakenAddress { addr, place, owner: "a VIP" });
        vips.chain(self.gateways()).collect()
    }
}

/// Says what the address is reserved for, if no machine can have it.
pub fn reserved_use(net: IpNet) -> Option<String> {
    let addr = net.addr();
    // Point-to-point subnets use every address.
    let has_room = net.prefix_len() + 2 <= net.max_prefix_len();
    if has_room && addr == net.network() {
        Some(format!("the network address of {}", net.trunc()))
    } else if has_room && addr.is_ipv4() && addr == net.broadcast() {
        Some(format!("the broadcast address of {}", net.trunc()))
    } else {
        (addr.is_loopback() || addr.is_multicast() || addr.is_unspecified())
            .then(|| "a loopback, multicast or unspecified address".to_owned())
    }
}

pub fn addresses_are_usable(subject: &Subject<'_>, report: &mut Report) {
    for (net, place) in subject.host_addresses() {
        if let Some(what) = reserved_use(net) {
            let help = "use another address of the subnet, or correct the prefix length";
            report.add(Code::ReservedAddress, place, format!("{} is {what}", net.addr()), help);
        }
    }
}

/// keepalived would answer for the address, and so cut the subnet off. A load balancer of the user's
/// may well run on the gateway.
pub fn managed_vips_are_usable(subject: &Subject<'_>, report: &mut Report) {
    let networks = &subject.plan.networks;
    if networks.is_user_managed {
        return;
    }
    let (gateways, subnets) =
        (subject.gateways(), subject.host_addresses().chain(subject.range_ends()));
    let subnets = IndexSet::<IpNet>::from_iter(subnets.map(|(net, _)| net.trunc()));
    for Vip { addr, place } in networks.vips().take(Vip::MOST) {
        let on_subnet = |subnet: &IpNet| IpNet::new(addr, subnet.prefix_len()).ok();
        let mut own = subnets.iter().filter(|subnet| subnet.contains(&addr)).filter_map(on_subnet);
        let help = "give the VIP an address of the subnet that nothing else has";
        if let Some(gateway) = gateways.iter().find(|gateway| gateway.addr == addr) {
            let message = format!("{addr} is already a gateway");
            let finding = report.add(Code::DuplicateAddress, place, message, help);
            finding.related(gateway.place, "the gateway");
        } else if let Some(what) = own.find_map(reserved_use) {
            report.add(Code::ReservedAddress, place, format!("{addr} is {what}"), help);
        }
    }
}

pub fn addresses_have_one_owner(subject: &Subject<'_>, report: &mut Report) {
    let taken = subject.vips_and_gateways().into_iter().rev();
    let mut owners: HashMap<IpAddr, (Place, &str)> =
        taken.map(|taken| (taken.addr, (taken.place, taken.owner))).collect();
    for (net, place) in subject.host_addresses() {
        let (first, what) = *owners.entry(net.addr()).or_insert((place, "a host's address"));
        if first != place {
            let message = format!("{} is already {what}", net.addr());
            let label = report.sources.path(first).to_string();
            let help = "give this host an address that nothing else has";
            report.add(Code::DuplicateAddress, place, message, help).related(first, label);
        }
    }
}

pub fn gateways_are_reachable(subject: &Subject<'_>, report: &mut Report) {
    for device in subject.devices().into_iter().filter(|device| device.ip_addrs.is_sound()) {
        let subnets: Vec<IpNet> = device.ip_addrs.values().map(|address| address.net).collect();
        for (gateway, place) in device.gateways().filter_map(|gateway| gateway.placed()) {
            if let Some(problem) = check_gateway(&subnets, gateway) {
                report.push(place, problem);
            }
        }
    }
}

pub fn check_gateway(subnets: &[IpNet], gateway: &Ip) -> Option<Problem> {
    let addr = gateway.addr;
    let is_link_local = matches!(addr, IpAddr::V6(v6) if v6.is_unicast_link_local());
    let (message, help) = match subnets.iter().find(|net| net.addr().is_ipv4() == addr.is_ipv4()) {
        None if subnets.is_empty() => return None,
        None => (
            format!("the gateway {addr} is left out, because no address here is of its family"),
            "use a gateway of the same family as the address".to_owned(),
        ),
        Some(_) if is_link_local || subnets.iter().any(|net| net.contains(&addr)) => return None,
        Some(net) => (
            format!("the gateway {addr} is not on the subnet {}", net.trunc()),
            "correct the gateway, the address or its prefix length".to_owned(),
        ),
    };
    Some(Problem::new(Code::UnreachableGateway, message, help))
}

/// The addresses of one subnet that are outside the machine network.
struct Outside {
    first: IpAddr,
    place: Place,
    count: usize,
}

/// Each subnet draws one finding, since a wrong machine network would draw one for each host.
pub fn addresses_are_in_the_machine_network(subject: &Subject<'_>, report: &mut Report) {
    let listed = &subject.config.networking.machine_network;
    if listed.is_bad() || !listed.iter().all(|entry| entry.cidr.is_given()) {
        return;
    }
    let planned = &subject.plan.networks;
    let networks = &planned.machines;
    let covered = Coverage::of(networks.iter().map(|subnet| subnet.net));
    let mut outside: IndexMap<IpNet, Outside> = IndexMap::new();
    for (net, place) in subject.host_addresses().chain(subject.range_ends()) {
        if !covered.contains(net.addr()) {
            outside
                .entry(net.trunc())
                .or_insert(Outside { first: net.addr(), place, count: 0 })
                .count += 1;
        }
    }
    let managed = planned.vips().take(if planned.is_user_managed { 0 } else { Vip::MOST });
    for vip in managed.filter(|vip| !covered.contains(vip.addr)) {
        // A VIP has no prefix length; those on no host's subnet are grouped by family.
        let family = IpNet::new_assert(vip.addr, 0).trunc();
        let subnet = outside.keys().find(|net| net.contains(&vip.addr)).copied();
        outside
            .entry(subnet.unwrap_or(family))
            .or_insert(Outside { first: vip.addr, place: vip.place, count: 0 })
            .count += 1;
    }
    let default = if listed.is_empty() { "default " } else { "" };
    let names = words::list(networks.iter().take(5).map(|subnet| subnet.net), "and");
    for Outside { first, place, count } in outside.into_values() {
        let others = if count > 1 { ", as are others like it" } else { "" };
        let message = format!("{first} is outside the {default}machine network {names}{others}");
        let help = "correct the address, or add its subnet to `networking.machineNetwork`";
        let finding =
            report.add(Code::OutsideMachineNetwork, place, message, help).unless_faulted([place]);
        // The agent installer refuses such a VIP, and its machines would refuse such an address.
        let is_vip = planned.vips().any(|vip| vip.place == place);
        let checks_vips = subject.plan.release.traits().agent_checks_vips;
        finding.is_refused(subject.is_for_the_agent() && (checks_vips || !is_vip));
        if let Some(place) = networks.first().and_then(|subnet| subnet.place) {
            finding.related(place, "the machine network");
        }
    }
}

/// A machine without DHCP learns of no nameserver, and so cannot look up a registry or vCenter.
pub fn static_machines_have_nameservers(subject: &Subject<'_>, report: &mut Report) {
    let message =
        "this gives static addresses and no nameservers, so the machines can look up no name";
    // Where a pool lists nameservers that its hosts do not get, `dropped-nameservers` says so.
    // Machines with reservations have the DHCP server's.
    let has_others = |pool: &&PoolFile| {
        !pool.nameservers.is_unset() || pool.addressing.get() == Some(&Addressing::Dhcp)
    };
    let reported: HashSet<Place> = subject
        .input
        .pools
        .iter()
        .filter(has_others)
        .flat_map(|pool| pool.hosts.iter())
        .map(|host| host.network_device.nameservers.place)
        .collect();
    let mut lacking = subject.devices().into_iter().filter(|device| {
        device.ip_addrs.values().next().is_some()
            && device.nameservers.is_unset()
            && !reported.contains(&device.nameservers.place)
    });
    if let Some(device) = lacking.next() {
        let help = match lacking.count() {
            0 => "add `nameservers` here".to_owned(),
            others => {
                format!("add `nameservers` here, and to {}", words::count(others, "other host"))
            }
        };
        report.add(Code::NoNameservers, device.nameservers.place, message, help);
    }
    for (source, planned) in subject.pools() {
        if let Some(pool) = source.file
            && planned.ranges.iter().any(|entry| entry.is_for_first_adapter())
            && !has_others(&pool)
        {
            let help = "add `nameservers` to the pool";
            report
                .add(Code::NoNameservers, pool.addresses.place, message, help)
                .unless_faulted([pool.addresses.place]);
        }
    }
}
