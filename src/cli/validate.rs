//! `capvgen validate`

use super::disk::Disk;
use super::flags::{Flags, Inputs};
use super::{Exit, Outcome, progress, terminal};
use crate::diagnostic::{Severity, words};
use crate::store;
use crate::workspace::{
    Cluster, Files, FindingsForm, Found, Purpose, Rewrite, Workspace, is_stdin,
};

/// Report every mistake that the installer would refuse, or the cluster fail on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  capvgen validate mycluster --strict --allow undersized
  capvgen validate clusters/* --format github")]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Findings go to standard error as `human`, and otherwise to standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Correct, in the input files, each mistake that has one plausible reading; report the rest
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
}

pub fn run(args: &Args) -> Outcome {
    args.inputs.refuse_several(&args.flags, &[])?;
    let (mut choices, paths) = (args.flags.choices(), &args.inputs.paths);
    choices.policy.is_validating = true;
    let fixed =
        if args.fix { fix(&Workspace::new(&Disk, choices.clone()), args)? } else { Exit::DONE };
    let workspace = Workspace::new(&Disk, choices);
    let clusters = progress::shown("Planning", paths.len(), |progress| {
        workspace.fleet(paths, Purpose::Validating, progress)
    });
    let print = |form: FindingsForm| {
        terminal::print(
            form.write(&clusters.iter().flat_map(Cluster::diagnostics).collect::<Vec<_>>()),
        )
    };
    match args.format {
        Format::Human => clusters.iter().try_fold(Exit::DONE, |_, cluster| report(cluster))?,
        Format::Json => print(FindingsForm::Json)?,
        Format::Sarif => print(FindingsForm::Sarif)?,
        Format::Github => print(FindingsForm::Github)?,
    };
    Ok(fixed.max(if clusters.iter().all(|it| it.plan().is_some()) {
        Exit::DONE
    } else {
        Exit::INVALID
    }))
}

fn fix(workspace: &Workspace<'_>, args: &Args) -> Outcome {
    let mut given =
        args.inputs.paths.iter().chain(&args.flags.machine_pool).chain(&args.flags.context);
    // The files are read twice: to fix them, and to report what is left.
    if given.any(|path| is_stdin(path) || Disk.find(&Disk.identity(path)) == Found::Other) {
        return Err(terminal::usage(
            "`--fix` cannot change standard input or a pipe",
            "give a file",
        ));
    }
    let rewrite = |it: &Rewrite| match store::rewrite(it) {
        Ok(()) => {
            terminal::note(format_args!(
                "Fixed {} in {}.",
                words::count(it.fixes, "mistake"),
                words::printable(&it.name)
            ));
            Exit::DONE
        }
        Err(error) => terminal::store_error(&error),
    };
    Ok(workspace.fixes(&args.inputs.paths).iter().map(rewrite).max().unwrap_or_default())
}

fn report(cluster: &Cluster) -> Outcome {
    let diagnostics = cluster.diagnostics();
    terminal::findings(&diagnostics);
    let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
    let warnings = match diagnostics.len() - errors {
        0 => None,
        count => Some(words::count(count, "warning")),
    };
    let label = match cluster.label.as_str() {
        "." => "The config".into(),
        label => words::printable(label),
    };
    let release = cluster.release();
    match diagnostics.iter().find(|it| it.severity == Severity::Error) {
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
            let with = warnings.map(|it| format!(", with {it}")).unwrap_or_default();
            terminal::print(format!("{label} is valid for OpenShift {release}{with}.\n"))
        }
    }
}
