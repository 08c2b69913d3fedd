//! The DNS records that a cluster needs before it is installed.

use std::net::IpAddr;

use super::{Export, MOST_NAMED, not_exported, require_real_infra_id, spreadsheet, title};
use crate::check::load_balancer::{self, Purpose};
use crate::diagnostic::{Code, Report, words};
use crate::model::dns;
use crate::plan::{Machine, Plan, Pool};

/// An absolute name, with one of its addresses.
struct Host {
    name: String,
    address: IpAddr,
}

struct Record {
    name: String,
    kind: &'static str,
    value: String,
}

pub struct Records<'a> {
    plan: &'a Plan,
    hosts: Vec<Host>,
    /// The names of the machines that have no record.
    on_dhcp: Vec<&'a str>,
}

impl<'a> Records<'a> {
    pub fn new(plan: &'a Plan, export: &Export, report: &mut Report) -> Self {
        let mut hosts = endpoints(plan, export, report);
        let mut on_dhcp = Vec::new();
        for (pool, machine) in plan.machines().filter(|(pool, _)| export.includes(pool)) {
            if machine.network.is_none() {
                on_dhcp.push(machine.name.as_str());
                continue;
            }
            check_name(plan, pool, machine, report);
            hosts.extend(machine.ips().map(|address| Host::new(&machine.name, plan, address)));
        }
        if !on_dhcp.is_empty() {
            let names = words::some_of(&on_dhcp, MOST_NAMED);
            let message =
                format!("machines that use DHCP have no known address, and are left out: {names}");
            let help = "have the DHCP server register them, or give their pools `addresses`";
            not_exported(plan.name_place, message, help, report);
        }
        Self { plan, hosts, on_dhcp }
    }

    pub fn forward_zone(&self) -> String {
        self.zone_file("the records", self.forward())
    }

    pub fn reverse_zone(&self) -> String {
        self.zone_file("the reverse records", self.reverse())
    }

    pub fn csv(&self) -> String {
        let heading = ["name", "type", "value"].map(String::from).into();
        let records = self.forward().chain(self.reverse());
        let rows = records.map(|record| vec![record.name, record.kind.to_owned(), record.value]);
        spreadsheet::csv([heading].into_iter().chain(rows))
    }

    fn forward(&self) -> impl Iterator<Item = Record> {
        self.hosts.iter().map(Host::address_record)
    }

    fn reverse(&self) -> impl Iterator<Item = Record> {
        self.hosts.iter().filter(|host| !host.name.starts_with('*')).map(Host::pointer_record)
    }

    fn zone_file(&self, what: &str, records: impl Iterator<Item = Record>) -> String {
        let mut text = format!("; {}.\n", title(self.plan, what));
        if !self.on_dhcp.is_empty() {
            let names = words::some_of(&self.on_dhcp, MOST_NAMED);
            text += &format!("; Left out, since they use DHCP: {names}.\n");
        }
        text.extend(
            records.map(|Record { name, kind, value }| format!("{name} IN {kind} {value}\n")),
        );
        text
    }
}

/// The names of the API and the ingress, at the load balancer's addresses or else at the VIPs.
fn endpoints(plan: &Plan, export: &Export, report: &mut Report) -> Vec<Host> {
    let balancer = load_balancer::addresses(plan, &export.load_balancer, Purpose::Records, report);
    let (mut hosts, mut missing) = (Vec::new(), Vec::new());
    for endpoint in plan.networks.endpoints() {
        let addresses = match balancer.as_slice() {
            [] => endpoint.addresses.as_slice(),
            given => given,
        };
        if addresses.is_empty() {
            missing.push(endpoint.label);
        }
        hosts.extend(addresses.iter().map(|address| Host::new(endpoint.label, plan, *address)));
    }
    if !missing.is_empty() {
        let message = format!("there is no address for {}", words::quoted_list(missing, "or"));
        let help = "set `apiVIPs` and `ingressVIPs`, or give the address of your load balancer as `loadBalancer` in `capvgen.yaml`";
        report.add(Code::MissingApiAddress, plan.name_place, message, help);
    }
    hosts
}

fn check_name(plan: &Plan, pool: &Pool, machine: &Machine, report: &mut Report) {
    let name = machine.name.as_str();
    if machine.name_place.is_none() {
        require_real_infra_id(plan, report);
    }
    if ["api", "api-int", "apps"].contains(&name)
        || !dns::is_label(name)
        || !dns::is_subdomain(&format!("{name}.{}", plan.domain))
    {
        let place = machine.name_place.or(pool.file).unwrap_or(plan.name_place);
        let message = format!("`{name}` cannot be a machine's name in the cluster's domain");
        report.add(Code::CannotExport, place, message, "use a shorter or another name");
    }
}

impl Host {
    fn new(label: &str, plan: &Plan, address: IpAddr) -> Self {
        Self { name: format!("{label}.{}.", plan.domain), address }
    }

    fn address_record(&self) -> Record {
        let kind = if self.address.is_ipv4() { "A" } else { "AAAA" };
        Record { name: self.name.clone(), kind, value: self.address.to_string() }
    }

    fn pointer_record(&self) -> Record {
        let name = match self.address {
            IpAddr::V4(v4) => {
                let octets = v4.octets().into_iter().rev().map(|octet| format!("{octet}."));
                octets.collect::<String>() + "in-addr.arpa."
            }
            IpAddr::V6(v6) => {
                let digits = hex::encode(v6.octets());
                digits.chars().rev().flat_map(|digit| [digit, '.']).collect::<String>()
                    + "ip6.arpa."
            }
        };
        Record { name, kind: "PTR", value: self.name.clone() }
    }
}
