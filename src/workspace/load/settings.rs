//! Settles a cluster's options and files: from the installer's state, the caller, the project file
//! and the defaults, in that order.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use super::target::{ConfigChoice, Target};
use crate::check::installer::{self, Chosen, ChosenOptions};
use crate::diagnostic::{Code, Place, Policy, Problem, Report};
use crate::input::installer::state::State;
use crate::input::project::{self, Project};
use crate::input::schema::Written;
use crate::input::{Block, Field};
use crate::model::{
    ApiVersion, ControlPlaneSet, Include, InfraId, Install, Namespace, Options, Release, Set,
};
use crate::workspace::{Files, files};
use crate::yaml::limits;

/// The options that a caller chooses. Each wins over its key in `capvgen.yaml`, but a policy adds
/// to it.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    pub release: Option<Release>,
    pub upgraded_to: Option<Release>,
    pub install: Option<Install>,
    pub infra_id: Option<InfraId>,
    pub pools: Vec<PathBuf>,
    pub context: Option<PathBuf>,
    pub include: Option<Vec<Include>>,
    pub api_version: Option<ApiVersion>,
    pub namespace: Option<Namespace>,
    pub output: Option<PathBuf>,
    /// An input that is a folder stands for every cluster in or below it.
    pub recursive: bool,
    pub policy: Policy,
}

#[derive(Clone, Default)]
pub struct Settings {
    /// The project file that these come from, if there is one.
    pub project: Option<PathBuf>,
    pub config: Chosen<PathBuf>,
    pub pools: Vec<(PathBuf, Option<Place>)>,
    pub context: Chosen<PathBuf>,
    pub output: PathBuf,
    /// The project file names the output folder.
    pub names_output: bool,
    pub include: Option<Vec<(Include, Option<Place>)>>,
    release: Chosen<Release>,
    upgraded_to: Chosen<Release>,
    install: Chosen<Install>,
    control_plane_set: Chosen<ControlPlaneSet>,
    infra_id: Chosen<InfraId>,
    api_version: Chosen<ApiVersion>,
    namespace: Chosen<Namespace>,
    load_balancer: Vec<(IpAddr, Option<Place>)>,
    is_bootstrap_complete: bool,
    pub unmanaged: BTreeMap<String, Option<Place>>,
    pub policy: Policy,
    /// The policy that the project file itself states, for a review of that file.
    pub project_policy: Policy,
}

fn chosen<T: Clone>(value: &T) -> (T, Option<Place>) {
    (value.clone(), None)
}

fn written<T: Clone>(field: &Field<Written<T>>) -> Chosen<T> {
    field.placed().map(|(value, place)| (value.0.clone(), Some(place)))
}

impl Settings {
    pub fn new(files: &dyn Files, target: &Target, choices: &Choices, report: &mut Report) -> Self {
        let folder = target.folder.clone().unwrap_or_else(|| ".".into());
        let mut settings = match read_project(files, target, report) {
            Some(project) => Self::of_project(&project, &folder),
            None => Self { output: folder, ..Self::default() },
        };
        settings.release = choices.release.as_ref().map(chosen).or(settings.release);
        settings.upgraded_to = choices.upgraded_to.as_ref().map(chosen).or(settings.upgraded_to);
        settings.install = choices.install.as_ref().map(chosen).or(settings.install);
        settings.infra_id = choices.infra_id.as_ref().map(chosen).or(settings.infra_id);
        settings.api_version = choices.api_version.as_ref().map(chosen).or(settings.api_version);
        settings.namespace = choices.namespace.as_ref().map(chosen).or(settings.namespace);
        settings.context = choices.context.as_ref().map(chosen).or(settings.context);
        settings.output = choices.output.clone().unwrap_or(settings.output);
        if !choices.pools.is_empty() {
            settings.pools = choices.pools.iter().map(chosen).collect();
        }
        if let Some(include) = &choices.include {
            settings.include = Some(include.iter().map(chosen).collect());
        }
        settings.project_policy = settings.policy.clone();
        settings.policy.strict |= choices.policy.strict;
        settings.policy.allow.extend(&choices.policy.allow);
        settings.policy.checks_whole_config = choices.policy.checks_whole_config;
        settings
    }

