//! Reservations for ISC's dhcpd.

use super::subnets::{Options, Reservation, Subnet};

pub fn configuration(subnets: &[Subnet<'_>]) -> String {
    let mut text = String::new();
    for Subnet { net, options, .. } in subnets {
        let (network, netmask) = (net.network(), net.netmask());
        text += &format!("\nsubnet {network} netmask {netmask} {{\n{}}}\n", option_lines(options));
    }
    // A host is global wherever it is declared, and dhcpd warns of one within a subnet.
    let all = subnets.iter().flat_map(|subnet| &subnet.reservations);
    text.extend(all.map(|reserved| host(reserved, &reserved.options)));
    text
}

pub fn reservations(subnets: &[Subnet<'_>]) -> String {
    let all = subnets.iter().flat_map(|subnet| &subnet.reservations);
    all.map(|reserved| host(reserved, &Options::default())).collect()
}

fn host(reserved: &Reservation<'_>, options: &Options) -> String {
    let Reservation { machine, nic, mac, address, .. } = reserved;
    // Each declaration needs a name of its own, and no machine's has a dot.
    let suffix = if *nic == 0 { String::new() } else { format!(".nic{nic}") };
    let mut text = format!("\nhost {}{suffix} {{\n", machine.name);
    text += &format!("  hardware ethernet {mac};\n  fixed-address {address};\n");
    text.extend(reserved.host_name().map(|name| format!("  option host-name \"{name}\";\n")));
    text + &option_lines(options) + "}\n"
}

fn option_lines(options: &Options) -> String {
    options.by_name().map(|(name, value)| format!("  option {name} {value};\n")).collect()
}
