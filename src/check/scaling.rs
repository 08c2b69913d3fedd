//! What counts a pool's machines: `retired`, `autoscaling` and `machineSets`.

use indexmap::IndexMap;

use super::{Repeat, Subject, repeats, require};
use crate::diagnostic::{Code, Report, words};
use crate::input::Block;
use crate::input::pool::Autoscaling;
use crate::model::{Role, Set};
use crate::plan::Extra;

pub fn numbers_are_retired_once(subject: &Subject<'_>, report: &mut Report) {
    for pool in &subject.input.pools {
        for Repeat { key: number, place, first } in repeats(pool.retired.placed()) {
            let message = format!("the number {number} is retired twice");
            report
                .add(Code::DuplicateName, place, message, "list it once")
                .related(first, "first here");
        }
    }
}

pub fn a_replacement_keeps_the_control_plane_spread(subject: &Subject<'_>, report: &mut Report) {
    let pool = &subject.plan.control_plane;
    let Some(place) = pool.extra(Extra::Retired) else { return };
    let mut counts: IndexMap<&str, usize> =
        pool.zones.iter().map(|zone| (&*zone.name, 0)).collect();
    for machine in &pool.machines {
        *counts.entry(&machine.zone.name).or_default() += 1;
    }
    if let Some((crowded, most)) = counts.iter().max_by_key(|(_, count)| *count)
        && let Some((spare, least)) = counts.iter().min_by_key(|(_, count)| *count)
        && most - least > 1
    {
        let message = format!(
            "this leaves {most} control-plane machines in `{crowded}`, and {least} in `{spare}`"
        );
        // A replacement that is not pinned takes its zone in turn, so nobody chose the crowding.
        let by_turn = pool.machines.iter().find(|machine| {
            let is_replacement = machine.number >= pool.replicas.value;
            is_replacement && !machine.is_pinned() && machine.zone.name == *crowded
        });
        let pin = format!("pin the new machine with `failureDomain: {spare}` in `hosts`");
        let (code, help) = match by_turn {
            Some(new) => (
                Code::UnpinnedReplacement,
                format!(
                    "add {} to `retired` too, so that the next number takes the next zone; or {pin}",
                    new.number
                ),
            ),
            None => (Code::UnevenControlPlane, pin),
        };
        report.add(code, place, message, help);
    }
}

/// `sets` is the number of MachineSets that share the bounds.
fn check_bounds(block: &Block<Autoscaling>, sets: usize, report: &mut Report) {
    let (least, most) = (&block.min_replicas, &block.max_replicas);
    match (least.get(), most.get()) {
        _ if least.is_absent() || most.is_absent() => {
            let place = if most.is_absent() { most.place } else { least.place };
            let message = "`autoscaling` needs both `minReplicas` and `maxReplicas`";
            report.add(Code::InvalidAutoscaling, place, message, "give both");
        }
        (Some(min), Some(max)) if max < min => {
            let message =
                format!("`maxReplicas` is {max}, which is less than `minReplicas`, {min}");
            let help = "swap them, or raise the maximum";
            report.add(Code::InvalidAutoscaling, most.place, message, help);
        }
        (_, Some(max)) if *max < sets as u64 => {
            let sharing = words::count(sets, "MachineSet");
            let message = format!("`maxReplicas` is {max}, for {sharing}; each needs at least 1");
            let help =
                format!("use {sets} or more{}", if sets > 1 { ", or fewer `zones`" } else { "" });
            report.add(Code::InvalidAutoscaling, most.place, message, help);
        }
        _ => {}
    }
}

pub fn autoscaling_is_possible(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let Some(file) = source.file.filter(|file| file.autoscaling.is_given()) else { continue };
        let (message, help) = if pool.role == Role::ControlPlane {
            ("the control plane cannot autoscale", "remove it")
        } else if !file.replicas.is_absent() {
            ("this pool has both `replicas` and `autoscaling`", "keep one of them")
        } else if pool.is_static {
            (
                "machines with static addresses cannot autoscale: nothing would give a new one its address",
                "autoscale a pool of its own, with DHCP or `addressesFromPools`",
            )
        } else if !file.hosts.is_empty() {
            ("an autoscaler cannot make the machines that `hosts` lists", "keep one of them")
        } else {
            check_bounds(&file.autoscaling, pool.zones.len(), report);
            continue;
        };
        report.add(Code::InvalidAutoscaling, file.autoscaling.place, message, help);
    }
}

pub fn machine_sets_stand_alone(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let Some(file) = source.file.filter(|file| !file.machine_sets.is_empty()) else { continue };
        let (sets, zones) = (&file.machine_sets, &file.platform.vsphere.zones);
        let conflicts = [
            (pool.role == Role::ControlPlane).then_some((file.name.place, "the control plane")),
            file.replicas.is_given().then_some((file.replicas.place, "`replicas`")),
            file.autoscaling
                .is_given()
                .then_some((file.autoscaling.place, "the pool's own `autoscaling`")),
            (!zones.is_empty()).then_some((zones.place, "`zones`")),
            (!file.hosts.is_empty()).then_some((file.hosts.place, "`hosts`")),
            (!file.addresses.is_empty()).then_some((file.addresses.place, "`addresses`")),
            pool.is_static.then_some((subject.vsphere.hosts.place, "the config's `hosts`")),
        ];
        if let Some((other, what)) = conflicts.into_iter().flatten().next() {
            let message = format!("`machineSets` cannot go with {what}");
            let help = "each entry gives its own zone and count, of compute machines that use DHCP or `addressesFromPools`: keep one of the two";
            report
                .add(Code::ConflictingFields, sets.place, message, help)
                .related(other, "the other");
        }

        for set in sets.iter().filter(|set| set.is_given()) {
            if set.autoscaling.is_absent() {
                require(&set.replicas, "give `replicas`, or `autoscaling`", report);
            } else if set.replicas.is_given() {
                let message = "this set has both `replicas` and `autoscaling`";
                report.add(
                    Code::ConflictingFields,
                    set.autoscaling.place,
                    message,
                    "keep one of them",
                );
            } else {
                check_bounds(&set.autoscaling, 1, report);
            }
        }
    }
}

pub fn sets_choose_their_own_machines(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    for pool in plan.compute.iter().filter(|pool| pool.is_made_by_sets()) {
        let is_in_gitops = plan.sets.contains(&Set::Gitops)
            && pool.machine_sets.iter().any(|set| plan.manages(&pool.name, &set.name));
        let writes_sets = is_in_gitops || plan.sets.contains(&Set::MachineApi);
        if let Some(place) = pool.extra(Extra::Retired)
            && (writes_sets || pool.extra(Extra::MachineSets).is_some())
        {
            let message = format!(
                "the MachineSets of `{}` choose their own machines, and take no notice of `retired`",
                pool.name
            );
            let help = "remove `retired`; annotate the Machine that is to go with `machine.openshift.io/delete-machine=true`, and then lower `replicas`";
            let code = if writes_sets { Code::RetiredInSet } else { Code::ChosenBySet };
            report.add(code, place, message, help);
        }
        if let Some(place) = pool.extra(Extra::Names)
            && writes_sets
        {
            let message = format!("the MachineSets of `{}` name their own machines", pool.name);
            let help = "give the pool static addresses, or name the sets with `machineSets`";
            let is_named_elsewhere = pool.cluster_api_set(&plan.sets).is_some();
            let code = if is_named_elsewhere { Code::ChosenBySet } else { Code::DroppedNames };
            report.add(code, place, message, help);
        }
    }
}
