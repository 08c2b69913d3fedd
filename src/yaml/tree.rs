//! A YAML document with its aliases and merge keys resolved.

use std::sync::Arc;

use super::Plain;
use crate::diagnostic::{SourceId, Span};

/// A node is cheap to clone, since an alias shares its anchor's contents.
#[derive(Clone)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Scalar(Arc<str>, Style),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The text has no quotes, and so may be a number or a boolean.
    Plain,
    /// A `|` block, whose lines are those of the file.
    Literal,
    Quoted,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Arc<str>,
    pub key_span: Span,
    pub prefix: Prefix,
    pub value: Node,
}

/// What follows a key that YAML takes for no part of its value. It may be the start of a password.
#[derive(Clone, Copy)]
pub enum Prefix {
    None,
    /// It starts with `!!`, as `!!null` does.
    StandardTag,
    Tag,
    Anchor,
    /// A letter or a digit follows the `#` at once, which is not how a comment is usually written.
    TightComment,
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.value, Value::Scalar(_, Style::Plain))
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// Keys match in any letter case, as in the installer.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let mut entries = self.entries().iter();
        Some(&entries.find(|entry| entry.key.eq_ignore_ascii_case(key))?.value)
    }

    pub fn kind(&self) -> Option<&str> {
        self.get("kind")?.text()
    }

    /// The span to underline for this node: a scalar itself, or the first scalar of a collection.
    pub fn head(&self) -> Span {
        let key = self.entries().first().map(|entry| entry.key_span);
        key.or_else(|| self.items().first().map(Self::head)).unwrap_or(self.span)
    }

    /// A copy in which every span names its file, so that it can be merged with another file's tree.
    pub fn in_source(&self, source: SourceId) -> Self {
        let entry = |entry: &Entry| Entry {
            key: Arc::clone(&entry.key),
            key_span: entry.key_span.in_source(source),
            prefix: entry.prefix,
            value: entry.value.in_source(source),
        };
        let value = match &self.value {
            Value::List(items) => {
                Value::List(items.iter().map(|item| item.in_source(source)).collect())
            }
            Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
            scalar => scalar.clone(),
        };
        Self { span: self.span.in_source(source), value }
    }

    /// The tree as the installer would read it.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Scalar(text, Style::Plain) => match Plain::of(text) {
                Plain::Bool(value) => Some(value.into()),
                Plain::Integer(value) => serde_json::Number::from_i128(value).map(Into::into),
                Plain::Float(value) => serde_json::Number::from_f64(value).map(Into::into),
                Plain::Null | Plain::Text => None,
            }
            .unwrap_or_else(|| (**text).into()),
            Value::Scalar(text, _) => (**text).into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|entry| (&*entry.key, entry.value.to_json())).collect()
            }
        }
    }
}
