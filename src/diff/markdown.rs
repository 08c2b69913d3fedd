//! A comparison to post on a pull request.

use super::{Comparison, summary};
use crate::diagnostic::markdown;

pub fn report(comparisons: &[Comparison], failed: usize) -> String {
    let mut blocks = vec![format!("**{}**\n", summary::headline(comparisons, failed))];
    for comparison in comparisons.iter().filter(|it| it.has_news()) {
        if comparisons.len() + failed > 1 {
            blocks.push(format!("### {}\n", markdown::text(&comparison.input)));
        }
        blocks.extend(comparison.id_note().map(|note| format!("{note}\n")));
        let mut rows = vec![["Change", "Effect", "Objects"].map(String::from).to_vec()];
        for line in summary::lines(&comparison.changes) {
            rows.push(vec![line.sentence(), line.effects().join("; "), line.names()]);
        }
        if rows.len() > 1 {
            blocks.push(markdown::table(&rows));
        }
    }
    blocks.join("\n")
}
