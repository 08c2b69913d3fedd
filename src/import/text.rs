//! YAML as a person would write it: in a natural order, and with comments.

use serde_json::Value;

use crate::diagnostic::words;
use crate::input::objects::tidy;
use crate::yaml;

const ORDER: [&str; 37] = [
    "name",
    "key",
    "value",
    "source",
    "cidr",
    "region",
    "replicas",
    "retired",
    "namePrefix",
    "zone",
    "regionType",
    "zoneType",
    "apiVIPs",
    "ingressVIPs",
    "vcenters",
    "server",
    "datacenter",
    "computeCluster",
    "datastore",
    "minReplicas",
    "maxReplicas",
    "autoscaling",
    "machineSets",
    "cpus",
    "coresPerSocket",
    "memoryMB",
    "osDisk",
    "dataDisks",
    "platform",
    "topology",
    "failureDomain",
    "machineNetwork",
    "ranges",
    "prefix",
    "ipAddrs",
    "gateway",
    "httpProxy",
];

/// Leaves out every key that has nothing to say. A label may well be empty.
pub fn pruned(value: Value) -> Value {
    match value {
        Value::Object(map) => {
            let inner = |(key, value): (String, Value)| {
                let value = if key.to_ascii_lowercase().ends_with("labels") {
                    value
                } else {
                    pruned(value)
                };
                (key, value)
            };
            tidy(map.into_iter().map(inner).collect())
        }
        Value::Array(items) => items.into_iter().map(pruned).collect(),
        other => other,
    }
}

pub fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", words::printable(line))).collect()
}

/// Nothing at all, not even the comment, if the mapping has nothing to say.
pub fn section(remark: &str, mapping: Value) -> String {
    match pruned(mapping) {
        Value::Object(map) if map.is_empty() => String::new(),
        mapping => comment(remark) + &yaml::to_readable_string(&mapping, &ORDER),
    }
}
