//! What a plan expects of the control plane: which Machine is which, and the ControlPlaneMachineSet.

use super::{Expectation, untyped};
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::spread::distance;
use crate::cluster::{Class, Member, Nic, Spec, Stated, plan};
use crate::model::{ControlPlaneSet, Kind, names};

impl<'a> Expectation<'a> {
    /// Finds the Machine of each planned master. Returns the names of those that a
    /// ControlPlaneMachineSet has beside them, while it replaces one.
    pub(super) fn find_control_plane(&mut self) -> Vec<&'a str> {
        let mut second_machines = Vec::new();
        for (machine, candidates) in self.running.machines_of_masters(self.plan, self.planned) {
            let Some((found, others)) = candidates.split_first() else { continue };
            self.machines.insert(&machine.name, found);
            let planned = || machine.name.clone();
            if found.name() != machine.name {
                self.note(Fact::Renamed { planned: planned(), running: found.name().to_owned() });
            }
            if self.plan.control_plane_set.is_active() {
                for other in others {
                    second_machines.push(other.name());
                    self.note(Fact::Replacing { planned: planned(), by: other.name().to_owned() });
                }
            }
        }
        second_machines
    }

    pub(super) fn control_plane_set(&mut self) {
        let (plan, running, name) = (self.plan, self.running, names::CONTROL_PLANE_SET);
        if !plan.manages(names::MASTER, Kind::ControlPlaneMachineSet.name()) {
            return;
        }
        let found = running.object(Kind::ControlPlaneMachineSet, name);
        let mut active = None;
        if plan.control_plane_set.is_active() {
            active = self.planned.planned(Class::ControlPlaneSet, name);
        }
        match (found, active) {
            (Some(found), Some(member)) => {
                let spec = self.as_the_set_has_it(member.spec.clone(), &found.spec);
                let expected = Member::planned(member.subject.clone(), spec);
                self.pair_whole(found, expected, &untyped::Patched::control_plane_set(plan));
            }
            // The operator makes an inactive set by itself, and keeps it like the Machines.
            (Some(found), None) => {
                let state = ControlPlaneSet::Inactive.state();
                let state = plan::text(state, plan.control_plane_set_place);
                self.pair(found, &found.subject, Spec { state, ..Spec::default() });
            }
            (None, Some(member)) if running.lacks_active_control_plane_set() => {
                self.lack(Kind::ControlPlaneMachineSet, name, &member.subject, member.spec.clone());
            }
            (None, _) if plan.control_plane_set.is_present() => {
                self.not_saved(Unsaved::ControlPlaneSet);
            }
            (None, _) => {}
        }
    }

    /// The set of an older release has a place of its own where a newer one names failure domains.
    /// Whatever it says of a place must be that of a planned master.
    fn as_the_set_has_it(&self, mut expected: Spec, found: &Spec) -> Spec {
        // A set that the operator made has no labels of its own.
        if found.set_labels.get().is_none() && expected.set_labels.place().is_none() {
            expected.set_labels = Stated::Unknown;
        }
        let zones = self.plan.control_plane.machines.iter().map(|machine| &machine.zone);
        let Some(zone) = zones.min_by_key(|zone| distance(found, zone)) else { return expected };
        let placed = plan::in_zone(Spec::default(), zone);
        let fields = [
            (&mut expected.server, &found.server, placed.server),
            (&mut expected.datacenter, &found.datacenter, placed.datacenter),
            (&mut expected.datastore, &found.datastore, placed.datastore),
            (&mut expected.folder, &found.folder, placed.folder),
            (&mut expected.resource_pool, &found.resource_pool, placed.resource_pool),
            (&mut expected.vm_group, &found.vm_group, placed.vm_group),
            (&mut expected.template, &found.template, placed.template),
        ];
        for (expected, found, placed) in fields {
            if found.get().is_some() && expected.get().is_none() {
                *expected = placed;
            }
        }

        let nics = expected.nics.get_or_insert_default();
        for (index, (found, placed)) in
            found.nics().iter().zip(placed.nics.iter().flatten()).enumerate()
        {
            if index == nics.len() {
                nics.push(Nic::absent());
            }
            if let Some(nic) = nics.get_mut(index)
                && found.network.get().is_some()
                && nic.network.get().is_none()
            {
                nic.network = placed.network.clone();
            }
        }
        expected
    }
}
