//! The shape of each kind of file. `INSTA_UPDATE=always cargo test --lib` writes this from our types.
//!
//! Deriving the shapes at each start would take a sixth of a small cluster's run.

use super::format::{Written, check};
use super::shape::Shape::{self, *};
use super::shape::{Key, PLAIN};
use crate::diagnostic::Code;
use crate::model::*;

pub static CONFIG_FILE: Shape = CONFIG;
pub static POOL_FILE: Shape = POOL_2;
pub static HIVE_POOL_FILE: Shape = HIVE_POOL;
pub static PROJECT_FILE: Shape = PROJECT;
pub static CONTEXT_FILE: Shape = CONTEXT;

const ADDRESSES: Shape = Object(&[
    Key { name: "gateway", shape: Text(Some(check::<Ip>)), ..PLAIN },
    Key { name: "interface", shape: Text(Some(check::<InterfaceName>)), ..PLAIN },
    Key { name: "network", shape: Text(None), ..PLAIN },
    Key { name: "prefix", shape: Integer { min: 1, max: 128 }, is_required: true, remedy: Some("give the subnet's prefix length, as in `prefix: 24`"), ..PLAIN },
    Key { name: "ranges", shape: List { item: &Text(Some(check::<AddressRange>)), max: usize::MAX }, is_required: true, remedy: Some("list a range, such as `192.168.10.40-192.168.10.49`"), ..PLAIN },
    Key { name: "zones", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
]);

const ADDRESS_POOL: Shape = Object(&[
    Key { name: "group", shape: Text(None), is_required: true, remedy: Some("give the pool's API group, as in `group: ipam.example.com`"), ..PLAIN },
    Key { name: "name", shape: Text(None), is_required: true, remedy: Some("name the pool of addresses"), ..PLAIN },
    Key { name: "network", shape: Text(None), ..PLAIN },
    Key { name: "resource", shape: Text(None), is_required: true, remedy: Some("give the pool's kind, as in `resource: IPPool`"), ..PLAIN },
]);

const AGENT_CONFIG: Shape = Object(&[
    Key { name: "additionalNTPSources", shape: List { item: &Text(Some(check::<NtpSource>)), max: usize::MAX }, ..PLAIN },
    Key { name: "bootArtifactsBaseURL", shape: Secret, ..PLAIN },
    Key { name: "minimalISO", shape: Boolean, ..PLAIN },
    Key { name: "rendezvousIP", shape: Text(Some(check::<Ip>)), ..PLAIN },
]);

const AUTOSCALING: Shape = Object(&[
    Key { name: "maxReplicas", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
    Key { name: "minReplicas", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
]);

const BOOTSTRAP_IN_PLACE: Shape = Object(&[
    Key { name: "installationDisk", shape: Text(None), ..PLAIN },
]);

const CAPABILITIES: Shape = Object(&[
    Key { name: "additionalEnabledCapabilities", shape: List { item: &Choice(&["openshift-samples","baremetal","marketplace","Console","Insights","Storage","CSISnapshot","NodeTuning","MachineAPI","Build","DeploymentConfig","ImageRegistry","OperatorLifecycleManager","CloudCredential","Ingress","CloudControllerManager","OperatorLifecycleManagerV1","ClusterAPI","CompatibilityRequirements"]), max: usize::MAX }, ..PLAIN },
    Key { name: "baselineCapabilitySet", shape: Choice(&["None","v4.11","v4.12","v4.13","v4.14","v4.15","v4.16","v4.17","v4.18","vCurrent"]), is_required: true, remedy: Some("name the set to start from, as in `baselineCapabilitySet: vCurrent`"), ..PLAIN },
]);

const CLUSTER: Shape = Object(&[
    Key { name: "networks", shape: ListOrMap(&List { item: &Text(None), max: usize::MAX }, &Map(&Text(Some(check::<InventoryPath>)))), ..PLAIN },
    Key { name: "path", shape: Text(Some(check::<InventoryPath>)), is_required: true, remedy: Some("give it as `/<datacenter>/host/<cluster>`"), ..PLAIN },
    Key { name: "resourcePools", shape: List { item: &Text(Some(check::<InventoryPath>)), max: usize::MAX }, ..PLAIN },
]);

const CLUSTER_NETWORK: Shape = Object(&[
    Key { name: "cidr", shape: Text(Some(check::<Cidr>)), is_required: true, remedy: Some("give the network, as in `cidr: 10.128.0.0/14`"), ..PLAIN },
    Key { name: "hostPrefix", shape: Integer { min: 0, max: 2147483647 }, installer_only: Some(Code::InvalidNetworking), ..PLAIN },
    Key { name: "hostSubnetLength", shape: Integer { min: 0, max: 128 }, installer_only: Some(Code::InvalidNetworking), deprecated: true, ..PLAIN },
]);

const CONFIG: Shape = Object(&[
    Key { name: "additionalTrustBundle", shape: Secret, installer_only: Some(Code::InvalidTrustBundle), ..PLAIN },
    Key { name: "additionalTrustBundlePolicy", shape: Choice(&["Proxyonly","Always"]), installer_only: Some(Code::InvalidTrustBundle), ..PLAIN },
    Key { name: "apiVersion", shape: Choice(&["v1","v1beta3","v1beta4"]), is_required: true, remedy: Some("add `apiVersion: v1`"), ..PLAIN },
    Key { name: "baseDomain", shape: Text(Some(check::<BaseDomain>)), is_required: true, remedy: Some("add the DNS domain, as in `baseDomain: example.com`"), ..PLAIN },
    Key { name: "bootstrapInPlace", shape: BOOTSTRAP_IN_PLACE, installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "capabilities", shape: CAPABILITIES, installer_only: Some(Code::InvalidCapabilities), ..PLAIN },
    Key { name: "compute", shape: List { item: &POOL, max: usize::MAX }, ..PLAIN },
    Key { name: "controlPlane", shape: POOL, ..PLAIN },
    Key { name: "cpuPartitioningMode", shape: Text(None), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "featureGates", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
    Key { name: "featureSet", shape: Text(None), ..PLAIN },
    Key { name: "fips", shape: Boolean, ..PLAIN },
    Key { name: "imageContentSources", shape: List { item: &CONTENT_SOURCE, max: usize::MAX }, installer_only: Some(Code::InvalidMirror), ..PLAIN },
    Key { name: "imageDigestSources", shape: List { item: &DIGEST_SOURCE, max: usize::MAX }, installer_only: Some(Code::InvalidMirror), ..PLAIN },
    Key { name: "metadata", shape: METADATA, is_required: true, ..PLAIN },
    Key { name: "networking", shape: NETWORKING, ..PLAIN },
    Key { name: "osImageStream", shape: Choice(&["rhel-9","rhel-10"]), feature: Some(Feature::OsStreams), ..PLAIN },
    Key { name: "pki", shape: PKI, feature: Some(Feature::Pki), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "platform", shape: PLATFORM, is_required: true, ..PLAIN },
    Key { name: "proxy", shape: PROXY, installer_only: Some(Code::InvalidProxy), ..PLAIN },
    Key { name: "publish", shape: Choice(&["External","Internal","Mixed"]), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "pullSecret", shape: Secret, ..PLAIN },
    Key { name: "sshKey", shape: Secret, ..PLAIN },
    Key { name: "arbiter", ..PLAIN },
    Key { name: "credentialsMode", ..PLAIN },
    Key { name: "kind", ..PLAIN },
    Key { name: "operatorPublishingStrategy", ..PLAIN },
]);

const CONTENT_SOURCE: Shape = Object(&[
    Key { name: "mirrors", shape: List { item: &Text(Some(check::<Repository>)), max: usize::MAX }, ..PLAIN },
    Key { name: "source", shape: Text(Some(check::<Repository>)), is_required: true, remedy: Some("name the repository that is mirrored"), ..PLAIN },
]);

const CONTEXT: Shape = Object(&[
    Key { name: "vcenters", shape: List { item: &INVENTORY, max: usize::MAX }, is_required: true, remedy: Some("list a vCenter, with its `server`"), ..PLAIN },
]);

const DATA_DISK: Shape = Object(&[
    Key { name: "name", shape: Text(Some(check::<DiskName>)), is_required: true, remedy: Some("name the disk, as in `name: etcd`"), ..PLAIN },
    Key { name: "provisioningMode", shape: Choice(&["Thin","Thick","EagerlyZeroed"]), ..PLAIN },
    Key { name: "sizeGiB", shape: Integer { min: 1, max: 16384 }, is_required: true, remedy: Some("give a size from 1 to 16384, as in `sizeGiB: 50`"), ..PLAIN },
]);

const DIGEST_SOURCE: Shape = Object(&[
    Key { name: "mirrors", shape: List { item: &Text(Some(check::<Repository>)), max: usize::MAX }, ..PLAIN },
    Key { name: "source", shape: Text(Some(check::<Repository>)), is_required: true, remedy: Some("name the repository that is mirrored"), ..PLAIN },
    Key { name: "sourcePolicy", shape: Choice(&["NeverContactSource","AllowContactingSource"]), ..PLAIN },
]);

const DISK_SETUP: Shape = Object(&[
    Key { name: "etcd", shape: NAMED_DISK, ..PLAIN },
    Key { name: "swap", shape: NAMED_DISK, ..PLAIN },
    Key { name: "type", shape: Choice(&["etcd","swap","user-defined"]), is_required: true, remedy: Some("use `etcd`, `swap` or `user-defined`"), ..PLAIN },
    Key { name: "userDefined", shape: MOUNTED_DISK, ..PLAIN },
]);

const FAILURE_DOMAIN: Shape = Object(&[
    Key { name: "name", shape: Text(None), is_required: true, remedy: Some("name the failure domain, as in `name: east-1`"), ..PLAIN },
    Key { name: "region", shape: Text(None), is_required: true, remedy: Some("give the name of its vCenter tag in the category `openshift-region`"), ..PLAIN },
    Key { name: "regionType", shape: Choice(&["Datacenter","ComputeCluster","HostGroup"]), feature: Some(Feature::HostGroups), ..PLAIN },
    Key { name: "server", shape: Text(Some(check::<ServerReference>)), ..PLAIN },
    Key { name: "topology", shape: TOPOLOGY, is_required: true, remedy: Some("add it, with `datacenter`, `computeCluster`, `datastore` and `networks`"), ..PLAIN },
    Key { name: "zone", shape: Text(None), is_required: true, remedy: Some("give the name of its vCenter tag in the category `openshift-zone`"), ..PLAIN },
    Key { name: "zoneType", shape: Choice(&["Datacenter","ComputeCluster","HostGroup"]), feature: Some(Feature::HostGroups), ..PLAIN },
]);

const HIVE_POOL: Shape = Object(&[
    Key { name: "apiVersion", shape: Choice(&["hive.openshift.io/v1"]), is_required: true, ..PLAIN },
    Key { name: "spec", shape: SPEC, is_required: true, ..PLAIN },
    Key { name: "kind", ..PLAIN },
    Key { name: "metadata", ..PLAIN },
    Key { name: "status", ..PLAIN },
]);

const HOST: Shape = Object(&[
    Key { name: "failureDomain", shape: Text(None), ..PLAIN },
    Key { name: "networkDevice", shape: NETWORK_DEVICE, is_required: true, remedy: Some("add it, with `ipAddrs`, `gateway` and `nameservers`"), ..PLAIN },
    Key { name: "role", shape: Choice(&["bootstrap","control-plane","compute"]), is_required: true, remedy: Some("use `bootstrap`, `control-plane` or `compute`"), ..PLAIN },
]);

const HOST_2: Shape = Object(&[
    Key { name: "failureDomain", shape: Text(None), ..PLAIN },
    Key { name: "macAddresses", shape: List { item: &Text(Some(check::<Mac>)), max: 10 }, ..PLAIN },
    Key { name: "name", shape: Text(Some(check::<MachineName>)), ..PLAIN },
    Key { name: "networkDevice", shape: NETWORK_DEVICE, ..PLAIN },
    Key { name: "patch", shape: Patch, ..PLAIN },
    Key { name: "platform", shape: POOL_PLATFORM, is_sparse: true, ..PLAIN },
    Key { name: "topology", shape: TOPOLOGY_2, is_sparse: true, ..PLAIN },
]);

const INVENTORY: Shape = Object(&[
    Key { name: "clusters", shape: List { item: &CLUSTER, max: usize::MAX }, ..PLAIN },
    Key { name: "datastores", shape: List { item: &Text(Some(check::<InventoryPath>)), max: usize::MAX }, ..PLAIN },
    Key { name: "folders", shape: List { item: &Text(Some(check::<InventoryPath>)), max: usize::MAX }, ..PLAIN },
    Key { name: "server", shape: Text(Some(check::<Server>)), is_required: true, remedy: Some("give the vCenter's `server`, as in the install-config"), ..PLAIN },
    Key { name: "templates", shape: List { item: &Text(Some(check::<InventoryPath>)), max: usize::MAX }, ..PLAIN },
]);

const LOAD_BALANCER: Shape = Object(&[
    Key { name: "type", shape: Choice(&["OpenShiftManagedDefault","UserManaged"]), ..PLAIN },
]);

const MACHINE_NETWORK: Shape = Object(&[
    Key { name: "cidr", shape: Text(Some(check::<Cidr>)), is_required: true, remedy: Some("give the network, as in `cidr: 192.168.10.0/24`"), ..PLAIN },
]);

const MACHINE_PLATFORM: Shape = Object(&[
    Key { name: "coresPerSocket", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
    Key { name: "cpus", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
    Key { name: "dataDisks", shape: List { item: &DATA_DISK, max: 29 }, feature: Some(Feature::DataDisks), ..PLAIN },
    Key { name: "memoryMB", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "osDisk", shape: OS_DISK, ..PLAIN },
    Key { name: "zones", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
]);

const MACHINE_SET: Shape = Object(&[
    Key { name: "autoscaler", shape: Text(Some(check::<SetName>)), ..PLAIN },
    Key { name: "autoscaling", shape: AUTOSCALING, ..PLAIN },
    Key { name: "name", shape: Text(Some(check::<SetName>)), is_required: true, remedy: Some("give the MachineSet's whole name"), ..PLAIN },
    Key { name: "patch", shape: Patch, ..PLAIN },
    Key { name: "replicas", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "zone", shape: Text(None), is_required: true, remedy: Some("name the failure domain of its machines"), ..PLAIN },
]);

const METADATA: Shape = Object(&[
    Key { name: "name", shape: Text(Some(check::<ClusterName>)), is_required: true, remedy: Some("give the cluster's name, as in `name: demo`"), ..PLAIN },
    Key { name: "annotations", ..PLAIN },
    Key { name: "creationTimestamp", ..PLAIN },
    Key { name: "deletionGracePeriodSeconds", ..PLAIN },
    Key { name: "deletionTimestamp", ..PLAIN },
    Key { name: "finalizers", ..PLAIN },
    Key { name: "generateName", ..PLAIN },
    Key { name: "generation", ..PLAIN },
    Key { name: "labels", ..PLAIN },
    Key { name: "managedFields", ..PLAIN },
    Key { name: "namespace", ..PLAIN },
    Key { name: "ownerReferences", ..PLAIN },
    Key { name: "resourceVersion", ..PLAIN },
    Key { name: "selfLink", ..PLAIN },
    Key { name: "uid", ..PLAIN },
]);

const MOUNTED_DISK: Shape = Object(&[
    Key { name: "mountPath", shape: Text(None), ..PLAIN },
    Key { name: "platformDiskID", shape: Text(None), ..PLAIN },
]);

const NAMED_DISK: Shape = Object(&[
    Key { name: "platformDiskID", shape: Text(None), ..PLAIN },
]);

const NETWORKING: Shape = Object(&[
    Key { name: "clusterNetwork", shape: List { item: &CLUSTER_NETWORK, max: usize::MAX }, ..PLAIN },
    Key { name: "clusterNetworkMTU", shape: Integer { min: 0, max: i64::MAX as u64 }, installer_only: Some(Code::InvalidNetworking), ..PLAIN },
    Key { name: "clusterNetworks", shape: List { item: &CLUSTER_NETWORK, max: usize::MAX }, deprecated: true, ..PLAIN },
    Key { name: "machineCIDR", shape: Text(Some(check::<Cidr>)), deprecated: true, ..PLAIN },
    Key { name: "machineNetwork", shape: List { item: &MACHINE_NETWORK, max: usize::MAX }, ..PLAIN },
    Key { name: "networkType", shape: Text(None), installer_only: Some(Code::InvalidNetworking), ..PLAIN },
    Key { name: "ovnKubernetesConfig", shape: OVN_CONFIG, installer_only: Some(Code::InvalidNetworking), ..PLAIN },
    Key { name: "serviceCIDR", shape: Text(Some(check::<Cidr>)), deprecated: true, ..PLAIN },
    Key { name: "serviceNetwork", shape: List { item: &Text(Some(check::<Cidr>)), max: usize::MAX }, ..PLAIN },
    Key { name: "type", shape: Text(None), installer_only: Some(Code::InvalidNetworking), deprecated: true, ..PLAIN },
]);

const NETWORK_DEVICE: Shape = Object(&[
    Key { name: "gateway", shape: Text(Some(check::<Ip>)), ..PLAIN },
    Key { name: "ipAddrs", shape: List { item: &Text(Some(check::<HostAddress>)), max: usize::MAX }, is_required: true, remedy: Some("list an address, such as `192.168.10.21/24`"), ..PLAIN },
    Key { name: "nameservers", shape: List { item: &Text(Some(check::<Ip>)), max: 3 }, ..PLAIN },
]);

const NODE_NETWORKING: Shape = Object(&[
    Key { name: "external", shape: NODE_SUBNETS, ..PLAIN },
    Key { name: "internal", shape: NODE_SUBNETS, ..PLAIN },
]);

const NODE_SUBNETS: Shape = Object(&[
    Key { name: "excludeNetworkSubnetCidr", shape: List { item: &Text(Some(check::<HostAddress>)), max: usize::MAX }, ..PLAIN },
    Key { name: "network", shape: Text(None), ..PLAIN },
    Key { name: "networkSubnetCidr", shape: List { item: &Text(Some(check::<HostAddress>)), max: usize::MAX }, ..PLAIN },
]);

const OS_DISK: Shape = Object(&[
    Key { name: "diskSizeGB", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
]);

const OVN_CONFIG: Shape = Object(&[
    Key { name: "ipv4", shape: OVN_SUBNETS, ..PLAIN },
]);

const OVN_SUBNETS: Shape = Object(&[
    Key { name: "internalJoinSubnet", shape: Text(Some(check::<Cidr>)), ..PLAIN },
]);

const PKI: Shape = Object(&[
    Key { name: "signerCertificates", ..PLAIN },
]);

const PLATFORM: Shape = Object(&[
    Key { name: "vsphere", shape: VSPHERE, is_required: true, remedy: Some("add it, with `vcenters` and `failureDomains`"), ..PLAIN },
    Key { name: "alibabacloud", ..PLAIN },
    Key { name: "aws", ..PLAIN },
    Key { name: "azure", ..PLAIN },
    Key { name: "baremetal", ..PLAIN },
    Key { name: "external", ..PLAIN },
    Key { name: "gcp", ..PLAIN },
    Key { name: "ibmcloud", ..PLAIN },
    Key { name: "libvirt", ..PLAIN },
    Key { name: "none", ..PLAIN },
    Key { name: "nutanix", ..PLAIN },
    Key { name: "openstack", ..PLAIN },
    Key { name: "ovirt", ..PLAIN },
    Key { name: "powervc", ..PLAIN },
    Key { name: "powervs", ..PLAIN },
]);

const PLATFORM_2: Shape = Object(&[
    Key { name: "coresPerSocket", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
    Key { name: "cpus", shape: Integer { min: 0, max: 2147483647 }, ..PLAIN },
    Key { name: "dataDisks", shape: List { item: &DATA_DISK, max: 29 }, feature: Some(Feature::DataDisks), ..PLAIN },
    Key { name: "memoryMB", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "osDisk", shape: OS_DISK, ..PLAIN },
    Key { name: "resourcePool", shape: Text(None), ..PLAIN },
    Key { name: "tagIDs", shape: List { item: &Text(Some(check::<TagId>)), max: 10 }, ..PLAIN },
    Key { name: "zones", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
]);

const POOL: Shape = Object(&[
    Key { name: "architecture", shape: Choice(&["amd64","arm64","ppc64le","s390x"]), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "diskSetup", shape: List { item: &DISK_SETUP, max: usize::MAX }, feature: Some(Feature::DiskSetup), installer_only: Some(Code::InvalidDiskSetup), ..PLAIN },
    Key { name: "hyperthreading", shape: Choice(&["Enabled","Disabled"]), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "management", shape: Choice(&["ClusterAPI","MachineAPI"]), feature: Some(Feature::ClusterApiCompute), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "name", shape: Text(None), ..PLAIN },
    Key { name: "platform", shape: POOL_PLATFORM, ..PLAIN },
    Key { name: "replicas", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "fencing", ..PLAIN },
]);

const POOL_2: Shape = Object(&[
    Key { name: "addresses", shape: List { item: &ADDRESSES, max: usize::MAX }, ..PLAIN },
    Key { name: "addressesFromPools", shape: List { item: &ADDRESS_POOL, max: usize::MAX }, ..PLAIN },
    Key { name: "addressing", shape: Choice(&["static","dhcp"]), ..PLAIN },
    Key { name: "antiAffinity", shape: Boolean, ..PLAIN },
    Key { name: "architecture", shape: Choice(&["amd64","arm64","ppc64le","s390x"]), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "autoscaling", shape: AUTOSCALING, ..PLAIN },
    Key { name: "deletePolicy", shape: Choice(&["Random","Newest","Oldest"]), ..PLAIN },
    Key { name: "hosts", shape: List { item: &HOST_2, max: usize::MAX }, ..PLAIN },
    Key { name: "hyperthreading", shape: Choice(&["Enabled","Disabled"]), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "labels", shape: Map(&Text(Some(check::<LabelValue>))), ..PLAIN },
    Key { name: "macRanges", shape: List { item: &Text(Some(check::<MacRange>)), max: 10 }, ..PLAIN },
    Key { name: "machineLabels", shape: Map(&Text(Some(check::<LabelValue>))), ..PLAIN },
    Key { name: "machineRole", shape: Text(Some(check::<LabelValue>)), ..PLAIN },
    Key { name: "machineSets", shape: List { item: &MACHINE_SET, max: usize::MAX }, ..PLAIN },
    Key { name: "name", shape: Text(Some(check::<PoolName>)), is_required: true, remedy: Some("name the pool, as in `name: infra`"), ..PLAIN },
    Key { name: "namePrefix", shape: Text(Some(check::<NamePrefix>)), ..PLAIN },
    Key { name: "nameservers", shape: List { item: &Text(Some(check::<Ip>)), max: 3 }, ..PLAIN },
    Key { name: "patch", shape: Patch, ..PLAIN },
    Key { name: "platform", shape: POOL_PLATFORM, ..PLAIN },
    Key { name: "provisionedBy", shape: Choice(&["machine-api","user"]), ..PLAIN },
    Key { name: "replicas", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "retired", shape: List { item: &Integer { min: 0, max: 1000000 }, max: 20000 }, ..PLAIN },
    Key { name: "taints", shape: List { item: &TAINT, max: usize::MAX }, ..PLAIN },
    Key { name: "topology", shape: TOPOLOGY_2, ..PLAIN },
    Key { name: "userDataSecret", shape: Text(Some(check::<SetName>)), ..PLAIN },
    Key { name: "diskSetup", ..PLAIN },
    Key { name: "fencing", ..PLAIN },
    Key { name: "management", ..PLAIN },
]);

const POOL_PLATFORM: Shape = Object(&[
    Key { name: "vsphere", shape: MACHINE_PLATFORM, ..PLAIN },
    Key { name: "alibabacloud", ..PLAIN },
    Key { name: "aws", ..PLAIN },
    Key { name: "azure", ..PLAIN },
    Key { name: "baremetal", ..PLAIN },
    Key { name: "external", ..PLAIN },
    Key { name: "gcp", ..PLAIN },
    Key { name: "ibmcloud", ..PLAIN },
    Key { name: "libvirt", ..PLAIN },
    Key { name: "none", ..PLAIN },
    Key { name: "nutanix", ..PLAIN },
    Key { name: "openstack", ..PLAIN },
    Key { name: "ovirt", ..PLAIN },
    Key { name: "powervc", ..PLAIN },
    Key { name: "powervs", ..PLAIN },
]);

const POOL_PLATFORM_2: Shape = Object(&[
    Key { name: "vsphere", shape: PLATFORM_2, ..PLAIN },
    Key { name: "alibabacloud", ..PLAIN },
    Key { name: "aws", ..PLAIN },
    Key { name: "azure", ..PLAIN },
    Key { name: "baremetal", ..PLAIN },
    Key { name: "external", ..PLAIN },
    Key { name: "gcp", ..PLAIN },
    Key { name: "ibmcloud", ..PLAIN },
    Key { name: "libvirt", ..PLAIN },
    Key { name: "none", ..PLAIN },
    Key { name: "nutanix", ..PLAIN },
    Key { name: "openstack", ..PLAIN },
    Key { name: "ovirt", ..PLAIN },
    Key { name: "powervc", ..PLAIN },
    Key { name: "powervs", ..PLAIN },
]);

const PROJECT: Shape = Object(&[
    Key { name: "agentConfig", shape: AGENT_CONFIG, ..PLAIN },
    Key { name: "allow", shape: List { item: &Text(Some(check::<Written<WarningCode>>)), max: usize::MAX }, ..PLAIN },
    Key { name: "apiVersion", shape: Text(Some(check::<Written<ApiVersion>>)), ..PLAIN },
    Key { name: "bootstrapComplete", shape: Boolean, ..PLAIN },
    Key { name: "configBase", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
    Key { name: "context", shape: Text(None), ..PLAIN },
    Key { name: "controlPlaneMachineSet", shape: Choice(&["active","on-delete","inactive","none"]), ..PLAIN },
    Key { name: "extends", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
    Key { name: "failOn", shape: List { item: &Text(Some(check::<Written<Guard>>)), max: usize::MAX }, ..PLAIN },
    Key { name: "hostTable", shape: Text(None), ..PLAIN },
    Key { name: "include", shape: List { item: &Text(Some(check::<Written<Include>>)), max: usize::MAX }, ..PLAIN },
    Key { name: "infraID", shape: Text(Some(check::<Written<InfraId>>)), ..PLAIN },
    Key { name: "install", shape: Text(Some(check::<Written<Install>>)), ..PLAIN },
    Key { name: "installConfig", shape: Text(None), ..PLAIN },
    Key { name: "loadBalancer", shape: List { item: &Text(Some(check::<Ip>)), max: usize::MAX }, ..PLAIN },
    Key { name: "machinePools", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
    Key { name: "namespace", shape: Text(Some(check::<Written<Namespace>>)), ..PLAIN },
    Key { name: "openshift", shape: Text(Some(check::<Written<Release>>)), ..PLAIN },
    Key { name: "output", shape: Text(None), ..PLAIN },
    Key { name: "strict", shape: Boolean, ..PLAIN },
    Key { name: "unmanaged", shape: List { item: &Text(None), max: usize::MAX }, ..PLAIN },
    Key { name: "upgradedTo", shape: Text(Some(check::<Written<Release>>)), ..PLAIN },
]);

const PROXY: Shape = Object(&[
    Key { name: "httpProxy", shape: Secret, ..PLAIN },
    Key { name: "httpsProxy", shape: Secret, ..PLAIN },
    Key { name: "noProxy", shape: Text(Some(check::<NoProxy>)), ..PLAIN },
]);

const SPEC: Shape = Object(&[
    Key { name: "autoscaling", shape: AUTOSCALING, ..PLAIN },
    Key { name: "labels", shape: Map(&Text(Some(check::<LabelValue>))), ..PLAIN },
    Key { name: "machineLabels", shape: Map(&Text(Some(check::<LabelValue>))), ..PLAIN },
    Key { name: "name", shape: Text(Some(check::<PoolName>)), is_required: true, remedy: Some("name the pool, as in `name: infra`"), ..PLAIN },
    Key { name: "platform", shape: POOL_PLATFORM_2, ..PLAIN },
    Key { name: "replicas", shape: Integer { min: 0, max: i64::MAX as u64 }, ..PLAIN },
    Key { name: "taints", shape: List { item: &TAINT, max: usize::MAX }, ..PLAIN },
    Key { name: "clusterDeploymentRef", ..PLAIN },
]);

const TAINT: Shape = Object(&[
    Key { name: "effect", shape: Choice(&["NoSchedule","PreferNoSchedule","NoExecute"]), is_required: true, remedy: Some("use `NoSchedule`, `PreferNoSchedule` or `NoExecute`"), ..PLAIN },
    Key { name: "key", shape: Text(None), is_required: true, remedy: Some("give the taint a key"), ..PLAIN },
    Key { name: "value", shape: Text(Some(check::<LabelValue>)), ..PLAIN },
    Key { name: "timeAdded", ..PLAIN },
]);

const TOPOLOGY: Shape = Object(&[
    Key { name: "computeCluster", shape: Text(None), is_required: true, remedy: Some("name the vSphere cluster that runs the machines"), ..PLAIN },
    Key { name: "datacenter", shape: Text(None), ..PLAIN },
    Key { name: "datastore", shape: Text(None), is_required: true, remedy: Some("name the datastore for the machines' disks"), ..PLAIN },
    Key { name: "folder", shape: Text(None), ..PLAIN },
    Key { name: "hostGroup", shape: Text(None), feature: Some(Feature::HostGroups), ..PLAIN },
    Key { name: "networks", shape: List { item: &Text(None), max: 10 }, is_required: true, remedy: Some("name the port group that the machines use"), ..PLAIN },
    Key { name: "resourcePool", shape: Text(None), ..PLAIN },
    Key { name: "tagIDs", shape: List { item: &Text(Some(check::<TagId>)), max: 10 }, ..PLAIN },
    Key { name: "template", shape: Text(None), ..PLAIN },
]);

const TOPOLOGY_2: Shape = Object(&[
    Key { name: "datastore", shape: Text(None), ..PLAIN },
    Key { name: "folder", shape: Text(None), ..PLAIN },
    Key { name: "networks", shape: List { item: &Text(None), max: 10 }, ..PLAIN },
    Key { name: "resourcePool", shape: Text(None), ..PLAIN },
    Key { name: "tagIDs", shape: List { item: &Text(Some(check::<TagId>)), max: 10 }, ..PLAIN },
    Key { name: "template", shape: Text(None), ..PLAIN },
    Key { name: "verbatim", shape: Boolean, ..PLAIN },
]);

const VCENTER: Shape = Object(&[
    Key { name: "datacenters", shape: List { item: &Text(None), max: usize::MAX }, is_required: true, remedy: Some("list the datacenters that the cluster uses"), ..PLAIN },
    Key { name: "password", shape: Secret, ..PLAIN },
    Key { name: "port", shape: Integer { min: 0, max: 65535 }, ..PLAIN },
    Key { name: "server", shape: Text(Some(check::<Server>)), is_required: true, remedy: Some("give the vCenter's host name or address"), ..PLAIN },
    Key { name: "user", shape: Secret, ..PLAIN },
]);

const VSPHERE: Shape = Object(&[
    Key { name: "apiVIP", shape: Text(Some(check::<Ip>)), deprecated: true, ..PLAIN },
    Key { name: "apiVIPs", shape: List { item: &Text(Some(check::<Ip>)), max: 2 }, ..PLAIN },
    Key { name: "cluster", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "clusterOSImage", shape: Secret, ..PLAIN },
    Key { name: "datacenter", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "defaultDatastore", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "defaultMachinePlatform", shape: MACHINE_PLATFORM, ..PLAIN },
    Key { name: "diskType", shape: Choice(&["thin","thick","eagerZeroedThick"]), ..PLAIN },
    Key { name: "dnsRecordsType", shape: Choice(&["Internal","External"]), feature: Some(Feature::DnsRecords), installer_only: Some(Code::InvalidOption), ..PLAIN },
    Key { name: "failureDomains", shape: List { item: &FAILURE_DOMAIN, max: usize::MAX }, ..PLAIN },
    Key { name: "folder", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "hosts", shape: List { item: &HOST, max: usize::MAX }, ..PLAIN },
    Key { name: "ingressVIP", shape: Text(Some(check::<Ip>)), deprecated: true, ..PLAIN },
    Key { name: "ingressVIPs", shape: List { item: &Text(Some(check::<Ip>)), max: 2 }, ..PLAIN },
    Key { name: "loadBalancer", shape: LOAD_BALANCER, ..PLAIN },
    Key { name: "network", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "nodeNetworking", shape: NODE_NETWORKING, feature: Some(Feature::NodeNetworking), installer_only: Some(Code::InvalidNetworking), ..PLAIN },
    Key { name: "password", shape: Secret, deprecated: true, ..PLAIN },
    Key { name: "resourcePool", shape: Text(None), deprecated: true, ..PLAIN },
    Key { name: "username", shape: Secret, deprecated: true, ..PLAIN },
    Key { name: "vCenter", shape: Text(Some(check::<Server>)), deprecated: true, ..PLAIN },
    Key { name: "vcenters", shape: List { item: &VCENTER, max: usize::MAX }, ..PLAIN },
]);
