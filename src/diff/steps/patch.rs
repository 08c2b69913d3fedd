//! The least edit of an object that carries some changes, and what its Nodes need beside that.

use serde_json::{Map, Value};

use super::step::NodeEdit;
use crate::cluster::{self, Datum, Field, Position, Spec, Taint};
use crate::diagnostic::FieldPath;
use crate::diff::changes::Change;
use crate::diff::effect::taint_in;
use crate::model::{Effect, Kind};

/// Where an object of this kind has the field of a change, unless a patch is not the way to set it.
pub fn path_of(kind: Kind, change: &Change) -> Option<FieldPath> {
    if change.is_of_node || change.effect == Effect::InstallOnly && !change.stays_on_node() {
        return None;
    }
    let path = match &change.field {
        Field::Replicas | Field::State => return None,
        field => cluster::path_in(kind, field, change.nic, &change.position)?,
    };
    let keys = Vec::from_iter(path.keys());
    let is_the_servers =
        matches!(keys[..], ["status", ..] | [.., "creationTimestamp"] | ["spec", "strategy", ..]);
    (!is_the_servers).then_some(path)
}

/// A JSON merge patch that gives each changed field the value that it has in `object`. Such a patch
/// replaces a list as a whole.
pub fn merge_patch<'c>(
    kind: Kind,
    object: &Value,
    changes: impl IntoIterator<Item = &'c Change>,
) -> Option<Value> {
    let mut patch = Map::new();
    for change in changes {
        let Some(path) = path_of(kind, change) else { continue };
        let keys = Vec::from_iter(path.steps().iter().map_while(|step| step.key()));
        let mut value =
            keys.iter().try_fold(object, |value, key| value.get(key)).cloned().unwrap_or_default();
        // A mapping may hold others' keys too, so only those that the old side gave are taken out.
        if let (Some(Datum::Json(Value::Object(old))), true) =
            (&change.old, keys.len() == path.steps().len())
        {
            let mut entries = Map::from_iter(old.keys().map(|key| (key.clone(), Value::Null)));
            entries.extend(value.as_object().cloned().unwrap_or_default());
            value = entries.into();
        }
        insert(&mut patch, &keys, value);
    }
    (!patch.is_empty()).then(|| patch.into())
}

fn insert(patch: &mut Map<String, Value>, keys: &[&str], value: Value) {
    match keys {
        [] => {}
        [last] => _ = patch.insert((*last).to_owned(), value),
        [first, rest @ ..] => {
            if let Value::Object(inner) = patch.entry(*first).or_insert_with(|| Map::new().into()) {
                insert(inner, rest, value);
            }
        }
    }
}

pub fn adds_no_execute(change: &Change) -> bool {
    taint_in(&change.new).is_some_and(Taint::evicts)
}

/// The edits that bring a Node's labels and taints to the new side. `spec` has the labels' values,
/// which a change may hide.
pub fn node_edits<'c>(changes: impl IntoIterator<Item = &'c Change>, spec: &Spec) -> Vec<NodeEdit> {
    let (mut edits, mut removed_taints) = (Vec::new(), Vec::new());
    for change in changes {
        match (&change.field, &change.position, taint_in(&change.new)) {
            (Field::NodeLabel, Position::Key(key), _) => {
                edits.push(match spec.node_labels.get().and_then(|labels| labels.get(key)) {
                    Some(value) => NodeEdit::SetLabel { key: key.clone(), value: value.clone() },
                    None => NodeEdit::RemoveLabel(key.clone()),
                });
            }
            (Field::Taint, _, Some(taint)) => edits.push(NodeEdit::SetTaint(taint.clone())),
            (Field::Taint, _, None) => removed_taints.extend(taint_in(&change.old)),
            _ => {}
        }
    }
    // A taint that gets another value is overwritten, so that the Node is never without it.
    removed_taints.retain(|old| !spec.taints.items().iter().any(|new| new.has_the_slot_of(old)));
    edits.extend(removed_taints.into_iter().cloned().map(NodeEdit::RemoveTaint));
    edits
}

/// The edits that give a new Node all its labels and taints.
pub fn all_node_edits(spec: &Spec) -> Vec<NodeEdit> {
    let labels = spec.node_labels.get().into_iter().flatten();
    let labels =
        labels.map(|(key, value)| NodeEdit::SetLabel { key: key.clone(), value: value.clone() });
    labels.chain(spec.taints.items().iter().cloned().map(NodeEdit::SetTaint)).collect()
}

/// The tags that the changes take away, and those that they add.
pub fn changed_tags(changes: &[Change]) -> [Vec<String>; 2] {
    let tags =
        || changes.iter().filter(|change| change.field == Field::Tag).map(|change| change.texts());
    [
        tags().filter_map(|[old, _]| old.map(str::to_owned)).collect(),
        tags().filter_map(|[_, new]| new.map(str::to_owned)).collect(),
    ]
}
