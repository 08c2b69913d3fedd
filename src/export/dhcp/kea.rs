//! Reservations as JSON, for Kea's DHCPv4 server.

use std::net::Ipv4Addr;

use serde::Serialize;

use super::subnets::{self, Options};
use crate::diagnostic::words;
use crate::model::Mac;

#[derive(Serialize)]
struct File<'a> {
    #[serde(rename = "Dhcp4")]
    server: Server<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Server<'a> {
    comment: &'a str,
    interfaces_config: Interfaces,
    /// A machine sends one client ID from its initramfs, and may send another once it is installed.
    match_client_id: bool,
    subnet4: Vec<Subnet<'a>>,
}

#[derive(Serialize)]
struct Interfaces {
    interfaces: [&'static str; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Subnet<'a> {
    /// Kea files its leases under the ID, so that is the subnet's address, and never its position.
    id: u32,
    subnet: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    option_data: Vec<OptionData>,
    reservations: Vec<Reservation<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Reservation<'a> {
    hw_address: Mac,
    ip_address: Ipv4Addr,
    #[serde(skip_serializing_if = "Option::is_none")]
    hostname: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    option_data: Vec<OptionData>,
}

#[derive(Serialize)]
struct OptionData {
    name: &'static str,
    data: String,
}

pub fn configuration(title: &str, subnets: &[subnets::Subnet<'_>]) -> String {
    let subnet4 = subnets.iter().map(|subnet| Subnet {
        id: subnet.net.network().to_bits().max(1),
        subnet: subnet.net.to_string(),
        option_data: option_data(&subnet.options),
        reservations: Vec::from_iter(subnet.reservations.iter().map(|reserved| Reservation {
            option_data: option_data(&reserved.options),
            ..without_options(reserved)
        })),
    });
    let server = Server {
        comment: title,
        interfaces_config: Interfaces { interfaces: ["*"] },
        match_client_id: false,
        subnet4: subnet4.collect(),
    };
    words::json(&File { server })
}

/// A list to include as the value of `reservations`.
pub fn reservations(subnets: &[subnets::Subnet<'_>]) -> String {
    let all = subnets.iter().flat_map(|subnet| &subnet.reservations);
    words::json(&Vec::from_iter(all.map(without_options)))
}

fn without_options<'a>(reserved: &'a subnets::Reservation<'_>) -> Reservation<'a> {
    Reservation {
        hw_address: reserved.mac,
        ip_address: reserved.address,
        hostname: reserved.host_name(),
        option_data: Vec::new(),
    }
}

fn option_data(options: &Options) -> Vec<OptionData> {
    options.by_name().map(|(name, data)| OptionData { name, data }).collect()
}
