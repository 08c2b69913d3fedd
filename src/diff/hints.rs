//! Advice, where a change is likely to do something else than its author meant.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::entries::{self, Subject};
use super::roster::Class;
use super::{Comparison, Effect, Verb, facts};
use crate::diagnostic::words;
use crate::model::Kind;

/// What to say before the entries.
pub fn before(comparison: &Comparison) -> Vec<String> {
    let set_aside = comparison
        .infra_id
        .iter()
        .map(|id| format!("The infra ID differs, {} to {}; that is set aside.", id.old, id.new));
    let direction = "The cluster differs from the plan. Each line goes from the first to the second: the cluster lacks what is added, and the plan lacks what is removed.";
    set_aside
        .chain((comparison.is_drift && comparison.differs()).then(|| direction.to_owned()))
        .collect()
}

/// What to say after them.
pub fn after(comparison: &Comparison) -> Vec<String> {
    let subjects = entries::subjects(&comparison.changes);
    let mut pools: IndexMap<&str, Vec<&Subject<'_>>> = IndexMap::new();
    for subject in &subjects {
        pools.entry(&subject.about.pool).or_default().push(subject);
    }
    let mut hints = Vec::new();
    for (pool, all) in pools.iter().filter(|_| !comparison.is_drift) {
        hints.extend([shifted_addresses(pool, all), passed_name(pool, all)].into_iter().flatten());
    }

    let unmanaged =
        subjects.iter().filter(|it| it.about.is_unmanaged && it.effect < Effect::InPlace);
    let unmanaged = Vec::from_iter(unmanaged.map(|it| &it.about.name));
    if !unmanaged.is_empty() && !comparison.is_drift {
        let names = words::some_of(unmanaged, 5);
        hints.push(format!("These are `unmanaged`, so `gitops` does not carry their changes to the cluster: {names}."));
    }

    let any = |kind: Kind, effect: Effect| {
        comparison
            .changes
            .iter()
            .any(|it| it.known_kind == Some(kind) && it.fields.iter().any(|it| it.effect == effect))
    };
    let loses_replicas = subjects
        .iter()
        .flat_map(|it| &it.facts)
        .any(|it| it.label == facts::REPLICAS && it.new.is_none());
    let general = [
        (
            any(Kind::ControlPlaneMachineSet, Effect::RollsControlPlane)
                && any(Kind::Machine, Effect::NewVm),
            "Apply the ControlPlaneMachineSet alone: if its Machines are changed too, nothing rolls and no VM changes.",
        ),
        (
            any(Kind::Machine, Effect::RollsControlPlane),
            "New control-plane machines take their place from the failure domains of the cluster's Infrastructure object. Change it too, with `oc edit infrastructure cluster`, or they get the old values.",
        ),
        (
            loses_replicas,
            "A MachineSet that was applied with `replicas` is reset to 1 when the field goes. First take it out of the last applied configuration, with `oc apply edit-last-applied`.",
        ),
    ];
    hints.extend(
        general.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint.to_owned()),
    );
    comparison.notes.iter().cloned().chain(hints).collect()
}

/// A machine that is taken out of the middle hands its number, and each after it, to the next.
fn shifted_addresses(pool: &str, all: &[&Subject<'_>]) -> Option<String> {
    fn moves<'a>(it: &&Subject<'a>) -> Vec<&'a facts::Fact> {
        it.facts.iter().copied().filter(|it| it.label == facts::ADDRESS).collect()
    }
    let mut freed: HashSet<&String> = all.iter().flat_map(|it| &it.about.old_addresses).collect();
    let is_shorter =
        all.iter().any(|it| it.verb == Verb::Removed && it.about.class == Class::Machine);
    freed.extend(all.iter().flat_map(moves).filter_map(|it| it.old.as_ref()));
    let mut shifted = all.iter().filter(|it| {
        moves(it).iter().any(|it| it.new.as_ref().is_some_and(|it| freed.contains(it)))
    });
    let number = shifted.next().filter(|_| is_shorter)?.about.number?;
    Some(format!(
        "The addresses of `{pool}` shift by one place. To remove machine {number} and leave the others as they are, add {number} to the pool's `retired`."
    ))
}

fn passed_name(pool: &str, all: &[&Subject<'_>]) -> Option<String> {
    let sets = || all.iter().filter(|it| it.about.class == Class::Set);
    // Without the old plan, a set's old zone is not known.
    let is_fewer = sets().any(|it| it.verb == Verb::Removed && it.about.zones == [None, None]);
    let is_moved =
        |label: &str| label == facts::ZONE || is_fewer && facts::PLACEMENT.contains(&label);
    let moved = sets().find(|it| it.facts.iter().any(|it| is_moved(&it.label)))?;
    Some(format!(
        "The name {} passes to another zone, and its machines stay where they are. To keep each set's name with its zone, list them as the `machineSets` of `{pool}`.",
        moved.about.name
    ))
}
