//! The keys of an install-config. Doc comments here become descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::value::{
    BaseDomain, Cidr, ClusterName, DiskName, HostAddress, Ip, Secret, Server, TagId,
};
use super::{Block, Field, List};
use crate::diagnostic::Place;
use crate::release::Feature;

const OTHER_PLATFORMS: [&str; 14] = [
    "alibabacloud",
    "aws",
    "azure",
    "baremetal",
    "external",
    "gcp",
    "ibmcloud",
    "libvirt",
    "none",
    "nutanix",
    "openstack",
    "ovirt",
    "powervc",
    "powervs",
];

const OBJECT_METADATA: [&str; 14] = [
    "annotations",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "labels",
    "managedFields",
    "namespace",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub(super) const POOL_EXTRAS: [&str; 5] =
    ["architecture", "diskSetup", "fencing", "hyperthreading", "management"];

/// An OpenShift install-config for vSphere.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "install-config.yaml")]
#[schemars(extend("x-required" = ["apiVersion", "baseDomain", "metadata", "platform"]))]
#[schemars(extend("x-opaque" = [
    "additionalTrustBundle", "additionalTrustBundlePolicy", "arbiter", "bootstrapInPlace",
    "capabilities", "cpuPartitioningMode", "credentialsMode", "imageContentSources",
    "imageDigestSources", "kind", "operatorPublishingStrategy", "osImageStream", "proxy", "publish",
]))]
pub struct Config {
    pub api_version: Field<ConfigVersion>,
    /// The DNS domain below which the cluster has its name.
    pub base_domain: Field<BaseDomain>,
    pub metadata: Block<Metadata>,
    pub control_plane: Block<Pool>,
    /// One pool, named `worker`. Further pools go in machine-pool files.
    pub compute: List<Block<Pool>>,
    pub networking: Block<Networking>,
    pub platform: Block<Platform>,
    /// `TechPreviewNoUpgrade` and `DevPreviewNoUpgrade` open every feature gate.
    pub feature_set: Field<String>,
    /// With `featureSet: CustomNoUpgrade`, entries such as `VSphereMultiDisk=true`.
    pub feature_gates: List<Field<String>>,
    pub fips: Field<bool>,
    /// capvgen does not need it.
    #[serde(rename = "pullSecret")]
    _pull_secret: Field<Secret>,
    /// capvgen does not need it.
    #[serde(rename = "sshKey")]
    _ssh_key: Field<Secret>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConfigVersion {
    V1,
    V1Beta3,
    V1Beta4,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["name"], "x-opaque" = OBJECT_METADATA))]
pub struct Metadata {
    /// The name of the cluster: a lower-case DNS label of up to 54 characters.
    pub name: Field<ClusterName>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = POOL_EXTRAS))]
pub struct Pool {
    /// `master` or `worker`.
    pub name: Field<String>,
    /// The number of machines; 3 if left out.
    pub replicas: Field<u64>,
    pub platform: Block<PoolPlatform<MachinePlatform>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = OTHER_PLATFORMS))]
pub struct PoolPlatform<T> {
    pub vsphere: Block<T>,
}

/// The size and zones of machines. Zero or empty means not set.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachinePlatform {
    /// Virtual CPUs, a multiple of `coresPerSocket`; 4 by default.
    #[schemars(range(max = i32::MAX))]
    pub cpus: Field<u64>,
    /// 4 by default.
    #[schemars(range(max = i32::MAX))]
    pub cores_per_socket: Field<u64>,
    /// Memory in MiB; 16384 by default.
    #[serde(rename = "memoryMB")]
    pub memory_mib: Field<u64>,
    pub os_disk: Block<OsDisk>,
    /// Further disks. A pool's replace those of `defaultMachinePlatform`.
    #[schemars(length(max = 29), extend("x-gate" = Feature::DataDisks.gate()))]
    pub data_disks: List<Block<DataDisk>>,
    /// Names of failure domains, which machines take in turn.
    pub zones: List<Field<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct OsDisk {
    /// In GiB; 120 by default.
    #[serde(rename = "diskSizeGB")]
    #[schemars(range(max = i32::MAX))]
    pub size_gib: Field<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["name", "sizeGiB"]))]
