//! The error of every `FromStr` in the public interface.

use std::fmt::Display;

/// Text that does not name a release, a set, an API version, an infra ID or a warning.
///
/// The message says what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

impl ParseError {
    pub(crate) fn one_of(choices: impl IntoIterator<Item = impl Display>) -> Self {
        let names: Vec<String> = choices.into_iter().map(|c| c.to_string()).collect();
        Self(format!("use one of {}", names.join(", ")))
    }
}
