//! Reservations for dnsmasq.

use super::subnets::{Options, Reservation, Subnet, joined};
use crate::diagnostic::{Code, Report};
use crate::plan::Plan;

pub fn configuration(subnets: &[Subnet<'_>]) -> String {
    let mut text =
        "\n# It serves DHCP alone. Remove this line to have it answer DNS too.\nport=0\n"
            .to_owned();
    for Subnet { net, options, reservations } in subnets {
        let tag = format!("net-{}", net.network());
        text += &format!("\ndhcp-range=set:{tag},{},static,{}\n", net.network(), net.netmask());
        if reservations.iter().all(|reserved| reserved.options.is_empty()) {
            text += &option_lines(&tag, options);
            text.extend(reservations.iter().map(|reserved| host(reserved, None)));
            continue;
        }
        // Which of two tagged options wins is not documented, so each host gets all of its own.
        for reserved in reservations {
            let tag = format!("host-{}", reserved.address);
            text += &host(reserved, Some(&tag));
            text += &option_lines(&tag, &reserved.options.over(options));
        }
    }
    text
}

pub fn reservations(subnets: &[Subnet<'_>]) -> String {
    let all = subnets.iter().flat_map(|subnet| &subnet.reservations);
    all.map(|reserved| host(reserved, None)).collect()
}

fn host(reserved: &Reservation<'_>, tag: Option<&str>) -> String {
    let tag = tag.map(|tag| format!(",set:{tag}")).unwrap_or_default();
    let name = reserved.host_name().map(|name| format!(",{name}")).unwrap_or_default();
    format!("dhcp-host={}{tag},{}{name}\n", reserved.mac, reserved.address)
}

/// An option without a value keeps dnsmasq from naming itself as the router or the nameserver.
fn option_lines(tag: &str, options: &Options) -> String {
    let values = [
        ("router", joined(options.router.as_slice(), ",")),
        ("dns-server", joined(&options.nameservers, ",")),
    ];
    let line = |(name, value): (&str, String)| {
        let comma = if value.is_empty() { "" } else { "," };
        format!("dhcp-option=tag:{tag},option:{name}{comma}{value}\n")
    };
    values.into_iter().map(line).collect()
}

/// dnsmasq tells the fields of a host apart by their looks, and has no way to quote one.
pub fn require_plain_names(plan: &Plan, subnets: &[Subnet<'_>], report: &mut Report) {
    for reserved in subnets.iter().flat_map(|subnet| &subnet.reservations) {
        let Some(name) = reserved.host_name() else { continue };
        let number = name.strip_suffix(['s', 'm', 'h', 'd', 'w']).unwrap_or(name);
        let is_duration = !number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit());
        if is_duration || ["infinite", "ignore"].contains(&name) {
            let place = reserved.machine.name_place.unwrap_or(plan.name_place);
            let message =
                format!("dnsmasq would take the name `{name}` for a setting of the lease");
            report.add(Code::CannotExport, place, message, "use another name, or another server");
        }
    }
}
