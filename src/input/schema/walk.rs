//! The one walk over a tree. It reports what does not fit the shape, declares what excerpts may
//! show, and yields `[place, presence, value]` for every field, which serde then reads.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::shape::Key;
use super::{Block, Presence, Shape, pasted, scalar};
use crate::diagnostic::{Code, Place, Problem, Report, SourceId, Span, Step, words};
use crate::model;
use crate::model::{Release, limits};
use crate::yaml::{Node, Style, Value};

/// How the kinds of file differ in what they tolerate.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub release: Release,
    pub refuses_unknown_keys: bool,
    pub author: Author,
    /// `include: all` stands for `include: [all]`.
    pub lone_items: bool,
    /// The file uses deprecated keys, so that a misplaced one is likely to be meant as such.
    pub is_legacy: bool,
}

/// Who wrote a file, and for whom.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// The installer will read this text too, by the rules of YAML 1.1.
    UserForInstaller,
    UserForUs,
    /// The installer wrote the user's config back into its state.
    Installer,
    /// The names come from vCenter, which allows `<`, `${` and `Password: `.
    VCenter,
}

impl Dialect {
    pub(super) fn is_read_by_installer(self) -> bool {
        self.author == Author::UserForInstaller
    }

    /// Whether a person typed the values, so that one which looks like a placeholder or a secret is one.
    fn has_typed_values(self) -> bool {
        self.author != Author::VCenter
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            release: Release::default(),
            refuses_unknown_keys: true,
            author: Author::UserForUs,
            lone_items: false,
            is_legacy: false,
        }
    }
}

/// Reads a tree as a `T`, whose shape is given.
pub fn read<T: DeserializeOwned>(
    root: &Node,
    source: SourceId,
    shape: &Shape,
    dialect: Dialect,
    report: &mut Report,
) -> Option<Block<T>> {
    let place = report.sources.at(source, root.head());
    let mut walk = Walk { report, source, dialect, ancestors: Vec::new() };
    let read = serde_json::from_value(walk.field(root, shape, place)).ok();
    debug_assert!(read.is_some(), "the walk let through what serde refuses");
    if read.is_none() {
        let help = "this is a fault in capvgen: please report it";
        report.add(Code::WrongType, place, "the file could not be read", help);
    }
    read
}

pub(super) struct Walk<'a> {
    pub report: &'a mut Report,
    pub source: SourceId,
    pub dialect: Dialect,
    /// The mappings from the root down to the current one.
    pub ancestors: Vec<(&'a Shape, Place)>,
}

fn encode(place: Place, presence: Presence, value: Json) -> Json {
    Json::Array(vec![place.into(), json!(presence), value])
}

pub(super) fn is_blank(node: &Node) -> bool {
    matches!(node.value, Value::Null) || node.text() == Some("")
}

impl<'a> Walk<'a> {
    /// The whole text of the file that a span is in.
    pub(super) fn file_text(&self, span: Span) -> &str {
        self.report.sources.borrowed_text(span.source.unwrap_or(self.source))
    }

    pub(super) fn text_after(&self, span: Span) -> &str {
        self.file_text(span).get(span.end..).unwrap_or_default()
    }

    pub(super) fn field(&mut self, node: &Node, shape: &'a Shape, place: Place) -> Json {
        let value = match (&node.value, shape) {
            _ if is_blank(node) => return self.vacant(shape, place, Presence::Absent),
            (_, Shape::Opaque) => {
                self.opaque(node, place);
                Some(Json::Null)
            }
            (Value::Map(entries), Shape::Object(keys)) => {
                self.ancestors.push((shape, place));
                let object = self.object(entries, keys, place);
                self.ancestors.pop();
                Some(object)
            }
            (Value::Map(entries), Shape::Map(value)) => Some(self.map(entries, value, place)),
            (Value::Map(_), Shape::Patch) => Some(self.patch(node, place)),
            (Value::Map(_), Shape::ListOrMap(_, map)) => return self.field(node, map, place),
            (_, Shape::ListOrMap(list, _)) => return self.field(node, list, place),
            (Value::List(items), Shape::List { item, .. })
                if items.len() as u64 > limits::MACHINES + 1 && !item.is_public() =>
            {
                let message = format!(
                    "{} items are past the limit of {} machines a cluster",
                    items.len(),
                    words::thousands(limits::MACHINES)
                );
                self.refuse(place, Problem::new(Code::LimitExceeded, message, "list fewer"))
            }
            (Value::List(items), Shape::List { item, max }) => {
                Some(self.list(items, item, *max, place))
            }
            (Value::Scalar(..), Shape::List { item, max }) if self.dialect.lone_items => {
                Some(self.list(std::slice::from_ref(node), item, *max, place))
            }
            (Value::Scalar(text, style), _) => self.scalar(node, text, *style, shape, place),
            _ => self.refuse(place, scalar::mismatch(node, shape)),
        };
        match value {
            Some(value) => encode(place, Presence::Given, value),
            None => self.vacant(shape, place, Presence::Bad),
        }
    }

    fn refuse(&mut self, place: Place, problem: Problem) -> Option<Json> {
        self.report.push(place, problem);
        None
    }

