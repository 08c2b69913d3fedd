//! The steps as a bash script: what it does, its steps, the objects that it holds, and then its functions.

use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use super::calls::{self, reference};
use super::shell::{comment, quote, quote_all};
use super::titles;
use crate::diagnostic::words;
use crate::diff::comparison::Diff;
use crate::diff::steps::{
    Action, Aspect, Binding, Expected, Manifest, Procedure, Step, Target, Task,
};
use crate::diff::words::notes;
use crate::yaml;

const USAGE: &str = include_str!("usage.sh");

impl Diff {
    /// The steps of the one cluster in this comparison, as a bash script. If there can be none, the
    /// script says why, calls nothing and fails.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) fn to_script(&self) -> String {
        let review = String::from_iter(self.summary().lines().map(|line| comment(line) + "\n"));
        let head =
            format!("#!/usr/bin/env bash\n# Written by capvgen, for this review:\n#\n{review}");
        let nothing_to_do = || {
            let notes = self.comparisons.iter().flat_map(notes::of);
            let lines = ["There is no step to take.".to_owned()].into_iter().chain(notes);
            format!(
                "{head}\n# shellcheck disable=SC2016\nprintf '%s\\n' {}\n",
                quote_all(lines.map(|line| words::printable(&line).into_owned()))
            )
        };
        let procedure = match &self.comparisons[..] {
            [comparison] if self.breaches.is_empty() => comparison.procedure.as_ref(),
            _ => None,
        };
        let reasons = match procedure {
            Some(procedure) if !procedure.refusals.is_empty() => {
                Vec::from_iter(procedure.refusals.iter().map(titles::refusal))
            }
            Some(procedure) if procedure.steps.is_empty() => {
                return nothing_to_do();
            }
            Some(procedure) => return head + &runbook(procedure),
            None if !self.breaches.is_empty() => vec!["The change fails the gate".to_owned()],
            None if self.is_empty() && self.failed.is_empty() => {
                return nothing_to_do();
            }
            None if self.failed.is_empty() => {
                vec!["A whole cluster comes or goes, which only the installer can do".to_owned()]
            }
            None => vec!["The cluster could not be compared".to_owned()],
        };
        let lines = reasons
            .iter()
            .map(|reason| format!("echo {} >&2\n", quote(&format!("Refused. {reason}."))));
        format!("{head}\n# shellcheck disable=SC2016\n{{\n{}exit 1\n}}\n", String::from_iter(lines))
    }
}

fn indented(lines: impl IntoIterator<Item = String>, indent: &str) -> String {
    let lines = lines
        .into_iter()
        .map(|line| format!("{indent}{}\n", line.replace('\n', &format!("\n{indent}"))));
    lines.collect()
}

fn runbook(procedure: &Procedure) -> String {
    let mut body = String::from("run_steps() {\n");
    for (number, step) in (1..).zip(&procedure.steps) {
        let gap = if number == 1 { "" } else { "\n" };
        body += &format!("{gap}  if step {number} {}; then\n", quote(&titles::step(step)));
        body += &indented(calls::of_step(step, procedure), "    ");
        body += "  fi\n";
    }
    body += "}\n\n# Nothing is changed until all of these pass. `expect` holds an object to `sides`; with\n# `or-absent` or `to-go`, the cluster may lack it.\ncheck_objects() {\n";
    let checks = calls::checks(procedure);
    body += &if checks.is_empty() { "  :\n".to_owned() } else { indented(checks, "  ") };
    body += "}\n";
    if procedure.steps.iter().any(|step| matches!(step, Step::Manual(Task::PauseArgoCd))) {
        let objects = indexmap::IndexSet::<_>::from_iter(procedure.objects().map(reference));
        body += &format!("\n# Argo CD may track these.\nobjects=(\n{})\n", indented(objects, "  "));
    }
    body += &sides(&procedure.expected);
    body += &manifests(procedure);

    let digest = hex::encode(Sha256::digest(&body));
    let constants = [
        ("infra_id", procedure.infra_id.as_str()),
        ("domain", &procedure.domain),
        ("ipam_api_version", &procedure.ipam_api_version),
        ("steps_id", digest.get(..8).unwrap_or_default()),
    ];
    let constants =
        String::from_iter(constants.map(|(name, value)| format!("{name}={}\n", quote(value))));
    let capacity = comment(&titles::capacity(procedure.capacity));
    // bash runs nothing until it has read the last line, so a copy that was cut short does no harm.
    let main = "{\n  read_arguments \"$@\"\n  check_cluster\n  check_and_record\n  run_steps\n  finish\n  exit\n}\n";
    format!(
        "#\n{capacity}\n{USAGE}\n{constants}\n{body}\n# Nothing below is particular to this change.\n\n{}\n{main}",
        functions(procedure).join("\n")
    )
}

