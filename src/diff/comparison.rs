//! The outcome of a review, for one cluster and for several.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::advice;
use super::cause::Cause;
use super::changes::{Change, MemberChange, ReviewOptions, Sides, SourceLine};
use super::effect::Verb;
use super::hazards::{self, Finding};
use super::merge;
use super::note::{Note, Scope};
use super::steps::{self, Procedure, Refusal};
use super::work::Work;
use crate::cluster::fact::Fact;
use crate::cluster::{Class, Datum, Field, Key, Position, Reach, Subject};
use crate::diagnostic::FieldPath;
use crate::model::{Effect, Guard, Hazard, InfraId, names};
use crate::plan::{Plan, Pool};

/// What would change.
///
/// `Display` gives the report for a terminal; `Serialize` gives `diff --format json`.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) added: Vec<WholeCluster>,
    pub(crate) removed: Vec<WholeCluster>,
    /// The inputs that could not be compared.
    pub(crate) failed: Vec<String>,
    /// The saved output in a fleet's folder that is of none of its clusters.
    pub(crate) unmatched: Vec<String>,
    /// The clusters that fail the gate.
    pub(crate) breaches: Vec<Breach>,
    /// Steps were asked for, so the JSON has their list even if it is empty.
    pub(crate) has_steps: bool,
}

/// The outcome for one input.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub input: String,
    /// Where the other side has this cluster, if that is elsewhere.
    pub moved_from: Option<String>,
    /// Each object that differs, for the JSON.
    pub objects: Vec<MemberChange>,
    /// Each machine, set and other object that differs, with each of its changes once.
    pub subjects: Vec<MemberChange>,
    /// The settings that differ, less those that a machine or set shows.
    pub settings: Vec<SettingChange>,
    /// The changes to planned machines and sets that no compared object shows, for the JSON.
    pub unwritten: Vec<SettingChange>,
    /// The worst comes first.
    pub hazards: Vec<Finding>,
    /// The steps, if they were asked for.
    pub procedure: Option<Procedure>,
    /// Two infra IDs that differ, and were compared as if they were the same.
    pub infra_id: Option<IdChange>,
    pub scope: Option<Scope>,
    /// The pools that have no manifest in the compared sets, so that an edit of one is not seen.
    pub unseen_pools: Vec<String>,
    /// The control plane is not as the lock knew it, and no compared manifest shows how.
    pub has_unseen_edit: bool,
    pub notes: Vec<Note>,
    /// The other side has errors, so it cannot be said to be the same.
    pub is_doubtful: bool,
    /// The other side is a running cluster.
    pub is_drift: bool,
    /// What else is true of a running cluster. The notes say it in words.
    pub facts: Vec<Fact>,
}

/// One cluster that fails the gate.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breach {
    pub input: String,
    /// The guarded outcomes that occur.
    pub fails_on: Vec<Guard>,
    /// The cluster is guarded, and could not be compared in full.
    pub not_compared: bool,
}

/// A cluster that only one side has.
#[derive(Clone, Debug)]
pub struct WholeCluster {
    pub input: String,
    /// Its domain, if it could be planned.
    pub(super) domain: Option<String>,
    /// The name of each of its pools that has machines, with their number.
    pub(super) pools: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct IdChange {
    pub old: String,
    pub new: String,
}

/// A change under the path of its key in the config, a pool or the project.
#[derive(Clone, Debug, Serialize)]
pub struct SettingChange {
    pub path: String,
    pub old: Option<Datum>,
    pub new: Option<Datum>,
    pub effect: Effect,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
    #[serde(skip)]
    pub hazard: Option<Hazard>,
}

impl Diff {
    /// Whether nothing would change.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && !self.comparisons.iter().any(Comparison::differs)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn fails_the_gate(&self) -> bool {
        !self.breaches.is_empty()
    }

    /// Each cluster that has moved, as its old path and its new one.
    pub(super) fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        let comparisons = self.comparisons.iter();
        comparisons
            .filter_map(|cluster| Some((cluster.moved_from.as_deref()?, cluster.input.as_str())))
    }
}

impl WholeCluster {
    pub fn new(input: String, plan: Option<&Plan>) -> Self {
        let pools = plan.into_iter().flat_map(Plan::pools).filter(|pool| !pool.machines.is_empty());
        let pools = pools.map(|pool| (pool.name.clone(), pool.machines.len())).collect();
        Self { input, domain: plan.map(|plan| plan.domain.clone()), pools }
    }
}

impl IdChange {
    pub fn between(old: &InfraId, new: &InfraId) -> Option<Self> {
        (old != new).then(|| Self { old: old.to_string(), new: new.to_string() })
    }
}

