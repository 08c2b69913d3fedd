//! A DHCP server's configuration, which gives each machine its planned address by its MAC address.

mod dhcpd;
mod dnsmasq;
mod kea;
mod subnets;

use super::{Export, Tool, title};
use crate::diagnostic::Report;
use crate::plan::Plan;
use subnets::Subnet;

pub fn subnets<'a>(plan: &'a Plan, export: &Export, report: &mut Report) -> Vec<Subnet<'a>> {
    let subnets = subnets::of(plan, export, report);
    if export.tool == Tool::Dnsmasq {
        dnsmasq::require_plain_names(plan, &subnets, report);
    }
    subnets
}

pub fn configuration(plan: &Plan, export: &Export, subnets: &[Subnet<'_>]) -> String {
    let title = title(plan, "the DHCP reservations");
    match (export.tool, export.is_fragment) {
        (Tool::Kea, true) => kea::reservations(subnets),
        (Tool::Kea, false) => kea::configuration(&title, subnets),
        (Tool::Dnsmasq, true) => format!("# {title}.\n{}", dnsmasq::reservations(subnets)),
        (Tool::Dnsmasq, false) => format!("# {title}.\n{}", dnsmasq::configuration(subnets)),
        (_, true) => format!("# {title}.\n{}", dhcpd::reservations(subnets)),
        (_, false) => format!("# {title}.\n{}", dhcpd::configuration(subnets)),
    }
}
