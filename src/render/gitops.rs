//! The set `gitops`: what Argo CD or `oc apply -k` may own in a running cluster.

use serde::Serialize;

use super::object::{Empty, Labels, Metadata, Object};
use super::provider_spec::ProviderSpec;
use super::{Pending, machine_api};
use crate::model::names::{MACHINE_API_NAMESPACE, SYNC_OPTIONS};
use crate::model::{Kind, Set, layout};
use crate::plan::{MachineSet, Plan, Pool};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AutoscalerSpec<'a> {
    min_replicas: u64,
    max_replicas: u64,
    scale_target_ref: Target<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Target<'a> {
    api_version: String,
    kind: &'static str,
    name: &'a str,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Kustomization {
    api_version: String,
    kind: &'static str,
    resources: Vec<String>,
}

pub fn manifests(plan: &Plan) -> Vec<Pending<'_>> {
    let mut pending = Vec::new();
    for pool in &plan.compute {
        for machine in pool
            .machines
            .iter()
            .filter(|machine| pool.has_named_machines() && plan.manages(&pool.name, &machine.name))
        {
            pending.push(Pending::new(Set::Gitops, Kind::Machine, &machine.name, || {
                let provider = ProviderSpec::with_inline_addresses(plan, pool, machine);
                guarded(machine_api::machine(plan, pool, machine, without_null(provider)))
            }));
        }
        for set in pool
            .machine_sets
            .iter()
            .filter(|set| !pool.is_static && plan.manages(&pool.name, &set.name))
        {
            pending.push(Pending::new(Set::Gitops, Kind::MachineSet, &set.name, || {
                machine_set(plan, pool, set)
            }));
            pending.extend(set.max_replicas.map(|most| {
                Pending::new(Set::Gitops, Kind::MachineAutoscaler, &set.name, move || {
                    autoscaler(plan, set, most)
                })
            }));
        }
    }

    let mut resources: Vec<String> =
        pending.iter().filter_map(|file| Some(file.path.rsplit_once('/')?.1.to_owned())).collect();
    resources.sort_unstable();
    let kind = Kind::Kustomization;
    let list = Kustomization {
        api_version: kind.api_version(plan.api_version),
        kind: kind.name(),
        resources,
    };
    pending.push(Pending::new(Set::Gitops, kind, layout::KUSTOMIZATION, move || list.clone()));
    pending
}

/// The server drops a `null`, so an object with one would differ at every sync.
fn without_null(mut provider: ProviderSpec<'_>) -> ProviderSpec<'_> {
    provider.metadata.creation_timestamp = None;
    provider
}

/// A lost file must not destroy VMs.
fn guarded<Spec, Status>(mut object: Object<'_, Spec, Status>) -> Object<'_, Spec, Status> {
    object.metadata.annotations = Labels::from([(SYNC_OPTIONS, "Prune=false,Delete=false")]);
    object.metadata.creation_timestamp = None;
    object.status = None;
    object
}

fn machine_set<'a>(
    plan: &'a Plan,
    pool: &'a Pool,
    set: &'a MachineSet,
) -> impl Serialize + use<'a> {
    let provider = without_null(ProviderSpec::for_machine_set(plan, pool, &set.zone));
    let mut object = guarded(machine_api::machine_set(plan, pool, set, provider));
    // Each sync would undo the autoscaler's work.
    object.spec.replicas.take_if(|_| set.max_replicas.is_some());
    object
}

fn autoscaler<'a>(plan: &Plan, set: &'a MachineSet, max_replicas: u64) -> impl Serialize + use<'a> {
    let metadata = Metadata {
        name: set.autoscaler_name().to_owned(),
        namespace: Some(MACHINE_API_NAMESPACE),
        ..Metadata::default()
    };
    let kind = Kind::MachineSet;
    let target = Target {
        api_version: kind.api_version(plan.api_version),
        kind: kind.name(),
        name: &set.name,
    };
    let spec =
        AutoscalerSpec { min_replicas: set.replicas, max_replicas, scale_target_ref: target };
    Object::new(plan, Kind::MachineAutoscaler, metadata, spec, None::<Empty>)
}
