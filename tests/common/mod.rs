//! What the test suites share.

<<<<<<< HEAD
pub mod agent;
=======
mod changes;
>>>>>>> e35561c (wip)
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
