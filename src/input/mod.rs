//! Text to typed values that remember their place.
//!
//! `schema` walks a parsed tree against the schema of a file's type, reports what does not fit and
//! lets serde read the rest. Each other folder is one family of files.

pub mod config;
pub mod explanations;
pub mod installer;
pub mod pool;
pub mod project;
pub mod saved;
pub mod schema;

mod file_kind;

pub use config::ConfigSource;
pub use schema::{Block, Field, List};

use crate::diagnostic::{Report, SourceId};
use crate::model::Options;

/// The decoded files that describe one cluster.
#[derive(Clone, Default)]
pub struct Texts {
    pub config: Option<ConfigSource>,
    pub pools: Vec<SourceId>,
}

/// What those files say.
pub struct Input {
    pub config: Block<config::Config>,
    pub pools: Vec<pool::PoolFile>,
}

/// Reads every file, so that each has its say, even when the config is past reading.
pub fn read(texts: &Texts, options: &Options, report: &mut Report) -> Option<Input> {
    let config = texts.config.and_then(|source| config::read(source, options.release, report));
    // No installer reads a pool, so it may ask for all that the running cluster can do.
    let release = options.running_release();
    let pools = texts.pools.iter();
    let mut pools = pools.flat_map(|source| pool::read(*source, release, report)).collect();
    let (config, around) = config?;
    if let Some(ConfigSource::File(source)) = texts.config {
        let bundle = pool::Bundle { documents: &around, source, release };
        bundle.add_pools(config.metadata.name.text(), &mut pools, report);
    }
    Some(Input { config, pools })
}
