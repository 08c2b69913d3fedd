//! Advice, where a change is likely to do something else than its author meant.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::notes;
use crate::cluster::{Class, Field};
use crate::diagnostic::words;
use crate::diff::changes::{Change, MemberChange};
use crate::diff::comparison::Comparison;
use crate::diff::effect::Verb;
use crate::model::{Effect, Kind};

const SET_ALONE: &str = "Change only the ControlPlaneMachineSet. Never `oc apply` the masters' Machines: before a roll, that keeps it from starting, and after one it replaces them all at once.";
const INFRASTRUCTURE_TOO: &str = "New control-plane machines take their place from the failure domains of the cluster's Infrastructure object. Change it too, with `oc edit infrastructure cluster`, or they get the old values.";
const NODES_KEEP_THEM: &str = "No controller takes a label or a taint off a Node that exists, or changes a taint's value. The steps do, without a new VM.";
const SETS_KEEP_THEM: &str = "A MachineSet gives its labels and taints to new machines alone. The steps also bring its running Nodes into line, unless a NoExecute taint is added.";
const AUTOSCALER_GOES: &str = "Delete the MachineAutoscaler before the set gets its `replicas`. If it has taken the set beyond that number, the rest are deleted.";
const OUTSIDE_BOUNDS: &str =
    "An autoscaler does not move a set into its new bounds. The steps do, if it is outside them.";
const LAGGING: &str = "A MachineSet gives a new size to new machines alone. To replace the old ones too, use `diff --replace-lagging`.";

/// What to say before the entries.
pub fn before(comparison: &Comparison) -> Vec<String> {
    let mut hints = Vec::new();
    if let Some(id) = &comparison.infra_id {
        hints.push(format!("The infra ID differs, {} to {}; that is set aside.", id.old, id.new));
    }
    hints
}

/// What to say after the entries.
pub fn after(comparison: &Comparison) -> Vec<String> {
    let (subjects, mut hints) = (&comparison.subjects, Vec::from_iter(notes::of(comparison)));
    if !comparison.is_drift {
        let mut pools: IndexMap<&str, Vec<&MemberChange>> = IndexMap::new();
        for member in subjects {
            pools.entry(&member.subject.pool).or_default().push(member);
        }
        for (pool, members) in &pools {
            hints.extend(shifted_addresses(pool, members));
            hints.extend(name_in_another_zone(pool, members));
        }
        hints.extend(unmanaged(subjects));
    }

    let changes_of = |class: Class| {
        let members = subjects.iter().filter(move |member| member.subject.class == class);
        members.flat_map(|member| &member.changes)
    };
    let rolls = |change: &Change| change.effect == Effect::RollsControlPlane;
    let changes_a_master = comparison.objects.iter().any(|object| {
        object.key.kind() == Some(Kind::Machine)
            && object.changes.iter().any(|change| change.effect == Effect::NewVm)
    });
    if changes_a_master && changes_of(Class::ControlPlaneSet).any(rolls) {
        hints.push(SET_ALONE.to_owned());
    }
    let stays_in_its_zone =
        subjects.iter().filter(|member| member.change_of(&Field::Zone).is_none());
    let mut of_such_machines = stays_in_its_zone.flat_map(|member| &member.changes);
    if of_such_machines.any(|change| rolls(change) && change.field.is_placement()) {
        hints.push(INFRASTRUCTURE_TOO.to_owned());
    }
    let stays_on_nodes = |change: &Change| {
        matches!(change.field, Field::NodeLabel | Field::Taint)
            && matches!(change.effect, Effect::NewMachinesOnly | Effect::InstallOnly)
    };
    let mut machines = subjects
        .iter()
        .filter(|member| member.subject.class == Class::Machine && member.needs_work());
    if machines.any(|machine| machine.changes.iter().any(stays_on_nodes)) {
        hints.push(NODES_KEEP_THEM.to_owned());
    }
    let mut sets = subjects
        .iter()
        .filter(|member| member.subject.class == Class::MachineSet && !member.is_empty_set);
    if sets.clone().any(|set| set.changes.iter().any(stays_on_nodes)) {
        hints.push(SETS_KEEP_THEM.to_owned());
    }
    let is_resized = |change: &Change| {
        matches!(
            change.field,
            Field::Cpus | Field::CoresPerSocket | Field::Memory | Field::Disk | Field::DataDisk
        ) && change.effect == Effect::NewMachinesOnly
    };
    // The steps say so themselves.
    if comparison.procedure.is_none() && sets.any(|set| set.changes.iter().any(is_resized)) {
        hints.push(LAGGING.to_owned());
    }
    let bounds = || changes_of(Class::MachineSet).map(|change| (&change.field, change.numbers()));
    if !comparison.is_drift
        && bounds().any(|bound| matches!(bound, (Field::MaxReplicas, [Some(_), None])))
    {
        hints.push(AUTOSCALER_GOES.to_owned());
    }
    if bounds().any(|bound| match bound {
        (Field::MinReplicas, [Some(old), Some(new)]) => new > old,
        (Field::MaxReplicas, [Some(old), Some(new)]) => new < old,
        _ => false,
    }) {
        hints.push(OUTSIDE_BOUNDS.to_owned());
    }
    hints
}

