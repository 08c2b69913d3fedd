//! Tells the kinds of input file apart, so that one given for another draws a single finding.

use super::Block;
use super::schema::{self, Dialect, Shape};
use crate::diagnostic::{Code, Place, Report, SourceId, Span};
use crate::yaml::{self, Document, Node, Value, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Config,
    Pool,
    Context,
    Project,
}

impl FileKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Config => "an install-config",
            Self::Pool => "a machine pool",
            Self::Context => "a vCenter context",
            Self::Project => "a project file",
        }
    }

    fn usage(self) -> &'static str {
        match self {
            Self::Config => "give it as the input",
            Self::Pool => "give it as a machine-pool file, and the install-config as the input",
            Self::Context => "give it as the context, and the install-config as the input",
            Self::Project => {
                "name it `capvgen.yaml`, and give its folder as the input; or list it under `extends` there"
            }
        }
    }

    /// The kind of file that the top-level keys suggest, if they suggest any.
    pub fn of(root: &Node) -> Option<Self> {
        let has = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
        if has(&["baseDomain", "controlPlane", "compute", "networking", "pullSecret"]) {
            Some(Self::Config)
        } else if root.kind() == Some("MachinePool") {
            Some(Self::Pool)
        } else if has(&["kind", "metadata"]) {
            None
        } else if has(&["name", "replicas"]) {
            Some(Self::Pool)
        } else if has(&["vcenters"]) {
            Some(Self::Context)
        } else {
            has(&["installConfig", "openshift", "infraID", "machinePools", "extends", "configBase"])
                .then_some(Self::Project)
        }
    }

    /// The documents of a file of this kind. A file without any is reported.
    pub fn documents(
        self,
        source: SourceId,
        shape: &Shape,
        report: &mut Report,
    ) -> Option<Vec<Document>> {
        let keys = |name: &str| shape.lookup(name);
        let documents = yaml::documents(source, limits::CONFIG_BYTES, &keys, report)?;
        // Every option of a project has a default.
        if documents.is_empty() && self != Self::Project {
            let place = report.sources.whole(source);
            let help = format!("put {} in it", self.noun());
            report.add(Code::WrongFileKind, place, "the file is empty", help);
            return None;
        }
        Some(documents)
    }

    /// Reads a file of this kind that has one document.
    pub fn read_file<T: serde::de::DeserializeOwned>(
        self,
        source: SourceId,
        shape: &Shape,
        dialect: Dialect,
        report: &mut Report,
    ) -> Option<Block<T>> {
        let documents = self.documents(source, shape, report)?;
        let root = self.only(&documents, source, shape, report)?;
        schema::read(root, source, shape, dialect, report)
    }

    /// The root of the one document, if there is but one and it is of this kind.
    pub fn only<'a>(
        self,
        documents: &'a [Document],
        source: SourceId,
        shape: &Shape,
        report: &mut Report,
    ) -> Option<&'a Node> {
        let root = &documents.first()?.root;
        let Some(second) = documents.get(1) else {
            return self.accepts(root, source, shape, report).then_some(root);
        };
        if self.accepts(root, source, shape, report) {
            let place = at_marker(second, source, report);
            let message =
                format!("a second document starts here, but {} is one document", self.noun());
            let help =
                "delete the `---` or `...` that separates them, or move the rest to its own file";
            report.add(Code::ExtraDocument, place, message, help);
        }
        None
    }

    pub fn accepts(
        self,
        root: &Node,
        source: SourceId,
        shape: &Shape,
        report: &mut Report,
    ) -> bool {
        let has_known_key = shape.keys().iter().any(|key| root.get(key.name).is_some());
        let is_foreign = root.kind().is_some_and(|kind| kind != "InstallConfig");
        let (message, help) = match Self::of(root) {
            Some(kind) if kind == self => return true,
            Some(Self::Config) if self == Self::Project => (
                "this is an install-config, not a project file".to_owned(),
                "give it as the input; or, to share it, list it under `configBase`",
            ),
            Some(kind) => (format!("this is {}, not {}", kind.noun(), self.noun()), kind.usage()),
            None if has_known_key && !is_foreign => return true,
            // Any key of a project file may be its only one, and misspelt.
            None if self == Self::Project && matches!(root.value, Value::Map(_)) => return true,
            None => (
                format!("this is not {}", self.noun()),
                match root.value {
                    Value::List(_) => "remove the hyphen: the file holds a mapping, not a list",
                    _ if self == Self::Config && is_foreign => {
                        "give the config itself, or a Secret or ConfigMap with the key `install-config.yaml`"
                    }
                    _ if self == Self::Pool && is_foreign => {
                        "a Hive pool has `kind: MachinePool`, and a plain one has no `kind`"
                    }
                    _ if self == Self::Context => "import govc listings, to make a context of them",
                    _ => "check that this is the file that you meant to give",
                },
            ),
        };
        let first = root.entries().first();
        let is_key = |name: &str| shape.lookup(name).is_some() || Self::of(root).is_some();
        if let Some(entry) = first.filter(|entry| {
            is_key(&entry.key) && entry.key.bytes().all(|c| c.is_ascii_alphabetic())
        }) {
            report.sources.show(source, entry.key_span);
        }
        let place = report.sources.at(source, root.head());
        report.add(Code::WrongFileKind, place, message, help);
        false
    }
}

pub fn at_marker(document: &Document, source: SourceId, report: &mut Report) -> Place {
    let Span { start, end, .. } = document.marker;
    if report.sources.text(source).get(start..end) == Some("---") {
        report.sources.show(source, document.marker);
    }
    report.sources.at(source, document.marker)
}
