//! The steps for single machines: those that change in place, and the order of those whose VMs come and go.

use std::collections::HashMap;

use super::builder::Builder;
use super::capacity::Hardware;
use super::infrastructure::Edits;
use super::machine::{delete, target_of};
use super::order::{self, Move, Turn};
use super::step::{Action, Expected, Goal, Target, Task, Vm};
use super::{control_plane, patch, user};
use crate::diff::effect::Verb;
use crate::diff::work::{MachineWork, Maker};
use crate::model::Kind;
use crate::render::gitops;

pub fn update_in_place(builder: &mut Builder<'_>) {
    let work = builder.work;
    for machine in work.machines.iter().filter(|machine| !control_plane::is_surplus(work, machine))
    {
        if let Some(remark) = builder.why_left_alone(machine.change) {
            builder.remark(remark);
        } else if machine.change.verb == Verb::Changed && !machine.is_replaced() {
            match machine.maker {
                Maker::User => user::update(builder, machine),
                _ => update(builder, machine),
            }
        }
    }
}

fn update(builder: &mut Builder<'_>, machine: &MachineWork<'_>) {
    let (plan, target) = (builder.work.plan, target_of(machine));
    let old = machine.old.as_ref().and_then(|old| old.spec);
    let Some(spec) = machine.new.map(|new| new.spec).or(old) else { return };
    let is_controlled = machine.maker == Maker::ControlPlaneSet;
    // Under its set, a Machine whose provider's spec changes is replaced.
    let changes = Vec::from_iter(machine.change.all_changes().filter(|change| {
        let path = patch::path_of(Kind::Machine, change);
        !is_controlled || path.is_none_or(|path| path.keys().all(|key| key != "providerSpec"))
    }));
    let object = machine.new.map(|new| gitops::machine(plan, new.pool, new.item));
    let patch = object
        .and_then(|object| patch::merge_patch(Kind::Machine, &object, changes.iter().copied()));
    let edits = patch::node_edits(changes.iter().copied(), spec);
    if patch.is_some() || !edits.is_empty() {
        let expected = Expected::changed(target.clone(), [old, Some(spec)], changes);
        builder.expect(expected.without(|aspect| is_controlled && aspect.is_placement()));
        builder.run(
            Goal::UpdateMachine,
            machine.name(),
            vec![Action::EditMachines { target, patch, edits }],
        );
    }

    // The Machine API attaches tags, and never detaches one.
    let [tags, _] = patch::changed_tags(&machine.change.changes);
    if !tags.is_empty() && !is_controlled {
        builder.manual(Task::DetachTags { vm: Vm::new(plan, machine.name(), spec), tags });
    }
}

/// Adds, replaces and removes machines, one at a time. The control plane moves as a whole.
pub fn move_all(builder: &mut Builder<'_>, infrastructure: &Edits) {
    let work = builder.work;
    let moves_a_vm = |machine: &&MachineWork<'_>| {
        (machine.gets_a_vm() || machine.loses_its_vm())
            && work.may_touch(machine.change)
            && !matches!(machine.maker, Maker::MachineSet(_))
    };
    let (masters, workers): (Vec<_>, Vec<_>) =
        work.machines.iter().filter(moves_a_vm).partition(|machine| machine.is_master());
    let groups = Vec::from_iter(workers.iter().map(std::slice::from_ref).chain([&masters[..]]));

    let mut holders = HashMap::new();
    for (index, group) in groups.iter().enumerate() {
        let olds = group.iter().filter_map(|machine| machine.old.as_ref());
        holders.extend(olds.flat_map(|old| &old.addresses).map(|address| (*address, index)));
    }
    let as_move = |(index, group): (usize, &&[&MachineWork<'_>])| {
        let taken = group.iter().flat_map(|machine| machine.new_addresses());
        let is_control_plane = index == workers.len();
        Move {
            has_old: group.iter().any(|machine| machine.loses_its_vm()),
            has_new: is_control_plane || group.iter().any(|machine| machine.gets_a_vm()),
            blockers: taken.filter_map(|address| holders.get(&address).copied()).collect(),
            is_indivisible: is_control_plane,
        }
    };

    for turn in order::turns(&Vec::from_iter(groups.iter().enumerate().map(as_move))) {
        let (Turn::Whole(index) | Turn::OldGoes(index) | Turn::NewComes(index)) = turn;
        let Some(machine) = workers.get(index) else {
            control_plane::change(builder, &masters, infrastructure);
            continue;
        };
        let goes = machine.loses_its_vm() && !matches!(turn, Turn::NewComes(_));
        let comes = machine.gets_a_vm() && !matches!(turn, Turn::OldGoes(_));
        match machine.maker {
            Maker::User => user::move_vm(builder, machine, goes, comes),
            _ => move_machine(builder, machine, goes, comes),
        }
    }
}

fn move_machine(builder: &mut Builder<'_>, machine: &MachineWork<'_>, goes: bool, comes: bool) {
    let goes_first = machine.goes_before_its_replacement();
    let mut actions = Vec::new();
    if goes && goes_first {
        actions.extend(delete(builder, machine, None));
    }
    if comes {
        actions.extend(add(builder, machine));
    }
    if goes && !goes_first {
        actions.extend(delete(builder, machine, None));
    }
    let old_name = machine.old.as_ref().map_or(machine.name(), |old| old.name);
    let (goal, subject) = match (goes, comes) {
        (true, true) => (Goal::ReplaceMachine, old_name),
        (true, false) => (Goal::RemoveMachine, old_name),
        (false, _) => (Goal::AddMachine, machine.name()),
    };
    builder.run(goal, subject, actions);
}

fn add(builder: &mut Builder<'_>, machine: &MachineWork<'_>) -> Vec<Action> {
    let Some(new) = machine.new else { return Vec::new() };
    let target = Target::Machine(machine.name().to_owned());
    if machine.change.verb != Verb::Changed {
        builder.expect(Expected::added(target.clone(), new.spec));
    }
    builder.capacity.take(Hardware::of(new.spec));
    let manifest =
        builder.manifest(target.clone(), &gitops::machine(builder.work.plan, new.pool, new.item));
    let addition = Action::AddMachine {
        manifest,
        addresses: machine.new_addresses().collect(),
        claims: Vec::new(),
    };
    // A machine that has just lost its VM leaves the other Nodes as they were.
    if machine.change.verb == Verb::Changed {
        vec![addition]
    } else {
        vec![Action::AwaitHealth { except: Some(target), of_etcd: false }, addition]
    }
}
