//! Writes `shapes.rs` from the schemas that schemars derives, and fails while that file is stale.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::SchemaGenerator;
use serde_json::{Map, Value};

use crate::diagnostic::Code;
use crate::input::config::Config;
use crate::input::pool::{HivePool, Pool};
use crate::input::project::{Project, context::Context};

const HEAD: &str = "\
//! The shape of each kind of file. `INSTA_UPDATE=always cargo test --lib` writes this from our types.
//!
//! Deriving the shapes at each start would take a sixth of a small cluster's run.

use super::format::{Written, check};
use super::shape::Shape::{self, *};
use super::shape::{Key, PLAIN};
use crate::diagnostic::Code;
use crate::model::*;
";

/// Turns schemas into Rust expressions. A named mapping becomes a constant, which others refer to.
struct Writer<'a> {
    definitions: &'a Map<String, Value>,
    constants: BTreeMap<String, String>,
}

impl Writer<'_> {
    fn shape(&mut self, schema: &Value) -> String {
        let Some((_, name)) = schema["$ref"].as_str().and_then(|path| path.rsplit_once('/')) else {
            return self.literal(schema);
        };
        let literal = self.literal(&self.definitions[name]);
        if !literal.starts_with("Object") {
            return literal;
        }
        self.constants.insert(constant_name(name), literal);
        constant_name(name)
    }

    fn literal(&mut self, schema: &Value) -> String {
        let has = |keyword: &str| schema.get(keyword).is_some();
        if let Some([list, map]) = schema["anyOf"].as_array().map(Vec::as_slice) {
            return format!("ListOrMap(&{}, &{})", self.shape(list), self.shape(map));
        }
        let bound = |keyword: &str, default: &str| {
            schema[keyword].as_u64().map_or(default.to_owned(), |bound| bound.to_string())
        };
        match (schema["type"].as_str(), schema["x-format"].as_str()) {
            (Some("string"), _) if has("writeOnly") => "Secret".to_owned(),
            (Some("string"), Some(format)) => format!("Text(Some(check::<{format}>))"),
            (Some("string"), None) if has("enum") => format!("Choice(&{})", schema["enum"]),
            (Some("string"), None) => "Text(None)".to_owned(),
            (Some("integer"), _) => {
                let (min, max) = (bound("minimum", "0"), bound("maximum", "i64::MAX as u64"));
                format!("Integer {{ min: {min}, max: {max} }}")
            }
            (Some("boolean"), _) => "Boolean".to_owned(),
            (Some("array"), _) => {
                let (item, max) = (self.shape(&schema["items"]), bound("maxItems", "usize::MAX"));
                format!("List {{ item: &{item}, max: {max} }}")
            }
            (Some("object"), _) if has("x-patch") => "Patch".to_owned(),
            (Some("object"), _) if has("properties") => {
                format!("Object(&[\n{}])", self.keys(schema))
            }
            (Some("object"), _) => format!("Map(&{})", self.shape(&schema["additionalProperties"])),
            _ => "Opaque".to_owned(),
        }
    }

    fn keys(&mut self, schema: &Value) -> String {
        let mut lines = String::new();
        for (name, property) in schema["properties"].as_object().unwrap() {
            let (shape, traits) = (self.shape(property), traits(property));
            writeln!(lines, "    Key {{ name: {name:?}, shape: {shape}, {traits}..PLAIN }},")
                .unwrap();
        }
        let opaque = schema["x-opaque"].as_object().into_iter().flat_map(Map::keys);
        for name in opaque.flat_map(|names| names.split('|')) {
            writeln!(lines, "    Key {{ name: {name:?}, ..PLAIN }},").unwrap();
        }
        lines
    }
}

/// The fields in which a key is not as `PLAIN`.
fn traits(property: &Value) -> String {
    let flag = |keyword, field| property.get(keyword).map(|_| format!("{field}: true, "));
    let text = |keyword: &str| property[keyword].as_str();
    let fields = [
        text("x-gate").map(|gate| format!("feature: Some(Feature::{gate}), ")),
        text("x-installer-only")
            .map(|code| format!("installer_only: Some(Code::{:?}), ", Code::named(code).unwrap())),
        flag("deprecated", "deprecated"),
        flag("x-sparse", "is_sparse"),
        flag("x-required", "is_required"),
        text("x-required").map(|remedy| format!("remedy: Some({remedy:?}), ")),
    ];
    fields.into_iter().flatten().collect()
}

fn constant_name(type_name: &str) -> String {
    let mut name = String::new();
    for (previous, letter) in " ".chars().chain(type_name.chars()).zip(type_name.chars()) {
        if previous.is_lowercase() && !letter.is_lowercase() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

#[test]
fn the_shapes_are_those_of_our_types() {
    let mut generator = SchemaGenerator::default();
    let files = [
        ("CONFIG_FILE", generator.subschema_for::<Config>()),
        ("POOL_FILE", generator.subschema_for::<Pool>()),
        ("HIVE_POOL_FILE", generator.subschema_for::<HivePool>()),
        ("PROJECT_FILE", generator.subschema_for::<Project>()),
        ("CONTEXT_FILE", generator.subschema_for::<Context>()),
    ];
    let mut writer = Writer { definitions: generator.definitions(), constants: BTreeMap::new() };
    let mut text = format!("{HEAD}\n");
    for (name, schema) in files {
        writeln!(text, "pub static {name}: Shape = {};", writer.shape(schema.as_value())).unwrap();
    }
    for (name, literal) in writer.constants {
        writeln!(text, "\nconst {name}: Shape = {literal};").unwrap();
    }

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/input/schema/shapes.rs");
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        std::fs::write(path, &text).unwrap();
    }
    let is_fresh = std::fs::read_to_string(path).unwrap() == text;
    assert!(is_fresh, "{path} is stale: run `INSTA_UPDATE=always cargo test --lib`");
}
