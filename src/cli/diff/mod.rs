//! `capvgen diff`

mod sides;

use std::path::{Path, PathBuf};

use super::cluster::{self, Cluster};
use super::flags::{Flags, Inputs};
use super::settings::Settings;
use super::{Exit, Outcome, fleet, terminal};
use crate::diagnostic::{Diagnostic, Policy, Report};
use crate::diff::{self, Change, Comparison, IdChange};
use crate::options::{Include, InfraId};
use crate::store::{self, StoreError};

/// Show what would change, field by field; exit 1 if anything would
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen diff mycluster --against old-install-config.yaml
  capvgen diff clusters/* --format markdown")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Compare with another folder of manifests, or another install-config, instead of the output
    #[arg(long, value_name = "PATH", conflicts_with = "output")]
    against: Option<PathBuf>,
    /// The output folder to compare with [default: the input's folder]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// `markdown` is ready to post on a pull request
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Markdown,
    Json,
}

/// Why an input could not be compared, besides its own findings.
enum Failure {
    Invalid(Vec<Diagnostic>),
    Lock(StoreError),
}

type Compared = Result<(Vec<Change>, Option<IdChange>), Failure>;

pub fn run(args: &Args) -> Outcome {
    args.inputs.refuse_several(
        &args.flags,
        &[("-o", args.output.is_some()), ("--against", args.against.is_some())],
    )?;
    let other_config = args.against.as_deref().filter(|path| sides::is_config(path));
    let clusters = fleet::load(&args.inputs, |input| {
        Cluster::load_with(input, &args.flags, args.output.as_deref(), |settings| {
            // No change to the workers may be missed.
            if other_config.is_some() && settings.include.is_empty() {
                settings.include.push((Include::All, None));
            }
        })
    });
    let results = fleet::each("Comparing", clusters, |mut cluster| {
        let findings = cluster.diagnostics();
        let compared = match (other_config, &args.against) {
            (Some(path), _) => with_config(&cluster, path, &args.flags),
            (None, Some(folder)) => with_folder(&mut cluster, folder),
            (None, None) => with_output(&cluster),
        };
        (cluster.label, findings, compared)
    });

    let mut exit = Exit::DONE;
    let mut comparisons = Vec::new();
    let mut failed = 0;
    for (input, findings, compared) in results {
        terminal::findings(&findings);
        failed += usize::from(compared.is_err());
        exit = exit.max(match compared {
            Ok((changes, infra_id)) => {
                let exit = if changes.is_empty() { Exit::DONE } else { Exit::DIFFERENT };
                comparisons.push(Comparison { input, changes, infra_id });
                exit
            }
            Err(Failure::Invalid(findings)) => {
                terminal::findings(&findings);
                Exit::INVALID
            }
            Err(Failure::Lock(error)) => terminal::store_error(&error),
        });
    }
    match args.format {
        _ if comparisons.is_empty() => Exit::DONE,
        Format::Human => terminal::print(diff::human::report(&comparisons, failed))?,
        Format::Markdown => terminal::print(diff::markdown::report(&comparisons, failed))?,
        Format::Json => terminal::print_json(&diff::json::report(&comparisons))?,
    };
    Ok(exit)
}

fn invalid(report: &Report) -> Failure {
    Failure::Invalid(report.diagnostics(&Policy::default()))
}

fn id_change(old: &InfraId, new: &InfraId) -> Option<IdChange> {
    (old != new).then(|| IdChange { old: old.to_string(), new: new.to_string() })
}

fn with_output(cluster: &Cluster) -> Compared {
    let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
    let folder = &cluster.settings.output;
    let lock = store::read_lock(folder).map_err(Failure::Lock)?;
    let new = cluster::manifests(plan);
    // Without a lock, as when it was not committed, any object of our kinds may be a stale one.
    let knows_its_files = lock.is_some() || cluster.output_state.is_some();
    let sets = cluster.managed_sets();
    let is_listed = |path: &str| {
        lock.as_ref().and_then(|it| it.set_of(path)).is_some_and(|it| sets.contains(&it))
    };
    let mut report = Report::default();
    let may_be_stale = |path: &str| !knows_its_files || is_listed(path);
    let is_stale = |object: &serde_json::Value| knows_its_files || diff::is_covered(object, plan);
    let sides = sides::differing(folder, new, may_be_stale, is_stale, &mut report);
    let (old, new) = sides.ok_or_else(|| invalid(&report))?;
    Ok((diff::compare(old, new), None))
}

fn with_folder(cluster: &mut Cluster, folder: &Path) -> Compared {
    let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
    let mut report = Report::default();
    let mut old = sides::objects_below(folder, &mut report).ok_or_else(|| invalid(&report))?;
    let ours = plan.infra_id.clone();
    let theirs = diff::infra_id_of(&old).unwrap_or_else(|| ours.clone());
    old.retain(|object| diff::is_covered(object, plan));
    let new = match theirs == ours {
        true => cluster::manifests(plan),
        // Planning again under their ID sets it aside exactly; replacing it in text would not.
        false => {
            cluster::manifests(&cluster.replan(&theirs).ok_or_else(|| invalid(&cluster.report))?)
        }
    };
    let mut changes = diff::compare(old, sides::objects_of(new));
    diff::rename(&mut changes, &theirs, &ours);
    Ok((changes, id_change(&theirs, &ours)))
}

fn with_config(cluster: &Cluster, path: &Path, flags: &Flags) -> Compared {
    let plan = cluster.plan().ok_or(Failure::Invalid(Vec::new()))?;
    let mut other = Cluster::load_with(path, flags, None, |settings: &mut Settings| {
        // A lone file, say from `git show`, differs from the input only in what it holds.
        if !settings.has_project {
            let output = std::mem::replace(settings, cluster.settings.lend()).output;
            settings.output = output;
        }
        // Its sets are the input's, and its warnings are no longer anyone's concern.
        settings.include.clear();
        settings.policy = Policy::default();
    });
    let theirs = other.plan().ok_or_else(|| invalid(&other.report))?.infra_id.clone();
    (other.options.sets, other.options.beside_installer) =
        (plan.sets.clone(), cluster.options.beside_installer);
    let old = other.replan(&plan.infra_id).ok_or_else(|| invalid(&other.report))?;
    let (old, new) = sides::without_twins(cluster::manifests(&old), cluster::manifests(plan));
    Ok((diff::compare(old, new), id_change(&theirs, &plan.infra_id)))
}
