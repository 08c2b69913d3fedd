//! The steps for MachineSets and their autoscalers.

use std::collections::HashSet;

use serde_json::Value;

use super::builder::Builder;
use super::capacity::Hardware;
use super::step::{Action, Aspect, Doom, Expected, Goal, Lagging, Presence, Remark, Target, Task};
use super::{machine, patch};
use crate::cluster::{Class, Field};
use crate::diff::changes::Change;
use crate::diff::effect::Verb;
use crate::diff::work::{Maker, Planned, SetWork};
use crate::model::{Effect, Kind};
use crate::plan::MachineSet;
use crate::render::{gitops, machine_api};

type NewSet<'a> = Planned<'a, MachineSet>;

fn is_of_count(field: &Field) -> bool {
    matches!(field, Field::Replicas | Field::MinReplicas | Field::MaxReplicas)
}

fn target(set: &MachineSet) -> Target {
    Target::MachineSet(set.name.clone())
}

fn autoscaler_of(set: &MachineSet) -> Option<String> {
    set.max_replicas.is_some().then(|| set.autoscaler_name().to_owned())
}

/// Gives an autoscaler its bounds, which also ends its suspension.
fn apply_autoscaler(builder: &mut Builder<'_>, set: &MachineSet) -> Option<Action> {
    let object = gitops::autoscaler(builder.work.plan, set, set.max_replicas?);
    Some(Action::Apply(
        builder.manifest(Target::Autoscaler(set.autoscaler_name().to_owned()), &object),
    ))
}

/// Whether the cluster may lack the set. A static pool's sets are empty, and in no `gitops`.
fn may_be_absent(builder: &Builder<'_>, set: &SetWork<'_>) -> bool {
    builder.work.sides.old_pool(&set.change.subject.pool).is_some_and(|pool| pool.is_static)
}

/// No step keeps the empty sets that `gitops` leaves out up to date, so only their count is checked.
fn as_far_as_kept(builder: &Builder<'_>, set: &SetWork<'_>, expected: Expected) -> Expected {
    let sides = builder.work.sides;
    let old = sides.old_plan().zip(sides.old_pool(&set.change.subject.pool));
    let is_left_out = old.is_some_and(|(old, pool)| old.plan.leaves_out_sets_of(pool));
    expected.without(|aspect| is_left_out && aspect != Aspect::Replicas)
}

pub fn add_and_grow(builder: &mut Builder<'_>) {
    let replaced = builder.work.machines.iter().filter(|machine| machine.is_replaced());
    let with_laggards = HashSet::<&str>::from_iter(replaced.filter_map(|machine| {
        if let Maker::MachineSet(name) = machine.maker { Some(name) } else { None }
    }));
    for set in &builder.work.sets {
        if let Some(remark) = builder.why_left_alone(set.change) {
            builder.remark(remark);
            continue;
        }
        let Some(new) = set.new else { continue };
        if set.change.is_left_out {
            continue;
        }
        match set.change.verb {
            Verb::Changed if new.pool.is_static || !may_be_absent(builder, set) => {
                update(builder, set, new, with_laggards.contains(&*new.item.name))
            }
            _ if new.pool.is_static => {}
            _ => add(builder, set, new),
        }
    }
}

fn add(builder: &mut Builder<'_>, set: &SetWork<'_>, new: NewSet<'_>) {
    let (planned, mut object) =
        (new.item, gitops::machine_set(builder.work.plan, new.pool, new.item));
    let mut expected = Expected::added(target(planned), new.spec);
    // A pool that was static may have left an empty set of this name in the cluster.
    let namesake = set.old.filter(|old| old.name() == planned.name);
    if let Some(old) = namesake {
        expected.old = Expected::removed(target(planned), Some(&old.spec)).old;
        expected = as_far_as_kept(builder, set, expected);
    }
    builder.expect(if planned.max_replicas.is_some() {
        expected.without(|aspect| aspect == Aspect::Replicas)
    } else {
        expected
    });

    let mut actions = vec![Action::AwaitHealth { except: None, of_etcd: false }];
    // A set that states no `replicas` starts with one machine, whatever its autoscaler's minimum.
    if let (Some(Value::Object(spec)), Some(_), None) =
        (object.get_mut("spec"), planned.max_replicas, namesake)
    {
        spec.insert("replicas".to_owned(), planned.replicas.into());
        actions.push(Action::Create(builder.manifest(target(planned), &object)));
    } else {
        actions.push(Action::Apply(builder.manifest(target(planned), &object)));
    }
    actions.push(grow(planned));
    actions.extend(apply_autoscaler(builder, planned));
    builder.capacity.take(Hardware::of(new.spec).times(planned.replicas));
    builder.run(Goal::AddSet, &planned.name, actions);
}

