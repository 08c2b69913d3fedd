//! A comparison for a terminal.

use super::{Comparison, summary};
use crate::diagnostic::words;

pub fn report(comparisons: &[Comparison], failed: usize) -> String {
    let mut lines = vec![summary::headline(comparisons, failed)];
    for comparison in comparisons.iter().filter(|it| it.has_news()) {
        lines.push(String::new());
        if comparisons.len() + failed > 1 {
            lines.push(format!("{}:", comparison.input));
        }
        lines.extend(comparison.id_note());
        for line in summary::lines(&comparison.changes) {
            let effects: String = line.effects().iter().map(|it| format!(", {it}")).collect();
            lines.push(format!("{} {}{effects}", line.sign(), line.sentence()));
            lines.push(format!("    {}", line.names()));
        }
    }
    lines.iter().map(|line| format!("{}\n", words::printable(line))).collect()
}
