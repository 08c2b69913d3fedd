//! The reservations of a plan by subnet, whichever server is to hold them.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use crate::diagnostic::{Code, Place, Report, words};
use crate::export::{Export, MOST_NAMED, not_exported, require_real_infra_id};
use crate::model::{Addressing, Ip, Mac};
use crate::plan::{Address, Machine, Nic, Plan, Pool};

pub struct Subnet<'a> {
    pub net: Ipv4Net,
    /// The options that all its machines agree on.
    pub options: Options,
    pub reservations: Vec<Reservation<'a>>,
}

/// One adapter's address.
pub struct Reservation<'a> {
    pub machine: &'a Machine,
    /// The index of the adapter.
    pub nic: usize,
    pub mac: Mac,
    pub address: Ipv4Addr,
    /// The options that its subnet does not give it.
    pub options: Options,
    place: Place,
}

/// What a lease tells beside the address.
#[derive(Default)]
pub struct Options {
    pub router: Option<Ipv4Addr>,
    pub nameservers: Vec<Ipv4Addr>,
}

impl Options {
    pub fn is_empty(&self) -> bool {
        self.router.is_none() && self.nameservers.is_empty()
    }

    /// These options, and those of the subnet that they lack.
    pub fn over(&self, subnet: &Self) -> Self {
        let with_nameservers = if self.nameservers.is_empty() { subnet } else { self };
        Self {
            router: self.router.or(subnet.router),
            nameservers: with_nameservers.nameservers.clone(),
        }
    }

    /// Each option that is set, under the name that both of ISC's servers know it by.
    pub fn by_name(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lists =
            [("routers", self.router.as_slice()), ("domain-name-servers", &self.nameservers)];
        let given = lists.into_iter().filter(|(_, addresses)| !addresses.is_empty());
        given.map(|(name, addresses)| (name, joined(addresses, ", ")))
    }
}

pub fn joined(addresses: &[Ipv4Addr], separator: &str) -> String {
    Vec::from_iter(addresses.iter().map(Ipv4Addr::to_string)).join(separator)
}

impl Reservation<'_> {
    /// The machine takes its name from the lease of its first adapter.
    pub fn host_name(&self) -> Option<&str> {
        (self.nic == 0).then_some(&self.machine.name)
    }
}

/// Returns the subnets in the order of their addresses.
pub fn of<'a>(plan: &'a Plan, export: &Export, report: &mut Report) -> Vec<Subnet<'a>> {
    let mut by_net: BTreeMap<Ipv4Net, Vec<Reservation<'a>>> = BTreeMap::new();
    let mut left_out = Vec::new();
    for pool in plan.every_pool().filter(|pool| export.includes(pool)) {
        report_lost_addresses(pool, report);
        for machine in &pool.machines {
            let reserved = Vec::from_iter(machine.nics().filter_map(|nic| reserve(machine, nic)));
            if !reserved.iter().any(|(_, reservation)| reservation.nic == 0) {
                left_out.push(machine);
            } else if machine.name_place.is_none() {
                require_real_infra_id(plan, report);
            }
            for (net, reservation) in reserved {
                by_net.entry(net).or_default().push(reservation);
            }
        }
    }
    if by_net.is_empty() {
        let message =
            "no machine has both a MAC address and an IPv4 address, so there is nothing to reserve";
        let help =
            "give the pools `macRanges` and `addresses`, or give the hosts both in a `hostTable`";
        report.add(Code::CannotExport, plan.name_place, message, help);
    } else {
        report_left_out(plan, &left_out, report);
    }
    let subnets =
        Vec::from_iter(by_net.into_iter().map(|(net, reservations)| subnet(net, reservations)));
    require_disjoint(&subnets, report);
    subnets
}

fn ipv4(ip: &Ip) -> Option<Ipv4Addr> {
    if let IpAddr::V4(addr) = ip.addr { Some(addr) } else { None }
}

/// A lease holds one address, so it is the adapter's first of IPv4.
fn leased<'a>(nic: Nic<'a>) -> Option<(Ipv4Net, &'a Address)> {
    nic.addresses.iter().find_map(|address| match address.host.net {
        IpNet::V4(net) => Some((net, address)),
        IpNet::V6(_) => None,
    })
}

