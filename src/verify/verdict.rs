//! The outcome of each check, and of all together.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::words;

/// The installer exits with these codes.
pub const INSTALL_INCOMPLETE: u8 = 6;
pub const OPERATORS_UNSTABLE: u8 = 7;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    /// The code of the first check that failed; but that of the cluster's identity comes before all.
    pub exit_code: u8,
    pub checks: Vec<Check>,
    #[serde(rename = "consoleURL")]
    pub console_url: Option<String>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    /// What was asked.
    pub message: String,
    /// Each way in which the cluster falls short of it.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Warning,
}

impl Check {
    pub fn new(
        name: &'static str,
        message: impl Into<String>,
        problems: impl IntoIterator<Item = String>,
    ) -> Self {
        let problems = Vec::from_iter(problems);
        let status = if problems.is_empty() { Status::Passed } else { Status::Failed };
        Self { name, status, message: message.into(), problems }
    }

    /// Names what could not be checked, as a warning: older scripts do not save every kind.
    pub fn with_unchecked(mut self, lacking: Option<String>) -> Self {
        self.problems.extend(lacking.map(|what| format!("not checked: {what}")));
        if self.status == Status::Passed && !self.problems.is_empty() {
            self.status = Status::Warning;
        }
        self
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |text: &str| writeln!(f, "{}", words::printable(text));
        for check in &self.checks {
            let mark = match check.status {
                Status::Passed => "ok",
                Status::Failed => "FAILED",
                Status::Warning => "warning",
            };
            line(&format!("{mark:8} {}", check.message))?;
            check.problems.iter().try_for_each(|problem| line(&format!("{:8} - {problem}", "")))?;
        }
        line("")?;
        line(match self.exit_code {
            0 if self.checks.iter().any(|check| check.status == Status::Warning) => {
                "The cluster is installed as planned, as far as this output shows."
            }
            0 => "The cluster is installed as planned.",
            OPERATORS_UNSTABLE => "The operators are not stable.",
            _ => "The install is not complete, or is not the planned one.",
        })?;
        self.console_url.iter().try_for_each(|url| line(&format!("Console: {url}")))
    }
}
