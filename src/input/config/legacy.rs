//! Turns old spellings into their successors. Each value keeps the place where the user wrote
//! it, so that findings speak of that field.

use std::collections::HashSet;

use super::keys::Config;
use super::networking::{MachineNetwork, Networking};
use super::vsphere::{FailureDomain, Topology, VCenter, VSphere};
use crate::diagnostic::{Code, Place, Report};
use crate::input::schema::Presence;
use crate::input::{Block, Field, List};
use crate::model::{Ip, Server, ServerReference};

/// Old fields that the installer passes over, each with the place of its successor.
pub type Superseded = Vec<(Place, Place)>;

pub fn upgrade(config: &mut Config, report: &mut Report) -> Superseded {
    let mut superseded = upgrade_networks(&mut config.networking);
    let vsphere = &mut config.platform.vsphere.inner;
    let has_old_vip =
        !vsphere.legacy.api_vip.is_absent() || !vsphere.legacy.ingress_vip.is_absent();
    let has_no_lists =
        has_old_vip && vsphere.api_vips.is_unset() && vsphere.ingress_vips.is_unset();
    upgrade_vip(&vsphere.legacy.api_vip, &mut vsphere.api_vips, has_no_lists, report);
    upgrade_vip(&vsphere.legacy.ingress_vip, &mut vsphere.ingress_vips, has_no_lists, report);

    let flat = &vsphere.legacy;
    let login = [written(&flat.v_center), written(&flat.username), written(&flat.password)];
    let topology =
        [&flat.cluster, &flat.default_datastore, &flat.network, &flat.folder, &flat.resource_pool];
    let mut topology: Vec<Option<Place>> = topology.map(written).into();
    let datacenter = written(&flat.datacenter);
    let uses_flat_login = vsphere.vcenters.is_unset()
        && login.iter().chain(&topology).chain([&datacenter]).any(Option::is_some);
    if !uses_flat_login {
        superseded.extend(superseded_by(&login, &vsphere.vcenters));
        topology.push(datacenter);
    }
    let uses_flat_topology = vsphere.failure_domains.is_unset()
        && (uses_flat_login || topology.iter().any(Option::is_some));
    superseded.extend(superseded_by(&topology, &vsphere.failure_domains));

    if uses_flat_login && flat.v_center.is_absent() {
        report.missing(flat.v_center.place, "give the vCenter's host name or address");
    }
    let required = [
        (&flat.cluster, "name the vSphere cluster that runs the machines"),
        (&flat.default_datastore, "name the datastore for the machines' disks"),
        (&flat.network, "name the port group that the machines use"),
    ];
    for (field, help) in required {
        if uses_flat_topology && field.is_absent() {
            report.missing(field.place, help);
        }
    }

    if uses_flat_topology {
        let domain = flat_failure_domain(vsphere);
        vsphere.failure_domains = Block::given(domain.place, vec![domain]);
    }
    if uses_flat_login {
        let vcenter = flat_vcenter(vsphere);
        vsphere.vcenters = Block::given(vcenter.place, vec![vcenter]);
    }
    superseded
}

/// Returns a field's place if the user wrote anything there, even a mistake.
fn written<T>(field: &Field<T>) -> Option<Place> {
    (!field.is_absent()).then_some(field.place)
}

fn superseded_by<T>(old: &[Option<Place>], successor: &List<T>) -> Superseded {
    if successor.is_empty() {
        return Vec::new();
    }
    old.iter().flatten().map(|place| (*place, successor.place)).collect()
}

fn list_of<T, U>(field: &Field<T>, item: U) -> List<U> {
    Block {
        place: field.place,
        presence: field.presence,
        inner: Vec::from_iter(field.is_given().then_some(item)),
    }
}

