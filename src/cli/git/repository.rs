//! Runs git in one repository, and reads what it prints.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::GitError;

pub const FOLDER_MODE: &str = "040000";
pub const LINK_MODE: &str = "120000";
pub const SUBMODULE_MODE: &str = "160000";

pub struct Repository {
    /// Where its files are, or would be, in the working tree.
    pub root: PathBuf,
    /// Where git keeps a submodule that has no checkout at `root`.
    git_dir: Option<PathBuf>,
    blobs: Mutex<Option<CatFile>>,
}

/// A file, folder, link or submodule of a commit or of the index.
pub struct Listed {
    /// The path from the root of the repository.
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
    /// A sparse checkout leaves it out of the working tree.
    pub is_skipped: bool,
}

impl Repository {
    pub fn checked_out_at(root: &Path) -> Self {
        Self { root: root.to_owned(), git_dir: None, blobs: Mutex::default() }
    }

    pub fn stored_in(git_dir: &Path, root: &Path) -> Self {
        Self { git_dir: Some(git_dir.to_owned()), ..Self::checked_out_at(root) }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        match &self.git_dir {
            // Its config may name a working tree that is gone, which git would refuse.
            Some(git_dir) => command.current_dir(git_dir).args(["--git-dir=.", "--work-tree=."]),
            None => command.current_dir(&self.root),
        };
        // Git sets these for a hook, and they would point every submodule at its superproject.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        // A partial clone would otherwise go to the network for what it lacks.
        command.env("GIT_NO_LAZY_FETCH", "1").args(arguments);
        command
    }

    /// What git printed, or `None` if its answer is "no", which it gives by the exit code 1.
    fn run(&self, arguments: &[&str]) -> Result<Option<Vec<u8>>, GitError> {
        let output = self.command(arguments).output()?;
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout)),
            Some(1) => Ok(None),
            _ => {
                let complaint = String::from_utf8_lossy(&output.stderr);
                Err(GitError::Refused(complaint.lines().next().unwrap_or_default().to_owned()))
            }
        }
    }

    /// The line that `git rev-parse` prints, unless it is empty.
    fn rev_parse(&self, arguments: &[&str]) -> Result<Option<OsString>, GitError> {
        let output = self.run(&[&["rev-parse"], arguments].concat())?.unwrap_or_default();
        Ok(output.strip_suffix(b"\n").map(os_string))
    }

    /// The ID of the commit that a revision names, if the repository has it.
    pub fn commit(&self, revision: &str) -> Result<Option<String>, GitError> {
        if revision.starts_with('-') {
            return Ok(None);
        }
        let id = self.rev_parse(&["--verify", "--quiet", &format!("{revision}^{{commit}}")])?;
        Ok(id.and_then(|id| id.into_string().ok()))
    }

    /// The last commit that this one shares with the one that is checked out.
    pub fn merge_base(&self, commit: &str) -> Option<String> {
        let output = self.run(&["merge-base", commit, "HEAD"]).ok()??;
        Some(String::from_utf8(output).ok()?.trim_end().to_owned())
    }

    pub fn is_shallow(&self) -> Result<bool, GitError> {
        Ok(self.rev_parse(&["--is-shallow-repository"])?.is_some_and(|answer| answer == "true"))
    }

    /// The root of the repository that has this one as a submodule.
    pub fn superproject(&self) -> Result<Option<PathBuf>, GitError> {
        Ok(self.rev_parse(&["--show-superproject-working-tree"])?.map(PathBuf::from))
    }

    /// Whether the commit that is checked out is `commit`, or comes after it.
    pub fn head_contains(&self, commit: &str) -> bool {
        matches!(self.run(&["merge-base", "--is-ancestor", commit, "HEAD"]), Ok(Some(_)))
    }

    /// Everything in a commit, with each folder before its contents.
    pub fn tree(&self, commit: &str) -> Result<Vec<Listed>, GitError> {
        match self.run(&["ls-tree", "-r", "-t", "-z", commit]) {
            Ok(Some(output)) => Ok(records(&output, |path, columns| {
                let [mode, _kind, id] = columns else { return None };
                Some(Listed { path, mode: (*mode).into(), id: (*id).into(), is_skipped: false })
            })),
            _ => Err(GitError::MissingObject),
        }
    }

    pub fn index(&self) -> Result<Vec<Listed>, GitError> {
        let output = self.run(&["ls-files", "-t", "--stage", "-z"])?;
        Ok(records(&output.ok_or(GitError::MissingObject)?, |path, columns| {
            let [tag, mode, id, _stage] = columns else { return None };
            Some(Listed { path, mode: (*mode).into(), id: (*id).into(), is_skipped: *tag == "S" })
        }))
    }

    /// Where git may keep the submodule that a commit has at `path`: with this worktree, or with
    /// the main one.
    pub fn submodule_git_dirs(&self, commit: &str, path: &Path) -> Result<Vec<PathBuf>, GitError> {
        let blob = format!("--blob={commit}:.gitmodules");
        let paths = self.run(&["config", &blob, "-z", "--get-regexp", r"^submodule\..*\.path$"])?;
        let paths = String::from_utf8_lossy(paths.as_deref().unwrap_or_default());
        let mut settings = paths.split('\0').filter_map(|setting| setting.split_once('\n'));
        let name = settings
            .find(|(_, value)| Path::new(value) == path)
            .and_then(|(key, _)| key.strip_prefix("submodule.")?.strip_suffix(".path"))
            .map(Path::new)
            // As in git, a name may not lead out of the folder `modules`.
            .filter(|name| name.components().all(|part| matches!(part, Component::Normal(_))))
            .unwrap_or(path);

        let start = self.git_dir.as_ref().unwrap_or(&self.root);
        let mut git_dirs = Vec::new();
        for option in ["--git-dir", "--git-common-dir"] {
            let own = self.rev_parse(&[option])?;
            git_dirs.extend(own.map(|own| start.join(own).join("modules").join(name)));
        }
        Ok(git_dirs)
    }

    /// Of a blob that is longer than `limit`, only one byte past the limit is kept.
    pub fn blob(&self, id: &str, limit: usize) -> Result<Vec<u8>, GitError> {
        let mut blobs = self.blobs.lock().unwrap_or_else(PoisonError::into_inner);
        let cat_file = match &mut *blobs {
            Some(running) => running,
            None => blobs.insert(CatFile::start(self.command(&["cat-file", "--batch"]))?),
        };
        cat_file.read(id, limit).map_err(|_| GitError::MissingObject)
    }
}

