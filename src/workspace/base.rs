//! Holds each cluster against itself as other files have it, such as those of a git revision.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::review::{Compared, as_other_side};
use super::target::Target;
use super::{Cluster, Workspace, configs, name_of};
use crate::diagnostic::{Severity, words};
use crate::diff::{Comparison, WholeCluster};
use crate::model::lock;

/// A cluster that the base has, at a path that is no longer an input.
pub(super) struct Gone {
    pub path: PathBuf,
    domain: Option<String>,
    pub whole: WholeCluster,
}

impl Workspace<'_> {
    fn load_base(&self, input: &Path) -> Cluster {
        self.load(&Target::of(self.files, input), as_other_side)
    }

    /// The clusters that this base has for the given paths, and that are not among `kept`.
    pub(super) fn removed(&self, given: &[PathBuf], kept: &HashSet<&PathBuf>) -> Vec<Gone> {
        let mut seen = HashSet::new();
        let gone =
            self.inputs(given).into_iter().filter(|it| !kept.contains(it) && self.is_cluster(it));
        let describe = |path: PathBuf| {
            let base = self.load_base(&path);
            let whole = WholeCluster::new(name_of(&path), base.whole_draft());
            Gone { path, domain: base.draft().map(|it| it.domain.clone()), whole }
        };
        gone.filter(|it| seen.insert(self.files.identity(it))).map(describe).collect()
    }

    /// `None` if this base does not have the cluster, at its path or among those that are `gone`.
    pub(super) fn as_base_of(&self, cluster: &mut Cluster, gone: &[Gone]) -> Option<Compared> {
        let mut blank = Comparison { input: cluster.label.clone(), ..Comparison::default() };
        let moved_from = match self.is_cluster(&cluster.input) {
            true => None,
            false if !self.files.holds(&cluster.input) => {
                blank.is_doubtful = true;
                blank.notes.push(
                    "It is in a submodule, and was not compared: run the command in there."
                        .to_owned(),
                );
                return Some(Ok(blank));
            }
            false => {
                let domain = &cluster.draft()?.domain;
                let mut namesakes = gone.iter().filter(|it| it.domain.as_ref() == Some(domain));
                Some(&namesakes.next().filter(|_| namesakes.next().is_none())?.path)
            }
        };
        let mut base = self.load_base(moved_from.unwrap_or(&cluster.input));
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
        comparison.scope = self.has(&base.settings.output, lock::FILE_NAME).then(|| {
            "Compared: the configs. The committed manifests were not; `diff` without a base does that.".to_owned()
        });
        comparison.moved_from = moved_from.map(|it| name_of(it));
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
