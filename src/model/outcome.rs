//! What a change can do to a running cluster: its effects, its hazards, and the gate's names for them.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

use super::ParseError;

/// The variants go from worst to mildest, so the least is the worst.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    DeletesVm,
    RollsControlPlane,
    NewVm,
    RestartsVm,
    Refused,
    NewMachinesOnly,
    InPlace,
    InstallOnly,
}

/// What makes a change unsafe, or unable to finish. The worst comes first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Hazard {
    Impossible,
    RisksQuorum,
    NoRouters,
    AddressInUse,
    DeleteFirst,
    EvictsPods,
    ResetsReplicas,
    Stalls,
    NotInCluster,
    Reshuffles,
}

/// A name that `failOn` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Guard {
    Hazard(Hazard),
    Effect(Effect),
    /// A machine that exists needs a new VM, or is rolled.
    ReplacesVm,
}

impl Effect {
    /// The worst of some effects. With none, nothing happens to a running cluster.
    pub fn worst(effects: impl IntoIterator<Item = Self>) -> Self {
        effects.into_iter().min().unwrap_or(Self::InstallOnly)
    }

    /// Whether a VM is made, deleted or restarted.
    pub fn touches_vms(self) -> bool {
        self <= Self::RestartsVm
    }

    /// Whether a machine that stays in the plan loses its VM for another.
    pub fn replaces_vm(self) -> bool {
        matches!(self, Self::NewVm | Self::RollsControlPlane)
    }
}

impl Guard {
    pub fn all() -> impl Iterator<Item = Self> {
        let effects = Effect::VARIANTS.iter().copied().map(Self::Effect);
        effects.chain([Self::ReplacesVm]).chain(Hazard::VARIANTS.iter().copied().map(Self::Hazard))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Hazard(hazard) => hazard.into(),
            Self::Effect(effect) => effect.into(),
            Self::ReplacesVm => "replaces-vm",
        }
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Guard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Guard {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::all().find(|guard| guard.name() == text.trim());
        found.ok_or_else(|| ParseError::one_of(Self::all()))
    }
}
