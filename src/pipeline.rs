//! The stages that every use of a config goes through: read, plan, check.

use crate::check::{self, Checked};
use crate::diagnostic::Report;
use crate::input::{self, Files};
use crate::options::Options;
use crate::plan;

/// The plan, unless the report then has an error.
pub fn run(files: &Files, options: &Options, report: &mut Report) -> Option<Checked> {
    let input = input::read(files, options.release, report)?;
    let draft = plan::draft(&input, options);
    check::run(&input, draft, &options.policy, report)
}