    fn of_project(project: &Project, folder: &Path) -> Self {
        let path = |field: &Field<String>| {
            field.placed().map(|(name, place)| (folder.join(name), Some(place)))
        };
        Self {
            project: Some(folder.join(project::FILE_NAME)),
            config: path(&project.install_config),
            pools: project.machine_pools.iter().filter_map(path).collect(),
            context: path(&project.context),
            output: path(&project.output).map_or_else(|| folder.to_owned(), |(path, _)| path),
            names_output: project.output.is_given(),
            include: (!project.include.is_empty())
                .then(|| project.include.iter().filter_map(written).collect()),
            release: written(&project.openshift),
            upgraded_to: written(&project.upgraded_to),
            install: written(&project.install),
            control_plane_set: project
                .control_plane_machine_set
                .placed()
                .map(|(set, place)| (*set, Some(place))),
            infra_id: written(&project.infra_id),
            api_version: written(&project.api_version),
            namespace: written(&project.namespace),
            load_balancer: project
                .load_balancer
                .placed()
                .map(|(address, place)| (address.addr, Some(place)))
                .collect(),
            is_bootstrap_complete: project.bootstrap_complete.get() == Some(&true),
            unmanaged: project
                .unmanaged
                .placed()
                .map(|(name, place)| (name.clone(), Some(place)))
                .collect(),
            policy: Policy {
                strict: project.strict.get() == Some(&true),
                allow: project.allow.values().map(|Written(code)| code.0).collect(),
                checks_whole_config: false,
            },
            project_policy: Policy::default(),
        }
    }

    /// The same options for another config that stands in for this one. Their places are dropped,
    /// since those belong to this config's report.
    pub fn without_places(&self) -> Self {
        fn unplaced<T: Clone>((value, _): &(T, Option<Place>)) -> (T, Option<Place>) {
            chosen(value)
        }
        Self {
            config: None,
            pools: self.pools.iter().map(unplaced).collect(),
            context: self.context.as_ref().map(unplaced),
            include: self.include.as_ref().map(|words| words.iter().map(unplaced).collect()),
            release: self.release.as_ref().map(unplaced),
            upgraded_to: self.upgraded_to.as_ref().map(unplaced),
            install: self.install.as_ref().map(unplaced),
            control_plane_set: self.control_plane_set.as_ref().map(unplaced),
            infra_id: self.infra_id.as_ref().map(unplaced),
            api_version: self.api_version.as_ref().map(unplaced),
            namespace: self.namespace.as_ref().map(unplaced),
            load_balancer: self.load_balancer.iter().map(unplaced).collect(),
            unmanaged: self.unmanaged.keys().map(chosen).collect(),
            ..self.clone()
        }
    }

    /// `state` is given once the installer has drawn its infra ID.
    pub fn options(&self, state: Option<&State>, report: &mut Report) -> Options {
        if let Some(state) = state {
            installer::options_agree(&self.chosen_options(), state, report);
        }
        let mut sets = BTreeSet::new();
        for (include, _) in self.include.iter().flatten() {
            match include {
                Include::One(set) => _ = sets.insert(*set),
                Include::All => {
                    sets.extend(
                        Set::ALL.into_iter().filter(|set| state.is_none() || *set != Set::Workers),
                    );
                }
            }
        }
        if self.include.is_none() {
            sets.insert(Set::Machines);
            sets.extend(state.map(|_| Set::MachineApi));
        }
        Options {
            release: state
                .and_then(|state| state.release)
                .or(self.release.map(|release| release.0))
                .unwrap_or_default(),
            upgraded_to: self.upgraded_to,
            install: self.install,
            control_plane_set: self.control_plane_set,
            infra_id: state
                .and_then(|state| state.infra_id.clone())
                .or(self.infra_id.clone().map(|id| id.0)),
            sets,
            api_version: self.api_version.map(|version| version.0).unwrap_or_default(),
            namespace: self.namespace.clone().map(|namespace| namespace.0),
            load_balancer: self.load_balancer.clone(),
            is_bootstrap_complete: self.is_bootstrap_complete,
            unmanaged: self.unmanaged.clone(),
            policy: self.policy.clone(),
            beside_installer: state.is_some(),
        }
    }

    fn chosen_options(&self) -> ChosenOptions<'_> {
        let workers =
            self.include.iter().flatten().find(|(word, _)| *word == Include::One(Set::Workers));
        ChosenOptions {
            infra_id: &self.infra_id,
            release: &self.release,
            api_version: &self.api_version,
            namespace: &self.namespace,
            workers: workers.map(|(_, place)| ((), *place)),
        }
    }
}

/// The project file of the input's folder, unless it is about another config than the one given.
fn read_project(files: &dyn Files, target: &Target, report: &mut Report) -> Option<Block<Project>> {
    let Some(path) = target.beside(files, project::FILE_NAME) else {
        let misnamed = files.name(&target.beside(files, "capvgen.yml")?);
        report.push_for_file(
            &misnamed,
            Problem::new(
                Code::UnreadableFile,
                "a project file is not read under this name",
                "rename it `capvgen.yaml`",
            ),
        );
        return None;
    };
    let project =
        project::read(files::read(files, &path, limits::CONFIG_BYTES, None, report)?, report)?;
    if let Some((_, place)) = project.output.placed().filter(|(path, _)| path.starts_with("~/")) {
        let help = "give the path from the folder of this file, or in full";
        report.add(Code::InvalidValue, place, "`~` is not expanded here", help);
    }
    let named = project
        .install_config
        .get()
        .map(|name| files.identity(&path.with_file_name("").join(name)));
    match (&target.config, named) {
        (ConfigChoice::File(given), Some(named)) if files.identity(given) != named => None,
        _ => Some(project),
    }
}
