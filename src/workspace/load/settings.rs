//! Settles a cluster's options and files: from the installer's state, the caller, the project file,
//! its parents and the defaults, in that order.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use super::parents::{self, Parent};
use super::target::{ConfigChoice, Target};
use crate::check::installer::{self, Chosen, ChosenOptions};
use crate::diagnostic::{Code, Place, Policy, Problem, Report};
use crate::diff::ReviewOptions;
use crate::input::installer::state::State;
use crate::input::project::{self, Project};
use crate::input::schema::Written;
use crate::input::{Block, Field};
use crate::model::{
    AgentSettings, ApiVersion, ControlPlaneSet, Guard, Include, InfraId, Install, Namespace,
    Options, Release, Set,
};
use crate::workspace::{Files, Workspace, files};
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
    pub host_table: Option<PathBuf>,
    pub context: Option<PathBuf>,
    pub include: Option<Vec<Include>>,
    pub api_version: Option<ApiVersion>,
    pub namespace: Option<Namespace>,
    pub output: Option<PathBuf>,
    /// An input that is a folder stands for every cluster in or below it.
    pub recursive: bool,
    pub policy: Policy,
    pub review: ReviewOptions,
    /// What a review fails on, beside each project's `failOn`.
    pub fail_on: Vec<Guard>,
    /// What it lets through, whoever guards against it.
    pub permit: Vec<Guard>,
}

/// A file, with the line that names it unless the caller does.
pub type NamedFile = (PathBuf, Option<Place>);

#[derive(Clone, Default)]
pub struct Settings {
    /// The project file that these come from, if there is one.
    pub project: Option<PathBuf>,
    /// The files that it extends, the farthest first.
    pub parents: Vec<PathBuf>,
    pub config: Chosen<PathBuf>,
    /// The parts of a config that lie under the cluster's own, the farthest first.
    pub config_bases: Vec<NamedFile>,
    /// The pool files of the nearest layer.
    pub pools: Vec<NamedFile>,
    /// The pool files of each of the other layers, the farthest first.
    pub inherited_pools: Vec<Vec<NamedFile>>,
    pub host_table: Chosen<PathBuf>,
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
    is_bootstrap_complete: Option<bool>,
    pub agent_config: AgentSettings,
    pub unmanaged: BTreeMap<String, Option<Place>>,
    strict: Option<bool>,
    allow: Vec<Code>,
    pub policy: Policy,
    /// The policy that the project file itself states, for a review of that file.
    pub project_policy: Policy,
    pub fail_on: BTreeSet<Guard>,
}

fn chosen<T: Clone>(value: &T) -> (T, Option<Place>) {
    (value.clone(), None)
}

fn stated<T: Clone>(field: &Field<T>) -> Chosen<T> {
    field.placed().map(|(value, place)| (value.clone(), Some(place)))
}

fn written<T: Clone>(field: &Field<Written<T>>) -> Chosen<T> {
    field.placed().map(|(value, place)| (value.0.clone(), Some(place)))
}

impl Settings {
    pub fn new(workspace: &Workspace<'_>, target: &Target, report: &mut Report) -> Self {
        let choices = &workspace.choices;
        let folder = target.folder.clone().unwrap_or_else(|| ".".into());
        let mut settings = match read_project(workspace.files, target, report) {
            Some(project) => Self::of_layers(workspace, &project, &folder, report),
            None => Self { output: folder, ..Self::default() },
        };
        settings.release = choices.release.as_ref().map(chosen).or(settings.release);
        settings.upgraded_to = choices.upgraded_to.as_ref().map(chosen).or(settings.upgraded_to);
        settings.install = choices.install.as_ref().map(chosen).or(settings.install);
        settings.infra_id = choices.infra_id.as_ref().map(chosen).or(settings.infra_id);
        settings.api_version = choices.api_version.as_ref().map(chosen).or(settings.api_version);
        settings.namespace = choices.namespace.as_ref().map(chosen).or(settings.namespace);
        settings.host_table = choices.host_table.as_ref().map(chosen).or(settings.host_table);
        settings.context = choices.context.as_ref().map(chosen).or(settings.context);
        settings.output = choices.output.clone().unwrap_or(settings.output);
        if !choices.pools.is_empty() {
            settings.pools = choices.pools.iter().map(chosen).collect();
            settings.inherited_pools.clear();
        }
        if let Some(include) = &choices.include {
            settings.include = Some(include.iter().map(chosen).collect());
        }
        settings.policy.strict = settings.strict.unwrap_or_default();
        settings.policy.allow.clone_from(&settings.allow);
        settings.project_policy = settings.policy.clone();
        settings.policy.strict |= choices.policy.strict;
        settings.policy.allow.extend(&choices.policy.allow);
        settings.policy.checks_whole_config = choices.policy.checks_whole_config;
        settings
    }

    /// The options of a cluster's project file, over those of its parents.
    fn of_layers(
        workspace: &Workspace<'_>,
        project: &Project,
        folder: &Path,
        report: &mut Report,
    ) -> Self {
        let Workspace { files, layer_files, .. } = workspace;
        if project.extends.is_empty() && project.config_base.is_empty() {
            return Self::of_project(project, folder, |path| path);
        }
        let shorten = |path: PathBuf| layer_files.shortened(*files, &path);
        let own_path = folder.join(project::FILE_NAME);
        let parents = parents::of(project, &own_path, *files, layer_files, report);
        let inherited = parents.iter().filter_map(|Parent { path, project }| {
            Some(Self::of_project(project.as_ref()?, &path.with_file_name(""), shorten))
        });
        let layers = inherited.chain([Self::of_project(project, folder, shorten)]);
        let merged = layers.reduce(|far, near| near.over(far)).unwrap_or_default();
        Self { parents: parents.into_iter().map(|parent| parent.path).collect(), ..merged }
    }

