//! A vCenter context file, from govc listings and from what the installer learnt of vCenter.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::text::to_json;
use crate::diagnostic::{Code, Report, SourceId};
use crate::input::installer::state;
use crate::input::saved::listing::{self, Command, Item};
use crate::model::{InventoryPath, ROOT_POOL, Server, split_at_root_pool};
use crate::yaml;

type Paths = BTreeSet<InventoryPath>;

/// A list that no source spoke of is left out, so that it is not checked.
#[derive(Default)]
pub struct Context(BTreeMap<String, Inventory>);

#[derive(Default)]
struct Inventory {
    clusters: BTreeMap<InventoryPath, Cluster>,
    datastores: Paths,
    folders: Option<Paths>,
    templates: Option<Paths>,
}

#[derive(Default)]
struct Cluster {
    resource_pools: Paths,
    /// Names, with their paths.
    networks: Option<BTreeMap<String, InventoryPath>>,
}

#[derive(Serialize)]
struct File<'a> {
    vcenters: Vec<VCenterEntry<'a>>,
}

#[derive(Serialize)]
struct VCenterEntry<'a> {
    server: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clusters: Vec<ClusterEntry<'a>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    datastores: &'a Paths,
    #[serde(skip_serializing_if = "Option::is_none")]
    folders: &'a Option<Paths>,
    #[serde(skip_serializing_if = "Option::is_none")]
    templates: &'a Option<Paths>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterEntry<'a> {
    path: &'a InventoryPath,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    resource_pools: &'a Paths,
    #[serde(skip_serializing_if = "Option::is_none")]
    networks: Option<Networks<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Networks<'a> {
    Names(Vec<&'a String>),
    Paths(&'a BTreeMap<String, InventoryPath>),
}

/// A listing was given, and not the vCenter that it is from.
pub struct NeedsServer;

impl Context {
    /// Adds a govc listing or the installer's state.
    pub fn add(
        &mut self,
        source: SourceId,
        server: Option<&Server>,
        report: &mut Report,
    ) -> Result<(), NeedsServer> {
        let (was_useful, message, help) = if state::is_state(&report.sources.text(source)) {
            (
                state::read(source, report).map(|state| self.add_state(state.vcenters)),
                "the installer did not reach vCenter, so its state knows nothing of it",
                "import govc listings instead, or do without a context",
            )
        } else if let Some(items) = listing::read(source, report) {
            warn_of_missing_networks(&items, source, report);
            (
                Some(self.add_listing(&server.ok_or(NeedsServer)?.0, &items)),
                "this listing has no cluster, resource pool, datastore, VM folder or network of a cluster",
                listing::HELP,
            )
        } else {
            return Ok(());
        };
        if was_useful == Some(false) {
            let place = report.sources.whole(source);
            report.add(Code::InvalidListing, place, message, help);
        }
        Ok(())
    }

    /// Says whether the listing had anything that a context holds.
    fn add_listing(&mut self, server: &str, items: &[Item]) -> bool {
        let inventory = self.0.entry(server.to_owned()).or_default();
        items.iter().filter(|item| inventory.add(item)).count() > 0
    }

    /// Says whether the installer had reached any vCenter.
    fn add_state(&mut self, vcenters: BTreeMap<String, state::VCenter>) -> bool {
        let mut has_any = false;
        for (server, vcenter) in vcenters {
            for (path, found) in vcenter.clusters.unwrap_or_default() {
                let clusters = &mut self.0.entry(server.clone()).or_default().clusters;
                let cluster = clusters.entry(InventoryPath::new(&path)).or_default();
                let pools = found.resource_pools.unwrap_or_default().into_keys();
                cluster.resource_pools.extend(pools.map(|pool| InventoryPath::new(&pool)));
                let networks = found.network_names.unwrap_or_default().into_iter();
                let networks = networks.map(|(name, path)| (name, InventoryPath::new(&path)));
                cluster.networks.get_or_insert_default().extend(networks);
                has_any = true;
            }
        }
        has_any
    }

    pub fn to_yaml(&self) -> String {
        let vcenters = self.0.iter().map(|(server, inventory)| VCenterEntry {
            server,
            clusters: inventory
                .clusters
                .iter()
                .map(|(path, cluster)| cluster.entry(path))
                .collect(),
            datastores: &inventory.datastores,
            folders: &inventory.folders,
            templates: &inventory.templates,
        });
        yaml::to_readable_string(
            &to_json(File { vcenters: vcenters.collect() }),
            &["server", "path", "resourcePools"],
        )
    }
}

/// An old govc lists a cluster's hosts and root pool, and none of its networks.
fn warn_of_missing_networks(items: &[Item], source: SourceId, report: &mut Report) {
    let listed = || items.iter().filter(|item| item.command == Command::Ls);
    let reached: Paths =
        listed().filter(|item| item.is_a_network()).map(|item| item.path.parent()).collect();
    let clusters = listed()
        .filter(|item| item.kind == "ResourcePool" && item.path.name() == ROOT_POOL)
        .map(|pool| pool.path.parent());
    for cluster in clusters.filter(|cluster| !reached.contains(cluster)) {
        let (place, message) = (
            report.sources.whole(source),
            format!("no network is listed for `{cluster}`, so none will be checked"),
        );
        report.add(
            Code::IncompleteListing,
            place,
            message,
            "list it again with govc 0.30.4 or later",
        );
    }
}

impl Inventory {
    fn add(&mut self, item @ Item { kind, path, command }: &Item) -> bool {
        let is_in = |branch: &str| path.parent().as_str().contains(branch);
        match (command, kind.as_str()) {
            (_, "ClusterComputeResource" | "ComputeResource") => _ = self.cluster(path.clone()),
            (_, "ResourcePool" | "VirtualApp") if is_in("/host/") => {
                let Some((cluster, _)) = split_at_root_pool(path.as_str()) else { return false };
                self.cluster(InventoryPath::new(cluster)).resource_pools.insert(path.clone());
            }
            // Only the listing of a cluster tells which networks it can reach.
            (Command::Ls, _) if item.is_a_network() && is_in("/host/") => {
                let networks = self.cluster(path.parent()).networks.get_or_insert_default();
                networks.insert(path.name().to_owned(), path.clone());
            }
            // A listing does not tell a template from a VM, and either can be cloned.
            (Command::Find, "VirtualMachine") if is_in("/vm") => {
                _ = self.templates.get_or_insert_default().insert(path.clone())
            }
            (Command::Find, "Datastore") => _ = self.datastores.insert(path.clone()),
            (Command::Find, "Folder") if path.name() == "vm" && !is_in("/vm") => {
                _ = self.folders.get_or_insert_default()
            }
            (Command::Find, "Folder") if path.as_str().contains("/vm/") => {
                self.folders.get_or_insert_default().insert(path.clone());
            }
            _ => return false,
        }
        true
    }

    fn cluster(&mut self, path: InventoryPath) -> &mut Cluster {
        self.clusters.entry(path).or_default()
    }
}

impl Cluster {
    fn entry<'a>(&'a self, path: &'a InventoryPath) -> ClusterEntry<'a> {
        let networks = self.networks.as_ref().map(|networks| {
            let are_in_cluster = networks.iter().all(|(name, found)| *found == path.join(name));
            if are_in_cluster {
                Networks::Names(networks.keys().collect())
            } else {
                Networks::Paths(networks)
            }
        });
        ClusterEntry { path, resource_pools: &self.resource_pools, networks }
    }
}
