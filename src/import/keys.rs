//! What a pool's keys say of one MachineSet, Machine or Node. A value that a key cannot hold exactly
//! is left out here, and so goes into the patch.

use serde::Serialize;
use serde_json::Value;

use super::original::{self, CONTROLLERS_LABELS};
use super::secrets;
use super::text::{to_json, unless_default};
use crate::cluster::{Address, AddressPool, DataDisk, Labels, Member, Spec, Stated, Taint};
use crate::model::{Kind, LabelValue, Parse, Role, label_key, names};
use crate::plan;

/// The keys that all the members of a pool have in common.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedKeys {
    /// It is written as `machineRole` unless the pool has the same name.
    #[serde(skip)]
    pub role_label: String,
    #[serde(skip)]
    pub data_disks: Vec<DataDisk>,
    pub labels: Labels,
    machine_labels: Labels,
    pub taints: Vec<Taint>,
    user_data_secret: Option<String>,
    delete_policy: Option<String>,
    addresses_from_pools: Vec<ClaimedPool>,
    /// They go with `addressesFromPools`, or with the ranges that replace the hosts' own addresses.
    pub nameservers: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct ClaimedPool {
    network: Option<String>,
    #[serde(flatten)]
    pool: AddressPool,
}

/// A machine's size. A part that its object lacks is `None`, as is one that needs no key.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Size {
    pub cpus: Option<u64>,
    pub cores_per_socket: Option<u64>,
    #[serde(rename = "memoryMB")]
    pub memory_mib: Option<u64>,
    pub os_disk: OsDisk,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct OsDisk {
    #[serde(rename = "diskSizeGB")]
    pub size_gib: Option<u64>,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkDevice {
    pub ip_addrs: Vec<Address>,
    pub gateway: Option<Address>,
    pub nameservers: Vec<Address>,
}

fn is_valid_label(key: &str, value: &str) -> bool {
    label_key(key).is_none() && (value.is_empty() || LabelValue::parse(value).is_ok())
}

/// The path from an object to the Machine that it is, or is the template for.
fn machine_path(kind: Option<Kind>) -> &'static [&'static str] {
    kind.map_or(&[], Kind::machine_keys)
}

