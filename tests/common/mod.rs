//! What the test suites share.

pub mod agent;
mod changes;
mod fixtures;
mod machine_sets;
mod pages;
mod running;
mod sandbox;

pub use changes::*;
pub use fixtures::*;
pub use machine_sets::*;
pub use pages::*;
pub use running::*;
pub use sandbox::*;
