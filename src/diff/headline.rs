//! The first lines of a report, for any number of clusters.

use indexmap::IndexSet;

use super::entries::{self, Subject};
use super::roster::Class;
use super::{Diff, Effect, Verb, WholeCluster};
use crate::diagnostic::words;
use crate::model::names;

/// `shown` makes the user's own text safe.
pub fn headline(diff: &Diff, shown: fn(&str) -> String) -> String {
    let subjects: Vec<Subject<'_>> =
        diff.comparisons.iter().flat_map(|it| entries::subjects(&it.changes)).collect();
    let count = |class: Class, verb: Verb, effect: Effect| {
        subjects
            .iter()
            .filter(|it| (it.about.class, it.verb, it.effect) == (class, verb, effect))
            .count()
    };
    let counted = |count: usize, noun: &str, what: &str| {
        (count > 0).then(|| format!("{} {what}", words::count(count, noun)))
    };
    let any = |effect: Effect| subjects.iter().any(|it| it.effect == effect);
    let (machine, set) = ("machine", "MachineSet");
    let replaced = count(Class::Machine, Verb::Changed, Effect::NewVm);
    let rolled = |it: &&Subject<'_>| {
        it.about.pool == names::MASTER && it.effect == Effect::NewVm && it.verb == Verb::Changed
    };
    let replaced = replaced
        - if any(Effect::RollsControlPlane) {
            subjects.iter().filter(rolled).count().min(replaced)
        } else {
            0
        };

    let parts = [
        counted(diff.removed.len(), "cluster", "removed"),
        counted(count(Class::Machine, Verb::Removed, Effect::DeletesVm), machine, "removed"),
        counted(count(Class::Machine, Verb::Added, Effect::DeletesVm), machine, "renamed"),
        counted(count(Class::Set, Verb::Removed, Effect::DeletesVm), set, "removed"),
        counted(count(Class::Set, Verb::Added, Effect::DeletesVm), set, "renamed"),
        counted(count(Class::Set, Verb::Changed, Effect::DeletesVm), set, "scaled down"),
        any(Effect::RollsControlPlane).then(|| "the control plane rolls".to_owned()),
        counted(replaced, machine, if replaced == 1 { "needs a new VM" } else { "need new VMs" }),
        counted(diff.added.len(), "cluster", "added"),
        counted(count(Class::Machine, Verb::Added, Effect::NewVm), machine, "added"),
        counted(count(Class::Set, Verb::Added, Effect::NewVm), set, "added"),
        counted(count(Class::Set, Verb::Changed, Effect::NewVm), set, "scaled up"),
        any(Effect::Refused).then(|| "the cluster will refuse a change".to_owned()),
    ];
    let mut headline = parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let settings = diff.comparisons.iter().flat_map(|it| &it.settings);
    if headline.is_empty() {
        headline = match settings.clone().count() {
            _ if diff.comparisons.iter().any(|it| it.is_doubtful) => {
                "not everything could be compared".to_owned()
            }
            0 if subjects.is_empty() => counted(moves(diff).count(), "cluster", "moved")
                .unwrap_or_else(|| "no changes".to_owned()),
            _ if settings.clone().all(|it| it.effect > Effect::NewVm) => {
                "changes that touch no VM".to_owned()
            }
            count => format!("{} changed", words::count(count, "setting")),
        };
    }

    let all = diff.comparisons.len() + diff.added.len() + diff.removed.len();
    match diff.comparisons.iter().filter(|it| it.differs()).count()
        + diff.added.len()
        + diff.removed.len()
    {
        _ if all == 1 => {}
        0 => headline += &format!(" in {all} clusters"),
        some => headline += &format!(", in {some} of {all} clusters"),
    }
    if !diff.failed.is_empty() {
        let (count, names) =
            (words::count(diff.failed.len(), "other cluster"), words::some_of(&diff.failed, 5));
        headline += &format!("; {count} could not be compared: {}", shown(&names));
    }
    let (first, rest) = headline.split_at(1);
    format!("{}{rest}.", first.to_uppercase())
}

/// What was compared, where that was not everything and nothing was found.
pub fn scopes(diff: &Diff) -> IndexSet<&str> {
    diff.comparisons
        .iter()
        .filter(|it| !it.differs())
        .filter_map(|it| it.scope.as_deref())
        .collect()
}

/// From where, and to where.
pub fn moves(diff: &Diff) -> impl Iterator<Item = (&str, &str)> {
    diff.comparisons.iter().filter_map(|it| Some((it.moved_from.as_deref()?, it.input.as_str())))
}

/// Each cluster that only one side has, or that has moved, with its verb.
pub fn whole_clusters(diff: &Diff) -> impl Iterator<Item = (Verb, String)> {
    let line = |verb: Verb, what: &'static str| {
        move |it: &WholeCluster| {
            let summary = it.summary.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
            (verb, format!("the cluster {} is {what}{summary}", it.input))
        }
    };
    diff.removed
        .iter()
        .map(line(Verb::Removed, "removed"))
        .chain(diff.added.iter().map(line(Verb::Added, "added")))
        .chain(
            moves(diff)
                .map(|(old, new)| (Verb::Changed, format!("the cluster {old} moves to {new}"))),
        )
}
