//! Reads a plan as the objects that it expects in a running cluster's saved output.
//!
//! Each planned member is given the key of the object that stands for it, so that the two sides pair
//! up as those of a review do. What the plan leaves to the cluster is left out of both sides. Each
//! pair is handed on as it is made, so that a large cluster is not held a third time.

mod cluster_api;
mod control_plane;
mod infrastructure;
mod machine_api;
mod node_values;
mod nodes;
mod untyped;
mod user_nodes;
mod vms;

use std::collections::{BTreeMap, HashMap};

use super::fact::{Fact, Unsaved};
use super::{Class, Key, Member, PlannedCluster, RunningCluster, Source, Spec, Subject, running};
use crate::diagnostic::Problem;
use crate::model::{Kind, names};
use crate::plan::{Machine, Plan, Pool};

/// Takes a member as the cluster has it, and as the plan expects it. At least one is given.
pub type Compare<'a> = &'a mut dyn FnMut(Option<&Member>, Option<&Member>);

/// What was compared, and what else was found.
#[derive(Default)]
pub struct Survey {
    /// How many objects of each source are on both sides.
    pub counts: BTreeMap<Source, usize>,
    pub facts: Vec<Fact>,
}

struct Expectation<'a> {
    plan: &'a Plan,
    planned: &'a PlannedCluster,
    running: &'a RunningCluster,
    compare: Compare<'a>,
    /// The Machine that stands for each planned machine, by the planned name.
    machines: HashMap<&'a str, &'a Member>,
    survey: Survey,
}

/// Pairs all that the plan decides with what the cluster has. Fails if the saved output lacks a kind
/// without which a whole pool would go unseen, so that missing data never passes.
pub fn survey<'a>(
    plan: &'a Plan,
    planned: &'a PlannedCluster,
    running: &'a RunningCluster,
    compare: Compare<'a>,
) -> Result<Survey, Problem> {
    let (machines, survey) = (HashMap::new(), Survey::default());
    let mut expectation = Expectation { plan, planned, running, compare, machines, survey };
    if running.is_seen_through_the_machine_api() {
        expectation.machine_api()?;
    } else if expectation.is_own_output() && expectation.lacks_machines() {
        expectation.not_saved(Unsaved::Machines);
    }
    if expectation.is_own_output() {
        expectation.nodes()?;
    }
    if running.has(Kind::VSphereMachine) {
        expectation.cluster_api();
    }
    if running.has(Kind::VirtualMachine) {
        expectation.vms();
    }
    if expectation.survey.counts.is_empty() && running.infrastructure.is_none() {
        return Err(running::missing_infrastructure());
    }
    expectation.infrastructure();
    Ok(expectation.survey)
}

impl<'a> Expectation<'a> {
    /// The Nodes and the Infrastructure of a management cluster would say nothing of this one.
    fn is_own_output(&self) -> bool {
        self.running.is_seen_through_the_machine_api() || !self.running.has(Kind::VSphereMachine)
    }

    /// Whether the Machine API runs some pool, and only VMs were saved in the place of its objects.
    fn lacks_machines(&self) -> bool {
        !self.running.is_seen_through_the_machine_api()
            && !self.plan.pools().all(|pool| pool.is_made_by_user() || pool.machines.is_empty())
    }

    /// Expects the object that was found to have this spec.
    fn pair(&mut self, found: &Member, subject: &Subject, spec: Spec) {
        self.pair_with(found, Member::planned(subject.clone(), spec));
    }

    fn pair_with(&mut self, found: &Member, expected: Member) {
        *self.survey.counts.entry(found.key.source.clone()).or_default() += 1;
        (self.compare)(Some(found), Some(&Member { key: found.key.clone(), ..expected }));
    }

    /// Expects an object that was not found.
    fn lack(&mut self, kind: Kind, name: &str, subject: &Subject, spec: Spec) {
        let namespace = match kind {
            Kind::VirtualMachine => "",
            _ if kind.is_of_cluster_api() => self.plan.namespace(),
            _ => names::MACHINE_API_NAMESPACE,
        };
        let key = Key {
            source: Source::Object(kind),
            name: name.to_owned(),
            namespace: namespace.to_owned(),
        };
        (self.compare)(None, Some(&Member { key, ..Member::planned(subject.clone(), spec) }));
    }

    /// Tells of an object that the plan does not have.
    fn unplanned(&mut self, found: &Member) {
        (self.compare)(Some(found), None);
    }

    fn note(&mut self, fact: Fact) {
        self.survey.facts.push(fact);
    }

    fn not_saved(&mut self, kind: Unsaved) {
        self.note(Fact::NotSaved(kind));
    }

    /// The planned machines of a pool that are not `unmanaged`, each with its member.
    fn managed_machines(&self, pool: &'a Pool) -> Vec<(&'a Machine, &'a Member)> {
        let managed =
            pool.machines.iter().filter(|machine| self.plan.manages(&pool.name, &machine.name));
        managed
            .filter_map(|machine| {
                Some((machine, self.planned.planned(Class::Machine, &machine.name)?))
            })
            .collect()
    }
}
