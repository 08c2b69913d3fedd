//! The vCenter context: what the installer would have asked vCenter.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::kind::Kind;
use super::schema::{Dialect, Shape};
use super::value::{InventoryPath, Server};
use super::{Block, Field, List};
use crate::diagnostic::{Report, SourceId};

static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Context>);

/// What exists in each vCenter. A list that is left out is not checked.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "capvgen vCenter context", extend("x-required" = ["vcenters"]))]
pub struct Context {
    pub vcenters: List<Block<Inventory>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["server"]))]
pub struct Inventory {
    /// As in the install-config.
    pub server: Field<Server>,
    pub clusters: List<Block<Cluster>>,
    pub datastores: List<Field<InventoryPath>>,
    /// Folders for virtual machines.
    pub folders: List<Field<InventoryPath>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["path"]))]
pub struct Cluster {
    /// `/<datacenter>/host/<cluster>`
    pub path: Field<InventoryPath>,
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
    let dialect = Dialect {
        // These names come from vCenter, which allows `<` and `${`.
        typed: false,
        ..Dialect::default()
    };
    Kind::Context.read_file(source, &SHAPE, dialect, report)
}