fn grow(set: &MachineSet) -> Action {
    Action::Grow { set: set.name.clone(), replicas: set.replicas, autoscaler: autoscaler_of(set) }
}

/// The changes that make a set's machines lag it, and that no patch of those machines carries.
fn lagging_changes<'a>(set: &SetWork<'a>) -> impl Iterator<Item = &'a Change> + use<'a> {
    let evicts = set.change.changes.iter().any(patch::adds_no_execute);
    set.change.all_changes().filter(move |change| {
        let is_patched =
            change.field == Field::NodeLabel || change.field == Field::Taint && !evicts;
        let reaches_machines = matches!(change.effect, Effect::NewVm | Effect::NewMachinesOnly);
        reaches_machines
            && !is_patched
            && !is_of_count(&change.field)
            && change.field != Field::Zone
    })
}

fn is_replaced(set: &SetWork<'_>) -> bool {
    lagging_changes(set).any(|change| change.effect == Effect::NewVm)
}

fn update(builder: &mut Builder<'_>, set: &SetWork<'_>, new: NewSet<'_>, has_laggard: bool) {
    let (plan, planned, member) = (builder.work.plan, new.item, set.change);
    let object = if new.pool.is_static {
        machine_api::machine_set_json(plan, new.pool, planned, &new.pool.patches_of_set(planned))
    } else {
        gitops::machine_set(plan, new.pool, planned)
    };
    let is_optional = may_be_absent(builder, set);
    let is_autoscaled = planned.max_replicas.is_some() || set.old_autoscaler.is_some();
    let expected = Expected::changed(
        target(planned),
        [set.old.map(|old| &old.spec), Some(new.spec)],
        member.all_changes(),
    );
    let mut expected = expected.without(|aspect| is_autoscaled && aspect == Aspect::Replicas);
    if is_optional {
        expected.presence = Presence::Optional;
    }
    if is_replaced(set) {
        // A Machine that has the set's new values may still lag it in another.
        let is_told_apart = expected.tells_the_sides_apart(member) && !has_laggard;
        expected.doom = Some(if is_told_apart { Doom::UnlessMachineIsNew } else { Doom::Always });
    }
    builder.expect(expected);

    let mut actions = Vec::new();
    let new_autoscaler = autoscaler_of(planned);
    match set.old_autoscaler {
        Some(old) if new_autoscaler.is_none() && builder.work.sides.is_drift() => {
            builder.remark(Remark::Unplanned(format!("{} {old}", Kind::MachineAutoscaler.name())));
        }
        Some(old) if new_autoscaler.as_deref() != Some(old) && !builder.work.sides.is_drift() => {
            actions.push(Action::Delete(Target::Autoscaler(old.to_owned())));
        }
        _ => {}
    }
    if let Some(patch) = patch::merge_patch(Kind::MachineSet, &object, member.all_changes()) {
        actions.push(Action::Patch { target: target(planned), patch, is_optional });
    }
    if new_autoscaler.is_some() && set.old_autoscaler.is_none() {
        actions.push(Action::ForgetReplicas(builder.manifest(target(planned), &object)));
    }
    let is_of_autoscaler = |field: &Field| {
        matches!(field, Field::MinReplicas | Field::MaxReplicas | Field::AutoscalerName)
    };
    if member.all_changes().any(|change| is_of_autoscaler(&change.field)) {
        actions.extend(apply_autoscaler(builder, planned));
    }
    if !actions.is_empty() && !new.pool.is_static && has_machines(set) && is_replaced(set) {
        builder.recorded_sets.insert(planned.name.clone());
        actions.insert(0, Action::RecordMachines(planned.name.clone()));
    }
    builder.run(
        if is_optional { Goal::UpdateEmptySet } else { Goal::UpdateSet },
        &planned.name,
        actions,
    );
    if new.pool.is_static {
        return;
    }

    update_its_machines(builder, set, new, &object);
    let lacks_nodes = member.changes.iter().any(|change| change.is_of_node);
    if planned.replicas > set.old_replicas() || lacks_nodes {
        builder.capacity.take(
            Hardware::of(new.spec).times(planned.replicas.saturating_sub(set.old_replicas())),
        );
        let actions = [Action::AwaitHealth { except: None, of_etcd: false }, grow(planned)];
        let actions = actions.into_iter().chain(apply_autoscaler(builder, planned)).collect();
        builder.run(Goal::GrowSet, &planned.name, actions);
    }
}

