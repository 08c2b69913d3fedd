//! From an input and the caller's choices to a checked cluster.

pub(super) mod cluster;
pub(super) mod contexts;
pub(super) mod discover;
pub(super) mod fleet;
pub(super) mod layer_files;
mod parents;
pub(super) mod settings;
pub(super) mod states;
pub(super) mod target;
mod values;
