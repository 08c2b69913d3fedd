//! Reads the machines and sets of a plan, whichever sets of manifests are written.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;

use indexmap::IndexSet;

use super::{
    Address, AddressPool, Class, Cluster, DataDisk, Labels, Member, Named, Nic, Selector, Spec,
    Stated, Subject, Taint, patched,
};
use crate::diagnostic::Place;
use crate::model::{Ip, Kind, Role, names};
use crate::plan::{
    self, Machine, MachineSet, NodeSettings, Plan, Pool, Size, StaticNetwork, Zone, labels, vmx,
};
use crate::render::{ipam, machine_api};

/// Which of a pool's machines and sets are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// Where MachineSets make a pool's machines, they stand for them.
    MachineApi,
    /// There are only machines, as in a management cluster.
    ClusterApi,
    Both,
}

/// What a cluster should have, by a plan.
pub struct PlannedCluster {
    pub(super) cluster: Cluster,
    /// The planned machines that a MachineSet makes under other names, each with its pool.
    pub stand_ins: HashMap<String, String>,
    /// The masters that their set keeps in another zone than a new install would give them, each
    /// with that zone.
    pub kept_zones: BTreeMap<String, String>,
}

impl Deref for PlannedCluster {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl PlannedCluster {
    pub fn of_plan(plan: &Plan, view: View) -> Self {
        let (mut cluster, mut stand_ins) = (Cluster::default(), HashMap::new());
        for pool in plan.every_pool() {
            let shared = Spec::of_pool(plan, pool);
            for planned in &pool.machines {
                if view == View::MachineApi && pool.is_made_by_sets() {
                    stand_ins.insert(planned.name.clone(), pool.name.clone());
                } else {
                    cluster.add(machine(plan, pool, planned, &shared));
                }
            }
            if view == View::ClusterApi {
                continue;
            }
            let mut in_zones: HashMap<&str, u64> = HashMap::new();
            for set in &pool.machine_sets {
                let number = in_zones.entry(&set.zone.name).or_default();
                cluster.add(machine_set(plan, pool, set, *number, &shared));
                *number += 1;
            }
            if let (Role::ControlPlane, [_, .., last]) = (pool.role, &pool.machines[..])
                && plan.control_plane_set.is_present()
            {
                cluster.add(control_plane_set(plan, pool, last, shared));
            }
        }
        Self { cluster, stand_ins, kept_zones: BTreeMap::new() }
    }

