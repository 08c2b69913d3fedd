//! Changes as a reviewer wants them: by machine and pool, the worst first, and each fact once.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::facts::{self, Fact};
use super::roster::{About, Class};
use super::{Change, Comparison, Effect, Verb};
use crate::diagnostic::words;
use crate::model::{Kind, Role, names};

/// More names in a row, or rows in an entry, are counted rather than listed.
const MOST_LISTED: usize = 24;

/// One machine, set or other object, with all that changes in it.
pub struct Subject<'a> {
    pub about: &'a About,
    pub kind: &'a str,
    /// The worst.
    pub effect: Effect,
    pub verb: Verb,
    pub facts: Vec<&'a Fact>,
    /// The old name of one that is added in its place.
    pub was: Option<&'a str>,
}

pub struct Entry {
    pub verb: Verb,
    pub title: String,
    pub effect: Effect,
    pub effect_words: &'static str,
    /// Where it is, a line for each pool or machine.
    pub rows: Vec<String>,
}

pub fn subjects(changes: &[Change]) -> Vec<Subject<'_>> {
    let of_sets = changes.iter().filter(|it| it.about.class == Class::Set);
    let pools_with_sets: HashSet<&str> = of_sets.map(|it| it.about.pool.as_str()).collect();

    let mut groups: IndexMap<(Class, &str, &str), Vec<&Change>> = IndexMap::new();
    for change in changes {
        let kind = if change.about.class == Class::Other { change.kind.as_str() } else { "" };
        groups.entry((change.about.class, kind, &change.about.name)).or_default().push(change);
    }
    let is_made_by_a_set = |it: &Change| {
        it.known_kind.is_some_and(Kind::is_of_cluster_api)
            && it.about.may_be_of_a_set
            && pools_with_sets.contains(&*it.about.pool)
    };
    let is_a_list = |it: &Change| it.known_kind == Some(Kind::Kustomization) && changes.len() > 1;
    let kept = groups
        .into_values()
        .filter(|all| !all.iter().all(|it| is_made_by_a_set(it) || is_a_list(it)));
    without_twins(kept.filter_map(|all| Subject::of(&all)).collect())
}

impl<'a> Subject<'a> {
    fn of(all: &[&'a Change]) -> Option<Self> {
        let whole = all.iter().filter(|it| it.change != Verb::Changed && it.facts.is_empty());
        let whole = whole.max_by_key(|it| it.about.summary.len());
        let first = whole.or(all.first())?;
        let mut facts: Vec<&Fact> = all.iter().flat_map(|it| &it.facts).collect();
        if facts.iter().any(|it| !it.is_minor) {
            facts.retain(|it| !it.is_minor);
        }
        if whole.is_some() {
            // What its parts say is in its summary.
            facts = all
                .iter()
                .filter(|it| it.change == Verb::Changed)
                .flat_map(|it| &it.facts)
                .collect();
        }
        Some(Self {
            about: &first.about,
            kind: &first.kind,
            effect: all.iter().map(|it| it.effect).min()?,
            verb: whole.map_or(Verb::Changed, |it| it.change),
            facts,
            was: None,
        })
    }

    fn noun(&self) -> &'a str {
        match self.about.class {
            Class::Machine => "machine",
            Class::Set => Kind::MachineSet.name(),
            _ => self.kind,
        }
    }

    fn name(&self) -> String {
        match self.about.class {
            Class::Machine => self.about.name.clone(),
            Class::ControlPlaneSet => "its ControlPlaneMachineSet".to_owned(),
            _ => format!("{} {}", self.noun(), self.about.name).trim().to_owned(),
        }
    }

    /// What stays the same when it is renamed.
    fn identity(&self) -> Option<(Class, &'a str, Option<u64>, &'a str)> {
        let zone = self.about.zones.iter().flatten().next()?;
        Some((self.about.class, &self.about.pool, self.about.number, zone))
    }
}

