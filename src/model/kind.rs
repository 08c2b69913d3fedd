//! The kinds of object that capvgen writes, and the VMs that they stand for.

use strum::{IntoStaticStr, VariantArray};

use super::Set;
use super::names::CONTROL_PLANE_TEMPLATE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum Group {
    #[strum(to_string = "")]
    Core,
    #[strum(to_string = "cluster.x-k8s.io")]
    ClusterApi,
    #[strum(to_string = "infrastructure.cluster.x-k8s.io")]
    Provider,
    #[strum(to_string = "ipam.cluster.x-k8s.io")]
    Ipam,
    #[strum(to_string = "machine.openshift.io")]
    MachineApi,
    #[strum(to_string = "autoscaling.openshift.io")]
    Autoscaling,
    #[strum(to_string = "kustomize.config.k8s.io")]
    Kustomize,
    #[strum(to_string = "vim25")]
    VCenter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
pub enum Kind {
    Namespace,
    Secret,
    Cluster,
    VSphereCluster,
    VSphereFailureDomain,
    VSphereDeploymentZone,
    VSphereMachine,
    #[strum(to_string = "Machine")]
    ClusterApiMachine,
    Machine,
    MachineSet,
    ControlPlaneMachineSet,
    #[strum(to_string = "IPAddress")]
    IpAddress,
    #[strum(to_string = "IPAddressClaim")]
    IpAddressClaim,
    MachineAutoscaler,
    Kustomization,
    VirtualMachine,
}

impl Group {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Returns the group that an `apiVersion` names.
    pub fn name_in(api_version: &str) -> &str {
        api_version.split_once('/').map_or("", |(group, _)| group)
    }
}

impl Kind {
    /// The keys that lead from an object to the Machine that it is, or has as its template.
    pub fn machine_keys(self) -> &'static [&'static str] {
        match self {
            Self::MachineSet => &["spec", "template"],
            Self::ControlPlaneMachineSet => &["spec", "template", CONTROL_PLANE_TEMPLATE],
            _ => &[],
        }
    }

    /// Tells whether the kind is one of Cluster API, or of its vSphere provider.
    pub fn is_of_cluster_api(self) -> bool {
        matches!(self.group(), Group::ClusterApi | Group::Provider)
    }

    /// Returns the name as it stands in an object's `kind`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn group(self) -> Group {
        match self {
            Self::Namespace | Self::Secret => Group::Core,
            Self::Cluster | Self::ClusterApiMachine => Group::ClusterApi,
            Self::VSphereCluster
            | Self::VSphereFailureDomain
            | Self::VSphereDeploymentZone
            | Self::VSphereMachine => Group::Provider,
            Self::Machine | Self::MachineSet | Self::ControlPlaneMachineSet => Group::MachineApi,
            Self::IpAddress | Self::IpAddressClaim => Group::Ipam,
            Self::MachineAutoscaler => Group::Autoscaling,
            Self::Kustomization => Group::Kustomize,
            Self::VirtualMachine => Group::VCenter,
        }
    }

    /// Returns the kind's `apiVersion`. The version counts only for the kinds of Cluster API.
    pub fn api_version(self, version: super::ApiVersion) -> String {
        let group = self.group().name();
        match self.group() {
            Group::Core => "v1".to_owned(),
            Group::MachineApi if self == Self::ControlPlaneMachineSet => format!("{group}/v1"),
            Group::MachineApi | Group::Autoscaling | Group::Kustomize | Group::VCenter => {
                format!("{group}/v1beta1")
            }
            Group::ClusterApi | Group::Provider | Group::Ipam => format!("{group}/{version}"),
        }
    }

    /// Finds the kind from an object's `apiVersion` and `kind`, in whatever version.
    pub fn parse(api_version: &str, name: &str) -> Option<Self> {
        let group = Group::name_in(api_version);
        Self::VARIANTS
            .iter()
            .copied()
            .find(|kind| kind.name() == name && kind.group().name() == group)
    }

    /// Returns the sets that contain objects of this kind.
    pub fn sets(self) -> &'static [Set] {
        match self.group() {
            _ if self == Self::Secret => &[Set::Credentials],
            _ if matches!(self, Self::VSphereMachine | Self::ClusterApiMachine) => {
                &[Set::Machines, Set::Workers]
            }
            _ if matches!(self, Self::Machine | Self::MachineSet) => {
                &[Set::MachineApi, Set::Gitops]
            }
            Group::Autoscaling | Group::Kustomize => &[Set::Gitops],
            Group::VCenter => &[],
            Group::Core | Group::ClusterApi | Group::Provider => &[Set::Cluster],
            Group::Ipam | Group::MachineApi => &[Set::MachineApi],
        }
    }
}
