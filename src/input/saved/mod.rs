//! What other programs saved: the output of `oc get`, `kubectl get` and govc, and manifests.

pub mod agent_config;
mod copies;
mod header;
mod kind;
pub mod listing;
mod manifests;
mod objects;

pub use copies::{Copies, Fingerprint};
pub use header::{Header, Metadata, Text};
pub use kind::{KINDS, SAVE_COMMAND, SavedKind};
pub use manifests::{Manifest, infra_id_in, read_manifests};
pub use objects::{Flaw, Saved, read, save_again, starts_like_output};
