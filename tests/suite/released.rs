//! What earlier releases promised: their projects still open, and their interface is still there.

use std::collections::BTreeSet;

use capvgen::{
    ApiVersion, Diagnostic, InfraId, InvalidInput, Location, Manifest, Output, ParseError, Related,
    Release, Request, Set, Severity, WarningCode,
};
use serde_json::Value;

use crate::common::*;

const RELEASES: [&str; 3] =
    ["fixtures/released/0.1.0", "fixtures/released/0.2.0", "fixtures/released/0.3.0"];

/// The entries of one part of every release's interface.
fn interface(part: &str) -> Vec<(String, Value)> {
    let of_release = |release: &str| {
        let whole = yaml(&read(repository(&format!("{release}/interface.json"))));
        whole[part].as_object().unwrap().clone()
    };
    RELEASES.into_iter().flat_map(of_release).collect()
}

fn is_output(path: &str) -> bool {
    ["cluster-api/", "openshift/", "gitops/", ".capvgen.lock"]
        .iter()
        .any(|part| path.contains(part))
}

/// Codes that stored projects draw, and that their releases did not have.
const NEW_FINDINGS: [&str; 3] = ["invalid-proxy", "no-nameservers", "unmanaged-boot-image"];

fn projects() -> Vec<Sandbox> {
    let mut projects = Vec::new();
    for release in RELEASES {
        for path in entries(repository(&format!("{release}/projects"))) {
            let sandbox = Sandbox::new();
            sandbox
                .copy(&format!("{release}/projects/{}", path.file_name().unwrap().display()), ".");
            projects.push(sandbox);
        }
    }
    assert_eq!(projects.len(), 11);
    projects
}

#[test]
fn a_stored_project_shows_no_difference_and_generates_the_same_files() {
    for project in projects() {
        let manifests = || {
            let mut tree = project.tree(".");
            tree.retain(|path, _| !path.ends_with(".capvgen.lock"));
            tree
        };
        // The upgrade step for a strict project that draws a finding which its release did not know.
        let validated = project.run("validate");
        if validated.codes().iter().any(|code| NEW_FINDINGS.contains(code)) {
            let options = project.read("capvgen.yaml");
            project.write("capvgen.yaml", options.replace("strict: true", "strict: false"));
        }
        let stored = manifests();
        project.run("diff").ok().says("No changes");
        project.run("generate").ok();
        project.run("diff").ok();
        project.run("plan").ok();
        assert_eq!(manifests(), stored);
    }
}

#[test]
fn a_stored_project_is_cleaned_down_to_its_inputs() {
    for project in projects() {
        let mut inputs = project.tree(".");
        inputs.retain(|path, _| !is_output(path));
        project.run("clean").ok();
        assert_eq!(project.tree("."), inputs);
    }
}

#[test]
fn every_command_flag_and_listed_value_is_still_there() {
    let sandbox = Sandbox::new();
    for (command, words) in interface("flags") {
        let help = sandbox.run(&format!("{command} --help")).ok().stdout;
        let offered = BTreeSet::from_iter(help.split([' ', ',', '\n', ']', ':']));
        for word in words.as_array().unwrap() {
            assert!(offered.contains(word.as_str().unwrap()), "`{command}` has lost {word}");
        }
    }
}

#[test]
fn every_code_can_still_be_named_in_allow() {
    for (code, _) in interface("codes") {
        assert!(code.parse::<WarningCode>().is_ok(), "{code}");
    }
}

/// Each leaf as its path and type, with `*` for an index or a machine's name.
fn leaves(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(map) => {
            return map.iter().for_each(|(key, value)| {
                let step = if path == "/machines" { "*" } else { key };
                leaves(value, &format!("{path}/{step}"), found);
            });
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| leaves(item, &format!("{path}/*"), found));
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    found.insert(format!("{path} {kind}"));
}

#[test]
fn every_json_field_keeps_its_name_and_type_and_every_command_its_exit_code() {
    for (command, promised) in interface("json") {
        let mut binary = std::process::Command::new(BINARY);
        binary.current_dir(repository("fixtures")).args(command.split(' '));
        // This is the upgrade step for these projects, which are strict.
        if command.contains("projects/every-option") || command.contains("projects/running") {
            binary.args(["--allow", "no-nameservers", "--allow", "unmanaged-boot-image"]);
        }
        let run = Run::of(&mut binary, "");
        let mut today = BTreeSet::new();
        leaves(&run.exits(promised["exit"].as_i64().unwrap() as i32).json(), "", &mut today);
        for field in promised["fields"].as_array().unwrap() {
            assert!(today.contains(field.as_str().unwrap()), "`{command}` has lost {field}");
        }
    }
}

#[test]
fn a_program_written_against_the_library_still_compiles_and_runs() {
    fn shareable<T: Clone + std::fmt::Debug + Send + Sync + std::panic::UnwindSafe>(it: T) -> T {
        it
    }
    let refused: ParseError = "duplicate-adress".parse::<WarningCode>().unwrap_err();
    assert!(!shareable(refused).to_string().is_empty());
    let request = Request::new("config", config("minimal"))
        .machine_pool("pool", "name: infra\nplatform: {vsphere: {memoryMB: 4096}}")
        .context("context", "vcenters: [server: vcenter-a.example.com]")
        .release(Release::all().next().unwrap())
        .infra_id("demo-x7k2p".parse::<InfraId>().unwrap())
        .include([Set::Machines, Set::Workers, Set::Cluster, Set::MachineApi, Set::Credentials])
        .api_version(ApiVersion::V1Beta2)
        .strict(true);
    let InvalidInput { diagnostics, .. } = shareable(request.generate().unwrap_err());
    assert_eq!(diagnostics, request.validate());
    let Diagnostic { severity, code, message, help, location, related, .. } = &diagnostics[0];
    let Location { file, line, column, path, .. } = location;
    assert_eq!((*severity, *code, file.as_str()), (Severity::Error, "undersized", "pool"));
    assert_eq!((*line, *column, path.as_str()), (2_u32, 32_u32, "platform.vsphere.memoryMB"));
    assert!(!message.is_empty() && !help.is_empty() && related == &Vec::<Related>::new());

    let request = shareable(request.allow("undersized".parse().unwrap()));
    let Output { manifests, infra_id, warnings, .. } = shareable(request.generate().unwrap());
    let Manifest { path, set, contents, .. } = &manifests[0];
    assert_eq!((path.as_str(), *set), ("cluster-api/000_capi-namespace.yaml", Set::Cluster));
    assert!(contents.starts_with("apiVersion") && warnings.is_empty());
    assert_eq!((infra_id.as_str(), Release::default().to_string()), ("demo-x7k2p", "4.22".into()));
    assert_eq!("machine-api".parse::<Set>().unwrap().to_string(), "machine-api");
    assert_eq!("v1beta1".parse::<ApiVersion>().unwrap(), ApiVersion::default());
}
