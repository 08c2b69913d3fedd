//! Decides what a run will change, and whether it may, before it changes anything.

use std::path::PathBuf;

use super::disk::{Disk, Found};
use super::error::Claim;
use super::lock::{self, Entry, Lock};
use super::{Job, StoreError, lock_text};
use crate::options::Set;
use crate::parallel;
use crate::render::{FOLDERS, Manifest};

#[derive(Default)]
pub struct Survey<'a> {
    /// As it is on disk.
    pub lock_text: Option<String>,
    /// The lock while the run is under way, when a file may be old or new.
    pub intent: Lock,
    /// The lock once it is over.
    pub outcome: Lock,
    /// Those of our folders that exist.
    pub folders: Vec<&'static str>,
    pub to_write: Vec<&'a Manifest>,
    pub to_remove: Vec<String>,
    /// Listed and no longer wanted, whether or not they still exist.
    stale: Vec<String>,
    claims: Vec<(PathBuf, Claim)>,
}

/// What is at a path, as far as a decision needs it.
struct Sighting {
    exists: bool,
    is_right: bool,
    claim: Option<Claim>,
    digest: Option<String>,
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

impl<'a> Survey<'a> {
    pub fn take(job: &Job<'a>, disk: &impl Disk) -> Result<Self, StoreError> {
        let text = lock_text(job.folder, disk)?;
        let lock = match Lock::parse(
            text.as_deref().unwrap_or_default(),
            &job.folder.join(lock::FILE_NAME),
        ) {
            // With nothing to write there would be nothing to start a new one from.
            Err(StoreError::DamagedLock { .. }) if job.force && !job.manifests.is_empty() => {
                Lock::default()
            }
            other => other?,
        };
        let is_wanted =
            |path: &String| job.manifests.binary_search_by(|it| it.path.cmp(path)).is_ok();
        let is_stale =
            |(path, entry): &(&String, &Entry)| job.sets.contains(&entry.set) && !is_wanted(path);
        let mut survey = Self {
            lock_text: text,
            stale: lock.0.iter().filter(is_stale).map(|(path, _)| path.clone()).collect(),
            intent: lock.clone(),
            ..Self::default()
        };
        survey.find_folders(job, disk)?;
        survey.look_at_manifests(job, &lock, disk)?;
        survey.look_at_stale(job, &lock, disk)?;
        match survey.claims.is_empty() || job.force {
            true => Ok(survey),
            false => Err(StoreError::WouldLose(survey.claims)),
        }
    }

    /// Whether this run may leave the folder empty.
    pub fn vacates(&self, folder: &str) -> bool {
        self.stale.iter().any(|path| is_within(path, folder))
    }

    fn find_folders(&mut self, job: &Job<'_>, disk: &impl Disk) -> Result<(), StoreError> {
        for folder in FOLDERS {
            let parent = folder.rsplit_once('/').map(|(parent, _)| parent);
            if parent.is_some_and(|parent| !self.folders.contains(&parent)) {
                continue;
            }
            let path = job.folder.join(folder);
            let is_used = || {
                self.vacates(folder) || job.manifests.iter().any(|it| is_within(&it.path, folder))
            };
            match disk.inspect(&path).map_err(StoreError::io("read", &path))? {
                Found::Folder => self.folders.push(folder),
                Found::Nothing => {}
                _ if is_used() => {
                    return Err(StoreError::InTheWay { path, wanted: "a real folder" });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn look_at_manifests(
        &mut self,
        job: &Job<'a>,
        lock: &Lock,
        disk: &impl Disk,
    ) -> Result<(), StoreError> {
        let look = |manifest: &'a Manifest| {
            let listed = lock.0.get(&manifest.path);
            let seen =
                self.look(job, &manifest.path, manifest.set, Some(manifest), listed, disk)?;
            Ok((
                manifest,
                seen,
                listed.is_some(),
                lock::digest(manifest.set, manifest.contents.as_bytes()),
            ))
        };
        let sightings: Vec<Result<_, StoreError>> =
            parallel::map(job.manifests.iter().collect(), parallel::MANY_FILES, look);
        for sighting in sightings {
            let (manifest, seen, is_listed, sha256) = sighting?;
            self.claims.extend(seen.claim.map(|claim| (job.folder.join(&manifest.path), claim)));
            if !seen.is_right {
                self.to_write.push(manifest);
            }
            if is_listed || !seen.exists || !job.beside_installer {
                let entry = Entry { set: manifest.set, sha256, previous: seen.digest };
                self.intent.0.insert(manifest.path.clone(), entry);
            }
        }
        self.outcome = self.intent.clone();
        for manifest in &self.to_write {
            if let Some(entry) = self.outcome.0.get_mut(&manifest.path) {
                entry.previous = None;
            }
        }
        Ok(())
    }

    fn look_at_stale(
        &mut self,
        job: &Job<'_>,
        lock: &Lock,
        disk: &impl Disk,
    ) -> Result<(), StoreError> {
        for (path, entry) in self.stale.iter().filter_map(|path| lock.0.get_key_value(path)) {
            let seen = self.look(job, path, entry.set, None, Some(entry), disk)?;
            self.outcome.0.remove(path);
            if seen.exists {
                self.to_remove.push(path.clone());
            }
            if let Some(claim) = seen.claim {
                self.claims.push((job.folder.join(path), claim));
                self.intent
                    .0
                    .insert(path.clone(), Entry { previous: seen.digest, ..entry.clone() });
            }
        }
        Ok(())
    }

    fn look(
        &self,
        job: &Job<'_>,
        path: &str,
        set: Set,
        wanted: Option<&Manifest>,
        listed: Option<&Entry>,
        disk: &impl Disk,
    ) -> Result<Sighting, StoreError> {
        let mut seen = Sighting { exists: false, is_right: false, claim: None, digest: None };
        if !path.rsplit_once('/').is_some_and(|(folder, _)| self.folders.contains(&folder)) {
            return Ok(seen);
        }
        let path = job.folder.join(path);
        let found = disk.inspect(&path).map_err(StoreError::io("read", &path))?;
        seen.exists = !matches!(found, Found::Nothing);
        match found {
            Found::Nothing => {}
            Found::Folder => return Err(StoreError::InTheWay { path, wanted: "a plain file" }),
            Found::Other => seen.claim = Some(Claim::Foreign),
            Found::File { contents, is_private }
                if wanted.is_some_and(|it| it.contents.as_bytes() == contents) =>
            {
                seen.is_right = is_private || set != Set::Credentials;
            }
            Found::File { contents, .. } => {
                seen.digest = lock::digest(set, &contents);
                seen.claim = match listed {
                    Some(entry) => (!entry.owns(&contents)).then_some(Claim::Edited),
                    None => Some(Claim::Foreign),
                };
            }
        }
        Ok(seen)
    }
}
