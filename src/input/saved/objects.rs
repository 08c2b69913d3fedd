//! Finds the objects in saved output of `oc get`, `kubectl get` and `govc vm.info -json`.
//!
//! A file is read whole or refused, since an object that is passed over would hide drift.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Header, SAVE_COMMAND, SavedKind};
use crate::diagnostic::{Code, Problem, Report, SourceId, Span};
use crate::yaml::{self, Entry, Node, Piece, json};

pub enum Saved {
    Object { kind: SavedKind, header: Box<Header>, json: Value },
    Vm(Value),
}

/// Why a document is not whole output of those programs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// It is a mapping, but not an object. A folder may well hold such files.
    OtherData,
    /// It is empty, a table or a message.
    NoData,
    /// A List ends before its `kind`, or is one page of several.
    CutShort,
    /// A List has a key that no List has, as when an error message was appended to it.
    StrayText,
    /// A List's `items` or `metadata` are of the wrong type.
    Misshapen,
}

impl Flaw {
    pub fn problem(self) -> Problem {
        let message = match self {
            Self::OtherData | Self::NoData => {
                "this file holds no objects: it is a table or a message, or is empty"
            }
            Self::CutShort => "this List is cut short",
            Self::StrayText => "this List is followed by something else, such as an error message",
            Self::Misshapen => "this List does not have a list of objects as its `items`",
        };
        Problem::new(Code::IncompleteOutput, message, save_again())
    }
}

/// The remedy for output that is not as a program wrote it.
pub fn save_again() -> String {
    format!("save it again, and see that the command succeeds: `{SAVE_COMMAND}`")
}

/// The type of a list, such as a `NodeList`, whose items may leave out their own.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ListType {
    api_version: String,
    kind: String,
}

/// Enough of a JSON value to tell whether it is a list.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline<'a> {
    #[serde(borrow, deserialize_with = "present")]
    items: Option<Vec<&'a RawValue>>,
    #[serde(borrow, deserialize_with = "present")]
    #[serde(rename = "virtualMachines", alias = "VirtualMachines")]
    vms: Option<Vec<&'a RawValue>>,
    #[serde(rename = "apiVersion")]
    api_version: String,
    kind: String,
    metadata: Option<Paging>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Paging {
    r#continue: Option<String>,
}

/// Go writes an empty list as `null`.
fn present<'a, D: serde::Deserializer<'a>>(json: D) -> Result<Option<Vec<&'a RawValue>>, D::Error> {
    Ok(Some(Option::deserialize(json)?.unwrap_or_default()))
}

impl ListType {
    /// The type that the items have, or `None` if this is not the type of a list.
    fn of_items(&self) -> Option<Self> {
        Some(match self.kind.strip_suffix("List")? {
            "" => Self::default(),
            kind => Self { kind: kind.to_owned(), api_version: self.api_version.clone() },
        })
    }

    /// Whether a mapping of this type, which has `items`, is a List that ends before or within its
    /// `kind`. No single object has `items`.
    fn is_cut_short(&self) -> bool {
        !self.api_version.is_empty()
    }

    /// Adds the type to an item that lacks its own.
    fn complete(&self, mut item: Value) -> Result<Value, Flaw> {
        let object = item.as_object_mut().ok_or(Flaw::NoData)?;
        for (key, implied) in [("kind", &self.kind), ("apiVersion", &self.api_version)] {
            if !implied.is_empty() {
                object.entry(key).or_insert_with(|| implied.as_str().into());
            }
        }
        match object.get("kind") {
            None => Err(Flaw::OtherData),
            // A List that is well formed has been taken apart already.
            Some(Value::String(kind)) if kind.ends_with("List") && object.contains_key("items") => {
                Err(Flaw::Misshapen)
            }
            Some(_) => Ok(item),
        }
    }
}

/// Whether a text starts as `oc` or govc starts its JSON or YAML. It spares parsing prose and logs.
pub fn starts_like_output(text: &str) -> bool {
    let is_remark = |line: &&str| line.starts_with('#') || line.starts_with("Warning:");
    let characters = text.lines().filter(|line| !is_remark(line)).flat_map(str::chars);
    let start = String::from_iter(characters.filter(|c| !c.is_whitespace()).take(40));
    let start = start.trim_start_matches(['-', '[', '{', '"']).to_ascii_lowercase();
    ["apiversion", "kind", "items", "virtualmachines"].iter().any(|key| start.starts_with(key))
}

/// Hands over one object at a time, however long a list is, and returns the file's worst flaw.
/// Returns `None` if the file does not parse, which is reported.
pub fn read(
    source: SourceId,
    report: &mut Report,
    keep: &mut impl FnMut(Saved),
) -> Option<Result<(), Flaw>> {
    let text = report.sources.text(source);
    if text.trim_start().starts_with(['{', '[']) {
        match json::values::<&RawValue>(&text, "objects") {
            Ok(values) => {
                let each =
                    values.into_iter().map(|raw| each_in_json(raw, &ListType::default(), keep));
                return Some(worst(each));
            }
            Err(refusal) if refusal.is_past_limit => {
                refusal.report(source, report);
                return None;
            }
            // What is not JSON may still be YAML in flow style.
            Err(_) => {}
        }
    }
    let (mut outcomes, mut repeated) = (Vec::new(), None);
    yaml::each_piece(source, report, &mut |piece| {
        let roots = match piece {
            Piece::Item(item) => vec![item],
            Piece::Document(document) => unappended(document.root),
        };
        for root in roots {
            repeated = repeated.or_else(|| repeated_key(&root));
            let mut keep_json = |json| keep_if_read(json, keep);
            outcomes.push(each_in_tree(&root, &ListType::default(), &mut keep_json));
        }
    })?;
    if let Some(span) = repeated {
        report_repeated_key(source, span, report);
        return None;
    }
    Some(if outcomes.is_empty() { Err(Flaw::NoData) } else { worst(outcomes.into_iter()) })
}

