//! The kinds of saved object that are read.

use super::Header;
use crate::model::{Group, Kind, names};

/// The kinds that are read. Any other object is passed over.
#[derive(Clone, Copy)]
pub enum SavedKind {
    Ours(Kind),
    Infrastructure,
    ClusterVersion,
    ClusterOperator,
    Node,
    MachineConfigPool,
    MachineConfig,
    Route,
    ConfigMap,
}

/// The command that saves all that import and drift look at.
pub const SAVE_COMMAND: &str = "oc get -A -o json infrastructure,clusterversion,clusteroperators,nodes,\
    configmaps,machines.machine.openshift.io,machinesets.machine.openshift.io,\
    controlplanemachinesets,machineautoscalers,ipaddresses.ipam.cluster.x-k8s.io,\
    ipaddressclaims.ipam.cluster.x-k8s.io > cluster.json";

const CONFIG_GROUP: &str = "config.openshift.io";
const MACHINE_CONFIG_GROUP: &str = "machineconfiguration.openshift.io";

/// Each kind, with what `oc get` and a must-gather call it.
pub const KINDS: [(SavedKind, &str); 16] = [
    (SavedKind::Infrastructure, "infrastructures"),
    (SavedKind::ClusterVersion, "clusterversions"),
    (SavedKind::ClusterOperator, "clusteroperators"),
    (SavedKind::Node, "nodes"),
    (SavedKind::MachineConfigPool, "machineconfigpools"),
    (SavedKind::MachineConfig, "machineconfigs"),
    (SavedKind::Route, "routes"),
    (SavedKind::ConfigMap, "configmaps"),
    (SavedKind::Ours(Kind::Machine), "machines"),
    (SavedKind::Ours(Kind::MachineSet), "machinesets"),
    (SavedKind::Ours(Kind::ControlPlaneMachineSet), "controlplanemachinesets"),
    (SavedKind::Ours(Kind::MachineAutoscaler), "machineautoscalers"),
    (SavedKind::Ours(Kind::IpAddress), "ipaddresses"),
    (SavedKind::Ours(Kind::IpAddressClaim), "ipaddressclaims"),
    (SavedKind::Ours(Kind::VSphereMachine), "vspheremachines"),
    (SavedKind::Ours(Kind::ClusterApiMachine), "machines"),
];

impl SavedKind {
    pub(super) fn group_and_name(self) -> (&'static str, &'static str) {
        match self {
            Self::Ours(kind) => (kind.group().name(), kind.name()),
            Self::Infrastructure => (CONFIG_GROUP, "Infrastructure"),
            Self::ClusterVersion => (CONFIG_GROUP, "ClusterVersion"),
            Self::ClusterOperator => (CONFIG_GROUP, "ClusterOperator"),
            Self::Node => ("", "Node"),
            Self::MachineConfigPool => (MACHINE_CONFIG_GROUP, "MachineConfigPool"),
            Self::MachineConfig => (MACHINE_CONFIG_GROUP, "MachineConfig"),
            Self::Route => ("route.openshift.io", "Route"),
            Self::ConfigMap => ("", "ConfigMap"),
        }
    }

    /// An object of the Machine API that names no namespace is taken to be in the one where it works.
    pub fn namespace_of(self, header: &Header) -> &str {
        match (self, header.metadata.namespace.as_str()) {
            (Self::Ours(kind), "") if !kind.is_of_cluster_api() => names::MACHINE_API_NAMESPACE,
            (_, namespace) => namespace,
        }
    }

    /// An object without an `apiVersion` is known by its kind alone.
    pub(super) fn of(header: &Header) -> Option<Self> {
        KINDS.into_iter().map(|(kind, _)| kind).find(|kind| {
            let (group, name) = kind.group_and_name();
            name == header.kind
                && (header.api_version.is_empty() || group == Group::name_in(&header.api_version))
        })
    }
}
