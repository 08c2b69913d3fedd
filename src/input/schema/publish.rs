//! The JSON Schema that editors get. It has standard keywords only, and flags nothing that the
//! walk takes without comment.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::shape::naming_key_of;

/// This matches the words that YAML 1.1 takes for booleans, and an editor for text.
const OLD_BOOLEANS: &str = "^([yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)$";

type Keywords = Map<String, Value>;

pub fn json_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    RecursiveTransform(standardise).transform(&mut schema);
    schema.to_value()
}

/// The schema of one layer of a `T`, which need not have what another layer may give.
pub fn partial_json_schema<T: JsonSchema>() -> Value {
    let mut schema = json_schema::<T>();
    make_partial(&mut schema, None);
    schema
}

/// An item of a list that merges needs only its `naming_key`. Other lists are replaced, so their
/// items stay whole.
fn make_partial(schema: &mut Value, naming_key: Option<&str>) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(key) = naming_key {
        let names =
            schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
        let condition = json!({"propertyNames": {"enum": Vec::from_iter(names)}});
        schema.insert("if".to_owned(), condition);
        schema.insert("then".to_owned(), json!({"required": [key]}));
    } else {
        schema.retain(|keyword, _| keyword != "if" && keyword != "then");
        allow_blank(schema);
    }
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        make_partial(property, None);
        if let Some((key, items)) = naming_key_of(name).zip(property.get_mut("items")) {
            make_partial(items, Some(key));
        }
    }
}

fn standardise(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    if let Some(Value::Object(properties)) = schema.remove("properties") {
        mapping(schema, properties);
    } else if let Some(Value::Object(value)) = schema.get_mut("additionalProperties") {
        allow_blank(value);
    }
    if has_type(schema, "string") && !schema.contains_key("enum") && !schema.contains_key("pattern")
    {
        // A name such as `1234` is read as text, quoted or not.
        allow(schema, "number");
        allow(schema, "boolean");
    } else if has_type(schema, "boolean") {
        allow(schema, "string");
        schema.insert("pattern".to_owned(), OLD_BOOLEANS.into());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    schema.retain(|keyword, _| !keyword.starts_with("x-") && keyword != "format");
}

fn mapping(schema: &mut Keywords, mut properties: Keywords) {
    let mut required = Vec::new();
    for (name, property) in properties.iter_mut().filter_map(|(k, v)| Some((k, v.as_object_mut()?)))
    {
        match property.contains_key("x-required") {
            true => required.push(name.clone()),
            false => allow_blank(property),
        }
        if schema.contains_key("x-lone-items") && has_type(property, "array") {
            allow(property, "string");
        }
    }
    let mut patterns = Map::new();
    let opaque = schema.get("x-opaque").and_then(Value::as_object);
    for (names, description) in opaque.into_iter().flatten() {
        let described = json!({"description": description});
        match names.contains('|') {
            true => patterns.insert(any_case(names), described),
            false => properties.insert(names.clone(), described),
        };
    }
    // The installer reads a key in any letter case. An editor checks only the usual spelling.
    let names = Vec::from_iter(properties.keys().map(String::as_str));
    // A few at a time: some tools read a schema as YAML, whose keys end at 1,024 characters.
    patterns.extend(names.chunks(6).map(|names| (any_case(&names.join("|")), true.into())));
    // serde requires every field, since the walk supplies the absent ones.
    schema.remove("required");
    if required.is_empty() {
        allow_blank(schema);
    } else {
        schema.insert("if".to_owned(), json!({"propertyNames": {"enum": names}}));
        schema.insert("then".to_owned(), json!({"required": required}));
    }
    schema.insert("properties".to_owned(), properties.into());
    schema.insert("patternProperties".to_owned(), patterns.into());
    schema.insert("additionalProperties".to_owned(), false.into());
}

/// JSON Schema's patterns have no flag for it.
fn any_case(names: &str) -> String {
    let either = |c: char| match c.is_ascii_alphabetic() {
        true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        false => c.to_string(),
    };
    format!("^({})$", names.chars().map(either).collect::<String>())
}

fn allow_blank(schema: &mut Keywords) {
    allow(schema, "null");
    if let Some(Value::Array(choices)) = schema.get_mut("enum")
        && !choices.contains(&Value::Null)
    {
        choices.extend([json!(""), Value::Null]);
    }
    let forms = schema.get_mut("anyOf").and_then(Value::as_array_mut);
    forms.into_iter().flatten().filter_map(Value::as_object_mut).for_each(allow_blank);
}

fn types(schema: &Keywords) -> Vec<Value> {
    match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        one => one.into_iter().cloned().collect(),
    }
}

fn has_type(schema: &Keywords, name: &str) -> bool {
    types(schema).first().is_some_and(|first| first == name)
}

fn allow(schema: &mut Keywords, name: &str) {
    let mut types = types(schema);
    if !types.is_empty() && !types.contains(&name.into()) {
        types.push(name.into());
        schema.insert("type".to_owned(), types.into());
    }
}
