//! `capvgen verify`

use std::path::PathBuf;

use jiff::Timestamp;

use super::cluster::Cluster;
use super::flags::{Flags, OneInput};
use super::{Exit, Outcome, files, terminal};
use crate::verify;

/// Check saved `oc get` output for the planned cluster, installed and stable
#[derive(clap::Args)]
#[command(after_help = "Example:
  oc get clusterversion,clusteroperators,nodes -o json > cluster.json
  capvgen verify mycluster --cluster cluster.json")]
pub struct Args {
    #[command(flatten)]
    input: OneInput,
    /// Saved output of `oc get ... -o json` or `-o yaml`; give INPUT before these
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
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

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    let mut cluster = Cluster::load(&args.input.input, &args.flags, None);
    let verdict = cluster.finish(|plan, report| {
        let read = |path: &PathBuf| files::read_objects(path, report);
        let saved: Vec<_> = args.cluster.iter().map(read).collect();
        let objects: Vec<_> =
            saved.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        let first = files::name_of(args.cluster.first()?);
        let verdict = verify::run(plan, &objects, args.now.unwrap_or_else(Timestamp::now));
        verdict.map_err(|problem| _ = report.push_for_file(&first, problem)).ok()
    })?;
    match args.format {
        Format::Human => terminal::print(verify::human::report(&verdict))?,
        Format::Json => terminal::print_json(&verdict)?,
    };
    Ok(Exit(verdict.exit_code))
}
