//! Merges the changes of all the members that describe one machine or set, so that each is told once.
//!
//! A change is left out only where the very same change is told elsewhere, or where it merely follows
//! from one that is told.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::changes::{Change, MemberChange, Sides};
use super::effect::Verb;
use crate::cluster::{Class, Datum, Field, Position, spelling};
use crate::diagnostic::Place;
use crate::model::{Effect, Kind, Role, kargs, names};

/// What makes two changes the same one, whichever members they are found in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChangeKey {
    pub field: Field,
    /// The key of a label.
    label: Option<String>,
    /// The index of a network's NIC. The other fields of a NIC are the same on each.
    nic: Option<usize>,
    old: Option<Datum>,
    new: Option<Datum>,
}

/// A [`ChangeKey`] with the lines of its values, which tell two equal edits apart.
#[derive(PartialEq, Eq, Hash)]
struct PlacedKey {
    key: ChangeKey,
    old_place: Option<Place>,
    new_place: Option<Place>,
}

impl ChangeKey {
    pub fn of(change: &Change) -> Self {
        let label = match &change.position {
            Position::Key(key) if change.field.is_label() => Some(key.clone()),
            _ => None,
        };
        let nic = (change.field == Field::Network).then_some(change.nic);
        let (old, new) = (change.old.clone(), change.new.clone());
        Self { field: change.field.clone(), label, nic, old, new }
    }

    /// The same for every change of this field, whatever its values.
    pub fn without_values(self) -> Self {
        Self { old: None, new: None, ..self }
    }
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
    let mut subjects = Vec::from_iter(groups.values().filter_map(|group| merge(group, sides)));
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

fn merge(group: &[&MemberChange], sides: &Sides<'_>) -> Option<MemberChange> {
    let planned = group.iter().find(|member| member.key.is_planned());
    let lifecycle_changes = || group.iter().filter(|member| member.comes_or_goes());
    let lifecycle =
        lifecycle_changes().min_by_key(|member| (!member.key.is_planned(), member.effect));
    let first = lifecycle.or(group.first())?;
    let is_planned_lifecycle = lifecycle.is_some_and(|lifecycle| lifecycle.key.is_planned());

    let mut changes: IndexMap<ChangeKey, Change> = IndexMap::new();
    // A planned member comes first, so that its changes are kept with their lines.
    for member in planned.into_iter().chain(group.iter().filter(|member| !member.key.is_planned()))
    {
        let is_added_part = member.key.is_accessory() && member.verb != Verb::Changed;
        // The objects of what comes or goes as a whole may confirm a change, and add none of their own.
        let adds_nothing = is_planned_lifecycle && !member.key.is_planned()
            || is_added_part && (lifecycle.is_some() || planned.is_some());
        // The planned member tells where its set keeps a master, whatever its objects say.
        let is_kept = !member.key.is_planned()
            && sides.new.cluster.kept_zones.contains_key(&member.subject.name);
        let is_told = |change: &&Change| !is_kept || change.effect != Effect::InstallOnly;
        for change in
            member.changes.iter().filter(is_told).map(with_bare_networks).map(with_clone_mode)
        {
            let key = ChangeKey::of(&change);
            match changes.get_mut(&key) {
                Some(known) => {
                    // A Cluster API object cannot stand for a change that does more than it tells.
                    if change.effect <= known.effect
                        || !member.key.kind().is_some_and(Kind::is_of_cluster_api)
                    {
                        known.path = known.path.take().or(change.path);
                    }
                    known.effect = Effect::worst([known.effect, change.effect]);
                    known.cause = known.cause.take().or(change.cause);
                }
                None if adds_nothing => {}
                None => _ = changes.insert(key, change),
            }
        }
    }
    let mut changes = Vec::from_iter(changes.into_values());
    // In drift any value may be wrong by itself.
    let has_a_cause = !sides.is_drift() && !changes.iter().all(follows_from_another);
    // A set that `gitops` gains or loses as its pool becomes static, or no longer is, is told as that alone.
    let is_told_whole =
        lifecycle.is_some() && !is_planned_lifecycle && first.subject.class == Class::MachineSet;
    // The kargs name each NIC by one of these.
    let renames_a_nic =
        changes.iter().any(|change| matches!(change.field, Field::MacAddress | Field::Interface));
    let is_kargs = |field: &Field| matches!(field, Field::Other(path) if path.keys().last() == Some(kargs::VMX_KEY));
    let is_implied = |change: &mut Change| {
        (lifecycle.is_some() || has_a_cause) && follows_from_another(change)
            || is_told_whole && planned.is_some()
            || renames_a_nic && is_kargs(&change.field)
    };
    let implied = changes.extract_if(.., is_implied).collect();

    // Objects that move to another namespace are removed under one key and added under another.
    let has = |verb: Verb| lifecycle_changes().any(|member| member.verb == verb);
    let verb = match lifecycle {
        Some(_) if !is_planned_lifecycle && has(Verb::Removed) && has(Verb::Added) => Verb::Renamed,
        Some(lifecycle) => lifecycle.verb,
        None => Verb::Changed,
    };
    let mut outline = first.outline.clone();
    if outline.addresses.is_empty() {
        let addresses = group.iter().flat_map(|member| &member.outline.addresses);
        outline.addresses = IndexSet::<_>::from_iter(addresses).into_iter().cloned().collect();
    }
    Some(MemberChange {
        // The key is an object's if any object shows that the subject is added or removed.
        key: lifecycle_changes()
            .find(|member| !member.key.is_planned())
            .unwrap_or(first)
            .key
            .clone(),
        subject: first.subject.clone(),
        verb,
        effect: lifecycle.map_or(Effect::InstallOnly, |lifecycle| lifecycle.effect),
        cause: lifecycle.and_then(|lifecycle| lifecycle.cause.clone()),
        changes,
        implied,
        is_empty_set: planned.unwrap_or(first).is_empty_set,
        outline,
        is_stand_in: group.iter().all(|member| member.is_stand_in),
        is_unmanaged: first.is_unmanaged,
    })
}

/// One API has a network's path and the other its name, so a path is kept only if it alone changes.
fn with_bare_networks(change: &Change) -> Change {
    let mut change = change.clone();
    let [old, new] = change.texts().map(|text| text.map(spelling::bare_name));
    if change.field == Field::Network && old != new {
        let [old, new] = [old, new].map(|name| name.map(|name| Datum::Text(name.to_owned())));
        (change.difference.old, change.difference.new) = (old, new);
    }
    change
}

/// A plan spells out the default that a Machine API object leaves unsaid.
fn with_clone_mode(mut change: Change) -> Change {
    if change.field == Field::CloneMode && !change.texts().contains(&Some(names::FULL_CLONE)) {
        for side in [&mut change.difference.old, &mut change.difference.new] {
            side.get_or_insert_with(|| Datum::Text(names::FULL_CLONE.to_owned()));
        }
    }
    change
}

/// Claims follow from addresses, and an autoscaled set's replicas from its minimum.
fn follows_from_another(change: &Change) -> bool {
    match change.field {
        Field::AddressPool => change.old_place.or(change.new_place).is_none(),
        Field::Accessory => true,
        Field::Replicas => change.effect == Effect::InPlace && change.new.is_some(),
        _ => false,
    }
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

/// Whether a subject is one that the running cluster has, rather than a copy of one or a setting.
fn is_primary(member: &MemberChange) -> bool {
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

fn drop_repeats(subjects: &mut Vec<MemberChange>) {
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
