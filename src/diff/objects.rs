//! Pairs the objects of two sides, and makes a change of each pair that differs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::effect::{self, Effect, Target};
use super::fields::{self, Difference};
use super::roster::{self, About, Roster};
use super::{Change, FieldChange, Verb, facts, redact};
use crate::diagnostic::Sources;
use crate::input::objects::{self, text_at};
use crate::model::{Group, Kind, Role, Set};
use crate::plan::Plan;

pub struct Object {
    pub value: Value,
    /// `gitops` and `machine-api` each have their own form of the same object.
    pub is_gitops: bool,
}

/// An old object and a new one that are not known to be the same one.
pub type Unpaired = (Option<Object>, Option<Object>);

/// The group tells a Machine of Cluster API from one of the Machine API.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key<'a>([&'a str; 4], bool);

impl Object {
    fn key(&self) -> Key<'_> {
        let metadata = |key: &str| self.value.get("metadata")?.get(key)?.as_str();
        let top = |key: &str| self.value.get(key).and_then(Value::as_str).unwrap_or_default();
        let [name, namespace] = ["name", "namespace"].map(|key| metadata(key).unwrap_or_default());
        Key([name, top("kind"), namespace, Group::name_in(top("apiVersion"))], self.is_gitops)
    }
}

/// The index of each object that an earlier one is the same as, with that one's.
pub fn repeated<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Vec<(usize, usize)> {
    let mut firsts = HashMap::new();
    let each = objects
        .into_iter()
        .enumerate()
        .map(|(index, it)| (index, *firsts.entry(it.key()).or_insert(index)));
    each.filter(|(index, first)| index != first).collect()
}

/// What is known of the two sides.
pub struct Sides<'a> {
    pub(super) old: Option<Roster<'a>>,
    pub(super) new: Roster<'a>,
    /// Those that are compared.
    pub(super) sets: &'a BTreeSet<Set>,
    pub(super) secrets: redact::Secrets<'a>,
}

impl<'a> Sides<'a> {
    /// Each plan comes with the sources that it was read from.
    pub fn new(
        old: Option<(&'a Plan, &'a Sources)>,
        new: &'a Plan,
        sets: &'a BTreeSet<Set>,
        sources: &'a Sources,
    ) -> Self {
        let secrets = redact::Secrets { old: old.map(|it| it.1), new: sources };
        Self { old: old.map(|it| Roster::of(it.0)), new: Roster::of(new), sets, secrets }
    }

    /// For two objects that are likely to be the same one, so that neither need be kept.
    pub fn try_pair(&self, pair: Unpaired) -> Result<Option<Change>, Unpaired> {
        match &pair {
            (Some(old), Some(new)) if old.key() == new.key() => {
                Ok(self.change(Some(&old.value), Some(&new.value)))
            }
            _ => Err(pair),
        }
    }

    /// Adds the changes among these objects, and puts all in order.
    pub fn compare(&self, old: &[Object], new: &[Object], mut changes: Vec<Change>) -> Vec<Change> {
        let mut pairs: BTreeMap<Key<'_>, (Option<&Value>, Option<&Value>)> = BTreeMap::new();
        for object in old {
            pairs.entry(object.key()).or_default().0 = Some(&object.value);
        }
        for object in new {
            pairs.entry(object.key()).or_default().1 = Some(&object.value);
        }
        changes.extend(pairs.into_values().filter_map(|(old, new)| self.change(old, new)));
        sort(&mut changes);
        changes
    }

    fn change(&self, old: Option<&Value>, new: Option<&Value>) -> Option<Change> {
        match old.zip(new) {
            Some((before, after)) => self.of_fields(before, after, fields::between(before, after)),
            None => {
                Some(self.of_object(
                    new.or(old)?,
                    if old.is_some() { Verb::Removed } else { Verb::Added },
                ))
            }
        }
    }

