//! What changed between two sets of Kubernetes objects, field by field.

mod fields;
mod human;
mod identify;
mod json;
mod markdown;
mod redact;
mod summary;

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::{FieldPath, Sources};
use crate::input::objects::{self, text_at};
use crate::model::{Group, InfraId, Kind, names};

pub use identify::is_covered;

/// What would change.
///
/// `Display` gives the report for a terminal; `Serialize` gives `diff --format json`.
#[derive(Clone, Debug)]
pub struct Diff {
    pub(crate) comparisons: Vec<Comparison>,
    /// How many other inputs could not be compared.
    pub(crate) failed: usize,
}

impl Diff {
    /// Whether nothing would change.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.comparisons.iter().all(|it| it.changes.is_empty())
    }

    /// The report, ready to post on a pull request.
    #[must_use]
    pub fn to_markdown(&self) -> String {
        markdown::report(&self.comparisons, self.failed)
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&human::report(&self.comparisons, self.failed))
    }
}

impl Serialize for Diff {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json::report(&self.comparisons).serialize(serializer)
    }
}

/// The outcome for one input.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub input: String,
    pub changes: Vec<Change>,
    /// Set aside: the objects were compared as if their IDs were the same.
    pub infra_id: Option<IdChange>,
}

#[derive(Clone, Debug, Serialize)]
pub struct IdChange {
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: String,
    #[serde(skip)]
    pub known_kind: Option<Kind>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    pub change: Verb,
    pub fields: Vec<FieldChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
}

/// A side on which the field is absent is `null`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldChange {
    #[serde(serialize_with = "quoted")]
    pub path: FieldPath,
    pub old: Value,
    pub new: Value,
    pub needs_replacement: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rolls_control_plane: bool,
}

fn quoted<S: serde::Serializer>(path: &FieldPath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.quoted())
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
            group: Group::name_in(text_at(object, "/apiVersion")).to_owned(),
        }
    }
}

/// Matches objects by kind, namespace and name.
pub fn compare(old: Vec<Value>, new: Vec<Value>, secrets: &Sources) -> Vec<Change> {
    let mut pairs: BTreeMap<Key, (Option<Value>, Option<Value>)> = BTreeMap::new();
    for object in old {
        pairs.entry(Key::of(&object)).or_default().0.get_or_insert(object);
    }
    for object in new {
        pairs.entry(Key::of(&object)).or_default().1.get_or_insert(object);
    }
    let change = |(key, pair): (Key, (Option<Value>, Option<Value>))| {
        let known_kind = pair.0.as_ref().or(pair.1.as_ref()).and_then(objects::kind_of);
        let (change, fields) = match pair {
            (Some(old), Some(new)) => {
                (Verb::Changed, fields::between(known_kind, &old, &new, secrets))
            }
            (None, _) => (Verb::Added, Vec::new()),
            (_, None) => (Verb::Removed, Vec::new()),
        };
        (change != Verb::Changed || !fields.is_empty()).then_some(Change {
            kind: key.kind,
            known_kind,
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
        if let Some(rest) = names::after_infra_id(&change.name, old) {
            change.name = format!("{new}-{rest}");
        }
    }
}
