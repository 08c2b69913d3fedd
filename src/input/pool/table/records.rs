//! The rows of a CSV text, with the span of each cell.

use csv::StringRecord;

use crate::diagnostic::Span;

pub struct Records<'a> {
    pub text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    /// The start of the last cell that was given a span.
    cursor: Span,
    row: Row,
}

#[derive(Default)]
pub struct Row {
    values: StringRecord,
    /// Each cell as it is written, with its quotes. They stop before any that is misquoted.
    spans: Vec<Span>,
    /// The opening quote of a cell that does not end in a closing one.
    pub misquoted: Option<Span>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// Its value, without quotes or padding.
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let builder = builder.delimiter(delimiter).has_headers(false).flexible(true);
        let cursor = Span { start: 0, end: 0, line: 1, column: 1, source: None };
        Self { text, reader: builder.from_reader(text.as_bytes()), cursor, row: Row::default() }
    }

    pub fn next_row(&mut self) -> Option<&Row> {
        // Rows may differ in length, and the text is UTF-8 in memory, so reading cannot fail.
        if !self.reader.read_record(&mut self.row.values).ok()? {
            return None;
        }
        let from = usize::try_from(self.row.values.position()?.byte()).ok()?;
        let mut start = self.text.len() - self.text.get(from..)?.trim_start_matches('\n').len();
        self.row.spans.clear();
        self.row.misquoted = None;
        for value in &self.row.values {
            let length = written_length(self.text.get(start..)?, value);
            self.cursor = later_span(self.text, self.cursor, start, length.unwrap_or(1));
            if length.is_none() {
                self.row.misquoted = Some(self.cursor);
                break;
            }
            self.row.spans.push(self.cursor);
            start = self.cursor.end + 1;
        }
        Some(&self.row)
    }
}

/// The number of bytes that the value takes at the start of `rest`. The crate reads on after a quote
/// that is never closed, and would take the following rows for a part of this cell.
fn written_length(rest: &str, value: &str) -> Option<usize> {
    if !rest.starts_with('"') {
        return Some(value.len());
    }
    let length = value.len() + value.matches('"').count() + 2;
    let within = rest.get(1..length)?.trim_end_matches([' ', '\t']).strip_suffix('"')?;
    value.starts_with(&within.replace("\"\"", "\"")).then_some(length)
}

/// The span of `length` bytes at `start`. Its line and column are counted on from an earlier span.
pub fn later_span(text: &str, earlier: Span, start: usize, length: usize) -> Span {
    let (mut line, mut column) = (earlier.line, earlier.column);
    for passed in text.get(earlier.start..start).unwrap_or_default().chars() {
        (line, column) = if passed == '\n' { (line + 1, 1) } else { (line, column + 1) };
    }
    Span { start, end: start + length, line, column, ..earlier }
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.values.iter().zip(&self.spans).map(|(text, &span)| Cell { text: text.trim(), span })
    }

    /// A row may leave out its last cells, which are then empty.
    pub fn cell(&self, index: usize) -> Option<Cell<'_>> {
        Some(Cell { text: self.values.get(index)?.trim(), span: *self.spans.get(index)? })
    }

    /// The whole row.
    pub fn span(&self) -> Option<Span> {
        Some(Span { end: self.spans.last()?.end, ..*self.spans.first()? })
    }
}
