//! A comparison for a terminal.

use super::{Diff, Verb, entries, headline, hints};
use crate::diagnostic::words;

fn sign(verb: Verb) -> char {
    match verb {
        Verb::Added => '+',
        Verb::Removed => '-',
        Verb::Changed => '~',
    }
}

pub fn report(diff: &Diff) -> String {
    let mut paragraphs: Vec<Vec<String>> =
        Vec::from_iter(diff.comparisons.iter().map(hints::before));
    let scopes = headline::scopes(diff).into_iter().map(str::to_owned);
    paragraphs.push([headline::headline(diff, str::to_owned)].into_iter().chain(scopes).collect());
    paragraphs.push(
        headline::whole_clusters(diff)
            .map(|(verb, text)| format!("{} {text}", sign(verb)))
            .collect(),
    );

    for comparison in diff.news() {
        let mut lines =
            Vec::from_iter(diff.is_of_several().then(|| format!("{}:", comparison.input)));
        for entry in entries::entries(comparison) {
            lines.push(format!("{} {}: {}", sign(entry.verb), entry.title, entry.effect_words));
            lines.extend(entry.rows.iter().map(|row| format!("    {row}")));
        }
        paragraphs.extend([lines, hints::after(comparison)]);
    }
    let text = |lines: &Vec<String>| {
        lines.iter().map(|it| format!("{}\n", words::printable(it))).collect::<String>()
    };
    Vec::from_iter(paragraphs.iter().filter(|it| !it.is_empty()).map(text)).join("\n")
}
