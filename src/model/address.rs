//! Addresses, networks and ranges. Some keep their spelling, because the installer copies it.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use ipnet::IpNet;

use super::Parse;
use crate::diagnostic::{Code, Problem};

/// A bare address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ip {
    pub addr: IpAddr,
    pub typed: String,
}

/// A machine's address with its prefix length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAddress {
    pub net: IpNet,
    /// This is the part before the slash, as it was typed.
    pub typed: String,
}

/// A network, without host bits.
#[derive(Clone, Copy)]
pub struct Cidr(pub IpNet);

/// A range of addresses. Both ends are included, and are of one family.
#[derive(Clone, Copy)]
pub struct AddressRange {
    pub first: IpAddr,
    pub last: IpAddr,
}

/// `rest` is what follows the address in its field.
fn parse_address(text: &str, rest: &str, code: Code) -> Result<IpAddr, Problem> {
    let meant = match text.parse::<IpAddr>() {
        Ok(addr) if addr.to_canonical() == addr => return Ok(addr),
        Ok(mapped) => Some((mapped.to_canonical().to_string(), "as IPv4")),
        Err(_) => respelling(text),
    };
    let help = match &meant {
        Some((addr, how)) => format!("write `{addr}`, {how}"),
        None => "write one address, such as `192.168.10.21` or `fd00:10::21`".to_owned(),
    };
    let problem = Problem::new(code, format!("`{text}` is not an IP address"), help);
    if !has_one_reading(text, rest) {
        return Err(problem);
    }
    Err(problem.fixed_by(meant.map(|(addr, _)| addr + rest)))
}

/// Tells whether a respelling keeps the meaning. Some tools read `010` as eight, a network is
/// no host, and the prefix length of a mapped address counts the bits of IPv6.
fn has_one_reading(text: &str, rest: &str) -> bool {
    if text.contains('/') {
        return text.parse().is_ok_and(|net: IpNet| {
            net.addr() != net.network() || net.prefix_len() == net.max_prefix_len()
        });
    }
    let could_be_octal =
        |octet: &str| octet.starts_with('0') && octet.parse().is_ok_and(|value: u8| value > 7);
    !text.split('.').any(could_be_octal) && (rest.is_empty() || !text.contains(':'))
}

fn respelling(text: &str) -> Option<(String, &'static str)> {
    if let Some((addr, _)) = text.split_once('/') {
        let is_address = addr.parse::<IpAddr>().is_ok();
        return is_address.then(|| (addr.to_owned(), "without a prefix length"));
    }
    let octets = text.split('.').map(|part| part.parse::<u8>().ok()).collect::<Option<Vec<_>>>()?;
    Some((Ipv4Addr::from(<[u8; 4]>::try_from(octets).ok()?).to_string(), "without leading zeros"))
}

fn parse_with_prefix(text: &str, code: Code) -> Result<(IpNet, &str), Problem> {
    let (typed, prefix) = text.split_once('/').unwrap_or((text, ""));
    let addr = parse_address(typed, text.get(typed.len()..).unwrap_or_default(), code)?;
    // Go takes leading zeros here, and no sign.
    let length = if prefix.starts_with('+') { None } else { prefix.parse::<u8>().ok() };
    if let Some(net) = length.and_then(|length| IpNet::new(addr, length).ok()) {
        return Ok((net, typed));
    }
    let (usual, longest) = if addr.is_ipv4() { (24, 32) } else { (64, 128) };
    let mask = prefix.parse::<IpAddr>().ok();
    let mask = mask.filter(|mask| mask.is_ipv4() == addr.is_ipv4() && !mask.is_unspecified());
    let netmask = mask.and_then(|mask| ipnet::ip_mask_to_prefix(mask).ok());
    let (message, help) = match netmask {
        Some(length) => {
            ("has a netmask for its prefix length", format!("write `{typed}/{length}`"))
        }
        None if prefix.is_empty() => {
            ("has no prefix length", format!("add the subnet's, as in `{typed}/{usual}`"))
        }
        None => ("has no valid prefix length", format!("end it in a number from 0 to {longest}")),
    };
    Err(Problem::new(code, format!("`{text}` {message}"), help)
        .fixed_by(netmask.map(|length| format!("{typed}/{length}"))))
}

