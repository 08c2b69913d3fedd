//! `capvgen diff`

use std::path::PathBuf;

use super::flags::{Flags, Inputs};
use super::git::Revision;
use super::{Exit, Outcome, progress, terminal};
use crate::diff::ReviewOptions;
use crate::model::Guard;
use crate::workspace::{Choices, Failure, Other, Review};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen diff mycluster --against old-install-config.yaml
  capvgen diff mycluster --cluster cluster.json
  capvgen diff -r clusters --cluster saved
  capvgen diff -r clusters --base origin/main --format markdown --fail-on deletes-vm
  capvgen diff mycluster --base HEAD --steps
  capvgen diff mycluster --base HEAD --format script > change.sh")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Compare with another cluster's folder, an install-config or a folder of manifests
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    against: Option<PathBuf>,
    /// Compare each cluster with itself at this git revision; `main...` is where this branch left main
    #[arg(long, value_name = "REV", conflicts_with_all = ["output", "against"])]
    base: Option<String>,

    /// Find drift: compare with saved output of `oc get` or `govc vm.info -json`, or a must-gather. Give INPUT first. With -r, a folder with one file or folder for each cluster
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["output", "against", "base"])]
    cluster: Vec<PathBuf>,

    /// The output folder to compare with [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Add the ordered steps that carry the change out on the running cluster
    #[arg(long)]
    steps: bool,
    /// Also replace a MachineSet's existing machines, which otherwise keep their old settings
    #[arg(long)]
    replace_lagging: bool,
    /// Exit 5 if the change has one of these effects or hazards, or `replaces-vm`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fail_on: Vec<Guard>,
    /// Let this effect or hazard through for one run, even if `failOn` names it
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    permit: Vec<Guard>,
    /// How to print the review; `markdown` is ready to post on a pull request; `script` is one cluster's steps, for bash
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Markdown,
    Json,
    Script,
}

pub fn run(args: &Args) -> Outcome {
    let is_script = args.format == Format::Script;
    let review = ReviewOptions {
        with_steps: args.steps || is_script,
        replaces_lagging: args.replace_lagging,
    };
    if review.with_steps && args.base.is_none() && args.against.is_none() && args.cluster.is_empty()
    {
        let help = "add `--base REV`, `--against PATH` or `--cluster SAVED`";
        return Err(terminal::usage("steps need to know what the cluster is now", help));
    }
    let (fail_on, permit) = (args.fail_on.clone(), args.permit.clone());
    let choices =
        Choices { review, fail_on, permit, ..args.flags.writing_to(args.output.as_ref()) };
    let is_fleet = args.inputs.recursive;
    let (workspace, paths) = args.inputs.open(
        &args.flags,
        choices,
        &[
            ("--against", args.against.is_some()),
            ("--cluster", !args.cluster.is_empty() && !is_fleet),
        ],
    )?;
    if is_script && paths.len() > 1 {
        return Err(terminal::usage(
            "a script is for one cluster",
            "name that cluster's folder alone",
        ));
    }
    let given = &args.inputs.paths;
    let revision = args.base.as_ref().map(|name| Revision::open(name, &args.inputs)).transpose()?;
    let other = match (&revision, &args.against) {
        (Some(files), _) => Other::Base { files, given },
        (None, Some(path)) => Other::Path(path),
        (None, None) if args.cluster.is_empty() => Other::Output,
        (None, None) if is_fleet => Other::RunningFleet(&args.cluster),
        (None, None) => Other::Running(&args.cluster),
    };
    let Review { diff, inputs, unreadable } =
        progress::shown("Comparing", paths.len(), |progress| {
            workspace.review(&paths, other, progress)
        });
    revision.map(Revision::close).transpose()?;
    let mut exit = if diff.is_empty() { Exit::DONE } else { Exit::DIFFERENT };
    let has_any = !diff.is_empty() || inputs.iter().any(|(_, failure)| failure.is_none());
    if !unreadable.is_empty() {
        terminal::findings(&unreadable);
        exit = Exit::INVALID;
    }
    for (findings, failure) in inputs {
        terminal::findings(&findings);
        exit = exit.max(match failure {
            None => Exit::DONE,
            Some(Failure::Invalid) => Exit::INVALID,
            Some(Failure::OtherInvalid(findings)) => {
                terminal::findings(&findings);
                Exit::INVALID
            }
            Some(Failure::Lock(error)) => terminal::store_error(&error.into()),
        });
    }
    if diff.fails_the_gate() {
        exit = Exit::GATE;
    }
    match args.format {
        Format::Script => terminal::print(diff.to_script())?,
        _ if !has_any && !diff.fails_the_gate() => Exit::DONE,
        Format::Human => terminal::print(diff.to_string())?,
        Format::Markdown => terminal::print(diff.to_markdown())?,
        Format::Json => terminal::print_json(&diff)?,
    };
    Ok(exit)
}
