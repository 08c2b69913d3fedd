//! The way back from saved objects to input files: a whole project, or a pool file.

use std::path::{Path, PathBuf};

use super::commands::NewProject;
use crate::cluster::RunningCluster;
use crate::diagnostic::{Code, Diagnostic, Policy, Problem, Report, Severity, Shown, words};
use crate::diff::drift;
use crate::import::{Adoption, Attempt, PoolImport, Progress};
use crate::model::{Include, Set};
use crate::workspace::load::target::Target;
use crate::workspace::memory::{Memory, Overlay};
use crate::workspace::project::editors;
use crate::workspace::{Choices, LoadedCluster, Workspace};

/// A round adds the patches, or corrects one kind of thing, and a cluster has few such kinds.
const MOST_ROUNDS: usize = 24;

/// A pool file, and what its reader should know.
pub struct NewPools {
    pub text: String,
    pub notes: Vec<String>,
}

/// The findings of a draft.
struct Findings {
    errors: Vec<Shown>,
    warnings: Vec<Shown>,
}

impl Findings {
    fn of(cluster: &LoadedCluster) -> Self {
        let shown = cluster.report.shown(&cluster.options.policy);
        let (errors, warnings) =
            shown.partition(|found| found.diagnostic.severity == Severity::Error);
        Self { errors, warnings }
    }

    fn attempt<'a>(&'a self, cluster: &'a LoadedCluster) -> Attempt<'a> {
        let (errors, warnings) = (&self.errors, &self.warnings);
        Attempt { plan: cluster.draft(), errors, warnings, sources: &cluster.report.sources }
    }
}

fn unproven() -> Problem {
    let message = "these objects have too many mistakes for files to be made and proven";
    Problem::new(Code::CannotImport, message, "import fewer MachineSets at a time")
}

impl Workspace<'_> {
    /// Returns the findings, and a project unless the saved output is at fault. If the findings have
    /// an error all the same, the project is only a draft, which they say how to correct.
    pub fn import(&self, saved: &[PathBuf]) -> (Vec<Diagnostic>, Option<NewProject>) {
        let mut report = Report::default();
        let holds_must_gather = |path: &PathBuf| {
            let mut entries = self.files.walk(path, 1).into_iter();
            self.is_must_gather(path) || entries.any(|(entry, _)| self.is_must_gather(&entry))
        };
        let is_must_gather =
            saved.iter().any(|path| self.files.is_folder(path) && holds_must_gather(path));
        let project = self.read_saved(saved, &mut report).and_then(|running| {
            adopt(&running, is_must_gather, &mut report)
                .map_err(|problem| self.report_saved(problem, saved, &mut report))
                .ok()
        });
        (report.diagnostics(&Policy::default()), project)
    }

    /// Returns the findings, and unless they have an error, the pools of the cluster `input` that give
    /// back the objects in `files`.
    pub fn import_pools(
        &self,
        files: &[PathBuf],
        input: &Path,
    ) -> (Vec<Diagnostic>, Option<NewPools>) {
        let mut report = Report::default();
        let pools = self.read_saved(files, &mut report).and_then(|objects| {
            self.pools_of(&objects, input, &mut report)
                .map_err(|problem| self.report_saved(problem, files, &mut report))
                .ok()?
        });
        (report.diagnostics(&Policy::default()), pools)
    }

    /// Returns `None` if the cluster's own files have an error, which goes into the report.
    fn pools_of(
        &self,
        objects: &RunningCluster,
        input: &Path,
        report: &mut Report,
    ) -> Result<Option<NewPools>, Problem> {
        // The new file may be named in the project already, and be empty or absent still.
        let mut project = self.cluster(input);
        let is_in_a_pool_file = |error: &Shown| {
            let mut pool_files = project.settings.pool_layers().flatten();
            pool_files.any(|(path, place)| {
                *place == Some(error.place)
                    || self.files.name(path) == error.diagnostic.location.file
            })
        };
        let is_fatal =
            |error: &Shown| !is_in_a_pool_file(error) && error.code != Code::DerivedInfraId;
        let errors = Findings::of(&project).errors;
        let (Some(plan), false) = (project.draft(), errors.iter().any(is_fatal)) else {
            report.include(errors.into_iter().map(|error| error.diagnostic).collect());
            return Ok(None);
        };

        // The default folder and templates are named after the infra ID.
        let (infra_id, was_derived) =
            (PoolImport::infra_id_of(objects, plan)?, plan.infra_id_is_derived);
        project.replan(&infra_id, false);
        let Some(plan) = project.draft() else { return Ok(None) };
        let mut import = PoolImport::new(objects, plan, was_derived)?;
        let choices = Choices {
            infra_id: Some(infra_id),
            include: Some(vec![Include::One(Set::Gitops)]),
            ..self.choices.clone()
        };
        for _ in 0..MOST_ROUNDS {
            let files =
                Overlay { below: self.files, path: Path::new("<new pools>"), text: import.file() };
            let cluster = Workspace::new(&files, choices.clone()).load(
                &Target::of(&files, input),
                |settings| {
                    settings.pools = vec![(files.path.to_owned(), None)];
                    settings.inherited_pools.clear();
                    settings.unmanaged.clear();
                },
            );
            let findings = Findings::of(&cluster);
            if import.revise(&findings.attempt(&cluster))? == Progress::Changed {
                continue;
            } else if findings.errors.iter().all(|error| error.can_be_allowed) {
                return Ok(Some(NewPools { text: import.file(), notes: import.into_notes() }));
            }
            report.include(findings.errors.into_iter().map(|error| error.diagnostic).collect());
            return Ok(None);
        }
        Err(unproven())
    }
}

/// Writes a project, validates it and compares it with the very objects that it was made from, until
/// nothing more can be corrected. The errors that remain go into the report.
fn adopt(
    running: &RunningCluster,
    is_must_gather: bool,
    report: &mut Report,
) -> Result<NewProject, Problem> {
    let mut adoption = Adoption::new(running, is_must_gather)?;
    for _ in 0..MOST_ROUNDS {
        let files = editors::with_schema_lines(adoption.files());
        let policy = Policy { checks_whole_config: true, ..Policy::default() };
        let memory = Memory::folder(&files);
        let workspace = Workspace::new(&memory, Choices { policy, ..Choices::default() });
        let cluster = workspace.load(&Target::folder(Path::new("")), |_| {});
        let findings = Findings::of(&cluster);
        if adoption.revise(&findings.attempt(&cluster)) == Progress::Changed {
            continue;
        }
        let mut notes = adoption.into_notes();
        if let Some(plan) = cluster.plan() {
            let drift = drift::compare(plan, running, &cluster.report.sources, Default::default())?;
            let differing = drift.subjects().count();
            notes.extend((differing > 0).then(|| {
                let places = words::count(differing, "place");
                format!("The cluster disagrees with itself in {places}, which a check for drift will show.")
            }));
        }
        report.include(findings.errors.into_iter().map(|error| error.diagnostic).collect());
        return Ok(NewProject { schemas: editors::schemas(&files), files, notes });
    }
    Err(unproven())
}
