//! The only writer: safe writes, the lock file and stale files.
//!
//! A run surveys the folder and refuses before any change; records what it is about to do in the
//! lock; puts each file, or each new folder, in place by a rename; and records what it did. So whenever it is cut short,
//! every file is whole, and the lock knows each as ours.

mod create;
mod disk;
mod error;
mod lock;
mod rewrite;
mod staging;
mod survey;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use crate::model::Set;
use crate::model::layout::FOLDERS;
use crate::model::lock::FILE_NAME;
use crate::render::Manifest;
use crate::workspace::{Job, parallel};
use disk::Occupant;
use survey::Survey;

pub use create::create;
pub use disk::{Disk, RealDisk};
pub use error::StoreError;
pub use rewrite::rewrite;

/// How many files may be written at once. Each lane has one temporary name.
const LANES: usize = 4;

/// A new folder is filled under this name. Neither the installer nor `-r` looks into it.
const STAGE: &str = ".capvgen-new.tmp";

#[derive(Default)]
pub struct Tally {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
    pub has_new_lock: bool,
    /// Credentials that were not removed, because they are not as the config yields them.
    pub kept: Vec<String>,
}

/// `force` lets it replace and remove what is not its own.
pub fn write(job: &Job, force: bool, disk: &impl Disk) -> Result<Tally, StoreError> {
    let root = &job.folder;
    if job.manifests.is_empty() && !root.is_dir() {
        return Ok(Tally::default());
    }
    disk.create_folder(root).map_err(StoreError::io("create", root))?;
    let _lock = disk.lock(root).map_err(StoreError::io("lock", root))?;
    let survey = Survey::take(job, force, disk)?;

    for folder in [""].iter().chain(&survey.folders).map(|folder| root.join(folder)) {
        (0..LANES).try_for_each(|lane| remove(&folder.join(temporary_name(lane)), disk))?;
    }
    let stage = root.join(STAGE);
    disk.remove_tree(&stage).map_err(StoreError::io("remove", &stage))?;
    let mut lock_text = lock::to_text(&survey.intent);
    if Some(lock_text.as_bytes()) != survey.lock_bytes.as_deref() {
        write_lock(root, &lock_text, disk)?;
    }
    write_manifests(root, &survey, disk)?;
    for path in &survey.to_remove {
        remove(&root.join(path), disk)?;
    }
    for folder in FOLDERS.iter().rev().filter(|folder| survey.vacates(folder)) {
        let folder = root.join(folder);
        disk.remove_folder_if_empty(&folder).map_err(StoreError::io("remove", &folder))?;
    }
    if survey.outcome != survey.intent {
        lock_text = lock::to_text(&survey.outcome);
        write_lock(root, &lock_text, disk)?;
    }
    Ok(Tally {
        written: survey.to_write.len(),
        unchanged: job.manifests.len() - survey.to_write.len(),
        removed: survey.to_remove.len(),
        has_new_lock: lock_text.as_bytes() != survey.lock_bytes.unwrap_or_default(),
        kept: survey.kept,
    })
}

fn read_plain(path: PathBuf, disk: &impl Disk) -> Result<Option<Vec<u8>>, StoreError> {
    match disk.inspect(&path).map_err(StoreError::io("read", &path))? {
        Occupant::Nothing => Ok(None),
        Occupant::File { contents, .. } => Ok(Some(contents)),
        Occupant::Folder | Occupant::Other => {
            Err(StoreError::InTheWay { path, wanted: "a plain file" })
        }
    }
}

/// The installer applies every `.yaml`, `.yml` and `.json` file that it finds.
fn temporary_name(lane: usize) -> String {
    format!(".capvgen-{lane}.tmp")
}

fn write_lock(root: &Path, text: &str, disk: &impl Disk) -> Result<(), StoreError> {
    let path = root.join(FILE_NAME);
    match text {
        "" => remove(&path, disk),
        _ => replace(&path, text, false, 0, disk),
    }
}

fn write_manifests(root: &Path, survey: &Survey<'_>, disk: &impl Disk) -> Result<(), StoreError> {
    let mut rest = survey.to_write.clone();
    for folder in FOLDERS.iter().filter(|folder| !survey.folders.contains(folder)) {
        let within = Vec::from_iter(
            rest.extract_if(.., |manifest| survey::is_within(&manifest.path, folder)),
        );
        if !within.is_empty() {
            create_folder_with(&within, root, folder, disk)?;
        }
    }
    in_lanes(&rest, |lane, manifest| {
        replace(
            &root.join(&manifest.path),
            &manifest.contents,
            manifest.set == Set::Credentials,
            lane,
            disk,
        )
    })
}

fn in_lanes<E: Send>(
    manifests: &[&Manifest],
    write: impl Fn(usize, &Manifest) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let per_lane = manifests.len().div_ceil(LANES).max(parallel::MANY_FILES);
    let lanes = manifests.chunks(per_lane).enumerate().collect();
    let work = |(lane, manifests): (usize, &[&Manifest])| {
        manifests.iter().try_for_each(|manifest| write(lane, manifest))
    };
    parallel::map(lanes, 2, work).into_iter().collect()
}

/// One rename for the whole folder costs much less than one for each file.
fn create_folder_with(
    manifests: &[&Manifest],
    root: &Path,
    folder: &str,
    disk: &impl Disk,
) -> Result<(), StoreError> {
    let (stage, target) = (root.join(STAGE), root.join(folder));
    let staged =
        |path: &str| stage.join(Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path)));
    let fill = || {
        disk.create_folder(&stage)?;
        for inner in FOLDERS.iter().filter(|inner| survey::is_within(inner, folder)) {
            if manifests.iter().any(|manifest| survey::is_within(&manifest.path, inner)) {
                disk.create_folder(&staged(inner))?;
            }
        }
        in_lanes(manifests, |_, manifest| {
            disk.create_file(
                &staged(&manifest.path),
                manifest.contents.as_bytes(),
                manifest.set == Set::Credentials,
            )
        })?;
        disk.rename(&stage, &target)
    };
    fill().map_err(|error| {
        // If this fails too, the next run clears it.
        let _ = disk.remove_tree(&stage);
        StoreError::io("write", &target)(error)
    })
}

/// The one way in which a file of an existing folder is written.
fn replace(
    path: &Path,
    contents: &str,
    private: bool,
    lane: usize,
    disk: &impl Disk,
) -> Result<(), StoreError> {
    let temporary = path.with_file_name(temporary_name(lane));
    disk.replace(path, &temporary, contents.as_bytes(), private)
        .map_err(StoreError::io("write", path))
}

fn remove(path: &Path, disk: &impl Disk) -> Result<(), StoreError> {
    match disk.remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.map_err(StoreError::io("remove", path)),
    }
}
