//! Entry points for the targets in `.ci/fuzz`, one for each reader. Built only with `--cfg fuzzing`.
//!
//! Each takes its input as far as a command would, and returns all that the command would show.

use std::path::Path;

use crate::diagnostic::{Policy, Report, SourceId, github, sarif};
use crate::export::{self, Choices, Tool};
use crate::input::import::Context;
use crate::input::{self, ConfigSource, Files, listing, objects, project, state};
use crate::options::{Options, Set};
use crate::{diff, limits, pipeline, render, store, verify};

const BASE: &[u8] = include_bytes!("../fixtures/reference/static-zones-pinned/install-config.yaml");

/// Larger plans only slow the fuzzer down.
const MOST_RENDERED: usize = 40;

/// Runs the reader with this name.
pub fn read(reader: &str, data: &[u8]) -> String {
    let mut report = Report::default();
    let base =
        input::decode("base", BASE, limits::CONFIG_BYTES, &mut report).map(ConfigSource::File);
    let source = input::decode("input", data, limits::CONFIG_BYTES, &mut report);
    let mut shown = source.and_then(|it| run(reader, it, base, &mut report)).unwrap_or_default();
    let diagnostics = report.diagnostics(&Policy::default());
    shown.extend(diagnostics.iter().map(|it| format!("{it}{}", github::command(it))));
    shown + &sarif::log(&diagnostics).to_string()
}

fn run(
    reader: &str,
    source: SourceId,
    base: Option<ConfigSource>,
    report: &mut Report,
) -> Option<String> {
    let mut files = Files { config: base, ..Files::default() };
    let mut context = Context::default();
    match reader {
        "config" => files.config = Some(ConfigSource::File(source)),
        "pools" => files.pools.push(source),
        "context" => files.context = Some(source),
        "project" => return project::read(source, report).map(|_| String::new()),
        "lock" => {
            let lock = store::Lock::parse(&report.sources.text(source), Path::new("lock"));
            return Some(lock.map_or_else(|error| error.to_string(), |lock| lock.to_text()));
        }
        "listing" => {
            context.add_listing("vcenter", &listing::read(source, report)?);
            return Some(context.to_yaml());
        }
        "state" => {
            let state = state::read(source, report)?;
            context.add_state(state.vcenters);
            files.config = state.config;
        }
        _ => {}
    }
    let sets = [Set::Machines, Set::Workers, Set::Cluster, Set::MachineApi].into();
    let plan = pipeline::run(&files, &Options { sets, ..Options::default() }, report)?;
    if reader == "cluster" {
        let objects = objects::read(source, report)?;
        let verdict = verify::run(&plan, &objects, jiff::Timestamp::UNIX_EPOCH).ok();
        let (old, new) = objects.split_at(objects.len() / 2);
        let changes = diff::compare(old.to_vec(), new.to_vec());
        let comparison = diff::Comparison { input: String::new(), changes, infra_id: None };
        return Some(diff::markdown::report(&[comparison], 0) + &verify::human::report(&verdict?));
    }
    plan.machines().nth(MOST_RENDERED).is_none().then_some(())?;
    let mut shown: String =
        render::manifests(&plan).into_iter().map(|it| it.render().contents).collect();
    let choices = Choices { pools: &[], template: None, ignition_dir: "." };
    let tools = [Tool::Terraform, Tool::Ansible, Tool::Govc, Tool::PowerCli];
    shown.extend(tools.map(|tool| export::for_tool(tool, &plan, &choices, report)));
    // It holds the secrets by design, so it is made and not returned.
    export::install_config::merge(
        &plan,
        input::install_config::as_json(files.config?, report)?,
        report,
    );
    Some(shown + &context.to_yaml())
}
