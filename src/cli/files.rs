//! Reads input files, and finds the ones that an `INPUT` stands for.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Place, Problem, Report, SourceId};
use crate::input::{self, objects, project, state, syntax};
use crate::limits;

pub const CONFIG_NAME: &str = "install-config.yaml";

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What findings call a file: as it was given, less any `./`, which GitHub would not match.
pub fn name_of(path: &Path) -> String {
    match path.strip_prefix(".").unwrap_or(path) {
        _ if is_stdin(path) => "<stdin>".to_owned(),
        rest if rest.as_os_str().is_empty() => ".".to_owned(),
        rest => rest.to_string_lossy().into_owned(),
    }
}

/// `named_at` is where a project file names it, if one does.
pub fn read(
    path: &Path,
    limit: usize,
    named_at: Option<Place>,
    report: &mut Report,
) -> Option<SourceId> {
    let name = name_of(path);
    let error = match read_bytes(path, limit) {
        Ok(bytes) => return input::decode(&name, &bytes, limit, report),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            report.push_for_file(&name, syntax::too_large(limit));
            return None;
        }
        Err(error) => error,
    };
    let (reason, help) = match error.kind() {
        ErrorKind::NotFound if named_at.is_some() => {
            ("it does not exist".to_owned(), "give its path from the folder of this file")
        }
        ErrorKind::NotFound => ("it does not exist".to_owned(), "check the path"),
        ErrorKind::IsADirectory => ("it is a folder".to_owned(), "name a file in it"),
        _ => (error.to_string(), "check the file and its permissions"),
    };
    let problem =
        Problem::new(Code::UnreadableFile, format!("cannot read `{name}`: {reason}"), help);
    match named_at {
        Some(place) => report.push(place, problem),
        None => report.push_for_file(&name, problem),
    };
    None
}

/// The Kubernetes objects in a file of manifests or of saved `oc get` output.
pub fn read_objects(path: &Path, report: &mut Report) -> Option<Vec<serde_json::Value>> {
    objects::read(read(path, limits::DUMP_BYTES, None, report)?, report)
}

/// Of a stream, whose length is not known, one byte past the limit is enough to refuse it.
fn read_bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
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

/// What an `INPUT` stands for.
pub struct Target {
    /// The input's folder; none for standard input.
    pub folder: Option<PathBuf>,
    pub config: ConfigChoice,
}

pub enum ConfigChoice {
    File(PathBuf),
    /// Whatever the folder has.
    Any,
    State,
}

impl Target {
    pub fn of(input: &Path) -> Self {
        let parent =
            input.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let is_named =
            |name: &str| input.file_name().is_some_and(|it| it == name) && input.exists();
        let (folder, config) = if is_stdin(input) {
            (None, ConfigChoice::File(input.to_owned()))
        } else if input.is_dir() {
            (Some(input), ConfigChoice::Any)
        } else if is_named(project::FILE_NAME) {
            (Some(parent), ConfigChoice::Any)
        } else if is_named(state::FILE_NAME) {
            (Some(parent), ConfigChoice::State)
        } else {
            (Some(parent), ConfigChoice::File(input.to_owned()))
        };
        Self { folder: folder.map(Path::to_owned), config }
    }

    /// A file of the input's folder, if it is there. A dangling link is there, and unreadable.
    pub fn beside(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(name)).filter(|path| path.symlink_metadata().is_ok())
    }
}

/// The same for any two spellings of a path, whether or not it exists yet.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) if parent.as_os_str().is_empty() => {
            identity(Path::new(".")).join(name)
        }
        Some((parent, name)) => identity(parent).join(name),
        None => path.to_owned(),
    })
}
