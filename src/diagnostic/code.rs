//! The stable name and the usual severity of each kind of finding.

use std::fmt;

use super::{Severity, words};

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// Each has an entry in `explanations.yaml`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const EVERY: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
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
    // Pools
    PoolName "pool-name" Error,
    SimilarPoolName "similar-pool-name" Warning,
    UnknownZone "unknown-zone" Error,
    DefaultZonesLost "default-zones-lost" Warning,
    CpuTopology "cpu-topology" Error,
    InheritedCpuTopology "inherited-cpu-topology" Warning,
    Undersized "undersized" Warning,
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
    // Releases and versions
    FeatureGate "feature-gate" Warning,
    SingleNode "single-node" Error,
    NotInV1Beta2 "not-in-v1beta2" Error,
    InstallerConflict "installer-conflict" Error,
    ForeignState "foreign-state" Warning,
    // Several clusters
    SharedAddress "shared-address" Error,
    SharedBootstrapAddress "shared-bootstrap-address" Warning,
    SharedInfraId "shared-infra-id" Error,
    SharedOutput "shared-output" Error,
    // Exports, imports and verification
    DerivedInfraId "derived-infra-id" Warning,
    DefaultTemplate "default-template" Warning,
    NotExported "not-exported" Warning,
    UnconfirmedSetting "unconfirmed-setting" Warning,
    CannotExport "cannot-export" Error,
    InvalidListing "invalid-listing" Error,
    MissingClusterData "missing-cluster-data" Error,
}

impl Code {
    /// The error is a remedy.
    pub fn named(name: &str) -> Result<Self, String> {
        let codes = || Self::EVERY.iter().copied();
        codes().find(|code| code.name() == name).ok_or_else(|| {
            words::did_you_mean(name, codes().map(Self::name))
                .unwrap_or_else(|| "`capvgen explain` lists the codes".to_owned())
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
