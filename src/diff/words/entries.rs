//! The entries of a report: each change once, with the machines and sets that it is made to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::{drift, values};
use crate::cluster::{Class, Field};
use crate::diagnostic::words;
use crate::diff::changes::{Change, MemberChange};
use crate::diff::comparison::{Comparison, Diff, SettingChange};
use crate::diff::effect::Verb;
use crate::diff::merge::ChangeKey;
use crate::diff::setting::{self, AfterInstall};
use crate::model::{Effect, Hazard, Kind};

/// More names in a row, or rows in an entry, are counted rather than listed.
const MOST_LISTED: usize = 24;

#[derive(Clone)]
pub struct Entry {
    pub verb: Verb,
    pub title: String,
    pub effect: Effect,
    pub effect_words: &'static str,
    pub hazards: BTreeSet<Hazard>,
    /// Where the change is made, with a line for each pool or machine.
    pub rows: Vec<String>,
    /// The same rows with counts in the place of names, wherever a row is true of a whole pool.
    pub brief_rows: Vec<String>,
    pub likeness: Likeness,
}

/// What makes the entries of two clusters one change, whatever their machines are called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Likeness {
    /// The title, without the machines and sets that the change is made to.
    pub change: String,
    /// What the title leaves out: the values of a change that has several, or the pools that gain
    /// or lose something.
    particulars: BTreeSet<String>,
}

impl Entry {
    /// Its effect, with any hazards beside it.
    pub fn outcome(&self) -> String {
        let hazards = self.hazards.iter().map(|hazard| format!("; {hazard}!"));
        self.effect_words.to_owned() + &String::from_iter(hazards)
    }
}

/// What the subjects of one entry have in common.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Whole(Verb),
    Change(Box<ChangeKey>),
}

/// One subject's part in an entry.
struct Mention<'a> {
    member: &'a MemberChange,
    change: Option<&'a Change>,
    effect: Effect,
    /// What is to be said of this subject alone.
    detail: String,
}

/// What the subjects in one row of an entry have in common.
#[derive(PartialEq, Eq, Hash)]
struct RowKey<'a> {
    effect: Effect,
    pool: &'a str,
    detail: &'a str,
}

/// The clusters that have anything to tell, the worst first.
pub fn clusters_to_report(diff: &Diff) -> Vec<&Comparison> {
    let has_news = |cluster: &&Comparison| {
        cluster.has_changes() || cluster.infra_id.is_some() || !cluster.notes.is_empty()
    };
    let mut clusters = Vec::from_iter(diff.comparisons.iter().filter(has_news));
    clusters.sort_by_cached_key(|cluster| {
        let of_subjects = cluster.subjects.iter().map(|member| member.effect);
        Effect::worst(of_subjects.chain(cluster.settings.iter().map(|setting| setting.effect)))
    });
    clusters
}

pub fn is_of_several_clusters(diff: &Diff) -> bool {
    diff.comparisons.len() + diff.added.len() + diff.removed.len() + diff.failed.len() > 1
}

