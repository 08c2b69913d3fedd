//! Names each pool's machines and assigns them to zones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::addresses::Allocator;
use super::size::Hardware;
use super::zones::Resolver;
use super::{
    AddressPool, Host, Machine, MachineSet, NodeSettings, Pool, PoolPlaces, PoolSource,
    PoolSources, Setting, Taint, Zone, addresses, nics, patches, sets,
};
use crate::diagnostic::Place;
use crate::input::pool::{self, Labels};
use crate::model::{Addressing, InfraId, Options, Role, Set, names};

struct Placer<'a, 'r> {
    resolver: &'a mut Resolver<'r>,
    infra_id: &'a InfraId,
    options: &'a Options,
    is_static_cluster: bool,
    /// Nothing is made past a limit, so that the refusal is quick.
    within_limits: bool,
    /// The zones of the pool that is being placed, by name.
    zones: HashMap<String, Option<Arc<Zone>>>,
    bootstrap: Option<Machine>,
}

/// What a machine gets from its pool and its number.
struct Slot<'a> {
    name: (String, Option<Place>),
    number: u64,
    /// Its place in the pool's ranges of MAC addresses, in which bootstrap comes first.
    turn: u64,
    zone: Arc<Zone>,
    hardware: &'a Hardware,
}

/// Plans bootstrap, the control plane and the compute pools, in that order.
pub fn place(
    sources: &PoolSources<'_>,
    resolver: &mut Resolver<'_>,
    infra_id: &InfraId,
    options: &Options,
) -> (Option<Pool>, Pool, Vec<Pool>) {
    let mut placer = Placer {
        resolver,
        infra_id,
        options,
        is_static_cluster: sources.is_static_cluster(),
        within_limits: sources.demand().is_within_limits(),
        zones: HashMap::new(),
        bootstrap: None,
    };
    let control_plane = placer.pool(&sources.control_plane);
    let bootstrap =
        placer.bootstrap.take().map(|machine| bootstrap(machine, &control_plane, options));
    (bootstrap, control_plane, sources.compute.iter().map(|source| placer.pool(source)).collect())
}

impl Placer<'_, '_> {
    fn pool(&mut self, source: &PoolSource<'_>) -> Pool {
        self.zones.clear();
        let entries = if self.within_limits { source.machine_sets() } else { &[] };
        let listed = entries
            .iter()
            .filter_map(|entry| sets::listed(entry, self.zone(source, entry.zone.text()?)?));
        let listed: Vec<MachineSet> = listed.collect();

        let names: Vec<String> = match source.zones() {
            _ if !self.within_limits => Vec::new(),
            _ if !entries.is_empty() => {
                IndexSet::<_>::from_iter(listed.iter().map(|set| set.zone.name.clone()))
                    .into_iter()
                    .collect()
            }
            Some(names) => names.values().cloned().collect(),
            None => self.resolver.zones.iter().map(|zone| zone.name.clone()).collect(),
        };
        let zones: Vec<Arc<Zone>> =
            names.iter().filter_map(|name| self.zone(source, name)).collect();

        let mut allocator = source.file.map(|file| Allocator::new(file)).unwrap_or_default();
        let turns = if listed.is_empty() { zones.clone() } else { sets::turns(&listed) };
        let hardware = Hardware::of(source, None);
        let machines = self.machines(source, &turns, &hardware, &mut allocator);
        let is_static = match (source.addressed_file(), machines.first()) {
            (Some(file), _) => file.is_static(),
            (None, Some(first)) => first.network.is_some(),
            (None, None) => {
                source.name == names::WORKER && self.is_static_cluster && !source.names_its_sets()
            }
        };

        let written = source.file.and_then(|file| file.patch.get());
        let (patch, machine_patch) = match source.role {
            Role::Compute if is_static => (None, written.cloned()),
            Role::Compute => (written.cloned(), None),
            _ => (written.cloned(), written.and_then(patches::for_controlled_machines)),
        };

        let mut pool = Pool {
            name: source.name.to_owned(),
            role: source.role,
            provisioned_by: source.provisioned_by(self.options.install()),
            file: source.file.map(|file| file.name.place),
            replicas: source.replicas(),
            size: hardware.size,
            data_disks: hardware.data_disks,
            zones,
            lists_zones: source.zones().is_some() || !listed.is_empty(),
            machines,
            is_static,
            addressing: source.addressing(),
            anti_affinity: source.file.and_then(|file| file.anti_affinity_place()),
            is_gone: false,
            machine_sets: listed,
            cluster_api_sets: self.cluster_api_sets(source),
            node: source.file.map(|file| node_settings(file)).unwrap_or_default(),
            role_label: source
                .file
                .and_then(|file| file.machine_role.text())
                .unwrap_or(source.name)
                .into(),
            user_data: source
                .file
                .and_then(|file| file.user_data_secret.text())
                .map_or_else(|| names::user_data(source.role), str::to_owned),
            ranges: Vec::new(),
            mac_ranges: source
                .file
                .iter()
                .flat_map(|file| file.mac_ranges.placed())
                .map(|(range, place)| (*range, place))
                .collect(),
            address_pools: source.file.map(|file| address_pools(file)).unwrap_or_default(),
            delete_policy: source.file.and_then(|file| file.delete_policy.get()).copied(),
            patch,
            machine_patch,
            nameservers: allocator.nameservers.clone(),
            retired: source.file.iter().flat_map(|file| file.retired.values()).copied().collect(),
            name_prefix: source.file.and_then(|file| file.name_prefix.text()).map(str::to_owned),
            places: PoolPlaces { data_disks: hardware.data_disks_place, ..places(source) },
            extras: source.extras(),
        };
        pool.ranges = allocator.entries(pool.used_zones());
        if pool.is_made_by_user() {
            pool.machine_sets.clear();
        } else if source.role == Role::Compute && entries.is_empty() {
            pool.machine_sets = sets::spread(&pool, source, self.infra_id);
        }
        pool
    }

