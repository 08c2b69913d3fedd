//! The fields in which two versions of one object differ.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::diagnostic::{FieldPath, Step};
use crate::model::Kargs;
use crate::model::kargs::VMX_KEY;

/// Lists whose items are added and removed one by one, in whatever order they stand.
const UNORDERED: [&str; 3] = ["taints", "tagIDs", "resources"];

/// A path, and what is there on each side.
pub type Difference = (FieldPath, Option<Value>, Option<Value>);

pub fn between(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    if old != new {
        walk(FieldPath::default(), Some(old), Some(new), &mut found);
    }
    found
}

pub fn walk(
    path: FieldPath,
    old: Option<&Value>,
    new: Option<&Value>,
    found: &mut Vec<Difference>,
) {
    let maps = [old, new].map(|side| side.and_then(Value::as_object));
    let keys: BTreeSet<&String> = maps.iter().flatten().flat_map(|map| map.keys()).collect();
    let last = path.keys().last().unwrap_or_default();

    // A mapping that one side lacks is shown whole, unless it holds kargs or labels.
    let is_opened = (old.is_none() || new.is_none())
        && keys.iter().any(|key| *key == VMX_KEY || last == "labels");
    if is_opened || maps.iter().all(Option::is_some) {
        for key in keys {
            let (old, new) = (old.and_then(|it| it.get(key)), new.and_then(|it| it.get(key)));
            if old != new {
                walk(path.with_key(key.clone()), old, new, found);
            }
        }
    } else if let Some(items) =
        UNORDERED.contains(&last).then(|| between_sets(&path, old, new)).flatten()
    {
        found.extend(items);
    } else if let (Some(Value::Array(old)), Some(Value::Array(new))) = (old, new) {
        for index in (0..old.len().max(new.len())).filter(|it| old.get(*it) != new.get(*it)) {
            walk(path.with(Step::Index(index)), old.get(index), new.get(index), found);
        }
    } else if let Some(parts) =
        (path.keys().last() == Some(VMX_KEY)).then(|| between_kargs(&path, old, new)).flatten()
    {
        found.extend(parts);
    } else {
        found.push((path, old.cloned(), new.cloned()));
    }
}

/// `None` if either side is no list, or they have the same items.
fn between_sets(
    path: &FieldPath,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Option<Vec<Difference>> {
    fn items(side: Option<&Value>) -> Option<&[Value]> {
        side.map_or(Some(&[]), |it| Some(it.as_array()?))
    }
    let only = |ours: &[Value], theirs: &[Value]| {
        let theirs: HashSet<&Value> = theirs.iter().collect();
        let each = ours.iter().enumerate().filter(|(_, item)| !theirs.contains(item));
        Vec::from_iter(
            each.map(|(index, item)| (path.with(Step::Index(index)), Some(item.clone()))),
        )
    };
    let (old, new) = (items(old)?, items(new)?);
    let removed = only(old, new).into_iter().map(|(path, item)| (path, item, None));
    let added = only(new, old).into_iter().map(|(path, item)| (path, None, item));
    Some(Vec::from_iter(removed.chain(added))).filter(|it| !it.is_empty())
}

/// Address by address. `None` if either side is not in our form, or they differ only in spelling.
fn between_kargs(
    path: &FieldPath,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Option<Vec<Difference>> {
    let parts = |side: Option<&Value>| {
        let Kargs { addresses, nameservers } =
            side.map_or(Some(Kargs::default()), |it| Kargs::parse(it.as_str()?))?;
        Some(json!({
            "address": Vec::from_iter(addresses.iter().map(|(net, _)| net.to_string())),
            "gateway": Vec::from_iter(addresses.iter().map(|(_, it)| it.as_ref().map(|it| &it.typed))),
            "nameserver": Vec::from_iter(nameservers.iter().map(|it| &it.typed)),
        }))
    };
    let mut found = Vec::new();
    walk(path.clone(), Some(&parts(old)?), Some(&parts(new)?), &mut found);
    found.retain(|(_, old, new)| [old, new].into_iter().flatten().any(|it| !it.is_null()));
    (!found.is_empty()).then_some(found)
}
