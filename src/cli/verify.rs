//! `capvgen verify`

use std::path::PathBuf;

use jiff::Timestamp;

use super::flags::{Flags, Format, OneInput};
use super::{Exit, Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:
  oc get infrastructure,clusterversion,clusteroperators,nodes -o json > cluster.json
  capvgen verify mycluster --cluster cluster.json")]
pub struct Args {
    #[command(flatten)]
    input: OneInput,
    /// Saved output of `oc get ... -o json` or `-o yaml`, or a must-gather. Give INPUT first
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    cluster: Vec<PathBuf>,
    /// When the output was saved, as in 2026-03-01T12:00:00Z [default: now]
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
    /// How to print the checks
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    let workspace = args.flags.workspace();
    let mut cluster = workspace.cluster(&args.input.input);
    let verdict =
        workspace.verify(&mut cluster, &args.cluster, args.now.unwrap_or_else(Timestamp::now));
    terminal::findings(&cluster.diagnostics());
    let verdict = verdict.ok_or(Exit::INVALID)?;
    match args.format {
        Format::Human => terminal::print(verdict.to_string())?,
        Format::Json => terminal::print_json(&verdict)?,
    };
    Ok(Exit(verdict.exit_code))
}
