//! What the test suites share.

mod fixtures;
mod pages;
mod running;
mod sandbox;

pub use fixtures::*;
pub use pages::*;
pub use running::*;
pub use sandbox::*;
