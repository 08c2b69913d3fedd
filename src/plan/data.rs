//! A plan, as plain data.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;

use super::{DataDisk, Extra, Networks, Setting, Size};
use crate::diagnostic::Place;
use crate::input::config::Unplaced;
use crate::model::{
    AddressRange, Addressing, AgentSettings, ApiVersion, ControlPlaneSet, DeletePolicy, DomainType,
    HostAddress, InfraId, Install, InventoryPath, Ip, Mac, MacRange, Namespace, OsStream, Patch,
    ProvisionedBy, Provisioning, Release, Role, Secret, Set, TaintEffect, TypedPath, last_segment,
    names,
};

pub struct Plan {
    /// The release that installs the cluster, which decides names and bytes.
    pub release: Release,
    /// The release that the cluster runs now, which decides what it allows and does by itself.
    pub running_release: Release,
    pub install: Install,
    pub install_is_stated: bool,
    pub has_user_pools: bool,
    /// The running cluster keeps the template of each MachineSet at its release's boot image.
    pub has_managed_boot_images: bool,
    /// The running cluster may gain or lose a vCenter.
    pub can_change_vcenters: bool,
    /// A control plane of one machine has none, and nor has one that the user makes.
    pub control_plane_set: ControlPlaneSet,
    /// The line of `controlPlaneMachineSet`, if that key is given.
    pub control_plane_set_place: Option<Place>,
    pub sets: BTreeSet<Set>,
    pub api_version: ApiVersion,
    /// The API version of addresses and claims, which a feature gate moves ahead of the other
    /// kinds.
    pub ipam_version: ApiVersion,
    pub name: String,
    /// The place of the cluster's name, where findings about the whole cluster point.
    pub name_place: Place,
    /// `<name>.<baseDomain>`, without a final dot.
    pub domain: String,
    pub api_host: String,
    pub infra_id: InfraId,
    pub infra_id_is_derived: bool,
    pub fips: bool,
    /// The namespace in a management cluster, or `None` for the installer's own.
    pub namespace: Option<Namespace>,
    /// The pools, MachineSets and Machines that are left to the cluster.
    pub unmanaged: BTreeMap<String, Option<Place>>,
    /// The stream that every machine is labelled with, in a release that has streams.
    pub os_stream: Option<OsStream>,
    /// How the operating system's disk is provisioned, if `diskType` is set.
    pub disk_provisioning: Option<(Provisioning, Place)>,
    pub networks: Networks,
    /// Set if the vCenters and zones below hold stand-ins, from which no VM can be made.
    pub unplaced: Option<Unplaced>,
    pub vcenters: Vec<VCenter>,
    pub zones: Vec<Arc<Zone>>,
    /// The addresses of the user's load balancer, as the project gives them.
    pub load_balancer: Vec<(IpAddr, Option<Place>)>,
    pub agent_config: AgentSettings,
    /// A pool of one. The agent installer needs none.
    pub bootstrap: Option<Pool>,
    pub control_plane: Pool,
    /// The installer lets pods run on the control plane if its own config has no workers.
    pub control_plane_is_schedulable: bool,
    /// `worker`, and then those that pool files add.
    pub compute: Vec<Pool>,
}

pub struct VCenter {
    pub server: String,
    /// The line of `server`.
    pub place: Option<Place>,
    pub datacenters: Vec<(String, Place)>,
    /// `None` for 443. The installer ignores it, and the exports connect to it.
    pub port: Option<u64>,
    pub port_place: Option<Place>,
    /// The user and the password, if the config has both.
    pub login: Option<(Secret, Secret)>,
}

/// A failure domain, with every path resolved. A pool with a `topology` has copies of its own.
#[derive(Clone)]
pub struct Zone {
    pub name: String,
    /// The place of the failure domain's name.
    pub place: Place,
    pub region: String,
    pub zone: String,
    /// The index of its vCenter.
    pub vcenter: usize,
    pub server: String,
    /// The datacenter is a name, or a path such as `/emea/dc-ams`.
    pub datacenter: TypedPath,
    pub cluster: InventoryPath,
    pub datastore: InventoryPath,
    pub folder: TypedPath,
    pub folder_is_default: bool,
    pub resource_pool: InventoryPath,
    /// The template is a name or a path.
    pub template: String,
    /// `None` for the default, which only `openshift-install create cluster` makes.
    pub template_place: Option<Place>,
    /// The template is a pool's own, and not the failure domain's.
    pub has_pool_template: bool,
    pub networks: Vec<Network>,
    pub tag_ids: Vec<String>,
    pub host_group: Option<HostGroup>,
    pub places: ZonePlaces,
    pub verbatim: Verbatim,
}

