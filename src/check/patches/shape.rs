//! Whether a patch is written for the kind of object that it is applied to.

use serde_json::{Value, json};

use crate::diagnostic::{Code, Report};
use crate::model::{Action, Kind, Patch, label_key};
use crate::plan::labels::Labels;

const OF_A_MACHINE: [&str; 4] = ["providerSpec", "taints", "lifecycleHooks", "metadata"];

/// The API server drops a field that it does not know, so a misplaced one would do nothing.
pub fn check(patch: &Patch, kind: Kind, report: &mut Report) {
    let (name, machine) = (kind.name(), kind.machine_keys());
    let machine_spec = [machine, &["spec"]].concat();
    let mut misplaced = |part: &Patch, key: &str, home: &[&str]| {
        let message = format!("this patch is on a {name}, which has no `{key}` here");
        let help = format!(
            "a {name} has a machine's `providerSpec` and taints under `{}`, and its own labels and annotations under `metadata`",
            home.join(".")
        );
        report.add(Code::InvalidPatch, part.place, message, help);
    };
    for (key, part) in patch.entries().filter(|(key, _)| !["metadata", "spec"].contains(key)) {
        misplaced(part, key, &machine_spec);
    }
    let mut strays: Vec<Vec<&str>> = Vec::new();
    if kind == Kind::Machine {
        strays.extend(["template", "selector"].map(|key| vec!["spec", key]));
    } else {
        strays.extend(OF_A_MACHINE.map(|key| vec!["spec", key]));
        strays.push([machine, &["providerSpec"]].concat());
    }
    if kind == Kind::ControlPlaneMachineSet {
        strays.extend(["spec", "metadata"].map(|key| vec!["spec", "template", key]));
    }
    for keys in strays {
        if let (Some(part), Some(key)) = (patch.get(&keys), keys.last()) {
            misplaced(part, key, &machine_spec);
        }
    }
    let provider = patch.get(&[&machine_spec[..], &["providerSpec"]].concat());
    for (key, part) in provider.iter().flat_map(|provider| provider.entries()) {
        if key != "value" {
            let message = format!("`providerSpec` has no `{key}`");
            report.add(
                Code::InvalidPatch,
                part.place,
                message,
                "put it under `providerSpec.value`",
            );
        }
    }

    let mut holders = vec![vec!["metadata"], [&machine_spec[..], &["metadata"]].concat()];
    if kind != Kind::Machine {
        holders.push([machine, &["metadata"]].concat());
    }
    for metadata in holders.iter().filter_map(|keys| patch.get(keys)) {
        check_metadata(metadata, report);
    }
}

fn check_metadata(metadata: &Patch, report: &mut Report) {
    if let Action::Replace(_) = metadata.action {
        let help = "write `labels` or `annotations` below it";
        report.add(Code::InvalidPatch, metadata.place, "`metadata` must be a mapping", help);
    }
    for (name, mapping) in
        metadata.entries().filter(|(key, _)| ["labels", "annotations"].contains(key))
    {
        if let Action::Replace(_) = mapping.action {
            let message = format!("`{name}` must be a mapping");
            report.add(Code::InvalidPatch, mapping.place, message, "write each as `key: value`");
        }
        for (key, value) in mapping.entries() {
            if !matches!(value.action, Action::Remove | Action::Replace(Value::String(_))) {
                let message = format!("each of the {name} must be text");
                report.add(Code::InvalidPatch, value.place, message, "quote this value");
            } else if let (Some(problem), "labels") = (label_key(key), name) {
                report.push(value.place, problem);
            }
        }
    }
}

/// A set must select the Machines that it makes. `selected` and `given` are its labels unpatched.
pub fn check_selector(
    patches: &[&Patch],
    kind: Kind,
    [selected, given]: [Labels<'_>; 2],
    report: &mut Report,
) {
    let template_keys = [kind.machine_keys(), &["metadata"]].concat();
    let (mut selector, mut metadata) = (json!({"matchLabels": selected}), json!({"labels": given}));
    let mut blamed = None;
    for patch in patches {
        for (keys, target) in
            [(&template_keys[..], &mut metadata), (&["spec", "selector"], &mut selector)]
        {
            if let Some(part) = patch.get(keys) {
                part.apply(target);
                blamed = Some(part.place);
            }
        }
    }
    let Some(place) = blamed else { return };
    let wanted = selector.get("matchLabels").and_then(Value::as_object);
    let label = |key: &str| metadata.get("labels")?.get(key);
    let mut unmatched =
        wanted.into_iter().flatten().filter(|(key, value)| label(key) != Some(value));
    if let Some((key, _)) = unmatched.next() {
        let message = format!(
            "after this patch the {} does not select its own Machines, whose `{key}` differs",
            kind.name()
        );
        let help = format!(
            "patch that label alike in `spec.selector.matchLabels` and `{}.labels`",
            template_keys.join(".")
        );
        report.add(Code::InvalidPatch, place, message, help);
    } else if wanted.is_none_or(|labels| labels.is_empty())
        && selector.get("matchExpressions").is_none()
    {
        let message = format!("after this patch the {} selects every Machine", kind.name());
        report.add(Code::InvalidPatch, place, message, "keep a label in its selector");
    }
}
