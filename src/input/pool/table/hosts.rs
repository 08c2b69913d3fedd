//! Reads each of a cluster's rows as a host.

use indexmap::IndexMap;

use super::columns::{self, Column, Columns};
use super::records::{Cell, Records, Row, later_span};
use crate::diagnostic::{Code, Place, Problem, Report, Span, Step, words};
use crate::input::config::{Config, MOST_NAMESERVERS, NetworkDevice};
use crate::input::pool::keys::{Host, absent, none};
use crate::input::schema::Presence;
use crate::input::{Block, Field, List};
use crate::model::{Ip, MachineName, Parse, PoolName, formula, limits};

/// The rows of one pool, in order.
pub struct ListedPool {
    /// The cell of its first row.
    pub name: Field<PoolName>,
    pub hosts: Vec<Block<Host>>,
}

#[derive(Default)]
pub struct Listed {
    /// The pools by name, in the order of their first rows.
    pub pools: IndexMap<String, ListedPool>,
    /// A row has a mistake that keeps it out of every pool.
    pub lacks_rows: bool,
}

pub fn read(
    mut records: Records<'_>,
    columns: &Columns,
    config: &Config,
    report: &mut Report,
) -> Listed {
    let (text, source) = (records.text, columns.source);
    let rows = report.sources.child(columns.place, Step::Key("rows".into()), None);
    let mut listed = Listed::default();
    let (mut index, mut selected, mut others) = (0, 0, IndexMap::new());
    while let Some(row) = records.next_row() {
        if let Some(quote) = row.misquoted {
            columns::report_misquoted(source, quote, report);
            return Listed { lacks_rows: true, ..listed };
        }
        let mut cells = columns.indexes.values().filter_map(|index| row.cell(*index));
        let overflow = row.cells().skip(columns.width).find(|cell| !cell.text.is_empty());
        if cells.all(|cell| cell.text.is_empty()) && overflow.is_none() {
            continue;
        }
        index += 1;
        // In a row that has slipped, the cell `cluster` may hold anything.
        if overflow.is_none()
            && let Some(cell) = other_cluster(row, columns, config)
        {
            let name = cell.text.trim_end_matches('.').to_ascii_lowercase();
            others.entry(name).or_insert((cell.span, 0)).1 += 1;
            continue;
        }
        let place = report.sources.child(rows, Step::Index(index - 1), row.span());
        selected += 1;
        if selected > limits::TABLE_ROWS {
            let limit = words::thousands(limits::TABLE_ROWS);
            let message = format!("this row is past the limit of {limit} for one cluster");
            report.add(Code::LimitExceeded, place, message, "select fewer by a column `cluster`");
            return Listed::default();
        } else if let Some(cell) = overflow {
            // Any cell but the first may have slipped out of a column that is not to be shown.
            if let (Some(0), Some(name)) = (columns.indexes.get(&Column::Name), row.cell(0)) {
                columns::show(source, name.span, report);
            }
            listed.lacks_rows = true;
            let place = report.sources.at(source, cell.span);
            let message = "this row has more cells than the header";
            let help = "put spaces between the values of one cell, or put the cell in quotes";
            report.add(Code::InvalidTable, place, message, help);
        } else if let Some((name, host)) = (RowReader { text, row, place, columns, report }).read()
            && let Some(key) = name.text()
        {
            let pool = listed.pools.entry(key.to_owned());
            pool.or_insert_with(|| ListedPool { name, hosts: Vec::new() }).hosts.push(host);
        } else {
            listed.lacks_rows = true;
        }
    }
    // A name that has several rows is taken for another cluster's.
    for (name, (span, _)) in others.iter().filter(|(_, (_, rows))| *rows == 1 && selected > 0) {
        report_slip(name, *span, columns, config, report);
    }
    if selected == 0 {
        let name = config.metadata.name.text().unwrap_or_default();
        let message = format!("this table has no row for the cluster `{name}`");
        let help = "add its hosts; in a column `cluster`, write its name, or its name and domain";
        report.add(Code::NoHostsInTable, columns.place, message, help);
    }
    listed
}

