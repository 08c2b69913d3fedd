//! The one walk over a tree. It reports what does not fit the shape, declares what excerpts may
//! show, and yields `[place, presence, value]` for every field, which serde then reads.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::shape::Key;
use super::stray_key::{self, Guess};
use super::{Block, Presence, Shape, scalar, secrets};
use crate::Release;
use crate::diagnostic::{Code, Place, Problem, Report, Severity, SourceId, Span, Step};
use crate::input::syntax::{Entry, Node, Style, Value};
use crate::release::Support;

/// How the kinds of file differ in what they tolerate.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub release: Release,
    pub unknown_keys: Severity,
    /// The installer will read this text too, by the rules of YAML 1.1.
    pub read_by_installer: bool,
    /// A person typed the values, so that one which looks like a placeholder is one.
    pub typed: bool,
    /// `include: all` stands for `include: [all]`.
    pub lone_items: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            release: Release::default(),
            unknown_keys: Severity::Error,
            read_by_installer: false,
            typed: true,
            lone_items: false,
        }
    }
}

/// `shape` is that of `T`.
pub fn read<T: DeserializeOwned>(
    root: &Node,
    source: SourceId,
    shape: &Shape,
    dialect: Dialect,
    report: &mut Report,
) -> Option<Block<T>> {
    let place = report.sources.at(source, root.head());
    let mut walk =
        Walk { text: report.sources.text(source), report, source, dialect, ancestors: Vec::new() };
    let read = serde_json::from_value(walk.field(root, shape, place)).ok();
    debug_assert!(read.is_some(), "the walk let through what serde refuses");
    if read.is_none() {
        let help = "this is a fault in capvgen: please report it";
        report.add(Code::WrongType, place, "the file could not be read", help);
    }
    read
}

struct Walk<'a> {
    report: &'a mut Report,
    source: SourceId,
    text: Arc<str>,
    dialect: Dialect,
    /// The mappings from the root down to the current one.
    ancestors: Vec<(&'a Shape, Place)>,
}

fn encode(place: Place, presence: Presence, value: Json) -> Json {
    Json::Array(vec![place.into(), json!(presence), value])
}

fn is_blank(node: &Node) -> bool {
    matches!(node.value, Value::Null) || node.text() == Some("")
}