    fn blank(
        &self,
        object: &Value,
        verb: Verb,
    ) -> (Change, Target, [Option<roster::Member<'a>>; 2]) {
        let kind = objects::kind_of(object);
        let plan = self.old.as_ref().filter(|_| verb == Verb::Removed).unwrap_or(&self.new).plan;
        let mut about = About::of_object(object, kind, &plan.infra_id);
        let members =
            [self.old.as_ref(), Some(&self.new)].map(|it| it?.get(about.class, &about.name));
        about.learn(members);
        about.may_be_of_a_set &= self.sets.iter().any(|it| it.is_of_the_machine_api())
            && !plan.is_for_a_management_cluster();

        about.is_unmanaged = self.new.plan.sets.contains(&Set::Gitops)
            && about.role == Some(Role::Compute)
            && !self.new.plan.manages(&about.pool, &about.name);

        let has_control_plane_set = self.new.plan.has_control_plane_set();
        // Argo CD has MachineSets make these machines, and never sees their other objects.
        let is_unwritten = kind.is_some_and(Kind::is_of_cluster_api)
            && about.may_be_of_a_set
            && self.old.is_some()
            && self.new.plan.sets.iter().eq([&Set::Gitops]);
        let is_scaled =
            |it: &Option<roster::Member<'_>>| it.and_then(|it| it.set?.max_replicas).is_some();
        let target = Target {
            kind,
            role: about.role,
            has_control_plane_set,
            keeps_its_domains: false,
            is_absent_from_the_cluster: about.role == Some(Role::Bootstrap)
                || is_unwritten
                || kind == Some(Kind::ControlPlaneMachineSet)
                    && self.new.plan.disowns_control_plane_set(),
            stays_autoscaled: self.sets.contains(&Set::Gitops) && members.iter().all(is_scaled),
        };
        let shown = |at: &str| redact::key(text_at(object, at), self.secrets);
        let change = Change {
            kind: shown("/kind"),
            namespace: shown("/metadata/namespace"),
            name: shown("/metadata/name"),
            change: verb,
            effect: Effect::InstallOnly,
            fields: Vec::new(),
            known_kind: kind,
            about: About { name: redact::key(&about.name, self.secrets), ..about },
            facts: Vec::new(),
        };
        (change, target, members)
    }

    pub(super) fn of_fields(
        &self,
        old: &Value,
        new: &Value,
        found: Vec<Difference>,
    ) -> Option<Change> {
        if found.is_empty() {
            return None;
        }
        let (mut change, mut target, _) = self.blank(new, Verb::Changed);
        target.keeps_its_domains = target.kind == Some(Kind::ControlPlaneMachineSet)
            && objects::failure_domains_of(old) == objects::failure_domains_of(new);
        let field = |(path, old, new): Difference| {
            let effect = effect::of_field(target, &path, old.as_ref(), new.as_ref());
            let shown = |side: Option<Value>| {
                side.map(|it| redact::value(&path, &it, self.secrets)).unwrap_or_default()
            };
            FieldChange {
                effect,
                needs_replacement: effect == Effect::NewVm && target.kind != Some(Kind::MachineSet),
                rolls_control_plane: effect == Effect::RollsControlPlane,
                old: shown(old),
                new: shown(new),
                path: redact::path(&path, self.secrets),
            }
        };
        change.fields = found.into_iter().map(field).collect();
        change.effect = change.fields.iter().map(|it| it.effect).min()?;
        change.facts = facts::of_fields(&change, old, new);
        Some(change)
    }

    pub(super) fn of_object(&self, object: &Value, verb: Verb) -> Change {
        let (mut change, target, [old, new]) = self.blank(object, verb);
        let stays = new.is_some() && (old.is_some() || verb == Verb::Removed);
        change.effect = effect::of_object(target, verb, object, stays);
        let addresses = roster::addresses(object);
        let member = if verb == Verb::Removed { old } else { new };
        change.about.summary = member.map_or_else(|| addresses.join(", "), roster::Member::summary);
        change.facts = facts::of_object(&change, object, &addresses);
        if verb == Verb::Removed
            && stays
            && change.about.is_unmanaged
            && objects::is_of_gitops(object)
        {
            change.effect = Effect::InPlace;
            change.facts = vec![facts::Fact::between(
                "owner",
                &"gitops".into(),
                &"the cluster".into(),
                Effect::InPlace,
            )];
        }
        if verb == Verb::Removed {
            change.about.old_addresses = addresses;
        }
        change
    }
}

/// So that `worker-2` comes before `worker-10`.
pub(super) fn sort(changes: &mut [Change]) {
    fn order(it: &Change) -> (&str, usize, &str, &str, &str) {
        let stem = it.name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem, it.name.len(), &it.name, &it.kind, &it.namespace)
    }
    changes.sort_by(|a, b| order(a).cmp(&order(b)));
}
