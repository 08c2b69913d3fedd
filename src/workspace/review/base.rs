//! Compares each cluster with itself in other files, such as those of a git revision.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::compared::as_other_side;
use super::configs;
use crate::diagnostic::{Code, Severity, Sources};
use crate::diff::{Comparison, Note, ReviewOptions, Scope, WholeCluster};
use crate::model::{Guard, InfraId, lock};
use crate::workspace::load::target::Target;
use crate::workspace::{LoadedCluster, Workspace, name_of, parallel};

/// The old side of a review.
pub(crate) struct Base<'a> {
    workspace: Workspace<'a>,
    /// The clusters that it has at or below the paths that the user gave.
    inputs: Vec<PathBuf>,
}

/// Which cluster of the base each current cluster is.
pub(crate) struct Pairing {
    /// Each current cluster, in order, with its old self unless it is new.
    pub pairs: Vec<(LoadedCluster, Option<LoadedCluster>)>,
    /// Each cluster that only the base has, with what it guarded against.
    pub removed: Vec<(WholeCluster, BTreeSet<Guard>)>,
}

impl<'a> Base<'a> {
    pub fn new(workspace: Workspace<'a>, given: &[PathBuf]) -> Self {
        let mut inputs = workspace.inputs(given);
        inputs.retain(|input| workspace.is_cluster(input));
        Self { workspace, inputs }
    }

    pub fn has_cluster_within(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| input.starts_with(path))
    }

    /// A cluster is known by its name and domain before its path, so that it can move while
    /// another takes its folder. Only one whose name is new is taken for the last at its path.
    pub fn pair_with(&self, current: Vec<LoadedCluster>) -> Pairing {
        let old = self.clusters(&current);
        let unchanged = unchanged_inputs(&old, &current);
        let pairs = current.into_iter().map(|cluster| (cluster, None)).collect();
        let mut unpaired = Unpaired { pairs, old: old.into_iter().map(Some).collect() };
        let domain = |cluster: &LoadedCluster| Some(cluster.draft()?.domain.clone());
        // Clusters that share a config have one domain, and are told apart by their infra IDs.
        let id = |cluster: &LoadedCluster| {
            Some((domain(cluster)?, cluster.draft()?.infra_id.to_string()))
        };
        unpaired.pair_by(|cluster| unchanged.get(&cluster.input));
        unpaired.pair_by(|cluster| Some((cluster.input.clone(), id(cluster)?)));
        unpaired.pair_by(id);
        unpaired.pair_by(|cluster| Some((cluster.input.clone(), domain(cluster)?)));
        unpaired.pair_by(domain);
        unpaired.pair_by(|cluster| Some(cluster.input.clone()));

        let whole = |old: LoadedCluster| {
            (WholeCluster::new(name_of(&old.input), old.whole_draft()), old.settings.fail_on)
        };
        let removed = unpaired.old.into_iter().flatten().map(whole).collect();
        Pairing { pairs: unpaired.pairs, removed }
    }

    /// Loads each cluster once. One that has several paths keeps the one that `current` uses.
    /// One whose files are all as they are now is not planned again.
    fn clusters(&self, current: &[LoadedCluster]) -> Vec<LoadedCluster> {
        let Self { workspace, inputs } = self;
        let shared = current.iter().map(|cluster| &cluster.input);
        let inputs: IndexSet<&PathBuf> =
            shared.filter(|input| workspace.is_cluster(input)).chain(inputs).collect();
        let planned = planned_by_input(current);
        let mut clusters = parallel::clusters(Vec::from_iter(inputs), &|| {}, |input| {
            let is_unchanged = |old: &Sources| {
                planned.get(input).is_some_and(|now| old.has_the_texts_of(&now.report.sources))
            };
            workspace.load_unless(&Target::of(workspace.files, input), as_other_side, is_unchanged)
        });
        workspace.drop_parents(&mut clusters);
        workspace.drop_repeats(&mut clusters);
        clusters
    }

    pub fn compare(&self, mut old: LoadedCluster, cluster: &mut LoadedCluster) -> Comparison {
        let (mut errors, options) = (old.diagnostics(), self.workspace.choices.review);
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);

        let unchanged = Comparison { input: cluster.label.clone(), ..Comparison::default() };
        let compared =
            if errors.is_empty() && old.report.sources.has_the_texts_of(&cluster.report.sources) {
                Some(unchanged.clone())
            } else {
                compare_configs(&mut old, cluster, options)
            };
        let is_compared = compared.is_some();

        let mut comparison = compared.unwrap_or(unchanged);
        let has_manifests = self.workspace.has(&old.settings.output, lock::FILE_NAME);
        comparison.scope = has_manifests.then_some(Scope::Configs);
        if old.input != cluster.input {
            comparison.moved_from = Some(name_of(&old.input));
        }
        if let Some(first) = errors.first() {
            comparison.doubt(options);
            let (count, first) = (errors.len(), Box::new(first.clone()));
            comparison.notes.push(Note::BaseHasErrors { count, first, is_compared });
        }
        let outside = old.input_files().filter(|path| !self.workspace.files.is_versioned(path));
        comparison.notes.extend(outside.map(|path| Note::OutsideRepository(name_of(path))));
        comparison
    }
}

