//! The gate: which of the outcomes that a cluster guards against a change would bring about.

use std::collections::BTreeSet;

use super::changes::MemberChange;
use super::comparison::{Breach, Comparison};
use super::effect::Verb;
use crate::cluster::{Class, Field};
use crate::model::{Effect, Guard};

/// What became of a cluster in a review.
#[derive(Clone, Copy)]
pub enum Fate<'a> {
    Compared(&'a Comparison),
    Added,
    Removed,
    NotCompared,
}

/// Returns `None` if the cluster passes.
pub fn check(input: &str, fate: Fate<'_>, guards: &BTreeSet<Guard>) -> Option<Breach> {
    if guards.is_empty() {
        return None;
    }
    let (outcomes, not_compared) = match fate {
        Fate::Compared(comparison) => (outcomes(comparison), comparison.is_incomplete()),
        Fate::Added => (BTreeSet::from([Guard::Effect(Effect::NewVm)]), false),
        Fate::Removed => (BTreeSet::from([Guard::Effect(Effect::DeletesVm)]), false),
        Fate::NotCompared => (BTreeSet::new(), true),
    };
    let fails_on = Vec::from_iter(outcomes.intersection(guards).copied());
    (not_compared || !fails_on.is_empty()).then(|| Breach {
        input: input.to_owned(),
        fails_on,
        not_compared,
    })
}

/// Every effect and hazard that any form of the report tells.
fn outcomes(comparison: &Comparison) -> BTreeSet<Guard> {
    let of_fields = comparison.subjects.iter().flat_map(|member| &member.changes);
    // The JSON lists the fields only of an object that both sides have.
    let changed = comparison.objects.iter().filter(|object| object.verb == Verb::Changed);
    let of_fields =
        of_fields.chain(changed.flat_map(|object| &object.changes)).map(|change| change.effect);
    let of_members =
        comparison.subjects.iter().chain(&comparison.objects).map(|member| member.effect);
    let of_members = of_members.chain(of_fields);
    let effects = of_members.chain(comparison.settings.iter().map(|setting| setting.effect));
    let hazards = comparison.hazards.iter().map(|finding| Guard::Hazard(finding.hazard()));
    let replaces = comparison.subjects.iter().any(replaces_a_vm).then_some(Guard::ReplacesVm);
    effects.map(Guard::Effect).chain(hazards).chain(replaces).collect()
}

fn replaces_a_vm(member: &MemberChange) -> bool {
    let only_adds = |field: &Field| matches!(field, Field::Replicas | Field::MinReplicas);
    match (member.subject.class, member.verb) {
        (Class::Machine | Class::MachineSet, Verb::Renamed) => member.effect.touches_vms(),
        (Class::Machine | Class::MachineSet | Class::ControlPlaneSet, Verb::Changed) => member
            .changes
            .iter()
            .any(|change| change.effect.replaces_vm() && !only_adds(&change.field)),
        _ => false,
    }
}
