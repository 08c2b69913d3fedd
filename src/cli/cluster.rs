//! One input: its files read, its plan made and checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{self, CONFIG_NAME, ConfigChoice, Target};
use super::flags::Flags;
use super::settings::Settings;
use super::states::{self, States};
use super::{Exit, terminal};
use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic, Place, Policy, Problem, Report};
use crate::input::state::State;
use crate::input::{ConfigSource, Files};
use crate::options::{InfraId, Options, Set};
use crate::render::{self, Manifest, Pending};
use crate::{limits, parallel, pipeline};

pub struct Cluster {
    /// The input, as it was given.
    pub label: String,
    /// The file that its config is in, or else the input.
    pub source: PathBuf,
    pub settings: Settings,
    pub options: Options,
    pub files: Files,
    pub report: Report,
    /// The installer's state, if the output folder holds one.
    pub output_state: Option<Place>,
    plan: Option<Checked>,
}

impl Cluster {
    pub fn load(input: &Path, flags: &Flags, output: Option<&Path>) -> Self {
        Self::load_with(input, flags, output, |_| {})
    }

    /// `adjust` may change the settings before any file that they name is read.
    pub fn load_with(
        input: &Path,
        flags: &Flags,
        output: Option<&Path>,
        adjust: impl FnOnce(&mut Settings),
    ) -> Self {
        let mut report = Report::default();
        let target = Target::of(input);
        let mut settings = Settings::new(&target, flags, output, &mut report);
        adjust(&mut settings);
        let states = States::read(&target, &settings.output, &mut report);
        // With options or a state in doubt, any finding about the config might be a false one.
        let is_settled = !report.has_errors(&Policy::default());
        let state = states.ruling(&mut report);
        let options = settings.options(state, &mut report);
        let config_file = config_file(&target, &settings);
        let mut files = Files::default();
        if is_settled {
            files.config = config(&target, config_file.as_ref(), states.in_input(), &mut report);
            let mut read = |(path, place): &(PathBuf, Option<Place>)| {
                files::read(path, limits::CONFIG_BYTES, *place, &mut report)
            };
            files.pools = settings.pools.iter().filter_map(&mut read).collect();
            files.context = settings.context.as_ref().and_then(read);
        }
        let plan = pipeline::run(&files, &options, &mut report);
        if let Some((state, plan)) = state.zip(plan.as_ref()) {
            states::warn_if_foreign(state, plan, &mut report);
        }
        Self {
            label: files::name_of(input),
            source: config_file.map_or_else(|| input.to_owned(), |(path, _)| path),
            plan,
            output_state: states.in_output().map(|it| it.place),
            settings,
            options,
            files,
            report,
        }
    }

    /// `None` once there is an error, even one that was found after planning.
    pub fn plan(&self) -> Option<&Checked> {
        self.plan.as_ref().filter(|_| !self.report.has_errors(&self.options.policy))
    }

    /// Runs a later stage, which may add findings; prints all findings; and fails on any error.
    pub fn finish<T>(
        &mut self,
        stage: impl FnOnce(&Checked, &mut Report) -> Option<T>,
    ) -> Result<T, Exit> {
        let result = self.plan.as_ref().and_then(|plan| stage(plan, &mut self.report));
        terminal::findings(&self.diagnostics());
        result.filter(|_| self.plan().is_some()).ok_or(Exit::INVALID)
    }

    /// The sets whose listed files are stale unless they are written again. The installer would
    /// wait for workers that were written before it came.
    pub fn managed_sets(&self) -> BTreeSet<Set> {
        self.options.sets.iter().copied().chain(self.output_state.map(|_| Set::Workers)).collect()
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.report.diagnostics(&self.options.policy)
    }

    /// The same plan under another infra ID. Its findings are those that were reported already.
    pub fn replan(&mut self, infra_id: &InfraId) -> Option<Checked> {
        let options = Options {
            infra_id: Some(infra_id.clone()),
            policy: Policy::default(),
            ..self.options.clone()
        };
        pipeline::run(&self.files, &options, &mut self.report)
    }
}

pub fn manifests(plan: &Checked) -> Vec<Manifest> {
    parallel::map(render::manifests(plan), parallel::MANY_FILES, Pending::render)
}

fn config_file(target: &Target, settings: &Settings) -> Option<(PathBuf, Option<Place>)> {
    match &target.config {
        ConfigChoice::File(path) => Some((path.clone(), None)),
        ConfigChoice::Any => {
            settings.config.clone().or_else(|| Some((target.beside(CONFIG_NAME)?, None)))
        }
        ConfigChoice::State => None,
    }
}

fn config(
    target: &Target,
    file: Option<&(PathBuf, Option<Place>)>,
    state: Option<&State>,
    report: &mut Report,
) -> Option<ConfigSource> {
    if let Some((path, place)) = file {
        return files::read(path, limits::CONFIG_BYTES, *place, report).map(ConfigSource::File);
    }
    match state {
        Some(State { config: Some(config), infra_id: Some(_), .. }) => return Some(*config),
        Some(state) => {
            let message = "the installer's state does not have both a config and an infra ID";
            report.add(
                Code::InstallerConflict,
                state.place,
                message,
                "run `openshift-install create manifests` first",
            );
        }
        None => {
            let folder = files::name_of(target.folder.as_deref()?);
            let message = format!(
                "there is no `{CONFIG_NAME}` in the folder `{folder}`, nor the installer's state"
            );
            let help = match target.beside("install-config.yml") {
                Some(_) => "rename `install-config.yml`: the installer, too, reads only `.yaml`",
                None => {
                    "give the file itself, or name it as `installConfig` in a `capvgen.yaml` there"
                }
            };
            report.push_for_file(&folder, Problem::new(Code::UnreadableFile, message, help));
        }
    }
    None
}
