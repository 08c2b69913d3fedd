//! The cluster's networks and virtual addresses, with the installer's defaults.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use crate::diagnostic::Place;
use crate::input::config::Config;
use crate::input::{Field, List};
use crate::model::{Cidr, Ip};

pub struct Networks {
    pub machines: Vec<Subnet>,
    pub services: Vec<Subnet>,
    pub pods: Vec<PodNetwork>,
    /// The plug-in is OVN-Kubernetes.
    pub is_ovn: bool,
    pub api_vips: Vec<Vip>,
    pub ingress_vips: Vec<Vip>,
    /// The VIPs are those of the user's own load balancer, and not kept by the machines.
    pub is_user_managed: bool,
}

#[derive(Clone, Copy)]
pub struct Subnet {
    pub net: IpNet,
    /// A default network has no place.
    pub place: Option<Place>,
    /// A message calls the network by this noun.
    pub noun: &'static str,
}

#[derive(Clone, Copy)]
pub struct PodNetwork {
    pub subnet: Subnet,
    /// This is the prefix length of each node's share, unless that is absent or bad.
    pub host_prefix: Option<u64>,
}

impl PodNetwork {
    /// Returns how many nodes the network has a subnet for.
    pub fn node_subnets(self) -> Option<u64> {
        let bits = self.host_prefix?.checked_sub(self.subnet.net.prefix_len().into())?;
        Some(1 << bits.min(63))
    }
}

#[derive(Clone, Copy)]
pub struct Vip {
    pub addr: IpAddr,
    pub place: Place,
}

impl Vip {
    /// A valid config has one VIP of each family for the API, and the same for the ingress.
    pub const MOST: usize = 4;
}

/// A name in the cluster's domain that a VIP or a load balancer answers for.
pub struct Endpoint {
    pub label: &'static str,
    pub ports: &'static [u16],
    /// These are the VIPs that the name resolves to.
    pub addresses: Vec<IpAddr>,
}

pub const MACHINES: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 16);
pub const SERVICES: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(172, 30, 0, 0), 16);
pub const PODS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(10, 128, 0, 0), 14);
pub const HOST_PREFIX: u64 = 23;

fn subnets<T>(
    list: &List<T>,
    cidr: fn(&T) -> &Field<Cidr>,
    noun: &'static str,
    default: Ipv4Net,
) -> Vec<Subnet> {
    let given = list.iter().filter_map(|item| cidr(item).placed());
    let default = list.is_unset().then_some((default.into(), None));
    let all = given.map(|(cidr, place)| (cidr.0, Some(place))).chain(default);
    all.map(|(net, place)| Subnet { net, place, noun }).collect()
}

impl Networks {
    pub(super) fn of(config: &Config) -> Self {
        let (networking, vsphere) = (&config.networking, config.vsphere());
        let vips = |list: &List<Field<Ip>>| {
            list.placed().map(|(vip, place)| Vip { addr: vip.addr, place }).collect()
        };
        let entries = networking.cluster_network.iter().filter(|entry| entry.cidr.is_given());
        let prefixes =
            entries.map(|entry| entry.host_prefix.get().copied().filter(|prefix| *prefix > 0));
        let pods = subnets(&networking.cluster_network, |entry| &entry.cidr, "pod network", PODS);
        let pods = pods.into_iter().zip(prefixes.chain([Some(HOST_PREFIX)]));
        let plug_in = &networking.network_type;
        Self {
            machines: subnets(
                &networking.machine_network,
                |entry| &entry.cidr,
                "machine network",
                MACHINES,
            ),
            services: subnets(
                &networking.service_network,
                |cidr| cidr,
                "service network",
                SERVICES,
            ),
            pods: pods.map(|(subnet, host_prefix)| PodNetwork { subnet, host_prefix }).collect(),
            is_ovn: plug_in.is_absent()
                || plug_in.text().is_some_and(|name| name.eq_ignore_ascii_case("OVNKubernetes")),
            api_vips: vips(&vsphere.api_vips),
            ingress_vips: vips(&vsphere.ingress_vips),
            is_user_managed: vsphere.is_user_managed(),
        }
    }

    pub fn subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.machines.iter().chain(self.virtual_subnets())
    }

    /// Returns the service and pod networks, which exist only within the cluster.
    pub fn virtual_subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.services.iter().chain(self.pods.iter().map(|pods| &pods.subnet))
    }

    /// The first of a machine's addresses that is of the cluster's first family; or else its first.
    pub fn primary_address(&self, addresses: impl Iterator<Item = IpAddr>) -> Option<IpAddr> {
        let is_ipv4_first = self.machines.first().is_none_or(|subnet| subnet.net.addr().is_ipv4());
        addresses.min_by_key(|address| address.is_ipv4() != is_ipv4_first)
    }

    pub fn endpoints(&self) -> [Endpoint; 3] {
        let endpoint = |label, ports, vips: &[Vip]| Endpoint {
            label,
            ports,
            addresses: vips.iter().map(|vip| vip.addr).collect(),
        };
        [
            endpoint("api", &[6443][..], &self.api_vips),
            endpoint("api-int", &[6443, 22623], &self.api_vips),
            endpoint("*.apps", &[80, 443], &self.ingress_vips),
        ]
    }

    pub fn vips(&self) -> impl Iterator<Item = Vip> {
        self.api_vips.iter().chain(&self.ingress_vips).copied()
    }
}