    fn zone(&mut self, source: &PoolSource<'_>, name: &str) -> Option<Arc<Zone>> {
        if !self.zones.contains_key(name) {
            self.zones
                .insert(name.to_owned(), self.resolver.zone(name, source.topology().as_slice()));
        }
        self.zones.get(name)?.clone()
    }

    fn machines(
        &mut self,
        source: &PoolSource<'_>,
        turns: &[Arc<Zone>],
        hardware: &Hardware,
        allocator: &mut Allocator<'_>,
    ) -> Vec<Machine> {
        let retired: HashSet<u64> =
            source.file.iter().flat_map(|file| file.retired.values()).copied().collect();
        let prefix = source.file.and_then(|file| file.name_prefix.placed_text());
        let (count, mut hosts) = (source.replicas().value, source.hosts().into_iter());
        let mut machines = Vec::new();

        for (number, in_turn) in (0..).zip(turns.iter().cycle()) {
            if machines.len() as u64 == count {
                break;
            }
            let is_living = !retired.contains(&number);
            let host = if is_living { hosts.next() } else { None };
            let (pin, zone) = host
                .and_then(|host| host.failure_domain.placed_text())
                .and_then(|(name, place)| Some((Some(place), self.zone(source, name)?)))
                .unwrap_or_else(|| (None, Arc::clone(in_turn)));

            // Bootstrap goes with number 0 even once that is retired, or its address would move the others.
            if number == 0 && source.has_bootstrap {
                let host = source.bootstrap_host();
                let name = (names::bootstrap(self.infra_id), None);
                let slot = Slot { name, number, turn: 0, zone: Arc::clone(&zone), hardware };
                self.bootstrap = Some(self.machine(source, slot, host, allocator));
            }
            if !is_living {
                allocator.allocate(&zone, false);
                continue;
            }
            let name = match prefix {
                Some((prefix, place)) => (format!("{prefix}{number}"), Some(place)),
                None => (names::numbered(self.infra_id, source.name, number), None),
            };
            let turn = number + u64::from(source.has_bootstrap);
            let slot = Slot { name, number, turn, zone, hardware };
            machines.push(Machine { pin, ..self.machine(source, slot, host, allocator) });
        }
        machines
    }

    /// What a host says of itself wins over what its slot gives it.
    fn machine(
        &mut self,
        source: &PoolSource<'_>,
        slot: Slot<'_>,
        host: Option<Host<'_>>,
        allocator: &mut Allocator<'_>,
    ) -> Machine {
        let chosen =
            host.and_then(|host| host.name).map(|(name, place)| (name.to_owned(), Some(place)));
        let (name, name_place) = chosen.unwrap_or(slot.name);
        let own_zone = host.and_then(|host| host.topology).and_then(|own| {
            let topologies = Vec::from_iter(source.topology().into_iter().chain([own]));
            self.resolver.zone(&slot.zone.name, &topologies)
        });
        let zone = own_zone.unwrap_or(slot.zone);
        let mut networks = allocator.allocate(&zone, true);
        let from_ranges = networks.remove(&0);
        let listed = host.and_then(|host| host.device).map(addresses::of_device);
        let mac_addresses = match host.and_then(|host| host.mac_addresses) {
            Some(own) => own.placed().map(|(mac, place)| (*mac, place)).collect(),
            None => source.file.map(|file| nics::ranged_macs(file, slot.turn)).unwrap_or_default(),
        };
        let Hardware { size, data_disks, data_disks_place } = match host {
            Some(Host { platform: Some(_), .. }) => Hardware::of(source, host),
            _ => slot.hardware.clone(),
        };
        let mut machine = Machine {
            name,
            name_place,
            number: slot.number,
            size,
            data_disks,
            data_disks_place,
            patch: host.and_then(|host| host.patch).cloned().map(Box::new),
            zone,
            pin: None,
            network: listed.or(from_ranges),
            // An emptied map would keep its first node, of a kilobyte.
            later_networks: networks.into_iter().collect(),
            mac_addresses,
            mac_turn: slot.turn,
            kargs: None,
        };
        if source.addressing() == Addressing::Static {
            machine.kargs = nics::kargs(&machine);
        }
        machine
    }

