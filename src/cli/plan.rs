//! `capvgen plan`

use super::cluster::Cluster;
use super::flags::{Flags, OneInput};
use super::{Exit, Outcome, terminal};
use crate::export::overview::{Overview, markdown, table};

/// Show every machine, with totals for each failure domain
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen plan mycluster
  capvgen plan mycluster --machine-pool infra.yaml --format markdown")]
pub struct Args {
    #[command(flatten)]
    input: OneInput,
    /// `markdown` includes a Mermaid picture
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Markdown,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    let cluster = Cluster::load(&args.input.input, &args.flags, None);
    terminal::findings(&cluster.diagnostics());
    let overview = Overview::of(cluster.plan().ok_or(Exit::INVALID)?);
    match args.format {
        Format::Table => terminal::print(table::draw(&overview)),
        Format::Markdown => terminal::print(markdown::draw(&overview)),
        Format::Json => terminal::print_json(&overview),
    }
}
