//! Compares each input with its output folder, a folder of manifests, another config, a base or
//! the running cluster.

use std::path::{Path, PathBuf};

use super::base::{Base, Pairing};
use super::compared::{Compared, Failure, as_other_side, name_sets, other_invalid};
use super::configs;
use super::sides::{Differing, is_covered, manifest_of};
use crate::cluster::{self, Member, View};
use crate::diagnostic::{Code, Diagnostic, Problem, Report, Sources, words};
use crate::diff::{Comparison, Diff, IdChange, OldSide, PlanSide, Sides, WholeCluster};
use crate::input::installer::state;
use crate::input::project;
use crate::input::saved::Manifest;
use crate::plan::Plan;
use crate::render;
use crate::workspace::load::target::{CONFIG_NAME, Target};
use crate::workspace::running::drift::FleetDrift;
use crate::workspace::{Files, LoadedCluster, Progress, Purpose, Workspace, parallel};

const SHARED_OPTIONS: &str =
    "The other config has no capvgen.yaml, and was read with this one's options and pools.";

/// What the inputs are compared with.
#[derive(Clone, Copy)]
pub enum Other<'a> {
    Output,
    /// A config, or a folder with one or with manifests.
    Path(&'a Path),
    /// Saved output of the running cluster.
    Running(&'a [PathBuf]),
    /// Folders in which each file or folder is the saved output of one cluster.
    RunningFleet(&'a [PathBuf]),
    /// The same paths in other files. `given` are those that the inputs were found from.
    Base {
        files: &'a dyn Files,
        given: &'a [PathBuf],
    },
}

pub struct Review {
    pub diff: Diff,
    /// For each input, in order: its findings, and why it could not be compared if it could not.
    pub inputs: Vec<(Vec<Diagnostic>, Option<Failure>)>,
    /// The errors in a fleet's saved output that is not known to be of any one input.
    pub unreadable: Vec<Diagnostic>,
}

struct ReviewedInput {
    label: String,
    findings: Vec<Diagnostic>,
    outcome: Outcome,
}

enum Outcome {
    /// The base does not have the cluster.
    New(WholeCluster),
    Compared(Compared),
}

/// Compares manifests on disk with those of a plan. `place` names their folder in a sentence.
fn compare_manifests(
    old: &[Member],
    new: &[Member],
    old_side: OldSide<'_>,
    plan: &Plan,
    sources: &Sources,
    place: &str,
) -> Comparison {
    let mut comparison = Comparison::default();
    if !old.is_empty() || !new.is_empty() {
        // Without the Machine API's objects, those of Cluster API are all that stands for the machines.
        let has_machine_api = !plan.is_for_a_management_cluster()
            && plan.sets.iter().any(|set| set.is_of_the_machine_api());
        let view = if has_machine_api { View::MachineApi } else { View::Both };
        let cluster = &cluster::Cluster::of_plan(plan, view);
        let sides =
            Sides { old: old_side, new: PlanSide { plan, cluster, sources }, has_machine_api };
        comparison = Comparison::new(sides.changes(old, new), &sides);
    }
    let sets = name_sets(&plan.sets);
    comparison.scope = Some(format!(
        "Compared: {sets} in {place}. Settings that reach no manifest, such as VIPs, were not."
    ));
    comparison
}

impl Workspace<'_> {
    pub fn review(&self, inputs: &[PathBuf], other: Other<'_>, progress: Progress<'_>) -> Review {
        let mut review =
            Review { diff: Diff::default(), inputs: Vec::new(), unreadable: Vec::new() };
        let mut inputs = inputs.to_vec();
        let mut base = None;
        if let Other::Base { files, given } = other {
            let base = base.insert(Base::new(Workspace::new(files, self.choices.clone()), given));
            // A folder that has lost all its clusters is no mistake.
            inputs.retain(|input| self.is_cluster(input) || !base.has_cluster_within(input));
        }

        let mut clusters = self.fleet(&inputs, Purpose::Reading, &|| {});
        let mut fleet = FleetDrift::default();
        if let Other::RunningFleet(saved) = other {
            fleet = self.fleet_drift(&mut clusters, saved);
            review.diff.unmatched = std::mem::take(&mut fleet.unmatched);
            review.unreadable = std::mem::take(&mut fleet.unreadable);
        }
        let pairs = match &base {
            Some(base) => {
                let Pairing { pairs, removed } = base.pair_with(clusters);
                review.diff.removed = removed;
                pairs
            }
            None => clusters.into_iter().map(|cluster| (cluster, None)).collect(),
        };
        let outcomes = parallel::clusters(pairs, progress, |(mut cluster, old)| {
            // Two comparisons add findings. Any other may plan again, which would lose those there are.
            let adds_findings =
                matches!(other, Other::Output | Other::Running(_) | Other::RunningFleet(_));
            let earlier = (!adds_findings).then(|| cluster.diagnostics());
            let outcome = match (other, &base, old) {
                _ if cluster.plan().is_none() => Outcome::Compared(Err(Failure::Invalid)),
                (_, Some(base), Some(old)) => {
                    Outcome::Compared(Ok(base.compare(old, &mut cluster)))
                }
                (_, Some(_), None) => {
                    Outcome::New(WholeCluster::new(cluster.label.clone(), cluster.draft()))
                }
                (Other::Path(path), ..) => Outcome::Compared(self.with_path(&mut cluster, path)),
                (Other::Running(saved), ..) => Outcome::Compared(self.drift(&mut cluster, saved)),
                (Other::RunningFleet(_), ..) => Outcome::Compared(fleet.take(&mut cluster)),
                _ => Outcome::Compared(self.with_output(&mut cluster)),
            };
            let findings = earlier.unwrap_or_else(|| cluster.diagnostics());
            ReviewedInput { label: cluster.label, findings, outcome }
        });

        for ReviewedInput { label, findings, outcome } in outcomes {
            let mut failure = None;
            match outcome {
                Outcome::New(cluster) => review.diff.added.push(cluster),
                Outcome::Compared(Ok(comparison)) => review.diff.comparisons.push(comparison),
                Outcome::Compared(Err(why)) => {
                    review.diff.failed.push(label);
                    failure = Some(why);
                }
            }
            review.inputs.push((findings, failure));
        }
        review
    }

    fn with_output(&self, cluster: &mut LoadedCluster) -> Compared {
        self.check_installers_folder(cluster, Purpose::Validating);
        let lock = self.lock(cluster).map_err(Failure::Lock)?;
        if let Some(lock) = &lock {
            self.check_leftovers(cluster, lock, false);
        }
        let plan = cluster.plan().ok_or(Failure::Invalid)?;

        let mut report = Report::default();
        let Differing { old, new, notes } = self
            .differing(cluster, lock.as_ref(), &mut report)
            .ok_or_else(|| other_invalid(&report))?;
        let old_side =
            if cluster.output_state.is_some() { OldSide::Uninstalled } else { OldSide::Manifests };
        let mut comparison = compare_manifests(
            &old,
            &new,
            old_side,
            plan,
            &cluster.report.sources,
            "the output folder",
        );
        (comparison.input, comparison.notes) = (cluster.label.clone(), notes);
        if !comparison.has_changes() && !new.is_empty() {
            let files = words::count(new.len(), "file");
            comparison.notes.push(format!(
                "Writing the manifests would change only the form or name of {files}."
            ));
        }
        Ok(comparison)
    }

    fn with_path(&self, cluster: &mut LoadedCluster, path: &Path) -> Compared {
        let (mut report, mut notes) = (Report::default(), Vec::new());
        let is_folder = self.files.is_folder(path);
        let mut found = Vec::new();
        if is_folder {
            found = self
                .objects_below(path, &mut notes, &mut report)
                .ok_or_else(|| other_invalid(&report))?;
        }
        let has_config = [CONFIG_NAME, project::FILE_NAME].iter().any(|name| self.has(path, name))
            || found.is_empty() && self.has(path, state::FILE_NAME);

        let mut comparison = if !is_folder || has_config {
            let other = self.load(&Target::of(self.files, path), |settings| {
                // A lone file, say from `git show`, differs from the input only in what it holds.
                if !is_folder && settings.project.is_none() {
                    let output =
                        std::mem::replace(settings, cluster.settings.without_places()).output;
                    settings.output = output;
                    if cluster.settings.project.is_some() {
                        notes.push(SHARED_OPTIONS.to_owned());
                    }
                }
                as_other_side(settings);
            });
            match other.plan() {
                None if !found.is_empty() => {
                    notes.push(
                        "The config beside those manifests has errors, and was left out."
                            .to_owned(),
                    );
                    self.with_manifests(cluster, found)?
                }
                _ => configs::against(cluster, other, &self.choices, found)?,
            }
        } else if found.is_empty() {
            let problem = Problem::new(
                Code::NotComparable,
                "this folder holds no manifests of capvgen's kinds, and no config",
                "give the folder that they were written into",
            );
            report.push_for_file(&self.files.name(path), problem);
            return Err(other_invalid(&report));
        } else {
            self.with_manifests(cluster, found)?
        };
        comparison.notes.extend(notes);
        Ok(comparison)
    }

    fn with_manifests(&self, cluster: &mut LoadedCluster, found: Vec<Manifest>) -> Compared {
        let ours = cluster.plan().ok_or(Failure::Invalid)?.infra_id.clone();
        let theirs =
            found.iter().find_map(|manifest| manifest.header.infra_id()).unwrap_or(ours.clone());
        if theirs != ours {
            // Planning again under their ID sets it aside exactly; replacing it in text would not.
            cluster.replan(&theirs, cluster.options.beside_installer);
        }
        let plan = cluster.plan().ok_or_else(|| other_invalid(&cluster.report))?;
        let covered = found.into_iter().filter(|manifest| is_covered(manifest, plan, &plan.sets));
        let old = Vec::from_iter(covered.map(Member::of_manifest));
        let new = Vec::from_iter(
            render::manifests(plan, &plan.sets).iter().map(manifest_of).map(Member::of_manifest),
        );

        let mut comparison = compare_manifests(
            &old,
            &new,
            OldSide::Manifests,
            plan,
            &cluster.report.sources,
            "that folder",
        );
        (comparison.input, comparison.infra_id) =
            (cluster.label.clone(), IdChange::between(&theirs, &ours));
        comparison.rename(&theirs, &ours);
        Ok(comparison)
    }
}
