//! Finds the items of a list that repeat or overlap an earlier one.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::RangeInclusive;

use crate::diagnostic::Place;

/// An item whose key has been seen before.
pub struct Repeat<K> {
    pub key: K,
    pub place: Place,
    /// The place of the first item with that key.
    pub first: Place,
}

pub fn repeats<K: Eq + Hash + Clone>(
    items: impl IntoIterator<Item = (K, Place)>,
) -> Vec<Repeat<K>> {
    let mut firsts: HashMap<K, Place> = HashMap::new();
    let repeat = |(key, place): (K, Place)| {
        let first = *firsts.entry(key.clone()).or_insert(place);
        (first != place).then_some(Repeat { key, place, first })
    };
    items.into_iter().filter_map(repeat).collect()
}

/// Returns pairs of items whose ranges overlap, the earlier item first. Sorting keeps it quick.
pub fn overlaps<T, A: Ord + Copy>(
    items: &[T],
    range: impl Fn(&T) -> RangeInclusive<A>,
) -> Vec<(&T, &T)> {
    let mut order: Vec<(usize, &T)> = items.iter().enumerate().collect();
    order.sort_by_key(|(_, item)| *range(item).start());
    let mut furthest: Option<(usize, &T)> = None;
    let mut pairs = Vec::new();
    for (index, item) in order {
        if let Some((other_index, other)) = furthest
            && range(other).end() >= range(item).start()
        {
            pairs.push(if other_index < index { (other, item) } else { (item, other) });
        }
        if furthest.is_none_or(|(_, other)| range(other).end() < range(item).end()) {
            furthest = Some((index, item));
        }
    }
    pairs
}
