//! Addresses on several network adapters: each must reach its own.

use std::collections::{HashMap, HashSet};

use super::Subject;
use crate::diagnostic::{Code, Place, Report, words};
use crate::plan::{Address, Extra, Machine, Nic, Pool, PoolSource};

pub fn entries_have_an_adapter(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let entries = source.file.iter().flat_map(|file| file.addresses.iter());
        for (entry, planned) in entries.zip(&pool.ranges) {
            let Some((network, place)) = entry.network.placed_text() else { continue };
            // A host with a `topology` has a copy of its zone, perhaps with other networks.
            let served: HashSet<&str> = planned.zones.iter().map(|zone| &*zone.name).collect();
            let of_machines = pool.machines.iter().map(|machine| &machine.zone);
            let mut zones = planned.zones.iter().chain(of_machines);
            let Some(zone) = zones.find(|zone| {
                served.contains(&*zone.name) && zone.adapter_on(Some(network)).is_none()
            }) else {
                continue;
            };
            let message = format!(
                "a machine of `{}` in `{}` has no adapter on `{network}`",
                pool.name, zone.name
            );
            let names = zone.networks.iter().map(|network| &network.name);
            let help = match words::quoted_list(names, "or") {
                names if names.is_empty() => "list it in the pool's `topology.networks`".to_owned(),
                names => format!("use {names}, or list it in the pool's `topology.networks`"),
            };
            report
                .add(Code::InvalidValue, place, message, help)
                .unless_faulted(zone.places.networks);
        }
    }
}

/// The first adapter has its addresses from the hosts or from ranges. Later ones always have ranges.
pub fn first_adapter_has_one_source(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let Some(file) = source.file else { continue };
        let mut hosts = source.bootstrap_host().into_iter().chain(source.hosts());
        let Some(device) = hosts.find_map(|host| host.device) else { continue };
        if pool.ranges.iter().any(|entry| entry.is_for_first_adapter()) {
            let message = "this pool has both `addresses` and hosts with addresses of their own";
            let help = "keep one of them; or, for a later adapter, give the entry its `network`";
            report
                .add(Code::ConflictingFields, file.addresses.place, message, help)
                .related(device.ip_addrs.place, "a host's addresses")
                .unless_faulted(file.addresses.iter().map(|entry| entry.network.place))
                .unless_faulted([device.ip_addrs.place]);
        }
    }
}

pub fn each_adapter_has_one_name(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let mut names: HashMap<(&str, usize), (&str, Place)> = HashMap::new();
        let mut adapters: HashMap<(&str, &str), (usize, Place)> = HashMap::new();
        let entries = source.file.iter().flat_map(|file| file.addresses.iter());
        for (entry, planned) in entries.zip(&pool.ranges) {
            let Some((name, place)) = entry.interface.placed_text() else { continue };
            for zone in &planned.zones {
                let Some(adapter) = planned.adapter_in(zone) else { continue };
                let named = *names.entry((&zone.name, adapter)).or_insert((name, place));
                let namesake = *adapters.entry((&zone.name, name)).or_insert((adapter, place));
                let (message, first) = if named.0 != name {
                    (format!("this adapter is already called `{}`", named.0), named.1)
                } else if namesake.0 != adapter {
                    (format!("another adapter is already called `{name}`"), namesake.1)
                } else {
                    continue;
                };
                let help =
                    "give each adapter one name, and each entry the `network` that it is for";
                report.add(Code::DuplicateName, place, message, help).related(first, "first here");
                break;
            }
        }
    }
}

