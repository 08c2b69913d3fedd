//! What a caller chooses about a run, besides its files.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::str::FromStr;

use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::{AgentSettings, ControlPlaneSet, InfraId, Install, ParseError, Release, dns};
use crate::diagnostic::{Code, Place, Policy};

#[derive(Clone, Debug)]
pub struct Options {
    pub release: Release,
    /// Each of these three comes with its line, unless a flag chose it.
    pub upgraded_to: Option<(Release, Option<Place>)>,
    pub install: Option<(Install, Option<Place>)>,
    pub control_plane_set: Option<(ControlPlaneSet, Option<Place>)>,
    pub infra_id: Option<InfraId>,
    pub sets: BTreeSet<Set>,
    pub api_version: ApiVersion,
    pub namespace: Option<Namespace>,
    /// The pools, MachineSets and Machines that are left to the cluster.
    pub unmanaged: BTreeMap<String, Option<Place>>,
    /// The addresses of the user's load balancer.
    pub load_balancer: Vec<(IpAddr, Option<Place>)>,
    /// Bootstrap has done its work, and its VM is no longer wanted.
    pub is_bootstrap_complete: bool,
    pub agent_config: AgentSettings,
    pub policy: Policy,
    /// The installer will load whatever is written, and wait for every Machine in it.
    pub beside_installer: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            release: Release::default(),
            upgraded_to: None,
            install: None,
            control_plane_set: None,
            infra_id: None,
            sets: BTreeSet::from([Set::Machines]),
            api_version: ApiVersion::default(),
            namespace: None,
            unmanaged: Default::default(),
            load_balancer: Vec::new(),
            is_bootstrap_complete: false,
            agent_config: AgentSettings::default(),
            policy: Policy::default(),
            beside_installer: false,
        }
    }
}

impl Options {
    pub fn install(&self) -> Install {
        self.install.map(|(install, _)| install).unwrap_or_default()
    }

    /// The release that the cluster runs now.
    pub fn running_release(&self) -> Release {
        self.upgraded_to.map_or(self.release, |(upgraded, _)| upgraded.max(self.release))
    }
}

/// A group of manifests that are written together.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = ParseError, parse_err_fn = unknown::<Set>)]
#[non_exhaustive]
pub enum Set {
    /// A VSphereMachine and a Machine for bootstrap, the control plane and pools given by file.
    Machines,
    /// A VSphereMachine and a Machine for every compute machine.
    Workers,
    /// The namespace, Clusters, VSphereClusters, failure domains and deployment zones.
    Cluster,
    /// Machine API Machines and MachineSets, the ControlPlaneMachineSet, addresses and claims.
    MachineApi,
    /// A Secret with each vCenter's user and password.
    Credentials,
    /// What Argo CD or `oc apply -k` may own in a running cluster: compute MachineSets with their
    /// autoscalers, and static compute Machines.
    Gitops,
}

fn unknown<T: VariantNames>(_: &str) -> ParseError {
    ParseError::one_of(T::VARIANTS)
}

impl Set {
    /// The word `all` stands for these sets.
    pub(crate) const ALL: [Self; 4] =
        [Self::Machines, Self::Workers, Self::Cluster, Self::MachineApi];

    pub(crate) fn is_of_the_machine_api(self) -> bool {
        matches!(self, Self::MachineApi | Self::Gitops)
    }

    pub(crate) fn every() -> BTreeSet<Self> {
        <Self as VariantArray>::VARIANTS.iter().copied().collect()
    }
}

/// One of the words that choose sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Include {
    All,
    One(Set),
}

impl Include {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Set::every().into_iter().map(Into::into).chain(["all"])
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = ParseError, parse_err_fn = unknown::<ApiVersion>)]
#[non_exhaustive]
pub enum ApiVersion {
    /// The installer writes this version.
    #[default]
    V1Beta1,
    /// This version is for a management cluster of one's own.
    V1Beta2,
}

/// The code of a finding, such as `undersized`, as `allow` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WarningCode(pub(crate) Code);

impl FromStr for WarningCode {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Code::named(text).map(Self).map_err(ParseError)
    }
}

/// The namespace of a cluster's Cluster API objects, in a management cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Namespace(pub(crate) String);

impl FromStr for Namespace {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let remedy =
            || ParseError("use up to 63 lower-case letters, digits and inner hyphens".to_owned());
        dns::is_label(text).then(|| Self(text.to_owned())).ok_or_else(remedy)
    }
}
