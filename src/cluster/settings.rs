//! Reads the settings of a plan: those of the cluster, of each failure domain and of each pool.
//!
//! Whatever the plan has is taken from there, so that a default or a legacy spelling is no change.
//! Every other value of the config is taken as it was written.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::plan::{in_zone, spelling, subject, text};
use super::{
    Class, Datum, Field, Item, Member, PlannedCluster, Position, Reach, Spec, Stated, Subject,
};
use crate::diagnostic::{Place, Policy};
use crate::input::config::{Exposure, Leaf};
use crate::model::{AgentSettings, Guard, Patch, Set};
use crate::plan::{AddressPool, MachineSet, Plan, Pool, Zone};

/// The keys at the top of a config that the plan speaks for.
const PLANNED_AT_TOP: [&str; 4] = ["apiVersion", "kind", "metadata", "baseDomain"];
const PLANNED_IN_POOL: [&str; 3] = ["name", "replicas", "platform"];
const PLANNED_IN_NETWORKING: &str =
    "machineNetwork serviceNetwork clusterNetwork machineCIDR serviceCIDR clusterNetworks";
const PLANNED_IN_VSPHERE: &str = "vcenters failureDomains hosts defaultMachinePlatform apiVIPs \
    ingressVIPs apiVIP ingressVIP vCenter datacenter cluster defaultDatastore network folder resourcePool";

/// The options of `capvgen.yaml` that a plan does not hold.
pub struct ProjectOptions {
    pub included: BTreeSet<Set>,
    /// The output folder, relative to the project file, if that names one.
    pub output: Option<String>,
    pub policy: Policy,
    pub fail_on: BTreeSet<Guard>,
}

/// Collects the settings of one member.
#[derive(Default)]
pub(super) struct Settings(pub Vec<Item>);

impl Settings {
    fn push(&mut self, field: Field, position: Position, datum: Datum, place: Option<Place>) {
        self.0.push(Item { field, position, datum, place });
    }

    pub fn add(
        &mut self,
        reach: Reach,
        path: impl ToString,
        value: impl Into<Value>,
        place: Option<Place>,
    ) {
        let datum = match value.into() {
            Value::Null => return,
            Value::String(text) => Datum::Text(text),
            other => Datum::Json(other),
        };
        self.push(Field::Setting(reach, path.to_string()), Position::Whole, datum, place);
    }

    /// Adds a patch that no object shows. It may hold anything, so it is only said to differ.
    fn add_patch(&mut self, reach: Reach, path: String, patch: Option<&Patch>) {
        if let Some(patch) = patch {
            self.push(
                Field::Setting(reach, path),
                Position::Whole,
                Datum::Hidden(patch.to_json()),
                None,
            );
        }
    }

    /// Adds a list whose items are known by their index.
    pub fn add_list(
        &mut self,
        path: &str,
        items: impl IntoIterator<Item = (String, Option<Place>)>,
    ) {
        for (index, (text, place)) in items.into_iter().enumerate() {
            let field = Field::Setting(Reach::Install, path.to_owned());
            self.push(field, Position::Index(index), Datum::Text(text), place);
        }
    }

    /// Adds a list whose order means nothing.
    fn add_set(
        &mut self,
        reach: Reach,
        path: &str,
        items: impl IntoIterator<Item = impl ToString>,
    ) {
        for text in items.into_iter().map(|item| item.to_string()) {
            let field = Field::Setting(reach, path.to_owned());
            self.push(field, Position::Key(text.clone()), Datum::Text(text), None);
        }
    }

    fn add_agent_config(&mut self, config: &AgentSettings) {
        let AgentSettings { rendezvous_ip, ntp_sources, boot_artifacts_url, minimal_iso } = config;
        if let Some((address, place)) = rendezvous_ip {
            self.add(Reach::Install, "agentConfig.rendezvousIP", address.to_string(), *place);
        }
        self.add_set(
            Reach::Install,
            "agentConfig.additionalNTPSources",
            ntp_sources.iter().map(|(source, _)| source),
        );
        if let Some((url, place)) = boot_artifacts_url {
            let field = Field::Setting(Reach::Install, "agentConfig.bootArtifactsBaseURL".into());
            self.push(field, Position::Whole, Datum::Hidden(url.expose().into()), *place);
        }
        if let Some((is_minimal, place)) = minimal_iso {
            self.add(Reach::Install, "agentConfig.minimalISO", *is_minimal, *place);
        }
    }

    /// The member for the cluster as a whole.
    pub fn of_cluster(self, domain: Stated<String>) -> Member {
        let subject = Subject { class: Class::Cluster, ..Subject::default() };
        Member { settings: self.0, ..Member::planned(subject, Spec { domain, ..Spec::default() }) }
    }
}

