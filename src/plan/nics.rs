//! A machine's network adapters, and the kernel arguments that give each its addresses.

use super::{Address, Machine, Network, StaticNetwork};
use crate::diagnostic::Place;
use crate::input::pool;
use crate::model::kargs::{Device, StaticAddress};
use crate::model::{Kargs, Mac};

/// One network adapter of a machine.
#[derive(Clone, Copy)]
pub struct Nic<'a> {
    pub index: usize,
    /// Its port group, unless the machine has no place in a vCenter.
    pub network: Option<&'a Network>,
    pub mac: Option<Mac>,
    /// Its name in the guest, if the pool gives that.
    pub interface: Option<&'a str>,
    /// With none, it takes whatever DHCP offers.
    pub addresses: &'a [Address],
}

impl Nic<'_> {
    /// How the kernel arguments can tell it from the others.
    pub fn device(&self) -> Option<Device> {
        let named = self.interface.map(|name| Device::Named(name.to_owned()));
        named.or(self.mac.map(Device::WithMac))
    }
}

impl Machine {
    /// Its network adapters, in order. There is at least one.
    pub fn nics(&self) -> impl Iterator<Item = Nic<'_>> {
        let count = match self.zone.networks.len() {
            0 => self.mac_addresses.len().max(1),
            networks => networks,
        };
        (0..count).map(|index| {
            let settings = self.static_network(index);
            let interface = settings.and_then(|settings| settings.interface.as_ref());
            Nic {
                index,
                network: self.zone.networks.get(index),
                mac: self.mac_addresses.get(index).map(|(mac, _)| *mac),
                interface: interface.map(|(name, _)| name.as_str()),
                addresses: settings.map_or(&[], |settings| &settings.addresses),
            }
        })
    }

    pub fn static_network(&self, nic: usize) -> Option<&StaticNetwork> {
        if nic == 0 { self.network.as_ref() } else { self.later_networks.get(&nic) }
    }

    /// The addresses of every adapter, those of the first adapter first.
    pub fn all_addresses(&self) -> impl Iterator<Item = &Address> {
        self.static_networks().flat_map(|network| &network.addresses)
    }

    pub fn static_networks(&self) -> impl Iterator<Item = &StaticNetwork> {
        self.network.iter().chain(self.later_networks.values())
    }
}

/// The MAC addresses that a pool's ranges hold for one turn. A range that has run out gives none.
pub(super) fn ranged_macs(file: &pool::Pool, turn: u64) -> Vec<(Mac, Place)> {
    let ranges = file.mac_ranges.placed();
    ranges.map_while(|(range, place)| Some((range.nth(turn)?, place))).collect()
}

/// Returns `None` for a machine without static addresses.
pub(super) fn kargs(machine: &Machine) -> Option<String> {
    let nameservers = machine.static_networks().next()?.nameservers.clone();
    let mut kargs = Kargs { nameservers, ..Kargs::default() };
    // A lone adapter cannot be mistaken, so a MAC address alone leaves the installer's form as it is.
    let is_lone = machine.nics().count() == 1;
    for nic in machine.nics() {
        let device = if is_lone && nic.interface.is_none() { None } else { nic.device() };
        // Once any adapter has an `ip=`, the initramfs brings up no other by itself.
        if nic.index == 0 && nic.addresses.is_empty() {
            kargs.dhcp.clone_from(&device);
        }
        kargs.addresses.extend(nic.addresses.iter().map(|address| StaticAddress {
            net: address.host.net,
            gateway: address.route().cloned(),
            device: device.clone(),
        }));
    }
    Some(kargs.to_string())
}
