//! One input: its files read, its plan made and checked.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::settings::{NamedFile, Settings};
use super::states::States;
use super::target::{CONFIG_NAME, ConfigChoice, Target};
use crate::check::{self, Checked, Examined, installer, management};
use crate::diagnostic::{Code, Diagnostic, Place, Policy, Problem, Report, Sources};
use crate::export::{Export, Overview};
use crate::input::config::Leaf;
use crate::input::installer::state::{self, State};
use crate::input::pool::{self, table};
use crate::input::{self, ConfigSource, Texts, config};
use crate::model::{InfraId, Options, Release, Set};
use crate::plan::{self, Inventory, Plan};
use crate::render::{self, Manifest, Pending};
use crate::workspace::{Files, Found, Workspace, files, parallel};
use crate::yaml::limits;

pub struct LoadedCluster {
    /// The input, as it was given.
    pub label: String,
    pub(crate) input: PathBuf,
    /// The file that its config is in; or else the input.
    pub(crate) source: PathBuf,
    pub(crate) settings: Settings,
    pub(crate) options: Options,
    pub(crate) report: Report,
    /// The installer's state, if the output folder holds one.
    pub(crate) output_state: Option<Place>,
    /// The config in the output folder's state.
    pub(crate) installed_config: Option<ConfigSource>,
    pub(super) texts: Texts,
    pub(crate) inventory: Option<Arc<Inventory>>,
    pub(crate) examined: Option<Examined>,
}

impl Workspace<'_> {
    /// `adjust` may change the settings before any file that they name is read.
    pub(crate) fn load(
        &self,
        target: &Target,
        adjust: impl FnOnce(&mut Settings),
    ) -> LoadedCluster {
        self.load_unless(target, adjust, |_| false)
    }

    /// Reads the files, but makes no plan if `is_known` says so of their texts.
    pub(crate) fn load_unless(
        &self,
        target: &Target,
        adjust: impl FnOnce(&mut Settings),
        is_known: impl FnOnce(&Sources) -> bool,
    ) -> LoadedCluster {
        let files = self.files;
        let mut report = Report::default();
        let mut settings = Settings::new(self, target, &mut report);
        adjust(&mut settings);
        let states = States::read(files, target, &settings.output, &mut report);
        // With options or a state in doubt, any finding about the config might be a false one.
        let is_settled = !report.has_errors(&Policy::default());
        let state = states.with_infra_id(&mut report);
        let options = settings.options(state, &mut report);
        let config_file = config_file(files, target, &settings);
        let (mut texts, mut inventory) = (Texts::default(), None);
        if is_settled {
            let config =
                config(files, target, config_file.as_ref(), states.in_input(), &mut report);
            texts = self.texts(config, &settings, &mut report);
            let context = settings.context.as_ref();
            inventory = context
                .and_then(|(path, place)| self.contexts.read(files, path, *place, &mut report));
        }
        let examined = if is_known(&report.sources) {
            None
        } else {
            examine(&texts, inventory.as_deref(), &options, &mut report)
        };
        if let Some((state, examined)) = state.zip(examined.as_ref()) {
            installer::state_is_of_this_cluster(state, examined.draft(), &mut report);
        }
        let source =
            config_file.map(|(path, _)| path).or_else(|| target.beside(files, state::FILE_NAME));
        LoadedCluster {
            label: files.name(&target.input),
            input: target.input.clone(),
            source: source.unwrap_or_else(|| target.input.clone()),
            output_state: states.in_output().map(|state| state.place),
            installed_config: states.in_output().and_then(|state| state.config),
            settings,
            options,
            report,
            texts,
            inventory,
            examined,
        }
    }

    /// A `pools.yaml` beside the project file that nothing names. `init` and the manual suggest that name.
    pub fn unread_pool_file(&self, cluster: &LoadedCluster) -> Option<String> {
        let path = cluster.settings.project.as_ref()?.with_file_name(pool::FILE_NAME);
        let is_it = |input: &PathBuf| self.files.identity(input) == self.files.identity(&path);
        let is_unread = self.choices.pools.is_empty()
            && !cluster.input_files().any(|input| *input == path)
            && self.files.find(&path) != Found::Nothing
            && !cluster.input_files().any(is_it);
        is_unread.then(|| self.files.name(&path))
    }

    /// Reads the config's bases, the pool files and the host table.
    fn texts(
        &self,
        config: Option<ConfigSource>,
        settings: &Settings,
        report: &mut Report,
    ) -> Texts {
        let host_table = settings.host_table.as_ref().and_then(|(path, place)| {
            let bytes = files::read_bytes(self.files, path, limits::CONFIG_BYTES, *place, report)?;
            Some(table::decode(&self.files.name(path), &bytes, report))
        });
        let mut texts = Texts { config, host_table, ..Texts::default() };
        if !settings.is_layered() {
            let read = |(path, place): &NamedFile| {
                files::read(self.files, path, limits::CONFIG_BYTES, *place, report)
            };
            texts.pools = settings.pools.iter().filter_map(read).collect();
            return texts;
        }
        let mut read =
            |(path, place): &NamedFile| self.layer_files.read(self.files, path, *place, report);
        texts.config_bases = settings.config_bases.iter().filter_map(&mut read).collect();
        // Without one of its bases, the config would seem to lack all that the base gives.
        if texts.config_bases.len() < settings.config_bases.len() {
            texts.config = None;
        }
        let layers =
            settings.pool_layers().map(|layer| layer.iter().filter_map(&mut read).collect());
        texts.pool_layers = layers.collect();
        texts
    }
}

/// The stages that every use of a config goes through: read, plan, check.
fn examine(
    texts: &Texts,
    inventory: Option<&Inventory>,
    options: &Options,
    report: &mut Report,
) -> Option<Examined> {
    let input = input::read(texts, options, report)?;
    Some(check::run(&input, plan::draft(&input, inventory, options), report))
}

