//! A cluster and its output folder: what may be written there, and what is left behind.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{io, path};

use crate::check::output::{self, Claimant};
use crate::diagnostic::{Code, Diagnostic, Policy, Problem, Report};
use crate::input::project::lock::LockFault;
use crate::model::Set;
use crate::model::lock::{self, Lock, Owner};
use crate::render::{self, Manifest};
use crate::workspace::load::settings::Settings;
use crate::workspace::load::target::Target;
use crate::workspace::{Found, LoadedCluster, Workspace, is_stdin};
use crate::yaml::limits;

/// All that the store needs to know to bring a folder up to date.
pub struct Job {
    pub folder: PathBuf,
    /// The manifests are sorted by path.
    pub manifests: Vec<Manifest>,
    /// Listed files of these sets are removed, unless they are among the manifests.
    pub sets: BTreeSet<Set>,
    /// `None` if there is no config to tell whose run this is.
    pub claimant: Option<Claimant>,
    /// The credentials that the config yields. No others may be replaced or removed.
    pub known_credentials: Vec<Manifest>,
    /// The digest of the control plane, which the lock keeps with the set `gitops`.
    pub control_plane: Option<String>,
    /// The folder is the installer's, whose own files we must never come to own.
    pub beside_installer: bool,
}

#[derive(Debug)]
pub struct LockError {
    pub path: PathBuf,
    /// A fault, or why it could not be read; `InvalidInput` if it is no plain file.
    pub cause: Result<LockFault, io::Error>,
}

/// The findings about an input's options, and the job unless they have an error.
pub struct Cleaning {
    pub diagnostics: Vec<Diagnostic>,
    pub job: Option<Job>,
}

impl LoadedCluster {
    /// The sets whose listed files are stale unless they are written again. The installer would
    /// wait for workers that were written before it came.
    pub(crate) fn managed_sets(&self) -> BTreeSet<Set> {
        self.options.sets.iter().copied().chain(self.output_state.map(|_| Set::Workers)).collect()
    }
}

impl Workspace<'_> {
    pub fn job(&self, cluster: &LoadedCluster) -> Option<Job> {
        Some(Job {
            folder: cluster.settings.output.clone(),
            manifests: cluster.manifests()?,
            sets: cluster.managed_sets(),
            claimant: self.claimant(cluster),
            known_credentials: match cluster.options.sets.contains(&Set::Credentials) {
                true => render::credentials_of_any_release(cluster.plan()?),
                false => Vec::new(),
            },
            control_plane: render::gitops::control_plane_digest(cluster.plan()?),
            beside_installer: cluster.output_state.is_some(),
        })
    }

    /// A job that writes nothing, for every set unless the caller names some. The config need not
    /// be valid: it tells only whose the folder is, and which credentials are as it yields them.
    pub fn cleaning(&self, input: &Path) -> Cleaning {
        let (target, mut report) = (Target::of(self.files, input), Report::default());
        let settings = Settings::new(self, &target, &mut report);
        // A misspelt folder must not be taken for a config in the folder above it.
        if !is_stdin(input) && self.files.find(input) == Found::Nothing {
            let problem =
                Problem::new(Code::UnreadableFile, "the input does not exist", "check the path");
            report.push_for_file(&self.files.name(input), problem);
        }
        let sets = match self.choices.include {
            Some(_) => settings.options(None, &mut report).sets,
            None => Set::every(),
        };
        let job = (!report.has_errors(&Policy::default())).then(|| {
            let cluster = (!self.files.is_stream(input))
                .then(|| self.load(&target, |settings| settings.context = None));
            let draft = cluster.as_ref().and_then(LoadedCluster::draft);
            Job {
                folder: settings.output,
                manifests: Vec::new(),
                sets,
                claimant: cluster.as_ref().and_then(|cluster| self.claimant(cluster)),
                known_credentials: draft
                    .map(render::credentials_of_any_release)
                    .unwrap_or_default(),
                control_plane: None,
                beside_installer: false,
            }
        });
        Cleaning { diagnostics: report.diagnostics(&Policy::default()), job }
    }

    fn claimant(&self, cluster: &LoadedCluster) -> Option<Claimant> {
        let is_file =
            !self.files.is_stream(&cluster.source) && !self.files.is_folder(&cluster.source);
        let [config, folder] =
            [&cluster.source, &cluster.settings.output].map(|path| self.files.identity(path));
        let config = if is_file { pathdiff::diff_paths(config, folder) } else { None };
        let config = config.map(|path| path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/"));
        let named = cluster.draft().filter(|plan| !plan.name.is_empty());
        (named.is_some() || config.is_some()).then(|| Claimant {
            owner: Owner {
                cluster: named.map(|plan| plan.domain.clone()).unwrap_or_default(),
                config,
            },
            names: named.map(|plan| (plan.name.clone(), plan.infra_id.clone())),
        })
    }

    /// An input that has the path of one of the job's manifests, and so would be lost.
    pub fn input_in_the_way(&self, cluster: &LoadedCluster, job: &Job) -> Option<PathBuf> {
        let root = self.files.identity(&cluster.settings.output);
        let is_in_the_way = |path: &&PathBuf| {
            let whole = self.files.identity(path);
            let inner = whole.strip_prefix(&root);
            inner.is_ok_and(|inner| {
                job.manifests.iter().any(|manifest| inner == Path::new(&manifest.path))
            })
        };
        cluster.input_files().find(is_in_the_way).cloned()
    }

    /// A plain file, as it was before git changed its line ends.
    pub(crate) fn output_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.files.find(path) {
            Found::File => self.files.read(path, limits::DUMP_BYTES).map(lock::without_crlf),
            Found::Nothing => Err(io::ErrorKind::NotFound.into()),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }

    /// The lock of the cluster's output folder, for a caller that only reads.
    pub(crate) fn lock(&self, cluster: &LoadedCluster) -> Result<Option<Lock>, LockError> {
        let folder = &cluster.settings.output;
        let path = folder.join(lock::FILE_NAME);
        let bytes = match self.output_file(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(LockError { path, cause: Err(error) }),
        };
        let read = |listed: &str| self.output_file(&folder.join(listed)).ok();
        let owned = |lock: Lock| match self.claimant(cluster) {
            Some(claimant) => output::lock_is_ours(&lock, &claimant, read).map(|()| lock),
            None => Ok(lock),
        };
        let lock = crate::input::project::lock::read(&bytes).and_then(owned);
        lock.map(Some).map_err(|fault| LockError { path, cause: Ok(fault) })
    }

    /// The entries of one of our folders, each by its path from the output folder.
    pub(crate) fn names_in(&self, output: &Path, folder: &str) -> Vec<String> {
        let found =
            self.files.walk(&output.join(folder), 1).into_iter().filter(|(_, found)| found.is_ok());
        found
            .filter_map(|(path, _)| Some(format!("{folder}/{}", path.file_name()?.to_str()?)))
            .collect()
    }
}
