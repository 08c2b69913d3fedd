//! The keys of a pool. Doc comments here become descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Code, Place};
use crate::input::config::options::{Architecture, Hyperthreading};
use crate::input::config::{
    self, MOST_NAMESERVERS, MachinePlatform, NetworkDevice, OsDisk, PoolPlatform,
};
use crate::input::schema::Presence;
use crate::input::{Block, Field, List};
use crate::model::{
    AddressRange, Addressing, DeletePolicy, InterfaceName, Ip, LabelValue, Mac, MacRange,
    MachineName, NamePrefix, Patch, PoolName, ProvisionedBy, SetName, TagId, TaintEffect, limits,
};

const POOL_EXTRAS: &str = "diskSetup|fencing|management";

pub type Labels = Block<IndexMap<String, Field<LabelValue>>>;

/// A pool of either shape.
pub type PoolFile = Block<Pool>;

/// A pool as in an install-config, with optional static addresses.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = {POOL_EXTRAS: "It takes effect only in the install-config's own pool."}))]
pub struct Pool {
    /// `master` or `worker` overrides that pool of the install-config; another name adds a pool.
    #[schemars(extend("x-required" = "name the pool, as in `name: infra`"))]
    #[schemars(example = &"infra")]
    pub name: Field<PoolName>,
    /// Who makes the pool's VMs: the Machine API, or you. The default is `machine-api` under
    /// `install: ipi`, and for a Hive pool or one with `machineSets` or `autoscaling`; otherwise it
    /// is `user`.
    #[schemars(example = &"user")]
    pub provisioned_by: Field<ProvisionedBy>,
    /// The number of machines. A new pool has by default as many as `hosts` lists, or else 3.
    #[schemars(example = 3)]
    pub replicas: Field<u64>,
    /// The numbers of machines that were removed. Each number keeps its zone and address, so that no
    /// other machine moves. `replicas` and `hosts` do not count them.
    #[schemars(length(max = limits::MACHINES), inner(range(max = 1_000_000)))]
    #[schemars(example = serde_json::json!([1]))]
    pub retired: List<Field<u64>>,
    /// What comes before each machine's number in the names of its objects, VM and host; by default
    /// `<infra-id>-<pool>-`.
    #[schemars(example = &"ams-w-")]
    pub name_prefix: Field<NamePrefix>,
    /// The bounds for the cluster autoscaler, instead of `replicas`. Both are spread over the zones.
    /// Not with static addresses.
    #[schemars(example = serde_json::json!({"minReplicas": 3, "maxReplicas": 9}))]
    pub autoscaling: Block<Autoscaling>,
    /// Each MachineSet by name, instead of `replicas` and `zones`.
    #[schemars(example = serde_json::json!([{"name": "infra-a", "zone": "east-1", "replicas": 2}]))]
    pub machine_sets: List<Block<MachineSet>>,
    /// Where the pool's VMs go in vCenter. Each key overrides that of the failure domain.
    #[schemars(example = serde_json::json!({"datastore": "nvme-1"}))]
    pub topology: Block<Topology>,
    /// The size and zones of the machines.
    #[schemars(example = serde_json::json!({"vsphere": {"cpus": 8, "memoryMB": 32768}}))]
    pub platform: Block<PoolPlatform<MachinePlatform>>,
    /// One entry for each machine, in order. In `master`, one more may come first, for bootstrap.
    #[schemars(example = serde_json::json!([{"name": "infra-0"}, {"name": "infra-1"}]))]
    pub hosts: List<Block<Host>>,
    /// Static IP addresses from ranges. Each machine takes one address from every entry that serves
    /// its zone, so dual stack needs two entries.
    #[schemars(example = serde_json::json!([{"ranges": ["192.168.10.40-192.168.10.49"], "prefix": 24}]))]
    pub addresses: List<Block<Addresses>>,
    /// A range of MAC addresses for each network adapter of a `user` pool. Machines take them by
    /// number, as they do addresses.
    #[schemars(length(max = limits::NICS), example = serde_json::json!(["00:50:56:00:0a:00-00:50:56:00:0a:ff"]))]
    pub mac_ranges: List<Field<MacRange>>,
    /// With `dhcp`, the addresses of a `user` pool are DHCP reservations for its MAC addresses, and
    /// its machines boot without kernel arguments. The default is `static`.
    #[schemars(example = &"dhcp")]
    pub addressing: Field<Addressing>,
    /// Whether the exports keep the VMs of a `user` pool on different ESXi hosts, by a DRS rule for
    /// each compute cluster.
    #[schemars(example = true)]
    pub anti_affinity: Field<bool>,
    /// The IPAM pools from which the pool's MachineSets claim an address for each new machine. Not
    /// with `addresses`.
    #[schemars(example = serde_json::json!([{"group": "ipam.example.com", "resource": "IPPool", "name": "nodes"}]))]
    pub addresses_from_pools: List<Block<AddressPool>>,
    /// Up to three DNS servers, for the machines that take their addresses from `addresses` or
    /// `addressesFromPools`.
    #[schemars(length(max = MOST_NAMESERVERS))]
    #[schemars(example = serde_json::json!(["192.168.10.2"]))]
    pub nameservers: List<Field<Ip>>,
    /// Labels for the pool's nodes.
    #[schemars(example = serde_json::json!({"node-role.kubernetes.io/infra": ""}))]
    pub labels: Labels,
    /// Labels for the pool's Machine API Machines.
    #[schemars(example = serde_json::json!({"example.com/team": "web"}))]
    pub machine_labels: Labels,
    /// Taints for the pool's nodes, which keep off pods that do not tolerate them.
    #[schemars(example = serde_json::json!([{"key": "gpu", "effect": "NoSchedule"}]))]
    pub taints: List<Block<Taint>>,
    /// The role and type labels of its Machine API Machines; by default the pool's name.
    #[schemars(example = &"worker")]
    pub machine_role: Field<LabelValue>,
    /// The Secret with the Ignition that its Machines boot from; by default `worker-user-data` or
    /// `master-user-data`.
    #[schemars(example = &"infra-user-data")]
    pub user_data_secret: Field<SetName>,
    /// Which machine each of its MachineSets deletes when it is scaled down; `Random` by default.
    #[schemars(example = &"Newest")]
    pub delete_policy: Field<DeletePolicy>,
    /// A JSON merge patch, for any field that has no key here. It applies to each of the pool's
    /// MachineSets, to each static Machine, and for `master` to the ControlPlaneMachineSet.
    #[schemars(example = serde_json::json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-wave": "2"}}}))]
    pub patch: Field<Patch>,
    /// The processor's architecture. It takes effect only in the install-config's own pool.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    #[schemars(example = &"amd64")]
    pub architecture: Field<Architecture>,
    /// Simultaneous multithreading. It takes effect only in the install-config's own pool.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    #[schemars(example = &"Enabled")]
    pub hyperthreading: Field<Hyperthreading>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unread: config::Unread,
    /// The `spec` of the Hive MachinePool that this pool was read from, as it was written.
    #[serde(skip)]
    pub hive_spec: Option<serde_json::Value>,
    /// This is given if its `hosts` and `replicas` come from the rows of the host table.
    #[serde(skip)]
    pub row_count: Option<RowCount>,
}