/// A reader is given only the functions for the kinds of step that there are.
fn functions(procedure: &Procedure) -> Vec<&'static str> {
    let has = |is_wanted: fn(&Action) -> bool| procedure.actions().any(is_wanted);
    let has_task = |is_wanted: fn(&Task) -> bool| {
        procedure.steps.iter().any(|step| matches!(step, Step::Manual(task) if is_wanted(task)))
    };
    let parts = [
        (true, include_str!("progress.sh")),
        (true, include_str!("objects.sh")),
        (!procedure.expected.is_empty(), include_str!("sides.sh")),
        (procedure.objects().next().is_some(), include_str!("machines.sh")),
        (
            procedure.objects().any(|target| matches!(target, Target::MachineSet(_)))
                || has(|action| matches!(action, Action::ReplaceInSet { .. })),
            include_str!("sets.sh"),
        ),
        (
            procedure.objects().any(|target| *target == Target::ControlPlaneSet)
                || has_task(|task| matches!(task, Task::SetControlPlaneSet(_))),
            include_str!("control_plane.sh"),
        ),
        (
            has(|action| matches!(action, Action::EditInfrastructure { .. })),
            include_str!("infrastructure.sh"),
        ),
        (
            has(|action| {
                matches!(
                    action,
                    Action::ResizeVm { .. }
                        | Action::DestroyVm { .. }
                        | Action::RetagVm { .. }
                        | Action::JoinNode(_)
                )
            }),
            include_str!("user.sh"),
        ),
    ];
    parts.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text)).collect()
}

fn sides(expected: &[Expected]) -> String {
    let words = |values: &[(Aspect, String)]| {
        quote_all(values.iter().map(|(aspect, value)| format!("{aspect}={value}")))
    };
    let claim = |Binding { address, gateway }: &Binding| {
        format!("{address} {}", gateway.map(|gateway| gateway.to_string()).unwrap_or_default())
    };
    let mut text = String::from(
        "\n# The values of each object on the old side, those that change, and the addresses for its claims.\n",
    );
    text += "sides() {\n  old=() new=() claims=()\n  case $1 in\n";
    for Expected { target, old, new, claims, .. } in expected {
        let arrays = [
            ("old", words(old)),
            ("new", words(new)),
            ("claims", quote_all(claims.iter().map(claim))),
        ];
        let lines = arrays
            .into_iter()
            .filter(|(_, words)| !words.is_empty())
            .map(|(name, words)| format!("{name}=({words})"));
        text += &format!("    {})\n{}      ;;\n", reference(target), indented(lines, "      "));
    }
    text + "    *) ;;\n  esac\n}\n"
}

fn manifests(procedure: &Procedure) -> String {
    let manifests: IndexMap<&Target, &Manifest> =
        IndexMap::from_iter(procedure.actions().filter_map(|action| match action {
            Action::Apply(manifest)
            | Action::Create(manifest)
            | Action::ForgetReplicas(manifest) => Some((&manifest.target, manifest)),
            Action::AddMachine { manifest, .. } => Some((&manifest.target, manifest)),
            _ => None,
        }));
    if manifests.is_empty() {
        return String::new();
    }
    let mut text =
        String::from("\n# The objects that the steps make.\nmanifest() {\n  case $1 in\n");
    for (target, manifest) in manifests {
        let object: serde_json::Value = serde_json::from_str(&manifest.json).unwrap_or_default();
        let mut document = yaml::to_string(&object);
        if document.contains(|c: char| c != '\n' && words::is_invisible(c)) {
            document = words::json(&object);
        }
        // Only a key starts a line of either form, so no value can end the text early.
        text += &format!(
            "    {})\n      cat <<'END_OF_OBJECT'\n{document}END_OF_OBJECT\n      ;;\n",
            reference(target)
        );
    }
    text + "  esac\n}\n"
}
