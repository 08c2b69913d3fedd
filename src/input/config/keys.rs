//! The top-level keys of an install-config. Doc comments here become descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::machine_platform::MachinePlatform;
use super::networking::Networking;
use super::options::{
    Architecture, BootstrapInPlace, Capabilities, ContentSource, DigestSource, DiskSetup,
    Hyperthreading, Management, Pki, Proxy, Publish, TrustPolicy,
};
use super::vsphere::VSphere;
use crate::diagnostic::Code;
use crate::input::{Block, Field, List};
use crate::model::{BaseDomain, ClusterName, Feature, OsStream, Secret, names};

const OTHER_PLATFORMS: &str = "alibabacloud|aws|azure|baremetal|external|gcp|ibmcloud|libvirt|none|\
    nutanix|openstack|ovirt|powervc|powervs";

const OBJECT_METADATA: &str = "annotations|creationTimestamp|deletionGracePeriodSeconds|\
    deletionTimestamp|finalizers|generateName|generation|labels|managedFields|namespace|\
    ownerReferences|resourceVersion|selfLink|uid";

/// An OpenShift install-config for vSphere.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "install-config.yaml")]
#[schemars(extend("x-opaque" = {
    "arbiter": "A small machine that completes etcd's quorum. The installer refuses it on vSphere.",
    "credentialsMode": "How operators get cloud credentials. The installer refuses it on vSphere.",
    "kind": "A Kubernetes kind, which the installer does not look at.",
    "operatorPublishingStrategy": "For `publish: Mixed`, which the installer refuses on vSphere.",
}))]
pub struct Config {
    /// The version of this file's format: `v1`.
    #[schemars(extend("x-required" = "add `apiVersion: v1`"))]
    #[serde(rename = "apiVersion")]
    _api_version: Field<ConfigVersion>,
    /// The DNS domain below which the cluster has its name.
    #[schemars(extend("x-required" = "add the DNS domain, as in `baseDomain: example.com`"))]
    pub base_domain: Field<BaseDomain>,
    /// Holds the name of the cluster.
    #[schemars(extend("x-required" = true))]
    pub metadata: Block<Metadata>,
    /// The pool of control-plane machines, named `master`.
    pub control_plane: Block<Pool>,
    /// One pool, named `worker`. Further pools go in machine-pool files.
    pub compute: List<Block<Pool>>,
    /// The networks of the machines, pods and services.
    pub networking: Block<Networking>,
    /// Where the cluster runs. capvgen takes only `vsphere`.
    #[schemars(extend("x-required" = true))]
    pub platform: Block<Platform>,
    /// `TechPreviewNoUpgrade` and `DevPreviewNoUpgrade` open the feature gates of previews.
    pub feature_set: Field<String>,
    /// With `featureSet: CustomNoUpgrade`, entries such as `VSphereMultiDisk=true`.
    pub feature_gates: List<Field<String>>,
    /// Whether the nodes use only FIPS-validated cryptography.
    pub fips: Field<bool>,
    /// JSON with a login for each registry. capvgen checks it, and takes a stand-in.
    pub pull_secret: Field<Secret>,
    /// Public keys for the user `core`, one on each line. capvgen checks them, and takes a stand-in.
    pub ssh_key: Field<Secret>,
    /// PEM certificates for the nodes to trust.
    // The bundle is a secret, because a private key is sometimes pasted with the certificates.
    #[schemars(extend("x-installer-only" = Code::InvalidTrustBundle.name()))]
    pub additional_trust_bundle: Field<Secret>,
    /// Whether they are trusted only where there is a proxy.
    #[serde(rename = "additionalTrustBundlePolicy")]
    #[schemars(extend("x-installer-only" = Code::InvalidTrustBundle.name()))]
    _trust_policy: Field<TrustPolicy>,
    #[schemars(extend("x-installer-only" = Code::InvalidProxy.name()))]
    pub proxy: Block<Proxy>,
    /// Mirrors, for images that are pulled by digest.
    #[schemars(extend("x-installer-only" = Code::InvalidMirror.name()))]
    pub image_digest_sources: List<Block<DigestSource>>,
    /// The old spelling of `imageDigestSources`.
    #[schemars(extend("x-installer-only" = Code::InvalidMirror.name()))]
    pub image_content_sources: List<Block<ContentSource>>,
    #[schemars(extend("x-installer-only" = Code::InvalidCapabilities.name()))]
    pub capabilities: Block<Capabilities>,
    /// vSphere takes only `External`.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    pub publish: Field<Publish>,
    /// The major version of the nodes' operating system.
    #[schemars(extend("x-gate" = Feature::OsStreams.name()))]
    pub os_image_stream: Field<OsStream>,
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name(), "x-gate" = Feature::Pki.name()))]
    pub pki: Block<Pki>,
    /// `AllNodes` lets platform pods be pinned to some CPUs; `None` by default.
    #[serde(rename = "cpuPartitioningMode")]
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    _cpu_partitioning: Field<String>,
    #[serde(rename = "bootstrapInPlace")]
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    _bootstrap_in_place: Block<BootstrapInPlace>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unread: Unread,
}

