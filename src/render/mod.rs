//! A checked plan as typed Kubernetes objects, and those as YAML in Go's style.

mod cluster;
mod ipam;
mod machine_api;
mod machines;
mod object;
mod provider_spec;

use std::fmt;

use serde::Serialize;

pub(crate) use object::{
    CLUSTER_API_GROUP, CLUSTER_API_NAMESPACE, CONTROL_PLANE_LABEL, PROVIDER_GROUP,
};

use crate::check::Checked;
use crate::options::Set;
use crate::yaml;

/// The folders that manifests go in, each after the one that holds it.
pub(crate) const FOLDERS: [&str; 3] = [CLUSTER_FOLDER, MACHINES_FOLDER, OPENSHIFT_FOLDER];
const CLUSTER_FOLDER: &str = "cluster-api";
pub(crate) const MACHINES_FOLDER: &str = "cluster-api/machines";
const OPENSHIFT_FOLDER: &str = "openshift";

/// One file of output.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Manifest {
    /// Relative to the output folder, with `/` between its parts.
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
    path: String,
    set: Set,
    yaml: Box<dyn Fn() -> String + Send + Sync + 'a>,
}

impl<'a> Pending<'a> {
    fn new<T: Serialize>(
        set: Set,
        folder: &str,
        stem: &str,
        object: impl Fn() -> T + Send + Sync + 'a,
    ) -> Self {
        let path = format!("{folder}/{stem}.yaml");
        debug_assert!(may_hold(set, &path), "{path}");
        Self { path, set, yaml: Box::new(move || yaml::to_string(&object())) }
    }

    pub fn render(self) -> Manifest {
        Manifest { contents: (self.yaml)(), path: self.path, set: self.set }
    }
}

/// The manifests of the plan's sets, sorted by path in byte order.
pub(crate) fn manifests(plan: &Checked) -> Vec<Pending<'_>> {
    let mut pending = machines::manifests(plan);
    if plan.sets.contains(&Set::Cluster) {
        pending.extend(cluster::manifests(plan));
    }
    if plan.sets.contains(&Set::Credentials) {
        pending.extend(cluster::credentials(plan));
    }
    if plan.sets.contains(&Set::MachineApi) {
        pending.extend(machine_api::manifests(plan));
        pending.extend(ipam::manifests(plan));
    }
    pending.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    pending
}

/// Whether some plan could write this path for this set. A lock file is held to it.
pub(crate) fn may_hold(set: Set, path: &str) -> bool {
    let (folder, prefixes): (&str, &[&str]) = match set {
        Set::Machines | Set::Workers => (MACHINES_FOLDER, &["10_inframachine_", "10_machine_"]),
        Set::Cluster => (CLUSTER_FOLDER, &["000_capi-", "01_capi-", "01_vsphere-"]),
        Set::Credentials => (CLUSTER_FOLDER, &["01_vsphere-creds-"]),
        Set::MachineApi => {
            (OPENSHIFT_FOLDER, &["99_openshift-cluster-api_", "99_openshift-machine-api_"])
        }
    };
    let is_plain = |c: u8| c.is_ascii_lowercase() || c.is_ascii_digit() || b"-_.".contains(&c);
    let name = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
    name.is_some_and(|name| {
        name.ends_with(".yaml")
            && name.bytes().all(is_plain)
            && prefixes.iter().any(|it| name.starts_with(it))
    })
}
