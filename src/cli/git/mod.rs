//! The files of a git revision, for the workspace to read.

mod checkout;
mod error;
mod repository;
mod tree;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use super::disk::Disk;
use super::flags::Inputs;
use super::{Exit, terminal};
use crate::diagnostic::words;
use crate::workspace::{Files, Found, is_descriptor, name_of};
use crate::yaml::limits::CONFIG_BYTES;
use checkout::Checkout;
use error::GitError;
use repository::Repository;
use tree::{Folder, Node};

/// Linux follows no more links than this in one path.
const MOST_LINKS: usize = 40;

pub struct Revision {
    name: String,
    /// The top of the working tree.
    root: PathBuf,
    working_directory: PathBuf,
    top: Node,
    checkout: Checkout,
    /// The first failure. After one, nothing that was read can be trusted to be whole.
    failure: OnceLock<GitError>,
}

/// Where a path leads, as an absolute path without links.
enum Resolved<'a> {
    Inside(PathBuf, Option<&'a Node>),
    /// The path is outside the repository, so the file on disk is the only one.
    Outside(PathBuf),
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The repository whose revision is meant. For an input in a submodule that is the superproject,
/// unless the command runs in the submodule itself.
fn repository_of(inputs: &[PathBuf], working_directory: &Path) -> Result<Repository, GitError> {
    let mut innermost = BTreeSet::new();
    for input in inputs {
        if is_descriptor(input) {
            return Err(GitError::Stream);
        }
        let path = Disk.identity(input);
        let root = path.ancestors().find(|folder| folder.join(".git").exists());
        innermost.insert(root.ok_or_else(|| GitError::NoRepository(input.clone()))?.to_owned());
    }
    let mut roots = BTreeSet::new();
    for mut root in innermost {
        while !working_directory.starts_with(&root)
            && let Some(superproject) = Repository::checked_out_at(&root).superproject()?
        {
            root = Disk.identity(&superproject);
        }
        roots.insert(root);
    }
    match Vec::from_iter(roots).as_slice() {
        [root] => Ok(Repository::checked_out_at(root)),
        _ => Err(GitError::SeveralRepositories),
    }
}

/// As in `git diff`, `main...` and `main...HEAD` name the commit at which this branch left `main`.
fn commit_named(name: &str, repository: &Repository) -> Result<Option<String>, GitError> {
    if let Some(branch) = name.strip_suffix("...HEAD").or(name.strip_suffix("...")) {
        return Ok(repository.commit(branch)?.and_then(|commit| repository.merge_base(&commit)));
    }
    let Some(commit) = repository.commit(name)? else { return Ok(None) };
    if !name.starts_with("HEAD")
        && repository.merge_base(&commit).is_some_and(|shared| shared != commit)
    {
        let name = words::printable(name);
        terminal::note(format_args!(
            "{name} has commits that this branch lacks, and the review shows them as undone. For this branch's own changes, use --base {name}..."
        ));
    }
    Ok(Some(commit))
}

impl Revision {
    pub fn open(name: &str, inputs: &Inputs) -> Result<Self, Exit> {
        Self::list(name, inputs).map_err(GitError::report)
    }

    fn list(name: &str, inputs: &Inputs) -> Result<Self, GitError> {
        let working_directory = Disk.identity(Path::new("."));
        let repository = repository_of(&inputs.paths, &working_directory)?;
        let commit = match commit_named(name, &repository)? {
            Some(commit) => commit,
            None if repository.is_shallow()? => return Err(GitError::Shallow(name.to_owned())),
            None => return Err(GitError::UnknownRevision(name.to_owned())),
        };
        let mut checkout = Checkout::default();
        checkout.survey(&repository)?;
        for input in &inputs.paths {
            checkout.check_input(&Disk.identity(input), inputs.recursive)?;
        }
        Ok(Self {
            name: name.to_owned(),
            root: repository.root.clone(),
            working_directory,
            top: Node::Folder(tree::list(repository, &commit)?),
            checkout,
            failure: OnceLock::new(),
        })
    }

    /// Fails if anything could not be read.
    pub fn close(self) -> Result<(), Exit> {
        self.failure.into_inner().map_or(Ok(()), |error| Err(error.report()))
    }

    /// Keeps an error for [`Self::close`], since most methods of [`Files`] cannot fail.
    fn or_fail_later<T>(&self, result: Result<T, GitError>) -> Option<T> {
        result.map_err(|error| self.failure.set(error)).ok()
    }

    fn children<'a>(&self, node: &'a Node) -> Option<&'a Folder> {
        match node {
            Node::Folder(folder) => Some(folder),
            Node::Submodule(submodule) => {
                let root = submodule.root();
                self.or_fail_later(self.checkout.check_path(&root))?;
                self.or_fail_later(self.checkout.check_not_left_over(&root))?;
                self.or_fail_later(submodule.contents())
            }
            Node::File(_) | Node::Link(_) => None,
        }
    }

    /// Follows the revision's own links, and one at the end of the path only if `follows_last`.
    ///
    /// `git cat-file --follow-symlinks` cannot do this. In git 2.47 it calls a link into a
    /// submodule dangling, and it does not say which path a link leads to. It also took 2.7 s to
    /// look up 10,000 paths in a fleet that `git ls-tree` lists in 0.02 s.
    fn resolve(&self, path: &Path, follows_last: bool) -> Resolved<'_> {
        let mut path = self.working_directory.join(path);
        for _ in 0..MOST_LINKS {
            match self.descend(&path, follows_last) {
                ControlFlow::Break(resolved) => return resolved,
                ControlFlow::Continue(redirected) => path = redirected,
            }
        }
        Resolved::Inside(path, None)
    }

    /// Goes down an absolute path to its end, or to the first link or `..`, which redirects it.
    fn descend(&self, path: &Path, follows_last: bool) -> ControlFlow<Resolved<'_>, PathBuf> {
        let Ok(inner) = path.strip_prefix(&self.root) else {
            let real = Disk.identity(path);
            if real.starts_with(&self.root) {
                return ControlFlow::Continue(real);
            }
            return ControlFlow::Break(Resolved::Outside(real));
        };
        let (mut reached, mut node) = (self.root.clone(), Some(&self.top));
        let mut components = inner.components();
        while let Some(component) = components.next() {
            let rest = components.as_path();
            if component == Component::ParentDir {
                reached.pop();
                return ControlFlow::Continue(reached.join(rest));
            }
            node = node.and_then(|parent| self.children(parent)?.get(component.as_os_str()));
            if let Some(Node::Link(link)) = node
                && (follows_last || !rest.as_os_str().is_empty())
            {
                let target = self.or_fail_later(link.read(CONFIG_BYTES)).unwrap_or_default();
                reached.push(repository::os_string(&target));
                return ControlFlow::Continue(reached.join(rest));
            }
            reached.push(component);
        }
        ControlFlow::Break(Resolved::Inside(reached, node))
    }
}

