//! The OpenShift releases, and the one table of how their installers differ.

use std::fmt;
use std::str::FromStr;

use strum::{IntoStaticStr, VariantArray};

use super::ParseError;
use Support::{Gated, Open, Unknown};
use TemplateName::{FailureDomain, RegionAndZone};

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
    several_vcenters: Support,
    several_networks: Support,
    data_disks: Support,
    host_groups: Support,
    ipam_v1beta2: Support,
    pub single_node: bool,
    pub refuses_unknown_keys: bool,
}

/// What follows `<infra-id>-rhcos-` in the name of a default template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateName {
    RegionAndZone,
    FailureDomain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// The installer has never heard of it.
    Unknown,
    /// It needs its feature gate.
    Gated,
    Open,
}

/// Each is named as its feature gate is.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Feature {
    #[strum(to_string = "VSphereMultiVCenters")]
    SeveralVCenters,
    #[strum(to_string = "VSphereMultiNetworks")]
    SeveralNetworks,
    #[strum(to_string = "VSphereMultiDisk")]
    DataDisks,
    #[strum(to_string = "VSphereHostVMGroupZonal")]
    HostGroups,
    #[strum(to_string = "ClusterAPIMachineManagement")]
    IpamV1Beta2,
}

// Each row names what changed since the one before.
const V4_17: Traits = Traits {
    name: "4.17",
    template_name: RegionAndZone,
    null_creation_timestamp: true,
    several_vcenters: Gated,
    several_networks: Open,
    data_disks: Unknown,
    host_groups: Unknown,
    ipam_v1beta2: Unknown,
    single_node: true,
    refuses_unknown_keys: false,
};
const V4_18: Traits = Traits { name: "4.18", several_networks: Gated, ..V4_17 };
const V4_19: Traits = Traits {
    name: "4.19",
    template_name: FailureDomain,
    several_vcenters: Open,
    data_disks: Gated,
    host_groups: Gated,
    ..V4_18
};
const V4_20: Traits =
    Traits { name: "4.20", several_networks: Open, data_disks: Open, single_node: false, ..V4_19 };
const V4_21: Traits = Traits { name: "4.21", null_creation_timestamp: false, ..V4_20 };
const V4_22: Traits =
    Traits { name: "4.22", refuses_unknown_keys: true, ipam_v1beta2: Gated, ..V4_21 };
const TABLE: &[Traits] = &[V4_17, V4_18, V4_19, V4_20, V4_21, V4_22];

impl Release {
    /// Every release that this version of capvgen knows, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
    }

    pub(crate) fn traits(self) -> &'static Traits {
        self.0
    }

    pub(crate) fn support(self, feature: Feature) -> Support {
        match feature {
            Feature::SeveralVCenters => self.0.several_vcenters,
            Feature::SeveralNetworks => self.0.several_networks,
            Feature::DataDisks => self.0.data_disks,
            Feature::HostGroups => self.0.host_groups,
            Feature::IpamV1Beta2 => self.0.ipam_v1beta2,
        }
    }
}

impl Feature {
    pub fn every() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn gate(self) -> &'static str {
        self.into()
    }
}

impl Default for Release {
    /// Not "the newest": an upgrade of capvgen must not change committed files.
    fn default() -> Self {
        Self(&V4_22)
    }
}

impl FromStr for Release {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let version = text.strip_prefix('v').unwrap_or(text);
        let is_patch = |rest: &str| {
            rest.strip_prefix('.')
                .is_some_and(|patch| patch.starts_with(|c: char| c.is_ascii_digit()))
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
        for text in ["4.2", "4.190", "4.19.", "4.16", "4", ""] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }
}
