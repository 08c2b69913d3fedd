//! A checked plan as typed Kubernetes objects, and those as YAML in Go's style.

mod cluster;
pub mod gitops;
pub mod ipam;
pub mod machine_api;
mod machines;
pub mod object;
mod provider_spec;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::check::Checked;
use crate::model::{Kind, Release, Set, layout};
use crate::plan::Plan;
use crate::yaml;

pub use gitops::SYNC_GUARDS;

/// One file of output.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Manifest {
    /// The path from the output folder, with `/` between its parts.
    pub path: String,
    /// The set that it was written for.
    pub set: Set,
    /// One YAML document. In the set `credentials` it holds a password.
    pub contents: String,
}

impl fmt::Debug for Manifest {
    /// Leaves the contents out, because they may be a secret.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Manifest");
        fields.field("path", &self.path).field("set", &self.set).finish_non_exhaustive()
    }
}

/// A manifest that is yet to be rendered, so that a caller can spread that work over threads.
pub(crate) struct Pending<'a> {
    pub path: String,
    pub set: Set,
    object: Box<dyn Fn() -> Value + Send + Sync + 'a>,
}

impl<'a> Pending<'a> {
    fn new<T: Serialize>(
        set: Set,
        kind: Kind,
        subject: impl fmt::Display,
        object: impl Fn() -> T + Send + Sync + 'a,
    ) -> Self {
        Self::of_json(set, kind, subject, move || object::patched(object(), []))
    }

    fn of_json(
        set: Set,
        kind: Kind,
        subject: impl fmt::Display,
        object: impl Fn() -> Value + Send + Sync + 'a,
    ) -> Self {
        Self { path: layout::path(set, kind, subject), set, object: Box::new(object) }
    }

    pub fn object(&self) -> Value {
        (self.object)()
    }

    pub fn render(self) -> Manifest {
        debug_assert!(layout::is_path_of_set(self.set, &self.path), "{}", self.path);
        Manifest { contents: yaml::to_string(&self.object()), path: self.path, set: self.set }
    }
}

/// The manifests of these sets, sorted by path in byte order.
pub(crate) fn manifests<'a>(plan: &'a Checked, sets: &BTreeSet<Set>) -> Vec<Pending<'a>> {
    to_compare(plan, sets)
}

/// The manifests of a plan that may have errors. They are compared, and never written.
pub(crate) fn to_compare<'a>(plan: &'a Plan, sets: &BTreeSet<Set>) -> Vec<Pending<'a>> {
    let mut pending = machines::manifests(plan, sets);
    if sets.contains(&Set::Cluster) {
        pending.extend(cluster::manifests(plan));
    }
    if sets.contains(&Set::Credentials) {
        pending.extend(cluster::credentials(plan, plan.release));
    }
    if sets.contains(&Set::MachineApi) {
        pending.extend(machine_api::manifests(plan));
        pending.extend(ipam::manifests(plan));
    }
    if sets.contains(&Set::Gitops) {
        pending.extend(gitops::manifests(plan));
    }
    pending.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    pending
}

/// The credentials as any release writes them. They are never written from here, but only
/// recognised, so the plan need not be sound.
pub(crate) fn credentials_of_any_release(plan: &Plan) -> Vec<Manifest> {
    Release::all()
        .flat_map(|release| cluster::credentials(plan, release))
        .map(Pending::render)
        .collect()
}
