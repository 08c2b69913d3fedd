//! What a change does to a running cluster: the one table of effects, and of the hazards that go with them.

use serde::Serialize;

use super::cause::Cause;
use super::compare::Difference;
use super::setting::{self, AfterInstall};
use crate::cluster::{Datum, Field, Position, Reach, Taint};
use crate::diagnostic::FieldPath;
use crate::model::Effect::{
    self, DeletesVm, InPlace, InstallOnly, NewMachinesOnly, NewVm, Refused, RestartsVm,
    RollsControlPlane,
};
use crate::model::Kind;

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
    /// It is a master's Machine in the files, beside a ControlPlaneMachineSet that tells the roll itself.
    pub is_beside_its_set: bool,
    /// It is the settings of the cluster as a whole.
    pub is_the_cluster: bool,
    /// The fewest and the most machines of a planned set, on each side that has an autoscaler for it.
    pub bounds: [Option<(u64, u64)>; 2],
    /// The old side is a running cluster, so its `replicas` are a true count.
    pub is_running: bool,
    /// The ControlPlaneMachineSet replaces a machine only once that is deleted.
    pub rolls_on_delete: bool,
    /// The machines that a set has are to be replaced, if they would lag it.
    pub replaces_lagging: bool,
    /// On both sides, a DHCP server gives the machine its planned addresses.
    pub has_reservations: bool,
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
    /// A machine whose VM the user makes, and which no controller looks after.
    UserMachine,
    MachineSet,
    ControlPlaneSet,
    /// A group of settings, or an object that is neither a machine nor a set.
    Other,
}

/// What a change comes to.
pub struct Outcome {
    pub effect: Effect,
    /// Why it is hazardous, if it is.
    pub cause: Option<Cause>,
}

/// The effect of a change to one field on each kind of target, and its hazard.
struct Row {
    machine: Effect,
    controlled_machine: Effect,
    user_machine: Effect,
    machine_set: Effect,
    control_plane_set: Effect,
    other: Effect,
    cause: Option<Cause>,
}

impl Row {
    fn everywhere(effect: Effect) -> Self {
        Self {
            machine: effect,
            controlled_machine: effect,
            user_machine: effect,
            machine_set: effect,
            control_plane_set: effect,
            other: effect,
            cause: None,
        }
    }

    /// A field that a set gives to each machine that it makes, and to none that exists.
    fn for_new_machines(effect: Effect) -> Self {
        Self {
            machine: effect,
            controlled_machine: effect,
            user_machine: effect,
            ..Self::everywhere(NewMachinesOnly)
        }
    }

    /// A field of the provider's spec. A ControlPlaneMachineSet rolls each machine that differs from it there.
    fn in_provider_spec(effect: Effect) -> Self {
        Self {
            controlled_machine: RollsControlPlane,
            control_plane_set: RollsControlPlane,
            ..Self::for_new_machines(effect)
        }
    }

    fn for_user(self, user_machine: Effect) -> Self {
        Self { user_machine, ..self }
    }

    fn hazardous_if(self, is_hazardous: bool, cause: Cause) -> Self {
        Self { cause: is_hazardous.then_some(cause), ..self }
    }
}

pub fn taint_in(datum: &Option<Datum>) -> Option<&Taint> {
    if let Some(Datum::Taint(taint)) = datum { Some(taint) } else { None }
}

