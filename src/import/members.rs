//! The MachineSets and single Machines of a running cluster, each with what a pool would say of it.

use serde::Serialize;

use super::text::unless_default;
use super::zones::{Topology, Zones};
use crate::cluster::running::Claims;
use crate::cluster::{Address, Cluster, DataDisk, Labels, Member, Spec, Stated, Taint};
use crate::diagnostic::Problem;
use crate::model::{Feature, Kind, Release, Role, Support, names};
use crate::plan;

/// A MachineSet or a single Machine that is to be in a pool.
pub struct Candidate<'a> {
    pub name: &'a str,
    pub is_control_plane: bool,
    pub role_label: &'a str,
    /// The index of its zone.
    pub zone: usize,
    pub shared: SharedKeys,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Set {
        replicas: u64,
        autoscaler: Option<&'a Member>,
    },
    /// A set that the installer leaves empty, for the static machines of its zone.
    StaticSet,
    /// A Machine with its device, which is empty under DHCP.
    Machine(NetworkDevice),
}

/// The keys that all the members of a pool have in common.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedKeys {
    pub platform: Platform,
    topology: Topology,
    labels: Labels,
    machine_labels: Labels,
    taints: Vec<Taint>,
    user_data_secret: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Platform {
    pub vsphere: MachinePlatform,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachinePlatform {
    cpus: Option<u64>,
    cores_per_socket: Option<u64>,
    #[serde(rename = "memoryMB")]
    memory_mib: Option<u64>,
    os_disk: OsDisk,
    data_disks: Vec<DataDisk>,
    pub zones: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
struct OsDisk {
    #[serde(rename = "diskSizeGB")]
    size_gib: Option<u64>,
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkDevice {
    pub ip_addrs: Vec<Address>,
    pub gateway: Option<Address>,
    pub nameservers: Vec<Address>,
}

/// The control plane comes first and then the installer's own workers, so that they settle the zones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    ControlPlane,
    Worker,
    WorkerByRoleAlone,
    WorkerByNameAlone,
    Other,
}

impl Rank {
    fn of(member: &Member) -> Self {
        match (role_label(member) == names::WORKER, member.name().contains("-worker")) {
            _ if member.is_control_plane() => Self::ControlPlane,
            (true, true) => Self::Worker,
            (true, false) => Self::WorkerByRoleAlone,
            (false, true) => Self::WorkerByNameAlone,
            (false, false) => Self::Other,
        }
    }
}

fn role_label(member: &Member) -> &str {
    let label = member.spec.machine_labels.get().and_then(|labels| labels.get(names::ROLE_LABEL));
    label.map_or("", String::as_str)
}

pub fn candidates<'a>(
    running: &'a Cluster,
    zones: &mut Zones<'_>,
    release: Release,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Candidate<'a>>, Problem> {
    let (autoscalers, claims, mut found) = (running.autoscalers(), running.claims(), Vec::new());
    for machine in running.single_machines() {
        let device = network_device(machine, &claims)?;
        // Nothing that a pool can say makes a single compute Machine without an address.
        if machine.is_control_plane() || !device.ip_addrs.is_empty() {
            found.push((machine, Form::Machine(device)));
        }
    }
    for set in running.objects(Kind::MachineSet) {
        let replicas = set.spec.replicas.get().copied().unwrap_or(1);
        let autoscaler = autoscalers.get(set.name()).copied();
        if set.spec.nics().first().is_none_or(|nic| nic.address_pools.items().is_empty()) {
            found.push((set, Form::Set { replicas, autoscaler }));
        } else if replicas == 0 && autoscaler.is_none() {
            found.push((set, Form::StaticSet));
        }
    }
    found.retain(|(member, _)| is_wanted(member.name()) && member.spec.server.get().is_some());
    found.sort_by_key(|(member, _)| {
        (Rank::of(member), names::number_of(member.name()).unwrap_or(u64::MAX))
    });

    let candidate = |(member, form): (&'a Member, Form<'a>)| {
        let (name, topology) = (member.name(), Topology::of_machine(&member.spec));
        let is_control_plane = matches!(form, Form::Machine(_)) && member.is_control_plane();
        let zone = zones.admit(&topology, names::number_of(name).unwrap_or(0), is_control_plane);
        let role = if is_control_plane { Role::ControlPlane } else { Role::Compute };
        let topology = topology.beyond(&zones.all.get(zone)?.topology);
        let shared = SharedKeys { topology, ..SharedKeys::of(member, role, release) };
        Some(Candidate {
            name,
            is_control_plane,
            role_label: role_label(member),
            zone,
            shared,
            form,
        })
    };
    Ok(found.into_iter().filter_map(candidate).collect())
}

impl SharedKeys {
    fn of(member: &Member, role: Role, release: Release) -> Self {
        // Every field is named, so that a new one does not compile until it is imported or passed over.
        #[rustfmt::skip]
        let Spec {
            node_labels, machine_labels, taints, user_data_secret, data_disks,
            // The size, the place, the addresses and the count are read elsewhere.
            cpus: _, cores_per_socket: _, memory_mib: _, disk_gib: _, zone: _, server: _, datacenter: _,
            datastore: _, folder: _, resource_pool: _, vm_group: _, template: _, tags: _, nics: _,
            replicas: _, min_replicas: _, max_replicas: _, autoscaler_name: _,
            // A pool has no key for the rest, so a member that differs in one is left unmanaged.
            snapshot: _, clone_mode: _, credentials_secret: _, host_name: _, domain: _, steal_clock: _,
            cluster_name: _, bootstrap_secret: _, deployment_zone: _, set_labels: _, selector: _,
            state: _, failure_domains: _, delete_policy: _,
        } = &member.spec;

        let mut vsphere = MachinePlatform::of_size(&member.spec);
        // Disks that were added after an upgrade leave their set unmanaged.
        if release.support(Feature::DataDisks) != Support::Unknown {
            vsphere.data_disks = data_disks.items().to_vec();
        }
        let mut machine_labels = machine_labels.get().cloned().unwrap_or_default();
        machine_labels.retain(|key, _| {
            let given =
                [names::CLUSTER_LABEL, names::ROLE_LABEL, names::TYPE_LABEL, names::SET_LABEL];
            let is_stream = key == names::OS_STREAM_LABEL
                && release.support(Feature::OsStreams) == Support::Open;
            // Controllers put labels of their own on a Machine.
            let is_added = member.key.kind() == Some(Kind::Machine)
                && key.starts_with("machine.openshift.io/");
            !given.contains(&key.as_str()) && !is_stream && !is_added
        });
        let mut taints = taints.items().to_vec();
        taints.sort();
        Self {
            platform: Platform { vsphere },
            topology: Topology::default(),
            labels: node_labels.get().cloned().unwrap_or_default(),
            machine_labels,
            taints,
            user_data_secret: unless_default(
                user_data_secret.text().to_owned(),
                names::user_data(role),
            ),
        }
    }
}

impl MachinePlatform {
    /// The size as a pool says it, without what is the default.
    pub fn of_size(spec: &Spec) -> Self {
        let default = plan::Size::of(&[]);
        let own = |stated: &Stated<u64>, default: plan::Setting| {
            stated.get().copied().filter(|value| ![0, default.value].contains(value))
        };
        Self {
            cpus: own(&spec.cpus, default.cpus),
            cores_per_socket: own(&spec.cores_per_socket, default.cores_per_socket),
            memory_mib: own(&spec.memory_mib, default.memory_mib),
            os_disk: OsDisk { size_gib: own(&spec.disk_gib, default.disk_gib) },
            ..Self::default()
        }
    }
}

/// An address that is claimed is the same as one that is inline.
fn network_device(machine: &Member, claims: &Claims<'_>) -> Result<NetworkDevice, Problem> {
    let mut device = NetworkDevice::default();
    let holders = [machine].into_iter().chain(claims.of(machine)?);
    for nic in holders.filter_map(|holder| holder.spec.nics().first()) {
        device.ip_addrs.extend_from_slice(nic.addresses.items());
        device.nameservers.extend_from_slice(nic.nameservers.items());
        device.gateway = device.gateway.or(nic.gateways.items().first().cloned());
    }
    Ok(if device.ip_addrs.is_empty() { NetworkDevice::default() } else { device })
}
