//! The DNS records that a cluster needs before it is installed.

use std::net::IpAddr;

use super::{Export, Tool, not_exported, spreadsheet, title, warn_of_a_derived_id};
use crate::diagnostic::{Code, Report, words};
use crate::model::dns;
use crate::plan::Plan;

/// An absolute name, with one of its addresses.
struct Host {
    name: String,
    address: IpAddr,
}

pub fn records(plan: &Plan, export: &Export, report: &mut Report) -> String {
    super::warn_of_a_taken_address(plan, export, report);
    let (hosts, left_out) = hosts(plan, export, report);
    let forward = hosts.iter().map(|it| {
        let kind = if it.address.is_ipv4() { "A" } else { "AAAA" };
        [it.name.clone(), kind.to_owned(), it.address.to_string()]
    });
    let reverse = hosts
        .iter()
        .filter(|it| !it.name.starts_with('*'))
        .map(|it| [pointer(it.address), "PTR".to_owned(), it.name.clone()]);

    let (what, rows): (_, Vec<_>) = match export.tool {
        Tool::DnsCsv => {
            return spreadsheet::csv(
                [["name", "type", "value"].map(String::from)]
                    .into_iter()
                    .chain(forward)
                    .chain(reverse)
                    .map(Vec::from),
            );
        }
        Tool::ReverseDns => ("the reverse records", reverse.collect()),
        _ => ("the records", forward.collect()),
    };
    let comments = [title(plan, what)].into_iter().chain(left_out).map(|it| format!("; {it}.\n"));
    comments
        .chain(rows.iter().map(|[name, kind, value]| format!("{name} IN {kind} {value}\n")))
        .collect()
}

/// And a sentence on each thing that is left out.
fn hosts(plan: &Plan, export: &Export, report: &mut Report) -> (Vec<Host>, Vec<String>) {
    let host =
        |label: &str, address: IpAddr| Host { name: format!("{label}.{}.", plan.domain), address };
    let (mut hosts, mut left_out) = (Vec::new(), Vec::new());
    for endpoint in plan.networks.endpoints() {
        let addresses = if export.load_balancer.is_empty() {
            &endpoint.addresses
        } else {
            &export.load_balancer
        };
        hosts.extend(addresses.iter().map(|it| host(endpoint.label, *it)));
    }
    if hosts.is_empty() {
        let message = "`api`, `api-int` and `*.apps` are left out: the config has no VIPs";
        not_exported(
            plan.name_place,
            message,
            "give the export the address of your load balancer",
            report,
        );
        left_out.push("Left out, for want of an address: api, api-int and *.apps".to_owned());
    }

    let (dhcp, fixed): (Vec<_>, Vec<_>) = plan
        .machines()
        .filter(|(pool, _)| export.takes(pool))
        .partition(|(_, it)| it.network.is_none());
    for (pool, machine) in &fixed {
        let is_taken = ["api", "api-int", "apps"].contains(&machine.name.as_str());
        if is_taken
            || !dns::is_label(&machine.name)
            || !dns::is_subdomain(&format!("{}.{}", machine.name, plan.domain))
        {
            let message =
                format!("`{}` cannot be a machine's name in the cluster's domain", machine.name);
            report.add(
                Code::CannotExport,
                machine.name_place.or(pool.file).unwrap_or(plan.name_place),
                message,
                "use a shorter or another name",
            );
        }
        hosts.extend(machine.addresses().iter().map(|it| host(&machine.name, it.host.net.addr())));
    }
    if fixed.iter().any(|(_, it)| it.name_place.is_none()) {
        warn_of_a_derived_id(plan, report);
    }
    if !dhcp.is_empty() {
        let names = words::some_of(dhcp.iter().map(|(_, it)| &it.name), 12);
        let message =
            format!("machines that use DHCP have no known address, and are left out: {names}");
        not_exported(
            plan.name_place,
            message,
            "have the DHCP server register them, or give their pools `addresses`",
            report,
        );
        left_out.push(format!("Left out, since they use DHCP: {names}"));
    }
    (hosts, left_out)
}

fn pointer(address: IpAddr) -> String {
    match address {
        IpAddr::V4(v4) => {
            v4.octets().iter().rev().map(|it| format!("{it}.")).collect::<String>()
                + "in-addr.arpa."
        }
        IpAddr::V6(v6) => {
            hex::encode(v6.octets()).chars().rev().flat_map(|it| [it, '.']).collect::<String>()
                + "ip6.arpa."
        }
    }
}
