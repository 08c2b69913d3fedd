//! The way back from an `agent-config.yaml` to a pool file.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use super::import::NewPools;
use crate::diagnostic::{Code, Diagnostic, Policy, Report, Severity, SourceId};
use crate::import::agent_pools;
use crate::input::saved::agent_config;
use crate::model::Install;
use crate::workspace::load::target::Target;
use crate::workspace::memory::Overlay;
use crate::workspace::{Choices, Files, LoadedCluster, Workspace, files};
use crate::yaml::limits::CONFIG_BYTES;

impl Workspace<'_> {
    /// Returns `None` if no file is an `agent-config.yaml`. Otherwise it returns the findings, and
    /// unless they have an error, the pools of the cluster `input` that have the file's hosts.
    pub fn import_agent_config(
        &self,
        paths: &[PathBuf],
        input: &Path,
    ) -> Option<(Vec<Diagnostic>, Option<NewPools>)> {
        // A stream can be read only once, and is left to the reader of MachineSets.
        let mut regular = paths.iter().filter(|path| !self.files.is_stream(path));
        let (source, mut report) = regular.find_map(|path| {
            let mut report = Report::default();
            let source = files::read(self.files, path, CONFIG_BYTES, None, &mut report)?;
            agent_config::is_agent_config(source, &mut report).then_some((source, report))
        })?;
        let pools = if paths.len() == 1 {
            self.pools_of_hosts(source, input, &mut report)
        } else {
            let (place, message) = (report.sources.whole(source), "this is an `agent-config.yaml`");
            report.add(Code::CannotImport, place, message, "import it by itself");
            None
        };
        Some((report.diagnostics(&Policy::default()), pools))
    }

    fn pools_of_hosts(
        &self,
        source: SourceId,
        input: &Path,
        report: &mut Report,
    ) -> Option<NewPools> {
        let config = agent_config::read(source, report)?;
        if report.has_errors(&Policy::default()) {
            return None;
        } else if config.hosts.is_empty() {
            let place = report.sources.whole(source);
            let help = "it needs no pool: put its other keys under `agentConfig` in `capvgen.yaml`";
            report.add(Code::CannotImport, place, "this file lists no hosts", help);
            return None;
        }
        let stated = self.load(&Target::of(self.files, input), |_| {}).options.install();
        let rendezvous_ip = config.rendezvous_ip;
        let project = self.for_the_agent(self.files, input, None, None);
        let Some(plan) = project.whole_draft() else {
            report.include(errors(&project));
            return None;
        };
        let pools = agent_pools(config, plan, stated, report);

        // The pools are checked as `validate` would, which finds what the installer lets pass.
        let path = Path::new("<new pools>");
        let files = Overlay { below: self.files, path, text: pools.filled_in() };
        let faults = errors(&self.for_the_agent(&files, input, Some(path), rendezvous_ip));
        if !faults.is_empty() {
            report.include(faults);
            return None;
        }
        let mut notes = Vec::new();
        if files.text != pools.file {
            notes.push(
                "Fill in the placeholders: the file does not name each adapter's port group."
                    .to_owned(),
            );
        }
        if !pools.project_keys.is_empty() {
            notes.push("Add this to capvgen.yaml:".to_owned());
            notes.extend(pools.project_keys.lines().map(|line| format!("  {line}")));
        }
        Some(NewPools { text: pools.file, notes })
    }

    /// The cluster as the agent installer would install it, with no pool file of its own but this.
    fn for_the_agent(
        &self,
        files: &dyn Files,
        input: &Path,
        pools: Option<&Path>,
        rendezvous_ip: Option<IpAddr>,
    ) -> LoadedCluster {
        let choices = Choices { install: Some(Install::Agent), ..self.choices.clone() };
        Workspace::new(files, choices).load(&Target::of(files, input), |settings| {
            settings.pools = Vec::from_iter(pools.map(|path| (path.to_owned(), None)));
            // A context does not list the made-up port groups.
            settings.context = None;
            settings.host_table = None;
            settings.agent_config.rendezvous_ip = rendezvous_ip.map(|address| (address, None));
        })
    }
}

fn errors(cluster: &LoadedCluster) -> Vec<Diagnostic> {
    let findings = cluster.diagnostics().into_iter();
    findings.filter(|finding| finding.severity == Severity::Error).collect()
}
