//! `capvgen validate`

use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, progress, terminal};
use crate::diagnostic::{Severity, words};
use crate::store;
use crate::workspace::{self, Files, FindingsForm, LoadedCluster, Purpose, Rewrite, Workspace};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen validate mycluster --strict --allow undersized
  capvgen validate -r clusters --format github")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// How to print the findings; `human` goes to standard error, and the others to standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Correct, in the input files, each mistake whose meaning is certain; report the rest
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Github,
    Gitlab,
}

pub fn run(args: &Args) -> Outcome {
    let mut choices = args.flags.choices();
    choices.policy.checks_whole_config = true;
    let (workspace, paths) = args.inputs.open(&args.flags, choices, &[])?;
    let fixed = if args.fix { fix(&workspace, &paths, &args.flags)? } else { Exit::DONE };
    let clusters = progress::shown("Planning", paths.len(), |progress| {
        workspace.fleet(&paths, Purpose::Validating, progress)
    });
    let findings = workspace::findings_once(&clusters);
    let print = |form: FindingsForm| {
        terminal::print(form.write(&findings.concat(), &Disk.identity(Path::new("."))))
    };
    match args.format {
        Format::Human => {
            clusters.iter().zip(&findings).try_fold(Exit::DONE, |_, (cluster, findings)| {
                terminal::findings(findings);
                summarize(&workspace, cluster)
            })?
        }
        Format::Json => print(FindingsForm::Json)?,
        Format::Sarif => print(FindingsForm::Sarif)?,
        Format::Github => print(FindingsForm::Github)?,
        Format::Gitlab => print(FindingsForm::Gitlab)?,
    };
    let are_valid = clusters.iter().all(|cluster| cluster.plan().is_some());
    Ok(fixed.max(if are_valid { Exit::DONE } else { Exit::INVALID }))
}

fn fix(workspace: &Workspace<'_>, paths: &[PathBuf], flags: &Flags) -> Outcome {
    let mut given =
        paths.iter().chain(&flags.machine_pool).chain(&flags.context).chain(&flags.host_table);
    // The files are read twice: to fix them, and to report what is left.
    if given.any(|path| Disk.is_stream(path)) {
        return Err(terminal::usage(
            "`--fix` cannot change standard input or a pipe",
            "give a file",
        ));
    }
    let rewrite = |file: &Rewrite| match store::rewrite(file) {
        Ok(()) => {
            terminal::note(format_args!(
                "Fixed {} in {}.",
                words::count(file.fixes, "mistake"),
                words::printable(&file.name)
            ));
            Exit::DONE
        }
        Err(error) => terminal::store_error(&error),
    };
    Ok(workspace.fixes(paths).iter().map(rewrite).max().unwrap_or_default())
}

/// It counts all the cluster's findings, even those that were told with an earlier cluster.
fn summarize(workspace: &Workspace<'_>, cluster: &LoadedCluster) -> Outcome {
    let diagnostics = cluster.diagnostics();
    let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
    let warnings = match diagnostics.len() - errors {
        0 => None,
        count => Some(words::count(count, "warning")),
    };
    let label = match cluster.label.as_str() {
        "." => "The config".into(),
        label => words::printable(label),
    };
    let release = cluster.release();
    match diagnostics.iter().find(|found| found.severity == Severity::Error) {
        Some(first) => {
            let found =
                words::list([words::count(errors, "error")].into_iter().chain(warnings), "and");
            terminal::note(format_args!(
                "{label} has {found}. For more, run `capvgen explain {}`.",
                first.code
            ));
            Ok(Exit::DONE)
        }
        None => {
            let with = warnings.map(|count| format!(", with {count}")).unwrap_or_default();
            let unread = workspace.unread_pool_file(cluster).map(|file| {
                format!(
                    ", but {} was not read: `machinePools` does not name it",
                    words::printable(&file)
                )
            });
            let unread = unread.unwrap_or_default();
            terminal::print(format!("{label} is valid for OpenShift {release}{with}{unread}.\n"))
        }
    }
}
