//! Reads saved output: files, and folders such as a must-gather.

use std::path::{Path, PathBuf};

use crate::cluster::{Part, RunningCluster};
use crate::diagnostic::{Code, Diagnostic, Policy, Problem, Report};
use crate::input::saved::{self, Copies, Fingerprint, Flaw};
use crate::workspace::review::sides::is_data;
use crate::workspace::{Found, Workspace, files, parallel};
use crate::yaml::limits::DUMP_BYTES;

/// A must-gather keeps its objects in these, and gigabytes of logs beside them.
const CLUSTER_SCOPED: &str = "cluster-scoped-resources";
const NAMESPACED: &str = "namespaces";

/// The kinds that every namespace has, and the namespaces in which each matters.
const ONLY_IN: [(&str, &[&str]); 2] =
    [("configmaps", &["kube-system", "openshift-config"]), ("routes", &["openshift-console"])];

struct Listed {
    path: PathBuf,
    standing: Standing,
}

/// Why a file is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// The user named it, or a must-gather has it in its place.
    Output,
    /// It is JSON or YAML in a folder that the user named.
    Data,
    /// It is any other file in such a folder, and must hold no objects.
    Other,
    /// It is a link to a folder, which is not followed.
    LinkedFolder,
}

#[derive(Default)]
struct SavedFile {
    parts: Vec<Part>,
    fingerprints: Vec<Fingerprint>,
}

fn skipped(standing: Standing) -> Problem {
    let (message, help) = match standing {
        Standing::LinkedFolder => (
            "this link to a folder is not followed, and may hold objects of the cluster",
            "give that folder by name, and move the link out of this one",
        ),
        Standing::Other => (
            "this file holds objects, and only JSON and YAML files of a folder are read",
            "end its name in `.json` or `.yaml`; or, if it is an old copy, move it out of the folder",
        ),
        Standing::Output | Standing::Data => (
            "this file could not be read, and may hold objects of the cluster",
            "save it again, or move it out of the folder; give it by name to see what is wrong",
        ),
    };
    Problem::new(Code::SkippedFile, message, help)
}

