//! From paths and options to checked clusters, and from those to what each command yields.
//!
//! Every file is read through [`Files`], so that it can come from a disk or from memory.

mod files;
mod load;
mod memory;
mod output;
pub(crate) mod parallel;
mod project;
pub(crate) mod request;
mod review;
mod running;
mod text;

use std::path::Path;

pub use files::{Files, Found, is_descriptor, is_stdin, name_of};
pub use load::cluster::LoadedCluster;
pub use load::discover::marks_cluster;
pub use load::fleet::{Purpose, findings_once};
pub use load::settings::Choices;
pub use output::job::{Cleaning, Job, LockError};
pub use parallel::Progress;
pub use project::fixes::Rewrite;
pub use project::scaffold::Scaffold;
pub use review::compared::Failure;
pub use review::run::{Other, Review};
pub use running::commands::NewProject;
pub use text::formats::{FindingsForm, spreadsheet};
pub use text::reference::{SchemaName, explanation};

/// The files that inputs are in, and the choices that hold for all of those.
pub struct Workspace<'a> {
    files: &'a dyn Files,
    choices: Choices,
    contexts: load::contexts::Contexts,
    layer_files: load::layer_files::LayerFiles,
}

impl<'a> Workspace<'a> {
    pub fn new(files: &'a dyn Files, choices: Choices) -> Self {
        Self { files, choices, contexts: Default::default(), layer_files: Default::default() }
    }

    /// An input is a config, `-` for standard input, or a folder.
    pub fn cluster(&self, input: &Path) -> LoadedCluster {
        self.load(&load::target::Target::of(self.files, input), |_| {})
    }
}
