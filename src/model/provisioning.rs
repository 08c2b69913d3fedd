//! Who makes a cluster's VMs, and what keeps them afterwards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::ParseError;

/// How a cluster is installed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = ParseError, parse_err_fn = unknown_install)]
#[non_exhaustive]
pub enum Install {
    /// The installer makes the VMs, and the Machine API keeps them.
    #[default]
    Ipi,
    /// The user makes the VMs, and boots them with the installer's Ignition files.
    Upi,
    /// The user makes the VMs, and boots them from the agent installer's image.
    Agent,
}

fn unknown_install(_: &str) -> ParseError {
    ParseError::one_of(Install::VARIANTS)
}

// A variant below has no doc comment, since schemars would then not list the values as an `enum`.

/// The ControlPlaneMachineSet that a running cluster has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ControlPlaneSet {
    // It replaces each machine that differs from it, one at a time.
    Active,
    // It is active, and replaces a machine only once that is deleted.
    OnDelete,
    // It exists, and does nothing.
    Inactive,
    None,
}

/// Who makes the VMs of a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProvisionedBy {
    MachineApi,
    User,
}

/// How a pool's machines learn the addresses that the plan gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Addressing {
    // Each machine is told its addresses when it first boots.
    #[default]
    Static,
    // A DHCP server reserves them for the machine's MAC addresses.
    Dhcp,
}

/// Which machine a MachineSet deletes when it is scaled down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
pub enum DeletePolicy {
    Random,
    Newest,
    Oldest,
}

impl ControlPlaneSet {
    pub fn is_present(self) -> bool {
        self != Self::None
    }

    /// Whether it owns the control-plane Machines, and replaces one that is deleted.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Active | Self::OnDelete)
    }

    /// The object's `spec.state`.
    pub fn state(self) -> &'static str {
        if self.is_active() { "Active" } else { "Inactive" }
    }

    /// The object's `spec.strategy.type`, or `None` for the default, which is `RollingUpdate`.
    pub fn strategy(self) -> Option<&'static str> {
        (self == Self::OnDelete).then_some("OnDelete")
    }
}
