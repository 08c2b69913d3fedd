//! Keeps each MachineSet of `gitops` in the zone that its VMs are in.
//!
//! Default names go by a zone's position in its pool. When the pool's zones change, a name would
//! pass to another zone, and the cluster would keep the VMs of one zone and delete another's.

use std::collections::HashSet;

use serde_json::json;

use crate::diagnostic::{Code, Report};
use crate::input::project::machine_set::Placement;
use crate::model::names;
use crate::plan::{MachineSet, Plan, Pool};

/// A patch may spell the place in another way, or add an adapter.
fn placement_of(pool: &Pool, set: &MachineSet) -> Placement {
    let zone = &set.zone;
    let devices = zone.networks.iter().map(|network| json!({"networkName": network.name}));
    let mut provider = json!({
        "workspace": {
            "server": zone.server,
            "resourcePool": zone.written_resource_pool(),
            "vmGroup": zone.host_group.as_ref().map_or("", |group| &group.vm_group),
            "datastore": zone.written_datastore(),
        },
        "network": {"devices": Vec::from_iter(devices)},
    });
    for patch in pool.patches_of_set(set).iter().filter_map(|patch| patch.get(&Placement::KEYS)) {
        patch.apply(&mut provider);
    }
    Placement::of_provider_spec(&provider).unwrap_or_default()
}

/// A set that the output folder has already.
struct Written {
    name: String,
    placement: Placement,
}

/// `written` gives the placement of the set of this name that the output folder has.
pub fn names_keep_their_zones(
    plan: &Plan,
    written: impl Fn(&str) -> Option<Placement>,
    is_refusal: bool,
    report: &mut Report,
) {
    for pool in plan.compute.iter().filter(|pool| pool.is_made_by_sets()) {
        // Whoever names a set also says which zone it has.
        if pool.machine_sets.iter().any(|set| set.name_place.is_some()) {
            continue;
        }
        let numbered = |index: u64| names::numbered(&plan.infra_id, &pool.name, index);
        let mut old = Vec::new();
        for name in (0..).map(numbered) {
            match written(&name) {
                Some(placement) => old.push(Written { name, placement }),
                None if plan.unmanaged.contains_key(&name) => {}
                None => break,
            }
        }
        let Some(moved) = pool.machine_sets.iter().find(|set| has_moved(set, pool, &old)) else {
            continue;
        };
        let message = format!(
            "the MachineSet `{}` would pass to the zone `{}`, and its VMs would stay where they are",
            moved.name, moved.zone.name
        );
        let unused = (0..).map(numbered).filter(|name| {
            !plan.unmanaged.contains_key(name) && old.iter().all(|set| set.name != *name)
        });
        let help = format!(
            "take the zones and the count out of the pool `{}`, and give it this in a pool file: `machineSets: [{}]`; a zone that stays then keeps its set, a new zone gets one, and the set of a dropped zone goes with its VMs. Neither the install-config nor a Hive pool has that key",
            pool.name,
            entries_that_keep_names(pool, &old, unused).join(", ")
        );
        let place = pool.places.zones.or(pool.file).unwrap_or(moved.zone.place);
        report.add(Code::MovedMachineSet, place, message, help).decides_output(is_refusal);
    }
}

/// A zone whose datastore or network was edited is still the same zone.
fn has_moved(set: &MachineSet, pool: &Pool, old: &[Written]) -> bool {
    let Some(before) = old.iter().find(|written| written.name == set.name) else { return false };
    let (before, after) = (&before.placement, placement_of(pool, set));
    if *before == after {
        return false;
    }
    !before.is_on_the_hosts_of(&after)
        || old.iter().any(|other| other.placement == after)
        || pool.machine_sets.iter().any(|other| placement_of(pool, other) == *before)
}

fn entries_that_keep_names(
    pool: &Pool,
    old: &[Written],
    mut unused: impl Iterator<Item = String>,
) -> Vec<String> {
    let placements: Vec<Placement> =
        pool.machine_sets.iter().map(|set| placement_of(pool, set)).collect();
    let mut taken: HashSet<&str> = HashSet::new();
    let mut entries = Vec::new();
    for (set, placement) in pool.machine_sets.iter().zip(&placements) {
        let free = || old.iter().filter(|written| !taken.contains(written.name.as_str()));
        let same = free().find(|written| written.placement == *placement);
        let edited = free().find(|written| {
            written.placement.is_on_the_hosts_of(placement)
                && !placements.contains(&written.placement)
        });
        let name = match same.or(edited) {
            Some(written) => {
                taken.insert(&written.name);
                written.name.clone()
            }
            None => unused.next().unwrap_or_default(),
        };
        let count = match set.max_replicas {
            Some(most) => {
                format!("autoscaling: {{minReplicas: {}, maxReplicas: {most}}}", set.replicas)
            }
            None => format!("replicas: {}", set.replicas),
        };
        entries.push(format!("{{name: {name}, zone: {}, {count}}}", set.zone.name));
    }
    entries
}
