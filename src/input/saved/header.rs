//! The fields that say what a Kubernetes object is.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::model::{InfraId, Kind, names};

/// A manifest may have been edited by hand, so a field of the wrong type is read as absent.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Header {
    #[serde(deserialize_with = "or_default")]
    pub api_version: String,
    #[serde(deserialize_with = "or_default")]
    pub kind: String,
    #[serde(deserialize_with = "or_default")]
    pub metadata: Metadata,
    #[serde(deserialize_with = "or_default")]
    pub spec: References,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    #[serde(deserialize_with = "or_default")]
    pub namespace: String,
    #[serde(deserialize_with = "or_default")]
    labels: BTreeMap<String, Text>,
    #[serde(deserialize_with = "or_default")]
    pub annotations: BTreeMap<String, IgnoredAny>,
    #[serde(deserialize_with = "or_default")]
    pub owner_references: Vec<Reference>,
    pub deletion_timestamp: Text,
}

/// The fields of a `spec` that say what the object belongs to.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct References {
    pub cluster_name: Text,
    #[serde(deserialize_with = "or_default")]
    pub scale_target_ref: Reference,
    #[serde(deserialize_with = "or_default")]
    pub template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: String,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Template {
    pub metadata: Metadata,
}

/// Any scalar, as text. YAML that has lost its quotes gives a number or a boolean for some.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Value")]
pub struct Text(pub String);

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        Self(match value {
            Value::String(text) => text,
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            Value::Null | Value::Array(_) | Value::Object(_) => String::new(),
        })
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// This is sound only for a `Value`, which a failed read does not leave half consumed.
fn or_default<'a, D: Deserializer<'a>, T: Deserialize<'a> + Default>(
    json: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(json).unwrap_or_default())
}

impl Metadata {
    pub fn labels(&self) -> BTreeMap<String, String> {
        self.labels.iter().map(|(key, value)| (key.clone(), value.0.clone())).collect()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(Text::deref)
    }
}

impl Header {
    pub fn of(object: &Value) -> Self {
        Self::deserialize(object).unwrap_or_default()
    }

    /// The kind, if it is one that capvgen writes.
    pub fn kind(&self) -> Option<Kind> {
        Kind::parse(&self.api_version, &self.kind)
    }

    /// The infra ID that one of our objects was made with, if it tells.
    pub fn infra_id(&self) -> Option<InfraId> {
        let name = &self.metadata.name;
        match self.kind()? {
            Kind::ClusterApiMachine => names::infra_id_of_cluster(&self.spec.cluster_name),
            Kind::Cluster => names::infra_id_of_cluster(name),
            Kind::VSphereMachine => names::infra_id_of_machine(name, names::BOOTSTRAP),
            _ => self.metadata.label(names::CLUSTER_LABEL)?.parse().ok(),
        }
    }
}