/// The path from an object to a field of its provider's spec.
pub fn provider_path(kind: Option<Kind>, within: &[&'static str]) -> Vec<&'static str> {
    [machine_path(kind), &["spec", "providerSpec", "value"], within].concat()
}

impl SharedKeys {
    /// `essence` is that of the member's object, which has what its types pass over.
    pub fn of(member: &Member, essence: &Value, role: Role) -> Self {
        // Every field is named, so that a new one does not compile until it is imported or passed over.
        #[rustfmt::skip]
        let Spec {
            node_labels, machine_labels, taints, user_data_secret, data_disks, delete_policy,
            // The size, the place, the addresses and the count are read elsewhere.
            cpus: _, cores_per_socket: _, memory_mib: _, disk_gib: _, zone: _, server: _, datacenter: _,
            datastore: _, folder: _, resource_pool: _, vm_group: _, template: _, tags: _, nics: _,
            replicas: _, min_replicas: _, max_replicas: _, autoscaler_name: _,
            // A pool has no key for the rest, which a patch says if need be.
            snapshot: _, clone_mode: _, credentials_secret: _, host_name: _, domain: _, steal_clock: _,
            cluster_name: _, bootstrap_secret: _, deployment_zone: _, set_labels: _, selector: _,
            state: _, failure_domains: _, addressing: _,
        } = &member.spec;

        let kind = member.key.kind();
        let valid = |labels: &Stated<Labels>| {
            let mut labels = labels.get().cloned().unwrap_or_default();
            labels.retain(|key, value| is_valid_label(key, value));
            labels
        };
        let mut machine_labels = valid(machine_labels);
        let role_label = machine_labels.remove(names::ROLE_LABEL).unwrap_or_default();
        let given =
            [names::CLUSTER_LABEL, names::TYPE_LABEL, names::SET_LABEL, names::OS_STREAM_LABEL];
        let added = if kind == Some(Kind::Machine) { &CONTROLLERS_LABELS[..] } else { &[] };
        given.iter().chain(added).for_each(|key| _ = machine_labels.remove(*key));

        // A key is given only if it writes the very list that the object has.
        let is_whole = |keys: &[&str], items: Value| original::get(essence, keys) == Some(&items);
        let mut taints = taints.items().to_vec();
        let taints_path = [machine_path(kind), &["spec", "taints"]].concat();
        if !is_whole(&taints_path, to_json(&taints))
            || !taints.iter().all(|taint| is_valid_label(&taint.key, &taint.value))
        {
            taints.clear();
        }
        let mut data_disks = data_disks.items().to_vec();
        if !is_whole(&provider_path(kind, &["dataDisks"]), to_json(&data_disks)) {
            data_disks.clear();
        }

        let mut keys = Self {
            role_label,
            data_disks,
            labels: valid(node_labels),
            machine_labels,
            taints,
            user_data_secret: user_data_secret
                .get()
                .and_then(|name| unless_default(name.clone(), names::user_data(role))),
            delete_policy: delete_policy.get().cloned(),
            ..Self::default()
        };
        if kind == Some(Kind::MachineSet) {
            keys.claim_addresses(&member.spec);
        }
        keys
    }

    /// The keys of a static pool, whose sets claim their addresses from the installer without any key.
    pub fn of_static_pool(self) -> Self {
        Self { addresses_from_pools: Vec::new(), nameservers: Vec::new(), ..self }
    }

    /// Takes out each label and taint that looks like a secret, and returns their keys.
    pub fn take_secrets(&mut self) -> Vec<String> {
        let mut taken = Vec::new();
        let mut stays = |key: &str, value: &str| {
            let is_secret = secrets::is_secret_entry(key, value);
            if is_secret {
                taken.push(secrets::masked(key).to_owned());
            }
            !is_secret
        };
        for labels in [&mut self.labels, &mut self.machine_labels] {
            labels.retain(|key, value| stays(key, value));
        }
        self.taints.retain(|taint| stays(&taint.key, &taint.value));
        taken
    }

    fn claim_addresses(&mut self, spec: &Spec) {
        let networks = Vec::from_iter(spec.nics().iter().map(|nic| nic.network.text()));
        for (index, nic) in spec.nics().iter().enumerate() {
            // A key knows a NIC by its network, and so cannot name the second on one.
            let is_first_on_it =
                networks.iter().position(|name| *name == nic.network.text()) == Some(index);
            let pools = if is_first_on_it { nic.address_pools.items() } else { &[] };
            if self.addresses_from_pools.is_empty() && !pools.is_empty() {
                let nameservers = nic.nameservers.items().iter();
                self.nameservers = nameservers.map(|server| server.text.clone()).collect();
            }
            let network = (index > 0).then(|| nic.network.text().to_owned());
            let claimed = pools
                .iter()
                .map(|pool| ClaimedPool { network: network.clone(), pool: pool.clone() });
            self.addresses_from_pools.extend(claimed);
        }
    }
}

impl Size {
    pub fn of(spec: &Spec) -> Self {
        let given = |stated: &Stated<u64>| stated.get().copied().filter(|value| *value > 0);
        Self {
            cpus: given(&spec.cpus),
            cores_per_socket: given(&spec.cores_per_socket),
            memory_mib: given(&spec.memory_mib),
            os_disk: OsDisk { size_gib: given(&spec.disk_gib) },
        }
    }

    /// The size of a pool that states none.
    pub fn installers() -> Self {
        let default = plan::Size::of(&[]);
        Self {
            cpus: Some(default.cpus.value),
            cores_per_socket: Some(default.cores_per_socket.value),
            memory_mib: Some(default.memory_mib.value),
            os_disk: OsDisk { size_gib: Some(default.disk_gib.value) },
        }
    }

    /// The parts that need a key, where this other size would be inherited.
    pub fn beyond(self, inherited: Self) -> Self {
        let own = |ours: Option<u64>, theirs: Option<u64>| unless_default(ours, theirs).flatten();
        Self {
            cpus: own(self.cpus, inherited.cpus),
            cores_per_socket: own(self.cores_per_socket, inherited.cores_per_socket),
            memory_mib: own(self.memory_mib, inherited.memory_mib),
            os_disk: OsDisk { size_gib: own(self.os_disk.size_gib, inherited.os_disk.size_gib) },
        }
    }

    /// Which parts are stated. A host can change a part of its pool's size, but cannot unsay one.
    pub fn stated_parts(self) -> [bool; 4] {
        [self.cpus, self.cores_per_socket, self.memory_mib, self.os_disk.size_gib]
            .map(|part| part.is_some())
    }
}