/// Splits a listing whose records are columns between spaces, a tab, a path and a NUL.
fn records(output: &[u8], parse: impl Fn(PathBuf, &[&str]) -> Option<Listed>) -> Vec<Listed> {
    let record = |record: &[u8]| {
        let mut parts = record.splitn(2, |byte| *byte == b'\t');
        let columns = Vec::from_iter(str::from_utf8(parts.next()?).ok()?.split(' '));
        parse(os_string(parts.next()?).into(), &columns)
    };
    output.split(|byte| *byte == 0).filter_map(record).collect()
}

/// Git prints a path as the file system's own bytes, which on Windows are UTF-8.
pub fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_owned());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// One `git cat-file --batch` serves every file of a repository.
struct CatFile {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl CatFile {
    fn start(mut command: Command) -> io::Result<Self> {
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(ErrorKind::BrokenPipe)?);
        Ok(Self { process, answers })
    }

    /// The answer is a line that ends in the length, then the contents, and then a newline.
    fn read(&mut self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        let questions = self.process.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let length = header.split_whitespace().next_back().and_then(|word| word.parse().ok());
        let length: u64 = length.ok_or(ErrorKind::NotFound)?;

        let mut contents = Vec::new();
        let mut answer = self.answers.by_ref().take(length + 1);
        answer.by_ref().take(length.min(limit as u64 + 1)).read_to_end(&mut contents)?;
        io::copy(&mut answer, &mut io::sink())?;
        if answer.limit() > 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(contents)
    }
}

impl Drop for CatFile {
    /// Waiting closes git's input, and so ends it.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
