//! A comparison for programs.

use serde::Serialize;

use super::{Change, Comparison, Diff, IdChange, Setting, WholeCluster};

#[derive(Serialize)]
struct Report<'a> {
    changes: Vec<Of<'a, &'a Change>>,
    settings: Vec<Of<'a, &'a Setting>>,
    clusters: Clusters<'a>,
    #[serde(rename = "infraID", skip_serializing_if = "Option::is_none")]
    infra_id: Option<&'a IdChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Of<'a, Note<'a>>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed: &'a [String],
}

#[derive(Serialize)]
struct Of<'a, T> {
    input: &'a str,
    #[serde(flatten)]
    item: T,
}

#[derive(Serialize)]
struct Note<'a> {
    message: &'a str,
}

#[derive(Serialize)]
struct Clusters<'a> {
    added: Vec<&'a str>,
    removed: Vec<&'a str>,
}

fn each<'a, T: Iterator>(
    diff: &'a Diff,
    items: impl Fn(&'a Comparison) -> T,
) -> Vec<Of<'a, T::Item>> {
    diff.comparisons
        .iter()
        .flat_map(|it| items(it).map(|item| Of { input: &it.input, item }))
        .collect()
}

/// A cluster that has moved is in both lists.
fn inputs<'a>(clusters: &'a [WholeCluster], moved: Vec<&'a str>) -> Vec<&'a str> {
    clusters.iter().map(|it| it.input.as_str()).chain(moved).collect()
}

pub fn report(diff: &Diff) -> impl Serialize {
    let (from, to) = super::headline::moves(diff).unzip();
    Report {
        failed: &diff.failed,
        changes: each(diff, |it| it.changes.iter()),
        settings: each(diff, |it| it.settings.iter()),
        clusters: Clusters { added: inputs(&diff.added, to), removed: inputs(&diff.removed, from) },
        // An ID is set aside only when a single input is held against another.
        infra_id: diff.comparisons.iter().find_map(|it| it.infra_id.as_ref()),
        notes: each(diff, |it| it.notes.iter().map(|message| Note { message })),
    }
}
