//! Reads the Machine API's objects: Machines, their sets, autoscalers and IPAddresses.

use super::document::{Document, path};
use super::spec::FieldReader;
use super::{Address, Field, Nic, Spec, Stated};
use crate::diagnostic::{FieldPath, Step};
use crate::model::Kind;

const PROVIDER_SPEC: &[&str] = &["spec", "providerSpec", "value"];
const DEVICES: &[&str] = &["network", "devices"];

/// The part of an object that a field's keys start from.
enum Part {
    /// A set or an autoscaler as a whole.
    Set,
    /// A Machine as a whole, or a set's template for one.
    Machine,
    ProviderSpec,
    /// One item of the provider's `network.devices`.
    Device,
}

/// Where an object of this kind has a field, if it has that field.
pub(super) fn path_of(kind: Kind, field: &Field, nic: usize) -> Option<FieldPath> {
    let (part, within): (Part, &[&str]) = match field {
        Field::Address if kind == Kind::IpAddress => (Part::Machine, &["spec", "address"]),
        Field::Gateway if kind == Kind::IpAddress => (Part::Machine, &["spec", "gateway"]),
        Field::MinReplicas if kind == Kind::MachineAutoscaler => {
            (Part::Set, &["spec", "minReplicas"])
        }
        Field::MaxReplicas if kind == Kind::MachineAutoscaler => {
            (Part::Set, &["spec", "maxReplicas"])
        }
        _ if matches!(kind, Kind::IpAddress | Kind::MachineAutoscaler) => return None,
        Field::Cpus => (Part::ProviderSpec, &["numCPUs"]),
        Field::CoresPerSocket => (Part::ProviderSpec, &["numCoresPerSocket"]),
        Field::Memory => (Part::ProviderSpec, &["memoryMiB"]),
        Field::Disk => (Part::ProviderSpec, &["diskGiB"]),
        Field::DataDisk => (Part::ProviderSpec, &["dataDisks"]),
        Field::Server => (Part::ProviderSpec, &["workspace", "server"]),
        Field::Datacenter => (Part::ProviderSpec, &["workspace", "datacenter"]),
        Field::Datastore => (Part::ProviderSpec, &["workspace", "datastore"]),
        Field::Folder => (Part::ProviderSpec, &["workspace", "folder"]),
        Field::ResourcePool => (Part::ProviderSpec, &["workspace", "resourcePool"]),
        Field::VmGroup => (Part::ProviderSpec, &["workspace", "vmGroup"]),
        Field::Template => (Part::ProviderSpec, &["template"]),
        Field::Snapshot => (Part::ProviderSpec, &["snapshot"]),
        Field::CloneMode => (Part::ProviderSpec, &["cloneMode"]),
        Field::Tag => (Part::ProviderSpec, &["tagIDs"]),
        Field::UserDataSecret => (Part::ProviderSpec, &["userDataSecret", "name"]),
        Field::CredentialsSecret => (Part::ProviderSpec, &["credentialsSecret", "name"]),
        Field::Network => (Part::Device, &["networkName"]),
        Field::Address => (Part::Device, &["ipAddrs"]),
        Field::Gateway => (Part::Device, &["gateway"]),
        Field::Nameserver => (Part::Device, &["nameservers"]),
        Field::AddressPool => (Part::Device, &["addressesFromPools"]),
        Field::NodeLabel => (Part::Machine, &["spec", "metadata", "labels"]),
        Field::MachineLabel => (Part::Machine, &["metadata", "labels"]),
        Field::Taint => (Part::Machine, &["spec", "taints"]),
        Field::Replicas => (Part::Set, &["spec", "replicas"]),
        Field::DeletePolicy => (Part::Set, &["spec", "deletePolicy"]),
        Field::SetLabel => (Part::Set, &["metadata", "labels"]),
        Field::Selector => (Part::Set, &["spec", "selector"]),
        Field::State if kind == Kind::ControlPlaneMachineSet => (Part::Set, &["spec", "state"]),
        Field::FailureDomain if kind == Kind::ControlPlaneMachineSet => {
            (Part::Machine, &["failureDomains", "vsphere"])
        }
        // The rest are named too, so that a new field does not compile until it has a place here.
        Field::State | Field::FailureDomain | Field::MinReplicas | Field::MaxReplicas => {
            return None;
        }
        Field::Zone | Field::HostName | Field::Domain | Field::StealClock => return None,
        Field::ClusterName | Field::BootstrapSecret | Field::DeploymentZone => return None,
        Field::AutoscalerName | Field::Name | Field::Owner | Field::Accessory => return None,
        Field::Addressing | Field::MacAddress | Field::Interface => return None,
        Field::Retired | Field::Setting(..) | Field::Other(_) => return None,
    };
    match part {
        Part::Set if kind == Kind::Machine => None,
        Part::Set => Some(path(&[within])),
        Part::Machine => Some(path(&[kind.machine_keys(), within])),
        Part::ProviderSpec => Some(path(&[kind.machine_keys(), PROVIDER_SPEC, within])),
        Part::Device => Some(devices(kind).with(Step::Index(nic)).with_key(*within.first()?)),
    }
}

fn devices(kind: Kind) -> FieldPath {
    path(&[kind.machine_keys(), PROVIDER_SPEC, DEVICES])
}

pub(super) fn read(object: &mut Document) -> Spec {
    let nics = match object.kind {
        Kind::MachineAutoscaler => None,
        Kind::IpAddress => Some(vec![claimed_address(object)]),
        kind => Some((0..object.count(&devices(kind))).map(|index| nic(object, index)).collect()),
    };
    Spec { nics, ..Spec::read(object) }
}

fn nic(object: &mut Document, index: usize) -> Nic {
    let mut nic = Nic {
        network: object.take(Field::Network, index),
        addresses: object.take(Field::Address, index),
        gateways: object.take(Field::Gateway, index).map(|gateway| vec![gateway]),
        nameservers: object.take(Field::Nameserver, index),
        address_pools: object.take(Field::AddressPool, index),
        mac_address: Stated::Unknown,
        interface: Stated::Unknown,
    };
    let claims_its_addresses = nic.address_pools.get().is_some() && nic.addresses.get().is_none();
    if object.is_running && object.kind == Kind::Machine && claims_its_addresses {
        // The Machine's IPAddresses have them.
        (nic.addresses, nic.gateways) = (Stated::Unknown, Stated::Unknown);
    }
    nic
}

/// An IPAddress is read as a NIC that has nothing but that address and its gateway.
fn claimed_address(object: &mut Document) -> Nic {
    let address: Stated<String> = object.take(Field::Address, 0);
    let addresses = address.map(|address| {
        let prefix: Option<u8> = object.take_at(&path(&[&["spec", "prefix"]]));
        vec![Address::new(
            prefix.map_or(address.clone(), |prefix| format!("{address}/{prefix}")),
            None,
        )]
    });
    Nic {
        addresses,
        gateways: object.take(Field::Gateway, 0).map(|gateway| vec![gateway]),
        ..Nic::default()
    }
}
