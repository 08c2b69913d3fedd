//! `capvgen plan`

use super::flags::{Flags, OneInput};
use super::{Exit, Outcome, terminal};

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
    let cluster = args.flags.workspace(None).cluster(&args.input.input);
    terminal::findings(&cluster.diagnostics());
    let overview = cluster.overview().ok_or(Exit::INVALID)?;
    match args.format {
        Format::Table => terminal::print(overview.to_string()),
        Format::Markdown => terminal::print(overview.to_markdown()),
        Format::Json => terminal::print_json(&overview),
    }
}
