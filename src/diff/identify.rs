//! Recognises our kinds of object among all else that a folder of manifests may hold.

use std::collections::BTreeSet;

use super::Object;
use crate::input::objects;
use crate::model::{InfraId, Kind, Set, names};
use crate::plan::Plan;

/// Whether the plan's sets are meant to hold objects like this one, which was made with that ID.
pub fn is_covered(
    found: &Object,
    infra_id: &InfraId,
    plan: &Plan,
    included: &BTreeSet<Set>,
) -> bool {
    let object = &found.value;
    let name = objects::name_of(object);
    let sets: &[Set] = match objects::kind_of(object) {
        Some(kind) if found.is_gitops && kind.sets().contains(&Set::Gitops) => &[Set::Gitops],
        Some(Kind::Machine | Kind::MachineSet) => &[Set::MachineApi],
        Some(Kind::Kustomization) => &[],
        Some(Kind::Secret) if !names::is_credentials(name) => &[],
        Some(Kind::Namespace)
            if ![names::CLUSTER_API_NAMESPACE, plan.namespace()].contains(&name) =>
        {
            &[]
        }
        Some(kind @ (Kind::VSphereMachine | Kind::ClusterApiMachine)) => {
            let pool = names::pool_of(name, infra_id);
            match plan.compute.first().filter(|workers| pool == Some(&workers.name)) {
                _ if objects::label(object, names::CONTROL_PLANE_LABEL).is_some() => {
                    &[Set::Machines]
                }
                Some(workers) => workers.cluster_api_sets,
                None => kind.sets(),
            }
        }
        Some(kind) => kind.sets(),
        None => &[],
    };
    sets.iter().any(|set| included.contains(set))
}
