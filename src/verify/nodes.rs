//! The nodes against the planned machines: their number, addresses and size.

use std::collections::HashMap;
use std::net::IpAddr;

use serde_json::Value;

use super::Check;
use super::checks::check;
use super::conditions::{CONDITIONS, condition};
use crate::diagnostic::words;
use crate::input::live::{self, Live};
use crate::input::objects::{items_at, name_of, text_at};
use crate::model::Role;
use crate::plan::{Machine, Plan, Pool};

fn ready(cluster: &Live) -> impl Iterator<Item = &Value> {
    let is_ready = |node: &&Value| {
        condition(node, CONDITIONS, "Ready").is_some_and(|it| it.holds == Some(true))
    };
    cluster.all("Node").map(|(_, node)| node).filter(is_ready)
}

fn role(node: &Value) -> Role {
    if live::is_control_plane_node(node) { Role::ControlPlane } else { Role::Compute }
}

fn addresses(node: &Value) -> impl Iterator<Item = IpAddr> {
    items_at(node, "/status/addresses").iter().filter_map(|it| text_at(it, "/address").parse().ok())
}

fn lasting(plan: &Plan) -> impl Iterator<Item = (&Pool, &Machine)> {
    plan.machines().filter(|(pool, _)| pool.role != Role::Bootstrap)
}

pub fn are_ready(cluster: &Live, plan: &Plan) -> Check {
    let tally = [Role::ControlPlane, Role::Compute].map(|wanted| {
        let planned = plan.machines().filter(|(pool, _)| pool.role == wanted).count();
        let ready = ready(cluster).filter(|it| role(it) == wanted).count();
        (words::count(planned, &format!("{} node", wanted.name())), planned, ready)
    });
    let message =
        format!("at least {} are Ready", words::list(tally.iter().map(|it| &it.0), "and"));
    let short = tally.iter().filter(|(_, planned, ready)| ready < planned);
    let mut problems =
        Vec::from_iter(short.map(|(wanted, _, ready)| format!("Ready: {ready} of {wanted}")));
    if problems.is_empty() {
        problems.extend(short_pools(cluster, plan));
    }
    check("nodes", message, problems)
}

/// One pool's surplus must not stand in for what another lacks. A node that nothing names may be of any.
fn short_pools(cluster: &Live, plan: &Plan) -> Vec<String> {
    let (pools, mut counts) = (Pools::of(plan), HashMap::<Option<&str>, usize>::new());
    for node in ready(cluster).filter(|it| role(it) == Role::Compute) {
        *counts.entry(pools.of_node(node).map(|it| it.name.as_str())).or_default() += 1;
    }
    let count = |name| counts.get(&name).copied().unwrap_or(0);
    let each =
        plan.compute.iter().map(|it| (&it.name, count(Some(it.name.as_str())), it.machines.len()));
    let short = Vec::from_iter(each.filter(|(_, ready, planned)| ready < planned));
    let lacking: usize = short.iter().map(|(_, ready, planned)| planned - ready).sum();
    let line = |(name, ready, planned)| format!("Ready: {ready} of {planned} in `{name}`");
    short.into_iter().filter(|_| lacking > count(None)).map(line).collect()
}

/// Tells a node's pool by its name, its address or the name of its MachineSet.
struct Pools<'a> {
    by_name: HashMap<&'a str, &'a Pool>,
    by_address: HashMap<IpAddr, &'a Pool>,
    by_set: HashMap<&'a str, &'a Pool>,
}

/// Its host name, and what would be the name of its MachineSet.
fn names(node: &Value) -> (&str, &str) {
    let host = name_of(node).split('.').next().unwrap_or_default();
    (host, host.rsplit_once('-').map_or("", |(set, _)| set))
}

impl<'a> Pools<'a> {
    fn of(plan: &'a Plan) -> Self {
        let sets = plan
            .compute
            .iter()
            .flat_map(|pool| pool.machine_sets.iter().map(move |it| (&*it.name, pool)));
        let addresses = lasting(plan)
            .flat_map(|(pool, it)| it.addresses().iter().map(move |it| (it.host.net.addr(), pool)));
        Self {
            by_name: lasting(plan).map(|(pool, it)| (&*it.name, pool)).collect(),
            by_address: addresses.collect(),
            by_set: sets.collect(),
        }
    }

