//! The address ranges of pool files. No rule walks a range, so its size costs nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;

use super::addresses::{TakenAddress, check_gateway, reserved_use};
use super::{Subject, overlaps};
use crate::diagnostic::{Code, Place, Problem, Report, words};
use crate::input::Block;
use crate::input::pool::Addresses;
use crate::model::AddressRange;
use crate::plan::{Extra, Machine, Pool, RangeEntry, Zone};

impl<'a> Subject<'a> {
    fn range_entries(&self) -> impl Iterator<Item = &'a Addresses> + use<'a> {
        let entries = self.input.pools.iter().flat_map(|pool| pool.addresses.iter());
        entries.map(|entry| &entry.inner)
    }

    /// Returns the first and last address of each range, with its entry's prefix length. A later
    /// adapter is on a network of its own, so its ranges are left out.
    pub(super) fn range_ends(&self) -> impl Iterator<Item = (IpNet, Place)> + use<'a> {
        let entries = self.pools().flat_map(|(source, pool)| {
            source.file.into_iter().flat_map(|file| file.addresses.iter()).zip(&pool.ranges)
        });
        entries.filter(|(_, planned)| planned.is_for_first_adapter()).flat_map(|(entry, _)| {
            let ranges = entry.ranges.placed();
            let ends =
                ranges.flat_map(|(range, place)| [(range.first, place), (range.last, place)]);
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
            } else if let Some(Reserved { subnet, addr, what }) = covered_reserved(*range, entry) {
                let message = format!("the range {range} covers {addr}, {what}");
                let help = format!("keep the range among the host addresses of {subnet}");
                report
                    .add(Code::ReservedAddress, place, message, help)
                    .related(entry.prefix.place, "the prefix length");
            } else if let Some((gateway, at)) = entry.gateway.placed()
                && let Some(problem) =
                    check_gateway(on_subnet(range.first, entry).as_slice(), gateway)
            {
                report.push(at, problem);
            }
        }
    }
}

/// An address that no machine of the subnet can have.
struct Reserved {
    subnet: IpNet,
    addr: IpAddr,
    what: String,
}

/// A range that leaves its subnet covers that subnet's last address or the next one's first.
fn covered_reserved(range: AddressRange, entry: &Addresses) -> Option<Reserved> {
    let (start, end) = (on_subnet(range.first, entry)?, on_subnet(range.last, entry)?);
    let mut covered = [range.first, start.broadcast(), end.network(), range.last]
        .into_iter()
        .filter(|addr| range.contains(*addr));
    covered.find_map(|addr| {
        let what = reserved_use(on_subnet(addr, entry)?)?;
        Some(Reserved { subnet: start.trunc(), addr, what })
    })
}

pub fn ranges_have_one_owner(subject: &Subject<'_>, report: &mut Report) {
    let ranges: Vec<(&AddressRange, Place)> =
        subject.range_entries().flat_map(|entry| entry.ranges.placed()).collect();
    if ranges.is_empty() {
        return;
    }
    let mut reported: HashSet<Place> = HashSet::new();
    for ((other, first), (range, place)) in overlaps(&ranges, |(range, _)| range.ends()) {
        let message = format!("the range {range} overlaps the range {other}");
        let help = "shorten one of them: an address has one owner";
        report.add(Code::RangeOverlap, *place, message, help).related(*first, "the other range");
        reported.insert(*place);
    }
    let taken = taken_addresses(subject);
    for (range, place) in ranges.into_iter().filter(|(_, place)| !reported.contains(place)) {
        let covered = taken.range(range.first..=range.last).take(3);
        let covered: Vec<&TakenAddress> = covered.map(|(_, taken)| taken).collect();
        if !covered.is_empty() {
            let named = covered.iter().map(|taken| format!("{} ({})", taken.addr, taken.owner));
            let message = format!("the range {range} covers {}", words::list(named, "and"));
            let help = "shorten the range, or split it in two around the address";
            let finding = report.add(Code::RangeOverlap, place, message, help);
            for taken in covered {
                finding.related(taken.place, taken.owner);
            }
        }
    }
}

fn taken_addresses(subject: &Subject<'_>) -> BTreeMap<IpAddr, TakenAddress> {
    let mut all = subject.vips_and_gateways();
    for (net, place) in subject.host_addresses() {
        all.push(TakenAddress { addr: net.addr(), place, owner: "a listed host" });
    }
    for (server, place) in subject.nameservers() {
        all.push(TakenAddress { addr: server.addr, place, owner: "a nameserver" });
    }
    all.into_iter().rev().map(|taken| (taken.addr, taken)).collect()
}

