//! Takes one input as far as the commands would, and returns all that they would show.
//!
//! `.ci/fuzz` compiles this file too.

use std::io;
use std::path::{Path, PathBuf};

use capvgen::workspace::{Choices, Files, FindingsForm, Found, Other, Workspace};
use capvgen::{Export, Tool};

const BASE: &[u8] =
    include_bytes!("../../../fixtures/reference/static-zones-pinned/install-config.yaml");

const AGENT_BASE: &[u8] = include_bytes!("../../../fixtures/agent/base/install-config.yaml");

/// Larger plans only slow the fuzzer down.
const MOST_RENDERED: usize = 40;

/// One folder, in which the first file of a name counts.
struct Folder<'a>(Vec<(&'a str, &'a [u8])>);

impl Files for Folder<'_> {
    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| self.identity(path) == Path::new(name));
        Ok(found.ok_or(io::ErrorKind::NotFound)?.1.to_vec())
    }

    fn find(&self, path: &Path) -> Found {
        self.read(path, 0).map_or(Found::Nothing, |_| Found::File)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path == Path::new(".")
    }

    fn walk(&self, _: &Path, _: usize) -> Vec<(PathBuf, io::Result<Found>)> {
        Vec::new()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.strip_prefix(".").unwrap_or(path).to_owned()
    }
}

pub fn read(reader: &str, data: &[u8]) -> String {
    let (name, options) = match reader {
        "config" => ("install-config.yaml", "infraID: demo-x7k2p"),
        "pools" => ("input", "machinePools: input\ninfraID: demo-x7k2p"),
        "context" => ("input", "context: input\ninfraID: demo-x7k2p"),
        "table" => ("input", "hostTable: input\ninstall: upi\ninfraID: demo-x7k2p"),
        "agent" => ("input", "install: agent\ninfraID: demo-x7k2p"),
        "project" => ("capvgen.yaml", ""),
        "lock" => (".capvgen.lock", ""),
        "state" => (".openshift_install_state.json", ""),
        _ => ("input", ""),
    };
    let project = format!("include: all\n{options}");
    let mut folder =
        Folder(vec![(name, data), ("capvgen.yaml", project.as_bytes()), ("base", BASE)]);
    let config = if reader == "agent" { AGENT_BASE } else { BASE };
    folder.0.extend((reader != "state").then_some(("install-config.yaml", config)));
    let mut choices = Choices::default();
    choices.review.with_steps = true;
    let workspace = Workspace::new(&folder, choices);
    let (here, saved) = ([PathBuf::from(".")], [PathBuf::from(name)]);

    let mut shown = String::new();
    let mut diagnostics = Vec::new();
    let mut cluster = workspace.cluster(&here[0]);
    if matches!(reader, "listing" | "state") {
        let server = serde_json::from_str("\"vcenter\"").ok();
        let (found, context) =
            workspace.import_context(&saved, server.as_ref()).unwrap_or_default();
        diagnostics.extend(found);
        shown.extend(context);
    } else if reader == "agent" {
        let (found, pools) = workspace.import_agent_config(&saved, &here[0]).unwrap_or_default();
        diagnostics.extend(found);
        shown.extend(pools.map(|pools| pools.text));
    } else if reader == "cluster" {
        shown += &workspace.review(&here, Other::Running(&saved), &|| {}).diff.to_markdown();
        let (found, project) = workspace.import(&saved);
        diagnostics.extend(found);
        shown.extend(
            project
                .into_iter()
                .flat_map(|it| it.files.into_iter().map(|file| file.1).chain(it.notes)),
        );
        shown.extend(
            workspace.verify(&mut cluster, &saved, Default::default()).map(|it| it.to_string()),
        );
    } else if cluster.overview().is_some_and(|it| it.machines.len() <= MOST_RENDERED) {
        let review = workspace.review(
            &here,
            if reader == "lock" { Other::Output } else { Other::Path(Path::new("base")) },
            &|| {},
        );
        shown += &review.diff.to_markdown();
        shown.extend(cluster.manifests().into_iter().flatten().map(|it| it.contents));
        for tool in
            [Tool::Ansible, Tool::Govc, Tool::PowerCli, Tool::Terraform, Tool::Kea, Tool::Dnsmasq]
        {
            shown.extend(cluster.export(&Export::new(tool).template("rhcos")));
        }
        // It holds the secrets by design, so it is made and not shown.
        cluster.export(&Export::new(Tool::Installer));
    }
    diagnostics.extend(cluster.diagnostics());
    shown.extend(diagnostics.iter().map(ToString::to_string));
    shown.extend(
        [FindingsForm::Github, FindingsForm::Sarif]
            .map(|form| form.write(&diagnostics, Path::new("/"))),
    );
    shown
}
