//! The files of a git revision, for the workspace to read, all through one `git cat-file`.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};

use super::disk::Disk;
use super::{Exit, terminal};
use crate::workspace::{Files, Found, is_stdin, name_of};
use crate::yaml::limits::DUMP_BYTES;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub struct Revision {
    name: String,
    /// Of the working tree.
    root: PathBuf,
    here: PathBuf,
    top: Entry,
    git: Mutex<Git>,
}

/// `Found::Other` is a submodule.
#[derive(Clone)]
struct Entry {
    kind: Found,
    id: String,
}

type Tree = Arc<BTreeMap<OsString, Entry>>;

struct Git {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// Read as it comes, or git could wait on a full pipe.
    complaints: Option<JoinHandle<io::Result<String>>>,
    trees: HashMap<String, Tree>,
    /// An object could not be had, and so nothing that was read can be trusted to be whole.
    has_failed: bool,
}

/// Where a path leads.
enum Place {
    /// By its path from the root.
    Inside(PathBuf, Option<Entry>),
    /// Git does not hold it, so the working tree's is the only one.
    Outside(PathBuf),
}

impl Git {
    /// `None` if there is no such object. Of a long one, only one byte past `limit` is kept.
    fn ask(&mut self, name: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
        self.process
            .stdin
            .as_mut()
            .ok_or(ErrorKind::BrokenPipe)?
            .write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let last = header.split_whitespace().next_back().ok_or(ErrorKind::UnexpectedEof)?;
        let Ok(length) = last.parse::<u64>() else { return Ok(None) };
        let mut contents = Vec::new();
        let mut answer = self.answers.by_ref().take(length + 1);
        answer.by_ref().take(length.min(limit as u64 + 1)).read_to_end(&mut contents)?;
        io::copy(&mut answer, &mut io::sink())?;
        Ok(Some(contents))
    }

    fn object(&mut self, id: &str, limit: usize) -> io::Result<Vec<u8>> {
        let contents = self
            .ask(id, limit)
            .and_then(|it| it.ok_or_else(|| io::Error::other("git does not have it")));
        contents.inspect_err(|_| self.has_failed = true)
    }

    /// Each entry is a mode, a space, a name, a NUL, and an ID as long as the tree's own.
    fn tree(&mut self, id: &str) -> io::Result<Tree> {
        if let Some(known) = self.trees.get(id) {
            return Ok(Arc::clone(known));
        }
        let (bytes, mut entries) = (self.object(id, DUMP_BYTES)?, BTreeMap::new());
        let mut rest = bytes.as_slice();
        while let Some(end) = rest.iter().position(|byte| *byte == 0) {
            let (head, tail) = rest.split_at(end + 1);
            let (inner, after) =
                tail.split_at_checked(id.len() / 2).ok_or(ErrorKind::InvalidData)?;
            let head = String::from_utf8_lossy(head);
            let (mode, name) =
                head.trim_end_matches('\0').split_once(' ').ok_or(ErrorKind::InvalidData)?;
            let kind = match mode {
                "40000" => Found::Folder,
                "120000" => Found::Link,
                "160000" => Found::Other,
                _ => Found::File,
            };
            entries.insert(name.into(), Entry { kind, id: hex::encode(inner) });
            rest = after;
        }
        Ok(Arc::clone(self.trees.entry(id.to_owned()).or_insert(Arc::new(entries))))
    }

    /// The first line of what it said, once it has ended.
    fn complaint(&mut self) -> String {
        drop(self.process.stdin.take());
        // Without its words, ours must do.
        let said = self.complaints.take().and_then(|it| it.join().ok()?.ok()).unwrap_or_default();
        said.lines().next().unwrap_or_default().to_owned()
    }
}

impl Drop for Git {
    /// It ends when its input does.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}

impl Revision {
    pub fn open(name: &str, inputs: &[PathBuf]) -> Result<Self, Exit> {
        if inputs.iter().any(|it| is_stdin(it)) {
            return Err(terminal::usage(
                "standard input has no revisions",
                "give a file or a folder",
            ));
        }
        let root_of = |input: &PathBuf| {
            let whole = Disk.identity(input);
            let root = whole.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned);
            root.ok_or_else(|| {
                let help = "run it in a checkout, or compare with a copy by `--against`";
                terminal::unreadable(
                    format!("`{}` is not in a git repository", name_of(input)),
                    help,
                )
            })
        };
        let mut roots = inputs.iter().map(root_of).collect::<Result<Vec<_>, _>>()?;
        roots.dedup();
        let Ok([root]) = <[PathBuf; 1]>::try_from(roots) else {
            return Err(terminal::usage(
                "the inputs are in different repositories",
                "run it once for each",
            ));
        };

        let mut git = start(&root).map_err(|error| {
            terminal::unreadable(
                format!("cannot run git: {error}"),
                "install git, or compare with a copy by `--against`",
            )
        })?;
        let commit = if name.contains(char::is_control) {
            Ok(None)
        } else {
            git.ask(&format!("{name}^{{commit}}"), DUMP_BYTES)
        };
        let commit = commit.map_err(|_| {
            terminal::unreadable(
                format!("git cannot read this repository: {}", git.complaint()),
                "run `git status` there, and do as it says",
            )
        })?;
        let tree = commit.and_then(|it| {
            Some(String::from_utf8_lossy(&it).lines().next()?.strip_prefix("tree ")?.to_owned())
        });
        let id = tree.ok_or_else(|| match root.join(".git/shallow").exists() {
            true => terminal::unreadable(
                format!("this clone is shallow, and does not have the revision `{name}`"),
                "fetch it, or the whole history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`",
            ),
            false => terminal::unreadable(format!("git does not know the revision `{name}`"), "check its spelling, or `git fetch` it"),
        })?;