pub const ANTI_AFFINITY: &str = "antiAffinity";
pub const LOAD_BALANCER: &str = "loadBalancer";
pub(super) const INFRA_ID: &str = "infraID";
pub(super) const API_VIPS: &str = "platform.vsphere.apiVIPs";
pub(super) const INGRESS_VIPS: &str = "platform.vsphere.ingressVIPs";

impl PlannedCluster {
    /// `leaves` are all the values of the config.
    pub fn with_settings(
        mut self,
        plan: &Plan,
        leaves: &[Leaf],
        project: Option<ProjectOptions>,
    ) -> Self {
        let mut settings = planned_settings(plan);
        add_unplanned_leaves(&mut settings, leaves);
        settings.add_agent_config(&plan.agent_config);
        if let Some(ProjectOptions { included, output, policy, fail_on }) = project {
            settings.add_set(Reach::Install, "include", included);
            settings.add(Reach::Install, "output", output, None);
            settings.add(Reach::Install, "strict", policy.strict, None);
            settings.add_set(Reach::Install, "allow", policy.allow);
            settings.add_set(Reach::Install, "failOn", fail_on);
        }
        self.cluster.add(settings.of_cluster(text(&plan.domain, None)));

        for (index, zone) in (0..).zip(&plan.zones) {
            self.cluster.add(failure_domain(index, zone));
        }
        let zones = plan.zones.iter().map(|zone| (zone.name.as_str(), &**zone)).collect();
        for planned in plan.pools() {
            let mut member = pool(plan, planned, &zones);
            let is_member = |set: &MachineSet| self.planned(Class::MachineSet, &set.name).is_some();
            if !planned.machine_sets.iter().any(is_member) {
                member.settings.extend(unwritten_sets(planned).0);
            }
            self.cluster.add(member);
        }
        self
    }
}

/// The settings that a running cluster's Infrastructure has too.
pub(super) fn identity(plan: &Plan) -> Settings {
    let mut settings = Settings::default();
    settings.add(Reach::Identity, INFRA_ID, plan.infra_id.as_str(), None);
    let networks = &plan.networks;
    for (path, vips) in [(API_VIPS, &networks.api_vips), (INGRESS_VIPS, &networks.ingress_vips)] {
        settings.add_list(path, vips.iter().map(|vip| (vip.addr.to_string(), Some(vip.place))));
    }
    settings
}

fn planned_settings(plan: &Plan) -> Settings {
    let mut settings = identity(plan);
    settings.add(Reach::Identity, "namespace", plan.namespace(), None);
    settings.add_set(Reach::Management, "unmanaged", plan.unmanaged.keys());
    settings.add(Reach::Management, "install", plan.install.to_string(), None);
    let (set, set_place) = (plan.control_plane_set.to_string(), plan.control_plane_set_place);
    settings.add(Reach::Management, "controlPlaneMachineSet", set, set_place);
    let balancer = plan.load_balancer.iter().map(|(address, _)| address);
    settings.add_set(Reach::Management, LOAD_BALANCER, balancer);
    if plan.bootstrap.iter().any(|pool| pool.is_gone) {
        settings.add(Reach::Install, "bootstrapComplete", true, None);
    }
    if plan.running_release != plan.release {
        settings.add(Reach::Install, "upgradedTo", plan.running_release.to_string(), None);
    }

    let mut add = |path: &str, value: Value| settings.add(Reach::Install, path, value, None);
    add("openshift", plan.release.to_string().into());
    add("apiVersion", plan.api_version.to_string().into());
    add("metadata.name", plan.name.as_str().into());
    add("baseDomain", plan.api_host.strip_prefix(&format!("api.{}.", plan.name)).into());
    for (index, vcenter) in plan.vcenters.iter().enumerate() {
        add(&format!("platform.vsphere.vcenters[{index}].server"), vcenter.server.as_str().into());
    }
    for (index, subnet) in plan.networks.machines.iter().enumerate() {
        add(&format!("networking.machineNetwork[{index}].cidr"), subnet.net.to_string().into());
    }
    for (index, subnet) in plan.networks.services.iter().enumerate() {
        add(&format!("networking.serviceNetwork[{index}]"), subnet.net.to_string().into());
    }
    for (index, pods) in plan.networks.pods.iter().enumerate() {
        let entry = format!("networking.clusterNetwork[{index}]");
        add(&format!("{entry}.cidr"), pods.subnet.net.to_string().into());
        add(&format!("{entry}.hostPrefix"), pods.host_prefix.into());
    }
    settings
}

