//! The `capvgen.yaml` of a running cluster.

use std::collections::BTreeMap;

use super::text::{comment, entry, scalar};
use crate::cluster::{RunningCluster, running};
use crate::diagnostic::{Problem, words};
use crate::input::pool::FILE_NAME as POOL_FILE;
use crate::model::{ControlPlaneSet, InfraId, Install, Release};

pub struct Project<'a> {
    pub releases: Releases,
    pub infra_id: &'a InfraId,
    pub install: Install,
    /// It is `None` where the default is right.
    pub control_plane_set: Option<ControlPlaneSet>,
    /// Each name and each code comes with its reason.
    pub unmanaged: BTreeMap<&'a str, String>,
    pub allowed: &'a BTreeMap<&'static str, String>,
}

#[derive(Clone, Copy)]
pub struct Releases {
    pub installed: Release,
    pub running: Release,
    /// The numbers of the release that really installed it, if we do not know that one.
    unknown_installer: Option<(u32, u32)>,
}

/// The major and the minor number of a version.
fn numbers(version: &str) -> Option<(u32, u32)> {
    let mut parts = version.split('.').map(str::parse::<u32>);
    Some((parts.next()?.ok()?, parts.next()?.ok()?))
}

impl Releases {
    /// The oldest release in the cluster's history, and the newest that it has finished updating to.
    pub fn of(running: &RunningCluster, notes: &mut Vec<String>) -> Result<Self, Problem> {
        let versions = || running.status.versions.values();
        let updates = versions().flat_map(|status| status.history.iter().chain([&status.desired]));
        let oldest = updates.filter_map(|update| numbers(&update.version)).min();
        let oldest = oldest
            .ok_or_else(|| running::missing(["ClusterVersion with a history"], "clusterversion"))?;
        let history = versions().flat_map(|status| &status.history);
        let finished = history.filter(|update| &*update.state != "Partial");
        let newest = finished.filter_map(|update| numbers(&update.version)).max().unwrap_or(oldest);

        let [installed, running] = [oldest, newest].map(|wanted| {
            let no_newer =
                Release::all().filter(|release| numbers(&release.to_string()) <= Some(wanted));
            no_newer.last().or(Release::all().next()).unwrap_or_default()
        });
        let is_known = |release: Release, wanted| numbers(&release.to_string()) == Some(wanted);
        let unknown_installer = (!is_known(installed, oldest)).then_some(oldest);
        if let Some((major, minor)) = unknown_installer {
            notes.push(format!("OpenShift {major}.{minor} installed this cluster. The nearest release that capvgen knows is {installed}."));
        }
        if newest != oldest && !is_known(running, newest) {
            let (major, minor) = newest;
            notes.push(format!("The cluster runs OpenShift {major}.{minor}. The nearest release that capvgen knows is {running}."));
        }
        Ok(Self { installed, running, unknown_installer })
    }

    /// The comment above `openshift`.
    fn remark(self) -> String {
        let Some(real @ (major, minor)) = self.unknown_installer else {
            return "The release that installed the cluster, since the names of templates follow it."
                .to_owned();
        };
        let known = self.installed.to_string();
        let which = if Some(real) < numbers(&known) { "oldest" } else { "nearest" };
        format!("Installed by {major}.{minor}; {known} is the {which} that capvgen knows.")
    }
}

/// Writes a list with a reason beside each item, or nothing if it is empty.
fn with_reasons(remark: &str, key: &str, items: &BTreeMap<&str, String>) -> String {
    let line = |(item, reason): (&&str, &String)| {
        format!("- {}  # {}\n", scalar(item), words::printable(reason))
    };
    if items.is_empty() {
        return String::new();
    }
    format!("{}{key}:\n{}", comment(remark), String::from_iter(items.iter().map(line)))
}

impl Project<'_> {
    pub fn to_yaml(&self) -> String {
        let Releases { installed, running, .. } = self.releases;
        let upgraded_to = (running > installed).then(|| running.to_string());
        let install = (self.install != Install::Ipi).then(|| self.install.to_string());
        [
            entry(&self.releases.remark(), "openshift", installed.to_string()),
            entry(
                "The release that it runs now. Raise this one after an upgrade.",
                "upgradedTo",
                upgraded_to,
            ),
            entry("", "infraID", self.infra_id.as_str()),
            entry("", "install", install),
            entry("", "controlPlaneMachineSet", self.control_plane_set.map(|set| set.to_string())),
            format!("machinePools: [{POOL_FILE}]\ninclude: [gitops]\n"),
            with_reasons(
                "These stay out of gitops, and have no drift.",
                "unmanaged",
                &self.unmanaged,
            ),
            with_reasons("The cluster already runs with these.", "allow", self.allowed),
        ]
        .concat()
    }
}
