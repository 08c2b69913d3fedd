//! The top-level keys of `agent-config.yaml` that a project may choose.

use std::fmt;
use std::net::IpAddr;

use super::Secret;
use crate::diagnostic::Place;

/// Each value comes with its line, unless it comes from another config's project.
#[derive(Clone, Default)]
pub struct AgentSettings {
    pub rendezvous_ip: Option<(IpAddr, Option<Place>)>,
    pub ntp_sources: Vec<(String, Option<Place>)>,
    pub boot_artifacts_url: Option<(Secret, Option<Place>)>,
    pub minimal_iso: Option<(bool, Option<Place>)>,
}

impl AgentSettings {
    pub fn is_empty(&self) -> bool {
        self.rendezvous_ip.is_none()
            && self.ntp_sources.is_empty()
            && self.boot_artifacts_url.is_none()
            && self.minimal_iso.is_none()
    }

    /// These settings over a parent's. For each key the nearest wins.
    pub fn over(self, parent: Self) -> Self {
        Self {
            rendezvous_ip: self.rendezvous_ip.or(parent.rendezvous_ip),
            ntp_sources: if self.ntp_sources.is_empty() {
                parent.ntp_sources
            } else {
                self.ntp_sources
            },
            boot_artifacts_url: self.boot_artifacts_url.or(parent.boot_artifacts_url),
            minimal_iso: self.minimal_iso.or(parent.minimal_iso),
        }
    }

    pub fn without_places(&self) -> Self {
        Self {
            rendezvous_ip: self.rendezvous_ip.map(|(address, _)| (address, None)),
            ntp_sources: self
                .ntp_sources
                .iter()
                .map(|(source, _)| (source.clone(), None))
                .collect(),
            boot_artifacts_url: self.boot_artifacts_url.clone().map(|(url, _)| (url, None)),
            minimal_iso: self.minimal_iso.map(|(is_minimal, _)| (is_minimal, None)),
        }
    }
}

/// It shows no value, since the URL may hold a secret.
impl fmt::Debug for AgentSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentSettings").finish_non_exhaustive()
    }
}
