//! The installer's test of a finished install, made on a saved cluster and compared with the plan.

mod checks;
mod nodes;
mod verdict;

use jiff::Timestamp;

use crate::check::Checked;
use crate::cluster::{RunningCluster, running};
use crate::diagnostic::Problem;
use verdict::{INSTALL_INCOMPLETE, OPERATORS_UNSTABLE, Status};

pub use verdict::Verdict;

/// Fails if the saved output lacks a kind that a check needs, so that missing data never passes.
pub fn run(plan: &Checked, cluster: &RunningCluster, now: Timestamp) -> Result<Verdict, Problem> {
    let status = &cluster.status;
    let needs = [
        (status.versions.is_empty(), ("ClusterVersion", "clusterversion")),
        (status.operators.is_empty(), ("ClusterOperator", "clusteroperators")),
        (cluster.nodes.is_empty(), ("Node", "nodes")),
        (
            plan.fips && status.rendered_configs.is_empty(),
            ("MachineConfigPool", "machineconfigpools"),
        ),
        (plan.fips && status.fips.is_empty(), ("MachineConfig", "machineconfigs")),
    ];
    let lacking = needs.into_iter().filter_map(|(is_lacking, names)| is_lacking.then_some(names));
    let (kinds, resources): (Vec<&str>, Vec<&str>) = lacking.unzip();
    if !kinds.is_empty() {
        return Err(running::missing(kinds, &resources.join(",")));
    }

    let nodes = nodes::Nodes::new(cluster, plan);
    let all = [
        Some((checks::version_is_settled(status), INSTALL_INCOMPLETE)),
        Some((checks::operators_are_stable(status, now), OPERATORS_UNSTABLE)),
        plan.fips.then(|| (checks::fips_is_on(status), INSTALL_INCOMPLETE)),
        Some((nodes.are_ready(), INSTALL_INCOMPLETE)),
        nodes.have_their_addresses().map(|check| (check, INSTALL_INCOMPLETE)),
        Some((nodes.have_their_size(), INSTALL_INCOMPLETE)),
        Some((checks::operators_are_healthy(status), INSTALL_INCOMPLETE)),
    ];
    let all = Vec::from_iter(all.into_iter().flatten());

    // It decides before all others, since another cluster's operators are beside the point.
    let identity = (checks::cluster_is_the_planned_one(cluster, plan), INSTALL_INCOMPLETE);
    let failed =
        [&identity].into_iter().chain(&all).find(|(check, _)| check.status == Status::Failed);
    let (console, console_url) = checks::console_is_admitted(status, plan);
    Ok(Verdict {
        exit_code: failed.map_or(0, |(_, code)| *code),
        checks: all.into_iter().map(|(check, _)| check).chain([identity.0, console]).collect(),
        console_url,
    })
}
