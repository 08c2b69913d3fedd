//! The library's entry point: text and options in, manifests and diagnostics out.

use std::fmt;

use crate::check::Checked;
use crate::diagnostic::{Diagnostic, Report};
use crate::input::{self, ConfigSource, Files};
use crate::options::{ApiVersion, InfraId, Options, Set, WarningCode};
use crate::render::{self, Manifest, Pending};
use crate::{Release, limits, pipeline};

/// The files and options of one cluster.
///
/// A file is given as its contents, in UTF-8 or UTF-16, with the name that diagnostics should
/// call it by. Nothing is read from or written to disk.
#[derive(Clone)]
#[must_use]
pub struct Request {
    config: File,
    pools: Vec<File>,
    context: Option<File>,
    options: Options,
}

#[derive(Clone)]
struct File {
    name: String,
    contents: Vec<u8>,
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

/// The input has at least one error. `Display` draws every finding.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))]
#[non_exhaustive]
pub struct InvalidInput {
    /// Errors and warnings, in file order.
    pub diagnostics: Vec<Diagnostic>,
}

impl File {
    fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), contents: contents.into() }
    }
}

impl Request {
    /// Starts from an install-config, or from a Secret or ConfigMap that holds one.
    pub fn new(name: impl Into<String>, install_config: impl Into<Vec<u8>>) -> Self {
        Self {
            config: File::new(name, install_config),
            pools: Vec::new(),
            context: None,
            options: Options::default(),
        }
    }

    /// Adds a file of machine pools.
    pub fn machine_pool(mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.pools.push(File::new(name, contents));
        self
    }

    /// Sets the vCenter context that names are resolved in and checked against.
    pub fn context(mut self, name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.context = Some(File::new(name, contents));
        self
    }

    /// Sets the release whose installer to match. The default is 4.22.
    pub fn release(mut self, release: Release) -> Self {
        self.options.release = release;
        self
    }

    /// Sets the infra ID. By default it is derived from the cluster's name and domain.
    pub fn infra_id(mut self, infra_id: InfraId) -> Self {
        self.options.infra_id = Some(infra_id);
        self
    }

    /// Chooses the sets to render, in the place of the default, [`Set::Machines`].
    pub fn include(mut self, sets: impl IntoIterator<Item = Set>) -> Self {
        self.options.sets = sets.into_iter().collect();
        self
    }

    /// Sets the version of Cluster API and of its vSphere provider.
    pub fn api_version(mut self, version: ApiVersion) -> Self {
        self.options.api_version = version;
        self
    }

    /// Makes warnings count as errors.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.policy.strict = strict;
        self
    }

    /// Silences the warnings with this code. One that a release makes an error stays.
    pub fn allow(mut self, code: WarningCode) -> Self {
        self.options.policy.allow.push(code.0);
        self
    }

    /// Every finding, in file order, without rendering anything.
    #[must_use]
    pub fn validate(&self) -> Vec<Diagnostic> {
        self.check().1
    }

    /// Renders the manifests. The same request always gives the same bytes.
    ///
    /// # Errors
    ///
    /// If [`Self::validate`] would report an error.
    pub fn generate(&self) -> Result<Output, InvalidInput> {
        match self.check() {
            (Some(plan), warnings) => Ok(Output {
                manifests: render::manifests(&plan).into_iter().map(Pending::render).collect(),
                infra_id: plan.infra_id.clone(),
                warnings,
            }),
            (None, diagnostics) => Err(InvalidInput { diagnostics }),
        }
    }

    fn check(&self) -> (Option<Checked>, Vec<Diagnostic>) {
        let mut report = Report::default();
        let mut decode = |file: &File| {
            input::decode(&file.name, &file.contents, limits::CONFIG_BYTES, &mut report)
        };
        let files = Files {
            config: decode(&self.config).map(ConfigSource::File),
            pools: self.pools.iter().filter_map(&mut decode).collect(),
            context: self.context.as_ref().and_then(decode),
        };
        let plan = pipeline::run(&files, &self.options, &mut report);
        (plan, report.diagnostics(&self.options.policy))
    }
}

impl fmt::Debug for Request {
    /// Leaves the contents of the files out, because they hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Request");
        fields
            .field("config", &self.config.name)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
