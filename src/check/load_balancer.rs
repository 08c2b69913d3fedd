//! The rule that the load balancer has an address of its own.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Subject;
use super::addresses::reserved_use;
use crate::diagnostic::{Code, Place, Report};
use crate::plan::Plan;

/// What the address is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It may be meant for either of the others.
    Unknown,
    /// HAProxy may listen on loopback or on every address.
    Listening,
    /// The records of a cluster with one control-plane machine may point straight at it.
    Records,
}

pub(super) fn project_gives_it_an_address_of_its_own(subject: &Subject<'_>, report: &mut Report) {
    addresses(subject.plan, &[], Purpose::Unknown, report);
}

/// Returns the addresses that a caller chose, or else the project's, and reports any that is taken.
pub fn addresses(
    plan: &Plan,
    chosen: &[IpAddr],
    purpose: Purpose,
    report: &mut Report,
) -> Vec<IpAddr> {
    let addresses = match chosen {
        [] => plan.load_balancer.clone(),
        _ => chosen.iter().map(|address| (*address, None)).collect(),
    };
    for (address, given_at) in &addresses {
        if purpose == Purpose::Records
            && let Some(what) = reserved_use(in_machine_network(*address, plan))
        {
            let message = format!("the load balancer's address, {address}, is {what}");
            let help = "give the address at which the machines and the users reach it";
            report.add(
                Code::LoadBalancerAddress,
                given_at.unwrap_or(plan.name_place),
                message,
                help,
            );
        }
        if let [only] = plan.control_plane.machines.as_slice()
            && only.ips().any(|own| own == *address)
            && purpose != Purpose::Listening
        {
            continue;
        }
        let mut report_clash = |owner: Place, message: String, help: &str| {
            let finding =
                report.add(Code::LoadBalancerAddress, given_at.unwrap_or(owner), message, help);
            if given_at.is_some() {
                finding.related(owner, "the other owner");
            }
        };
        if let Some(vip) = plan.networks.vips().find(|vip| vip.addr == *address)
            && !plan.networks.is_user_managed
        {
            let message = format!(
                "the load balancer's address, {address}, is a VIP that the cluster's own machines take"
            );
            let help =
                "set `loadBalancer.type: UserManaged`, or give the load balancer another address";
            report_clash(vip.place, message, help);
        } else if let Some(place) = claim_on(*address, plan) {
            let message = format!("the load balancer's address, {address}, is meant for a machine");
            let help = "give the load balancer an address that is no machine's and is in no pool's `ranges`";
            report_clash(place, message, help);
        }
    }
    addresses.into_iter().map(|(address, _)| address).collect()
}

/// The address with the prefix length of the machine network that holds it, if one does.
fn in_machine_network(address: IpAddr, plan: &Plan) -> IpNet {
    let network = plan.networks.machines.iter().find(|subnet| subnet.net.contains(&address));
    let inside = network.and_then(|subnet| IpNet::new(address, subnet.net.prefix_len()).ok());
    inside.unwrap_or_else(|| address.into())
}

/// The place that gives this address to a machine, or to a pool's later machines.
fn claim_on(wanted: IpAddr, plan: &Plan) -> Option<Place> {
    let mut addresses = plan.machines().flat_map(|(_, machine)| machine.all_addresses());
    if let Some(address) = addresses.find(|address| address.host.net.addr() == wanted) {
        return Some(address.place);
    }
    let mut ranges = plan.pools().flat_map(|pool| &pool.ranges).flat_map(|entry| &entry.ranges);
    let (_, place) = ranges.find(|(range, _)| range.contains(wanted))?;
    Some(*place)
}
