//! The stable name and the usual severity of each kind of finding.

use strum::{Display, IntoStaticStr, VariantArray};

use super::{Severity, words};

/// A finding on input that an earlier release generated from is advisory: it fails `validate`
/// alone. Elsewhere it is a warning, even when warnings are strict, and it can be allowed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Error,
    Warning,
    AdvisoryError,
    AdvisoryWarning,
}

macro_rules! codes {
    ($($variant:ident $name:literal $class:ident,)*) => {
        /// Each has an entry in `explanations.yaml`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Display, IntoStaticStr, VariantArray)]
        pub enum Code {
            $(#[strum(to_string = $name)] $variant,)*
        }

        impl Code {
            fn class(self) -> Class {
                match self {
                    $(Self::$variant => Class::$class,)*
                }
            }
        }
    };
}

codes! {
    // Files
    UnreadableFile "unreadable-file" Error,
    Encoding "encoding" Error,
    LimitExceeded "limit-exceeded" Error,
    Syntax "syntax" Error,
    Indentation "indentation" Error,
    Tab "tab" Error,
    StrayText "stray-text" Error,
    ExtraDocument "extra-document" Error,
    WrongFileKind "wrong-file-kind" Error,
    Placeholder "placeholder" Error,
    // Keys and values
    UnknownKey "unknown-key" Warning,
    DuplicateKey "duplicate-key" Error,
    MissingField "missing-field" Error,
    WrongType "wrong-type" Error,
    InvalidValue "invalid-value" Error,
    OutOfRange "out-of-range" Error,
    TooManyItems "too-many-items" Error,
    UnquotedValue "unquoted-value" Warning,
    InvisibleCharacter "invisible-character" Warning,
    PastedText "pasted-text" Warning,
    StraySecret "stray-secret" Error,
    InvalidName "invalid-name" Error,
    DuplicateName "duplicate-name" Error,
    NameTooLong "name-too-long" Warning,
    ConflictingFields "conflicting-fields" Error,
    IgnoredField "ignored-field" Warning,
    // vCenters and failure domains
    NotVSphere "not-vsphere" Error,
    InvalidServer "invalid-server" Error,
    UnknownServer "unknown-server" Error,
    UnknownDatacenter "unknown-datacenter" Error,
    InvalidPath "invalid-path" Error,
    PathMismatch "path-mismatch" Error,
    SlashInName "slash-in-name" Warning,
    InvalidTag "invalid-tag" Error,
    ZoneType "zone-type" Error,
    MissingCredentials "missing-credentials" Error,
    NotInContext "not-in-context" Error,
    AmbiguousName "ambiguous-name" Error,
    UnusedContext "unused-context" Warning,
    MissingTemplate "missing-template" AdvisoryError,
    MissingResourcePool "missing-resource-pool" AdvisoryWarning,
    // Pools
    PoolName "pool-name" Error,
    SimilarPoolName "similar-pool-name" Warning,
    UnknownZone "unknown-zone" Error,
    DefaultZonesLost "default-zones-lost" Warning,
    CpuTopology "cpu-topology" Error,
    InheritedCpuTopology "inherited-cpu-topology" Warning,
    Undersized "undersized" Warning,
    InvalidAutoscaling "invalid-autoscaling" AdvisoryError,
    InvalidHivePool "invalid-hive-pool" AdvisoryError,
    PoolLeftOut "pool-left-out" AdvisoryWarning,
    ChosenBySet "chosen-by-set" Warning,
    UnevenControlPlane "uneven-control-plane" Warning,
    OverriddenTopology "overridden-topology" AdvisoryWarning,
    // Networks and addresses
    InvalidCidr "invalid-cidr" Error,
    NetworkOverlap "network-overlap" Error,
    InvalidAddress "invalid-address" Error,
    VipFamily "vip-family" Error,
    DuplicateAddress "duplicate-address" Error,
    ReservedAddress "reserved-address" Error,
    UnreachableGateway "unreachable-gateway" Warning,
    OutsideMachineNetwork "outside-machine-network" Warning,
    HostCount "host-count" Error,
    MixedAddressing "mixed-addressing" Warning,
    InvalidRange "invalid-range" Error,
    RangeOverlap "range-overlap" Error,
    RangeExhausted "range-exhausted" Error,
    ZoneWithoutRange "zone-without-range" Error,
    SeveralAddresses "several-addresses" AdvisoryWarning,
    UnstableAddresses "unstable-addresses" Warning,
    // What the installer refuses in fields that reach no machine file
    InvalidNetworking "invalid-networking" AdvisoryError,
    InvalidProxy "invalid-proxy" AdvisoryError,
    InvalidPullSecret "invalid-pull-secret" AdvisoryError,
    InvalidSshKey "invalid-ssh-key" AdvisoryError,
    InvalidTrustBundle "invalid-trust-bundle" AdvisoryError,
    InvalidMirror "invalid-mirror" AdvisoryError,
    InvalidCapabilities "invalid-capabilities" AdvisoryError,
    InvalidDiskSetup "invalid-disk-setup" AdvisoryError,
    InvalidOption "invalid-option" AdvisoryError,
    Unsupported "unsupported" AdvisoryError,
    // What it accepts, and fails on later
    UnusablePullSecret "unusable-pull-secret" AdvisoryWarning,
    UserWithoutDomain "user-without-domain" AdvisoryWarning,
    ProxiedTraffic "proxied-traffic" AdvisoryWarning,
    ShadowedAddress "shadowed-address" AdvisoryWarning,
    TooFewNodeSubnets "too-few-node-subnets" AdvisoryWarning,
    SameTopology "same-topology" AdvisoryWarning,
    UnevenMemory "uneven-memory" AdvisoryWarning,
    ControlPlaneCount "control-plane-count" AdvisoryWarning,
    MachineApiPath "machine-api-path" AdvisoryWarning,
    // Releases and versions
    FeatureGate "feature-gate" Warning,
    SingleNode "single-node" Error,
    NotInV1Beta2 "not-in-v1beta2" Error,
    NotInClusterApi "not-in-cluster-api" AdvisoryWarning,
    InstallerConflict "installer-conflict" Error,
    ForeignState "foreign-state" Warning,
    // The output folder
    StaleFile "stale-file" AdvisoryWarning,
    OrphanedFile "orphaned-file" AdvisoryWarning,
    NotComparable "not-comparable" Error,
    // Several clusters
    SharedAddress "shared-address" Error,
    SharedBootstrapAddress "shared-bootstrap-address" Warning,
    SharedRange "shared-range" AdvisoryWarning,
    SharedName "shared-name" Error,
    SharedNamespace "shared-namespace" AdvisoryWarning,
    SharedInfraId "shared-infra-id" Error,
    SharedOutput "shared-output" Error,
    // Exports, imports and verification
    DerivedInfraId "derived-infra-id" Warning,
    DefaultTemplate "default-template" Warning,
    NotExported "not-exported" Warning,
    LoadBalancerAddress "load-balancer-address" Warning,
    UnconfirmedSetting "unconfirmed-setting" Warning,
    CannotExport "cannot-export" Error,
    InvalidListing "invalid-listing" Error,
    IncompleteListing "incomplete-listing" AdvisoryWarning,
    MissingClusterData "missing-cluster-data" Error,
    SkippedFile "skipped-file" AdvisoryWarning,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn severity(self) -> Severity {
        match self.class() {
            Class::Error | Class::AdvisoryError => Severity::Error,
            Class::Warning | Class::AdvisoryWarning => Severity::Warning,
        }
    }

    pub fn is_advisory(self) -> bool {
        matches!(self.class(), Class::AdvisoryError | Class::AdvisoryWarning)
    }

    pub fn can_be_allowed(self) -> bool {
        self.class() != Class::Error
    }

    pub fn every() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// The error is a remedy.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::every().find(|code| code.name() == name).ok_or_else(|| {
            words::did_you_mean(name, Self::every().map(Self::name))
                .unwrap_or_else(|| "use the code of a finding, such as `undersized`".to_owned())
        })
    }
}