/// Joins a removal and an addition that are a rename, and drops what bootstrap, or a machine that
/// no set will make, only repeats.
fn without_twins(mut all: Vec<Subject<'_>>) -> Vec<Subject<'_>> {
    let removed = all.iter().filter(|it| it.verb == Verb::Removed);
    let mut gone: HashMap<_, _> =
        removed.filter_map(|it| Some((it.identity()?, (it.about, it.effect)))).collect();
    let mut renamed = HashSet::new();
    for subject in all.iter_mut().filter(|it| it.verb == Verb::Added) {
        if let Some((old, effect)) = subject.identity().and_then(|it| gone.remove(&it)) {
            (subject.was, subject.effect) = (Some(old.name.as_str()), effect);
            renamed.insert((old.class, &old.name));
        }
    }
    all.retain(|it| {
        it.verb != Verb::Removed || !renamed.contains(&(it.about.class, &it.about.name))
    });

    let of_masters =
        all.iter().filter(|it| it.about.pool == names::MASTER).flat_map(|it| &it.facts);
    let told: HashSet<_> = of_masters.map(|it| (&it.label, &it.old, &it.new)).collect();
    let is_a_copy = |it: &About| {
        it.role == Some(Role::Bootstrap)
            || it.class == Class::Machine && it.may_be_of_a_set && it.number.is_some()
    };
    for copy in all.iter_mut().filter(|it| is_a_copy(it.about)) {
        copy.facts.retain(|it| !told.contains(&(&it.label, &it.old, &it.new)));
    }
    all.retain(|it| it.verb != Verb::Changed || !it.facts.is_empty());
    all
}

/// The subjects of one entry, each with its own effect and its own part of the story.
type Members<'a> = IndexMap<(usize, String), (&'a Subject<'a>, Effect)>;

pub fn entries(comparison: &Comparison) -> Vec<Entry> {
    let subjects = subjects(&comparison.changes);
    let mut groups: IndexMap<(Verb, String), Members<'_>> = IndexMap::new();
    for (index, subject) in subjects.iter().enumerate() {
        let mut add = |verb: Verb, what: String, detail: String, effect: Effect| {
            let slot = groups
                .entry((verb, what))
                .or_default()
                .entry((index, detail))
                .or_insert((subject, effect));
            slot.1 = slot.1.min(effect);
        };
        let summary = subject.about.summary.clone();
        match (subject.verb, subject.was) {
            (Verb::Changed, _) => {}
            (_, Some(old)) => add(
                Verb::Removed,
                "renamed".to_owned(),
                format!("was {old}; {summary}"),
                subject.effect,
            ),
            (Verb::Added, _) => add(Verb::Added, "added".to_owned(), summary, subject.effect),
            (Verb::Removed, _) => add(Verb::Removed, "removed".to_owned(), summary, subject.effect),
        }
        for fact in &subject.facts {
            match facts::INDIVIDUAL.contains(&fact.label.as_str()) {
                true => add(Verb::Changed, fact.label.clone(), fact.transition(), fact.effect),
                false => add(
                    Verb::Changed,
                    format!("{} {}", fact.label, fact.transition()),
                    String::new(),
                    fact.effect,
                ),
            }
        }
    }

    let settings = comparison.settings.iter().map(|it| Entry {
        verb: Verb::Changed,
        title: format!(
            "{} {}",
            it.path,
            Fact::between("", &it.old, &it.new, it.effect).transition()
        ),
        effect: it.effect,
        effect_words: it.effect.words(),
        rows: Vec::new(),
    });
    let of_objects = groups.into_iter().map(|((verb, what), members)| entry(verb, &what, &members));
    let mut entries: Vec<Entry> = settings.chain(of_objects).collect();
    entries.sort_by_key(|it| (it.effect, !it.rows.is_empty(), it.verb));
    entries
}

fn entry(verb: Verb, what: &str, members: &Members<'_>) -> Entry {
    let effect = members.values().map(|(_, effect)| *effect).min().unwrap_or(Effect::InstallOnly);
    let details: IndexSet<&str> = members.keys().map(|(_, detail)| detail.as_str()).collect();
    let shared =
        details.first().filter(|it| details.len() == 1 && verb == Verb::Changed && !it.is_empty());

    let mut counts: IndexMap<(Class, &str), HashSet<usize>> = IndexMap::new();
    let mut rows: IndexMap<(Effect, &str, &str), Vec<String>> = IndexMap::new();
    // A set that rolls takes the machines of its pool with it.
    let rolls = members.values().any(|(_, effect)| *effect == Effect::RollsControlPlane);
    for ((index, detail), (subject, own)) in members {
        counts.entry((subject.about.class, subject.noun())).or_default().insert(*index);
        let is_rolled = rolls && subject.about.role == Some(Role::ControlPlane);
        let own = if is_rolled { Effect::RollsControlPlane } else { *own };
        let detail = if shared.is_some() { "" } else { detail };
        rows.entry((own, &subject.about.pool, detail)).or_default().push(subject.name());
    }
    counts.sort_keys();
    rows.sort_by_key(|(effect, ..), _| *effect);

    let is_one_machine =
        counts.iter().map(|((class, _), all)| (*class, all.len())).eq([(Class::Machine, 1)]);
    let effect_words = match effect {
        Effect::NewVm if verb == Verb::Added || what == facts::REPLICAS => "adds VMs",
        Effect::NewVm if is_one_machine => "needs a new VM",
        other => other.words(),
    };
    let counts = counts.iter().map(|((class, noun), all)| match class {
        Class::ControlPlaneSet => format!("the {noun}"),
        _ => words::count(all.len(), noun),
    });
    let counts = words::list(counts, "and");
    let title = match (verb, shared) {
        (Verb::Changed, Some(detail)) => format!("{what} {detail} on {counts}"),
        (Verb::Changed, None) => format!("{what} on {counts}"),
        _ => format!("{counts} {what}"),
    };
    let row = |((own, pool, detail), names): ((Effect, &str, &str), Vec<String>)| {
        let heading = [pool, if own == effect { "" } else { own.words() }];
        let heading = Vec::from_iter(heading.into_iter().filter(|it| !it.is_empty())).join(", ");
        let names = some_of(names).join(", ");
        let parts = [heading.as_str(), &names, detail];
        Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join(": ")
    };
    Entry { verb, title, effect, effect_words, rows: some_of(rows.into_iter().map(row).collect()) }
}

fn some_of(mut all: Vec<String>) -> Vec<String> {
    let more = all.drain(MOST_LISTED.min(all.len())..).count();
    all.extend((more > 0).then(|| format!("and {more} more")));
    all
}
