//! MAC addresses: each adapter has one, and each has one owner. No rule walks a range.

use std::collections::{HashMap, HashSet};

use super::{Subject, overlaps};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::{Field, List};
use crate::model::{Addressing, MacRange, Role};
use crate::plan::{Machine, Pool, PoolSource};

/// MAC addresses that one line of a file sets aside.
#[derive(Clone, Copy)]
struct Reservation {
    range: MacRange,
    place: Place,
    /// It is an entry of `macRanges`, and not the one address of a listed host.
    is_range: bool,
}

impl Subject<'_> {
    /// A host may repeat the address that its pool's range holds for it, which is then left out.
    fn mac_reservations(&self) -> Vec<Reservation> {
        let mut reservations = Vec::new();
        for pool in self.plan.pools() {
            let ranges = pool.mac_ranges.iter();
            reservations.extend(ranges.map(|&(range, place)| Reservation {
                range,
                place,
                is_range: true,
            }));
        }
        for (pool, machine) in self.plan.machines() {
            let owner = if pool.role == Role::Bootstrap { &self.plan.control_plane } else { pool };
            for (nic, &(mac, place)) in machine.mac_addresses.iter().enumerate() {
                let range = owner.mac_ranges.get(nic);
                if range.and_then(|(range, _)| range.nth(machine.mac_turn)) != Some(mac) {
                    reservations.push(Reservation { range: mac.into(), place, is_range: false });
                }
            }
        }
        reservations
    }

    /// The machines that take what a pool file gives. Bootstrap takes that of `master`.
    pub(super) fn machines_of<'a>(&'a self, pool: &'a Pool) -> impl Iterator<Item = &'a Machine> {
        let bootstrap = if pool.role == Role::ControlPlane { &self.plan.bootstrap } else { &None };
        bootstrap.iter().chain([pool]).flat_map(|pool| &pool.machines)
    }
}

/// A host's `macAddresses`, or a pool's `macRanges`.
#[derive(Clone, Copy)]
struct WrittenList {
    place: Place,
    count: usize,
    noun: &'static str,
}

impl WrittenList {
    /// Returns it with the place of its first item, if it has one.
    fn of<T>(list: &List<Field<T>>, noun: &'static str) -> Option<(Place, Self)> {
        Some((list.first()?.place, Self { place: list.place, count: list.len(), noun }))
    }
}

pub fn each_adapter_has_one(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let Some(file) = source.file else { continue };
        // A machine knows only the place of each item, so it finds its list by the first.
        let mut lists: HashMap<Place, WrittenList> = HashMap::new();
        lists.extend(WrittenList::of(&file.mac_ranges, "range"));
        for host in file.hosts.iter() {
            lists.extend(WrittenList::of(&host.mac_addresses, "MAC address"));
        }
        let mut reported = HashSet::new();
        for machine in subject.machines_of(pool) {
            let Some((_, first)) = machine.mac_addresses.first() else { continue };
            let Some(&WrittenList { place, count, noun }) = lists.get(first) else { continue };
            let networks = &machine.zone.networks;
            if networks.is_empty() || count == networks.len() || !reported.insert(place) {
                continue;
            }
            let message = format!(
                "this lists {}, and `{}` has {}",
                words::count(count, noun),
                machine.name,
                words::count(networks.len(), "network adapter")
            );
            let names = words::quoted_list(networks.iter().map(|network| &network.name), "and");
            let help = format!("list one for each of its networks, in their order: {names}");
            report
                .add(Code::MacCount, place, message, help)
                .unless_faulted(machine.zone.places.networks);
        }
    }
}

pub fn ranges_are_large_enough(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| !pool.replicas.is_guess) {
        let Some(last) = last_without_its_own(source, pool) else { continue };
        for &(range, place) in &pool.mac_ranges {
            if range.nth(last.mac_turn).is_some() {
                continue;
            }
            let message = format!(
                "`{}` takes MAC address number {} of this range, which holds {}",
                last.name,
                last.mac_turn + 1,
                range.size()
            );
            let help = "extend the end of the range; no machine will move";
            report.add(Code::RangeExhausted, place, message, help);
        }
    }
}

