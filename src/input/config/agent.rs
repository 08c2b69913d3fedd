//! The agent installer makes no VM, so it takes a config that names no place for one. This fills
//! in what is left out with the stand-ins that such a cluster has in its Infrastructure.

use super::keys::Config;
use super::vsphere::{FailureDomain, Topology, Unplaced, VCenter, VSphere};
use crate::diagnostic::{Place, Report};
use crate::input::schema::Presence;
use crate::input::{Block, Field};
use crate::model::names::STAND_IN_VCENTER;
use crate::model::{InventoryPath, Server, ServerReference};

const DATACENTER: &str = "datacenterplaceholder";

pub fn add_stand_ins(config: &mut Config, report: &mut Report) {
    let none = config.platform.others.get("none").and_then(Field::given_place);
    let vsphere = &mut config.platform.vsphere;
    let unplaced = match none {
        Some(place) if vsphere.is_absent() => {
            report.excuse_missing(vsphere.place);
            Unplaced::NoPlatform(place)
        }
        _ if !vsphere.is_given() => return,
        _ if vsphere.vcenters.is_unset() && vsphere.failure_domains.is_unset() => {
            Unplaced::NoVCenter(vsphere.vcenters.place)
        }
        _ => return complete_generated_domains(vsphere, report),
    };
    let place = vsphere.vcenters.place;
    vsphere.vcenters = Block::given(place, vec![Block::given(place, vcenter(place))]);
    let place = vsphere.failure_domains.place;
    vsphere.failure_domains = Block::given(place, vec![Block::given(place, failure_domain(place))]);
    vsphere.unplaced = Some(unplaced);
}

fn absent<T>(place: Place) -> Field<T> {
    Field::without_value(place, Presence::Absent)
}

fn vcenter(place: Place) -> VCenter {
    VCenter {
        server: Field::given(place, Server(STAND_IN_VCENTER.to_owned())),
        port: absent(place),
        user: absent(place),
        password: absent(place),
        datacenters: Block::given(place, vec![Field::given(place, DATACENTER.to_owned())]),
    }
}

fn failure_domain(place: Place) -> FailureDomain {
    let text = |text: &str| Field::given(place, text.to_owned());
    let topology = Topology {
        datacenter: text(DATACENTER),
        compute_cluster: text(&cluster_in(DATACENTER)),
        datastore: text(&datastore_in(DATACENTER)),
        // Without networks, a machine has an adapter for each of its MAC addresses.
        networks: Block::given(place, Vec::new()),
        folder: text(&format!("/{DATACENTER}/vm/folderplaceholder")),
        resource_pool: absent(place),
        template: absent(place),
        tag_ids: Block::given(place, Vec::new()),
        host_group: absent(place),
    };
    FailureDomain {
        name: text("assisted-generated-failure-domain"),
        region: text("assisted-generated-region"),
        zone: text("assisted-generated-zone"),
        server: Field::given(place, ServerReference(STAND_IN_VCENTER.to_owned())),
        topology: Block::given(place, topology),
        region_type: absent(place),
        zone_type: absent(place),
    }
}

fn cluster_in(datacenter: &str) -> String {
    InventoryPath::new(datacenter).join("host/clusterplaceholder").to_string()
}

fn datastore_in(datacenter: &str) -> String {
    InventoryPath::new(datacenter).join("datastore/defaultdatastoreplaceholder").to_string()
}

/// The installer checks no failure domain if the first has a name that it gives to one of flat fields.
fn complete_generated_domains(vsphere: &mut VSphere, report: &mut Report) {
    let is_generated = vsphere.failure_domains.first().is_some_and(|domain| {
        domain.name.text() == Some("generated-failure-domain")
            || domain.region.text() == Some("generated-region")
            || domain.zone.text() == Some("generated-zone")
    });
    let listed = vsphere.vcenters.first().and_then(|vcenter| vcenter.datacenters.values().next());
    let (true, Some(first_datacenter)) = (is_generated, listed) else { return };

    let mut missing = Vec::new();
    for domain in vsphere.failure_domains.iter_mut().filter(|domain| domain.topology.is_given()) {
        let topology = &mut domain.topology.inner;
        let datacenter = topology.datacenter.get().unwrap_or(first_datacenter).clone();
        for (field, stand_in) in [
            (&mut topology.compute_cluster, cluster_in(&datacenter)),
            (&mut topology.datastore, datastore_in(&datacenter)),
            (&mut topology.datacenter, datacenter),
        ] {
            if field.is_absent() {
                missing.push(field.place);
                *field = Field::given(field.place, stand_in);
            }
        }
        if topology.networks.is_unset() {
            missing.push(topology.networks.place);
        }
    }
    vsphere.unplaced = missing.first().copied().map(Unplaced::Incomplete);
    for place in missing {
        report.excuse_missing(place);
    }
}
