//! The `spec` of a Machine API Machine, cut down to what a plan decides and spelt in one way.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::objects::{items_at, pick, text_at, tidy};
use crate::model::InventoryPath;

pub const PROVIDER: &str = "/providerSpec/value";
pub const FIRST_DEVICE: &str = "/providerSpec/value/network/devices/0";
pub const SIZE: [&str; 4] = ["numCPUs", "numCoresPerSocket", "memoryMiB", "diskGiB"];

/// Every field stays at its own path.
pub fn decided(spec: &Value) -> Value {
    let provider = spec.pointer(PROVIDER).unwrap_or(&Value::Null);
    let sorted = |mut items: Vec<Value>| {
        items.sort_by_cached_key(Value::to_string);
        items
    };
    let taints = items_at(spec, "/taints")
        .iter()
        .map(|it| pick(Some(it), &["key", "value", "effect"]).into());
    let mut value = pick(Some(provider), &[&SIZE[..], &["template", "snapshot"]].concat());
    let rest = json!({
        "cloneMode": provider.get("cloneMode").filter(|it| *it != "fullClone"),
        "dataDisks": data_disks(provider),
        "tagIDs": sorted(items_at(provider, "/tagIDs").to_vec()),
        "userDataSecret": pick(provider.get("userDataSecret"), &["name"]),
        "credentialsSecret": pick(provider.get("credentialsSecret"), &["name"]),
        "workspace": pick(provider.get("workspace"), &["server", "datacenter", "datastore", "folder", "resourcePool", "vmGroup"]),
        "network": {"devices": Vec::from_iter(items_at(provider, "/network/devices").iter().map(device))},
    });
    value.extend(tidy(rest).as_object().cloned().unwrap_or_default());
    json!({
        "metadata": {
            "labels": spec.pointer("/metadata/labels").filter(|it| it.is_object()).unwrap_or(&json!({})),
        },
        "taints": sorted(taints.collect()),
        "providerSpec": {"value": value},
    })
}

/// A Machine's claims are as good as its addresses. A set's say whether its machines use DHCP.
pub fn of_template(spec: &Value) -> Value {
    let mut cut = decided(spec);
    let pools = items_at(spec, &format!("{FIRST_DEVICE}/addressesFromPools"));
    if let Some(Value::Object(device)) = cut.pointer_mut(FIRST_DEVICE).filter(|_| !pools.is_empty())
    {
        let pool = |it: &Value| pick(Some(it), &["group", "resource", "name"]);
        device.insert("addressesFromPools".to_owned(), pools.iter().map(pool).collect());
    }
    cut
}

pub fn data_disks(holder: &Value) -> Vec<Value> {
    items_at(holder, "/dataDisks")
        .iter()
        .map(|it| pick(Some(it), &["name", "sizeGiB", "provisioningMode"]).into())
        .collect()
}

/// An address or a CIDR in its shortest spelling; anything else as it is.
pub fn address(value: &Value) -> Value {
    let text = value.as_str().unwrap_or_default();
    let parsed = text
        .parse::<IpNet>()
        .map(|it| it.to_string())
        .or(text.parse::<IpAddr>().map(|it| it.to_string()));
    parsed.map_or_else(|_| value.clone(), Value::String)
}

fn device(device: &Value) -> Value {
    let list = |at: &str| Vec::from_iter(items_at(device, at).iter().map(address));
    let addresses = list("/ipAddrs");
    // A gateway of another family than every address has no effect.
    let is_ipv6 = text_at(device, "/gateway").contains(':');
    let is_used = addresses.iter().filter_map(Value::as_str).any(|it| it.contains(':') == is_ipv6);
    tidy(json!({
        "networkName": device.get("networkName"),
        "gateway": device.get("gateway").filter(|_| is_used).map(address),
        "ipAddrs": addresses,
        "nameservers": list("/nameservers"),
    }))
}

/// Whether two values of this key name one thing in vCenter, as a bare name and its path do.
pub fn is_same(key: &str, [a, b]: [Option<&str>; 2]) -> bool {
    match (key, a, b) {
        (
            "datacenter" | "datastore" | "folder" | "resourcePool" | "template" | "networkName",
            Some(a),
            Some(b),
        ) => {
            let fits = |path: &str, name: &str| {
                !name.starts_with('/') && InventoryPath::new(path).ends_with(name)
            };
            let is_one_network = key == "networkName"
                && InventoryPath::new(a).name() == InventoryPath::new(b).name();
            InventoryPath::new(a) == InventoryPath::new(b)
                || fits(a, b)
                || fits(b, a)
                || is_one_network
        }
        ("resourcePool", Some(only), None) | ("resourcePool", None, Some(only)) => {
            InventoryPath::new(only).name() == "Resources"
        }
        ("folder", Some(only), None) | ("folder", None, Some(only)) => {
            InventoryPath::new(only).name() == "vm"
        }
        _ => a == b,
    }
}