/// The opaque keys that a mapping has, each with its place.
pub type Unread = IndexMap<String, Field<IgnoredAny>>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConfigVersion {
    V1,
    V1Beta3,
    V1Beta4,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {OBJECT_METADATA: "Kubernetes metadata, which reaches no machine."}))]
pub struct Metadata {
    /// The name of the cluster: a lower-case DNS label of up to 54 characters.
    #[schemars(extend("x-required" = "give the cluster's name, as in `name: demo`"))]
    pub name: Field<ClusterName>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {
    "fencing": "Logins to power off one of two nodes. The installer refuses it on vSphere.",
}))]
pub struct Pool {
    /// `master` for the control plane, and `worker` for compute.
    pub name: Field<String>,
    /// The number of machines; 3 if left out.
    pub replicas: Field<u64>,
    /// The size and zones of this pool's machines.
    pub platform: Block<PoolPlatform<MachinePlatform>>,
    /// The same in every pool; `amd64` by default.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    pub architecture: Field<Architecture>,
    /// Whether the nodes use simultaneous multithreading; `Enabled` by default.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name()))]
    pub hyperthreading: Field<Hyperthreading>,
    /// What the data disks are used for.
    #[serde(rename = "diskSetup")]
    #[schemars(extend("x-installer-only" = Code::InvalidDiskSetup.name(), "x-gate" = Feature::DiskSetup.name()))]
    pub disk_setup: List<Block<DiskSetup>>,
    /// The API that manages the pool's machines.
    #[schemars(extend("x-installer-only" = Code::InvalidOption.name(), "x-gate" = Feature::ClusterApiCompute.name()))]
    pub management: Field<Management>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unread: Unread,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {OTHER_PLATFORMS: "Another platform, which cannot stand beside `vsphere`."}))]
pub struct PoolPlatform<T> {
    /// The size and zones of these machines in vSphere. Zero or empty means not set.
    #[schemars(example = serde_json::json!({"cpus": 8}))]
    pub vsphere: Block<T>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: Unread,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {OTHER_PLATFORMS: "Another platform, which cannot stand beside `vsphere`."}))]
pub struct Platform {
    /// The vCenters, the places for machines in them, and the cluster's addresses.
    #[schemars(extend("x-required" = "add it, with `vcenters` and `failureDomains`"))]
    pub vsphere: Block<VSphere>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: Unread,
}

impl Config {
    pub fn vsphere(&self) -> &Block<VSphere> {
        &self.platform.vsphere
    }

    /// Returns the one compute pool. Any further one is a mistake.
    pub fn workers(&self) -> Option<&Block<Pool>> {
        let is_worker = |pool: &&Block<Pool>| pool.name.text() == Some(names::WORKER);
        self.compute.iter().find(is_worker).or(self.compute.first())
    }

    pub fn pools(&self) -> impl Iterator<Item = &Block<Pool>> {
        [&self.control_plane].into_iter().chain(self.compute.iter())
    }
}
