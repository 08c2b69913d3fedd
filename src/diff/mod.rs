//! What differs between two clusters, and what that would do to the one that runs.
//!
//! `compare` pairs their members and finds typed differences. `changes` gives each its effect from the
//! table in `effect`, and `merge` keeps each once for its machine or set. From that `work`, `hazards`
//! finds what is unsafe and `steps` the way to carry it out. The result is a `comparison`, which the
//! `gate` judges, and which `json`, `words` and `runbook` only write out. `drift` reads a running
//! cluster as the old side.

mod advice;
mod cause;
mod changes;
pub mod compare;
mod comparison;
pub mod drift;
mod effect;
pub mod gate;
mod hazards;
mod json;
mod merge;
mod note;
mod redact;
mod runbook;
mod setting;
mod steps;
mod words;
mod work;

pub use changes::{MemberChange, OldSide, PlanSide, ReviewOptions, Sides};
pub use comparison::{Comparison, Diff, IdChange, WholeCluster};
pub use note::{Note, Scope};
