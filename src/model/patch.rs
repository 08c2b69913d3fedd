//! A JSON merge patch (RFC 7386), of which every value remembers its line.
//!
//! It departs from the RFC in one place: a machine's `network.devices` merge by position.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::diagnostic::{FieldPath, Place, Step};

#[derive(Clone, Deserialize)]
pub struct Patch {
    pub place: Place,
    pub action: Action,
}

#[derive(Clone, Deserialize)]
pub enum Action {
    Remove,
    Replace(Value),
    MergeKeys(BTreeMap<String, Patch>),
    /// Each item is merged into the one at its position. Items past the last are left alone.
    MergeItems(Vec<Patch>),
}

/// What a patch makes of one field.
pub struct Outcome {
    pub place: Place,
    /// It is null if the field is removed.
    pub value: Value,
    /// The patch spells a key of the path in another letter case.
    pub is_in_other_case: bool,
}

impl Patch {
    pub fn apply(&self, target: &mut Value) {
        match &self.action {
            Action::Remove => *target = Value::Null,
            Action::Replace(value) => value.clone_into(target),
            Action::MergeKeys(patches) => {
                let mut map = match target.take() {
                    Value::Object(map) => map,
                    _ => Map::new(),
                };
                for (key, patch) in patches {
                    match patch.action {
                        Action::Remove => _ = map.remove(key),
                        _ => patch.apply(map.entry(key).or_insert(Value::Null)),
                    }
                }
                *target = Value::Object(map);
            }
            Action::MergeItems(patches) => {
                let mut items = match target.take() {
                    Value::Array(items) => items,
                    _ => Vec::new(),
                };
                items.resize(items.len().max(patches.len()), Value::Null);
                for (patch, item) in patches.iter().zip(&mut items) {
                    patch.apply(item);
                }
                items.retain(|item| !item.is_null());
                *target = Value::Array(items);
            }
        }
    }

    /// The one patch that does what this one and then the next do.
    pub fn followed_by(self, next: Self) -> Self {
        let place = next.place;
        let action = match (self.action, next.action) {
            (_, action @ (Action::Remove | Action::Replace(_))) => action,
            (Action::MergeKeys(mut patches), Action::MergeKeys(later)) => {
                for (key, patch) in later {
                    let patch = match patches.remove(&key) {
                        Some(earlier) => earlier.followed_by(patch),
                        None => patch,
                    };
                    patches.insert(key, patch);
                }
                Action::MergeKeys(patches)
            }
            (Action::MergeItems(patches), Action::MergeItems(later)) => {
                let mut later = later.into_iter();
                // The next patch counts only the items that this one leaves.
                let mut patches = Vec::from_iter(patches.into_iter().map(|earlier| {
                    let is_removed = matches!(earlier.action, Action::Remove);
                    match if is_removed { None } else { later.next() } {
                        Some(patch) => earlier.followed_by(patch),
                        None => earlier,
                    }
                }));
                patches.extend(later);
                Action::MergeItems(patches)
            }
            // Nothing of the target is left for the next patch to merge into.
            (earlier, later) => {
                let mut value = Value::Null;
                for action in [earlier, later] {
                    Self { place, action }.apply(&mut value);
                }
                Action::Replace(value)
            }
        };
        Self { place, action }
    }

    /// The patch as it was written.
    pub fn to_json(&self) -> Value {
        match &self.action {
            Action::Remove => Value::Null,
            Action::Replace(value) => value.clone(),
            Action::MergeKeys(_) => {
                self.entries().map(|(key, patch)| (key, patch.to_json())).collect()
            }
            Action::MergeItems(patches) => patches.iter().map(Self::to_json).collect(),
        }
    }

    /// The part of the patch under these keys.
    pub fn get(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |patch, key| match &patch.action {
            Action::MergeKeys(patches) => patches.get(*key),
            _ => None,
        })
    }

    /// The keys that the patch merges, each with its own patch.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let patches = match &self.action {
            Action::MergeKeys(patches) => Some(patches),
            _ => None,
        };
        patches.into_iter().flatten().map(|(key, patch)| (key.as_str(), patch))
    }

    /// The patches of the items that it merges by position.
    pub fn items(&self) -> &[Self] {
        match &self.action {
            Action::MergeItems(patches) => patches,
            _ => &[],
        }
    }

    /// A patch that merges these keys, at the line of this one.
    pub fn with_entries<'a>(&self, entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let patches = entries.into_iter().map(|(key, patch)| (key.to_owned(), patch));
        Self { place: self.place, action: Action::MergeKeys(patches.collect()) }
    }

    /// The line that decides a field, if the patch touches it.
    pub fn place_of(&self, path: &FieldPath) -> Option<Place> {
        self.outcomes(path).pop().map(|outcome| outcome.place)
    }

    /// What the patch makes of a field. There may be several answers, since the vSphere provider
    /// reads the keys of its spec in any letter case.
    pub fn outcomes(&self, path: &FieldPath) -> Vec<Outcome> {
        let mut found = Vec::new();
        let ignores_case = path.keys().any(|key| key == "providerSpec");
        self.find(path.steps(), ignores_case, &mut found);
        found
    }

    fn find(&self, steps: &[Step], ignores_case: bool, found: &mut Vec<Outcome>) {
        match (&self.action, steps) {
            (Action::MergeKeys(patches), [Step::Key(key), rest @ ..]) if !ignores_case => {
                if let Some(patch) = patches.get(&**key) {
                    patch.find(rest, ignores_case, found);
                }
            }
            (Action::MergeKeys(patches), [Step::Key(key), rest @ ..]) => {
                for (spelt, patch) in patches {
                    if spelt.eq_ignore_ascii_case(key) {
                        let first = found.len();
                        patch.find(rest, ignores_case, found);
                        for outcome in found.iter_mut().skip(first) {
                            outcome.is_in_other_case |= spelt != key;
                        }
                    }
                }
            }
            (Action::MergeItems(patches), [Step::Index(index), rest @ ..]) => {
                if let Some(patch) = patches.get(*index) {
                    patch.find(rest, ignores_case, found);
                }
            }
            // The field is this value, or lies within what this value replaces.
            _ => {
                let mut whole = Value::Null;
                self.apply(&mut whole);
                let value = steps.iter().try_fold(&whole, |value, step| match step {
                    Step::Key(key) => value.get(&**key),
                    Step::Index(index) => value.get(index),
                    Step::AnyIndex => None,
                });
                let value = value.cloned().unwrap_or_default();
                found.push(Outcome { place: self.place, value, is_in_other_case: false });
            }
        }
    }
}
