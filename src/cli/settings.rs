//! Settles a cluster's options and files: from the installer's state, the flags, the project file
//! and the defaults, in that order.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::files::{self, ConfigChoice, Target};
use super::flags::Flags;
use crate::Release;
use crate::diagnostic::{Code, Place, Policy, Problem, Report};
use crate::input::project::{self, Project};
use crate::input::state::State;
use crate::input::value::Written;
use crate::input::{Block, Field};
use crate::limits;
use crate::options::{ApiVersion, Include, InfraId, Options, Set};

/// A value, with its place if the project file gave it.
type Chosen<T> = Option<(T, Option<Place>)>;

#[derive(Clone, Default)]
pub struct Settings {
    pub has_project: bool,
    pub config: Chosen<PathBuf>,
    pub pools: Vec<(PathBuf, Option<Place>)>,
    pub context: Chosen<PathBuf>,
    pub output: PathBuf,
    pub include: Vec<(Include, Option<Place>)>,
    release: Chosen<Release>,
    infra_id: Chosen<InfraId>,
    api_version: Chosen<ApiVersion>,
    pub policy: Policy,
}

fn flagged<T: Clone>(value: &T) -> (T, Option<Place>) {
    (value.clone(), None)
}

fn written<T: Clone>(field: &Field<Written<T>>) -> Chosen<T> {
    field.placed().map(|(value, place)| (value.0.clone(), Some(place)))
}

impl Settings {
    pub fn new(target: &Target, flags: &Flags, output: Option<&Path>, report: &mut Report) -> Self {
        let folder = target.folder.clone().unwrap_or_else(|| ".".into());
        let mut settings = match read_project(target, report) {
            Some(project) => Self::of_project(&project, &folder),
            None => Self { output: folder, ..Self::default() },
        };
        settings.release = flags.openshift.as_ref().map(flagged).or(settings.release);
        settings.infra_id = flags.infra_id.as_ref().map(flagged).or(settings.infra_id);
        settings.api_version = flags.api_version.as_ref().map(flagged).or(settings.api_version);
        settings.context = flags.context.as_ref().map(flagged).or(settings.context);
        settings.output = output.map_or(settings.output, Path::to_owned);
        if !flags.machine_pool.is_empty() {
            settings.pools = flags.machine_pool.iter().map(flagged).collect();
        }
        if !flags.include.is_empty() {
            settings.include = flags.include.iter().map(flagged).collect();
        }
        settings.policy.strict |= flags.strict;
        settings.policy.allow.extend(flags.allow.iter().map(|code| code.0));
        settings
    }

    fn of_project(project: &Project, folder: &Path) -> Self {
        let path = |field: &Field<String>| {
            field.placed().map(|(it, place)| (folder.join(it), Some(place)))
        };
        Self {
            has_project: true,
            config: path(&project.install_config),
            pools: project.machine_pools.iter().filter_map(path).collect(),
            context: path(&project.context),
            output: path(&project.output).map_or_else(|| folder.to_owned(), |(path, _)| path),
            include: project.include.iter().filter_map(written).collect(),
            release: written(&project.openshift),
            infra_id: written(&project.infra_id),
            api_version: written(&project.api_version),
            policy: Policy {
                strict: project.strict.get() == Some(&true),
                allow: project.allow.values().map(|Written(code)| code.0).collect(),
            },
        }
    }

    /// For a config that stands in for this one: the same options, without the places, which
    /// belong to another report.
    pub fn lend(&self) -> Self {
        fn unplaced<T: Clone>((value, _): &(T, Option<Place>)) -> (T, Option<Place>) {
            flagged(value)
        }
        Self {
            config: None,
            pools: self.pools.iter().map(unplaced).collect(),
            context: self.context.as_ref().map(unplaced),
            include: self.include.iter().map(unplaced).collect(),
            release: self.release.as_ref().map(unplaced),
            infra_id: self.infra_id.as_ref().map(unplaced),
            api_version: self.api_version.as_ref().map(unplaced),
            ..self.clone()
        }
    }

