//! Recognises our kinds of object among all else that a folder of manifests may hold.

use serde_json::Value;

use crate::input::objects::text_at;
use crate::options::{InfraId, Set};
use crate::plan::{Plan, WORKER};
use crate::render::{
    CLUSTER_API_GROUP, CLUSTER_API_NAMESPACE, CONTROL_PLANE_LABEL, PROVIDER_GROUP,
};

pub fn group(object: &Value) -> &str {
    text_at(object, "/apiVersion").split_once('/').map_or("", |(group, _)| group)
}

/// Whether the plan's sets are meant to hold objects like this one.
pub fn is_covered(object: &Value, plan: &Plan) -> bool {
    let name = text_at(object, "/metadata/name");
    let set = match (group(object), text_at(object, "/kind")) {
        (CLUSTER_API_GROUP, "Machine") | (PROVIDER_GROUP, "VSphereMachine") => {
            return is_machine_covered(object, plan);
        }
        ("", "Secret") if name.starts_with("vsphere-creds-") => Set::Credentials,
        ("", "Namespace") if name == CLUSTER_API_NAMESPACE => Set::Cluster,
        (CLUSTER_API_GROUP, "Cluster")
        | (PROVIDER_GROUP, "VSphereCluster" | "VSphereFailureDomain" | "VSphereDeploymentZone") => {
            Set::Cluster
        }
        ("machine.openshift.io", "Machine" | "MachineSet" | "ControlPlaneMachineSet")
        | ("ipam.cluster.x-k8s.io", "IPAddress" | "IPAddressClaim") => Set::MachineApi,
        _ => return false,
    };
    plan.sets.contains(&set)
}

fn is_machine_covered(object: &Value, plan: &Plan) -> bool {
    let labels = object.pointer("/metadata/labels");
    if labels.is_some_and(|labels| labels.get(CONTROL_PLANE_LABEL).is_some()) {
        return plan.sets.contains(&Set::Machines);
    }
    let pool = text_at(object, "/metadata/name").rsplit('-').nth(1);
    match plan.pools.iter().find(|it| it.name == WORKER && pool == Some(WORKER)) {
        Some(workers) => workers.cluster_api_set.is_some(),
        None => plan.sets.contains(&Set::Machines) || plan.sets.contains(&Set::Workers),
    }
}

/// The infra ID that these objects were made with.
pub fn infra_id_of(objects: &[Value]) -> Option<InfraId> {
    objects.iter().find_map(|object| {
        let name = text_at(object, "/metadata/name");
        let id = match (group(object), text_at(object, "/kind")) {
            (CLUSTER_API_GROUP, "Machine") => {
                text_at(object, "/spec/clusterName").rsplit_once('-')?.0
            }
            (CLUSTER_API_GROUP, "Cluster") => name.rsplit_once('-')?.0,
            (PROVIDER_GROUP, "VSphereMachine") => name.strip_suffix("-bootstrap")?,
            _ => text_at(object, "/metadata/labels/machine.openshift.io~1cluster-api-cluster"),
        };
        id.parse().ok()
    })
}
