//! Compares the Ready nodes with the planned machines: their number, addresses and size.

use std::collections::HashMap;
use std::net::IpAddr;

use super::verdict::Check;
use crate::cluster::{Cluster, Node, Spec};
use crate::diagnostic::words;
use crate::model::Role;
use crate::plan::{Machine, Plan, Pool};

/// The count of large nodes is made for each pool, so it is made for no more pools than this.
const MOST_POOLS_COUNTED: usize = 100;

pub struct Nodes<'a> {
    plan: &'a Plan,
    /// Each Ready node with its pool, if its name, its address or the name of its set tells that.
    ready: Vec<(&'a Node, Option<&'a Pool>)>,
}

fn lasting_machines(plan: &Plan) -> impl Iterator<Item = (&Pool, &Machine)> {
    plan.machines().filter(|(pool, _)| pool.role != Role::Bootstrap)
}

/// A node may be larger than planned, and the kernel keeps up to a tenth of its memory.
fn is_large_enough(node: &Node, planned: &Spec) -> bool {
    planned.memory_mib.get().is_none_or(|planned| node.has_memory_of(*planned))
        && node.spec.cpus.get().is_none_or(|cpus| Some(cpus) >= planned.cpus.get())
}

impl<'a> Nodes<'a> {
    pub fn new(cluster: &'a Cluster, plan: &'a Plan) -> Self {
        let (mut by_name, mut by_address, mut by_set) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for (pool, machine) in lasting_machines(plan) {
            by_name.insert(machine.name.as_str(), pool);
            by_address
                .extend(machine.addresses().iter().map(|address| (address.host.net.addr(), pool)));
        }
        for pool in &plan.compute {
            by_set.extend(pool.machine_sets.iter().map(|set| (set.name.as_str(), pool)));
        }
        let with_pool = |node: &'a Node| {
            let of_address = node.addresses.iter().find_map(|address| by_address.get(address));
            (
                node,
                by_name
                    .get(node.host_name())
                    .or(of_address)
                    .or(by_set.get(node.set_name()))
                    .copied(),
            )
        };
        Self {
            plan,
            ready: cluster.nodes.values().filter(|node| node.is_ready).map(with_pool).collect(),
        }
    }

    fn of_role(&self, role: Role) -> impl Iterator<Item = &(&'a Node, Option<&'a Pool>)> {
        self.ready.iter().filter(move |(node, _)| node.role == role)
    }

    pub fn are_ready(&self) -> Check {
        let (mut wanted, mut problems) = (Vec::new(), Vec::new());
        for role in [Role::ControlPlane, Role::Compute] {
            let planned = self.plan.machines().filter(|(pool, _)| pool.role == role).count();
            let ready = self.of_role(role).count();
            let nodes = words::count(planned, &format!("{} node", role.name()));
            if ready < planned {
                problems.push(format!("Ready: {ready} of {nodes}"));
            }
            wanted.push(nodes);
        }
        if problems.is_empty() {
            problems = self.short_pools();
        }
        Check::new("nodes", format!("at least {} are Ready", words::list(wanted, "and")), problems)
    }

    /// One pool's surplus must not stand in for what another lacks, but a node of no known pool may.
    fn short_pools(&self) -> Vec<String> {
        let mut counts: HashMap<Option<&str>, usize> = HashMap::new();
        for (_, pool) in self.of_role(Role::Compute) {
            *counts.entry(pool.map(|pool| pool.name.as_str())).or_default() += 1;
        }
        let (mut lacking, mut problems) = (0, Vec::new());
        for Pool { name, machines, .. } in &self.plan.compute {
            let ready = counts.get(&Some(name.as_str())).copied().unwrap_or(0);
            if ready < machines.len() {
                lacking += machines.len() - ready;
                problems.push(format!("Ready: {ready} of {} in `{name}`", machines.len()));
            }
        }
        if lacking > counts.get(&None).copied().unwrap_or(0) { problems } else { Vec::new() }
    }

    /// Returns `None` if no address is planned. A node reports only one address of each family.
    pub fn have_their_addresses(&self) -> Option<Check> {
        let of_nodes = self
            .ready
            .iter()
            .flat_map(|(node, _)| node.addresses.iter().map(move |address| (address, *node)));
        let holders: HashMap<&IpAddr, &Node> = of_nodes.collect();
        let (mut planned, mut problems) = (0, Vec::new());
        for (pool, machine @ Machine { name, .. }) in lasting_machines(self.plan) {
            planned += machine.addresses().len();
            let addresses = machine.addresses().iter().map(|address| address.host.net.addr());
            let (ipv4, ipv6): (Vec<_>, Vec<_>) = addresses.partition(IpAddr::is_ipv4);
            for family in [ipv4, ipv6].into_iter().filter(|family| !family.is_empty()) {
                match family.iter().find_map(|address| holders.get_key_value(address)) {
                    Some((_, node)) if node.role == pool.role => {}
                    Some((address, node)) => problems.push(format!(
                        "{address}, planned for {name}, is on the {} node {}",
                        node.role.name(),
                        node.name
                    )),
                    None => problems.push(format!(
                        "no Ready node has {}, planned for {name}",
                        words::list(family, "or")
                    )),
                }
            }
        }
        let message = format!("each planned address is on a Ready node ({planned} planned)");
        (planned > 0).then(|| Check::new("addresses", message, problems))
    }

    pub fn have_their_size(&self) -> Check {
        let plan = self.plan;
        let specs: HashMap<&str, Spec> =
            plan.pools().map(|pool| (&*pool.name, Spec::of_pool(plan, pool))).collect();
        let fits = |node: &Node, pool: &Pool| {
            specs.get(&*pool.name).is_some_and(|spec| is_large_enough(node, spec))
        };

        let (mut problems, mut unsaved) = (Vec::new(), Vec::new());
        for &(node, known_pool) in &self.ready {
            let (Some(cpus), Some(memory)) = (node.spec.cpus.get(), node.spec.memory_mib.get())
            else {
                unsaved.push(&node.name);
                continue;
            };
            // A node of no known pool must do for some pool of its role.
            let of_role =
                plan.pools().filter(|pool| pool.role == node.role && !pool.machines.is_empty());
            let pools = known_pool.map_or_else(|| Vec::from_iter(of_role), |pool| vec![pool]);
            if let Some(Pool { name, size, .. }) = pools.first()
                && plan.manages(node.set_name(), node.host_name())
                && !pools.iter().any(|pool| fits(node, pool))
            {
                let planned =
                    format!("`{name}` has {} and {}", size.cpus.value, size.memory_mib.value);
                problems.push(format!(
                    "{} has {cpus} CPUs and {memory} MiB, and {planned}",
                    node.host_name()
                ));
            }
        }
        if problems.is_empty() && unsaved.is_empty() {
            problems = self.too_few_large_nodes(fits);
        }
        let lacking = format!("no capacity was saved for {}", words::some_of(&unsaved, 5));
        Check::new("sizes", "each node has its planned CPUs and memory", problems)
            .unless_saved((!unsaved.is_empty()).then_some(lacking))
    }

    /// Each pool needs as many large enough nodes as it and the pools that are no smaller have machines.
    fn too_few_large_nodes(&self, fits: impl Fn(&Node, &Pool) -> bool) -> Vec<String> {
        let pools = &self.plan.compute;
        if self.of_role(Role::Compute).count() < pools.iter().map(|pool| pool.machines.len()).sum()
        {
            return Vec::new();
        }
        let problem = |pool: &Pool| {
            let is_no_smaller = |other: &&Pool| {
                other.size.cpus.value >= pool.size.cpus.value
                    && other.size.memory_mib.value >= pool.size.memory_mib.value
            };
            let needed: usize =
                pools.iter().filter(is_no_smaller).map(|other| other.machines.len()).sum();
            let found = self.of_role(Role::Compute).filter(|(node, _)| fits(node, pool)).count();
            (found < needed).then(|| {
                format!("{found} of {needed} nodes are as large as those of `{}`", pool.name)
            })
        };
        pools
            .iter()
            .filter(|pool| !pool.machines.is_empty())
            .take(MOST_POOLS_COUNTED)
            .filter_map(problem)
            .collect()
    }
}
