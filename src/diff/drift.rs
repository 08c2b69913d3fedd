//! Drift: a review whose old side is a running cluster. Only what the plan decides is compared.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::changes::{Change, MemberChange, OldSide, PlanSide, ReviewOptions, Sides};
use super::compare::{self, Difference, Equality};
use super::comparison::Comparison;
use super::effect::Verb;
use super::note::{Note, Scope};
use super::words::facts;
use crate::cluster::fact::Fact;
use crate::cluster::{
    Class, Datum, Field, Member, PlannedCluster, RunningCluster, Source, View, expected,
};
use crate::diagnostic::{Problem, Sources};
use crate::model::{Effect, Kind};
use crate::plan::Plan;

/// Fails if the saved output lacks what the comparison needs.
pub fn compare(
    plan: &Plan,
    running: &RunningCluster,
    sources: &Sources,
    options: ReviewOptions,
) -> Result<Comparison, Problem> {
    let mut planned = PlannedCluster::of_plan(plan, View::Both);
    planned.keep_running_zones(plan, running);
    let sides = Sides {
        old: OldSide::Running(running, &[]),
        new: PlanSide { plan, cluster: &planned, sources },
        has_machine_api: running.is_seen_through_the_machine_api(),
        sets: &plan.sets,
        options,
    };
    let mut members = Vec::new();
    let mut survey = expected::survey(plan, &planned, running, &mut |found, expected| {
        members.extend(sides.changes(found, expected));
    })?;
    members.iter_mut().filter(|member| member.key.source == Source::Node).for_each(as_a_node);
    let mut lagging =
        Vec::from_iter(running.objects(Kind::Machine).filter_map(|machine| lag(machine, running)));
    if options.replaces_lagging {
        lagging.retain(|lag| {
            let replacement = replacement(lag, &sides);
            let stays = replacement.is_none();
            members.extend(replacement);
            stays
        });
    }
    let mut comparison =
        Comparison::new(members, &Sides { old: OldSide::Running(running, &survey.facts), ..sides });

    let facts = &mut survey.facts;
    facts.extend(lagging);
    match running.release() {
        Some(to) if to > plan.running_release => facts.push(Fact::Upgraded { to }),
        Some(runs) if runs < plan.running_release => facts.push(Fact::NotUpgraded { runs }),
        _ => {}
    }
    facts.extend(running.misplaced.iter().map(|name| Fact::Misplaced { object: name.clone() }));
    facts.extend(plan.unmanaged.keys().map(|name| Fact::Unmanaged { name: name.clone() }));
    comparison.notes.extend(facts::notes(facts, sides.secrets()).into_iter().map(Note::OfDrift));
    comparison.scope =
        Some(Scope::OfDrift(facts::scope(&survey, running.infrastructure.is_some())));
    comparison.facts = survey.facts;
    Ok(comparison)
}

/// Gives a Node's changes the effects that would repair them. Its Machine is already as planned, so
/// no controller will.
fn as_a_node(node: &mut MemberChange) {
    if node.verb != Verb::Changed {
        return;
    }
    join_taints(&mut node.changes);
    for change in &mut node.changes {
        change.is_of_node = true;
        change.effect = match change.field {
            Field::NodeLabel | Field::Taint => Effect::InPlace,
            _ if change.effect == Effect::RestartsVm => Effect::RestartsVm,
            _ => Effect::NewVm,
        };
        if matches!(change.field, Field::Accessory | Field::Replicas) {
            node.verb = Verb::Added;
        }
    }
    node.effect = Effect::worst(node.changes.iter().map(|change| change.effect));
}

/// A Node has one taint of each key and effect, so one with another value is a single change.
fn join_taints(changes: &mut Vec<Change>) {
    let identity = |datum: &Option<Datum>| match datum {
        Some(Datum::Taint(taint)) => Some((taint.key.clone(), taint.effect.clone())),
        _ => None,
    };
    let mut found = HashMap::new();
    changes.retain(|change| match identity(&change.old) {
        Some(taint) => {
            found.insert(taint, change.old.clone());
            false
        }
        None => true,
    });
    for change in changes {
        if let Some(taint) = identity(&change.new) {
            change.difference.old = found.remove(&taint).flatten();
        }
    }
}

/// A MachineSet copies its template once, into each Machine that it makes.
fn lag(machine: &Member, running: &RunningCluster) -> Option<Fact> {
    let set = running.object(Kind::MachineSet, machine.state().set.as_ref()?)?;
    let is_lag = |difference: &Difference| match difference.field {
        // Controllers put labels of their own on a Machine.
        Field::MachineLabel => difference.new.is_some(),
        _ => true,
    };
    let differences = compare::specs(&machine.spec, &set.spec, Equality::ByMeaning);
    let fields: IndexSet<Field> =
        differences.into_iter().filter(is_lag).map(|difference| difference.field).collect();
    (!fields.is_empty()).then(|| Fact::Lags {
        machine: machine.name().to_owned(),
        set: set.name().to_owned(),
        fields: fields.into_iter().collect(),
    })
}

/// Tells a Machine that lags its managed set as one that needs a new VM.
fn replacement(lag: &Fact, sides: &Sides<'_>) -> Option<MemberChange> {
    let Fact::Lags { machine, set, fields } = lag else { return None };
    let running = sides.old.cluster();
    let planned = sides.new.cluster.planned(Class::MachineSet, set)?;
    let found = running.object(Kind::Machine, machine)?;
    if !sides.new.plan.manages(&planned.subject.pool, set) {
        return None;
    }
    let wanted =
        Member { spec: running.object(Kind::MachineSet, set)?.spec.clone(), ..found.clone() };
    let mut member = sides.changes([found], [&wanted]).pop()?;
    // Where the set has drifted and the Machine has not, the Machine is right.
    let unplanned = compare::specs(&found.spec, &planned.spec, Equality::ByMeaning);
    let is_unplanned = |field: &Field| unplanned.iter().any(|other| other.field == *field);
    member.changes.retain(|change| fields.contains(&change.field) && is_unplanned(&change.field));
    if member.changes.is_empty() {
        return None;
    }
    for change in &mut member.changes {
        (change.effect, change.cause) = (Effect::NewVm, None);
    }
    member.subject.pool.clone_from(&planned.subject.pool);
    member.effect = Effect::NewVm;
    Some(member)
}
