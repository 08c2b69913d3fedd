//! Compares the Ready nodes with the planned machines: their number, addresses and size.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use indexmap::IndexMap;

use super::verdict::Check;
use crate::cluster::{Node, RunningCluster};
use crate::diagnostic::words;
use crate::model::Role;
use crate::plan::{Machine, Plan, Pool, Size};

/// The count of large nodes is made for each size, so it is made for no more sizes than this.
const MOST_SIZES_COUNTED: usize = 100;

pub struct Nodes<'a> {
    plan: &'a Plan,
    /// Each Ready node with its owner, if its name, its address or the name of its set tells that.
    ready: Vec<(&'a Node, Option<Owner<'a>>)>,
}

/// The pool of a node, and the size that is planned for it. A host may have a size of its own.
#[derive(Clone, Copy)]
struct Owner<'a> {
    pool: &'a Pool,
    size: Needed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Needed {
    cpus: u64,
    memory_mib: u64,
}

fn lasting_machines(plan: &Plan) -> impl Iterator<Item = (&Pool, &Machine)> {
    plan.machines().filter(|(pool, _)| pool.role != Role::Bootstrap)
}

impl Needed {
    fn of(size: Size) -> Self {
        Self { cpus: size.cpus.value, memory_mib: size.memory_mib.value }
    }

    /// A node may be larger than planned.
    fn is_met_by(self, node: &Node) -> bool {
        node.has_memory_of(self.memory_mib)
            && node.spec.cpus.get().is_none_or(|cpus| *cpus >= self.cpus)
    }
}

/// Each size that the machines of these pools have, with its first pool and its number of machines.
fn sizes<'a>(pools: impl Iterator<Item = &'a Pool>) -> IndexMap<Needed, (&'a Pool, usize)> {
    let mut sizes = IndexMap::new();
    for pool in pools {
        for machine in &pool.machines {
            sizes.entry(Needed::of(machine.size)).or_insert((pool, 0)).1 += 1;
        }
    }
    sizes
}

impl<'a> Nodes<'a> {
    pub fn new(cluster: &'a RunningCluster, plan: &'a Plan) -> Self {
        let (mut by_name, mut by_address, mut by_set) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for (pool, machine) in lasting_machines(plan) {
            let owner = Owner { pool, size: Needed::of(machine.size) };
            by_name.insert(machine.name.as_str(), owner);
            by_address.extend(machine.ips().map(|address| (address, owner)));
        }
        for pool in &plan.compute {
            let owner = Owner { pool, size: Needed::of(pool.size) };
            by_set.extend(pool.machine_sets.iter().map(|set| (set.name.as_str(), owner)));
        }
        let with_owner = |node: &'a Node| {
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
        Self { plan, ready: cluster.nodes().filter(|node| node.is_ready).map(with_owner).collect() }
    }

    fn of_role(&self, role: Role) -> impl Iterator<Item = &(&'a Node, Option<Owner<'a>>)> {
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
        for (_, owner) in self.of_role(Role::Compute) {
            *counts.entry(owner.map(|owner| owner.pool.name.as_str())).or_default() += 1;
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
        let names = HashSet::<&str>::from_iter(self.ready.iter().map(|(node, _)| node.host_name()));
        let (mut planned, mut problems) = (0, Vec::new());
        for (pool, machine @ Machine { name, .. }) in lasting_machines(self.plan) {
            planned += machine.addresses().len();
            let (ipv4, ipv6): (Vec<_>, Vec<_>) = machine.ips().partition(IpAddr::is_ipv4);
            for family in [ipv4, ipv6].into_iter().filter(|family| !family.is_empty()) {
                match family.iter().find_map(|address| holders.get_key_value(address)) {
                    // A machine's address may be on any node of its role, unless one has its name.
                    Some((_, node))
                        if node.role == pool.role
                            && (node.host_name() == name || !names.contains(name.as_str())) => {}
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
        let [of_masters, of_workers] =
            [sizes([&plan.control_plane].into_iter()), sizes(plan.compute.iter())];
        let (mut problems, mut unsaved, mut unmanaged) = (Vec::new(), Vec::new(), Vec::new());
        for &(node, owner) in &self.ready {
            if !self.is_managed(node, owner) {
                unmanaged.push(&node.name);
                continue;
            }
            let (Some(cpus), Some(memory)) = (node.spec.cpus.get(), node.spec.memory_mib.get())
            else {
                unsaved.push(&node.name);
                continue;
            };
            // A node of no known pool must do for some machine of its role.
            let of_role = if node.role == Role::ControlPlane { &of_masters } else { &of_workers };
            let fits = match owner {
                Some(owner) => owner.size.is_met_by(node),
                None => of_role.keys().any(|size| size.is_met_by(node)),
            };
            let first = of_role.first().map(|(&size, &(pool, _))| Owner { pool, size });
            if let Some(Owner { pool, size }) = owner.or(first)
                && !fits
            {
                let planned = format!("`{}` has {} and {}", pool.name, size.cpus, size.memory_mib);
                problems.push(format!(
                    "{} has {cpus} CPUs and {memory} MiB, and {planned}",
                    node.host_name()
                ));
            }
        }
        if problems.is_empty() && unsaved.is_empty() {
            problems = self.too_few_large_nodes(&of_workers);
        }
        let lacking = format!("no capacity was saved for {}", words::some_of(&unsaved, 5));
        let set_aside = format!("the unmanaged {}", words::some_of(&unmanaged, 5));
        Check::new("sizes", "each node has its planned CPUs and memory", problems)
            .with_unchecked((!unsaved.is_empty()).then_some(lacking))
            .with_unchecked((!unmanaged.is_empty()).then_some(set_aside))
    }

    fn is_managed(&self, node: &Node, owner: Option<Owner<'_>>) -> bool {
        let pool = owner.map_or("", |owner| &owner.pool.name);
        self.plan.manages(pool, node.host_name()) && self.plan.manages_name(node.set_name())
    }

    /// Each size needs as many large enough nodes as there are machines that are no smaller.
    fn too_few_large_nodes(&self, sizes: &IndexMap<Needed, (&Pool, usize)>) -> Vec<String> {
        if self.of_role(Role::Compute).count() < sizes.values().map(|(_, count)| count).sum() {
            return Vec::new();
        }
        let problem = |(size, (pool, _)): (&Needed, &(&Pool, usize))| {
            let is_no_smaller =
                |other: &Needed| other.cpus >= size.cpus && other.memory_mib >= size.memory_mib;
            let no_smaller = sizes.iter().filter(|(other, _)| is_no_smaller(other));
            let needed: usize = no_smaller.map(|(_, (_, count))| count).sum();
            // An unmanaged node is taken to have the size that is planned for it.
            let is_large = |&&(node, owner): &&(&Node, Option<Owner<'_>>)| match owner {
                Some(own) if !self.is_managed(node, owner) => is_no_smaller(&own.size),
                _ => size.is_met_by(node),
            };
            let found = self.of_role(Role::Compute).filter(is_large).count();
            (found < needed).then(|| {
                format!("{found} of {needed} nodes are as large as those of `{}`", pool.name)
            })
        };
        sizes.iter().take(MOST_SIZES_COUNTED).filter_map(problem).collect()
    }
}
