//! The Machines, MachineSets and ControlPlaneMachineSet that the installed cluster manages.

use serde::Serialize;
use serde_json::Value;

use super::Pending;
use super::object::{Empty, Metadata, Named, Object, patched};
use super::provider_spec::ProviderSpec;
use crate::model::names::{CONTROL_PLANE_SET, CONTROL_PLANE_TEMPLATE, MACHINE_API_NAMESPACE};
use crate::model::{DeletePolicy, Kind, Patch, Role, Set};
use crate::plan::labels::{
    Labels, borrowed, cluster_labels, in_set, machine_labels, role_labels, with_os_stream,
};
use crate::plan::{Machine, MachineSet, NodeSettings, Plan, Pool, Taint};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineSpec<'a> {
    lifecycle_hooks: Empty,
    /// This metadata goes to the node.
    metadata: Metadata<'a>,
    provider_spec: Embedded<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    taints: &'a [Taint],
}

#[derive(Serialize)]
struct Embedded<'a> {
    value: ProviderSpec<'a>,
}

#[derive(Serialize)]
struct Template<'a> {
    metadata: Metadata<'a>,
    spec: MachineSpec<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Selector<'a> {
    match_labels: Labels<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MachineSetSpec<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    delete_policy: Option<DeletePolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<u64>,
    selector: Selector<'a>,
    template: Template<'a>,
}

#[derive(Serialize)]
pub struct MachineSetStatus {
    replicas: usize,
}

#[derive(Serialize)]
pub struct ControlPlaneSetSpec<'a> {
    replicas: usize,
    state: &'static str,
    strategy: Strategy,
    selector: Selector<'a>,
    template: ControlPlaneTemplate<'a>,
}

#[derive(Serialize)]
struct Strategy {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    name: Option<&'static str>,
}

#[derive(Serialize)]
struct ControlPlaneTemplate<'a> {
    #[serde(rename = "machineType")]
    machine_type: &'static str,
    machines_v1beta1_machine_openshift_io: ZonedTemplate<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ZonedTemplate<'a> {
    failure_domains: FailureDomains,
    #[serde(flatten)]
    template: Template<'a>,
}

#[derive(Serialize)]
struct FailureDomains {
    platform: &'static str,
    vsphere: Vec<Named>,
}

pub fn manifests(plan: &Plan) -> Vec<Pending<'_>> {
    let set = Set::MachineApi;
    let mut pending = Vec::new();
    for pool in plan.pools() {
        let is_control_plane = pool.role == Role::ControlPlane;
        let by_machines = is_control_plane || plan.release.traits().pads_workers_by_machines;
        let count = if by_machines { pool.machines.len() } else { pool.machine_sets.len() };
        let subject = |noun: &str, index: u64, count: usize| {
            format!("{}-{noun}-{index:0width$}", pool.name, width = count.to_string().len())
        };
        if pool.has_named_machines() {
            pending.extend(pool.machines.iter().map(|planned| {
                let subject = subject("machines", planned.number, count);
                Pending::of_json(set, Kind::Machine, subject, || {
                    machine_with_claims(plan, pool, planned)
                })
            }));
        }
        pending.extend((0..).zip(&pool.machine_sets).map(|(index, planned)| {
            let subject = subject("machineset", index, pool.machine_sets.len());
            Pending::of_json(set, Kind::MachineSet, subject, || {
                machine_set_json(plan, pool, planned, &pool.patches_of_set(planned))
            })
        }));
    }
    if plan.control_plane_set.is_present() {
        let (kind, subject) = (Kind::ControlPlaneMachineSet, "master-control-plane-machine-set");
        pending.push(Pending::of_json(set, kind, subject, || {
            control_plane_set_json(plan, plan.control_plane.patch.as_ref().as_slice())
        }));
    }
    pending
}

/// A Machine as the installer writes it, which claims its addresses.
pub fn machine_with_claims(plan: &Plan, pool: &Pool, planned: &Machine) -> Value {
    let provider = ProviderSpec::for_machine(plan, pool, planned);
    patched(machine(plan, pool, planned, provider), pool.patches_of_machine(planned))
}

