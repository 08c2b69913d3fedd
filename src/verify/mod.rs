//! The installer's test of a finished install, made on saved objects and held against the plan.

mod checks;
mod conditions;
mod human;
mod nodes;

use jiff::Timestamp;
use serde::Serialize;

use crate::check::Checked;
use crate::diagnostic::Problem;
use crate::input::live;
use crate::input::live::Live;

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

/// Each kind that a check needs, with what `oc get` calls it.
const ALWAYS: [(&str, &str); 3] = [
    ("ClusterVersion", "clusterversion"),
    ("ClusterOperator", "clusteroperators"),
    ("Node", "nodes"),
];
const FOR_FIPS: [(&str, &str); 2] =
    [("MachineConfigPool", "machineconfigpools"), ("MachineConfig", "machineconfigs")];

/// Fails if the objects lack a kind that a check needs: missing data never passes.
pub fn run(plan: &Checked, cluster: &Live, now: Timestamp) -> Result<Verdict, Problem> {
    let needed = ALWAYS.iter().chain(FOR_FIPS.iter().filter(|_| plan.fips));
    let (kinds, resources): (Vec<&str>, Vec<&str>) =
        needed.filter(|(kind, _)| cluster.all(kind).next().is_none()).copied().unzip();
    if !kinds.is_empty() {
        return Err(live::missing(kinds, &resources.join(",")));
    }

    let mut checks = vec![
        (checks::version_is_settled(cluster), INSTALL_INCOMPLETE),
        (checks::operators_are_stable(cluster, now), OPERATORS_UNSTABLE),
    ];
    let against_plan = [
        plan.fips.then(|| checks::fips_is_on(cluster)),
        Some(nodes::are_ready(cluster, plan)),
        nodes::have_their_addresses(cluster, plan),
        Some(nodes::have_their_size(cluster, plan)),
        Some(checks::operators_are_healthy(cluster)),
        Some(checks::cluster_is_the_planned_one(cluster, plan)),
    ];
    checks.extend(against_plan.into_iter().flatten().map(|check| (check, INSTALL_INCOMPLETE)));

    // Another cluster's operators are beside the point.
    let failed =
        checks.last().into_iter().chain(&checks).find(|(check, _)| check.status == Status::Failed);
    let (console, console_url) = checks::console_is_admitted(cluster, plan);
    Ok(Verdict {
        exit_code: failed.map_or(0, |(_, code)| *code),
        checks: checks.into_iter().map(|(check, _)| check).chain([console]).collect(),
        console_url,
    })
}