        let (here, top) = (Disk.identity(Path::new(".")), Entry { kind: Found::Folder, id });
        Ok(Self { name: name.to_owned(), root, here, top, git: Mutex::new(git) })
    }

    /// Fails if anything could not be read.
    pub fn close(self) -> Result<(), Exit> {
        match self.git().has_failed {
            true => Err(terminal::unreadable(
                format!("git does not have every file of `{}`", self.name),
                "clone without `--filter`, or run `git fetch --refetch`",
            )),
            false => Ok(()),
        }
    }

    fn git(&self) -> MutexGuard<'_, Git> {
        self.git.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Follows the revision's own links, and that at the end too if `follows`.
    fn resolve(&self, path: &Path, follows: bool) -> Place {
        let mut whole = self.here.join(path);
        for _ in 0..MOST_LINKS {
            match self.descend(&whole, follows) {
                Ok(place) => return place,
                Err(next) => whole = next,
            }
        }
        Place::Inside(whole, None)
    }

    /// The error is the path to go on with.
    fn descend(&self, whole: &Path, follows: bool) -> Result<Place, PathBuf> {
        let Ok(inner) = whole.strip_prefix(&self.root) else {
            let real = Disk.identity(whole);
            return if real.starts_with(&self.root) { Err(real) } else { Ok(Place::Outside(real)) };
        };
        let (mut at, mut entry) = (PathBuf::new(), Some(self.top.clone()));
        let mut parts = inner.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                let mut above = self.root.join(&at);
                above.pop();
                return Err(above.join(parts.as_path()));
            }
            entry = match entry {
                Some(Entry { kind: Found::Folder, id }) => {
                    self.git().tree(&id).ok().and_then(|it| it.get(part.as_os_str()).cloned())
                }
                other => other.filter(|it| it.kind == Found::Other),
            };
            let is_last = parts.as_path().as_os_str().is_empty();
            if let Some(link) =
                entry.as_ref().filter(|it| it.kind == Found::Link && (follows || !is_last))
            {
                let target = self.git().object(&link.id, DUMP_BYTES).unwrap_or_default();
                return Err(self
                    .root
                    .join(at)
                    .join(&*String::from_utf8_lossy(&target))
                    .join(parts.as_path()));
            }
            at.push(part);
        }
        Ok(Place::Inside(at, entry))
    }
}

fn start(root: &Path) -> io::Result<Git> {
    let mut command = Command::new("git");
    // A partial clone would otherwise go to the network for what it lacks.
    command.current_dir(root).args(["cat-file", "--batch"]).env("GIT_NO_LAZY_FETCH", "1");
    let mut process =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let answers = BufReader::new(process.stdout.take().ok_or(ErrorKind::BrokenPipe)?);
    let stderr = process.stderr.take().ok_or(ErrorKind::BrokenPipe)?;
    let complaints = Some(Builder::new().spawn(|| io::read_to_string(stderr))?);
    Ok(Git { process, answers, complaints, trees: HashMap::new(), has_failed: false })
}

impl Files for Revision {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.resolve(path, true) {
            Place::Outside(real) => Disk.read(&real, limit),
            Place::Inside(_, None) => Err(ErrorKind::NotFound.into()),
            Place::Inside(_, Some(Entry { kind: Found::Folder, .. })) => {
                Err(ErrorKind::IsADirectory.into())
            }
            Place::Inside(_, Some(Entry { kind: Found::Other, .. })) => {
                Err(io::Error::other("it is in a submodule"))
            }
            Place::Inside(_, Some(file)) => self.git().object(&file.id, limit),
        }
    }

    fn find(&self, path: &Path) -> Found {
        match self.resolve(path, false) {
            Place::Outside(real) => Disk.find(&real),
            Place::Inside(_, entry) => {
                entry.map(|it| it.kind).filter(|it| *it != Found::Other).unwrap_or(Found::Nothing)
            }
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        match self.resolve(path, true) {
            Place::Outside(real) => Disk.is_folder(&real),
            Place::Inside(_, entry) => entry.is_some_and(|it| it.kind == Found::Folder),
        }
    }

    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        let tree = match self.resolve(folder, true) {
            Place::Outside(_) => return Disk.walk(folder, depth),
            Place::Inside(_, Some(Entry { kind: Found::Folder, id })) => {
                self.git().tree(&id).unwrap_or_default()
            }
            Place::Inside(..) => return Vec::new(),
        };
        let mut found = Vec::new();
        for (name, entry) in
            tree.iter().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"."))
        {
            found.push((folder.join(name), Ok(entry.kind)));
            if entry.kind == Found::Folder && depth > 1 {
                found.extend(self.walk(&folder.join(name), depth - 1));
            }
        }
        found
    }

    fn identity(&self, path: &Path) -> PathBuf {
        match self.resolve(path, true) {
            Place::Outside(real) => real,
            Place::Inside(inner, _) => self.root.join(inner),
        }
    }

    fn name(&self, path: &Path) -> String {
        format!("{}:{}", self.name, name_of(path))
    }

    fn holds(&self, path: &Path) -> bool {
        match self.resolve(path, true) {
            Place::Inside(_, entry) => entry.is_none_or(|it| it.kind != Found::Other),
            Place::Outside(_) => false,
        }
    }
}
