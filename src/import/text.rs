//! YAML as a person would write it: in a natural order, and with comments.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::secrets;
use crate::cluster::is_blank;
use crate::diagnostic::words;
use crate::yaml;

/// The name and the contents of a file that is the user's from now on.
pub type NewFile = (&'static str, String);

/// Stands for the login in the URL of a proxy.
pub const PROXY_LOGIN: &str = "${PROXY_LOGIN}@";

/// Stands for any other value that has a login or a token in it. As a placeholder, it stops a run.
const WITHHELD: &str = "<value-without-its-secret>";

/// These keys come first, in this order.
const ORDER: &str = "name provisionedBy key value source cidr region replicas retired namePrefix \
    zone regionType zoneType apiVIPs ingressVIPs vcenters server port datacenter computeCluster \
    datastore minReplicas maxReplicas autoscaling autoscaler machineSets failureDomain networkDevice \
    cpus coresPerSocket memoryMB osDisk dataDisks platform topology machineNetwork ranges prefix \
    ipAddrs gateway httpProxy machineRole labels machineLabels taints userDataSecret deletePolicy \
    network group addressesFromPools addresses nameservers hosts";

/// Removes every key that has nothing to say, and masks every secret, should one have come this far.
/// The value of a label may well be empty, and a patch is written as it is.
fn prune(json: &mut Value) {
    match json {
        Value::Object(map) => {
            for (key, value) in map.iter_mut() {
                if key != "patch" && !key.to_ascii_lowercase().ends_with("labels") {
                    prune(value);
                }
            }
            map.retain(|_, value| !is_blank(value));
        }
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::String(text) if secrets::is_secret(&text.replace(PROXY_LOGIN, "")) => {
            WITHHELD.clone_into(text);
        }
        _ => {}
    }
}

pub fn to_json(value: impl Serialize) -> Value {
    // Our types have only text for keys, so this cannot fail.
    serde_json::to_value(value).unwrap_or_default()
}

/// Writes text as YAML, on one line.
pub fn scalar(text: &str) -> String {
    let written = yaml::to_readable_string(&to_json([text]), &[]);
    match written.trim_end().strip_prefix("- ").filter(|plain| !plain.contains('\n')) {
        Some(plain) => plain.to_owned(),
        None => words::escape_invisible(to_json(text).to_string()),
    }
}

pub fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", words::printable(line))).collect()
}

/// Writes a mapping below a comment; or neither, if the mapping has nothing to say.
pub fn section(remark: &str, mapping: impl Serialize) -> String {
    let mut json = to_json(mapping);
    prune(&mut json);
    if is_blank(&json) {
        return String::new();
    }
    comment(remark) + &yaml::to_readable_string(&json, &Vec::from_iter(ORDER.split(' ')))
}

/// Writes a section of one key.
pub fn entry(remark: &str, key: &str, value: impl Serialize) -> String {
    section(remark, BTreeMap::from([(key, value)]))
}

/// A value needs no key where it is the default.
pub fn unless_default<T: PartialEq<U>, U>(value: T, default: U) -> Option<T> {
    (value != default).then_some(value)
}
