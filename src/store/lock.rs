//! `.capvgen.lock`: what we wrote, so that we can tell it from what others did.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::StoreError;
use crate::diagnostic::words;
use crate::options::Set;
use crate::render;

pub const FILE_NAME: &str = ".capvgen.lock";

const FORMAT: u64 = 1;

/// By path. Each is one that a plan could write, and so is inside the output folder.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Lock(pub(super) BTreeMap<String, Entry>);

#[derive(Clone, PartialEq, Eq)]
pub struct Entry {
    pub set: Set,
    /// `None` for credentials: a digest of a password can be guessed at.
    pub sha256: Option<String>,
    /// What the file held when a run that may not have finished set out to change it.
    pub previous: Option<String>,
}

#[derive(Deserialize)]
struct Stored {
    format: u64,
    files: Vec<StoredEntry>,
}

#[derive(Deserialize)]
struct StoredEntry {
    path: String,
    set: String,
    sha256: Option<String>,
    previous: Option<String>,
}

pub fn digest(set: Set, contents: &[u8]) -> Option<String> {
    let hex = |nibble: u8| char::from_digit(nibble.into(), 16);
    let digits = || Sha256::digest(contents).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    (set != Set::Credentials).then(|| digits().filter_map(hex).collect())
}

impl Entry {
    /// An empty file is what a crash leaves of one that was never synced.
    pub fn owns(&self, contents: &[u8]) -> bool {
        let found = digest(self.set, contents);
        contents.is_empty() || found.is_none() || found == self.sha256 || found == self.previous
    }
}

impl Lock {
    pub fn parse(text: &str, path: &Path) -> Result<Self, StoreError> {
        let damaged = |reason: String| StoreError::DamagedLock { path: path.to_owned(), reason };
        let newer = |format: u64| StoreError::NewerLock { path: path.to_owned(), format };
        if text.is_empty() {
            return Ok(Self::default());
        } else if text
            .lines()
            .any(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
        {
            return Err(damaged("has merge-conflict markers".to_owned()));
        }
        // We write no brackets, and libyaml takes quadratic time over deeply nested ones.
        let is_shallow = text.matches(['[', '{']).nth(1000).is_none();
        let stored = is_shallow.then(|| serde_yaml::from_str::<Stored>(text).ok()).flatten();
        let Some(stored) = stored.filter(|it| it.format == FORMAT) else {
            // A later format may differ in everything but this line.
            let format =
                text.lines().find_map(|line| line.strip_prefix("format:")?.trim().parse().ok());
            return Err(match format {
                Some(format) if format > FORMAT => newer(format),
                _ => damaged("is not a lock file that capvgen wrote".to_owned()),
            });
        };
        let is_digest = |it: &String| it.len() == 64 && it.bytes().all(|c| c.is_ascii_hexdigit());
        let entry = |StoredEntry { path, set, sha256, previous }| match set
            .parse()
            .ok()
            .filter(|set| render::may_hold(*set, &path))
        {
            Some(set) => Ok((
                path,
                Entry {
                    set,
                    sha256: sha256.filter(is_digest),
                    previous: previous.filter(is_digest),
                },
            )),
            None => Err(damaged(format!(
                "lists `{}`, which capvgen would not write",
                words::printable(&path)
            ))),
        };
        stored.files.into_iter().map(entry).collect::<Result<_, _>>().map(Self)
    }

    /// Empty if nothing is listed.
    ///
    /// Nothing needs escaping: `may_hold` keeps paths plain, and digests are hexadecimal.
    pub fn to_text(&self) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let mut text = format!(
            "# Written by capvgen. Commit it with the manifests.\nformat: {FORMAT}\nfiles:\n"
        );
        for (path, entry) in &self.0 {
            let _ = write!(text, "- path: {path}\n  set: {}\n", entry.set);
            for (key, digest) in [("sha256", &entry.sha256), ("previous", &entry.previous)] {
                if let Some(digest) = digest {
                    let _ = writeln!(text, "  {key}: \"{digest}\"");
                }
            }
        }
        text
    }

    pub fn set_of(&self, path: &str) -> Option<Set> {
        Some(self.0.get(path)?.set)
    }
}
