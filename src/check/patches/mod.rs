//! The rules for `patch`: it must fit its object, and leave to each key what that key says.

mod keys;
mod shape;

use std::collections::HashSet;

use self::keys::Guard;
use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::{Kind, Role};
use crate::plan::labels::{cluster_labels, in_set, machine_labels, role_labels};

pub fn patches_fit_their_objects(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    for (source, pool) in subject.pools().filter(|(_, pool)| !pool.is_made_by_user()) {
        let Some(file) = source.file else { continue };
        if let Some(patch) = file.patch.get() {
            match pool.role {
                Role::Compute if pool.is_static => shape::check(patch, Kind::Machine, report),
                Role::Compute => shape::check(patch, Kind::MachineSet, report),
                _ if plan.control_plane_set.is_present() => {
                    shape::check(patch, Kind::ControlPlaneMachineSet, report);
                    let labels = [role_labels(plan, pool), machine_labels(plan, pool)];
                    shape::check_selector(&[patch], Kind::ControlPlaneMachineSet, labels, report);
                }
                _ => {
                    let message = "the patch of `master` is on its ControlPlaneMachineSet, and the cluster has none";
                    let help = "to patch a Machine, give its entry of `hosts` a `patch`";
                    report.add(Code::InvalidPatch, patch.place, message, help);
                }
            }
        }
        for patch in pool.machines.iter().filter_map(|machine| machine.patch.as_deref()) {
            if pool.has_named_machines() {
                shape::check(patch, Kind::Machine, report);
            }
        }
        for set in &pool.machine_sets {
            if let Some(patch) = &set.patch {
                shape::check(patch, Kind::MachineSet, report);
            }
            let labels = [cluster_labels(plan), machine_labels(plan, pool)];
            let (patches, labels) =
                (pool.patches_of_set(set), labels.map(|labels| in_set(set, labels)));
            shape::check_selector(&patches, Kind::MachineSet, labels, report);
        }
    }
}

pub fn patches_leave_the_keys_alone(subject: &Subject<'_>, report: &mut Report) {
    let (plan, mut reported) = (subject.plan, HashSet::new());
    for pool in plan.pools().filter(|pool| !pool.is_made_by_user()) {
        let mut guard = Guard { plan, pool, reported: &mut reported, report };
        for set in &pool.machine_sets {
            for patch in pool.patches_of_set(set) {
                guard.machine_set(patch, set);
            }
        }
        if let Some(patch) = &pool.patch
            && pool.role == Role::ControlPlane
            && plan.control_plane_set.is_present()
        {
            guard.control_plane_set(patch);
        }
        if !pool.has_named_machines() {
            continue;
        }
        for machine in &pool.machines {
            // What a control-plane Machine takes from its set's patch was checked with the set.
            if let (Some(patch), Role::Compute) = (&pool.machine_patch, pool.role) {
                guard.machine(patch, machine);
            }
            if let Some(patch) = &machine.patch {
                guard.machine(patch, machine);
            }
        }
    }
}
