//! Turns the differences of each pair of members into changes, each with its effect.

use std::ops::Deref;

use serde::Serialize;

use super::compare::{self, Difference, Equality, Pair};
use super::effect::{self, Column, Effect, Target, Verb};
use super::redact::Secrets;
use crate::cluster::{Class, Cluster, Datum, Field, Key, Member, Source, Spec, Subject};
use crate::diagnostic::{FieldPath, Sources};
use crate::model::{Kind, Role, Set, names};
use crate::plan::{Plan, Pool};

/// A plan, the cluster that was read from it, and the files that it came from.
#[derive(Clone, Copy)]
pub struct PlanSide<'a> {
    pub plan: &'a Plan,
    pub cluster: &'a Cluster,
    pub sources: &'a Sources,
}

/// What the new plan is compared with.
#[derive(Clone, Copy)]
pub enum OldSide<'a> {
    Plan(PlanSide<'a>),
    Manifests,
    /// The manifests in the installer's folder, from which nothing has been installed yet.
    Uninstalled,
    Running,
}

/// What is known of the two sides, beyond the members that are compared.
pub struct Sides<'a> {
    pub old: OldSide<'a>,
    pub new: PlanSide<'a>,
    /// The Machine API runs the cluster's machines, rather than Cluster API or the user.
    pub has_machine_api: bool,
}

/// All that changes in one member. Its values are masked at once, and its names at the end.
#[derive(Clone, Debug)]
pub struct MemberChange {
    pub key: Key,
    pub subject: Subject,
    pub verb: Verb,
    /// The worst of its own effect and those of its changes.
    pub effect: Effect,
    pub changes: Vec<Change>,
    /// What it is like, if it is added, removed or renamed.
    pub outline: Outline,
    /// A MachineSet makes this machine under another name, so no VM is ever made from it.
    pub is_stand_in: bool,
    /// The project has the set `gitops`, and keeps this member out of it.
    pub is_unmanaged: bool,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub difference: Difference,
    pub effect: Effect,
    /// Where an object has it, unless no compared object does.
    pub path: Option<FieldPath>,
    /// The line that gave the planned value. It is looked up only for drift.
    pub source: Option<SourceLine>,
    /// It is drift that a Node shows, and no object that could be applied.
    pub is_of_node: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

/// Only a planned member has a size and a zone here.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub replicas: Option<u64>,
    pub max_replicas: Option<u64>,
    pub cpus: Option<u64>,
    pub memory_mib: Option<u64>,
    pub disk_gib: Option<u64>,
    pub zone: Option<String>,
    pub addresses: Vec<String>,
}

impl Deref for Change {
    type Target = Difference;

    fn deref(&self) -> &Difference {
        &self.difference
    }
}

impl MemberChange {
    /// Whether the machine, set or other object itself is added, removed or renamed.
    pub fn comes_or_goes(&self) -> bool {
        // It is only handed over, or only its Node is missing.
        let stays =
            self.changes.iter().any(|change| change.field == Field::Owner || change.is_of_node);
        self.verb != Verb::Changed && !self.key.is_accessory() && !stays
    }

    pub fn change_of(&self, field: &Field) -> Option<&Change> {
        self.changes.iter().find(|change| change.field == *field)
    }
}

