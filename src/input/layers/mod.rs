//! Files that lie in layers, each over those of its parents, and the merging of their trees.
//!
//! Trees are merged before they are checked, since a layer may lack what another gives. Each span
//! then names its own file, so a value keeps the line that gave it.

mod file;
mod merge;

pub use file::{LayerFile, SharedText};
pub(super) use merge::merge;
