//! The first lines of a report, for any number of clusters.

use indexmap::{IndexMap, IndexSet};

use super::{drift, notes};
use crate::cluster::fact::Fact;
use crate::cluster::{Class, Field};
use crate::diagnostic::words;
use crate::diff::changes::Change;
use crate::diff::comparison::{Breach, Comparison, Diff, WholeCluster};
use crate::diff::effect::Verb;
use crate::model::{Effect, Hazard, names};

/// `escape` makes the user's own text safe.
pub fn headline(diff: &Diff, escape: fn(&str) -> String) -> String {
    let is_drift = diff.comparisons.iter().any(|cluster| cluster.is_drift);
    let mut headline = if is_drift { drift::summary(diff) } else { worst_changes(diff).join("; ") };
    // A headline that tells of no harm is true only of the pools that were compared.
    let mut unseen = None;
    if headline.is_empty() {
        headline = lesser_changes(diff);
        unseen = name_unseen(&diff.comparisons);
    }

    let one_sided = diff.added.len() + diff.removed.len();
    let all = diff.comparisons.len() + one_sided;
    match diff.comparisons.iter().filter(|cluster| cluster.differs()).count() + one_sided {
        _ if all == 1 => {}
        0 => headline += &format!(" in {all} clusters"),
        changed => headline += &format!(", in {changed} of {all} clusters"),
    }
    if let Some(unseen) = unseen {
        headline += &format!(", but {} could not be compared", escape(&unseen));
    }
    let facts = diff.comparisons.iter().flat_map(|cluster| &cluster.facts);
    match facts.filter(|fact| matches!(fact, Fact::Stuck { .. })).count() {
        0 => {}
        1 => headline += "; 1 Machine does not run",
        stuck => headline += &format!("; {stuck} Machines do not run"),
    }
    if !diff.failed.is_empty() {
        let names = escape(&words::some_of(&diff.failed, 5));
        let count = |noun: &str| words::count(diff.failed.len(), noun);
        headline = match all {
            0 => format!("{} could not be compared: {names}", count("cluster")),
            _ => format!("{headline}; {} could not be compared: {names}", count("other cluster")),
        };
    }
    let mut chars = headline.chars();
    let first = String::from_iter(chars.next().into_iter().flat_map(char::to_uppercase));
    format!("{first}{}.", chars.as_str())
}

/// Names the pools that no compared manifest shows, if there are any.
fn name_unseen(clusters: &[Comparison]) -> Option<String> {
    let mut pools: IndexSet<&str> =
        clusters.iter().flat_map(|cluster| &cluster.unseen_pools).map(String::as_str).collect();
    let control_plane = pools.shift_remove(names::MASTER).then(|| "the control plane".to_owned());
    let others = (!pools.is_empty()).then(|| {
        let noun = if pools.len() == 1 { "pool" } else { "pools" };
        format!("the {noun} {}", words::some_of(&pools, 5))
    });
    let all = Vec::from_iter(control_plane.into_iter().chain(others));
    (!all.is_empty()).then(|| all.join(" and "))
}

/// Says which pools were left out, and how to compare them.
pub fn unseen(clusters: &[Comparison]) -> Option<String> {
    name_unseen(clusters).map(|pools| {
        format!("No compared manifest shows {pools}. To see every edit, use `diff --base HEAD`.")
    })
}

/// Counts each machine and set once, under its worst effect.
fn worst_changes(diff: &Diff) -> Vec<String> {
    let subjects = || diff.comparisons.iter().flat_map(|cluster| &cluster.subjects);
    let count = |class: Class, verb: Verb, effect: Effect| {
        let of_class = subjects().filter(|member| member.subject.class == class);
        of_class.filter(|member| member.verb == verb && member.effect == effect).count()
    };
    let counted = |count: usize, noun: &str, what: &str| {
        (count > 0).then(|| format!("{} {what}", words::count(count, noun)))
    };
    let machines =
        |verb, effect, what| counted(count(Class::Machine, verb, effect), "machine", what);
    let sets =
        |verb, effect, what| counted(count(Class::MachineSet, verb, effect), "MachineSet", what);
    let if_any = |effect: Effect, what: &str| {
        let mut changes = subjects().flat_map(|member| &member.changes);
        changes.any(|change| change.effect == effect).then(|| what.to_owned())
    };
    let replaced = count(Class::Machine, Verb::Changed, Effect::NewVm);

    let restarted = count(Class::Machine, Verb::Changed, Effect::RestartsVm);
    let with_new_vms = |adds_them: bool| {
        let is_counted = |change: &Change| {
            change.effect == Effect::NewVm
                && matches!(change.field, Field::Replicas | Field::MinReplicas) == adds_them
        };
        let sets = subjects().filter(|member| {
            member.subject.class == Class::MachineSet && member.verb == Verb::Changed
        });
        sets.filter(|set| set.changes.iter().any(is_counted)).count()
    };

    let has_unseen_edit = diff.comparisons.iter().any(|cluster| cluster.has_unseen_edit);

    let parts = [
        counted(diff.removed.len(), "cluster", "removed"),
        machines(Verb::Removed, Effect::DeletesVm, "removed"),
        machines(Verb::Renamed, Effect::DeletesVm, "renamed"),
        sets(Verb::Removed, Effect::DeletesVm, "removed"),
        sets(Verb::Renamed, Effect::DeletesVm, "renamed"),
        sets(Verb::Changed, Effect::DeletesVm, "scaled down"),
        if_any(Effect::RollsControlPlane, "the control plane rolls"),
        has_unseen_edit.then(|| "the control plane changes".to_owned()),
        counted(replaced, "machine", if replaced == 1 { "needs a new VM" } else { "need new VMs" }),
        counted(with_new_vms(false), "MachineSet", "replaced machine by machine"),
        counted(restarted, "machine", if restarted == 1 { "restarts" } else { "restart" }),
        counted(diff.added.len(), "cluster", "added"),
        machines(Verb::Added, Effect::NewVm, "added"),
        sets(Verb::Added, Effect::NewVm, "added"),
        counted(with_new_vms(true), "MachineSet", "scaled up"),
        if_any(Effect::Refused, "the cluster will refuse a change"),
    ];
    parts.into_iter().flatten().collect()
}

