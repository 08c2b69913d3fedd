//! The vCenter context: what the installer would have asked vCenter.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Report, SourceId};
use crate::input::file_kind::FileKind;
use crate::input::schema::shapes::CONTEXT_FILE;
use crate::input::schema::{Author, Dialect};
use crate::input::{Block, Field, List};
use crate::model::{InventoryPath, Server};

/// What exists in each vCenter. A list that is left out is not checked.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "capvgen vCenter context")]
pub struct Context {
    /// Each vCenter of the install-config, with what exists in it.
    #[schemars(extend("x-required" = "list a vCenter, with its `server`"))]
    pub vcenters: List<Block<Inventory>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Inventory {
    /// The vCenter's host name or address, as in the install-config.
    #[schemars(extend("x-required" = "give the vCenter's `server`, as in the install-config"))]
    pub server: Field<Server>,
    /// Its compute clusters, each with its resource pools and networks.
    pub clusters: List<Block<Cluster>>,
    /// The path of each datastore, as `/<datacenter>/datastore/<datastore>`.
    pub datastores: List<Field<InventoryPath>>,
    /// Folders for virtual machines.
    pub folders: List<Field<InventoryPath>>,
    /// Templates, and the VMs that could serve as one.
    pub templates: List<Field<InventoryPath>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    /// `/<datacenter>/host/<cluster>`
    #[schemars(extend("x-required" = "give it as `/<datacenter>/host/<cluster>`"))]
    pub path: Field<InventoryPath>,
    /// The path of each resource pool, as `<cluster>/Resources/<pool>`.
    pub resource_pools: List<Field<InventoryPath>>,
    /// The networks that the cluster can reach.
    pub networks: Block<Networks>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Networks {
    /// Names. Each is written as `<cluster>/<name>`, as the installer does.
    Names(Vec<Field<String>>),
    /// Names, each with the inventory path to write for it.
    Paths(IndexMap<String, Field<InventoryPath>>),
}

pub fn read(source: SourceId, report: &mut Report) -> Option<Block<Context>> {
    let dialect = Dialect { author: Author::VCenter, ..Dialect::default() };
    FileKind::Context.read_file(source, &CONTEXT_FILE, dialect, report)
}
