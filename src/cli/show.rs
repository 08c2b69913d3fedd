//! `capvgen show`

use serde::Serialize;

use super::flags::{Flags, Format, OneInput};
use super::{Exit, Outcome, terminal};
use crate::diagnostic::words;
use crate::input::values::EffectiveValue;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen show clusters/ams-dev
  capvgen show clusters/ams-dev --format json")]
pub struct Args {
    #[command(flatten)]
    input: OneInput,
    /// How to print the values
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Serialize)]
struct Values {
    values: Vec<EffectiveValue>,
}

pub fn run(args: &Args) -> Outcome {
    let workspace = args.flags.workspace();
    let cluster = workspace.cluster(&args.input.input);
    terminal::findings(&cluster.diagnostics());
    let values = workspace.effective_values(cluster).ok_or(Exit::INVALID)?;
    match args.format {
        Format::Human => terminal::print(table(&values)),
        Format::Json => terminal::print_json(&Values { values }),
    }
}

/// The line comes first, where an editor or a terminal finds it.
fn table(values: &[EffectiveValue]) -> String {
    let origin = |value: &EffectiveValue| match value.file.as_deref().zip(value.line) {
        Some((file, line)) => format!("{}:{line}", words::printable(file)),
        None => "(command line)".to_owned(),
    };
    let width = values.iter().map(|value| origin(value).chars().count()).max().unwrap_or(0);
    let row = |value: &EffectiveValue| {
        let text = value.value.as_str().map_or_else(|| value.value.to_string(), str::to_owned);
        let setting = format!("{}: {text}", value.path);
        format!("{:width$}  {}\n", origin(value), words::printable(&setting))
    };
    values.iter().map(row).collect()
}