/// Returns the entries of one cluster, the worst first.
pub fn entries(comparison: &Comparison) -> Vec<Entry> {
    let mut topics: IndexMap<Topic, Vec<Mention<'_>>> = IndexMap::new();
    for member in &comparison.subjects {
        if member.verb != Verb::Changed {
            let mut detail = values::outline(&member.outline);
            if let Some([Some(old), _]) = member.change_of(&Field::Name).map(|name| name.texts()) {
                detail = format!("was {old}; {detail}");
            }
            let mention = Mention { member, change: None, effect: member.effect, detail };
            topics.entry(Topic::Whole(member.verb)).or_default().push(mention);
        }
        for change in member.changes.iter().filter(|change| change.field != Field::Name) {
            let mut key = ChangeKey::of(change);
            if let Field::Other(path) = &change.field {
                key.field = Field::Other(values::within_spec(path));
            } else if change.field.is_individual() {
                key = key.without_values();
            }
            let mention = Mention {
                member,
                change: Some(change),
                effect: change.effect,
                detail: if comparison.is_drift {
                    drift::contrast(change, &member.subject)
                } else {
                    values::transition(change)
                },
            };
            topics.entry(Topic::Change(key.into())).or_default().push(mention);
        }
    }

    // Beside real machines, sets that the cluster need not have would only be mistaken for some.
    for mentions in topics.values_mut() {
        if !mentions.iter().all(|mention| mention.member.is_left_out) {
            mentions.retain(|mention| !mention.member.is_left_out);
        }
    }

    let title_of = |setting: &SettingChange| {
        if comparison.is_drift {
            return drift::setting(setting);
        }
        format!("{} {}", setting.path, values::between(setting.old.as_ref(), setting.new.as_ref()))
    };
    let settings = comparison.settings.iter().map(|setting| Entry {
        verb: Verb::Changed,
        title: title_of(setting),
        brief_rows: Vec::new(),
        likeness: Likeness { change: title_of(setting), particulars: BTreeSet::new() },
        effect: setting.effect,
        effect_words: match (setting.effect, setting::after_install(&setting.path)) {
            (Effect::InstallOnly, AfterInstall::OwnOption) => "changes only what capvgen does",
            (effect, _) => values::effect(effect),
        },
        hazards: setting.hazard.into_iter().collect(),
        rows: Vec::new(),
    });
    let running_names = drift::running_names(comparison);
    let mut hazards: HashMap<&str, Vec<(Hazard, Option<&Field>)>> = HashMap::new();
    for finding in &comparison.hazards {
        for concern in &finding.concerns {
            hazards
                .entry(&concern.name)
                .or_default()
                .push((finding.hazard(), concern.field.as_ref()));
        }
    }
    let hazards_of = |mention: &Mention<'_>| {
        let (field, touches_vms) =
            (mention.change.map(|change| &change.field), mention.effect.touches_vms());
        let own = hazards.get(mention.member.subject.name.as_str()).into_iter().flatten();
        let own = own.filter(
            |(_, concerned)| if concerned.is_some() { *concerned == field } else { touches_vms },
        );
        Vec::from_iter(own.map(|(hazard, _)| *hazard))
    };
    let entry = |mentions: &Vec<Mention<'_>>| {
        let hazards = mentions.iter().flat_map(hazards_of).collect();
        Some(Entry { hazards, ..entry(mentions, comparison.is_drift, &running_names)? })
    };
    let mut entries = Vec::from_iter(settings.chain(topics.values().filter_map(entry)));
    entries.sort_by_key(|entry| (entry.effect, (!entry.rows.is_empty(), entry.verb)));
    entries
}

fn entry(
    mentions: &[Mention<'_>],
    is_drift: bool,
    running_names: &HashMap<&str, &str>,
) -> Option<Entry> {
    let first = mentions.first()?;
    // What reaches running machines at once is not headed as if it were only for new ones.
    let is_at_once = |mention: &Mention<'_>| {
        mention.member.subject.class == Class::Machine && mention.effect == Effect::InPlace
    };
    let effect = match Effect::worst(mentions.iter().map(|mention| mention.effect)) {
        Effect::NewMachinesOnly if mentions.iter().any(is_at_once) => Effect::InPlace,
        worst => worst,
    };
    let verb = if first.change.is_some() { Verb::Changed } else { first.member.verb };
    let has_one_detail =
        verb == Verb::Changed && mentions.iter().all(|mention| mention.detail == first.detail);

    let mut rows: IndexMap<RowKey<'_>, Vec<&MemberChange>> = IndexMap::new();
    for &Mention { member, effect, ref detail, .. } in mentions {
        let detail = if has_one_detail { "" } else { detail };
        rows.entry(RowKey { effect, pool: &member.subject.pool, detail }).or_default().push(member);
    }
    rows.sort_by_key(|key, _| (key.effect != effect, key.effect));

    let shared_detail = has_one_detail.then_some(first.detail.as_str());
    let counts = counted(mentions.iter().map(|mention| mention.member));
    let title = title(first, shared_detail, &counts, is_drift);
    let row = |key: &RowKey<'_>, subjects: &str| {
        let own_effect = if key.effect == effect { "" } else { values::effect(key.effect) };
        join_given(&[&join_given(&[key.pool, own_effect], ", "), subjects, key.detail], ": ")
    };
    let named_row = |(key, members): (&RowKey<'_>, &Vec<&MemberChange>)| {
        let names =
            IndexSet::<_>::from_iter(members.iter().map(|member| name(member, running_names)));
        row(key, &some_of(names.into_iter().collect()).join(", "))
    };
    let brief_row = |(key, members): (&RowKey<'_>, &Vec<&MemberChange>)| {
        // A machine that comes, goes or has a value of its own must be named.
        let has_machines = members.iter().any(|member| member.subject.class == Class::Machine);
        if has_one_detail || verb == Verb::Changed && !has_machines {
            row(key, &counted(members.iter().copied()))
        } else {
            named_row((key, members))
        }
    };
    let likeness = match first.change {
        Some(change) => Likeness {
            change: join_given(&[&values::label(change), shared_detail.unwrap_or_default()], " "),
            particulars: rows.keys().map(|key| key.detail.to_owned()).collect(),
        },
        None => Likeness {
            change: title.clone(),
            particulars: rows.keys().map(|key| key.pool.to_owned()).collect(),
        },
    };
    Some(Entry {
        verb,
        title,
        effect,
        effect_words: effect_words(effect, verb, first, mentions),
        hazards: BTreeSet::new(),
        rows: some_of(rows.iter().map(named_row).collect()),
        brief_rows: some_of(rows.iter().map(brief_row).collect()),
        likeness,
    })
}

