//! Holds each cluster against itself as other files have it, such as those of a git revision.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::review::{Compared, as_other_side};
use super::target::Target;
use super::{Cluster, Workspace, configs, name_of};
use crate::diagnostic::{Severity, words};
use crate::diff::{Comparison, WholeCluster};

impl Workspace<'_> {
    fn load_base(&self, input: &Path) -> Cluster {
        self.load(&Target::of(self.files, input), as_other_side)
    }

    /// The clusters that this base has for the given paths, and `head` has no longer.
    pub(super) fn removed(
        &self,
        given: &[PathBuf],
        head: &Workspace<'_>,
    ) -> Vec<(PathBuf, WholeCluster)> {
        let mut seen = HashSet::new();
        let gone =
            self.inputs(given).into_iter().filter(|it| !head.is_cluster(it) && self.is_cluster(it));
        let whole = |path: PathBuf| {
            let cluster = WholeCluster::new(name_of(&path), self.load_base(&path).whole_draft());
            (path, cluster)
        };
        gone.filter(|it| seen.insert(self.files.identity(it))).map(whole).collect()
    }

    /// `None` if this base does not have the cluster.
    pub(super) fn as_base_of(&self, cluster: &mut Cluster) -> Option<Compared> {
        if !self.is_cluster(&cluster.input) {
            return None;
        }
        let mut base = self.load_base(&cluster.input);
        let blank = Comparison { input: cluster.label.clone(), ..Comparison::default() };
        let errors = Vec::from_iter(
            base.diagnostics().into_iter().filter(|it| it.severity == Severity::Error),
        );

        let is_same =
            errors.is_empty() && base.report.sources.has_the_texts_of(&cluster.report.sources);
        let sets = configs::every_set(&base, cluster);
        let compared = if is_same {
            Some(blank.clone())
        } else {
            configs::compare(&mut base, cluster, &sets, Vec::new(), true)
        };
        let outcome = if compared.is_some() {
            "It was compared as far as it could be read"
        } else {
            "It could not be compared"
        };

        let mut comparison = compared.unwrap_or(blank);
        if let Some(first) = errors.first() {
            comparison.is_doubtful = true;
            let count = words::count(errors.len(), "error");
            comparison.notes.push(format!(
                "The base has {count}, the first at {}: {}. {outcome}.",
                first.location, first.message
            ));
        }
        for path in base.input_files().filter(|it| !self.files.holds(it)) {
            comparison.notes.push(format!(
                "{} is outside the repository, so a change to it is not seen.",
                name_of(path)
            ));
        }
        Some(Ok(comparison))
    }
}
