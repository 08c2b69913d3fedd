//! Findings about the input: their codes, their places, and the forms in which they are shown.

mod code;
mod excerpt;
pub mod explain;
mod finding;
mod fix;
pub mod github;
pub mod gitlab;
pub mod human;
pub mod markdown;
pub mod masking;
mod nearby;
mod once;
mod path;
mod policy;
mod report;
pub mod sarif;
pub mod secret_keys;
mod source;
mod span;
mod weight;
pub mod words;

use std::fmt;

use serde::Serialize;

use excerpt::Excerpt;

pub use code::Code;
pub use finding::{Finding, Problem};
pub use fix::{Edit, Fix};
pub use nearby::Nearby;
pub use once::tell_once;
pub use path::{FieldPath, Step};
pub use policy::Policy;
pub use report::{Report, SharedReport, Shown};
pub use source::{Origin, Place, SourceLine, Sources};
pub use span::{Region, SourceId, Span};
pub use weight::Weight;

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
    /// The edits that correct it, where only one correction is plausible; else empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fix: Vec<Edit>,
    /// How many clusters it reaches, if it is in a file that several have among their layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<usize>,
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
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Location {
    /// The name that the file was given by.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
    /// The line of its last character.
    pub end_line: u32,
    /// One past its last character.
    pub end_column: u32,
    /// The field, such as `platform.vsphere.hosts[3].role`; empty if there is none.
    pub path: String,
    #[serde(skip)]
    excerpt: Option<Excerpt>,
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
