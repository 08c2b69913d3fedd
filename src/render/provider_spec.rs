//! How the Machine API describes a VM.

use serde::Serialize;

use super::ipam::PoolReference;
use super::object::{Metadata, Named};
use crate::model::{Ip, Kind, names};
use crate::plan::{AddressPool, DataDisk, Machine, Plan, Pool, Size, Zone};

/// The fields that Cluster API spells in the same way.
#[derive(Serialize)]
pub struct Hardware<'a> {
    #[serde(rename = "numCPUs")]
    cpus: u64,
    #[serde(rename = "numCoresPerSocket")]
    cores_per_socket: u64,
    #[serde(rename = "memoryMiB")]
    memory_mib: u64,
    #[serde(rename = "diskGiB")]
    disk_gib: u64,
    #[serde(rename = "dataDisks", skip_serializing_if = "<[_]>::is_empty")]
    data_disks: &'a [DataDisk],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProviderSpec<'a> {
    api_version: String,
    kind: &'static str,
    pub metadata: Metadata<'static>,
    credentials_secret: Named,
    user_data_secret: Named,
    snapshot: &'static str,
    template: &'a str,
    #[serde(rename = "tagIDs", skip_serializing_if = "<[_]>::is_empty")]
    tag_ids: &'a [String],
    workspace: Workspace<'a>,
    network: Network<'a>,
    #[serde(flatten)]
    hardware: Hardware<'a>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Workspace<'a> {
    Fixed {
        server: &'a str,
        datacenter: &'a str,
        datastore: &'a str,
        folder: &'a str,
        resource_pool: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        vm_group: Option<&'a str>,
    },
    FromFailureDomain {},
}

#[derive(Serialize)]
struct Network<'a> {
    devices: Option<Vec<Device<'a>>>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Device<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    network_name: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    addresses_from_pools: Vec<ClaimedPool<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ip_addrs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nameservers: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ClaimedPool<'a> {
    OfInstaller(PoolReference),
    OfUser(&'a AddressPool),
}

impl<'a> Hardware<'a> {
    fn new(size: Size, data_disks: &'a [DataDisk]) -> Self {
        Self {
            cpus: size.cpus.value,
            cores_per_socket: size.cores_per_socket.value,
            memory_mib: size.memory_mib.value,
            disk_gib: size.disk_gib.value,
            data_disks,
        }
    }

    pub fn of_machine(machine: &'a Machine) -> Self {
        Self::new(machine.size, &machine.data_disks)
    }
}

impl<'a> Device<'a> {
    fn claim(&mut self, pools: std::ops::Range<usize>, nameservers: &'a [Ip]) {
        self.addresses_from_pools =
            pools.map(PoolReference::for_device).map(ClaimedPool::OfInstaller).collect();
        self.set_nameservers(nameservers);
    }

    fn set_nameservers(&mut self, nameservers: &'a [Ip]) {
        self.nameservers = nameservers.iter().map(|server| server.typed.as_str()).collect();
    }
}

impl<'a> ProviderSpec<'a> {
    fn in_zone(plan: &Plan, pool: &'a Pool, zone: &'a Zone) -> Self {
        let devices = zone
            .networks
            .iter()
            .map(|network| Device { network_name: &network.name, ..Device::default() });
        Self {
            api_version: Kind::Machine.api_version(plan.api_version),
            kind: "VSphereMachineProviderSpec",
            metadata: Metadata::new(plan, "", None),
            credentials_secret: Named { name: names::CLOUD_CREDENTIALS.to_owned() },
            user_data_secret: Named { name: pool.user_data.clone() },
            snapshot: "",
            template: &zone.template,
            tag_ids: &zone.tag_ids,
            workspace: Workspace::Fixed {
                server: &zone.server,
                datacenter: &zone.datacenter.typed,
                datastore: zone.written_datastore(),
                folder: zone.written_folder(),
                resource_pool: zone.written_resource_pool(),
                vm_group: zone.host_group.as_ref().map(|group| group.vm_group.as_str()),
            },
            network: Network { devices: Some(devices.collect()) },
            hardware: Hardware::new(pool.size, &pool.data_disks),
        }
    }

    fn without_addresses(plan: &Plan, pool: &'a Pool, machine: &'a Machine) -> Self {
        Self { hardware: Hardware::of_machine(machine), ..Self::in_zone(plan, pool, &machine.zone) }
    }

    /// The first device claims all of the machine's addresses.
    pub fn for_machine(plan: &Plan, pool: &'a Pool, machine: &'a Machine) -> Self {
        let mut spec = Self::without_addresses(plan, pool, machine);
        if let Some(first) = spec.network.devices.iter_mut().flatten().next() {
            first.claim(0..machine.addresses().len(), machine.nameservers());
        }
        spec
    }

    /// A claim is bound through its status, which `oc apply` does not write.
    pub fn with_inline_addresses(plan: &Plan, pool: &'a Pool, machine: &'a Machine) -> Self {
        let mut spec = Self::without_addresses(plan, pool, machine);
        if let Some(first) = spec.network.devices.iter_mut().flatten().next() {
            first.claim(0..0, machine.nameservers());
            first.ip_addrs = machine.cidrs();
            first.gateway = machine.gateway().map(|gateway| gateway.typed.as_str());
        }
        spec
    }

    /// In a static pool every device claims one address, from a pool of its own.
    pub fn for_machine_set(plan: &Plan, pool: &'a Pool, zone: &'a Zone) -> Self {
        let mut spec = Self::in_zone(plan, pool, zone);
        let nameservers = pool.machines.first().map(Machine::nameservers).unwrap_or_default();
        for (index, device) in spec.network.devices.iter_mut().flatten().enumerate() {
            if pool.is_static {
                device.claim(index..index + 1, nameservers);
                continue;
            }
            let claimed = pool.address_pools_of(zone, index).into_iter();
            device.addresses_from_pools = claimed.map(ClaimedPool::OfUser).collect();
            if pool.first_claiming_adapter(zone) == Some(index) {
                device.set_nameservers(&pool.nameservers);
            }
        }
        spec
    }

    /// The last machine's, less what the operator takes from the failure domains.
    pub fn for_control_plane_set(plan: &Plan, pool: &'a Pool, last: &'a Machine) -> Self {
        let devices = last.network.as_ref().map(|network| {
            let mut nameless = Device::default();
            nameless.claim(0..network.addresses.len(), &network.nameservers);
            vec![nameless]
        });
        Self {
            template: "",
            workspace: Workspace::FromFailureDomain {},
            network: Network { devices },
            ..Self::in_zone(plan, pool, &last.zone)
        }
    }
}
