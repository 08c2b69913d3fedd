//! What changed between two sets of Kubernetes objects, field by field.

mod fields;
pub mod human;
mod identify;
pub mod json;
mod kargs;
pub mod markdown;
mod summary;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

pub use identify::{infra_id_of, is_covered};

use crate::input::objects::text_at;
use crate::options::InfraId;

/// The outcome for one input.
pub struct Comparison {
    pub input: String,
    pub changes: Vec<Change>,
    /// Set aside: the objects were compared as if their IDs were the same.
    pub infra_id: Option<IdChange>,
}

#[derive(Serialize)]
pub struct IdChange {
    pub old: String,
    pub new: String,
}

#[derive(Serialize)]
pub struct Change {
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    pub change: Verb,
    pub fields: Vec<FieldChange>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
}

/// A side on which the field is absent is `null`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldChange {
    pub path: String,
    pub old: Value,
    pub new: Value,
    pub needs_replacement: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rolls_control_plane: bool,
}

/// The group tells a Machine of Cluster API from one of the Machine API.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// Stem, length and whole name, so that `worker-2` sorts before `worker-10`.
    name: (String, usize, String),
    kind: String,
    namespace: String,
    group: String,
}

impl Key {
    fn of(object: &Value) -> Self {
        let name = text_at(object, "/metadata/name");
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Self {
            name: (stem.to_owned(), name.len(), name.to_owned()),
            kind: text_at(object, "/kind").to_owned(),
            namespace: text_at(object, "/metadata/namespace").to_owned(),
            group: identify::group(object).to_owned(),
        }
    }
}

/// Matches objects by kind, namespace and name.
pub fn compare(old: Vec<Value>, new: Vec<Value>) -> Vec<Change> {
    let mut pairs: BTreeMap<Key, (Option<Value>, Option<Value>)> = BTreeMap::new();
    for object in old {
        pairs.entry(Key::of(&object)).or_default().0.get_or_insert(object);
    }
    for object in new {
        pairs.entry(Key::of(&object)).or_default().1.get_or_insert(object);
    }
    let change = |(key, pair): (Key, (Option<Value>, Option<Value>))| {
        let (change, fields) = match pair {
            (Some(old), Some(new)) => (Verb::Changed, fields::between(&key.kind, &old, &new)),
            (None, _) => (Verb::Added, Vec::new()),
            (_, None) => (Verb::Removed, Vec::new()),
        };
        (change != Verb::Changed || !fields.is_empty()).then_some(Change {
            kind: key.kind,
            namespace: key.namespace,
            name: key.name.2,
            change,
            fields,
        })
    };
    pairs.into_iter().filter_map(change).collect()
}

/// Calls objects that were compared under the old ID by their new names.
pub fn rename(changes: &mut [Change], old: &InfraId, new: &InfraId) {
    for change in changes {
        if let Some(rest) = change.name.strip_prefix(old.as_str()).filter(|it| it.starts_with('-'))
        {
            change.name = format!("{new}{rest}");
        }
    }
}
