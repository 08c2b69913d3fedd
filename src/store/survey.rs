//! Decides what a run will change, and whether it may, before it changes anything.

use std::path::PathBuf;

use super::disk::{Disk, Occupant};
use super::error::Conflict;
use super::{StoreError, read_plain};
use crate::check::output;
use crate::input::project::lock::LockFault;
use crate::model::Set;
use crate::model::layout::FOLDERS;
use crate::model::lock::{self, Entry, Lock, Owner};
use crate::render::Manifest;
use crate::workspace::{Job, parallel};

#[derive(Default)]
pub struct Survey<'a> {
    /// The lock as it is on disk.
    pub lock_bytes: Option<Vec<u8>>,
    /// The lock while the run is under way, when a file may be old or new.
    pub intent: Lock,
    /// The lock once the run is over.
    pub outcome: Lock,
    /// The folders of ours that exist.
    pub folders: Vec<&'static str>,
    pub to_write: Vec<&'a Manifest>,
    pub to_remove: Vec<String>,
    pub kept: Vec<String>,
    /// The files that are listed and no longer wanted, whether or not they still exist.
    stale: Vec<String>,
    conflicts: Vec<(PathBuf, Conflict)>,
}

/// What is at a path, as far as a decision needs it.
#[derive(Default)]
struct FileState {
    exists: bool,
    is_right: bool,
    conflict: Option<Conflict>,
    digest: Option<String>,
    /// Having no digest, credentials are known only by being what the config yields.
    is_unknown_credentials: bool,
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Whether a listed file is still capvgen's. A crash leaves a file empty if it was never synced, and
/// a file that both sides of a merge generated may be in conflict itself.
fn is_as_written(entry: &Entry, contents: &[u8]) -> bool {
    let found = lock::digest(entry.set, contents);
    contents.is_empty()
        || found.is_none()
        || [&entry.sha256, &entry.previous].contains(&&found)
        || entry.previous.is_some() && lock::has_conflict_markers(contents)
}

fn read_lock(bytes: &[u8], job: &Job, force: bool, disk: &impl Disk) -> Result<Lock, LockFault> {
    let lock = match crate::input::project::lock::read(bytes) {
        // With nothing to write there would be nothing to start a new one from.
        Err(LockFault::Damaged | LockFault::ListsOther(_))
            if force && !job.manifests.is_empty() =>
        {
            Lock::default()
        }
        other => other?,
    };
    if !force && let Some(claimant) = &job.claimant {
        output::lock_is_ours(&lock, claimant, |path| {
            read_plain(job.folder.join(path), disk).ok()?
        })?;
    }
    Ok(lock)
}

impl<'a> Survey<'a> {
    pub fn take(job: &'a Job, force: bool, disk: &impl Disk) -> Result<Self, StoreError> {
        let path = job.folder.join(lock::FILE_NAME);
        let bytes = read_plain(path.clone(), disk)?;
        let lock = read_lock(bytes.as_deref().unwrap_or_default(), job, force, disk);
        let mut lock = lock.map_err(|fault| StoreError::Lock { path, fault })?;
        if !job.manifests.is_empty()
            && let Some(claimant) = &job.claimant
        {
            // Standard input has no path, and does not make the lock forget one.
            let known = lock
                .owners
                .iter()
                .find(|owner| owner.is(&claimant.owner))
                .and_then(|owner| owner.config.clone());
            let config = claimant.owner.config.clone().or(known);
            lock.owners = vec![Owner { config, ..claimant.owner.clone() }];
        }
        if job.sets.contains(&Set::Gitops) {
            lock.control_plane.clone_from(&job.control_plane);
        }
        let is_wanted = |path: &String| {
            job.manifests.binary_search_by(|manifest| manifest.path.cmp(path)).is_ok()
        };
        let is_stale =
            |(path, entry): &(&String, &Entry)| job.sets.contains(&entry.set) && !is_wanted(path);
        let mut survey = Self {
            lock_bytes: bytes,
            stale: lock.files.iter().filter(is_stale).map(|(path, _)| path.clone()).collect(),
            intent: lock.clone(),
            ..Self::default()
        };
        survey.find_folders(job, disk)?;
        survey.inspect_manifests(job, &lock, disk)?;
        survey.inspect_stale(job, &lock, force, disk)?;
        match survey.conflicts.is_empty() || force {
            true => Ok(survey),
            false => Err(StoreError::WouldLose(survey.conflicts)),
        }
    }

    /// Whether this run may leave the folder empty.
    pub fn vacates(&self, folder: &str) -> bool {
        self.stale.iter().any(|path| is_within(path, folder))
    }