/// How far a pool's number of rows in the host table can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowCount {
    Whole,
    /// Some row could not be read, and may be this pool's.
    InDoubt,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    /// The name of the machine's objects, its VM and its host: a DNS label.
    #[schemars(example = &"infra-0")]
    pub name: Field<MachineName>,
    /// Pins the machine to this failure domain.
    #[schemars(example = &"east-1")]
    pub failure_domain: Field<String>,
    /// The machine's static IP addresses. Without it, they come from `addresses`, or from DHCP.
    #[schemars(example = serde_json::json!({"ipAddrs": ["192.168.10.21/24"]}))]
    pub network_device: Block<NetworkDevice>,
    /// The MAC address of each network adapter of this `user` machine, in order. They override
    /// `macRanges`.
    #[schemars(length(max = limits::NICS), example = serde_json::json!(["00:50:56:00:0a:15"]))]
    pub mac_addresses: List<Field<Mac>>,
    /// This static or `user` machine's own size, to resize machines one at a time.
    #[schemars(example = serde_json::json!({"vsphere": {"memoryMB": 32768}}))]
    #[schemars(extend("x-sparse" = true))]
    pub platform: Field<Box<PoolPlatform<MachinePlatform>>>,
    /// This static or `user` machine's own place in vCenter, as after a Storage vMotion.
    #[schemars(example = serde_json::json!({"datastore": "/dc-east/datastore/nvme-1"}))]
    #[schemars(extend("x-sparse" = true))]
    pub(super) topology: Field<Box<Topology>>,
    /// A JSON merge patch on this host's Machine, which is applied after that of the pool.
    #[schemars(example = serde_json::json!({"metadata": {"labels": {"example.com/rack": "r4"}}}))]
    pub patch: Field<Patch>,
}

