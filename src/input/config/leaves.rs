//! Lists every value of a config with its path, for the comparison of two configs.

use super::read::{ConfigSource, Tree, convert, tree};
use crate::diagnostic::{FieldPath, Report, Step};
use crate::input::layers::LayerFile;
use crate::input::schema::Shape;
use crate::input::schema::shapes::CONFIG_FILE;
use crate::model;
use crate::yaml::{Node, Value};

/// One value of a config.
pub struct Leaf {
    pub path: FieldPath,
    pub value: serde_json::Value,
    pub exposure: Exposure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    Public,
    /// A key, a certificate or an unknown value may be said to differ, but is not shown.
    Hidden,
    /// The value is a login.
    Secret,
}

/// These values say no more than leaving the key out.
const DEFAULTS: [(&str, &str); 10] = [
    ("clusterNetworkMTU", "0"),
    ("dnsRecordsType", "Internal"),
    ("architecture", "amd64"),
    ("hyperthreading", "Enabled"),
    ("publish", "External"),
    ("fips", "false"),
    ("networkType", "OVNKubernetes"),
    ("additionalTrustBundlePolicy", "Proxyonly"),
    ("cpuPartitioningMode", "None"),
    ("type", "OpenShiftManagedDefault"),
];

impl Leaf {
    pub fn is_default(&self) -> bool {
        let text = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        self.path.keys().last().is_some_and(|key| DEFAULTS.contains(&(key, &text)))
    }
}

/// Returns every value that is set, under the proper spelling of its keys.
pub fn leaves(source: ConfigSource, bases: &[LayerFile], report: &mut Report) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    if let Some(Tree { root, .. }) = tree(source, bases, report) {
        add_leaves(&root, &CONFIG_FILE, &FieldPath::default(), &mut leaves);
    }
    leaves
}

fn add_leaves(node: &Node, shape: &Shape, path: &FieldPath, leaves: &mut Vec<Leaf>) {
    let mut add = |value, exposure| leaves.push(Leaf { path: path.clone(), value, exposure });
    match (&node.value, shape) {
        (Value::Null, _) => {}
        (Value::Scalar(text, _), _) if text.is_empty() => {}
        (Value::Scalar(text, _), Shape::Secret) => match path.keys().last().unwrap_or_default() {
            "httpProxy" | "httpsProxy" => match model::split_proxy(text) {
                Some((public, secret)) => {
                    add(public.into(), Exposure::Public);
                    if !secret.is_empty() {
                        add(secret.into(), Exposure::Secret);
                    }
                }
                None => add((**text).into(), Exposure::Hidden),
            },
            "sshKey" | "additionalTrustBundle" | "clusterOSImage" => {
                add(text.trim().into(), Exposure::Hidden)
            }
            _ => add((**text).into(), Exposure::Secret),
        },
        (Value::Scalar(..), _) if shape.is_public() => add(convert(node, shape), Exposure::Public),
        (Value::List(items), Shape::List { item, .. }) => {
            for (index, child) in items.iter().enumerate() {
                add_leaves(child, item, &path.with(Step::Index(index)), leaves);
            }
        }
        (Value::Map(entries), Shape::Object(keys)) => {
            let mut unknown = Vec::new();
            for entry in entries.iter() {
                match keys.iter().find(|key| key.name.eq_ignore_ascii_case(&entry.key)) {
                    Some(key) => {
                        add_leaves(&entry.value, &key.shape, &path.with_key(key.name), leaves)
                    }
                    // Even an unknown key's name may be a secret that has lost its key.
                    None => unknown.push(serde_json::json!([&*entry.key, entry.value.to_json()])),
                }
            }
            let path = path.with_key("(unknown-keys)");
            leaves.extend((!unknown.is_empty()).then(|| Leaf {
                path,
                value: unknown.into(),
                exposure: Exposure::Hidden,
            }));
        }
        _ => add(node.to_json(), Exposure::Hidden),
    }
}