pub struct DataDisk {
    pub name: Field<DiskName>,
    #[serde(rename = "sizeGiB")]
    #[schemars(range(min = 1, max = 16384))]
    pub size_gib: Field<u64>,
    #[serde(rename = "provisioningMode")]
    pub provisioning: Field<Provisioning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Provisioning {
    Thin,
    Thick,
    EagerlyZeroed,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = ["clusterNetworkMTU", "networkType", "ovnKubernetesConfig", "type"]))]
pub struct Networking {
    /// The networks of the machines; 10.0.0.0/16 by default.
    pub machine_network: List<Block<MachineNetwork>>,
    /// 172.30.0.0/16 by default.
    pub service_network: List<Field<Cidr>>,
    /// The networks of the pods; 10.128.0.0/14 by default.
    pub cluster_network: List<Block<ClusterNetwork>>,
    /// The old spelling of `machineNetwork`.
    #[serde(rename = "machineCIDR")]
    #[schemars(extend("deprecated" = true))]
    pub(super) machine_cidr: Field<Cidr>,
    /// The old spelling of `serviceNetwork`.
    #[serde(rename = "serviceCIDR")]
    #[schemars(extend("deprecated" = true))]
    pub(super) service_cidr: Field<Cidr>,
    /// The old spelling of `clusterNetwork`.
    #[schemars(extend("deprecated" = true))]
    pub(super) cluster_networks: List<Block<ClusterNetwork>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["cidr"]))]
pub struct MachineNetwork {
    pub cidr: Field<Cidr>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["cidr"], "x-opaque" = ["hostPrefix", "hostSubnetLength"]))]
pub struct ClusterNetwork {
    pub cidr: Field<Cidr>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["vsphere"], "x-opaque" = OTHER_PLATFORMS))]
pub struct Platform {
    pub vsphere: Block<VSphere>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: IndexMap<String, Field<IgnoredAny>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = ["dnsRecordsType", "nodeNetworking"]))]
// Editors do not fold letter case, and this is the spelling that the docs used for years.
#[schemars(extend("patternProperties" = {"^vcenter$": {"type": "string", "deprecated": true}}))]
pub struct VSphere {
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
    pub load_balancer: Block<LoadBalancer>,
    /// How the operating system's disk is provisioned.
    pub disk_type: Field<DiskType>,
    /// A URL of the image to import, in the place of a `template`.
    // A URL may hold a login or a token.
    #[serde(rename = "clusterOSImage")]
    pub cluster_os_image: Field<Secret>,
    #[serde(flatten)]
    pub(super) legacy: super::legacy::FlatFields,
}

#[derive(Deserialize, JsonSchema)]
pub struct LoadBalancer {
    #[serde(rename = "type")]
    pub kind: Field<LoadBalancerType>,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
pub enum LoadBalancerType {
    OpenShiftManagedDefault,
    UserManaged,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DiskType {
    Thin,
    Thick,
    EagerZeroedThick,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["server", "datacenters"]))]
pub struct VCenter {
    /// A host name or address, not a URL.
    pub server: Field<Server>,
    /// The installer ignores it, and uses 443.
    #[schemars(range(max = 65535))]
    pub port: Field<u64>,
    /// Only the set `credentials` needs it.
    pub user: Field<Secret>,
    /// Only the set `credentials` needs it.
    pub password: Field<Secret>,
    pub datacenters: List<Field<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["name", "region", "zone", "topology"]))]