/// Labels and taints reach the machines that a set has without new VMs. A NoExecute taint would
/// evict their pods, which the review does not tell, so it is left to new machines.
fn update_its_machines(
    builder: &mut Builder<'_>,
    set: &SetWork<'_>,
    new: NewSet<'_>,
    object: &Value,
) {
    let evicts = set.change.changes.iter().any(patch::adds_no_execute);
    let is_carried = |change: &&Change| {
        change.field == Field::NodeLabel || change.field == Field::Taint && !evicts
    };
    let changes = Vec::from_iter(set.change.changes.iter().filter(is_carried));
    // A set's template has the shape of a Machine.
    let Some(template) = object.get("spec").and_then(|spec| spec.get("template")) else { return };
    let patch = patch::merge_patch(Kind::Machine, template, changes.iter().copied());
    let edits = patch::node_edits(changes, new.spec);
    if !edits.is_empty() && has_machines(set) {
        let action = Action::EditMachines { target: target(new.item), patch, edits };
        builder.run(Goal::UpdateMachinesOfSet, &new.item.name, vec![action]);
    }
}

fn has_machines(set: &SetWork<'_>) -> bool {
    set.old_replicas() > 0 || set.old_autoscaler.is_some()
}

pub fn shrink_and_replace(builder: &mut Builder<'_>) {
    let work = builder.work;
    let sets = Vec::from_iter(work.sets.iter().filter(|set| work.may_touch(set.change)));
    for set in &sets {
        match set.new {
            Some(new) if set.change.verb == Verb::Changed => shrink(builder, set, new),
            _ if set.change.verb == Verb::Added => {}
            _ => remove(builder, set),
        }
    }
    for set in sets.iter().filter(|set| set.change.verb == Verb::Changed) {
        if let Some(new) = set.new.filter(|new| !new.pool.is_static && has_machines(set)) {
            replace_lagging(builder, set, new);
        }
    }
    replace_single_machines(builder);
}

fn old_hardware(set: &SetWork<'_>) -> Hardware {
    set.old.map(|old| Hardware::of(&old.spec)).unwrap_or_default()
}

fn shrink(builder: &mut Builder<'_>, set: &SetWork<'_>, new: NewSet<'_>) {
    let planned = new.item;
    let most = planned.max_replicas.unwrap_or(planned.replicas);
    let is_drift = builder.work.sides.is_drift();
    // Files do not say how far an autoscaler has taken the set, so it may be at its old maximum.
    let old_most = set.change.change_of(&Field::MaxReplicas).and_then(|change| change.numbers()[0]);
    let may_have =
        if is_drift { set.old_replicas() } else { old_most.unwrap_or(set.old_replicas()) };
    let has_unplanned_autoscaler =
        is_drift && set.old_autoscaler.is_some() && planned.max_replicas.is_none();
    if most >= may_have || has_unplanned_autoscaler {
        return;
    }
    if set.change.effect != Effect::DeletesVm {
        builder.manual(Task::TrimSet { set: planned.name.clone(), replicas: most });
    } else {
        builder.capacity.free(old_hardware(set).times(set.old_replicas().saturating_sub(most)));
        let action = Action::Shrink {
            set: planned.name.clone(),
            replicas: most,
            autoscaler: autoscaler_of(planned),
        };
        let actions = [action].into_iter().chain(apply_autoscaler(builder, planned)).collect();
        builder.run(Goal::ShrinkSet, &planned.name, actions);
    }
}

