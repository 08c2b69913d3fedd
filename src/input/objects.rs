//! Kubernetes objects as data: manifests to compare, and the ways into any object.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};

use crate::diagnostic::{Code, Report, SourceId, Span};
use crate::model::{InfraId, Kind, names};
use crate::yaml::{self, Document, Node, limits};

/// Every object in the file, with lists opened. Readers differ on a key that occurs twice, so that is
/// a mistake.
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
        super::saved::each_in_tree(root, &Default::default(), &mut |it| objects.push(it));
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

/// The text at a JSON pointer; empty if there is none.
pub fn text_at<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The list at a JSON pointer; empty if there is none.
pub fn items_at<'a>(object: &'a Value, pointer: &str) -> &'a [Value] {
    object.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Those of an object's keys that say anything.
pub fn pick(object: Option<&Value>, keys: &[&str]) -> Map<String, Value> {
    let is_blank = |it: &Value| {
        it.is_null()
            || it == ""
            || it.as_array().is_some_and(Vec::is_empty)
            || it.as_object().is_some_and(Map::is_empty)
    };
    let found =
        keys.iter().filter_map(|key| Some(((*key).to_owned(), field(object?, key)?.clone())));
    found.filter(|(_, value)| !is_blank(value)).collect()
}

/// A mapping without its blank values.
pub fn tidy(object: Value) -> Value {
    let keys =
        Vec::from_iter(object.as_object().into_iter().flat_map(|it| it.keys().map(String::as_str)));
    pick(Some(&object), &keys).into()
}

/// By what only the objects of that set have.
pub fn is_of_gitops(object: &Value) -> bool {
    let annotations = object.pointer("/metadata/annotations");
    annotations.is_some_and(|it| it.get(names::SYNC_OPTIONS).is_some())
        || kind_of(object) == Some(Kind::MachineAutoscaler)
}

/// Where a ControlPlaneMachineSet has its template.
pub const ZONED: &str = "/spec/template/machines_v1beta1_machine_openshift_io";

/// Of a ControlPlaneMachineSet, to whose operator their order means nothing.
pub fn failure_domains_of(set: &Value) -> BTreeSet<&str> {
    items_at(set, &format!("{ZONED}/failureDomains/vsphere"))
        .iter()
        .map(|it| text_at(it, "/name"))
        .collect()
}