impl Parse for Ip {
    fn parse(text: &str) -> Result<Self, Problem> {
        Ok(Self { addr: parse_address(text, "", Code::InvalidAddress)?, typed: text.to_owned() })
    }
}

impl Parse for HostAddress {
    fn parse(text: &str) -> Result<Self, Problem> {
        let (net, typed) = parse_with_prefix(text, Code::InvalidAddress)?;
        Ok(Self { net, typed: typed.to_owned() })
    }
}

impl Parse for Cidr {
    fn parse(text: &str) -> Result<Self, Problem> {
        let (net, _) = parse_with_prefix(text, Code::InvalidCidr)?;
        if net.trunc() == net {
            return Ok(Self(net));
        }
        let message = format!("`{text}` is an address within a network, not the network");
        // There is no fix, since the mistake may as well be in the prefix length.
        Err(Problem::new(Code::InvalidCidr, message, format!("write `{}`", net.trunc())))
    }
}

impl Parse for AddressRange {
    fn parse(text: &str) -> Result<Self, Problem> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (what, help) = match (
            parse_address(first.trim(), "", Code::InvalidRange),
            parse_address(last.trim(), "", Code::InvalidRange),
        ) {
            (Ok(first), Ok(last)) if first.is_ipv4() != last.is_ipv4() => {
                ("mixes IPv4 and IPv6", "give each family an entry of its own under `addresses`")
            }
            (Ok(first), Ok(last)) if first > last => {
                ("runs backwards", "put the lower address first")
            }
            (Ok(first), Ok(last)) => return Ok(Self { first, last }),
            _ if text.contains(['–', '—']) => {
                ("has a dash for its hyphen", "write a plain `-`")
            }
            _ => (
                "is not a range of addresses",
                "write both ends in full, as in `192.168.10.40-192.168.10.49`",
            ),
        };
        Err(Problem::new(Code::InvalidRange, format!("`{text}` {what}"), help)
            .fixed_by(text.contains(['–', '—']).then(|| text.replace(['–', '—'], "-"))))
    }
}

impl AddressRange {
    /// Returns the number of addresses, or `usize::MAX` if there are more.
    pub fn size(self) -> usize {
        let bits = |addr: IpAddr| match addr {
            IpAddr::V4(v4) => u128::from(v4.to_bits()),
            IpAddr::V6(v6) => v6.to_bits(),
        };
        let span = bits(self.last).saturating_sub(bits(self.first));
        usize::try_from(span).unwrap_or(usize::MAX).saturating_add(1)
    }

    pub fn ends(self) -> RangeInclusive<IpAddr> {
        self.first..=self.last
    }

    pub fn contains(self, addr: IpAddr) -> bool {
        self.ends().contains(&addr)
    }

    /// The iterator is lazy, so that a huge range costs nothing.
    pub fn addresses(self) -> impl Iterator<Item = IpAddr> {
        let next = |addr: &IpAddr| match addr {
            IpAddr::V4(v4) => Some(Ipv4Addr::from(v4.to_bits().checked_add(1)?).into()),
            IpAddr::V6(v6) => Some(Ipv6Addr::from(v6.to_bits().checked_add(1)?).into()),
        };
        std::iter::successors(Some(self.first), next).take_while(move |addr| *addr <= self.last)
    }
}

/// The addresses of any number of networks, to be asked about in logarithmic time.
pub struct Coverage(Vec<IpNet>);

impl Coverage {
    pub fn of(networks: impl IntoIterator<Item = IpNet>) -> Self {
        Self(IpNet::aggregate(&networks.into_iter().collect()))
    }

    pub fn contains(&self, addr: IpAddr) -> bool {
        let candidate = self.0.get(self.0.partition_point(|net| net.broadcast() < addr));
        candidate.is_some_and(|net| net.contains(&addr))
    }
}

impl From<IpNet> for AddressRange {
    fn from(net: IpNet) -> Self {
        Self { first: net.network(), last: net.broadcast() }
    }
}

impl fmt::Display for AddressRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(f, "{}", self.first),
            false => write!(f, "{}-{}", self.first, self.last),
        }
    }
}
