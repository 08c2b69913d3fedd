//! The files of layered projects, each found and read once, however many clusters use it.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::diagnostic::{Place, Report};
use crate::input::layers::{LayerFile, SharedText};
use crate::workspace::{Files, Found, files};
use crate::yaml::{self, limits::CONFIG_BYTES};

#[derive(Default)]
pub struct LayerFiles(Mutex<HashMap<PathBuf, Arc<Known>>>);

/// What has been found out about one path.
#[derive(Default)]
struct Known {
    found: OnceLock<Found>,
    identity: OnceLock<PathBuf>,
    contents: OnceLock<io::Result<Contents>>,
}

enum Contents {
    Text(Arc<SharedText>),
    /// The bytes are kept so that each cluster can be told why.
    NotText(Vec<u8>),
}

impl LayerFiles {
    fn known(&self, path: &Path) -> Arc<Known> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match known.get(path) {
            Some(entry) => Arc::clone(entry),
            None => Arc::clone(known.entry(path.to_owned()).or_default()),
        }
    }

    pub fn identity(&self, files: &dyn Files, path: &Path) -> PathBuf {
        self.known(path).identity.get_or_init(|| files.identity(path)).clone()
    }

    /// The path without a way down and up again, so that every cluster has one name for the file.
    pub fn shortened(&self, files: &dyn Files, path: &Path) -> PathBuf {
        let mut short = PathBuf::new();
        for component in path.components() {
            if component != Component::ParentDir || short.file_name().is_none() {
                short.push(component);
            } else if *self.known(&short).found.get_or_init(|| files.find(&short)) == Found::Folder
            {
                short.pop();
            } else {
                // Above a link is the folder that holds its target, which only the system knows.
                let (real, here) = (files.identity(path), files.identity(Path::new(".")));
                let relative = pathdiff::diff_paths(&real, here);
                return if path.is_absolute() { real } else { relative.unwrap_or(real) };
            }
        }
        short
    }

    /// Adds a file to the report's sources. A file that is not text is reported, and is `None`.
    pub fn try_read(
        &self,
        files: &dyn Files,
        path: &Path,
        report: &mut Report,
    ) -> io::Result<Option<LayerFile>> {
        let (known, name) = (self.known(path), files.name(path));
        match known.contents.get_or_init(|| files.read(path, CONFIG_BYTES).map(Contents::of)) {
            Ok(Contents::Text(text)) => Ok(Some(LayerFile::add(&name, text, report))),
            Ok(Contents::NotText(bytes)) => {
                yaml::decode(&name, bytes, CONFIG_BYTES, report);
                Ok(None)
            }
            Err(error) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }

    /// `named_at` is where a project file names the file, if one does.
    pub fn read(
        &self,
        files: &dyn Files,
        path: &Path,
        named_at: Option<Place>,
        report: &mut Report,
    ) -> Option<LayerFile> {
        self.try_read(files, path, report).unwrap_or_else(|error| {
            files::report_failure(&files.name(path), &error, CONFIG_BYTES, named_at, report);
            None
        })
    }
}

impl Contents {
    fn of(bytes: Vec<u8>) -> Self {
        match yaml::to_text(&bytes) {
            Ok(text) if bytes.len() <= CONFIG_BYTES => Self::Text(Arc::new(SharedText::new(text))),
            _ => Self::NotText(bytes),
        }
    }
}
