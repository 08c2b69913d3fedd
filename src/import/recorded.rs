//! The config that a cluster keeps from its install, which is never updated.

use std::collections::BTreeSet;

use ipnet::IpNet;
use serde_json::{Map, Value};

use super::secrets;
use super::text::PROXY_LOGIN;
use crate::cluster::RunningCluster;
use crate::cluster::infrastructure::Infrastructure;
use crate::cluster::running::CONFIG_MAP;
use crate::diagnostic::{FieldPath, Origin, Report, Step, words};
use crate::input::ConfigSource;
use crate::input::config::{self, Config, Exposure, Leaf, VSphere};
use crate::model::{Options, Release};
use crate::plan::networks;

/// The keys that are taken over as they are, since no live object speaks for them.
const CARRIED: &str = "networking fips featureSet featureGates capabilities proxy imageDigestSources \
    imageContentSources additionalTrustBundlePolicy cpuPartitioningMode osImageStream";

/// The keys that neither a live object nor the new files hold.
const NOT_CARRIED: &str = "sshKey additionalTrustBundle clusterOSImage nodeNetworking dnsRecordsType \
    hyperthreading architecture diskSetup pki";

#[derive(Default)]
pub struct Recorded {
    config: Option<Config>,
    /// The values of the keys that are carried, less secrets and defaults.
    carried: Vec<Leaf>,
    /// The Infrastructure's if it lists any, since it is kept up to date, and else the config's.
    pub machine_networks: Vec<IpNet>,
}

impl Recorded {
    pub fn of(running: &RunningCluster, release: Release, notes: &mut Vec<String>) -> Self {
        let text = running.status.install_config.as_ref();
        text.and_then(|text| Self::read(text, release, notes)).unwrap_or_else(|| {
            let why = if text.is_some() { "could not be read" } else { "was not saved" };
            notes.push(format!("The ConfigMap `{CONFIG_MAP}` {why}, so the pod and service networks, FIPS, the proxy and the mirrors are not known."));
            Self::default()
        })
    }

    /// Returns `None` if the text is not a config.
    fn read(text: &str, release: Release, notes: &mut Vec<String>) -> Option<Self> {
        let mut report = Report::default();
        // The cluster runs with this config, so its findings do not matter.
        let source = ConfigSource::State(report.sources.add(CONFIG_MAP, text.into(), Origin::File));
        let options = Options { release, ..Options::default() };
        let config = config::read(source, &[], &options, &mut report)?.0.inner;
        let mut leaves = config::leaves(source, &[], &mut report);
        leaves.retain(|leaf| !leaf.is_default());

        let is_set = |key: &&str| leaves.iter().any(|leaf| leaf.path.keys().any(|own| own == *key));
        let lost = words::quoted_list(NOT_CARRIED.split(' ').filter(is_set), "and");
        if !lost.is_empty() {
            notes.push(format!(
                "Not taken from the config of the install, as no machine file has them: {lost}."
            ));
        }

        leaves.retain(|leaf| CARRIED.split(' ').any(|key| leaf.path.keys().next() == Some(key)));
        let mut leaves = without_secrets(leaves, notes);
        let defaults = [
            (
                "clusterNetwork",
                vec![networks::PODS.to_string().into(), Value::from(networks::HOST_PREFIX)],
            ),
            ("serviceNetwork", vec![networks::SERVICES.to_string().into()]),
        ];
        for (key, default) in defaults {
            let is_of_key = |leaf: &Leaf| leaf.path.keys().take(2).eq(["networking", key]);
            let values = Vec::from_iter(
                leaves.iter().filter(|leaf| is_of_key(leaf)).map(|leaf| &leaf.value),
            );
            if values.len() == default.len() && values.iter().all(|value| default.contains(value)) {
                leaves.retain(|leaf| !is_of_key(leaf));
            }
        }
        let listed = config.networking.machine_network.iter();
        let machine_networks = listed.filter_map(|entry| Some(entry.cidr.get()?.0)).collect();
        leaves.retain(|leaf| {
            !["machineNetwork", "machineCIDR"]
                .iter()
                .any(|key| leaf.path.keys().nth(1) == Some(key))
        });
        Some(Self { config: Some(config), carried: leaves, machine_networks })
    }

