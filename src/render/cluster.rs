//! The sets `cluster` and `credentials`: what the machines refer to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::Pending;
use super::object::{Empty, Metadata, Object, ProviderReference};
use crate::model::{ApiVersion, DomainType, InventoryPath, Kind, Release, Set, names};
use crate::plan::{HostGroup, Plan, Zone};

const API_PORT: u16 = 6443;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterSpec<'a> {
    cluster_network: ClusterNetwork,
    #[serde(skip_serializing_if = "Option::is_none")]
    control_plane_endpoint: Option<Endpoint<'static>>,
    infrastructure_ref: ProviderReference<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterNetwork {
    api_server_port: u16,
}

#[derive(Default, Serialize)]
struct Endpoint<'a> {
    host: &'a str,
    port: u16,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterStatus {
    control_plane_ready: bool,
    infrastructure_ready: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VSphereClusterSpec<'a> {
    server: String,
    control_plane_endpoint: Endpoint<'a>,
    identity_ref: Identity,
}

#[derive(Serialize)]
struct Identity {
    kind: &'static str,
    name: String,
}

#[derive(Serialize)]
struct FailureDomainSpec<'a> {
    region: Tag<'a>,
    zone: Tag<'a>,
    topology: Topology<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tag<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: DomainType,
    tag_category: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Topology<'a> {
    datacenter: &'a str,
    compute_cluster: &'a InventoryPath,
    datastore: &'a InventoryPath,
    networks: Vec<&'a str>,
    hosts: Groups<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Groups<'a> {
    host_group_name: &'a str,
    vm_group_name: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DeploymentZoneSpec<'a> {
    server: String,
    failure_domain: &'a str,
    control_plane: bool,
    placement_constraint: Placement<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Placement<'a> {
    resource_pool: &'a InventoryPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Secret<'a> {
    api_version: String,
    kind: &'static str,
    metadata: Metadata<'a>,
    data: Login,
}

#[derive(Serialize)]
struct Login {
    username: String,
    password: String,
}

pub fn manifests(plan: &Plan) -> Vec<Pending<'_>> {
    let set = Set::Cluster;
    let mut pending = vec![Pending::new(set, Kind::Namespace, "namespace", || namespace(plan))];
    for (index, vcenter) in plan.vcenters.iter().enumerate() {
        pending.extend([
            Pending::new(set, Kind::Cluster, index, move || cluster(plan, index)),
            Pending::new(set, Kind::VSphereCluster, index, move || {
                vsphere_cluster(plan, index, &vcenter.server)
            }),
        ]);
    }
    for zone in &plan.zones {
        if let Some(group) = &zone.host_group {
            pending.extend([
                Pending::new(set, Kind::VSphereFailureDomain, &zone.name, || {
                    failure_domain(plan, zone, group)
                }),
                Pending::new(set, Kind::VSphereDeploymentZone, &zone.name, || {
                    deployment_zone(plan, zone)
                }),
            ]);
        }
    }
    pending
}

pub fn credentials(plan: &Plan, release: Release) -> impl Iterator<Item = Pending<'_>> {
    plan.vcenters.iter().enumerate().filter_map(move |(index, vcenter)| {
        let (user, password) = vcenter.login.as_ref()?;
        let secret = move || Secret {
            api_version: Kind::Secret.api_version(plan.api_version),
            kind: Kind::Secret.name(),
            metadata: Metadata::in_release(
                release,
                names::credentials(index),
                Some(plan.namespace()),
            ),
            data: Login {
                username: STANDARD.encode(user.expose()),
                password: STANDARD.encode(password.expose()),
            },
        };
        Some(Pending::new(Set::Credentials, Kind::Secret, names::credentials(index), secret))
    })
}

fn namespace(plan: &Plan) -> impl Serialize + use<> {
    let metadata = Metadata::new(plan, plan.namespace(), None);
    Object::new(plan, Kind::Namespace, metadata, Empty {}, Some(Empty {}))
}

fn cluster(plan: &Plan, vcenter: usize) -> impl Serialize + use<'_> {
    let (name, namespace) = (names::cluster(&plan.infra_id, vcenter), Some(plan.namespace()));
    let metadata = Metadata::new(plan, &name, namespace);
    let spec = ClusterSpec {
        cluster_network: ClusterNetwork { api_server_port: API_PORT },
        control_plane_endpoint: (plan.api_version == ApiVersion::V1Beta1).then(Endpoint::default),
        infrastructure_ref: ProviderReference::new(plan, Kind::VSphereCluster, name, namespace),
    };
    Object::new(plan, Kind::Cluster, metadata, spec, Some(ClusterStatus::default()))
}

fn vsphere_cluster<'a>(plan: &'a Plan, vcenter: usize, server: &str) -> impl Serialize + use<'a> {
    let metadata =
        Metadata::new(plan, names::cluster(&plan.infra_id, vcenter), Some(plan.namespace()));
    let spec = VSphereClusterSpec {
        server: format!("https://{server}"),
        control_plane_endpoint: Endpoint { host: &plan.api_host, port: API_PORT },
        identity_ref: Identity { kind: Kind::Secret.name(), name: names::credentials(vcenter) },
    };
    Object::new(plan, Kind::VSphereCluster, metadata, spec, Some(Empty {}))
}

fn failure_domain<'a>(
    plan: &Plan,
    zone: &'a Zone,
    group: &'a HostGroup,
) -> impl Serialize + use<'a> {
    let spec = FailureDomainSpec {
        region: Tag {
            name: &zone.region,
            kind: group.region_type,
            tag_category: "openshift-region",
        },
        zone: Tag { name: &zone.zone, kind: DomainType::HostGroup, tag_category: "openshift-zone" },
        topology: Topology {
            datacenter: &zone.datacenter.typed,
            compute_cluster: &zone.cluster,
            datastore: &zone.datastore,
            networks: zone.networks.iter().map(|network| network.name.as_str()).collect(),
            hosts: Groups { host_group_name: &group.name, vm_group_name: &group.vm_group },
        },
    };
    let metadata = Metadata::new(plan, &zone.name, None);
    Object::new(plan, Kind::VSphereFailureDomain, metadata, spec, None::<Empty>)
}

fn deployment_zone<'a>(plan: &Plan, zone: &'a Zone) -> impl Serialize + use<'a> {
    let spec = DeploymentZoneSpec {
        server: format!("https://{}", zone.server),
        failure_domain: &zone.name,
        control_plane: true,
        placement_constraint: Placement {
            resource_pool: &zone.resource_pool,
            folder: (!zone.folder_is_default).then_some(&zone.folder.typed),
        },
    };
    let metadata = Metadata::new(plan, &zone.name, None);
    Object::new(plan, Kind::VSphereDeploymentZone, metadata, spec, Some(Empty {}))
}
