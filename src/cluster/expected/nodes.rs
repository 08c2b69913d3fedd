//! What a plan expects of the Nodes, which alone tell what the VMs are really like.
//!
//! A Node is held to what its Machine and the plan agree on, since any other value is already the
//! Machine's drift. A set's Node is held to its own Machine, and a `user` machine's to the plan.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use indexmap::IndexMap;
use ipnet::IpNet;

use super::Expectation;
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::running::{self, Claims};
use crate::cluster::{
    Address, Class, Datum, Field, Item, Key, Labels, Member, Nic, Node, Position, Source, Spec,
    Stated, Subject, Taint,
};
use crate::diagnostic::Problem;
use crate::model::Kind;
use crate::plan::{Machine, Pool};

/// The Nodes that nothing accounts for yet, by their names.
type Unclaimed<'a> = IndexMap<&'a str, &'a Node>;

impl<'a> Expectation<'a> {
    pub(super) fn nodes(&mut self) -> Result<(), Problem> {
        let (plan, running) = (self.plan, self.running);
        if running.nodes.is_empty() {
            let needs_nodes =
                |pool: &'a Pool| pool.is_made_by_user() && !self.managed_machines(pool).is_empty();
            if plan.pools().any(needs_nodes) && !running.has(Kind::VirtualMachine) {
                return Err(running::missing([Source::NODE], "nodes"));
            }
            self.not_saved(Unsaved::Nodes);
            self.nodes_of_sets(&mut Unclaimed::new());
            return Ok(());
        }

        let mut unclaimed: Unclaimed<'a> =
            running.nodes.values().map(|node| (node.name.as_str(), node)).collect();
        self.nodes_of_user_pools(&mut unclaimed);
        self.nodes_of_named_machines(&mut unclaimed);
        self.nodes_of_sets(&mut unclaimed);
        if self.lacks_machines() {
            // Any of these may be a Machine's.
            unclaimed.clear();
        }
        let links = running.links();
        for node in unclaimed.into_values() {
            let owners = [node.role.ignition(), node.set_name(), node.host_name()];
            let is_managed = owners.iter().all(|owner| plan.manages(owner, &node.name));
            // The Node of an unplanned Machine goes with it.
            if is_managed && links.machine_of(node).is_none() {
                let subject = Subject {
                    class: Class::Machine,
                    name: node.name.clone(),
                    role: Some(node.role),
                    ..Subject::default()
                };
                self.unplanned(&member(&node.name, subject, Spec::default()));
            }
        }
        for node in running.nodes.values().filter(|node| node.is_not_ready) {
            self.note(Fact::NotReady { node: node.name.clone() });
        }
        Ok(())
    }

    /// A machine's Node has its name, or else its address.
    fn nodes_of_user_pools(&mut self, unclaimed: &mut Unclaimed<'a>) {
        let (plan, running) = (self.plan, self.running);
        let pools = Vec::from_iter(plan.pools().filter(|pool| pool.is_made_by_user()));
        let machines = || pools.iter().flat_map(|pool| &pool.machines);
        let links = running.links();
        let by_host_name: HashMap<&str, &Node> =
            running.nodes.values().map(|node| (node.host_name(), node)).collect();
        let without_machine =
            || running.nodes.values().filter(|node| links.machine_of(node).is_none());
        let by_address: HashMap<IpAddr, &Node> = without_machine()
            .flat_map(|node| node.addresses.iter().map(move |address| (*address, node)))
            .collect();

        let mut found: HashMap<&str, &Node> = HashMap::new();
        for machine in machines() {
            let name = machine.name.as_str();
            let node = running.nodes.get(name).or(by_host_name.get(name).copied());
            found.extend(claim(unclaimed, node).map(|node| (name, node)));
        }
        for machine in machines() {
            if !found.contains_key(machine.name.as_str()) {
                let mut addresses = machine.addresses().iter();
                let node = addresses.find_map(|address| by_address.get(&address.host.net.addr()));
                let claimed = claim(unclaimed, node.copied());
                found.extend(claimed.map(|node| (machine.name.as_str(), node)));
            }
        }

        // Where the plan gives neither names nor addresses, any Node of the role will do. One of the
        // right size comes first, whichever pool asks.
        let is_anonymous = |pool: &&&Pool| {
            pool.machines.iter().all(|machine| {
                machine.name_place.is_none()
                    && machine.addresses().is_empty()
                    && !found.contains_key(machine.name.as_str())
            })
        };
        let anonymous = Vec::from_iter(pools.iter().filter(is_anonymous));
        for needs_size in [true, false] {
            for pool in &anonymous {
                let size = &pool.size;
                let mut candidates = without_machine().filter(|node| {
                    let fits = node.spec.cpus.get() == Some(&size.cpus.value)
                        && is_of_memory(node, size.memory_mib.value);
                    node.role == pool.role && (fits || !needs_size)
                });
                for Machine { name, .. } in &pool.machines {
                    if !found.contains_key(name.as_str()) {
                        let node = candidates.find_map(|node| claim(unclaimed, Some(node)));
                        found.extend(node.map(|node| (name.as_str(), node)));
                    }
                }
            }
        }

        for pool in &pools {
            for Machine { name, .. } in &pool.machines {
                // What is `unmanaged` under this name may be a Machine that the installer left.
                let own_name =
                    if running.object(Kind::Machine, name).is_some() { "" } else { name };
                let planned = self.planned.planned(Class::Machine, name);
                let (Some(planned), true) = (planned, plan.manages(&pool.name, own_name)) else {
                    continue;
                };
                match found.get(name.as_str()) {
                    Some(node) => {
                        if ![node.name.as_str(), node.host_name()].contains(&name.as_str()) {
                            let (planned, running) = (name.clone(), node.name.clone());
                            self.note(Fact::Renamed { planned, running });
                        }
                        self.node(node, &planned.subject, Wanted::of(&planned.spec));
                    }
                    None => {
                        let missing = member(name, planned.subject.clone(), Spec::default());
                        (self.compare)(None, Some(&missing));
                    }
                }
            }
        }
    }