fn is_planned(leaf: &Leaf) -> bool {
    let is_listed = |keys: &str, key: &str| keys.split(' ').any(|listed| listed == key);
    let keys: Vec<&str> = leaf.path.keys().collect();
    let is_planned_key = match keys.as_slice() {
        [] | [.., "datacenters" | "port"] => false,
        ["controlPlane" | "compute", key, ..] => PLANNED_IN_POOL.contains(key),
        ["networking", key, ..] => is_listed(PLANNED_IN_NETWORKING, key),
        ["platform", "vsphere", key, ..] => is_listed(PLANNED_IN_VSPHERE, key),
        [key, ..] => PLANNED_AT_TOP.contains(key),
    };
    is_planned_key && leaf.exposure == Exposure::Public
}

fn add_unplanned_leaves(settings: &mut Settings, leaves: &[Leaf]) {
    let lists_vcenters = leaves.iter().any(|leaf| leaf.path.keys().any(|key| key == "vcenters"));
    for leaf @ Leaf { path, value, exposure } in leaves {
        if !lists_vcenters && path.keys().eq(["platform", "vsphere", "datacenter"]) {
            // Among flat fields, this is the old spelling of the one vCenter's list.
            let path = "platform.vsphere.vcenters[0].datacenters[0]";
            settings.add(Reach::Install, path, value.clone(), None);
        }
        if is_planned(leaf) || leaf.is_default() {
            continue;
        }
        let reach = if *exposure == Exposure::Secret { Reach::Login } else { Reach::Install };
        if *exposure == Exposure::Public {
            settings.add(reach, path, value.clone(), None);
        } else {
            let field = Field::Setting(reach, path.to_string());
            settings.push(field, Position::Whole, Datum::Hidden(value.clone()), None);
        }
    }
}

/// The parts of a topology that a line of a file gave. `inherited` are those to leave out.
fn written_topology(zone: &Zone, inherited: &Spec, base: Spec) -> Spec {
    fn own<T>(stated: Stated<T>, inherited: &Stated<T>) -> Stated<T> {
        let is_own = stated.place().is_some() && stated.place() != inherited.place();
        if is_own { stated } else { Stated::Absent }
    }
    let placed = in_zone(Spec::default(), zone);
    let networks_place = |spec: &Spec| spec.nics().first().and_then(|nic| nic.network.place());
    let has_own_networks = networks_place(&placed) != networks_place(inherited);
    Spec {
        datastore: own(placed.datastore, &inherited.datastore),
        folder: own(placed.folder, &inherited.folder),
        resource_pool: own(placed.resource_pool, &inherited.resource_pool),
        template: own(placed.template, &inherited.template),
        tags: own(placed.tags, &inherited.tags),
        nics: if has_own_networks { placed.nics } else { Some(Vec::new()) },
        ..base
    }
}

fn failure_domain(index: u64, zone: &Zone) -> Member {
    let mut settings = Settings::default();
    settings.add(Reach::Install, "region", zone.region.as_str(), None);
    settings.add(Reach::Install, "zone", zone.zone.as_str(), None);
    settings.add(
        Reach::NewMachines,
        "topology.computeCluster",
        zone.cluster.as_str(),
        zone.places.cluster,
    );
    if let Some(group) = &zone.host_group {
        settings.add(Reach::Install, "topology.hostGroup", group.name.as_str(), None);
        settings.add(Reach::Install, "regionType", spelling(group.region_type), None);
    }
    let location = Spec {
        server: text(&zone.server, zone.places.server),
        datacenter: text(&zone.datacenter.typed, zone.places.datacenter),
        ..Spec::default()
    };
    // The default resource pool has the line of the compute cluster, from which it follows.
    let default = Spec { resource_pool: text("", zone.places.cluster), ..Spec::default() };
    let spec = written_topology(zone, &default, location);
    let (class, name) = (Class::FailureDomain, zone.name.clone());
    let subject = Subject { class, name, number: Some(index), ..Subject::default() };
    Member { settings: settings.0, ..Member::planned(subject, spec) }
}

