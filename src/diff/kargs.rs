//! Compares kernel arguments address by address.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use serde_json::Value;

use super::fields::Difference;

/// `None` if either side is not in the form that we write, or they differ only in spelling.
pub fn between(path: &str, old: Option<&Value>, new: Option<&Value>) -> Option<Vec<Difference>> {
    let parts = |side: Option<&Value>| side.map_or(Some(BTreeMap::new()), |it| parts(it.as_str()?));
    let (old, new) = (parts(old)?, parts(new)?);
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let differences: Vec<Difference> = names
        .into_iter()
        .filter(|name| old.get(*name) != new.get(*name))
        .map(|name| (format!("{path}.{name}"), old.get(name).cloned(), new.get(name).cloned()))
        .collect();
    (!differences.is_empty()).then_some(differences)
}

/// `address[0]`, `gateway[0]`, `nameserver[0]` and so on, each with its value.
fn parts(kargs: &str) -> Option<BTreeMap<String, Value>> {
    let mut parts = BTreeMap::new();
    let (mut addresses, mut nameservers) = (0.., 0..);
    for argument in kargs.split_whitespace() {
        if let Some(server) = argument.strip_prefix("nameserver=") {
            parts.insert(format!("nameserver[{}]", nameservers.next()?), bare(server).into());
            continue;
        }
        let fields = argument.strip_prefix("ip=")?.strip_suffix(":::none")?;
        let (address, rest) = fields.split_once("]::").or_else(|| fields.split_once("::"))?;
        let (gateway, mask) = rest.rsplit_once(':')?;
        let prefix = match mask.parse::<IpAddr>() {
            Ok(mask) => ipnet::ip_mask_to_prefix(mask).ok()?,
            Err(_) => mask.parse().ok()?,
        };
        let index = addresses.next()?;
        parts.insert(format!("address[{index}]"), format!("{}/{prefix}", bare(address)).into());
        if !gateway.is_empty() {
            parts.insert(format!("gateway[{index}]"), bare(gateway).into());
        }
    }
    Some(parts)
}

fn bare(address: &str) -> &str {
    address.trim_matches(['[', ']'])
}
