//! A machine that takes an address which another still has.

use std::collections::HashMap;

use super::Findings;
use crate::cluster::Field;
use crate::diff::cause::Cause;
use crate::diff::effect::Verb;
use crate::diff::work::{self, MachineWork, Work};

pub(super) fn held_by_others(work: &Work<'_>, findings: &mut Findings) {
    if !work.machines.iter().any(MachineWork::gets_a_vm) {
        return;
    }
    let holders = work::address_holders(work.sides);
    let by_old_name: HashMap<&str, &MachineWork<'_>> = work
        .machines
        .iter()
        .filter_map(|machine| Some((machine.old.as_ref()?.name, machine)))
        .collect();

    for machine in work.machines.iter().filter(|machine| machine.gets_a_vm()) {
        for address in machine.new_addresses() {
            let Some(&holder) = holders.get(&address) else { continue };
            // A Machine of the same name cannot be made while the old one exists.
            if holder == machine.name()
                || machine.change.verb == Verb::Changed && is_own(machine, holder)
            {
                continue;
            }
            let is_freed =
                by_old_name.get(holder).is_some_and(|other| frees_in_time(work, other, machine));
            let cause = Cause::AddressHeld { address, holder: holder.to_owned(), is_freed };
            findings.add(cause, machine.change, Some(Field::Address));
        }
    }
}

fn is_own(machine: &MachineWork<'_>, holder: &str) -> bool {
    machine.old.as_ref().is_some_and(|old| old.name == holder)
}

/// Whether the steps can delete the holder's VM before they make the taker's.
fn frees_in_time(work: &Work<'_>, holder: &MachineWork<'_>, taker: &MachineWork<'_>) -> bool {
    // A master goes only once another has come, and they come in a fixed order.
    let is_in_turn = !(holder.is_master() && taker.is_master())
        || holder.is_replaced() && holder.turn() < taker.turn();
    holder.loses_its_vm() && work.may_touch(holder.change) && is_in_turn
}
