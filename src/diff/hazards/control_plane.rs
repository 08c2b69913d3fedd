//! The hazards of replacing control-plane machines.

use super::Findings;
use crate::diff::cause::Cause;
use crate::diff::work::{MachineWork, Maker, Work};
use crate::model::Effect;

/// A ControlPlaneMachineSet takes one machine at a time. Nothing holds the others to that.
pub(super) fn quorum(work: &Work<'_>, findings: &mut Findings) {
    // Cluster API's manifests alone do not show whether the set rolls a machine.
    let is_unknown = !work.sides.has_machine_api && !work.plan.is_for_a_management_cluster();
    let goes_down = |machine: &&MachineWork<'_>| {
        let is_left_to_set =
            machine.maker == Maker::ControlPlaneSet && (machine.is_rolled() || is_unknown);
        let is_taken = machine.loses_its_vm() || machine.change.effect == Effect::RestartsVm;
        machine.is_master() && is_taken && !is_left_to_set && !work.is_unplanned(machine.change)
    };
    let masters = Vec::from_iter(work.machines.iter().filter(goes_down));
    if masters.len() > 1 {
        for master in masters {
            findings.add(Cause::SeveralMasters, master.change, None);
        }
    }
}

/// A master's replacement starts before the old one stops, and under a set it claims its address.
pub(super) fn static_replacements(work: &Work<'_>, findings: &mut Findings) {
    if !work.sides.has_machine_api {
        return;
    }
    for master in &work.machines {
        let is_static = master.new_addresses().next().is_some();
        if !master.is_master() || !master.gets_a_vm() || !is_static || master.maker == Maker::User {
            continue;
        }
        if master.maker == Maker::ControlPlaneSet {
            findings.add(Cause::UnboundClaim, master.change, None);
        }
        let old_addresses = master.old.as_ref().map_or(&[][..], |old| &old.addresses);
        if master.new_addresses().any(|address| old_addresses.contains(&address)) {
            findings.add(Cause::MasterKeepsAddress, master.change, None);
        }
    }
}