    /// The options of one file. Its paths start at its own folder.
    fn of_project(project: &Project, folder: &Path, shorten: impl Fn(PathBuf) -> PathBuf) -> Self {
        // Every key is named, so that a new one does not compile until it has a field here.
        let Project {
            extends: _,
            config_base,
            install_config,
            openshift,
            upgraded_to,
            install,
            control_plane_machine_set,
            infra_id,
            machine_pools,
            host_table,
            load_balancer,
            bootstrap_complete,
            agent_config,
            context,
            include,
            api_version,
            namespace,
            output,
            unmanaged,
            strict,
            allow,
            fail_on,
        } = project;
        let path = |field: &Field<String>| {
            field.placed().map(|(name, place)| (shorten(folder.join(name)), Some(place)))
        };
        Self {
            project: Some(folder.join(project::FILE_NAME)),
            parents: Vec::new(),
            config: path(install_config),
            config_bases: config_base.iter().filter_map(path).collect(),
            pools: machine_pools.iter().filter_map(path).collect(),
            inherited_pools: Vec::new(),
            host_table: path(host_table),
            context: path(context),
            output: output.get().map_or_else(|| folder.to_owned(), |name| folder.join(name)),
            names_output: output.is_given(),
            include: (!include.is_empty()).then(|| include.iter().filter_map(written).collect()),
            release: written(openshift),
            upgraded_to: written(upgraded_to),
            install: written(install),
            control_plane_set: stated(control_plane_machine_set),
            infra_id: written(infra_id),
            api_version: written(api_version),
            namespace: written(namespace),
            unmanaged: unmanaged.iter().filter_map(stated).collect(),
            load_balancer: load_balancer
                .placed()
                .map(|(address, place)| (address.addr, Some(place)))
                .collect(),
            is_bootstrap_complete: bootstrap_complete.get().copied(),
            agent_config: agent_config.settings(),
            strict: strict.get().copied(),
            allow: allow.values().map(|Written(code)| code.0).collect(),
            policy: Policy::default(),
            project_policy: Policy::default(),
            fail_on: fail_on.values().map(|Written(guard)| *guard).collect(),
        }
    }

    /// These options over a parent's. Every field is named, so that a new one does not compile
    /// until it has a rule.
    fn over(self, parent: Self) -> Self {
        Self {
            // These belong to one cluster, and are never inherited.
            project: self.project,
            parents: self.parents,
            config: self.config,
            infra_id: self.infra_id,
            output: self.output,
            names_output: self.names_output,
            policy: self.policy,
            project_policy: self.project_policy,
            // These add up.
            config_bases: [parent.config_bases, self.config_bases].concat(),
            pools: self.pools,
            inherited_pools: [parent.inherited_pools, vec![parent.pools]].concat(),
            unmanaged: parent.unmanaged.into_iter().chain(self.unmanaged).collect(),
            allow: [parent.allow, self.allow].concat(),
            fail_on: parent.fail_on.into_iter().chain(self.fail_on).collect(),
            // Of these, the nearest wins.
            host_table: self.host_table.or(parent.host_table),
            context: self.context.or(parent.context),
            include: self.include.or(parent.include),
            release: self.release.or(parent.release),
            upgraded_to: self.upgraded_to.or(parent.upgraded_to),
            install: self.install.or(parent.install),
            control_plane_set: self.control_plane_set.or(parent.control_plane_set),
            api_version: self.api_version.or(parent.api_version),
            namespace: self.namespace.or(parent.namespace),
            load_balancer: if self.load_balancer.is_empty() {
                parent.load_balancer
            } else {
                self.load_balancer
            },
            is_bootstrap_complete: self.is_bootstrap_complete.or(parent.is_bootstrap_complete),
            agent_config: self.agent_config.over(parent.agent_config),
            strict: self.strict.or(parent.strict),
        }
    }

    pub fn is_layered(&self) -> bool {
        !self.parents.is_empty() || !self.config_bases.is_empty()
    }

    /// The pool files of each layer, the farthest first.
    pub fn pool_layers(&self) -> impl Iterator<Item = &Vec<NamedFile>> {
        self.inherited_pools.iter().chain([&self.pools])
    }

    /// The same options for another config that stands in for this one. Their places are dropped,
    /// since those belong to this config's report.
    pub fn without_places(&self) -> Self {
        fn unplaced<T: Clone>((value, _): &(T, Option<Place>)) -> (T, Option<Place>) {
            chosen(value)
        }
        Self {
            config: None,
            config_bases: self.config_bases.iter().map(unplaced).collect(),
            pools: self.pools.iter().map(unplaced).collect(),
            inherited_pools: self
                .inherited_pools
                .iter()
                .map(|layer| layer.iter().map(unplaced).collect())
                .collect(),
            host_table: self.host_table.as_ref().map(unplaced),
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
            agent_config: self.agent_config.without_places(),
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
            is_bootstrap_complete: self.is_bootstrap_complete.unwrap_or_default(),
            agent_config: self.agent_config.clone(),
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
