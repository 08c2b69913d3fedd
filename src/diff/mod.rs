//! What changed between two sets of Kubernetes objects and two configs, and what that would do to a
//! running cluster.
//!
//! `objects` pairs the objects and `fields` finds their differences. `effect` says what each does.
//! `facts` puts it in words, and `entries` tells each fact once, for `human` and `markdown` to draw.

pub mod drift;
mod effect;
mod entries;
mod facts;
mod fields;
mod headline;
mod hints;
mod human;
mod identify;
mod json;
mod markdown;
mod objects;
mod redact;
mod roster;
pub mod settings;

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::FieldPath;
use crate::model::{InfraId, Kind, names};
use crate::plan::Plan;

pub use effect::Effect;
pub use identify::is_covered;
pub use objects::{Object, Sides, repeated};

/// What would change.
///
/// `Display` gives the report for a terminal; `Serialize` gives `diff --format json`.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) added: Vec<WholeCluster>,
    pub(crate) removed: Vec<WholeCluster>,
    /// The other inputs, which could not be compared.
    pub(crate) failed: Vec<String>,
}

impl Diff {
    /// Whether nothing would change.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && !self.comparisons.iter().any(Comparison::differs)
    }

    /// The report, ready to post on a pull request.
    #[must_use]
    pub fn to_markdown(&self) -> String {
        markdown::report(self)
    }

    /// Those with anything to tell, the worst first.
    fn news(&self) -> Vec<&Comparison> {
        let has_news = |it: &&Comparison| {
            !it.changes.is_empty()
                || !it.settings.is_empty()
                || it.infra_id.is_some()
                || !it.notes.is_empty()
        };
        let mut news = Vec::from_iter(self.comparisons.iter().filter(has_news));
        news.sort_by_cached_key(|it| {
            let effects =
                it.changes.iter().map(|it| it.effect).chain(it.settings.iter().map(|it| it.effect));
            effects.min().unwrap_or(Effect::InstallOnly)
        });
        news
    }

    fn is_of_several(&self) -> bool {
        self.comparisons.len() + self.added.len() + self.removed.len() + self.failed.len() > 1
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&human::report(self))
    }
}

impl Serialize for Diff {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json::report(self).serialize(serializer)
    }
}

/// The outcome for one input.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub input: String,
    /// Where the other side has this cluster, if that is elsewhere.
    pub moved_from: Option<String>,
    pub changes: Vec<Change>,
    pub settings: Vec<Setting>,
    /// Set aside: the objects were compared as if their IDs were the same.
    pub infra_id: Option<IdChange>,
    /// What was compared, as a sentence, if that was not everything.
    pub scope: Option<String>,
    /// What else a reader must know, as sentences.
    pub notes: Vec<String>,
    /// The other side has errors, so it cannot be said to be the same.
    pub is_doubtful: bool,
    /// The other side is a running cluster.
    pub is_drift: bool,
}

impl Comparison {
    fn differs(&self) -> bool {
        !self.changes.is_empty()
            || !self.settings.is_empty()
            || self.is_doubtful
            || self.moved_from.is_some()
    }

    /// The machines, sets and other objects that differ.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().map(|it| it.about.name.as_str())
    }

    /// Calls objects that were compared under the old ID by their new names.
    pub fn rename(&mut self, old: &InfraId, new: &InfraId) {
        let all = self.changes.iter_mut().flat_map(|it| [&mut it.name, &mut it.about.name]);
        for name in all {
            if let Some(rest) = names::after_infra_id(name, old) {
                *name = format!("{new}-{rest}");
            }
        }
    }
}

/// A cluster that only one side has.
#[derive(Clone, Debug)]
pub struct WholeCluster {
    input: String,
    /// Its domain and size, if it could be planned.
    summary: Option<String>,
}

impl WholeCluster {
    pub fn new(input: String, plan: Option<&Plan>) -> Self {
        Self { input, summary: plan.map(roster::summary_of_cluster) }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct IdChange {
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    namespace: String,
    name: String,
    change: Verb,
    /// The worst of its fields'.
    effect: Effect,
    fields: Vec<FieldChange>,
    #[serde(skip)]
    known_kind: Option<Kind>,
    #[serde(skip)]
    about: roster::About,
    #[serde(skip)]
    facts: Vec<facts::Fact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Removed,
    Added,
    Changed,
}

/// A side on which the field is absent is `null`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldChange {
    #[serde(serialize_with = "quoted")]
    path: FieldPath,
    old: Value,
    new: Value,
    effect: Effect,
    needs_replacement: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rolls_control_plane: bool,
}

/// What differs between two configs, and shows in no compared object.
#[derive(Clone, Debug, Serialize)]
pub struct Setting {
    path: String,
    old: Value,
    new: Value,
    effect: Effect,
}

fn quoted<S: serde::Serializer>(path: &FieldPath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.quoted())
}
