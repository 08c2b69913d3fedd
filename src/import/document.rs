//! One pool, as a document of a pool file has it.

use serde::Serialize;

use super::keys::{NetworkDevice, SharedKeys, Size};
use super::patch::Patch;
use super::text::{entry, section};
use super::topology::Topology;
use crate::cluster::{Address, DataDisk};
use crate::model::names;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool<'a> {
    pub name: String,
    pub provisioned_by: Option<String>,
    #[serde(flatten)]
    pub count: Count,
    pub platform: Platform,
    pub topology: Topology,
    #[serde(flatten)]
    pub keys: SharedKeys,
    pub machine_role: Option<String>,
    pub machine_sets: Vec<MachineSet<'a>>,
    pub retired: Vec<u64>,
    pub name_prefix: Option<&'a str>,
    pub hosts: Vec<Host<'a>>,
    pub addresses: Vec<Addresses>,
    pub patch: Patch,
    /// A comment above the pool.
    #[serde(skip)]
    pub remark: &'static str,
    /// The indexes of its candidates, in the order of its `machineSets` or `hosts`.
    #[serde(skip)]
    pub members: Vec<usize>,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Platform {
    pub vsphere: MachinePlatform,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachinePlatform {
    #[serde(flatten)]
    pub size: Size,
    pub data_disks: Vec<DataDisk>,
    pub zones: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Count {
    pub replicas: Option<u64>,
    pub autoscaling: Option<Bounds>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bounds {
    pub min_replicas: u64,
    pub max_replicas: u64,
}

#[derive(Serialize)]
pub struct MachineSet<'a> {
    pub name: &'a str,
    pub zone: String,
    #[serde(flatten)]
    pub count: Count,
    pub autoscaler: Option<&'a str>,
    pub patch: Patch,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Host<'a> {
    pub name: Option<&'a str>,
    pub failure_domain: Option<String>,
    pub network_device: NetworkDevice,
    pub platform: Platform,
    pub topology: Topology,
    pub patch: Patch,
}

#[derive(Serialize)]
pub struct Addresses {
    pub ranges: [String; 1],
    pub prefix: u8,
    pub gateway: Option<Address>,
}

impl Count {
    /// A count that has a maximum is an autoscaler's.
    pub fn new(least: u64, most: Option<u64>) -> Self {
        let autoscaling = most.map(|max_replicas| Bounds { min_replicas: least, max_replicas });
        Self { replicas: most.is_none().then_some(least), autoscaling }
    }

    pub fn least(self) -> u64 {
        self.replicas.or(self.autoscaling.map(|bounds| bounds.min_replicas)).unwrap_or(0)
    }
}

impl Pool<'_> {
    pub fn is_known_to_installer(&self) -> bool {
        [names::MASTER, names::WORKER].contains(&self.name.as_str())
    }

    /// The document with its `---`, or nothing for a pool that the config says all of.
    pub fn to_yaml(&self) -> String {
        let text = section(self.remark, self);
        if self.is_known_to_installer() && text == entry("", "name", &self.name) {
            return String::new();
        }
        format!("---\n{text}")
    }
}
