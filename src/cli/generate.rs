//! `capvgen generate`

use std::path::{Path, PathBuf};

use super::cluster::{self, Cluster};
use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, files, fleet, terminal};
use crate::check::Checked;
use crate::diagnostic::{Code, words};
use crate::options::Set;
use crate::render::{MACHINES_FOLDER, Manifest};
use crate::store::{self, Job, RealDisk, StoreError, Tally};

/// Write the manifests
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen generate mycluster --openshift 4.20 --infra-id demo-x7k2p
  capvgen generate mycluster --include all --stdout
  capvgen generate clusters/*")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write into [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the manifests, and write no file
    #[arg(long, conflicts_with_all = ["output", "force"])]
    stdout: bool,
    /// Also replace or remove files that were edited by hand, or that capvgen did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    args.inputs
        .refuse_several(&args.flags, &[("-o", args.output.is_some()), ("--stdout", args.stdout)])?;
    let mut clusters = fleet::load(&args.inputs, |input| {
        Cluster::load(input, &args.flags, args.output.as_deref())
    });
    if let (true, [cluster]) = (args.stdout, &mut clusters[..]) {
        let manifests = cluster.finish(|plan, _| Some(cluster::manifests(plan)))?;
        let section = |it: &Manifest| format!("---\n# Source: {}\n{}", it.path, it.contents);
        return terminal::print(manifests.iter().map(section).collect::<String>());
    }
    fleet::refuse_shared_outputs(&mut clusters);
    clusters.iter_mut().for_each(refuse_early_state);
    let results = fleet::each("Writing", clusters.iter().collect(), |cluster| {
        cluster.plan().map(|plan| write(cluster, plan, args.force))
    });

    let mut exit = Exit::DONE;
    let mut derived = Vec::new();
    for (cluster, result) in clusters.iter().zip(results) {
        terminal::findings(&cluster.diagnostics());
        exit = exit.max(match result {
            Some(Ok(summary)) => {
                derived.extend(cluster.plan().filter(|plan| plan.infra_id_is_derived));
                terminal::print(summary)?
            }
            Some(Err(error)) => terminal::store_error(&error),
            None => {
                let input = terminal::folder(Path::new(&cluster.label));
                terminal::note(format_args!("Nothing was written for {input}."));
                Exit::INVALID
            }
        });
    }
    terminal::print(derived_note(&derived))?;
    Ok(exit)
}

/// The installer would load our files, and then draw an ID that none of them has.
fn refuse_early_state(cluster: &mut Cluster) {
    if let Some(place) = cluster.output_state.filter(|_| !cluster.options.beside_installer) {
        let message =
            "the installer has been in the output folder, but has not drawn its infra ID yet";
        let help = "run `openshift-install create manifests` first, or write elsewhere with `-o`";
        cluster.report.add(Code::InstallerConflict, place, message, help);
    }
}

/// Returns the line that says what was done.
fn write(cluster: &Cluster, plan: &Checked, force: bool) -> Result<String, StoreError> {
    let folder = &cluster.settings.output;
    let manifests = cluster::manifests(plan);
    if force {
        spare_inputs(cluster, &manifests)?;
    }
    let beside_installer = cluster.output_state.is_some();
    let job = Job {
        folder,
        manifests: &manifests,
        sets: &cluster.managed_sets(),
        force,
        beside_installer,
    };
    let Tally { written, unchanged, removed } = store::write(&job, &RealDisk)?;

    let only_machines = plan.sets.iter().all(|set| [Set::Machines, Set::Workers].contains(set));
    let place = terminal::folder(&if only_machines {
        folder.join(MACHINES_FOLDER)
    } else {
        folder.clone()
    });
    let also = [(unchanged, "unchanged"), (removed, "removed")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let also: String = also.map(|(count, what)| format!(", {count} {what}")).collect();
    Ok(match (written, removed) {
        (0, 0) => format!("Up to date: {} in {place}.\n", words::count(unchanged, "file")),
        _ => format!(
            "Wrote {} for OpenShift {} to {place}{also}.\n",
            words::count(written, "file"),
            plan.release
        ),
    })
}

/// Not even `--force` may replace an input file that has the path of a manifest.
fn spare_inputs(cluster: &Cluster, manifests: &[Manifest]) -> Result<(), StoreError> {
    let settings = &cluster.settings;
    let root = files::identity(&settings.output);
    let others = settings.pools.iter().chain(&settings.context).map(|(path, _)| path);
    for path in others.chain([&cluster.source]) {
        let whole = files::identity(path);
        if whole
            .strip_prefix(&root)
            .is_ok_and(|inner| manifests.iter().any(|it| inner == Path::new(&it.path)))
        {
            return Err(StoreError::InTheWay {
                path: path.clone(),
                wanted: "a manifest, but an input",
            });
        }
    }
    Ok(())
}

fn derived_note(plans: &[&Checked]) -> String {
    let subject = match plans {
        [] => return String::new(),
        [plan] => format!("The infra ID {} is derived", plan.infra_id),
        _ => format!("{} infra IDs are derived", plans.len()),
    };
    format!(
        "{subject}; for the installer's, run capvgen in its folder or pass --infra-id with the infraID of its metadata.json.\n"
    )
}
