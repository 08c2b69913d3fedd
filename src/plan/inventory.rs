//! Finds the inventory path of each name: in the vCenter context if that lists such objects, and
//! otherwise where the installer expects it.

use super::{InventoryPath, Network};
use crate::diagnostic::Place;
use crate::input::config::Topology;
use crate::input::context::{Cluster, Context, Inventory, Networks};
use crate::input::{Block, Field, List};

/// A name that the context does not resolve.
pub struct Miss {
    /// `cluster`, `datastore`, `folder` or `network`.
    pub kind: &'static str,
    pub name: String,
    pub place: Place,
    /// The list in the context that was searched.
    pub list: Place,
    /// The other fields that the search relied on. A mistake in one explains the miss.
    pub premises: Vec<Place>,
    pub lookup: Lookup,
}

pub enum Lookup {
    /// What the list has instead: in the same datacenter, if there is anything.
    Absent(Vec<String>),
    Ambiguous(Vec<String>),
    /// A network that this resource pool cannot reach, and those that it can.
    Unreachable(InventoryPath, Vec<String>),
}

pub struct Finder<'a> {
    inventory: Option<&'a Inventory>,
    topology: &'a Topology,
    datacenter: InventoryPath,
    misses: &'a mut Vec<Miss>,
}

/// The paths of one list of the context, and its place.
type Listed<'a> = Option<(Vec<&'a InventoryPath>, Place)>;

impl<'a> Finder<'a> {
    pub fn new(
        context: Option<&'a Context>,
        server: &str,
        topology: &'a Topology,
        misses: &'a mut Vec<Miss>,
    ) -> Self {
        let mut inventories = context.into_iter().flat_map(|context| context.vcenters.iter());
        let inventory = inventories.find(|it| it.server.get().is_some_and(|it| it.0 == server));
        Self {
            inventory: inventory.map(|block| &block.inner),
            topology,
            datacenter: InventoryPath::new(topology.datacenter.text().unwrap_or_default()),
            misses,
        }
    }

    pub fn cluster(&mut self) -> Option<InventoryPath> {
        let clusters = self.inventory.map(|it| &it.clusters).filter(|it| it.is_given());
        let listed = clusters.and_then(|clusters| {
            let paths = clusters.iter().map(|cluster| cluster.path.get());
            Some((paths.collect::<Option<_>>()?, clusters.place))
        });
        self.find("cluster", "host", &self.topology.compute_cluster, listed)
    }

    pub fn datastore(&mut self) -> Option<InventoryPath> {
        let listed = self.inventory.and_then(|it| paths(&it.datastores));
        self.find("datastore", "datastore", &self.topology.datastore, listed)
    }

    /// `None` if no folder is named. A full path is kept as typed.
    pub fn folder(&mut self, default: &InventoryPath) -> Option<String> {
        let typed = self.topology.folder.text()?;
        let need_not_exist = self.derive("vm", typed) == *default;
        let listed = self.inventory.and_then(|it| paths(&it.folders));
        let found =
            self.find("folder", "vm", &self.topology.folder, listed.filter(|_| !need_not_exist));
        Some(
            found
                .filter(|_| !typed.starts_with('/'))
                .map_or_else(|| typed.to_owned(), |it| it.to_string()),
        )
    }

    fn derive(&self, branch: &str, typed: &str) -> InventoryPath {
        match typed.starts_with('/') {
            true => InventoryPath::new(typed),
            false => self.datacenter.join(branch).join(typed),
        }
    }

    fn find(
        &mut self,
        kind: &'static str,
        branch: &str,
        field: &Field<String>,
        listed: Listed<'_>,
    ) -> Option<InventoryPath> {
        let typed = field.text()?;
        let derived = self.derive(branch, typed);
        let root = self.datacenter.join(branch);
        let Some((paths, list)) = listed.filter(|_| derived != root) else {
            return Some(derived);
        };
        let is_match = |path: &&InventoryPath| match typed.starts_with('/') {
            true => **path == derived,
            false => path.is_below(&root) && path.ends_with(typed),
        };
        let mut matches: Vec<&InventoryPath> = paths.iter().copied().filter(is_match).collect();
        matches.sort();
        matches.dedup();
        let texts = |paths: &[&InventoryPath]| paths.iter().map(ToString::to_string).collect();
        let lookup = match matches[..] {
            [only] => return Some(only.clone()),
            [] => {
                let near = paths.iter().copied().filter(|path| path.is_below(&root));
                let near: Vec<&InventoryPath> = near.collect();
                Lookup::Absent(texts(if near.is_empty() { &paths } else { &near }))
            }
            _ => Lookup::Ambiguous(texts(&matches)),
        };
        self.misses.push(Miss {
            kind,
            name: typed.to_owned(),
            place: field.place,
            list,
            premises: vec![self.topology.datacenter.place],
            lookup,
        });
        None
    }

    pub fn networks(&mut self, cluster: &InventoryPath, pool: &InventoryPath) -> Vec<Network> {
        let names = self.topology.networks.placed();
        let network = |(name, place): (&String, Place)| Network {
            name: name.clone(),
            path: match name.contains('/') {
                true => name.clone(),
                false => self.network(name, place, cluster, pool),
            },
        };
        names.map(network).collect()
    }

    fn network(
        &mut self,
        name: &str,
        place: Place,
        cluster: &InventoryPath,
        pool: &InventoryPath,
    ) -> String {
        let clusters = || self.inventory.into_iter().flat_map(|it| it.clusters.iter());
        let offers =
            || clusters().filter_map(|it| Some((it, it.path.get()?, network_path(it, name)?)));
        let lists_pool = offers().find(|(it, ..)| it.resource_pools.values().any(|it| it == pool));
        let holds_pool = || {
            let holders = offers().filter(|(_, path, _)| pool.is_below(path));
            holders.max_by_key(|(_, path, _)| path.as_str().len())
        };
        if let Some((_, _, path)) = lists_pool.or_else(holds_pool) {
            return path;
        }
        let own = clusters().find(|it| it.path.get() == Some(cluster));
        if let Some(networks) = own.map(|it| &it.networks).filter(|it| is_sound(it)) {
            let topology = self.topology;
            self.misses.push(Miss {
                kind: "network",
                name: name.to_owned(),
                place,
                list: networks.place,
                premises: vec![topology.compute_cluster.place, topology.resource_pool.place],
                lookup: Lookup::Unreachable(pool.clone(), network_names(networks)),
            });
        }
        format!("{cluster}/{name}")
    }
}

/// A list with a bad item is not searched: that item may be the one.
fn paths(list: &List<Field<InventoryPath>>) -> Listed<'_> {
    (list.is_given() && list.is_sound()).then(|| (list.values().collect(), list.place))
}

fn is_sound(networks: &Block<Networks>) -> bool {
    networks.is_given()
        && match &networks.inner {
            Networks::Names(names) => names.iter().all(Field::is_given),
            Networks::Paths(paths) => paths.values().all(Field::is_given),
        }
}

fn network_names(networks: &Networks) -> Vec<String> {
    match networks {
        Networks::Names(names) => names.iter().filter_map(Field::get).cloned().collect(),
        Networks::Paths(paths) => paths.keys().cloned().collect(),
    }
}

fn network_path(cluster: &Cluster, name: &str) -> Option<String> {
    match &cluster.networks.inner {
        Networks::Names(names) => {
            names.iter().find(|it| it.text() == Some(name))?;
            Some(format!("{}/{name}", cluster.path.get()?))
        }
        Networks::Paths(paths) => Some(paths.get(name)?.get()?.to_string()),
    }
}