/// Returns the row's cell `cluster`, if that names another.
fn other_cluster<'r>(row: &'r Row, columns: &Columns, config: &Config) -> Option<Cell<'r>> {
    let cell = columns.indexes.get(&Column::Cluster).and_then(|index| row.cell(*index));
    // A cell that cannot be read may be ours, so its row is read and the cell reported.
    let cell @ Cell { text, .. } = cell.filter(|cell| is_cluster_name(cell.text))?;
    let (name, domain) = text.split_once('.').unwrap_or((text, ""));
    let is_same = |written: &str, ours: Option<&str>| {
        let [written, ours] =
            [written, ours.unwrap_or_default()].map(|text| text.trim_end_matches('.'));
        written.eq_ignore_ascii_case(ours)
    };
    let is_ours = is_same(name, config.metadata.name.text())
        && (domain.is_empty() || is_same(domain, config.base_domain.text()));
    (!is_ours).then_some(cell)
}

/// A row whose cluster is misspelt would lose its machine.
fn report_slip(written: &str, span: Span, columns: &Columns, config: &Config, report: &mut Report) {
    let mut ours = config.metadata.name.text().unwrap_or_default().to_owned();
    if written.contains('.') {
        ours = format!("{ours}.{}", config.base_domain.text().unwrap_or_default());
    }
    if is_slip_for(written, ours.trim_end_matches('.')) {
        columns::show(columns.source, span, report);
        let place = report.sources.at(columns.source, span);
        let message =
            format!("this row of `{written}` is left out, since this cluster is `{ours}`");
        let help = "correct the cell; or, if that is another cluster, allow this";
        report.add(Code::SimilarClusterName, place, message, help);
    }
}

/// Whether two neighbouring letters are swapped, or one is dropped or added within. The clusters of a
/// fleet often differ in a digit, in one letter for another, or at an end.
fn is_slip_for(written: &str, meant: &str) -> bool {
    let others = |name: &str| name.replace(|c: char| c.is_ascii_lowercase(), "");
    let is_substitution = written.len() == meant.len() && strsim::levenshtein(written, meant) == 1;
    strsim::damerau_levenshtein(written, meant) == 1
        && others(written) == others(meant)
        && !is_substitution
        && !written.contains(meant)
        && !meant.contains(written)
}

fn is_cluster_name(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
}

struct RowReader<'a> {
    /// The whole table.
    text: &'a str,
    row: &'a Row,
    place: Place,
    columns: &'a Columns,
    report: &'a mut Report,
}

impl<'a> RowReader<'a> {
    /// Returns the row's pool and its host.
    fn read(mut self) -> Option<(Field<PoolName>, Block<Host>)> {
        if self.columns.indexes.contains_key(&Column::Cluster) {
            let cluster = self.value(Column::Cluster, |text| {
                let message = format!("`{text}` is not the name of a cluster");
                let help = "write one cluster's name, or its name and domain";
                is_cluster_name(text)
                    .then_some(())
                    .ok_or_else(|| Problem::new(Code::InvalidName, message, help))
            });
            self.require(&cluster, Column::Cluster, "name the cluster in every row");
            cluster.get()?;
        }
        let name = self.value(Column::Name, MachineName::parse);
        self.require(&name, Column::Name, "name the machine, or delete the row");
        let pool = self.value(Column::Pool, PoolName::parse);
        self.require(&pool, Column::Pool, "name the pool in every row, as `master` or `worker`");
        if name.text() == Some(Column::Name.name()) && pool.text() == Some(Column::Pool.name()) {
            let message = "this row repeats the header";
            self.report.add(Code::InvalidTable, name.place, message, "delete it");
            return None;
        }
        let host = Host {
            name,
            failure_domain: self.value(Column::Zone, |text| Ok(formula::unguard(text))),
            network_device: self.device(),
            mac_addresses: self.list(Column::MacAddresses, limits::NICS),
            platform: absent(self.place),
            topology: absent(self.place),
            patch: absent(self.place),
        };
        Some((pool, Block::given(self.place, host)))
    }

