//! Gathers the manifests on disk for a comparison. Nothing that could hide a difference is passed
//! over in silence.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::cluster::{Key, Member};
use crate::diagnostic::{Code, Policy, Problem, Report};
use crate::diff::Note;
use crate::input::saved::{self, Manifest};
use crate::model::layout::{self, FOLDERS};
use crate::model::lock::Lock;
use crate::model::{Kind, Role, Set, names};
use crate::plan::{Plan, Pool};
use crate::render::{self, Pending};
use crate::workspace::{Found, LoadedCluster, Workspace, files, parallel};
use crate::yaml::{self, limits::DUMP_BYTES};

/// The objects of an output folder and of a plan, less the files that are already right.
pub(crate) struct Differing {
    pub old: Vec<Member>,
    pub new: Vec<Member>,
    pub notes: Vec<Note>,
}

pub(crate) fn is_data(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["yaml", "yml", "json"].iter().any(|ending| own == *ending))
}

pub(crate) fn manifest_of(pending: &Pending<'_>) -> Manifest {
    Manifest::new(pending.object(), pending.set == Set::Gitops)
}

/// Whether the included sets are meant to hold objects like this one, among all that a folder may hold.
pub(crate) fn is_covered(manifest: &Manifest, plan: &Plan, included: &BTreeSet<Set>) -> bool {
    let Some(kind) = manifest.header.kind() else { return false };
    let metadata = &manifest.header.metadata;
    let name = metadata.name.as_str();
    let sets: &[Set] = match kind {
        _ if manifest.is_gitops && kind.sets().contains(&Set::Gitops) => &[Set::Gitops],
        Kind::Machine | Kind::MachineSet => &[Set::MachineApi],
        Kind::Kustomization => &[],
        Kind::Secret if !names::is_credentials(name) => &[],
        Kind::Namespace if ![names::CLUSTER_API_NAMESPACE, plan.namespace()].contains(&name) => &[],
        Kind::VSphereMachine | Kind::ClusterApiMachine => match plan.compute.first() {
            _ if metadata.label(names::CONTROL_PLANE_LABEL).is_some() => &[Set::Machines],
            Some(workers) if names::pool_of(name, &plan.infra_id) == Some(&workers.name) => {
                workers.cluster_api_sets
            }
            _ => kind.sets(),
        },
        _ => kind.sets(),
    };
    sets.iter().any(|set| included.contains(set))
}

/// Whether an included set has manifests of this pool, without which no edit of it can be seen.
pub(crate) fn is_written(plan: &Plan, pool: &Pool) -> bool {
    let is_managed = |name: &str| plan.manages(&pool.name, name);
    let has_managed = if pool.is_made_by_sets() {
        pool.machine_sets.iter().any(|set| is_managed(&set.name))
    } else {
        pool.machines.iter().any(|machine| is_managed(&machine.name))
    };
    let is_in_gitops =
        plan.sets.contains(&Set::Gitops) && pool.role == Role::Compute && has_managed;
    pool.cluster_api_set(&plan.sets).is_some()
        || !pool.is_made_by_user() && (is_in_gitops || plan.sets.contains(&Set::MachineApi))
}

