//! The files of a project: `capvgen.yaml`, the vCenter context, and what an earlier run wrote.

mod agent_config;
pub mod context;
mod keys;
pub mod lock;
pub mod machine_set;
mod values;

pub(super) use keys::KEYS_THAT_ADD_UP;
pub use keys::{FILE_NAME, KEYS_OF_ONE_CLUSTER, Project, read, read_parent};
