//! The zones in which a ControlPlaneMachineSet keeps its machines.

use std::collections::BTreeSet;

/// Returns the zone that each machine ends in. `current` has the zone that it is in, if that is
/// known, and `planned` the one that a new install would give it.
///
/// A machine stays where it is while the spread over the planned zones is even. Their order counts
/// for nothing, and a zone that is dropped moves only its own machines.
pub fn kept_zones<'a>(current: &[Option<&str>], planned: &[&'a str]) -> Vec<&'a str> {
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
            is_seated.iter_mut().skip(index).take(1).for_each(|is_taken| *is_taken = true);
        }
    }

    let planned_zone = |zone: &Option<&str>| zones.iter().copied().find(|own| Some(*own) == *zone);
    let mut kept = Vec::from_iter(current.iter().map(planned_zone));
    kept.resize(seats.len(), None);
    for (index, (seat, is_seated)) in seats.into_iter().zip(is_seated).enumerate() {
        let own = kept.get(index).copied().flatten();
        let is_crowded = kept.iter().filter(|zone| **zone == own).count() > most_in_a_zone;
        if let (Some(zone), false) = (kept.get_mut(index), is_seated)
            && (own.is_none() || is_crowded)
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
