//! The one way in which the outside is read.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Place, Problem, Report, SourceId};
use crate::yaml;

/// What is at a path. A link there is not followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Nothing,
    File,
    Folder,
    Link,
    /// A device, a socket or a FIFO.
    Other,
}

pub trait Files: Sync {
    /// Reads a file. It may fail with `FileTooLarge` rather than read more than `limit` bytes.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    fn find(&self, path: &Path) -> Found;

    /// Whether the path is a folder, or a link to one.
    fn is_folder(&self, path: &Path) -> bool;

    /// Lists all that is up to `depth` levels below a folder, in path order, and each folder that
    /// could not be listed. Links are not followed, and names that start with a dot are skipped.
    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)>;

    /// A path that is the same for any two spellings of this one, whether or not it exists yet.
    fn identity(&self, path: &Path) -> PathBuf;

    /// Whether the path stands for a stream, which may give another text each time that it is read.
    fn is_stream(&self, path: &Path) -> bool {
        is_descriptor(path) || self.find(&self.identity(path)) == Found::Other
    }

    /// The name by which findings call the file.
    fn name(&self, path: &Path) -> String {
        name_of(path)
    }

    /// False if a revision does not have the file, so that it is read from the working tree.
    fn is_versioned(&self, _path: &Path) -> bool {
        true
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether the path names an open file of this process, as `-`, `/dev/stdin` and a shell's `<(…)`
/// do. Such a path says nothing of where the text came from.
pub fn is_descriptor(path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    let is_numbered =
        folder.ends_with("fd") && (path.starts_with("/dev/fd") || path.starts_with("/proc"));
    is_stdin(path) || path == Path::new("/dev/stdin") || is_numbered
}

/// The path as it was given, less any `./`, which GitHub would not match.
pub fn name_of(path: &Path) -> String {
    match path.strip_prefix(".").unwrap_or(path) {
        _ if is_stdin(path) => "<stdin>".to_owned(),
        rest if rest.as_os_str().is_empty() => ".".to_owned(),
        rest => rest.to_string_lossy().into_owned(),
    }
}

/// Adds a file to the report's sources. `named_at` is where a project file names it, if one does.
pub fn read(
    files: &dyn Files,
    path: &Path,
    limit: usize,
    named_at: Option<Place>,
    report: &mut Report,
) -> Option<SourceId> {
    let bytes = read_bytes(files, path, limit, named_at, report)?;
    yaml::decode(&files.name(path), &bytes, limit, report)
}

/// Reads a file of at most `limit` bytes, or reports why it cannot.
pub fn read_bytes(
    files: &dyn Files,
    path: &Path,
    limit: usize,
    named_at: Option<Place>,
    report: &mut Report,
) -> Option<Vec<u8>> {
    let error = match files.read(path, limit) {
        Ok(bytes) if bytes.len() <= limit => return Some(bytes),
        Ok(_) => ErrorKind::FileTooLarge.into(),
        Err(error) => error,
    };
    report_failure(&files.name(path), &error, limit, named_at, report);
    None
}

pub fn report_failure(
    name: &str,
    error: &io::Error,
    limit: usize,
    named_at: Option<Place>,
    report: &mut Report,
) {
    let (reason, help) = match error.kind() {
        ErrorKind::FileTooLarge => {
            report.push_for_file(name, yaml::too_large(limit));
            return;
        }
        ErrorKind::NotFound if named_at.is_some() => {
            let help = "give its path from the folder of this file; if it is in a submodule, or outside a sparse checkout, check it out";
            ("it does not exist".to_owned(), help)
        }
        ErrorKind::NotFound => ("it does not exist".to_owned(), "check the path"),
        ErrorKind::IsADirectory => ("it is a folder".to_owned(), "name a file in it"),
        _ => (error.to_string(), "check the file and its permissions"),
    };
    let place = named_at.unwrap_or_else(|| report.whole_file(name));
    report.push(
        place,
        Problem::new(Code::UnreadableFile, format!("cannot read `{name}`: {reason}"), help),
    );
}
