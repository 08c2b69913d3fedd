//! Changes as a reviewer wants them: in plain words, and each once, however many objects it hits.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Change, Comparison, FieldChange, Verb};
use crate::diagnostic::{FieldPath, words};
use crate::model::kargs::VMX_KEY;
use crate::model::{Kind, names};

/// More names than this are counted rather than listed.
const MOST_NAMES: usize = 24;

/// One change, with every object that it is made to.
pub struct Line<'a> {
    what: String,
    verb: Verb,
    /// The names of the objects, by what to call their kind.
    objects: IndexMap<&'a str, IndexSet<&'a str>>,
    needs_replacement: bool,
    rolls_control_plane: bool,
}

pub fn lines(changes: &[Change]) -> Vec<Line<'_>> {
    let mut lines: IndexMap<(Verb, String), Line<'_>> = IndexMap::new();
    for change in changes {
        let noun = noun(change);
        let whole = (change.change != Verb::Changed).then(|| (noun.to_owned(), None));
        let fields = change.fields.iter().map(|field| (describe(field), Some(field)));
        for (what, field) in whole.into_iter().chain(fields) {
            let line = lines.entry((change.change, what.clone())).or_insert_with(|| Line {
                what,
                verb: change.change,
                objects: IndexMap::new(),
                needs_replacement: false,
                rolls_control_plane: false,
            });
            line.objects.entry(noun).or_default().insert(&change.name);
            line.needs_replacement |= field.is_some_and(|it| it.needs_replacement);
            line.rolls_control_plane |= field.is_some_and(|it| it.rolls_control_plane);
        }
    }
    let mut lines: Vec<Line<'_>> = lines.into_values().collect();
    lines.iter_mut().for_each(|line| line.objects.sort_by_key(|noun, _| *noun != "machine"));
    lines.sort_by_key(|line| (!line.needs_replacement, line.verb == Verb::Changed));
    lines
}

/// The several objects that describe one VM count as one machine.
fn noun(change: &Change) -> &str {
    match change.known_kind {
        Some(Kind::VSphereMachine | Kind::ClusterApiMachine | Kind::Machine) => "machine",
        Some(Kind::MachineSet) => "machine set",
        Some(Kind::ControlPlaneMachineSet) => "control-plane machine set",
        Some(Kind::IpAddress | Kind::IpAddressClaim) => "address claim",
        _ => &change.kind,
    }
}

/// The path from where an object's spec, or the provider's within it, starts.
fn within_spec(path: &FieldPath) -> FieldPath {
    let steps = path.steps();
    let after = |key: &str| steps.iter().position(|it| it.key() == Some(key)).map(|at| at + 1);
    let start = after("workspace")
        .or(after("providerSpec").map(|at| at + 1))
        .or(after("spec").filter(|at| *at == 1));
    steps.iter().skip(start.filter(|it| *it < steps.len()).unwrap_or(0)).cloned().collect()
}

fn describe(field: &FieldChange) -> String {
    let inner = within_spec(&field.path).quoted();
    let mut from_kargs = field.path.keys().skip_while(|key| *key != VMX_KEY);
    let karg = from_kargs.next().map(|_| from_kargs.next().unwrap_or("kargs"));
    let numbers = field.old.as_u64().zip(field.new.as_u64());
    match (inner.as_str(), numbers) {
        ("memoryMiB", Some((old, new))) if old % 1024 == 0 && new % 1024 == 0 => {
            format!("memory {} to {} GiB", old / 1024, new / 1024)
        }
        ("memoryMiB", Some((old, new))) => format!("memory {old} to {new} MiB"),
        ("diskGiB", Some((old, new))) => format!("disk {old} to {new} GiB"),
        ("network.devices[0].networkName", _) => transition("network", field),
        ("numCPUs", _) => transition("CPUs", field),
        ("numCoresPerSocket", _) => transition("cores per socket", field),
        _ => transition(karg.unwrap_or(&inner), field),
    }
}

fn transition(label: &str, field: &FieldChange) -> String {
    // Quotes are kept where the text alone would not show the difference.
    let changes_type = [&field.old, &field.new].iter().any(|it| !it.is_string() && !it.is_null());
    let shown = |value: &Value| match value.as_str() {
        Some(text) if !changes_type && !text.is_empty() && text.trim() == text => text.to_owned(),
        _ => value.to_string(),
    };
    match (&field.old, &field.new) {
        (old, new) if old == new => format!("{label} changed"),
        (Value::Null, new) => format!("{label} set to {}", shown(new)),
        (old, Value::Null) => format!("{label} {} removed", shown(old)),
        (old, new) => format!("{label} {} to {}", shown(old), shown(new)),
    }
}