fn lesser_changes(diff: &Diff) -> String {
    let settings = || diff.comparisons.iter().flat_map(|cluster| &cluster.settings);
    let subjects = || diff.comparisons.iter().flat_map(|cluster| &cluster.subjects);
    let has = |hazard: Hazard| {
        diff.comparisons
            .iter()
            .flat_map(|cluster| &cluster.hazards)
            .any(|finding| finding.hazard() == hazard)
    };
    if diff.comparisons.iter().any(|cluster| cluster.is_doubtful) {
        "not everything could be compared".to_owned()
    } else if has(Hazard::Impossible) {
        "a change that no running cluster can make".to_owned()
    } else if has(Hazard::EvictsPods) {
        "a taint evicts pods".to_owned()
    } else if settings().any(|setting| setting.effect.touches_vms()) {
        format!("{} changed", words::count(settings().count(), "setting"))
    } else if subjects().any(|member| member.effect.touches_vms()) {
        "changes that touch VMs".to_owned()
    } else if diff.comparisons.iter().any(|cluster| cluster.has_changes()) {
        "changes that touch no VM".to_owned()
    } else if diff.moves().next().is_some() {
        format!("{} moved", words::count(diff.moves().count(), "cluster"))
    } else {
        "no changes".to_owned()
    }
}

/// Says what was compared, where that was not everything and nothing was found.
pub fn scopes(diff: &Diff) -> IndexSet<String> {
    let scope_of = |cluster: &Comparison| cluster.scope.as_ref().map(notes::scope);
    let is_of_several = diff.comparisons.len() + diff.failed.len() > 1;
    let are_alike = IndexSet::<_>::from_iter(diff.comparisons.iter().map(scope_of)).len() == 1;
    let mut inputs_by_scope: IndexMap<String, Vec<&str>> = IndexMap::new();
    for cluster in diff.comparisons.iter().filter(|cluster| !cluster.differs()) {
        let Some(scope) = scope_of(cluster) else { continue };
        if cluster.is_drift && is_of_several {
            inputs_by_scope.entry(format!("{}: {scope}", cluster.input)).or_default();
        } else {
            inputs_by_scope
                .entry(scope)
                .or_default()
                .extend((!are_alike).then_some(&*cluster.input));
        }
    }
    let line = |(scope, inputs): (String, Vec<&str>)| match words::some_of(inputs, 3) {
        inputs if inputs.is_empty() => scope,
        inputs => format!("{inputs}: {scope}"),
    };
    inputs_by_scope
        .into_iter()
        .map(line)
        .chain(unseen(&diff.comparisons))
        .chain(drift::unmatched(diff))
        .collect()
}

/// A line for each cluster that only one side has, or that has moved, with its verb.
pub fn whole_clusters(diff: &Diff) -> impl Iterator<Item = (Verb, String)> {
    let line = |WholeCluster { input, domain, pools }: &WholeCluster, what: &str| {
        let counts =
            words::list(pools.iter().map(|(name, count)| format!("{count} {name}")), "and");
        let summary = domain.as_ref().map(|domain| format!(": {domain}, with {counts} machines"));
        format!("the cluster {input} is {what}{}", summary.unwrap_or_default())
    };
    let removed = diff.removed.iter().map(move |cluster| (Verb::Removed, line(cluster, "removed")));
    let added = diff.added.iter().map(move |cluster| (Verb::Added, line(cluster, "added")));
    let moved =
        diff.moves().map(|(old, new)| (Verb::Changed, format!("the cluster {old} moves to {new}")));
    removed.chain(added).chain(moved)
}

/// A line for each cluster that fails the gate.
pub fn breaches(diff: &Diff) -> impl Iterator<Item = String> {
    diff.breaches.iter().map(|Breach { input, fails_on, not_compared }| {
        let occurs = (!fails_on.is_empty())
            .then(|| format!("this change has {}", words::list(fails_on, "and")));
        let unknown = not_compared.then(|| "it could not be compared in full".to_owned());
        format!(
            "{input} fails the gate: {}.",
            words::list(occurs.into_iter().chain(unknown), "and")
        )
    })
}