#[derive(Deserialize, JsonSchema)]
pub struct AddressPool {
    /// The port group of the network adapter that gets the address; by default the first.
    #[schemars(example = &"nfs")]
    pub network: Field<String>,
    /// The API group of the IPAM controller's pools.
    #[schemars(extend("x-required" = "give the pool's API group, as in `group: ipam.example.com`"))]
    #[schemars(example = &"ipam.example.com")]
    pub group: Field<String>,
    /// The kind of those pools.
    #[schemars(extend("x-required" = "give the pool's kind, as in `resource: IPPool`"))]
    #[schemars(example = &"IPPool")]
    pub resource: Field<String>,
    /// The name of the pool, in the namespace `openshift-machine-api`.
    #[schemars(extend("x-required" = "name the pool of addresses"))]
    #[schemars(example = &"nodes")]
    pub name: Field<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// The fewest machines that the autoscaler may leave.
    #[schemars(example = 3)]
    pub min_replicas: Field<u64>,
    /// The most machines; at least one for each zone.
    #[schemars(range(max = i32::MAX))]
    #[schemars(example = 9)]
    pub max_replicas: Field<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct MachineSet {
    /// The MachineSet's whole name, with no infra ID put before it.
    #[schemars(extend("x-required" = "give the MachineSet's whole name"))]
    #[schemars(example = &"infra-a")]
    pub name: Field<SetName>,
    /// The name of its failure domain.
    #[schemars(extend("x-required" = "name the failure domain of its machines"))]
    #[schemars(example = &"east-1")]
    pub zone: Field<String>,
    /// The number of its machines.
    #[schemars(example = 2)]
    pub replicas: Field<u64>,
    /// The bounds for the cluster autoscaler, instead of `replicas`.
    #[schemars(example = serde_json::json!({"minReplicas": 1, "maxReplicas": 3}))]
    pub autoscaling: Block<Autoscaling>,
    /// The name of its MachineAutoscaler; by default the set's own.
    #[schemars(example = &"infra-a")]
    pub autoscaler: Field<SetName>,
    /// A JSON merge patch on this MachineSet, which is applied after that of the pool.
    #[schemars(example = serde_json::json!({"spec": {"minReadySeconds": 30}}))]
    pub patch: Field<Patch>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    /// The datastore, as `/<datacenter>/datastore/<datastore>` or a bare name.
    #[schemars(example = &"nvme-1")]
    pub datastore: Field<String>,
    /// A port group for each network adapter.
    #[schemars(length(max = 10))]
    #[schemars(example = serde_json::json!(["ocp-nodes", "nfs"]))]
    pub networks: List<Field<String>>,
    /// The resource pool, as `<computeCluster>/Resources/<pool>`.
    #[schemars(example = &"/dc-east/host/prod/Resources/ocp")]
    pub resource_pool: Field<String>,
    /// The VM folder, as `/<datacenter>/vm/<folder>` or a bare name.
    #[schemars(example = &"/dc-east/vm/openshift")]
    pub folder: Field<String>,
    /// The name or path of an RHCOS template that exists already.
    #[schemars(example = &"rhcos")]
    pub template: Field<String>,
    /// The IDs of tags to attach to each VM.
    #[serde(rename = "tagIDs")]
    #[schemars(length(max = 10))]
    #[schemars(example = serde_json::json!(["urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL"]))]
    pub tag_ids: List<Field<TagId>>,
    /// Write `datastore`, `resourcePool`, `folder` and `template` into the manifests just as they
    /// are typed here, so that a bare name stays bare. By default each becomes a clean path.
    #[schemars(example = true)]
    pub verbatim: Field<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Addresses {
    /// The failure domains whose machines it serves; by default all.
    #[schemars(example = serde_json::json!(["east-1"]))]
    pub zones: List<Field<String>>,
    /// In a `user` pool, the port group of the network adapter that gets the addresses; by default
    /// the first.
    #[schemars(example = &"storage")]
    pub network: Field<String>,
    /// That adapter's name in the guest. Once a later adapter has addresses, each one needs its name
    /// or a MAC address.
    #[schemars(example = &"ens224")]
    pub interface: Field<InterfaceName>,
    /// Ranges of addresses, which the machines take in the order of their numbers.
    #[schemars(extend("x-required" = "list a range, such as `192.168.10.40-192.168.10.49`"))]
    #[schemars(example = serde_json::json!(["192.168.10.40-192.168.10.49"]))]
    pub ranges: List<Field<AddressRange>>,
    /// The prefix length of the subnet.
    #[schemars(range(min = 1, max = 128))]
    #[schemars(extend("x-required" = "give the subnet's prefix length, as in `prefix: 24`"))]
    #[schemars(example = 24)]
    pub prefix: Field<u8>,
    /// The address of the default router, in that subnet.
    #[schemars(example = &"192.168.10.1")]
    pub gateway: Field<Ip>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {"timeAdded": "When a cluster added the taint. It is not written."}))]
