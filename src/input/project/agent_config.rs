//! The keys of `agentConfig` in `capvgen.yaml`. Doc comments here become descriptions in its schema.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::{Field, List};
use crate::model::{AgentSettings, Ip, NtpSource, Secret};

#[derive(Deserialize, JsonSchema)]
pub struct AgentConfig {
    /// The address at which the machines meet; by default the first control-plane machine's.
    #[serde(rename = "rendezvousIP")]
    #[schemars(example = &"192.168.10.21")]
    pub rendezvous_ip: Field<Ip>,
    /// Time servers, as addresses or lower-case names.
    #[serde(rename = "additionalNTPSources")]
    #[schemars(example = serde_json::json!(["ntp.example.com"]))]
    pub ntp_sources: List<Field<NtpSource>>,
    /// The URL from which a minimal image or PXE fetches its root file system.
    // A URL may hold a login or a token.
    #[serde(rename = "bootArtifactsBaseURL")]
    #[schemars(example = &"http://boot.example.com/edge")]
    pub boot_artifacts_url: Field<Secret>,
    /// Whether the image leaves out its root file system, from OpenShift 4.18.
    #[serde(rename = "minimalISO")]
    #[schemars(example = true)]
    pub minimal_iso: Field<bool>,
}

impl AgentConfig {
    pub fn settings(&self) -> AgentSettings {
        let url = self.boot_artifacts_url.placed();
        AgentSettings {
            rendezvous_ip: self.rendezvous_ip.placed().map(|(ip, place)| (ip.addr, Some(place))),
            ntp_sources: self
                .ntp_sources
                .placed()
                .map(|(source, place)| (source.0.clone(), Some(place)))
                .collect(),
            boot_artifacts_url: url.map(|(url, place)| (url.clone(), Some(place))),
            minimal_iso: self.minimal_iso.placed().map(|(value, place)| (*value, Some(place))),
        }
    }
}
