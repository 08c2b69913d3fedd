//! Gathers the manifests on disk for a comparison. Nothing that could hide a difference is passed
//! over in silence.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Cluster, Found, Workspace, configs, files, parallel};
use crate::diagnostic::{Code, Policy, Problem, Report, words};
use crate::diff::{self, Object};
use crate::input::objects;
use crate::model::Kind;
use crate::model::layout::{self, FOLDERS};
use crate::model::lock::Lock;
use crate::render::{self, Pending};
use crate::yaml::{self, limits::DUMP_BYTES};

/// The objects of an output folder and of a plan, less the files that are already right.
pub(super) struct Differing {
    pub old: Vec<Object>,
    pub new: Vec<Object>,
    pub notes: Vec<String>,
}

pub(super) fn is_data(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["yaml", "yml", "json"].iter().any(|ending| it == *ending))
}

fn passed_over(paths: &[String], why: &str) -> Option<String> {
    (!paths.is_empty()).then(|| format!("Not compared, {why}: {}.", words::some_of(paths, 3)))
}

impl Workspace<'_> {
    pub(super) fn differing(
        &self,
        cluster: &Cluster,
        lock: Option<&Lock>,
        report: &mut Report,
    ) -> Option<Differing> {
        let (plan, folder) = (cluster.plan()?, &cluster.settings.output);
        let pending = render::manifests(plan, &plan.sets);
        let wanted: HashSet<String> = pending.iter().map(|it| it.path.clone()).collect();
        for inner in FOLDERS.iter().filter(|it| wanted.iter().any(|path| path.starts_with(**it))) {
            self.refuse_odd(&folder.join(inner), Found::Folder, report);
        }

        let if_wrong = |it: Pending<'_>| {
            let object = configs::object(&it);
            let found = self.output_file(&folder.join(&it.path));
            (!found.is_ok_and(|found| found == yaml::to_string(&object.value).as_bytes()))
                .then_some((it.path, object))
        };
        let wrong = parallel::map(pending, parallel::MANY_FILES, if_wrong).into_iter().flatten();
        let (paths, new): (Vec<String>, Vec<Object>) = wrong.unzip();
        let mut old = Vec::new();
        for path in paths
            .iter()
            .map(|it| folder.join(it))
            .filter(|it| self.files.find(it) != Found::Nothing)
        {
            old.extend(self.manifests_in(&path, report).into_iter().flatten());
        }

        // Without a lock, as when it was not committed, any object of our kinds may be a stale one.
        let is_installers = cluster.output_state.is_some();
        let (sets, mut unlisted) = (cluster.managed_sets(), Vec::new());
        let present = FOLDERS.iter().flat_map(|inner| self.names_in(folder, inner));
        for path in present.filter(|it| !wanted.contains(it) && is_data(Path::new(it))) {
            let mut read = || self.manifests_in(&folder.join(&path), report).into_iter().flatten();
            match lock.map(|lock| lock.set_of(&path)) {
                Some(Some(set)) if sets.contains(&set) => old.extend(read()),
                Some(Some(_)) => {}
                _ if is_installers => {}
                None if layout::is_ours(&path) => {
                    old.extend(
                        read().filter(|(_, it)| {
                            diff::is_covered(it, &plan.infra_id, plan, &plan.sets)
                        }),
                    );
                }
                _ => unlisted.push(path),
            }
        }

        let is_empty = old.is_empty() && new.len() == wanted.len() && !new.is_empty();
        let empty = is_empty.then(|| "The output folder holds none of these manifests.".to_owned());
        let notes = empty
            .into_iter()
            .chain(passed_over(&unlisted, "since capvgen did not write them"))
            .collect();
        Some(Differing { old: self.each_once(old, report)?, new, notes })
    }

    /// The objects of our kinds in a folder and those below it.
    pub(super) fn objects_below(
        &self,
        root: &Path,
        notes: &mut Vec<String>,
        report: &mut Report,
    ) -> Option<Vec<Object>> {
        let (mut found, mut unparsed) = (Vec::new(), Vec::new());
        for (path, kind) in self.files.walk(root, usize::MAX) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_input =
                path.parent() == Some(root) && !layout::is_our_name(&name) && self.is_cluster(root);
            match kind {
                Err(error) => {
                    files::report_failure(&self.files.name(&path), &error, 0, None, report)
                }
                Ok(Found::Link) if self.files.is_folder(&path) => {
                    _ = self.refuse_odd(&path, Found::Folder, report)
                }
                Ok(Found::Folder) => {}
                _ if !is_data(&path) || is_input => {}
                Ok(Found::File) if !layout::is_our_name(&name) => match self
                    .manifests_in(&path, &mut Report::default())
                {
                    Some(objects) if objects.is_empty() => {}
                    Some(_) => found.extend(self.manifests_in(&path, report).into_iter().flatten()),
                    None => unparsed.push(self.files.name(&path)),
                },
                Ok(_) => found.extend(self.manifests_in(&path, report).into_iter().flatten()),
            }
        }
        notes.extend(passed_over(&unparsed, "since they could not be read as YAML"));
        found.retain(|(_, it)| {
            objects::kind_of(&it.value)
                .is_some_and(|kind| kind != Kind::Kustomization || it.is_gitops)
        });
        self.each_once(found, report)
    }

    /// Says whether it is a link, a device or the like.
    fn refuse_odd(&self, path: &Path, wanted: Found, report: &mut Report) -> bool {
        let what = match self.files.find(path) {
            found if found == wanted || found == Found::Nothing => return false,
            Found::Link => "a link, and so is not followed",
            // The manifests then show as missing.
            _ if wanted == Found::Folder => return false,
            _ => "not a plain file",
        };
        let problem = Problem::new(
            Code::NotComparable,
            format!("this is {what}"),
            "put the real one in its place",
        );
        report.push_for_file(&self.files.name(path), problem);
        true
    }

    /// Its objects that have a kind, each with the file.
    fn manifests_in(&self, path: &Path, report: &mut Report) -> Option<Vec<(PathBuf, Object)>> {
        if self.refuse_odd(path, Found::File, report) {
            return None;
        }
        let values = objects::read_manifests(
            files::read(self.files, path, DUMP_BYTES, None, report)?,
            report,
        )?;
        let is_in_gitops = path.parent().is_some_and(|it| it.ends_with(layout::GITOPS_FOLDER));
        let is_named =
            path.file_name().is_some_and(|it| layout::is_our_name(&it.to_string_lossy()));
        let object = |value: serde_json::Value| {
            let is_gitops = is_in_gitops || objects::is_of_gitops(&value);
            (path.to_owned(), Object { value, is_gitops })
        };
        Some(
            values
                .into_iter()
                .filter(|it| is_named || objects::kind_of(it).is_some())
                .map(object)
                .collect(),
        )
    }

    /// `None` if the report has an error, as it has if an object occurs twice.
    fn each_once(&self, found: Vec<(PathBuf, Object)>, report: &mut Report) -> Option<Vec<Object>> {
        let named =
            Vec::from_iter(found.iter().filter(|(_, it)| !objects::name_of(&it.value).is_empty()));
        for (again, first) in diff::repeated(named.iter().map(|it| &it.1)) {
            let Some(((path, object), (other, _))) = named.get(again).zip(named.get(first)) else {
                continue;
            };
            let kind = objects::kind_of(&object.value).map_or("object", Kind::name);
            let message =
                format!("a {kind} here occurs twice: `{}` has it too", self.files.name(other));
            report.push_for_file(
                &self.files.name(path),
                Problem::new(Code::NotComparable, message, "remove one"),
            );
        }
        (!report.has_errors(&Policy::default()))
            .then(|| found.into_iter().map(|(_, it)| it).collect())
    }
}