fn unmanaged(subjects: &[MemberChange]) -> Option<String> {
    let unmanaged =
        subjects.iter().filter(|member| member.is_unmanaged && member.effect < Effect::InPlace);
    let names = words::some_of(unmanaged.map(|member| &member.subject.name), 5);
    (!names.is_empty()).then(|| {
        format!("These are `unmanaged`, so `gitops` does not carry their changes to the cluster: {names}.")
    })
}

/// The old and the new text of each address of a machine that changes.
fn address_changes(member: &MemberChange) -> impl Iterator<Item = [Option<&str>; 2]> {
    member
        .changes
        .iter()
        .filter(|change| change.field == Field::Address)
        .map(|change| change.texts())
}

/// A machine that is taken out of the middle of `hosts` hands its number, and each after it, to the next.
fn shifted_addresses(pool: &str, members: &[&MemberChange]) -> Option<String> {
    let removed =
        Vec::from_iter(members.iter().filter(|member| {
            member.verb == Verb::Removed && member.subject.class == Class::Machine
        }));
    if removed.is_empty() {
        return None;
    }
    let mut freed: HashSet<&str> = members
        .iter()
        .flat_map(|member| address_changes(member))
        .filter_map(|[old, _]| old)
        .collect();
    freed.extend(removed.iter().flat_map(|member| &member.outline.addresses).map(String::as_str));

    let takes_a_freed_one = |member: &&&MemberChange| {
        address_changes(member).any(|[_, new]| new.is_some_and(|new| freed.contains(new)))
    };
    let number = members.iter().find(takes_a_freed_one)?.subject.number?;
    Some(format!(
        "The addresses of `{pool}` shift by one place. To remove machine {number} and leave the others as they are, add {number} to the pool's `retired`."
    ))
}

/// Sets are named by their position, so one that is dropped hands its name to the next zone.
fn name_in_another_zone(pool: &str, members: &[&MemberChange]) -> Option<String> {
    let mut sets = members
        .iter()
        .filter(|member| member.subject.class == Class::MachineSet && !member.is_empty_set);
    let has_fewer = sets.clone().any(|set| set.verb == Verb::Removed);
    let moved = sets.find(|set| {
        let mut placement = set.changes.iter().filter(|change| change.field.is_placement());
        match set.change_of(&Field::Zone) {
            // A zone that is only renamed changes no more than its default template.
            Some(_) => {
                placement.clone().next().is_none()
                    || placement.any(|change| change.field != Field::Template)
            }
            // Manifests do not name their zone.
            None => has_fewer && !set.key.is_planned() && placement.next().is_some(),
        }
    })?;
    Some(format!(
        "The name {} passes to another zone, and its machines stay where they are. `generate` refuses to write that into `gitops`. To move the machines, take no step yet: in a pool file, give `{pool}` the key `machineSets` in the place of its zones and count, with each old name in the zone that it has, and a new name for a new zone.",
        moved.subject.name
    ))
}
