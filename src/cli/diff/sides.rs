//! Gathers the objects on each side of a comparison. Files that are the same are never parsed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::cli::files::{self, CONFIG_NAME};
use crate::diagnostic::{Code, Problem, Report};
use crate::input::{objects, project, state};
use crate::options::Set;
use crate::render::{self, FOLDERS, Manifest};
use crate::{limits, parallel};

/// Whether `--against` names a config rather than manifests.
pub fn is_config(path: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| path.join(name).exists());
    !path.is_dir() || has(&[CONFIG_NAME, project::FILE_NAME, state::FILE_NAME]) && !has(&FOLDERS)
}

pub fn objects_of(manifests: Vec<Manifest>) -> Vec<Value> {
    let parse = |it: Manifest| objects::parse(&it.contents, limits::DUMP_BYTES).unwrap_or_default();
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

/// The objects of an output folder and of the manifests, less the files that are already right.
/// Of other files, those that `may_be_stale` are read, and their objects kept if `is_stale`.
pub fn differing(
    folder: &Path,
    manifests: Vec<Manifest>,
    may_be_stale: impl Fn(&str) -> bool,
    is_stale: impl Fn(&Value) -> bool,
    report: &mut Report,
) -> Option<(Vec<Value>, Vec<Value>)> {
    let wanted: HashSet<String> = manifests.iter().map(|it| it.path.clone()).collect();
    let is_wrong = |it: Manifest| {
        (!fs::read(folder.join(&it.path)).is_ok_and(|found| found == it.contents.as_bytes()))
            .then_some(it)
    };
    let wrong: Vec<Manifest> =
        parallel::map(manifests, parallel::MANY_FILES, is_wrong).into_iter().flatten().collect();
    let mut old = Vec::new();
    for path in wrong.iter().map(|it| folder.join(&it.path)).filter(|path| path.is_file()) {
        old.extend(files::read_objects(&path, report)?);
    }
    let present = FOLDERS.iter().flat_map(|inner| {
        let names = children(&folder.join(inner)).unwrap_or_default().into_iter();
        names.filter_map(move |path| Some(format!("{inner}/{}", path.file_name()?.to_str()?)))
    });
    for path in
        present.filter(|path| !wanted.contains(path) && has_our_name(path) && may_be_stale(path))
    {
        old.extend(
            files::read_objects(&folder.join(&path), report)?.into_iter().filter(|it| is_stale(it)),
        );
    }
    Some((old, objects_of(wrong)))
}

/// The objects in a folder and those below it. Only a file with a name of ours must parse.
pub fn objects_below(root: &Path, report: &mut Report) -> Option<Vec<Value>> {
    let mut objects = Vec::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let paths = children(&folder).map_err(|error| {
            let problem = Problem::new(
                Code::UnreadableFile,
                format!("cannot list this folder: {error}"),
                "check its permissions",
            );
            report.push_for_file(&files::name_of(&folder), problem);
        });
        for path in paths.ok()? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_data = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
            if name.starts_with('.') {
                continue;
            } else if path.is_dir() && !path.is_symlink() {
                folders.push(path);
            } else if FOLDERS.iter().any(|inner| has_our_name(&format!("{inner}/{name}"))) {
                objects.extend(files::read_objects(&path, report)?);
            } else if is_data && path.is_file() {
                objects
                    .extend(files::read_objects(&path, &mut Report::default()).unwrap_or_default());
            }
        }
    }
    Some(objects)
}

fn has_our_name(path: &str) -> bool {
    Set::EVERY.iter().any(|set| render::may_hold(*set, path))
}

fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
