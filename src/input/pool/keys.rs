//! The keys of a pool. Doc comments here become descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Code, Place};
use crate::input::config::options::{Architecture, Hyperthreading};
use crate::input::config::{self, MOST_NAMESERVERS, MachinePlatform, NetworkDevice, PoolPlatform};
use crate::input::{Block, Field, List};
use crate::model::{
    AddressRange, Ip, LabelValue, MachineName, NamePrefix, PoolName, ProvisionedBy, SetName, TagId,
    TaintEffect, limits,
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
    pub name: Field<PoolName>,
    /// Who makes its VMs. The default is `machine-api` under `install: ipi`, and for a pool with
    /// `machineSets` or `autoscaling`; otherwise it is `user`.
    #[schemars(example = &"user")]
    pub provisioned_by: Field<ProvisionedBy>,
    /// For a new pool: as many as `hosts` lists, or else 3.
    pub replicas: Field<u64>,
    /// Numbers that no machine has. Each keeps its turn of zone and address, so that no other
    /// machine moves. `replicas` and `hosts` count the living.
    #[schemars(length(max = limits::MACHINES), inner(range(max = 1_000_000)))]
    pub retired: List<Field<u64>>,
    /// What comes before each machine's number, in the place of `<infra-id>-<pool>-`.
    pub name_prefix: Field<NamePrefix>,
    /// In the place of `replicas`. Both bounds are spread over the zones as replicas are.
    pub autoscaling: Block<Autoscaling>,
    /// In the place of `replicas` and `zones`: each MachineSet, by name.
    pub machine_sets: List<Block<MachineSet>>,
    /// In the place of these parts of each failure domain's `topology`.
    pub topology: Block<Topology>,
    /// The size and zones of the machines.
    pub platform: Block<PoolPlatform<MachinePlatform>>,
    /// One for each machine, in order. In `master`, one more may come first, for bootstrap.
    pub hosts: List<Block<Host>>,
    /// Static addresses from ranges. A machine takes one from each entry that serves its zone.
    pub addresses: List<Block<Addresses>>,
    /// For the machines that take their addresses from `addresses`.
    #[schemars(length(max = MOST_NAMESERVERS))]
    pub nameservers: List<Field<Ip>>,
    /// Labels for the pool's nodes.
    pub labels: Labels,
    /// Labels for the pool's Machine API Machines.
    pub machine_labels: Labels,
    /// Taints for the pool's nodes, which keep off pods that do not tolerate them.
    pub taints: List<Block<Taint>>,
    /// The role and type labels of its Machine API Machines; by default the pool's name.
    pub machine_role: Field<LabelValue>,
    /// The Secret that those Machines boot from; by default `worker-user-data` or `master-user-data`.
    pub user_data_secret: Field<SetName>,
    /// The processor's architecture. It takes effect only in the install-config's own pool.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    pub architecture: Field<Architecture>,
    /// Simultaneous multithreading. It takes effect only in the install-config's own pool.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    pub hyperthreading: Field<Hyperthreading>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unread: config::Unread,
    /// Of a Hive pool, as it was written.
    #[serde(skip)]
    pub hive_spec: Option<serde_json::Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    /// Of the machine's objects, its VM and its host: a DNS label.
    pub name: Field<MachineName>,
    /// Pins the machine to this failure domain.
    pub failure_domain: Field<String>,
    /// Without one, the machine takes its addresses from `addresses`, or from DHCP.
    pub network_device: Block<NetworkDevice>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// The fewest machines that the autoscaler may leave.
    pub min_replicas: Field<u64>,
    /// The most machines; at least one for each zone.
    #[schemars(range(max = i32::MAX))]
    pub max_replicas: Field<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct MachineSet {
    /// The MachineSet's whole name, with no infra ID put before it.
    #[schemars(extend("x-required" = "give the MachineSet's whole name"))]
    pub name: Field<SetName>,
    /// The name of its failure domain.
    #[schemars(extend("x-required" = "name the failure domain of its machines"))]
    pub zone: Field<String>,
    /// The number of its machines.
    pub replicas: Field<u64>,
    /// In the place of `replicas`.
    pub autoscaling: Block<Autoscaling>,
    /// The name of its MachineAutoscaler; by default the set's own.
    pub autoscaler: Field<SetName>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    /// `/<datacenter>/datastore/<datastore>`, or a bare name.
    pub datastore: Field<String>,
    /// A port group for each network adapter.
    #[schemars(length(max = 10))]
    pub networks: List<Field<String>>,
    /// `<computeCluster>/Resources/<pool>`
    pub resource_pool: Field<String>,
    /// `/<datacenter>/vm/<folder>`, or a bare name.
    pub folder: Field<String>,
    /// The name or path of an RHCOS template that exists already.
    pub template: Field<String>,
    /// The IDs of tags to attach to each VM.
    #[serde(rename = "tagIDs")]
    #[schemars(length(max = 10))]
    pub tag_ids: List<Field<TagId>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Addresses {
    /// The failure domains whose machines it serves; by default all.
    pub zones: List<Field<String>>,
    /// Such as `192.168.10.40-192.168.10.49`. Machines take the addresses in order.
    #[schemars(extend("x-required" = "list a range, such as `192.168.10.40-192.168.10.49`"))]
    pub ranges: List<Field<AddressRange>>,
    /// The prefix length of the subnet.
    #[schemars(range(min = 1, max = 128))]
    #[schemars(extend("x-required" = "give the subnet's prefix length, as in `prefix: 24`"))]
    pub prefix: Field<u8>,
    /// The address of the default router, in that subnet.
    pub gateway: Field<Ip>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {"timeAdded": "When a cluster added the taint. It is not written."}))]
