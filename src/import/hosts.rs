//! Writes the machines of a pool, saying as little of each as keeps its name, zone, size and address.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;
use ipnet::IpNet;

use super::candidate::{Candidate, Form};
use super::document::{Addresses, Count, Host, MachinePlatform, Platform, Pool};
use super::keys::{NetworkDevice, Size};
use super::patch;
use super::text::unless_default;
use super::topology::Topology;
use crate::model::{AddressRange, InfraId, Role, limits, names};

/// A pool with more gaps among its numbers than this lists its machines by name instead.
const MOST_RETIRED: u64 = 100;

/// The machines of a pool, by their numbers.
pub struct Machines<'a, 'c> {
    by_number: BTreeMap<u64, (usize, &'c Candidate<'a>)>,
    /// What comes before each number, if that is the same for all.
    prefix: Option<&'a str>,
}

/// Splits a name before its last digits.
pub fn stem_and_number(name: &str) -> Option<(&str, u64)> {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    Some((stem, name.strip_prefix(stem)?.parse().ok()?))
}

impl<'a, 'c> Machines<'a, 'c> {
    /// Numbers machines by the last digits of their names, if those tell them apart, and else in order.
    /// Each comes with its index among all candidates.
    pub fn numbered(mut machines: Vec<(usize, &'c Candidate<'a>)>) -> Self {
        let count = machines.len() as u64;
        let is_master = |machine: &Candidate<'_>| machine.role == Role::ControlPlane;
        // The names of Nodes are the user's, so a gap among them is no retired machine.
        let is_by_hand = machines.iter().all(|(_, machine)| matches!(machine.form, Form::Node(_)));
        let limit = if is_by_hand { count } else { limits::MACHINES.min(count + MOST_RETIRED) };
        let with_number = |&(index, machine): &(usize, &'c Candidate<'a>)| {
            let (_, number) = stem_and_number(machine.name)?;
            (number < limit).then_some((number, (index, machine)))
        };
        let by_number: BTreeMap<_, _> = machines.iter().filter_map(with_number).collect();
        let prefixes = by_number
            .iter()
            .map(|(number, (_, machine))| machine.name.strip_suffix(&number.to_string()));
        let prefix = match Vec::from_iter(HashSet::<_>::from_iter(prefixes))[..] {
            [only] => only,
            _ => None,
        };
        // A replaced control-plane machine keeps its number under a name of another form.
        let are_masters = machines.iter().all(|(_, machine)| is_master(machine));
        if by_number.len() == machines.len() && (prefix.is_some() || are_masters) {
            return Self { by_number, prefix };
        }
        machines
            .sort_by_key(|(_, machine)| stem_and_number(machine.name).unwrap_or((machine.name, 0)));
        Self { by_number: (0..).zip(machines).collect(), prefix: None }
    }

    fn iter(&self) -> impl Iterator<Item = &'c Candidate<'a>> {
        self.by_number.values().map(|(_, machine)| *machine)
    }