fn reserve<'a>(machine: &'a Machine, nic: Nic<'a>) -> Option<(Ipv4Net, Reservation<'a>)> {
    let (mac, (net, address)) = (nic.mac?, leased(nic)?);
    let nameservers = if nic.index == 0 { machine.nameservers() } else { &[] };
    let options = Options {
        router: address.route().and_then(ipv4),
        nameservers: nameservers.iter().filter_map(ipv4).collect(),
    };
    let (nic, place) = (nic.index, address.place);
    Some((net.trunc(), Reservation { machine, nic, mac, address: net.addr(), options, place }))
}

/// Moves each option that is the same in every reservation up to the subnet.
fn subnet(net: Ipv4Net, mut reservations: Vec<Reservation<'_>>) -> Subnet<'_> {
    let options = Options {
        router: take_if_shared(&mut reservations, |options| &mut options.router),
        nameservers: take_if_shared(&mut reservations, |options| &mut options.nameservers),
    };
    Subnet { net, options, reservations }
}

fn take_if_shared<T: Default + PartialEq>(
    reservations: &mut [Reservation<'_>],
    option: fn(&mut Options) -> &mut T,
) -> T {
    let mut values =
        Vec::from_iter(reservations.iter_mut().map(|reservation| option(&mut reservation.options)));
    if values.iter().any(|value| Some(value) != values.first()) {
        return T::default();
    }
    values.iter_mut().fold(T::default(), |_, value| std::mem::take(*value))
}

/// A server picks the subnet by the address, and would give some machines the other's netmask.
fn require_disjoint(subnets: &[Subnet<'_>], report: &mut Report) {
    for (outer, inner) in subnets.iter().zip(subnets.iter().skip(1)) {
        if outer.net.contains(&inner.net)
            && let Some((first, second)) =
                outer.reservations.first().zip(inner.reservations.first())
        {
            let message = format!("the subnet {} lies within the subnet {}", inner.net, outer.net);
            let help = "give the addresses of one network the same prefix length";
            report
                .add(Code::CannotExport, second.place, message, help)
                .related(first.place, "the other subnet");
        }
    }
}

/// A machine without kernel arguments gets no address or nameserver but those of its lease.
fn report_lost_addresses(pool: &Pool, report: &mut Report) {
    if pool.addressing != Addressing::Dhcp {
        return;
    }
    let lost = pool.machines.iter().flat_map(Machine::nics).find_map(|nic| {
        let kept = leased(nic).map(|(net, _)| IpNet::V4(net));
        nic.addresses.iter().find(|address| Some(address.host.net) != kept)
    });
    if let Some(Address { host, place, .. }) = lost {
        let message = format!(
            "this export reserves one IPv4 address for each adapter, and leaves out {} and any like it",
            host.net
        );
        let help = "use `addressing: static`; or reserve it in your DHCPv6 server";
        report.add(Code::AddressNotExported, *place, message, help);
    }
    let lost_server = pool.machines.iter().find_map(|machine| {
        let server = machine.nameservers().iter().find(|server| server.addr.is_ipv6())?;
        Some((server.addr, machine.network.as_ref()?.nameservers_place.or(pool.file)?))
    });
    if let Some((server, place)) = lost_server {
        let message = format!("an IPv4 lease cannot name the nameserver {server}, or any like it");
        let help = "use `addressing: static`; or name it in your DHCPv6 server";
        report.add(Code::DroppedNameservers, place, message, help);
    }
}

fn report_left_out(plan: &Plan, machines: &[&Machine], report: &mut Report) {
    if machines.is_empty() {
        return;
    }
    let names = words::some_of(machines.iter().map(|machine| &machine.name), MOST_NAMED);
    let message =
        format!("machines without a MAC address or an IPv4 address have no reservation: {names}");
    let help = if machines.iter().all(|machine| machine.kargs().is_some()) {
        "they boot with static addresses: keep those out of every range that a server leases"
    } else {
        "give them both, or have a server lease them addresses from a range"
    };
    not_exported(plan.name_place, message, help, report);
}
