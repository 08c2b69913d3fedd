//! The install-config with the `master` and `worker` pool files merged in, for the installer.

mod check;
mod merge;

pub use check::check;
pub use merge::merge;