/// `detail` is given if it is the same for every subject.
fn title(first: &Mention<'_>, detail: Option<&str>, counts: &str, is_drift: bool) -> String {
    let Some(change) = first.change else {
        return match first.member.verb {
            verb if is_drift => drift::whole(verb, counts),
            Verb::Added => format!("{counts} added"),
            Verb::Renamed => format!("{counts} renamed"),
            Verb::Removed | Verb::Changed => format!("{counts} removed"),
        };
    };
    match detail {
        _ if is_drift => {
            let start = format!("{} on {counts}", drift::label(change));
            join_given(&[&start, detail.unwrap_or_default()], ": ")
        }
        Some(detail) => format!("{} {detail} on {counts}", values::label(change)),
        None => format!("{} on {counts}", values::label(change)),
    }
}

fn effect_words(
    effect: Effect,
    verb: Verb,
    first: &Mention<'_>,
    mentions: &[Mention<'_>],
) -> &'static str {
    let adds_vms = verb == Verb::Added
        || first
            .change
            .is_some_and(|change| matches!(change.field, Field::Replicas | Field::MinReplicas));
    let is_one_machine = mentions.iter().all(|mention| {
        mention.member.subject.class == Class::Machine && std::ptr::eq(mention.member, first.member)
    });
    let stays_on_nodes = first.change.is_some_and(Change::stays_on_node)
        && mentions.iter().any(|mention| mention.member.needs_work());
    match effect {
        Effect::NewVm if adds_vms => "adds VMs",
        Effect::NewVm if is_one_machine => "needs a new VM",
        Effect::RestartsVm if is_one_machine => "restarts its VM",
        Effect::InstallOnly if stays_on_nodes => "stays on running nodes",
        other => values::effect(other),
    }
}

/// Such as `3 machines and the ControlPlaneMachineSet`.
fn counted<'a>(members: impl Iterator<Item = &'a MemberChange>) -> String {
    let mut by_noun: BTreeMap<(Class, &str), HashSet<&str>> = BTreeMap::new();
    for member in members {
        let subject = &member.subject;
        let is_idle = subject.class == Class::MachineSet && member.is_empty_set;
        let noun = if is_idle { "empty MachineSet" } else { noun(member) };
        by_noun.entry((subject.class, noun)).or_default().insert(&subject.name);
    }
    let counts = by_noun.iter().map(|((class, noun), names)| match class {
        Class::ControlPlaneSet => format!("the {noun}"),
        _ => words::count(names.len(), noun),
    });
    words::list(counts, "and")
}

fn noun(member: &MemberChange) -> &str {
    match member.subject.class {
        Class::Machine => "machine",
        Class::MachineSet => Kind::MachineSet.name(),
        Class::ControlPlaneSet => Kind::ControlPlaneMachineSet.name(),
        _ => member.key.kind_name(),
    }
}

fn name(member: &MemberChange, running_names: &HashMap<&str, &str>) -> String {
    let planned = member.subject.name.as_str();
    match member.subject.class {
        Class::Machine => running_names
            .get(planned)
            .map_or_else(|| planned.to_owned(), |running| format!("{planned} (as {running})")),
        Class::ControlPlaneSet => format!("its {}", noun(member)),
        _ => join_given(&[noun(member), &member.subject.name], " "),
    }
}

fn join_given(parts: &[&str], separator: &str) -> String {
    Vec::from_iter(parts.iter().copied().filter(|part| !part.is_empty())).join(separator)
}

fn some_of(mut all: Vec<String>) -> Vec<String> {
    if all.len() > MOST_LISTED {
        let more = all.drain(MOST_LISTED..).count();
        all.push(format!("and {more} more"));
    }
    all
}
