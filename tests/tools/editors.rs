//! The schemas and completions, read by what reads them for users.

use std::collections::BTreeMap;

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
    let documents = Vec::from_iter(text.split("\n---\n").map(|document| {
        // An editor resolves merge keys before it checks a document.
        let mut value: serde_yaml::Value = serde_yaml::from_str(document).unwrap();
        value.apply_merge().unwrap();
        value
    }));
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
    let unnamed = edit(&config("sizing"), "baseDomain: example.com\n", "");
    assert!(errors("install-config", &unnamed).contains("'baseDomain' is a required property"));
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
#[ignore = "needs Python's jsonschema"]
fn the_schemas_accept_every_yaml_file_in_examples() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples", ".");
    let mut by_schema = BTreeMap::<&str, Vec<String>>::new();
    for (path, text) in sandbox.tree(".").into_iter().filter(|(path, _)| path.ends_with(".yaml")) {
        let name = match path.rsplit('/').next().unwrap() {
            "capvgen.yaml" => "project",
            "pools.yaml" => "machine-pool",
            "install-config.yaml" if !path.starts_with("fleet/") => "install-config",
            "install-config.yaml" | "config.yaml" => "partial-config",
            _ => "parent",
        };
        by_schema.entry(name).or_default().push(text);
    }
    assert_eq!(by_schema.len(), 5);
    for (name, texts) in by_schema {
        assert_eq!(errors(name, &texts.join("\n---\n")), "", "{name}");
    }
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn the_example_of_each_key_fits_that_key() {
    const CHECK: &str = "import json, sys, jsonschema
def check(schema):
    for example in schema.get('examples', []):
        jsonschema.Draft7Validator(schema).validate(example)
        print('fits')
    return schema
json.load(sys.stdin, object_hook=check)";
    let schemas = json!([schema("project"), schema("machine-pool")]).to_string();
    let run = Run::of(Sandbox::new().command("python").args(["-c", CHECK]), &schemas).ok();
    assert!(run.stdout.lines().count() > 100);
}

/// Every way to change one value of a document, or the case of one key.
fn variants(value: &Value) -> Vec<Value> {
    let mut all =
        vec![Value::Null, json!(""), json!(true), json!(7), json!("yes"), json!([]), json!({})];
    for (key, inner) in value.as_object().into_iter().flatten() {
        let with = |name: String, inner: Value| {
            let mut map = value.as_object().unwrap().clone();
            map.remove(key);
            map.insert(name, inner);
            Value::Object(map)
        };
        all.push(with(key.to_uppercase(), inner.clone()));
        all.extend(variants(inner).into_iter().map(|it| with(key.clone(), it)));
    }
    if let Some([first, rest @ ..]) = value.as_array().map(Vec::as_slice) {
        all.push(first.clone());
        all.extend(variants(first).into_iter().map(|it| [&[it], rest].concat().into()));
    }
    all
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn the_schemas_flag_nothing_that_capvgen_takes_without_comment() {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/explain", ".");
    for (name, file) in [
        ("install-config", "install-config.yaml"),
        ("machine-pool", "pools.yaml"),
        ("context", "context.yaml"),
        ("project", "capvgen.yaml"),
    ] {
        let original = read(sandbox.path(file));
        let mut taken = variants(&yaml(original.split("\n---\n").next().unwrap()));
        taken.retain(|variant| {
            sandbox.write(file, serde_yaml::to_string(variant).unwrap());
            sandbox.run("validate --strict").code == Some(0)
        });
        sandbox.write(file, original);
        assert!(taken.len() > 5, "{name}: {}", taken.len());
        let text = Vec::from_iter(taken.iter().map(Value::to_string)).join("\n---\n");
        assert_eq!(errors(name, &text), "", "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/crds"]
fn every_key_of_the_installers_own_schema_is_known() {
    fn compare(theirs: &Value, ours: &Value, path: &str) -> usize {
        if ours["items"].is_object() {
            return compare(&theirs["items"], &ours["items"], path);
        }
        let keys = theirs["properties"].as_object().into_iter().flatten();
        let each = keys.filter(|_| ours["properties"].is_object()).map(|(key, theirs)| {
            let patterns = ours["patternProperties"].as_object().unwrap();
            let either =
                |c: char| format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase());
            let pattern: String =
                key.chars().map(|c| if c.is_alphabetic() { either(c) } else { c.into() }).collect();
            let is_listed =
                patterns.keys().any(|it| it.split(['(', '|', ')']).any(|it| it == pattern));
            assert!(is_listed, "{path}.{key} is unknown");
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
