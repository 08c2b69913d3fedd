//! The places in vCenter that the cluster's controllers cannot use, or would override.

use super::Subject;
use crate::diagnostic::{Code, Problem, Report};
use crate::input::pool::Topology;
use crate::model::{InventoryPath, Role};
use crate::plan::Machine;

const IN_FAILURE_DOMAINS: &str =
    "set it in failure domains of their own, and list those as the pool's `zones`";

pub fn machine_api_can_use_the_paths(subject: &Subject<'_>, report: &mut Report) {
    if !subject.uses_machine_api() {
        return;
    }
    subject.each_topology(report, |topology, _, report| {
        if let Some((typed, place)) =
            topology.datacenter.placed().filter(|(name, _)| name.starts_with('/'))
        {
            let meant = typed.trim_start_matches('/');
            let message = "the Machine API refuses a datacenter that starts with a slash";
            let help = format!("write `{meant}`, without the first slash, here and in `datacenters`");
            // A fix of this field alone must leave it spelt as its vCenter lists it.
            let vcenters = subject.vsphere.vcenters.iter();
            let mut listed = vcenters.flat_map(|vcenter| vcenter.datacenters.placed());
            let is_listed_so = listed.any(|(name, listed_place)| name == typed && listed_place != place);
            let problem = Problem::new(Code::MachineApiPath, message, help);
            let fix = if is_listed_so { None } else { Some(meant) };
            report.push(place, problem.fixed_by(fix)).unless_faulted([place]);
        }
        for (typed, place) in topology.networks.placed().filter(|(name, _)| name.starts_with('/')) {
            let name = InventoryPath::new(typed);
            let message = "the installer and the Machine API find a network by its bare name, and fail on a path";
            let help = format!(
                "write `{}`; a vCenter context can state its path for Cluster API",
                name.name()
            );
            // A path through a folder, or another datacenter, says more than the bare name does.
            let is_certain = topology.datacenter.text().is_some_and(|datacenter| {
                name.parent() == InventoryPath::new(datacenter).join("network")
            });
            let problem = Problem::new(Code::MachineApiPath, message, help);
            report.push(place, problem.fixed_by(is_certain.then_some(name.name())));
        }
    });
}

/// Both controllers take a machine's place from its failure domain, over what its manifest says.
pub fn pool_topologies_take_effect(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        if pool.role == Role::ControlPlane && subject.has_active_set() {
            // A host's own place is reported with its own size.
            let Some(own) = source.topology() else { continue };
            if let Some(place) = own.places().find(|place| *place != own.tag_ids.place) {
                let message = "the ControlPlaneMachineSet takes this from the failure domains, and will replace machines that differ";
                let help = format!(
                    "{IN_FAILURE_DOMAINS}; if the cluster has no active set, say so with `install: upi` or `controlPlaneMachineSet`"
                );
                report.add(Code::OverriddenTopology, place, message, help);
            }
        } else if pool.cluster_api_set(&subject.plan.sets).is_some() && !pool.is_made_by_user() {
            let of_pool = source.topology().map(|own| (own, pool.machines.as_slice()));
            let hosts = source.hosts().into_iter().zip(pool.machines.chunks(1));
            let of_hosts = hosts.filter_map(|(host, machine)| Some((host.topology?, machine)));
            for (own, machines) in of_pool.into_iter().chain(of_hosts) {
                require_no_host_group(own, machines, report);
            }
        }
    }
}

fn require_no_host_group(own: &Topology, machines: &[Machine], report: &mut Report) {
    let heeded = [own.tag_ids.place, own.template.place];
    if let Some(place) = own.places().find(|place| !heeded.contains(place))
        && machines.iter().any(|machine| machine.zone.host_group.is_some())
    {
        let message =
            "in a host-group zone, Cluster API takes this from the failure domain instead";
        report.add(Code::OverriddenTopology, place, message, IN_FAILURE_DOMAINS);
    }
}