impl<'a> Sides<'a> {
    pub(super) fn old_plan(&self) -> Option<PlanSide<'a>> {
        if let OldSide::Plan(side) = self.old { Some(side) } else { None }
    }

    pub(super) fn is_drift(&self) -> bool {
        matches!(self.old, OldSide::Running)
    }

    pub(super) fn secrets(&self) -> Secrets<'a> {
        Secrets { old: self.old_plan().map(|old| old.sources), new: self.new.sources }
    }

    /// Compares some members of the two sides.
    pub fn changes<'m>(
        &self,
        old: impl IntoIterator<Item = &'m Member>,
        new: impl IntoIterator<Item = &'m Member>,
    ) -> Vec<MemberChange> {
        compare::pair(old, new).into_iter().filter_map(|pair| self.change(pair)).collect()
    }

    fn change(&self, pair: Pair<'_>) -> Option<MemberChange> {
        let member = pair.new.or(pair.old)?;
        let (verb, mut differences) = self.differences(&pair)?;

        let planned = self.planned_pair(member);
        let (subject, is_stand_in) = match planned.new.or(planned.old) {
            Some(planned) => (planned.subject.clone(), false),
            None => self.unplanned_subject(member),
        };
        let target = self.target(&pair, &subject, &planned, is_stand_in);
        let handover = self.handover(member, verb, &planned);
        let is_added_or_removed = matches!(verb, Verb::Added | Verb::Removed) && handover.is_none();
        let own_effect = is_added_or_removed.then(|| effect::of_whole(target, verb));
        differences.extend(handover);

        // A field's path is told as the old object has it, since that is the one in the cluster.
        let object = pair.old.unwrap_or(member);
        let changes = Vec::from_iter(
            differences.into_iter().map(|found| self.with_effect(found, target, object)),
        );
        let outline = match (verb, planned) {
            (Verb::Changed, _) => Outline::default(),
            (Verb::Removed, Pair { old: planned, .. }) | (_, Pair { new: planned, .. }) => {
                outline(member, planned, self.secrets())
            }
        };
        Some(MemberChange {
            key: member.key.clone(),
            verb,
            effect: Effect::worst(changes.iter().map(|change| change.effect).chain(own_effect)),
            changes,
            outline,
            is_stand_in,
            is_unmanaged: self.new.plan.sets.contains(&Set::Gitops)
                && subject.role == Some(Role::Compute)
                && !self.new.plan.manages(&subject.pool, &subject.name),
            subject,
        })
    }

    /// Returns `None` if the member is the same on both sides.
    fn differences(&self, &Pair { old, new }: &Pair<'_>) -> Option<(Verb, Vec<Difference>)> {
        let equality = if self.is_drift() { Equality::ByMeaning } else { Equality::Exact };
        let member = new.or(old)?;
        let class = member.subject.class;
        let named = |field: Field, name: fn(&Member) -> String| Difference {
            new_place: new.and_then(|new| new.subject.name_place),
            ..Difference::new(field, old.map(name).map(Datum::Text), new.map(name).map(Datum::Text))
        };
        let renaming = || named(Field::Name, |member| member.name().to_owned());

        let (Some(before), Some(after)) = (old, new) else {
            let verb = if old.is_some() { Verb::Removed } else { Verb::Added };
            if class.is_settings() {
                return Some((Verb::Changed, vec![renaming()]));
            } else if !member.key.is_accessory() {
                return Some((verb, Vec::new()));
            }
            let empty = member.emptied();
            let mut found =
                compare::members(old.unwrap_or(&empty), new.unwrap_or(&empty), equality);
            found.push(named(Field::Accessory, |member| {
                format!("{} {}", member.key.kind_name(), member.name())
            }));
            return Some((verb, found));
        };

        let mut found = compare::members(before, after, equality);
        let is_renamed = before.key != after.key;
        if is_renamed || class == Class::Pool {
            // A value without a line is derived, as a host name is from the name, and is no edit.
            found.retain(|difference| {
                difference.old_place.or(difference.new_place).is_some()
                    || matches!(difference.field, Field::Setting(..) | Field::Retired)
            });
        }
        if is_renamed {
            found.insert(0, renaming());
        }
        let verb = if is_renamed && !class.is_settings() { Verb::Renamed } else { Verb::Changed };
        (!found.is_empty()).then_some((verb, found))
    }

    /// What each side's plan has under the name of the machine or set that a member describes.
    fn planned_pair(&self, Member { subject, .. }: &Member) -> Pair<'a> {
        let find = |side: PlanSide<'a>| side.cluster.planned(subject.class, &subject.name);
        Pair { old: self.old_plan().and_then(find), new: find(self.new) }
    }

    /// Tells the pool of an object that is no planned member, and whether it is a stand-in.
    fn unplanned_subject(&self, member: &Member) -> (Subject, bool) {
        let mut subject = member.subject.clone();
        let (old, new) = (self.old_plan().unwrap_or(self.new), self.new);
        let of_stand_in =
            [new, old].into_iter().find_map(|side| side.cluster.stand_ins.get(&subject.name));
        let of_name = names::pool_of(&subject.name, &old.plan.infra_id);
        if member.object.is_none() || subject.role.is_none() {
            return (subject, false);
        } else if subject.name == names::bootstrap(&old.plan.infra_id) {
            (subject.pool, subject.role) = (names::BOOTSTRAP.to_owned(), Some(Role::Bootstrap));
        } else if let Some(pool) = of_stand_in.map(String::as_str).or(of_name) {
            subject.pool = pool.to_owned();
        }
        let has_sets = |pool: &Pool| pool.name == subject.pool && pool.is_made_by_sets();
        let is_stand_in = self.has_machine_api
            && !self.is_drift()
            && member.key.kind().is_some_and(Kind::is_of_cluster_api)
            && (of_stand_in.is_some() || new.plan.compute.iter().any(has_sets));
        (subject, is_stand_in)
    }

    fn target(
        &self,
        pair: &Pair<'_>,
        subject: &Subject,
        planned: &Pair<'_>,
        is_stand_in: bool,
    ) -> Target {
        let (plan, has_machine_api) = (self.new.plan, self.has_machine_api);
        let kind = pair.new.or(pair.old).and_then(|member| member.key.kind());
        let is_controlled = has_machine_api && plan.has_control_plane_set();
        let column = match (subject.class, subject.role) {
            _ if is_stand_in || matches!(self.old, OldSide::Uninstalled) => Column::NotInCluster,
            (_, Some(Role::Bootstrap)) => Column::NotInCluster,
            (Class::Machine, Some(Role::ControlPlane)) if is_controlled => {
                Column::ControlledMachine
            }
            (Class::Machine, _) => Column::Machine,
            (Class::MachineSet, _) => Column::MachineSet,
            (Class::ControlPlaneSet, _) if plan.disowns_control_plane_set() => Column::NotInCluster,
            (Class::ControlPlaneSet, _) => Column::ControlPlaneSet,
            _ if has_machine_api && kind.is_some_and(Kind::is_of_cluster_api) => {
                Column::NotInCluster
            }
            (Class::OtherObject | Class::Cluster | Class::FailureDomain | Class::Pool, _) => {
                Column::Other
            }
        };
        let is_autoscaled =
            |side: Option<&Member>| side.is_some_and(|set| set.spec.max_replicas.get().is_some());
        let is_empty = |set: &Member| set.spec.replicas.get() == Some(&0);
        // In manifests alone, a set with no replicas may have had an autoscaler.
        let may_have_grown = is_autoscaled(planned.old)
            || pair.old.is_some() && matches!(self.old, OldSide::Manifests);
        Target {
            column,
            kind,
            has_machine_api,
            is_planned_on_both_sides: planned.new.is_some()
                && (planned.old.is_some() || pair.new.is_none()),
            is_autoscaled_on_both_sides: is_autoscaled(planned.old) && is_autoscaled(planned.new),
            is_empty_set: !may_have_grown
                && [pair.old, pair.new].into_iter().flatten().all(is_empty),
        }
    }

    /// A member that stays planned, and only enters or leaves `unmanaged`, changes its owner.
    fn handover(&self, member: &Member, verb: Verb, planned: &Pair<'_>) -> Option<Difference> {
        let (Source::Gitops(_), Some(Member { subject, .. })) = (&member.key.source, planned.new)
        else {
            return None;
        };
        let (side_without_it, owners) = match verb {
            Verb::Removed => (self.new, ["gitops", "the cluster"]),
            Verb::Added if planned.old.is_some() => (self.old_plan()?, ["the cluster", "gitops"]),
            _ => return None,
        };
        let [old, new] = owners.map(|owner| Some(Datum::Text(owner.to_owned())));
        let is_unmanaged = !side_without_it.plan.manages(&subject.pool, &subject.name);
        is_unmanaged.then(|| Difference::new(Field::Owner, old, new))
    }

    fn with_effect(&self, mut difference: Difference, target: Target, object: &Member) -> Change {
        let effect = effect::of_field(target, &difference);
        self.secrets().mask(&mut difference);
        let path = object.path_of(&difference.field, difference.nic, &difference.position);
        let mut source = None;
        if let (Some(place), true) = (difference.new_place, self.is_drift()) {
            let location = self.new.sources.locate(place);
            source = Some(SourceLine { file: location.file, line: location.line });
        }
        Change { difference, effect, path, source, is_of_node: false }
    }
}

fn outline(member: &Member, planned: Option<&Member>, secrets: Secrets<'_>) -> Outline {
    let addresses = planned.unwrap_or(member).spec.addresses().map(|text| secrets.mask_text(text));
    let unknown = Spec::default();
    let spec = planned.map_or(&unknown, |planned| &planned.spec);
    Outline {
        replicas: spec.replicas.get().or(spec.min_replicas.get()).copied(),
        max_replicas: spec.max_replicas.get().copied(),
        cpus: spec.cpus.get().copied(),
        memory_mib: spec.memory_mib.get().copied(),
        disk_gib: spec.disk_gib.get().copied(),
        zone: spec.zone.get().map(|zone| secrets.mask_text(zone)),
        addresses: addresses.collect(),
    }
}
