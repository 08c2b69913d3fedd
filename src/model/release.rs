//! The OpenShift releases, and the one table of how their installers differ.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use Support::{Gated, Open, Refused, Unknown};
use TemplateName::{FailureDomain, RegionAndZone};
use strum::{IntoStaticStr, VariantArray};

use super::{OsStream, ParseError};

/// A release of OpenShift whose installer capvgen can match.
///
/// Parse one from `4.19` or `4.19.3`. The default is 4.22, and stays so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Release(&'static Traits);

/// What one release's installer does, where releases differ.
#[derive(PartialEq, Eq)]
pub(crate) struct Traits {
    name: &'static str,
    pub template_name: TemplateName,
    pub null_creation_timestamp: bool,
    /// Workers' file numbers are padded by the count of machines, and not by that of MachineSets.
    pub pads_workers_by_machines: bool,
    /// The installer takes no fewer control-plane machines than this.
    pub least_control_plane: u64,
    /// An early build took one control-plane machine beside workers, whatever the least is.
    pub some_builds_take_one_master: bool,
    pub refuses_unknown_keys: bool,
    /// Its Infrastructure lists each VIP among the machine networks.
    pub lists_vips_as_machine_networks: bool,
    /// The cluster updates the templates of its MachineSets by default.
    pub manages_boot_images: bool,
    /// The agent installer takes no more control-plane machines than this.
    pub agent_most_control_plane: u64,
    /// The agent installer knows `minimalISO`.
    pub agent_has_minimal_iso: bool,
    /// The agent installer needs VIPs, and needs them in a machine network.
    pub agent_checks_vips: bool,
    /// The agent installer limits `hostPrefix`, and needs a node subnet for each machine.
    pub agent_counts_node_subnets: bool,
    pub os_stream: OsStream,
    /// The installer knows capability sets up to `v4.<this>`.
    pub newest_capability_set: u8,
    /// The installer knows this many of the capabilities, in their declared order.
    pub capabilities: usize,
    static_addresses: Support,
    several_vcenters: Support,
    vcenters_after_install: Support,
    several_networks: Support,
    node_networking: Support,
    data_disks: Support,
    disk_setup: Support,
    host_groups: Support,
    dns_records: Support,
    os_streams: Support,
    pki: Support,
    ipam_v1beta2: Support,
    cluster_api_management: Support,
}

/// What follows `<infra-id>-rhcos-` in the name of a default template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateName {
    RegionAndZone,
    FailureDomain,
}

impl TemplateName {
    pub fn of(self, infra_id: &super::InfraId, domain: &str, [region, zone]: [&str; 2]) -> String {
        match self {
            Self::RegionAndZone => format!("{infra_id}-rhcos-{region}-{zone}"),
            Self::FailureDomain => format!("{infra_id}-rhcos-{domain}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// The installer has never heard of it.
    Unknown,
    Refused,
    /// It needs its feature gate.
    Gated,
    /// It needs a gate that `TechPreviewNoUpgrade` leaves off.
    DevPreview,
    /// Its gate is on by default.
    Open,
    /// Its gate is gone.
    Ungated,
}

#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Feature {
    StaticAddresses,
    SeveralVCenters,
    /// A running cluster may gain or lose a vCenter.
    VCentersAfterInstall,
    SeveralNetworks,
    NodeNetworking,
    DataDisks,
    DiskSetup,
    HostGroups,
    DnsRecords,
    OsStreams,
    Pki,
    IpamV1Beta2,
    ClusterApiControlPlane,
    ClusterApiCompute,
}

// Each row names what changed since the one before.
const V4_17: Traits = Traits {
    name: "4.17",
    template_name: RegionAndZone,
    null_creation_timestamp: true,
    pads_workers_by_machines: false,
    least_control_plane: 1,
    some_builds_take_one_master: true,
    refuses_unknown_keys: false,
    lists_vips_as_machine_networks: false,
    manages_boot_images: false,
    agent_most_control_plane: 3,
    agent_has_minimal_iso: false,
    agent_checks_vips: false,
    agent_counts_node_subnets: false,
    os_stream: OsStream::Rhel9,
    newest_capability_set: 17,
    capabilities: 16,
    static_addresses: Open,
    several_vcenters: Gated,
    vcenters_after_install: Unknown,
    several_networks: Refused,
    node_networking: Unknown,
    data_disks: Unknown,
    disk_setup: Unknown,
    host_groups: Unknown,
    dns_records: Unknown,
    os_streams: Unknown,
    pki: Unknown,
    ipam_v1beta2: Unknown,
    cluster_api_management: Unknown,
};
const V4_18: Traits = Traits {
    name: "4.18",
    least_control_plane: 2,
    agent_most_control_plane: 5,
    agent_has_minimal_iso: true,
    newest_capability_set: 18,
    capabilities: 17,
    several_vcenters: Open,
    several_networks: Gated,
    node_networking: Gated,
    ..V4_17
};
const V4_19: Traits = Traits {
    name: "4.19",
    template_name: FailureDomain,
    least_control_plane: 3,
    agent_checks_vips: true,
    lists_vips_as_machine_networks: true,
    static_addresses: Support::Ungated,
    data_disks: Gated,
    host_groups: Gated,
    ..V4_18
};
const V4_20: Traits = Traits {
    name: "4.20",
    some_builds_take_one_master: false,
    agent_counts_node_subnets: true,
    several_networks: Open,
    node_networking: Open,
    data_disks: Open,
    disk_setup: Gated,
    ..V4_19
};
const V4_21: Traits = Traits {
    name: "4.21",
    null_creation_timestamp: false,
    dns_records: Gated,
    ipam_v1beta2: Gated,
    ..V4_20
};
const V4_22: Traits = Traits {
    name: "4.22",
    refuses_unknown_keys: true,
    manages_boot_images: true,
    vcenters_after_install: Support::DevPreview,
    host_groups: Open,
    os_streams: Gated,
    ipam_v1beta2: Unknown,
    cluster_api_management: Support::DevPreview,
    ..V4_21
};
const V4_23: Traits = Traits {
    name: "4.23",
    pads_workers_by_machines: true,
    capabilities: 19,
    vcenters_after_install: Gated,
    os_streams: Open,
    pki: Gated,
    cluster_api_management: Refused,
    ..V4_22
};
const V5_0: Traits = Traits { name: "5.0", os_stream: OsStream::Rhel10, ..V4_23 };
const TABLE: &[Traits] = &[V4_17, V4_18, V4_19, V4_20, V4_21, V4_22, V4_23, V5_0];

impl Release {
    /// Returns every release that this version of capvgen knows, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
    }

    pub(crate) fn traits(self) -> &'static Traits {
        self.0
    }

