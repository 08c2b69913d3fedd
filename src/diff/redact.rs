//! Keeps secrets, and what a person may have added to a manifest, out of a comparison.
//!
//! As in an excerpt, a value is shown only if its field is known to be harmless.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;

use super::cause::{Cause, Need};
use super::compare::Difference;
use crate::cluster::{Datum, Field, Key, Position, Source, spelling};
use crate::diagnostic::masking::{self, MASK};
use crate::diagnostic::secret_keys::is_likely_secret;
use crate::diagnostic::{FieldPath, Sources, Step};
use crate::plan::vmx;

const HIDDEN: &str = "(hidden)";

/// The keys that we write, less those of a Secret, and a few that controllers add.
const HARMLESS: &str = "annotations maxReplicas minReplicas resources scaleTargetRef \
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
    workspace zone \
    authoritativeAPI deletePolicy machineNamePrefix minReadySeconds owner preDrain preTerminate";

/// The annotations that steer Argo CD's sync, a drain or the autoscaler start with one of these.
const HARMLESS_ANNOTATIONS: [&str; 3] = [
    "argocd.argoproj.io/sync-",
    "machine.openshift.io/exclude-node-draining",
    "capacity.cluster-autoscaler.kubernetes.io/",
];

static KEYS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| HARMLESS.split(' ').chain(vmx::KEYS).collect());

/// The secrets of both sides, since a change that takes one out of the wrong field must not show it.
#[derive(Clone, Copy)]
pub struct Secrets<'a> {
    pub old: Option<&'a Sources>,
    pub new: &'a Sources,
}

fn is_harmless(parent: Option<&str>, key: &str) -> bool {
    match parent {
        // Anything may be kept in an annotation, under any name.
        Some("annotations") => HARMLESS_ANNOTATIONS.iter().any(|start| key.starts_with(start)),
        Some("labels" | "matchLabels") => KEYS.contains(key) || !masking::is_suspect_key(key),
        _ => KEYS.contains(key),
    }
}

fn is_harmless_path(path: &FieldPath) -> bool {
    let parents = [None].into_iter().chain(path.keys().map(Some));
    parents.zip(path.keys()).all(|(parent, key)| is_harmless(parent, key))
}

impl Secrets<'_> {
    pub fn mask(self, difference: &mut Difference) {
        let Difference { field, position, old, new, .. } = difference;
        let (is_hidden, parent) = match (&*field, &*position) {
            (Field::Other(path), _) => (!is_harmless_path(path), path.keys().last()),
            (field, Position::Key(key)) if field.is_label() => {
                (!is_harmless(Some("labels"), key), None)
            }
            _ => (false, None),
        };
        for datum in [old, new].into_iter().flatten() {
            match datum {
                Datum::Hidden(_) => *datum = Datum::Text(HIDDEN.to_owned()),
                _ if is_hidden => *datum = Datum::Text(HIDDEN.to_owned()),
                Datum::Number(_) => {}
                Datum::Taint(taint) if is_likely_secret(&taint.key, &taint.value) => {
                    HIDDEN.clone_into(&mut taint.value);
                }
                Datum::Text(text) if *field == Field::Server => {
                    *text = self.mask_text(&spelling::without_login(text));
                }
                Datum::Text(text) => *text = self.mask_text(text),
                _ => {
                    let json = datum.to_json();
                    let masked = self.mask_json(parent, &json);
                    if masked != json {
                        *datum = Datum::Json(masked);
                    }
                }
            }
        }

        if let Position::Key(key) = position {
            *key = self.mask_name(key);
        }
        let mask_step = |step: &Step| {
            step.key().map_or(step.clone(), |key| Step::Key(self.mask_name(key).into()))
        };
        match field {
            Field::Other(path) => *path = path.steps().iter().map(mask_step).collect(),
            Field::Setting(_, path) => *path = self.mask_name(path),
            _ => {}
        }
    }

    pub fn mask_key(self, key: &mut Key) {
        if let Source::Foreign { kind, .. } = &mut key.source {
            *kind = self.mask_name(kind);
        }
        (key.name, key.namespace) = (self.mask_name(&key.name), self.mask_name(&key.namespace));
    }

    pub fn mask_cause(self, cause: &mut Cause) {
        let texts: Vec<&mut String> = match cause {
            Cause::AddressHeld { holder: text, .. } | Cause::FixedAtInstall(text) => vec![text],
            Cause::Lacks(Need::FailureDomain(text) | Need::Secret(text)) => vec![text],
            Cause::Lacks(Need::VCenter(server)) | Cause::FixedVCenters(server) => vec![server],
            Cause::Lacks(Need::Template { name, server }) => vec![name, server],
            Cause::Reshuffled { pool, hosts } => {
                let names = hosts
                    .iter_mut()
                    .flat_map(|host| host.name.iter_mut().chain([&mut host.failure_domain]));
                names.chain([pool]).collect()
            }
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = self.mask_text(text));
    }

    /// Whether an object that a step would print holds what may be a secret. Steps cannot mask one.
    pub fn may_be_in(self, json: &Value) -> bool {
        match json {
            Value::String(text) => self.mask_text(text) != *text,
            Value::Array(items) => items.iter().any(|item| self.may_be_in(item)),
            Value::Object(entries) => {
                // A taint, and the edit of a label, have their key as a value.
                let text = |key: &str| entries.get(key).and_then(Value::as_str);
                let pair = text("key").zip(text("value"));
                let texts =
                    entries.iter().filter_map(|(key, value)| Some((&**key, value.as_str()?)));
                texts.chain(pair).any(|(key, text)| is_likely_secret(key, text))
                    || entries.values().any(|value| self.may_be_in(value))
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }

    /// Masks a name or a key, which may have swallowed a value for want of a colon.
    pub fn mask_name(self, name: &str) -> String {
        match masking::key_before_value(name) {
            Some(start) => format!("{start} {MASK}"),
            None => self.without_secrets(name),
        }
    }

    pub fn mask_text(self, text: &str) -> String {
        match masking::password_in(text) {
            _ if masking::holds_secret(text) => HIDDEN.to_owned(),
            Some(password) => text.replace(&format!(":{password}@"), &format!(":{MASK}@")),
            None => self.without_secrets(text),
        }
    }

    fn mask_json(self, parent: Option<&str>, json: &Value) -> Value {
        let entry = |(key, value): (&String, &Value)| {
            if is_harmless(parent, key) {
                (key.clone(), self.mask_json(Some(key), value))
            } else {
                (self.mask_name(key), HIDDEN.into())
            }
        };
        match json {
            Value::String(text) => self.mask_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.mask_json(parent, item)).collect(),
            Value::Object(entries) => entries.iter().map(entry).collect(),
            other => other.clone(),
        }
    }

    fn without_secrets(self, text: &str) -> String {
        let text = self.new.without_secrets(text);
        self.old.map_or_else(|| text.to_string(), |old| old.without_secrets(&text).into_owned())
    }
}
