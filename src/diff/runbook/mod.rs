//! The steps in words: as titles, as commands to type, and as a script. Nothing is decided here.

mod calls;
mod checks;
mod commands;
mod manual;
mod script;
mod shell;
mod titles;

use serde::Serialize;

use super::comparison::Comparison;

#[derive(Serialize)]
pub struct WordedStep {
    pub title: String,
    /// A line that starts with `#` is advice.
    pub commands: Vec<String>,
    pub manual: bool,
}

impl WordedStep {
    /// The lines of the commands as one paste, which stops at the first that fails: a check then guards what
    /// follows it. A person picks from those of a manual step.
    pub fn to_paste(&self) -> impl Iterator<Item = String> {
        let is_command = |line: &String| !line.starts_with('#');
        let last = self.commands.iter().rposition(is_command).unwrap_or_default();
        self.commands.iter().enumerate().flat_map(move |(index, command)| {
            let is_chained = !self.manual && index < last && is_command(command);
            let command = format!("{command}{}", if is_chained { " &&" } else { "" });
            Vec::from_iter(command.lines().map(str::to_owned))
        })
    }
}

/// The steps of one cluster. If they are refused, what a person must do about each reason.
pub fn worded(comparison: &Comparison) -> Vec<WordedStep> {
    let Some(procedure) = &comparison.procedure else { return Vec::new() };
    let refusals = procedure.refusals.iter().map(|refusal| WordedStep {
        title: titles::refusal(refusal),
        commands: Vec::new(),
        manual: true,
    });
    let steps = procedure.steps.iter().map(|step| WordedStep {
        title: titles::step(step),
        commands: commands::of_step(step, procedure),
        manual: step.is_manual(),
    });
    refusals.chain(steps).collect()
}

/// The line above a cluster's steps, and the one below them. Both are absent if none were asked for.
pub fn frame(comparison: &Comparison) -> Option<(&'static str, Option<String>)> {
    let procedure = comparison.procedure.as_ref()?;
    if !procedure.refusals.is_empty() {
        Some(("There are no steps, and the script refuses to run, until you do this:", None))
    } else if !procedure.steps.is_empty() {
        Some((
            "Steps, in this order. Paste each once, in one shell, and stop at the first error:",
            Some(titles::capacity(procedure.capacity)),
        ))
    } else {
        comparison.has_changes().then_some(("No step is needed on the running cluster.", None))
    }
}
