//! Tells once what is the same in several clusters: each section of a report is about the clusters
//! that have just its changes and hints in common.

use indexmap::IndexMap;

use super::entries::{self, Entry, Likeness};
use super::{alike, hints};
use crate::diagnostic::words;
use crate::diff::comparison::Comparison;
use crate::model::Effect;

/// A line of clusters' names is broken before it is longer than this.
const LONGEST_LINE: usize = 100;

pub struct Section<'a> {
    pub clusters: Vec<&'a str>,
    pub entries: Vec<Entry>,
    pub hints: Vec<String>,
}

impl<'a> Section<'a> {
    fn of(mut clusters: Vec<&'a str>) -> Self {
        clusters.sort_unstable();
        Self { clusters, entries: Vec::new(), hints: Vec::new() }
    }
}

/// Returns the sections, the worst first.
pub fn sections<'a>(clusters: &[&'a Comparison]) -> Vec<Section<'a>> {
    let mut sections: IndexMap<Vec<usize>, Section<'a>> = IndexMap::new();
    for group in alike::groups(clusters, entries::entries, |entry| entry.likeness.clone()) {
        let names = group.names(clusters);
        let entry = told_once(&names, group.items);
        sections.entry(group.positions).or_insert_with(|| Section::of(names)).entries.extend(entry);
    }
    for mut group in alike::groups(clusters, hints::after, String::clone) {
        let (names, hint) = (group.names(clusters), group.items.pop());
        sections.entry(group.positions).or_insert_with(|| Section::of(names)).hints.extend(hint);
    }
    for section in sections.values_mut() {
        section.entries.sort_by_key(|entry| entry.effect);
    }
    sections.sort_by_cached_key(|positions, section| {
        let worst = section.entries.iter().map(|entry| entry.effect).min();
        (worst.is_none(), worst, positions.first().copied())
    });
    sections.into_values().collect()
}

/// One entry for the like entries of these clusters. It has the worst of their effects, and all
/// their hazards; its rows say which cluster has which.
fn told_once(clusters: &[&str], mut entries: Vec<Entry>) -> Option<Entry> {
    if entries.len() == 1 {
        return entries.pop();
    }
    let mut variants: IndexMap<(String, &[String]), Vec<&str>> = IndexMap::new();
    for (cluster, entry) in clusters.iter().zip(&entries) {
        variants.entry((entry.outcome(), &entry.brief_rows)).or_default().push(cluster);
    }
    let effect = Effect::worst(entries.iter().map(|entry| entry.effect));
    let worst = entries.iter().find(|entry| entry.effect == effect).or(entries.first())?;
    let Likeness { change, .. } = &worst.likeness;
    let mut shared = Entry {
        title: format!("{change} in {}", words::count(clusters.len(), "cluster")),
        hazards: entries.iter().flat_map(|entry| entry.hazards.iter().copied()).collect(),
        rows: Vec::new(),
        ..worst.clone()
    };
    let has_one_outcome = variants.keys().all(|(outcome, _)| *outcome == shared.outcome());
    let is_uniform = variants.len() == 1;
    for ((outcome, rows), mut names) in variants {
        if is_uniform {
            shared.rows.extend_from_slice(rows);
            continue;
        }
        names.sort_unstable();
        let end = if has_one_outcome { ":".to_owned() } else { format!(": {outcome}") };
        shared.rows.extend(lines_of_names(&names, &end));
        shared.rows.extend(rows.iter().map(|row| format!("  {row}")));
    }
    Some(shared)
}

/// Every name, between commas, and then `end`.
pub fn lines_of_names(names: &[&str], end: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let name = format!("{name}{}", if index + 1 == names.len() { end } else { "," });
        match lines.last_mut() {
            Some(line) if line.len() + name.len() < LONGEST_LINE => *line += &format!(" {name}"),
            _ => lines.push(name),
        }
    }
    lines
}
