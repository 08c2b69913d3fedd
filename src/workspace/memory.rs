//! Files that a caller holds in memory.

use std::io;
use std::path::{Path, PathBuf};

use super::{Files, Found};

/// Each has a path, a name and contents.
#[derive(Clone, Default)]
pub struct Memory(Vec<(PathBuf, String, Vec<u8>)>);

impl Memory {
    /// Its path is a number, so that any name will do, even twice.
    pub fn add(&mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> PathBuf {
        let path = PathBuf::from(self.0.len().to_string());
        self.0.push((path.clone(), name.into(), contents.into()));
        path
    }

    /// The files of one folder, whose own path is empty.
    pub fn folder(files: &[(&str, String)]) -> Self {
        Self(
            files
                .iter()
                .map(|(name, text)| (name.into(), (*name).to_owned(), text.clone().into()))
                .collect(),
        )
    }

    fn get(&self, path: &Path) -> Option<&(PathBuf, String, Vec<u8>)> {
        self.0.iter().find(|(it, ..)| it == path)
    }
}

impl Files for Memory {
    fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::ErrorKind::NotFound)?.2.clone())
    }

    fn find(&self, path: &Path) -> Found {
        self.get(path).map_or(Found::Nothing, |_| Found::File)
    }

    fn is_folder(&self, _path: &Path) -> bool {
        false
    }

    fn walk(&self, _folder: &Path, _depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        Vec::new()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn name(&self, path: &Path) -> String {
        self.get(path).map(|(_, name, _)| name.clone()).unwrap_or_default()
    }
}
