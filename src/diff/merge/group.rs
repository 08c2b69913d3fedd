//! Makes one change of those of all the members that describe one subject.

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};

use super::key::ChangeKey;
use crate::cluster::{Class, Datum, Field, spelling};
use crate::diff::changes::{Change, MemberChange, Outline, Sides};
use crate::diff::effect::Verb;
use crate::model::{Effect, Kind, kargs, names};

/// The members that describe one subject, and that differ.
struct Group<'a> {
    members: &'a [&'a MemberChange],
    planned: Option<&'a MemberChange>,
    /// The member that tells that the subject comes or goes: the planned one, or else the worst.
    lifecycle: Option<&'a MemberChange>,
}

pub fn merge(members: &[&MemberChange], sides: &Sides<'_>) -> Option<MemberChange> {
    let coming_or_going = || members.iter().copied().filter(|member| member.comes_or_goes());
    let planned = members.iter().copied().find(|member| member.key.is_planned());
    let lifecycle =
        coming_or_going().min_by_key(|member| (!member.key.is_planned(), member.effect));
    let first = lifecycle.or(members.first().copied())?;
    // The key is an object's if any object shows that the subject is added or removed.
    let key = &coming_or_going().find(|member| !member.key.is_planned()).unwrap_or(first).key;

    let group = Group { members, planned, lifecycle };
    let mut changes = group.distinct_changes(sides);
    let implied = group.take_implied(&mut changes, sides);
    Some(MemberChange {
        key: key.clone(),
        subject: first.subject.clone(),
        verb: group.verb(),
        effect: lifecycle.map_or(Effect::InstallOnly, |lifecycle| lifecycle.effect),
        cause: lifecycle.and_then(|lifecycle| lifecycle.cause.clone()),
        changes,
        implied,
        is_empty_set: planned.unwrap_or(first).is_empty_set,
        is_left_out: planned.unwrap_or(first).is_left_out,
        outline: group.with_addresses(first.outline.clone()),
        is_stand_in: members.iter().all(|member| member.is_stand_in),
        is_unmanaged: first.is_unmanaged,
    })
}

impl Group<'_> {
    fn distinct_changes(&self, sides: &Sides<'_>) -> Vec<Change> {
        let mut distinct: IndexMap<ChangeKey, Change> = IndexMap::new();
        let objects = self.members.iter().copied().filter(|member| !member.key.is_planned());
        // The planned member comes first, so that its changes are kept with their lines.
        for member in self.planned.into_iter().chain(objects) {
            // The planned member tells where its set keeps a master, whatever its objects say.
            let is_kept = !member.key.is_planned()
                && sides.new.cluster.kept_zones.contains_key(&member.subject.name);
            let is_told = |change: &&Change| !is_kept || change.effect != Effect::InstallOnly;
            for change in member.changes.iter().filter(is_told) {
                let change = with_clone_mode(with_bare_networks(change));
                match distinct.entry(ChangeKey::of(&change)) {
                    Entry::Occupied(known) => confirm(known.into_mut(), change, member),
                    Entry::Vacant(_) if self.only_confirms(member) => {}
                    Entry::Vacant(new) => _ = new.insert(change),
                }
            }
        }
        distinct.into_values().collect()
    }

    /// The objects of what comes or goes as a whole may confirm a change, and add none of their own.
    fn only_confirms(&self, member: &MemberChange) -> bool {
        let plan_tells_all = self.lifecycle.is_some_and(|lifecycle| lifecycle.key.is_planned());
        let is_added_or_removed_part = member.key.is_accessory() && member.verb != Verb::Changed;
        plan_tells_all && !member.key.is_planned()
            || is_added_or_removed_part && self.lifecycle.or(self.planned).is_some()
    }

    /// Takes out the changes that merely follow from the rest, or from the subject's coming or going.
    fn take_implied(&self, changes: &mut Vec<Change>, sides: &Sides<'_>) -> Vec<Change> {
        // A set that `gitops` gains or loses with its pool's static addresses is told as that alone.
        if let Some(lifecycle) = self.lifecycle
            && !lifecycle.key.is_planned()
            && lifecycle.subject.class == Class::MachineSet
            && self.planned.is_some()
        {
            return std::mem::take(changes);
        }
        // In drift any value may be wrong by itself.
        let has_a_cause = self.lifecycle.is_some()
            || !sides.is_drift() && !changes.iter().all(follows_from_another);
        // The kargs name each NIC by one of these.
        let renames_a_nic = changes
            .iter()
            .any(|change| matches!(change.field, Field::MacAddress | Field::Interface));
        let is_implied = |change: &mut Change| {
            has_a_cause && follows_from_another(change) || renames_a_nic && is_kargs(&change.field)
        };
        changes.extract_if(.., is_implied).collect()
    }

    fn verb(&self) -> Verb {
        let Some(lifecycle) = self.lifecycle else { return Verb::Changed };
        let has = |verb: Verb| {
            self.members.iter().any(|member| member.verb == verb && member.comes_or_goes())
        };
        // Objects that move to another namespace are removed under one key and added under another.
        if !lifecycle.key.is_planned() && has(Verb::Removed) && has(Verb::Added) {
            Verb::Renamed
        } else {
            lifecycle.verb
        }
    }

    /// A Machine that claims its addresses has none in its own outline. Its IPAddresses have them.
    fn with_addresses(&self, mut outline: Outline) -> Outline {
        if outline.addresses.is_empty() {
            let addresses = self.members.iter().flat_map(|member| &member.outline.addresses);
            outline.addresses = IndexSet::<_>::from_iter(addresses).into_iter().cloned().collect();
        }
        outline
    }
}

/// Adds what another member knows of the same change.
fn confirm(known: &mut Change, again: Change, member: &MemberChange) {
    // A Cluster API object cannot stand for a change that does more than it tells.
    if again.effect <= known.effect || !member.key.kind().is_some_and(Kind::is_of_cluster_api) {
        known.path = known.path.take().or(again.path);
    }
    known.effect = Effect::worst([known.effect, again.effect]);
    known.cause = known.cause.take().or(again.cause);
}

fn is_kargs(field: &Field) -> bool {
    matches!(field, Field::Other(path) if path.keys().last() == Some(kargs::VMX_KEY))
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
