//! What is made of other programs' saved output: a verdict or a context.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::diagnostic::{Diagnostic, Problem, Report};
use crate::import::{self, NeedsServer, NewFile};
use crate::model::Server;
use crate::verify::{self, Verdict};
use crate::workspace::{LoadedCluster, Workspace, files};
use crate::yaml::limits::DUMP_BYTES;

/// The files of a new project, and what their reader should know.
pub struct NewProject {
    pub files: Vec<NewFile>,
    /// These are for editors. One that exists already is kept, and stops nothing.
    pub schemas: Vec<NewFile>,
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
