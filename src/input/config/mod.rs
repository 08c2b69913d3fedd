//! The install-config: its keys, its old spellings, and the objects that it may be wrapped in.

mod agent;
mod feature_gates;
mod flat;
mod keys;
mod leaves;
mod legacy;
mod machine_platform;
mod networking;
pub mod options;
mod read;
mod unread_types;
mod vsphere;
pub(super) mod wrapper;

pub use feature_gates::{CUSTOM, DEV_PREVIEW, TECH_PREVIEW, gate_setting};
pub use keys::*;
pub use leaves::{Exposure, Leaf, leaves};
pub use machine_platform::*;
pub use read::{ConfigSource, FILE_NAME, as_json, read};
pub(super) use read::{Tree, tree};
pub use vsphere::*;
