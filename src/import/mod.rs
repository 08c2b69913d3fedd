//! The way back: input files, from what other programs know.

mod context;

pub use context::{Context, NeedsServer};
