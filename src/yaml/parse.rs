//! Builds trees from the parser's events, within the limits on size and depth.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Tag};

use super::cause::{self, Fault, KeyLookup};
use super::limits::{ALIASED_BYTES, ALIASED_VALUES, DUMP_BYTES, MIB, NESTING};
use super::{Entry, Node, Plain, Prefix, Style, Value};
use crate::diagnostic::{Code, Problem, Report, SourceId, Span};

pub struct Document {
    /// Where the document's `---` is, if it has one.
    pub marker: Span,
    pub root: Node,
}

/// A part of a file of Kubernetes objects that is complete.
pub enum Piece {
    /// An item of a List that states its own type.
    Item(Node),
    /// A document, less the items that came before it as pieces of their own.
    Document(Document),
}

/// Parses the documents that are not empty. If that fails, one finding names the cause.
pub fn documents(
    source: SourceId,
    limit: usize,
    keys: KeyLookup<'_>,
    report: &mut Report,
) -> Option<Vec<Document>> {
    let (text, mut documents) = (report.sources.text(source), Vec::new());
    let builder = Builder::new(&text, limit);
    parse(builder, source, keys, report, &mut |piece| documents.extend(piece.into_document()))?;
    Some(documents)
}

/// The documents of a text, kept for every report that has that text among its sources.
pub struct Parsed {
    documents: Vec<Document>,
    aliased: Vec<Span>,
}

