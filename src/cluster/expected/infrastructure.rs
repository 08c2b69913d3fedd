//! What a plan expects of the Infrastructure: the cluster's identity, its vCenters and its failure
//! domains. Each is read as the group of settings that a review has for it.

use std::collections::{HashMap, HashSet};

use super::Expectation;
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::infrastructure::{FailureDomain, Infrastructure};
use crate::cluster::plan::{self, text};
use crate::cluster::settings::{self, Settings};
use crate::cluster::spelling::without_login;
use crate::cluster::{
    Class, Datum, Field, Item, Member, Nic, Position, Reach, Spec, Stated, Subject,
};
use crate::diagnostic::Place;
use crate::model::{DEFAULT_PORT, InventoryPath, ROOT_POOL};
use crate::plan::{Plan, Zone};

/// A vCenter as either side has it.
struct VCenter<'a> {
    server: &'a str,
    port: Option<u64>,
    datacenters: Vec<(&'a str, Option<Place>)>,
    place: Option<Place>,
    port_place: Option<Place>,
}

impl Expectation<'_> {
    pub(super) fn infrastructure(&mut self) {
        let (plan, running) = (self.plan, self.running);
        let mut found = running.running_settings();
        let mut expected = settings::identity(plan);
        expected.0.retain(|ours| found.settings.iter().any(|theirs| theirs.field == ours.field));
        match &running.infrastructure {
            Some(infrastructure) => {
                if infrastructure.failure_domains().is_empty() {
                    self.note(Fact::NoFailureDomains);
                } else {
                    self.failure_domains(infrastructure);
                }
                let [theirs, ours] = vcenters(plan, infrastructure);
                found.settings.extend(theirs.0);
                expected.0.extend(ours.0);
            }
            None if self.is_own_output() => {
                self.not_saved(Unsaved::Infrastructure);
            }
            None => {}
        }
        let expected = expected.of_cluster(text(&plan.domain, Some(plan.name_place)));
        (self.compare)(Some(&found), Some(&expected));
    }

    fn failure_domains(&mut self, infrastructure: &Infrastructure) {
        let (plan, domains) = (self.plan, infrastructure.failure_domains());
        let by_name: HashMap<&str, &FailureDomain> =
            domains.iter().map(|domain| (&*domain.name, domain)).collect();
        for (index, zone) in (0..).zip(&plan.zones) {
            if plan.manages_name(&zone.name) {
                let found = by_name.get(zone.name.as_str());
                let found = found.map(|domain| found_domain(plan, index, domain));
                (self.compare)(found.as_ref(), Some(&planned_domain(index, zone)));
            }
        }

        let planned: HashSet<&str> = plan.zones.iter().map(|zone| zone.name.as_str()).collect();
        let unplanned = domains
            .iter()
            .filter(|domain| !planned.contains(&*domain.name) && plan.manages_name(&domain.name));
        for (index, domain) in (plan.zones.len() as u64..).zip(unplanned) {
            self.unplanned(&found_domain(plan, index, domain));
        }
    }
}

/// The settings of the vCenters that the cluster has, and of those that the plan has. They are known
/// by their servers, and numbered as in the config, with the cluster's others after them.
fn vcenters(plan: &Plan, infrastructure: &Infrastructure) -> [Settings; 2] {
    let [mut theirs, mut ours] = [Settings::default(), Settings::default()];
    if infrastructure.vcenters().is_empty() {
        return [theirs, ours];
    }
    let found = infrastructure.vcenters().iter().map(|vcenter| VCenter {
        server: &vcenter.server,
        port: vcenter.port,
        datacenters: vcenter.datacenters.iter().map(|name| (&**name, None)).collect(),
        place: None,
        port_place: None,
    });
    let mut found: indexmap::IndexMap<&str, VCenter<'_>> =
        found.map(|vcenter| (vcenter.server, vcenter)).collect();

    for (index, vcenter) in plan.vcenters.iter().enumerate() {
        let datacenters = vcenter.datacenters.iter();
        let planned = VCenter {
            server: &vcenter.server,
            port: vcenter.port,
            datacenters: datacenters.map(|(name, place)| (name.as_str(), Some(*place))).collect(),
            place: vcenter.place,
            port_place: vcenter.port_place,
        };
        match found.swap_remove(planned.server) {
            _ if !plan.manages_name(planned.server) => {}
            Some(found) => {
                found.add_details(index, &mut theirs);
                planned.add_details(index, &mut ours);
            }
            None => planned.add_server(index, &mut ours),
        }
    }
    let unplanned = found.values().filter(|vcenter| plan.manages_name(vcenter.server));
    for (index, vcenter) in (plan.vcenters.len()..).zip(unplanned) {
        vcenter.add_server(index, &mut theirs);
    }
    [theirs, ours]
}