pub struct Taint {
    /// The name that a pod's toleration must match.
    #[schemars(extend("x-required" = "give the taint a key"))]
    #[schemars(example = &"gpu")]
    pub key: Field<String>,
    /// A value that the toleration may have to match too.
    #[schemars(example = &"a100")]
    pub value: Field<LabelValue>,
    /// What happens to pods that do not tolerate the taint.
    #[schemars(extend("x-required" = "use `NoSchedule`, `PreferNoSchedule` or `NoExecute`"))]
    #[schemars(example = &"NoSchedule")]
    pub effect: Field<TaintEffect>,
}

impl Host {
    /// Its `platform.vsphere`, if that is given.
    pub fn size(&self) -> Option<&Block<MachinePlatform>> {
        let vsphere = &self.platform.get()?.vsphere;
        vsphere.is_given().then_some(vsphere)
    }

    /// Its `topology`, if that sets anything.
    pub fn topology(&self) -> Option<&Topology> {
        let topology = self.topology.get()?;
        topology.is_set().then_some(topology)
    }

    pub fn size_place(&self) -> Option<Place> {
        Some(self.size()?.place)
    }

    pub fn topology_place(&self) -> Option<Place> {
        self.topology()?.places().next()
    }
}

impl MachineSet {
    /// Its replicas, or the fewest that its autoscaler may leave.
    pub fn least_replicas(&self) -> u64 {
        self.replicas.get().or(self.autoscaling.min_replicas.get()).copied().unwrap_or(0)
    }
}

impl Topology {
    pub(super) fn unset(place: Place) -> Self {
        Self {
            datastore: absent(place),
            networks: none(place),
            resource_pool: absent(place),
            folder: absent(place),
            template: absent(place),
            tag_ids: none(place),
            verbatim: absent(place),
        }
    }

