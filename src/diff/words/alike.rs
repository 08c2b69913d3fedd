//! Finds what a report would say alike of several clusters.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::IndexMap;

use crate::diff::comparison::Comparison;

/// Like things that are said of some clusters.
pub struct Alike<T> {
    /// The position of each of those clusters among all.
    pub positions: Vec<usize>,
    pub items: Vec<T>,
}

impl<T> Alike<T> {
    pub fn names<'a>(&self, clusters: &[&'a Comparison]) -> Vec<&'a str> {
        let name = |position: &usize| Some(clusters.get(*position)?.input.as_str());
        self.positions.iter().filter_map(name).collect()
    }
}

/// Groups what is said of each cluster by its key, with no cluster twice in a group. Drift is each
/// cluster's own, so it is never grouped.
pub fn groups<T, K: Eq + Hash + Clone>(
    clusters: &[&Comparison],
    of_cluster: impl Fn(&Comparison) -> Vec<T>,
    key: impl Fn(&T) -> K,
) -> Vec<Alike<T>> {
    let mut groups: IndexMap<_, Alike<T>> = IndexMap::new();
    for (position, cluster) in clusters.iter().enumerate() {
        let owner = cluster.is_drift.then_some(position);
        let mut repeats: HashMap<K, usize> = HashMap::new();
        for item in of_cluster(cluster) {
            let repeat = *repeats.entry(key(&item)).and_modify(|count| *count += 1).or_default();
            let group = groups.entry((owner, (key(&item), repeat)));
            let group = group.or_insert_with(|| Alike { positions: Vec::new(), items: Vec::new() });
            group.positions.push(position);
            group.items.push(item);
        }
    }
    groups.into_values().collect()
}
