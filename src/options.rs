//! What a caller chooses about a run, besides its files.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::diagnostic::{Code, Policy, Severity};
use crate::{ParseError, Release, dns};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub release: Release,
    pub infra_id: Option<InfraId>,
    pub sets: BTreeSet<Set>,
    pub api_version: ApiVersion,
    pub policy: Policy,
    /// The installer will load whatever is written, and wait for every Machine in it.
    pub beside_installer: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            release: Release::default(),
            infra_id: None,
            sets: BTreeSet::from([Set::Machines]),
            api_version: ApiVersion::default(),
            policy: Policy::default(),
            beside_installer: false,
        }
    }
}

/// A group of manifests that are written together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Set {
    /// A VSphereMachine and a Machine for bootstrap, the control plane and pools given by file.
    Machines,
    /// The same pair for every compute machine.
    Workers,
    /// The namespace, Clusters, VSphereClusters, failure domains and deployment zones.
    Cluster,
    /// Machine API Machines and MachineSets, the ControlPlaneMachineSet, addresses and claims.
    MachineApi,
    /// A Secret with each vCenter's user and password.
    Credentials,
}

impl Set {
    pub(crate) const EVERY: [Self; 5] =
        [Self::Machines, Self::Workers, Self::Cluster, Self::MachineApi, Self::Credentials];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Machines => "machines",
            Self::Workers => "workers",
            Self::Cluster => "cluster",
            Self::MachineApi => "machine-api",
            Self::Credentials => "credentials",
        }
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Set {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::EVERY.into_iter().find(|set| set.name() == text);
        found.ok_or_else(|| ParseError::one_of(Self::EVERY))
    }
}

/// One word of `--include`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Include {
    All,
    One(Set),
}

impl Include {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Set::EVERY.into_iter().map(Set::name).chain(["all"])
    }
}

impl FromStr for Include {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text {
            "all" => Ok(Self::All),
            _ => text.parse().map(Self::One).map_err(|_| ParseError::one_of(Self::names())),
        }
    }
}

/// The version of Cluster API and of its vSphere provider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ApiVersion {
    /// What the installer writes.
    #[default]
    V1Beta1,
    /// For a management cluster of one's own.
    V1Beta2,
}

impl ApiVersion {
    pub(crate) const EVERY: [Self; 2] = [Self::V1Beta1, Self::V1Beta2];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::V1Beta1 => "v1beta1",
            Self::V1Beta2 => "v1beta2",
        }
    }
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for ApiVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = Self::EVERY.into_iter().find(|it| it.name() == text);
        found.ok_or_else(|| ParseError::one_of(Self::EVERY))
    }
}

/// The code of a kind of warning, such as `undersized`. That of an error does not parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WarningCode(pub(crate) Code);

impl FromStr for WarningCode {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let code = Code::named(text).map_err(ParseError)?;
        match code.severity() {
            Severity::Warning => Ok(Self(code)),
            Severity::Error => Err(ParseError(format!(
                "an error cannot be allowed; `capvgen explain {code}` shows how to correct it"
            ))),
        }
    }
}

/// The prefix of every name in a cluster, such as `demo-x7k2p`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InfraId(String);

impl InfraId {
    /// Leaves room in a 63-character label for `-bootstrap`.
    const MAX_LENGTH: usize = 53;

    /// The installer's prefix, with a digest in the place of its random characters.
    pub(crate) fn derive(cluster_name: &str, base_domain: &str) -> Self {
        const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        let mut prefix: Vec<char> = cluster_name.chars().collect();
        prefix.dedup_by(|a, b| *a == '-' && *b == '-');
        let prefix: String = prefix.into_iter().take(21).collect();
        let suffix: String = Sha256::digest(format!("{cluster_name}.{base_domain}"))
            .iter()
            .take(5)
            .filter_map(|byte| ALPHABET.get(usize::from(*byte) % ALPHABET.len()))
            .map(|byte| char::from(*byte))
            .collect();
        Self(format!("{}-{suffix}", prefix.trim_end_matches('-')))
    }

    /// The ID as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for InfraId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for InfraId {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.len() <= Self::MAX_LENGTH && dns::is_label(text) {
            return Ok(Self(text.to_owned()));
        }
        Err(ParseError(format!(
            "use up to {} lower-case letters, digits and inner hyphens, as in demo-x7k2p",
            Self::MAX_LENGTH
        )))
    }
}
