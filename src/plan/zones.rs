//! Resolves each failure domain to the paths that its machines are given.

use std::sync::Arc;

use super::inventory::{Finder, Miss};
use super::{DomainType, HostGroup, InventoryPath, Zone};
use crate::Release;
use crate::input::Input;
use crate::input::config::FailureDomain;
use crate::options::InfraId;
use crate::release::TemplateName;

pub fn resolve(
    input: &Input,
    infra_id: &InfraId,
    release: Release,
    misses: &mut Vec<Miss>,
) -> Vec<Arc<Zone>> {
    let domains = input.config.vsphere().failure_domains.iter();
    let zones = domains.filter_map(|domain| zone(domain, input, infra_id, release, misses));
    zones.map(Arc::new).collect()
}

fn zone(
    domain: &FailureDomain,
    input: &Input,
    infra_id: &InfraId,
    release: Release,
    misses: &mut Vec<Miss>,
) -> Option<Zone> {
    let topology = &domain.topology;
    let server = domain.server.text()?;
    let datacenter = topology.datacenter.text()?;
    let default_folder = InventoryPath::new(datacenter).join("vm").join(infra_id.as_str());

    // Each name is looked up before any failure ends the zone, so that all are reported.
    let mut finder = Finder::new(input.context.as_deref(), server, topology, misses);
    let cluster = finder.cluster();
    let datastore = finder.datastore();
    let folder = finder.folder(&default_folder);
    let cluster = cluster?;
    let resource_pool =
        topology.resource_pool.text().map_or_else(|| cluster.join("Resources"), InventoryPath::new);
    let networks = finder.networks(&cluster, &resource_pool);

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
    let mut vcenters = input.config.vsphere().vcenters.iter();
    Some(Zone {
        name: name.to_owned(),
        place: domain.name.place,
        region: region.to_owned(),
        zone: zone.to_owned(),
        vcenter: vcenters.position(|it| it.server.get().is_some_and(|it| it.0 == server))?,
        server: server.to_owned(),
        datacenter: datacenter.to_owned(),
        cluster,
        datastore: datastore?,
        folder_is_default: folder.is_none(),
        folder: folder.unwrap_or_else(|| default_folder.to_string()),
        resource_pool,
        template,
        template_place: topology.template.placed().map(|(_, place)| place),
        networks,
        tag_ids: topology.tag_ids.values().map(|tag| tag.0.clone()).collect(),
        host_group,
    })
}
