//! `capvgen diff`

use std::path::PathBuf;

use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, progress, terminal};
use crate::workspace::{Failure, Review};

/// Show what would change, field by field; exit 1 if anything would
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen diff mycluster --against old-install-config.yaml
  capvgen diff clusters/* --format markdown")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Compare with another folder of manifests, or another install-config, instead of the output
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    against: Option<PathBuf>,
    /// The output folder to compare with [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// `markdown` is ready to post on a pull request
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Markdown,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    args.inputs.refuse_several(
        &args.flags,
        &[("-o", args.output.is_some()), ("--against", args.against.is_some())],
    )?;
    let (workspace, paths) = (args.flags.workspace(args.output.as_ref()), &args.inputs.paths);
    let Review { diff, inputs } = progress::shown("Comparing", paths.len(), |progress| {
        workspace.review(paths, args.against.as_deref(), progress)
    });
    let mut exit = if diff.is_empty() { Exit::DONE } else { Exit::DIFFERENT };
    let has_any = inputs.iter().any(|(_, failure)| failure.is_none());
    for (findings, failure) in inputs {
        terminal::findings(&findings);
        exit = exit.max(match failure {
            None => Exit::DONE,
            Some(Failure::Invalid(findings)) => {
                terminal::findings(&findings);
                Exit::INVALID
            }
            Some(Failure::Lock(error)) => terminal::store_error(&error.into()),
        });
    }
    match args.format {
        _ if !has_any => Exit::DONE,
        Format::Human => terminal::print(diff.to_string())?,
        Format::Markdown => terminal::print(diff.to_markdown())?,
        Format::Json => terminal::print_json(&diff)?,
    };
    Ok(exit)
}