impl Workspace<'_> {
    /// Returns `None` if any file could not be read, since it may have held anything.
    pub(crate) fn read_saved(
        &self,
        paths: &[PathBuf],
        report: &mut Report,
    ) -> Option<RunningCluster> {
        let mut listed = Vec::new();
        for path in paths {
            if self.files.is_folder(path) {
                self.list_saved(path, &self.files.identity(path), &mut listed);
            } else {
                listed.push(Listed { path: path.clone(), standing: Standing::Output });
            }
        }
        let names = Vec::from_iter(listed.iter().map(|file| self.files.name(&file.path)));
        let outcomes =
            parallel::map(listed, parallel::MANY_FILES, |file| self.read_saved_file(&file));
        let (mut cluster, mut copies, mut is_whole) =
            (RunningCluster::default(), Copies::default(), true);
        for (name, outcome) in names.iter().zip(outcomes) {
            match outcome {
                Ok(SavedFile { parts, fingerprints }) => {
                    let mut fingerprints = fingerprints.into_iter();
                    if let Err(problem) =
                        fingerprints.try_for_each(|object| copies.add(object, name))
                    {
                        report.push_for_file(name, problem);
                        is_whole = false;
                    }
                    cluster.extend(parts);
                }
                Err(findings) => {
                    report.include(findings);
                    is_whole = false;
                }
            }
        }
        is_whole.then_some(cluster)
    }

    /// The file has a report of its own, so that its text is kept only while it is read.
    fn read_saved_file(&self, file: &Listed) -> Result<SavedFile, Vec<Diagnostic>> {
        let (mut report, mut read, mut wrong_type) =
            (Report::default(), SavedFile::default(), None);
        let source = match file.standing {
            Standing::LinkedFolder => None,
            _ => files::read(self.files, &file.path, DUMP_BYTES, None, &mut report),
        };
        if file.standing == Standing::Other
            && source.is_none_or(|source| !saved::starts_like_output(&report.sources.text(source)))
        {
            return Ok(read);
        }
        let mut keep = |object| {
            let fingerprint = Fingerprint::of(&object);
            match Part::read(object) {
                Ok(Some(part)) => {
                    read.parts.push(part);
                    read.fingerprints.push(fingerprint);
                }
                Ok(None) => {}
                Err(problem) => wrong_type = Some(problem),
            }
        };
        let outcome = source.and_then(|source| saved::read(source, &mut report, &mut keep));
        let problem = match (outcome, file.standing) {
            (_, Standing::Other) if read.parts.is_empty() => return Ok(read),
            (Some(_), Standing::Output | Standing::Data) if wrong_type.is_some() => wrong_type,
            (Some(Ok(())), Standing::Output | Standing::Data)
            | (Some(Err(Flaw::OtherData)), Standing::Data) => return Ok(read),
            (Some(Err(flaw)), Standing::Output | Standing::Data) => Some(flaw.problem()),
            (None, Standing::Output) => None,
            // The file may be of any kind, so none of its text is shown.
            (_, standing) => {
                report = Report::default();
                Some(skipped(standing))
            }
        };
        if let Some(problem) = problem {
            report.push_for_file(&self.files.name(&file.path), problem);
        }
        Err(report.diagnostics(&Policy::default()))
    }

    /// Whether a folder is itself the top of a must-gather's objects.
    pub(super) fn is_must_gather(&self, folder: &Path) -> bool {
        [CLUSTER_SCOPED, NAMESPACED].iter().any(|name| self.has(folder, name))
    }

    /// `top` is the identity of the folder that the user named.
    fn list_saved(&self, folder: &Path, top: &Path, listed: &mut Vec<Listed>) {
        let is_must_gather = self.is_must_gather(folder);
        for (path, found) in self.files.walk(folder, 1) {
            match found {
                Ok(Found::Folder) if path.ends_with(CLUSTER_SCOPED) => {
                    self.list_resources(&path, listed)
                }
                Ok(Found::Folder) if path.ends_with(NAMESPACED) => {
                    self.files
                        .walk(&path, 1)
                        .iter()
                        .for_each(|(namespace, _)| self.list_resources(namespace, listed));
                }
                Ok(Found::Folder) if !is_must_gather => self.list_saved(&path, top, listed),
                Ok(Found::File | Found::Link) if is_data(&path) => {
                    listed.push(Listed { path, standing: Standing::Data })
                }
                Ok(Found::Link) if self.files.is_folder(&path) => {
                    let holds_objects = !is_must_gather
                        || [CLUSTER_SCOPED, NAMESPACED].iter().any(|name| path.ends_with(name));
                    if holds_objects && !self.files.identity(&path).starts_with(top) {
                        listed.push(Listed { path, standing: Standing::LinkedFolder });
                    }
                }
                Ok(Found::File | Found::Link)
                    if !is_must_gather && !self.is_log_or_stream(&path) =>
                {
                    listed.push(Listed { path, standing: Standing::Other })
                }
                Err(_) => listed.push(Listed { path, standing: Standing::Output }),
                _ => {}
            }
        }
    }

    /// A log may be large, and a stream may never end.
    fn is_log_or_stream(&self, path: &Path) -> bool {
        path.extension().is_some_and(|ending| ending == "log") || self.files.is_stream(path)
    }

    /// Below the folder are API groups; and in each, a file or a folder of files for each resource.
    fn list_resources(&self, folder: &Path, listed: &mut Vec<Listed>) {
        let is_wanted = |path: &Path| {
            let name = path.file_stem().unwrap_or_default();
            saved::KINDS.iter().any(|(_, resource)| name == *resource)
                && ONLY_IN.iter().all(|(resource, namespaces)| {
                    name != *resource
                        || namespaces.iter().any(|namespace| folder.ends_with(namespace))
                })
        };
        let mut groups = self.files.walk(folder, 1);
        groups.retain(|(path, found)| {
            matches!(found, Ok(Found::Folder) | Err(_)) && !path.ends_with("pods")
        });
        for (path, found) in groups.iter().flat_map(|(group, _)| self.files.walk(group, 1)) {
            let files = match found {
                Ok(_) if !is_wanted(&path) => continue,
                Ok(Found::Folder) => self.files.walk(&path, 1),
                _ => vec![(path, found)],
            };
            for (path, found) in files {
                // Reading a path that could not be listed reports why.
                if found.is_err() || is_data(&path) && !matches!(found, Ok(Found::Other)) {
                    listed.push(Listed { path, standing: Standing::Output });
                }
            }
        }
    }
}
