//! `capvgen explain`

use super::{Outcome, terminal};
use crate::diagnostic::{Code, explain};

/// Say why a finding matters, with a wrong example and its correction
#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen explain duplicate-address")]
pub struct Args {
    /// A code from a finding; without one, all are listed
    #[arg(value_parser = Code::named)]
    code: Option<Code>,
}

pub fn run(args: &Args) -> Outcome {
    let explained = Code::EVERY.iter().filter_map(|code| Some((code, explain::find(code.name())?)));
    let text: String = match args.code {
        Some(wanted) => explained
            .filter(|(code, _)| **code == wanted)
            .map(|(code, it)| format!("{}[{code}]: {it}", code.severity()))
            .collect(),
        None => explained
            .map(|(code, it)| {
                format!("{:25} {:8} {}\n", code.name(), code.severity().to_string(), it.summary)
            })
            .collect(),
    };
    terminal::print(text)
}
