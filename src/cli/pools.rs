//! `capvgen pools import`

use std::path::PathBuf;

use super::disk::Disk;
use super::{Exit, Outcome, terminal};
use crate::diagnostic::words;
use crate::workspace::{Choices, Files, Workspace};

const EXAMPLES: &str = "Examples:
  capvgen pools import machinesets/*.yaml --config mycluster > imported.yaml
  capvgen pools import install/agent-config.yaml --config mycluster > imported.yaml
  kustomize build overlays/prod | capvgen pools import - --config mycluster";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a pool file for existing MachineSets, or for the hosts of an agent-config.yaml
    #[command(after_help = EXAMPLES)]
    Import {
        /// Files or folders of MachineSets, their MachineAutoscalers and static Machines; `-` for
        /// standard input. Or one agent-config.yaml
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Their cluster's folder, or its install-config
        #[arg(long, value_name = "INPUT")]
        config: PathBuf,
    },
}

pub fn run(args: &Args) -> Outcome {
    let Action::Import { files, config } = &args.action;
    if !Disk.is_folder(config) && Disk.is_stream(config) {
        let help = "save it in a file, since it is read once more to prove the pools";
        return Err(terminal::usage("`--config` cannot be standard input or a pipe", help));
    }
    let workspace = Workspace::new(&Disk, Choices::default());
    let (diagnostics, pools) = workspace
        .import_agent_config(files, config)
        .unwrap_or_else(|| workspace.import_pools(files, config));
    terminal::findings(&diagnostics);
    let pools = pools.ok_or(Exit::INVALID)?;
    pools.notes.iter().for_each(|note| terminal::note(words::printable(note)));
    terminal::print(pools.text)
}
