//! Why a Machine does not run, as its status tells.
//!
//! A controller's message may quote a login, so none of its text is kept.

use serde::Deserialize;

use super::Named;
use super::status::Conditions;
use crate::input::saved::Text;

/// Saved output shows one moment, so a Machine that is only slow looks like one that is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trouble {
    /// It has failed, because its VM is not where its spec says.
    VmNotFound,
    /// It has failed for another reason, such as a missing template.
    Failed,
    /// It has no phase, because the credentials lack its vCenter.
    NoLogin,
    /// It has no phase for another reason.
    NoPhase,
    /// It is Provisioning, and waits for an address.
    UnboundClaim,
    /// It is Provisioning, and a Secret that it names does not exist.
    MissingSecret,
    /// It is Provisioning for another reason.
    NoVm,
    /// It is Provisioned: its VM exists, and has not joined the cluster.
    NoNode,
    /// It is being deleted, and a lifecycle hook holds it.
    HeldByHook,
    /// It is being deleted, and its Node is not drained yet.
    Draining,
    /// It is being deleted, its Node is drained, and its VM still exists.
    VmNotDestroyed,
}

/// The status of a Machine.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct MachineStatus {
    phase: Text,
    pub node_ref: Named,
    conditions: Conditions,
    provider_status: ProviderStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProviderStatus {
    conditions: Conditions,
}

impl MachineStatus {
    /// Returns `None` for a Machine that runs, and for a manifest that no controller has seen.
    pub fn trouble(&self, is_being_deleted: bool) -> Option<Trouble> {
        let (own, provider) = (&self.conditions, &self.provider_status.conditions);
        let is_false = |name: &str| own.status_of(name) == Some(false);
        let mentions = |parts: &[&str]| own.mention(parts) || provider.mention(parts);
        let instance = own.get("InstanceExists");

        if is_being_deleted || &*self.phase == "Deleting" {
            return Some(if is_false("Drainable") || is_false("Terminable") {
                Trouble::HeldByHook
            } else if own.status_of("Drained") == Some(true) {
                Trouble::VmNotDestroyed
            } else {
                Trouble::Draining
            });
        }
        let is_vm_missing = instance.is_some_and(|found| &*found.reason == "InstanceMissing");
        let waits_for_address = provider.status_of("IPAddressClaimed") == Some(false);
        Some(match &*self.phase {
            "Failed" if is_vm_missing => Trouble::VmNotFound,
            "Failed" => Trouble::Failed,
            "Provisioning" if waits_for_address => Trouble::UnboundClaim,
            "Provisioning" if mentions(&["Secret \"", "not found"]) => Trouble::MissingSecret,
            "Provisioning" => Trouble::NoVm,
            "Provisioned" => Trouble::NoNode,
            "" if mentions(&["error getting credentials"]) => Trouble::NoLogin,
            "" if instance.is_some() => Trouble::NoPhase,
            _ => return None,
        })
    }
}
