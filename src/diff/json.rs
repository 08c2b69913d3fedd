//! A comparison for programs.

use serde::Serialize;

use super::{Change, Comparison, IdChange};

#[derive(Serialize)]
struct Report<'a> {
    changes: Vec<Entry<'a>>,
    #[serde(rename = "infraID", skip_serializing_if = "Option::is_none")]
    infra_id: Option<&'a IdChange>,
}

#[derive(Serialize)]
struct Entry<'a> {
    input: &'a str,
    #[serde(flatten)]
    change: &'a Change,
}

pub fn report(comparisons: &[Comparison]) -> impl Serialize {
    let entries = comparisons
        .iter()
        .flat_map(|it| it.changes.iter().map(|change| Entry { input: &it.input, change }));
    // An ID is set aside only when a single input is held against another.
    Report {
        changes: entries.collect(),
        infra_id: comparisons.iter().find_map(|it| it.infra_id.as_ref()),
    }
}