/// The values of a `verbatim` topology, which manifests get in the place of the resolved paths.
#[derive(Clone, Default)]
pub struct Verbatim {
    pub datastore: Option<String>,
    pub folder: Option<String>,
    pub resource_pool: Option<String>,
}

/// The lines that gave a zone's values. A default has none.
#[derive(Clone, Copy)]
pub struct ZonePlaces {
    pub region: Option<Place>,
    pub zone: Option<Place>,
    pub host_group: Option<Place>,
    pub server: Option<Place>,
    pub datacenter: Option<Place>,
    pub cluster: Option<Place>,
    pub datastore: Option<Place>,
    pub folder: Option<Place>,
    pub resource_pool: Option<Place>,
    pub networks: Option<Place>,
    pub tag_ids: Option<Place>,
}

#[derive(Clone)]
pub struct Network {
    /// The name as it was typed, which the Machine API takes.
    pub name: String,
    /// The inventory path, which Cluster API takes.
    pub path: String,
}

#[derive(Clone)]
pub struct HostGroup {
    pub name: String,
    pub vm_group: String,
    pub region_type: DomainType,
}

pub struct Pool {
    pub name: String,
    pub role: Role,
    pub provisioned_by: ProvisionedBy,
    /// The place of the pool's name in a pool file, if one gives or overrides the pool.
    pub file: Option<Place>,
    pub replicas: Setting,
    /// A host may have a size and disks of its own, so each machine has these too.
    pub size: Size,
    pub data_disks: Arc<[DataDisk]>,
    pub zones: Vec<Arc<Zone>>,
    /// The pool names its zones, rather than taking every failure domain.
    pub lists_zones: bool,
    pub machines: Vec<Machine>,
    /// The pool's machines have static addresses. So the Machine API lists them one by one, and its
    /// MachineSets stay empty.
    pub is_static: bool,
    pub addressing: Addressing,
    /// The line that asks to keep its VMs on different ESXi hosts.
    pub anti_affinity: Option<Place>,
    /// It is bootstrap, whose work is done. It keeps its addresses, so that no other machine's move.
    pub is_gone: bool,
    /// A compute pool has one MachineSet for each zone, unless it lists its own or the user makes
    /// its VMs.
    pub machine_sets: Vec<MachineSet>,
    /// The pool's Cluster API objects are written in the first of these sets that is included.
    pub cluster_api_sets: &'static [Set],
    pub node: NodeSettings,
    /// The value of its Machines' role and type labels.
    pub role_label: String,
    /// The Secret that its Machine API Machines boot from.
    pub user_data: String,
    pub ranges: Vec<RangeEntry>,
    /// A range for each network adapter.
    pub mac_ranges: Vec<(MacRange, Place)>,
    /// The IPAM pools from which its MachineSets claim addresses.
    pub address_pools: Vec<AddressPool>,
    pub delete_policy: Option<DeletePolicy>,
    /// The patch of each of its MachineSets, or of its ControlPlaneMachineSet.
    pub patch: Option<Patch>,
    /// The patch of each of its Machines.
    pub machine_patch: Option<Patch>,
    /// The nameservers of the machines that take their addresses from `ranges` or `address_pools`.
    pub nameservers: Vec<Ip>,
    /// The numbers that no machine has.
    pub retired: BTreeSet<u64>,
    pub name_prefix: Option<String>,
    pub places: PoolPlaces,
    /// The keys of the pool that an install-config cannot express.
    pub extras: Vec<(Extra, Place)>,
}

/// The lines that gave a pool's values, where the values do not carry their own. A default has none.
#[derive(Clone, Copy, Default)]
pub struct PoolPlaces {
    pub provisioned_by: Option<Place>,
    pub zones: Option<Place>,
    pub data_disks: Option<Place>,
    pub name_prefix: Option<Place>,
    pub nameservers: Option<Place>,
    pub labels: Option<Place>,
    pub machine_labels: Option<Place>,
    pub taints: Option<Place>,
    pub role_label: Option<Place>,
    pub user_data: Option<Place>,
    pub delete_policy: Option<Place>,
    pub address_pools: Option<Place>,
    pub addressing: Option<Place>,
}

/// One entry of a pool's `addressesFromPools`.
#[derive(Serialize)]
pub struct AddressPool {
    /// The network of the adapter that it is for, or `None` for the first adapter.
    #[serde(skip)]
    pub network: Option<String>,
    pub group: String,
    pub resource: String,
    pub name: String,
}

