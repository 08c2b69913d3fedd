//! `capvgen clean`

use std::path::PathBuf;

use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, terminal};
use crate::diagnostic::words;
use crate::store::{self, RealDisk};
use crate::workspace::{Cleaning, name_of};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen clean mycluster
  capvgen clean mycluster --include credentials")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder that was written into [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Also remove files that were edited by hand, or that are another cluster's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    let (workspace, paths) =
        args.inputs.open(&args.flags, args.flags.writing_to(args.output.as_ref()), &[])?;
    let mut inputs = paths.iter();
    inputs.try_fold(Exit::DONE, |exit, input| {
        Ok(exit.max(clean(workspace.cleaning(input), args.force)?))
    })
}

fn clean(Cleaning { diagnostics, job }: Cleaning, force: bool) -> Outcome {
    terminal::findings(&diagnostics);
    let Some(job) = job else { return Ok(Exit::INVALID) };
    let tally = match store::write(&job, force, &RealDisk) {
        Ok(tally) => tally,
        Err(error) => return Ok(terminal::store_error(&error)),
    };
    for path in &tally.kept {
        terminal::note(format_args!(
            "Kept {}: these credentials are not the ones that the config yields. Pass `--force` to remove them.",
            words::printable(&name_of(&job.folder.join(path)))
        ));
    }
    let (removed, folder) = (words::count(tally.removed, "file"), terminal::folder(&job.folder));
    terminal::print(format!("Removed {removed} from {folder}.\n"))
}