pub struct Taint {
    /// The name that a pod's toleration must match.
    #[schemars(extend("x-required" = "give the taint a key"))]
    pub key: Field<String>,
    /// A value that the toleration may have to match too.
    pub value: Field<LabelValue>,
    /// What happens to pods that do not tolerate the taint.
    #[schemars(extend("x-required" = "use `NoSchedule`, `PreferNoSchedule` or `NoExecute`"))]
    pub effect: Field<TaintEffect>,
}

impl MachineSet {
    /// Its replicas, or the fewest that its autoscaler may leave.
    pub fn least_replicas(&self) -> u64 {
        self.replicas.get().or(self.autoscaling.min_replicas.get()).copied().unwrap_or(0)
    }
}

impl Topology {
    /// The places of the keys that are set.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let texts = [&self.datastore, &self.resource_pool, &self.folder, &self.template];
        let texts = texts.into_iter().filter_map(|field| Some(field.placed()?.1));
        let networks = (!self.networks.is_empty()).then_some(self.networks.place);
        texts.chain(networks).chain((!self.tag_ids.is_empty()).then_some(self.tag_ids.place))
    }

    /// A failure domain's topology, with what is set here in its place.
    pub fn over(&self, domain: &config::Topology) -> config::Topology {
        fn field(ours: &Field<String>, theirs: &Field<String>) -> Field<String> {
            if ours.is_given() { ours.clone() } else { theirs.clone() }
        }
        fn list<T: Clone>(ours: &List<T>, theirs: &List<T>) -> List<T> {
            if ours.is_empty() { theirs.clone() } else { ours.clone() }
        }
        config::Topology {
            datastore: field(&self.datastore, &domain.datastore),
            networks: list(&self.networks, &domain.networks),
            resource_pool: field(&self.resource_pool, &domain.resource_pool),
            folder: field(&self.folder, &domain.folder),
            template: field(&self.template, &domain.template),
            tag_ids: list(&self.tag_ids, &domain.tag_ids),
            ..domain.clone()
        }
    }
}

impl Pool {
    pub fn name(&self) -> Option<&str> {
        self.name.text()
    }

    pub fn is_hive(&self) -> bool {
        self.hive_spec.is_some()
    }

    /// It gives its machines static addresses.
    pub fn is_static(&self) -> bool {
        !self.addresses.is_unset() || self.hosts.iter().any(|host| !host.network_device.is_absent())
    }
}
