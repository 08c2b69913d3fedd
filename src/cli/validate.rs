//! `capvgen validate`

use serde::Serialize;

use super::cluster::Cluster;
use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, fleet, terminal};
use crate::diagnostic::{Diagnostic, github, sarif, words};

/// Report every mistake, and write nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen validate mycluster --strict --allow undersized
  capvgen validate clusters/* --format github")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Findings go to standard error as `human`, and otherwise to standard output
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
    Sarif,
    Github,
}

#[derive(Serialize)]
struct Json {
    diagnostics: Vec<Diagnostic>,
}

pub fn run(args: &Args) -> Outcome {
    args.inputs.refuse_several(&args.flags, &[])?;
    let clusters = fleet::load(&args.inputs, |input| Cluster::load(input, &args.flags, None));
    let all = || clusters.iter().flat_map(Cluster::diagnostics).collect::<Vec<_>>();
    match args.format {
        Format::Human => clusters.iter().try_fold(Exit::DONE, |_, cluster| report(cluster))?,
        Format::Json => terminal::print_json(&Json { diagnostics: all() })?,
        Format::Sarif => terminal::print_json(&sarif::log(&all()))?,
        Format::Github => terminal::print(all().iter().map(github::command).collect::<String>())?,
    };
    Ok(if clusters.iter().all(|it| it.plan().is_some()) { Exit::DONE } else { Exit::INVALID })
}

fn report(cluster: &Cluster) -> Outcome {
    let diagnostics = cluster.diagnostics();
    terminal::findings(&diagnostics);
    let errors = diagnostics.iter().filter(|it| it.is_error()).count();
    let warnings = match diagnostics.len() - errors {
        0 => None,
        count => Some(words::count(count, "warning")),
    };
    let label = match cluster.label.as_str() {
        "." => "The config".into(),
        label => words::printable(label),
    };
    let release = cluster.options.release;
    match diagnostics.iter().find(|it| it.is_error()) {
        Some(first) => {
            let found =
                words::list([words::count(errors, "error")].into_iter().chain(warnings), "and");
            terminal::note(format_args!(
                "{label} has {found}. For more, run `capvgen explain {}`.",
                first.code
            ));
            Ok(Exit::DONE)
        }
        None => {
            let with = warnings.map(|it| format!(", with {it}")).unwrap_or_default();
            terminal::print(format!("{label} is valid for OpenShift {release}{with}.\n"))
        }
    }
}
