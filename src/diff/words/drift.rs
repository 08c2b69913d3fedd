//! The words for drift, which reads the other way round: the cluster has this, and a line says that.

use std::collections::HashMap;

use super::values;
use crate::cluster::fact::Fact;
use crate::cluster::{Class, Datum, Field, Position, Subject};
use crate::diagnostic::{masking, words};
use crate::diff::changes::{Change, SourceLine};
use crate::diff::comparison::{Comparison, Diff, SettingChange};
use crate::diff::effect::Verb;

/// Counts what has drifted, as in `drift: 1 machine is missing; 2 MachineSets differ`. Without any
/// drift it is empty.
pub fn summary(diff: &Diff) -> String {
    let subjects = || diff.comparisons.iter().flat_map(|cluster| &cluster.subjects);
    let settings = diff.comparisons.iter().map(|cluster| cluster.settings.len()).sum();
    let nouns = [
        (Class::Machine, "machine"),
        (Class::MachineSet, "MachineSet"),
        (Class::ControlPlaneSet, "ControlPlaneMachineSet"),
    ];
    let clause = |verb: Verb, [of_one, of_many]: [&str; 2]| {
        let of_class = |(class, noun)| {
            let members = subjects().filter(|member| member.subject.class == class);
            (members.filter(|member| member.verb == verb).count(), noun)
        };
        let mut counts = Vec::from(nouns.map(of_class));
        if verb == Verb::Changed {
            counts.push((settings, "setting"));
        }
        counts.retain(|(count, _)| *count > 0);
        let predicate = if matches!(counts[..], [(1, _)]) { of_one } else { of_many };
        let counted =
            words::list(counts.iter().map(|(count, noun)| words::count(*count, noun)), "and");
        (!counts.is_empty()).then(|| format!("{counted} {predicate}"))
    };
    let clauses = [
        clause(Verb::Added, ["is missing", "are missing"]),
        clause(Verb::Removed, ["is not planned", "are not planned"]),
        clause(Verb::Changed, ["differs", "differ"]),
    ];
    let clauses = Vec::from_iter(clauses.into_iter().flatten());
    if clauses.is_empty() { String::new() } else { format!("drift: {}", clauses.join("; ")) }
}

pub fn unmatched(diff: &Diff) -> Option<String> {
    let names = words::some_of(&diff.unmatched, 10);
    (!names.is_empty()).then(|| format!("Saved, and of no cluster here, so not compared: {names}."))
}

/// The name under which each planned machine runs, where that is another.
pub fn running_names(comparison: &Comparison) -> HashMap<&str, &str> {
    let renamed = comparison.facts.iter().filter_map(|fact| match fact {
        Fact::Renamed { planned, running } if !masking::holds_secret(running) => {
            Some((planned.as_str(), running.as_str()))
        }
        _ => None,
    });
    renamed.collect()
}

/// The title for machines or sets that only one side has.
pub fn whole(verb: Verb, counts: &str) -> String {
    if verb == Verb::Added {
        format!("the cluster lacks {counts}")
    } else {
        format!("the cluster has {counts} that no file plans")
    }
}

/// Names what differs, as in `memory` or `Nodes`.
pub fn label(change: &Change) -> String {
    match change.field {
        Field::Replicas if change.is_of_node => "Nodes".to_owned(),
        Field::Accessory if change.is_of_node => "Node".to_owned(),
        _ => values::label(change),
    }
}

/// Says how a field differs, as in `the cluster has 16 GiB, and pools.yaml:4 says 32 GiB`.
pub fn contrast(change: &Change, subject: &Subject) -> String {
    let quantity = |datum: &Datum| match (&change.field, datum) {
        (Field::Memory, Datum::Number(mebibytes)) => words::memory(*mebibytes),
        (Field::Disk, Datum::Number(gibibytes)) => format!("{gibibytes} GiB"),
        _ => values::value(datum),
    };
    let authority = match (&change.field, subject.number) {
        (Field::Accessory, _) if change.is_of_node => {
            return "the cluster has the Machine, and no Node for it".to_owned();
        }
        (Field::Replicas, _) if change.is_of_node => "the MachineSet",
        // A machine that a set made has no number in the plan.
        (_, None) if change.is_of_node => "its Machine",
        (_, None) if subject.class == Class::Machine && change.source.is_none() => "its MachineSet",
        _ => "the plan",
    };
    let has = if change.is_of_node && change.field != Field::Replicas { "Node" } else { "cluster" };
    let mut sides = [&change.old, &change.new].map(|side| side.as_ref().map(quantity));
    if let [found @ None, _] = &mut sides
        && change.position == Position::Whole
        && change.field != Field::Accessory
    {
        *found = Some("none".to_owned());
    }
    sentence(has, sides, change.source.as_ref(), authority)
}

pub fn setting(setting: &SettingChange) -> String {
    let sides = [&setting.old, &setting.new].map(|side| side.as_ref().map(values::value));
    format!("{}: {}", setting.path, sentence("cluster", sides, setting.source.as_ref(), "the plan"))
}

/// `authority` is what wants the value, if no line of a file gave it.
fn sentence(
    holder: &str,
    [found, wanted]: [Option<String>; 2],
    source: Option<&SourceLine>,
    authority: &str,
) -> String {
    let authority =
        source.map_or(authority.to_owned(), |SourceLine { file, line }| format!("{file}:{line}"));
    match (found, wanted) {
        // Both are hidden, or only their types differ.
        (Some(found), Some(wanted)) if found == wanted => {
            format!("the {holder} has another value than {authority} says")
        }
        (Some(found), Some(wanted)) => {
            format!("the {holder} has {found}, and {authority} says {wanted}")
        }
        (Some(found), None) => format!("the {holder} has {found}, and {authority} does not"),
        (None, wanted) => {
            format!("the {holder} lacks {}, which {authority} gives", wanted.unwrap_or_default())
        }
    }
}
