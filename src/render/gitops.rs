//! The set `gitops`: what Argo CD or `oc apply -k` may own in a running cluster.

use serde::Serialize;
use serde_json::Value;

use super::object::{Empty, Metadata, Object, patched};
use super::provider_spec::ProviderSpec;
use super::{Pending, machine_api};
use crate::model::names::{MACHINE_API_NAMESPACE, SYNC_OPTIONS};
use crate::model::{Action, Kind, Patch, Set, layout, lock};
use crate::plan::{Machine, MachineSet, Plan, Pool};

/// With these sync options, a lost file makes Argo CD destroy no VM.
pub const SYNC_GUARDS: [(&str, &str); 2] = [("Prune", "false"), ("Delete", "false")];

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
            pending.push(Pending::of_json(Set::Gitops, Kind::Machine, &machine.name, || {
                self::machine(plan, pool, machine)
            }));
        }
        for set in pool
            .machine_sets
            .iter()
            .filter(|set| !pool.is_static && plan.manages(&pool.name, &set.name))
        {
            pending.push(Pending::of_json(Set::Gitops, Kind::MachineSet, &set.name, || {
                machine_set(plan, pool, set)
            }));
            pending.extend(set.max_replicas.map(|most| {
                Pending::of_json(Set::Gitops, Kind::MachineAutoscaler, &set.name, move || {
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

/// The patched object, with our sync options beside any of the user's own. Only a patch that
/// removes that very annotation takes them away.
fn guarded<Spec: Serialize, Status: Serialize>(
    mut object: Object<'_, Spec, Status>,
    patches: &[&Patch],
) -> Value {
    object.metadata.creation_timestamp = None;
    object.status = None;
    let mut json = patched(object, patches.iter().copied());

    let keys = ["metadata", "annotations", SYNC_OPTIONS];
    let last = patches.iter().rev().find_map(|patch| patch.get(&keys));
    let own = match last.map(|patch| &patch.action) {
        Some(Action::Remove) => return json,
        Some(Action::Replace(Value::String(own))) => own.as_str(),
        _ => "",
    };
    let mut options = Vec::from_iter((!own.is_empty()).then(|| own.to_owned()));
    for (name, value) in SYNC_GUARDS {
        if !own.split(',').any(|option| option.trim().split('=').next() == Some(name)) {
            options.push(format!("{name}={value}"));
        }
    }
    if let Some(metadata) = json.get_mut("metadata").and_then(Value::as_object_mut)
        && let Value::Object(annotations) =
            metadata.entry("annotations").or_insert_with(|| serde_json::json!({}))
    {
        annotations.insert(SYNC_OPTIONS.to_owned(), options.join(",").into());
    }
    json
}

pub fn machine(plan: &Plan, pool: &Pool, machine: &Machine) -> Value {
    let provider = ProviderSpec::with_inline_addresses(plan, pool, machine);
    let object = machine_api::machine(plan, pool, machine, without_null(provider));
    guarded(object, &pool.patches_of_machine(machine))
}

pub fn machine_set(plan: &Plan, pool: &Pool, set: &MachineSet) -> Value {
    let provider = without_null(ProviderSpec::for_machine_set(plan, pool, &set.zone));
    let mut object = machine_api::machine_set(plan, pool, set, provider);
    if set.max_replicas.is_some() {
        // Each sync would undo the autoscaler's work.
        object.spec.replicas = None;
    }
    guarded(object, &pool.patches_of_set(set))
}

pub fn autoscaler(plan: &Plan, set: &MachineSet, max_replicas: u64) -> Value {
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
    patched(Object::new(plan, Kind::MachineAutoscaler, metadata, spec, None::<Empty>), [])
}

/// A digest of the control plane's objects, which this set leaves out. It is `None` unless the set
/// is included and the Machine API makes the masters.
pub fn control_plane_digest(plan: &Plan) -> Option<String> {
    let pool = &plan.control_plane;
    if !plan.sets.contains(&Set::Gitops) || pool.is_made_by_user() {
        return None;
    }
    let mut objects =
        Vec::from_iter(pool.machines.iter().map(|master| machine(plan, pool, master)));
    if let (true, Some(last)) = (plan.control_plane_set.is_present(), pool.machines.last()) {
        let provider = without_null(ProviderSpec::for_control_plane_set(plan, pool, last));
        let set = machine_api::control_plane_set(plan, pool, provider);
        objects.push(guarded(set, pool.patch.as_ref().as_slice()));
    }
    lock::digest(Set::Gitops, Value::from(objects).to_string().as_bytes())
}
