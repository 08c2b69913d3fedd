//! Finds the Node of each machine that the user makes, which no Machine links to it.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use crate::cluster::{Node, RunningCluster};
use crate::plan::{Machine, Plan, Pool};

/// No Node is given to two machines.
#[derive(Default)]
struct Matches<'a> {
    by_machine: HashMap<&'a str, &'a Node>,
    taken: HashSet<&'a str>,
}

/// Returns the Nodes by the names of their machines. A machine's Node has its name, or else its
/// address. If its pool plans neither, any Node of its role will do.
pub(super) fn find<'a>(plan: &'a Plan, running: &'a RunningCluster) -> HashMap<&'a str, &'a Node> {
    let pools = Vec::from_iter(plan.pools().filter(|pool| pool.is_made_by_user()));
    let machines = || pools.iter().flat_map(|pool| &pool.machines);
    let (links, mut matches) = (running.links(), Matches::default());

    let by_name = running.nodes_by_name();
    for machine in machines() {
        matches.offer(machine, by_name.get(machine.name.as_str()).copied());
    }

    let mut free = Vec::from_iter(running.nodes().filter(|node| links.machine_of(node).is_none()));
    let by_address: HashMap<IpAddr, &Node> = free
        .iter()
        .flat_map(|node| node.addresses.iter().map(|address| (*address, *node)))
        .collect();
    for machine in machines() {
        matches
            .offer(machine, machine.ips().filter_map(|address| by_address.get(&address).copied()));
    }

    let anonymous = Vec::from_iter(pools.iter().filter(|pool| matches.is_anonymous(pool)));
    // A Node of the right size goes first, whichever pool asks for it.
    for needs_size in [true, false] {
        for pool in &anonymous {
            free.retain(|node| !matches.taken.contains(node.name.as_str()));
            let fits = |node: &Node| {
                node.spec.cpus.get() == Some(&pool.size.cpus.value)
                    && node.has_just_memory_of(pool.size.memory_mib.value)
            };
            let of_role = free.iter().copied().filter(|node| node.role == pool.role);
            let mut candidates = of_role.filter(|node| !needs_size || fits(node));
            for machine in &pool.machines {
                matches.offer(machine, &mut candidates);
            }
        }
    }
    matches.by_machine
}

impl<'a> Matches<'a> {
    /// Gives a machine the first of these Nodes that is not taken, unless it has one.
    fn offer(&mut self, machine: &'a Machine, nodes: impl IntoIterator<Item = &'a Node>) {
        if !self.by_machine.contains_key(machine.name.as_str())
            && let Some(node) = nodes.into_iter().find(|node| self.taken.insert(&node.name))
        {
            self.by_machine.insert(&machine.name, node);
        }
    }

    /// Whether nothing tells which Nodes are the pool's: it chose no name or address, and no Node
    /// has one of the names that it got by default.
    fn is_anonymous(&self, pool: &Pool) -> bool {
        pool.machines.iter().all(|machine| {
            machine.name_place.is_none()
                && machine.addresses().is_empty()
                && !self.by_machine.contains_key(machine.name.as_str())
        })
    }
}
