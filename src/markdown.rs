//! Keeps users' text from being read as Markdown, HTML or Mermaid.

use std::fmt::Write;

use crate::diagnostic::words;

/// For running text and table cells.
pub fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in words::printable(raw).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// For a label between double quotes in a Mermaid diagram.
pub fn mermaid(raw: &str) -> String {
    let mut escaped = String::new();
    for c in words::printable(raw).chars() {
        if c.is_alphanumeric() || " -./,()".contains(c) {
            escaped.push(c);
        } else {
            let _ = write!(escaped, "#{};", u32::from(c));
        }
    }
    escaped
}

/// The first row is the heading. Cells are escaped here.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<String> = row.iter().map(|cell| text(cell)).collect();
        let _ = writeln!(table, "| {} |", cells.join(" | "));
        if index == 0 {
            let _ = writeln!(table, "|{}", "---|".repeat(row.len()));
        }
    }
    table
}
