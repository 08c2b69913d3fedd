//! A zone that is added or dropped, and so moves machines between the zones that stay.

use std::collections::{HashMap, HashSet};

use super::{Concern, Findings};
use crate::cluster::Field;
use crate::diff::cause::{Cause, NetworkDevice, PinnedHost};
use crate::diff::work::{Maker, Work};
use crate::plan::{Machine, Pool};

fn zone_names(pool: &Pool) -> HashSet<&str> {
    pool.zones.iter().map(|zone| zone.name.as_str()).collect()
}

pub(super) fn reshuffled(work: &Work<'_>, findings: &mut Findings) {
    let Some(old_side) = work.sides.old_plan() else { return };
    let old_pools: HashMap<&str, &Pool> =
        old_side.plan.pools().map(|pool| (pool.name.as_str(), pool)).collect();
    for pool in work.plan.pools() {
        let Some(old_pool) = old_pools.get(pool.name.as_str()) else { continue };
        let (old_zones, new_zones) = (zone_names(old_pool), zone_names(pool));
        if old_zones == new_zones {
            continue;
        }
        let old_machines: HashMap<u64, &Machine> =
            old_pool.machines.iter().map(|machine| (machine.number, machine)).collect();
        let stayed_in = |machine: &Machine| {
            let zone = old_machines.get(&machine.number)?.zone.name.as_str();
            (new_zones.contains(zone) && !machine.is_pinned()).then_some(zone)
        };

        let mut concerns = Vec::new();
        for machine in &work.machines {
            if let Some(new) = machine.new
                && new.pool.name == pool.name
                && matches!(machine.maker, Maker::OwnMachine | Maker::User)
                && old_zones.contains(new.item.zone.name.as_str())
                && stayed_in(new.item).is_some_and(|zone| zone != new.item.zone.name)
            {
                concerns
                    .push(Concern { name: machine.name().to_owned(), field: Some(Field::Zone) });
            }
        }
        if !concerns.is_empty() {
            let pinned = |machine: &Machine| {
                host(pool, machine, stayed_in(machine).unwrap_or(&machine.zone.name))
            };
            let hosts = pool.machines.iter().map(pinned).collect();
            findings.0.insert(Cause::Reshuffled { pool: pool.name.clone(), hosts }, concerns);
        }
    }
}

/// The entry says all that the machine's own did, since `hosts` are replaced as a whole.
fn host(pool: &Pool, machine: &Machine, zone: &str) -> PinnedHost {
    let has_own_name =
        machine.name_place.is_some() && machine.name_place != pool.places.name_prefix;
    let is_from_ranges =
        |place| pool.ranges.iter().flat_map(|entry| &entry.ranges).any(|(_, own)| *own == place);
    let has_own_addresses =
        machine.addresses().iter().any(|address| !is_from_ranges(address.place));
    PinnedHost {
        name: has_own_name.then(|| machine.name.clone()),
        failure_domain: zone.to_owned(),
        network_device: has_own_addresses.then(|| NetworkDevice {
            ip_addrs: machine.cidrs(),
            gateway: machine.gateway().map(|gateway| gateway.addr),
            nameservers: machine.nameservers().iter().map(|server| server.addr).collect(),
        }),
    }
}