    /// The installer adds each VIP to the Infrastructure's list, as a network of one address.
    pub fn update_machine_networks(&mut self, infrastructure: &Infrastructure) {
        let vips = [infrastructure.api_vips(), infrastructure.ingress_vips()].concat();
        let mut listed = infrastructure.machine_networks();
        listed.retain(|network| !vips.iter().any(|vip| IpNet::from(*vip) == *network));
        if !listed.is_empty() {
            self.machine_networks = listed;
        }
    }

    pub fn vsphere(&self) -> Option<&VSphere> {
        Some(self.config.as_ref()?.vsphere())
    }

    /// The value of `networking`, without its defaults.
    pub fn networking(&self) -> Value {
        let mut networking =
            self.carried().get_mut("networking").map_or(Map::new().into(), Value::take);
        if let Value::Object(networking) = &mut networking
            && self.machine_networks != [IpNet::from(networks::MACHINES)]
        {
            let entry = |network: &IpNet| Value::from_iter([("cidr", network.to_string())]);
            networking.insert(
                "machineNetwork".to_owned(),
                self.machine_networks.iter().map(entry).collect(),
            );
        }
        networking
    }

    /// The carried keys but `networking`.
    pub fn other_keys(&self) -> Value {
        let mut root = self.carried();
        root.as_object_mut().map(|keys| keys.remove("networking"));
        root
    }

    /// Puts the carried values together as the document that they came from.
    fn carried(&self) -> Value {
        let mut root = Value::Object(Map::new());
        for leaf in &self.carried {
            if let Some(slot) = leaf.path.steps().iter().try_fold(&mut root, descend) {
                slot.clone_from(&leaf.value);
            }
        }
        root
    }

    /// Stops carrying the key that has this field, and returns that key if it was carried.
    pub fn leave_out(&mut self, field: &FieldPath) -> Option<FieldPath> {
        let key = carried_key(field);
        let removed = self.carried.extract_if(.., |leaf| leaf.path.is_within(&key)).count();
        (removed > 0).then_some(key)
    }
}

/// Whether a field of the new config is one that is taken over from the install.
pub fn is_carried(field: &FieldPath) -> bool {
    CARRIED.split(' ').any(|key| field.keys().next() == Some(key))
        && field.keys().nth(1) != Some("machineNetwork")
}

/// The key that is carried, or left out, as a whole.
fn carried_key(field: &FieldPath) -> FieldPath {
    let depth = if field.keys().next() == Some("networking") { 2 } else { 1 };
    field.steps().iter().take(depth).cloned().collect()
}

/// A proxy's login becomes a placeholder. Any other value with a secret is left out, and named.
fn without_secrets(mut leaves: Vec<Leaf>, notes: &mut Vec<String>) -> Vec<Leaf> {
    let logins = Vec::from_iter(leaves.extract_if(.., |leaf| leaf.exposure == Exposure::Secret));
    let mut withheld = BTreeSet::new();
    leaves.retain_mut(|leaf| {
        let is_harmless = leaf.exposure == Exposure::Public
            && !leaf.value.as_str().is_some_and(secrets::is_secret);
        if !is_harmless {
            withheld.insert(leaf.path.to_string());
        } else if let Value::String(url) = &mut leaf.value
            && logins.iter().any(|login| login.path == leaf.path)
        {
            *url = url.replacen("://", &format!("://{PROXY_LOGIN}"), 1);
        }
        is_harmless
    });
    if !withheld.is_empty() {
        let keys = words::quoted_list(withheld, "and");
        notes.push(format!(
            "Not taken from the config of the install, as they may hold a secret: {keys}."
        ));
    }
    leaves
}

fn descend<'a>(parent: &'a mut Value, step: &Step) -> Option<&'a mut Value> {
    if parent.is_null() {
        *parent = if step.key().is_some() { Map::new().into() } else { Value::Array(Vec::new()) };
    }
    match (step, parent) {
        (Step::Key(key), Value::Object(map)) => Some(map.entry(&**key).or_insert(Value::Null)),
        (Step::Index(index), Value::Array(items)) => {
            items.resize(items.len().max(index + 1), Map::new().into());
            items.get_mut(*index)
        }
        _ => None,
    }
}
