//! What the output folder holds already: whose it is, and what in it is wrong and will stay.

use std::collections::{BTreeSet, HashSet};

use crate::diagnostic::{Code, Place, Report, words};
use crate::input::project::lock::LockFault;
use crate::input::saved;
use crate::model::lock::{Lock, Owner};
use crate::model::names::{self, BOOTSTRAP, MASTER, WORKER};
use crate::model::{InfraId, Set, layout};

/// More files than this are counted rather than named.
const MOST_NAMED: usize = 3;

/// This is the same limit for files that the user is asked to delete.
const MOST_TO_DELETE: usize = 9;

/// A cluster that is about to treat a folder's lock as its own.
pub struct Claimant {
    pub owner: Owner,
    /// These are its name and infra ID, if its config could be read.
    pub names: Option<(String, InfraId)>,
}

/// `read` gives the contents of a listed file.
pub fn lock_is_ours(
    lock: &Lock,
    claimant: &Claimant,
    read: impl Fn(&str) -> Option<Vec<u8>>,
) -> Result<(), LockFault> {
    let can_tell = |owner: &&Owner| claimant.names.is_some() || owner.config.is_some();
    if let Some(other) =
        lock.owners.iter().filter(can_tell).find(|owner| !owner.is(&claimant.owner))
    {
        let config = other.config.iter().map(|path| format!(" ({path})")).collect::<String>();
        return Err(LockFault::Foreign(
            words::printable(&format!("{}{config}", other.cluster)).into(),
        ));
    }
    if !lock.owners.is_empty() {
        return Ok(());
    }
    // A lock of the first release names no owner, so its files have to tell.
    let Some((name, infra_id)) = &claimant.names else { return Ok(()) };
    match listed_infra_id(lock, read).filter(|id| id != infra_id && !id.suits(name)) {
        Some(id) => Err(LockFault::Foreign(format!("whose infra ID is {id}"))),
        None => Ok(()),
    }
}

/// Finds the infra ID in the names of the listed files, or else in their contents.
fn listed_infra_id(lock: &Lock, read: impl Fn(&str) -> Option<Vec<u8>>) -> Option<InfraId> {
    let in_names = |pool: &str| {
        let mut machines = lock.files.keys().filter_map(|path| layout::machine_of(path));
        machines.find_map(|name| names::infra_id_of_machine(name, pool))
    };
    let in_file = |path: &String| saved::infra_id_in(str::from_utf8(&read(path)?).ok()?);
    let by_name = in_names(BOOTSTRAP).or_else(|| in_names(MASTER));
    by_name.or_else(|| lock.files.keys().find_map(in_file)).or_else(|| in_names(WORKER))
}

fn some_of(paths: &[&str]) -> String {
    words::some_of(paths.iter().map(|path| format!("`{path}`")), MOST_NAMED)
}

/// `stale` are listed files that the config no longer yields as they are, with their sets.
pub fn other_sets_are_current(
    stale: &[(&str, Set)],
    lock: Place,
    is_refusal: bool,
    report: &mut Report,
) {
    if stale.is_empty() {
        return;
    }
    let paths: Vec<&str> = stale.iter().map(|(path, _)| *path).collect();
    let sets: BTreeSet<Set> = stale.iter().map(|(_, set)| *set).collect();
    let message = format!(
        "outside the included sets, {} would be out of date: {}",
        words::count(paths.len(), "file"),
        some_of(&paths),
    );
    let help = format!(
        "include {} too, to bring them up to date; or clean those sets out",
        words::quoted_list(sets, "and")
    );
    report.add(Code::StaleFile, lock, message, help).decides_output(is_refusal);
}

/// `unlisted` are the files in the installer's folder that no run of ours removes. `dropped` are the
/// paths that the installer's own plan has, and ours has not.
pub fn no_machine_is_left_behind(
    unlisted: &[String],
    dropped: &HashSet<String>,
    infra_id: &InfraId,
    state: Place,
    report: &mut Report,
) {
    let paths = || unlisted.iter().map(String::as_str);
    let is_foreign = |path: &&str| {
        layout::machine_of(path).is_some_and(|name| names::after_infra_id(name, infra_id).is_none())
            && path.starts_with(layout::MACHINES_FOLDER)
    };
    let foreign: Vec<&str> = paths().filter(is_foreign).collect();
    if !foreign.is_empty() {
        let message = format!(
            "the installer will wait for machines that do not have the infra ID `{infra_id}`: {}",
            words::some_of(foreign.iter().map(|path| format!("`{path}`")), MOST_TO_DELETE)
        );
        let help = "delete these files: capvgen did not write them, and so leaves them alone";
        report.add(Code::OrphanedFile, state, message, help);
    }
    let left: Vec<&str> = paths().filter(|path| dropped.contains(*path)).collect();
    if !left.is_empty() {
        let message = format!(
            "the installer wrote files that the plan no longer has, and would still apply them: {}",
            words::some_of(left.iter().map(|path| format!("`{path}`")), MOST_TO_DELETE)
        );
        let help = "delete these files; or export the install-config with the pools merged in, and run the installer on that in a fresh folder";
        report.add(Code::OrphanedFile, state, message, help);
    }
}
