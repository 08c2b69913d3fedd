//! A JSON Schema, boiled down to what the walk over a tree needs.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::format::{Format, format_named};
use crate::diagnostic::Code;
use crate::model::Feature;

pub enum Shape {
    /// The key is known, and its value is not read.
    Opaque,
    Secret,
    Text(Option<Format>),
    Choice(Vec<String>),
    Integer {
        min: u64,
        max: u64,
    },
    Boolean,
    List {
        item: Box<Shape>,
        max: usize,
    },
    Object(Vec<Key>),
    /// A mapping whose keys the user chooses.
    Map(Box<Shape>),
    ListOrMap(Box<Shape>, Box<Shape>),
    Patch,
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub feature: Option<Feature>,
    /// The key decides no output of ours, and errors in its value take this code.
    pub installer_only: Option<Code>,
    pub deprecated: bool,
    pub is_sparse: bool,
    pub is_required: bool,
    /// The remedy if the key is missing. A required key without one reports the keys within it
    /// instead.
    pub remedy: Option<&'static str>,
}

/// The schema of each named type.
type Definitions = &'static Map<String, Value>;

impl Shape {
    /// Derives the shape of a type, to be kept in a static: its key names borrow from a schema that
    /// is leaked.
    ///
    /// Every run does this, and a type costs least if it is derived once and referred to.
    pub fn of<T: JsonSchema>() -> Self {
        let mut generator = SchemaGenerator::default();
        let root = Box::new(generator.subschema_for::<T>().to_value());
        Self::compile(Box::leak(root), Box::leak(Box::new(generator.take_definitions(false))))
    }

    fn compile(schema: &'static Value, definitions: Definitions) -> Self {
        let name = schema.get("$ref").and_then(|reference| reference.as_str()?.rsplit('/').next());
        let schema = name.and_then(|name| definitions.get(name)).unwrap_or(schema);
        let number = |keyword: &str| schema.get(keyword).and_then(Value::as_u64);
        let text = |keyword: &str| schema.get(keyword).and_then(Value::as_str);
        let nested = |schema: Option<&'static Value>| {
            Box::new(schema.map_or(Self::Opaque, |inner| Self::compile(inner, definitions)))
        };
        if let Some(options) = schema.get("anyOf") {
            return Self::ListOrMap(nested(options.get(0)), nested(options.get(1)));
        }
        match text("type") {
            Some("string") if schema.get("writeOnly").is_some() => Self::Secret,
            Some("string") if schema.get("enum").is_some() && text("x-format").is_none() => {
                Self::Choice(strings(schema, "enum").map(str::to_owned).collect())
            }
            Some("string") => Self::Text(text("x-format").and_then(format_named)),
            Some("integer") => Self::Integer {
                min: number("minimum").unwrap_or(0),
                max: number("maximum").unwrap_or(i64::MAX.unsigned_abs()),
            },
            Some("boolean") => Self::Boolean,
            Some("array") => Self::List {
                item: nested(schema.get("items")),
                max: number("maxItems").and_then(|max| max.try_into().ok()).unwrap_or(usize::MAX),
            },
            Some("object") if schema.get("x-patch").is_some() => Self::Patch,
            Some("object") if schema.get("properties").is_some() => {
                Self::Object(keys(schema, definitions))
            }
            Some("object") => Self::Map(nested(schema.get("additionalProperties"))),
            _ => Self::Opaque,
        }
    }

    /// The keys of a mapping, or of the mappings in a list.
    pub fn keys(&self) -> &[Key] {
        match self {
            Self::Object(keys) => keys,
            Self::List { item, .. } => item.keys(),
            _ => &[],
        }
    }

    /// Whether a value of this shape is one that excerpts may show.
    pub fn is_public(&self) -> bool {
        match self {
            Self::Text(_) | Self::Choice(_) | Self::Integer { .. } | Self::Boolean => true,
            Self::List { item, .. } => item.is_public(),
            _ => false,
        }
    }

    /// `None` if no key at any depth has this name; else whether all that do are public.
    pub fn lookup(&self, name: &str) -> Option<bool> {
        let answers = self.keys().iter().flat_map(|key| {
            let own = key.name.eq_ignore_ascii_case(name).then(|| key.shape.is_public());
            [own, key.shape.lookup(name)]
        });
        answers.flatten().reduce(|a, b| a && b)
    }
}

impl Key {
    /// Whether a machine's manifest can depend on this key's value.
    pub fn decides_a_machine(&self) -> bool {
        self.installer_only.is_none() && !matches!(self.shape, Shape::Opaque | Shape::Secret)
    }
}

/// The key that names each item of a list, if its items merge across layers. Any other list is
/// replaced.
pub fn naming_key_of(list: &str) -> Option<&'static str> {
    match list {
        "vcenters" => Some("server"),
        "failureDomains" | "compute" => Some("name"),
        _ => None,
    }
}

fn strings(schema: &'static Value, keyword: &str) -> impl Iterator<Item = &'static str> + use<> {
    let items = schema.get(keyword).and_then(Value::as_array);
    items.into_iter().flatten().filter_map(Value::as_str)
}

fn keys(schema: &'static Value, definitions: Definitions) -> Vec<Key> {
    let properties = schema.get("properties").and_then(Value::as_object);
    let typed = properties.into_iter().flatten().map(|(name, property)| {
        let gate = property.get("x-gate").and_then(Value::as_str);
        Key {
            name,
            shape: Shape::compile(property, definitions),
            feature: gate.and_then(|gate| Feature::every().find(|feature| feature.name() == gate)),
            installer_only: property
                .get("x-installer-only")
                .and_then(|code| Code::named(code.as_str()?).ok()),
            deprecated: property.get("deprecated").is_some(),
            is_sparse: property.get("x-sparse").is_some(),
            is_required: property.get("x-required").is_some(),
            remedy: property.get("x-required").and_then(Value::as_str),
        }
    });
    let opaque = schema.get("x-opaque").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let opaque = opaque.flat_map(|names| names.split('|')).map(|name| Key {
        name,
        shape: Shape::Opaque,
        feature: None,
        installer_only: None,
        deprecated: false,
        is_sparse: false,
        is_required: false,
        remedy: None,
    });
    typed.chain(opaque).collect()
}
