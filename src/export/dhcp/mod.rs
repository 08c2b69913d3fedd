//! A DHCP server's configuration, which gives each machine its planned address by its MAC address.

mod dhcpd;
mod dnsmasq;
mod kea;
mod subnets;

use super::{Export, Tool, title};
use crate::diagnostic::Report;
use crate::plan::Plan;

pub fn configuration(plan: &Plan, export: &Export, report: &mut Report) -> String {
    let subnets = subnets::of(plan, export, report);
    let title = title(plan, "the DHCP reservations");
    match (export.tool, export.is_fragment) {
        (Tool::Kea, true) => kea::reservations(&subnets),
        (Tool::Kea, false) => kea::configuration(&title, &subnets),
        (Tool::Dnsmasq, is_fragment) => {
            dnsmasq::require_plain_names(plan, &subnets, report);
            let write = if is_fragment { dnsmasq::reservations } else { dnsmasq::configuration };
            format!("# {title}.\n{}", write(&subnets))
        }
        (_, true) => format!("# {title}.\n{}", dhcpd::reservations(&subnets)),
        (_, false) => format!("# {title}.\n{}", dhcpd::configuration(&subnets)),
    }
}