fn upgrade_networks(networking: &mut Networking) -> Superseded {
    let (machines, services) = (&networking.machine_cidr, &networking.service_cidr);
    let pods = &networking.cluster_networks;
    let superseded = [
        superseded_by(&[written(machines)], &networking.machine_network),
        superseded_by(&[written(services)], &networking.service_network),
        superseded_by(&[(!pods.is_unset()).then_some(pods.place)], &networking.cluster_network),
    ];
    if networking.machine_network.is_unset() && !machines.is_absent() {
        let cidr = machines.clone();
        networking.machine_network =
            list_of(machines, Block::given(cidr.place, MachineNetwork { cidr }));
    }
    if networking.service_network.is_unset() && !services.is_absent() {
        networking.service_network = list_of(services, services.clone());
    }
    if networking.cluster_network.is_unset() && !pods.is_unset() {
        networking.cluster_network = pods.clone();
    }
    if networking.network_type.is_absent() {
        networking.network_type = networking.old_type.clone();
    }
    for entry in networking
        .cluster_network
        .iter_mut()
        .filter(|entry| matches!(entry.host_prefix.get(), None | Some(0)))
    {
        if let Some((cidr, (length @ 1.., place))) =
            entry.cidr.get().zip(entry.host_subnet_length.placed())
        {
            entry.host_prefix =
                Field::given(place, u64::from(cidr.0.max_prefix_len()).saturating_sub(*length));
        }
    }
    superseded.concat()
}

/// With neither list, even an absent old field takes the place of its list, to be missed as such.
fn upgrade_vip(
    old: &Field<Ip>,
    new: &mut List<Field<Ip>>,
    has_no_lists: bool,
    report: &mut Report,
) {
    if has_no_lists || new.is_unset() && !old.is_absent() {
        *new = list_of(old, old.clone());
    } else if let Some(vip) = old.get()
        && new.is_sound()
        && !new.values().any(|listed| listed.typed == vip.typed)
    {
        // The installer compares the text, so another spelling of a listed address fails too.
        let is_listed = new.values().any(|listed| listed.addr == vip.addr);
        let message = if is_listed {
            format!("the list that replaces this field spells {} in another way", vip.typed)
        } else {
            format!("{} is not in the list that replaces this field", vip.addr)
        };
        let help = "remove this field, and list the address there if you need it";
        report
            .add(Code::ConflictingFields, old.place, message, help)
            .related(new.place, "the list")
            .decides_output(!is_listed);
    }
}

fn flat_failure_domain(vsphere: &VSphere) -> Block<FailureDomain> {
    let flat = &vsphere.legacy;
    let place = flat.cluster.place;
    let named = |name: &str| Field::given(place, name.to_owned());
    let server = vsphere.vcenters.first().map_or(&flat.v_center, |vcenter| &vcenter.server);
    let topology = Topology {
        datacenter: flat.datacenter.clone(),
        compute_cluster: flat.cluster.clone(),
        datastore: flat.default_datastore.clone(),
        networks: list_of(&flat.network, flat.network.clone()),
        folder: flat.folder.clone(),
        resource_pool: flat.resource_pool.clone(),
        template: Field::without_value(place, Presence::Absent),
        tag_ids: Block::given(place, Vec::new()),
        host_group: Field::without_value(place, Presence::Absent),
    };
    let domain = FailureDomain {
        name: named("generated-failure-domain"),
        region: named("generated-region"),
        zone: named("generated-zone"),
        server: server_reference(server),
        topology: Block::given(place, topology),
        region_type: Field::without_value(place, Presence::Absent),
        zone_type: Field::without_value(place, Presence::Absent),
    };
    Block::given(place, domain)
}

/// Refers to a vCenter from a failure domain. A missing server is the vCenter's mistake.
fn server_reference(server: &Field<Server>) -> Field<ServerReference> {
    match server.get() {
        Some(name) => Field::given(server.place, ServerReference(name.0.clone())),
        None => Field::without_value(server.place, Presence::Bad),
    }
}

/// Makes a vCenter of the flat keys. Failure domains without a server or datacenter get its own.
fn flat_vcenter(vsphere: &mut VSphere) -> Block<VCenter> {
    let flat = &vsphere.legacy;
    let mut datacenters = list_of(&flat.datacenter, flat.datacenter.clone());
    let mut listed: HashSet<String> = datacenters.values().cloned().collect();
    for domain in vsphere.failure_domains.iter_mut() {
        if domain.server.is_absent() {
            domain.server = server_reference(&flat.v_center);
        }
        if domain.topology.datacenter.is_absent() && !flat.datacenter.is_absent() {
            domain.topology.datacenter = flat.datacenter.clone();
        }
        let datacenter = &domain.topology.datacenter;
        if datacenter.get().is_none_or(|name| listed.insert(name.clone())) {
            datacenters.push(datacenter.clone());
        }
    }
    let place = flat.v_center.place;
    let vcenter = VCenter {
        server: flat.v_center.clone(),
        port: Field::without_value(place, Presence::Absent),
        user: flat.username.clone(),
        password: flat.password.clone(),
        datacenters,
    };
    Block::given(place, vcenter)
}