/// The table. It names every field, so that a new one does not compile until it has a row. `siblings`
/// are all the differences of the same member.
fn row(target: Target, difference: &Difference, siblings: &[Difference]) -> Row {
    // The Machine API adds tags, labels and taints to a node, and never takes one away.
    let if_added = if difference.new.is_some() { InPlace } else { InstallOnly };
    let in_cluster_api = if target.has_machine_api { InstallOnly } else { NewVm };
    // It destroys a VM only where the Machine says it is, and only with the disks that it names.
    let can_strand =
        target.has_machine_api && target.column == Column::Machine && !target.is_of_cluster_api();
    // Applying a master's own Machine rolls nothing: it only hides the difference from its set.
    let of_hardware = || {
        let controlled_machine = if target.is_beside_its_set { NewVm } else { RollsControlPlane };
        Row { controlled_machine, ..Row::in_provider_spec(NewVm) }
    };

    match &difference.field {
        // No controller changes a VM that exists.
        Field::Cpus | Field::CoresPerSocket | Field::Memory => of_hardware().for_user(RestartsVm),
        Field::Disk | Field::Snapshot | Field::CloneMode => of_hardware(),
        Field::DataDisk => {
            of_hardware().hazardous_if(can_strand && difference.new.is_none(), Cause::FewerDisks)
        }
        Field::UserDataSecret | Field::CredentialsSecret => of_hardware().for_user(InstallOnly),
        // A machine learns these anew with each lease.
        Field::Gateway | Field::Nameserver if target.has_reservations => Row::everywhere(InPlace),
        // A VM keeps the MAC address that it has.
        Field::MacAddress if difference.new.is_none() => Row::everywhere(NewMachinesOnly),
        Field::MacAddress | Field::Interface | Field::Addressing => Row::for_new_machines(NewVm),
        Field::Nameserver | Field::AddressPool => Row::in_provider_spec(NewVm),
        // A master's address is in its claim, which its set does not compare.
        Field::Address | Field::Gateway | Field::HostName | Field::StealClock => {
            Row { controlled_machine: NewVm, ..Row::in_provider_spec(NewVm) }
        }
        Field::Domain => Row { other: InstallOnly, ..Row::for_new_machines(in_cluster_api) }
            .hazardous_if(true, Cause::OtherDomain),
        Field::Server | Field::Datacenter => {
            Row::in_provider_spec(NewVm).hazardous_if(can_strand, Cause::OtherDatacenter)
        }
        Field::Datastore
        | Field::Folder
        | Field::ResourcePool
        | Field::VmGroup
        | Field::Network => Row::in_provider_spec(NewVm),
        // A node updates its own system, whatever it was cloned from.
        Field::Template => Row::in_provider_spec(NewMachinesOnly),
        // What a move to another zone does is told by the fields of its placement.
        Field::Zone => Row::everywhere(NewMachinesOnly),
        Field::Tag if difference.position == Position::Order => Row::in_provider_spec(InPlace),
        Field::Tag => Row::in_provider_spec(if target.has_machine_api { if_added } else { NewVm })
            .for_user(InPlace),
        Field::NodeLabel => Row::for_new_machines(if_added).for_user(InPlace),
        Field::Taint => {
            let new = taint_in(&difference.new);
            // It leaves a Node's taint of the same key and effect as it is, whatever its value.
            let is_in_its_slot = |other: &Difference| {
                taint_in(&other.old).zip(new).is_some_and(|(old, new)| old.has_the_slot_of(new))
            };
            let effect =
                if siblings.iter().any(is_in_its_slot) { NewMachinesOnly } else { if_added };
            let reaches_nodes = matches!(
                target.column,
                Column::Machine | Column::ControlledMachine | Column::UserMachine
            );
            let evicts = reaches_nodes && new.is_some_and(Taint::evicts);
            Row::for_new_machines(effect)
                .for_user(InPlace)
                .hazardous_if(evicts, Cause::NoExecuteTaint)
        }
        Field::MachineLabel => Row::for_new_machines(InPlace).for_user(InstallOnly),
        Field::ClusterName | Field::BootstrapSecret | Field::DeploymentZone => {
            Row::for_new_machines(in_cluster_api).for_user(InstallOnly)
        }

        Field::Replicas => {
            let resets = matches!(difference.numbers(), [Some(old), None] if old != 1);
            Row { control_plane_set: Refused, ..Row::everywhere(of_replicas(target, difference)) }
                .hazardous_if(resets && target.column == Column::MachineSet, Cause::ReplicasDropped)
        }
        // Bounds alone change no set, but the steps bring one that must be outside them into them.
        Field::MinReplicas | Field::MaxReplicas => {
            Row::everywhere(match (&difference.field, target.bounds) {
                (Field::MinReplicas, [Some((_, old_most)), Some((least, _))])
                    if least > old_most =>
                {
                    NewVm
                }
                (Field::MaxReplicas, [Some((old_least, _)), Some((_, most))])
                    if most < old_least =>
                {
                    DeletesVm
                }
                _ => InPlace,
            })
        }
        Field::Selector => Row::everywhere(Refused),
        Field::FailureDomain if difference.position == Position::Order => Row::everywhere(InPlace),
        Field::FailureDomain => Row::everywhere(RollsControlPlane),
        Field::AutoscalerName
        | Field::DeletePolicy
        | Field::SetLabel
        | Field::State
        | Field::Owner => Row::everywhere(InPlace),
        Field::Accessory => Row { machine_set: InPlace, ..Row::everywhere(NewVm) },
        Field::Name => Row {
            other: NewMachinesOnly,
            ..Row::everywhere(of_whole(target, Verb::Removed).effect)
        },

        Field::Retired => Row::everywhere(NewMachinesOnly),
        Field::Setting(reach, _) => {
            let path = difference.setting_path();
            let effect = match reach {
                Reach::Install if path.starts_with("platform.vsphere.vcenters") => NewMachinesOnly,
                Reach::Identity => DeletesVm,
                Reach::NewMachines => NewMachinesOnly,
                Reach::Management => InPlace,
                Reach::Install | Reach::Login => InstallOnly,
            };
            let is_fixed =
                target.is_the_cluster && setting::after_install(&path) == AfterInstall::Fixed;
            Row::everywhere(effect).hazardous_if(is_fixed, Cause::FixedAtInstall(path))
        }
        Field::Other(path) => match of_untyped_field(target.kind, path) {
            NewVm if target.kind == Some(Kind::Machine) => Row::in_provider_spec(NewVm),
            effect => Row::everywhere(effect),
        },
    }
}

