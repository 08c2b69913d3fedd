//! Kubernetes objects in YAML or JSON: saved `oc get` output, and manifests to compare.

use std::collections::HashSet;

use serde_json::Value;

use crate::diagnostic::{Code, Report, SourceId, Span};
use crate::model::{InfraId, Kind, names};
use crate::yaml::{self, Document, Node, json, limits};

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
        _ => yaml::documents(source, limits::DUMP_BYTES, &|_| None, report)?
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

/// As [`read`], for manifests. Readers differ on a key that occurs twice, so that is a mistake.
pub fn read_manifests(source: SourceId, report: &mut Report) -> Option<Vec<Value>> {
    let documents = yaml::documents(source, limits::DUMP_BYTES, &|_| None, report)?;
    let mut objects = Vec::new();
    for Document { root, .. } in &documents {
        if let Some(span) = repeated_key(root) {
            let place = report.sources.at(source, span);
            report.add(
                Code::DuplicateKey,
                place,
                "a key appears twice in one mapping",
                "remove one",
            );
        }
        open(root.to_json(), "", &mut objects);
    }
    Some(objects)
}

fn repeated_key(node: &Node) -> Option<Span> {
    let mut seen = HashSet::new();
    let own = node.entries().iter().find(|it| !seen.insert(&it.key)).map(|it| it.key_span);
    own.or_else(|| {
        node.entries().iter().map(|it| &it.value).chain(node.items()).find_map(repeated_key)
    })
}

/// The object in a manifest that capvgen wrote.
pub fn parse(text: &str) -> Option<Value> {
    Some(yaml::quiet_root(text)?.to_json())
}

pub fn kind_of(object: &Value) -> Option<Kind> {
    Kind::parse(text_at(object, "/apiVersion"), text_at(object, "/kind"))
}

pub fn name_of(object: &Value) -> &str {
    text_at(object, "/metadata/name")
}

pub fn label<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get("metadata")?.get("labels")?.get(key)?.as_str()
}

/// The infra ID that one of our objects was made with, if it tells.
pub fn infra_id_of(object: &Value) -> Option<InfraId> {
    let name = name_of(object);
    match kind_of(object)? {
        Kind::ClusterApiMachine => names::infra_id_of_cluster(text_at(object, "/spec/clusterName")),
        Kind::Cluster => names::infra_id_of_cluster(name),
        Kind::VSphereMachine => names::infra_id_of_machine(name, names::BOOTSTRAP),
        _ => label(object, names::CLUSTER_LABEL)?.parse().ok(),
    }
}

/// The value of a key in any letter case, as Go reads JSON.
pub fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    Some(object.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1)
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
