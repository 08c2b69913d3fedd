//! The network plug-in, and the networks that it lays over the machines'.

use std::net::{Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use super::{Repeat, Subject, repeats};
use crate::diagnostic::{Code, Place, Problem, Report};
use crate::plan::{Networks, Subnet};

const fn v4(first: u8, second: u8, length: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(first, second, 0, 0), length))
}

const fn v6(first: u16, length: u8) -> IpNet {
    IpNet::V6(Ipv6Net::new_assert(Ipv6Addr::new(first, 0, 0, 0, 0, 0, 0, 0), length))
}

const JOIN_SUBNET: IpNet = v4(100, 64, 16);

/// OVN-Kubernetes keeps these networks for itself.
const RESERVED: [IpNet; 6] = [
    JOIN_SUBNET,
    v4(100, 88, 16),
    v4(169, 254, 17),
    v6(0xfd98, 64),
    v6(0xfd97, 64),
    v6(0xfd69, 112),
];

fn overlap(one: IpNet, other: IpNet) -> bool {
    one.contains(&other) || other.contains(&one)
}

fn family(is_ipv4: bool) -> &'static str {
    if is_ipv4 { "IPv4" } else { "IPv6" }
}

fn is_ipv4(subnet: &Subnet) -> bool {
    subnet.net.addr().is_ipv4()
}

impl Subject<'_> {
    pub(super) fn join_subnet(&self) -> Option<(IpNet, Place)> {
        let (cidr, place) =
            self.config.networking.ovn_kubernetes_config.ipv4.internal_join_subnet.placed()?;
        Some((cidr.0, place))
    }
}

pub fn plug_in_is_supported(subject: &Subject<'_>, report: &mut Report) {
    let networking = &subject.config.networking;
    let Some((name, place)) = networking.network_type.placed() else { return };
    if ["OpenShiftSDN", "Kuryr"].iter().any(|removed| removed.eq_ignore_ascii_case(name)) {
        let message = format!("a cluster can no longer be installed with `{name}`");
        report.add(Code::InvalidNetworking, place, message, "use `OVNKubernetes`");
    } else if networking.ovn_kubernetes_config.is_given() && !subject.plan.networks.is_ovn {
        let message = format!("`ovnKubernetesConfig` is set, and the plug-in is `{name}`");
        report
            .add(
                Code::InvalidNetworking,
                place,
                message,
                "use `OVNKubernetes`, or remove that block",
            )
            .related(networking.ovn_kubernetes_config.place, "only for OVNKubernetes");
    }
}

pub fn networks_avoid_reserved_addresses(subject: &Subject<'_>, report: &mut Report) {
    let networks = &subject.plan.networks;
    let join = &subject.config.networking.ovn_kubernetes_config.ipv4.internal_join_subnet;
    let reserved = || {
        RESERVED
            .into_iter()
            .filter(|subnet| networks.is_ovn && (*subnet != JOIN_SUBNET || join.is_absent()))
    };
    for Subnet { net, place, noun } in networks.subnets() {
        let Some(place) = *place else { continue };
        let (message, help) = match reserved().find(|taken| overlap(*taken, *net)) {
            _ if net.addr().is_unspecified() => {
                (format!("the {noun} cannot start at {}", net.addr()), "give its real addresses")
            }
            Some(taken) => (
                format!("the {noun} {net} overlaps {taken}, which OVN-Kubernetes keeps for itself"),
                match taken {
                    JOIN_SUBNET => "move it, or set `ovnKubernetesConfig.ipv4.internalJoinSubnet`",
                    _ => "move it to addresses that nothing else uses",
                },
            ),
            None => continue,
        };
        report.add(Code::InvalidNetworking, place, message, help).unless_faulted([place]);
    }
}

pub fn host_prefixes_fit(subject: &Subject<'_>, report: &mut Report) {
    let mut first: Option<(u64, Place)> = None;
    for entry in
        subject.config.networking.cluster_network.iter().filter(|entry| !entry.host_prefix.is_bad())
    {
        let Some(net) = entry.cidr.get().map(|cidr| cidr.0) else { continue };
        let (prefix, place) =
            (entry.host_prefix.get().copied().unwrap_or(0), entry.host_prefix.place);
        let is_ipv4 = net.addr().is_ipv4();
        let earlier = is_ipv4
            .then(|| *first.get_or_insert((prefix, place)))
            .filter(|(other, _)| *other != prefix);
        let usual = if is_ipv4 { 23.max(net.prefix_len() + 1) } else { 64 };
        let (message, help) = match earlier {
            _ if prefix == 0 && !subject.plan.networks.is_ovn => continue,
            _ if prefix == 0 => (
                "this pod network has no `hostPrefix`".to_owned(),
                format!("give the prefix length of each node's share, as in `hostPrefix: {usual}`"),
            ),
            _ if prefix < net.prefix_len().into() => (
                format!("a node's share of /{prefix} is larger than the whole pod network {net}"),
                "use a larger network, such as a /14 with `hostPrefix: 23`, or a /48 with 64"
                    .to_owned(),
            ),
            _ if !is_ipv4 && prefix != 64 => (
                format!("`hostPrefix` is {prefix}, and for IPv6 it must be 64"),
                "write 64".to_owned(),
            ),
            Some((other, _)) => (
                format!("`hostPrefix` is {prefix} here, and {other} in an earlier IPv4 network"),
                "give them all the same".to_owned(),
            ),
            None if is_ipv4 && prefix > 29 => {
                let message = format!("a node's share of /{prefix} has no room for pods");
                let help = "use a shorter one, such as 23, which has 510 addresses";
                report.add(Code::SmallNodeSubnet, place, message, help);
                continue;
            }
            None => continue,
        };
        let problem = Problem::new(Code::InvalidNetworking, message, help);
        let finding = report.push(place, problem);
        if let Some((_, other)) = earlier {
            finding.related(other, "the first");
        }
    }
}

