//! Machine pools, in the shape of an install-config's pool or of Hive's `MachinePool`.

mod bundle;
mod hive;
mod keys;
pub(super) mod layered;
mod read;
mod rivals;
pub mod table;

pub(super) use bundle::Bundle;
#[cfg(test)]
pub use hive::HivePool;
pub use keys::*;
pub use read::{EitherPool, read};

/// The name that `import` gives a pool file, and that `init` suggests.
pub const FILE_NAME: &str = "pools.yaml";