/// One entry of a pool's `addresses`.
pub struct RangeEntry {
    pub ranges: Vec<(AddressRange, Place)>,
    pub prefix: Option<u8>,
    pub gateway: Option<(Ip, Place)>,
    /// The network of the adapter that it is for, or `None` for the first adapter.
    pub network: Option<String>,
    /// That adapter's name in the guest.
    pub interface: Option<String>,
    /// The zones that it names; none if it serves every zone.
    pub listed_zones: Vec<String>,
    /// The zones of the pool that this entry serves.
    pub zones: Vec<Arc<Zone>>,
    /// The number of the entry's addresses that are taken, by bootstrap and retired numbers too.
    pub needed: usize,
}

/// What the Machine API passes on to a pool's nodes and Machines.
#[derive(Default)]
pub struct NodeSettings {
    pub labels: BTreeMap<String, String>,
    pub machine_labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
}

#[derive(Serialize)]
pub struct Taint {
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    pub effect: TaintEffect,
}

pub struct Machine {
    pub name: String,
    /// The place where the machine's name was chosen, or `None` if it has the installer's.
    pub name_place: Option<Place>,
    pub number: u64,
    pub size: Size,
    pub data_disks: Arc<[DataDisk]>,
    pub data_disks_place: Option<Place>,
    /// The host's own patch.
    pub patch: Option<Box<Patch>>,
    /// A host with a `topology` has a copy of its own.
    pub zone: Arc<Zone>,
    /// The place of the host's `failureDomain`, if that chose the zone.
    pub pin: Option<Place>,
    /// The addresses of the first network adapter, or `None` if DHCP chooses them.
    pub network: Option<StaticNetwork>,
    /// The addresses of later adapters, by their index.
    pub later_networks: BTreeMap<usize, StaticNetwork>,
    /// One for each adapter, in order; or none, if vCenter draws them.
    pub mac_addresses: Vec<(Mac, Place)>,
    /// Its place in the pool's ranges of MAC addresses, in which bootstrap comes first.
    pub mac_turn: u64,
    pub(super) kargs: Option<String>,
}

pub struct MachineSet {
    pub name: String,
    /// The place where the set's name was chosen, or `None` if it has the installer's.
    pub name_place: Option<Place>,
    pub zone: Arc<Zone>,
    pub zone_place: Option<Place>,
    /// The number of machines, or the fewest if the set autoscales.
    pub replicas: u64,
    /// The most machines, if the set autoscales.
    pub max_replicas: Option<u64>,
    pub replicas_place: Option<Place>,
    pub max_replicas_place: Option<Place>,
    /// The name of its MachineAutoscaler, unless that is its own.
    pub autoscaler: Option<String>,
    pub autoscaler_place: Option<Place>,
    /// The patch of its entry in `machineSets`.
    pub patch: Option<Patch>,
}

#[derive(Clone)]
pub struct StaticNetwork {
    pub addresses: Vec<Address>,
    /// The adapter's name in the guest.
    pub interface: Option<(String, Place)>,
    pub nameservers: Vec<Ip>,
    pub nameservers_place: Option<Place>,
}

#[derive(Clone)]
pub struct Address {
    pub host: HostAddress,
    /// The gateway may be of the other family: the installer records it with each address all the
    /// same.
    pub gateway: Option<Ip>,
    pub gateway_place: Option<Place>,
    pub place: Place,
}

impl Plan {
    /// The namespace of the cluster's Cluster API objects.
    pub fn namespace(&self) -> &str {
        self.namespace.as_ref().map_or(names::CLUSTER_API_NAMESPACE, |namespace| &namespace.0)
    }

    /// Cluster API makes all its machines, in a cluster of the user's own and not for the installer.
    pub fn is_for_a_management_cluster(&self) -> bool {
        self.namespace.is_some()
            || self.api_version == ApiVersion::V1Beta2
            || self.sets.contains(&Set::Workers)
                && !self.sets.iter().any(|set| set.is_of_the_machine_api())
    }

    /// `name` is that of one of the pool's Machines or MachineSets.
    pub fn manages(&self, pool: &str, name: &str) -> bool {
        self.manages_name(pool) && self.manages_name(name)
    }

    /// Whether the pool, object, failure domain or vCenter of this name is not `unmanaged`.
    pub fn manages_name(&self, name: &str) -> bool {
        !self.unmanaged.contains_key(name)
    }