fn pool(plan: &Plan, pool: &Pool, failure_domains: &HashMap<&str, &Zone>) -> Member {
    let (mut settings, places) = (Settings::default(), pool.places);
    let provisioned_by = pool.provisioned_by.to_string();
    settings.add(Reach::Management, "provisionedBy", provisioned_by, places.provisioned_by);
    if let Some(place) = pool.anti_affinity {
        settings.add(Reach::Management, ANTI_AFFINITY, true, Some(place));
    }
    let mut add = |path: &str, value: Value, place: Option<Place>| {
        settings.add(Reach::NewMachines, path, value, place);
    };
    if places.zones.is_some() {
        let names = Vec::from_iter(pool.zones.iter().map(|zone| zone.name.as_str()));
        add("platform.vsphere.zones", names.join(", ").into(), places.zones);
    }
    add("namePrefix", pool.name_prefix.clone().into(), places.name_prefix);
    for (index, entry) in pool.ranges.iter().enumerate() {
        let path = |key: &str| format!("addresses[{index}].{key}");
        for (index, (range, place)) in entry.ranges.iter().enumerate() {
            add(&path(&format!("ranges[{index}]")), range.to_string().into(), Some(*place));
        }
        // The prefix is a part of each address, and so takes the line of the addresses.
        let addresses_place = entry.ranges.first().map(|(_, place)| *place);
        add(&path("prefix"), entry.prefix.into(), addresses_place);
        if let Some((gateway, place)) = &entry.gateway {
            add(&path("gateway"), gateway.addr.to_string().into(), Some(*place));
        }
        add(&path("network"), entry.network.clone().into(), None);
        if pool.machines.is_empty() {
            add(&path("interface"), entry.interface.clone().into(), None);
        }
        if !entry.listed_zones.is_empty() {
            add(&path("zones"), entry.listed_zones.join(", ").into(), None);
        }
    }
    for (index, (range, place)) in pool.mac_ranges.iter().enumerate() {
        add(&format!("macRanges[{index}]"), range.to_string().into(), Some(*place));
    }
    if pool.is_made_by_sets() {
        // These machines are no members, so what their hosts say is a setting.
        for (index, machine) in pool.machines.iter().enumerate() {
            if machine.name_place.is_some() && machine.name_place != places.name_prefix {
                add(
                    &format!("hosts[{index}].name"),
                    machine.name.as_str().into(),
                    machine.name_place,
                );
            }
            if machine.is_pinned() {
                add(
                    &format!("hosts[{index}].failureDomain"),
                    machine.zone.name.as_str().into(),
                    machine.pin,
                );
            }
        }
    }
    if pool.machines.is_empty() {
        settings.add_patch(Reach::NewMachines, "patch".to_owned(), pool.machine_patch.as_ref());
    }
    for (index, server) in pool.nameservers.iter().enumerate() {
        let datum = Datum::Text(server.addr.to_string());
        settings.push(Field::Nameserver, Position::Index(index), datum, places.nameservers);
    }
    for number in &pool.retired {
        let position = Position::Key(number.to_string());
        settings.push(Field::Retired, position, Datum::Number(*number), None);
    }

    let mut spec = Spec::of_pool(plan, pool);
    if let Some(zone) = pool.zones.first()
        && let Some(domain) = failure_domains.get(zone.name.as_str())
    {
        spec = written_topology(zone, &in_zone(Spec::default(), domain), spec);
    }
    Member { settings: settings.0, ..Member::planned(subject(Class::Pool, &pool.name, pool), spec) }
}

/// A management cluster gets no MachineSets, so what no machine shows of them is a setting.
fn unwritten_sets(pool: &Pool) -> Settings {
    let mut settings = Settings::default();
    let mut add = |path: String, value: Value| settings.add(Reach::Install, path, value, None);
    let (listed, spread): (Vec<&MachineSet>, Vec<_>) =
        pool.machine_sets.iter().partition(|set| set.name_place.is_some());
    let most = spread.iter().filter_map(|set| set.max_replicas).reduce(u64::saturating_add);
    add("autoscaling.maxReplicas".to_owned(), most.into());
    add("deletePolicy".to_owned(), pool.delete_policy.map(|policy| policy.to_string()).into());
    for (index, claimed) in pool.address_pools.iter().enumerate() {
        let AddressPool { network, group, resource, name } = claimed;
        add(format!("addressesFromPools[{index}]"), format!("{resource}.{group}/{name}").into());
        add(format!("addressesFromPools[{index}].network"), network.clone().into());
    }
    for (index, set) in listed.iter().enumerate() {
        add(format!("machineSets[{index}].name"), set.name.as_str().into());
        add(format!("machineSets[{index}].zone"), set.zone.name.as_str().into());
        add(format!("machineSets[{index}].autoscaler"), set.autoscaler.clone().into());
        add(format!("machineSets[{index}].autoscaling.maxReplicas"), set.max_replicas.into());
    }
    for (index, set) in listed.iter().enumerate() {
        settings.add_patch(
            Reach::Install,
            format!("machineSets[{index}].patch"),
            set.patch.as_ref(),
        );
    }
    if pool.is_made_by_sets() {
        settings.add_patch(Reach::Install, "patch".to_owned(), pool.patch.as_ref());
    }
    settings
}