    /// `state` is given once the installer has drawn its infra ID.
    pub fn options(&self, state: Option<&State>, report: &mut Report) -> Options {
        if let Some(state) = state {
            self.agree_with(state, report);
        }
        let mut sets = BTreeSet::new();
        for (include, _) in &self.include {
            match include {
                Include::One(set) => _ = sets.insert(*set),
                Include::All => {
                    sets.extend([Set::Machines, Set::Cluster, Set::MachineApi]);
                    sets.extend(state.is_none().then_some(Set::Workers));
                }
            }
        }
        if sets.is_empty() {
            sets.insert(Set::Machines);
            sets.extend(state.map(|_| Set::MachineApi));
        }
        Options {
            release: state
                .and_then(|it| it.release)
                .or(self.release.map(|it| it.0))
                .unwrap_or_default(),
            infra_id: state
                .and_then(|it| it.infra_id.clone())
                .or(self.infra_id.clone().map(|it| it.0)),
            sets,
            api_version: self.api_version.map(|it| it.0).unwrap_or_default(),
            policy: self.policy.clone(),
            beside_installer: state.is_some(),
        }
    }

    fn agree_with(&self, state: &State, report: &mut Report) {
        let workers = self.include.iter().find(|(it, _)| *it == Include::One(Set::Workers));
        let v1beta2 = self.api_version.filter(|(it, _)| *it == ApiVersion::V1Beta2);
        let conflicts = [
            disagreement("infra ID", &self.infra_id, state.infra_id.as_ref()),
            disagreement("release", &self.release, state.release.as_ref()),
            workers.map(|(_, place)| {
                let message = "the set `workers` cannot go in the installer's folder: it would wait for machines that cannot boot";
                (*place, message.to_owned(), "leave it out; `machine-api` describes the compute machines")
            }),
            v1beta2.map(|(_, place)| {
                let message = "v1beta2 cannot go in the installer's folder: it knows only v1beta1";
                (place, message.to_owned(), "use v1beta1 here")
            }),
        ];
        for (place, message, help) in conflicts.into_iter().flatten() {
            let finding =
                report.add(Code::InstallerConflict, place.unwrap_or(state.place), message, help);
            if place.is_some() {
                finding.related(state.place, "the installer's state");
            }
        }
    }
}

fn disagreement<T: PartialEq + Display>(
    noun: &str,
    ours: &Chosen<T>,
    theirs: Option<&T>,
) -> Option<(Option<Place>, String, &'static str)> {
    let ((ours, place), theirs) =
        ours.as_ref().zip(theirs).filter(|((ours, _), theirs)| ours != *theirs)?;
    let message =
        format!("the {noun} is given as {ours}, but the installer's state here has {theirs}");
    Some((*place, message, "leave the option out: it is taken from the state"))
}

/// The project file of the input's folder, unless it is about another config than the one given.
fn read_project(target: &Target, report: &mut Report) -> Option<Block<Project>> {
    let Some(path) = target.beside(project::FILE_NAME) else {
        let misnamed = files::name_of(&target.beside("capvgen.yml")?);
        report.push_for_file(
            &misnamed,
            Problem::new(Code::IgnoredField, "this file is ignored", "rename it `capvgen.yaml`"),
        );
        return None;
    };
    let project = project::read(files::read(&path, limits::CONFIG_BYTES, None, report)?, report)?;
    if let Some((_, place)) = project.output.placed().filter(|(it, _)| it.starts_with("~/")) {
        let help = "give the path from the folder of this file, or in full";
        report.add(Code::InvalidValue, place, "`~` is not expanded here", help);
    }
    let named = project
        .install_config
        .get()
        .map(|name| files::identity(&path.with_file_name("").join(name)));
    match (&target.config, named) {
        (ConfigChoice::File(given), Some(named)) if files::identity(given) != named => None,
        _ => Some(project),
    }
}
