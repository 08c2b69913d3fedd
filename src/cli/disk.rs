//! The file system and standard input, for the workspace to read.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::workspace::{Files, Found, is_stdin};

pub struct Disk;

fn found(is_file: bool, is_folder: bool, is_link: bool) -> Found {
    let kinds = [(is_file, Found::File), (is_folder, Found::Folder), (is_link, Found::Link)];
    kinds.into_iter().find(|(is_it, _)| *is_it).map_or(Found::Other, |(_, kind)| kind)
}

impl Files for Disk {
    /// Of a stream, whose length is not known, one byte past the limit is enough to refuse it.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let most = limit as u64 + 1;
        if is_stdin(path) {
            io::stdin().lock().take(most).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            if length >= most {
                return Err(ErrorKind::FileTooLarge.into());
            }
            bytes.reserve(length as usize);
            file.take(most).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn find(&self, path: &Path) -> Found {
        path.symlink_metadata()
            .map_or(Found::Nothing, |it| found(it.is_file(), it.is_dir(), it.is_symlink()))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();

        let entry = |entry: Result<walkdir::DirEntry, walkdir::Error>| match entry {
            Ok(entry) => {
                let kind = entry.file_type();
                (entry.into_path(), Ok(found(kind.is_file(), kind.is_dir(), kind.is_symlink())))
            }
            Err(error) => (error.path().unwrap_or(folder).to_owned(), Err(error.into())),
        };
        entries.into_iter().filter_entry(|it| !it.is_hidden()).map(entry).collect()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| {
            let parent =
                path.parent().map(|it| if it.as_os_str().is_empty() { Path::new(".") } else { it });
            match (parent.filter(|it| *it != path), path.file_name()) {
                (Some(parent), Some(name)) => self.identity(parent).join(name),
                _ => path.to_owned(),
            }
        })
    }
}
