//! What the test suites share.

mod fixtures;
mod pages;
mod sandbox;

pub use fixtures::*;
pub use pages::*;
pub use sandbox::*;
