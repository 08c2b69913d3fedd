//! `capvgen explain`

use super::{Outcome, terminal};
use crate::diagnostic::Code;
use crate::workspace;

#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen explain duplicate-address")]
pub struct Args {
    /// A code from a finding; without one, all are listed
    #[arg(value_parser = Code::named)]
    code: Option<Code>,
}

pub fn run(args: &Args) -> Outcome {
    terminal::print(workspace::explanation(args.code))
}
