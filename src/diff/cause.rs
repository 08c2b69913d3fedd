//! Why a change is hazardous. Each hazard has one or more causes, and each cause has its own words.

use std::net::IpAddr;

use serde::Serialize;

use crate::cluster::spelling;
use crate::model::Hazard;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    NoExecuteTaint,
    /// A control-plane machine's replacement claims its address from a pool that nothing serves.
    UnboundClaim,
    /// The Machine API seeks a VM on the server and in the datacenter that its Machine names.
    OtherDatacenter,
    /// The Machine API destroys no VM that has more disks than its Machine names.
    FewerDisks,
    SeveralMasters,
    NoRouterNode,
    /// A set that had `replicas` no longer states them.
    ReplicasDropped,
    /// A new set states no `replicas`, and its autoscaler's minimum is not one.
    StartsWithOne,
    /// `is_freed` if this change deletes the holder's VM, or gives the holder another address.
    AddressHeld {
        address: IpAddr,
        holder: String,
        is_freed: bool,
    },
    /// A control-plane machine's replacement would start on the address of the one that still runs.
    MasterKeepsAddress,
    Lacks(Need),
    /// `hosts` would keep each machine of the pool in its zone.
    Reshuffled {
        pool: String,
        hosts: Vec<PinnedHost>,
    },
    /// The cluster's name or its base domain changes.
    OtherDomain,
    /// The setting with this path is fixed at the install.
    FixedAtInstall(String),
    /// The release does not let a running cluster gain or lose this vCenter.
    FixedVCenters(String),
}

/// Something that a machine needs, and that the old side does not show the cluster to have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    VCenter(String),
    FailureDomain(String),
    Template { name: String, server: String },
    Secret(String),
}

/// An entry of a pool's `hosts`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PinnedHost {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub failure_domain: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_device: Option<NetworkDevice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkDevice {
    pub ip_addrs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gateway: Option<IpAddr>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nameservers: Vec<IpAddr>,
}

impl Need {
    pub fn template(server: &str, path: &str) -> Self {
        Self::Template { name: spelling::bare_name(path).to_owned(), server: server.to_owned() }
    }
}

impl Cause {
    pub fn hazard(&self) -> Hazard {
        match self {
            Self::NoExecuteTaint => Hazard::EvictsPods,
            Self::UnboundClaim => Hazard::Stalls,
            Self::OtherDatacenter | Self::FewerDisks => Hazard::DeleteFirst,
            Self::SeveralMasters => Hazard::RisksQuorum,
            Self::NoRouterNode => Hazard::NoRouters,
            Self::ReplicasDropped | Self::StartsWithOne => Hazard::ResetsReplicas,
            Self::AddressHeld { .. } | Self::MasterKeepsAddress => Hazard::AddressInUse,
            Self::Lacks(_) => Hazard::NotInCluster,
            Self::Reshuffled { .. } => Hazard::Reshuffles,
            Self::OtherDomain | Self::FixedAtInstall(_) | Self::FixedVCenters(_) => {
                Hazard::Impossible
            }
        }
    }

    /// Whether no order of steps gets round it.
    pub fn forbids_steps(&self) -> bool {
        matches!(self, Self::MasterKeepsAddress | Self::AddressHeld { is_freed: false, .. })
            || self.hazard() == Hazard::Impossible
    }
}
