//! What a plan expects of the Nodes, which alone tell what the VMs are really like.
//!
//! A Node is held to what its Machine and the plan agree on, since any other value is already the
//! Machine's drift. A set's Node is held to its own Machine, and a `user` machine's to the plan.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::node_values::Wanted;
use super::{Expectation, user_nodes};
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::running::{self, Claims};
use crate::cluster::{
    Class, Datum, Field, Item, Key, Member, Node, Position, Source, Spec, Stated, Subject,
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
            running.nodes().map(|node| (node.name.as_str(), node)).collect();
        self.nodes_of_user_pools(&mut unclaimed);
        self.nodes_of_named_machines(&mut unclaimed);
        self.nodes_of_sets(&mut unclaimed);
        if self.lacks_machines() {
            // Any of these may be a Machine's.
            unclaimed.clear();
        }
        let links = running.links();
        for node in unclaimed.into_values() {
            let is_managed =
                plan.manages(node.set_name(), &node.name) && plan.manages_name(node.host_name());
            // The Node of an unplanned Machine goes with it.
            if !is_managed || links.machine_of(node).is_some() {
                continue;
            } else if !plan.manages_name(node.role.ignition()) {
                // Nothing tells whether it is of the unmanaged pool that has its role's name.
                self.note(Fact::Unmanaged { name: node.name.clone() });
            } else {
                let subject = Subject {
                    class: Class::Machine,
                    name: node.name.clone(),
                    role: Some(node.role),
                    ..Subject::default()
                };
                self.unplanned(&member(&node.name, subject, Spec::default()));
            }
        }
        for node in running.nodes().filter(|node| node.is_not_ready) {
            self.note(Fact::NotReady { node: node.name.clone() });
        }
        Ok(())
    }

    fn nodes_of_user_pools(&mut self, unclaimed: &mut Unclaimed<'a>) {
        let (plan, running) = (self.plan, self.running);
        let found = user_nodes::find(plan, running);
        for node in found.values() {
            unclaimed.swap_remove(node.name.as_str());
        }
        for pool in plan.pools().filter(|pool| pool.is_made_by_user()) {
            for Machine { name, .. } in &pool.machines {
                // What is `unmanaged` under this name may be a Machine that the installer left.
                let has_leftover = running.object(Kind::Machine, name).is_some();
                let is_managed =
                    plan.manages_name(&pool.name) && (has_leftover || plan.manages_name(name));
                let Some(planned) = self.planned.planned(Class::Machine, name) else { continue };
                match found.get(name.as_str()) {
                    _ if !is_managed => {}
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
                        let wanted = Wanted::of(&planned.spec).agreed_with(found, &claims);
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
            let staying = machines.iter().filter(|found| !found.state().is_being_deleted).count();
            if staying > replicas && set.spec.replicas.get().is_some() {
                self.note(Fact::MoreMachines { set: set.name().to_owned() });
            }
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
            for machine in machines.into_iter().filter(|found| plan.manages_name(found.name())) {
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

    fn node(&mut self, node: &Node, subject: &Subject, wanted: Wanted) {
        if !node.spec.cpus.is_known() {
            self.not_saved(Unsaved::NodeCapacity);
        }
        let [found, expected] = wanted.beside(node);
        self.pair(&member(&node.name, subject.clone(), found), subject, expected);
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
