//! Finds every cluster in or below a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::target::{CONFIG_NAME, Target};
use crate::input::installer::state;
use crate::input::project;
use crate::workspace::{Found, Workspace};

/// A folder with any of these files is a cluster.
const CLUSTER_FILES: [&str; 3] = [CONFIG_NAME, project::FILE_NAME, state::FILE_NAME];

/// Whether a file of this name makes its folder a cluster.
pub fn marks_cluster(file: &Path) -> bool {
    CLUSTER_FILES.iter().any(|name| file.ends_with(name))
}

impl Workspace<'_> {
    /// The inputs that these paths stand for. A folder without a cluster stays, to be reported.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let inputs_at = |path: &PathBuf| {
            let mut found = Vec::new();
            if self.choices.recursive && self.files.is_folder(path) {
                self.search(path, &mut HashSet::from([self.files.identity(path)]), &mut found);
            }
            if found.is_empty() { vec![path.clone()] } else { self.without_shared_configs(found) }
        };
        paths.iter().flat_map(inputs_at).collect()
    }

    /// Whether there is a file at the path, or a folder with a cluster of its own.
    pub(crate) fn is_cluster(&self, path: &Path) -> bool {
        if self.files.is_folder(path) {
            CLUSTER_FILES.iter().any(|name| self.has(path, name))
        } else {
            self.files.find(path) != Found::Nothing
        }
    }

    pub(crate) fn has(&self, folder: &Path, name: &str) -> bool {
        self.files.find(&folder.join(name)) != Found::Nothing
    }

    /// Adds the clusters in and below a folder. One that cannot be listed counts as a cluster, so that it is reported.
    fn search(&self, folder: &Path, visited: &mut HashSet<PathBuf>, found: &mut Vec<PathBuf>) {
        let entries = self.files.walk(folder, 1);
        let is_reported = |path: &Path| marks_cluster(path) || path.ends_with("install-config.yml");
        // The state's name starts with a dot, so it is not among the entries.
        if entries.iter().any(|(path, kind)| kind.is_err() || is_reported(path))
            || self.has(folder, state::FILE_NAME)
        {
            found.push(folder.to_owned());
        }
        for (path, kind) in entries {
            let is_new = match kind {
                Ok(Found::Folder) => true,
                Ok(Found::Link) => {
                    self.files.is_folder(&path) && visited.insert(self.files.identity(&path))
                }
                _ => false,
            };
            if is_new {
                self.search(&path, visited, found);
            }
        }
    }

    /// A folder with only a config is no cluster if a project file elsewhere names that config.
    fn without_shared_configs(&self, mut found: Vec<PathBuf>) -> Vec<PathBuf> {
        let (projects, bare): (Vec<_>, Vec<_>) =
            found.iter().partition(|folder| self.has(folder, project::FILE_NAME));
        if bare.is_empty() {
            return found;
        }
        let named = projects.into_iter().filter_map(|folder| {
            let target = Target::of(self.files, folder);
            let settings = Settings::new(self, &target, &mut Default::default());
            Some(self.files.identity(&settings.config?.0))
        });
        let named: HashSet<PathBuf> = named.collect();
        found.retain(|folder| {
            self.has(folder, project::FILE_NAME)
                || !named.contains(&self.files.identity(&folder.join(CONFIG_NAME)))
        });
        found
    }
}