/// The last machine whose host lists no MAC addresses.
fn last_without_its_own<'a>(source: &PoolSource<'_>, pool: &'a Pool) -> Option<&'a Machine> {
    let hosts = source.hosts();
    let has_own = |index: usize| hosts.get(index).is_some_and(|host| host.mac_addresses.is_some());
    Some(pool.machines.iter().enumerate().rfind(|(index, _)| !has_own(*index))?.1)
}

pub fn each_has_one_owner(subject: &Subject<'_>, report: &mut Report) {
    let reservations = subject.mac_reservations();
    for (earlier, later) in overlaps(&reservations, |reservation| reservation.range.ends()) {
        let (code, message, help) = match (earlier.is_range, later.is_range) {
            (_, true) => (
                Code::RangeOverlap,
                format!("the range {} overlaps the range {}", later.range, earlier.range),
                "shorten one of them: a MAC address has one owner",
            ),
            (true, false) => (
                Code::RangeOverlap,
                format!("{} is in the range {}", later.range, earlier.range),
                "give this adapter a MAC address outside every pool's `macRanges`",
            ),
            (false, false) => (
                Code::DuplicateAddress,
                format!("{} is already another adapter's MAC address", later.range),
                "give this adapter a MAC address that nothing else has",
            ),
        };
        report.add(code, later.place, message, help).related(earlier.place, "the other owner");
    }
}

/// Each reserved range draws one finding, since a wrong choice would draw one for each host.
pub fn none_is_reserved_by_vmware(subject: &Subject<'_>, report: &mut Report) {
    let reservations = subject.mac_reservations();
    for (reserved, owner) in [(MacRange::OF_VCENTER, "vCenter"), (MacRange::OF_ESXI, "ESXi")] {
        let mut within = reservations.iter().filter(|ours| ours.range.overlaps(reserved));
        let Some(first) = within.next() else { continue };
        let others = if within.next().is_some() { ", as do others like it" } else { "" };
        let message = format!(
            "{} reaches into {reserved}, which {owner} keeps for the addresses that it assigns{others}",
            first.range
        );
        let help = format!("stay within {}, or a VM may not power on", MacRange::FOR_MANUAL_USE);
        report.add(Code::ReservedMac, first.place, message, help);
    }
}

pub fn reservations_have_a_mac(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| pool.addressing == Addressing::Dhcp) {
        let Some(file) = source.file.filter(|file| file.mac_ranges.is_unset()) else { continue };
        let lacking = file.hosts.iter().filter(|host| host.mac_addresses.is_unset());
        let lacking = Vec::from_iter(lacking.map(|host| host.mac_addresses.place));
        // Bootstrap may have an address from the ranges or the config, and no host in this file.
        let is_bootstrap_unlisted = !source.hosts_lead_with_bootstrap()
            && subject.machines_of(pool).count() > pool.machines.len()
            && subject.plan.bootstrap.iter().any(|pool| pool.is_static && !pool.is_gone);
        let mut report_lack = |place: Place, whom: &str, help: &str| {
            let message = format!("DHCP knows a machine by its MAC address, and {whom} none");
            report
                .add(Code::MacCount, place, message, help)
                .unless_faulted([file.addressing.place]);
        };
        if lacking.len() == file.hosts.len() && !pool.machines.is_empty() {
            let help = "give each host its `macAddresses`, or the pool `macRanges`";
            report_lack(file.addressing.place, &format!("those of `{}` have", pool.name), help);
            continue;
        }
        for place in lacking {
            report_lack(place, "this host has", "give it `macAddresses`, as the others have");
        }
        if is_bootstrap_unlisted {
            let help = "list a host for it before the others, with its `macAddresses`";
            report_lack(file.addressing.place, "bootstrap has", help);
        }
    }
}