/// A Machine with its addresses inline, and with these patches.
pub fn machine_json(plan: &Plan, pool: &Pool, planned: &Machine, patches: &[&Patch]) -> Value {
    let provider = ProviderSpec::with_inline_addresses(plan, pool, planned);
    patched(machine(plan, pool, planned, provider), patches.iter().copied())
}

pub fn machine_set_json(plan: &Plan, pool: &Pool, set: &MachineSet, patches: &[&Patch]) -> Value {
    let provider = ProviderSpec::for_machine_set(plan, pool, &set.zone);
    patched(machine_set(plan, pool, set, provider), patches.iter().copied())
}

/// It is null for a control plane without machines.
pub fn control_plane_set_json(plan: &Plan, patches: &[&Patch]) -> Value {
    let pool = &plan.control_plane;
    let Some(last) = pool.machines.last() else { return Value::Null };
    let provider = ProviderSpec::for_control_plane_set(plan, pool, last);
    patched(control_plane_set(plan, pool, provider), patches.iter().copied())
}

fn machine_spec<'a>(pool: &'a Pool, value: ProviderSpec<'a>) -> MachineSpec<'a> {
    // Every field is named, so that a new one does not compile until it is written.
    let NodeSettings { labels, taints, machine_labels: _ } = &pool.node;
    MachineSpec {
        lifecycle_hooks: Empty {},
        metadata: Metadata::default().labelled(borrowed(labels)),
        provider_spec: Embedded { value },
        taints,
    }
}

fn metadata<'a>(plan: &Plan, name: &str, labels: Labels<'a>) -> Metadata<'a> {
    Metadata::new(plan, name, Some(MACHINE_API_NAMESPACE)).labelled(with_os_stream(plan, labels))
}

pub fn machine<'a>(
    plan: &'a Plan,
    pool: &'a Pool,
    machine: &'a Machine,
    provider: ProviderSpec<'a>,
) -> Object<'a, MachineSpec<'a>, Empty> {
    let metadata = metadata(plan, &machine.name, machine_labels(plan, pool));
    let spec = machine_spec(pool, provider);
    Object::new(plan, Kind::Machine, metadata, spec, Some(Empty {}))
}

pub fn machine_set<'a>(
    plan: &'a Plan,
    pool: &'a Pool,
    set: &'a MachineSet,
    provider: ProviderSpec<'a>,
) -> Object<'a, MachineSetSpec<'a>, MachineSetStatus> {
    let spec = MachineSetSpec {
        delete_policy: pool.delete_policy,
        replicas: Some(set.replicas),
        selector: Selector { match_labels: in_set(set, cluster_labels(plan)) },
        template: Template {
            metadata: Metadata::default().labelled(in_set(set, machine_labels(plan, pool))),
            spec: machine_spec(pool, provider),
        },
    };
    let metadata = metadata(plan, &set.name, cluster_labels(plan));
    Object::new(plan, Kind::MachineSet, metadata, spec, Some(MachineSetStatus { replicas: 0 }))
}

pub fn control_plane_set<'a>(
    plan: &'a Plan,
    pool: &'a Pool,
    provider: ProviderSpec<'a>,
) -> Object<'a, ControlPlaneSetSpec<'a>, Empty> {
    let zones = pool.occupied_zones().into_iter().map(|name| Named { name: name.to_owned() });
    let zoned = ZonedTemplate {
        failure_domains: FailureDomains { platform: "VSphere", vsphere: zones.collect() },
        template: Template {
            metadata: Metadata::default().labelled(machine_labels(plan, pool)),
            spec: machine_spec(pool, provider),
        },
    };
    let spec = ControlPlaneSetSpec {
        replicas: pool.machines.len(),
        state: plan.control_plane_set.state(),
        strategy: Strategy { name: plan.control_plane_set.strategy() },
        selector: Selector { match_labels: role_labels(plan, pool) },
        template: ControlPlaneTemplate {
            machine_type: CONTROL_PLANE_TEMPLATE,
            machines_v1beta1_machine_openshift_io: zoned,
        },
    };
    let metadata = metadata(plan, CONTROL_PLANE_SET, cluster_labels(plan));
    Object::new(plan, Kind::ControlPlaneMachineSet, metadata, spec, Some(Empty {}))
}
