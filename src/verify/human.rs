//! A verdict for a terminal.

use std::fmt;

use super::{OPERATORS_UNSTABLE, Status, Verdict};
use crate::diagnostic::words;

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report(self))
    }
}

fn report(verdict: &Verdict) -> String {
    let mut lines = Vec::new();
    for check in &verdict.checks {
        let mark = match check.status {
            Status::Passed => "ok",
            Status::Failed => "FAILED",
            Status::Warning => "warning",
        };
        lines.push(format!("{mark:8} {}", check.message));
        lines.extend(check.problems.iter().map(|problem| format!("{:8} - {problem}", "")));
    }
    lines.push(String::new());
    lines.push(match verdict.exit_code {
        0 if verdict.checks.iter().any(|it| it.status == Status::Warning) => {
            "The cluster is installed as planned, as far as this output shows.".to_owned()
        }
        0 => "The cluster is installed as planned.".to_owned(),
        OPERATORS_UNSTABLE => "The operators are not stable.".to_owned(),
        _ => "The install is not complete, or is not the planned one.".to_owned(),
    });
    lines.extend(verdict.console_url.iter().map(|url| format!("Console: {url}")));
    lines.iter().map(|line| format!("{}\n", words::printable(line))).collect()
}
