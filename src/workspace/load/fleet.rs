//! Several inputs: each planned alone, and then checked against the others.

use std::collections::HashSet;
use std::path::PathBuf;

use super::target::Target;
use crate::check::fleet::{self, Clash, Writer};
use crate::diagnostic::{Diagnostic, tell_once};
use crate::workspace::{Found, LoadedCluster, Progress, Workspace, parallel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Reading,
    /// An output folder matters where a project file states it.
    Validating,
    Writing,
}

impl Workspace<'_> {
    /// Plans every input, in order. A cluster counts once, even if its folder, config and project
    /// file are all given.
    pub fn fleet(
        &self,
        inputs: &[PathBuf],
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Vec<LoadedCluster> {
        let mut clusters = parallel::clusters(inputs.iter().collect(), progress, |input| {
            self.load(&Target::of(self.files, input), |_| {})
        });
        if clusters.len() > 1 {
            self.drop_parents(&mut clusters);
            self.drop_repeats(&mut clusters);
            let drafts = clusters
                .iter()
                .enumerate()
                .filter_map(|(index, cluster)| Some((index, cluster.draft()?)));
            let mut clashes = fleet::clashes(&drafts.collect::<Vec<_>>());
            if purpose != Purpose::Reading {
                clashes.extend(fleet::shared_outputs(&self.writers(&mut clusters, purpose)));
            }
            record(clashes, &mut clusters);
        }
        if purpose != Purpose::Reading {
            for cluster in &mut clusters {
                cluster.check_manifests();
                if purpose == Purpose::Writing {
                    cluster.check_places();
                }
                self.check_installers_folder(cluster, purpose);
            }
        }
        clusters
    }

    /// Keeps the first of the inputs that stand for one cluster.
    pub(crate) fn drop_repeats(&self, clusters: &mut Vec<LoadedCluster>) {
        let mut seen = HashSet::new();
        clusters.retain(|LoadedCluster { source, settings, .. }| {
            // The search for a project's parents has found its identity already.
            let project = settings.project.as_ref().map(|path| match settings.is_layered() {
                true => self.layer_files.identity(self.files, path),
                false => self.files.identity(path),
            });
            seen.insert((project, [source, &settings.output].map(|path| self.files.identity(path))))
        });
    }

    /// Drops each input that is only a layer of others, though its files have the names of a
    /// cluster's. One that has a project file or a config for itself alone stays.
    pub(crate) fn drop_parents(&self, clusters: &mut Vec<LoadedCluster>) {
        let layers = clusters.iter().flat_map(|LoadedCluster { settings, .. }| {
            settings.parents.iter().chain(settings.config_bases.iter().map(|(path, _)| path))
        });
        let identity = |path: &PathBuf| self.layer_files.identity(self.files, path);
        let layers: HashSet<&PathBuf> = layers.collect();
        let layers: HashSet<PathBuf> = layers.into_iter().map(identity).collect();
        if layers.is_empty() {
            return;
        }
        let is_layer = |path: &PathBuf| layers.contains(&identity(path));
        let is_parent = |cluster: &LoadedCluster| {
            // Where no config was found, the source is the input: a folder, or the project file.
            let is_config_shared =
                || is_layer(&cluster.source) || self.files.is_folder(&cluster.source);
            match &cluster.settings.project {
                Some(project) => is_layer(project) && is_config_shared(),
                None => is_layer(&cluster.source),
            }
        };
        // Files that only extend one another must still be reported.
        if !clusters.iter().all(is_parent) {
            clusters.retain(|cluster| !is_parent(cluster));
        }
    }

    /// An input that is not there writes nowhere, though it has a folder above it.
    fn writers(&self, clusters: &mut [LoadedCluster], purpose: Purpose) -> Vec<Writer> {
        let exists = |cluster: &LoadedCluster| {
            cluster.draft().is_some() || self.files.find(&cluster.source) != Found::Nothing
        };
        let writer = |(cluster, member): (usize, &mut LoadedCluster)| Writer {
            cluster,
            place: match member.draft() {
                Some(plan) => plan.name_place,
                None => member.report.whole_file(&self.files.name(&member.source)),
            },
            folder: self.files.identity(&member.settings.output),
            is_explicit: purpose == Purpose::Writing || member.settings.names_output,
        };
        clusters.iter_mut().enumerate().filter(|(_, cluster)| exists(cluster)).map(writer).collect()
    }
}

/// The findings of each cluster, less those in a shared layer that an earlier one has.
pub fn findings_once(clusters: &[LoadedCluster]) -> Vec<Vec<Diagnostic>> {
    let mut findings = Vec::from_iter(clusters.iter().map(LoadedCluster::diagnostics));
    let layered =
        findings.iter_mut().zip(clusters).filter(|(_, cluster)| cluster.settings.is_layered());
    tell_once(layered.map(|(findings, _)| findings));
    findings
}

fn record(clashes: Vec<Clash>, clusters: &mut [LoadedCluster]) {
    for clash in clashes {
        let there =
            clusters.get(clash.other).map(|other| other.report.sources.locate(clash.other_place));
        if let Some((cluster, there)) = clusters.get_mut(clash.cluster).zip(there) {
            cluster
                .report
                .push(clash.place, clash.problem)
                .unless_faulted(clash.defers.then_some(clash.place))
                .related_elsewhere(there, "the other cluster");
        }
    }
}
