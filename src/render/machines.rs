//! The sets `machines` and `workers`: a VSphereMachine and a Cluster API Machine for each VM.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Pending;
use super::object::{Metadata, Object, ProviderReference};
use super::provider_spec::Hardware;
use crate::model::names::{self, CONTROL_PLANE_LABEL};
use crate::model::{ApiVersion, Kind, Mac, Role, Set};
use crate::plan::labels::{Labels, with_os_stream};
use crate::plan::{Machine, Plan, Pool, vmx};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct VSphereMachineSpec<'a> {
    clone_mode: &'static str,
    #[serde(rename = "customVMXKeys", skip_serializing_if = "BTreeMap::is_empty")]
    custom_vmx_keys: vmx::Settings<'a>,
    server: &'a str,
    datacenter: &'a str,
    datastore: &'a str,
    folder: &'a str,
    resource_pool: &'a str,
    template: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_domain: Option<&'a str>,
    #[serde(rename = "tagIDs", skip_serializing_if = "<[_]>::is_empty")]
    tag_ids: &'a [String],
    network: Network<'a>,
    #[serde(flatten)]
    hardware: Hardware<'a>,
}

#[derive(Serialize)]
struct Network<'a> {
    devices: Vec<Device<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Device<'a> {
    network_name: &'a str,
    /// The installer sets this even for a static address, which the kargs give.
    dhcp4: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mac_addr: Option<Mac>,
}

#[derive(Serialize)]
struct VSphereMachineStatus {
    ready: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MachineSpec<'a> {
    cluster_name: String,
    bootstrap: Bootstrap,
    infrastructure_ref: ProviderReference<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_domain: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Bootstrap {
    data_secret_name: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct MachineStatus {
    bootstrap_ready: bool,
    infrastructure_ready: bool,
}

pub fn manifests<'a>(plan: &'a Plan, sets: &BTreeSet<Set>) -> Vec<Pending<'a>> {
    let pairs = plan.machines().filter_map(|(pool, machine)| {
        let (set, name) = (pool.cluster_api_set(sets)?, &machine.name);
        Some([
            Pending::new(set, Kind::VSphereMachine, name, move || {
                vsphere_machine(plan, pool, machine)
            }),
            Pending::new(set, Kind::ClusterApiMachine, name, move || {
                cluster_api_machine(plan, pool, machine)
            }),
        ])
    });
    pairs.flatten().collect()
}

fn metadata<'a>(plan: &'a Plan, pool: &Pool, machine: &Machine) -> Metadata<'a> {
    // The installer adds bootstrap's namespace when it applies the file; nothing else would.
    let is_bare = pool.role == Role::Bootstrap
        && plan.api_version == ApiVersion::V1Beta1
        && plan.namespace.is_none();
    let label = (pool.role != Role::Compute).then_some((CONTROL_PLANE_LABEL, ""));
    Metadata::new(plan, &machine.name, (!is_bare).then_some(plan.namespace()))
        .labelled(with_os_stream(plan, Labels::from_iter(label)))
}

/// The zone's name, if it is a host group and the object is one that names it.
fn failure_domain(machine: &Machine, is_named_here: bool) -> Option<&str> {
    (is_named_here && machine.zone.host_group.is_some()).then_some(&machine.zone.name)
}

fn vsphere_machine<'a>(
    plan: &'a Plan,
    pool: &'a Pool,
    machine: &'a Machine,
) -> impl Serialize + use<'a> {
    let zone = &machine.zone;
    let devices = machine.nics().filter_map(|nic| {
        Some(Device { network_name: &nic.network?.path, dhcp4: true, mac_addr: nic.mac })
    });
    let spec = VSphereMachineSpec {
        clone_mode: names::FULL_CLONE,
        custom_vmx_keys: vmx::settings(plan, pool, machine, vmx::Maker::ClusterApi),
        server: &zone.server,
        datacenter: &zone.datacenter.typed,
        datastore: zone.written_datastore(),
        folder: zone.written_folder(),
        resource_pool: zone.written_resource_pool(),
        template: &zone.template,
        failure_domain: failure_domain(machine, plan.api_version == ApiVersion::V1Beta1),
        // The installer attaches the tags by itself, whereas a management cluster must be told.
        tag_ids: if plan.namespace.is_some() { &zone.tag_ids } else { &[] },
        network: Network { devices: devices.collect() },
        hardware: Hardware::of_machine(machine),
    };
    let status = Some(VSphereMachineStatus { ready: false });
    Object::new(plan, Kind::VSphereMachine, metadata(plan, pool, machine), spec, status)
}

fn cluster_api_machine<'a>(
    plan: &'a Plan,
    pool: &Pool,
    machine: &'a Machine,
) -> impl Serialize + use<'a> {
    let spec = MachineSpec {
        cluster_name: names::cluster(&plan.infra_id, machine.zone.vcenter),
        bootstrap: Bootstrap {
            data_secret_name: names::bootstrap_secret(&plan.infra_id, pool.role),
        },
        infrastructure_ref: ProviderReference::new(
            plan,
            Kind::VSphereMachine,
            machine.name.clone(),
            None,
        ),
        // A current provider heeds only the Machine's, whatever the API version.
        failure_domain: failure_domain(
            machine,
            plan.api_version == ApiVersion::V1Beta2 || plan.namespace.is_some(),
        ),
    };
    let status = Some(MachineStatus::default());
    Object::new(plan, Kind::ClusterApiMachine, metadata(plan, pool, machine), spec, status)
}
