//! Why output failed or was refused. In every case nothing was lost.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::words;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot {action} {}: {source}", shown(path))]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{} is not {wanted}, so nothing was changed", shown(path))]
    InTheWay { path: PathBuf, wanted: &'static str },
    #[error("{} {reason}, so nothing was changed", shown(path))]
    DamagedLock { path: PathBuf, reason: String },
    #[error("{} is of format {format}, from a newer capvgen, so nothing was changed", shown(path))]
    NewerLock { path: PathBuf, format: u64 },
    #[error("nothing was changed, because your work would be lost:{}", listed(.0))]
    WouldLose(Vec<(PathBuf, Claim)>),
}

/// Why a file is not ours to replace or remove.
#[derive(Clone, Copy, Debug)]
pub enum Claim {
    Edited,
    Foreign,
}

impl StoreError {
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }

    pub fn help(&self) -> &'static str {
        match self {
            Self::Io { .. } => "every file is whole; run the command again once the cause is gone",
            Self::InTheWay { .. } => "move it away; capvgen follows no link within its output",
            Self::DamagedLock { .. } => {
                "restore it from git (either side of a conflict will do), or pass `--force` to \
                 `generate` to start a new one"
            }
            Self::NewerLock { .. } => "upgrade capvgen",
            Self::WouldLose(_) => "move what you want to keep, or pass `--force`",
        }
    }
}

fn shown(path: &Path) -> String {
    words::printable(&path.strip_prefix(".").unwrap_or(path).to_string_lossy()).into_owned()
}

fn listed(claims: &[(PathBuf, Claim)]) -> String {
    let line = |(path, claim): &(PathBuf, Claim)| match claim {
        Claim::Edited => format!("\n  {} was edited by hand", shown(path)),
        Claim::Foreign => format!("\n  {} was not written by capvgen", shown(path)),
    };
    claims.iter().map(line).collect()
}
