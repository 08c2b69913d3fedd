//! An object that is being read: typed values are taken out of it, and the remainder is kept.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::spec::{Field, FieldReader, Stated};
use crate::diagnostic::{FieldPath, Step};
use crate::model::Kind;

/// Says where an object of a kind has a field, if it has that field. The index is that of a NIC.
pub(super) type Layout = fn(Kind, &Field, usize) -> Option<FieldPath>;

pub(super) struct Document {
    pub kind: Kind,
    /// It comes from a running cluster, which spells some values in its own way.
    pub is_running: bool,
    pub layout: Layout,
    pub json: Value,
}

/// Joins runs of keys into a path.
pub(super) fn path(runs: &[&[&'static str]]) -> FieldPath {
    let mut path = FieldPath::default();
    for keys in runs {
        for key in *keys {
            path.push(Step::Key((*key).into()));
        }
    }
    path
}

impl FieldReader for Document {
    fn take<T: DeserializeOwned + Serialize>(&mut self, field: Field, nic: usize) -> Stated<T> {
        match (self.layout)(self.kind, &field, nic) {
            Some(path) => Stated::new(self.take_at(&path), None),
            None => Stated::Unknown,
        }
    }
}

impl Document {
    /// Reads a value. It leaves the document only if the type says all of it, so that a value of
    /// another type, an empty one or one with unknown keys is still compared, in the remainder.
    pub fn take_at<T: DeserializeOwned + Serialize>(&mut self, path: &FieldPath) -> Option<T> {
        let (last, parents) = path.steps().split_last()?;
        let is_running = self.is_running;
        let parent = self.get(parents)?.as_object_mut()?;
        let json = value_of(parent, last.key()?, is_running).filter(|json| !is_blank(json))?;
        let value = T::deserialize(&*json).ok()?;
        let is_scalar = !json.is_array() && !json.is_object();
        if is_scalar || serde_json::to_value(&value).is_ok_and(|written| written == *json) {
            let key = last.key()?;
            if parent.remove(key).is_none() {
                parent.retain(|name, _| !name.eq_ignore_ascii_case(key));
            }
        }
        Some(value)
    }

    /// The number of items in the list at this path.
    pub fn count(&mut self, path: &FieldPath) -> usize {
        self.get(path.steps()).and_then(|json| json.as_array()).map_or(0, Vec::len)
    }

    pub fn get(&mut self, steps: &[Step]) -> Option<&mut Value> {
        let mut json = &mut self.json;
        for step in steps {
            json = match (step, json) {
                (Step::Key(key), Value::Object(map)) => value_of(map, key, self.is_running)?,
                (Step::Index(index), Value::Array(items)) => items.get_mut(*index)?,
                _ => return None,
            };
        }
        Some(json)
    }
}

/// A controller reads keys in any letter case, as Go does.
fn value_of<'a>(
    map: &'a mut Map<String, Value>,
    key: &str,
    is_running: bool,
) -> Option<&'a mut Value> {
    if is_running && !map.contains_key(key) {
        return Some(map.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1);
    }
    map.get_mut(key)
}

/// Whether a value is null or empty.
pub fn is_blank(json: &Value) -> bool {
    match json {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
