//! Lists every value of a cluster's options, config and pools, as its layers leave it, with its line.

use serde::Serialize;
use serde_json::Value as Json;

use super::file_kind::FileKind;
use super::layers::{LayerFile, merge};
use super::schema::Shape;
use super::schema::shapes::{CONFIG_FILE, POOL_FILE, PROJECT_FILE};
use super::{Texts, config, pool, project};
use crate::diagnostic::masking::{self, MASK};
use crate::diagnostic::secret_keys::is_likely_secret;
use crate::diagnostic::{FieldPath, Place, Report, SourceId, Sources, Step};
use crate::model::{self, Options};
use crate::yaml::{Node, Value};

/// The first key in the path of every option.
pub const OPTIONS: &str = "options";

/// One value that takes effect. It is never a secret.
#[derive(Serialize)]
pub struct EffectiveValue {
    pub path: String,
    pub value: Json,
    /// A value that the caller chose has no file and no line.
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl EffectiveValue {
    pub fn new(path: &FieldPath, value: Json, place: Option<Place>, sources: &Sources) -> Self {
        let value = match value {
            Json::String(text) => sources.without_secrets(&text).into(),
            other => other,
        };
        let (file, line) =
            place.and_then(|place| sources.line(place)).map(|at| (at.file, at.line)).unzip();
        Self { path: sources.without_secrets(&path.quoted()).into_owned(), value, file, line }
    }
}

/// The values of a project file and its parents, the farthest first, but for the `replaced` keys.
pub fn of_options(
    projects: &[LayerFile],
    replaced: &[&str],
    report: &mut Report,
) -> Vec<EffectiveValue> {
    let documents =
        projects.iter().filter_map(|file| file.documents(FileKind::Project, &PROJECT_FILE, report));
    let roots = Vec::from_iter(documents.flatten().map(|document| document.root));
    let merged = roots.iter().cloned().reduce(|far, near| merge(&far, &near, &PROJECT_FILE));
    let (Some(merged), Some(nearest)) = (merged, projects.last()) else { return Vec::new() };

    let mut listing =
        Listing { sources: &mut report.sources, source: nearest.source, values: Vec::new() };
    for key in PROJECT_FILE.keys().iter().filter(|key| !replaced.contains(&key.name)) {
        let path = FieldPath::default().with_key(OPTIONS).with_key(key.name);
        // A project file's empty text or list says nothing, and so leaves its parent's in effect.
        let given = roots.iter().filter_map(|root| root.get(key.name));
        let mut given = given.filter(|value| !as_list(value).is_empty());
        let items = match &key.shape {
            Shape::List { .. } if project::KEYS_THAT_ADD_UP.contains(&key.name) => {
                given.flat_map(as_list).cloned().collect()
            }
            Shape::List { .. } => given.next_back().map(as_list).unwrap_or_default().to_vec(),
            shape => {
                let value =
                    if shape.keys().is_empty() { given.next_back() } else { merged.get(key.name) };
                if let Some(value) = value {
                    listing.add(value, shape, &path);
                }
                continue;
            }
        };
        if !items.is_empty() {
            listing.add(
                &Node { span: merged.span, value: Value::List(items.into()) },
                &key.shape,
                &path,
            );
        }
    }
    listing.values
}

/// In a project file, a single value stands for a list of one.
fn as_list(node: &Node) -> &[Node] {
    match &node.value {
        Value::List(items) => items,
        Value::Null => &[],
        Value::Scalar(text, _) if text.is_empty() => &[],
        Value::Scalar(..) | Value::Map(_) => std::slice::from_ref(node),
    }
}

/// The values of a config and pools that have been read without an error, so that their secrets
/// are known.
pub fn of_texts(texts: &Texts, options: &Options, report: &mut Report) -> Vec<EffectiveValue> {
    let tree = texts.config.and_then(|source| config::tree(source, &texts.config_bases, report));
    let Some(config::Tree { root, source, around }) = tree else { return Vec::new() };
    let mut pools = pool::layered::trees(&texts.pools, &texts.pool_layers, report);
    if !around.own.is_empty() {
        let read = super::read(texts, options, report).map(|input| input.pools).unwrap_or_default();
        let file = texts.config.map_or(source, config::ConfigSource::id);
        pool::layered::add_bundled_trees(&around.own, file, &read, &mut pools);
    }

    let mut listing = Listing { sources: &mut report.sources, source, values: Vec::new() };
    listing.add(&root, &CONFIG_FILE, &FieldPath::default().with_key("config"));
    for root in &pools {
        let name = root.get("name").and_then(Node::text).unwrap_or_default().to_owned();
        listing.add(root, &POOL_FILE, &FieldPath::default().with_key("pools").with_key(name));
    }
    listing.values
}

struct Listing<'a> {
    sources: &'a mut Sources,
    /// The file of any span that names none.
    source: SourceId,
    values: Vec<EffectiveValue>,
}

