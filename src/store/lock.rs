//! The text of `.capvgen.lock`.

use std::fmt::Write;

use crate::diagnostic::words;
use crate::model::lock::{FORMAT, Lock};

/// Writes a lock, or nothing if it lists no file.
///
/// Written line by line, because a lock may list 100,000 files and nothing in those needs
/// escaping: a listed path is plain, and a digest is hexadecimal.
pub fn to_text(lock: &Lock) -> String {
    if lock.files.is_empty() {
        return String::new();
    }
    let mut text =
        format!("# Written by capvgen. Commit it with the manifests.\nformat: {FORMAT}\n");
    if let Some(owner) = lock.owners.first() {
        let _ = write!(text, "owner:\n  cluster: {}", words::json(&owner.cluster));
        if let Some(config) = &owner.config {
            let _ = write!(text, "  config: {}", words::json(config));
        }
    }
    if let Some(digest) = &lock.control_plane {
        let _ = writeln!(text, "controlPlane: \"{digest}\"");
    }
    text += "files:\n";
    for (path, entry) in &lock.files {
        let _ = write!(text, "- path: {path}\n  set: {}\n", entry.set);
        for (key, digest) in [("sha256", &entry.sha256), ("previous", &entry.previous)] {
            if let Some(digest) = digest {
                let _ = writeln!(text, "  {key}: \"{digest}\"");
            }
        }
    }
    text
}
