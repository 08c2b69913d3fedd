//! What is true of a running cluster and is no drift, and yet must not go unsaid beside "No changes".

use super::{Field, Trouble};
use crate::model::Release;

/// Its names are as they were saved, and are masked when they are worded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The plan decides objects of this kind, and none was saved.
    NotSaved(Unsaved),
    /// A Machine does not run.
    Stuck {
        machine: String,
        trouble: Trouble,
    },
    /// A Machine differs in these fields from what its MachineSet gives to new ones.
    Lags {
        machine: String,
        set: String,
        fields: Vec<Field>,
    },
    /// A planned machine runs under another name, as one that a ControlPlaneMachineSet made does.
    Renamed {
        planned: String,
        running: String,
    },
    /// The ControlPlaneMachineSet has a second Machine for the number of a planned one.
    Replacing {
        planned: String,
        by: String,
    },
    /// The boot-image controller has put its own template into a MachineSet, and would do so again.
    RewrittenTemplate {
        set: String,
    },
    /// A MachineSet has the boot-image controller's template, and the plan one that may be as good.
    /// That is drift too.
    PerhapsRewrittenTemplate {
        set: String,
    },
    NotReady {
        node: String,
    },
    SetBeingDeleted {
        set: String,
    },
    /// Fewer Machines were saved than a MachineSet asks for, and no Nodes that could tell more.
    FewerMachines {
        set: String,
    },
    /// A MachineSet has more Machines than it asks for, beside those that are being deleted.
    MoreMachines {
        set: String,
    },
    /// The cluster runs an earlier release than its files say.
    NotUpgraded {
        runs: Release,
    },
    /// The cluster runs a later release than its files say.
    Upgraded {
        to: Release,
    },
    /// The Infrastructure names no vCenter or failure domain, as in a cluster older than 4.13.
    NoFailureDomains,
    /// A Machine API object lies outside the one namespace in which it works.
    Misplaced {
        object: String,
    },
    /// Cluster API is not known to make this pool.
    WithoutClusterApi {
        pool: String,
    },
    /// A VM belongs, by its name, to no pool of this cluster.
    ForeignVm {
        vm: String,
    },
    /// VMs were compared, of which govc does not tell everything.
    VmsPartlyKnown,
    Unmanaged {
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unsaved {
    Infrastructure,
    /// The Machines and their MachineSets.
    Machines,
    Nodes,
    /// The CPUs and memory of some Node.
    NodeCapacity,
    ControlPlaneSet,
    Autoscalers,
    Addresses,
}