    fn nodes_of_named_machines(&mut self, unclaimed: &mut Unclaimed<'a>) {
        let (plan, running) = (self.plan, self.running);
        let (links, claims) = (running.links(), running.claims());
        for pool in plan.pools().filter(|pool| pool.has_named_machines()) {
            for machine in &pool.machines {
                // If the Machine is missing, that is its drift, and its Node is not unplanned.
                unclaimed.swap_remove(machine.name.as_str());
            }
            for (machine, planned) in self.managed_machines(pool) {
                let Some(found) = self.machines.get(machine.name.as_str()).copied() else {
                    continue;
                };
                match links.node_of(found) {
                    Some(node) => {
                        let wanted = Wanted::of(&planned.spec).as_far_as(found, &claims);
                        self.node(node, &planned.subject, wanted);
                    }
                    None => self.lack_node(found, &planned.subject, &claims),
                }
            }
        }
    }

    fn nodes_of_sets(&mut self, unclaimed: &mut Unclaimed<'a>) {
        let (plan, running) = (self.plan, self.running);
        let (links, claims, autoscalers) =
            (running.links(), running.claims(), running.autoscalers());
        let mut machines: HashMap<&str, Vec<&Member>> = HashMap::new();
        for machine in running.objects(Kind::Machine) {
            if let Some(set) = &machine.state().set {
                machines.entry(set).or_default().push(machine);
            }
        }
        // A Node whose Machine was not saved still has the name of its set.
        let mut orphans: HashMap<&str, Vec<&Node>> = HashMap::new();
        for node in unclaimed.values().filter(|node| links.machine_of(node).is_none()) {
            orphans.entry(node.set_name()).or_default().push(node);
        }

        for set in running.objects(Kind::MachineSet) {
            let machines = machines.remove(set.name()).unwrap_or_default();
            let mut orphans = orphans.remove(set.name()).unwrap_or_default();
            let planned = self.planned.planned(Class::MachineSet, set.name());
            let planned = planned.filter(|set| plan.manages(&set.subject.pool, set.name()));
            let replicas = set.spec.replicas.get().map_or(0, |count| *count as usize);
            let is_autoscaled = autoscalers.contains_key(set.name()) || set.state().is_autoscaled;
            if planned.is_some_and(|set| set.spec.max_replicas.get().is_none()) && !is_autoscaled {
                orphans.truncate(replicas.saturating_sub(machines.len()));
            }
            orphans.iter().for_each(|node| _ = unclaimed.swap_remove(node.name.as_str()));

            let count = machines.len() + orphans.len();
            if set.state().is_being_deleted {
                self.note(Fact::SetBeingDeleted { set: set.name().to_owned() });
            }
            let Some(planned) = planned else { continue };
            if running.nodes.is_empty() {
                if count < replicas {
                    self.note(Fact::FewerMachines { set: set.name().to_owned() });
                }
                continue;
            }
            if count < replicas {
                self.lack_nodes(planned, count, replicas);
            }
            let subject = |name: &str| Subject {
                class: Class::Machine,
                name: name.to_owned(),
                number: None,
                ..planned.subject.clone()
            };
            let wanted = |source: &Member| Wanted::of(&source.spec).with_lines_of(&planned.spec);
            for machine in machines.into_iter().filter(|found| plan.manages("", found.name())) {
                match links.node_of(machine) {
                    Some(node) => self.node(node, &subject(machine.name()), wanted(machine)),
                    None => self.lack_node(machine, &subject(machine.name()), &claims),
                }
            }
            for node in orphans {
                self.node(node, &subject(node.host_name()), wanted(set));
            }
        }
    }