impl Listing<'_> {
    fn add(&mut self, node: &Node, shape: &Shape, path: &FieldPath) {
        match (&node.value, shape) {
            (Value::Map(_), Shape::ListOrMap(_, shape)) | (_, Shape::ListOrMap(shape, _)) => {
                self.add(node, shape, path);
            }
            (Value::Null, Shape::Patch) => self.push(node, Json::Null, path),
            (Value::Null, _) => {}
            (_, Shape::Opaque) => self.push(node, MASK.into(), path),
            (Value::Scalar(text, _), _) => self.push(node, shown(text, node, shape, path), path),
            (Value::List(items), _) if items.is_empty() => self.push(node, node.to_json(), path),
            (Value::List(items), _) => {
                let inner = if let Shape::List { item, .. } = shape { item } else { shape };
                for (index, item) in items.iter().enumerate() {
                    self.add(item, inner, &path.with(Step::Index(index)));
                }
            }
            (Value::Map(entries), Shape::Object(keys)) => {
                // The known keys come in one order, whichever layer gave them.
                for key in *keys {
                    let Some(value) = node.get(key.name) else { continue };
                    let is_hidden = key.name == "value" && is_secret_taint(node);
                    let shape = if is_hidden { &Shape::Opaque } else { &key.shape };
                    self.add_key(value, shape, &path.with_key(key.name));
                }
                // Even the name of an unknown key may be a secret that has lost its key.
                let is_known =
                    |name: &str| keys.iter().any(|key| key.name.eq_ignore_ascii_case(name));
                for unknown in entries.iter().filter(|entry| !is_known(&entry.key)) {
                    self.push(&unknown.value, MASK.into(), &path.with_key("(unknown)"));
                }
            }
            (Value::Map(entries), _) => {
                let inner = if let Shape::Map(value) = shape { value } else { shape };
                for entry in entries.iter() {
                    let is_harmless = masking::key_before_value(&entry.key).is_none();
                    let name = if is_harmless { &entry.key } else { MASK };
                    self.add(&entry.value, inner, &path.with_key(name.to_owned()));
                }
            }
        }
    }

    /// A null is a value within a patch, but `patch: null` is no patch.
    fn add_key(&mut self, value: &Node, shape: &Shape, path: &FieldPath) {
        if !matches!(value.value, Value::Null) {
            self.add(value, shape, path);
        }
    }

    fn push(&mut self, node: &Node, value: Json, path: &FieldPath) {
        let place = self.sources.at(self.source, node.span);
        self.values.push(EffectiveValue::new(path, value, Some(place), self.sources));
    }
}

fn is_secret_taint(node: &Node) -> bool {
    let text = |key: &str| node.get(key).and_then(Node::text);
    text("key").zip(text("value")).is_some_and(|(key, value)| is_likely_secret(key, value))
}

fn shown(text: &str, node: &Node, shape: &Shape, path: &FieldPath) -> Json {
    let last_key = path.keys().last().unwrap_or_default();
    match shape {
        Shape::Secret if ["httpProxy", "httpsProxy"].contains(&last_key) => {
            let without_login = model::split_proxy(text).filter(|(_, login)| login.is_empty());
            without_login.map_or(MASK.into(), |(public, _)| public.into())
        }
        Shape::Secret => MASK.into(),
        _ if masking::holds_secret(text) || path.keys().any(|key| is_likely_secret(key, text)) => {
            MASK.into()
        }
        Shape::Patch => {
            // Any text may be kept in an annotation.
            let is_number = text.len() <= 4 && text.parse::<i16>().is_ok();
            let is_annotation = path.keys().any(|key| key == "annotations") && !is_number;
            if is_annotation || masking::is_suspect_key(last_key) {
                MASK.into()
            } else {
                node.to_json()
            }
        }
        Shape::Integer { .. } | Shape::Boolean => node.to_json(),
        _ => text.into(),
    }
}
