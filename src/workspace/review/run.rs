//! Compares each input with its output folder, a folder of manifests, another config, a base or
//! the running cluster.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::base::{Base, Pairing};
use super::compared::{Compared, Failure, as_other_side, other_invalid};
use super::configs;
use super::sides::{Differing, is_covered, is_written, manifest_of};
use crate::cluster::{self, Member, View};
use crate::diagnostic::{Code, Diagnostic, Problem, Report, tell_once};
use crate::diff::gate::{self, Fate};
use crate::diff::{
    Comparison, Diff, IdChange, Note, OldSide, PlanSide, ReviewOptions, Scope, Sides, WholeCluster,
};
use crate::input::installer::state;
use crate::input::project;
use crate::input::saved::Manifest;
use crate::model::{Guard, Set};
use crate::render;
use crate::workspace::load::settings::Settings;
use crate::workspace::load::target::{CONFIG_NAME, Target};
use crate::workspace::running::drift::FleetDrift;
use crate::workspace::{Files, LoadedCluster, Progress, Purpose, Workspace, parallel};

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
    is_layered: bool,
    outcome: Outcome,
    /// The `failOn` of both sides, so that a change cannot lift its own guard.
    fail_on: BTreeSet<Guard>,
}

enum Outcome {
    /// The base does not have the cluster.
    New(WholeCluster),
    Compared(Box<Compared>),
}

impl From<Compared> for Outcome {
    fn from(compared: Compared) -> Self {
        Self::Compared(Box::new(compared))
    }
}

