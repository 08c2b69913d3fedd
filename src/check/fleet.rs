//! What clusters that are planned in one call must not share.

use std::collections::HashSet;
use std::net::IpAddr;

use indexmap::IndexMap;

use super::Checked;
use crate::diagnostic::{Code, Place, Problem};
use crate::plan::{Network, Role, Zone};

/// A finding for one cluster, about another.
pub struct Clash {
    pub cluster: usize,
    pub place: Place,
    pub problem: Problem,
    pub other: usize,
    pub other_place: Place,
}

#[derive(PartialEq, Eq, Hash)]
enum Shared<'a> {
    Address { addr: IpAddr, server: &'a str, datacenter: &'a str, network: &'a str },
    InfraId { id: &'a str, server: &'a str },
}

#[derive(Clone, Copy)]
struct Claim {
    cluster: usize,
    place: Place,
    /// Bootstrap's, and so free again once that cluster is installed.
    is_brief: bool,
}

/// `plans` pairs each plan with its number in the caller's list.
pub fn clashes<'a>(plans: impl IntoIterator<Item = (usize, &'a Checked)>) -> Vec<Clash> {
    let mut claims: IndexMap<Shared<'a>, Vec<Claim>> = IndexMap::new();
    for (cluster, plan) in plans {
        for (shared, place, is_brief) in holdings(plan) {
            let owners = claims.entry(shared).or_default();
            if owners.last().is_none_or(|last| last.cluster != cluster) {
                owners.push(Claim { cluster, place, is_brief });
            }
        }
    }
    let mut clashes = Vec::new();
    for (shared, owners) in claims.iter().filter(|(_, owners)| owners.len() > 1) {
        // Each is told of one other, a lasting one if there is any, so this stays linear.
        let lasting = owners.iter().filter(|it| !it.is_brief).take(2);
        let rivals: Vec<&Claim> = lasting.chain(owners.iter().take(2)).collect();
        for claim in owners {
            let other = rivals.iter().find(|other| other.cluster != claim.cluster);
            clashes.extend(other.map(|other| Clash {
                cluster: claim.cluster,
                place: claim.place,
                problem: problem(shared, claim.is_brief && other.is_brief),
                other: other.cluster,
                other_place: other.place,
            }));
        }
    }
    clashes
}

fn holdings(plan: &Checked) -> Vec<(Shared<'_>, Place, bool)> {
    let id = plan.infra_id.as_str();
    let ids = plan.vcenters.iter().map(|it| Shared::InfraId { id, server: &it.server });
    let mut held: Vec<_> = ids.map(|shared| (shared, plan.name_place, false)).collect();
    let mut occupied = HashSet::new();
    for (pool, machine) in plan.machines() {
        let is_brief = pool.role == Role::Bootstrap;
        let own = machine.addresses().iter().map(|it| (it.host.net.addr(), it.place, is_brief));
        // A VIP may land on any machine, and so on any of their networks.
        let is_new = occupied.insert(&machine.zone.name);
        let vips = plan.vips.iter().filter(|_| is_new).map(|(addr, place)| (*addr, *place, false));
        let all = own.chain(vips);
        held.extend(
            all.map(|(addr, place, is_brief)| (on_network(addr, &machine.zone), place, is_brief)),
        );
    }
    held
}

/// Only the first network adapter has static addresses.
fn on_network(addr: IpAddr, zone: &Zone) -> Shared<'_> {
    let name = zone.networks.first().map(Network::bare_name);
    Shared::Address {
        addr,
        server: &zone.server,
        datacenter: zone.datacenter.trim_matches('/'),
        network: name.unwrap_or_default(),
    }
}

fn problem(shared: &Shared<'_>, both_brief: bool) -> Problem {
    match shared {
        Shared::Address { addr, network, .. } if both_brief => Problem::new(
            Code::SharedBootstrapAddress,
            format!("another cluster's bootstrap also has {addr} on the network `{network}`"),
            "install them one after the other, or give each bootstrap its own address",
        ),
        Shared::Address { addr, network, .. } => Problem::new(
            Code::SharedAddress,
            format!("another cluster also uses {addr} on the network `{network}`"),
            "give one of them another address",
        ),
        Shared::InfraId { id, server } => Problem::new(
            Code::SharedInfraId,
            format!("another cluster on `{server}` also has the infra ID `{id}`"),
            "give each cluster its own `infraID`, or its own name",
        ),
    }
}