/// Goes through every outcome, so that data of another kind hides no object and no graver flaw.
fn worst(outcomes: impl Iterator<Item = Result<(), Flaw>>) -> Result<(), Flaw> {
    let flaws = outcomes.filter_map(Result::err);
    flaws.min_by_key(|flaw| *flaw == Flaw::OtherData).map_or(Ok(()), Err)
}

/// `oc get -o yaml >> file` writes no `---`, so the next document starts where a key repeats.
fn unappended(root: Node) -> Vec<Node> {
    let mut seen = HashSet::new();
    let mut documents: Vec<Vec<Entry>> = vec![Vec::new()];
    for entry in root.entries() {
        if !seen.insert(&entry.key) {
            seen = HashSet::from([&entry.key]);
            documents.push(Vec::new());
        }
        if let Some(document) = documents.last_mut() {
            document.push(entry.clone());
        }
    }
    if documents.len() == 1 {
        return vec![root];
    }
    let document =
        |entries: Vec<Entry>| Node { value: yaml::Value::Map(entries.into()), ..root.clone() };
    documents.into_iter().map(document).collect()
}

pub(super) fn repeated_key(node: &Node) -> Option<Span> {
    let mut seen = HashSet::new();
    if let Some(repeated) = node.entries().iter().find(|entry| !seen.insert(&entry.key)) {
        return Some(repeated.key_span);
    }
    node.entries().iter().map(|entry| &entry.value).chain(node.items()).find_map(repeated_key)
}

/// Readers differ on which of the two values counts.
pub(super) fn report_repeated_key(source: SourceId, span: Span, report: &mut Report) {
    let place = report.sources.at(source, span);
    report.add(Code::DuplicateKey, place, "a key appears twice in one mapping", "remove one");
}

fn keep_if_read(json: Value, keep: &mut impl FnMut(Saved)) {
    let header = Header::of(&json);
    if let Some(kind) = SavedKind::of(&header) {
        keep(Saved::Object { kind, header: header.into(), json });
    }
}

fn each_in_json(
    raw: &RawValue,
    implied: &ListType,
    keep: &mut impl FnMut(Saved),
) -> Result<(), Flaw> {
    let text = raw.get();
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(text) {
        return worst(items.into_iter().map(|item| each_in_json(item, implied, keep)));
    }
    let Outline { items, vms, api_version, kind, metadata } =
        serde_json::from_str(text).unwrap_or_default();
    let own_type = ListType { api_version, kind };
    let parse = |text: &str| serde_json::from_str::<Value>(text).map_err(|_| Flaw::NoData);
    match (items, own_type.of_items(), vms) {
        (Some(items), Some(inner), _) => {
            if metadata.and_then(|paging| paging.r#continue).is_some_and(|token| !token.is_empty())
            {
                return Err(Flaw::CutShort);
            }
            worst(items.into_iter().map(|item| each_in_json(item, &inner, keep)))
        }
        (Some(_), None, _) if own_type.is_cut_short() => Err(Flaw::CutShort),
        (_, _, Some(vms)) => {
            vms.into_iter().try_for_each(|vm| parse(vm.get()).map(|vm| keep(Saved::Vm(vm))))
        }
        _ => implied.complete(parse(text)?).map(|json| keep_if_read(json, keep)),
    }
}

pub(super) fn each_in_tree(
    node: &Node,
    implied: &ListType,
    keep: &mut impl FnMut(Value),
) -> Result<(), Flaw> {
    let text = |key: &str| node.get(key).and_then(Node::text).unwrap_or_default().to_owned();
    let own_type = ListType { api_version: text("apiVersion"), kind: text("kind") };
    match (node.get("items"), own_type.of_items()) {
        (Some(items), Some(_))
            if !matches!(items.value, yaml::Value::List(_) | yaml::Value::Null) =>
        {
            Err(Flaw::Misshapen)
        }
        (Some(items), Some(inner)) => {
            let next_page = node.get("metadata").and_then(|paging| paging.get("continue")?.text());
            let is_known =
                |entry: &Entry| ["apiVersion", "items", "kind", "metadata"].contains(&&*entry.key);
            let read = worst(items.items().iter().map(|item| each_in_tree(item, &inner, keep)));
            if next_page.is_some_and(|token| !token.is_empty()) {
                Err(Flaw::CutShort)
            } else if !node.entries().iter().all(is_known) {
                Err(Flaw::StrayText)
            } else {
                read
            }
        }
        (Some(_), None) if own_type.is_cut_short() => Err(Flaw::CutShort),
        _ if matches!(node.value, yaml::Value::List(_)) => {
            worst(node.items().iter().map(|item| each_in_tree(item, implied, keep)))
        }
        _ => implied.complete(node.to_json()).map(keep),
    }
}
