//! Which objects of a pool its patches apply to.

use super::{Machine, MachineSet, Pool};
use crate::model::names::CONTROL_PLANE_TEMPLATE;
use crate::model::{Action, Patch};

impl Pool {
    /// The patches of one of its Machines, in the order in which they apply.
    pub fn patches_of_machine<'a>(&'a self, machine: &'a Machine) -> Vec<&'a Patch> {
        self.machine_patch.iter().chain(machine.patch.as_deref()).collect()
    }

    /// The patches of one of its MachineSets, in the order in which they apply.
    pub fn patches_of_set<'a>(&'a self, set: &'a MachineSet) -> Vec<&'a Patch> {
        self.patch.iter().chain(&set.patch).collect()
    }
}

/// The part of a ControlPlaneMachineSet's patch that its Machines must have too, or the set would
/// replace them: that of the provider's spec, less what comes from the failure domains.
pub(super) fn for_controlled_machines(of_set: &Patch) -> Option<Patch> {
    let keys = ["spec", "template", CONTROL_PLANE_TEMPLATE, "spec", "providerSpec", "value"];
    let provider = of_set.get(&keys)?;
    let shared = provider.entries().filter_map(|(key, patch)| match key {
        "workspace" | "template" => None,
        "network" => Some((key, without_network_names(patch)?)),
        _ => Some((key, patch.clone())),
    });
    let mut patch = provider.with_entries(shared);
    for key in ["value", "providerSpec", "spec"] {
        patch = provider.with_entries([(key, patch)]);
    }
    Some(patch)
}

fn without_network_names(network: &Patch) -> Option<Patch> {
    let devices = network.get(&["devices"])?;
    let nameless = |device: &Patch| {
        let kept = device.entries().filter(|(key, _)| *key != "networkName");
        device.with_entries(kept.map(|(key, patch)| (key, patch.clone())))
    };
    let action = Action::MergeItems(devices.items().iter().map(nameless).collect());
    Some(network.with_entries([("devices", Patch { place: devices.place, action })]))
}
