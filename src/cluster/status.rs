//! What a running cluster reports of its version, its operators and its console.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::input::saved::Text;

/// Each mapping is by the name of the object.
#[derive(Default)]
pub struct Status {
    pub versions: BTreeMap<String, VersionStatus>,
    pub operators: BTreeMap<String, Conditions>,
    /// The name of the MachineConfig that each MachineConfigPool has rendered.
    pub rendered_configs: BTreeMap<String, String>,
    /// Whether each MachineConfig turns FIPS mode on.
    pub fips: BTreeMap<String, bool>,
    pub console: Option<Console>,
    /// The install-config that the cluster keeps from its install, and never updates.
    pub install_config: Option<String>,
    /// The agent installer, or the assisted installer that it is made of, ran the install.
    pub was_installed_by_agent: bool,
}

/// The status of a ClusterVersion.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VersionStatus {
    pub conditions: Conditions,
    pub history: Vec<Update>,
    pub desired: Update,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Update {
    pub version: Text,
    pub state: Text,
}

#[derive(Default, Deserialize)]
pub struct Conditions(Vec<Condition>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    r#type: String,
    status: Text,
    pub reason: Text,
    /// It may quote a login, so it is only ever searched.
    message: Text,
    pub last_transition_time: Text,
}

/// The route of the web console.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Console {
    spec: Ingress,
    status: RouteStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RouteStatus {
    ingress: Vec<Ingress>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ingress {
    host: Option<String>,
    conditions: Conditions,
}

impl Conditions {
    pub fn get(&self, name: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.r#type == name)
    }

    /// Whether the message of some condition has all these parts.
    pub(super) fn mention(&self, parts: &[&str]) -> bool {
        self.0.iter().any(|condition| parts.iter().all(|part| condition.message.contains(part)))
    }

    /// Returns `None` if the condition is missing or `Unknown`.
    pub fn status_of(&self, name: &str) -> Option<bool> {
        // YAML that has lost its quotes gives `true` for `True`.
        self.get(name)?.status.to_ascii_lowercase().parse().ok()
    }
}

impl Console {
    /// The host under which a router has admitted the route.
    pub fn admitted_host(&self) -> Option<&str> {
        let mut routers = self.status.ingress.iter();
        let admitted =
            routers.find(|router| router.conditions.status_of("Admitted") == Some(true))?;
        [&admitted.host, &self.spec.host]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .find(|host| !host.is_empty())
    }
}