    pub(crate) fn support(self, feature: Feature) -> Support {
        match feature {
            Feature::StaticAddresses => self.0.static_addresses,
            Feature::SeveralVCenters => self.0.several_vcenters,
            Feature::VCentersAfterInstall => self.0.vcenters_after_install,
            Feature::SeveralNetworks => self.0.several_networks,
            Feature::DataDisks => self.0.data_disks,
            Feature::HostGroups => self.0.host_groups,
            Feature::NodeNetworking => self.0.node_networking,
            Feature::DiskSetup => self.0.disk_setup,
            Feature::DnsRecords => self.0.dns_records,
            Feature::OsStreams => self.0.os_streams,
            Feature::Pki => self.0.pki,
            Feature::IpamV1Beta2 => self.0.ipam_v1beta2,
            Feature::ClusterApiControlPlane | Feature::ClusterApiCompute => {
                self.0.cluster_api_management
            }
        }
    }
}

impl Feature {
    pub fn every() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether a cluster gains it by an upgrade. Any other acts only while the installer runs.
    pub fn comes_with_an_upgrade(self) -> bool {
        use Feature::*;
        let of_vms = matches!(self, StaticAddresses | SeveralNetworks | DataDisks | HostGroups);
        of_vms || matches!(self, SeveralVCenters | VCentersAfterInstall | NodeNetworking)
    }

    /// Returns the name of its feature gate.
    pub fn gate(self) -> &'static str {
        match self {
            Self::StaticAddresses => "VSphereStaticIPs",
            Self::SeveralVCenters => "VSphereMultiVCenters",
            Self::VCentersAfterInstall => "VSphereMultiVCenterDay2",
            Self::SeveralNetworks | Self::NodeNetworking => "VSphereMultiNetworks",
            Self::DataDisks => "VSphereMultiDisk",
            Self::DiskSetup => "MultiDiskSetup",
            Self::HostGroups => "VSphereHostVMGroupZonal",
            Self::DnsRecords => "OnPremDNSRecords",
            Self::OsStreams => "OSStreams",
            Self::Pki => "ConfigurablePKI",
            Self::IpamV1Beta2 => "ClusterAPIMachineManagement",
            Self::ClusterApiControlPlane => "ClusterAPIControlPlaneInstall",
            Self::ClusterApiCompute => "ClusterAPIComputeInstall",
        }
    }
}

impl Default for Release {
    /// This is not the newest release, since an upgrade of capvgen must not change committed files.
    fn default() -> Self {
        Self(&V4_22)
    }
}

impl Ord for Release {
    /// An older release is less than a newer one.
    fn cmp(&self, other: &Self) -> Ordering {
        let age = |release: &Self| TABLE.iter().position(|row| row.name == release.0.name);
        age(self).cmp(&age(other))
    }
}

impl PartialOrd for Release {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Release {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let version = text.strip_prefix('v').unwrap_or(text);
        let is_patch = |rest: &str| {
            rest.strip_prefix('.').is_some_and(|patch| {
                patch.starts_with(|character: char| character.is_ascii_digit())
            })
        };
        Self::all()
            .find(|release| {
                version
                    .strip_prefix(release.0.name)
                    .is_some_and(|rest| rest.is_empty() || is_patch(rest))
            })
            .ok_or_else(|| ParseError::one_of(Self::all()))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name)
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Release({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_release_means_its_minor() {
        for text in ["4.19", "4.19.3", "v4.19.0-rc.1"] {
            assert_eq!(text.parse::<Release>().unwrap().to_string(), "4.19");
        }
        assert_eq!("5.0.1".parse::<Release>().unwrap().to_string(), "5.0");
        for text in ["5", "4.2", "4.190", "4.19.", "4.16", "4", ""] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }
}
