//! Turns the differences of each pair of members into changes, each with its effect.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde::Serialize;

use super::cause::Cause;
use super::compare::{self, Difference, Equality, Pair};
use super::effect::{self, Column, Outcome, Target, Verb};
use super::redact::Secrets;
use crate::cluster::fact::Fact;
use crate::cluster::listed::Listed;
use crate::cluster::{
    Class, Cluster, Datum, Field, Key, Member, PlannedCluster, RunningCluster, Source, Spec,
    Subject,
};
use crate::diagnostic::{FieldPath, Sources};
use crate::model::{ControlPlaneSet, Effect, Kind, Role, Set, names};
use crate::plan::{Plan, Pool};

/// A plan, the cluster that was read from it, and the files that it came from.
#[derive(Clone, Copy)]
pub struct PlanSide<'a> {
    pub plan: &'a Plan,
    pub cluster: &'a PlannedCluster,
    pub sources: &'a Sources,
}

/// What the new plan is compared with.
#[derive(Clone, Copy)]
pub enum OldSide<'a> {
    Plan(PlanSide<'a>),
    Manifests(&'a Cluster),
    /// The manifests in the installer's folder, from which nothing has been installed yet.
    Uninstalled(&'a Cluster),
    Running(&'a RunningCluster, &'a [Fact]),
}

/// What a review is asked for, beside the changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReviewOptions {
    pub with_steps: bool,
    /// The machines that a MachineSet has are to be replaced, if they lag it.
    pub replaces_lagging: bool,
}

/// What is known of the two sides, beyond the members that are compared.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub old: OldSide<'a>,
    pub new: PlanSide<'a>,
    /// The Machine API runs the cluster's machines, rather than Cluster API or the user.
    pub has_machine_api: bool,
    /// The sets of manifests that are compared.
    pub sets: &'a BTreeSet<Set>,
    pub options: ReviewOptions,
}

/// All that changes in one member. Its values are masked at once, and its names at the end.
#[derive(Clone, Debug)]
pub struct MemberChange {
    pub key: Key,
    pub subject: Subject,
    pub verb: Verb,
    /// The worst of its own effect and those of its changes.
    pub effect: Effect,
    /// Why it is hazardous to add or remove it, if it is.
    pub cause: Option<Cause>,
    pub changes: Vec<Change>,
    /// The changes that the report does not name, since they follow from those that it does.
    pub implied: Vec<Change>,
    /// It is a set that has no machines on either side.
    pub is_empty_set: bool,
    /// It is an empty set that no included manifest has, so the cluster need not have it either.
    pub is_left_out: bool,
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
    /// Why it is hazardous, if it is.
    pub cause: Option<Cause>,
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
    pub addresses: Box<[String]>,
}

impl Deref for Change {
    type Target = Difference;

    fn deref(&self) -> &Difference {
        &self.difference
    }
}

impl Change {
    /// Whether it takes away a label, a taint or a tag that no controller takes from a running node.
    pub fn stays_on_node(&self) -> bool {
        matches!(self.field, Field::NodeLabel | Field::Taint | Field::Tag) && self.new.is_none()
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

    /// Whether the running cluster has anything to do for it.
    pub fn needs_work(&self) -> bool {
        let is_in_cluster = !self.is_stand_in && self.subject.role != Some(Role::Bootstrap);
        let is_felt =
            self.effect != Effect::InstallOnly || self.changes.iter().any(Change::stays_on_node);
        is_in_cluster && is_felt && !self.is_only_handed_over()
    }

    fn is_only_handed_over(&self) -> bool {
        self.verb == Verb::Changed && self.changes.iter().all(|change| change.field == Field::Owner)
    }

    pub fn all_changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.changes.iter().chain(&self.implied)
    }

    pub fn change_of(&self, field: &Field) -> Option<&Change> {
        self.changes.iter().find(|change| change.field == *field)
    }
}

impl<'a> OldSide<'a> {
    pub(super) fn cluster(self) -> &'a Cluster {
        match self {
            Self::Plan(side) => side.cluster,
            Self::Manifests(cluster) | Self::Uninstalled(cluster) => cluster,
            Self::Running(running, _) => running,
        }
    }
}

fn pool_named<'a>(plan: &'a Plan, name: &str) -> Option<&'a Pool> {
    plan.pools().find(|pool| pool.name == name)
}

