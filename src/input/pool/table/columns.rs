//! Finds a table's header, and what each of its columns holds.

use std::collections::BTreeMap;

use strum::{IntoStaticStr, VariantArray};

use super::records::{Cell, Records, Row};
use crate::diagnostic::{Code, Place, Report, SourceId, Span, words};

/// Spreadsheets save with a comma, with a semicolon where that is the decimal mark, or with a tab.
const DELIMITERS: [u8; 3] = *b",;\t";

/// A title or a note may stand above the header, which is looked for in this many rows.
const HEADER_ROWS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Column {
    Name,
    Pool,
    Cluster,
    Zone,
    Addresses,
    Gateways,
    Nameservers,
    MacAddresses,
}

/// The header of a table.
pub struct Columns {
    pub source: SourceId,
    pub place: Place,
    /// The number of its cells.
    pub width: usize,
    /// The index of each column that is read.
    pub indexes: BTreeMap<Column, usize>,
}

impl Column {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its headings, in the form that [`plain`] gives.
    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Name => &["name"],
            Self::Pool => &["pool"],
            Self::Cluster => &["cluster"],
            Self::Zone => &["zone"],
            Self::Addresses => &["addresses", "address"],
            Self::Gateways => &["gateways", "gateway"],
            Self::Nameservers => &["nameservers", "nameserver"],
            Self::MacAddresses => &["macaddresses", "macaddress"],
        }
    }

    /// Other words for it. They are not taken, since `ip` may as well be a management address.
    fn synonyms(self) -> &'static [&'static str] {
        match self {
            Self::Name | Self::Pool => &[],
            Self::Cluster => &["clustername"],
            Self::Zone => &["failuredomain"],
            Self::Addresses => {
                &["ip", "ips", "ipv4", "ipv6", "ipaddress", "ipaddresses", "ipaddrs"]
            }
            Self::Gateways => &["gw", "router", "defaultgateway"],
            Self::Nameservers => &["dns", "dnsserver", "dnsservers"],
            Self::MacAddresses => &["mac", "macs", "macaddr"],
        }
    }

    fn with_heading(heading: &str) -> Option<Self> {
        let heading = plain(heading);
        Self::VARIANTS.iter().copied().find(|column| column.headings().contains(&&*heading))
    }

    fn may_be_meant_by(self, heading: &str) -> bool {
        let heading = plain(heading);
        let is_slip = |own: &&str| {
            let most = if own.len() > 7 { 2 } else { 1 };
            heading.len().abs_diff(own.len()) <= most
                && heading.get(..1) == own.get(..1)
                && strsim::damerau_levenshtein(&heading, own) <= most
        };
        let stem = heading.trim_end_matches(|last: char| last.is_ascii_digit());
        self.synonyms().iter().any(|word| [&*heading, stem].contains(word))
            || self.headings().iter().any(is_slip)
    }
}

/// The letters and digits of a heading in lower case, so that `MAC Addresses` is `macAddresses`.
fn plain(heading: &str) -> String {
    heading.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_header(row: &Row) -> bool {
    let has = |column| row.cells().any(|cell| Column::with_heading(cell.text) == Some(column));
    has(Column::Name) && has(Column::Pool)
}

/// Returns the header, and the rows below it. The delimiter is the one under which there is a header.
pub fn find<'a>(
    text: &'a str,
    source: SourceId,
    report: &mut Report,
) -> Option<(Columns, Records<'a>)> {
    for delimiter in DELIMITERS {
        let mut records = Records::new(text, delimiter);
        for _ in 0..HEADER_ROWS {
            let Some(row) = records.next_row() else { break };
            if is_header(row) {
                let columns = read_header(row, source, report)?;
                return Some((columns, records));
            }
        }
    }
    let place = report.sources.whole(source);
    let help = "save the sheet as CSV, with a row of headings such as `name,pool,addresses,macAddresses` above the hosts";
    report.add(Code::InvalidTable, place, "this table has no columns `name` and `pool`", help);
    None
}

/// Lets an excerpt show a cell, and the delimiters on both sides of it.
pub fn show(source: SourceId, cell: Span, report: &mut Report) {
    if cell.column > 1 {
        report.sources.show(source, Span { start: cell.start - 1, end: cell.start, ..cell });
    }
    report.sources.show(source, cell);
    report.sources.show(source, Span { start: cell.end, end: cell.end + 1, ..cell });
}

pub fn report_misquoted(source: SourceId, quote: Span, report: &mut Report) {
    report.sources.show(source, quote);
    let place = report.sources.at(source, quote);
    let message = "this quote is not closed at the end of its cell";
    let help = "close it there, and write a quote within a cell as two";
    report.add(Code::InvalidTable, place, message, help);
}

fn read_header(row: &Row, source: SourceId, report: &mut Report) -> Option<Columns> {
    if let Some(quote) = row.misquoted {
        report_misquoted(source, quote, report);
        return None;
    }
    let (mut indexes, mut others) = (BTreeMap::new(), Vec::new());
    for (index, cell) in row.cells().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        show(source, cell.span, report);
        let Some(column) = Column::with_heading(cell.text) else {
            others.push(cell);
            continue;
        };
        if *indexes.entry(column).or_insert(index) != index {
            let place = report.sources.at(source, cell.span);
            let message = format!("this is a second column `{}`", column.name());
            let help = "keep one: a cell may hold several values, between spaces";
            report.add(Code::DuplicateKey, place, message, help);
        }
    }
    let place = report.sources.at(source, row.span()?);
    let columns = Columns { source, place, width: row.cells().count(), indexes };
    columns.report_others(others, report);
    Some(columns)
}

impl Columns {
    /// A column that stands in the place of one of ours would leave every machine without its value.
    fn report_others(&self, others: Vec<Cell<'_>>, report: &mut Report) {
        let absent = || Column::VARIANTS.iter().filter(|column| !self.indexes.contains_key(column));
        let mut ignored = Vec::new();
        for cell in others {
            let Some(meant) = absent().find(|column| column.may_be_meant_by(cell.text)) else {
                ignored.push(cell);
                continue;
            };
            let place = report.sources.at(self.source, cell.span);
            let message = format!("the column `{}` is not read", cell.text);
            report.add(
                Code::UnknownKey,
                place,
                message,
                format!("did you mean `{}`?", meant.name()),
            );
        }
        if let Some(first) = ignored.first() {
            let place = report.sources.at(self.source, first.span);
            let names = words::some_of(ignored.iter().map(|cell| format!("`{}`", cell.text)), 20);
            let known =
                words::quoted_list(Column::VARIANTS.iter().map(|column| column.name()), "and");
            let help = format!("only {known} are read; the rest of a machine comes from its pool");
            report.add(
                Code::IgnoredColumn,
                place,
                format!("these columns are ignored: {names}"),
                help,
            );
        }
    }
}
