//! What changes each setting of the config after the install, if anything does.

/// The object of a running cluster that holds a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Infrastructure,
    Network,
    MachineConfigs,
    FeatureGate,
    Proxy,
    TrustBundle,
    ImageDigestMirrorSet,
    ClusterVersion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AfterInstall {
    /// The cluster depends on it, and it cannot change.
    Fixed,
    ChangedIn(Holder),
    /// Only the installer reads it.
    Unused,
    /// It decides only how capvgen checks, or what it writes.
    OwnOption,
    /// It is told in another way.
    Elsewhere,
}

/// The first row whose path is the setting's, or that of one of its parents, counts.
const TABLE: &[(&str, AfterInstall)] = {
    use AfterInstall::{ChangedIn, Elsewhere, Fixed, OwnOption};
    use Holder::*;
    &[
        ("infraID", Fixed),
        ("fips", Fixed),
        ("cpuPartitioningMode", Fixed),
        ("networking.networkType", Fixed),
        // A second address family can be added or dropped. The first cannot change.
        ("platform.vsphere.apiVIPs[0]", Fixed),
        ("platform.vsphere.ingressVIPs[0]", Fixed),
        ("networking.machineNetwork[0]", Fixed),
        ("networking.serviceNetwork[0]", Fixed),
        ("networking.clusterNetwork[0].hostPrefix", Fixed),
        ("platform.vsphere.apiVIPs", ChangedIn(Infrastructure)),
        ("platform.vsphere.ingressVIPs", ChangedIn(Infrastructure)),
        ("platform.vsphere.nodeNetworking", ChangedIn(Infrastructure)),
        ("networking.machineNetwork", ChangedIn(Infrastructure)),
        ("networking.serviceNetwork", ChangedIn(Network)),
        ("networking.clusterNetwork", ChangedIn(Network)),
        ("sshKey", ChangedIn(MachineConfigs)),
        ("featureSet", ChangedIn(FeatureGate)),
        ("featureGates", ChangedIn(FeatureGate)),
        ("proxy", ChangedIn(Proxy)),
        ("additionalTrustBundle", ChangedIn(TrustBundle)),
        ("additionalTrustBundlePolicy", ChangedIn(TrustBundle)),
        ("imageDigestSources", ChangedIn(ImageDigestMirrorSet)),
        ("imageContentSources", ChangedIn(ImageDigestMirrorSet)),
        ("capabilities", ChangedIn(ClusterVersion)),
        ("platform.vsphere.vcenters", Elsewhere),
        ("metadata.name", Elsewhere),
        ("baseDomain", Elsewhere),
        ("allow", OwnOption),
        ("apiVersion", Elsewhere),
        ("bootstrapComplete", Elsewhere),
        ("controlPlaneMachineSet", Elsewhere),
        ("failOn", OwnOption),
        ("include", OwnOption),
        ("install", Elsewhere),
        ("loadBalancer", Elsewhere),
        ("namespace", Elsewhere),
        ("openshift", Elsewhere),
        ("output", OwnOption),
        ("strict", OwnOption),
        ("unmanaged", Elsewhere),
        ("upgradedTo", Elsewhere),
    ]
};

pub fn after_install(path: &str) -> AfterInstall {
    let is_within = |parent: &str| {
        path.strip_prefix(parent)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let row = TABLE.iter().find(|(parent, _)| is_within(parent));
    row.map_or(AfterInstall::Unused, |(_, after)| *after)
}
