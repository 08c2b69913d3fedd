//! `capvgen man`

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Outcome, terminal};
use crate::store::StoreError;

#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen man -o man1")]
pub struct Args {
    /// The folder to write every page into
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let Some(folder) = &args.output else {
        let mut page = Vec::new();
        // Writing to memory cannot fail.
        let _ = clap_mangen::Man::new(Cli::command()).render(&mut page);
        return terminal::print(page);
    };
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|error| terminal::store_error(&StoreError::io("write into", folder)(error)))?;
    terminal::print(format!("Wrote the man pages to {}.\n", terminal::folder(folder)))
}
