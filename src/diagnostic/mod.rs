//! Findings about the input: their codes, their places, and the forms in which they are shown.

mod code;
mod excerpt;
#[cfg(feature = "cli")]
pub(crate) mod explain;
#[cfg(feature = "cli")]
pub(crate) mod github;
pub(crate) mod human;
mod report;
#[cfg(feature = "cli")]
pub(crate) mod sarif;
mod source;
pub(crate) mod words;

use std::fmt;

use serde::Serialize;

pub(crate) use code::Code;
use excerpt::Excerpt;
pub(crate) use report::{Policy, Problem, Report};
pub(crate) use source::{Origin, Place, SourceId, Span, Step};

/// Whether a finding stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The manifests are still written.
    Warning,
    /// Nothing is written.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One mistake in the input, with its place and its remedy. It never holds a secret.
///
/// `Display` draws it as rustc would; `Serialize` gives an entry of `validate --format json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the run.
    pub severity: Severity,
    /// A stable name for this kind of mistake, such as `duplicate-address`.
    pub code: &'static str,
    /// What is wrong. The wording may change.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// The other places that are involved.
    pub related: Vec<Related>,
}

/// Another place that bears on a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Related {
    /// How it is involved.
    pub message: String,
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
}

/// A place in an input file. A finding about a whole file is at line 1, column 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The name that the file was given by.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
    /// The field, such as `platform.vsphere.hosts[3].role`; empty if there is none.
    pub path: String,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
}

impl Diagnostic {
    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&human::draw(self, false))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = words::printable(&self.file);
        write!(f, "{file}:{}:{}", self.line, self.column)
    }
}
