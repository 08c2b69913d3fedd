//! Resolves each failure domain to the paths that its machines are given.

use std::collections::HashMap;
use std::sync::Arc;

use super::finder::Finder;
use super::inventory::Contents;
use super::{HostGroup, Inventory, Miss, Verbatim, Zone, ZonePlaces};
use crate::input::config::{FailureDomain, Topology, VSphere};
use crate::input::{Field, pool};
use crate::model::{
    DomainType, InfraId, InventoryPath, ROOT_POOL, Release, TypedPath, split_at_root_pool,
};

pub struct Resolver<'a> {
    /// The failure domains, in the config's order.
    pub zones: Vec<Arc<Zone>>,
    pub misses: Vec<Miss>,
    by_name: HashMap<&'a str, (Arc<Zone>, &'a FailureDomain, Option<&'a Contents>)>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        vsphere: &'a VSphere,
        inventory: Option<&'a Inventory>,
        infra_id: &InfraId,
        release: Release,
    ) -> Self {
        let servers = vsphere.vcenters.iter().enumerate().rev();
        let vcenters: HashMap<&str, usize> =
            servers.filter_map(|(index, vcenter)| Some((vcenter.server.text()?, index))).collect();

        let mut all = Self { zones: Vec::new(), misses: Vec::new(), by_name: HashMap::new() };
        for domain in vsphere.failure_domains.iter() {
            let Some(server) = domain.server.text() else { continue };
            let contents = inventory.and_then(|inventory| Some(&inventory.vcenters.get(server)?.0));
            let vcenter = vcenters.get(server).copied();
            let found = zone(domain, vcenter, contents, infra_id, release, &mut all.misses);
            if let Some((zone, name)) = found.map(Arc::new).zip(domain.name.text()) {
                all.zones.push(Arc::clone(&zone));
                all.by_name.entry(name).or_insert((zone, domain, contents));
            }
        }
        all
    }

    /// The zone with these topologies over its own, the last on top. What does not resolve stays as
    /// it was.
    pub fn zone(&mut self, name: &str, topologies: &[&pool::Topology]) -> Option<Arc<Zone>> {
        let (base, domain, contents) = self.by_name.get(name)?;
        if topologies.is_empty() {
            return Some(Arc::clone(base));
        }
        let (mut zone, mut merged) = (Zone::clone(base), domain.topology.inner.clone());
        let mut finder = Finder {
            contents: *contents,
            datacenter: &base.datacenter.path,
            datacenter_place: domain.topology.datacenter.place,
            misses: &mut self.misses,
        };
        for own in topologies {
            merged = own.over(&merged);
            zone = with_topology(zone, own, &base.folder.path, &merged, &mut finder);
        }
        zone.places = places(domain, &merged);
        Some(Arc::new(zone))
    }
}

/// `merged` is the failure domain's topology with `own` over it.
fn with_topology(
    mut zone: Zone,
    own: &pool::Topology,
    default_folder: &InventoryPath,
    merged: &Topology,
    finder: &mut Finder<'_>,
) -> Zone {
    let verbatim =
        |field: &Field<String>| if own.is_verbatim() { field.get().cloned() } else { None };
    if let Some(datastore) = finder.datastore(&own.datastore) {
        (zone.datastore, zone.verbatim.datastore) = (datastore, verbatim(&own.datastore));
    }
    if let Some(folder) = finder.folder(&own.folder, default_folder) {
        (zone.folder, zone.folder_is_default) = (folder, false);
        zone.verbatim.folder = verbatim(&own.folder);
    }
    if let Some(typed) = own.resource_pool.text() {
        if typed.starts_with('/') {
            zone.resource_pool = InventoryPath::new(typed);
        } else if own.is_verbatim() {
            let below_root = split_at_root_pool(typed).map_or(typed, |(_, below)| below);
            zone.resource_pool = zone.cluster.join(ROOT_POOL).join(below_root);
        }
        zone.verbatim.resource_pool = verbatim(&own.resource_pool);
    }
    if !own.networks.is_empty() {
        let premises = [merged.compute_cluster.place, own.resource_pool.place];
        zone.networks =
            finder.networks(&own.networks, &zone.cluster, &zone.resource_pool, premises);
    }
    if let Some((template, place)) = own.template.placed() {
        zone.template = verbatim(&own.template).unwrap_or_else(|| InventoryPath::clean(template));
        (zone.template_place, zone.has_pool_template) = (Some(place), true);
    }
    if !own.tag_ids.is_empty() {
        zone.tag_ids = own.tag_ids.values().map(|tag| tag.0.clone()).collect();
    }
    zone
}

fn places(domain: &FailureDomain, topology: &Topology) -> ZonePlaces {
    ZonePlaces {
        region: domain.region.given_place(),
        zone: domain.zone.given_place(),
        host_group: domain.topology.host_group.given_place(),
        server: domain.server.given_place(),
        datacenter: topology.datacenter.given_place(),
        cluster: topology.compute_cluster.given_place(),
        datastore: topology.datastore.given_place(),
        folder: topology.folder.given_place(),
        resource_pool: topology.resource_pool.given_place(),
        networks: topology.networks.given_place(),
        tag_ids: topology.tag_ids.given_place(),
    }
}

fn zone(
    domain: &FailureDomain,
    vcenter: Option<usize>,
    contents: Option<&Contents>,
    infra_id: &InfraId,
    release: Release,
    misses: &mut Vec<Miss>,
) -> Option<Zone> {
    let topology = &domain.topology;
    let datacenter = TypedPath::new(topology.datacenter.text()?);
    let default_folder = datacenter.path.join("vm").join(infra_id.as_str());

    // Each name is looked up before any failure ends the zone, so that all are reported.
    let datacenter_place = topology.datacenter.place;
    let mut finder = Finder { contents, datacenter: &datacenter.path, datacenter_place, misses };
    let cluster = finder.cluster(&topology.compute_cluster);
    let datastore = finder.datastore(&topology.datastore);
    let folder = finder.folder(&topology.folder, &default_folder);
    let cluster = cluster?;
    let resource_pool =
        topology.resource_pool.text().map_or_else(|| cluster.join(ROOT_POOL), InventoryPath::new);
    let premises = [topology.compute_cluster.place, topology.resource_pool.place];
    let networks = finder.networks(&topology.networks, &cluster, &resource_pool, premises);

    let name = domain.name.text()?;
    let (region, zone) = (domain.region.text()?, domain.zone.text()?);
    let default = || release.traits().template_name.of(infra_id, name, [region, zone]);
    let template = topology.template.text().map_or_else(default, InventoryPath::clean);
    let host_group = match domain.zone_type.get() {
        Some(DomainType::HostGroup) => Some(HostGroup {
            name: topology.host_group.get()?.clone(),
            vm_group: format!("{infra_id}-{name}"),
            region_type: *domain.region_type.get()?,
        }),
        _ => None,
    };
    Some(Zone {
        name: name.to_owned(),
        place: domain.name.place,
        region: region.to_owned(),
        zone: zone.to_owned(),
        vcenter: vcenter?,
        server: domain.server.text()?.to_owned(),
        datacenter,
        cluster,
        datastore: datastore?,
        folder_is_default: folder.is_none(),
        folder: folder.unwrap_or_else(|| default_folder.into()),
        resource_pool,
        template,
        has_pool_template: false,
        template_place: topology.template.placed().map(|(_, place)| place),
        networks,
        tag_ids: topology.tag_ids.values().map(|tag| tag.0.clone()).collect(),
        host_group,
        places: places(domain, topology),
        verbatim: Verbatim::default(),
    })
}
