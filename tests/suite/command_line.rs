//! Inputs, usage, and the commands that print something fixed.

use std::process::Stdio;

use crate::common::*;

#[test]
fn a_file_a_folder_and_standard_input_give_the_recording() {
    let sandbox = Sandbox::new();
    sandbox.write("demo/install-config.yaml", config("static-ipv4"));
    let recording = read(repository("fixtures/reference/static-ipv4/4.19-4.20.yaml"));
    let flags = "--stdout --openshift 4.19.3 --infra-id demo-x7k2p --include machines,cluster --include machine-api,credentials";
    for input in ["demo", "demo/install-config.yaml", "-"] {
        let run = Run::of(
            sandbox.command(BINARY).args(["generate", input]).args(flags.split(' ')),
            &config("static-ipv4"),
        );
        assert_eq!(run.ok().stdout, recording);
    }
    assert_eq!(sandbox.tree(".").len(), 1);
}

#[test]
fn the_summary_says_where_and_whether_the_id_was_derived() {
    let sandbox = Sandbox::new();
    sandbox.write("demo/install-config.yaml", config("minimal"));
    sandbox
        .run("generate demo")
        .ok()
        .says("Wrote 8 files for OpenShift 4.22 to demo")
        .says("is derived");
    let given = sandbox.run("generate demo -o out --infra-id demo-x7k2p").ok();
    assert_eq!(given.stdout.lines().count(), 1);
    assert_eq!(sandbox.read("demo/install-config.yaml"), config("minimal"));
}

#[test]
fn wrong_usage_is_exit_2_and_unreadable_input_exit_3() {
    let sandbox = Sandbox::with_case("minimal");
    let wrong = [
        "",
        "generate --openshift 4.16",
        "generate --infra-id ../x",
        "generate --include nodes",
        "generate . . -o x",
        "generate . . --stdout",
        "validate . . --infra-id a",
        "diff . . --against x",
        "validate - -",
        "validate --allow duplicate-adress",
        "explain duplicate-adress",
        "export govc --pool infra",
    ];
    for arguments in wrong {
        sandbox.run(arguments).exits(2);
    }
    std::fs::File::create(sandbox.path("huge.json")).unwrap().set_len((256 << 20) + 1).unwrap();
    sandbox.run("verify --cluster huge.json").exits(3).says("limit of 256 MiB");
    sandbox.write("empty/note.txt", "");
    for arguments in [
        "generate missing",
        "generate empty",
        "plan --context missing",
        "clean missing",
        "diff --against missing",
    ] {
        sandbox.run(arguments).exits(3).says("unreadable-file");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("pool.yaml", "name: worker\nreplicas: 200\n");
    let mut command = sandbox.command(BINARY);
    command
        .args(["generate", "--stdout", "--machine-pool", "pool.yaml"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn there_is_colour_off_a_terminal_only_when_it_is_forced() {
    let sandbox = Sandbox::new();
    for arguments in [["validate", "."], ["generate", "--help"]] {
        let has_colour = |variables: &[&str]| {
            let mut command = sandbox.command(BINARY);
            command.args(arguments).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
            let run = Run::of(command.envs(variables.iter().map(|name| (name, "1"))), "");
            run.both().contains('\u{1b}')
        };
        assert!(!has_colour(&[]));
        assert!(has_colour(&["CLICOLOR_FORCE"]));
        assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn the_schemas_are_fresh() {
    let names =
        ["parent", "partial-config", "context", "install-config", "machine-pool", "project"];
    for name in names {
        assert_fresh(
            &format!("schemas/{name}.json"),
            &Sandbox::new().run(&format!("schema {name}")).ok().stdout,
        );
    }
    assert_eq!(entries(repository("schemas")).len(), names.len());
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).ok().says("machine-pool");
    }
    sandbox.run("man").ok().says(".TH capvgen 1");
    sandbox.run("man -o man1").ok();
    assert!(sandbox.read("man1/capvgen-export-govc.1").contains("ignition\\-dir"));
}

#[test]
fn every_property_of_a_schema_has_a_description_of_its_own() {
    fn visit(schema: &serde_json::Value) -> usize {
        let properties = schema["properties"].as_object().into_iter().flatten();
        let mut seen = std::collections::HashSet::new();
        let within = properties.map(|(name, property)| {
            let text = property["description"].as_str().unwrap_or_default();
            assert!(text.len() > 20 && seen.insert(text), "{name}: {text}");
            1 + visit(property) + visit(&property["items"])
        });
        within.chain(schema["anyOf"].as_array().into_iter().flatten().map(visit)).sum()
    }
    let count: usize =
        entries(repository("schemas")).iter().map(|it| visit(&yaml(&read(it)))).sum();
    assert!(count > 200, "{count}");
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_device_is_a_failure() {
    for command in
        ["--help", "-h", "--version", "help generate", "export dns --help", "man", "explain"]
    {
        let run = Sandbox::new().shell(&format!("capvgen {command} > /dev/full"));
        run.exits(4).says("cannot write to standard output");
    }
}
