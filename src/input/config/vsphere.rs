//! The keys of an install-config's `platform.vsphere`.
//! Doc comments here become descriptions in its JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::machine_platform::MachinePlatform;
use super::options::{DnsRecords, NodeNetworking};
use crate::diagnostic::{Code, Place};
use crate::input::{Block, Field, List};
use crate::model::{
    DomainType, Feature, HostAddress, Ip, Provisioning, Role, Secret, Server, ServerReference,
    TagId,
};

pub const MOST_NAMESERVERS: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VSphere {
    /// The vCenters that the cluster uses, each with its login and datacenters.
    pub vcenters: List<Block<VCenter>>,
    /// The places in vCenter where machines can go.
    pub failure_domains: List<Block<FailureDomain>>,
    /// Static addresses: one host for bootstrap, and one for each replica.
    pub hosts: List<Block<Host>>,
    pub default_machine_platform: Block<MachinePlatform>,
    /// The addresses of the API, one for each family.
    #[serde(rename = "apiVIPs")]
    #[schemars(length(max = 2))]
    pub api_vips: List<Field<Ip>>,
    /// The addresses of the ingress, one for each family.
    #[serde(rename = "ingressVIPs")]
    #[schemars(length(max = 2))]
    pub ingress_vips: List<Field<Ip>>,
    /// What balances the API and the ingress.
    pub load_balancer: Block<LoadBalancer>,
    /// `External` leaves the records of the API and the ingress to your own DNS.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name(), "x-gate" = Feature::DnsRecords.name()))]
    pub dns_records_type: Field<DnsRecords>,
    #[schemars(extend("x-installer-only" = Code::InvalidNetworking.name(), "x-gate" = Feature::NodeNetworking.name()))]
    pub node_networking: Block<NodeNetworking>,
    /// How the operating system's disk is provisioned.
    pub disk_type: Field<DiskType>,
    /// A URL of the image to import, in the place of a `template`.
    // A URL may hold a login or a token.
    #[serde(rename = "clusterOSImage")]
    pub cluster_os_image: Field<Secret>,
    /// Set where stand-ins take the place of what the agent installer can do without.
    #[serde(skip)]
    pub unplaced: Option<Unplaced>,
    #[serde(flatten)]
    pub(super) legacy: super::flat::FlatFields,
}

/// What a config for the agent installer leaves out, and stand-ins take the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unplaced {
    /// The platform is `none`, whose place this is.
    NoPlatform(Place),
    /// There is no vCenter; this is where `vcenters` would be.
    NoVCenter(Place),
    /// A failure domain lacks this field.
    Incomplete(Place),
}