    /// Pairs what a Node has with what is wanted of it. Its other labels, taints and addresses are
    /// the cluster's own.
    fn node(&mut self, node: &Node, subject: &Subject, wanted: Wanted) {
        let Wanted { cpus, mut memory_mib, labels, taints, addresses } = wanted;
        if !node.spec.cpus.is_known() {
            self.not_saved(Unsaved::NodeCapacity);
        }
        if memory_mib.get().is_none_or(|planned| is_of_memory(node, *planned)) {
            memory_mib = Stated::Unknown;
        }
        let is_wanted = |key: &String| labels.get().is_some_and(|labels| labels.contains_key(key));
        let own_labels = node.spec.node_labels.get().into_iter().flatten();
        let own_labels = own_labels.filter(|(key, _)| is_wanted(key));
        let own_labels = own_labels.map(|(key, value)| (key.clone(), value.clone())).collect();
        let own_taints = node.spec.taints.items().iter().filter(|own| {
            taints.items().iter().any(|taint| taint.key == own.key && taint.effect == own.effect)
        });
        let [own_addresses, addresses] = wrong_addresses(node, &addresses)
            .map(|list| Some(vec![Nic { addresses: Stated::list(list, None), ..Nic::default() }]));

        let found = Spec {
            cpus: node.spec.cpus.clone(),
            memory_mib: node.spec.memory_mib.clone(),
            node_labels: Stated::Given(own_labels, None),
            taints: Stated::list(own_taints.cloned(), None),
            nics: own_addresses,
            ..Spec::default()
        };
        let cpus = if cpus.get().is_some_and(|cpus| *cpus > 0) { cpus } else { Stated::Unknown };
        let spec = Spec {
            cpus,
            memory_mib,
            node_labels: labels,
            taints,
            nics: addresses,
            ..Spec::default()
        };
        self.pair(&member(&node.name, subject.clone(), found), subject, spec);
    }

    /// A Machine that does not run is a note. One that should have a Node has drifted.
    fn lack_node(&mut self, machine: &Member, subject: &Subject, claims: &Claims<'_>) {
        if machine.state().trouble.is_some() || claims.has_unbound(machine) {
            return;
        }
        let name = machine.state().node.as_deref().unwrap_or(machine.name());
        let found = member(name, subject.clone(), Spec::default());
        let node = Item {
            field: Field::Accessory,
            position: Position::Whole,
            datum: Datum::Text(Source::NODE.to_owned()),
            place: None,
        };
        (self.compare)(Some(&found), Some(&Member { settings: vec![node], ..found.clone() }));
    }

    /// A set's missing Nodes have no names yet, so one member stands for them all.
    fn lack_nodes(&mut self, set: &Member, count: usize, replicas: usize) {
        let place = set.spec.replicas.place().or(set.spec.min_replicas.place());
        let is_planned = set.spec.replicas.get() == Some(&(replicas as u64));
        let with = |count: usize| {
            let replicas = Stated::Given(count as u64, if is_planned { place } else { None });
            let spec = Spec { replicas, ..Spec::default() };
            member(&format!("{}-*", set.name()), set.subject.clone(), spec)
        };
        (self.compare)(Some(&with(count)), Some(&with(replicas)));
    }
}

fn member(node: &str, subject: Subject, spec: Spec) -> Member {
    let key = Key { source: Source::Node, name: node.to_owned(), namespace: String::new() };
    Member { key, ..Member::planned(subject, spec) }
}