impl Target {
    fn is_of_cluster_api(self) -> bool {
        self.kind.is_some_and(Kind::is_of_cluster_api)
    }
}

/// What a change to one field comes to.
pub fn of_field(target: Target, difference: &Difference, siblings: &[Difference]) -> Outcome {
    let row = row(target, difference, siblings);
    let effect = match target.column {
        Column::NotInCluster => InstallOnly,
        Column::Machine => row.machine,
        Column::ControlledMachine
            if target.rolls_on_delete && row.controlled_machine == RollsControlPlane =>
        {
            NewVm
        }
        Column::ControlledMachine => row.controlled_machine,
        Column::UserMachine => row.user_machine,
        Column::MachineSet
            if row.machine_set == NewMachinesOnly && replaces_machines(target, difference) =>
        {
            NewVm
        }
        Column::MachineSet => row.machine_set,
        Column::ControlPlaneSet
            if target.rolls_on_delete && row.control_plane_set == RollsControlPlane =>
        {
            NewMachinesOnly
        }
        Column::ControlPlaneSet => row.control_plane_set,
        Column::Other => row.other,
    };
    // Only Cluster API's objects have the domain, and no running cluster can change it.
    let is_told = target.column != Column::NotInCluster || difference.field == Field::Domain;
    Outcome { effect, cause: if is_told { row.cause } else { None } }
}

/// Labels and taints reach a set's machines without new VMs, but for a taint that would evict their pods.
fn replaces_machines(target: Target, difference: &Difference) -> bool {
    let needs_new_machines = match difference.field {
        Field::Zone | Field::NodeLabel => false,
        Field::Taint => taint_in(&difference.new).is_some_and(Taint::evicts),
        _ => true,
    };
    target.replaces_lagging && !target.is_empty_set && needs_new_machines
}

/// What adding or removing a whole member comes to.
pub fn of_whole(target: Target, verb: Verb) -> Outcome {
    let of_vm = if verb == Verb::Removed { DeletesVm } else { NewVm };
    let effect = match (target.column, target.kind) {
        (Column::NotInCluster, _) => InstallOnly,
        (_, Some(Kind::MachineAutoscaler)) => InPlace,
        (_, Some(Kind::IpAddress | Kind::IpAddressClaim)) if target.is_planned_on_both_sides => {
            NewVm
        }
        (Column::MachineSet, _) if target.is_empty_set => InPlace,
        (
            Column::Machine | Column::ControlledMachine | Column::UserMachine | Column::MachineSet,
            _,
        ) => of_vm,
        (_, Some(Kind::Namespace | Kind::Cluster | Kind::VSphereCluster)) => InstallOnly,
        (_, Some(Kind::VSphereFailureDomain | Kind::VSphereDeploymentZone)) => NewMachinesOnly,
        (Column::ControlPlaneSet | Column::Other, _) => InPlace,
    };
    let is_new_set = verb == Verb::Added && target.column == Column::MachineSet;
    let starts_wrong = is_new_set && matches!(target.bounds, [_, Some((least, _))] if least != 1);
    Outcome { effect, cause: starts_wrong.then_some(Cause::StartsWithOne) }
}

/// A set that loses `replicas` falls back to one. One that gains them goes from wherever its
/// autoscaler left it, which is at least its minimum.
fn of_replicas(target: Target, difference: &Difference) -> Effect {
    let [old, new] = difference.numbers();
    let [old_bounds, new_bounds] = target.bounds;
    // The installer's form of an autoscaled set has its minimum as `replicas`.
    let is_minimum =
        old.and(new).is_some() && old_bounds.or(new_bounds).is_some() && !target.is_running;
    match (old, new.unwrap_or(1), old_bounds) {
        _ if is_minimum && target.is_planned_on_both_sides => InPlace,
        (Some(old), new, _) | (None, new, Some((old, _))) if new > old => NewVm,
        (Some(old), new, _) | (None, new, Some((_, old))) if new == old => InPlace,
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
