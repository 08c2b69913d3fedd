//! Files that a caller holds in memory.

use std::io;
use std::path::{Path, PathBuf};

use super::{Files, Found};

/// Each has a number for its path, so that any name will do, even twice.
#[derive(Clone, Default)]
pub struct Memory(Vec<(String, Vec<u8>)>);

impl Memory {
    pub fn add(&mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> PathBuf {
        let path = self.0.len().to_string().into();
        self.0.push((name.into(), contents.into()));
        path
    }

    fn get(&self, path: &Path) -> Option<&(String, Vec<u8>)> {
        self.0.get(path.to_str()?.parse::<usize>().ok()?)
    }
}

impl Files for Memory {
    fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::ErrorKind::NotFound)?.1.clone())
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
        self.get(path).map(|(name, _)| name.clone()).unwrap_or_default()
    }
}
