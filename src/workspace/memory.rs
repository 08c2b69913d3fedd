//! Files that a caller holds in memory.

use std::io;
use std::path::{Path, PathBuf};

use super::{Files, Found};

#[derive(Clone, Default)]
pub struct Memory(Vec<File>);

#[derive(Clone)]
struct File {
    path: PathBuf,
    name: String,
    contents: Vec<u8>,
}

impl Memory {
    /// Adds a file and returns its path. That is a number, so that any name will do, even twice.
    pub fn add(&mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> PathBuf {
        let path = PathBuf::from(self.0.len().to_string());
        self.0.push(File { path: path.clone(), name: name.into(), contents: contents.into() });
        path
    }

    /// The files of one folder, whose own path is empty.
    pub fn folder(files: &[(&str, String)]) -> Self {
        let file = |(name, text): &(&str, String)| File {
            path: name.into(),
            name: (*name).to_owned(),
            contents: text.clone().into(),
        };
        Self(files.iter().map(file).collect())
    }

    fn get(&self, path: &Path) -> Option<&File> {
        self.0.iter().find(|file| file.path == path)
    }
}

impl Files for Memory {
    fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.get(path).ok_or(io::ErrorKind::NotFound)?.contents.clone())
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
        self.get(path).map(|file| file.name.clone()).unwrap_or_default()
    }
}

/// Other files, and one more that is in memory.
pub struct Overlay<'a> {
    pub below: &'a dyn Files,
    pub path: &'a Path,
    pub text: String,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        if path == self.path { Ok(self.text.clone().into()) } else { self.below.read(path, limit) }
    }

    fn find(&self, path: &Path) -> Found {
        if path == self.path { Found::File } else { self.below.find(path) }
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.below.is_folder(path)
    }

    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        self.below.walk(folder, depth)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.below.identity(path)
    }
}