    fn cluster_api_sets(&self, source: &PoolSource<'_>) -> &'static [Set] {
        match source.role {
            // The installer makes no bootstrap secret for them, and would wait for ever.
            Role::Compute if self.options.beside_installer => &[],
            Role::Compute if source.file.is_some() => &[Set::Machines, Set::Workers],
            Role::Compute => &[Set::Workers],
            _ => &[Set::Machines],
        }
    }
}

/// A copy of the control plane, with one machine.
fn bootstrap(mut machine: Machine, control_plane: &Pool, options: &Options) -> Pool {
    // With no host of its own it is left to DHCP, and it has no use for another network.
    if machine.network.is_none() {
        machine.later_networks.clear();
        machine.kargs = None;
    }
    Pool {
        name: Role::Bootstrap.name().to_owned(),
        role: Role::Bootstrap,
        provisioned_by: control_plane.provisioned_by,
        file: None,
        replicas: Setting::first(None, 1),
        size: machine.size,
        data_disks: Arc::clone(&machine.data_disks),
        zones: vec![Arc::clone(&machine.zone)],
        lists_zones: false,
        is_static: machine.network.is_some(),
        addressing: control_plane.addressing,
        anti_affinity: None,
        is_gone: options.is_bootstrap_complete,
        machines: vec![machine],
        machine_sets: Vec::new(),
        cluster_api_sets: control_plane.cluster_api_sets,
        node: NodeSettings::default(),
        role_label: String::new(),
        user_data: String::new(),
        ranges: Vec::new(),
        mac_ranges: Vec::new(),
        address_pools: Vec::new(),
        delete_policy: None,
        patch: None,
        machine_patch: None,
        nameservers: Vec::new(),
        retired: BTreeSet::new(),
        name_prefix: None,
        places: control_plane.places,
        extras: Vec::new(),
    }
}

fn places(source: &PoolSource<'_>) -> PoolPlaces {
    let of_any_layer =
        PoolPlaces { zones: source.zones().map(|zones| zones.place), ..PoolPlaces::default() };
    let Some(file) = source.file else { return of_any_layer };
    // Every key is named, so that a new one does not compile until it has a place in the plan.
    let pool::Pool {
        provisioned_by,
        name_prefix,
        nameservers,
        labels,
        machine_labels,
        taints,
        machine_role,
        user_data_secret,
        delete_policy,
        addresses_from_pools,
        addressing,
        mac_ranges: _,
        anti_affinity: _,
        patch: _,
        name: _,
        replicas: _,
        retired: _,
        autoscaling: _,
        machine_sets: _,
        topology: _,
        platform: _,
        hosts: _,
        addresses: _,
        architecture: _,
        hyperthreading: _,
        unread: _,
        hive_spec: _,
        row_count: _,
    } = &file.inner;
    PoolPlaces {
        provisioned_by: provisioned_by.given_place(),
        name_prefix: name_prefix.given_place(),
        nameservers: nameservers.given_place(),
        labels: labels.given_place(),
        machine_labels: machine_labels.given_place(),
        taints: taints.given_place(),
        role_label: machine_role.given_place(),
        user_data: user_data_secret.given_place(),
        delete_policy: delete_policy.given_place(),
        address_pools: addresses_from_pools.given_place(),
        addressing: addressing.given_place(),
        ..of_any_layer
    }
}

fn address_pools(file: &pool::Pool) -> Vec<AddressPool> {
    let entries = file.addresses_from_pools.iter().filter_map(|entry| {
        Some(AddressPool {
            network: entry.network.get().cloned(),
            group: entry.group.get()?.clone(),
            resource: entry.resource.get()?.clone(),
            name: entry.name.get()?.clone(),
        })
    });
    entries.collect()
}

fn node_settings(file: &pool::Pool) -> NodeSettings {
    let labels = |labels: &Labels| -> BTreeMap<String, String> {
        let pairs = labels.iter().map(|(key, value)| (key.clone(), value.get()));
        pairs
            .map(|(key, value)| (key, value.map(|label| label.0.clone()).unwrap_or_default()))
            .collect()
    };
    let taints = file.taints.iter().filter_map(|taint| {
        Some(Taint {
            key: taint.key.get()?.clone(),
            value: taint.value.get().map(|value| value.0.clone()),
            effect: *taint.effect.get()?,
        })
    });
    NodeSettings {
        labels: labels(&file.labels),
        machine_labels: labels(&file.machine_labels),
        taints: taints.collect(),
    }
}
