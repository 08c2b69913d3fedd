//! Leaves out of bootstrap, stand-ins and settings what a machine or a set already tells.

use std::collections::HashSet;

use super::key::ChangeKey;
use crate::cluster::{Class, Field};
use crate::diagnostic::Place;
use crate::diff::changes::{Change, MemberChange};
use crate::diff::effect::Verb;
use crate::model::{Kind, Role};

/// A [`ChangeKey`] with the lines of its values, which tell two equal edits apart.
#[derive(PartialEq, Eq, Hash)]
struct PlacedKey {
    key: ChangeKey,
    old_place: Option<Place>,
    new_place: Option<Place>,
}

impl PlacedKey {
    fn of(change: &Change) -> Self {
        Self {
            key: ChangeKey::of(change),
            old_place: change.old_place,
            new_place: change.new_place,
        }
    }

    /// The keys under which a change may recur: as it is; without its old or its new value, in a
    /// setting that one side leaves to a default; or without lines, in an object.
    fn of_repeats(change: &Change) -> [Self; 4] {
        let (mut added, mut removed) = (Self::of(change), Self::of(change));
        (added.key.old, added.old_place) = (None, None);
        (removed.key.new, removed.new_place) = (None, None);
        let in_object = Self { old_place: None, new_place: None, ..Self::of(change) };
        [Self::of(change), added, removed, in_object]
    }
}

/// Whether a subject is one that the running cluster has, rather than a copy of one or a setting.
pub fn is_primary(member: &MemberChange) -> bool {
    !member.is_stand_in
        && member.subject.role != Some(Role::Bootstrap)
        && !member.subject.class.is_settings()
}

/// What the primary subjects tell, and so the others need not.
#[derive(Default)]
struct Reported {
    edits: HashSet<PlacedKey>,
    /// Each pool with the verbs of its machines and sets.
    verbs: HashSet<(String, Verb)>,
    /// Each pool with the numbers of its machines that come or go.
    numbers: HashSet<(String, u64)>,
    /// The pools whose sets change in count or place, or whose own settings change.
    reshaped: HashSet<String>,
}

impl Reported {
    fn add(&mut self, MemberChange { subject, verb, changes, .. }: &MemberChange) {
        self.edits.extend(changes.iter().flat_map(PlacedKey::of_repeats));
        self.verbs.insert((subject.pool.clone(), *verb));
        if subject.class == Class::Machine && matches!(verb, Verb::Added | Verb::Removed) {
            self.numbers.extend(subject.number.map(|number| (subject.pool.clone(), number)));
        }
        let reshapes = |change: &Change| {
            matches!(change.field, Field::Replicas | Field::MinReplicas | Field::Zone)
                || change.field.is_placement()
        };
        if subject.class == Class::MachineSet
            && (*verb != Verb::Changed || changes.iter().any(reshapes))
        {
            self.reshaped.insert(subject.pool.clone());
        }
    }

    fn remove_from(&self, member: &mut MemberChange) {
        let (class, pool) = (member.subject.class, &member.subject.pool);
        let has_verb = |verb: Verb| self.verbs.contains(&(pool.clone(), verb));
        let follows_its_sets = member.is_stand_in && self.reshaped.contains(pool);
        if follows_its_sets {
            member.verb = Verb::Changed;
        }
        let is_repeat = |change: &Change| match &change.field {
            _ if self.edits.contains(&PlacedKey::of(change)) => true,
            Field::Name if class == Class::Pool => has_verb(Verb::Added) || has_verb(Verb::Removed),
            Field::Retired => {
                let mut numbers = change.numbers().into_iter().flatten();
                numbers.any(|number| self.numbers.contains(&(pool.clone(), number)))
            }
            Field::ClusterName => follows_its_sets,
            field => follows_its_sets && field.is_placement(),
        };
        member.changes.retain(|change| !is_repeat(change));
    }
}

pub fn drop_repeats(subjects: &mut Vec<MemberChange>) {
    let mut reported = Reported::default();
    subjects.iter().filter(|subject| is_primary(subject)).for_each(|subject| reported.add(subject));
    let pools = subjects.iter().filter(|merged| merged.subject.class == Class::Pool);
    let is_setting = |change: &Change| matches!(change.field, Field::Setting(..));
    let with_settings = pools.filter(|pool| pool.changes.iter().any(is_setting));
    reported.reshaped.extend(with_settings.map(|pool| pool.subject.pool.clone()));
    let is_alone = subjects.len() == 1;
    for subject in subjects.iter_mut() {
        if !is_primary(subject) {
            reported.remove_from(subject);
        } else if subject.key.kind() == Some(Kind::Kustomization) && !is_alone {
            // Its list of files only follows the other objects.
            subject.verb = Verb::Changed;
            let is_list = |change: &Change| {
                change.path.as_ref().is_some_and(|path| path.keys().eq(["resources"]))
            };
            subject.changes.retain(|change| !is_list(change));
        }
    }
    subjects.retain(|subject| subject.verb != Verb::Changed || !subject.changes.is_empty());
}
