//! What an adoption learns from a draft of its files: patches, errors to allow, and objects to leave out.

use std::collections::{HashMap, HashSet};

use super::Adoption;
use crate::diagnostic::{Code, Shown, Step, words};
use crate::import::proof::{self, Attempt, Blame, Progress};
use crate::import::survey::MOST_NAMED;
use crate::import::unmanaged::Reason;
use crate::import::zones::Origin;
use crate::import::{control_plane, original, patch, recorded};
use crate::input::config::FILE_NAME as CONFIG;
use crate::model::{Kind, Role, names};
use crate::plan::Plan;
use crate::render::machine_api;

impl Adoption<'_> {
    /// Learns from the last files: first the patches, then what their errors ask for, and last what
    /// they do not give back.
    pub fn revise(&mut self, attempt: &Attempt<'_>) -> Progress {
        let mut failures = HashMap::new();
        if !self.is_proven {
            let outcome = proof::compare(&mut self.survey.candidates, attempt);
            let is_set_patched =
                attempt.plan.is_some_and(|plan| self.patch_control_plane_set(plan));
            if is_set_patched || outcome.has_new_patches {
                return Progress::Changed;
            }
            failures = outcome.failures;
        }
        if self.correct(attempt) {
            return Progress::Changed;
        } else if self.is_proven {
            return Progress::Settled;
        } else if !failures.is_empty() {
            self.survey.leave_out(failures);
            return Progress::Changed;
        }
        self.is_proven = true;
        let has_unplanned = attempt.plan.is_some_and(|plan| self.leave_unplanned_idle_sets(plan));
        if has_unplanned || !self.survey.held_back.is_empty() {
            Progress::Changed
        } else {
            Progress::Settled
        }
    }

    /// Returns whether the set has been given a patch.
    fn patch_control_plane_set(&mut self, plan: &Plan) -> bool {
        let set = &mut self.control_plane;
        let (Some(original), None) = (&set.original, &set.patch) else { return false };
        let mut ours = original::essence(machine_api::control_plane_set_json(plan, &[]));
        control_plane::reduce(&mut ours, Kind::ControlPlaneMachineSet);
        let Some((ours, original)) = ours.as_object().zip(original.as_object()) else {
            return false;
        };
        !set.patch.insert(patch::between(ours, original)).is_empty()
    }

    /// A static pool plans the installer's empty sets too. Returns whether there is any other.
    fn leave_unplanned_idle_sets(&mut self, plan: &Plan) -> bool {
        let planned =
            plan.compute.iter().flat_map(|pool| &pool.machine_sets).map(|set| set.name.as_str());
        // `unmanaged` would also take a Machine that has the set's name.
        let spoken_for: HashSet<&str> =
            planned.chain(self.survey.candidates.iter().map(|found| found.name)).collect();
        let names = self.survey.idle_sets.iter().map(|set| set.name);
        let (planned, others): (Vec<&str>, Vec<&str>) =
            names.partition(|name| spoken_for.contains(name));
        if !planned.is_empty() {
            self.survey.notes.push(format!(
                "The installer's empty MachineSets stay out of `gitops`, since nothing would give their machines an address: {}.",
                words::some_of(planned, MOST_NAMED)
            ));
        }
        self.survey.unmanaged.extend(others.iter().map(|name| (*name, Reason::Idle)));
        !others.is_empty()
    }

    /// Allows each error, or leaves out what it is about. Returns whether that changed anything.
    fn correct(&mut self, attempt: &Attempt<'_>) -> bool {
        let (pools, mut refused) = (std::mem::take(&mut self.pools), HashMap::new());
        let (blame, mut is_changed) = (Blame::new(attempt, &pools), false);
        let mixed = attempt.warnings.iter().filter(|warning| warning.code == Code::MixedAddressing);
        for error in attempt.errors.iter().chain(mixed) {
            let (field, message) = (attempt.sources.path(error.place), &error.diagnostic.message);
            let is_in_config = error.diagnostic.location.file == CONFIG;
            if is_in_config && recorded::is_carried(&field) {
                if let Some(key) = self.recorded.leave_out(&field) {
                    self.survey.notes.push(format!("`{key}` is left out: {message}."));
                    is_changed = true;
                }
                continue;
            } else if error.can_be_allowed {
                is_changed |= self.allow(error, field.keys().last());
                continue;
            }
            let in_config = match field.steps() {
                [Step::Key(key), ..] if key == "compute" => pools
                    .iter()
                    .find(|pool| pool.name == names::WORKER)
                    .map(|pool| pool.members.clone()),
                [_, _, Step::Key(key), Step::Index(index), ..] if key == "failureDomains" => {
                    Some(self.candidates_in_invented_zone(*index))
                }
                _ => None,
            };
            let members = match blame.of(error) {
                _ if is_in_config => in_config.unwrap_or_default(),
                Some((pool, _)) if pool.name == names::MASTER => {
                    is_changed |= field.keys().any(|key| key == "patch")
                        && self.unpatch_control_plane(message);
                    continue;
                }
                found => found.map(|(_, members)| members.to_vec()).unwrap_or_default(),
            };
            for index in members {
                // A Node is in the files to be corrected by hand, since nothing else would tell of it.
                if self.survey.candidates.get(index).is_some_and(|found| found.kind().is_some()) {
                    refused.entry(index).or_insert_with(|| Reason::Refused(message.clone()));
                }
            }
        }
        is_changed |= !refused.is_empty();
        self.survey.leave_out(refused);
        is_changed
    }

    /// The candidates in a zone that was made up for compute machines alone.
    fn candidates_in_invented_zone(&self, index: usize) -> Vec<usize> {
        let Some(zone) = self.zones.get(index).filter(|zone| zone.origin == Origin::Machines)
        else {
            return Vec::new();
        };
        let inside = || {
            self.survey.candidates.iter().enumerate().filter(|(_, found)| found.zone == zone.name)
        };
        if inside().any(|(_, found)| found.role == Role::ControlPlane) {
            return Vec::new();
        }
        inside().map(|(index, _)| index).collect()
    }

    /// Returns whether the control plane had a patch.
    fn unpatch_control_plane(&mut self, message: &str) -> bool {
        let masters =
            self.survey.candidates.iter_mut().filter(|found| found.role == Role::ControlPlane);
        let patches =
            masters.map(|master| &mut master.patch).chain([&mut self.control_plane.patch]);
        let dropped = patches.filter_map(|patch| patch.replace(patch::Patch::new()));
        let had_one = dropped.filter(|patch| !patch.is_empty()).count() > 0;
        if had_one {
            self.survey.notes.push(format!(
                "The pool `master` has only what its keys can say, since {message}."
            ));
        }
        had_one
    }

    /// `key` is that of the field at fault. Returns whether the code was not allowed yet.
    fn allow(&mut self, error: &Shown, key: Option<&str>) -> bool {
        let reason = match (error.code, key) {
            (Code::InvalidInfrastructure, Some("template")) => {
                "the Machines name their template without its path, which only a new install needs"
            }
            (Code::SimilarPoolName, Some("unmanaged")) => {
                "an unmanaged object is named much like a pool"
            }
            _ => &error.diagnostic.message,
        };
        let is_new = !self.allowed.contains_key(error.code.name());
        self.allowed.entry(error.code.name()).or_insert_with(|| reason.to_owned());
        is_new
    }
}