pub fn ranges_are_large_enough(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| !pool.replicas.is_guess) {
        let entries = source.file.iter().flat_map(|file| file.addresses.iter());
        for (entry, &RangeEntry { needed, .. }) in entries.zip(&pool.ranges) {
            let ranges = &entry.ranges;
            let available =
                ranges.values().map(|range| range.size()).fold(0, usize::saturating_add);
            if available >= needed || !ranges.is_sound() || ranges.is_empty() {
                continue;
            }
            let others = [
                source.has_bootstrap.then_some("bootstrap's"),
                pool.extra(Extra::Retired).is_some().then_some("those of retired numbers"),
            ];
            let others = words::list(others.into_iter().flatten(), "and");
            let with = if others.is_empty() { others } else { format!(" with {others}") };
            let zones = words::quoted_list(entry.zones.values().take(5), "and");
            let within = if zones.is_empty() { zones } else { format!(" in {zones}") };
            let message = format!(
                "`{}` needs {}{within}{with}, and its ranges hold {available}",
                source.name,
                words::count(needed, "address"),
            );
            let help = "extend the last range, or add one after it; no machine will move";
            let finding = report.add(Code::RangeExhausted, ranges.place, message, help);
            if let Some(place) = pool.replicas.place() {
                finding.related(place, "the replicas");
            }
        }
    }
}

/// What one entry of `addresses` gives an address to.
#[derive(PartialEq, Eq, Hash)]
struct Supplied<'a> {
    zone: &'a str,
    adapter: usize,
    is_ipv4: bool,
}

/// The first entry that gives each address.
type Serving<'a> = HashMap<Supplied<'a>, &'a Block<Addresses>>;

pub fn each_zone_has_one_range_of_a_family(subject: &Subject<'_>, report: &mut Report) {
    let declared: HashSet<&str> =
        subject.plan.zones.iter().map(|zone| zone.name.as_str()).collect();
    for (source, pool) in subject.pools() {
        let Some(entries) = source.file.map(|file| &file.addresses) else { continue };
        let mut serving = Serving::new();
        for (entry, planned) in entries.iter().zip(&pool.ranges) {
            let Some((range, _)) = planned.ranges.first() else { continue };
            let mut earlier = None;
            for zone in &planned.zones {
                let Some(adapter) = planned.adapter_in(zone) else { continue };
                let supplied =
                    Supplied { zone: &zone.name, adapter, is_ipv4: range.first.is_ipv4() };
                let first = *serving.entry(supplied).or_insert(entry);
                earlier = earlier.or((first.place != entry.place).then_some(first));
            }
            if let Some(first) = earlier {
                report_second_address(first, entry, planned, report);
            }
            if !pool.zones.is_empty() {
                report_idle_zones(entry, planned, &declared, report);
            }
        }

        // An entry with a mistake may be the one that was meant.
        let is_sound = |entry: &Block<Addresses>| {
            entry.ranges.values().next().is_some()
                && entry.zones.is_sound()
                && entry.zones.values().all(|zone| declared.contains(zone.as_str()))
        };
        let has_adapter = |planned: &RangeEntry| {
            planned.zones.iter().all(|zone| planned.adapter_in(zone).is_some())
        };
        if !entries.is_empty()
            && entries.iter().all(is_sound)
            && pool.ranges.iter().all(has_adapter)
        {
            report_missing_ranges(pool, &serving, entries.place, report);
        }
    }
}

fn report_idle_zones(
    entry: &Addresses,
    planned: &RangeEntry,
    declared: &HashSet<&str>,
    report: &mut Report,
) {
    let served: HashSet<&str> = planned.zones.iter().map(|zone| zone.name.as_str()).collect();
    for (zone, place) in entry.zones.placed() {
        if declared.contains(zone.as_str()) && !served.contains(zone.as_str()) {
            let message =
                format!("`{zone}` is not one of this pool's zones, and so takes no address");
            let help = "add it to the pool's `zones`, or remove it";
            report.add(Code::IgnoredField, place, message, help);
        }
    }
}

