//! What is lost when Cluster API alone makes the machines.

use super::Subject;
use crate::diagnostic::{Code, Place, Policy, Report};
use crate::model::{Role, Set, names};
use crate::plan::{Extra, Plan, Pool};

/// Returns the pools that are written for Cluster API, and for no Machine API that will run.
fn cluster_api_pools(plan: &Plan) -> impl Iterator<Item = &Pool> {
    plan.pools().filter(move |pool| {
        // A management cluster never applies the installer's Machine API objects.
        let is_in_machine_api = plan.sets.contains(&Set::MachineApi) && plan.namespace.is_none();
        let is_in_gitops = plan.sets.contains(&Set::Gitops)
            && pool.role == Role::Compute
            && !plan.unmanaged.contains_key(&pool.name);
        let is_written = !pool.machines.is_empty() && pool.cluster_api_set(&plan.sets).is_some();
        // The installer applies none of these objects for a pool that the user makes.
        let is_applied = !pool.is_made_by_user() || plan.is_for_a_management_cluster();
        is_written && is_applied && !is_in_machine_api && !is_in_gitops
    })
}

/// These rules are for a run that writes the manifests or answers for them. A plan or an export of
/// the same pool loses nothing.
pub fn manifests_carry_the_pools(plan: &Plan, report: &mut Report) {
    labels_and_taints_are_carried(plan, report);
    user_data_is_carried(plan, report);
    keys_of_the_machine_api_are_carried(plan, report);
    autoscaling_is_carried(plan, report);
}

fn keys_of_the_machine_api_are_carried(plan: &Plan, report: &mut Report) {
    let losses = [
        (Extra::Patch, Code::DroppedPatch),
        (Extra::AddressPools, Code::DroppedAddressPools),
        // Without MachineSets nothing is scaled down, so the machines are just as they were meant.
        (Extra::DeletePolicy, Code::IgnoredField),
    ];
    for pool in cluster_api_pools(plan) {
        for (extra, code) in losses {
            let Some(place) = pool.extra(extra) else { continue };
            let message = format!(
                "only Cluster API machines are written for `{}`, and they cannot carry {}",
                pool.name,
                extra.noun()
            );
            let help = "include the set `machine-api`, or for a compute pool `gitops`";
            report.add(code, place, message, help).unless_faulted([place]);
        }
    }
}

fn user_data_is_carried(plan: &Plan, report: &mut Report) {
    for pool in cluster_api_pools(plan) {
        if let Some(place) = pool.places.user_data
            && pool.user_data != names::user_data(pool.role)
        {
            let message = format!(
                "only Cluster API machines are written for `{}`, and they boot from the Secret `{}-{}`",
                pool.name,
                plan.infra_id,
                pool.role.ignition()
            );
            let help = "include the set `machine-api` or `gitops`, or remove `userDataSecret`";
            report.add(Code::DroppedUserData, place, message, help);
        }
    }
}

/// An autoscaler is applied once the cluster runs, and the pool works at its minimum until then.
fn autoscaling_is_carried(plan: &Plan, report: &mut Report) {
    // Bounds that are refused would make no autoscaler in any set.
    if plan.sets.contains(&Set::Gitops) || report.has_errors(&Policy::lenient()) {
        return;
    }
    for pool in &plan.compute {
        let is_written =
            plan.sets.contains(&Set::MachineApi) || pool.cluster_api_set(&plan.sets).is_some();
        if is_written && let Some(place) = pool.extra(Extra::Autoscaling) {
            let message =
                format!("no autoscaler is written, so `{}` stays at its minimum", pool.name);
            let help =
                "once the cluster runs, generate and apply the set `gitops`; or give `replicas`";
            report.add(Code::NoAutoscaler, place, message, help);
        }
    }
}

fn labels_and_taints_are_carried(plan: &Plan, report: &mut Report) {
    for pool in cluster_api_pools(plan) {
        let mut report_loss = |code: Code, place: Place, noun: &str, command: &str| {
            let message = format!(
                "only Cluster API machines are written for `{}`, and they cannot carry its {noun}",
                pool.name
            );
            let help = format!(
                "add `machine-api` to `include` in capvgen.yaml, as in `include: [machines, machine-api]`, or `gitops` if the cluster runs; or apply them with `{command}` once the nodes join"
            );
            report.add(code, place, message, help);
        };
        if let Some(place) = pool.places.labels
            && !pool.node.labels.is_empty()
        {
            report_loss(Code::DroppedLabels, place, "labels", "oc label");
        }
        if let Some(place) = pool.places.taints
            && !pool.node.taints.is_empty()
        {
            report_loss(Code::DroppedTaints, place, "taints", "oc adm taint");
        }
    }
}

/// The machines work without these settings, which are given to them in another way.
pub(super) fn day_two_settings_are_named(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    if !plan.is_for_a_management_cluster() {
        return;
    }
    if plan.namespace.is_some()
        && let Some((_, place)) = plan.disk_provisioning
    {
        let message = "no Cluster API object carries `diskType`: a clone takes its template's";
        report.add(Code::NotInClusterApi, place, message, "import the template with this type");
    }
    for pool in cluster_api_pools(plan) {
        let mut advise = |place, what: String, help: &str| {
            let message = format!("no Cluster API object carries {what}");
            report.add(Code::NotInClusterApi, place, message, help);
        };
        if let Some(place) = pool.places.machine_labels
            && !pool.node.machine_labels.is_empty()
        {
            let what = format!("the machine labels of `{}`", pool.name);
            advise(place, what, "apply them with `kubectl label`");
        }
        for zone in pool.used_zones().filter(|zone| !zone.tag_ids.is_empty()) {
            if plan.namespace.is_none() {
                let place = zone.places.tag_ids.unwrap_or(zone.place);
                advise(
                    place,
                    "these tags".to_owned(),
                    "set a `namespace`, under which they are written",
                );
            }
        }
    }
}
