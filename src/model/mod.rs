//! The vocabulary that every stage shares. What is written is parsed in the same file.

mod address;
mod agent_settings;
mod curve;
mod datastore_path;
pub mod dns;
pub mod formula;
mod infra_id;
pub mod kargs;
mod kind;
pub mod layout;
pub mod limits;
pub mod lock;
mod mac;
mod machine;
pub mod names;
mod options;
mod outcome;
mod parse;
mod patch;
mod path;
pub mod placeholder;
mod provisioning;
mod proxy;
pub mod pull_secret;
mod release;
mod repository;
mod secret;
mod spelling;
pub mod ssh_keys;
pub mod trust_bundle;

pub use address::{AddressRange, Cidr, Coverage, HostAddress, Ip};
pub use agent_settings::AgentSettings;
pub use datastore_path::DatastorePath;
pub use infra_id::InfraId;
pub use kargs::Kargs;
pub use kind::{Group, Kind};
pub use mac::{Mac, MacRange};
pub use machine::{DomainType, OsStream, Provisioning, Role, TaintEffect};
pub use options::{ApiVersion, Include, Namespace, Options, Set, WarningCode};
pub use outcome::{Effect, Guard, Hazard};
pub use parse::{Parse, ParseError};
pub use patch::{Action, Outcome, Patch};
pub use path::{InventoryPath, ROOT_POOL, TypedPath, last_segment, split_at_root_pool};
pub use provisioning::{Addressing, ControlPlaneSet, DeletePolicy, Install, ProvisionedBy};
pub use proxy::{NoProxy, ProxyUrl, split_proxy};
pub use release::{Feature, Release, Support, TemplateName};
pub use repository::Repository;
pub use secret::{Secret, is_stand_in};
pub use spelling::{
    BaseDomain, ClusterName, DEFAULT_PORT, DiskName, InterfaceName, LabelValue, MachineName,
    NamePrefix, NtpSource, PoolName, Server, ServerReference, SetName, TagId, host_in, label_key,
    vcenter_in,
};
