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
mod pools;
mod progress;
mod scaffold;
mod schema;
mod show;
mod terminal;
mod validate;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Plan, check and review the machines of OpenShift clusters on vSphere, without vCenter.
#[derive(Parser)]
#[command(name = "capvgen", version)]
#[command(after_help = "Examples:
  capvgen validate mycluster    Point at every mistake in mycluster/install-config.yaml
  capvgen generate mycluster    Write mycluster/cluster-api/machines/10_*.yaml

Exit codes:
  0 done; 1 diff found differences; 2 wrong usage; 3 invalid input; 4 output failed or refused;
  5 diff failed the gate; 6 install incomplete; 7 operators not stable")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is run has its arguments built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a cluster: write an install-config and capvgen.yaml to fill in, and .schemas for editors
    Init(init::Args),
    /// Write the machine manifests, byte for byte as the OpenShift installer does
    Generate(generate::Args),
    /// Find the mistakes that would stop the installer or break the cluster
    Validate(validate::Args),
    /// Show every machine, with the endpoints, and totals for each failure domain and datastore
    Plan(plan::Args),
    /// Show each setting of a cluster, with the file and line that it comes from
    Show(show::Args),
    /// Show what would change, and what that does to a running cluster; exit 1 if anything would
    Diff(diff::Args),
    /// Adopt a running cluster: write its install-config, pools, capvgen.yaml and .schemas from saved `oc get` output
    Import(import::Args),
    /// Make a pool file from existing MachineSets, or from an agent-config.yaml
    Pools(pools::Args),
    /// Print the files for a UPI or agent install: VMs, DNS, DHCP, load balancer and the installer's configs
    Export(export::Args),
    /// Write the Terraform module or the Ansible playbook that an export is for
    Scaffold(scaffold::Args),
    /// Make a vCenter context file
    Context(context::Args),
    /// Check that an install is complete and as planned, from saved `oc get` output
    Verify(verify::Args),
    /// Remove what `generate` wrote, and nothing else
    ///
    /// The lock file says what that is, so the config need not be valid. Every set is removed, unless
    /// `--include` names some.
    Clean(clean::Args),
    /// Print the JSON Schema of a kind of input file, for editors
    Schema(schema::Args),
    /// Say why a finding matters, with a wrong example and its correction
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the main man page, or write one for each command into a folder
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
    const GATE: Self = Self(5);
}

/// The error is an early exit, whose reason has been printed.
type Outcome = Result<Exit, Exit>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli.command),
        Err(error) if error.use_stderr() => error.exit(),
        // clap's own way out would exit 0 though the help could not be written.
        Err(help) => terminal::printed(help.print()),
    };
    let (Ok(Exit(code)) | Err(Exit(code))) = outcome;
    ExitCode::from(code)
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Generate(args) => generate::run(&args),
        Command::Validate(args) => validate::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Pools(args) => pools::run(&args),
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
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn clap_accepts_the_definition_and_every_help_has_an_example() {
        fn visit(command: &clap::Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains("  capvgen "), "`{}` has no example", command.get_name());
            command.get_subcommands().filter(|inner| inner.get_name() != "help").for_each(visit);
        }
        Cli::command().debug_assert();
        let mut command = Cli::command();
        command.build();
        visit(&command);
    }
}
