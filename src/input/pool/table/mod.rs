//! The host table: a spreadsheet, saved as CSV, whose rows are the hosts of pools.

mod columns;
mod hosts;
mod pools;
mod records;

use encoding_rs::UTF_8;

use super::PoolFile;
use crate::diagnostic::{Origin, Report, SourceId, Span};
use crate::input::config::Config;
use crate::model::Install;

/// Adds a table to the report's sources. It is UTF-8, or what a byte-order mark names. Bytes of
/// another encoding matter only in a cell that is read, and are reported there.
pub fn decode(name: &str, bytes: &[u8], report: &mut Report) -> SourceId {
    let (text, ..) = UTF_8.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let whole = Span { start: 0, end: text.len(), line: 1, column: 1, source: None };
    let source = report.sources.add(name, text.into(), Origin::File);
    // A fix is written as YAML, and the next save of the spreadsheet would undo it.
    report.sources.forbid_fixes(source, vec![whole]);
    source
}

/// Gives each pool the hosts that the table has for it in this cluster, and adds any pool that only
/// the table has.
pub(in crate::input) fn add_hosts(
    source: SourceId,
    config: &Config,
    install: Install,
    pools: &mut Vec<PoolFile>,
    report: &mut Report,
) {
    let text = report.sources.text(source);
    let Some((columns, records)) = columns::find(&text, source, report) else { return };
    let listed = hosts::read(records, &columns, config, report);
    pools::add(listed, install, pools, report);
}
