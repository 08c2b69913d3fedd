//! Starts a project.

use std::path::{MAIN_SEPARATOR, Path};

use super::editors;
use crate::diagnostic::{Diagnostic, Policy, Report};
use crate::import::Start;
use crate::input::project::context;
use crate::model::{BaseDomain, ClusterName};
use crate::workspace::{NewProject, Workspace, files};
use crate::yaml::limits::CONFIG_BYTES;

impl Workspace<'_> {
    /// The findings about the context, and the project unless they have an error.
    pub fn init(
        &self,
        folder: &Path,
        name: &ClusterName,
        base_domain: &BaseDomain,
    ) -> (Vec<Diagnostic>, Option<NewProject>) {
        let (mut report, policy) = (Report::default(), Policy::default());
        let path = self.choices.context.as_ref();
        let context = path.and_then(|path| {
            context::read(
                files::read(self.files, path, CONFIG_BYTES, None, &mut report)?,
                &mut report,
            )
        });
        let relative = path.filter(|path| !self.files.is_stream(path)).and_then(|path| {
            pathdiff::diff_paths(self.files.identity(path), self.files.identity(folder))
        });
        let start = Start {
            name,
            base_domain,
            release: self.choices.release.unwrap_or_default(),
            install: self.choices.install,
            context: context.as_deref(),
            context_path: relative.map(|path| path.to_string_lossy().replace(MAIN_SEPARATOR, "/")),
        };
        let project = (!report.has_errors(&policy)).then(|| {
            let files = editors::with_schema_lines(start.files());
            NewProject { schemas: editors::schemas(&files), files, notes: Vec::new() }
        });
        (report.diagnostics(&policy), project)
    }
}
