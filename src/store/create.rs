//! Makes new files of the user's own: all of them or none, and never over another.
//!
//! Every file is written in full before the first is put in place. What a kill between two renames
//! leaves is no valid project, and the same command then finishes it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::StoreError;
use super::staging::Staging;
use crate::input::{config, project};

/// Each of the `extras` is left out if it exists, or if a link or a file has its folder's name.
pub fn create(
    folder: &Path,
    files: &[(&str, String)],
    extras: &[(&str, String)],
) -> Result<(), StoreError> {
    let is_resuming = Staging::is_left_in(folder);
    let mut missing = Vec::new();
    for (name, text) in files {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            missing.push((*name, text));
        } else if !is_resuming
            || !path.is_file()
            || fs::read_to_string(&path).ok().as_ref() != Some(text)
        {
            return Err(StoreError::Exists(path));
        }
    }
    let extras = extras.iter().filter(|(name, _)| is_free(&folder.join(name)));
    missing.extend(extras.map(|(name, text)| (*name, text)));
    // The project file comes first, since it is invalid without the files that it names. The
    // config comes last, since it would be valid alone.
    missing.sort_by_key(|(name, _)| (*name == config::FILE_NAME, *name != project::FILE_NAME));

    let staging = fs::create_dir_all(folder).and_then(|()| Staging::open(folder));
    let staging = staging.map_err(StoreError::io("write", folder))?;
    let mut staged = Vec::new();
    for (name, text) in missing {
        let path = folder.join(name);
        let file = staging.file(Path::new(name), text.as_bytes(), false);
        let file = file.and_then(|file| file.as_file().sync_all().map(|()| file));
        staged.push((file.map_err(StoreError::io("write", &path))?, path));
    }
    place_all(staged)
}

fn is_free(path: &Path) -> bool {
    let parent = path.parent().and_then(|parent| parent.symlink_metadata().ok());
    parent.is_none_or(|parent| parent.is_dir()) && path.symlink_metadata().is_err()
}

fn place_all(staged: Vec<(NamedTempFile, PathBuf)>) -> Result<(), StoreError> {
    let mut placed = Vec::new();
    for (file, path) in staged {
        if let Err(error) = place(file, &path) {
            // If one of these cannot be removed, the next run names it.
            placed.iter().rev().for_each(|path| _ = fs::remove_file(path));
            return Err(StoreError::io("write", &path)(error));
        }
        placed.push(path);
    }
    Ok(())
}

fn place(file: NamedTempFile, path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    file.persist_noclobber(path)?;
    Ok(())
}
