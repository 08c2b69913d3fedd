//! One input: its files read, its plan made and checked.

use std::path::{Path, PathBuf};

use super::files::{self, CONFIG_NAME, ConfigChoice, Target};
use super::flags::Flags;
use super::settings::Settings;
use super::{Exit, terminal};
use crate::check::Checked;
use crate::diagnostic::{Code, Diagnostic, Place, Policy, Problem, Report};
use crate::input::state::{self, State};
use crate::input::{ConfigSource, Files};
use crate::options::{InfraId, Options};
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
        let options = settings.options(states.ruling(&mut report), &mut report);
        let config_file = config_file(&target, &settings);
        let mut files = Files::default();
        if is_settled {
            files.config =
                config(&target, config_file.as_ref(), states.in_input.as_ref(), &mut report);
            let mut read = |(path, place): &(PathBuf, Option<Place>)| {
                files::read(path, limits::CONFIG_BYTES, *place, &mut report)
            };
            files.pools = settings.pools.iter().filter_map(&mut read).collect();
            files.context = settings.context.as_ref().and_then(read);
        }
        Self {
            label: files::name_of(input),
            source: config_file.map_or_else(|| input.to_owned(), |(path, _)| path),
            plan: pipeline::run(&files, &options, &mut report),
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

/// The installer's state in the input's folder and in the output folder.
struct States {
    in_input: Option<State>,
    /// `None` if the two folders are one.
    elsewhere: Option<Option<State>>,
}

impl States {
    fn read(target: &Target, output: &Path, report: &mut Report) -> Self {
        let mut read =
            |path: &Path| state::read(files::read(path, limits::DUMP_BYTES, None, report)?, report);
        let in_input = target.beside(state::FILE_NAME);
        let in_output = Some(output.join(state::FILE_NAME)).filter(|path| path.exists());
        let are_one =
            in_input.as_deref().map(files::identity) == in_output.as_deref().map(files::identity);
        Self {
            in_input: in_input.and_then(|path| read(&path)),
            elsewhere: (!are_one).then(|| in_output.and_then(|path| read(&path))),
        }
    }

    fn in_output(&self) -> Option<&State> {
        self.elsewhere.as_ref().unwrap_or(&self.in_input).as_ref()
    }

    /// The state whose infra ID holds.
    fn ruling(&self, report: &mut Report) -> Option<&State> {
        let drawn = [self.in_output(), self.in_input.as_ref()]
            .map(|it| it.filter(|it| it.infra_id.is_some()));
        if let [Some(output), Some(input)] = drawn
            && output.infra_id != input.infra_id
        {
            let message = "the input's folder and the output folder hold the states of two different installs";
            (report.add(
                Code::InstallerConflict,
                output.place,
                message,
                "write into another folder",
            ))
            .related(input.place, "the other state");
        }
        drawn.into_iter().flatten().next()
    }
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
            let help =
                "give the file itself, or name it as `installConfig` in a `capvgen.yaml` there";
            report.push_for_file(&folder, Problem::new(Code::UnreadableFile, message, help));
        }
    }
    None
}
