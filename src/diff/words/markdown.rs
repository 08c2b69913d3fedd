//! A comparison to post on a pull request.

use std::collections::HashSet;

use super::sections::{self, Section};
use super::{entries, hazards, headline, hints};
use crate::diagnostic::{markdown, words};
use crate::diff::comparison::{Comparison, Diff};
use crate::diff::runbook;

/// GitHub takes 65,536 characters in a comment. The rest is for saying what was cut.
const MOST_BYTES: usize = 64_000;
const LONGEST_CELL: usize = 600;
const MOST_IN_HEADING: usize = 4;
/// These keep a change to a whole fleet from filling the comment.
const MOST_CLUSTERS: usize = 200;
const MOST_ROWS: usize = 100;

const HEADING: &str = "| Effect | Change | Where |\n|---|---|---|\n";

/// A part of the report that is kept or cut as a whole.
struct Piece<'a> {
    text: String,
    clusters: Vec<&'a str>,
    is_change: bool,
}

fn cell(text: &str) -> String {
    match text.char_indices().nth(LONGEST_CELL) {
        Some((end, _)) => markdown::text(text.get(..end).unwrap_or_default()) + "…",
        None => markdown::text(text),
    }
}

fn paragraph<'a>(text: &str) -> Piece<'a> {
    Piece {
        text: format!("{}\n\n", cell(&text.replace('`', ""))),
        clusters: Vec::new(),
        is_change: false,
    }
}

/// The names of a few clusters, or of the first of many.
fn names(clusters: &[&str]) -> String {
    let named =
        Vec::from_iter(clusters.iter().take(MOST_CLUSTERS).map(|name| cell(name))).join(", ");
    match clusters.len().saturating_sub(MOST_CLUSTERS) {
        0 => named,
        more => format!("{named} and {more} more, which the plain report names"),
    }
}

fn heading(clusters: &[&str]) -> String {
    match clusters.len() {
        ..=MOST_IN_HEADING => format!("### {}\n\n", names(clusters)),
        count => format!("### {count} clusters\n\n{}\n\n", names(clusters)),
    }
}

fn pieces_of_section<'a>(section: &Section<'a>, title: &str) -> Vec<Piece<'a>> {
    let clusters = || section.clusters.clone();
    let row = |entry: &entries::Entry| {
        let mut rows =
            Vec::from_iter(entry.rows.iter().take(MOST_ROWS).map(|row| cell(row.trim_start())));
        if entry.rows.len() > MOST_ROWS {
            rows.push("and more, which the plain report has".to_owned());
        }
        let text =
            format!("| {} | {} | {} |\n", entry.outcome(), cell(&entry.title), rows.join("<br>"));
        Piece { text, clusters: clusters(), is_change: true }
    };
    let mut pieces = Vec::from_iter(section.entries.iter().map(row));
    if let Some(first) = pieces.first_mut() {
        first.text.insert_str(0, HEADING);
    }
    if let Some(last) = pieces.last_mut() {
        last.text.push('\n');
    }
    pieces
        .extend(section.hints.iter().map(|hint| Piece { clusters: clusters(), ..paragraph(hint) }));
    if let Some(first) = pieces.first_mut() {
        first.text.insert_str(0, title);
    }
    pieces
}

fn pieces(diff: &Diff) -> Vec<Piece<'_>> {
    let before = diff.comparisons.iter().flat_map(hints::before);
    let mut pieces = Vec::from_iter(before.map(|hint| paragraph(&hint)));
    let text = format!("**{}**\n\n", headline::headline(diff, cell));
    pieces.push(Piece { text, clusters: Vec::new(), is_change: false });
    pieces.extend(headline::breaches(diff).map(|line| paragraph(&line)));
    let (clusters, is_of_several) =
        (entries::clusters_to_report(diff), entries::is_of_several_clusters(diff));
    for (inputs, hazard) in hazards::worst_first(&clusters) {
        let place = if is_of_several { format!(" in {}", names(&inputs)) } else { String::new() };
        let message = cell(&hazard.message.replace('`', ""));
        let snippet = fenced("yaml", hazard.snippet.lines());
        let text = format!("**Hazard `{}`**{place}: {message}\n\n{snippet}", hazard.code);
        pieces.push(Piece { text, clusters: inputs, is_change: true });
    }
    pieces.extend(headline::scopes(diff).iter().map(|scope| paragraph(scope)));
    for (_, line) in headline::whole_clusters(diff) {
        pieces.push(Piece {
            text: format!("- {}\n\n", cell(&line)),
            clusters: Vec::new(),
            is_change: true,
        });
    }
    for section in sections::sections(&clusters) {
        let title = if is_of_several { heading(&section.clusters) } else { String::new() };
        pieces.extend(pieces_of_section(&section, &title));
    }
    // The steps come last, so that they are the first to be cut.
    pieces
        .extend(diff.comparisons.iter().filter_map(|comparison| steps(comparison, is_of_several)));
    pieces
}

/// A block of code, between fences that are longer than any run of backticks in it.
fn fenced<'a>(language: &str, lines: impl IntoIterator<Item = &'a str>) -> String {
    let code =
        String::from_iter(lines.into_iter().map(|line| format!("{}\n", words::printable(line))));
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    if code.is_empty() { code } else { format!("{fence}{language}\n{code}{fence}\n\n") }
}

/// Half of a procedure is worse than none, so a cluster's steps are one piece.
fn steps(comparison: &Comparison, is_of_several: bool) -> Option<Piece<'_>> {
    let (above, below) = runbook::frame(comparison)?;
    let input =
        if is_of_several { format!("{}: ", cell(&comparison.input)) } else { String::new() };
    let mut text = format!("### {input}{}\n\n", above.trim_end_matches([':', '.']));
    for (number, step) in (1..).zip(runbook::worded(comparison)) {
        let manual = if step.manual { " (manual)" } else { "" };
        text += &format!("**{number}.** {}{manual}\n\n", cell(&step.title.replace('`', "")));
        text += &fenced("sh", Vec::from_iter(step.to_paste()).iter().map(String::as_str));
    }
    text.extend(below.map(|line| format!("{line}\n\n")));
    Some(Piece { text, clusters: vec![&comparison.input], is_change: false })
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
            let clusters: HashSet<&str> =
                cut.iter().flat_map(|piece| &piece.clusters).copied().collect();
            let changes = cut.iter().filter(|piece| piece.is_change).count();
            text += &format!(
                "\n**Cut to fit a comment: {}, in {}.** The plain and JSON reports have them all.\n",
                if changes == 0 {
                    "steps or notes".to_owned()
                } else {
                    words::count(changes, "more change")
                },
                words::count(clusters.len(), "cluster"),
            );
        }
        text
    }
}
