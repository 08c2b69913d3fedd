//! A comparison in words, for a terminal and for a pull request. Nothing is decided here.

mod alike;
mod drift;
mod entries;
pub(super) mod facts;
pub(super) mod hazards;
pub(super) mod headline;
mod hints;
mod human;
mod markdown;
pub(super) mod notes;
mod sections;
mod values;
