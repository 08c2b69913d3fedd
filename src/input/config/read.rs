//! Reads an install-config.

use super::keys::Config;
use super::{agent, legacy, unread_types, wrapper};
use crate::diagnostic::{Code, Report, SourceId, Span};
use crate::input::Block;
use crate::input::file_kind::FileKind;
use crate::input::layers::{self, LayerFile};
use crate::input::schema::shapes::CONFIG_FILE;
use crate::input::schema::{self, Author, Dialect, Shape};
use crate::model::{Install, Options};
use crate::yaml::{self, Document, Node, Value};

pub const FILE_NAME: &str = "install-config.yaml";

#[derive(Clone, Copy)]
pub enum ConfigSource {
    /// The config is as the user wrote it.
    File(SourceId),
    /// The installer wrote the config back, with defaults, and with old spellings beside new ones.
    State(SourceId),
}

impl ConfigSource {
    pub fn id(self) -> SourceId {
        let (Self::File(source) | Self::State(source)) = self;
        source
    }
}

/// The documents of the files in which a config or its bases are wrapped.
pub struct Wrappers {
    pub own: Vec<Document>,
    pub of_bases: Vec<(SourceId, Vec<Document>)>,
}

/// `bases` lie under it, the farthest first.
pub fn read(
    source: ConfigSource,
    bases: &[LayerFile],
    options: &Options,
    report: &mut Report,
) -> Option<(Block<Config>, Wrappers)> {
    let release = options.release;
    let is_typed = matches!(source, ConfigSource::File(_));
    let Tree { root, source, around } = tree(source, bases, report)?;
    let dialect = Dialect {
        release,
        refuses_unknown_keys: is_typed && release.traits().refuses_unknown_keys,
        author: if is_typed { Author::UserForInstaller } else { Author::Installer },
        is_legacy: root
            .get("platform")
            .and_then(|platform| platform.get("vsphere")?.get("failureDomains"))
            .is_none(),
        ..Dialect::default()
    };
    let mut config: Block<Config> = schema::read(&root, source, &CONFIG_FILE, dialect, report)?;
    if is_typed {
        yaml::check_go_can_read(source, report);
        bases.iter().for_each(|base| base.check_go_can_read(report));
        unread_types::check_metadata(&root, &config, dialect.refuses_unknown_keys, report);
        unread_types::check_empty_networks(&root, &config, report);
    }
    let superseded = legacy::upgrade(&mut config, report);
    if options.install() == Install::Agent {
        agent::add_stand_ins(&mut config, report);
    }
    if !is_typed {
        // The installer writes old spellings beside new ones into its state.
        return Some((config, around));
    }
    for (old, successor) in superseded {
        let [old_path, new_path] = [old, successor].map(|place| report.sources.path(place));
        let message = format!("`{old_path}` is ignored, because `{new_path}` replaces it");
        report
            .add(Code::IgnoredField, old, message, "remove it")
            .related(successor, "used instead");
    }
    Some((config, around))
}

/// A config that has been parsed, and taken out of any wrapper.
pub(in crate::input) struct Tree {
    pub root: Node,
    /// The spans of `root` are in this source, unless they name another.
    pub source: SourceId,
    pub around: Wrappers,
}

/// The config over its bases. The installer's state holds a whole config, which needs none.
pub(in crate::input) fn tree(
    source: ConfigSource,
    bases: &[LayerFile],
    report: &mut Report,
) -> Option<Tree> {
    let own = tree_of_file(source.id(), None, report);
    if bases.is_empty() || matches!(source, ConfigSource::State(_)) {
        return own;
    }
    // Every file has its say, even after one that is past reading.
    let trees =
        Vec::from_iter(bases.iter().map(|base| tree_of_file(base.source, Some(base), report)));
    let (mut own, mut roots) = (own?, Vec::new());
    for (base, tree) in bases.iter().zip(trees) {
        let Tree { root, around, .. } = tree?;
        roots.push(root);
        if !around.own.is_empty() {
            own.around.of_bases.push((base.source, around.own));
        }
    }
    let layers = roots.into_iter().chain([own.root.in_source(own.source)]);
    let root = layers.reduce(|far, near| layers::merge(&far, &near, &CONFIG_FILE))?;
    Some(Tree { root, ..own })
}

/// `base` is the file again, if it is one that other clusters may have parsed already.
fn tree_of_file(
    mut source: SourceId,
    base: Option<&LayerFile>,
    report: &mut Report,
) -> Option<Tree> {
    if is_flattened(source, report) {
        return None;
    }
    let mut documents = match base {
        Some(base) => base.documents(FileKind::Config, &CONFIG_FILE, report)?,
        None => FileKind::Config.documents(source, &CONFIG_FILE, report)?,
    };
    let wrapped = wrapper::find(&documents);
    let mut around = Vec::new();
    if !wrapped.is_empty() {
        source = wrapper::open(&wrapped, source, report)?;
        let inner = FileKind::Config.documents(source, &CONFIG_FILE, report)?;
        around = std::mem::replace(&mut documents, inner);
    }
    let root = FileKind::Config.only(&documents, source, &CONFIG_FILE, report)?;
    let is_unwrapped_base = base.is_some() && !around.is_empty();
    let root = if is_unwrapped_base { root.in_source(source) } else { root.clone() };
    Some(Tree { root, source, around: Wrappers { own: around, of_bases: Vec::new() } })
}

/// Pasting from a mail or a PDF can strip the indentation of every line. That is one mistake,
/// whatever the parser would make of it.
fn is_flattened(source: SourceId, report: &mut Report) -> bool {
    let text = report.sources.text(source);
    let Some(start) = text.find("\nvsphere:") else { return false };
    if text.lines().any(|line| line.starts_with(char::is_whitespace)) {
        return false;
    }
    let mut span = Span::rest_of_line(&text, start + 1);
    span.end = span.start + "vsphere".len();
    report.sources.show(source, span);
    let place = report.sources.at(source, span);
    let message = "the file has lost its indentation: every line starts in the first column";
    let help = "copy it again from its source, or indent each key below the one that holds it";
    report.add(Code::Indentation, place, message, help);
    true
}

/// Returns the whole of a checked config, as data that the installer will read as we did.
pub fn as_json(
    source: ConfigSource,
    bases: &[LayerFile],
    report: &mut Report,
) -> Option<serde_json::Value> {
    Some(convert(&tree(source, bases, report)?.root, &CONFIG_FILE))
}

/// Keeps as text whatever is text in the shape, even `01` or `no`.
pub(super) fn convert(node: &Node, shape: &Shape) -> serde_json::Value {
    match (&node.value, shape) {
        (Value::Scalar(text, _), Shape::Text(_) | Shape::Secret) => (**text).into(),
        (Value::List(items), Shape::List { item, .. }) => {
            items.iter().map(|child| convert(child, item)).collect()
        }
        (Value::Map(entries), Shape::Object(keys)) => {
            let shape_of = |name: &str| {
                keys.iter()
                    .find(|key| key.name.eq_ignore_ascii_case(name))
                    .map_or(&Shape::Opaque, |key| &key.shape)
            };
            entries
                .iter()
                .map(|entry| (&*entry.key, convert(&entry.value, shape_of(&entry.key))))
                .collect()
        }
        _ => node.to_json(),
    }
}
