//! `capvgen generate`

use std::path::{Path, PathBuf};

use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, progress, terminal};
use crate::check::Checked;
use crate::diagnostic::words;
use crate::model::layout::MACHINES_FOLDER;
use crate::model::{Set, lock};
use crate::render::Manifest;
use crate::store::{self, RealDisk, StoreError, Tally};
use crate::workspace::{LoadedCluster, Purpose, Workspace, findings_once, parallel};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen generate mycluster --openshift 4.20 --infra-id demo-x7k2p
  capvgen generate mycluster --include all --stdout
  capvgen generate -r clusters")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write into [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Print the manifests, and write no file
    #[arg(long, conflicts_with_all = ["output", "force"])]
    stdout: bool,
    /// Replace or remove even files that were edited by hand, or that capvgen did not write for this cluster. Also go on if a set of manifests would be left stale, or a MachineSet would change zone
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    let choices = args.flags.writing_to(args.output.as_ref());
    let (workspace, paths) =
        args.inputs.open(&args.flags, choices, &[("--stdout", args.stdout)])?;
    if let (true, [input]) = (args.stdout, &paths[..]) {
        let mut cluster = workspace.cluster(input);
        cluster.check_manifests();
        cluster.check_places();
        terminal::findings(&cluster.diagnostics());
        let section =
            |manifest: Manifest| format!("---\n# Source: {}\n{}", manifest.path, manifest.contents);
        let manifests = cluster.manifests().ok_or(Exit::INVALID)?;
        return terminal::print(manifests.into_iter().map(section).collect::<String>());
    }
    let mut clusters = progress::shown("Planning", paths.len(), |progress| {
        workspace.fleet(&paths, Purpose::Writing, progress)
    });
    let results = progress::shown("Writing", clusters.len(), |progress| {
        parallel::clusters(clusters.iter_mut().collect(), progress, |cluster| {
            write(&workspace, cluster, args.force)
        })
    });

    let mut exit = Exit::DONE;
    let mut derived = Vec::new();
    for ((cluster, result), findings) in clusters.iter().zip(results).zip(findings_once(&clusters))
    {
        terminal::findings(&findings);
        exit = exit.max(match result {
            Ok(summary) => {
                derived.extend(cluster.plan().filter(|plan| plan.infra_id_is_derived));
                terminal::print(summary)?
            }
            Err(Failure::Store(error)) => terminal::store_error(&error),
            Err(Failure::Findings(exit)) => {
                let input = terminal::folder(Path::new(&cluster.label));
                terminal::note(format_args!("Nothing was written for {input}."));
                exit
            }
        });
    }
    terminal::print(derived_note(&derived))?;
    Ok(exit)
}

/// Why nothing was written for a cluster.
enum Failure {
    /// Its findings say why.
    Findings(Exit),
    Store(StoreError),
}

/// Returns the lines that say what was done.
fn write(
    workspace: &Workspace<'_>,
    cluster: &mut LoadedCluster,
    force: bool,
) -> Result<String, Failure> {
    let job = workspace.job(cluster).ok_or(Failure::Findings(Exit::INVALID))?;
    if !workspace.may_write(cluster, force) {
        return Err(Failure::Findings(Exit::OUTPUT_FAILED));
    }
    // Without `--force`, an input is refused as any other file of the user's is.
    if force && let Some(path) = workspace.input_in_the_way(cluster, &job) {
        let wanted = "a manifest, but an input";
        return Err(Failure::Store(StoreError::InTheWay { path, wanted }));
    }
    let Tally { written, unchanged, removed, has_new_lock, .. } =
        store::write(&job, force, &RealDisk).map_err(Failure::Store)?;

    let folder = &job.folder;
    let only_machines = job.sets.iter().all(|set| [Set::Machines, Set::Workers].contains(set));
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
        (0, 0) => {
            let but = if has_new_lock {
                format!(" Only {} changed.", lock::FILE_NAME)
            } else {
                String::new()
            };
            format!("Up to date: {} in {place}.{but}\n", words::count(unchanged, "file"))
        }
        _ => format!(
            "Wrote {} for OpenShift {} to {place}{also}.\n",
            words::count(written, "file"),
            cluster.release()
        ),
    })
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
