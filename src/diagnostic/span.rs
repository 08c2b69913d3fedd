//! Stretches of a text, in bytes and in lines and columns.

/// One of the texts that a report holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(u32);

impl SourceId {
    pub(super) fn new(index: usize) -> Self {
        Self(narrow(index))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A stretch of text by its offsets in bytes, with the line and column of its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub line: u32,
    pub column: u32,
    /// Its text, where a tree is merged from several. Otherwise it is in the text of its tree.
    pub source: Option<SourceId>,
}

/// A stretch of text by lines and columns, counted from 1. The end is one past the last character.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub start: (u32, u32),
    pub end: (u32, u32),
}

fn narrow(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

impl Span {
    /// The span from `start` to the end of its line.
    pub fn rest_of_line(text: &str, start: usize) -> Self {
        let start = (0..=start.min(text.len())).rfind(|at| text.is_char_boundary(*at));
        let (before, after) = text.split_at(start.unwrap_or(0));
        Self {
            start: before.len(),
            end: before.len() + after.find('\n').unwrap_or(after.len()),
            line: narrow(before.matches('\n').count() + 1),
            column: narrow(before.chars().rev().take_while(|c| *c != '\n').count() + 1),
            source: None,
        }
    }

    pub fn in_source(self, source: SourceId) -> Self {
        Self { source: Some(source), ..self }
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// Its lines and columns, without the blank lines that a block of text takes in after itself.
    pub fn region(self, text: &str) -> Region {
        let covered = self.of(text).trim_end_matches('\n');
        let covered = if covered.contains('\n') { covered.trim_end() } else { covered };
        let end = match covered.rsplit_once('\n') {
            Some((before, last)) => (
                self.line.saturating_add(narrow(before.matches('\n').count() + 1)),
                narrow(last.chars().count() + 1),
            ),
            None => (self.line, self.column.saturating_add(narrow(covered.chars().count()))),
        };
        Region { start: (self.line, self.column), end }
    }
}

impl Region {
    pub const WHOLE_FILE: Self = Self { start: (1, 1), end: (1, 1) };

    pub fn shifted(self, lines: u32, columns: u32) -> Self {
        let shift = |(line, column): (u32, u32)| (line + lines, column + columns);
        Self { start: shift(self.start), end: shift(self.end) }
    }
}