/// Takes a Node out of those that are unclaimed, if it is still among them.
fn claim<'a>(unclaimed: &mut Unclaimed<'a>, node: Option<&'a Node>) -> Option<&'a Node> {
    unclaimed.swap_remove(node?.name.as_str())
}

/// A Node shows somewhat less memory than its VM has, and never more.
fn is_of_memory(node: &Node, planned_mib: u64) -> bool {
    let is_no_larger = node.spec.memory_mib.get().is_none_or(|mib| *mib <= planned_mib);
    // A Machine that states no memory has that of its template.
    planned_mib == 0 || node.has_memory_of(planned_mib) && is_no_larger
}

fn parse(address: &Address) -> Option<IpAddr> {
    address.text.parse::<IpNet>().map(|net| net.addr()).or(address.text.parse()).ok()
}

/// For each family in which a Node has none of the wanted addresses: its own, and the first wanted.
/// A Node reports only one address of a family, and only the families that the cluster uses.
fn wrong_addresses(node: &Node, wanted: &[Address]) -> [Vec<Address>; 2] {
    let wanted = Vec::from_iter(wanted.iter().filter_map(|one| Some((parse(one)?, one.place))));
    let is_on_node = |address: &IpAddr| node.addresses.contains(address);
    let has_any = wanted.iter().any(|(address, _)| is_on_node(address));
    let [mut found, mut expected] = [Vec::new(), Vec::new()];
    for is_ipv4 in [true, false] {
        let of_family = || wanted.iter().filter(|(address, _)| address.is_ipv4() == is_ipv4);
        let own = node.addresses.iter().find(|address| address.is_ipv4() == is_ipv4);
        let is_told = own.is_some() || !has_any && !node.addresses.is_empty();
        if let Some((address, place)) = of_family().next()
            && is_told
            && !of_family().any(|(address, _)| is_on_node(address))
        {
            found.extend(own.map(|own| Address::new(own, None)));
            expected.push(Address::new(address, *place));
        }
    }
    [found, expected]
}

/// The values of a machine that show on its Node.
struct Wanted {
    cpus: Stated<u64>,
    memory_mib: Stated<u64>,
    labels: Stated<Labels>,
    taints: Stated<Vec<Taint>>,
    addresses: Vec<Address>,
}

impl Wanted {
    fn of(spec: &Spec) -> Self {
        let addresses = spec.nics().iter().flat_map(|nic| nic.addresses.items());
        Self {
            cpus: spec.cpus.clone(),
            memory_mib: spec.memory_mib.clone(),
            labels: spec.node_labels.clone(),
            taints: spec.taints.clone(),
            addresses: addresses.cloned().collect(),
        }
    }

    /// Leaves out what the Machine does not have either.
    fn as_far_as(mut self, machine: &Member, claims: &Claims<'_>) -> Self {
        let spec = &machine.spec;
        for (ours, theirs) in
            [(&mut self.cpus, &spec.cpus), (&mut self.memory_mib, &spec.memory_mib)]
        {
            if ours.get() != theirs.get() {
                *ours = Stated::Unknown;
            }
        }
        if let Stated::Given(labels, _) = &mut self.labels {
            let theirs = spec.node_labels.get();
            labels.retain(|key, value| theirs.and_then(|labels| labels.get(key)) == Some(&*value));
        }
        if let Stated::Given(taints, _) = &mut self.taints {
            taints.retain(|taint| spec.taints.items().contains(taint));
        }
        // If its IPAddresses were not saved, only the Node can tell.
        if let Ok(claimed) = claims.of(machine) {
            let specs = claimed.iter().map(|address| &address.spec).chain([spec]);
            let theirs: HashSet<&str> = specs.flat_map(Spec::addresses).collect();
            if !self.addresses.iter().all(|address| theirs.contains(&*address.text)) {
                self.addresses.clear();
            }
        }
        self
    }

    /// Gives each value the line of the planned one, where the two are the same.
    fn with_lines_of(self, planned: &Spec) -> Self {
        fn placed<T: PartialEq + Clone>(own: Stated<T>, planned: &Stated<T>) -> Stated<T> {
            if own.get().is_some() && own.get() == planned.get() { planned.clone() } else { own }
        }
        Self {
            cpus: placed(self.cpus, &planned.cpus),
            memory_mib: placed(self.memory_mib, &planned.memory_mib),
            labels: placed(self.labels, &planned.node_labels),
            taints: placed(self.taints, &planned.taints),
            addresses: self.addresses,
        }
    }
}