pub fn service_networks_fit(subject: &Subject<'_>, report: &mut Report) {
    let services =
        || subject.plan.networks.services.iter().filter_map(|subnet| Some((subnet, subnet.place?)));
    for (subnet, place) in services() {
        let largest = if is_ipv4(subnet) { 12 } else { 108 };
        if subnet.net.prefix_len() < largest {
            let message = format!("the service network {} is larger than a /{largest}", subnet.net);
            report.add(
                Code::InvalidNetworking,
                place,
                message,
                format!("use a prefix length of {largest} or more"),
            );
        }
    }
    for Repeat { key: is_ipv4, place, first } in
        repeats(services().map(|(subnet, place)| (is_ipv4(subnet), place)))
    {
        let message = format!("this is a second {} service network", family(is_ipv4));
        report
            .add(Code::InvalidNetworking, place, message, "keep one of each family")
            .related(first, "the first");
    }
}

/// It is the service networks that make a cluster dual stack.
pub fn dual_stack_is_whole(subject: &Subject<'_>, report: &mut Report) {
    let (networks, written) = (&subject.plan.networks, &subject.config.networking);
    let lacks = |list: &[Subnet]| {
        [true, false]
            .into_iter()
            .find(|wants_ipv4| !list.iter().any(|net| is_ipv4(net) == *wants_ipv4))
    };
    if lacks(&networks.services).is_some() {
        return;
    }
    let pods: Vec<Subnet> = networks.pods.iter().map(|pods| pods.subnet).collect();
    let mut check = |list: &[Subnet], place: Place, written_count: usize| {
        // An entry with a mistake is not in the plan, and may be of the family that is lacking.
        if list.len() < written_count {
            return;
        }
        let Some(first) = list.first() else { return };
        if let Some(missing) = lacks(list) {
            let message =
                format!("the cluster is dual stack, and has no {} {}", family(missing), first.noun);
            let help = "add one, or keep one service network";
            report
                .add(Code::InvalidNetworking, place, message, help)
                .related(written.service_network.place, "both families");
            return;
        }
        for vip in [networks.api_vips.first(), networks.ingress_vips.first()].into_iter().flatten()
        {
            if vip.addr.is_ipv4() != is_ipv4(first) {
                let message = format!(
                    "the first VIP is {}, and the first {} is not",
                    family(vip.addr.is_ipv4()),
                    first.noun
                );
                let help =
                    "list the same family first in the VIPs and in all three kinds of network";
                report
                    .add(Code::InvalidNetworking, vip.place, message, help)
                    .related(first.place.unwrap_or(place), "listed first");
            }
        }
    };
    check(&networks.machines, written.machine_network.place, written.machine_network.len());
    check(&pods, written.cluster_network.place, written.cluster_network.len());
    check(&networks.services, written.service_network.place, written.service_network.len());
}

/// Counts a family's node subnets. Returns `None` if it has no pod network, or a prefix is in doubt.
fn node_subnets(networks: &Networks, ipv4: bool) -> Option<u64> {
    let each = networks
        .pods
        .iter()
        .filter(|pods| is_ipv4(&pods.subnet) == ipv4)
        .map(|pods| pods.node_subnets());
    each.reduce(|sum, more| Some(sum?.saturating_add(more?)))?
}

pub fn join_subnet_fits(subject: &Subject<'_>, report: &mut Report) {
    let networks = &subject.plan.networks;
    let Some((join, place)) = subject.join_subnet() else { return };
    let room = 1_u64
        .checked_shl(32_u32.saturating_sub(join.prefix_len().into()))
        .unwrap_or(0)
        .saturating_sub(3);
    let (message, help) = match (
        networks.subnets().find(|subnet| overlap(subnet.net, join)),
        node_subnets(networks, true),
    ) {
        _ if join.addr().is_unspecified() => {
            (format!("the join subnet cannot start at {}", join.addr()), "give its real addresses")
        }
        (Some(other), _) => (
            format!("the join subnet {join} overlaps the {} {}", other.noun, other.net),
            "move it to addresses that nothing else uses",
        ),
        (None, Some(nodes)) if room <= nodes => (
            format!(
                "the join subnet {join} is too small for the {nodes} nodes that the pod network allows"
            ),
            "use a larger one, such as a /16",
        ),
        _ => return,
    };
    report.add(Code::InvalidNetworking, place, message, help);
}

pub fn every_node_has_a_subnet(subject: &Subject<'_>, report: &mut Report) {
    let nodes: u64 = subject.plan.pools().map(|pool| pool.most_machines()).sum();
    let fewest = [true, false]
        .into_iter()
        .filter_map(|ipv4| node_subnets(&subject.plan.networks, ipv4))
        .min();
    let at_install =
        (subject.plan.control_plane.machines.len() + subject.plan.agent_workers()) as u64;
    let is_refused = |subnets: u64| subject.agent_counts_node_subnets() && subnets < at_install;
    if let Some(subnets) = fewest.filter(|subnets| *subnets < nodes && !is_refused(*subnets)) {
        let message =
            format!("the pod network has a subnet for {subnets} nodes, and {nodes} are planned");
        let help = "use a larger `clusterNetwork`, or a longer `hostPrefix`; neither is easily changed later";
        report.add(
            Code::TooFewNodeSubnets,
            subject.config.networking.cluster_network.place,
            message,
            help,
        );
    }
}
