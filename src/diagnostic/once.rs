//! Tells a finding once, though several clusters share the line that it is about.

use std::collections::HashMap;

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
    let mut counts: HashMap<_, usize> = HashMap::new();
    for found in clusters.iter().flat_map(|findings| findings.iter()) {
        *counts.entry(key(found)).or_default() += 1;
    }
    for findings in clusters {
        findings.retain_mut(|found| {
            let Some(count) = counts.remove(&key(found)) else { return false };
            if count > 1 {
                found.clusters = Some(count);
                found.message += &format!(" (in {count} clusters)");
            }
            true
        });
    }
}
