//! A JSON Schema, boiled down to what the walk over a tree needs.

use super::format::Format;
use crate::diagnostic::Code;
use crate::model::Feature;

pub enum Shape {
    /// The key is known, and its value is not read.
    Opaque,
    Secret,
    Text(Option<Format>),
    Choice(&'static [&'static str]),
    Integer {
        min: u64,
        max: u64,
    },
    Boolean,
    List {
        item: &'static Shape,
        max: usize,
    },
    Object(&'static [Key]),
    /// A mapping whose keys the user chooses.
    Map(&'static Shape),
    ListOrMap(&'static Shape, &'static Shape),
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

/// A key of which nothing but its name is known.
pub const PLAIN: Key = Key {
    name: "",
    shape: Shape::Opaque,
    feature: None,
    installer_only: None,
    deprecated: false,
    is_sparse: false,
    is_required: false,
    remedy: None,
};

impl Shape {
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
