//! Reads a VM from the output of `govc vm.info -json`.
//!
//! Older versions of govc start each key with a capital. No type here names the VM's Ignition.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::document::path;
use super::member::DeviceIndexes;
use super::{
    Class, DataDisk, Field, Key, Member, Nic, Object, Position, Source, Spec, Stated, Subject,
    cluster_api, spelling,
};
use crate::diagnostic::{FieldPath, Step};
use crate::model::kargs::VMX_KEY;
use crate::model::{Kind, Mac};
use crate::plan::vmx;

pub const KIB_IN_A_GIB: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Vm {
    #[serde(alias = "Name")]
    name: String,
    #[serde(alias = "Config")]
    config: Option<Config>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    #[serde(alias = "Name")]
    name: Option<String>,
    #[serde(alias = "Template")]
    template: bool,
    #[serde(alias = "Hardware")]
    hardware: Hardware,
    #[serde(alias = "Files")]
    files: Files,
    #[serde(alias = "ExtraConfig")]
    extra_config: Vec<VmxSetting>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hardware {
    #[serde(rename = "numCPU", alias = "NumCPU")]
    cpus: Option<u64>,
    #[serde(rename = "numCoresPerSocket", alias = "NumCoresPerSocket")]
    cores_per_socket: Option<u64>,
    #[serde(rename = "memoryMB", alias = "MemoryMB")]
    memory_mib: Option<u64>,
    #[serde(rename = "device", alias = "Device")]
    devices: Vec<Device>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Device {
    #[serde(rename = "capacityInKB", alias = "CapacityInKB")]
    capacity_kib: Option<u64>,
    #[serde(alias = "VDiskId")]
    v_disk_id: Option<IgnoredAny>,
    #[serde(alias = "MacAddress")]
    mac_address: String,
    #[serde(alias = "AddressType")]
    address_type: String,
    #[serde(alias = "Backing")]
    backing: Backing,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Backing {
    #[serde(alias = "FileName")]
    file_name: String,
    #[serde(alias = "DeviceName")]
    device_name: Option<String>,
    #[serde(alias = "Port")]
    port: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Files {
    #[serde(alias = "VmPathName")]
    vm_path_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VmxSetting {
    #[serde(alias = "Key")]
    key: String,
    #[serde(alias = "Value")]
    value: Value,
}

impl Device {
    /// The CSI driver attaches first-class disks as volumes, and the older driver those in `kubevols`.
    fn is_own_disk(&self) -> bool {
        let is_in = |folder: &str| self.backing.file_name.contains(&format!("] {folder}/"));
        self.capacity_kib.is_some()
            && self.v_disk_id.is_none()
            && !is_in("fcd")
            && !is_in("kubevols")
    }

    fn is_nic(&self) -> bool {
        !self.mac_address.is_empty() || !self.address_type.is_empty() || self.backing.port.is_some()
    }

    fn to_nic(&self) -> Nic {
        let network = self.backing.device_name.as_deref().unwrap_or(spelling::UNNAMED_NETWORK);
        let mac_address = Mac::of_any_kind(&self.mac_address).map(|mac| mac.to_string());
        cluster_api::adapter(
            Stated::Given(network.to_owned(), None),
            Stated::new(mac_address, None),
        )
    }
}

impl Vm {
    /// Returns `None` for a template, and for a VM that was saved without its config.
    pub(super) fn into_member(self) -> Option<Member> {
        let config = self.config.filter(|config| !config.template)?;
        let Hardware { cpus, cores_per_socket, memory_mib, devices } = config.hardware;
        let indexes_of = |is_wanted: fn(&Device) -> bool| {
            Vec::from_iter(
                devices
                    .iter()
                    .enumerate()
                    .filter(|(_, device)| is_wanted(device))
                    .map(|(index, _)| index),
            )
        };
        let own_disks = devices.iter().filter(|device| device.is_own_disk());
        let mut sizes = own_disks.filter_map(|disk| Some(disk.capacity_kib? / KIB_IN_A_GIB));
        let nics = devices.iter().filter(|device| device.is_nic()).map(Device::to_nic);
        let setting = |key: &str| {
            let setting = config.extra_config.iter().find(|setting| setting.key == key)?;
            setting.value.as_str().filter(|value| !value.is_empty())
        };
        let home =
            config.files.vm_path_name.strip_prefix('[').and_then(|path| path.rsplit_once("] "));

        let spec = Spec {
            cpus: Stated::new(cpus, None),
            cores_per_socket: Stated::new(cores_per_socket, None),
            memory_mib: Stated::new(memory_mib, None),
            disk_gib: Stated::new(sizes.next(), None),
            data_disks: Stated::list(
                sizes.map(|size_gib| DataDisk { size_gib, ..DataDisk::default() }),
                None,
            ),
            datastore: home
                .map_or(Stated::Unknown, |(name, _)| Stated::Given(name.to_owned(), None)),
            nics: Some(cluster_api::with_kargs(nics.collect(), setting(VMX_KEY))),
            host_name: Stated::new(setting(vmx::HOSTNAME).map(str::to_owned), None),
            ..Spec::default()
        };
        let devices = DeviceIndexes {
            disks: indexes_of(Device::is_own_disk),
            nics: indexes_of(Device::is_nic),
            count: devices.len(),
        };
        let name = config.name.unwrap_or(self.name);
        let source = Source::Object(Kind::VirtualMachine);
        Some(Member {
            key: Key { source, name: name.clone(), namespace: String::new() },
            subject: Subject { class: Class::Machine, name, ..Subject::default() },
            spec,
            settings: Vec::new(),
            object: Some(Object { devices, ..Object::default() }),
        })
    }
}

/// Where govc's output has an item of a field. A device that the VM lacks would come last.
pub(super) fn path_of(
    devices: &DeviceIndexes,
    field: &Field,
    nic: usize,
    position: &Position,
) -> Option<FieldPath> {
    let config = |within: &[&'static str]| path(&[&["config"], within]);
    let device = |index: Option<&usize>| {
        config(&["hardware", "device"]).with(Step::Index(index.copied().unwrap_or(devices.count)))
    };
    let item = if let Position::Index(index) = position { *index } else { 0 };
    Some(match field {
        Field::Cpus => config(&["hardware", "numCPU"]),
        Field::CoresPerSocket => config(&["hardware", "numCoresPerSocket"]),
        Field::Memory => config(&["hardware", "memoryMB"]),
        Field::Disk => device(devices.disks.first()).with_key("capacityInKB"),
        Field::DataDisk => device(devices.disks.get(item + 1)).with_key("capacityInKB"),
        Field::Network => device(devices.nics.get(nic)).with_key("backing").with_key("deviceName"),
        Field::MacAddress => device(devices.nics.get(nic)).with_key("macAddress"),
        Field::Datastore => config(&["files", "vmPathName"]),
        Field::HostName => config(&["extraConfig", vmx::HOSTNAME]),
        Field::Address | Field::Gateway | Field::Nameserver => {
            config(&["extraConfig", VMX_KEY, field.noun()]).with(Step::Index(item))
        }
        _ => return None,
    })
}
