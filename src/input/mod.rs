//! Text to typed values that remember their place.
//!
//! `syntax` parses text to a tree with positions. `schema` walks that tree against the schema of
//! a file's type, reports what does not fit and lets serde read the rest. `value` holds the
//! types of single values. Each other module is one kind of file.

pub mod config;
pub mod context;
#[cfg(feature = "cli")]
pub mod import;
pub mod install_config;
mod legacy;
#[cfg(feature = "cli")]
pub mod listing;
#[cfg(feature = "cli")]
pub mod objects;
pub mod pool;
#[cfg(feature = "cli")]
pub mod project;
pub mod schema;
#[cfg(feature = "cli")]
pub mod state;
pub mod syntax;
pub mod value;

mod kind;
mod wrapper;

pub use install_config::ConfigSource;
pub use schema::{Block, Field, List};
pub use syntax::decode;

use crate::Release;
use crate::diagnostic::{Report, SourceId};

/// The decoded files that describe one cluster.
#[derive(Clone, Default)]
pub struct Files {
    pub config: Option<ConfigSource>,
    pub pools: Vec<SourceId>,
    pub context: Option<SourceId>,
}

/// What those files say.
pub struct Input {
    pub config: Block<config::Config>,
    pub pools: Vec<pool::PoolFile>,
    pub context: Option<Block<context::Context>>,
}

/// Reads every file, so that each has its say, even when the config is past reading.
pub fn read(files: &Files, release: Release, report: &mut Report) -> Option<Input> {
    let config = files.config.and_then(|source| install_config::read(source, release, report));
    let pools = files.pools.iter();
    let pools = pools.flat_map(|source| pool::read(*source, release, report)).collect();
    let context = files.context.and_then(|source| context::read(source, report));
    Some(Input { config: config?, pools, context })
}