impl Comparison {
    /// Takes the changes of all the members. Review, drift and import all come through here.
    pub fn new(mut members: Vec<MemberChange>, sides: &Sides<'_>) -> Self {
        members.sort_by(|one, other| natural_order(&one.key).cmp(&natural_order(&other.key)));
        let mut merged = merge::by_subject(&members, sides);
        members.retain(|member| !member.key.is_planned());
        let mut objects = members;
        let secrets = sides.secrets();

        let work = Work::new(&merged, sides);
        let mut hazards = hazards::find(&work);
        for Finding { cause, concerns } in &mut hazards {
            secrets.mask_cause(cause);
            concerns.iter_mut().for_each(|concern| concern.name = secrets.mask_name(&concern.name));
        }
        let mut notes = advice::find(&work);
        let procedure = sides.options.with_steps.then(|| steps::plan(&work, &hazards));

        objects.iter_mut().chain(&mut merged).for_each(|member| secrets.mask_key(&mut member.key));
        for Subject { name, pool, .. } in merged.iter_mut().map(|merged| &mut merged.subject) {
            (*name, *pool) = (secrets.mask_name(name), secrets.mask_name(pool));
        }
        let (mut groups, subjects): (Vec<_>, Vec<_>) =
            merged.into_iter().partition(|merged| merged.subject.class.is_settings());
        groups.sort_by_key(|group| (group.subject.class, group.subject.number));

        let (mut settings, mut logins) = (Vec::new(), BTreeSet::new());
        for MemberChange { subject, changes, .. } in &groups {
            for change in changes {
                if let Field::Setting(Reach::Login, path) = &change.field {
                    logins.insert(path.clone());
                } else {
                    settings.push(SettingChange::new(subject, change));
                }
            }
        }
        let kept = sides.new.cluster.kept_zones.iter();
        let kept = Vec::from_iter(
            kept.map(|(name, zone)| [name, zone].map(|text| secrets.mask_text(text))),
        );
        if !sides.is_drift() {
            notes.extend((!logins.is_empty()).then_some(Note::SecretsDiffer(logins)));
            notes.extend((!kept.is_empty()).then_some(Note::ZonesKept(kept)));
        }
        let unwritten = unwritten(&subjects);
        Self {
            objects,
            subjects,
            settings,
            unwritten,
            hazards,
            procedure,
            notes,
            is_drift: sides.is_drift(),
            ..Self::default()
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.objects.is_empty() || !self.subjects.is_empty() || !self.settings.is_empty()
    }

    /// Whether something may have changed that the report does not tell.
    pub(super) fn is_incomplete(&self) -> bool {
        self.is_doubtful || self.has_unseen_edit
    }

    pub(super) fn differs(&self) -> bool {
        self.has_changes() || self.is_incomplete() || self.moved_from.is_some()
    }

    /// The machines, sets and other objects that differ.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.subjects.iter().map(|merged| &merged.subject)
    }

    /// Takes the lock's word on whether the control plane was edited, if no manifest shows it.
    pub fn note_control_plane(&mut self, is_edited: bool) {
        if !self.unseen_pools.iter().any(|pool| pool == names::MASTER) {
            return;
        }
        self.has_unseen_edit = is_edited;
        if !is_edited {
            self.unseen_pools.retain(|pool| pool != names::MASTER);
        }
    }

    /// Takes the steps back, if there are any.
    fn refuse_steps(&mut self, refusal: Refusal) {
        if let Some(procedure) = &mut self.procedure {
            *procedure = Procedure::refused(
                [vec![refusal], std::mem::take(&mut procedure.refusals)].concat(),
            );
        }
    }

    /// Marks the old side as one with errors.
    pub fn doubt(&mut self, options: ReviewOptions) {
        self.is_doubtful = true;
        if options.with_steps {
            self.procedure.get_or_insert_default();
        }
        self.refuse_steps(Refusal::Doubtful);
    }

    /// Notes that the two sides state different infra IDs, and so are not known to be one cluster.
    pub fn refuse_steps_for_other_id(&mut self) {
        self.refuse_steps(Refusal::OtherInfraId);
    }

    /// Tells of an infra ID that takes the place of a derived one, which no cluster ever had.
    pub fn note_recorded_id(&mut self, derived: &InfraId, real: &InfraId) {
        let [old, new] = [derived, real].map(|id| Some(Datum::Text(id.to_string())));
        let (path, effect) = ("infraID".to_owned(), Effect::InstallOnly);
        self.settings.push(SettingChange { path, old, new, effect, source: None, hazard: None });
        self.notes.push(Note::RecordedId);
    }

    /// Steps from a stale `gitops` would replace machines that are right already.
    pub fn note_stale_gitops(&mut self) {
        self.refuse_steps(Refusal::StaleGitops);
        self.notes.push(Note::StaleGitops);
    }

