//! Finds clusters that write into one folder.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::clash::{Clash, Owner};
use crate::diagnostic::{Code, Place, Problem};

/// A cluster, as far as it could be read, and the folder that it writes into.
pub struct Writer {
    pub cluster: usize,
    pub place: Place,
    /// This path is the same for any two spellings of the folder.
    pub folder: PathBuf,
    /// This cluster alone is reason enough to report a folder that it shares.
    pub is_explicit: bool,
}

impl Writer {
    fn owner(&self) -> Owner {
        Owner { cluster: self.cluster, place: self.place }
    }
}

/// Two clusters in one folder would each remove the other's files as stale.
pub fn shared_outputs(writers: &[Writer]) -> Vec<Clash> {
    let mut by_folder: IndexMap<&PathBuf, Vec<&Writer>> = IndexMap::new();
    for writer in writers {
        by_folder.entry(&writer.folder).or_default().push(writer);
    }
    let shared = by_folder.into_values().filter(|all| all.iter().any(|writer| writer.is_explicit));
    let clashes = shared.flat_map(|all| {
        let clash = |writer: &&Writer| {
            let other = all.iter().find(|other| other.cluster != writer.cluster)?;
            let problem = Problem::new(
                Code::SharedOutput,
                "another cluster writes into the same folder",
                "give each cluster a folder of its own, or its own `output` in a capvgen.yaml",
            );
            Some(Clash::new(writer.owner(), other.owner(), problem))
        };
        all.iter().filter_map(clash).collect::<Vec<_>>()
    });
    clashes.collect()
}
