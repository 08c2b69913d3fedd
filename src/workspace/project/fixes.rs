//! Works out, in memory, what a cluster's files are once every fix is made.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::diagnostic::Edit;
use crate::input::installer::state;
use crate::workspace::{Files, Found, LoadedCluster, Workspace};
use crate::yaml::{self, limits};

/// One fix can bring another mistake to light, as a misspelt key does for its value.
const MOST_PASSES: usize = 32;

pub struct Rewrite {
    /// The name by which findings call the file.
    pub name: String,
    /// The path of the file itself, with any link followed.
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    pub fixes: usize,
}

/// The files as they are after the rewrites so far.
struct Patched<'a> {
    files: &'a dyn Files,
    rewrites: IndexMap<PathBuf, Rewrite>,
}

impl Files for Patched<'_> {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.rewrites.get(&self.identity(path)) {
            Some(rewrite) => Ok(rewrite.new.clone()),
            None => self.files.read(path, limit),
        }
    }

    fn find(&self, path: &Path) -> Found {
        self.files.find(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.files.is_folder(path)
    }

    fn walk(&self, folder: &Path, depth: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        self.files.walk(folder, depth)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.files.identity(path)
    }
}

impl Patched<'_> {
    /// Says whether the file has changed. The installer's state and streams never do.
    fn apply(&mut self, path: &Path, edits: &[Edit]) -> bool {
        if edits.is_empty() || self.is_stream(path) || path.ends_with(state::FILE_NAME) {
            return false;
        }
        let Ok(old) = self.read(path, limits::CONFIG_BYTES) else { return false };
        let (new, fixes) = yaml::splice(&old, edits);
        if fixes == 0 {
            return false;
        }
        let (name, path) = (self.name(path), self.identity(path));
        let first = Rewrite { name, path: path.clone(), old, new: Vec::new(), fixes: 0 };
        let rewrite = self.rewrites.entry(path).or_insert(first);
        rewrite.new = new;
        rewrite.fixes += fixes;
        true
    }
}

/// The edits that one cluster's findings ask for in one of its files.
struct Proposal {
    /// The path by which the cluster reads the file.
    path: PathBuf,
    edits: Vec<Edit>,
    /// The line and column of each value that it takes from the file, if its layers may override
    /// the others.
    positions_read: Option<HashSet<(u32, u32)>>,
}

impl Proposal {
    /// A value that is wrong for one cluster, such as the name of a zone, may be right for another.
    /// A cluster that overrides the value has no say.
    fn objects_to(&self, edit: &Edit) -> bool {
        let position = (edit.line, edit.column);
        !self.edits.contains(edit)
            && self.positions_read.as_ref().is_none_or(|read| read.contains(&position))
    }
}

/// A proposal for every file that a cluster reads, by the file's identity.
type Proposals = IndexMap<PathBuf, Proposal>;

/// The proposals of all clusters for each file, by its identity.
fn by_file(clusters: &[Proposals]) -> IndexMap<&PathBuf, Vec<&Proposal>> {
    let mut files: IndexMap<_, Vec<_>> = IndexMap::new();
    for (identity, proposal) in clusters.iter().flatten() {
        files.entry(identity).or_default().push(proposal);
    }
    files
}

/// The edits of one file to which no cluster objects.
fn agreed(proposals: &[&Proposal]) -> Vec<Edit> {
    let mut seen = HashSet::new();
    let edits = proposals.iter().flat_map(|proposal| &proposal.edits);
    edits
        .filter(|edit| seen.insert((edit.line, edit.column, &edit.replacement)))
        .filter(|edit| !proposals.iter().any(|proposal| proposal.objects_to(edit)))
        .cloned()
        .collect()
}

impl Workspace<'_> {
    /// Each file that a fix changes, once, however many of the inputs use it.
    pub fn fixes(&self, inputs: &[PathBuf]) -> Vec<Rewrite> {
        let mut patched = Patched { files: self.files, rewrites: IndexMap::new() };
        // A workspace caches context files, and this one must not keep them as they were.
        let workspace = Workspace::new(self.files, self.choices.clone());
        let mut loaded = Vec::from_iter(inputs.iter().map(|input| workspace.cluster(input)));
        workspace.drop_parents(&mut loaded);
        let inputs = Vec::from_iter(loaded.iter().map(|cluster| cluster.input.clone()));
        let mut clusters =
            Vec::from_iter(loaded.into_iter().map(|cluster| workspace.proposals(&cluster)));
        for _ in 0..MOST_PASSES {
            let mut changed = HashSet::new();
            for (identity, proposals) in by_file(&clusters) {
                if let Some(first) = proposals.first()
                    && patched.apply(&first.path, &agreed(&proposals))
                {
                    changed.insert(identity.clone());
                }
            }
            if changed.is_empty() {
                break;
            }
            let workspace = Workspace::new(&patched, self.choices.clone());
            for (input, proposals) in inputs.iter().zip(&mut clusters) {
                if proposals.keys().any(|identity| changed.contains(identity)) {
                    *proposals = workspace.proposals(&workspace.cluster(input));
                }
            }
        }
        patched.rewrites.into_values().collect()
    }

    fn proposals(&self, cluster: &LoadedCluster) -> Proposals {
        let diagnostics = cluster.diagnostics();
        let proposal = |path: &PathBuf| {
            let name = self.files.name(path);
            let in_file = diagnostics.iter().filter(|found| found.location.file == name);
            let edits = in_file.flat_map(|found| found.fix.clone()).collect();
            let may_override = cluster.settings.is_layered() && cluster.draft().is_some();
            // A context is read whole, and its places are not among the cluster's own.
            let is_context = cluster.settings.context.iter().any(|(context, _)| context == path);
            let positions_read = (may_override && !is_context)
                .then(|| cluster.report.sources.positions_read_in(&name));
            (self.files.identity(path), Proposal { path: path.clone(), edits, positions_read })
        };
        cluster.input_files().map(proposal).collect()
    }
}