/// Kernel arguments that name no adapter go to whichever the machine finds.
pub fn addresses_are_bound(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(source, _)| !may_have_lost_macs(source)) {
        let Some(file) = source.file else { continue };
        let mut reported = HashSet::new();
        let machines = subject.machines_of(pool).filter(|machine| machine.kargs().is_some());
        for machine in machines.filter(|machine| machine.mac_addresses.is_empty()) {
            let Some(later) = machine.later_networks.values().next() else { continue };
            let needs_name = |nic: &Nic<'_>| nic.index == 0 || !nic.addresses.is_empty();
            for nic in machine.nics().filter(|nic| needs_name(nic) && nic.device().is_none()) {
                let Some(address) = nic.addresses.iter().chain(&later.addresses).next() else {
                    continue;
                };
                if reported.insert(nic.index) {
                    let interfaces = file.addresses.iter().map(|entry| entry.interface.place);
                    let (message, help) = unbound(pool, nic, address);
                    report
                        .add(Code::UnboundAddress, address.place, message, help)
                        .unless_faulted(interfaces)
                        .unless_faulted(pool.extra(Extra::Nics));
                }
            }
        }
    }
}

/// A machine is planned without MAC addresses where they have a mistake, or their range has run out.
fn may_have_lost_macs(source: &PoolSource<'_>) -> bool {
    source.file.is_some_and(|file| {
        !file.mac_ranges.is_unset() || file.hosts.iter().any(|host| !host.mac_addresses.is_sound())
    })
}

fn unbound(pool: &Pool, nic: Nic<'_>, address: &Address) -> (String, &'static str) {
    let network = nic.network.map_or("", |network| &network.name);
    let message = format!(
        "the machines of `{}` have addresses on a later adapter, and nothing tells them which adapter is on `{network}`",
        pool.name
    );
    let mut ranges = pool.ranges.iter().flat_map(|entry| &entry.ranges);
    let is_ranged = !nic.addresses.is_empty() && ranges.any(|(_, place)| *place == address.place);
    let help = if is_ranged {
        "give this entry the adapter's name in the guest, as in `interface: ens192`; or give the pool `macRanges`"
    } else {
        "give each host its `macAddresses`, or the pool `macRanges`"
    };
    (message, help)
}

/// Every gateway is a default route, and with two of them the machine picks either.
pub fn one_adapter_has_the_gateway(subject: &Subject<'_>, report: &mut Report) {
    for (_, pool) in subject.pools() {
        let Some((first, second)) = subject.machines_of(pool).find_map(two_routes) else {
            continue;
        };
        let message = "this gateway would be a second default route, on another adapter";
        let help = "remove it: the adapter reaches its own subnet without one";
        report.add(Code::SeveralAddresses, second, message, help).related(first, "the first");
    }
}

/// The places of two gateways of one family, on different adapters.
fn two_routes(machine: &Machine) -> Option<(Place, Place)> {
    if machine.later_networks.is_empty() {
        return None;
    }
    let mut firsts: HashMap<bool, (usize, Place)> = HashMap::new();
    for nic in machine.nics() {
        for address in nic.addresses {
            let Some((gateway, place)) = address.route().zip(address.gateway_place) else {
                continue;
            };
            let (index, first) =
                *firsts.entry(gateway.addr.is_ipv4()).or_insert((nic.index, place));
            if index != nic.index {
                return Some((first, place));
            }
        }
    }
    None
}

/// Beside a MAC address for each adapter, a list of addresses looks like one for each adapter too.
pub fn listed_addresses_are_for_one_adapter(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        for (machine, host) in pool.machines.iter().zip(source.hosts()) {
            if host.device.is_none() || machine.mac_addresses.len() < 2 {
                continue;
            }
            let Some(first) = machine.addresses().first().map(|first| first.host.net) else {
                continue;
            };
            let is_elsewhere = |address: &&Address| {
                let addr = address.host.net.addr();
                addr.is_ipv4() == first.addr().is_ipv4() && !first.contains(&addr)
            };
            if let Some(other) = machine.addresses().iter().find(is_elsewhere) {
                let message = format!(
                    "{} would go to the first adapter too, as all of a host's own addresses do",
                    other.host.net
                );
                let help =
                    "for a later adapter, give the pool an entry of `addresses` with its `network`";
                report.add(Code::SeveralAddresses, other.place, message, help);
            }
        }
    }
}
