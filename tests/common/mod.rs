//! What the test suites share. Neither uses all of it.
#![allow(dead_code)]

mod fixtures;
mod pages;
mod sandbox;

pub use fixtures::*;
pub use pages::*;
pub use sandbox::*;