#[derive(Deserialize, JsonSchema)]
pub struct LoadBalancer {
    /// `UserManaged` is a load balancer of your own, at the VIPs; by default the cluster has its
    /// own.
    #[serde(rename = "type")]
    pub kind: Field<LoadBalancerType>,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
pub enum LoadBalancerType {
    OpenShiftManagedDefault,
    UserManaged,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DiskType {
    Thin,
    Thick,
    EagerZeroedThick,
}

#[derive(Deserialize, JsonSchema)]
pub struct VCenter {
    /// A host name or address, not a URL.
    #[schemars(extend("x-required" = "give the vCenter's host name or address"))]
    pub server: Field<Server>,
    /// The installer ignores it, and uses 443.
    #[schemars(range(max = 65535))]
    pub port: Field<u64>,
    /// The login, as `name@domain`. Only the set `credentials` needs it.
    pub user: Field<Secret>,
    /// That user's password. Only the set `credentials` needs it.
    pub password: Field<Secret>,
    /// The datacenters of this vCenter that the cluster uses.
    #[schemars(extend("x-required" = "list the datacenters that the cluster uses"))]
    pub datacenters: List<Field<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomain {
    /// What `zones` and `hosts` call it.
    #[schemars(extend("x-required" = "name the failure domain, as in `name: east-1`"))]
    pub name: Field<String>,
    /// A tag of the category `openshift-region`.
    #[schemars(extend("x-required" = "give the name of its vCenter tag in the category `openshift-region`"))]
    pub region: Field<String>,
    /// A tag of the category `openshift-zone`.
    #[schemars(extend("x-required" = "give the name of its vCenter tag in the category `openshift-zone`"))]
    pub zone: Field<String>,
    /// The `server` of one of the `vcenters`.
    pub server: Field<ServerReference>,
    /// The vSphere objects that this failure domain's machines use.
    #[schemars(extend("x-required" = "add it, with `datacenter`, `computeCluster`, `datastore` and `networks`"))]
    pub topology: Block<Topology>,
    /// `Datacenter`, or `ComputeCluster` above host groups.
    #[schemars(extend("x-gate" = Feature::HostGroups.name()))]
    pub region_type: Field<DomainType>,
    /// `ComputeCluster` or `HostGroup`.
    #[schemars(extend("x-gate" = Feature::HostGroups.name()))]
    pub zone_type: Field<DomainType>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    /// One of the vCenter's `datacenters`.
    pub datacenter: Field<String>,
    /// `/<datacenter>/host/<cluster>`, or a bare name.
    #[schemars(extend("x-required" = "name the vSphere cluster that runs the machines"))]
    pub compute_cluster: Field<String>,
    /// `/<datacenter>/datastore/<datastore>`, or a bare name.
    #[schemars(extend("x-required" = "name the datastore for the machines' disks"))]
    pub datastore: Field<String>,
    /// A port group for each network adapter.
    #[schemars(length(max = 10))]
    #[schemars(extend("x-required" = "name the port group that the machines use"))]
    pub networks: List<Field<String>>,
    /// `/<datacenter>/vm/<folder>`; by default named for the infra ID.
    pub folder: Field<String>,
    /// `<computeCluster>/Resources/<pool>`; by default the cluster's root pool.
    pub resource_pool: Field<String>,
    /// The path of an RHCOS template that exists already.
    pub template: Field<String>,
    /// The IDs of up to ten tags to attach to each VM, as `urn:vmomi:InventoryServiceTag:…:GLOBAL`.
    #[serde(rename = "tagIDs")]
    #[schemars(length(max = 10))]
    pub tag_ids: List<Field<TagId>>,
    /// The host group of a zone of the type `HostGroup`.
    #[schemars(extend("x-gate" = Feature::HostGroups.name()))]
    pub host_group: Field<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Host {
    /// Which machine takes this host. Those of one role take their hosts in order.
    #[schemars(extend("x-required" = "use `bootstrap`, `control-plane` or `compute`"))]
    pub role: Field<Role>,
    #[serde(flatten)]
    pub machine: StaticHost,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StaticHost {
    /// Pins the machine to this failure domain.
    pub failure_domain: Field<String>,
    /// The static addresses of the machine's first network adapter.
    #[schemars(extend("x-required" = "add it, with `ipAddrs`, `gateway` and `nameservers`"))]
    pub network_device: Block<NetworkDevice>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkDevice {
    /// Addresses with their prefix length, such as `192.168.10.21/24`.
    #[schemars(example = serde_json::json!(["192.168.10.21/24"]))]
    #[schemars(extend("x-required" = "list an address, such as `192.168.10.21/24`"))]
    pub ip_addrs: List<Field<HostAddress>>,
    /// The address of the default router, in one of those subnets.
    #[schemars(example = &"192.168.10.1")]
    pub gateway: Field<Ip>,
    /// A row of a host table may have a gateway for each family.
    #[serde(skip)]
    pub second_gateway: Option<Box<Field<Ip>>>,
    /// The addresses of up to three DNS servers.
    #[schemars(example = serde_json::json!(["192.168.10.2"]))]
    #[schemars(length(max = MOST_NAMESERVERS))]
    pub nameservers: List<Field<Ip>>,
}

impl NetworkDevice {
    pub fn gateways(&self) -> impl Iterator<Item = &Field<Ip>> {
        [&self.gateway].into_iter().chain(self.second_gateway.as_deref())
    }
}

impl From<DiskType> for Provisioning {
    fn from(disk_type: DiskType) -> Self {
        match disk_type {
            DiskType::Thin => Self::Thin,
            DiskType::Thick => Self::Thick,
            DiskType::EagerZeroedThick => Self::EagerlyZeroed,
        }
    }
}

impl VSphere {
    pub fn hosts_with(&self, role: Role) -> impl Iterator<Item = &StaticHost> {
        let with_role = self.hosts.iter().filter(move |host| host.role.get() == Some(&role));
        with_role.map(|host| &host.machine)
    }

    pub fn is_user_managed(&self) -> bool {
        self.load_balancer.kind.get() == Some(&LoadBalancerType::UserManaged)
    }
}
