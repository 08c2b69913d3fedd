//! Finds a cluster's own Hive pools in the file that its config is wrapped in.

use super::hive::{self, text_at};
use super::keys::PoolFile;
use crate::diagnostic::{Code, Problem, Report, SourceId, words};
use crate::input::config::wrapper;
use crate::model::Release;
use crate::yaml::{Document, Node};

/// The file that a config is wrapped in.
pub struct Bundle<'a> {
    pub documents: &'a [Document],
    pub source: SourceId,
    pub release: Release,
}

impl Bundle<'_> {
    /// Adds this cluster's pools to those of the pool files.
    pub fn add_pools(&self, cluster: Option<&str>, given: &mut Vec<PoolFile>, report: &mut Report) {
        let Some(secret) = wrapper::find(self.documents).first().map(|found| found.object) else {
            return;
        };
        let deployments = self.deployments(secret, cluster);
        let namespace = |object| text_at(object, &["metadata", "namespace"]);
        let mut added = Vec::new();

        for node in hive::pools(self.documents) {
            let spec = node.get("spec").map(Node::to_json);
            let owner = text_at(node, &["spec", "clusterDeploymentRef", "name"]);
            let other_owner = owner.filter(|owner| !deployments.contains(owner));
            let is_elsewhere =
                namespace(node).zip(namespace(secret)).is_some_and(|(its, ours)| its != ours);
            let name = text_at(node, &["spec", "name"]).unwrap_or_default();
            let problem = if other_owner.is_some() || is_elsewhere {
                given.retain(|pool| pool.hive_spec.is_none() || pool.hive_spec != spec);
                self.of_another_cluster(other_owner, &deployments)
            } else if let Some(twin) = given.iter().find(|pool| pool.name() == Some(name)) {
                if twin.hive_spec == spec {
                    continue;
                }
                let message = "this pool is left out: a pool file has another of its name";
                Problem::new(Code::DroppedPool, message, "describe each pool once")
            } else {
                added.extend(hive::read(node, self.source, self.release, report));
                continue;
            };
            let span = node.get("spec").and_then(|spec| spec.get("name")).unwrap_or(node).head();
            report.sources.show(self.source, span);
            let place = report.sources.at(self.source, span);
            report.push(place, problem);
        }
        for name in hive::names_of_other_pools(self.documents) {
            let place = report.sources.at(self.source, name.head());
            let message = "this pool is left out: only Hive's, of the kind `MachinePool`, are read beside the config";
            let help = "correct its `kind`, or move it to a machine-pool file";
            report.add(Code::DroppedPool, place, message, help);
        }
        given.append(&mut added);
    }

    /// The file is a base and no pool file, so its pools count only if a pool file has them too.
    pub fn report_unread_pools(&self, given: &[PoolFile], report: &mut Report) {
        let is_unread = |pool: &&Node| {
            let spec = pool.get("spec").map(Node::to_json);
            !given.iter().any(|given| given.hive_spec == spec)
        };
        let pools = hive::pools(self.documents).filter(is_unread);
        for node in pools.chain(hive::names_of_other_pools(self.documents)) {
            let place = report.sources.at(self.source, node.head());
            let message = "this pool is left out: of a `configBase`, only the config is read";
            report.add(Code::DroppedPool, place, message, "move it to a machine-pool file");
        }
    }

    /// A pool of another cluster is rightly left out, but not one whose reference to ours is misspelt.
    fn of_another_cluster(&self, owner: Option<&str>, ours: &[&str]) -> Problem {
        let mut objects =
            self.documents.iter().flat_map(|document| wrapper::objects(&document.root));
        let is_declared = objects.any(|object| {
            object.kind() == Some("ClusterDeployment")
                && text_at(object, &["metadata", "name"]) == owner
        });
        let message = "this pool is left out: it belongs to another ClusterDeployment";
        match owner.and_then(|owner| words::closest(owner, ours.iter().copied())) {
            Some(meant) if !is_declared => {
                let help = format!("did you mean `{meant}` as its `clusterDeploymentRef`?");
                Problem::new(Code::DroppedPool, message, help)
            }
            _ => {
                let help = "correct its `clusterDeploymentRef`, or move it to that cluster's file";
                Problem::new(Code::PoolLeftOut, message, help)
            }
        }
    }

    /// The names that this cluster's ClusterDeployment may have.
    fn deployments<'a>(&'a self, secret: &'a Node, cluster: Option<&'a str>) -> Vec<&'a str> {
        let name = |object: &'a Node| text_at(object, &["metadata", "name"]);
        let objects = self.documents.iter().flat_map(|document| wrapper::objects(&document.root));
        let ours = objects.filter(|object| object.kind() == Some("ClusterDeployment")).filter(
            |deployment| match text_at(
                deployment,
                &["spec", "provisioning", "installConfigSecretRef", "name"],
            ) {
                Some(referred) => Some(referred) == name(secret),
                None => text_at(deployment, &["spec", "clusterName"]) == cluster,
            },
        );
        match Vec::from_iter(ours.filter_map(name)) {
            stated if !stated.is_empty() => stated,
            _ => {
                let by_custom = name(secret)
                    .and_then(|secret_name| secret_name.strip_suffix("-install-config"));
                cluster.into_iter().chain(by_custom).collect()
            }
        }
    }
}
