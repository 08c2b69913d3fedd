//! The reference page, which is made from the help texts and the schemas.

use serde_json::Value;

use crate::common::*;

const INTRODUCTION: &str = "# Reference

<!-- Generated from the help texts and the schemas by tests/suite/reference.rs. -->

Every [command](#commands) and [cluster option](#cluster-options), and every key of
[capvgen.yaml](#keys-of-capvgenyaml), [a machine pool](#keys-of-a-machine-pool),
[a Hive pool](#keys-of-a-hive-machinepool), [a vCenter context](#keys-of-a-vcenter-context) and
[the install-config](#keys-of-install-configyaml). For whole examples and their rules, see
[the commands](commands.md) and [the files](files.md).
";

fn schema(name: &str) -> Value {
    Sandbox::new().run(&format!("schema {name}")).ok().json()
}

/// Every key below `schema`, by its path, with its own schema.
fn keys<'a>(schema: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    if schema["items"].is_object() {
        return keys(&schema["items"], &format!("{path}[]"));
    }
    let mut all = Vec::new();
    for (name, key) in schema["properties"].as_object().into_iter().flatten() {
        let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        all.push((path.clone(), key));
        all.extend(keys(key, &path));
    }
    all
}

/// Keys that stand in several places are listed under the shortest path, and the others refer to it.
fn table(title: &str, schema: &Value) -> String {
    let mut text = format!("\n## Keys of {title}\n\n| Key | Meaning | Example |\n|---|---|---|\n");
    let keys = keys(schema, "");
    let mut repeated: Option<String> = None;
    for (path, key) in &keys {
        if repeated.as_ref().is_some_and(|parent| path.starts_with(parent)) {
            continue;
        }
        let mut meaning = key["description"].as_str().unwrap().to_owned();
        let choices = key["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let choices = Vec::from_iter(choices.filter(|choice| !choice.is_empty()));
        if choices.len() > 1 {
            meaning += &format!(" One of `{}`.", choices.join("`, `"));
        }
        let inner = &key["properties"];
        let alike =
            keys.iter().filter(|(_, other)| inner.is_object() && other["properties"] == *inner);
        let shortest = alike.map(|(path, _)| path).min_by_key(|path| path.len());
        if let Some(shortest) = shortest
            && shortest != path
        {
            meaning += &format!(" It has the same keys as `{shortest}`.");
            repeated = Some(format!("{path}."));
        }
        let example = key["examples"].get(0).map(|value| format!("`{value}`")).unwrap_or_default();
        text += &format!("| `{path}` | {} | {example} |\n", meaning.replace('|', "\\|"));
    }
    text
}

/// The help of every command. The options that most of them share are given once.
fn commands() -> String {
    let helps = help_texts("");
    let mut paragraphs = helps.iter().flat_map(|(_, help)| help.split("\n\n"));
    let shared = paragraphs.find(|text| text.starts_with("Cluster options:")).unwrap();
    let mut text = String::from("\n## Commands\n");
    for (command, help) in &helps {
        let help = help.replace(shared, "Cluster options: see the section of that name.");
        let title = format!("capvgen {command}");
        text += &format!("\n### {}\n\n```text\n{}\n```\n", title.trim(), help.trim_end());
    }
    text + &format!("\n## Cluster options\n\n```text\n{shared}\n```\n")
}

// The help names the program `capvgen.exe` on Windows.
#[cfg(unix)]
#[test]
fn the_reference_page_is_fresh() {
    let pools = schema("machine-pool");
    let page = [
        INTRODUCTION.to_owned(),
        commands(),
        table("capvgen.yaml", &schema("project")),
        table("a machine pool", &pools["anyOf"][0]),
        table("a Hive MachinePool", &pools["anyOf"][1]),
        table("a vCenter context", &schema("context")),
        table("install-config.yaml", &schema("install-config")),
    ];
    assert_fresh("docs/reference.md", &page.concat());
}

#[test]
fn every_key_of_a_project_and_a_pool_has_a_description_and_an_example() {
    for schema in [&schema("project"), &schema("machine-pool")["anyOf"][0]] {
        let keys = keys(schema, "");
        assert!(keys.len() > 20);
        // A key without a type is one that capvgen lets pass and does not read.
        for (path, key) in keys.iter().filter(|(_, key)| key.get("type").is_some()) {
            assert!(key["description"].is_string(), "{path} has no description");
            assert!(key["examples"].get(0).is_some(), "{path} has no example");
        }
    }
}
