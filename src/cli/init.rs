//! `capvgen init`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::disk::Disk;
use super::{Exit, Outcome, terminal};
use crate::model::{BaseDomain, ClusterName, Install, Parse, Release};
use crate::workspace::{Choices, Workspace};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen init newcluster --name demo --base-domain example.com
  capvgen init edge --name edge --base-domain example.com --install agent")]
pub struct Args {
    /// The folder to write into; no file there is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The name of the cluster
    #[arg(long, value_parser = parsed::<ClusterName>)]
    name: ClusterName,

    /// The base domain; the cluster's API is at api.NAME.DOMAIN
    #[arg(long, value_name = "DOMAIN", value_parser = parsed::<BaseDomain>)]
    base_domain: BaseDomain,

    /// A file of what exists in vCenter, to fill in each value for which it has only one choice
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,

    /// The release to install [default: 4.22]
    #[arg(long, value_name = "RELEASE")]
    openshift: Option<Release>,

    /// How the cluster is installed; under upi and agent you make the VMs [default: ipi]
    #[arg(long, value_name = "METHOD")]
    #[arg(value_parser = PossibleValuesParser::new(Install::VARIANTS).try_map(|name| name.parse::<Install>()))]
    install: Option<Install>,
}

fn parsed<T: Parse>(text: &str) -> Result<T, String> {
    T::parse(text).map_err(|problem| problem.to_string())
}

pub fn run(args: &Args) -> Outcome {
    let choices = Choices {
        release: args.openshift,
        install: args.install,
        context: args.context.clone(),
        ..Choices::default()
    };
    let (diagnostics, project) =
        Workspace::new(&Disk, choices).init(&args.folder, &args.name, &args.base_domain);
    terminal::findings(&diagnostics);
    terminal::create(&args.folder, &project.ok_or(Exit::INVALID)?)?;
    terminal::print("Fill in the placeholders: `capvgen validate` lists those that are left.\n")
}
