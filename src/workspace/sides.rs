//! Gathers the objects on each side of a comparison. Files that are the same are never parsed.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::target::CONFIG_NAME;
use super::{Found, Workspace, files, parallel};
use crate::diagnostic::Report;
use crate::input::{objects, project, state};
use crate::model::layout::{self, FOLDERS};
use crate::render::Manifest;

pub fn objects_of(manifests: Vec<Manifest>) -> Vec<Value> {
    let parse = |it: Manifest| objects::parse(&it.contents);
    parallel::map(manifests, parallel::MANY_FILES, parse).into_iter().flatten().collect()
}

/// The objects of two sets of manifests, less the files that both have alike.
pub fn without_twins(mut old: Vec<Manifest>, mut new: Vec<Manifest>) -> (Vec<Value>, Vec<Value>) {
    let before: HashSet<&str> = old.iter().map(|it| it.contents.as_str()).collect();
    let twins: HashSet<String> = new
        .iter()
        .map(|it| &it.contents)
        .filter(|it| before.contains(it.as_str()))
        .cloned()
        .collect();
    old.retain(|it| !twins.contains(&it.contents));
    new.retain(|it| !twins.contains(&it.contents));
    (objects_of(old), objects_of(new))
}

impl Workspace<'_> {
    /// Whether the other side of a comparison is a config rather than manifests.
    pub(super) fn is_config(&self, path: &Path) -> bool {
        let has = |names: &[&str]| {
            names.iter().any(|it| self.files.find(&path.join(it)) != Found::Nothing)
        };
        !self.files.is_folder(path)
            || has(&[CONFIG_NAME, project::FILE_NAME, state::FILE_NAME]) && !has(&FOLDERS)
    }

    /// The objects of an output folder and of the manifests, less the files that are already right.
    /// Of other files, those that `may_be_stale` are read, and their objects kept if `is_stale`.
    pub(super) fn differing(
        &self,
        folder: &Path,
        manifests: Vec<Manifest>,
        may_be_stale: impl Fn(&str) -> bool,
        is_stale: impl Fn(&Value) -> bool,
        report: &mut Report,
    ) -> Option<(Vec<Value>, Vec<Value>)> {
        let wanted: HashSet<String> = manifests.iter().map(|it| it.path.clone()).collect();
        let is_wrong = |it: Manifest| {
            let found = self.output_file(&folder.join(&it.path));
            (!found.is_ok_and(|found| found == it.contents.as_bytes())).then_some(it)
        };
        let wrong: Vec<Manifest> = parallel::map(manifests, parallel::MANY_FILES, is_wrong)
            .into_iter()
            .flatten()
            .collect();
        let mut old = Vec::new();
        for path in wrong.iter().map(|it| folder.join(&it.path)) {
            if self.files.find(&path) == Found::File {
                old.extend(self.objects(&path, report)?);
            }
        }
        let present = FOLDERS.iter().flat_map(|inner| self.names_in(folder, inner));
        for path in
            present.filter(|it| !wanted.contains(it) && layout::is_ours(it) && may_be_stale(it))
        {
            old.extend(
                self.objects(&folder.join(&path), report)?.into_iter().filter(|it| is_stale(it)),
            );
        }
        Some((old, objects_of(wrong)))
    }

    /// The objects in a folder and those below it. Only a file with a name of ours must parse.
    pub(super) fn objects_below(&self, root: &Path, report: &mut Report) -> Option<Vec<Value>> {
        let mut objects = Vec::new();
        for (path, found) in self.files.walk(root, usize::MAX) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_data = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
            match found {
                Err(error) => {
                    files::report_failure(&self.files.name(&path), &error, 0, None, report);
                    return None;
                }
                Ok(Found::Folder) => {}
                Ok(_) if layout::is_our_name(&name) => objects.extend(self.objects(&path, report)?),
                Ok(Found::File | Found::Link) if is_data => {
                    objects.extend(self.objects(&path, &mut Report::default()).unwrap_or_default());
                }
                Ok(_) => {}
            }
        }
        Some(objects)
    }
}
