//! Kubernetes objects in YAML or JSON: saved `oc get` output, and manifests to compare.

use serde_json::Value;

use super::syntax::{self, json};
use crate::diagnostic::{Report, SourceId};
use crate::limits;

/// Every object in the file, with lists opened.
pub fn read(source: SourceId, report: &mut Report) -> Option<Vec<Value>> {
    let text = report.sources.text(source);
    let as_json = text.trim_start().starts_with(['{', '[']).then(|| json::values(&text, "objects"));
    let documents = match as_json {
        Some(Ok(values)) => values,
        Some(Err(refusal)) if refusal.is_past_limit => {
            refusal.report(source, report);
            return None;
        }
        // What is not JSON may still be YAML in flow style.
        _ => syntax::documents(source, limits::DUMP_BYTES, &|_| None, report)?
            .iter()
            .map(|document| document.root.to_json())
            .collect(),
    };
    let mut objects = Vec::new();
    for document in documents {
        open(document, "", &mut objects);
    }
    Some(objects)
}

/// The objects in a text that is no file of the user's, so that its faults go unreported.
pub fn parse(text: &str, limit: usize) -> Option<Vec<Value>> {
    let mut scratch = Report::default();
    read(syntax::decode("", text.as_bytes(), limit, &mut scratch)?, &mut scratch)
}

/// The items of a typed list, such as a `NodeList`, may leave their kind out.
fn open(value: Value, implied_kind: &str, objects: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| open(item, implied_kind, objects)),
        Value::Object(mut fields) => {
            let kind = fields.entry("kind").or_insert_with(|| implied_kind.into());
            let item_kind = kind.as_str().and_then(|it| it.strip_suffix("List")).map(str::to_owned);
            match item_kind.and_then(|kind| Some((kind, fields.remove("items")?))) {
                Some((kind, items)) => open(items, &kind, objects),
                None => objects.push(Value::Object(fields)),
            }
        }
        _ => {}
    }
}

/// The text at a JSON pointer; empty if there is none.
pub fn text_at<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The list at a JSON pointer; empty if there is none.
pub fn items_at<'a>(object: &'a Value, pointer: &str) -> &'a [Value] {
    object.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
