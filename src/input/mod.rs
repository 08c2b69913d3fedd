//! Text to typed values that remember their place.
//!
//! `schema` walks a parsed tree against the schema of a file's type, reports what does not fit and
//! lets serde read the rest. `layers` merges the trees of several files. Each other folder is one
//! family of files.

pub mod config;
pub mod explanations;
pub mod installer;
pub mod layers;
pub mod pool;
pub mod project;
pub mod saved;
pub mod schema;
pub mod values;

mod file_kind;

pub use config::ConfigSource;
pub use schema::{Block, Field, List};

use crate::diagnostic::{Report, SourceId};
use crate::model::Options;

/// The decoded files that describe one cluster.
#[derive(Clone, Default)]
pub struct Texts {
    pub config: Option<ConfigSource>,
    /// The parts of a config that lie under it, the farthest first.
    pub config_bases: Vec<layers::LayerFile>,
    /// The pool files of a project without layers.
    pub pools: Vec<SourceId>,
    /// The pool files of each layer of any other project, the farthest first.
    pub pool_layers: Vec<Vec<layers::LayerFile>>,
    pub host_table: Option<SourceId>,
}

/// What those files say.
pub struct Input {
    pub config: Block<config::Config>,
    pub pools: Vec<pool::PoolFile>,
}

/// Reads every file, so that each has its say, even when the config is past reading.
pub fn read(texts: &Texts, options: &Options, report: &mut Report) -> Option<Input> {
    let config =
        texts.config.and_then(|source| config::read(source, &texts.config_bases, options, report));
    // No installer reads a pool, so it may ask for all that the running cluster can do.
    let release = options.running_release();
    let pools = texts.pools.iter();
    let mut pools = Vec::from_iter(pools.flat_map(|source| pool::read(*source, release, report)));
    pools.extend(pool::layered::read(&texts.pool_layers, release, report));
    let (config, around) = config?;
    if let Some(ConfigSource::File(source)) = texts.config {
        let bundle = pool::Bundle { documents: &around.own, source, release };
        bundle.add_pools(config.metadata.name.text(), &mut pools, report);
    }
    for (source, documents) in &around.of_bases {
        let pool_files = texts.pool_layers.iter().flatten().map(|file| &file.source);
        let is_this_file =
            |file: &SourceId| report.sources.text(*file) == report.sources.text(*source);
        if pool_files.chain(&texts.pools).any(is_this_file) {
            continue;
        }
        pool::Bundle { documents, source: *source, release }.report_unread_pools(&pools, report);
    }
    if let Some(source) = texts.host_table {
        pool::table::add_hosts(source, &config, options.install(), &mut pools, report);
    }
    Some(Input { config, pools })
}
