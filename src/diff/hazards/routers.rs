//! A change that leaves no node for the routers, or for the ingress VIP that goes with them.

use super::Findings;
use crate::cluster::Field;
use crate::diff::cause::Cause;
use crate::diff::changes::MemberChange;
use crate::diff::work::Work;
use crate::model::{Effect, TaintEffect, names};
use crate::plan::{Machine, Plan, Pool};

/// Routers are moved to such nodes with tolerations, so their taints do not count.
const INFRA_ROLE: &str = "node-role.kubernetes.io/infra";

/// A change to one of these can leave a machine unable to run the routers.
const TAKE_PODS_OFF: [Field; 5] =
    [Field::Taint, Field::NodeLabel, Field::MachineLabel, Field::Address, Field::MinReplicas];

pub(super) fn none_left(work: &Work<'_>, findings: &mut Findings) {
    let has_routers = |plan| router_nodes(work, plan).next().is_some();
    let had_routers = work.sides.old_plan().is_none_or(|old| has_routers(old.plan));
    if !had_routers || has_routers(work.plan) {
        return;
    }
    let is_cause = |member: &&MemberChange| {
        let takes_pods_off = TAKE_PODS_OFF.iter().any(|field| member.change_of(field).is_some());
        !work.is_unplanned(member)
            && !member.is_empty_set
            && (member.effect == Effect::DeletesVm || takes_pods_off)
    };
    let machines = work.machines.iter().map(|machine| machine.change);
    for member in machines.chain(work.sets.iter().map(|set| set.change)).filter(is_cause) {
        findings.add(Cause::NoRouterNode, member, Some(Field::Taint));
    }
}

/// The machines of either side's `plan` that can run the routers.
pub fn router_nodes<'a>(
    work: &Work<'_>,
    plan: &'a Plan,
) -> impl Iterator<Item = &'a Machine> + use<'a> {
    // The install decides whether the control plane takes pods, and no later count of workers does.
    let installed = work.sides.old_plan().map_or(work.plan, |old| old.plan);
    let takes_routers = |pool: &&Pool| {
        let (node, is_windows) = (
            &pool.node,
            pool.node.machine_labels.get(names::OS_LABEL).is_some_and(|os| os == "Windows"),
        );
        let is_tainted =
            node.taints.iter().any(|taint| taint.effect != TaintEffect::PreferNoSchedule);
        !is_windows && (!is_tainted || node.labels.contains_key(INFRA_ROLE))
    };
    let networks = &plan.networks;
    // A node can hold a VIP only on a subnet of its own.
    let reaches_vip = |machine: &&Machine| match networks.ingress_vips.first() {
        Some(vip) if !networks.is_user_managed && !machine.addresses().is_empty() => {
            machine.addresses().iter().any(|address| address.host.net.contains(&vip.addr))
        }
        _ => true,
    };
    let masters = installed.control_plane_is_schedulable.then_some(&plan.control_plane);
    plan.compute
        .iter()
        .chain(masters)
        .filter(takes_routers)
        .flat_map(|pool| &pool.machines)
        .filter(reaches_vip)
}
