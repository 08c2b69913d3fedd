//! Lays the tree of one file over that of another.

use std::collections::HashMap;

use crate::input::schema::{Shape, naming_key_of};
use crate::yaml::{Entry, Node, Prefix, Value};

/// Mappings merge key by key, and any other value of `near` takes the place of that of `far`.
///
/// A mistake is never merged away: a repeated key or item stays, for the walk and the rules to find.
pub fn merge(far: &Node, near: &Node, shape: &Shape) -> Node {
    let (Value::Map(inherited), Value::Map(own)) = (&far.value, &near.value) else {
        return near.clone();
    };
    let known = |entry: &Entry| {
        let keys = if let Shape::Object(keys) = shape { *keys } else { &[] };
        keys.iter().find(|key| key.name.eq_ignore_ascii_case(&entry.key))
    };
    // The installer reads a known key in any letter case. A label's name is as it was typed.
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::with_capacity(inherited.len());
    for (index, entry) in inherited.iter().enumerate() {
        by_name.entry(known(entry).map_or(&entry.key, |key| key.name)).or_default().push(index);
    }
    let mut kept = Vec::from_iter(inherited.iter().map(Some));
    // The nearer keys come first, so that a finding about the whole mapping is in the nearer file.
    let mut entries = Vec::with_capacity(own.len() + inherited.len());
    for entry in own.iter() {
        let key = known(entry);
        let name = key.map_or(&*entry.key, |key| key.name);
        let inner = key.map_or(shape_of_values(shape), |key| &key.shape);
        let is_absent = !matches!(shape, Shape::Patch) && is_null(entry, inner);
        match by_name.get(name).map(Vec::as_slice) {
            None if is_absent && key.is_some() => {}
            None => entries.push(entry.clone()),
            Some([index]) if !is_absent => {
                let value = match kept.get_mut(*index).and_then(Option::take) {
                    Some(far) => merge_value(name, &far.value, &entry.value, inner),
                    None => entry.value.clone(),
                };
                entries.push(Entry { value, ..entry.clone() });
            }
            Some(_) => {}
        }
    }
    entries.extend(kept.into_iter().flatten().cloned());
    Node { span: near.span, value: Value::Map(entries.into()) }
}

fn shape_of_values(shape: &Shape) -> &Shape {
    match shape {
        Shape::Map(value) => value,
        Shape::Patch => shape,
        _ => &Shape::Opaque,
    }
}

/// A password such as `#secret` or `!secret` also parses as null. It must be reported, and not
/// give way to the parent's.
fn is_null(entry: &Entry, shape: &Shape) -> bool {
    let may_be_cut_short = match entry.prefix {
        Prefix::None => false,
        Prefix::StandardTag | Prefix::TightComment => matches!(shape, Shape::Secret),
        Prefix::Tag | Prefix::Anchor => matches!(shape, Shape::Secret | Shape::Text(_)),
    };
    matches!(entry.value.value, Value::Null) && !may_be_cut_short
}

fn merge_value(key: &str, far: &Node, near: &Node, shape: &Shape) -> Node {
    let (Some(naming_key), Value::List(inherited), Value::List(own), Shape::List { item, .. }) =
        (naming_key_of(key), &far.value, &near.value, shape)
    else {
        return merge(far, near, shape);
    };
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for (index, node) in inherited.iter().enumerate().rev() {
        positions.extend(node.get(naming_key).and_then(Node::text).map(|name| (name, index)));
    }
    let mut items = inherited.to_vec();
    for node in own.iter() {
        let position = node.get(naming_key).and_then(|name| positions.remove(name.text()?));
        match position.and_then(|index| items.get_mut(index)) {
            Some(namesake) => *namesake = merge(namesake, node, item),
            None => items.push(node.clone()),
        }
    }
    Node { span: near.span, value: Value::List(items.into()) }
}
