//! What the set `gitops` needs, and what it cannot say.

use super::Subject;
use crate::diagnostic::{Code, Nearby, Report, words};
use crate::model::{Kind, Set};

/// Under any ID but the cluster's own, every MachineSet would be made a second time.
pub fn infra_id_is_the_clusters(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    if plan.sets.contains(&Set::Gitops) && plan.infra_id_is_derived {
        let message = "the set `gitops` is for a running cluster, and needs its real infra ID";
        let help = "set `infraID` to what `oc get infrastructure cluster -o jsonpath='{.status.infrastructureName}'` prints";
        report.add(Code::DerivedInfraId, plan.name_place, message, help);
    }
}

/// Only a near miss is reported, since any other name may be that of an object in the cluster.
pub fn unmanaged_pools_are_well_spelt(subject: &Subject<'_>, report: &mut Report) {
    let pools = subject.plan.pools().map(|pool| pool.name.as_str());
    let nearby = Nearby::new(pools.chain([Kind::ControlPlaneMachineSet.name()]));
    for (name, place) in &subject.plan.unmanaged {
        let candidates = nearby.to(name);
        if !candidates.contains(&name.as_str())
            && let Some((place, help)) = place.zip(words::did_you_mean(name, candidates))
        {
            report.add(
                Code::SimilarPoolName,
                place,
                format!("there is no pool `{name}` to leave unmanaged"),
                help,
            );
        }
    }
}

pub fn machines_have_one_gateway(subject: &Subject<'_>, report: &mut Report) {
    if !subject.plan.sets.contains(&Set::Gitops) {
        return;
    }
    for pool in subject.plan.compute.iter().filter(|pool| pool.has_named_machines()) {
        let lost = pool.machines.iter().find_map(|machine| {
            let kept = machine.gateway()?;
            let mut routes = machine
                .addresses()
                .iter()
                .filter_map(|address| Some((address.route()?, address.place)));
            routes.find(|(gateway, _)| gateway.addr != kept.addr)
        });
        if let Some((gateway, place)) = lost {
            let message = format!(
                "the gateway {} is left out of `gitops`: a Machine with inline addresses has only one",
                gateway.addr
            );
            let help = "remove it, or let router advertisements supply the IPv6 route";
            report.add(Code::DroppedGateway, place, message, help);
        }
    }
}