/// The set is emptied first, since deleting it would take all its machines at once.
fn remove(builder: &mut Builder<'_>, set: &SetWork<'_>) {
    let Some(old) = set.old else { return };
    let target = Target::MachineSet(old.name().to_owned());
    let expected = as_far_as_kept(builder, set, Expected::removed(target.clone(), Some(&old.spec)));
    builder.expect(
        expected.without(|aspect| aspect == Aspect::Replicas && set.old_autoscaler.is_some()),
    );
    builder.capacity.free(old_hardware(set).times(set.old_replicas()));

    // A set that is renamed may hand its autoscaler's name on.
    let kept = set.new.and_then(|new| autoscaler_of(new.item));
    let autoscaler = set.old_autoscaler.filter(|name| kept.as_deref() != Some(name));
    let mut actions =
        Vec::from_iter(autoscaler.map(|name| Action::Delete(Target::Autoscaler(name.to_owned()))));
    actions.push(Action::Shrink { set: old.name().to_owned(), replicas: 0, autoscaler: None });
    actions.push(Action::Delete(target));
    builder.run(Goal::RemoveSet, old.name(), actions);
}

fn replace_lagging(builder: &mut Builder<'_>, set: &SetWork<'_>, new: NewSet<'_>) {
    let planned = new.item;
    let kept = set.old_replicas().min(planned.max_replicas.unwrap_or(planned.replicas));
    if is_replaced(set) {
        builder.capacity.replace(old_hardware(set), Hardware::of(new.spec), kept);
        let is_recorded = builder.recorded_sets.contains(&planned.name);
        let action = Action::ReplaceInSet {
            set: planned.name.clone(),
            machines: if is_recorded { Lagging::Recorded } else { Lagging::All },
            autoscaler: autoscaler_of(planned),
        };
        let actions = [action].into_iter().chain(apply_autoscaler(builder, planned)).collect();
        builder.run(Goal::ReplaceLagging, &planned.name, actions);
    } else if lagging_changes(set).next().is_some() && (kept > 0 || set.old_autoscaler.is_some()) {
        builder.remark(Remark::Lagging(planned.name.clone()));
    }
}

/// Replaces the machines of sets that a running cluster shows to be wrong, one by one.
fn replace_single_machines(builder: &mut Builder<'_>) {
    let work = builder.work;
    let is_replaced_whole = |name: &str| {
        work.sets.iter().any(|set| set.change.subject.name == name && is_replaced(set))
    };
    for single in work.machines.iter().filter(|single| single.is_replaced()) {
        let Maker::MachineSet(name) = single.maker else { continue };
        let planned =
            work.plan.pools().flat_map(|pool| &pool.machine_sets).find(|set| set.name == name);
        let (Some(planned), true) =
            (planned, work.may_touch(single.change) && !is_replaced_whole(name))
        else {
            continue;
        };
        let target = machine::target_of(single);
        builder.expect(Expected { doom: Some(Doom::Always), ..Expected::removed(target, None) });
        let spec = work
            .sides
            .new
            .cluster
            .planned(Class::MachineSet, name)
            .map(|set| Hardware::of(&set.spec));
        builder.capacity.replace(machine::old_hardware(single), spec.unwrap_or_default(), 1);
        let action = Action::ReplaceInSet {
            set: name.to_owned(),
            machines: Lagging::One(single.name().to_owned()),
            autoscaler: autoscaler_of(planned),
        };
        let actions = [action].into_iter().chain(apply_autoscaler(builder, planned)).collect();
        builder.run(Goal::ReplaceMachine, single.name(), actions);
    }
}
