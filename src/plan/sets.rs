//! The MachineSets of a compute pool.

use std::collections::HashMap;
use std::sync::Arc;

use super::{MachineSet, Pool, PoolSource, Zone};
use crate::input::pool;
use crate::model::{InfraId, names};

/// Makes one MachineSet for each zone. `retired` leaves their spread alone, since a set chooses its
/// own machines.
pub fn spread(pool: &Pool, source: &PoolSource<'_>, infra_id: &InfraId) -> Vec<MachineSet> {
    let mut counts: HashMap<&str, u64> = HashMap::new();
    if !pool.is_static {
        for (machine, in_turn) in pool.machines.iter().zip(pool.zones.iter().cycle()) {
            let zone = if machine.is_pinned() { &machine.zone } else { in_turn };
            *counts.entry(&zone.name).or_default() += 1;
        }
    }
    let most = source.autoscaling().and_then(|bounds| bounds.max_replicas.get().copied());
    let zones: Vec<&Arc<Zone>> = match pool.is_static {
        true => pool.zones.iter().collect(),
        false => pool.used_zones().collect(),
    };
    let count = zones.len() as u64;

    let set = |(index, zone): (u64, &Arc<Zone>)| MachineSet {
        name: names::numbered(infra_id, &pool.name, index),
        name_place: None,
        autoscaler: None,
        autoscaler_place: None,
        patch: None,
        zone: Arc::clone(zone),
        zone_place: pool.places.zones,
        replicas: counts.get(zone.name.as_str()).copied().unwrap_or(0),
        // The first zones take the remainder, just as they do when machines take zones in turn.
        max_replicas: most.map(|most| most / count + u64::from(index < most % count)),
        replicas_place: pool.replicas.place(),
        max_replicas_place: source.autoscaling().map(|bounds| bounds.max_replicas.place),
    };
    (0..).zip(zones).map(set).collect()
}

pub fn listed(entry: &pool::MachineSet, zone: Arc<Zone>) -> Option<MachineSet> {
    let (name, place) = entry.name.placed_text()?;
    Some(MachineSet {
        name: name.to_owned(),
        name_place: Some(place),
        autoscaler: entry.autoscaler.text().map(str::to_owned),
        autoscaler_place: entry.autoscaler.given_place(),
        patch: entry.patch.get().cloned(),
        zone,
        zone_place: entry.zone.given_place(),
        replicas: entry.least_replicas(),
        max_replicas: entry.autoscaling.max_replicas.get().copied(),
        replicas_place: entry
            .replicas
            .given_place()
            .or(entry.autoscaling.min_replicas.given_place()),
        max_replicas_place: entry.autoscaling.max_replicas.given_place(),
    })
}

/// The zone of each machine of listed sets, which take turns for as long as they have any left.
pub fn turns(sets: &[MachineSet]) -> Vec<Arc<Zone>> {
    let each = sets.iter().flat_map(|set| (0..set.replicas).map(move |round| (round, &set.zone)));
    let mut turns = Vec::from_iter(each);
    turns.sort_by_key(|(round, _)| *round);
    turns.into_iter().map(|(_, zone)| Arc::clone(zone)).collect()
}
