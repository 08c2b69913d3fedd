//! The different ways in which a running cluster can spell one value.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Address, Field, Spec, Stated};
use crate::diagnostic::masking::MASK;
use crate::model::{InventoryPath, ROOT_POOL, last_segment, names};

/// What stands for a network that govc knows only by its key.
pub(super) const UNNAMED_NETWORK: &str = "a distributed port group";

/// Spells the values of a running cluster's object as a plan does.
pub(super) fn respell(spec: &mut Spec) {
    if matches!(spec.clone_mode, Stated::Absent) {
        spec.clone_mode = Stated::Given(names::FULL_CLONE.to_owned(), None);
    }
    if matches!(spec.min_replicas, Stated::Absent) {
        spec.min_replicas = Stated::Given(0, None);
    }
    // The set of an older release has a place of its own, and names no failure domains.
    if matches!(spec.failure_domains, Stated::Absent) && spec.server.get().is_some() {
        spec.failure_domains = Stated::Unknown;
    }
    for nic in spec.nics.iter_mut().flatten() {
        for list in [&mut nic.addresses, &mut nic.gateways, &mut nic.nameservers] {
            if let Stated::Given(addresses, _) = list {
                addresses.iter_mut().for_each(shorten);
            }
        }
        // A gateway of another family than every address has no effect.
        let is_ipv6 = |address: &Address| address.text.contains(':');
        let families = Vec::from_iter(nic.addresses.items().iter().map(is_ipv6));
        if nic.gateways.items().iter().any(|gateway| !families.contains(&is_ipv6(gateway))) {
            nic.gateways = Stated::Absent;
        }
    }
}

fn shorten(address: &mut Address) {
    if let Ok(net) = address.text.parse::<IpNet>() {
        address.text = net.to_string();
    } else if let Ok(addr) = address.text.parse::<IpAddr>() {
        address.text = addr.to_string();
    }
}

/// Whether two values of a field name one thing in vCenter, as a bare name and its path do.
pub fn is_same(field: &Field, a: Option<&str>, b: Option<&str>) -> bool {
    use Field::{Datacenter, Datastore, Folder, Network, ResourcePool, Template};
    let is_end_of =
        |path: &str, name: &str| !name.starts_with('/') && InventoryPath::new(path).ends_with(name);
    match (field, a, b) {
        (Network, Some(a), Some(b)) => a == UNNAMED_NETWORK || bare_name(a) == bare_name(b),
        (Datacenter | Datastore | Folder | ResourcePool | Template, Some(a), Some(b)) => {
            InventoryPath::new(a) == InventoryPath::new(b) || is_end_of(a, b) || is_end_of(b, a)
        }
        (ResourcePool, Some(only), None) | (ResourcePool, None, Some(only)) => {
            bare_name(only) == ROOT_POOL
        }
        // Where none is planned, vCenter draws one.
        (Field::MacAddress, _, None) => true,
        (Field::MacAddress, Some(a), Some(b)) => a.eq_ignore_ascii_case(b),
        (Field::DeletePolicy, a, b) => a.unwrap_or("Random") == b.unwrap_or("Random"),
        (Folder, Some(only), None) | (Folder, None, Some(only)) => bare_name(only) == "vm",
        _ => a == b,
    }
}

/// A vCenter's address with anything masked that may be a login or a token: what stands before an
/// `@`, and a query.
pub fn without_login(server: &str) -> String {
    let (mask, address) = match server.rsplit_once('@') {
        Some((_, address)) => (format!("{MASK}@"), address),
        None => (String::new(), server),
    };
    match address.split_once(['?', '#', ';', ' ']) {
        Some((address, _)) => format!("{mask}{address}?{MASK}"),
        None => format!("{mask}{address}"),
    }
}

/// The last segment of a path.
pub fn bare_name(path: &str) -> &str {
    last_segment(path.trim_end_matches('/'))
}