fn compare_configs(
    old: &mut LoadedCluster,
    new: &mut LoadedCluster,
    options: ReviewOptions,
) -> Option<Comparison> {
    let ids = recorded_id(old, new);
    if let Some([_, real]) = &ids {
        old.replan(real, old.options.beside_installer);
    }
    let sets = configs::every_set(old, new);
    let mut comparison = configs::compare(old, new, &sets, Vec::new(), true, options)?;
    if let Some([derived, real]) = &ids {
        comparison.note_recorded_id(derived, real);
    }
    Some(comparison)
}

/// The derived infra ID and the real one, if the change records what the installer chose. VMs can have a
/// derived ID only under a management cluster, or where a project allows that.
fn recorded_id(old: &LoadedCluster, new: &LoadedCluster) -> Option<[InfraId; 2]> {
    let (before, after) = (old.draft()?, new.draft()?);
    let may_be_in_use = before.is_for_a_management_cluster()
        || old.settings.project_policy.allow.contains(&Code::DerivedInfraId);
    let is_recorded = before.infra_id_is_derived
        && !after.infra_id_is_derived
        && before.infra_id != after.infra_id;
    (is_recorded && !may_be_in_use).then(|| [before, after].map(|plan| plan.infra_id.clone()))
}

fn planned_by_input(clusters: &[LoadedCluster]) -> HashMap<&PathBuf, &LoadedCluster> {
    let planned = clusters.iter().filter(|cluster| cluster.draft().is_some());
    planned.map(|cluster| (&cluster.input, cluster)).collect()
}

/// The inputs that have the same texts on both sides.
fn unchanged_inputs(old: &[LoadedCluster], current: &[LoadedCluster]) -> HashSet<PathBuf> {
    let planned = planned_by_input(current);
    let is_unchanged = |old: &&LoadedCluster| {
        let now = planned.get(&old.input);
        now.is_some_and(|now| old.report.sources.has_the_texts_of(&now.report.sources))
    };
    old.iter().filter(is_unchanged).map(|old| old.input.clone()).collect()
}

/// A [`Pairing`] in the making. A cluster of the base moves from `old` into its pair.
struct Unpaired {
    pairs: Vec<(LoadedCluster, Option<LoadedCluster>)>,
    old: Vec<Option<LoadedCluster>>,
}

impl Unpaired {
    /// Pairs the clusters whose key occurs exactly once among the unpaired of each side.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(&LoadedCluster) -> Option<K>) {
        let mut groups: HashMap<K, (Vec<_>, Vec<_>)> = HashMap::new();
        for (cluster, partner) in &mut self.pairs {
            if let (Some(key), None) = (key(cluster), &partner) {
                groups.entry(key).or_default().0.push(partner);
            }
        }
        for old in &mut self.old {
            if let Some(key) = old.as_ref().and_then(&key) {
                groups.entry(key).or_default().1.push(old);
            }
        }
        for (mut partners, mut candidates) in groups.into_values() {
            if let ([partner], [old]) = (&mut partners[..], &mut candidates[..]) {
                **partner = old.take();
            }
        }
    }
}
