//! The library's entry point: text and options in, manifests, views and diagnostics out.

use std::fmt;
use std::path::PathBuf;

use super::load::settings::Settings;
use super::load::target::Target;
use super::memory::Memory;
use super::review::{compared, configs};
use super::{Choices, Failure, Files, LoadedCluster, Workspace};
use crate::diagnostic::Diagnostic;
use crate::diff::Diff;
use crate::export::{Export, Overview};
use crate::model::{ApiVersion, Include, InfraId, Install, Namespace, Release, Set, WarningCode};
use crate::render::Manifest;

/// The files and options of one cluster.
///
/// A file is given as its contents, in UTF-8 or UTF-16, with the name that diagnostics should
/// call it by. Nothing is read from or written to disk.
#[derive(Clone)]
#[must_use]
pub struct Request {
    files: Memory,
    config: PathBuf,
    choices: Choices,
}

/// What a valid request yields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// Sorted by path.
    pub manifests: Vec<Manifest>,
    /// The one that was given, or else the one that was derived.
    pub infra_id: InfraId,
    /// In file order.
    pub warnings: Vec<Diagnostic>,
}

/// A view of a valid request.
#[derive(Clone)]
#[non_exhaustive]
pub struct Answer<T> {
    /// What was asked for.
    pub value: T,
    /// In file order.
    pub warnings: Vec<Diagnostic>,
}

/// The input has at least one error. `Display` draws every finding.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))]
#[non_exhaustive]
pub struct InvalidInput {
    /// Errors and warnings, in file order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Request {
    /// Starts from an install-config, or from a Secret or ConfigMap that holds one.
    pub fn new(name: impl Into<String>, install_config: impl Into<Vec<u8>>) -> Self {
        let mut files = Memory::default();
        Self { config: files.add(name, install_config), files, choices: Choices::default() }
    }

    /// Adds a file of machine pools.
    pub fn machine_pool(mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.choices.pools.push(self.files.add(name, contents));
        self
    }

    /// Sets the spreadsheet, saved as CSV, whose rows are the hosts of the pools.
    pub fn host_table(mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.choices.host_table = Some(self.files.add(name, contents));
        self
    }

    /// Sets the vCenter context that names are resolved in and checked against.
    pub fn context(mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.choices.context = Some(self.files.add(name, contents));
        self
    }

    /// Sets the release whose installer to match. The default is 4.22.
    pub fn release(mut self, release: Release) -> Self {
        self.choices.release = Some(release);
        self
    }

    /// Sets the release that the cluster runs now. By default it is the one that installed it.
    pub fn upgraded_to(mut self, release: Release) -> Self {
        self.choices.upgraded_to = Some(release);
        self
    }

    /// Says how the cluster is installed. The default is [`Install::Ipi`].
    pub fn install(mut self, install: Install) -> Self {
        self.choices.install = Some(install);
        self
    }

    /// Sets the infra ID. By default it is derived from the cluster's name and domain.
    pub fn infra_id(mut self, infra_id: InfraId) -> Self {
        self.choices.infra_id = Some(infra_id);
        self
    }

    /// Chooses the sets to render, in the place of the default, [`Set::Machines`].
    pub fn include(mut self, sets: impl IntoIterator<Item = Set>) -> Self {
        self.choices.include = Some(sets.into_iter().map(Include::One).collect());
        self
    }

    /// Sets the version of Cluster API and of its vSphere provider.
    pub fn api_version(mut self, version: ApiVersion) -> Self {
        self.choices.api_version = Some(version);
        self
    }

    /// Puts every Cluster API object in this namespace, bootstrap's too.
    pub fn namespace(mut self, namespace: Namespace) -> Self {
        self.choices.namespace = Some(namespace);
        self
    }

    /// Makes warnings count as errors.
    pub fn strict(mut self, strict: bool) -> Self {
        self.choices.policy.strict = strict;
        self
    }

    /// Silences the warnings with this code, and lifts its errors where the result is well defined.
    pub fn allow(mut self, code: WarningCode) -> Self {
        self.choices.policy.allow.push(code.0);
        self
    }

    /// Every finding, in file order, without rendering anything.
    #[must_use]
    pub fn validate(&self) -> Vec<Diagnostic> {
        let mut cluster = self.load(|settings| settings.policy.checks_whole_config = true);
        cluster.check_manifests();
        cluster.diagnostics()
    }

    /// Renders the manifests. The same request always gives the same bytes.
    ///
    /// # Errors
    ///
    /// If the input has an error. One in a field that decides no manifest, such as the proxy, is a
    /// warning here, and in the methods below but for an export of the install-config.
    pub fn generate(&self) -> Result<Output, InvalidInput> {
        let rendered = |cluster: &mut LoadedCluster| {
            cluster.check_manifests();
            cluster.check_places();
            Some((cluster.manifests()?, cluster.plan()?.infra_id.clone()))
        };
        let Answer { value: (manifests, infra_id), warnings } = self.answer(rendered)?;
        Ok(Output { manifests, infra_id, warnings })
    }

    /// Every machine, with its zone, size and addresses.
    ///
    /// # Errors
    ///
    /// If the input has an error.
    pub fn plan(&self) -> Result<Answer<Overview>, InvalidInput> {
        self.answer(|cluster| cluster.overview_with_sources())
    }

    /// The plan as the text of a file for another tool.
    ///
    /// # Errors
    ///
    /// If the input has an error, or the tool cannot express it.
    pub fn export(&self, export: &Export) -> Result<Answer<String>, InvalidInput> {
        self.answer(|cluster| cluster.export(export))
    }

    /// What would change if this took the place of `base`, in this request's sets; by default in
    /// all but the credentials. A different infra ID is reported, and set aside.
    ///
    /// # Errors
    ///
    /// If either has an error.
    pub fn diff(&self, base: &Self) -> Result<Answer<Diff>, InvalidInput> {
        let mut cluster = self.load(|_| {});
        let mut diagnostics = cluster.diagnostics();
        match configs::against(
            &mut cluster,
            base.load(compared::as_other_side),
            &self.choices,
            Vec::new(),
        ) {
            Ok(comparison) => Ok(Answer {
                value: Diff { comparisons: vec![comparison], ..Diff::default() },
                warnings: diagnostics,
            }),
            Err(failure) => {
                if let Failure::OtherInvalid(of_base) = failure {
                    diagnostics.extend(of_base);
                }
                Err(InvalidInput { diagnostics })
            }
        }
    }

    fn load(&self, adjust: impl FnOnce(&mut Settings)) -> LoadedCluster {
        Workspace::new(&self.files, self.choices.clone()).load(&Target::alone(&self.config), adjust)
    }

    fn answer<T>(
        &self,
        view: impl FnOnce(&mut LoadedCluster) -> Option<T>,
    ) -> Result<Answer<T>, InvalidInput> {
        let mut cluster = self.load(|_| {});
        match (view(&mut cluster), cluster.diagnostics()) {
            (Some(value), warnings) => Ok(Answer { value, warnings }),
            (None, diagnostics) => Err(InvalidInput { diagnostics }),
        }
    }
}

impl<T> fmt::Debug for Answer<T> {
    /// Leaves the value out, because an exported config holds secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

impl fmt::Debug for Request {
    /// Leaves the contents of the files out, because they hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Request");
        fields
            .field("config", &self.files.name(&self.config))
            .field("options", &self.choices)
            .finish_non_exhaustive()
    }
}