    /// A field that has no usable value, and so neither have the fields within it.
    fn vacant(&mut self, shape: &Shape, place: Place, presence: Presence) -> Json {
        let value = match shape {
            Shape::Object(keys) => keys
                .iter()
                .filter(|key| !matches!(key.shape, Shape::Opaque))
                .map(|key| (key.name, self.vacant_key(key, place, presence)))
                .collect(),
            Shape::List { .. } | Shape::ListOrMap(..) => Json::Array(Vec::new()),
            Shape::Map(_) => Json::Object(Map::new()),
            _ => Json::Null,
        };
        encode(place, presence, value)
    }

    pub(super) fn vacant_key(&mut self, key: &Key, parent: Place, presence: Presence) -> Json {
        let place = self.report.sources.child(parent, Step::Key(key.name.into()), None);
        if key.is_sparse {
            return encode(place, presence, Json::Null);
        }
        self.vacant(&key.shape, place, presence)
    }

    fn scalar(
        &mut self,
        node: &Node,
        text: &str,
        style: Style,
        shape: &Shape,
        place: Place,
    ) -> Option<Json> {
        self.report.sources.hide_login(text);
        let is_guarded = shape.is_public() && self.dialect.has_typed_values();
        if let Shape::Secret = shape {
            if model::split_proxy(text).is_none_or(|(_, secret)| !secret.is_empty()) {
                self.report.sources.hide(text.trim());
            }
        } else if is_guarded && let Some(problem) = scalar::stray_secret(text) {
            return self.refuse(place, problem);
        } else {
            if shape.is_public() && !scalar::is_refused_as_secret(text, shape) {
                self.show_value(node.span);
            }
            if self.dialect.has_typed_values()
                && let Some(problem) = scalar::unfilled(text)
            {
                return self.refuse(place, problem);
            }
        }
        if matches!(shape, Shape::List { .. } | Shape::Object(_) | Shape::Map(_) | Shape::Patch) {
            return self.refuse(place, scalar::mismatch(node, shape));
        }
        let value = match scalar::convert(text, style, shape) {
            Ok(value) => value,
            Err(problem) => return self.refuse(place, problem),
        };
        let can_be_misread = self.dialect.is_read_by_installer() || value.is_number();
        let is_typed_name = self.dialect.has_typed_values() && matches!(shape, Shape::Text(_));
        if can_be_misread && let Some(problem) = scalar::misread(text, style, shape) {
            self.report.push(place, problem);
        } else if is_typed_name
            && let Some(problem) = pasted::find(text, node.span.of(self.file_text(node.span)))
        {
            self.report.push(place, problem);
        }
        Some(value)
    }

    /// Lines after the first are hidden: they may be a secret that has lost its key.
    pub(super) fn show_value(&mut self, span: Span) {
        self.report.sources.show(self.source, span);
        let written = span.of(self.file_text(span));
        let Some(rest) = written.split_once('\n').map(|(_, rest)| rest.to_owned()) else { return };
        for line in rest.lines() {
            self.report.sources.hide(line.trim().trim_end_matches(['\'', '"']));
        }
    }

    fn list(&mut self, items: &[Node], shape: &'a Shape, max: usize, place: Place) -> Json {
        let items = self.without_stray_hyphens(items, shape, place);
        if items.len() > max {
            let message = format!("{} items are listed, and the most is {max}", items.len());
            let help = format!("remove {}", items.len() - max);
            self.report.add(Code::TooManyItems, place, message, help);
        }
        let item = |(index, item): (usize, &Node)| {
            let place = self.report.sources.child(place, Step::Index(index), Some(item.head()));
            if is_blank(item) {
                let help = "fill it in, or delete the line";
                self.report.add(Code::MissingField, place, "this list item is empty", help);
                return self.vacant(shape, place, Presence::Bad);
            }
            self.check_item_is_whole(item, place);
            self.field(item, shape, place)
        };
        items.iter().enumerate().map(item).collect()
    }

    /// Joins an item to the one before if it only goes on with it: it lacks a required key that
    /// the other has, and repeats none.
    fn without_stray_hyphens(&mut self, items: &[Node], shape: &Shape, place: Place) -> Vec<Node> {
        let mut joined: Vec<Node> = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let has = |node: &Node, key: &Key| node.get(key.name).is_some();
            let goes_on = |last: &&mut Node| {
                let mut keys = shape.keys().iter();
                !keys.clone().any(|key| has(last, key) && has(item, key))
                    && keys.clone().any(|key| has(item, key))
                    && keys.any(|key| key.is_required && has(last, key))
            };
            let Some(last) = joined.last_mut().filter(goes_on) else {
                joined.push(item.clone());
                continue;
            };
            last.value = Value::Map([last.entries(), item.entries()].concat().into());
            let place = self.report.sources.child(place, Step::Index(index), Some(item.head()));
            let message = "this starts a new list item, but its keys complete the item above";
            self.report.add(
                Code::WrongType,
                place,
                message,
                "remove the hyphen, and keep the key in its column",
            );
        }
        joined
    }
}
