//! Tells a finding once, though several clusters share the line that it is about.

use std::collections::{HashMap, HashSet};

use super::{Diagnostic, Location};

/// Each list has the findings of one cluster. A finding stays only in the first list that has it,
/// and says there how many do.
pub fn tell_once<'a>(clusters: impl IntoIterator<Item = &'a mut Vec<Diagnostic>>) {
    // The field's path is no part of this, since an item's index differs from cluster to cluster.
    let key = |found: &Diagnostic| {
        let Location { file, line, column, .. } = &found.location;
        let place = format!("{file}:{line}:{column}");
        (place, format!("{}[{}]: {}", found.severity, found.code, found.message))
    };
    let clusters = Vec::from_iter(clusters);
    // Each finding has the index of the first cluster that has it, and the number of those that do.
    let mut seen: HashMap<_, (usize, usize)> = HashMap::new();
    for (index, findings) in clusters.iter().enumerate() {
        for key in HashSet::<_>::from_iter(findings.iter().map(key)) {
            seen.entry(key).or_insert((index, 0)).1 += 1;
        }
    }
    for (index, findings) in clusters.into_iter().enumerate() {
        findings.retain_mut(|found| {
            let Some(&(first, count)) = seen.get(&key(found)) else { return true };
            if count > 1 {
                found.clusters = Some(count);
                found.message += &format!(" (in {count} clusters)");
            }
            first == index
        });
    }
}
