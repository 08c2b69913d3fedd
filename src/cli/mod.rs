//! The command line: arguments, the disk, printing and exit codes. It decides nothing.

mod clean;
mod completions;
mod context;
mod diff;
mod disk;
mod explain;
mod export;
mod flags;
mod generate;
mod git;
mod import;
mod init;
mod man;
mod plan;
mod progress;
mod scaffold;
mod schema;
mod terminal;
mod validate;
mod verify;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Write the OpenShift installer's vSphere machine manifests, byte for byte, without vCenter.
#[derive(Parser)]
#[command(name = "capvgen", version)]
#[command(after_help = "Examples:
  capvgen validate mycluster    Point at every mistake in mycluster/install-config.yaml
  capvgen generate mycluster    Write mycluster/cluster-api/machines/10_*.yaml

Exit codes:
  0 done; 1 diff found differences; 2 wrong usage; 3 invalid input; 4 output failed or refused;
  6 install incomplete; 7 operators not stable")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Generate(generate::Args),
    Validate(validate::Args),
    Plan(plan::Args),
    Diff(diff::Args),
    Import(import::Args),
    Export(export::Args),
    Scaffold(scaffold::Args),
    Context(context::Args),
    Verify(verify::Args),
    Clean(clean::Args),
    Schema(schema::Args),
    Explain(explain::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// With several inputs, the highest is the process's.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Exit(u8);

impl Exit {
    const DONE: Self = Self(0);
    const DIFFERENT: Self = Self(1);
    const USAGE: Self = Self(2);
    const INVALID: Self = Self(3);
    const OUTPUT_FAILED: Self = Self(4);
}

/// The error is an early exit, whose reason has been printed.
type Outcome = Result<Exit, Exit>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let colour = if terminal::has_colour() { ColorChoice::Auto } else { ColorChoice::Never };
    let matches = Cli::command().color(colour).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Generate(args) => generate::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Scaffold(args) => scaffold::run(&args),
        Command::Context(args) => context::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Clean(args) => clean::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Man(args) => man::run(&args),
    };
    let (Ok(Exit(code)) | Err(Exit(code))) = outcome;
    ExitCode::from(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clap_accepts_the_definition_and_every_help_has_an_example() {
        fn visit(command: &clap::Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains("  capvgen "), "`{}` has no example", command.get_name());
            command.get_subcommands().for_each(visit);
        }
        Cli::command().debug_assert();
        visit(&Cli::command());
    }
}