impl<'a> Walk<'a> {
    fn field(&mut self, node: &Node, shape: &'a Shape, place: Place) -> Json {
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
            (Value::Map(_), Shape::ListOrMap(_, map)) => return self.field(node, map, place),
            (_, Shape::ListOrMap(list, _)) => return self.field(node, list, place),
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
            Shape::Object(keys) => (keys.iter())
                .filter(|key| !matches!(key.shape, Shape::Opaque))
                .map(|key| (key.name, self.vacant_key(key, place, presence)))
                .collect(),
            Shape::List { .. } | Shape::ListOrMap(..) => Json::Array(Vec::new()),
            Shape::Map(_) => Json::Object(Map::new()),
            _ => Json::Null,
        };
        encode(place, presence, value)
    }

    fn vacant_key(&mut self, key: &Key, parent: Place, presence: Presence) -> Json {
        let place = self.report.sources.child(parent, Step::Key(key.name.into()), None);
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
        if let Shape::Secret = shape {
            self.report.sources.hide(text.trim());
        } else if let Some(problem) = scalar::stray_secret(text).filter(|_| shape.is_public()) {
            return self.refuse(place, problem);
        } else {
            if shape.is_public() {
                self.show_value(node.span);
            }
            if let Some(problem) = scalar::unfilled(text).filter(|_| self.dialect.typed) {
                return self.refuse(place, problem);
            }
        }
        if matches!(shape, Shape::List { .. } | Shape::Object(_) | Shape::Map(_)) {
            return self.refuse(place, scalar::mismatch(node, shape));
        }
        let value = match scalar::convert(text, style, shape) {
            Ok(value) => value,
            Err(problem) => return self.refuse(place, problem),
        };
        let misread = scalar::misread(text, style, shape)
            .filter(|_| self.dialect.read_by_installer || value.is_number());
        let invisible = scalar::invisible(text)
            .filter(|_| self.dialect.typed && matches!(shape, Shape::Text(_)));
        if let Some(problem) = misread.or(invisible) {
            self.report.push(place, problem);
        }
        Some(value)
    }

    /// Lines after the first are hidden: they may be a secret that has lost its key.
    fn show_value(&mut self, span: Span) {
        self.report.sources.show(self.source, span);
        let written = self.text.get(span.start..span.end).unwrap_or_default();
        for line in written.lines().skip(1) {
            self.report.sources.hide(line.trim().trim_end_matches(['\'', '"']));
        }
    }

    fn list(&mut self, items: &[Node], shape: &'a Shape, max: usize, place: Place) -> Json {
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
            self.field(item, shape, place)
        };
        items.iter().enumerate().map(item).collect()
    }

    /// A scalar is pointed at itself; a list or mapping, at its key.
    fn place_of(&mut self, entry: &Entry, name: Cow<'static, str>, parent: Place) -> Place {
        let span = match entry.value.text() {
            Some(text) if !text.is_empty() => entry.value.span,
            _ => entry.key_span,
        };
        self.report.sources.child(parent, Step::Key(name), Some(span))
    }

    fn map(&mut self, entries: &[Entry], shape: &'a Shape, parent: Place) -> Json {
        self.repeated_keys(entries, parent);
        let field = |entry: &Entry| {
            if let Some(problem) = scalar::stray_secret(&format!("{}:", entry.key)) {
                self.report.push(parent, problem);
                return None;
            }
            self.report.sources.show(self.source, entry.key_span);
            let place = self.place_of(entry, entry.key.to_string().into(), parent);
            Some((entry.key.to_string(), self.field(&entry.value, shape, place)))
        };
        entries.iter().filter_map(field).collect()
    }

    fn object(&mut self, entries: &[Entry], keys: &'a [Key], parent: Place) -> Json {
        let mut fields = Map::new();
        let mut strays = Vec::new();
        let mut above = None;
        let mut seen: Vec<(&str, Span)> = Vec::new();
        for entry in entries {
            let Some(key) = keys.iter().find(|key| key.name.eq_ignore_ascii_case(&entry.key))
            else {
                strays.push((entry, above));
                continue;
            };
            self.report.sources.show(self.source, entry.key_span);
            above = Some(key);
            if let Some((_, first)) = seen.iter().find(|(name, _)| *name == key.name) {
                self.repeated_key(key.name.into(), entry.key_span, *first, parent);
                fields.insert(key.name.to_owned(), self.vacant_key(key, parent, Presence::Bad));
                continue;
            }
            seen.push((key.name, entry.key_span));
            if self.is_known_to_release(key, entry, parent) {
                let place = self.place_of(entry, key.name.into(), parent);
                fields.insert(key.name.to_owned(), self.field(&entry.value, &key.shape, place));
            }
        }
        let free: Vec<&Key> = keys.iter().filter(|key| !fields.contains_key(key.name)).collect();
        let meant: Vec<&str> = (strays.into_iter())
            .filter_map(|(entry, above)| self.stray(entry, above, &free, parent))
            .collect();
        for key in free.into_iter().filter(|key| !matches!(key.shape, Shape::Opaque)) {
            // An ignored key leaves its field absent, with all that follows from that.
            let is_bad = self.dialect.unknown_keys == Severity::Error && meant.contains(&key.name);
            let presence = if is_bad { Presence::Bad } else { Presence::Absent };
            fields.insert(key.name.to_owned(), self.vacant_key(key, parent, presence));
        }
        Json::Object(fields)
    }

    fn is_known_to_release(&mut self, key: &Key, entry: &Entry, parent: Place) -> bool {
        let release = self.dialect.release;
        let Some(feature) = key.feature.filter(|it| release.support(*it) == Support::Unknown)
        else {
            return true;
        };
        let first = Release::all().find(|it| it.support(feature) != Support::Unknown);
        let step = Step::Key(key.name.into());
        let place = self.report.sources.child(parent, step, Some(entry.key_span));
        let message = format!("OpenShift {release} does not know `{}`, and ignores it", key.name);
        let help = format!("remove it, or use {} or later", first.unwrap_or_default());
        self.report.add(Code::UnknownKey, place, message, help);
        false
    }

    /// Reports an unknown key, and returns the neighbour that it is a misspelling of.
    fn stray(
        &mut self,
        entry: &Entry,
        above: Option<&'a Key>,
        free: &[&'a Key],
        parent: Place,
    ) -> Option<&'static str> {
        let ancestors: Vec<(&Shape, String)> = (self.ancestors.iter())
            .map(|(shape, place)| (*shape, self.report.sources.path(*place)))
            .collect();
        let name = self.name_if_harmless(entry);
        let guess =
            name.as_ref().map_or(Guess::None, |it| stray_key::guess(it, above, free, &ancestors));
        if let Some(text) = entry.value.text() {
            if secrets::is_suspect_key(&entry.key) {
                self.report.sources.hide(text.trim());
            } else if guess.key().is_some_and(|it| it.shape.is_public())
                && !secrets::is_within(text)
            {
                self.show_value(entry.value.span);
            }
        }
        let (message, help) = match &name {
            Some(name) => (format!("unknown key `{name}`"), guess.help()),
            None => (
                "this is read as a key, and is not a known one".to_owned(),
                "put a space after a key's colon, and quote any value with a comma in it"
                    .to_owned(),
            ),
        };
        let step = Step::Key(name.unwrap_or_else(|| "***".to_owned()).into());
        let place = self.report.sources.child(parent, step, Some(entry.key_span));
        let here = self.report.sources.path(parent);
        let finding = self.report.add(Code::UnknownKey, place, message, help);
        finding.severity(self.dialect.unknown_keys);
        match guess {
            Guess::Misspelt(key) => {
                finding.meant(stray_key::join(&here, key.name));
                return Some(key.name);
            }
            Guess::Misplaced(key, path) => finding.meant(stray_key::join(&path, key.name)),
            Guess::None => {}
        }
        None
    }

    /// In `{password: a,b}` and `{password:a}`, part of a secret is parsed as a key.
    fn name_if_harmless(&mut self, entry: &Entry) -> Option<String> {
        let after = self.text.get(entry.key_span.end..).unwrap_or_default();
        let is_word = entry.key.len() <= 64
            && (entry.key.chars()).all(|c| c.is_alphanumeric() || "-_./ ".contains(c));
        (is_word && after.trim_start_matches(' ').starts_with(':')).then(|| {
            self.report.sources.show(self.source, entry.key_span);
            entry.key.to_string()
        })
    }

    /// Nothing is read here, but the installer refuses a repeated key at any depth.
    fn opaque(&mut self, node: &Node, place: Place) {
        self.repeated_keys(node.entries(), place);
        let values = node.entries().iter().map(|entry| &entry.value);
        for child in values.chain(node.items()) {
            self.opaque(child, place);
        }
    }

    fn repeated_keys(&mut self, entries: &[Entry], parent: Place) {
        let mut seen: HashMap<&str, &Entry> = HashMap::new();
        for entry in entries {
            if let Some(first) = seen.insert(&entry.key, entry) {
                self.name_if_harmless(first);
                let name = self.name_if_harmless(entry).unwrap_or_else(|| "***".to_owned());
                self.repeated_key(name.into(), entry.key_span, first.key_span, parent);
            }
        }
    }

    fn repeated_key(&mut self, name: Cow<'static, str>, again: Span, first: Span, parent: Place) {
        let message = format!("the key `{name}` appears twice in one mapping");
        let help = "remove one; if the second starts a new list item, put a hyphen before it";
        let first = self.report.sources.child(parent, Step::Key(name.clone()), Some(first));
        let again = self.report.sources.child(parent, Step::Key(name), Some(again));
        (self.report.add(Code::DuplicateKey, again, message, help)).related(first, "first here");
    }
}
