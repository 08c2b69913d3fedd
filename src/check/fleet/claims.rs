//! Finds addresses and names that two clusters both use.

use std::collections::HashSet;
use std::net::IpAddr;

use indexmap::IndexMap;

use super::clash::{Clash, Owner};
use crate::diagnostic::{Code, Place, Problem};
use crate::model::{InventoryPath, Mac, Role};
use crate::plan::{Network, Plan, Vip, Zone};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PortGroup<'a> {
    server: &'a str,
    datacenter: &'a InventoryPath,
    pub name: &'a str,
}

impl<'a> PortGroup<'a> {
    /// The port group of the adapter with this index.
    pub fn of(zone: &'a Zone, adapter: usize) -> Self {
        let name = zone.networks.get(adapter).map(Network::bare_name).unwrap_or_default();
        Self { server: &zone.server, datacenter: &zone.datacenter.path, name }
    }
}

/// Something that only one cluster should have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Resource<'a> {
    Address {
        addr: IpAddr,
        port_group: PortGroup<'a>,
    },
    /// Networks may be bridged or stretched, so a MAC address has one owner anywhere.
    Mac(Mac),
    /// A machine's chosen name, in a folder or anywhere on the vCenter.
    Name {
        name: &'a str,
        server: &'a str,
        folder: Option<&'a InventoryPath>,
    },
    Namespace(&'a str),
    /// A VSphereFailureDomain has no namespace.
    HostGroupZone(&'a str),
    InfraId {
        id: &'a str,
        server: &'a str,
    },
}

/// One cluster's use of a resource.
pub(super) struct Claim<'a> {
    pub resource: Resource<'a>,
    pub owner: Owner,
    /// Bootstrap's address is free again once its cluster is installed.
    pub is_bootstrap: bool,
}

pub(super) fn shared_claims(plans: &[(usize, &Plan)]) -> Vec<Clash> {
    let mut by_resource: IndexMap<Resource<'_>, Vec<Claim<'_>>> = IndexMap::new();
    for &(cluster, plan) in plans {
        for claim in claims_of(cluster, plan) {
            let claims = by_resource.entry(claim.resource).or_default();
            if claims.last().is_none_or(|last| last.owner.cluster != cluster) {
                claims.push(claim);
            }
        }
    }
    let mut clashes = Vec::new();
    for (resource, claims) in by_resource.iter().filter(|(_, claims)| claims.len() > 1) {
        // To stay linear, each finding names one other cluster. A claim that lasts is preferred.
        let lasting = claims.iter().filter(|claim| !claim.is_bootstrap).take(2);
        let others: Vec<&Claim<'_>> = lasting.chain(claims.iter().take(2)).collect();
        let defers =
            matches!(resource, Resource::Name { folder: None, .. } | Resource::Namespace(_));
        for claim in claims {
            if let Some(other) =
                others.iter().find(|other| other.owner.cluster != claim.owner.cluster)
            {
                let problem = problem(resource, claim.is_bootstrap && other.is_bootstrap);
                clashes.push(Clash { defers, ..Clash::new(claim.owner, other.owner, problem) });
            }
        }
    }
    clashes
}

pub(super) fn claims_of(cluster: usize, plan: &Plan) -> Vec<Claim<'_>> {
    let claim = |resource, place: Place| Claim {
        resource,
        owner: Owner { cluster, place },
        is_bootstrap: false,
    };
    let mut claims = Vec::new();
    let has_infra_id = !(plan.name.is_empty() && plan.infra_id_is_derived);
    if has_infra_id {
        for vcenter in plan.vcenters.iter().filter(|vcenter| !vcenter.server.is_empty()) {
            let resource =
                Resource::InfraId { id: plan.infra_id.as_str(), server: &vcenter.server };
            claims.push(claim(resource, plan.name_place));
        }
    }
    if plan.is_for_a_management_cluster() {
        claims.push(claim(Resource::Namespace(plan.namespace()), plan.name_place));
        for zone in plan.zones.iter().filter(|zone| zone.host_group.is_some()) {
            claims.push(claim(Resource::HostGroupZone(&zone.name), zone.place));
        }
    }
    let mut occupied = HashSet::new();
    for (pool, machine) in plan.machines().filter(|(pool, _)| !pool.is_gone) {
        let is_bootstrap = pool.role == Role::Bootstrap;
        for nic in machine.nics() {
            let port_group = PortGroup::of(&machine.zone, nic.index);
            for address in nic.addresses {
                let resource = Resource::Address { addr: address.host.net.addr(), port_group };
                claims.push(Claim { is_bootstrap, ..claim(resource, address.place) });
            }
        }
        for &(mac, place) in &machine.mac_addresses {
            claims.push(Claim { is_bootstrap, ..claim(Resource::Mac(mac), place) });
        }
        let port_group = PortGroup::of(&machine.zone, 0);
        // A VIP may land on any machine, and so on any of their networks.
        if occupied.insert(port_group) {
            for Vip { addr, place } in plan.networks.vips().take(Vip::MOST) {
                claims.push(claim(Resource::Address { addr, port_group }, place));
            }
        }
        if let Some(place) = machine.name_place
            && plan.has_vcenter()
        {
            let (name, server) = (&machine.name, &machine.zone.server);
            for folder in [Some(&machine.zone.folder.path), None] {
                claims.push(claim(Resource::Name { name, server, folder }, place));
            }
        }
    }
    claims
}

fn problem(resource: &Resource<'_>, are_both_bootstrap: bool) -> Problem {
    match resource {
        Resource::Address { addr, port_group: PortGroup { name: network, .. } }
            if are_both_bootstrap =>
        {
            Problem::new(
                Code::SharedBootstrapAddress,
                format!("another cluster's bootstrap also has {addr} on the network `{network}`"),
                "install them one after the other, or give each bootstrap its own address",
            )
        }
        Resource::Address { addr, port_group: PortGroup { name: network, .. } } => Problem::new(
            Code::SharedAddress,
            format!("another cluster also uses {addr} on the network `{network}`"),
            "give one of them another address",
        ),
        Resource::Mac(mac) if are_both_bootstrap => Problem::new(
            Code::SharedBootstrapAddress,
            format!("another cluster's bootstrap also has the MAC address {mac}"),
            "install them one after the other, or give each bootstrap its own",
        ),
        Resource::Mac(mac) => Problem::new(
            Code::SharedAddress,
            format!("another cluster also uses the MAC address {mac}"),
            "give one of them other `macAddresses` or `macRanges`",
        ),
        Resource::Name { server, folder, .. } => Problem::new(
            if folder.is_some() { Code::SharedName } else { Code::SharedVmName },
            match folder {
                Some(folder) => {
                    format!("another cluster has a machine of the same name in `{folder}`")
                }
                None => format!("another cluster has a machine of the same name on `{server}`"),
            },
            "start the names of each cluster's machines with something of its own",
        ),
        Resource::Namespace(name) => Problem::new(
            Code::SharedNamespace,
            format!(
                "another cluster is also in the namespace `{name}`, where they share the Secret of the vCenter login"
            ),
            "give each its own `namespace`, unless they have different management clusters",
        ),
        Resource::HostGroupZone(name) => Problem::new(
            Code::SharedNamespace,
            format!(
                "another cluster also has the host-group zone `{name}`, and such zones have no namespace"
            ),
            "give each its own name, unless they have different management clusters",
        ),
        Resource::InfraId { id, server } => Problem::new(
            Code::SharedInfraId,
            format!("another cluster on `{server}` also has the infra ID `{id}`"),
            "give each cluster its own `infraID`, or its own name",
        ),
    }
}
