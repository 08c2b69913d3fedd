//! A comparison for a terminal.

use std::fmt;

use super::{entries, headline, hints};
use crate::diagnostic::words;
use crate::diff::comparison::Diff;
use crate::diff::effect::Verb;

fn sign(verb: Verb) -> char {
    match verb {
        Verb::Added => '+',
        Verb::Removed | Verb::Renamed => '-',
        Verb::Changed => '~',
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut paragraphs = Vec::from_iter(self.comparisons.iter().map(hints::before));
        let scopes = headline::scopes(self);
        paragraphs
            .push([headline::headline(self, str::to_owned)].into_iter().chain(scopes).collect());
        let clusters = headline::whole_clusters(self);
        paragraphs.push(clusters.map(|(verb, text)| format!("{} {text}", sign(verb))).collect());

        for comparison in entries::clusters_to_report(self) {
            let mut lines = Vec::new();
            if entries::is_of_several_clusters(self) {
                lines.push(format!("{}:", comparison.input));
            }
            for entry in entries::entries(comparison) {
                lines.push(format!("{} {}: {}", sign(entry.verb), entry.title, entry.effect_words));
                lines.extend(entry.rows.iter().map(|row| format!("    {row}")));
            }
            paragraphs.extend([lines, hints::after(comparison)]);
        }

        paragraphs.retain(|lines| !lines.is_empty());
        for (index, lines) in paragraphs.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            lines.iter().try_for_each(|line| writeln!(f, "{}", words::printable(line)))?;
        }
        Ok(())
    }
}
