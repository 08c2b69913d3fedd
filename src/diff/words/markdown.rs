//! A comparison to post on a pull request.

use std::collections::HashSet;

use super::{entries, headline, hints};
use crate::diagnostic::{markdown, words};
use crate::diff::comparison::{Comparison, Diff};

/// GitHub takes 65,536 characters in a comment. The rest is for saying what was cut.
const MOST_BYTES: usize = 64_000;
const LONGEST_CELL: usize = 600;

const HEADING: &str = "| Effect | Change | Where |\n|---|---|---|\n";

/// A part of the report that is kept or cut as a whole.
struct Piece<'a> {
    text: String,
    cluster: Option<&'a str>,
    is_change: bool,
}

fn cell(text: &str) -> String {
    match text.char_indices().nth(LONGEST_CELL) {
        Some((end, _)) => markdown::text(text.get(..end).unwrap_or_default()) + "…",
        None => markdown::text(text),
    }
}

fn paragraph<'a>(text: &str) -> Piece<'a> {
    Piece { text: format!("{}\n\n", cell(&text.replace('`', ""))), cluster: None, is_change: false }
}

fn pieces_of_cluster<'a>(comparison: &'a Comparison, title: &str) -> Vec<Piece<'a>> {
    let cluster = Some(comparison.input.as_str());
    let row = |entry: &entries::Entry| {
        let rows = Vec::from_iter(entry.rows.iter().map(|row| cell(row))).join("<br>");
        let text = format!("| {} | {} | {rows} |\n", entry.effect_words, cell(&entry.title));
        Piece { text, cluster, is_change: true }
    };
    let mut pieces = Vec::from_iter(entries::entries(comparison).iter().map(row));
    if let Some(first) = pieces.first_mut() {
        first.text.insert_str(0, HEADING);
    }
    if let Some(last) = pieces.last_mut() {
        last.text.push('\n');
    }
    pieces.extend(hints::after(comparison).iter().map(|hint| Piece { cluster, ..paragraph(hint) }));
    if let Some(first) = pieces.first_mut() {
        first.text.insert_str(0, title);
    }
    pieces
}

fn pieces(diff: &Diff) -> Vec<Piece<'_>> {
    let before = diff.comparisons.iter().flat_map(hints::before);
    let mut pieces = Vec::from_iter(before.map(|hint| paragraph(&hint)));
    let text = format!("**{}**\n\n", headline::headline(diff, cell));
    pieces.push(Piece { text, cluster: None, is_change: false });
    pieces.extend(headline::scopes(diff).iter().map(|scope| paragraph(scope)));
    for (_, line) in headline::whole_clusters(diff) {
        pieces.push(Piece {
            text: format!("- {}\n\n", cell(&line)),
            cluster: None,
            is_change: true,
        });
    }
    for comparison in entries::clusters_to_report(diff) {
        let title = format!("### {}\n\n", cell(&comparison.input));
        let title = if entries::is_of_several_clusters(diff) { &title } else { "" };
        pieces.extend(pieces_of_cluster(comparison, title));
    }
    pieces
}

impl Diff {
    /// The report, ready to post on a pull request.
    #[must_use]
    pub fn to_markdown(&self) -> String {
        let (mut text, mut pieces) = (String::new(), pieces(self).into_iter().peekable());
        while let Some(piece) = pieces.next_if(|piece| text.len() + piece.text.len() <= MOST_BYTES)
        {
            text += &piece.text;
        }
        let (mut text, cut) = (format!("{}\n", text.trim_end()), Vec::from_iter(pieces));
        if !cut.is_empty() {
            let clusters: HashSet<&str> = cut.iter().filter_map(|piece| piece.cluster).collect();
            text += &format!(
                "\n**Cut to fit a comment: {}, in {}.** The plain and JSON reports have them all.\n",
                words::count(cut.iter().filter(|piece| piece.is_change).count(), "more change"),
                words::count(clusters.len(), "cluster"),
            );
        }
        text
    }
}
