//! The schemas and completions, read by what reads them for users.

use serde_json::{Value, json};

use crate::common::*;
use crate::shared;

const VALIDATE: &str = "import json, sys, jsonschema
schema, documents = json.load(sys.stdin)
jsonschema.Draft7Validator.check_schema(schema)
print(json.dumps([[e.message for e in jsonschema.Draft7Validator(schema).iter_errors(d)] for d in documents]))";

fn schema(name: &str) -> Value {
    yaml(&read(repository(&format!("schemas/{name}.json"))))
}

fn errors(name: &str, text: &str) -> String {
    let documents = Vec::from_iter(text.split("\n---\n").map(yaml));
    let input = json!([schema(name), documents]).to_string();
    let run = Run::of(Sandbox::new().command("python").args(["-c", VALIDATE]), &input).ok();
    run.stdout.replace(['[', ']', ',', '\n'], "").trim().to_owned()
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn the_schemas_accept_valid_files_and_refuse_a_misspelt_key() {
    assert_eq!(
        errors(
            "install-config",
            &Vec::from_iter(cases().into_iter().map(|it| it.config)).join("\n---\n")
        ),
        ""
    );
    assert!(
        errors("install-config", &edit(&config("sizing"), "memoryMB", "memoryMiB"))
            .contains("memoryMiB")
    );
    for (name, file) in
        [("machine-pool", "pools.yaml"), ("context", "context.yaml"), ("project", "capvgen.yaml")]
    {
        let example = blocks("docs/files.md")
            .into_iter()
            .find(|block| block.title() == Some(file))
            .unwrap()
            .text;
        assert_eq!(errors(name, &example), "");
        assert_ne!(errors(name, &format!("{example}colour: red\n")), "");
    }
}

#[test]
#[ignore = "needs ../shared/crds"]
fn every_key_of_the_installers_own_schema_is_known() {
    fn compare(theirs: &Value, ours: &Value, path: &str) -> usize {
        if ours["type"] == "array" {
            return compare(&theirs["items"], &ours["items"], path);
        }
        let keys = theirs["properties"].as_object().into_iter().flatten();
        let each = keys.filter(|_| ours["properties"].is_object()).map(|(key, theirs)| {
            assert!(ours["properties"][key].is_object(), "{path}.{key} is unknown");
            1 + compare(theirs, &ours["properties"][key], &format!("{path}.{key}"))
        });
        each.sum()
    }
    let crd = yaml(&read(shared("crds/install-config.yaml")));
    let theirs = crd.pointer("/spec/versions/0/schema/openAPIV3Schema").unwrap_or(&crd);
    assert!(compare(theirs, &schema("install-config"), "") > 130);
}

#[test]
#[ignore = "needs bash, zsh, fish and pwsh"]
fn each_shell_loads_its_completions() {
    let sandbox = Sandbox::new();
    let bash = "eval \"$(capvgen completions bash)\"; COMP_WORDS=(capvgen gen); COMP_CWORD=1; _capvgen capvgen gen capvgen; echo \"${COMPREPLY[@]}\"";
    let scripts = [
        ("bash", bash),
        (
            "zsh",
            "autoload compinit; compinit -D -u; eval \"$(capvgen completions zsh)\"; functions _capvgen",
        ),
        ("fish", "capvgen completions fish | source; complete --do-complete 'capvgen gen'"),
        (
            "pwsh",
            "capvgen completions powershell | Out-String | Invoke-Expression; (TabExpansion2 'capvgen gen' 11).CompletionMatches.CompletionText",
        ),
    ];
    for (shell, script) in scripts {
        Run::of(sandbox.offline(shell).args(["-c", script]), "").ok().says("generate");
    }
}
