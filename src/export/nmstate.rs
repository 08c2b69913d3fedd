//! A machine's network, as the NMState that the agent installer takes in `networkConfig`.

use std::net::IpAddr;

use serde::Serialize;

use crate::model::Mac;
use crate::plan::{Machine, Nic, Plan};

/// The kernel's main routing table.
const MAIN_TABLE: u8 = 254;

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct NetworkConfig<'a> {
    interfaces: Vec<Interface<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dns_resolver: Option<Section<Nameservers>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    routes: Option<Section<Vec<Route<'a>>>>,
}

#[derive(Serialize)]
struct Section<T> {
    config: T,
}

#[derive(Serialize)]
struct Nameservers {
    server: Vec<IpAddr>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Interface<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: &'static str,
    state: &'static str,
    mac_address: Option<Mac>,
    ipv4: Stack,
    ipv6: Stack,
}

/// An interface's settings for one address family. The default is off.
#[derive(Default, Serialize)]
struct Stack {
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    dhcp: Option<bool>,
    /// Only IPv6 has this key.
    #[serde(skip_serializing_if = "Option::is_none")]
    autoconf: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    address: Vec<Address>,
    #[serde(flatten)]
    learns: Option<Learned>,
}

/// What an interface takes from DHCP besides its address. The default is nothing.
#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Learned {
    auto_dns: bool,
    auto_gateway: bool,
    auto_routes: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Address {
    ip: IpAddr,
    prefix_length: u8,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Route<'a> {
    destination: &'static str,
    next_hop_address: IpAddr,
    next_hop_interface: &'a str,
    table_id: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Ipv4,
    Ipv6,
}

impl Family {
    fn of(address: IpAddr) -> Self {
        if address.is_ipv4() { Self::Ipv4 } else { Self::Ipv6 }
    }

    fn default_route(self) -> &'static str {
        match self {
            Self::Ipv4 => "0.0.0.0/0",
            Self::Ipv6 => "::/0",
        }
    }
}

impl<'a> NetworkConfig<'a> {
    /// `names` has the name of each of the machine's adapters.
    pub fn new(plan: &Plan, machine: &'a Machine, names: &[&'a str]) -> Self {
        let (mut interfaces, mut routes) = (Vec::new(), Vec::new());
        for (nic, &name) in machine.nics().zip(names) {
            interfaces.push(Interface {
                name,
                kind: "ethernet",
                state: "up",
                mac_address: nic.mac,
                ipv4: Stack::new(plan, &nic, Family::Ipv4),
                ipv6: Stack::new(plan, &nic, Family::Ipv6),
            });
            for gateway in nic.addresses.iter().filter_map(|address| address.route()) {
                let route = Route {
                    destination: Family::of(gateway.addr).default_route(),
                    next_hop_address: gateway.addr,
                    next_hop_interface: name,
                    table_id: MAIN_TABLE,
                };
                if !routes.contains(&route) {
                    routes.push(route);
                }
            }
        }
        let server: Vec<IpAddr> = machine.nameservers().iter().map(|server| server.addr).collect();
        Self {
            interfaces,
            dns_resolver: (!server.is_empty())
                .then_some(Section { config: Nameservers { server } }),
            routes: (!routes.is_empty()).then_some(Section { config: routes }),
        }
    }

    /// A nameserver of a family that no interface has, which NMState refuses.
    pub fn unreachable_nameserver(&self) -> Option<IpAddr> {
        let is_enabled = |server: IpAddr| {
            self.interfaces.iter().any(|interface| match Family::of(server) {
                Family::Ipv4 => interface.ipv4.enabled,
                Family::Ipv6 => interface.ipv6.enabled,
            })
        };
        let servers = &self.dns_resolver.as_ref()?.config.server;
        servers.iter().copied().find(|server| !is_enabled(*server))
    }
}

impl Stack {
    fn new(plan: &Plan, nic: &Nic<'_>, family: Family) -> Self {
        let subnets = nic.addresses.iter().map(|address| address.host.net);
        let address: Vec<Address> = subnets
            .filter(|subnet| Family::of(subnet.addr()) == family)
            .map(|subnet| Address { ip: subnet.addr(), prefix_length: subnet.prefix_len() })
            .collect();
        let is_dynamic = address.is_empty();
        let is_the_clusters =
            plan.networks.machines.iter().any(|subnet| Family::of(subnet.net.addr()) == family);
        // The first adapter needs each of the cluster's families. A later one asks for them only if
        // it has no address at all.
        let asks = is_the_clusters && (nic.index == 0 || nic.addresses.is_empty());
        if is_dynamic && !asks {
            return Self::default();
        }
        Self {
            enabled: true,
            dhcp: Some(is_dynamic),
            autoconf: (family == Family::Ipv6).then_some(is_dynamic),
            address,
            // A later adapter must not take the default route from the first.
            learns: (is_dynamic && nic.index > 0).then(Learned::default),
        }
    }
}