impl Workspace<'_> {
    pub(crate) fn differing(
        &self,
        cluster: &LoadedCluster,
        lock: Option<&Lock>,
        report: &mut Report,
    ) -> Option<Differing> {
        let (plan, folder) = (cluster.plan()?, &cluster.settings.output);
        let pending = render::manifests(plan, &plan.sets);
        let wanted: HashSet<String> = pending.iter().map(|file| file.path.clone()).collect();
        for inner in
            FOLDERS.iter().filter(|inner| wanted.iter().any(|path| path.starts_with(**inner)))
        {
            self.refuse_odd(&folder.join(inner), Found::Folder, report);
        }

        let if_wrong = |file: Pending<'_>| {
            let (path, json) = (folder.join(&file.path), file.object());
            if self.output_file(&path).is_ok_and(|found| found == yaml::to_string(&json).as_bytes())
            {
                return None;
            }
            Some(Box::new((
                path,
                Member::of_manifest(Manifest::new(json, file.set == Set::Gitops)),
            )))
        };
        let wrong = parallel::map(pending, parallel::MANY_FILES, if_wrong).into_iter().flatten();
        let (paths, new): (Vec<PathBuf>, Vec<Member>) = wrong.map(|boxed| *boxed).unzip();
        let (mut old, mut seen) = (Vec::new(), HashMap::new());
        let mut read = |path: &Path, is_wanted: &dyn Fn(&Manifest) -> bool| {
            for manifest in self.manifests_in(path, report).into_iter().flatten().filter(is_wanted)
            {
                self.refuse_repeat(&manifest, path, &mut seen, report);
                old.push(Member::of_manifest(manifest));
            }
        };
        for path in paths.iter().filter(|path| self.files.find(path) != Found::Nothing) {
            read(path, &|_| true);
        }

        let (sets, mut unlisted) = (cluster.managed_sets(), Vec::new());
        let present = FOLDERS.iter().flat_map(|inner| self.names_in(folder, inner));
        for path in present.filter(|path| !wanted.contains(path) && is_data(Path::new(path))) {
            match lock.map(|lock| lock.set_of(&path)) {
                Some(Some(set)) if sets.contains(&set) => read(&folder.join(path), &|_| true),
                Some(Some(_)) => {}
                // The installer's folder has many files of its own.
                _ if cluster.output_state.is_some() => {}
                // Without a lock, as when it was not committed, any object of our kinds may be stale.
                None if layout::is_ours(&path) => {
                    read(&folder.join(path), &|manifest| is_covered(manifest, plan, &plan.sets))
                }
                _ => unlisted.push(path),
            }
        }

        let mut notes = Vec::new();
        if old.is_empty() && new.len() == wanted.len() && !new.is_empty() {
            notes.push(Note::NoManifests);
        }
        notes.extend((!unlisted.is_empty()).then_some(Note::NotOurs(unlisted)));
        (!report.has_errors(&Policy::default())).then_some(Differing { old, new, notes })
    }

    /// The objects of our kinds in a folder and those below it. Returns `None` on any error.
    pub(crate) fn objects_below(
        &self,
        root: &Path,
        notes: &mut Vec<Note>,
        report: &mut Report,
    ) -> Option<Vec<Manifest>> {
        let (mut all, mut seen, mut unparsed) = (Vec::new(), HashMap::new(), Vec::new());
        for (path, found) in self.files.walk(root, usize::MAX) {
            let has_our_name =
                layout::is_our_name(&path.file_name().unwrap_or_default().to_string_lossy());
            let is_input = path.parent() == Some(root) && !has_our_name && self.is_cluster(root);
            let is_read = match found {
                Err(error) => {
                    files::report_failure(&self.files.name(&path), &error, 0, None, report);
                    false
                }
                Ok(Found::Link) if self.files.is_folder(&path) => {
                    self.refuse_odd(&path, Found::Folder, report);
                    false
                }
                Ok(Found::Folder) => false,
                _ if !is_data(&path) || is_input => false,
                // A stranger's file must meet our rules only if it has objects of our kinds.
                Ok(Found::File) if !has_our_name => {
                    let tried = self.manifests_in(&path, &mut Report::default());
                    unparsed.extend(tried.is_none().then(|| self.files.name(&path)));
                    tried.is_some_and(|manifests| !manifests.is_empty())
                }
                Ok(_) => true,
            };
            if !is_read {
                continue;
            }
            for manifest in self.manifests_in(&path, report).into_iter().flatten() {
                if manifest
                    .header
                    .kind()
                    .is_some_and(|kind| kind != Kind::Kustomization || manifest.is_gitops)
                {
                    self.refuse_repeat(&manifest, &path, &mut seen, report);
                    all.push(manifest);
                }
            }
        }
        notes.extend((!unparsed.is_empty()).then_some(Note::NotYaml(unparsed)));
        (!report.has_errors(&Policy::default())).then_some(all)
    }

    /// Reports a link, a device or the like, and returns whether it is one.
    fn refuse_odd(&self, path: &Path, wanted: Found, report: &mut Report) -> bool {
        let message = match self.files.find(path) {
            found if found == wanted || found == Found::Nothing => return false,
            Found::Link => "this is a link, and so is not followed",
            // The manifests then show as missing.
            _ if wanted == Found::Folder => return false,
            _ => "this is not a plain file",
        };
        let problem = Problem::new(Code::NotComparable, message, "put the real one in its place");
        report.push_for_file(&self.files.name(path), problem);
        true
    }

    /// Every object of a file that has one of our names, and those of our kinds in any other.
    fn manifests_in(&self, path: &Path, report: &mut Report) -> Option<Vec<Manifest>> {
        if self.refuse_odd(path, Found::File, report) {
            return None;
        }
        let source = files::read(self.files, path, DUMP_BYTES, None, report)?;
        let is_in_gitops =
            path.parent().is_some_and(|folder| folder.ends_with(layout::GITOPS_FOLDER));
        let has_our_name =
            path.file_name().is_some_and(|name| layout::is_our_name(&name.to_string_lossy()));
        let objects = saved::read_manifests(source, report)?.into_iter();
        let manifests = objects.map(|json| Manifest::new(json, is_in_gitops));
        Some(
            manifests.filter(|manifest| has_our_name || manifest.header.kind().is_some()).collect(),
        )
    }

    /// Reports an object that was seen before. `seen` has the file of each.
    fn refuse_repeat(
        &self,
        manifest: &Manifest,
        path: &Path,
        seen: &mut HashMap<Key, PathBuf>,
        report: &mut Report,
    ) {
        if !manifest.header.metadata.name.is_empty()
            && let Some(other) = seen.insert(Key::of_manifest(manifest), path.to_owned())
        {
            let kind = manifest.header.kind().map_or("object", Kind::name);
            let message =
                format!("a {kind} here occurs twice: `{}` has it too", self.files.name(&other));
            report.push_for_file(
                &self.files.name(path),
                Problem::new(Code::NotComparable, message, "remove one"),
            );
        }
    }
}
