//! `.capvgen.lock`: what we wrote, and for which cluster, so that we can tell it from what others did.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Set;

pub const FILE_NAME: &str = ".capvgen.lock";

pub const FORMAT: u64 = 1;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Lock {
    /// A lock of the first release has no owner. A merge conflict whose sides disagree has two.
    pub owners: Vec<Owner>,
    /// The digest of the control plane as it was planned when `gitops` was written. That set has no
    /// manifest of it, so nothing else would tell that it has been edited since.
    pub control_plane: Option<String>,
    /// Each key is a path that a plan could write, and so is inside the output folder.
    pub files: BTreeMap<String, Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The cluster is known by `<name>.<baseDomain>`.
    pub cluster: String,
    /// The path of its config from the lock's folder, with `/` between its parts.
    pub config: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Entry {
    pub set: Set,
    /// Credentials have no digest, because a password could be guessed from one.
    pub sha256: Option<String>,
    /// This is the file's digest from before a run that may not have finished, or its digest
    /// on the other side of a merge.
    pub previous: Option<String>,
}

pub fn digest(set: Set, contents: &[u8]) -> Option<String> {
    (set != Set::Credentials).then(|| hex::encode(Sha256::digest(contents)))
}

pub fn has_conflict_markers(contents: &[u8]) -> bool {
    contents.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<<"))
}

/// Undoes git's conversion of line ends, which is no edit.
pub fn without_crlf(contents: Vec<u8>) -> Vec<u8> {
    if !contents.contains(&b'\r') {
        return contents;
    }
    let with_next = contents.iter().zip(contents.iter().skip(1).chain([&0]));
    with_next.filter(|pair| *pair != (&b'\r', &b'\n')).map(|(byte, _)| *byte).collect()
}

impl Owner {
    /// A cluster may be renamed, and its config may be moved, but not both at once.
    pub fn is(&self, other: &Self) -> bool {
        self.cluster == other.cluster || self.config.is_some() && self.config == other.config
    }
}

impl Lock {
    pub fn set_of(&self, path: &str) -> Option<Set> {
        Some(self.files.get(path)?.set)
    }
}
