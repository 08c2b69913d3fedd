//! The cluster's networks and virtual addresses.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use super::{Subject, overlaps, repeats, require};
use crate::diagnostic::{Code, Place, Report};
use crate::input::config::Networking;
use crate::input::value::Cidr;
use crate::input::{Field, List};

pub struct Network {
    pub net: IpNet,
    /// `None` for a default.
    pub place: Option<Place>,
    noun: &'static str,
}

fn listed<T>(
    list: &List<T>,
    cidr: fn(&T) -> &Field<Cidr>,
    noun: &'static str,
    default: ([u8; 4], u8),
) -> Vec<Network> {
    let default = Ipv4Net::new(Ipv4Addr::from(default.0), default.1).ok();
    let default = default.filter(|_| list.is_unset()).map(|net| (net.into(), None));
    let given = list.iter().filter_map(|item| cidr(item).placed());
    let all = given.map(|(cidr, place)| (cidr.0, Some(place))).chain(default);
    all.map(|(net, place)| Network { net, place, noun }).collect()
}

pub fn machine_networks(networking: &Networking) -> Vec<Network> {
    listed(&networking.machine_network, |it| &it.cidr, "machine network", ([10, 0, 0, 0], 16))
}

pub fn entries_have_a_cidr(subject: &Subject<'_>, report: &mut Report) {
    let networking = &subject.config.networking;
    let machines = networking.machine_network.iter().map(|entry| &entry.cidr);
    for cidr in machines.chain(networking.cluster_network.iter().map(|entry| &entry.cidr)) {
        require(cidr, "give the network, as in `cidr: 192.168.10.0/24`", report);
    }
}

pub fn networks_are_disjoint(subject: &Subject<'_>, report: &mut Report) {
    let networking = &subject.config.networking;
    let mut all = machine_networks(networking);
    all.extend(listed(
        &networking.service_network,
        |it| it,
        "service network",
        ([172, 30, 0, 0], 16),
    ));
    all.extend(listed(
        &networking.cluster_network,
        |it| &it.cidr,
        "pod network",
        ([10, 128, 0, 0], 14),
    ));
    for (earlier, later) in overlaps(&all, |network| network.net.into()) {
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

pub fn vips_come_in_pairs(subject: &Subject<'_>, report: &mut Report) {
    let (api, ingress) = (&subject.vsphere.api_vips, &subject.vsphere.ingress_vips);
    for (list, other) in [(api, ingress), (ingress, api)] {
        if list.is_unset() && other.values().next().is_some() {
            let help = "give both the API and the ingress a VIP, or neither";
            report.missing(list.place, help).related(other.place, "this is set");
        }
        // A longer list has been reported for its length.
        let families = list.placed().map(|(vip, place)| (vip.addr.is_ipv4(), place));
        for (_, place, first) in repeats(families.filter(|_| list.len() == 2)) {
            let message = "these two VIPs are of the same address family";
            let help = "keep one, or make them one IPv4 and one IPv6 address";
            report.add(Code::VipFamily, place, message, help).related(first, "the first");
        }
    }
    for (vip, place) in ingress.placed().filter(|_| !subject.vsphere.is_user_managed()) {
        if let Some((_, first)) = api.placed().take(2).find(|(api, _)| api.addr == vip.addr) {
            let message = format!("{} is the VIP of both the API and the ingress", vip.addr);
            let help = "give each its own; with a load balancer of your own, set \
                        `loadBalancer.type: UserManaged`";
            report.add(Code::DuplicateAddress, place, message, help).related(first, "the API's");
        }
    }
}
