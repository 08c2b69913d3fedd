//! The keys that size and place an install-config's machines.
//! Doc comments here become descriptions in its JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::{Block, Field, List};
use crate::model::{DiskName, Feature, Provisioning};

/// The size and zones of machines. Zero or empty means not set.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachinePlatform {
    /// Virtual CPUs, a multiple of `coresPerSocket`; 4 by default.
    #[schemars(example = 8)]
    #[schemars(range(max = i32::MAX))]
    pub cpus: Field<u64>,
    /// The cores in each virtual socket; 4 by default.
    #[schemars(example = 4)]
    #[schemars(range(max = i32::MAX))]
    pub cores_per_socket: Field<u64>,
    /// Memory in MiB; 16384 by default.
    #[schemars(example = 32768)]
    #[serde(rename = "memoryMB")]
    pub memory_mib: Field<u64>,
    /// The disk of the operating system.
    #[schemars(example = serde_json::json!({"diskSizeGB": 200}))]
    pub os_disk: Block<OsDisk>,
    /// Further disks. A pool's replace those of `defaultMachinePlatform`.
    #[schemars(example = serde_json::json!([{"name": "data", "sizeGiB": 100}]))]
    #[schemars(length(max = 29), extend("x-gate" = Feature::DataDisks.name()))]
    pub data_disks: List<Block<DataDisk>>,
    /// Names of failure domains, which machines take in turn.
    #[schemars(example = serde_json::json!(["east-1"]))]
    pub zones: List<Field<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct OsDisk {
    /// Its size in GiB; 120 by default.
    #[schemars(example = 200)]
    #[serde(rename = "diskSizeGB")]
    #[schemars(range(max = i32::MAX))]
    pub size_gib: Field<u64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct DataDisk {
    /// A name of up to 80 characters, unique among the machine's disks.
    #[schemars(example = &"data")]
    #[schemars(extend("x-required" = "name the disk, as in `name: etcd`"))]
    pub name: Field<DiskName>,
    /// The size of the disk in GiB, from 1 to 16384.
    #[schemars(example = 100)]
    #[serde(rename = "sizeGiB")]
    #[schemars(range(min = 1, max = 16384))]
    #[schemars(extend("x-required" = "give a size from 1 to 16384, as in `sizeGiB: 50`"))]
    pub size_gib: Field<u64>,
    /// How the disk's space is allocated; by default as the storage policy says.
    #[schemars(example = &"Thin")]
    #[serde(rename = "provisioningMode")]
    pub provisioning: Field<Provisioning>,
}
