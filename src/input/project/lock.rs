//! Reads `.capvgen.lock`, and both sides of one that has merge conflicts.

use std::collections::btree_map;

use crate::diagnostic::words;
use crate::model::layout;
use crate::model::lock::{Entry, FORMAT, Lock, Owner, has_conflict_markers};
use crate::yaml::{self, Node, Value};

/// Why a folder's lock stands in the way. Each reads on from the lock's path.
#[derive(Debug, thiserror::Error)]
pub enum LockFault {
    #[error("is not a lock file that capvgen wrote")]
    Damaged,
    #[error("lists `{0}`, which capvgen would not write")]
    ListsOther(String),
    #[error("is of format {0}, from a newer capvgen")]
    Newer(u64),
    #[error("belongs to another cluster, {0}")]
    Foreign(String),
}

pub fn read(bytes: &[u8]) -> Result<Lock, LockFault> {
    let text = yaml::to_text(bytes).map_err(|_| LockFault::Damaged)?;
    let mut lock = Lock::default();
    if has_conflict_markers(text.as_bytes()) {
        let [ours, theirs] = sides(&text);
        add(&ours, &mut lock)?;
        let our_control_plane = lock.control_plane.take();
        add(&theirs, &mut lock)?;
        if lock.control_plane != our_control_plane {
            lock.control_plane = None;
        }
    } else {
        add(&text, &mut lock)?;
    }
    Ok(lock)
}

/// Ours and theirs. The common ancestor, which `diff3` puts between them, is in neither.
fn sides(text: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    let mut is_in = [true, true];
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => is_in = [true, false],
            Some("|||||||") => is_in = [false, false],
            Some("=======") => is_in = [false, true],
            Some(">>>>>>>") => is_in = [true, true],
            _ => {
                for (side, has_line) in sides.iter_mut().zip(is_in) {
                    if has_line {
                        *side += line;
                    }
                }
            }
        }
    }
    sides
}

fn add(text: &str, lock: &mut Lock) -> Result<(), LockFault> {
    if text.is_empty() {
        return Ok(());
    }
    // A later format may differ in everything but this line.
    match text
        .lines()
        .find_map(|line| line.strip_prefix("format:")?.split('#').next()?.trim().parse().ok())
    {
        Some(FORMAT) => {}
        Some(format) if format > FORMAT => return Err(LockFault::Newer(format)),
        _ => return Err(LockFault::Damaged),
    }
    let root = yaml::quiet_root(text).ok_or(LockFault::Damaged)?;
    if let Some(owner) = root.get("owner") {
        let text = |key: &str| owner.get(key)?.text().map(str::to_owned);
        let owner =
            Owner { cluster: text("cluster").ok_or(LockFault::Damaged)?, config: text("config") };
        if !lock.owners.contains(&owner) {
            lock.owners.push(owner);
        }
    }
    lock.control_plane = digest(&root, "controlPlane");
    let files =
        root.get("files").filter(|files| matches!(files.value, Value::List(_) | Value::Null));
    files.ok_or(LockFault::Damaged)?.items().iter().try_for_each(|item| add_file(item, lock))
}

fn digest(mapping: &Node, key: &str) -> Option<String> {
    let text = mapping.get(key)?.text()?;
    let is_digest = text.len() == 64 && text.bytes().all(|c| c.is_ascii_hexdigit());
    is_digest.then(|| text.to_owned())
}

fn add_file(item: &Node, lock: &mut Lock) -> Result<(), LockFault> {
    let text = |key: &str| item.get(key).and_then(Node::text).ok_or(LockFault::Damaged);
    let path = text("path")?;
    let set = text("set")?.parse().ok().filter(|set| layout::is_path_of_set(*set, path));
    let set = set.ok_or_else(|| LockFault::ListsOther(words::printable(path).into_owned()))?;
    let found = Entry { set, sha256: digest(item, "sha256"), previous: digest(item, "previous") };
    match lock.files.entry(path.to_owned()) {
        btree_map::Entry::Vacant(slot) => _ = slot.insert(found),
        btree_map::Entry::Occupied(mut known) if known.get().sha256 != found.sha256 => {
            known.get_mut().previous = found.sha256;
        }
        btree_map::Entry::Occupied(_) => {}
    }
    Ok(())
}
