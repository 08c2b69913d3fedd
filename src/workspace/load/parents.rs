//! Follows `extends` from a project file to all its parents.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::layer_files::LayerFiles;
use crate::diagnostic::{Code, Place, Report};
use crate::input::Block;
use crate::input::project::{self, Project};
use crate::workspace::Files;

/// How many parents a cluster may have in one line.
const MOST_LEVELS: usize = 16;

pub struct Parent {
    pub path: PathBuf,
    /// This is `None` if the file is empty, or has been reported.
    pub project: Option<Block<Project>>,
}

/// The parents of a project file in the order in which they merge: each after its own parents, and
/// each once, where it is first met.
pub fn of(
    project: &Project,
    path: &Path,
    files: &dyn Files,
    layer_files: &LayerFiles,
    report: &mut Report,
) -> Vec<Parent> {
    let chain = vec![Link { path: path.to_owned(), identity: layer_files.identity(files, path) }];
    let mut search =
        Search { files, layer_files, report, chain, seen: HashSet::new(), found: Vec::new() };
    search.add_parents_of(project, path);
    search.found
}

struct Link {
    path: PathBuf,
    identity: PathBuf,
}

struct Search<'a> {
    files: &'a dyn Files,
    layer_files: &'a LayerFiles,
    report: &'a mut Report,
    /// The files from the cluster's own to the one whose parents are being added.
    chain: Vec<Link>,
    seen: HashSet<PathBuf>,
    found: Vec<Parent>,
}

impl Search<'_> {
    fn add_parents_of(&mut self, project: &Project, path: &Path) {
        for (name, place) in project.extends.placed() {
            let path = self.layer_files.shortened(self.files, &path.with_file_name("").join(name));
            let identity = self.layer_files.identity(self.files, &path);
            let closes_cycle = self.chain.iter().any(|link| link.identity == identity);
            self.chain.push(Link { path: path.clone(), identity: identity.clone() });
            if closes_cycle {
                let message = format!("`{}` would extend itself", self.files.name(&path));
                self.refuse(Code::ExtendsCycle, place, message, "remove one link of the cycle");
            } else if self.chain.len() > MOST_LEVELS + 1 {
                let message = format!("`extends` goes past the limit of {MOST_LEVELS} levels");
                let help = "list the parents side by side in one `extends`";
                self.refuse(Code::LimitExceeded, place, message, help);
            } else if self.seen.insert(identity) {
                let project = self.read(&path, place);
                if let Some(project) = &project {
                    self.refuse_keys_of_one_cluster(project);
                    self.add_parents_of(project, &path);
                }
                self.found.push(Parent { path, project });
            }
            self.chain.pop();
        }
    }

    fn read(&mut self, path: &Path, named_at: Place) -> Option<Block<Project>> {
        let error = match self.layer_files.try_read(self.files, path, self.report) {
            Ok(file) => return project::read_parent(&file?, self.report),
            Err(error) => error,
        };
        let (reason, help) = match error.kind() {
            ErrorKind::NotFound => {
                ("it does not exist".to_owned(), "give its path from the folder of this file")
            }
            ErrorKind::IsADirectory => ("it is a folder".to_owned(), "name a file in it"),
            _ => (error.to_string(), "check the file and its permissions"),
        };
        let message = format!("cannot read the parent `{}`: {reason}", self.files.name(path));
        self.refuse(Code::UnreadableFile, named_at, message, help);
        None
    }

    fn refuse_keys_of_one_cluster(&mut self, parent: &Project) {
        for (key, place) in parent.keys_of_one_cluster() {
            let message = format!("`{key}` belongs to one cluster, so a parent may not have it");
            let help = match key {
                "installConfig" => "to share a config, list it under `configBase`",
                _ => "move it to the cluster's own `capvgen.yaml`",
            };
            self.refuse(Code::KeyInParent, place, message, help);
        }
    }

    /// Reports an error, with the chain of files that led to it.
    fn refuse(&mut self, code: Code, place: Place, message: String, help: &str) {
        let names = Vec::from_iter(self.chain.iter().map(|link| self.files.name(&link.path)));
        let help = format!("{help}; the chain is {}", names.join(" -> "));
        self.report.add(code, place, message, help);
    }
}
