//! What is made of other programs' saved output.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::{Cluster, Workspace, files};
use crate::diagnostic::{Diagnostic, Policy, Report};
use crate::import::{self, NeedsServer};
use crate::input::objects;
use crate::model::Server;
use crate::verify::{self, Verdict};
use crate::yaml::limits::DUMP_BYTES;

impl Workspace<'_> {
    /// The Kubernetes objects in a file of manifests or of saved `oc get` output.
    pub(super) fn objects(&self, path: &Path, report: &mut Report) -> Option<Vec<Value>> {
        objects::read(files::read(self.files, path, DUMP_BYTES, None, report)?, report)
    }

    /// `now` is when the output was saved.
    pub fn verify(
        &self,
        cluster: &mut Cluster,
        saved: &[PathBuf],
        now: Timestamp,
    ) -> Option<Verdict> {
        cluster.stage(|plan, report| {
            let each: Vec<_> = saved.iter().map(|path| self.objects(path, report)).collect();
            let objects: Vec<Value> =
                each.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
            let first = self.files.name(saved.first()?);
            verify::run(plan, &objects, now).map_err(|it| _ = report.push_for_file(&first, it)).ok()
        })
    }

    /// The findings, and the context file unless they have an error.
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
        let policy = Policy::default();
        Ok((report.diagnostics(&policy), (!report.has_errors(&policy)).then(|| context.to_yaml())))
    }
}
