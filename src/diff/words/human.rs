//! A comparison for a terminal.

use std::fmt;

use super::sections::{self, Section};
use super::{entries, hazards, headline, hints};
use crate::diagnostic::words;
use crate::diff::comparison::Diff;
use crate::diff::effect::Verb;
use crate::diff::runbook;

fn sign(verb: Verb) -> char {
    match verb {
        Verb::Added => '+',
        Verb::Removed | Verb::Renamed => '-',
        Verb::Changed => '~',
    }
}

impl Diff {
    /// The report without its steps.
    pub(in crate::diff) fn summary(&self) -> String {
        text(self.paragraphs())
    }

    fn paragraphs(&self) -> Vec<Vec<String>> {
        let mut paragraphs = Vec::from_iter(self.comparisons.iter().map(hints::before));
        let headline = [headline::headline(self, str::to_owned)];
        paragraphs.push(
            headline
                .into_iter()
                .chain(headline::breaches(self))
                .chain(headline::scopes(self))
                .collect(),
        );
        let (clusters, is_of_several) =
            (entries::clusters_to_report(self), entries::is_of_several_clusters(self));

        let mut lines = Vec::new();
        for (inputs, hazard) in hazards::worst_first(&clusters) {
            let place =
                if is_of_several { format!(" in {}", inputs.join(", ")) } else { String::new() };
            lines.push(format!("! {}{place}: {}", hazard.code, hazard.message));
            lines.extend(hazard.snippet.lines().map(|line| format!("    {line}")));
        }
        paragraphs.push(lines);
        paragraphs.push(
            headline::whole_clusters(self)
                .map(|(verb, text)| format!("{} {text}", sign(verb)))
                .collect(),
        );

        for Section { clusters, entries, hints } in sections::sections(&clusters) {
            let mut lines =
                if is_of_several { sections::lines_of_names(&clusters, ":") } else { Vec::new() };
            for entry in entries {
                lines.push(format!("{} {}: {}", sign(entry.verb), entry.title, entry.outcome()));
                lines.extend(entry.rows.iter().map(|row| format!("    {row}")));
            }
            paragraphs.extend([lines, hints]);
        }
        paragraphs
    }

    fn steps(&self) -> Vec<Vec<String>> {
        let mut paragraphs = Vec::new();
        for comparison in &self.comparisons {
            let Some((above, below)) = runbook::frame(comparison) else { continue };
            let input = if entries::is_of_several_clusters(self) {
                format!("{}: ", comparison.input)
            } else {
                String::new()
            };
            let mut lines = vec![format!("{input}{above}")];
            for (number, step) in (1..).zip(runbook::worded(comparison)) {
                lines.push(format!(
                    "{number}. {}{}",
                    step.title,
                    if step.manual { " (manual)" } else { "" }
                ));
                lines.extend(step.to_paste().map(|command| format!("    {command}")));
            }
            paragraphs.extend([lines, Vec::from_iter(below)]);
        }
        paragraphs
    }
}

fn text(paragraphs: Vec<Vec<String>>) -> String {
    let paragraph = |lines: &Vec<String>| {
        String::from_iter(lines.iter().map(|line| format!("{}\n", words::printable(line))))
    };
    Vec::from_iter(paragraphs.iter().filter(|lines| !lines.is_empty()).map(paragraph)).join("\n")
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text([self.paragraphs(), self.steps()].concat()))
    }
}
