//! The lines that gave a machine's fields, so that a policy tool can point at them.

use serde::Serialize;

use crate::diagnostic::{SourceLine, Sources};
use crate::plan::{Machine, Pool};

/// The line of each field that a file gave, by the field's name in the JSON.
#[derive(Clone, Debug, Default)]
pub struct MachineSources(Vec<(&'static str, SourceLine)>);

impl MachineSources {
    pub fn of(pool: &Pool, machine: &Machine, sources: &Sources) -> Self {
        let (size, zone, addresses) = (&machine.size, &machine.zone, machine.addresses());
        let mut sets = pool.machine_sets.iter().filter(|set| set.zone.name == zone.name);
        let zone_of_set = sets.find_map(|set| set.zone_place);
        let places = [
            ("name", machine.name_place),
            ("pool", pool.file),
            ("zone", machine.pin.or(zone_of_set).or(pool.places.zones).or(Some(zone.place))),
            ("cpus", size.cpus.place()),
            ("coresPerSocket", size.cores_per_socket.place()),
            ("memoryMiB", size.memory_mib.place()),
            ("diskGiB", size.disk_gib.place()),
            ("dataDisks", machine.data_disks_place),
            ("datastore", zone.places.datastore),
            ("networks", zone.places.networks),
            ("addresses", machine.all_addresses().next().map(|address| address.place)),
            (
                "gateways",
                addresses.iter().find_map(|address| address.route().and(address.gateway_place)),
            ),
            ("nameservers", machine.network.as_ref().and_then(|network| network.nameservers_place)),
            ("macAddresses", machine.mac_addresses.first().map(|(_, place)| *place)),
        ];
        let lines =
            places.into_iter().filter_map(|(field, place)| Some((field, sources.line(place?)?)));
        Self(lines.collect())
    }
}

impl Serialize for MachineSources {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(field, line)| (field, line)))
    }
}
