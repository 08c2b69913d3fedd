//! What a change does to a running cluster.

use Effect::{DeletesVm, InPlace, InstallOnly, NewMachinesOnly, NewVm, Refused, RollsControlPlane};
use serde::Serialize;

use super::compare::Difference;
use crate::cluster::{Field, Position, Reach};
use crate::diagnostic::FieldPath;
use crate::model::Kind;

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

impl Effect {
    /// The worst of some effects. With none, nothing happens to a running cluster.
    pub fn worst(effects: impl IntoIterator<Item = Self>) -> Self {
        effects.into_iter().min().unwrap_or(InstallOnly)
    }
}

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Removed,
    /// Only a planned member is renamed. Its objects are removed and added.
    Renamed,
    Added,
    Changed,
}

/// What a change is made to.
#[derive(Clone, Copy)]
pub struct Target {
    pub column: Column,
    /// The kind of the object, if the change is to one that capvgen knows.
    pub kind: Option<Kind>,
    /// The Machine API runs the cluster's machines, so Cluster API's objects serve only the install.
    pub has_machine_api: bool,
    pub is_planned_on_both_sides: bool,
    /// The `replicas` of such a set only repeat its autoscaler's minimum.
    pub is_autoscaled_on_both_sides: bool,
    /// The set is known to have no machines, and no autoscaler that may add any.
    pub is_empty_set: bool,
}

/// What the target is to the running cluster, which chooses the column of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    /// The running cluster does not have it, as it does not have bootstrap.
    NotInCluster,
    Machine,
    /// A control-plane machine that an active ControlPlaneMachineSet keeps in its failure domain.
    ControlledMachine,
    MachineSet,
    ControlPlaneSet,
    /// A group of settings, or an object that is neither a machine nor a set.
    Other,
}

/// The effect of a change to one field, on each kind of target.
struct Row {
    machine: Effect,
    controlled_machine: Effect,
    machine_set: Effect,
    control_plane_set: Effect,
    other: Effect,
}

impl Row {
    fn everywhere(effect: Effect) -> Self {
        Self {
            machine: effect,
            controlled_machine: effect,
            machine_set: effect,
            control_plane_set: effect,
            other: effect,
        }
    }

    /// A field that a set gives to each machine that it makes, and to none that exists.
    fn for_new_machines(effect: Effect) -> Self {
        Self { machine: effect, controlled_machine: effect, ..Self::everywhere(NewMachinesOnly) }
    }

    /// A field of the provider's spec, which a ControlPlaneMachineSet compares with its machines.
    /// Those keep `effect` here, and `merge::spread_effects` raises it to the roll.
    fn in_provider_spec(effect: Effect) -> Self {
        Self { control_plane_set: RollsControlPlane, ..Self::for_new_machines(effect) }
    }

    /// A field that a ControlPlaneMachineSet takes from a failure domain.
    fn in_failure_domain(effect: Effect) -> Self {
        Self { controlled_machine: RollsControlPlane, ..Self::in_provider_spec(effect) }
    }
}

/// The table. It names every field, so that a new one does not compile until it has a row.
fn row(target: Target, difference: &Difference) -> Row {
    // The Machine API adds tags, labels and taints to a node, and never takes one away.
    let if_added = if difference.new.is_some() { InPlace } else { InstallOnly };
    let in_cluster_api = if target.has_machine_api { InstallOnly } else { NewVm };

    match &difference.field {
        // No controller changes a VM that exists.
        Field::Cpus
        | Field::CoresPerSocket
        | Field::Memory
        | Field::Disk
        | Field::DataDisk
        | Field::Snapshot
        | Field::CloneMode
        | Field::Address
        | Field::Gateway
        | Field::Nameserver
        | Field::AddressPool
        | Field::UserDataSecret
        | Field::CredentialsSecret
        | Field::HostName
        | Field::StealClock => Row::in_provider_spec(NewVm),
        Field::Domain => Row { other: InstallOnly, ..Row::in_provider_spec(NewVm) },
        Field::Server
        | Field::Datacenter
        | Field::Datastore
        | Field::Folder
        | Field::ResourcePool
        | Field::VmGroup
        | Field::Network => Row::in_failure_domain(NewVm),
        // A node updates its own system, whatever it was cloned from.
        Field::Template => Row::in_failure_domain(NewMachinesOnly),
        // What a move to another zone does is told by the fields of its placement.
        Field::Zone => Row::everywhere(NewMachinesOnly),
        Field::Tag => Row::in_provider_spec(if target.has_machine_api { if_added } else { NewVm }),
        Field::NodeLabel | Field::Taint => Row::for_new_machines(if_added),
        Field::MachineLabel => Row::for_new_machines(InPlace),
        Field::ClusterName | Field::BootstrapSecret | Field::DeploymentZone => {
            Row::for_new_machines(in_cluster_api)
        }

        Field::Replicas => {
            Row { control_plane_set: Refused, ..Row::everywhere(of_replicas(target, difference)) }
        }
        Field::Selector => Row::everywhere(Refused),
        Field::FailureDomain if difference.position == Position::Order => Row::everywhere(InPlace),
        Field::FailureDomain => Row::everywhere(RollsControlPlane),
        Field::MinReplicas
        | Field::MaxReplicas
        | Field::AutoscalerName
        | Field::DeletePolicy
        | Field::SetLabel
        | Field::State
        | Field::Owner => Row::everywhere(InPlace),
        Field::Accessory => Row { machine_set: InPlace, ..Row::everywhere(NewVm) },
        Field::Name => {
            Row { other: NewMachinesOnly, ..Row::everywhere(of_whole(target, Verb::Removed)) }
        }

        Field::Setting(Reach::Identity, _) => Row::everywhere(DeletesVm),
        Field::Setting(Reach::NewMachines, _) | Field::Retired => Row::everywhere(NewMachinesOnly),
        Field::Setting(Reach::Management, _) => Row::everywhere(InPlace),
        Field::Setting(Reach::Install | Reach::Login, _) => Row::everywhere(InstallOnly),
        Field::Other(path) => Row::everywhere(of_untyped_field(target.kind, path)),
    }
}

