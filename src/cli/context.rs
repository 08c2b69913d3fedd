//! `capvgen context import`

use std::path::PathBuf;

use super::{Exit, Outcome, files, terminal};
use crate::diagnostic::{Code, Policy, Report};
use crate::input::import::Context;
use crate::input::value::{Parse, Server};
use crate::input::{listing, state};
use crate::limits;

const EXAMPLES: &str = "Examples:
  capvgen context import --server vcenter-a.example.com find.txt ls-prod.txt > context.yaml
  capvgen context import installed/.openshift_install_state.json > context.yaml";

/// Make a vCenter context file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a context file, from saved govc listings or an installer state file
    #[command(after_help = EXAMPLES)]
    Import {
        /// Output of `govc find -l /` or `govc ls -l CLUSTER`, as text or JSON; or a state file
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The vCenter that the govc listings are from
        #[arg(long, value_name = "HOST")]
        server: Option<String>,
    },
}

pub fn run(args: &Args) -> Outcome {
    let Action::Import { files, server } = &args.action;
    // Not left to clap, which would echo it: `$GOVC_URL` may well have a password in it.
    if server.as_deref().is_some_and(|server| Server::parse(server).is_err()) {
        let help = "give it as the install-config does, without a scheme, login or path";
        return Err(terminal::usage(
            "`--server` is not a lower-case host name or an address",
            help,
        ));
    }
    let mut report = Report::default();
    let mut context = Context::default();
    for path in files {
        let Some(source) = files::read(path, limits::DUMP_BYTES, None, &mut report) else {
            continue;
        };
        let (was_useful, message, help) = if state::is_state(&report.sources.text(source)) {
            (
                state::read(source, &mut report).map(|state| context.add_state(state.vcenters)),
                "the installer did not reach vCenter, so its state knows nothing of it",
                "import govc listings instead, or do without a context",
            )
        } else if let Some(items) = listing::read(source, &mut report) {
            let help = "name the vCenter that it is from, as the install-config does";
            let server = server
                .as_ref()
                .ok_or_else(|| terminal::usage("a govc listing needs `--server`", help))?;
            (
                Some(context.add_listing(server, &items)),
                "this listing has no cluster, resource pool, datastore, VM folder or network of a cluster",
                listing::HELP,
            )
        } else {
            continue;
        };
        if was_useful == Some(false) {
            let place = report.sources.whole(source);
            report.add(Code::InvalidListing, place, message, help);
        }
    }
    terminal::findings(&report.diagnostics(&Policy::default()));
    match report.has_errors(&Policy::default()) {
        true => Err(Exit::INVALID),
        false => terminal::print(context.to_yaml()),
    }
}
