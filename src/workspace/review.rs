//! Holds each input against its output folder, another folder of manifests or another config.

use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::target::Target;
use super::{Cluster, LockError, Progress, Purpose, Workspace, parallel, sides};
use crate::diagnostic::{Diagnostic, Policy, Report};
use crate::diff::{self, Comparison, Diff, IdChange};
use crate::input::objects;
use crate::model::{Include, InfraId};

pub struct Review {
    pub diff: Diff,
    /// For each input, in order: its findings, and why it could not be compared if it could not.
    pub inputs: Vec<(Vec<Diagnostic>, Option<Failure>)>,
}

pub enum Failure {
    /// With the findings about the other side, if that is where the errors are.
    Invalid(Vec<Diagnostic>),
    Lock(LockError),
}

type Compared = Result<Comparison, Failure>;

fn invalid(report: &Report) -> Failure {
    Failure::Invalid(report.diagnostics(&Policy::default()))
}

fn id_change(old: &InfraId, new: &InfraId) -> Option<IdChange> {
    (old != new).then(|| IdChange { old: old.to_string(), new: new.to_string() })
}

/// No change to the workers may be missed.
pub(super) fn default_to_all(settings: &mut Settings) {
    settings.include.get_or_insert_with(|| vec![(Include::All, None)]);
}

/// The sets of the other side are the input's, and its warnings are no longer anyone's concern.
pub(super) fn as_other_side(settings: &mut Settings) {
    settings.include = None;
    settings.policy = Policy::default();
}

impl Workspace<'_> {
    pub fn review(
        &self,
        inputs: &[PathBuf],
        against: Option<&Path>,
        progress: Progress<'_>,
    ) -> Review {
        let other_config = against.filter(|path| self.is_config(path));
        let clusters = self.adjusted_fleet(inputs, Purpose::Reading, &|| {}, |settings| {
            if other_config.is_some() {
                default_to_all(settings);
            }
        });
        let results = parallel::clusters(clusters, progress, |mut cluster| {
            let before = against.map(|_| cluster.diagnostics());
            let compared = match (other_config, against) {
                _ if cluster.plan().is_none() => Err(Failure::Invalid(Vec::new())),
                (Some(path), _) => with_cluster(&cluster, self.other_side(&cluster, path)),
                (None, Some(folder)) => self.with_folder(&mut cluster, folder),
                (None, None) => self.with_output(&mut cluster),
            };
            (before.unwrap_or_else(|| cluster.diagnostics()), compared)
        });
        let mut review =
            Review { diff: Diff { comparisons: Vec::new(), failed: 0 }, inputs: Vec::new() };
        for (findings, compared) in results {
            let failure = compared.map(|it| review.diff.comparisons.push(it)).err();
            review.diff.failed += usize::from(failure.is_some());
            review.inputs.push((findings, failure));
        }
        review
    }

    fn with_output(&self, cluster: &mut Cluster) -> Compared {
        let lock = self.lock(cluster).map_err(Failure::Lock)?;
        // Without a lock, as when it was not committed, any object of our kinds may be a stale one.
        let knows_its_files = lock.is_some() || cluster.output_state.is_some();
        let lock = lock.unwrap_or_default();
        self.warn_of_leftovers(cluster, &lock);
        let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
        let sets = cluster.managed_sets();
        let may_be_stale =
            |path: &str| !knows_its_files || lock.set_of(path).is_some_and(|it| sets.contains(&it));
        let is_stale = |object: &serde_json::Value| {
            knows_its_files || diff::is_covered(object, &plan.infra_id, plan)
        };
        let (new, mut report) = (cluster.manifests().unwrap_or_default(), Report::default());
        let sides =
            self.differing(&cluster.settings.output, new, may_be_stale, is_stale, &mut report);
        let (old, new) = sides.ok_or_else(|| invalid(&report))?;
        let changes = diff::compare(old, new, &cluster.report.sources);
        Ok(Comparison { input: cluster.label.clone(), changes, infra_id: None })
    }

    fn with_folder(&self, cluster: &mut Cluster, folder: &Path) -> Compared {
        let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
        let mut report = Report::default();
        let mut old = self.objects_below(folder, &mut report).ok_or_else(|| invalid(&report))?;
        let ours = plan.infra_id.clone();
        let theirs = old.iter().find_map(objects::infra_id_of).unwrap_or_else(|| ours.clone());
        old.retain(|object| diff::is_covered(object, &theirs, plan));
        if theirs != ours {
            // Planning again under their ID sets it aside exactly; replacing it in text would not.
            cluster.replan(&theirs, &plan.sets.clone(), cluster.options.beside_installer);
        }
        let new = cluster.manifests().ok_or_else(|| invalid(&cluster.report))?;
        let mut changes = diff::compare(old, sides::objects_of(new), &cluster.report.sources);
        diff::rename(&mut changes, &theirs, &ours);
        Ok(Comparison {
            input: cluster.label.clone(),
            changes,
            infra_id: id_change(&theirs, &ours),
        })
    }

    fn other_side(&self, cluster: &Cluster, path: &Path) -> Cluster {
        self.load(&Target::of(self.files, path), |settings| {
            // A lone file, say from `git show`, differs from the input only in what it holds.
            if settings.project.is_none() {
                let output = std::mem::replace(settings, cluster.settings.lend()).output;
                settings.output = output;
            }
            as_other_side(settings);
        })
    }
}

pub(super) fn with_cluster(cluster: &Cluster, mut other: Cluster) -> Compared {
    let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
    let theirs = other.plan().ok_or_else(|| invalid(&other.report))?.infra_id.clone();
    other.replan(&plan.infra_id, &plan.sets, cluster.options.beside_installer);
    let old = other.manifests().ok_or_else(|| invalid(&other.report))?;
    let (old, new) = sides::without_twins(old, cluster.manifests().unwrap_or_default());
    let changes = diff::compare(old, new, &cluster.report.sources);
    Ok(Comparison {
        input: cluster.label.clone(),
        changes,
        infra_id: id_change(&theirs, &plan.infra_id),
    })
}