/// Compares manifests on disk with those of a plan.
fn compare_manifests(
    [old, new]: [Vec<Member>; 2],
    is_installed: bool,
    loaded: &LoadedCluster,
    options: ReviewOptions,
    scope: fn(BTreeSet<Set>) -> Scope,
) -> Option<Comparison> {
    let (plan, sources) = (loaded.plan()?, &loaded.report.sources);
    let mut comparison = Comparison::default();
    if !old.is_empty() || !new.is_empty() {
        // Without the Machine API's objects, those of Cluster API are all that stands for the machines.
        let has_machine_api = !plan.is_for_a_management_cluster()
            && plan.sets.iter().any(|set| set.is_of_the_machine_api());
        let view = if has_machine_api { View::MachineApi } else { View::Both };
        let (before, mut cluster) =
            (cluster::Cluster::from_iter(old), cluster::PlannedCluster::of_plan(plan, view));
        if is_installed && has_machine_api && plan.has_control_plane_set() {
            cluster.keep_control_plane_zones(plan, &before);
        }
        let sides = Sides {
            old: if is_installed {
                OldSide::Manifests(&before)
            } else {
                OldSide::Uninstalled(&before)
            },
            new: PlanSide { plan, cluster: &cluster, sources },
            has_machine_api,
            sets: &plan.sets,
            options,
        };
        comparison = Comparison::new(sides.changes(before.members(), &new), &sides);
    }
    let unseen = plan.pools().filter(|pool| pool.most_machines() > 0 && !is_written(plan, pool));
    comparison.unseen_pools = unseen.map(|pool| pool.name.clone()).collect();
    comparison.scope = Some(scope(plan.sets.clone()));
    Some(comparison)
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
                for (cluster, fail_on) in removed {
                    review.diff.breaches.extend(gate::check(
                        &cluster.input,
                        Fate::Removed,
                        &self.guards(fail_on),
                    ));
                    review.diff.removed.push(cluster);
                }
                pairs
            }
            None => clusters.into_iter().map(|cluster| (cluster, None)).collect(),
        };
        let mut outcomes = parallel::clusters(pairs, progress, |(mut cluster, old)| {
            // Comparing with the output or a running cluster adds findings. Comparing with a path or a
            // base may plan again, which would lose those that there are.
            let adds_findings =
                matches!(other, Other::Output | Other::Running(_) | Other::RunningFleet(_));
            let earlier = (!adds_findings).then(|| cluster.diagnostics());
            let mut fail_on = cluster.settings.fail_on.clone();
            fail_on.extend(old.iter().flat_map(|old: &LoadedCluster| &old.settings.fail_on));
            if let Other::Path(path) = other {
                fail_on.extend(self.fail_on_at(path));
            }
            let outcome = match (other, &base, old) {
                _ if cluster.plan().is_none() => Outcome::from(Err(Failure::Invalid)),
                (_, Some(base), Some(old)) => Outcome::from(Ok(base.compare(old, &mut cluster))),
                (_, Some(_), None) => {
                    Outcome::New(WholeCluster::new(cluster.label.clone(), cluster.draft()))
                }
                (Other::Path(path), ..) => Outcome::from(self.with_path(&mut cluster, path)),
                (Other::Running(saved), ..) => Outcome::from(self.drift(&mut cluster, saved)),
                (Other::RunningFleet(_), ..) => Outcome::from(fleet.take(&mut cluster)),
                _ => Outcome::from(self.with_output(&mut cluster)),
            };
            let findings = earlier.unwrap_or_else(|| cluster.diagnostics());
            let is_layered = cluster.settings.is_layered();
            ReviewedInput { label: cluster.label, findings, is_layered, outcome, fail_on }
        });
        let layered = outcomes.iter_mut().filter(|input| input.is_layered);
        tell_once(layered.map(|input| &mut input.findings));

        for ReviewedInput { label, findings, outcome, fail_on, .. } in outcomes {
            let fate = match &outcome {
                Outcome::New(_) => Fate::Added,
                Outcome::Compared(compared) => match &**compared {
                    Ok(comparison) => Fate::Compared(comparison),
                    Err(_) => Fate::NotCompared,
                },
            };
            review.diff.breaches.extend(gate::check(&label, fate, &self.guards(fail_on)));
            let mut failure = None;
            match outcome {
                Outcome::New(cluster) => review.diff.added.push(cluster),
                Outcome::Compared(compared) => match *compared {
                    Ok(comparison) => review.diff.comparisons.push(comparison),
                    Err(why) => {
                        review.diff.failed.push(label);
                        failure = Some(why);
                    }
                },
            }
            review.inputs.push((findings, failure));
        }
        review.diff.has_steps = self.choices.review.with_steps;
        review
    }

    fn guards(&self, mut fail_on: BTreeSet<Guard>) -> BTreeSet<Guard> {
        fail_on.extend(&self.choices.fail_on);
        fail_on.retain(|guard| !self.choices.permit.contains(guard));
        fail_on
    }

    /// The guards of the other side hold even if that cannot be planned.
    fn fail_on_at(&self, path: &Path) -> BTreeSet<Guard> {
        Settings::new(self, &Target::of(self.files, path), &mut Report::default()).fail_on
    }

    fn with_output(&self, cluster: &mut LoadedCluster) -> Compared {
        cluster.check_manifests();
        self.check_installers_folder(cluster, Purpose::Validating);
        let lock = self.lock(cluster).map_err(Failure::Lock)?;
        if let Some(lock) = &lock {
            self.check_leftovers(cluster, lock, false);
        }
        cluster.plan().ok_or(Failure::Invalid)?;

        let mut report = Report::default();
        let Differing { old, new, notes } = self
            .differing(cluster, lock.as_ref(), &mut report)
            .ok_or_else(|| other_invalid(&report))?;
        let (is_installed, rewritten) = (cluster.output_state.is_none(), new.len());
        let mut comparison = compare_manifests(
            [old, new],
            is_installed,
            cluster,
            self.choices.review,
            Scope::OutputFolder,
        )
        .ok_or(Failure::Invalid)?;
        comparison.input.clone_from(&cluster.label);
        comparison.notes.extend(notes);
        if let Some(written) = lock.and_then(|lock| lock.control_plane)
            && let Some(planned) = cluster.draft().and_then(render::gitops::control_plane_digest)
        {
            comparison.note_control_plane(written != planned);
        }
        if !comparison.has_changes() && rewritten > 0 {
            comparison.notes.push(Note::OnlyForm(rewritten));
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
            // The bases would hide whatever they add to a flat config that the layers replaced.
            let is_flat_twin = !is_folder
                && !cluster.settings.config_bases.is_empty()
                && self.is_whole_config(path, cluster)
                && !self.is_whole_config(&cluster.source, cluster);
            let other = self.load(&Target::of(self.files, path), |settings| {
                // A lone file, say from `git show`, differs from the input only in what it holds.
                if !is_folder && settings.project.is_none() {
                    let output =
                        std::mem::replace(settings, cluster.settings.without_places()).output;
                    settings.output = output;
                    if cluster.settings.project.is_some() {
                        notes.push(Note::SharedOptions);
                    }
                }
                if is_flat_twin {
                    settings.config_bases.clear();
                } else if !is_folder
                    && settings.config_bases.iter().any(|(_, place)| place.is_none())
                {
                    notes.push(Note::SharedBases);
                }
                as_other_side(settings);
            });
            match other.plan() {
                None if !found.is_empty() => {
                    notes.push(Note::ConfigLeftOut);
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

    /// Whether a config needs no base. A stream can be read only once, so it is not tried.
    fn is_whole_config(&self, path: &Path, cluster: &LoadedCluster) -> bool {
        let alone = |settings: &mut Settings| {
            *settings = cluster.settings.without_places();
            settings.config_bases.clear();
            as_other_side(settings);
        };
        !self.files.is_stream(path) && self.load(&Target::alone(path), alone).plan().is_some()
    }

    fn with_manifests(&self, cluster: &mut LoadedCluster, found: Vec<Manifest>) -> Compared {
        cluster.check_manifests();
        let ours = cluster.plan().ok_or_else(|| other_invalid(&cluster.report))?.infra_id.clone();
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

        let mut comparison =
            compare_manifests([old, new], true, cluster, self.choices.review, Scope::OtherFolder)
                .ok_or(Failure::Invalid)?;
        (comparison.input, comparison.infra_id) =
            (cluster.label.clone(), IdChange::between(&theirs, &ours));
        comparison.rename(&theirs, &ours);
        Ok(comparison)
    }
}
