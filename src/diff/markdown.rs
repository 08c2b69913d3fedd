//! A comparison to post on a pull request.

use super::{Diff, entries, headline, hints};
use crate::diagnostic::{markdown, words};

/// GitHub takes 65,536 characters in a comment. The rest is for saying what was cut.
const MOST_BYTES: usize = 64_000;
const LONGEST_CELL: usize = 600;

const HEADING: &str = "| Effect | Change | Where |\n|---|---|---|\n";

fn cell(text: &str) -> String {
    match text.char_indices().nth(LONGEST_CELL) {
        Some((end, _)) => markdown::text(text.get(..end).unwrap_or_default()) + "…",
        None => markdown::text(text),
    }
}

pub fn report(diff: &Diff) -> String {
    let paragraph = |text: &str| format!("{}\n\n", cell(&text.replace('`', "")));
    // Each with the cluster that it is of, and whether it is a change.
    let mut pieces: Vec<(String, &str, bool)> = Vec::new();
    let before = diff.comparisons.iter().flat_map(hints::before);
    pieces.extend(before.map(|it| (paragraph(&it), "", false)));
    pieces.push((format!("**{}**\n\n", headline::headline(diff, cell)), "", false));
    pieces.extend(headline::scopes(diff).into_iter().map(|it| (paragraph(it), "", false)));
    pieces.extend(
        headline::whole_clusters(diff).map(|(_, it)| (format!("- {}\n\n", cell(&it)), "", true)),
    );

    for comparison in diff.news() {
        let input = comparison.input.as_str();
        let mut start =
            if diff.is_of_several() { format!("### {}\n\n", cell(input)) } else { String::new() };
        let entries = entries::entries(comparison);
        for (index, entry) in entries.iter().enumerate() {
            let rows = Vec::from_iter(entry.rows.iter().map(|it| cell(it))).join("<br>");
            let heading = if index == 0 { HEADING } else { "" };
            let end = if index + 1 == entries.len() { "\n" } else { "" };
            let row = format!("| {} | {} | {rows} |\n", entry.effect_words, cell(&entry.title));
            pieces.push((
                format!("{}{heading}{row}{end}", std::mem::take(&mut start)),
                input,
                true,
            ));
        }
        for hint in hints::after(comparison) {
            pieces.push((std::mem::take(&mut start) + &paragraph(&hint), input, false));
        }
    }

    let mut text = String::new();
    let mut pieces = pieces.into_iter().peekable();
    while let Some((piece, ..)) = pieces.next_if(|(it, ..)| text.len() + it.len() <= MOST_BYTES) {
        text += &piece;
    }
    let cut: Vec<_> = pieces.collect();
    let mut text = format!("{}\n", text.trim_end());
    if !cut.is_empty() {
        let clusters: indexmap::IndexSet<&str> =
            cut.iter().map(|it| it.1).filter(|it| !it.is_empty()).collect();
        text += &format!(
            "\n**Cut to fit a comment: {}, in {}.** The plain and JSON reports have them all.\n",
            words::count(cut.iter().filter(|it| it.2).count(), "more change"),
            words::count(clusters.len(), "cluster"),
        );
    }
    text
}
