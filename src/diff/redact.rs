//! Keeps what a person may have added to a manifest out of a comparison.
//!
//! As in an excerpt, a value is shown only if its field is known to be harmless.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;

use crate::diagnostic::masking::{self, MASK};
use crate::diagnostic::{FieldPath, Sources, Step};
use crate::model::kargs;
use crate::plan::vmx;

pub const HIDDEN: &str = "(hidden)";

/// The keys that we write, less those of a Secret, and a few that controllers add.
const HARMLESS: &str = "annotations argocd.argoproj.io/sync-options maxReplicas minReplicas resources scaleTargetRef \
    backing capacityInKB config device deviceName extraConfig files hardware memoryMB numCPU vmPathName \
    address addressRef addressesFromPools apiGroup apiServerPort apiVersion \
    bootstrap bootstrapReady claimRef cloneMode clusterName clusterNetwork computeCluster \
    controlPlane controlPlaneEndpoint controlPlaneReady creationTimestamp credentialsSecret \
    customVMXKeys dataDisks dataSecretName datacenter datastore devices dhcp4 dhcp6 diskGiB effect \
    failureDomain failureDomains finalizers folder gateway group guestSoftPowerOffTimeout \
    guestSoftPowerOffTimeoutSeconds host hostGroupName hosts identityRef infrastructureReady \
    infrastructureRef ipAddrs key kind labels lifecycleHooks machineType \
    machines_v1beta1_machine_openshift_io matchLabels memoryMiB metadata name nameservers namespace \
    network networkName networks numCPUs numCoresPerSocket placementConstraint platform poolRef \
    port powerOffMode prefix providerID providerSpec provisioningMode ready region replicas \
    resource resourcePool selector server sizeGiB snapshot spec state status strategy tagCategory \
    tagIDs taints template topology type userDataSecret value vmGroup vmGroupName vsphere \
    workspace zone";

static KEYS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| HARMLESS.split(' ').chain(vmx::KEYS).collect());

/// Those of both sides: a change that takes a secret out of the wrong field must not show it.
#[derive(Clone, Copy)]
pub struct Secrets<'a> {
    pub old: Option<&'a Sources>,
    pub new: &'a Sources,
}

impl Secrets<'_> {
    fn without_secrets(self, text: &str) -> String {
        let text = self.new.without_secrets(text);
        self.old.map_or_else(|| text.to_string(), |old| old.without_secrets(&text).into_owned())
    }
}

fn is_harmless(parent: Option<&str>, key: &str) -> bool {
    KEYS.contains(key)
        || matches!(parent, Some("labels" | "matchLabels")) && !masking::is_suspect_key(key)
}

/// With any key masked that may have swallowed a value.
pub fn path(path: &FieldPath, secrets: Secrets<'_>) -> FieldPath {
    let step =
        |step: &Step| step.key().map_or(step.clone(), |it| Step::Key(key(it, secrets).into()));
    path.steps().iter().map(step).collect()
}

pub fn key(key: &str, secrets: Secrets<'_>) -> String {
    match masking::key_before_value(key) {
        Some(start) => format!("{start} {MASK}"),
        None => secrets.without_secrets(key),
    }
}

pub fn value(path: &FieldPath, value: &Value, secrets: Secrets<'_>) -> Value {
    let parents = [None].into_iter().chain(path.keys().map(Some));
    // The parts of kargs follow their key.
    let mut keys = parents.zip(path.keys()).filter(|(parent, _)| *parent != Some(kargs::VMX_KEY));
    match keys.all(|(parent, key)| is_harmless(parent, key)) {
        true => within(path.keys().last(), value, secrets),
        false => HIDDEN.into(),
    }
}

pub fn within(parent: Option<&str>, value: &Value, secrets: Secrets<'_>) -> Value {
    match value {
        Value::String(text) if masking::holds_secret(text) => HIDDEN.into(),
        Value::String(text) => match masking::password_in(text) {
            Some(password) => text.replace(&format!(":{password}@"), &format!(":{MASK}@")).into(),
            None => secrets.without_secrets(text).into(),
        },
        Value::Array(items) => items.iter().map(|it| within(parent, it, secrets)).collect(),
        Value::Object(entries) => {
            let entry = |(name, value): (&String, &Value)| match is_harmless(parent, name) {
                true => (name.clone(), within(Some(name), value, secrets)),
                false => (key(name, secrets), HIDDEN.into()),
            };
            entries.iter().map(entry).collect()
        }
        other => other.clone(),
    }
}
