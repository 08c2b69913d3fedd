//! The kernel arguments that give a machine its addresses at first boot.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use super::{InterfaceName, Ip, Mac, Parse};

/// Afterburn reads the kernel arguments from this VMX key.
pub const VMX_KEY: &str = "guestinfo.afterburn.initrd.network-kargs";

/// A machine's static network settings. Where no adapter is named, `Display` writes them as the
/// installer does.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Kargs {
    /// The adapter that asks DHCP, while others have static addresses.
    pub dhcp: Option<Device>,
    pub addresses: Vec<StaticAddress>,
    pub nameservers: Vec<Ip>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct StaticAddress {
    pub net: IpNet,
    pub gateway: Option<Ip>,
    /// Without one, the address goes to whichever adapter the machine finds.
    pub device: Option<Device>,
}

/// How the kernel arguments name a network adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Device {
    Named(String),
    WithMac(Mac),
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::WithMac(mac) => f.write_str(&mac.with_hyphens()),
        }
    }
}

impl Device {
    fn parse(text: &str) -> Option<Self> {
        match Mac::of_any_kind(text) {
            Some(mac) if text.contains('-') => Some(Self::WithMac(mac)),
            _ => InterfaceName::parse(text).ok().map(|name| Self::Named(name.0)),
        }
    }
}

fn bracketed(ip: &Ip) -> String {
    match ip.addr.is_ipv6() {
        true => format!("[{}]", ip.typed),
        false => ip.typed.clone(),
    }
}

fn unbracketed(text: &str) -> Option<Ip> {
    Ip::parse(text.trim_matches(['[', ']'])).ok()
}

impl fmt::Display for Kargs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dhcp = self.dhcp.iter().map(|device| format!("ip={device}:dhcp"));
        let ips = self.addresses.iter().map(|StaticAddress { net, gateway, device }| {
            let gateway = gateway.as_ref().map(bracketed).unwrap_or_default();
            let device = device.as_ref().map(Device::to_string).unwrap_or_default();
            let addr = net.addr();
            match net {
                IpNet::V4(net) => format!("ip={addr}::{gateway}:{}::{device}:none", net.netmask()),
                IpNet::V6(net) => {
                    format!("ip=[{addr}]::{gateway}:{}::{device}:none", net.prefix_len())
                }
            }
        });
        let servers =
            self.nameservers.iter().map(|server| format!("nameserver={}", bracketed(server)));
        f.write_str(&dhcp.chain(ips).chain(servers).collect::<Vec<_>>().join(" "))
    }
}

impl Kargs {
    /// Returns `None` if the arguments are not in the form that we write.
    pub fn parse(text: &str) -> Option<Self> {
        let mut kargs = Self::default();
        for argument in text.split_whitespace() {
            if let Some(server) = argument.strip_prefix("nameserver=") {
                kargs.nameservers.push(unbracketed(server)?);
                continue;
            }
            let fields = argument.strip_prefix("ip=")?;
            if let Some(device) = fields.strip_suffix(":dhcp")
                && kargs.dhcp.is_none()
            {
                kargs.dhcp = Some(Device::parse(device)?);
                continue;
            }
            let (fields, device) = fields.strip_suffix(":none")?.rsplit_once("::")?;
            let device = if device.is_empty() { None } else { Some(Device::parse(device)?) };
            let (address, rest) = fields.split_once("]::").or_else(|| fields.split_once("::"))?;
            let (gateway, mask) = rest.rsplit_once(':')?;
            let prefix = match mask.parse::<IpAddr>() {
                Ok(mask) => ipnet::ip_mask_to_prefix(mask).ok()?,
                Err(_) => mask.parse().ok()?,
            };
            let gateway = if gateway.is_empty() { None } else { Some(unbracketed(gateway)?) };
            let net = IpNet::new(unbracketed(address)?.addr, prefix).ok()?;
            kargs.addresses.push(StaticAddress { net, gateway, device });
        }
        Some(kargs)
    }
}

#[cfg(test)]
mod tests {
    use super::Kargs;

    #[test]
    fn what_is_written_is_read_back() {
        let text = "ip=192.168.10.21::192.168.10.1:255.255.255.0:::none ip=[fd00:10::21]:::64:::none \
                    ip=[fd00::2]::[FD00::1]:48:::none nameserver=192.168.10.2 nameserver=[fd00:10::2]";
        let kargs = Kargs::parse(text).unwrap();
        assert_eq!(kargs.addresses[1].net, "fd00:10::21/64".parse().unwrap());
        assert_eq!(kargs.addresses[1].gateway, None);
        assert_eq!(kargs.to_string(), text);
        assert_eq!(Kargs::parse("ip=dhcp"), None);

        let bound = "ip=00-50-56-00-0a-15:dhcp ip=10.0.5.21:::255.255.255.0::ens224:none \
                     ip=[fd00:5::21]:::64::00-50-56-00-0c-15:none";
        assert_eq!(Kargs::parse(bound).unwrap().to_string(), bound);
    }
}
