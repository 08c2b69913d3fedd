//! The least merge patch between two objects, and the part that several patches share.

use serde_json::{Map, Value};

use crate::diagnostic::{FieldPath, Step};

/// A JSON merge patch, as a pool's `patch` takes it. An empty one changes nothing.
pub type Patch = Map<String, Value>;

/// The one list that a patch merges by position.
const DEVICES: &str = "devices";

/// Keys add to these mappings, so a patch removes their entries one by one and never the whole.
const OPEN_MAPPINGS: [&str; 3] = ["metadata", "labels", "annotations"];

/// Returns the least patch that turns `rendered` into `original`.
pub fn between(rendered: &Patch, original: &Patch) -> Patch {
    let mut patch = Patch::new();
    for (key, ours) in rendered.iter().filter(|(key, _)| !original.contains_key(*key)) {
        let removal = match ours {
            Value::Object(ours) if OPEN_MAPPINGS.contains(&key.as_str()) => {
                between(ours, &Patch::new()).into()
            }
            _ => Value::Null,
        };
        patch.insert(key.clone(), removal);
    }
    for (key, theirs) in original {
        let change = match (rendered.get(key), theirs) {
            (Some(ours), _) if ours == theirs => continue,
            (Some(Value::Object(ours)), Value::Object(theirs)) => between(ours, theirs).into(),
            (Some(Value::Array(ours)), Value::Array(theirs)) if key == DEVICES => {
                by_position(ours, theirs)
            }
            _ => theirs.clone(),
        };
        patch.insert(key.clone(), change);
    }
    patch
}

fn by_position(rendered: &[Value], original: &[Value]) -> Value {
    let change = |(index, theirs): (usize, &Value)| match (rendered.get(index), theirs) {
        (Some(Value::Object(ours)), Value::Object(theirs)) => between(ours, theirs).into(),
        _ => theirs.clone(),
    };
    let mut changes = Vec::from_iter(original.iter().enumerate().map(change));
    while changes.len() > 1 && changes.last().and_then(Value::as_object).is_some_and(Map::is_empty)
    {
        changes.pop();
    }
    changes.into()
}

/// Takes out of the patches what they all have, and returns it.
pub fn take_shared(patches: &mut [Patch]) -> Patch {
    let shared = patches.iter().cloned().reduce(|shared, patch| intersection(shared, &patch));
    let shared = shared.unwrap_or_default();
    patches.iter_mut().for_each(|patch| subtract(patch, &shared));
    shared
}

fn intersection(first: Patch, second: &Patch) -> Patch {
    let common = |(key, value): (String, Value)| match (value, second.get(&key)?) {
        (Value::Object(inner), Value::Object(other)) => {
            let shared = intersection(inner, other);
            (!shared.is_empty()).then(|| (key, shared.into()))
        }
        (value, other) => (value == *other).then_some((key, value)),
    };
    first.into_iter().filter_map(common).collect()
}

fn subtract(patch: &mut Patch, shared: &Patch) {
    patch.retain(|key, value| match (value, shared.get(key)) {
        (Value::Object(inner), Some(Value::Object(shared))) => {
            subtract(inner, shared);
            !inner.is_empty()
        }
        (_, shared) => shared.is_none(),
    });
}

/// The path of the first value that a patch changes.
pub fn first_field(patch: &Patch) -> FieldPath {
    let first_entries =
        std::iter::successors(patch.iter().next(), |(_, value)| value.as_object()?.iter().next());
    first_entries.map(|(key, _)| Step::Key(key.clone().into())).collect()
}
