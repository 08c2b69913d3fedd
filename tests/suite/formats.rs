//! The forms of `validate` that programs read.

use serde_json::json;
use serde_sarif::sarif::{ResultLevel, Sarif};

use crate::common::*;

fn sandbox(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/mistakes/address-used-twice.yaml", name);
    sandbox
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let run = sandbox("install-config.yaml").run("validate --format json").exits(3);
    let place = |host: u8| format!("platform.vsphere.hosts[{host}].networkDevice.ipAddrs[0]");
    let expected = json!({"diagnostics": [{
        "severity": "error", "code": "duplicate-address",
        "message": "192.168.10.21 is already a host's address",
        "help": "give this host an address that nothing else has",
        "file": "install-config.yaml", "line": 62, "column": 11, "endLine": 62, "endColumn": 27, "path": place(3),
        "related": [{"message": place(1), "file": "install-config.yaml", "line": 48, "column": 11, "endLine": 48, "endColumn": 27, "path": place(1)}],
    }]});
    assert_eq!((run.json(), run.stderr.as_str()), (expected, ""));
    assert_eq!(
        Sandbox::with_case("minimal").run("validate --format json").ok().json(),
        json!({"diagnostics": []})
    );
}

#[test]
fn sarif_fits_the_typed_model_of_2_1_0_with_no_field_left_over() {
    let run = sandbox("é#1.yaml").run("validate é#1.yaml missing.yaml --format sarif").exits(3);
    let log: Sarif = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(serde_json::to_value(&log).unwrap(), run.json());
    let result = &log.runs[0].results.as_ref().unwrap()[0];
    assert_eq!(result.level, Some(ResultLevel::Error));
    let place = result.locations.as_ref().unwrap()[0].physical_location.as_ref().unwrap();
    assert_eq!(place.artifact_location.as_ref().unwrap().uri.as_deref(), Some("%C3%A9%231.yaml"));
    let region = place.region.as_ref().unwrap();
    assert_eq!(
        (region.start_line, region.end_line, region.end_column),
        (Some(62), Some(62), Some(27))
    );
    assert_eq!(log.runs[0].tool.driver.rules.as_ref().unwrap()[0].id, "duplicate-address");
}

#[cfg(unix)]
#[test]
fn github_commands_are_escaped() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a,b:c%\n.yaml", edit(&config("minimal"), "name: demo", "name: \"50%\\n::stop,\""));
    let run = Run::of(
        sandbox.command(BINARY).args(["validate", "./a,b:c%\n.yaml", "--format=github"]),
        "",
    )
    .exits(3);
    assert_eq!(
        run.stdout,
        "::error file=a%2Cb%3Ac%25%0A.yaml,line=4,col=9,endLine=4,endColumn=23,title=invalid-name::`50%25\\n::stop,` is not a valid \
         cluster name%0Afield: metadata.name%0Ahelp: use up to 54 lower-case letters, digits and inner hyphens, and no dot\n"
    );
}

#[test]
fn every_command_reports_the_same_findings_the_same_way() {
    let sandbox = sandbox("install-config.yaml");
    let finding = |command: &str| {
        let run = sandbox.run(command).exits(3);
        assert_eq!(run.stdout, "", "{command}");
        run.stderr.split("\n\n").next().unwrap().to_owned()
    };
    for command in
        ["generate", "plan", "diff", "export govc", "export install-config", "verify --cluster x"]
    {
        assert_eq!(finding(command), finding("validate"), "{command}");
    }
    assert_eq!(sandbox.tree(".").len(), 1, "nothing is written");
}

#[test]
fn a_fix_is_in_json_and_sarif_and_keeps_the_quotes() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.edit("install-config.yaml", "name: demo", "name: 'Demo' # é");
    let edit =
        json!({"line": 4, "column": 9, "endLine": 4, "endColumn": 15, "replacement": "'demo'"});
    assert_eq!(
        sandbox.run("validate --format json").json()["diagnostics"][0]["fix"],
        json!([edit])
    );
    let run = sandbox.run("validate --format sarif");
    let log: Sarif = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(serde_json::to_value(&log).unwrap(), run.json());
    assert_eq!(
        run.json()["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"],
        json!([{"deletedRegion": {"startLine": 4, "startColumn": 9, "endLine": 4, "endColumn": 15}, "insertedContent": {"text": "'demo'"}}])
    );
}