    /// Whether no included set has this pool's MachineSets: `gitops` leaves out a static pool's, which are empty.
    pub fn leaves_out_sets_of(&self, pool: &Pool) -> bool {
        pool.is_static && self.sets.contains(&Set::Gitops) && !self.sets.contains(&Set::MachineApi)
    }

    /// Whether an active ControlPlaneMachineSet keeps the control plane as these files say.
    pub fn has_control_plane_set(&self) -> bool {
        self.control_plane_set.is_active() && !self.unmanaged.contains_key(names::MASTER)
    }

    /// Whether the config names a vCenter, which one for the agent installer need not.
    pub fn has_vcenter(&self) -> bool {
        matches!(self.unplaced, None | Some(Unplaced::Incomplete(_)))
    }

    /// The number of workers that the agent installer waits for: every compute machine of the user's.
    pub fn agent_workers(&self) -> usize {
        let of_the_user = self.compute.iter().filter(|pool| pool.is_made_by_user());
        of_the_user.map(|pool| pool.machines.len()).sum()
    }

    /// Where the agent installer's machines meet: by default at the first control-plane machine
    /// that has an address.
    pub fn rendezvous_address(&self) -> Option<IpAddr> {
        let stated = self.agent_config.rendezvous_ip.map(|(address, _)| address);
        let mut masters = self.control_plane.machines.iter();
        stated.or_else(|| masters.find_map(|master| self.networks.primary_address(master.ips())))
    }

    /// Every pool, with bootstrap first.
    pub fn every_pool(&self) -> impl Iterator<Item = &Pool> {
        self.bootstrap.iter().chain(self.pools())
    }

    /// The pools that stay once the cluster is installed.
    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        [&self.control_plane].into_iter().chain(&self.compute)
    }

    pub fn machines(&self) -> impl Iterator<Item = (&Pool, &Machine)> {
        self.every_pool().flat_map(|pool| pool.machines.iter().map(move |machine| (pool, machine)))
    }
}

impl Zone {
    /// The index of the adapter on a network, if there is one; without a name, that of the first.
    pub fn adapter_on(&self, network: Option<&str>) -> Option<usize> {
        let Some(wanted) = network else { return Some(0) };
        self.networks
            .iter()
            .position(|network| network.name == wanted || network.bare_name() == wanted)
    }

    /// What has the region's tag in vCenter.
    pub fn region_holder(&self) -> &InventoryPath {
        match &self.host_group {
            Some(group) if group.region_type == DomainType::ComputeCluster => &self.cluster,
            _ => &self.datacenter.path,
        }
    }

    /// Whether the two would give one object in vCenter different region tags.
    pub fn contests_region(&self, other: &Self) -> bool {
        (&self.server, self.region_holder()) == (&other.server, other.region_holder())
            && self.region != other.region
    }

    /// Whether the two would give one compute cluster different zone tags. A host group's tag is on its hosts.
    pub fn contests_zone(&self, other: &Self) -> bool {
        (&self.server, &self.cluster) == (&other.server, &other.cluster)
            && self.zone != other.zone
            && self.host_group.is_none()
            && other.host_group.is_none()
    }

    /// The datastore, as a manifest has it.
    pub fn written_datastore(&self) -> &str {
        self.verbatim.datastore.as_deref().unwrap_or(self.datastore.as_str())
    }

    /// The folder, as a manifest has it.
    pub fn written_folder(&self) -> &str {
        self.verbatim.folder.as_deref().unwrap_or(&self.folder.typed)
    }

    /// The resource pool, as a manifest has it.
    pub fn written_resource_pool(&self) -> &str {
        self.verbatim.resource_pool.as_deref().unwrap_or(self.resource_pool.as_str())
    }
}

impl AddressPool {
    /// The index of the adapter that it is for, unless the zone has none on its network.
    pub fn adapter_in(&self, zone: &Zone) -> Option<usize> {
        zone.adapter_on(self.network.as_deref())
    }
}

impl RangeEntry {
    /// The index of the adapter that it is for, unless the zone has none on its network.
    pub fn adapter_in(&self, zone: &Zone) -> Option<usize> {
        zone.adapter_on(self.network.as_deref())
    }

    pub fn is_for_first_adapter(&self) -> bool {
        self.network.is_none() || self.zones.iter().any(|zone| self.adapter_in(zone) == Some(0))
    }
}

impl Network {
    /// The last segment of the name, for tools that find a network by name alone.
    pub fn bare_name(&self) -> &str {
        last_segment(&self.name)
    }
}

impl Pool {
    pub fn cluster_api_set(&self, included: &BTreeSet<Set>) -> Option<Set> {
        self.cluster_api_sets.iter().copied().find(|set| included.contains(set))
    }

