//! Works out, in memory, what a cluster's files are once every fix is made.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{Files, Found, Workspace, is_stdin};
use crate::diagnostic::Edit;
use crate::input::state;
use crate::yaml::{self, limits};

/// One fix can bring another mistake to light, as a misspelt key does for its value.
const MOST_PASSES: usize = 32;

pub struct Rewrite {
    /// What findings call the file.
    pub name: String,
    /// With any link followed.
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    pub fixes: usize,
}

/// The files, with the rewrites so far.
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
    /// The installer's state and streams are never touched.
    fn apply(&mut self, path: &Path, edits: &[Edit]) {
        let whole = self.identity(path);
        let is_ours = !is_stdin(path)
            && !path.ends_with(state::FILE_NAME)
            && self.find(&whole) == Found::File;
        let read = (is_ours && !edits.is_empty()).then(|| self.read(path, limits::CONFIG_BYTES));
        let Some(Ok(old)) = read else { return };
        let (new, fixes) = yaml::splice(&old, edits);
        if fixes > 0 {
            let blank = Rewrite {
                name: self.name(path),
                path: whole.clone(),
                old,
                new: Vec::new(),
                fixes: 0,
            };
            let rewrite = self.rewrites.entry(whole).or_insert(blank);
            (rewrite.new, rewrite.fixes) = (new, rewrite.fixes + fixes);
        }
    }
}

impl Workspace<'_> {
    /// Each file that a fix changes, once, however many of the inputs use it.
    pub fn fixes(&self, inputs: &[PathBuf]) -> Vec<Rewrite> {
        let mut patched = Patched { files: self.files, rewrites: IndexMap::new() };
        let mut pending: Vec<&PathBuf> = inputs.iter().collect();
        for _ in 0..MOST_PASSES {
            let workspace = Workspace::new(&patched, self.choices.clone());
            // By file, since several inputs may share one, and an edit must be made once.
            let mut edits: IndexMap<PathBuf, (PathBuf, Vec<Edit>)> = IndexMap::new();
            pending.retain(|input| {
                let cluster = workspace.cluster(input);
                let diagnostics = cluster.diagnostics();
                for path in cluster.input_files() {
                    let name = self.files.name(path);
                    let here = diagnostics.iter().filter(|it| it.location.file == name);
                    let entry = edits.entry(self.files.identity(path));
                    entry
                        .or_insert_with(|| (path.clone(), Vec::new()))
                        .1
                        .extend(here.flat_map(|it| it.fix.clone()));
                }
                diagnostics.iter().any(|it| !it.fix.is_empty())
            });
            edits.values().for_each(|(path, edits)| patched.apply(path, edits));
        }
        patched.rewrites.into_values().collect()
    }
}