impl LoadedCluster {
    /// `None` once there is an error, even one that was found after planning.
    pub fn plan(&self) -> Option<&Checked> {
        self.examined.as_ref()?.passed(&self.report, &self.options.policy)
    }

    /// As much of the plan as could be worked out, whatever its errors.
    pub(crate) fn draft(&self) -> Option<&Plan> {
        Some(self.examined.as_ref()?.draft())
    }

    /// A plan that has all its machines, whatever its errors.
    pub(crate) fn whole_draft(&self) -> Option<&Plan> {
        Some(self.examined.as_ref().filter(|examined| examined.is_whole)?.draft())
    }

    /// Every value of the cluster's config.
    pub(crate) fn leaves(&mut self) -> Vec<Leaf> {
        let leaves = |source| config::leaves(source, &self.texts.config_bases, &mut self.report);
        self.texts.config.map(leaves).unwrap_or_default()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.report.diagnostics(&self.options.policy)
    }

    /// Adds the rules for a run that writes the manifests, or answers for them.
    pub fn check_manifests(&mut self) {
        if let Some(examined) = &self.examined {
            management::manifests_carry_the_pools(examined.draft(), &mut self.report);
        }
    }

    /// Adds the rule for a run that renders the manifests, each of which names a place in vCenter.
    pub fn check_places(&mut self) {
        if let Some(examined) = &self.examined {
            check::require_place_in_vcenter(examined.draft(), "a manifest", &mut self.report);
        }
    }

    /// The config, and the project, pool and context files of every layer, and the host table.
    pub(crate) fn input_files(&self) -> impl Iterator<Item = &PathBuf> {
        let settings = &self.settings;
        let named = settings.pool_layers().flatten().chain(&settings.config_bases);
        let named =
            named.chain(&settings.host_table).chain(&settings.context).map(|(path, _)| path);
        [&self.source].into_iter().chain(&settings.project).chain(&settings.parents).chain(named)
    }

    pub fn release(&self) -> Release {
        self.options.release
    }

    pub fn manifests(&self) -> Option<Vec<Manifest>> {
        self.plan().map(|plan| manifests(plan, &plan.sets))
    }

    pub fn overview(&self) -> Option<Overview> {
        self.plan().map(Overview::of)
    }

    /// The overview, with the line that gave each field of each machine.
    pub fn overview_with_sources(&self) -> Option<Overview> {
        self.plan().map(|plan| Overview::of(plan).with_sources(plan, &self.report.sources))
    }

    pub fn export(&mut self, export: &Export) -> Option<String> {
        let texts = self.texts.clone();
        self.options.policy.checks_whole_config = export.is_for_the_installer();
        if export.makes_vms() {
            // These tools create the resource pool, and no set keeps the machines that they make.
            self.options.policy.allow.extend([Code::MissingResourcePool, Code::DiffersFromSet]);
        }
        let inventory = self.inventory.clone();
        self.stage(|plan, report| export.write(plan, &texts, inventory.as_deref(), report))
    }

    /// Runs a later stage, which may add findings, and fails on any error.
    pub(crate) fn stage<T>(
        &mut self,
        stage: impl FnOnce(&Checked, &mut Report) -> Option<T>,
    ) -> Option<T> {
        let plan = self.examined.as_ref()?.passed(&self.report, &self.options.policy)?;
        let result = stage(plan, &mut self.report);
        self.plan().and(result)
    }

    /// Plans again under another infra ID, whatever its warnings.
    pub(crate) fn replan(&mut self, infra_id: &InfraId, beside_installer: bool) {
        let (infra_id, policy) = (Some(infra_id.clone()), Policy::lenient());
        self.options = Options { infra_id, beside_installer, policy, ..self.options.clone() };
        self.examined =
            examine(&self.texts, self.inventory.as_deref(), &self.options, &mut self.report);
    }
}

pub(crate) fn manifests(plan: &Checked, sets: &BTreeSet<Set>) -> Vec<Manifest> {
    parallel::map(render::manifests(plan, sets), parallel::MANY_FILES, Pending::render)
}

fn config_file(files: &dyn Files, target: &Target, settings: &Settings) -> Option<NamedFile> {
    match &target.config {
        ConfigChoice::File(path) => Some((path.clone(), None)),
        ConfigChoice::Any => {
            settings.config.clone().or_else(|| Some((target.beside(files, CONFIG_NAME)?, None)))
        }
        ConfigChoice::State => None,
    }
}

fn config(
    files: &dyn Files,
    target: &Target,
    file: Option<&NamedFile>,
    state: Option<&State>,
    report: &mut Report,
) -> Option<ConfigSource> {
    if let Some((path, place)) = file {
        return files::read(files, path, limits::CONFIG_BYTES, *place, report)
            .map(ConfigSource::File);
    } else if let Some(state) = state {
        installer::state_has_a_config(state, report);
        return state.infra_id.as_ref().and(state.config);
    }
    let path = target.folder.as_deref()?;
    let folder = files.name(path);
    if let Some(error) = files.walk(path, 1).into_iter().find_map(|(_, found)| found.err()) {
        files::report_failure(&folder, &error, 0, None, report);
        return None;
    }
    let message =
        format!("there is no `{CONFIG_NAME}` in the folder `{folder}`, nor the installer's state");
    let help = match target.beside(files, "install-config.yml") {
        Some(_) => "rename `install-config.yml`: the installer, too, reads only `.yaml`",
        None => "give the file itself, or name it as `installConfig` in a `capvgen.yaml` there",
    };
    report.push_for_file(&folder, Problem::new(Code::UnreadableFile, message, help));
    None
}
