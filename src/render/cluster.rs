//! The sets `cluster` and `credentials`: what the machines refer to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::object::{
    CLUSTER_API_GROUP, CLUSTER_API_NAMESPACE, Empty, Metadata, Object, PROVIDER_GROUP,
    ProviderReference,
};
use super::{CLUSTER_FOLDER, Pending};
use crate::options::{ApiVersion, Set};
use crate::plan::{DomainType, HostGroup, InventoryPath, Plan, Zone};

const API_PORT: u16 = 6443;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterSpec {
    cluster_network: ClusterNetwork,
    #[serde(skip_serializing_if = "Option::is_none")]
    control_plane_endpoint: Option<Endpoint<'static>>,
    infrastructure_ref: ProviderReference,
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
struct Secret {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'static>,
    data: Login,
}

#[derive(Serialize)]
struct Login {
    username: String,
    password: String,
}

fn file<'a, T: Serialize>(stem: &str, object: impl Fn() -> T + Send + Sync + 'a) -> Pending<'a> {
    Pending::new(Set::Cluster, CLUSTER_FOLDER, stem, object)
}

pub fn manifests(plan: &Plan) -> Vec<Pending<'_>> {
    let mut pending = vec![file("000_capi-namespace", || namespace(plan))];
    for (index, vcenter) in plan.vcenters.iter().enumerate() {
        pending.extend([
            file(&format!("01_capi-cluster-{index}"), move || cluster(plan, index)),
            file(&format!("01_vsphere-cluster-{index}"), move || {
                vsphere_cluster(plan, index, &vcenter.server)
            }),
        ]);
    }
    for zone in &plan.zones {
        if let Some(group) = &zone.host_group {
            pending.extend([
                file(&format!("01_vsphere-failuredomain-{}", zone.name), || {
                    failure_domain(plan, zone, group)
                }),
                file(&format!("01_vsphere-deploymentzone-{}", zone.name), || {
                    deployment_zone(plan, zone)
                }),
            ]);
        }
    }
    pending
}

pub fn credentials(plan: &Plan) -> impl Iterator<Item = Pending<'_>> {
    plan.vcenters.iter().enumerate().filter_map(move |(index, vcenter)| {
        let (user, password) = vcenter.login.as_ref()?;
        let secret = move || Secret {
            api_version: "v1",
            kind: "Secret",
            metadata: Metadata::new(plan, secret_name(index), Some(CLUSTER_API_NAMESPACE)),
            data: Login {
                username: STANDARD.encode(user.expose()),
                password: STANDARD.encode(password.expose()),
            },
        };
        Some(Pending::new(
            Set::Credentials,
            CLUSTER_FOLDER,
            &format!("01_{}", secret_name(index)),
            secret,
        ))
    })
}

fn secret_name(vcenter: usize) -> String {
    format!("vsphere-creds-{vcenter}")
}

fn namespace(plan: &Plan) -> impl Serialize + use<> {
    Object {
        api_version: "v1".to_owned(),
        kind: "Namespace",
        metadata: Metadata::new(plan, CLUSTER_API_NAMESPACE, None),
        spec: Empty {},
        status: Some(Empty {}),
    }
}

fn cluster(plan: &Plan, vcenter: usize) -> impl Serialize + use<> {
    let (name, namespace) = (plan.cluster_name(vcenter), Some(CLUSTER_API_NAMESPACE));
    let metadata = Metadata::new(plan, &name, namespace);
    let spec = ClusterSpec {
        cluster_network: ClusterNetwork { api_server_port: API_PORT },
        control_plane_endpoint: (plan.api_version == ApiVersion::V1Beta1).then(Endpoint::default),
        infrastructure_ref: ProviderReference::new(plan, "VSphereCluster", name, namespace),
    };
    Object::versioned(
        plan,
        (CLUSTER_API_GROUP, "Cluster"),
        metadata,
        spec,
        Some(ClusterStatus::default()),
    )
}

fn vsphere_cluster<'a>(plan: &'a Plan, vcenter: usize, server: &str) -> impl Serialize + use<'a> {
    let metadata = Metadata::new(plan, plan.cluster_name(vcenter), Some(CLUSTER_API_NAMESPACE));
    let spec = VSphereClusterSpec {
        server: format!("https://{server}"),
        control_plane_endpoint: Endpoint { host: &plan.api_host, port: API_PORT },
        identity_ref: Identity { kind: "Secret", name: secret_name(vcenter) },
    };
    Object::versioned(plan, (PROVIDER_GROUP, "VSphereCluster"), metadata, spec, Some(Empty {}))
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
            datacenter: &zone.datacenter,
            compute_cluster: &zone.cluster,
            datastore: &zone.datastore,
            networks: zone.networks.iter().map(|network| network.name.as_str()).collect(),
            hosts: Groups { host_group_name: &group.name, vm_group_name: &group.vm_group },
        },
    };
    let metadata = Metadata::new(plan, &zone.name, None);
    Object::versioned(plan, (PROVIDER_GROUP, "VSphereFailureDomain"), metadata, spec, None::<Empty>)
}

fn deployment_zone<'a>(plan: &Plan, zone: &'a Zone) -> impl Serialize + use<'a> {
    let spec = DeploymentZoneSpec {
        server: format!("https://{}", zone.server),
        failure_domain: &zone.name,
        control_plane: true,
        placement_constraint: Placement {
            resource_pool: &zone.resource_pool,
            folder: (!zone.folder_is_default).then_some(&zone.folder),
        },
    };
    let metadata = Metadata::new(plan, &zone.name, None);
    Object::versioned(
        plan,
        (PROVIDER_GROUP, "VSphereDeploymentZone"),
        metadata,
        spec,
        Some(Empty {}),
    )
}