    /// Reads the machines of a pool whose sets would otherwise stand for them.
    pub fn add_machines_of(&mut self, plan: &Plan, pool: &Pool) {
        let shared = Spec::of_pool(plan, pool);
        for planned in &pool.machines {
            self.stand_ins.remove(&planned.name);
            self.cluster.add(machine(plan, pool, planned, &shared));
        }
    }
}

pub(super) fn text(value: impl ToString, place: Option<Place>) -> Stated<String> {
    Stated::Given(value.to_string(), place)
}

fn owned(labels: labels::Labels<'_>) -> Labels {
    labels.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// The name of a listed value, as a manifest has it.
pub(super) fn spelling(value: impl serde::Serialize) -> String {
    let json = serde_json::to_value(value).unwrap_or_default();
    json.as_str().unwrap_or_default().to_owned()
}

pub(super) fn subject(class: Class, name: &str, pool: &Pool) -> Subject {
    let (name, role) = (name.to_owned(), Some(pool.role));
    Subject { class, name, pool: pool.name.clone(), role, ..Subject::default() }
}

impl Spec {
    /// What every machine of the pool has, wherever it is.
    pub fn of_pool(plan: &Plan, pool: &Pool) -> Self {
        let places = pool.places;
        let cloned = Spec {
            clone_mode: text(names::FULL_CLONE, None),
            addressing: text(pool.addressing, places.addressing),
            ..Spec::default()
        };
        let hardware = with_hardware(cloned, pool.size, &pool.data_disks, places.data_disks);
        if pool.role == Role::Bootstrap {
            return hardware;
        }

        // Every field is named, so that a new one does not compile until it is read.
        let NodeSettings { labels: node_labels, taints, machine_labels: _ } = &pool.node;
        let taints = taints.iter().map(|taint| Taint {
            key: taint.key.clone(),
            value: taint.value.clone().unwrap_or_default(),
            effect: spelling(taint.effect),
        });
        let machine_labels = owned(labels::machine_labels(plan, pool));
        Spec {
            node_labels: Stated::Given(node_labels.clone(), places.labels),
            machine_labels: Stated::Given(
                machine_labels,
                places.machine_labels.or(places.role_label),
            ),
            taints: Stated::list(taints, places.taints),
            user_data_secret: text(&pool.user_data, places.user_data),
            credentials_secret: text(names::CLOUD_CREDENTIALS, None),
            snapshot: Stated::Absent,
            ..hardware
        }
    }
}

fn with_hardware(
    spec: Spec,
    size: Size,
    disks: &[plan::DataDisk],
    disks_place: Option<Place>,
) -> Spec {
    let stated = |setting: plan::Setting| Stated::Given(setting.value, setting.place());
    let data_disks = disks.iter().map(|disk| DataDisk {
        name: disk.name.clone(),
        size_gib: disk.size_gib,
        provisioning: spelling(disk.provisioning),
    });
    Spec {
        cpus: stated(size.cpus),
        cores_per_socket: stated(size.cores_per_socket),
        memory_mib: stated(size.memory_mib),
        disk_gib: stated(size.disk_gib),
        data_disks: Stated::list(data_disks, disks_place),
        ..spec
    }
}

/// Adds what the zone decides to a spec.
pub(super) fn in_zone(spec: Spec, zone: &Zone) -> Spec {
    let places = zone.places;
    let nic = |network: &plan::Network| Nic {
        network: text(&network.name, places.networks),
        ..Nic::absent()
    };
    Spec {
        server: text(&zone.server, places.server),
        datacenter: text(&zone.datacenter.typed, places.datacenter),
        datastore: text(zone.written_datastore(), places.datastore),
        folder: text(zone.written_folder(), places.folder),
        resource_pool: text(zone.written_resource_pool(), places.resource_pool.or(places.cluster)),
        vm_group: Stated::new(zone.host_group.as_ref().map(|group| group.vm_group.clone()), None),
        template: text(&zone.template, zone.template_place),
        tags: Stated::list(zone.tag_ids.clone(), places.tag_ids),
        nics: Some(zone.networks.iter().map(nic).collect()),
        ..spec
    }
}

/// The spec of a machine that is in another zone, and keeps its addresses.
pub(super) fn moved_to(spec: Spec, zone: &Zone) -> Spec {
    let nics = spec.nics().to_vec();
    let mut moved = Spec { zone: text(&zone.name, None), ..in_zone(spec, zone) };
    for (nic, before) in moved.nics.iter_mut().flatten().zip(nics) {
        *nic = Nic { network: nic.network.clone(), ..before };
    }
    moved
}

fn nameservers(network: Option<&StaticNetwork>) -> Stated<Vec<Address>> {
    let Some(network) = network else { return Stated::Absent };
    servers(&network.nameservers, network.nameservers_place)
}

fn servers(servers: &[Ip], place: Option<Place>) -> Stated<Vec<Address>> {
    Stated::list(servers.iter().map(|server| Address::new(server.addr, None)), place)
}

impl Spec {
    /// Whether it claims its addresses from the installer, as the sets of a static pool do.
    pub fn claims_from_installer(&self) -> bool {
        let mut pools = self.nics().iter().flat_map(|nic| nic.address_pools.items());
        pools.any(|pool| pool.group == ipam::POOL_GROUP)
    }
}

/// The pools that the installer names in a claim. No object defines them.
fn address_pools(indexes: std::ops::Range<usize>) -> Stated<Vec<AddressPool>> {
    let pool = |index: usize| AddressPool {
        group: ipam::POOL_GROUP.to_owned(),
        resource: ipam::POOL_KIND.to_owned(),
        name: ipam::pool_name(index),
    };
    Stated::list(indexes.map(pool), None)
}

pub(super) fn address(address: &plan::Address) -> Address {
    Address::new(address.host.net, Some(address.place))
}

pub(super) fn gateway(address: &plan::Address) -> Option<Address> {
    Some(Address::new(address.route()?.addr, address.gateway_place))
}

fn nic(machine: &Machine, planned: plan::Nic<'_>) -> Nic {
    let mut seen = IndexSet::new();
    let gateways = planned.addresses.iter().filter_map(gateway);
    let (mac_address, mac_place) = machine.mac_addresses.get(planned.index).copied().unzip();
    let settings = machine.static_network(planned.index);
    let (interface, interface_place) =
        settings.and_then(|settings| settings.interface.clone()).unzip();
    let network = planned.network.map(|network| network.name.clone());
    let is_first = planned.index == 0;
    Nic {
        network: Stated::new(network, machine.zone.places.networks),
        mac_address: Stated::new(mac_address.map(|mac| mac.to_string()), mac_place),
        interface: Stated::new(interface, interface_place),
        addresses: Stated::list(planned.addresses.iter().map(address), None),
        gateways: Stated::list(gateways.filter(|gateway| seen.insert(gateway.text.clone())), None),
        nameservers: if is_first {
            nameservers(machine.static_networks().next())
        } else {
            Stated::Absent
        },
        // Whether an address is claimed or written inline is up to each set of manifests.
        address_pools: if is_first { Stated::Unknown } else { Stated::Absent },
    }
}

fn machine(plan: &Plan, pool: &Pool, machine: &Machine, shared: &Spec) -> Member {
    let zone = &machine.zone;
    let vmx_settings = vmx::settings(plan, pool, machine, vmx::Maker::ClusterApi);
    let vmx_setting = |key: &str| Stated::new(vmx_settings.get(key).map(ToString::to_string), None);
    let sized =
        with_hardware(shared.clone(), machine.size, &machine.data_disks, machine.data_disks_place);
    let mut spec = Spec {
        zone: text(&zone.name, machine.pin.or(pool.places.zones)),
        host_name: vmx_setting(vmx::HOSTNAME),
        domain: vmx_setting(vmx::DOMAIN),
        steal_clock: vmx_setting(vmx::STEAL_CLOCK),
        cluster_name: text(names::cluster(&plan.infra_id, zone.vcenter), None),
        bootstrap_secret: text(names::bootstrap_secret(&plan.infra_id, pool.role), None),
        deployment_zone: Stated::new(zone.host_group.as_ref().map(|_| zone.name.clone()), None),
        ..in_zone(sized, zone)
    };
    spec.nics = Some(machine.nics().map(|planned| nic(machine, planned)).collect());
    if machine.all_addresses().next().is_none() {
        // It asks DHCP either way.
        spec.addressing = Stated::Unknown;
    }
    patched::apply(&mut spec, Kind::Machine, &pool.patches_of_machine(machine), || {
        machine_api::machine_json(plan, pool, machine, &[])
    });
    let subject = Subject {
        name_place: machine.name_place,
        number: Some(machine.number),
        ..subject(Class::Machine, &machine.name, pool)
    };
    Member::planned(subject, spec)
}

fn with_set_labels(plan: &Plan, selected: Labels, spec: Spec) -> Spec {
    let labels = owned(labels::with_os_stream(plan, labels::cluster_labels(plan)));
    let selector = Selector { match_labels: selected, match_expressions: Vec::new() };
    Spec {
        set_labels: Stated::Given(labels, None),
        selector: Stated::Given(selector, None),
        ..spec
    }
}

fn machine_set(plan: &Plan, pool: &Pool, set: &MachineSet, number: u64, shared: &Spec) -> Member {
    let mut spec = in_zone(shared.clone(), &set.zone);
    spec.zone = text(&set.zone.name, set.zone_place);
    let count = Stated::Given(set.replicas, set.replicas_place);
    (spec.replicas, spec.min_replicas) = match set.max_replicas {
        Some(_) => (Stated::Absent, count),
        None => (count, Stated::Absent),
    };
    spec.max_replicas = Stated::new(set.max_replicas, set.max_replicas_place);
    spec.autoscaler_name = Stated::new(set.autoscaler.clone(), set.autoscaler_place);

    let policy = pool.delete_policy.map(|policy| policy.to_string());
    spec.delete_policy = Stated::new(policy, pool.places.delete_policy);

    let first_network = pool.machines.first().and_then(|machine| machine.network.as_ref());
    for (index, nic) in spec.nics.iter_mut().flatten().enumerate() {
        if pool.is_static {
            nic.address_pools = address_pools(index..index + 1);
            nic.nameservers = nameservers(first_network);
            continue;
        }
        let claimed =
            pool.address_pools_of(&set.zone, index).into_iter().map(|claimed| AddressPool {
                group: claimed.group.clone(),
                resource: claimed.resource.clone(),
                name: claimed.name.clone(),
            });
        nic.address_pools = Stated::list(claimed, pool.places.address_pools);
        if pool.first_claiming_adapter(&set.zone) == Some(index) {
            nic.nameservers = servers(&pool.nameservers, pool.places.nameservers);
        }
    }
    let mut selected = owned(labels::cluster_labels(plan));
    selected.insert(names::SET_LABEL.to_owned(), set.name.clone());
    if let Stated::Given(labels, _) = &mut spec.machine_labels {
        labels.extend(selected.clone());
    }
    let mut spec = with_set_labels(plan, selected, spec);
    patched::apply(&mut spec, Kind::MachineSet, &pool.patches_of_set(set), || {
        machine_api::machine_set_json(plan, pool, set, &[])
    });
    let subject = Subject { number: Some(number), ..subject(Class::MachineSet, &set.name, pool) };
    Member::planned(subject, spec)
}

/// The set's template is that of the last machine, less what the failure domains decide.
fn control_plane_set(plan: &Plan, pool: &Pool, last: &Machine, shared: Spec) -> Member {
    let nic = last.network.as_ref().map(|network| Nic {
        address_pools: address_pools(0..network.addresses.len()),
        nameservers: nameservers(Some(network)),
        ..Nic::absent()
    });
    let zones = pool.occupied_zones().into_iter().map(|name| Named { name: name.to_owned() });
    let spec = Spec {
        tags: Stated::list(last.zone.tag_ids.clone(), last.zone.places.tag_ids),
        nics: Some(Vec::from_iter(nic)),
        replicas: Stated::Given(pool.machines.len() as u64, pool.replicas.place()),
        state: text(plan.control_plane_set.state(), plan.control_plane_set_place),
        failure_domains: Stated::list(zones, pool.places.zones),
        ..shared
    };
    let mut spec = with_set_labels(plan, owned(labels::role_labels(plan, pool)), spec);
    patched::apply(&mut spec, Kind::ControlPlaneMachineSet, pool.patch.as_ref().as_slice(), || {
        machine_api::control_plane_set_json(plan, &[])
    });
    Member::planned(subject(Class::ControlPlaneSet, names::CONTROL_PLANE_SET, pool), spec)
}
