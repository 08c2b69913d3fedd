//! Reads a running cluster's Infrastructure object.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::settings::{API_VIPS, INFRA_ID, INGRESS_VIPS, Settings};
use super::{Member, Reach, Stated};
use crate::input::saved::Text;
use crate::model::{self, DomainType, InfraId};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Infrastructure {
    spec: InfrastructureSpec,
    status: InfrastructureStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InfrastructureSpec {
    platform_spec: Platform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InfrastructureStatus {
    infrastructure_name: Text,
    #[serde(rename = "apiServerURL")]
    api_server_url: String,
    platform: String,
    platform_status: Platform,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    r#type: String,
    vsphere: VSphere,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VSphere {
    vcenters: Vec<VCenter>,
    failure_domains: Vec<FailureDomain>,
    #[serde(rename = "apiServerInternalIPs")]
    api_vips: Vec<String>,
    #[serde(rename = "apiServerInternalIP")]
    api_vip: String,
    #[serde(rename = "ingressIPs")]
    ingress_vips: Vec<String>,
    #[serde(rename = "ingressIP")]
    ingress_vip: String,
    load_balancer: Option<Typed>,
    machine_networks: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VCenter {
    pub server: String,
    pub port: Option<u64>,
    pub datacenters: Vec<Text>,
}

/// A mapping whose one key of interest is `type`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Typed {
    pub r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FailureDomain {
    pub name: Text,
    pub region: Text,
    pub zone: Text,
    pub server: String,
    pub topology: Topology,
    pub region_affinity: RegionAffinity,
    pub zone_affinity: ZoneAffinity,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Topology {
    pub datacenter: String,
    pub compute_cluster: String,
    pub datastore: String,
    pub networks: Vec<String>,
    pub resource_pool: String,
    pub folder: String,
    pub template: String,
}

#[derive(Default, Deserialize)]
pub struct RegionAffinity {
    pub r#type: Option<DomainType>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ZoneAffinity {
    pub host_group: HostGroupAffinity,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HostGroupAffinity {
    pub host_group: Option<String>,
}

/// An older release has a single address in the place of the list.
fn vips(listed: &[String], single: &String) -> Vec<IpAddr> {
    let all = if listed.is_empty() { std::slice::from_ref(single) } else { listed };
    all.iter().filter_map(|vip| vip.parse().ok()).collect()
}

impl Infrastructure {
    pub fn infra_id(&self) -> Option<InfraId> {
        self.status.infrastructure_name.parse().ok()
    }

    /// The cluster's name and base domain, as in `demo.example.com`.
    pub fn domain(&self) -> Option<&str> {
        let host = model::host_in(&self.status.api_server_url);
        Some(host.strip_prefix("api.")?.trim_end_matches('.'))
    }

    pub fn is_of_another_platform(&self) -> bool {
        let Self { spec, status } = self;
        let names = [&status.platform_status.r#type, &status.platform, &spec.platform_spec.r#type];
        names.iter().any(|name| !name.is_empty() && *name != "VSphere")
    }

    pub fn vcenters(&self) -> &[VCenter] {
        &self.spec.platform_spec.vsphere.vcenters
    }

    pub fn failure_domains(&self) -> &[FailureDomain] {
        &self.spec.platform_spec.vsphere.failure_domains
    }

    /// The spec's are the newer, while the operator has yet to take them over.
    pub fn machine_networks(&self) -> Vec<IpNet> {
        let wanted = &self.spec.platform_spec.vsphere.machine_networks;
        let taken = &self.status.platform_status.vsphere.machine_networks;
        let listed = if wanted.is_empty() { taken } else { wanted };
        listed.iter().filter_map(|network| network.parse().ok()).collect()
    }

    pub fn api_vips(&self) -> Vec<IpAddr> {
        let vsphere = &self.status.platform_status.vsphere;
        vips(&vsphere.api_vips, &vsphere.api_vip)
    }

    pub fn ingress_vips(&self) -> Vec<IpAddr> {
        let vsphere = &self.status.platform_status.vsphere;
        vips(&vsphere.ingress_vips, &vsphere.ingress_vip)
    }

    pub fn load_balancer(&self) -> Option<&Typed> {
        self.status.platform_status.vsphere.load_balancer.as_ref()
    }

    /// The settings of the cluster as a whole, as far as this object and the infra ID tell them.
    pub(super) fn settings(&self, infra_id: Option<InfraId>) -> Member {
        let mut settings = Settings::default();
        settings.add(Reach::Identity, INFRA_ID, infra_id.as_ref().map(InfraId::as_str), None);
        for (path, vips) in [(API_VIPS, self.api_vips()), (INGRESS_VIPS, self.ingress_vips())] {
            settings.add_list(path, vips.iter().map(|vip| (vip.to_string(), None)));
        }
        settings.of_cluster(
            self.domain().map_or(Stated::Unknown, |domain| Stated::Given(domain.to_owned(), None)),
        )
    }
}
