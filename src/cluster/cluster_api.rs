//! Reads Cluster API's Machines and VSphereMachines.

use std::mem::replace;

use indexmap::IndexSet;

use super::document::{Document, path};
use super::spec::FieldReader;
use super::{Address, Field, Nic, Spec, Stated};
use crate::diagnostic::{FieldPath, Step};
use crate::model::kargs::VMX_KEY;
use crate::model::{Kargs, Kind};
use crate::plan::vmx;

const VMX_KEYS: &str = "customVMXKeys";
const DEVICES: &[&str] = &["spec", "network", "devices"];

/// Where an object of this kind has a field, if it has that field.
pub(super) fn path_of(kind: Kind, field: &Field, nic: usize) -> Option<FieldPath> {
    let within_spec: &[&str] = match field {
        Field::DeploymentZone => &["failureDomain"],
        Field::ClusterName if kind == Kind::ClusterApiMachine => &["clusterName"],
        Field::BootstrapSecret if kind == Kind::ClusterApiMachine => {
            &["bootstrap", "dataSecretName"]
        }
        _ if kind != Kind::VSphereMachine => return None,
        Field::Cpus => &["numCPUs"],
        Field::CoresPerSocket => &["numCoresPerSocket"],
        Field::Memory => &["memoryMiB"],
        Field::Disk => &["diskGiB"],
        Field::DataDisk => &["dataDisks"],
        Field::Server => &["server"],
        Field::Datacenter => &["datacenter"],
        Field::Datastore => &["datastore"],
        Field::Folder => &["folder"],
        Field::ResourcePool => &["resourcePool"],
        Field::Template => &["template"],
        Field::Tag => &["tagIDs"],
        Field::CloneMode => &["cloneMode"],
        Field::HostName => &[VMX_KEYS, vmx::HOSTNAME],
        Field::Domain => &[VMX_KEYS, vmx::DOMAIN],
        Field::StealClock => &[VMX_KEYS, vmx::STEAL_CLOCK],
        Field::Address | Field::Gateway | Field::Nameserver => &[VMX_KEYS, VMX_KEY, field.noun()],
        Field::Network => {
            return Some(path(&[DEVICES]).with(Step::Index(nic)).with_key("networkName"));
        }
        Field::MacAddress => {
            return Some(path(&[DEVICES]).with(Step::Index(nic)).with_key("macAddr"));
        }
        _ => return None,
    };
    Some(path(&[&["spec"], within_spec]))
}

pub(super) fn read(object: &mut Document) -> Spec {
    let mut spec = Spec::read(object);
    if object.kind == Kind::VSphereMachine {
        let count = object.count(&path(&[DEVICES]));
        let adapters = Vec::from_iter((0..count).map(|nic| {
            adapter(object.take(Field::Network, nic), object.take(Field::MacAddress, nic))
        }));
        // The kargs stay in the remainder too, since their order and spacing count in a manifest.
        let kargs = object.get(path(&[&["spec", VMX_KEYS, VMX_KEY]]).steps());
        spec.nics = Some(with_kargs(adapters, kargs.and_then(|kargs| kargs.as_str())));
    }
    spec
}

/// A NIC of a VM, before any kargs give it addresses.
pub(super) fn adapter(network: Stated<String>, mac_address: Stated<String>) -> Nic {
    let (interface, address_pools) = (Stated::Unknown, Stated::Unknown);
    Nic { network, mac_address, interface, address_pools, ..Nic::absent() }
}

/// Gives the first NIC every address of the kargs. They may name a NIC as its guest does, and nothing
/// outside the guest tells which one that is.
pub(super) fn with_kargs(mut nics: Vec<Nic>, kargs: Option<&str>) -> Vec<Nic> {
    let (Some(first), Some(text)) = (nics.first_mut(), kargs) else { return nics };
    let Some(Kargs { addresses, nameservers, .. }) = Kargs::parse(text) else {
        // Kargs of another form are shown whole, in the place of the address.
        first.addresses = Stated::list([Address::new(text, None)], None);
        return nics;
    };
    let gateways = addresses.iter().filter_map(|address| Some(address.gateway.as_ref()?.addr));
    let gateways = IndexSet::<_>::from_iter(gateways).into_iter();
    first.gateways = Stated::list(gateways.map(|gateway| Address::new(gateway, None)), None);
    first.addresses =
        Stated::list(addresses.iter().map(|address| Address::new(address.net, None)), None);
    first.nameservers =
        Stated::list(nameservers.iter().map(|server| Address::new(server.addr, None)), None);
    nics
}

/// The spec of a planned machine, with its addresses as [`with_kargs`] would read them from its VM.
pub(super) fn as_kargs_tell(mut spec: Spec) -> Spec {
    let (mut addresses, mut gateways) = (Vec::new(), Vec::new());
    for nic in spec.nics.iter_mut().flatten() {
        addresses.extend_from_slice(replace(&mut nic.addresses, Stated::Absent).items());
        gateways.extend_from_slice(replace(&mut nic.gateways, Stated::Absent).items());
    }
    let has_kargs = !spec.has_reservations();
    match spec.nics.iter_mut().flatten().next() {
        Some(first) if has_kargs => {
            first.addresses = Stated::list(addresses, None);
            first.gateways = Stated::list(gateways, None);
        }
        Some(first) => first.nameservers = Stated::Absent,
        None => {}
    }
    spec
}