impl Line<'_> {
    pub fn sign(&self) -> char {
        match self.verb {
            Verb::Added => '+',
            Verb::Removed => '-',
            Verb::Changed => '~',
        }
    }

    /// `memory 16 to 32 GiB on 4 machines`, `2 machines added`
    pub fn sentence(&self) -> String {
        let counts = self.objects.iter().map(|(noun, names)| match *noun {
            "control-plane machine set" => format!("the {noun}"),
            _ => words::count(names.len(), noun),
        });
        let counts = words::list(counts, "and");
        match self.verb {
            Verb::Added => format!("{counts} added"),
            Verb::Removed => format!("{counts} removed"),
            Verb::Changed => format!("{} on {counts}", self.what),
        }
    }

    /// What applying it would take.
    pub fn effects(&self) -> Vec<&'static str> {
        let replacement = match self.objects.get("machine").map(IndexSet::len) {
            Some(1) => "needs a new VM",
            Some(_) => "needs new VMs",
            None => "must be replaced",
        };
        let effects = [
            (self.needs_replacement, replacement),
            (self.rolls_control_plane, "rolls the control plane if applied"),
        ];
        effects.into_iter().filter(|(applies, _)| *applies).map(|(_, effect)| effect).collect()
    }

    pub fn names(&self) -> String {
        let several_kinds = self.objects.len() > 1;
        let label = |noun: &str, name: &str| match noun {
            "machine" => name.to_owned(),
            _ if several_kinds => format!("{name} ({noun})"),
            _ => name.to_owned(),
        };
        let all = self
            .objects
            .iter()
            .flat_map(|(noun, names)| names.iter().map(move |name| (noun, name)));
        let listed: Vec<String> =
            all.clone().take(MOST_NAMES).map(|(noun, name)| label(noun, name)).collect();
        match all.count() - listed.len() {
            0 => listed.join(", "),
            more => format!("{}, and {more} more", listed.join(", ")),
        }
    }
}

/// The first line of a report, for any number of inputs. `failed` counts those left out.
pub fn headline(comparisons: &[Comparison], failed: usize) -> String {
    let changes = || comparisons.iter().flat_map(|it| &it.changes);
    let verbs = [(Verb::Changed, "changed"), (Verb::Added, "added"), (Verb::Removed, "removed")];
    let counts = verbs.map(|(verb, word)| (changes().filter(|it| it.change == verb).count(), word));
    let counts =
        counts.iter().filter(|(count, _)| *count > 0).enumerate().map(|(index, (count, word))| {
            match index {
                0 => format!("{} {word}", words::count(*count, "object")),
                _ => format!("{count} {word}"),
            }
        });
    let mut headline = counts.collect::<Vec<_>>().join(", ");
    if headline.is_empty() {
        headline = "No changes".to_owned();
    }
    match (comparisons.iter().filter(|it| !it.changes.is_empty()).count(), comparisons.len()) {
        (_, 1) => {}
        (0, all) => headline += &format!(" in {all} clusters"),
        (some, all) => headline += &format!(" in {some} of {all} clusters"),
    }
    match comparisons.iter().map(|it| new_vms(&it.changes)).sum() {
        0 => {}
        1 => headline += "; 1 machine needs a new VM",
        many => headline += &format!("; {many} machines need new VMs"),
    }
    if failed > 0 {
        headline += &format!("; {} could not be compared", words::count(failed, "other cluster"));
    }
    headline + "."
}

fn new_vms(changes: &[Change]) -> usize {
    let replaced =
        changes.iter().filter(|it| it.fields.iter().any(|field| field.needs_replacement));
    let machines = replaced.filter_map(|change| match noun(change) {
        "machine" => Some(change.name.as_str()),
        "address claim" => names::machine_of_claim(&change.name),
        _ => None,
    });
    machines.collect::<IndexSet<_>>().len()
}

impl Comparison {
    pub(super) fn has_news(&self) -> bool {
        !self.changes.is_empty() || self.infra_id.is_some()
    }

    pub(super) fn id_note(&self) -> Option<String> {
        let id = self.infra_id.as_ref()?;
        Some(format!("The infra ID differs, {} to {}; that is set aside.", id.old, id.new))
    }
}
