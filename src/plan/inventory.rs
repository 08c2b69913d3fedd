//! A vCenter context, indexed once for every name of every cluster that uses it.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::Zone;
use crate::diagnostic::{Nearby, Place};
use crate::input::project::context::{self, Context, Networks};
use crate::input::{Field, List};
use crate::model::{InventoryPath, ROOT_POOL};

/// How many namesakes are offered in a remedy.
const MOST_NAMESAKES: usize = 5;

pub struct Inventory {
    /// The contents of each vCenter, by its server, with the place of that server.
    pub vcenters: IndexMap<String, (Contents, Place)>,
    /// Every entry has a usable server.
    pub is_sound: bool,
}

/// What exists in one vCenter. A list is `None` if it is left out, or has a bad item that may be
/// the one that is sought.
pub struct Contents {
    pub(super) clusters: Option<Paths>,
    pub(super) datastores: Option<Paths>,
    pub(super) folders: Option<Paths>,
    pub(super) templates: Option<Paths>,
    /// The resource pools of each cluster that lists them.
    pools: HashMap<InventoryPath, Paths>,
    networks: HashMap<InventoryPath, ClusterNetworks>,
    /// For each resource pool, the clusters that list it.
    owners: HashMap<InventoryPath, Vec<InventoryPath>>,
}

pub(super) struct Paths {
    pub place: Place,
    all: HashSet<InventoryPath>,
    by_name: IndexMap<String, Vec<InventoryPath>>,
    nearby: OnceLock<Nearby>,
}

/// The networks of one cluster.
pub(super) struct ClusterNetworks {
    pub place: Place,
    /// The list of networks is given, and has no bad item.
    pub is_whole: bool,
    paths: IndexMap<String, String>,
    nearby: OnceLock<Nearby>,
}

impl Inventory {
    pub fn around(&self, zone: &Zone) -> Option<&Contents> {
        Some(&self.vcenters.get(&zone.server)?.0)
    }

    pub fn of(context: &Context) -> Self {
        let mut vcenters = IndexMap::new();
        for entry in context.vcenters.iter() {
            if let Some((server, place)) = entry.server.placed_text() {
                vcenters.entry(server.to_owned()).or_insert_with(|| (Contents::of(entry), place));
            }
        }
        Self {
            vcenters,
            is_sound: context.vcenters.iter().all(|vcenter| vcenter.server.is_given()),
        }
    }
}

impl Contents {
    fn of(entry: &context::Inventory) -> Self {
        let mut networks = HashMap::new();
        let mut owners: HashMap<InventoryPath, Vec<InventoryPath>> = HashMap::new();
        for (cluster, path) in
            entry.clusters.iter().filter_map(|cluster| Some((cluster, cluster.path.get()?)))
        {
            networks.entry(path.clone()).or_insert_with(|| ClusterNetworks::of(cluster, path));
            for pool in cluster.resource_pools.values() {
                owners.entry(pool.clone()).or_default().push(path.clone());
            }
        }
        Self {
            clusters: Paths::of(&entry.clusters, |cluster| &cluster.path),
            datastores: Paths::of(&entry.datastores, |path| path),
            folders: Paths::of(&entry.folders, |path| path),
            templates: Paths::of(&entry.templates, |path| path),
            pools: entry
                .clusters
                .iter()
                .filter_map(|cluster| {
                    Some((
                        cluster.path.get()?.clone(),
                        Paths::of(&cluster.resource_pools, |path| path)?,
                    ))
                })
                .collect(),
            networks,
            owners,
        }
    }

    /// Whether the folder exists, or `None` if the context does not list folders.
    pub fn has_folder(&self, path: &InventoryPath) -> Option<bool> {
        Some(self.folders.as_ref()?.contains(path))
    }

    /// `None` if that is not known. A cluster always has its root pool.
    pub fn has_pool(&self, cluster: &InventoryPath, path: &InventoryPath) -> Option<bool> {
        Some(self.pools.get(cluster)?.contains(path) || *path == cluster.join(ROOT_POOL))
    }

    /// The listed clusters of this name, in any folder.
    pub fn clusters_named(&self, name: &str) -> &[InventoryPath] {
        self.clusters.as_ref().map_or(&[], |clusters| clusters.named(name))
    }

    /// The listed datastores of this name, in any folder.
    pub fn datastores_named(&self, name: &str) -> &[InventoryPath] {
        self.datastores.as_ref().map_or(&[], |datastores| datastores.named(name))
    }

    /// The listed resource pools of this name, at any depth in one cluster.
    pub fn pools_named(&self, cluster: &InventoryPath, name: &str) -> &[InventoryPath] {
        self.pools.get(cluster).map_or(&[], |pools| pools.named(name))
    }

    pub(super) fn networks_of(&self, cluster: &InventoryPath) -> Option<&ClusterNetworks> {
        self.networks.get(cluster)
    }

    /// The path of a network in the cluster that lists the resource pool, or else in the cluster
    /// that the pool lies in.
    pub(super) fn network(&self, name: &str, pool: &InventoryPath) -> Option<&str> {
        let listing = self.owners.get(pool).into_iter().flatten().cloned();
        let mut clusters = listing.chain(pool.ancestors());
        clusters.find_map(|cluster| Some(self.networks.get(&cluster)?.paths.get(name)?.as_str()))
    }
}

impl Paths {
    fn of<T>(list: &List<T>, path: fn(&T) -> &Field<InventoryPath>) -> Option<Self> {
        let mut all = HashSet::new();
        let mut by_name: IndexMap<String, Vec<InventoryPath>> = IndexMap::new();
        for item in list.iter() {
            let path = path(item).get()?;
            if all.insert(path.clone()) {
                by_name.entry(path.name().to_owned()).or_default().push(path.clone());
            }
        }
        list.is_given().then(|| Self { place: list.place, all, by_name, nearby: OnceLock::new() })
    }

    pub fn contains(&self, path: &InventoryPath) -> bool {
        self.all.contains(path)
    }

    /// The paths that have this last segment.
    pub fn named(&self, name: &str) -> &[InventoryPath] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// A few whose last segment is like this one.
    pub fn like(&self, name: &str) -> Vec<&InventoryPath> {
        let names = self.nearby.get_or_init(|| Nearby::new(self.by_name.keys())).to(name);
        names.into_iter().flat_map(|name| self.named(name).iter().take(MOST_NAMESAKES)).collect()
    }
}

impl ClusterNetworks {
    fn of(cluster: &context::Cluster, path: &InventoryPath) -> Self {
        let (bad, paths): (usize, IndexMap<String, String>) = match &cluster.networks.inner {
            Networks::Names(names) => {
                let given = names.iter().filter_map(Field::get);
                let bad = names.len() - given.clone().count();
                (bad, given.map(|name| (name.clone(), format!("{path}/{name}"))).collect())
            }
            Networks::Paths(paths) => {
                let given = paths
                    .iter()
                    .filter_map(|(name, at)| Some((name.clone(), at.get()?.to_string())));
                (paths.len() - given.clone().count(), given.collect())
            }
        };
        let is_whole = cluster.networks.is_given() && bad == 0;
        Self { place: cluster.networks.place, is_whole, paths, nearby: OnceLock::new() }
    }

    pub fn like(&self, name: &str) -> Vec<&str> {
        self.nearby.get_or_init(|| Nearby::new(self.paths.keys())).to(name)
    }
}
