//! The way back: input files, from what other programs know.

mod cluster;
mod context;
mod members;
mod pools;
mod recorded;
mod start;
mod text;
mod zones;

pub use cluster::Adoption;
pub use context::{Context, NeedsServer};
pub use start::Start;

/// A file that is the user's from now on: its name and its contents.
pub type NewFile = (&'static str, String);
