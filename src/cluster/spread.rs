//! The zones in which a ControlPlaneMachineSet keeps its machines.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Class, Cluster, Field, Key, PlannedCluster, RunningCluster, Spec, plan, spelling};
use crate::model::Kind;
use crate::plan::{Machine, Plan, Zone};

impl PlannedCluster {
    /// Puts each planned master into the zone in which an active set leaves it, when the old side is
    /// another plan or its manifests.
    pub fn keep_control_plane_zones(&mut self, plan: &Plan, old: &Cluster) {
        let masters = &plan.control_plane.machines;
        let old_zone = |master: &Machine| match old.planned(Class::Machine, &master.name) {
            Some(member) => member.spec.zone.get().cloned(),
            None => {
                let Some(found) = old.object(Kind::Machine, &master.name) else {
                    return Some(master.zone.name.clone());
                };
                // A manifest does not name its zone. One that fits none has changed in earnest.
                let mut zones = plan.control_plane.used_zones();
                let fitting = zones.find(|zone| distance(&found.spec, zone) == 0);
                Some(fitting.unwrap_or(&master.zone).name.clone())
            }
        };
        let current = Vec::from_iter(masters.iter().map(old_zone));
        let current = Vec::from_iter(current.iter().map(Option::as_deref));
        self.kept_zones = self.move_masters(plan, &current);
    }

    /// Puts each planned master into the zone in which a running cluster's active set leaves it.
    pub fn keep_running_zones(&mut self, plan: &Plan, running: &RunningCluster) {
        let masters = running.machines_of_masters(plan, self);
        if !plan.has_control_plane_set() || masters.iter().all(|(_, found)| found.is_empty()) {
            return;
        }
        let mut current = Vec::new();
        for (master, found) in masters {
            // Of two zones that fit as well, the planned one comes first.
            let zones =
                [&master.zone].into_iter().chain(&plan.control_plane.zones).chain(&plan.zones);
            let zone = found
                .first()
                .and_then(|found| zones.min_by_key(|zone| distance(&found.spec, zone)));
            current.push(zone.map(|zone| zone.name.as_str()));
        }
        self.move_masters(plan, &current);
    }

    /// `current` has the zone that each master is in. Returns the new zone of each that was moved.
    fn move_masters(&mut self, plan: &Plan, current: &[Option<&str>]) -> BTreeMap<String, String> {
        let masters = &plan.control_plane.machines;
        let planned = Vec::from_iter(masters.iter().map(|master| master.zone.name.as_str()));
        let zones = HashMap::<&str, &Zone>::from_iter(
            masters.iter().map(|master| (&*master.zone.name, &*master.zone)),
        );
        let mut moved = BTreeMap::new();
        for (master, kept) in masters.iter().zip(kept_zones(current, &planned)) {
            if kept != master.zone.name
                && let Some(zone) = zones.get(kept)
                && let Some(member) =
                    self.cluster.members.get_mut(&Key::planned(Class::Machine, &master.name))
            {
                member.spec = plan::moved_to(member.spec.clone(), zone);
                moved.insert(master.name.clone(), kept.to_owned());
            }
        }
        moved
    }
}

/// In how many of the values that a zone decides a machine is not in that zone.
pub(super) fn distance(found: &Spec, zone: &Zone) -> usize {
    let vm_group = zone.host_group.as_ref().map(|group| group.vm_group.as_str());
    let network = found.nics().first().and_then(|nic| nic.network.get());
    let fields = [
        (Field::Server, found.server.get(), Some(zone.server.as_str())),
        (Field::Datacenter, found.datacenter.get(), Some(zone.datacenter.typed.as_str())),
        (Field::Datastore, found.datastore.get(), Some(zone.datastore.as_str())),
        (Field::Folder, found.folder.get(), Some(zone.folder.typed.as_str())),
        (Field::ResourcePool, found.resource_pool.get(), Some(zone.resource_pool.as_str())),
        (Field::VmGroup, found.vm_group.get(), vm_group),
        (Field::Template, found.template.get(), Some(zone.template.as_str())),
        (Field::Network, network, zone.networks.first().map(|network| network.name.as_str())),
    ];
    let differs = |(field, theirs, ours): &(Field, Option<&String>, Option<&str>)| {
        !spelling::is_same(field, theirs.map(String::as_str), *ours)
    };
    fields.iter().filter(|field| differs(field)).count()
}

/// Returns the zone that each machine ends in. `current` has the zone that it is in, if that is
/// known, and `planned` the one that a new install would give it.
///
/// A machine stays where it is while the spread over the planned zones is even. Their order counts
/// for nothing, and a zone that is dropped moves only its own machines.
fn kept_zones<'a>(current: &[Option<&str>], planned: &[&'a str]) -> Vec<&'a str> {
    let mut zones = Vec::from_iter(BTreeSet::from_iter(planned.iter().copied()));
    zones.sort_by_key(|zone| !current.contains(&Some(zone)));
    let most_in_a_zone = planned.len().div_ceil(zones.len().max(1));

    // The operator deals one seat to each zone in turn, and then lets each machine take one of its own zone.
    let mut seats = Vec::from_iter(zones.iter().copied().cycle().take(planned.len()));
    let mut is_seated = vec![false; seats.len()];
    for (index, zone) in current.iter().enumerate().take(seats.len()) {
        let mut free = seats.iter().zip(&is_seated);
        if let Some(seat) = free.position(|(seat, is_taken)| !is_taken && Some(*seat) == *zone) {
            seats.swap(index, seat);
            if let Some(is_taken) = is_seated.get_mut(index) {
                *is_taken = true;
            }
        }
    }

    let planned_zone = |zone: &Option<&str>| zones.iter().copied().find(|own| Some(*own) == *zone);
    let mut kept = Vec::from_iter(current.iter().map(planned_zone));
    kept.resize(seats.len(), None);
    for (index, (seat, is_seated)) in seats.into_iter().zip(is_seated).enumerate() {
        let own = kept.get(index).copied().flatten();
        let is_crowded = kept.iter().filter(|zone| **zone == own).count() > most_in_a_zone;
        if !is_seated
            && (own.is_none() || is_crowded)
            && let Some(zone) = kept.get_mut(index)
        {
            *zone = Some(seat);
        }
    }
    kept.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn machines_end_where_the_operator_put_them() {
        let rows = [
            ("a b c", "c b a", "a b c"),
            ("a b c", "a c a", "a a c"),
            ("a b a", "a b c", "a b c"),
            ("a a a", "a b c", "a b c"),
            ("b a b", "a b a", "b a b"),
            ("a b c", "d d d", "d d d"),
            ("a ? c", "a b c", "a b c"),
        ];
        for (current, planned, expected) in rows {
            let current =
                Vec::from_iter(current.split(' ').map(|zone| (zone != "?").then_some(zone)));
            let planned = Vec::from_iter(planned.split(' '));
            assert_eq!(kept_zones(&current, &planned).join(" "), expected);
        }
    }
}
