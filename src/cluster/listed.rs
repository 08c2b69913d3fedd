//! The vCenters and failure domains as an Infrastructure lists them, or would for a plan.

use serde::Serialize;

use super::infrastructure::{self, Infrastructure};
use crate::model::{DEFAULT_PORT, DomainType, InventoryPath, ROOT_POOL};
use crate::plan::{Plan, Zone};

#[derive(Default)]
pub struct Listed {
    pub vcenters: Vec<VCenter>,
    pub domains: Vec<Domain>,
}

#[derive(Serialize)]
pub struct VCenter {
    pub server: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<u64>,
    pub datacenters: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Domain {
    pub name: String,
    pub region: String,
    pub zone: String,
    pub server: String,
    pub topology: Topology,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region_affinity: Option<Affinity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone_affinity: Option<Affinity>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Topology {
    pub datacenter: String,
    pub compute_cluster: String,
    pub datastore: String,
    pub networks: Vec<String>,
    pub resource_pool: String,
    /// The default folder is not listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub template: String,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affinity {
    r#type: DomainType,
    #[serde(skip_serializing_if = "Option::is_none")]
    host_group: Option<HostGroup>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct HostGroup {
    host_group: String,
    vm_group: String,
    vm_host_rule: String,
}

impl Listed {
    pub fn of_plan(plan: &Plan) -> Self {
        let vcenters = plan.vcenters.iter().map(|vcenter| VCenter {
            server: vcenter.server.clone(),
            port: vcenter.port,
            datacenters: vcenter.datacenters.iter().map(|(name, _)| name.clone()).collect(),
        });
        Self {
            vcenters: vcenters.collect(),
            domains: plan.zones.iter().map(|zone| Domain::of_zone(zone)).collect(),
        }
    }

    pub fn of_infrastructure(found: &Infrastructure) -> Self {
        let vcenters = found.vcenters().iter().map(|vcenter| VCenter {
            server: vcenter.server.clone(),
            port: vcenter.port,
            datacenters: vcenter.datacenters.iter().map(|name| name.to_string()).collect(),
        });
        let infra_id = found.infra_id().map(|id| id.to_string()).unwrap_or_default();
        let domains = found.failure_domains().iter().map(|domain| Domain::found(domain, &infra_id));
        Self { vcenters: vcenters.collect(), domains: domains.collect() }
    }
}

impl VCenter {
    pub fn port(&self) -> u64 {
        self.port.filter(|port| *port != 0).unwrap_or(DEFAULT_PORT)
    }

    /// Its datacenters that another entry for the same vCenter lacks.
    pub fn datacenters_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        let is_listed = |name: &str| {
            other.datacenters.iter().any(|own| own.trim_matches('/') == name.trim_matches('/'))
        };
        self.datacenters.iter().filter(move |name| !is_listed(name))
    }
}

/// The installer names a zone's VM group and its rule alike.
fn affinities(region: DomainType, host_group: &str, vm_group: &str) -> (Affinity, Affinity) {
    let host_group = HostGroup {
        host_group: host_group.to_owned(),
        vm_group: vm_group.to_owned(),
        vm_host_rule: vm_group.to_owned(),
    };
    (
        Affinity { r#type: region, host_group: None },
        Affinity { r#type: DomainType::HostGroup, host_group: Some(host_group) },
    )
}

impl Domain {
    pub fn of_zone(zone: &Zone) -> Self {
        let group = zone.host_group.as_ref();
        let (region_affinity, zone_affinity) =
            group.map(|group| affinities(group.region_type, &group.name, &group.vm_group)).unzip();
        let template = match zone.template_place {
            Some(_) => zone.template.clone(),
            None => zone.datacenter.path.join("vm").join(&zone.template).to_string(),
        };
        let topology = Topology {
            datacenter: zone.datacenter.typed.clone(),
            compute_cluster: zone.cluster.to_string(),
            datastore: zone.datastore.to_string(),
            networks: zone.networks.iter().map(|network| network.name.clone()).collect(),
            resource_pool: zone.resource_pool.to_string(),
            folder: (!zone.folder_is_default).then(|| zone.folder.typed.clone()),
            template,
        };
        Self {
            name: zone.name.clone(),
            region: zone.region.clone(),
            zone: zone.zone.clone(),
            server: zone.server.clone(),
            topology,
            region_affinity,
            zone_affinity,
        }
    }

    fn found(domain: &infrastructure::FailureDomain, infra_id: &str) -> Self {
        let (name, found) = (domain.name.to_string(), &domain.topology);
        let group =
            domain.zone_affinity.host_group.host_group.as_ref().zip(domain.region_affinity.r#type);
        let (region_affinity, zone_affinity) = group
            .map(|(group, region)| affinities(region, group, &format!("{infra_id}-{name}")))
            .unzip();
        let root_pool = || InventoryPath::new(&found.compute_cluster).join(ROOT_POOL).to_string();
        let topology = Topology {
            datacenter: found.datacenter.clone(),
            compute_cluster: found.compute_cluster.clone(),
            datastore: found.datastore.clone(),
            networks: found.networks.clone(),
            resource_pool: if found.resource_pool.is_empty() {
                root_pool()
            } else {
                found.resource_pool.clone()
            },
            folder: (!found.folder.is_empty()).then(|| found.folder.clone()),
            template: found.template.clone(),
        };
        Self {
            name,
            region: domain.region.to_string(),
            zone: domain.zone.to_string(),
            server: domain.server.clone(),
            topology,
            region_affinity,
            zone_affinity,
        }
    }
}
