//! Findings as a SARIF 2.1.0 log, for code scanning.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{Diagnostic, Location, explain};

pub fn log(diagnostics: &[Diagnostic]) -> Value {
    let codes: IndexSet<&str> = diagnostics.iter().map(|it| it.code).collect();
    let results: Vec<Value> =
        diagnostics.iter().map(|it| result(it, codes.get_index_of(it.code))).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(|code| rule(code)).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn rule(code: &str) -> Value {
    let Some(explanation) = explain::find(code) else {
        return json!({"id": code});
    };
    json!({
        "id": code,
        "shortDescription": {"text": explanation.summary},
        "fullDescription": {"text": explanation.why},
        "help": {"text": explanation.to_string(), "markdown": explanation.to_string()},
    })
}

fn result(diagnostic: &Diagnostic, rule_index: Option<usize>) -> Value {
    let related: Vec<Value> = diagnostic
        .related
        .iter()
        .zip(1..)
        .map(|(related, id): (_, u32)| {
            json!({
                "id": id,
                "message": message(&related.message),
                "physicalLocation": physical(&related.location),
            })
        })
        .collect();
    let path = Some(&diagnostic.location.path).filter(|path| !path.is_empty());
    let logical: Vec<Value> = Vec::from_iter(path.map(|path| json!({"fullyQualifiedName": path})));
    json!({
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": message(&format!("{}\nhelp: {}", diagnostic.message, diagnostic.help)),
        "locations": [{
            "physicalLocation": physical(&diagnostic.location),
            "logicalLocations": logical,
        }],
        "relatedLocations": related,
    })
}

/// SARIF reads `{0}` as an argument and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn physical(location: &Location) -> Value {
    json!({
        "artifactLocation": {"uri": uri(&location.file)},
        "region": {"startLine": location.line, "startColumn": location.column},
    })
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        b'\\' if cfg!(windows) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    file.bytes().map(encode).collect()
}
