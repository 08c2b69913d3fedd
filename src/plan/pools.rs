//! Names each pool's machines and deals them out to zones.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{
    Machine, MachineSet, NodeSettings, Pool, PoolSource, PoolSources, Setting, StaticNetwork,
    Taint, Zone, addresses, size,
};
use crate::input::pool::{self, Labels};
use crate::model::{InfraId, Options, Role, Set, names};

struct Placer<'a> {
    zones: &'a [Arc<Zone>],
    by_name: HashMap<&'a str, &'a Arc<Zone>>,
    infra_id: &'a InfraId,
    options: &'a Options,
    is_static_cluster: bool,
    /// Nothing is made past a limit, so that the refusal is quick.
    within_limits: bool,
}

/// Bootstrap, the control plane and the compute pools.
pub fn place(
    sources: &PoolSources<'_>,
    zones: &[Arc<Zone>],
    infra_id: &InfraId,
    options: &Options,
) -> (Option<Pool>, Pool, Vec<Pool>) {
    let placer = Placer {
        zones,
        by_name: zones.iter().rev().map(|zone| (zone.name.as_str(), zone)).collect(),
        infra_id,
        options,
        is_static_cluster: sources.is_static_cluster(),
        within_limits: sources.demand().is_within_limits(),
    };
    let control_plane = placer.pool(&sources.control_plane);
    let bootstrap = placer.bootstrap(&sources.control_plane, &control_plane);
    (bootstrap, control_plane, sources.compute.iter().map(|it| placer.pool(it)).collect())
}

impl Placer<'_> {
    fn pool(&self, source: &PoolSource<'_>) -> Pool {
        let zones: Vec<Arc<Zone>> = match source.zones() {
            _ if !self.within_limits => Vec::new(),
            Some(names) => names.values().filter_map(|name| self.zone(name)).collect(),
            None => self.zones.to_vec(),
        };
        let machines = self.machines(source, &zones);
        let is_static = source.addressed_file().is_some()
            || match machines.first() {
                Some(first) => first.network.is_some(),
                None => source.name == names::WORKER && self.is_static_cluster,
            };
        let machine_sets = match source.role {
            Role::Compute => {
                self.machine_sets(source.name, &zones, if is_static { 0 } else { machines.len() })
            }
            _ => Vec::new(),
        };
        Pool {
            name: source.name.to_owned(),
            role: source.role,
            file: source.file.map(|file| file.name.place),
            replicas: source.replicas(),
            size: size::size(source),
            data_disks: size::data_disks(source),
            zones,
            lists_zones: source.zones().is_some(),
            machines,
            is_static,
            machine_sets,
            cluster_api_sets: self.cluster_api_sets(source),
            node: source.file.map(|file| node_settings(file)).unwrap_or_default(),
        }
    }

    fn zone(&self, name: &str) -> Option<Arc<Zone>> {
        self.by_name.get(name).map(|zone| Arc::clone(zone))
    }

    fn machines(&self, source: &PoolSource<'_>, zones: &[Arc<Zone>]) -> Vec<Machine> {
        let count = source.replicas().value;
        let mut hosts = source.hosts().into_iter();
        let mut ranged = ranged(source).skip(usize::from(source.file_leads_with_bootstrap()));
        let machine = |(index, in_turn): (u64, &Arc<Zone>)| {
            let host = hosts.next();
            let pinned = host.and_then(|host| self.zone(host.failure_domain.text()?));
            Machine {
                name: names::numbered(self.infra_id, source.name, index),
                is_pinned: pinned.is_some(),
                zone: pinned.unwrap_or_else(|| Arc::clone(in_turn)),
                network: host.map(addresses::of_host).or_else(|| ranged.next()),
            }
        };
        (0..count).zip(zones.iter().cycle()).map(machine).collect()
    }

    /// The first zones take the remainder, just as they do when machines take zones in turn.
    fn machine_sets(&self, pool: &str, zones: &[Arc<Zone>], replicas: usize) -> Vec<MachineSet> {
        let set = |(index, zone): (usize, &Arc<Zone>)| MachineSet {
            name: names::numbered(self.infra_id, pool, index as u64),
            zone: Arc::clone(zone),
            replicas: replicas / zones.len() + usize::from(index < replicas % zones.len()),
        };
        zones.iter().enumerate().map(set).collect()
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

    /// A copy of the first control-plane machine, with addresses of its own.
    fn bootstrap(&self, source: &PoolSource<'_>, control_plane: &Pool) -> Option<Pool> {
        let zone = &control_plane.machines.first()?.zone;
        let network =
            source.bootstrap_host().map(addresses::of_host).or_else(|| ranged(source).next());
        Some(Pool {
            name: Role::Bootstrap.name().to_owned(),
            role: Role::Bootstrap,
            file: None,
            replicas: Setting::first(None, 1),
            size: control_plane.size,
            data_disks: control_plane.data_disks.clone(),
            zones: vec![Arc::clone(zone)],
            lists_zones: false,
            is_static: network.is_some(),
            machines: vec![Machine {
                name: names::bootstrap(self.infra_id),
                zone: Arc::clone(zone),
                is_pinned: false,
                network,
            }],
            machine_sets: Vec::new(),
            cluster_api_sets: control_plane.cluster_api_sets,
            node: NodeSettings::default(),
        })
    }
}

fn ranged<'a>(source: &PoolSource<'a>) -> impl Iterator<Item = StaticNetwork> + use<'a> {
    source.file.into_iter().flat_map(|file| addresses::from_ranges(file))
}

fn node_settings(file: &pool::Pool) -> NodeSettings {
    let labels = |labels: &Labels| -> BTreeMap<String, String> {
        let pairs = labels.iter().map(|(key, value)| (key.clone(), value.get()));
        pairs.map(|(key, value)| (key, value.map(|it| it.0.clone()).unwrap_or_default())).collect()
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