impl Parsed {
    /// `None` if the text does not parse. [`documents`] says why.
    pub fn of(text: &str, limit: usize) -> Option<Self> {
        let (mut builder, mut documents) = (Builder::new(text, limit), Vec::new());
        if cause::no_break_indentation(text).is_some() {
            return None;
        }
        builder.run(&|_| None, &mut |piece| documents.extend(piece.into_document())).ok()?;
        Some(Self { documents, aliased: builder.aliased.into_iter().collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    /// The documents, with every span in the source that this report has for the text.
    pub fn documents(&self, source: SourceId, report: &mut Report) -> Vec<Document> {
        report.sources.forbid_fixes(source, self.aliased.clone());
        let placed = |Document { marker, root }: &Document| Document {
            marker: marker.in_source(source),
            root: root.in_source(source),
        };
        self.documents.iter().map(placed).collect()
    }
}

/// Hands over saved objects as they are parsed, so that the tree of a long List is never held whole.
pub fn each_piece(
    source: SourceId,
    report: &mut Report,
    keep: &mut dyn FnMut(Piece),
) -> Option<()> {
    let text = report.sources.text(source);
    let builder = Builder { detaches_items: true, ..Builder::new(&text, DUMP_BYTES) };
    parse(builder, source, &|_| None, report, keep)
}

impl Piece {
    fn into_document(self) -> Option<Document> {
        if let Self::Document(document) = self { Some(document) } else { None }
    }
}

fn parse(
    mut builder: Builder<'_>,
    source: SourceId,
    keys: KeyLookup<'_>,
    report: &mut Report,
    keep: &mut dyn FnMut(Piece),
) -> Option<()> {
    let text = builder.text;
    let parsed = match cause::no_break_indentation(text) {
        Some(fault) => Err(fault),
        None => builder.run(keys, keep),
    };
    let fault = match parsed {
        Ok(()) => {
            report.sources.forbid_fixes(source, builder.aliased.into_iter().collect());
            return Some(());
        }
        Err(fault) => fault,
    };
    for span in cause::harmless_parts(text, &fault, keys) {
        report.sources.show(source, span);
    }
    let place = report.sources.at(source, fault.span);
    report.push(place, *fault.problem);
    None
}

/// Parses the one document of a text that a program wrote, and reports no fault.
pub fn quiet_root(text: &str) -> Option<Node> {
    let mut documents = Vec::new();
    let mut keep = |piece: Piece| documents.extend(piece.into_document());
    Builder::new(text, DUMP_BYTES).run(&|_| None, &mut keep).ok()?;
    let [document] = documents.try_into().ok()?;
    Some(document.root)
}

pub fn too_deep() -> Problem {
    Problem::new(
        Code::LimitExceeded,
        format!("nesting goes past the limit of {NESTING} levels"),
        "check that this is the file that you meant to give",
    )
}

/// A finished node, with what it would amount to if every alias in it were written out.
#[derive(Clone)]
struct Built {
    node: Node,
    bytes: usize,
    values: usize,
    depth: usize,
}

/// A list or mapping whose end has not come yet. A mapping's keys and values alternate.
struct Open {
    span: Span,
    is_sequence: bool,
    anchor: usize,
    children: Vec<Node>,
    values: usize,
    depth: usize,
    expanded_before: usize,
}

struct Builder<'a> {
    text: &'a str,
    limit: usize,
    /// The size of the text with the aliases met so far written out.
    expanded: usize,
    aliased_values: usize,
    anchors: HashMap<usize, Built>,
    /// The values that the aliases met so far refer to.
    aliased: HashSet<Span>,
    open: Vec<Open>,
    root: Option<Node>,
    /// Each item of a List becomes a piece of its own.
    detaches_items: bool,
}

impl<'a> Builder<'a> {
    fn new(text: &'a str, limit: usize) -> Self {
        Self {
            text,
            limit: limit.min(text.len() + ALIASED_BYTES),
            expanded: text.len(),
            aliased_values: 0,
            anchors: HashMap::new(),
            aliased: HashSet::new(),
            open: Vec::new(),
            root: None,
            detaches_items: false,
        }
    }

    fn run(&mut self, keys: KeyLookup<'_>, keep: &mut dyn FnMut(Piece)) -> Result<(), Fault> {
        let mut marker = Span::rest_of_line("", 0);
        for next in Parser::new_from_str_with_options(self.text, options()) {
            let (event, span) = next.map_err(|error| {
                let offset = error.marker().byte_offset().unwrap_or(0);
                match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Fault::at(self.text, offset, too_deep()),
                    kind => cause::explain(self.text, offset, kind, keys),
                }
            })?;
            let span = convert(span);
            match event {
                Event::DocumentStart { .. } => marker = span,
                Event::DocumentEnd { .. } => {
                    let root = self.root.take().filter(|root| !matches!(root.value, Value::Null));
                    if let Some(root) = root {
                        keep(Piece::Document(Document { marker, root }));
                    }
                }
                Event::MappingEnd { .. } if self.detaches_items => {
                    self.close(span, true)?;
                    if let Some(item) = self.detach_item() {
                        keep(Piece::Item(item));
                    }
                }
                event => self.node_event(event, span)?,
            }
        }
        Ok(())
    }

    /// Takes the mapping that has just ended out of its list, if that is the `items` of a List.
    fn detach_item(&mut self) -> Option<Node> {
        let [root, list] = &mut self.open[..] else { return None };
        let is_key = |node: Option<&Node>, key: &str| node.and_then(Node::text) == Some(key);
        let is_list = is_key(root.children.first(), "apiVersion")
            && root.children.len() % 2 == 1
            && is_key(root.children.last(), "items");
        // An alias of the list, or of the document, must still find every item.
        if !is_list || root.anchor != 0 || list.anchor != 0 || !list.is_sequence {
            return None;
        }
        let item = list.children.last()?;
        if item.kind().is_some() && item.get("apiVersion").is_some() {
            list.children.pop()
        } else {
            None
        }
    }

    fn node_event(&mut self, event: Event<'_>, span: Span) -> Result<(), Fault> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let (bytes, depth) = (value.len() + 1, 0);
                let is_binary = tag.as_deref().and_then(standard_tag).as_deref() == Some("binary");
                let value = if is_binary && let Some(decoded) = binary(&value) {
                    // As for an aliased value, no fix is made: it would be written without base64.
                    self.aliased.insert(span);
                    Value::Scalar(decoded.into(), Style::Quoted)
                } else {
                    scalar(&value, &style, tag.as_deref())
                };
                let node = Node { span, value };
                self.attach(Built { node, bytes, values: 1, depth }, anchor_id);
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.check_depth(1, span)?;
                self.open.push(Open {
                    span,
                    is_sequence: matches!(event, Event::SequenceStart { .. }),
                    anchor: anchor_id,
                    children: Vec::new(),
                    values: 1,
                    depth: 0,
                    expanded_before: self.expanded,
                });
            }
            Event::SequenceEnd { .. } => self.close(span, false)?,
            Event::MappingEnd { .. } => self.close(span, true)?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            _ => {}
        }
        Ok(())
    }

    fn check_depth(&self, more: usize, span: Span) -> Result<(), Fault> {
        if self.open.len() + more > NESTING {
            return Err(Fault::new(span, too_deep()));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Fault> {
        let Some(built) = self.anchors.get(&anchor).cloned() else {
            let message = "this alias refers to a value that holds it";
            let problem = Problem::new(Code::Syntax, message, "write the value out");
            return Err(Fault::new(span, problem));
        };
        self.check_depth(built.depth, span)?;
        self.aliased.insert(built.node.span);
        self.expanded += built.bytes;
        self.aliased_values += built.values;
        if self.expanded > self.limit || self.aliased_values > ALIASED_VALUES {
            let message = if self.expanded > self.limit {
                format!("aliases expand the file past the limit of {} MiB", self.limit / MIB)
            } else {
                "aliases expand the file past the limit of a million values".to_owned()
            };
            let problem = Problem::new(Code::LimitExceeded, message, "nest fewer aliases");
            return Err(Fault::new(span, problem));
        }
        self.attach(built, 0);
        Ok(())
    }

    fn close(&mut self, end: Span, is_map: bool) -> Result<(), Fault> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let span = Span { end: end.end.max(open.span.end), ..open.span };
        let written = self.text.get(span.start..span.end).unwrap_or_default();
        let value = if !is_map {
            Value::List(open.children.into())
        } else if written.starts_with("{{") && written.ends_with("}}") {
            // `{{ name }}` is a mapping within a mapping to YAML, and a placeholder to people.
            Value::Scalar(written.into(), Style::Quoted)
        } else {
            Value::Map(entries(self.text, open.children)?)
        };
        let built = Built {
            node: Node { span, value },
            bytes: written.len() + self.expanded - open.expanded_before,
            values: open.values,
            depth: open.depth + 1,
        };
        self.attach(built, open.anchor);
        Ok(())
    }

    fn attach(&mut self, built: Built, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, built.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.depth = parent.depth.max(built.depth);
                parent.values += built.values;
                parent.children.push(built.node);
            }
            None => self.root = Some(built.node),
        }
    }
}

