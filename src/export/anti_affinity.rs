//! The DRS rules that keep a pool's VMs on different ESXi hosts.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::vm::Vm;
use crate::plan::{Machine, Plan};

/// A rule lives in one compute cluster, so a pool has one for each cluster with two of its VMs.
pub struct Rule<'a> {
    pub name: String,
    /// Every planned machine that it covers, even one that the export leaves out.
    pub members: Vec<&'a Machine>,
}

/// Returns the rules that cover any of these VMs, and tells each VM the index of its own.
pub fn assign<'a>(plan: &'a Plan, vms: &mut [Vm<'a>]) -> Vec<Rule<'a>> {
    let mut by_cluster: IndexMap<_, Vec<&Machine>> = IndexMap::new();
    let key =
        |pool: &'a str, machine: &'a Machine| (pool, &machine.zone.server, &machine.zone.cluster);
    for (pool, machine) in plan.machines().filter(|(pool, _)| pool.anti_affinity.is_some()) {
        by_cluster.entry(key(&pool.name, machine)).or_default().push(machine);
    }
    if by_cluster.is_empty() {
        return Vec::new();
    }
    let exported: HashSet<_> = vms.iter().map(|vm| key(&vm.pool.name, vm.machine)).collect();
    by_cluster.retain(|cluster, members| members.len() > 1 && exported.contains(cluster));
    for vm in vms {
        vm.rule = by_cluster.get_index_of(&key(&vm.pool.name, vm.machine));
    }
    let rules = by_cluster.into_iter().map(|((pool, ..), members)| Rule {
        name: format!("{}-{pool}-anti-affinity", plan.infra_id),
        members,
    });
    rules.collect()
}
