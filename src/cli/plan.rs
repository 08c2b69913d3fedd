//! `capvgen plan`

use serde::Serialize;

use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, progress, terminal};
use crate::export::{FleetTotals, Overview};
use crate::workspace::{self, LoadedCluster, Purpose};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen plan mycluster
  capvgen plan mycluster --machine-pool infra.yaml --format markdown")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// How to print the plan; `markdown` includes a Mermaid picture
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
    Csv,
}

/// One of several plans.
#[derive(Serialize)]
struct Listed<'a> {
    input: &'a str,
    #[serde(flatten)]
    plan: Overview,
}

pub fn run(args: &Args) -> Outcome {
    let (workspace, paths) = args.inputs.open(&args.flags, args.flags.choices(), &[])?;
    let clusters = progress::shown("Planning", paths.len(), |progress| {
        workspace.fleet(&paths, Purpose::Reading, progress)
    });
    terminal::findings(&workspace::findings_once(&clusters).concat());
    let overview = match args.format {
        Format::Json => LoadedCluster::overview_with_sources,
        Format::Table | Format::Markdown | Format::Csv => LoadedCluster::overview,
    };
    let plans =
        Vec::from_iter(clusters.iter().filter_map(|cluster| {
            Some(Listed { input: &cluster.label, plan: overview(cluster)? })
        }));

    let joined = |draw: fn(&Overview) -> String, draw_totals: fn(&FleetTotals) -> String| {
        let overviews = plans.iter().map(|listed| &listed.plan);
        let mut parts = Vec::from_iter(overviews.clone().map(draw));
        if args.inputs.recursive {
            parts.push(draw_totals(&FleetTotals::of(overviews, clusters.len() - plans.len())));
        }
        parts.join("\n")
    };
    let is_single = !args.inputs.recursive && args.inputs.paths.len() == 1;
    match (args.format, plans.first().ok_or(Exit::INVALID)?) {
        (Format::Table, _) => terminal::print(joined(Overview::to_string, FleetTotals::to_text)),
        (Format::Markdown, _) => {
            terminal::print(joined(Overview::to_markdown, FleetTotals::to_markdown))
        }
        (Format::Csv, _) => {
            terminal::print(workspace::spreadsheet(plans.iter().map(|listed| &listed.plan)))
        }
        (Format::Json, only) if is_single => terminal::print_json(&only.plan),
        (Format::Json, _) => terminal::print_json(&plans),
    }?;
    Ok(if plans.len() == clusters.len() { Exit::DONE } else { Exit::INVALID })
}
