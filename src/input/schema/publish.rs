//! The JSON Schema that editors get: standard keywords only.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub fn json_schema<T: JsonSchema>() -> Value {
    let mut schema = super::shape::generator().into_root_schema_for::<T>();
    RecursiveTransform(standardise).transform(&mut schema);
    schema.to_value()
}

fn standardise(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let opaque = schema.remove("x-opaque");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let required = properties.iter().filter(|(_, it)| it.get("x-required").is_some());
        let required: Vec<String> = required.map(|(name, _)| name.clone()).collect();
        let names = opaque.iter().filter_map(Value::as_array).flatten();
        for name in names.filter_map(Value::as_str) {
            let known = json!({"description": "Known, and left alone by capvgen."});
            properties.insert(name.to_owned(), known);
        }
        schema.insert("additionalProperties".to_owned(), false.into());
        // serde requires every field, since the walk supplies the absent ones.
        schema.remove("required");
        schema.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
    }
    // A name such as `1234` is read as text, quoted or not; a secret may be left blank.
    if schema.get("type") == Some(&json!("string")) && !schema.contains_key("enum") {
        let types = match schema.contains_key("writeOnly") {
            true => json!(["string", "number", "null"]),
            false => json!(["string", "number"]),
        };
        schema.insert("type".to_owned(), types);
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    schema.retain(|keyword, _| !keyword.starts_with("x-") && keyword != "format");
}
