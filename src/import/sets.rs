//! Writes the MachineSets of a pool: by a count and zones where that gives the same, or else one by one.

use indexmap::IndexSet;

use super::candidate::{Candidate, Form};
use super::document::{Count, MachineSet, Pool};
use super::patch;
use super::text::unless_default;
use crate::model::{InfraId, names};

/// Whether these are the shares of a total that is dealt out in turn.
fn is_spread(shares: &[u64]) -> bool {
    shares.is_sorted_by(|earlier, later| earlier >= later)
        && shares.first().zip(shares.last()).is_none_or(|(most, least)| most - least <= 1)
}

/// Returns the zones that the pool must have, in order, or `None` if it lists its sets.
pub fn add<'a, 'c>(
    pool: &mut Pool<'a>,
    sets: &[&'c Candidate<'a>],
    infra_id: &InfraId,
) -> Option<IndexSet<&'c str>> {
    let mut patches = Vec::from_iter(sets.iter().map(|set| set.patch.clone().unwrap_or_default()));
    pool.patch = patch::take_shared(&mut patches);
    for (set, patch) in sets.iter().zip(patches) {
        let Form::Set { count, autoscaler } = set.form else { continue };
        let autoscaler = autoscaler.and_then(|name| unless_default(name, set.name));
        let zone = set.zone.clone();
        pool.machine_sets.push(MachineSet { name: set.name, zone, count, autoscaler, patch });
    }

    let entries = &pool.machine_sets;
    let least = Vec::from_iter(entries.iter().map(|entry| entry.count.least()));
    let most = entries.iter().filter_map(|entry| Some(entry.count.autoscaling?.max_replicas));
    let most = Vec::from_iter(most);
    let is_even = [0, sets.len()].contains(&most.len()) && is_spread(&least) && is_spread(&most);
    let are_plain = (0..).zip(entries).all(|(index, entry)| {
        entry.name == names::numbered(infra_id, &pool.name, index)
            && entry.autoscaler.is_none()
            && entry.patch.is_empty()
    });
    let zones: IndexSet<&str> = sets.iter().map(|set| set.zone.as_str()).collect();
    // Beside a static control plane, a `worker` without machines is static unless it names its sets.
    let is_ambiguous =
        pool.name == names::WORKER && most.is_empty() && least.iter().all(|count| *count == 0);
    if is_ambiguous || !is_even || !are_plain || zones.len() < sets.len() {
        return None;
    }
    let sum = |shares: Vec<u64>| shares.into_iter().reduce(u64::saturating_add);
    pool.count = Count::new(sum(least).unwrap_or(0), sum(most));
    pool.machine_sets.clear();
    Some(zones)
}
