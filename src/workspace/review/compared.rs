//! What every kind of comparison in a workspace shares.

use crate::diagnostic::{Diagnostic, Policy, Report};
use crate::diff::Comparison;
use crate::workspace::LockError;
use crate::workspace::load::settings::Settings;

/// Why an input could not be compared.
pub enum Failure {
    /// The input's own findings say why.
    Invalid,
    /// These findings about the other side say why.
    OtherInvalid(Vec<Diagnostic>),
    Lock(LockError),
}

pub(crate) type Compared = Result<Comparison, Failure>;

pub(crate) fn other_invalid(report: &Report) -> Failure {
    Failure::OtherInvalid(report.diagnostics(&Policy::default()))
}

/// The old side is past correcting, so only an error that leaves it undefined counts.
pub(crate) fn as_other_side(settings: &mut Settings) {
    settings.policy = Policy::lenient();
}