    /// The places of the keys that are set.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let texts = [&self.datastore, &self.resource_pool, &self.folder, &self.template];
        let texts = texts.into_iter().filter_map(|field| Some(field.placed()?.1));
        let networks = (!self.networks.is_empty()).then_some(self.networks.place);
        texts.chain(networks).chain((!self.tag_ids.is_empty()).then_some(self.tag_ids.place))
    }

    pub fn is_set(&self) -> bool {
        self.places().next().is_some()
    }

    pub fn is_verbatim(&self) -> bool {
        self.verbatim.get() == Some(&true)
    }

    /// Another topology, with what is set here in its place.
    pub fn over(&self, base: &config::Topology) -> config::Topology {
        fn list<T: Clone>(ours: &List<T>, theirs: &List<T>) -> List<T> {
            if ours.is_empty() { theirs.clone() } else { ours.clone() }
        }
        let field = |ours: &Field<String>, theirs: &Field<String>| {
            if ours.is_given() { ours.clone() } else { theirs.clone() }
        };
        config::Topology {
            datastore: field(&self.datastore, &base.datastore),
            networks: list(&self.networks, &base.networks),
            resource_pool: field(&self.resource_pool, &base.resource_pool),
            folder: field(&self.folder, &base.folder),
            template: field(&self.template, &base.template),
            tag_ids: list(&self.tag_ids, &base.tag_ids),
            ..base.clone()
        }
    }
}

pub(super) fn absent<T>(place: Place) -> Field<T> {
    Field::without_value(place, Presence::Absent)
}

/// A list or a mapping that is left out.
pub(super) fn none<T: Default>(place: Place) -> Block<T> {
    left_out(place, T::default())
}

fn left_out<T>(place: Place, inner: T) -> Block<T> {
    Block { place, presence: Presence::Absent, inner }
}

impl Pool {
    /// A pool that sets nothing but its name. Every other key is absent at `place`.
    pub(super) fn named(name: Field<PoolName>, place: Place) -> Self {
        let bounds = Autoscaling { min_replicas: absent(place), max_replicas: absent(place) };
        let size = MachinePlatform {
            cpus: absent(place),
            cores_per_socket: absent(place),
            memory_mib: absent(place),
            os_disk: left_out(place, OsDisk { size_gib: absent(place) }),
            data_disks: none(place),
            zones: none(place),
        };
        let platform = PoolPlatform { vsphere: left_out(place, size), others: Default::default() };
        Self {
            name,
            provisioned_by: absent(place),
            replicas: absent(place),
            retired: none(place),
            name_prefix: absent(place),
            autoscaling: left_out(place, bounds),
            machine_sets: none(place),
            topology: left_out(place, Topology::unset(place)),
            platform: left_out(place, platform),
            hosts: none(place),
            addresses: none(place),
            mac_ranges: none(place),
            addressing: absent(place),
            anti_affinity: absent(place),
            addresses_from_pools: none(place),
            nameservers: none(place),
            labels: none(place),
            machine_labels: none(place),
            taints: none(place),
            machine_role: absent(place),
            user_data_secret: absent(place),
            delete_policy: absent(place),
            patch: absent(place),
            architecture: absent(place),
            hyperthreading: absent(place),
            unread: Default::default(),
            hive_spec: None,
            row_count: None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.text()
    }

    pub fn is_hive(&self) -> bool {
        self.hive_spec.is_some()
    }

    /// The line of `antiAffinity`, if that is true.
    pub fn anti_affinity_place(&self) -> Option<Place> {
        (self.anti_affinity.get() == Some(&true)).then_some(self.anti_affinity.place)
    }

    /// Whether `addresses` has an entry that names no network, and so is for the first adapter.
    pub fn has_ranges_for_first_adapter(&self) -> bool {
        self.addresses.is_bad() || self.addresses.iter().any(|entry| !entry.network.is_given())
    }

    /// It gives its machines static addresses.
    pub fn is_static(&self) -> bool {
        !self.addresses.is_unset() || self.hosts.iter().any(|host| !host.network_device.is_absent())
    }
}
