//! Joins a table's hosts to what the pool files say.

use std::collections::HashMap;

use super::hosts::{Listed, ListedPool};
use crate::diagnostic::{Code, Report, words};
use crate::input::pool::keys::{Host, Pool, PoolFile, RowCount, none};
use crate::input::{Block, Field};
use crate::model::names::{MASTER, WORKER};
use crate::model::{Install, Role};

/// Each new pool's name is compared with those of the pool files. The limit keeps that work from
/// growing with the square of the input.
const MOST_NAMES_COMPARED: usize = 100;

pub fn add(
    Listed { pools: mut listed, lacks_rows }: Listed,
    install: Install,
    pools: &mut Vec<PoolFile>,
    report: &mut Report,
) {
    let bootstrap = listed.shift_remove(Role::Bootstrap.name());
    let has_masters = lacks_rows || listed.contains_key(MASTER);
    let count = if lacks_rows { RowCount::InDoubt } else { RowCount::Whole };
    let mut bootstrap =
        bootstrap.and_then(|rows| bootstrap_host(rows, has_masters, install, report));

    let named = pools.iter().enumerate().filter_map(|(index, pool)| Some((pool.name()?, index)));
    let indexes: HashMap<String, usize> =
        named.rev().map(|(name, index)| (name.to_owned(), index)).collect();
    let described = Vec::from_iter(pools.iter().filter_map(|pool| pool.name()).map(str::to_owned));
    for (name, rows) in listed {
        let first = if name == MASTER { bootstrap.take() } else { None };
        if let Some(pool) = indexes.get(&name).and_then(|index| pools.get_mut(*index)) {
            give_hosts(pool, first, rows, count, report);
            continue;
        }
        // A slip in one row would make a pool of default machines, beside the one that a file describes.
        if !report.is_full()
            && let Some(meant) =
                described.iter().take(MOST_NAMES_COMPARED).find(|meant| is_slip_for(&name, meant))
        {
            let message = format!("`{name}` adds a compute pool, and leaves `{meant}` as it is");
            let help = format!("to add to that pool, write `{meant}`");
            report.add(Code::SimilarPoolName, rows.name.place, message, help);
        }
        let mut pool =
            Block::given(rows.name.place, Pool::named(rows.name.clone(), rows.name.place));
        give_hosts(&mut pool, first, rows, count, report);
        pools.push(pool);
    }
}

/// `db1` and `db2`, or `db-a` and `db-b`, are two pools. Slips for the installer's own pools have a rule
/// of their own.
fn is_slip_for(name: &str, meant: &str) -> bool {
    let is_word = |text: &str| text.len() > 3 && text.bytes().all(|byte| byte.is_ascii_lowercase());
    is_word(name)
        && is_word(meant)
        && ![MASTER, WORKER].contains(&meant)
        && strsim::damerau_levenshtein(name, meant) == 1
}

fn bootstrap_host(
    rows: ListedPool,
    has_masters: bool,
    install: Install,
    report: &mut Report,
) -> Option<Block<Host>> {
    if let Some(second) = rows.hosts.get(1) {
        let message = "this is a second bootstrap machine";
        report.add(Code::HostCount, second.place, message, "keep one of them");
    }
    let (place, message, help) = if install == Install::Agent {
        (rows.name.place, "the agent installer has no bootstrap machine", "delete this row")
    } else if !has_masters {
        let message =
            "bootstrap is listed with the control plane, and no row is in the pool `master`";
        (rows.name.place, message, "add a row for each control-plane machine")
    } else {
        return rows.hosts.into_iter().next();
    };
    report.add(Code::HostCount, place, message, help);
    None
}

fn give_hosts(
    pool: &mut Pool,
    bootstrap: Option<Block<Host>>,
    rows: ListedPool,
    row_count: RowCount,
    report: &mut Report,
) {
    let (place, count) = (rows.name.place, rows.hosts.len());
    let name = rows.name.text().unwrap_or_default();
    if !pool.hosts.is_unset() {
        let message = format!("`{name}` has `hosts` here, and rows in the host table too");
        report
            .add(Code::ConflictingFields, pool.hosts.place, message, "keep one of them")
            .related(place, "its first row");
        return;
    }
    if let Some((replicas, stated)) = pool.replicas.placed()
        && *replicas != count as u64
        && row_count == RowCount::Whole
    {
        let rows = words::count(count, "row");
        let message = format!("this is ignored: `{name}` has {rows} in the host table");
        report
            .add(Code::IgnoredField, stated, message, "remove it")
            .related(place, "its first row");
    }
    // MachineSets count their own machines, and the rows are then checked against that number.
    if pool.machine_sets.is_unset() && pool.autoscaling.is_absent() {
        pool.replicas = Field::given(place, count as u64);
        pool.row_count = Some(row_count);
    }
    pool.hosts = Block::given(place, bootstrap.into_iter().chain(rows.hosts).collect());
    inherit_nameservers(pool);
}

/// A row with addresses and no nameservers takes those of its pool.
fn inherit_nameservers(pool: &mut Pool) {
    if pool.nameservers.is_unset() {
        return;
    }
    let mut is_inherited = false;
    for device in pool.hosts.iter_mut().map(|host| &mut host.network_device) {
        if device.is_given() && device.nameservers.is_absent() {
            device.nameservers = pool.nameservers.clone();
            is_inherited = true;
        }
    }
    if is_inherited {
        pool.nameservers = none(pool.nameservers.place);
    }
}
