//! The part of the walk that reads a merge patch, whose keys are the user's to choose.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value as Json, json};

use super::walk::Walk;
use super::{Shape, scalar};
use crate::diagnostic::{Place, Step, masking};
use crate::model::Patch;
use crate::yaml::{Node, Value};

/// Every value directly under one of these keys is text, though it may look like a number.
const MAPPINGS_OF_TEXT: [&str; 4] = ["labels", "annotations", "matchLabels", "workspace"];

impl JsonSchema for Patch {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Patch".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({"type": "object", "x-patch": true})
    }
}

impl Walk<'_> {
    /// Yields `[place, action]` for serde to read as a [`Patch`].
    pub(super) fn patch(&mut self, root: &Node, place: Place) -> Json {
        self.opaque(root, place);
        self.part_of_patch(root, &mut Vec::new(), place)
    }

    /// `keys` lead from the root of the patch to the node.
    fn part_of_patch<'n>(&mut self, node: &'n Node, keys: &mut Vec<&'n str>, place: Place) -> Json {
        let action = match &node.value {
            Value::Null => json!("Remove"),
            Value::Map(entries) => {
                let mut patches = Map::new();
                for entry in entries.iter() {
                    if let Some(problem) = scalar::stray_secret(&format!("{} ", entry.key)) {
                        self.report.push(place, problem);
                        continue;
                    }
                    let name = if masking::key_before_value(&entry.key).is_none() {
                        self.report.sources.show(self.source, entry.key_span);
                        entry.key.to_string()
                    } else {
                        masking::MASK.to_owned()
                    };
                    let (step, span) = (Step::Key(name.into()), Some(entry.key_span));
                    let place = self.report.sources.child(place, step, span);
                    self.check_value_is_whole(&Shape::Patch, entry, place);
                    keys.push(&entry.key);
                    patches.insert(
                        entry.key.to_string(),
                        self.part_of_patch(&entry.value, keys, place),
                    );
                    keys.pop();
                }
                Json::from_iter([("MergeKeys", patches)])
            }
            Value::List(items) if keys.ends_with(&["network", "devices"]) => {
                let device = |(index, item): (usize, &'n Node)| {
                    let (step, span) = (Step::Index(index), Some(item.head()));
                    let place = self.report.sources.child(place, step, span);
                    keys.push("");
                    let patch = self.part_of_patch(item, keys, place);
                    keys.pop();
                    patch
                };
                json!({"MergeItems": Vec::from_iter(items.iter().enumerate().map(device))})
            }
            Value::List(_) | Value::Scalar(..) => {
                self.check_text_in_patch(node, keys.contains(&"annotations"), place);
                if node.text().is_some_and(|text| is_harmless(keys, text)) {
                    self.show_value(node.span);
                }
                let value = match node.text() {
                    Some(text) if is_text(keys) => text.into(),
                    _ => node.to_json(),
                };
                json!({"Replace": value})
            }
        };
        Json::Array(vec![place.into(), action])
    }

    /// An annotation may well hold a template, which is no placeholder of the user's.
    fn check_text_in_patch(&mut self, node: &Node, is_annotation: bool, place: Place) {
        if let Some(text) = node.text() {
            self.report.sources.hide_login(text);
            // In prose, a colon and a later mail address do not make a login.
            let problem = if is_annotation {
                text.split_whitespace().find_map(scalar::stray_secret)
            } else {
                scalar::stray_secret(text).or(scalar::unfilled(text))
            };
            if let Some(problem) = problem {
                self.report.push(place, problem);
            }
        }
        node.items().iter().for_each(|item| self.check_item_is_whole(item, place));
        for child in node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)) {
            self.check_text_in_patch(child, is_annotation, place);
        }
    }
}

fn is_text(keys: &[&str]) -> bool {
    matches!(keys, [.., parent, key] if MAPPINGS_OF_TEXT.contains(parent) || *key == "networkName")
}

/// Whether an excerpt may show a value. Anything may be kept in an annotation or an unknown field.
fn is_harmless(keys: &[&str], text: &str) -> bool {
    const NUMBERS: [&str; 5] = ["replicas", "numCPUs", "numCoresPerSocket", "memoryMiB", "diskGiB"];
    let is_known = match keys {
        [.., "workspace", key] => {
            ["datacenter", "datastore", "folder", "resourcePool"].contains(key)
        }
        [.., key] => NUMBERS.contains(key) || *key == "networkName",
        [] => false,
    };
    is_known && !masking::holds_secret(text)
}
