//! `capvgen completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen completions bash > capvgen.bash")]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "capvgen", &mut script);
    terminal::print(script)
}
