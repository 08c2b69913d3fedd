//! The kernel arguments that give a machine its addresses at first boot.

use ipnet::IpNet;

use super::{Address, Ip};

/// The VMX key from which Afterburn reads them.
pub const VMX_KEY: &str = "guestinfo.afterburn.initrd.network-kargs";

pub fn build(addresses: &[Address], nameservers: &[Ip]) -> String {
    let ips = addresses.iter().map(|address| {
        let gateway = address.route().map(bracketed).unwrap_or_default();
        match address.host.net {
            IpNet::V4(net) => format!("ip={}::{gateway}:{}:::none", net.addr(), net.netmask()),
            IpNet::V6(net) => format!("ip=[{}]::{gateway}:{}:::none", net.addr(), net.prefix_len()),
        }
    });
    let servers = nameservers.iter().map(|server| format!("nameserver={}", bracketed(server)));
    ips.chain(servers).collect::<Vec<_>>().join(" ")
}

fn bracketed(ip: &Ip) -> String {
    match ip.addr.is_ipv6() {
        true => format!("[{}]", ip.typed),
        false => ip.typed.clone(),
    }
}
