//! Resolves each failure domain to the paths that its machines are given.

use std::collections::HashMap;
use std::sync::Arc;

use super::finder::Finder;
use super::inventory::Contents;
use super::{HostGroup, Inventory, Miss, Zone};
use crate::input::config::{FailureDomain, VSphere};
use crate::model::{DomainType, InfraId, InventoryPath, Release, TemplateName, TypedPath};

pub fn resolve(
    vsphere: &VSphere,
    inventory: Option<&Inventory>,
    infra_id: &InfraId,
    release: Release,
    misses: &mut Vec<Miss>,
) -> Vec<Arc<Zone>> {
    let servers = vsphere.vcenters.iter().enumerate().rev();
    let vcenters: HashMap<&str, usize> =
        servers.filter_map(|(index, it)| Some((it.server.text()?, index))).collect();
    let zones = vsphere.failure_domains.iter().filter_map(|domain| {
        let server = domain.server.text()?;
        let contents = inventory.and_then(|it| Some(&it.vcenters.get(server)?.0));
        zone(domain, vcenters.get(server).copied(), contents, infra_id, release, misses)
    });
    zones.map(Arc::new).collect()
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
        topology.resource_pool.text().map_or_else(|| cluster.join("Resources"), InventoryPath::new);
    let premises = [topology.compute_cluster.place, topology.resource_pool.place];
    let networks = finder.networks(&topology.networks, &cluster, &resource_pool, premises);

    let name = domain.name.text()?;
    let (region, zone) = (domain.region.text()?, domain.zone.text()?);
    let template = match (topology.template.text(), release.traits().template_name) {
        (Some(given), _) => InventoryPath::clean(given),
        (None, TemplateName::RegionAndZone) => format!("{infra_id}-rhcos-{region}-{zone}"),
        (None, TemplateName::FailureDomain) => format!("{infra_id}-rhcos-{name}"),
    };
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
        template_place: topology.template.placed().map(|(_, place)| place),
        networks,
        tag_ids: topology.tag_ids.values().map(|tag| tag.0.clone()).collect(),
        host_group,
    })
}
