//! Why a MachineSet or a Machine is left to the cluster.

use std::fmt;

use super::original::LAST_APPLIED;
use super::secrets;
use crate::cluster::running::MACHINE_RESOURCES;
use crate::diagnostic::{FieldPath, words};
use crate::model::names::MACHINE_API_NAMESPACE;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reason {
    /// It is the control plane, of which nothing was saved.
    NotSaved,
    Hive,
    ClusterApi,
    /// An object of this kind is its controller.
    Owner(String),
    /// It has the cluster autoscaler's bounds, and no MachineAutoscaler.
    ScaledByAnnotations,
    BeingDeleted,
    /// The installer wrote it, and the user then made the VMs in its place.
    Leftover,
    /// The installer wrote it for static addresses, which nothing supplies after the install.
    Idle,
    Unbound,
    NoPlace,
    /// Its MachineSet, which has this name, is gone.
    Orphan(String),
    SingleOnDhcp,
    /// The field looks like a secret, and cannot be left out.
    Secret(FieldPath),
    /// A rule refuses the pool that describes it, with this message.
    Refused(String),
    /// The pool that describes it gives another value for this field.
    Differs(FieldPath),
    /// Its failure domain, or its vCenter, is made up for machines that the Infrastructure does not cover.
    NotInInfrastructure,
    /// Its pool describes it exactly, but the first apply would remove fields from it or its autoscaler.
    WouldLose(Vec<Loss>),
}

/// Fields that an earlier apply stated, and that the next one would remove by not stating them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loss {
    pub fields: Vec<FieldPath>,
    /// The object, as `oc` takes it: `machineautoscalers/workers`.
    pub object: String,
    pub is_server_side: bool,
}

/// The command that makes the cluster forget what was applied to an object, and changes nothing else.
pub fn forget_command(object: &str, is_server_side: bool) -> String {
    if is_server_side {
        let patch = format!(
            r#"{{"metadata":{{"annotations":{{"{LAST_APPLIED}":null}},"managedFields":[{{}}]}}}}"#
        );
        format!("oc patch -n {MACHINE_API_NAMESPACE} {object} --type merge -p '{patch}'")
    } else {
        format!("oc annotate -n {MACHINE_API_NAMESPACE} {object} {LAST_APPLIED}-")
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSaved => write!(
                f,
                "none of its Machines or Nodes was saved; to have it, import again with `oc get nodes,{MACHINE_RESOURCES} -o json`"
            ),
            Self::Hive => write!(f, "Hive owns it; change its MachinePool on the hub"),
            Self::ClusterApi => write!(f, "Cluster API owns it, by its `authoritativeAPI`"),
            Self::Owner(kind) => write!(f, "a {} owns it", secrets::masked(kind)),
            Self::ScaledByAnnotations => write!(
                f,
                "the cluster autoscaler owns its count, and no MachineAutoscaler for it was saved"
            ),
            Self::BeingDeleted => write!(f, "it is being deleted"),
            Self::Leftover => write!(f, "the installer left it over, and it has no Node"),
            Self::Idle => write!(
                f,
                "the installer left it over, and nothing would give its machines an address"
            ),
            Self::Unbound => write!(f, "its claim for an address is not bound, so it has no VM"),
            Self::NoPlace => {
                write!(f, "it names no vCenter, datacenter, template or network, so it cannot work")
            }
            Self::Orphan(set) => write!(f, "its MachineSet, {}, is gone", secrets::masked(set)),
            Self::SingleOnDhcp => {
                write!(f, "it is in no MachineSet and has no static address, which no pool can say")
            }
            Self::Secret(field) => {
                write!(f, "`{field}` looks like a login or a token, which must not go into git")
            }
            Self::Refused(message) => write!(f, "no valid pool describes it, since {message}"),
            Self::Differs(field) => write!(f, "no pool gives back its `{field}` exactly"),
            Self::NotInInfrastructure => {
                write!(f, "machines are there, and the Infrastructure does not list it")
            }
            Self::WouldLose(losses) => {
                let fields = || losses.iter().flat_map(|loss| &loss.fields);
                let resets = fields().any(|field| field.keys().eq(["spec", "replicas"]));
                let commands =
                    losses.iter().map(|loss| forget_command(&loss.object, loss.is_server_side));
                write!(
                    f,
                    "it was last applied with {}, so applying `gitops` would {}; run {}, and then take it out of `unmanaged`",
                    words::quoted_list(fields(), "and"),
                    if resets { "reset it to one machine" } else { "remove that" },
                    words::quoted_list(commands, "and"),
                )
            }
        }
    }
}
