//! The overview in aligned columns, for a terminal.

use unicode_width::UnicodeWidthStr;

use super::Overview;
use crate::diagnostic::words;

pub fn draw(overview: &Overview) -> String {
    let tables = Vec::from_iter(overview.tables().iter().map(|rows| align(rows)));
    format!("{}\n\n{}", overview.title(), tables.join("\n"))
}

fn align(rows: &[Vec<String>]) -> String {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(row.len(), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = words::printable(cell).width().max(*width);
        }
    }
    let pad = |(cell, width): (&String, &usize)| {
        let cell = words::printable(cell);
        format!("{cell}{}  ", " ".repeat(width - cell.width()))
    };
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(pad).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}
