//! `capvgen import`

use std::path::PathBuf;

use super::disk::Disk;
use super::{Exit, Outcome, terminal};
use crate::diagnostic::Severity;
use crate::workspace::{Choices, Workspace};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen import cluster.json -o mycluster
  capvgen import must-gather.local.123 -o mycluster")]
pub struct Args {
    /// Saved output of `oc get ... -o json` or `-o yaml`, or a must-gather
    #[arg(value_name = "PATH", required = true)]
    saved: Vec<PathBuf>,

    /// The folder to write into; no file there is replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let (diagnostics, project) = Workspace::new(&Disk, Choices::default()).import(&args.saved);
    terminal::findings(&diagnostics);
    terminal::create(&args.output, &project.ok_or(Exit::INVALID)?)?;
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        terminal::print(
            "They are only a draft. Correct the errors above, and see that `capvgen diff --cluster` finds no change before you apply anything.\n",
        )?;
        return Ok(Exit::INVALID);
    }
    Ok(Exit::DONE)
}
