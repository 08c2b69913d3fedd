//! Merges the pools of one name that different layers have.

use std::collections::HashMap;

use serde::Deserialize;

use super::hive;
use super::keys::PoolFile;
use super::read::{PoolTree, each_tree};
use super::rivals::{without, without_rivals};
use crate::diagnostic::{Report, SourceId};
use crate::input::file_kind::FileKind;
use crate::input::layers::{LayerFile, merge};
use crate::input::schema::shapes::POOL_FILE;
use crate::input::schema::{self, Dialect, Key, PLAIN, Shape};
use crate::input::{Block, Field};
use crate::model::{Patch, Release};
use crate::yaml::{Document, Entry, Node, Prefix, Value};

static ONLY_PATCH: Shape = Shape::Object(&[Key { name: "patch", shape: Shape::Patch, ..PLAIN }]);

#[derive(Deserialize)]
struct OnlyPatch {
    patch: Field<Patch>,
}

/// The pools of one name, the farthest first.
struct Namesakes {
    parents: Vec<PoolTree>,
    nearest: PoolTree,
}

/// The pools of a name as one plain pool.
struct Merged {
    root: Node,
    /// The layers whose patches apply, in order.
    patched: Vec<PoolTree>,
}

/// `layers` has the pool files of each layer, the farthest first.
pub fn read(layers: &[Vec<LayerFile>], release: Release, report: &mut Report) -> Vec<PoolFile> {
    let pools = by_name(layers, report);
    pools.iter().filter_map(|namesakes| namesakes.read(release, report)).collect()
}

/// Each pool as one tree, in the shape of a plain pool. Every span in it names its file.
pub fn trees(unlayered: &[SourceId], layers: &[Vec<LayerFile>], report: &mut Report) -> Vec<Node> {
    let only_layer = Vec::from_iter(unlayered.iter().map(|source| LayerFile::of(*source, report)));
    let pools = by_name(&[layers, &[only_layer]].concat(), report);
    pools.iter().map(|namesakes| namesakes.merged().root).collect()
}

/// Adds the trees of the Hive pools beside a wrapped config, of those that were `read`.
pub fn add_bundled_trees(
    documents: &[Document],
    source: SourceId,
    read: &[PoolFile],
    trees: &mut Vec<Node>,
) {
    for node in hive::pools(documents) {
        let (spec, name) =
            (node.get("spec").map(Node::to_json), hive::text_at(node, &["spec", "name"]));
        let is_listed = trees.iter().any(|tree| hive::text_at(tree, &["name"]) == name);
        if !is_listed && read.iter().any(|pool| pool.is_hive() && pool.hive_spec == spec) {
            trees.push(as_plain(&node.in_source(source)));
        }
    }
}

/// A name that one layer repeats makes a second pool, which a rule then refuses.
fn by_name(layers: &[Vec<LayerFile>], report: &mut Report) -> Vec<Namesakes> {
    let mut pools: Vec<Namesakes> = Vec::new();
    let mut inherited: HashMap<String, usize> = HashMap::new();
    for layer in layers {
        let mut named_here = Vec::new();
        for file in layer {
            let documents = file.documents(FileKind::Pool, &POOL_FILE, report).unwrap_or_default();
            each_tree(&documents, file.source, report, |tree, _| {
                let name = tree.name().map(str::to_owned);
                let position = name.as_ref().and_then(|name| inherited.remove(name));
                named_here.extend(name.map(|name| (name, position.unwrap_or(pools.len()))));
                match position.and_then(|index| pools.get_mut(index)) {
                    Some(pool) => pool.parents.push(std::mem::replace(&mut pool.nearest, tree)),
                    None => pools.push(Namesakes { parents: Vec::new(), nearest: tree }),
                }
            });
        }
        inherited.extend(named_here);
    }
    pools
}

impl Namesakes {
    fn layers(&self) -> impl Iterator<Item = &PoolTree> {
        self.parents.iter().chain([&self.nearest])
    }

    fn merged(&self) -> Merged {
        let has_patch =
            |pool: &Node| pool.get("patch").is_some_and(|patch| !patch.entries().is_empty());
        let mut root = Node { span: self.nearest.root.span, value: Value::Null };
        let mut patched = Vec::new();
        for layer in self.layers() {
            let near = if layer.is_hive { as_plain(&layer.root) } else { layer.root.clone() };
            let far = without_rivals(&root, &near);
            if !has_patch(&far) {
                patched.clear();
            }
            if has_patch(&near) {
                patched.push(layer.clone());
            }
            root = merge(&far, &near, &POOL_FILE);
        }
        Merged { root, patched }
    }

    fn read(&self, release: Release, report: &mut Report) -> Option<PoolFile> {
        if self.parents.is_empty() {
            return self.nearest.read(release, report);
        }
        let Merged { root, patched } = self.merged();
        let dialect = Dialect { release, ..Dialect::default() };
        let mut pool: PoolFile =
            schema::read(&root, self.nearest.source, &POOL_FILE, dialect, report)?;
        // Hive's own keys are checked as they were written, and its defaults still hold.
        for layer in self.layers().filter(|layer| layer.is_hive) {
            pool.hive_spec = layer.read(release, report).and_then(|hive| hive.inner.hive_spec);
        }
        // Merged as trees, a null in one patch would be lost under the next one's mapping.
        if patched.len() > 1 && pool.patch.is_given() {
            let patches = patched.iter().filter_map(|layer| read_patch(layer, dialect, report));
            if let Some(patch) = patches.reduce(Patch::followed_by) {
                pool.patch = Field::given(patch.place, patch);
            }
        }
        Some(pool)
    }
}

fn read_patch(pool: &PoolTree, dialect: Dialect, report: &mut Report) -> Option<Patch> {
    let root = with_only(&pool.root, &["patch"]);
    let read: Block<OnlyPatch> = schema::read(&root, pool.source, &ONLY_PATCH, dialect, report)?;
    read.patch.get().cloned()
}

fn with_only(mapping: &Node, keys: &[&str]) -> Node {
    let is_wanted = |entry: &&Entry| keys.iter().any(|key| entry.key.eq_ignore_ascii_case(key));
    let entries = mapping.entries().iter().filter(is_wanted).cloned();
    Node { span: mapping.span, value: Value::Map(entries.collect()) }
}

/// A Hive pool's `spec`, with the keys that a plain pool has in its `topology` moved there.
fn as_plain(hive: &Node) -> Node {
    const PLACE_KEYS: [&str; 2] = ["resourcePool", "tagIDs"];
    let mut pool = without(hive.get("spec").unwrap_or(hive), &["clusterDeploymentRef"]);
    let vsphere = pool.get("platform").and_then(|platform| platform.get("vsphere"));
    let Some(topology) = vsphere.map(|vsphere| with_only(vsphere, &PLACE_KEYS)) else {
        return pool;
    };
    for key in PLACE_KEYS {
        pool = without(&pool, &["platform", "vsphere", key]);
    }
    if !topology.entries().is_empty() {
        let (key, key_span) = ("topology".into(), topology.head());
        let entry = Entry { key, key_span, prefix: Prefix::None, value: topology };
        pool.value = Value::Map(pool.entries().iter().cloned().chain([entry]).collect());
    }
    pool
}