    /// Whether the install-config has a place for this pool.
    pub fn is_known_to_installer(&self) -> bool {
        self.role != Role::Compute || self.name == names::WORKER
    }

    /// Whether the pool's MachineSets make its machines, and choose their names.
    pub fn is_made_by_sets(&self) -> bool {
        self.role == Role::Compute && !self.is_static && !self.is_made_by_user()
    }

    /// Whether the user makes the pool's VMs, so that it has no Machine API object.
    pub fn is_made_by_user(&self) -> bool {
        self.provisioned_by == ProvisionedBy::User
    }

    /// Whether each machine is a Machine API Machine of the name that the plan gives it.
    pub fn has_named_machines(&self) -> bool {
        self.role != Role::Bootstrap && !self.is_made_by_user() && !self.is_made_by_sets()
    }

    /// The IPAM pools from which one adapter claims, in a MachineSet of this zone.
    pub fn address_pools_of(&self, zone: &Zone, adapter: usize) -> Vec<&AddressPool> {
        self.address_pools.iter().filter(|pool| pool.adapter_in(zone) == Some(adapter)).collect()
    }

    /// The first adapter that claims an address, which is the one that gets the nameservers.
    pub fn first_claiming_adapter(&self, zone: &Zone) -> Option<usize> {
        self.address_pools.iter().filter_map(|pool| pool.adapter_in(zone)).min()
    }

    /// The number of machines with each autoscaler at its maximum.
    pub fn most_machines(&self) -> u64 {
        let room = |set: &MachineSet| set.max_replicas.unwrap_or(0).saturating_sub(set.replicas);
        self.machines.len() as u64 + self.machine_sets.iter().map(room).sum::<u64>()
    }

    pub fn extra(&self, wanted: Extra) -> Option<Place> {
        Some(self.extras.iter().find(|(extra, _)| *extra == wanted)?.1)
    }

    /// The place of the key that has MachineSets make the pool's machines, if it has such a key.
    pub fn asks_for_machine_sets(&self) -> Option<Place> {
        self.extra(Extra::Autoscaling).or(self.extra(Extra::MachineSets))
    }

    /// The pool's own zones, and any other that a host is pinned to, once each.
    pub fn used_zones(&self) -> impl Iterator<Item = &Arc<Zone>> {
        let mut seen = HashSet::new();
        let pinned =
            self.machines.iter().filter(|machine| machine.is_pinned()).map(|machine| &machine.zone);
        self.zones.iter().chain(pinned).filter(move |zone| seen.insert(&zone.name))
    }

    /// The zones that its machines land in, once each, in machine order.
    pub fn occupied_zones(&self) -> IndexSet<&str> {
        self.machines.iter().map(|machine| machine.zone.name.as_str()).collect()
    }
}

impl NodeSettings {
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.machine_labels.is_empty() && self.taints.is_empty()
    }
}

impl Machine {
    pub fn is_pinned(&self) -> bool {
        self.pin.is_some()
    }

    /// The addresses of its first adapter, by which the cluster knows it.
    pub fn addresses(&self) -> &[Address] {
        self.network.as_ref().map_or(&[], |network| &network.addresses)
    }

    /// Those addresses without their prefix lengths.
    pub fn ips(&self) -> impl Iterator<Item = IpAddr> {
        self.addresses().iter().map(|address| address.host.net.addr())
    }

    /// Each address as text, with its prefix length.
    pub fn cidrs(&self) -> Vec<String> {
        self.addresses().iter().map(|address| address.host.net.to_string()).collect()
    }

    pub fn nameservers(&self) -> &[Ip] {
        self.static_networks().next().map_or(&[], |network| &network.nameservers)
    }

    /// The first usable gateway, for formats that take only one.
    pub fn gateway(&self) -> Option<&Ip> {
        self.addresses().iter().find_map(Address::route)
    }

    /// The kernel arguments, unless it learns all its addresses from DHCP.
    pub fn kargs(&self) -> Option<&str> {
        self.kargs.as_deref()
    }
}

impl MachineSet {
    pub fn autoscaler_name(&self) -> &str {
        self.autoscaler.as_ref().unwrap_or(&self.name)
    }
}

impl Address {
    /// The gateway, if this address can use it.
    pub fn route(&self) -> Option<&Ip> {
        let is_ipv4 = self.host.net.addr().is_ipv4();
        self.gateway.as_ref().filter(|gateway| gateway.addr.is_ipv4() == is_ipv4)
    }
}