    /// Gives their new names to the objects that were compared under the old infra ID.
    pub fn rename(&mut self, old: &InfraId, new: &InfraId) {
        let members = self.objects.iter_mut().chain(&mut self.subjects);
        let concerns = self.hazards.iter_mut().flat_map(|finding| &mut finding.concerns);
        let names = members.flat_map(|member| [&mut member.key.name, &mut member.subject.name]);
        for name in names.chain(concerns.map(|concern| &mut concern.name)) {
            if let Some(rest) = names::after_infra_id(name, old) {
                *name = format!("{new}-{rest}");
            }
        }
    }

    /// Names the `edits` that come to nothing, since no planned value has their line.
    pub fn note_overridden(&mut self, edits: &[FieldPath], sides: &Sides<'_>) {
        let places_of = |pool: &Pool| {
            let size = pool.size;
            let numbers =
                [pool.replicas, size.cpus, size.cores_per_socket, size.memory_mib, size.disk_gib];
            numbers
                .map(|setting| setting.place())
                .into_iter()
                .chain([pool.places.zones, pool.places.data_disks])
        };
        let places = HashSet::<_>::from_iter(sides.new.plan.pools().flat_map(places_of).flatten());
        let in_use: HashSet<FieldPath> =
            places.into_iter().map(|place| sides.new.sources.path(place)).collect();
        let overridden =
            edits.iter().filter(|edit| !in_use.iter().any(|used| edit.is_within(used)));
        let paths = Vec::from_iter(overridden.cloned());
        self.notes.extend((!paths.is_empty()).then_some(Note::Overridden(paths)));
    }
}

impl SettingChange {
    fn new(subject: &Subject, change: &Change) -> Self {
        let mut path =
            config_path(subject, change.field.is_individual()) + change.field.noun_and_key().1;
        match (&change.field, &change.position) {
            (Field::Network, _) => path += &format!("[{}]", change.nic),
            (_, Position::Index(index)) => path += &format!("[{index}]"),
            (field, Position::Key(key)) if field.is_label() => path += &format!(".{key}"),
            _ => {}
        }
        let (old, new, source) = (change.old.clone(), change.new.clone(), change.source.clone());
        Self {
            path,
            old,
            new,
            effect: change.effect,
            source,
            hazard: change.cause.as_ref().map(Cause::hazard),
        }
    }
}

/// The start of the path of a subject's keys. `is_own` asks for a machine's or a set's, not its pool's.
fn config_path(subject: &Subject, is_own: bool) -> String {
    let pool = match subject.pool.as_str() {
        names::MASTER => "controlPlane.".to_owned(),
        names::WORKER => "compute[0].".to_owned(),
        name => format!("pools[{name}]."),
    };
    match subject.class {
        Class::Cluster | Class::OtherObject => String::new(),
        Class::FailureDomain => {
            format!("platform.vsphere.failureDomains[{}].", subject.number.unwrap_or(0))
        }
        Class::Machine if is_own => format!("{pool}hosts[{}].", subject.name),
        Class::MachineSet if is_own => format!("{pool}machineSets[{}].", subject.name),
        Class::Machine | Class::MachineSet | Class::ControlPlaneSet | Class::Pool => pool,
    }
}

/// The machines and sets of a pool share a path, under which a change has its worst effect.
fn unwritten(subjects: &[MemberChange]) -> Vec<SettingChange> {
    let mut all: IndexMap<_, SettingChange> = IndexMap::new();
    for merged @ MemberChange { subject, .. } in subjects {
        let is_whole =
            merged.key.is_planned() && matches!(merged.verb, Verb::Added | Verb::Removed);
        let whole = is_whole.then(|| {
            let name = Some(Datum::Text(subject.name.clone()));
            let (old, new) = if merged.verb == Verb::Added { (None, name) } else { (name, None) };
            let path = config_path(subject, true) + Field::Name.noun();
            SettingChange { path, old, new, effect: merged.effect, source: None, hazard: None }
        });
        let is_unwritten = |change: &&Change| match change.field {
            Field::Name => merged.key.is_planned(),
            Field::Owner | Field::Accessory => false,
            _ => change.path.is_none() && !change.is_of_node,
        };
        let fields = merged.changes.iter().filter(is_unwritten);
        for setting in
            whole.into_iter().chain(fields.map(|change| SettingChange::new(subject, change)))
        {
            let (key, effect) = (
                (setting.path.clone(), [setting.old.clone(), setting.new.clone()]),
                setting.effect,
            );
            let known = all.entry(key).or_insert(setting);
            known.effect = Effect::worst([known.effect, effect]);
        }
    }
    all.into_values().collect()
}

/// Sorts `worker-2` before `worker-10`, and a planned member before its objects.
fn natural_order(key: &Key) -> impl Ord {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Order<'a> {
        stem: &'a str,
        length: usize,
        name: &'a str,
        kind: &'a str,
        namespace: &'a str,
    }
    let Key { name, namespace, .. } = key;
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Order { stem, length: name.len(), name, kind: key.kind_name(), namespace }
}
