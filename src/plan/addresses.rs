//! Gives each machine its addresses, from a listed host or from a pool's ranges.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::{Address, RangeEntry, StaticNetwork, Zone};
use crate::diagnostic::Place;
use crate::input::Field;
use crate::input::config::{MOST_NAMESERVERS, NetworkDevice};
use crate::input::pool::{Addresses, Pool};
use crate::model::{AddressRange, HostAddress, Ip};

pub fn of_device(device: &NetworkDevice) -> StaticNetwork {
    let addresses = device.ip_addrs.placed().map(|(address, place)| {
        let is_ipv4 = address.net.addr().is_ipv4();
        let mut gateways = device.gateways().filter_map(Field::placed);
        let own = gateways.find(|(gateway, _)| gateway.addr.is_ipv4() == is_ipv4);
        let (gateway, gateway_place) = own.or(device.gateway.placed()).unzip();
        Address { host: address.clone(), gateway: gateway.cloned(), gateway_place, place }
    });
    // A growing `Vec` starts with room for four, and most hosts have one address.
    let mut exact = Vec::with_capacity(device.ip_addrs.len());
    exact.extend(addresses);
    StaticNetwork {
        addresses: exact,
        interface: None,
        nameservers: device.nameservers.values().cloned().collect(),
        nameservers_place: device.nameservers.given_place(),
    }
}

/// Allocates from a pool's ranges. There is no state to keep: the *n*-th number that an entry serves
/// always has its *n*-th address.
#[derive(Default)]
pub struct Allocator<'a> {
    supplies: Vec<Supply<'a>>,
    /// The supplies that serve every zone, and those that name each.
    common: Vec<usize>,
    by_zone: HashMap<&'a str, Vec<usize>>,
    pub nameservers: Vec<Ip>,
    nameservers_place: Option<Place>,
}

struct Supply<'a> {
    entry: &'a Addresses,
    left: Box<dyn Iterator<Item = (IpAddr, Place)> + 'a>,
    allocated: usize,
    /// The number of addresses that are taken, up to the last living machine.
    needed: usize,
}

impl Supply<'_> {
    /// Returns `None` once the ranges have run out.
    fn take(&mut self, is_living: bool) -> Option<Address> {
        self.allocated += 1;
        if is_living {
            self.needed = self.allocated;
        }
        let (addr, place) = self.left.next()?;
        let net = IpNet::new(addr, *self.entry.prefix.get()?).ok()?;
        Some(Address {
            host: HostAddress { net, typed: addr.to_string() },
            gateway: self.entry.gateway.get().cloned(),
            gateway_place: self.entry.gateway.given_place(),
            place,
        })
    }
}

impl<'a> Allocator<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        let nameservers = pool.nameservers.values().take(MOST_NAMESERVERS).cloned().collect();
        let nameservers_place = pool.nameservers.given_place();
        let mut allocator = Self { nameservers, nameservers_place, ..Self::default() };
        for (index, entry) in pool.addresses.iter().enumerate() {
            let each = |(range, place): (&AddressRange, Place)| {
                range.addresses().map(move |addr| (addr, place))
            };
            let left = Box::new(entry.ranges.placed().flat_map(each));
            allocator.supplies.push(Supply { entry, left, allocated: 0, needed: 0 });
            allocator.common.extend(entry.zones.is_empty().then_some(index));
            for zone in entry.zones.values() {
                allocator.by_zone.entry(zone).or_default().push(index);
            }
        }
        allocator
    }

    fn serving(&self, zone: &Zone) -> BTreeSet<usize> {
        let named = self.by_zone.get(zone.name.as_str()).into_iter().flatten();
        self.common.iter().chain(named).copied().collect()
    }

    /// Returns the addresses of each adapter that has any, by its index. A machine has none at all
    /// once an entry has run out.
    pub fn allocate(&mut self, zone: &Zone, is_living: bool) -> BTreeMap<usize, StaticNetwork> {
        let mut networks: BTreeMap<usize, StaticNetwork> = BTreeMap::new();
        let mut has_run_out = false;
        // Each entry gives up an address, even after one that has run out.
        for index in self.serving(zone) {
            let Some(supply) = self.supplies.get_mut(index) else { continue };
            let (entry, address) = (supply.entry, supply.take(is_living));
            has_run_out |= address.is_none();
            let Some(adapter) = zone.adapter_on(entry.network.text()) else { continue };
            let network = networks.entry(adapter).or_insert_with(|| StaticNetwork {
                addresses: Vec::with_capacity(1),
                interface: None,
                nameservers: self.nameservers.clone(),
                nameservers_place: self.nameservers_place,
            });
            network.addresses.extend(address);
            if let Some((name, place)) = entry.interface.placed_text() {
                network.interface.get_or_insert_with(|| (name.to_owned(), place));
            }
        }
        if has_run_out {
            networks.clear();
        }
        networks.values_mut().for_each(share_gateway);
        networks
    }

    pub fn entries<'z>(&self, zones: impl Iterator<Item = &'z Arc<Zone>>) -> Vec<RangeEntry> {
        let entry = |Supply { entry, needed, .. }: &Supply<'_>| RangeEntry {
            ranges: entry.ranges.placed().map(|(range, place)| (*range, place)).collect(),
            prefix: entry.prefix.get().copied(),
            gateway: entry.gateway.placed().map(|(gateway, place)| (gateway.clone(), place)),
            network: entry.network.get().cloned(),
            interface: entry.interface.text().map(str::to_owned),
            listed_zones: entry.zones.values().cloned().collect(),
            zones: Vec::new(),
            needed: *needed,
        };
        let mut entries: Vec<RangeEntry> = self.supplies.iter().map(entry).collect();
        for zone in zones {
            for index in self.serving(zone) {
                if let Some(entry) = entries.get_mut(index) {
                    entry.zones.push(Arc::clone(zone));
                }
            }
        }
        entries
    }
}

/// A host has one gateway for all the addresses of an adapter, so an entry without its own gets the
/// first that there is.
fn share_gateway(network: &mut StaticNetwork) {
    let mut addresses = network.addresses.iter();
    let Some(routed) = addresses.find(|address| address.gateway.is_some()).cloned() else { return };
    for address in network.addresses.iter_mut().filter(|address| address.gateway.is_none()) {
        address.gateway.clone_from(&routed.gateway);
        address.gateway_place = routed.gateway_place;
    }
}