pub struct FailureDomain {
    /// What `zones` and `hosts` call it.
    pub name: Field<String>,
    /// A tag of the category `openshift-region`.
    pub region: Field<String>,
    /// A tag of the category `openshift-zone`.
    pub zone: Field<String>,
    /// The `server` of one of the `vcenters`.
    pub server: Field<String>,
    pub topology: Block<Topology>,
    /// `Datacenter`, or `ComputeCluster` above host groups.
    #[schemars(extend("x-gate" = Feature::HostGroups.gate()))]
    pub region_type: Field<DomainType>,
    /// `ComputeCluster` or `HostGroup`.
    #[schemars(extend("x-gate" = Feature::HostGroups.gate()))]
    pub zone_type: Field<DomainType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DomainType {
    Datacenter,
    ComputeCluster,
    HostGroup,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["computeCluster", "datastore", "networks"]))]
pub struct Topology {
    pub datacenter: Field<String>,
    /// `/<datacenter>/host/<cluster>`, or a bare name.
    pub compute_cluster: Field<String>,
    /// `/<datacenter>/datastore/<datastore>`, or a bare name.
    pub datastore: Field<String>,
    /// A port group for each network adapter.
    #[schemars(length(max = 10))]
    pub networks: List<Field<String>>,
    /// `/<datacenter>/vm/<folder>`; by default named for the infra ID.
    pub folder: Field<String>,
    /// `<computeCluster>/Resources/<pool>`; by default the cluster's root pool.
    pub resource_pool: Field<String>,
    /// The path of an RHCOS template that exists already.
    pub template: Field<String>,
    #[serde(rename = "tagIDs")]
    #[schemars(length(max = 10))]
    pub tag_ids: List<Field<TagId>>,
    /// The host group of a zone of the type `HostGroup`.
    #[schemars(extend("x-gate" = Feature::HostGroups.gate()))]
    pub host_group: Field<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["role", "networkDevice"]))]
pub struct Host {
    pub role: Field<HostRole>,
    #[serde(flatten)]
    pub machine: StaticHost,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HostRole {
    Bootstrap,
    ControlPlane,
    Compute,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["networkDevice"]))]
pub struct StaticHost {
    /// Pins the machine to this failure domain.
    pub failure_domain: Field<String>,
    pub network_device: Block<NetworkDevice>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["ipAddrs"]))]
pub struct NetworkDevice {
    /// Addresses with their prefix length, such as `192.168.10.21/24`.
    pub ip_addrs: List<Field<HostAddress>>,
    pub gateway: Field<Ip>,
    #[schemars(length(max = 3))]
    pub nameservers: List<Field<Ip>>,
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

impl Config {
    pub fn vsphere(&self) -> &Block<VSphere> {
        &self.platform.vsphere
    }

    /// The one compute pool; any further one is a mistake.
    pub fn workers(&self) -> Option<&Block<Pool>> {
        let is_worker = |pool: &&Block<Pool>| pool.name.text() == Some("worker");
        self.compute.iter().find(is_worker).or(self.compute.first())
    }

    pub fn opens(&self, feature: Feature) -> bool {
        match self.feature_set.text() {
            Some("TechPreviewNoUpgrade" | "DevPreviewNoUpgrade") => true,
            Some("CustomNoUpgrade") => self.feature_gates.values().any(|entry| {
                // What Go's `ParseBool` takes for true.
                matches!(
                    entry.strip_prefix(feature.gate()),
                    Some("=true" | "=True" | "=TRUE" | "=t" | "=T" | "=1")
                )
            }),
            _ => false,
        }
    }
}

impl VSphere {
    pub fn hosts_with(&self, role: HostRole) -> impl Iterator<Item = &StaticHost> {
        let with_role = self.hosts.iter().filter(move |host| host.role.get() == Some(&role));
        with_role.map(|host| &host.machine)
    }

    pub fn vips(&self) -> impl Iterator<Item = (&Ip, Place)> {
        self.api_vips.placed().chain(self.ingress_vips.placed())
    }

    pub fn is_user_managed(&self) -> bool {
        self.load_balancer.kind.get() == Some(&LoadBalancerType::UserManaged)
    }
}
