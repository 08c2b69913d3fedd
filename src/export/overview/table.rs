//! The overview in aligned columns, for a terminal.

use std::io::Write;

use tabwriter::TabWriter;

use super::Overview;
use crate::diagnostic::words;

pub fn draw(overview: &Overview) -> String {
    let tables = Vec::from_iter(overview.tables().iter().map(|rows| align(rows)));
    format!("{}\n\n{}", overview.title(), tables.join("\n"))
}

pub fn align(rows: &[Vec<String>]) -> String {
    let mut table = TabWriter::new(Vec::new());
    for row in rows {
        let cells = Vec::from_iter(row.iter().map(|cell| words::printable(cell)));
        // Writing to memory cannot fail.
        let _ = writeln!(table, "{}", cells.join("\t"));
    }
    let aligned = table.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&aligned).lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