/// The effect of a change to one field.
pub fn of_field(target: Target, difference: &Difference) -> Effect {
    let row = row(target, difference);
    match target.column {
        Column::NotInCluster => InstallOnly,
        Column::Machine => row.machine,
        Column::ControlledMachine => row.controlled_machine,
        Column::MachineSet => row.machine_set,
        Column::ControlPlaneSet => row.control_plane_set,
        Column::Other => row.other,
    }
}

/// The effect of adding or removing a whole member.
pub fn of_whole(target: Target, verb: Verb) -> Effect {
    let of_vm = if verb == Verb::Removed { DeletesVm } else { NewVm };
    match (target.column, target.kind) {
        (Column::NotInCluster, _) => InstallOnly,
        (_, Some(Kind::MachineAutoscaler)) => InPlace,
        (_, Some(Kind::IpAddress | Kind::IpAddressClaim)) if target.is_planned_on_both_sides => {
            NewVm
        }
        (Column::MachineSet, _) if target.is_empty_set => InPlace,
        (Column::Machine | Column::ControlledMachine | Column::MachineSet, _) => of_vm,
        (_, Some(Kind::Namespace | Kind::Cluster | Kind::VSphereCluster)) => InstallOnly,
        (_, Some(Kind::VSphereFailureDomain | Kind::VSphereDeploymentZone)) => NewMachinesOnly,
        (Column::ControlPlaneSet | Column::Other, _) => InPlace,
    }
}

/// A set that loses `replicas` falls back to one. One that gains it loses what its autoscaler added.
fn of_replicas(target: Target, difference: &Difference) -> Effect {
    let [old, new] = difference.numbers();
    match (old, new.unwrap_or(1)) {
        _ if target.is_autoscaled_on_both_sides => InPlace,
        (Some(old), new) if new > old => NewVm,
        (Some(old), new) if new == old => InPlace,
        _ => DeletesVm,
    }
}

/// A field that no type names is judged by the part of its object that it is in.
fn of_untyped_field(kind: Option<Kind>, path: &FieldPath) -> Effect {
    let keys: Vec<&str> = path.keys().collect();
    let (Some(kind), ["spec", within @ ..]) = (kind, keys.as_slice()) else { return InPlace };
    match (kind, within) {
        (_, [.., "creationTimestamp"]) => InPlace,
        (Kind::Secret | Kind::MachineAutoscaler | Kind::Kustomization, _) => InPlace,
        (Kind::VSphereMachine, ["providerID" | "powerOffMode"]) => InPlace,
        (Kind::VSphereMachine, [key]) if key.starts_with("guestSoftPowerOff") => InPlace,
        (
            Kind::VSphereMachine | Kind::VirtualMachine | Kind::IpAddress | Kind::IpAddressClaim,
            _,
        ) => NewVm,
        (Kind::ClusterApiMachine, ["bootstrap", ..] | ["infrastructureRef", "name" | "kind"]) => {
            NewVm
        }
        (Kind::Machine, [] | ["providerSpec", ..]) => NewVm,
        (Kind::MachineSet | Kind::ControlPlaneMachineSet, ["selector", ..]) => Refused,
        (
            Kind::ControlPlaneMachineSet,
            ["template", _, "failureDomains", ..] | ["template", _, "spec", "providerSpec", ..],
        ) => RollsControlPlane,
        (Kind::MachineSet | Kind::ControlPlaneMachineSet, [] | ["template", ..]) => NewMachinesOnly,
        (
            Kind::ClusterApiMachine
            | Kind::Machine
            | Kind::MachineSet
            | Kind::ControlPlaneMachineSet,
            _,
        ) => InPlace,
        (Kind::VSphereFailureDomain, _) => Refused,
        (Kind::VSphereDeploymentZone, _) => NewMachinesOnly,
        (Kind::Namespace | Kind::Cluster | Kind::VSphereCluster, _) => InstallOnly,
    }
}
