//! `capvgen clean`

use std::path::{Path, PathBuf};

use super::files::{self, Target};
use super::flags::{Flags, Inputs};
use super::settings::Settings;
use super::{Exit, Outcome, terminal};
use crate::diagnostic::{Code, Policy, Problem, Report, words};
use crate::options::Set;
use crate::store::{self, Job, RealDisk};

/// Remove what `generate` wrote, and nothing else
///
/// The lock file says what that is, so the config is not read. Every set is removed, unless
/// `--include` names some.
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
    /// Also remove files that were edited by hand
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    args.inputs.refuse_several(&args.flags, &[("-o", args.output.is_some())])?;
    args.inputs.paths.iter().try_fold(Exit::DONE, |exit, input| Ok(exit.max(clean(input, args)?)))
}

fn clean(input: &Path, args: &Args) -> Outcome {
    let mut report = Report::default();
    let settings =
        Settings::new(&Target::of(input), &args.flags, args.output.as_deref(), &mut report);
    // A misspelt folder must not be taken for a config in the folder above it.
    if !files::is_stdin(input) && !input.exists() {
        let problem =
            Problem::new(Code::UnreadableFile, "the input does not exist", "check the path");
        report.push_for_file(&files::name_of(input), problem);
    }
    let sets = match args.flags.include.is_empty() {
        true => Set::EVERY.into(),
        false => settings.options(None, &mut report).sets,
    };
    terminal::findings(&report.diagnostics(&Policy::default()));
    if report.has_errors(&Policy::default()) {
        return Ok(Exit::INVALID);
    }
    let folder = &settings.output;
    let job =
        Job { folder, manifests: &[], sets: &sets, force: args.force, beside_installer: false };
    match store::write(&job, &RealDisk) {
        Ok(tally) => terminal::print(format!(
            "Removed {} from {}.\n",
            words::count(tally.removed, "file"),
            terminal::folder(folder)
        )),
        Err(error) => Ok(terminal::store_error(&error)),
    }
}
