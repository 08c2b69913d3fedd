//! Reads a machine-pool file, whose documents may be of either shape.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::hive;
use super::keys::{Pool, PoolFile};
use crate::diagnostic::{Code, Report, SourceId};
use crate::input::config::wrapper;
use crate::input::file_kind::{self, FileKind};
use crate::input::schema::shapes::POOL_FILE;
use crate::input::schema::{self, Dialect};
use crate::model::Release;
use crate::yaml::{Document, Node};

/// One document of a machine-pool file.
pub struct EitherPool;

impl JsonSchema for EitherPool {
    fn schema_name() -> Cow<'static, str> {
        "capvgen machine pool".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let list = schemars::json_schema!({
            "description": "A Kubernetes `List` of pools, whose items only capvgen checks.",
            "type": "object",
            "required": ["kind", "items"],
        });
        let shapes =
            [generator.subschema_for::<Pool>(), generator.subschema_for::<hive::HivePool>(), list];
        schemars::json_schema!({"description": "One document of a machine-pool file.", "anyOf": shapes})
    }
}

/// One pool of a file, before it is read.
#[derive(Clone)]
pub(super) struct PoolTree {
    pub root: Node,
    pub source: SourceId,
    pub is_hive: bool,
}

impl PoolTree {
    pub fn name(&self) -> Option<&str> {
        hive::text_at(&self.root, if self.is_hive { &["spec", "name"] } else { &["name"] })
    }

    pub fn read(&self, release: Release, report: &mut Report) -> Option<PoolFile> {
        if self.is_hive {
            return hive::read(&self.root, self.source, release, report);
        }
        let dialect = Dialect { release, ..Dialect::default() };
        schema::read(&self.root, self.source, &POOL_FILE, dialect, report)
    }
}

pub fn read(source: SourceId, release: Release, report: &mut Report) -> Vec<PoolFile> {
    let documents = FileKind::Pool.documents(source, &POOL_FILE, report).unwrap_or_default();
    let mut pools = Vec::new();
    each_tree(&documents, source, report, |tree, report| pools.extend(tree.read(release, report)));
    pools
}

/// Hands over each pool of a file, and reports each document that should be one and is not.
pub(super) fn each_tree(
    documents: &[Document],
    source: SourceId,
    report: &mut Report,
    mut take: impl FnMut(PoolTree, &mut Report),
) {
    // Hive's pools are often kept in one file with the cluster's other objects.
    let has_hive_pool = hive::pools(documents).any(hive::is_well_spelt);
    for (index, document) in documents.iter().enumerate() {
        let hive = Vec::from_iter(hive::pools(std::slice::from_ref(document)));
        let root = &document.root;
        let is_bare = hive.is_empty();
        for node in hive {
            take(PoolTree { root: node.clone(), source, is_hive: true }, report);
        }

        let is_plain = |node: &&Node| node.kind().is_none() && node.get("spec").is_none();
        let listed = Vec::from_iter(wrapper::objects(root).into_iter().filter(is_plain));
        let plain = match root.kind() {
            Some("List") if !listed.is_empty() => listed,
            _ if !is_bare => continue,
            Some(_) if has_hive_pool && root.get("name").is_none() => continue,
            None if index > 0
                && root.get("name").is_none()
                && FileKind::of(root) != Some(FileKind::Config) =>
            {
                let place = file_kind::at_marker(document, source, report);
                let message = "a document without a `name` starts here, so it is not a pool";
                let help = "delete the `---` if this goes on with the pool above, or add a `name`";
                report.add(Code::ExtraDocument, place, message, help);
                continue;
            }
            _ => vec![root],
        };
        for node in plain {
            if FileKind::Pool.accepts(node, source, &POOL_FILE, report) {
                take(PoolTree { root: node.clone(), source, is_hive: false }, report);
            }
        }
    }
}
