//! What clusters that are planned in one call must not share.

use std::collections::HashSet;
use std::net::IpAddr;
use std::path::PathBuf;

use indexmap::IndexMap;

use crate::diagnostic::{Code, Place, Problem};
use crate::model::Role;
use crate::plan::{Network, Plan, Zone};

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

/// A cluster, as far as it could be read, and the folder that it writes into.
pub struct Writer {
    pub cluster: usize,
    pub place: Place,
    /// The same for any two spellings of the folder.
    pub folder: PathBuf,
    /// This cluster alone is reason enough to report a folder that it shares.
    pub is_meant: bool,
}

/// Each would remove the other's files as stale.
pub fn shared_outputs(writers: &[Writer]) -> Vec<Clash> {
    let mut by_folder: IndexMap<&PathBuf, Vec<&Writer>> = IndexMap::new();
    for writer in writers {
        by_folder.entry(&writer.folder).or_default().push(writer);
    }
    let shared = by_folder.into_values().filter(|all| all.iter().any(|it| it.is_meant));
    let clashes = shared.flat_map(|all| {
        let clash = |writer: &&Writer| {
            let other = all.iter().find(|other| other.cluster != writer.cluster)?;
            Some(Clash {
                cluster: writer.cluster,
                place: writer.place,
                other: other.cluster,
                other_place: other.place,
                problem: Problem::new(
                    Code::SharedOutput,
                    "another cluster writes into the same folder",
                    "give each cluster a folder of its own, or its own `output` in a capvgen.yaml",
                ),
            })
        };
        all.iter().filter_map(clash).collect::<Vec<_>>()
    });
    clashes.collect()
}

/// `plans` pairs each plan, sound or not, with its number in the caller's list.
pub fn clashes<'a>(plans: impl IntoIterator<Item = (usize, &'a Plan)>) -> Vec<Clash> {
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

fn holdings(plan: &Plan) -> Vec<(Shared<'_>, Place, bool)> {
    let id = plan.infra_id.as_str();
    let is_known = !(plan.name.is_empty() && plan.infra_id_is_derived);
    let ids = plan
        .vcenters
        .iter()
        .filter(|it| is_known && !it.server.is_empty())
        .map(|it| Shared::InfraId { id, server: &it.server });
    let mut held: Vec<_> = ids.map(|shared| (shared, plan.name_place, false)).collect();
    let mut occupied = HashSet::new();
    for (pool, machine) in plan.machines() {
        let is_brief = pool.role == Role::Bootstrap;
        let own = machine.addresses().iter().map(|it| (it.host.net.addr(), it.place, is_brief));
        // A VIP may land on any machine, and so on any of their networks.
        let is_new = occupied.insert(&machine.zone.name);
        let vips = plan
            .networks
            .vips()
            .take(if is_new { 4 } else { 0 })
            .map(|it| (it.addr, it.place, false));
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
        datacenter: zone.datacenter.path.as_str(),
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