pub(super) fn options() -> granit_parser::Options {
    let mut options = granit_parser::Options::default();
    options.block_scalar_eof_without_line_feed = true;
    options
}

/// Returns the name in a tag such as `!!binary`.
pub(super) fn standard_tag(tag: &Tag) -> Option<Cow<'_, str>> {
    tag.suffix_in_namespace("tag:yaml.org,2002:")
}

/// Decodes a `!!binary` value into the text that the installer makes of it.
pub(super) fn binary(encoded: &str) -> Option<String> {
    let bytes = STANDARD.decode(encoded.replace('\n', "")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn convert(span: granit_parser::Span) -> Span {
    let bytes = span.byte_range().unwrap_or(0..0);
    Span {
        start: bytes.start,
        end: bytes.end,
        line: u32::try_from(span.start.line()).unwrap_or(u32::MAX),
        column: u32::try_from(span.start.col() + 1).unwrap_or(u32::MAX),
        source: None,
    }
}

fn scalar(text: &str, style: &ScalarStyle, tag: Option<&Tag>) -> Value {
    let is_plain = match tag {
        Some(tag) => matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")),
        None => style.is_plain(),
    };
    if style.is_omitted() || is_plain && text.len() <= 4 && Plain::of(text) == Plain::Null {
        Value::Null
    } else if is_plain {
        Value::Scalar(text.into(), Style::Plain)
    } else if style.is_literal() {
        Value::Scalar(text.into(), Style::Literal)
    } else {
        Value::Scalar(text.into(), Style::Quoted)
    }
}

/// Pairs keys with values. A mapping's own keys win over those that `<<` merges in.
fn entries(text: &str, children: Vec<Node>) -> Result<Arc<[Entry]>, Fault> {
    let mut own = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    let mut children = children.into_iter();
    while let Some((key, value)) = children.next().zip(children.next()) {
        let name = match key.value {
            Value::Scalar(name, Style::Plain) if &*name == "<<" => {
                merged.extend(merge_sources(value, key.span)?);
                continue;
            }
            Value::Scalar(name, _) => name,
            Value::Null => "".into(),
            // This may be the inner half of `{{ a, b }}`, which the outer half then discards.
            _ if text.get(..key.span.start).is_some_and(|before| before.ends_with('{')) => {
                "".into()
            }
            _ => {
                let message = "a list or mapping stands where a key should be";
                let problem = Problem::new(Code::Syntax, message, "give it a key, or quote it");
                return Err(Fault::new(key.span, problem));
            }
        };
        own.push(Entry {
            key: name,
            key_span: key.span,
            prefix: prefix_after(key.span, text),
            value,
        });
    }
    if !merged.is_empty() {
        let mut taken: HashSet<String> =
            own.iter().map(|entry| entry.key.to_ascii_lowercase()).collect();
        let offered = merged.iter().flat_map(Node::entries);
        own.extend(offered.filter(|entry| taken.insert(entry.key.to_ascii_lowercase())).cloned());
    }
    Ok(own.into())
}

fn prefix_after(key: Span, text: &str) -> Prefix {
    match text.get(key.end..).unwrap_or_default().trim_start_matches([':', ' ']).as_bytes() {
        [b'!', b'!', ..] => Prefix::StandardTag,
        [b'!', ..] => Prefix::Tag,
        [b'&', ..] => Prefix::Anchor,
        [b'#', next, ..] if next.is_ascii_alphanumeric() => Prefix::TightComment,
        _ => Prefix::None,
    }
}

fn merge_sources(value: Node, key: Span) -> Result<Vec<Node>, Fault> {
    let sources = match &value.value {
        Value::List(items) => items.to_vec(),
        _ => vec![value],
    };
    if sources.iter().all(|source| matches!(source.value, Value::Map(_))) {
        return Ok(sources);
    }
    let help = "give it the alias of a mapping, as in `<<: *defaults`";
    let problem = Problem::new(Code::Syntax, "`<<` can only merge mappings", help);
    Err(Fault::new(key, problem))
}
