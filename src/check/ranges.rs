//! The address ranges of pool files. No rule walks a range, so its size costs nothing.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;

use super::addresses::{Fixture, gateway_is_off, reserved};
use super::{Subject, overlaps};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::pool::Addresses;
use crate::model::{AddressRange, limits};

impl<'a> Subject<'a> {
    fn range_entries(&self) -> impl Iterator<Item = &'a Addresses> + use<'a> {
        let entries = self.input.pools.iter().flat_map(|pool| pool.addresses.iter());
        entries.map(|entry| &entry.inner)
    }

    /// The first and last address of each range, with its entry's prefix length.
    pub(super) fn range_ends(&self) -> impl Iterator<Item = (IpNet, Place)> + use<'a> {
        self.range_entries().flat_map(|entry| {
            let ranges = entry.ranges.placed();
            let ends = ranges.flat_map(|(it, place)| [(it.first, place), (it.last, place)]);
            ends.filter_map(|(addr, place)| Some((on_subnet(addr, entry)?, place)))
        })
    }
}

fn on_subnet(addr: IpAddr, entry: &Addresses) -> Option<IpNet> {
    IpNet::new(addr, *entry.prefix.get()?).ok()
}

pub fn ranges_fit_their_subnet(subject: &Subject<'_>, report: &mut Report) {
    for entry in subject.range_entries() {
        let Some((first, prefix)) = entry.ranges.values().next().zip(entry.prefix.get()) else {
            continue;
        };
        if on_subnet(first.first, entry).is_none() {
            let message = format!("{prefix} is too long a prefix for IPv4");
            report.add(Code::OutOfRange, entry.prefix.place, message, "use at most 32");
            continue;
        }
        for (range, place) in entry.ranges.placed() {
            if range.first.is_ipv4() != first.first.is_ipv4() {
                let message = "this entry has ranges of both address families";
                let help = "give each family an entry of its own under `addresses`";
                report.add(Code::InvalidRange, place, message, help);
            } else if let Some((subnet, (addr, what))) = covered_reserved(*range, entry) {
                let message = format!("the range {range} covers {addr}, {what}");
                let help = format!("keep the range among the host addresses of {subnet}");
                report
                    .add(Code::ReservedAddress, place, message, help)
                    .related(entry.prefix.place, "the prefix length");
            } else if let Some((gateway, at)) = entry.gateway.placed()
                && let Some(problem) =
                    gateway_is_off(on_subnet(range.first, entry).as_slice(), gateway)
            {
                report.push(at, problem);
            }
        }
    }
}

/// A range that leaves its subnet covers that subnet's last address or the next one's first.
fn covered_reserved(range: AddressRange, entry: &Addresses) -> Option<(IpNet, (IpAddr, String))> {
    let (start, end) = (on_subnet(range.first, entry)?, on_subnet(range.last, entry)?);
    let mut covered = [range.first, start.broadcast(), end.network(), range.last]
        .into_iter()
        .filter(|addr| range.contains(*addr));
    let found = covered.find_map(|addr| Some((addr, reserved(on_subnet(addr, entry)?)?)))?;
    Some((start.trunc(), found))
}

pub fn ranges_have_one_owner(subject: &Subject<'_>, report: &mut Report) {
    let ranges: Vec<(&AddressRange, Place)> =
        subject.range_entries().flat_map(|entry| entry.ranges.placed()).collect();
    if ranges.is_empty() {
        return;
    }
    let mut reported: HashSet<Place> = HashSet::new();
    for ((other, first), (range, place)) in overlaps(&ranges, |(range, _)| **range) {
        let message = format!("the range {range} overlaps the range {other}");
        let help = "shorten one of them: an address has one owner";
        report.add(Code::RangeOverlap, *place, message, help).related(*first, "the other range");
        reported.insert(*place);
    }
    let taken = taken_addresses(subject);
    for (range, place) in ranges.into_iter().filter(|(_, place)| !reported.contains(place)) {
        let covered = taken.range(range.first..=range.last).take(3);
        let covered: Vec<&Fixture> = covered.map(|(_, fixture)| fixture).collect();
        if !covered.is_empty() {
            let named = covered.iter().map(|(addr, _, what)| format!("{addr} ({what})"));
            let message = format!("the range {range} covers {}", words::list(named, "and"));
            let help = "shorten the range, or split it in two around the address";
            let finding = report.add(Code::RangeOverlap, place, message, help);
            for (_, other, what) in covered {
                finding.related(*other, *what);
            }
        }
    }
}

fn taken_addresses(subject: &Subject<'_>) -> BTreeMap<IpAddr, Fixture> {
    let mut taken = subject.fixtures();
    taken.extend(subject.host_addresses().map(|(net, place)| (net.addr(), place, "a listed host")));
    taken.extend(subject.nameservers().map(|(server, place)| (server.addr, place, "a nameserver")));
    taken.into_iter().rev().map(|fixture| (fixture.0, fixture)).collect()
}

pub fn ranges_are_large_enough(subject: &Subject<'_>, report: &mut Report) {
    for source in subject.sources.iter() {
        let replicas = source.replicas();
        let with_bootstrap = source.file_leads_with_bootstrap();
        let entries = source.file.iter().flat_map(|file| file.addresses.iter());
        let sound = entries.filter(|it| it.ranges.is_sound() && !it.ranges.is_empty());
        for ranges in sound.map(|it| &it.ranges).filter(|_| replicas.value <= limits::MACHINES) {
            let needed = replicas.value as usize + usize::from(with_bootstrap);
            let available =
                ranges.values().map(|range| range.size()).fold(0, usize::saturating_add);
            if available < needed && !replicas.is_guess {
                let message = format!(
                    "`{}` needs {}{}, and its ranges hold {available}",
                    source.name,
                    words::count(needed, "address"),
                    if with_bootstrap { " with bootstrap's" } else { "" },
                );
                let help = "extend the last range, or add one after it; no machine will move";
                let finding = report.add(Code::RangeExhausted, ranges.place, message, help);
                if let Some(place) = replicas.place() {
                    finding.related(place, "the replicas");
                }
            }
        }
    }
}
