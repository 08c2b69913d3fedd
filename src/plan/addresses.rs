//! Gives each machine its static addresses, from a listed host or from a pool's ranges.

use ipnet::IpNet;

use super::{Address, StaticNetwork};
use crate::input::config::{MOST_NAMESERVERS, StaticHost};
use crate::input::pool::{Addresses, Pool};
use crate::model::{HostAddress, Ip, Kargs};

fn network(addresses: Vec<Address>, nameservers: Vec<Ip>) -> StaticNetwork {
    let routed = addresses.iter().map(|it| (it.host.net, it.route().cloned()));
    let kargs = Kargs { addresses: routed.collect(), nameservers };
    StaticNetwork { kargs: kargs.to_string(), addresses, nameservers: kargs.nameservers }
}

pub fn of_host(host: &StaticHost) -> StaticNetwork {
    let device = &host.network_device;
    let addresses = device.ip_addrs.placed().map(|(address, place)| Address {
        host: address.clone(),
        gateway: device.gateway.get().cloned(),
        place,
    });
    network(addresses.collect(), device.nameservers.values().cloned().collect())
}

/// The networks of successive machines, until a range runs out. There is no state to keep:
/// machine *n* always has address *n*.
pub fn from_ranges(pool: &Pool) -> impl Iterator<Item = StaticNetwork> {
    // A host has one gateway for all its addresses; an entry without its own gets the same.
    let any_gateway = pool.addresses.iter().find_map(|entry| entry.gateway.get());
    let mut entries: Vec<_> = pool.addresses.iter().map(|it| of_entry(it, any_gateway)).collect();
    std::iter::from_fn(move || {
        let addresses: Vec<Address> =
            entries.iter_mut().map(Iterator::next).collect::<Option<_>>()?;
        let nameservers = pool.nameservers.values().take(MOST_NAMESERVERS).cloned().collect();
        (!addresses.is_empty()).then(|| network(addresses, nameservers))
    })
}

fn of_entry<'a>(
    entry: &'a Addresses,
    any_gateway: Option<&'a Ip>,
) -> impl Iterator<Item = Address> {
    let each = entry
        .ranges
        .placed()
        .flat_map(|(range, place)| range.addresses().map(move |it| (it, place)));
    each.map_while(move |(addr, place)| {
        Some(Address {
            host: HostAddress {
                net: IpNet::new(addr, *entry.prefix.get()?).ok()?,
                typed: addr.to_string(),
            },
            gateway: entry.gateway.get().or(any_gateway).cloned(),
            place,
        })
    })
}
