//! The cluster's networks, and the servers that they must leave reachable.

use std::collections::HashSet;

use super::addresses::TakenAddress;
use super::{Subject, overlaps};
use crate::diagnostic::{Code, Report, words};
use crate::model::Coverage;
use crate::plan::Subnet;

pub fn networks_are_disjoint(subject: &Subject<'_>, report: &mut Report) {
    let all: Vec<Subnet> = subject.plan.networks.subnets().copied().collect();
    for (earlier, later) in
        overlaps(&all, |network| network.net.network()..=network.net.broadcast())
    {
        let (blamed, other) =
            if later.place.is_some() { (later, earlier) } else { (earlier, later) };
        let Some(place) = blamed.place else { continue };
        let (which, help) = match other.place {
            Some(_) => ("the", "move one of them to addresses that nothing else uses"),
            None => ("the default", "move it, or set that other network under `networking`"),
        };
        let message = format!(
            "the {} {} overlaps {which} {} {}",
            blamed.noun, blamed.net, other.noun, other.net
        );
        let finding = report.add(Code::NetworkOverlap, place, message, help);
        if let Some(place) = other.place {
            finding.related(place, format!("the {}", other.noun));
        }
    }
}

/// Within the cluster, the routes to its pods and services hide whatever else has those addresses.
pub fn outside_servers_are_reachable(subject: &Subject<'_>, report: &mut Report) {
    let networks = &subject.plan.networks;
    let inner = Coverage::of(networks.virtual_subnets().map(|subnet| subnet.net));
    let vcenters =
        subject.vsphere.vcenters.iter().filter_map(|vcenter| vcenter.server.placed_text());
    let vcenters = vcenters.filter_map(|(server, place)| {
        Some(TakenAddress { addr: server.parse().ok()?, place, owner: "vCenter" })
    });
    let nameservers = subject.nameservers().map(|(server, place)| TakenAddress {
        addr: server.addr,
        place,
        owner: "nameserver",
    });
    let mut seen = HashSet::new();
    let shadowed = vcenters
        .chain(nameservers)
        .filter(|server| inner.contains(server.addr) && seen.insert(server.addr));
    for TakenAddress { addr, place, owner } in shadowed.take(100) {
        let Some(subnet) = networks.virtual_subnets().find(|subnet| subnet.net.contains(&addr))
        else {
            continue;
        };
        let message = format!(
            "the {owner} {addr} is in the {} {}, so no node or pod can reach it",
            subnet.noun, subnet.net
        );
        let help = format!(
            "move the {} to addresses that nothing else uses, under `networking`",
            subnet.noun
        );
        let finding = report.add(Code::ShadowedAddress, place, message, help);
        if let Some(place) = subnet.place {
            finding.related(place, format!("the {}", subnet.noun)).unless_faulted([place]);
        }
    }
}

pub fn node_networks_are_in_a_topology(subject: &Subject<'_>, report: &mut Report) {
    let lists = || subject.vsphere.failure_domains.iter().map(|domain| &domain.topology.networks);
    // A list with a mistake may be the one that was meant.
    if lists().next().is_none() || lists().any(|list| list.is_empty() || !list.is_sound()) {
        return;
    }
    let declared = || lists().flat_map(|list| list.values()).map(String::as_str);
    for side in subject.vsphere.node_networking.sides() {
        if let Some((network, place)) = side.network.placed()
            && !declared().any(|name| name == network)
        {
            let message = format!("no failure domain has the network `{network}`");
            let help =
                words::choose(network, declared(), "add it to a failure domain's `networks`");
            report.add(Code::InvalidOption, place, message, help);
        }
    }
}