    fn device(&mut self) -> Block<NetworkDevice> {
        let mut ip_addrs = self.list(Column::Addresses, usize::MAX);
        let gateways: List<Field<Ip>> = self.list(Column::Gateways, usize::MAX);
        let nameservers = self.list(Column::Nameservers, MOST_NAMESERVERS);
        let is_absent = ip_addrs.is_absent() && gateways.is_absent() && nameservers.is_absent();
        if ip_addrs.is_absent() && !is_absent {
            let message =
                "this row has a gateway or nameservers, and no address for them to go with";
            let help = "give it `addresses`, or empty those cells";
            self.report.add(Code::MissingField, ip_addrs.place, message, help);
            ip_addrs.presence = Presence::Bad;
        }
        let is_ipv4 = |gateway: &Ip| gateway.addr.is_ipv4();
        for family in [true, false] {
            let mut of_family = gateways.placed().filter(|(gateway, _)| is_ipv4(gateway) == family);
            if let Some((_, place)) = of_family.nth(1) {
                let message = "this is a second gateway of the same family";
                let help = "give the first adapter's alone: a machine has one default route";
                self.report.add(Code::SeveralAddresses, place, message, help);
            }
        }
        let (place, no_gateway) = (ip_addrs.place, absent(gateways.place));
        let mut gateways = gateways.inner.into_iter();
        let device = NetworkDevice {
            ip_addrs,
            gateway: gateways.next().unwrap_or(no_gateway),
            second_gateway: gateways.next().map(Box::new),
            nameservers,
        };
        let presence = if is_absent { Presence::Absent } else { Presence::Given };
        Block { place, presence, inner: device }
    }

    /// Returns the column's place in this row, and its cell unless that is empty.
    fn cell(&mut self, column: Column) -> (Place, Option<Cell<'a>>) {
        let cell = self.columns.indexes.get(&column).and_then(|index| self.row.cell(*index));
        let span = cell.map(|cell| cell.span);
        if let Some(span) = span {
            columns::show(self.columns.source, span, self.report);
        }
        let place = self.report.sources.child(self.place, Step::Key(column.name().into()), span);
        (place, cell.filter(|cell| !cell.text.is_empty()))
    }

    fn value<T>(&mut self, column: Column, parse: impl Fn(&str) -> Result<T, Problem>) -> Field<T> {
        match self.cell(column) {
            (place, Some(cell)) => self.parsed(cell.text, place, parse),
            (place, None) => absent(place),
        }
    }

    fn list<T: Parse>(&mut self, column: Column, most: usize) -> List<Field<T>> {
        let (place, cell) = self.cell(column);
        let spans = cell.map(|cell| values_in(self.text, cell.span)).unwrap_or_default();
        if spans.is_empty() {
            return none(place);
        } else if spans.len() > most {
            let message = format!("this cell has {} values", spans.len());
            self.report.add(Code::TooManyItems, place, message, format!("keep at most {most}"));
            return Block { place, presence: Presence::Bad, inner: Vec::new() };
        }
        let items = spans.into_iter().enumerate().map(|(index, span)| {
            let item = self.report.sources.child(place, Step::Index(index), Some(span));
            self.parsed(span.of(self.text), item, T::parse)
        });
        Block::given(place, items.collect())
    }

    fn parsed<T>(
        &mut self,
        text: &str,
        place: Place,
        parse: impl Fn(&str) -> Result<T, Problem>,
    ) -> Field<T> {
        let result = if text.contains(char::REPLACEMENT_CHARACTER) {
            let message = "this cell is not text in UTF-8";
            Err(Problem::new(Code::Encoding, message, "save the sheet as `CSV UTF-8`"))
        } else {
            parse(text)
        };
        match result {
            Ok(value) => Field::given(place, value),
            Err(problem) => {
                self.report.push(place, problem);
                Field::without_value(place, Presence::Bad)
            }
        }
    }

    /// A merged cell is saved as empty in all its rows but the first, and is not guessed at.
    fn require<T>(&mut self, field: &Field<T>, column: Column, help: &str) {
        if field.is_absent() {
            let message = format!("this row has no `{}`", column.name());
            self.report.add(Code::MissingField, field.place, message, help);
        }
    }
}

/// The span of each value in a cell. No address has any of the characters that may stand between two.
fn values_in(text: &str, cell: Span) -> Vec<Span> {
    let is_between = |letter: char| letter.is_whitespace() || ",;\"".contains(letter);
    let (mut spans, mut last, mut start) = (Vec::new(), cell, cell.start);
    for piece in cell.of(text).split_inclusive(is_between) {
        let value = piece.trim_end_matches(is_between);
        if !value.is_empty() {
            last = later_span(text, last, start, value.len());
            spans.push(last);
        }
        start += piece.len();
    }
    spans
}