impl VCenter<'_> {
    fn add_server(&self, index: usize, settings: &mut Settings) {
        let path = format!("platform.vsphere.vcenters[{index}].server");
        settings.add(Reach::NewMachines, path, without_login(self.server), self.place);
    }

    fn add_details(&self, index: usize, settings: &mut Settings) {
        let path = |key: &str| format!("platform.vsphere.vcenters[{index}].{key}");
        let port = self.port.filter(|port| *port != 0).unwrap_or(DEFAULT_PORT);
        settings.add(Reach::NewMachines, path("port"), port, self.port_place);
        settings.0.extend(self.datacenters.iter().map(|(name, place)| {
            let name = name.trim_matches('/').to_owned();
            Item {
                field: Field::Setting(Reach::NewMachines, path("datacenters")),
                position: Position::Key(name.clone()),
                datum: Datum::Text(name),
                place: *place,
            }
        }));
    }
}

fn domain(index: u64, name: &str, spec: Spec, settings: Settings) -> Member {
    let (class, name) = (Class::FailureDomain, name.to_owned());
    let subject = Subject { class, name, number: Some(index), ..Subject::default() };
    Member { settings: settings.0, ..Member::planned(subject, spec) }
}

fn planned_domain(index: u64, zone: &Zone) -> Member {
    let (mut settings, places) = (Settings::default(), zone.places);
    let mut add = |path: &str, value: Option<&str>, place: Option<Place>| {
        settings.add(Reach::NewMachines, path, value, place);
    };
    add("region", Some(&zone.region), places.region);
    add("zone", Some(&zone.zone), places.zone);
    add("topology.computeCluster", Some(zone.cluster.as_str()), places.cluster);
    if let Some(group) = &zone.host_group {
        add("topology.hostGroup", Some(&group.name), places.host_group);
        add("regionType", Some(&plan::spelling(group.region_type)), None);
    }
    let mut member = domain(index, &zone.name, plan::in_zone(Spec::default(), zone), settings);
    member.subject.name_place = Some(zone.place);
    member
}

fn found_domain(plan: &Plan, index: u64, found: &FailureDomain) -> Member {
    let (topology, mut settings) = (&found.topology, Settings::default());
    let cluster = InventoryPath::new(&topology.compute_cluster);
    let mut add = |path: &str, value: &str| settings.add(Reach::NewMachines, path, value, None);
    add("region", &found.region);
    add("zone", &found.zone);
    add("topology.computeCluster", cluster.as_str());
    if let Some(group) = &found.zone_affinity.host_group.host_group {
        add("topology.hostGroup", group);
        add("regionType", &plan::spelling(found.region_affinity.r#type));
    }

    let or_default = |value: &str, default: InventoryPath| {
        text(if value.is_empty() { default.as_str() } else { value }, None)
    };
    let own_folder =
        InventoryPath::new(&topology.datacenter).join("vm").join(plan.infra_id.as_str());
    let nic = |network: &String| Nic { network: text(network, None), ..Nic::default() };
    let mut spec = Spec {
        server: text(&found.server, None),
        datacenter: text(&topology.datacenter, None),
        datastore: text(&topology.datastore, None),
        folder: or_default(&topology.folder, own_folder),
        resource_pool: or_default(&topology.resource_pool, cluster.join(ROOT_POOL)),
        nics: Some(topology.networks.iter().map(nic).collect()),
        ..Spec::default()
    };
    // Before 4.15 a failure domain had no template.
    if !topology.template.is_empty() {
        spec.template = Stated::Given(topology.template.clone(), None);
    }
    domain(index, &found.name, spec, settings)
}
