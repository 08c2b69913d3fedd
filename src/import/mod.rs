//! The way back: input files, from what other programs know.
//!
//! To adopt a cluster, `survey` sorts its objects into candidates for a pool and those that stay
//! unmanaged. `pools` gathers the candidates and writes each pool with keys alone. Once that draft is
//! planned, `proof` compares every rendered object with its original: the first difference becomes the
//! object's patch, and any later one is a failure.

mod adoption;
mod agent_hosts;
mod candidate;
mod config;
mod context;
mod control_plane;
mod document;
mod hosts;
mod keys;
mod nodes;
mod original;
mod patch;
mod pool_import;
mod pools;
mod project;
mod proof;
mod recorded;
mod secrets;
mod sets;
mod start;
mod survey;
mod text;
mod topology;
mod unmanaged;
mod zones;

pub use adoption::Adoption;
pub use agent_hosts::pools as agent_pools;
pub use context::{Context, NeedsServer};
pub use pool_import::PoolImport;
pub use proof::{Attempt, Progress};
pub use start::Start;
pub use text::NewFile;
