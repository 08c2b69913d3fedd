//! What the test suites share. Neither uses all of it.
#![allow(dead_code)]

mod fixtures;

pub use fixtures::*;