    fn find_folders(&mut self, job: &Job, disk: &impl Disk) -> Result<(), StoreError> {
        for folder in FOLDERS {
            let parent = folder.rsplit_once('/').map(|(parent, _)| parent);
            if parent.is_some_and(|parent| !self.folders.contains(&parent)) {
                continue;
            }
            let path = job.folder.join(folder);
            let is_used = || {
                self.vacates(folder)
                    || job.manifests.iter().any(|manifest| is_within(&manifest.path, folder))
            };
            match disk.inspect(&path).map_err(StoreError::io("read", &path))? {
                Occupant::Folder => self.folders.push(folder),
                Occupant::Nothing => {}
                _ if is_used() => {
                    return Err(StoreError::InTheWay { path, wanted: "a real folder" });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn inspect_manifests(
        &mut self,
        job: &'a Job,
        lock: &Lock,
        disk: &impl Disk,
    ) -> Result<(), StoreError> {
        let inspect = |manifest: &'a Manifest| {
            let listed = lock.files.get(&manifest.path);
            let seen =
                self.inspect_file(job, &manifest.path, manifest.set, Some(manifest), listed, disk)?;
            Ok((seen, lock::digest(manifest.set, manifest.contents.as_bytes())))
        };
        let states: Vec<Result<_, StoreError>> =
            parallel::map(job.manifests.iter().collect(), parallel::MANY_FILES, inspect);
        for (manifest, state) in job.manifests.iter().zip(states) {
            let (seen, sha256) = state?;
            let is_listed = lock.files.contains_key(&manifest.path);
            self.conflicts
                .extend(seen.conflict.map(|conflict| (job.folder.join(&manifest.path), conflict)));
            if !seen.is_right {
                self.to_write.push(manifest);
            }
            if is_listed || !seen.exists || !job.beside_installer {
                let entry = Entry { set: manifest.set, sha256, previous: seen.digest };
                self.intent.files.insert(manifest.path.clone(), entry);
            }
        }
        self.outcome = self.intent.clone();
        for manifest in &self.to_write {
            if let Some(entry) = self.outcome.files.get_mut(&manifest.path) {
                entry.previous = None;
            }
        }
        Ok(())
    }

    fn inspect_stale(
        &mut self,
        job: &Job,
        lock: &Lock,
        force: bool,
        disk: &impl Disk,
    ) -> Result<(), StoreError> {
        for (path, entry) in self.stale.iter().filter_map(|path| lock.files.get_key_value(path)) {
            let seen = self.inspect_file(job, path, entry.set, None, Some(entry), disk)?;
            // `clean` goes on without them, whereas `generate` stops.
            if seen.is_unknown_credentials && !force && job.manifests.is_empty() {
                self.kept.push(path.clone());
                continue;
            }
            self.outcome.files.remove(path);
            if seen.exists {
                self.to_remove.push(path.clone());
            }
            if let Some(conflict) = seen.conflict {
                self.conflicts.push((job.folder.join(path), conflict));
                self.intent
                    .files
                    .insert(path.clone(), Entry { previous: seen.digest, ..entry.clone() });
            }
        }
        Ok(())
    }

    fn inspect_file(
        &self,
        job: &Job,
        path: &str,
        set: Set,
        wanted: Option<&Manifest>,
        listed: Option<&Entry>,
        disk: &impl Disk,
    ) -> Result<FileState, StoreError> {
        let mut seen = FileState::default();
        if !path.rsplit_once('/').is_some_and(|(folder, _)| self.folders.contains(&folder)) {
            return Ok(seen);
        }
        let path = job.folder.join(path);
        let found = disk.inspect(&path).map_err(StoreError::io("read", &path))?;
        seen.exists = !matches!(found, Occupant::Nothing);
        match found {
            Occupant::Nothing => {}
            Occupant::Folder => return Err(StoreError::InTheWay { path, wanted: "a plain file" }),
            Occupant::Other => seen.conflict = Some(Conflict::Foreign),
            Occupant::File { contents, is_private }
                if wanted.is_some_and(|wanted| wanted.contents.as_bytes() == contents) =>
            {
                seen.is_right = is_private || set != Set::Credentials;
            }
            Occupant::File { contents, .. } => {
                let is_yielded = |known: &Manifest| known.contents.as_bytes() == contents;
                seen.is_unknown_credentials = set == Set::Credentials
                    && !contents.is_empty()
                    && !job.known_credentials.iter().any(is_yielded);
                seen.digest = lock::digest(set, &contents);
                seen.conflict = match listed {
                    Some(_) if seen.is_unknown_credentials => Some(Conflict::OtherCredentials),
                    Some(entry) => (!is_as_written(entry, &contents)).then_some(Conflict::Edited),
                    None => Some(Conflict::Foreign),
                };
            }
        }
        Ok(seen)
    }
}
