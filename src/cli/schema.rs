//! `capvgen schema`

use super::{Outcome, terminal};
use crate::input::schema::json_schema;
use crate::input::{config, context, pool, project};

/// Print the JSON Schema of a kind of input file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen schema install-config > install-config.schema.json")]
pub struct Args {
    /// The kind of file
    name: Name,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    InstallConfig,
    MachinePool,
    Context,
    Project,
}

pub fn run(args: &Args) -> Outcome {
    terminal::print_json(&match args.name {
        Name::InstallConfig => json_schema::<config::Config>(),
        Name::MachinePool => json_schema::<pool::EitherPool>(),
        Name::Context => json_schema::<context::Context>(),
        Name::Project => json_schema::<project::Project>(),
    })
}