    /// Whichever order of zones leaves the fewest machines to be pinned.
    pub fn zone_order(&self, all: &IndexSet<&'c str>) -> IndexSet<&'c str> {
        let pinned = |order: &IndexSet<&str>| {
            let machines = self.by_number.iter();
            machines.filter(|(number, (_, machine))| !is_in_turn(machine, **number, order)).count()
        };
        let as_seen: IndexSet<&str> = self.iter().map(|machine| machine.zone.as_str()).collect();
        if pinned(&as_seen) < pinned(all) { as_seen } else { all.clone() }
    }

    /// `size` is the pool's, and `zones` are its zones in order. With `is_renamed_by_set`, a
    /// ControlPlaneMachineSet gives each replacement a new name, which is then not worth keeping.
    pub fn add_to(
        &self,
        pool: &mut Pool<'a>,
        size: Size,
        zones: &IndexSet<&str>,
        infra_id: &InfraId,
        is_renamed_by_set: bool,
    ) {
        let default_prefix = format!("{infra_id}-{}-", pool.name);
        let prefix = self.prefix.filter(|prefix| !(is_renamed_by_set && is_replacement(prefix)));
        let last = self.by_number.last_key_value().map_or(0, |(number, _)| *number);
        pool.count = Count::new(self.by_number.len() as u64, None);
        pool.members = self.by_number.values().map(|(index, _)| *index).collect();
        pool.retired = (0..last).filter(|number| !self.by_number.contains_key(number)).collect();
        pool.name_prefix = prefix.filter(|prefix| *prefix != default_prefix);

        let mut topologies = Vec::from_iter(self.iter().map(|machine| machine.topology.clone()));
        pool.topology = Topology::take_shared(&mut topologies);
        let mut patches =
            Vec::from_iter(self.iter().map(|machine| machine.patch.clone().unwrap_or_default()));
        // In `master`, the pool's patch is its set's, and the first address of a range is bootstrap's.
        if pool.name != names::MASTER {
            pool.patch = patch::take_shared(&mut patches);
            let devices = Vec::from_iter(self.iter().filter_map(Candidate::device));
            if pool.retired.is_empty()
                && let Some(addresses) = ranges(&devices)
            {
                pool.addresses = addresses;
                let nameservers = devices.iter().take(1).flat_map(|device| &device.nameservers);
                pool.keys.nameservers = nameservers.map(|server| server.text.clone()).collect();
            }
        }

        let own_parts = topologies.into_iter().zip(patches);
        for ((&number, (_, machine)), (topology, patch)) in self.by_number.iter().zip(own_parts) {
            let default_name = format!("{}{number}", prefix.unwrap_or(&default_prefix));
            let stem = machine.name.strip_suffix(&number.to_string());
            let is_by_set = is_renamed_by_set && stem.is_some_and(is_replacement);
            let device = if pool.addresses.is_empty() { machine.device() } else { None };
            let vsphere = MachinePlatform { size: machine.size.beyond(size), ..Default::default() };
            pool.hosts.push(Host {
                name: if is_by_set { None } else { unless_default(machine.name, &*default_name) },
                failure_domain: (!is_in_turn(machine, number, zones)).then(|| machine.zone.clone()),
                network_device: device.cloned().unwrap_or_default(),
                platform: Platform { vsphere },
                topology,
                patch,
            });
        }
        if pool.hosts.iter().all(|host| *host == Host::default()) {
            pool.hosts.clear();
        }
        // An entry of `hosts` cannot be empty.
        for (host, machine) in pool.hosts.iter_mut().zip(self.iter()) {
            if *host == Host::default() {
                host.name = Some(machine.name);
            }
        }
    }
}

/// Whether the start of a name ends in five random characters, as `<id>-master-x2k9f-` does.
fn is_replacement(stem: &str) -> bool {
    let random = stem.strip_suffix('-').and_then(|stem| stem.rsplit_once('-'));
    // Kubernetes draws them from an alphabet without vowels.
    random
        .is_some_and(|(_, random)| random.len() == 5 && !random.contains(['a', 'e', 'i', 'o', 'u']))
}

fn is_in_turn(machine: &Candidate<'_>, number: u64, zones: &IndexSet<&str>) -> bool {
    let turn = number.checked_rem(zones.len() as u64);
    turn.and_then(|turn| zones.get_index(turn as usize)) == Some(&machine.zone.as_str())
}

/// Returns `addresses`, if there are several machines whose addresses follow one another.
fn ranges(devices: &[&NetworkDevice]) -> Option<Vec<Addresses>> {
    let [first, .., last] = devices else { return None };
    let is_like_first = |device: &&NetworkDevice| {
        device.ip_addrs.len() == first.ip_addrs.len()
            && device.gateway == first.gateway
            && device.nameservers == first.nameservers
    };
    if first.ip_addrs.is_empty() || !devices.iter().all(is_like_first) {
        return None;
    }
    let net = |device: &NetworkDevice, index: usize| {
        device.ip_addrs.get(index)?.text.parse::<IpNet>().ok()
    };
    let (mut entries, mut families) = (Vec::new(), HashSet::new());
    for index in 0..first.ip_addrs.len() {
        let start = net(first, index)?;
        let range = AddressRange { first: start.addr(), last: net(last, index)?.addr() };
        let mut expected = range.addresses().map(|addr| IpNet::new(addr, start.prefix_len()).ok());
        let is_ipv6 = start.addr().is_ipv6();
        if !devices.iter().all(|device| Some(net(device, index)) == expected.next())
            || !families.insert(is_ipv6)
        {
            return None;
        }
        let gateway = first.gateway.clone().filter(|gateway| gateway.text.contains(':') == is_ipv6);
        entries.push(Addresses {
            ranges: [range.to_string()],
            prefix: start.prefix_len(),
            gateway,
        });
    }
    Some(entries)
}