fn kind_of(node: &Node) -> Found {
    match node {
        Node::Folder(_) | Node::Submodule(_) => Found::Folder,
        Node::File(_) => Found::File,
        Node::Link(_) => Found::Link,
    }
}

impl Files for Revision {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.resolve(path, true) {
            Resolved::Outside(real) => Disk.read(&real, limit),
            Resolved::Inside(real, Some(Node::File(blob))) => {
                let contents = self.checkout.check_path(&real).and_then(|()| blob.read(limit));
                self.or_fail_later(contents).ok_or_else(|| ErrorKind::Other.into())
            }
            Resolved::Inside(_, Some(_)) => Err(ErrorKind::IsADirectory.into()),
            Resolved::Inside(_, None) => Err(ErrorKind::NotFound.into()),
        }
    }

    fn find(&self, path: &Path) -> Found {
        match self.resolve(path, false) {
            Resolved::Outside(real) => Disk.find(&real),
            Resolved::Inside(_, node) => node.map_or(Found::Nothing, kind_of),
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        match self.resolve(path, true) {
            Resolved::Outside(real) => Disk.is_folder(&real),
            Resolved::Inside(_, node) => node.map(kind_of) == Some(Found::Folder),
        }
    }

    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        let children = match self.resolve(folder, true) {
            Resolved::Outside(_) => return Disk.walk(folder, depth),
            Resolved::Inside(_, node) => node.and_then(|node| self.children(node)),
        };
        let mut found = Vec::new();
        for (name, node) in children.into_iter().flatten().filter(|(name, _)| !is_hidden(name)) {
            let (path, kind) = (folder.join(name), kind_of(node));
            found.push((path.clone(), Ok(kind)));
            if kind == Found::Folder && depth > 1 {
                found.extend(self.walk(&path, depth - 1));
            }
        }
        found
    }

    fn identity(&self, path: &Path) -> PathBuf {
        let (Resolved::Inside(real, _) | Resolved::Outside(real)) = self.resolve(path, true);
        real
    }

    fn name(&self, path: &Path) -> String {
        format!("{}:{}", self.name, name_of(path))
    }

    fn is_versioned(&self, path: &Path) -> bool {
        matches!(self.resolve(path, true), Resolved::Inside(..))
    }
}