/// An adapter needs in every zone each family that it has in any.
fn report_missing_ranges(pool: &Pool, serving: &Serving<'_>, place: Place, report: &mut Report) {
    let mut families: BTreeMap<usize, HashSet<bool>> = BTreeMap::new();
    if pool.ranges.iter().any(RangeEntry::is_for_first_adapter) {
        families.entry(0).or_default();
    }
    for Supplied { adapter, is_ipv4, .. } in serving.keys() {
        families.entry(*adapter).or_default().insert(*is_ipv4);
    }
    let zones: IndexMap<&str, &Zone> =
        pool.machines.iter().map(|machine| (&*machine.zone.name, &*machine.zone)).collect();
    for (zone, Zone { networks, .. }) in zones {
        for (&adapter, families) in families.range(..networks.len().max(1)) {
            let has = |is_ipv4| serving.contains_key(&Supplied { zone, adapter, is_ipv4 });
            let (what, code) = match [true, false].map(has) {
                [false, false] => ("range", Code::ZoneWithoutRange),
                [true, false] if families.len() > 1 => ("IPv6 range", Code::OneAddressFamily),
                [false, true] if families.len() > 1 => ("IPv4 range", Code::OneAddressFamily),
                _ => continue,
            };
            let on = match networks.get(adapter) {
                Some(network) if adapter > 0 => format!(" on `{}`", network.name),
                _ => String::new(),
            };
            let message = format!("the machines of `{}` in `{zone}` have no {what}{on}", pool.name);
            let help =
                format!("add an entry with `zones: [{zone}]`, or remove the zone from the pool");
            report.add(code, place, message, help);
        }
    }
}

/// Reports two entries that give one adapter addresses of one family.
fn report_second_address(
    first: &Block<Addresses>,
    second: &Block<Addresses>,
    planned: &RangeEntry,
    report: &mut Report,
) {
    let gateways = first.gateway.get().zip(second.gateway.get());
    let problem = if gateways.is_some_and(|(one, other)| one.addr != other.addr) {
        Problem::new(
            Code::SeveralAddresses,
            "this entry gives machines a second address of the same family, with another gateway",
            "for a subnet in each zone, give each entry its `zones`; for more addresses, add to `ranges`",
        )
    } else if planned.network.is_none() && planned.zones.iter().any(|zone| zone.networks.len() > 1)
    {
        Problem::new(
            Code::SeveralAddresses,
            "this entry's address would go to the first network too",
            "in a `user` pool, give it the `network` that it is for; in any other, let that network use DHCP or a NodeNetworkConfigurationPolicy",
        )
    } else {
        Problem::new(
            Code::SecondAddress,
            "this entry gives machines a second address of the same family",
            "for a subnet in each zone, give each entry its `zones`; for more addresses, add to `ranges`",
        )
    };
    report.push(second.place, problem).related(first.place, "the first");
}

/// A machine that is pinned to another zone than the one whose turn it is.
struct OutOfTurn<'a> {
    machine: &'a Machine,
    in_turn: &'a Zone,
    place: Place,
}

/// A retired number takes its zone in turn, whichever zone its host had named. If other entries
/// serve that zone, every later machine of those entries moves along by one address.
pub fn retiring_a_host_moves_no_address(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| !pool.ranges.is_empty()) {
        let mut entries_of: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for (index, entry) in pool.ranges.iter().enumerate() {
            for zone in &entry.zones {
                entries_of.entry(&zone.name).or_default().insert(index);
            }
        }
        let none = BTreeSet::new();
        let serving = |zone: &Zone| entries_of.get(zone.name.as_str()).unwrap_or(&none);
        let mut used_later: BTreeSet<usize> = BTreeSet::new();
        let mut first = None;
        for (machine, host) in pool.machines.iter().zip(source.hosts()).rev() {
            let turn = machine.number.checked_rem(pool.zones.len() as u64).unwrap_or(0);
            let Some(in_turn) = pool.zones.get(turn as usize) else { continue };
            let mut shifted = serving(&machine.zone).symmetric_difference(serving(in_turn));
            if shifted.any(|entry| used_later.contains(entry)) {
                first = Some(OutOfTurn { machine, in_turn, place: host.failure_domain.place });
            }
            used_later.extend(serving(&machine.zone));
        }
        if let Some(OutOfTurn { machine, in_turn, place }) = first {
            let message = format!(
                "`{}` is pinned away from `{}`, the zone of its turn, so retiring it would move the addresses of later machines",
                machine.name, in_turn.name
            );
            let help = "give each host its own `networkDevice`, with the address that it has now, in the place of `addresses`; or, for new machines, put them in turn by the order of `hosts` and with `retired`";
            report.add(Code::UnstableAddresses, place, message, help);
        }
    }
}
