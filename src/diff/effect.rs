//! What a change does to a running cluster: the one table.

use Effect::{DeletesVm, InPlace, InstallOnly, NewMachinesOnly, NewVm, Refused, RollsControlPlane};
use serde::Serialize;
use serde_json::Value;

use super::Verb;
use crate::diagnostic::FieldPath;
use crate::model::{Kind, Role};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    DeletesVm,
    RollsControlPlane,
    NewVm,
    Refused,
    NewMachinesOnly,
    InPlace,
    InstallOnly,
}

/// What the ControlPlaneMachineSet takes from a failure domain, and holds each Machine to.
const PLACEMENT: [&str; 3] = ["workspace", "template", "networkName"];

/// The object that a change is made to.
#[derive(Clone, Copy)]
pub struct Target {
    pub kind: Option<Kind>,
    pub role: Option<Role>,
    pub has_control_plane_set: bool,
    /// A ControlPlaneMachineSet with the same failure domains on both sides, in whatever order.
    pub keeps_its_domains: bool,
    /// As bootstrap is, once the cluster runs.
    pub is_absent_from_the_cluster: bool,
    /// A set whose `replicas` only repeat its autoscaler's minimum, on both sides.
    pub stays_autoscaled: bool,
}

impl Effect {
    pub fn words(self) -> &'static str {
        match self {
            DeletesVm => "deletes VMs",
            RollsControlPlane => "rolls the control plane",
            NewVm => "needs new VMs",
            Refused => "refused by the cluster",
            NewMachinesOnly => "new machines only",
            InPlace => "in place",
            InstallOnly => "only for a new install",
        }
    }
}

/// A side that lacks the field is `None`.
pub fn of_field(
    target: Target,
    path: &FieldPath,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Effect {
    let keys: Vec<&str> = path.keys().collect();
    let has = |names: &[&str]| keys.iter().any(|key| names.contains(key));
    // The Machine API adds tags, labels and taints to a node, and never takes one away.
    let if_added = if new.is_some() { InPlace } else { InstallOnly };
    let is_held = target.role == Some(Role::ControlPlane) && target.has_control_plane_set;
    let gains_a_device = || keys.last() == Some(&"devices");

    match (target.kind, keys.as_slice()) {
        _ if target.is_absent_from_the_cluster => InstallOnly,
        (None | Some(Kind::Secret | Kind::MachineAutoscaler | Kind::Kustomization), _) => InPlace,
        (Some(Kind::VirtualMachine), _) => NewVm,
        (_, [first, ..]) if *first != "spec" => InPlace,
        _ if has(&["creationTimestamp"]) => InPlace,

        (Some(Kind::VSphereMachine), [_, "providerID" | "powerOffMode"]) => InPlace,
        (Some(Kind::VSphereMachine), [_, key]) if key.starts_with("guestSoftPowerOff") => InPlace,
        (Some(Kind::VSphereMachine), _) => NewVm,
        (Some(Kind::ClusterApiMachine), [_, "clusterName" | "failureDomain" | "bootstrap", ..]) => {
            NewVm
        }
        (Some(Kind::ClusterApiMachine), [_, "infrastructureRef", "name" | "kind"]) => NewVm,
        (Some(Kind::ClusterApiMachine), _) => InPlace,

        (Some(Kind::Machine), [_, "metadata" | "taints", ..]) => if_added,
        (Some(Kind::Machine), _) if has(&["tagIDs"]) => if_added,
        (Some(Kind::Machine), _) if is_held && (has(&PLACEMENT) || gains_a_device()) => {
            RollsControlPlane
        }
        (Some(Kind::Machine), [_] | [_, "providerSpec", ..]) => NewVm,
        (Some(Kind::Machine), _) => InPlace,
        (Some(Kind::IpAddress | Kind::IpAddressClaim), _) => NewVm,

        (Some(Kind::MachineSet), [_, "replicas"]) if target.stays_autoscaled => InPlace,
        (Some(Kind::MachineSet), [_, "replicas"]) => of_replicas(old, new),
        (Some(Kind::MachineSet), [_, "selector", ..]) => Refused,
        (Some(Kind::MachineSet), [_] | [_, "template", ..]) => NewMachinesOnly,
        (Some(Kind::MachineSet), _) => InPlace,

        (Some(Kind::ControlPlaneMachineSet), [_, "replicas" | "selector", ..]) => Refused,
        _ if target.keeps_its_domains && has(&["failureDomains"]) => InPlace,
        (Some(Kind::ControlPlaneMachineSet), _) if has(&["providerSpec", "failureDomains"]) => {
            RollsControlPlane
        }
        (Some(Kind::ControlPlaneMachineSet), [_, "template", ..]) => NewMachinesOnly,
        (Some(Kind::ControlPlaneMachineSet), _) => InPlace,

        (Some(Kind::VSphereFailureDomain), _) => Refused,
        (Some(Kind::VSphereDeploymentZone), _) => NewMachinesOnly,
        (Some(Kind::Namespace | Kind::Cluster | Kind::VSphereCluster), _) => InstallOnly,
    }
}

/// A set that loses `replicas` falls back to one. One that gains it loses what its autoscaler added.
fn of_replicas(old: Option<&Value>, new: Option<&Value>) -> Effect {
    match (old.and_then(Value::as_u64), new.and_then(Value::as_u64).unwrap_or(1)) {
        (Some(old), new) if new > old => NewVm,
        (Some(old), new) if new == old => InPlace,
        _ => DeletesVm,
    }
}

/// Of an object that only one side has. `machine_stays` tells that both sides have its machine.
pub fn of_object(target: Target, verb: Verb, object: &Value, machine_stays: bool) -> Effect {
    let of_machine = if verb == Verb::Removed { DeletesVm } else { NewVm };
    match target.kind {
        _ if target.is_absent_from_the_cluster => InstallOnly,
        Some(Kind::IpAddress | Kind::IpAddressClaim) if machine_stays => NewVm,
        Some(Kind::MachineSet)
            if verb == Verb::Added && object.pointer("/spec/replicas") == Some(&0.into()) =>
        {
            InPlace
        }
        Some(
            Kind::VSphereMachine
            | Kind::ClusterApiMachine
            | Kind::Machine
            | Kind::VirtualMachine
            | Kind::MachineSet
            | Kind::IpAddress
            | Kind::IpAddressClaim,
        ) => of_machine,
        Some(Kind::Namespace | Kind::Cluster | Kind::VSphereCluster) => InstallOnly,
        Some(Kind::VSphereFailureDomain | Kind::VSphereDeploymentZone) => NewMachinesOnly,
        _ => InPlace,
    }
}
