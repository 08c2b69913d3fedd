//! How the steps find one machine's Machine, and what they check before they delete it.

use super::builder::Builder;
use super::capacity::Hardware;
use super::expected;
use super::step::{Action, Aspect, Doom, Expected, Presence, Target};
use crate::cluster::Field;
use crate::diff::cause::Cause;
use crate::diff::effect::Verb;
use crate::diff::work::{MachineWork, Maker};
use crate::model::names;

/// The index of a control-plane Machine: the number that ends its name, on each side that has it.
pub fn index_of(machine: &MachineWork<'_>) -> Option<u64> {
    if !machine.is_master() || machine.maker == Maker::User {
        return None;
    }
    let name = machine.old.as_ref().map_or(machine.name(), |old| old.name);
    let index = names::number_of(name)?;
    let is_plain = name.ends_with(&format!("-{index}"));
    (is_plain && machine.new.is_none_or(|new| new.item.number == index)).then_some(index)
}

/// The Machine of a machine, whatever a roll has named it.
pub fn target_of(machine: &MachineWork<'_>) -> Target {
    let name = machine.old.as_ref().map_or(machine.name(), |old| old.name);
    match index_of(machine) {
        Some(index) => Target::Master(index),
        None => Target::Machine(name.to_owned()),
    }
}

/// Deletes the old Machine, once the other Nodes are well. `successor` is a Machine with the same index.
pub fn delete(
    builder: &mut Builder<'_>,
    machine: &MachineWork<'_>,
    successor: Option<String>,
) -> Vec<Action> {
    let Some(old) = &machine.old else { return Vec::new() };
    let target = target_of(machine);
    let expected = doomed(machine);
    let presence = if successor.is_some() { Presence::Optional } else { expected.presence };
    builder.expect(Expected { presence, successor: successor.clone(), ..expected });
    builder.capacity.free(old_hardware(machine));
    let is_for_good = machine.change.verb != Verb::Changed && !machine.is_master();
    vec![
        Action::AwaitHealth { except: Some(target.clone()), of_etcd: machine.is_master() },
        Action::DeleteMachine {
            target,
            successor,
            is_for_good,
            is_static: !old.addresses.is_empty(),
        },
    ]
}

/// What is expected of a Machine whose VM is to be deleted.
pub fn doomed(machine: &MachineWork<'_>) -> Expected {
    let (target, member) = (target_of(machine), machine.change);
    let old = machine.old.as_ref().and_then(|old| old.spec);
    if member.verb != Verb::Changed {
        return Expected { doom: Some(Doom::Always), ..Expected::removed(target, old) };
    }
    let expected =
        Expected::changed(target, [old, machine.new.map(|new| new.spec)], member.all_changes());
    // Argo CD applies a worker's Machine and leaves its VM, so only a master's says what its VM is.
    let says_what_it_is = machine.is_master() && expected.tells_the_sides_apart(member);
    let lacks_its_node =
        member.change_of(&Field::Accessory).is_some_and(|change| change.is_of_node);
    let doom = match expected::evidence(machine) {
        Some(evidence) if !lacks_its_node => evidence,
        None if says_what_it_is && !lacks_its_node => Doom::UnlessMachineIsNew,
        _ => Doom::Always,
    };
    let strands = member
        .all_changes()
        .filter(|change| matches!(change.cause, Some(Cause::OtherDatacenter | Cause::FewerDisks)));
    let mut stranding = Vec::from_iter(strands.filter_map(|change| Aspect::of(&change.field)));
    stranding.dedup();
    Expected { presence: Presence::Optional, doom: Some(doom), stranding, ..expected }
}

/// A Node may show that the VM is not what its Machine says.
pub fn old_hardware(machine: &MachineWork<'_>) -> Hardware {
    let spec = machine.old.as_ref().and_then(|old| old.spec).or(machine.new.map(|new| new.spec));
    spec.map(Hardware::of).unwrap_or_default().before(&machine.change.changes)
}
