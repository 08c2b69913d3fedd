//! What is made of other programs' saved output: a verdict, a project or a context.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::cluster;
use crate::diagnostic::{Code, Diagnostic, Policy, Problem, Report, Severity};
use crate::diff::drift;
use crate::import::{self, Adoption, NeedsServer, NewFile};
use crate::model::Server;
use crate::verify::{self, Verdict};
use crate::workspace::load::target::Target;
use crate::workspace::memory::Memory;
use crate::workspace::{Choices, LoadedCluster, Workspace, files};
use crate::yaml::limits::DUMP_BYTES;

/// Each round of an import leaves something out, and a cluster has few kinds of thing to leave out.
const MOST_ROUNDS: usize = 12;

/// The files of a new project, and what their reader should know.
pub struct NewProject {
    pub files: Vec<NewFile>,
    pub notes: Vec<String>,
}

impl Workspace<'_> {
    /// Reports a problem with the saved output as a whole, under the name of its first file.
    pub(super) fn report_saved(&self, problem: Problem, saved: &[PathBuf], report: &mut Report) {
        let name = saved.first().map(|path| self.files.name(path)).unwrap_or_default();
        report.push_for_file(&name, problem);
    }

    /// `now` is when the output was saved.
    pub fn verify(
        &self,
        cluster: &mut LoadedCluster,
        saved: &[PathBuf],
        now: Timestamp,
    ) -> Option<Verdict> {
        cluster.stage(|plan, report| {
            let running = self.read_saved(saved, report)?;
            verify::run(plan, &running, now)
                .map_err(|problem| self.report_saved(problem, saved, report))
                .ok()
        })
    }

    /// Returns the findings, and a project unless the saved output is at fault. If the findings have
    /// an error all the same, the project is only a draft, which they say how to correct.
    pub fn import(&self, saved: &[PathBuf]) -> (Vec<Diagnostic>, Option<NewProject>) {
        let mut report = Report::default();
        let project = self.read_saved(saved, &mut report).and_then(|running| {
            adopt(&running, &mut report)
                .map_err(|problem| self.report_saved(problem, saved, &mut report))
                .ok()
        });
        (report.diagnostics(&Policy::default()), project)
    }

    /// Returns the findings, and the context file unless they have an error.
    pub fn import_context(
        &self,
        saved: &[PathBuf],
        server: Option<&Server>,
    ) -> Result<(Vec<Diagnostic>, Option<String>), NeedsServer> {
        let (mut report, mut context) = (Report::default(), import::Context::default());
        for path in saved {
            if let Some(source) = files::read(self.files, path, DUMP_BYTES, None, &mut report) {
                context.add(source, server, &mut report)?;
            }
        }
        let policy = &self.choices.policy;
        Ok((report.diagnostics(policy), (!report.has_errors(policy)).then(|| context.to_yaml())))
    }
}

/// Writes a project, validates it and compares it with the very cluster that it was made from, until
/// nothing more can be corrected. The errors that remain go into the report.
fn adopt(running: &cluster::Cluster, report: &mut Report) -> Result<NewProject, Problem> {
    let mut adoption = Adoption::new(running)?;
    let mut rounds_left = MOST_ROUNDS;
    loop {
        let files = adoption.files()?;
        let policy = Policy { checks_whole_config: true, ..Policy::default() };
        let memory = Memory::folder(&files);
        let workspace = Workspace::new(&memory, Choices { policy, ..Choices::default() });
        let draft = workspace.load(&Target::folder(Path::new("")), |_| {});
        let sources = &draft.report.sources;

        let (mut is_changed, mut errors) = (false, Vec::new());
        for finding in draft.report.shown(&draft.options.policy) {
            if finding.diagnostic.severity == Severity::Error {
                is_changed |= adoption.correct(&finding, draft.draft(), sources);
                errors.push(finding.diagnostic);
            } else if finding.code == Code::MixedAddressing {
                // Bootstrap is long gone, and so has no address beside those of a static control plane.
                is_changed |= adoption.allow(finding.code);
            }
        }
        if let Some(plan) = draft.plan() {
            is_changed |= adoption.leave_unmanaged(&drift::compare(plan, running, sources)?);
        }
        rounds_left -= 1;
        if !is_changed || rounds_left == 0 {
            report.include(errors);
            return Ok(NewProject { files: files.into(), notes: adoption.into_notes() });
        }
    }
}
