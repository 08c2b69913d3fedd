//! Merges the changes of all the members that describe one machine or set, so that each is told once.
//!
//! A change is left out only where the very same change is told elsewhere, or where it merely follows
//! from one that is told.

mod group;
mod key;
mod repeats;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::changes::{MemberChange, Sides};
use super::effect::Verb;
use crate::cluster::{Class, Field};
use crate::diagnostic::Place;
use crate::model::{Effect, Role};
use repeats::{drop_repeats, is_primary};

pub use key::ChangeKey;

/// Returns one change for each machine, set, other object and group of settings.
pub fn by_subject(members: &[MemberChange], sides: &Sides<'_>) -> Vec<MemberChange> {
    let renamed = members.iter().filter(|member| member.verb == Verb::Renamed);
    let old_names: HashSet<(Class, &str)> = renamed
        .filter_map(|member| {
            Some((member.subject.class, member.change_of(&Field::Name)?.old.as_ref()?.as_text()?))
        })
        .collect();

    let mut groups: IndexMap<_, Vec<&MemberChange>> = IndexMap::new();
    for member @ MemberChange { subject, key, .. } in members {
        if !old_names.contains(&(subject.class, &subject.name)) {
            let kind = if subject.class == Class::OtherObject { key.kind_name() } else { "" };
            groups.entry((subject.class, (kind, &subject.name))).or_default().push(member);
        }
    }
    let mut subjects =
        Vec::from_iter(groups.values().filter_map(|members| group::merge(members, sides)));
    // Effects spread first, so that a change that is then left out has still had its say.
    subjects.iter_mut().for_each(give_zone_its_effect);
    spread_effects(&mut subjects);
    subjects.iter_mut().for_each(|subject| fold_into_zone(subject, sides));
    // In drift a setting is the Infrastructure's, which is wrong apart from any machine.
    if !sides.is_drift() {
        drop_repeats(&mut subjects);
    }
    for MemberChange { verb, effect, changes, .. } in &mut subjects {
        let own = (*verb != Verb::Changed).then_some(*effect);
        *effect = Effect::worst(changes.iter().map(|change| change.effect).chain(own));
    }
    subjects
}

/// A move to another zone does the worst that the fields of its placement do.
fn give_zone_its_effect(subject: &mut MemberChange) {
    let placement = subject.changes.iter().filter(|change| change.field.is_placement());
    let Some(worst) = placement.min_by_key(|change| change.effect).cloned() else { return };
    if let Some(zone) = subject.changes.iter_mut().find(|change| change.field == Field::Zone) {
        (zone.effect, zone.path) = (worst.effect, worst.path);
    }
}

/// Tells a move to another zone as one change. A zone that is itself new is told field by field too.
fn fold_into_zone(subject: &mut MemberChange, sides: &Sides<'_>) {
    let Some([_, Some(name)]) = subject.change_of(&Field::Zone).map(|zone| zone.texts()) else {
        return;
    };
    if sides.old_plan().is_some_and(|old| old.cluster.planned(Class::FailureDomain, name).is_some())
    {
        subject
            .implied
            .extend(subject.changes.extract_if(.., |change| change.field.is_placement()));
    }
}

/// Gives one edit one effect: a setting gets the worst among the machines and sets whose new value
/// comes from its line. A master's Machine gets the roll of a set that changes alike.
fn spread_effects(subjects: &mut [MemberChange]) {
    let mut rolling: HashSet<ChangeKey> = HashSet::new();
    let mut by_line: HashMap<Place, Effect> = HashMap::new();
    for subject in subjects.iter().filter(|subject| is_primary(subject)) {
        for change in &subject.changes {
            if change.effect == Effect::RollsControlPlane {
                rolling.insert(ChangeKey::of(change));
            }
            if let Some(place) = change.new_place {
                let worst = by_line.entry(place).or_insert(change.effect);
                *worst = Effect::worst([*worst, change.effect]);
            }
        }
    }
    for MemberChange { subject, changes, .. } in subjects {
        for change in changes.iter_mut() {
            let spread = match (subject.class, subject.role) {
                (Class::Machine, Some(Role::ControlPlane))
                    if change.effect != Effect::InstallOnly
                        && rolling.contains(&ChangeKey::of(change)) =>
                {
                    Some(Effect::RollsControlPlane)
                }
                (class, _) if class.is_settings() => {
                    change.new_place.and_then(|place| by_line.get(&place).copied())
                }
                _ => None,
            };
            change.effect = Effect::worst(spread.into_iter().chain([change.effect]));
        }
    }
}