impl<'a> Sides<'a> {
    /// The vCenters and failure domains of the old side, as far as it tells them.
    pub(super) fn old_lists(&self) -> Listed {
        match self.old {
            OldSide::Plan(old) => Listed::of_plan(old.plan),
            OldSide::Running(RunningCluster { infrastructure: Some(infrastructure), .. }, _) => {
                Listed::of_infrastructure(infrastructure)
            }
            _ => Listed::default(),
        }
    }

    /// The old side's pool of this name, if that side is a plan.
    pub(super) fn old_pool(&self, name: &str) -> Option<&'a Pool> {
        pool_named(self.old_plan()?.plan, name)
    }

    /// Whether the Machine API makes a pool's VMs on one side, and the user on the other.
    pub(super) fn changes_hands(&self, pool: &str) -> bool {
        let both = self.old_pool(pool).zip(pool_named(self.new.plan, pool));
        both.is_some_and(|(old, new)| old.provisioned_by != new.provisioned_by)
    }

    pub(super) fn old_plan(&self) -> Option<PlanSide<'a>> {
        if let OldSide::Plan(side) = self.old { Some(side) } else { None }
    }

    pub(super) fn is_drift(&self) -> bool {
        matches!(self.old, OldSide::Running(..))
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
        // Where the sides disagree on what looks after a member, the worse outcome holds.
        let plans = [self.new.plan, self.old_plan().unwrap_or(self.new).plan];
        let targets = plans.map(|plan| self.target(plan, &pair, &subject, &planned, is_stand_in));
        let handover = self.handover(member, &subject, verb, &planned);
        let is_added_or_removed = matches!(verb, Verb::Added | Verb::Removed) && handover.is_none();
        let own = is_added_or_removed
            .then(|| worse(targets.map(|target| effect::of_whole(target, verb))));
        let (own_effect, cause) = own.map_or((None, None), |own| (Some(own.effect), own.cause));
        if handover.is_some() && self.changes_hands(&subject.pool) {
            // An IPAddress goes with its Machine, and the VM keeps the address.
            differences.clear();
        }
        differences.extend(handover);

        // No step applies the Machine of a master that its set keeps in another zone.
        let is_set_aside = |difference: &Difference| {
            let is_of_zone = difference.field.is_placement() || difference.field == Field::Tag;
            is_of_zone
                && !member.key.is_planned()
                && self.new.cluster.kept_zones.contains_key(&subject.name)
        };
        let outcome_of = |difference: &Difference| match is_set_aside(difference) {
            true => Outcome { effect: Effect::InstallOnly, cause: None },
            false => {
                worse(targets.map(|target| effect::of_field(target, difference, &differences)))
            }
        };
        let outcomes = Vec::from_iter(differences.iter().map(outcome_of));
        // A field's path is told as the old object has it, since that is the one in the cluster.
        let object = pair.old.unwrap_or(member);
        let changes = differences.into_iter().zip(outcomes);
        let changes = Vec::from_iter(
            changes.map(|(found, outcome)| self.with_outcome(found, outcome, object)),
        );
        let outline = match (verb, planned) {
            (Verb::Changed, _) => Outline::default(),
            (Verb::Removed, Pair { old: planned, .. }) | (_, Pair { new: planned, .. }) => {
                outline(member, planned, self.secrets())
            }
        };
        let is_empty_set = targets.iter().all(|target| target.is_empty_set);
        let leaves_it_out =
            |plan: &Plan| Some(plan.leaves_out_sets_of(pool_named(plan, &subject.pool)?));
        let is_left_out = is_empty_set
            && subject.class == Class::MachineSet
            && !self.is_drift()
            && plans.into_iter().find_map(leaves_it_out) == Some(true);
        Some(MemberChange {
            key: member.key.clone(),
            verb,
            effect: Effect::worst(changes.iter().map(|change| change.effect).chain(own_effect)),
            cause,
            changes,
            implied: Vec::new(),
            is_empty_set,
            is_left_out,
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

    /// `plan` is the side that says what looks after the member.
    fn target(
        &self,
        plan: &Plan,
        pair: &Pair<'_>,
        subject: &Subject,
        planned: &Pair<'_>,
        is_stand_in: bool,
    ) -> Target {
        let (member, has_machine_api) = (pair.new.or(pair.old), self.has_machine_api);
        let kind = member.and_then(|member| member.key.kind());
        let is_controlled = has_machine_api && plan.has_control_plane_set();
        let pool = pool_named(plan, &subject.pool)
            .or(pool_named(self.new.plan, &subject.pool))
            .or_else(|| self.old_pool(&subject.pool));
        let is_users = pool.is_some_and(Pool::is_made_by_user);
        // Where no other object stands for a machine, that of Cluster API must tell its change.
        let has_its_own_machine = self.sets.contains(&Set::MachineApi)
            || self.sets.contains(&Set::Gitops) && subject.role == Some(Role::Compute);
        let is_install_copy =
            has_machine_api && !self.is_drift() && kind.is_some_and(Kind::is_of_cluster_api);
        let column = match (subject.class, subject.role) {
            _ if is_stand_in || matches!(self.old, OldSide::Uninstalled(_)) => Column::NotInCluster,
            (_, Some(Role::Bootstrap)) => Column::NotInCluster,
            (Class::Machine, _) if is_users => Column::UserMachine,
            (Class::Machine, _) if is_install_copy && has_its_own_machine => Column::NotInCluster,
            (Class::Machine, Some(Role::ControlPlane)) if is_controlled => {
                Column::ControlledMachine
            }
            (Class::Machine, _) => Column::Machine,
            (Class::MachineSet, _) => Column::MachineSet,
            (Class::ControlPlaneSet, _) if !plan.has_control_plane_set() => Column::NotInCluster,
            (Class::ControlPlaneSet, _) => Column::ControlPlaneSet,
            _ if has_machine_api && kind.is_some_and(Kind::is_of_cluster_api) => {
                Column::NotInCluster
            }
            (Class::OtherObject | Class::Cluster | Class::FailureDomain | Class::Pool, _) => {
                Column::Other
            }
        };
        let bounds = [planned.old, planned.new].map(|set| {
            let spec = &set?.spec;
            Some((*spec.min_replicas.get()?, *spec.max_replicas.get()?))
        });
        let is_empty = |set: &Member| set.spec.replicas.get() == Some(&0);
        // In manifests alone, a set with no replicas may have had an autoscaler, unless it is a static pool's.
        let may_have_grown = bounds[0].is_some()
            || matches!(self.old, OldSide::Manifests(_))
                && pair.old.is_some_and(|old| !old.spec.claims_from_installer());
        Target {
            column,
            kind,
            has_machine_api,
            is_planned_on_both_sides: planned.new.is_some()
                && (planned.old.is_some() || pair.new.is_none()),
            is_beside_its_set: kind.is_some()
                && !self.is_drift()
                && self.old_plan().is_none_or(|old| {
                    old.plan.has_control_plane_set() == self.new.plan.has_control_plane_set()
                }),
            is_the_cluster: subject.class == Class::Cluster,
            bounds,
            is_running: self.is_drift(),
            rolls_on_delete: plan.control_plane_set == ControlPlaneSet::OnDelete,
            replaces_lagging: self.options.replaces_lagging,
            has_reservations: [planned.old, planned.new]
                .iter()
                .all(|side| side.is_some_and(|member| member.spec.has_reservations())),
            is_empty_set: !may_have_grown
                && [pair.old, pair.new].into_iter().flatten().all(is_empty),
        }
    }

    /// A member that stays planned changes its owner if it enters or leaves `unmanaged`, or if its
    /// pool passes between the Machine API and the user.
    fn handover(
        &self,
        member: &Member,
        subject: &Subject,
        verb: Verb,
        planned: &Pair<'_>,
    ) -> Option<Difference> {
        let is_still_planned =
            subject.class == Class::MachineSet || planned.old.and(planned.new).is_some();
        if matches!(verb, Verb::Added | Verb::Removed)
            && is_still_planned
            && self.changes_hands(&subject.pool)
        {
            let mut owners =
                ["the Machine API", "the user"].map(|owner| Some(Datum::Text(owner.to_owned())));
            if verb == Verb::Added {
                owners.reverse();
            }
            let [old, new] = owners;
            return Some(Difference::new(Field::Owner, old, new));
        }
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

    fn with_outcome(
        &self,
        mut difference: Difference,
        outcome: Outcome,
        object: &Member,
    ) -> Change {
        let Outcome { effect, cause } = outcome;
        self.secrets().mask(&mut difference);
        let path = object.path_of(&difference.field, difference.nic, &difference.position);
        let mut source = None;
        if let (Some(place), true) = (difference.new_place, self.is_drift()) {
            let location = self.new.sources.locate(place);
            source = Some(SourceLine { file: location.file, line: location.line });
        }
        Change { difference, effect, cause, path, source, is_of_node: false }
    }
}

fn worse([one, other]: [Outcome; 2]) -> Outcome {
    Outcome { effect: Effect::worst([one.effect, other.effect]), cause: one.cause.or(other.cause) }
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
