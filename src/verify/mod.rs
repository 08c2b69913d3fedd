//! The installer's test of a finished install, made on saved objects and held against the plan.

mod checks;
mod cluster;
mod human;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::check::Checked;
use crate::diagnostic::Problem;
use cluster::Cluster;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    /// That of the first check that failed.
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

/// The installer's exit codes.
const INSTALL_INCOMPLETE: u8 = 6;
const OPERATORS_UNSTABLE: u8 = 7;

/// Fails if the objects lack a kind that a check needs: missing data never passes.
pub fn run(plan: &Checked, objects: &[Value], now: Timestamp) -> Result<Verdict, Problem> {
    let cluster = Cluster::new(objects, plan.fips)?;
    let mut checks = vec![
        (checks::version_is_settled(&cluster), INSTALL_INCOMPLETE),
        (checks::operators_are_stable(&cluster, now), OPERATORS_UNSTABLE),
    ];
    let against_plan = [
        plan.fips.then(|| checks::fips_is_on(&cluster)),
        Some(checks::nodes_are_ready(&cluster, plan)),
        checks::addresses_are_in_use(&cluster, plan),
    ];
    checks.extend(against_plan.into_iter().flatten().map(|check| (check, INSTALL_INCOMPLETE)));
    let failed = checks.iter().find(|(check, _)| check.status == Status::Failed);
    let (console, console_url) = checks::console_is_admitted(&cluster, plan);
    Ok(Verdict {
        exit_code: failed.map_or(0, |(_, code)| *code),
        checks: checks.into_iter().map(|(check, _)| check).chain([console]).collect(),
        console_url,
    })
}