    fn of_node(&self, node: &Value) -> Option<&'a Pool> {
        let (host, set) = names(node);
        let by_address = || addresses(node).find_map(|it| self.by_address.get(&it));
        self.by_name.get(host).or_else(by_address).or(self.by_set.get(set)).copied()
    }
}

/// `None` if no address is planned. A node reports only one address of each family.
pub fn have_their_addresses(cluster: &Live, plan: &Plan) -> Option<Check> {
    let owners: HashMap<IpAddr, &Value> =
        ready(cluster).flat_map(|node| addresses(node).map(move |it| (it, node))).collect();
    let (mut planned, mut problems) = (0, Vec::new());
    for (pool, machine) in lasting(plan) {
        planned += machine.addresses().len();
        for is_ipv4 in [true, false] {
            let all = machine
                .addresses()
                .iter()
                .map(|it| it.host.net.addr())
                .filter(|it| it.is_ipv4() == is_ipv4);
            problems.extend(match all.clone().find_map(|addr| Some((addr, *owners.get(&addr)?))) {
                Some((_, node)) if role(node) == pool.role => None,
                Some((addr, node)) => Some(format!(
                    "{addr}, planned for {}, is on the {} node {}",
                    machine.name,
                    role(node).name(),
                    name_of(node)
                )),
                None => Some(words::list(all, "or"))
                    .filter(|it| !it.is_empty())
                    .map(|all| format!("no Ready node has {all}, planned for {}", machine.name)),
            });
        }
    }
    let message = format!("each planned address is on a Ready node ({planned} planned)");
    (planned > 0).then(|| check("addresses", message, problems))
}

/// The kernel keeps some of a VM's memory for itself.
fn is_enough((cpus, memory): (u64, u64), pool: &Pool) -> bool {
    cpus >= pool.size.cpus.value
        && memory.saturating_mul(10) >= pool.size.memory_mib.value.saturating_mul(9)
}

pub fn have_their_size(cluster: &Live, plan: &Plan) -> Check {
    let pools = Pools::of(plan);
    let (mut problems, mut unsaved, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for node in ready(cluster) {
        let Some(size) = live::capacity(node) else {
            unsaved.push(name_of(node));
            continue;
        };
        let ((host, set), known) = (names(node), pools.of_node(node));
        // A node that nothing names must do for some pool of its role.
        let of_role = plan.pools().filter(|it| it.role == role(node) && !it.machines.is_empty());
        let candidates = known.map_or_else(|| Vec::from_iter(of_role), |pool| vec![pool]);
        if let Some(pool) = candidates
            .first()
            .filter(|_| plan.manages(set, host) && !candidates.iter().any(|it| is_enough(size, it)))
        {
            let planned = pool.size;
            problems.push(format!(
                "{host} has {} CPUs and {} MiB, and `{}` has {} and {}",
                size.0, size.1, pool.name, planned.cpus.value, planned.memory_mib.value
            ));
        }
        sizes.extend((role(node) == Role::Compute).then_some(size));
    }

    // Each pool needs as many large enough nodes as it, and the pools that are no smaller, have machines.
    let is_countable = problems.is_empty()
        && unsaved.is_empty()
        && sizes.len() >= plan.compute.iter().map(|it| it.machines.len()).sum();
    for pool in plan.compute.iter().filter(|it| is_countable && !it.machines.is_empty()).take(100) {
        let is_no_smaller = |it: &&Pool| {
            it.size.cpus.value >= pool.size.cpus.value
                && it.size.memory_mib.value >= pool.size.memory_mib.value
        };
        let needed: usize =
            plan.compute.iter().filter(is_no_smaller).map(|it| it.machines.len()).sum();
        let found = sizes.iter().filter(|it| is_enough(**it, pool)).count();
        problems.extend((found < needed).then(|| {
            format!("{found} of {needed} nodes are as large as those of `{}`", pool.name)
        }));
    }
    let unsaved = (!unsaved.is_empty())
        .then(|| format!("no capacity was saved for {}", words::some_of(unsaved, 5)));
    check("sizes", "each node has its planned CPUs and memory", problems).missing(unsaved)
}
