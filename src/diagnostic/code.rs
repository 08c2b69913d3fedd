//! The stable name and the weight of each kind of finding.

use strum::{Display, IntoStaticStr, VariantArray};

use super::{Weight, words};

macro_rules! codes {
    ($($variant:ident $name:literal $weight:ident,)*) => {
        /// Each code has an entry in the folder `explanations`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Display, IntoStaticStr, VariantArray)]
        pub enum Code {
            $(#[strum(to_string = $name)] $variant,)*
        }

        impl Code {
            pub fn weight(self) -> Weight {
                match self {
                    $(Self::$variant => Weight::$weight,)*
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
    ExtendsCycle "extends-cycle" Error,
    KeyInParent "key-in-parent" Error,
    Placeholder "placeholder" Error,
    // Keys and values
    UnknownKey "unknown-key" Liftable,
    DuplicateKey "duplicate-key" Error,
    MissingField "missing-field" Error,
    WrongType "wrong-type" Error,
    InvalidValue "invalid-value" Error,
    OutOfRange "out-of-range" Error,
    TooManyItems "too-many-items" Error,
    UnquotedValue "unquoted-value" Warning,
    ValueCutShort "value-cut-short" Error,
    OctalNumber "octal-number" Liftable,
    InvisibleCharacter "invisible-character" Warning,
    PastedText "pasted-text" Warning,
    StraySecret "stray-secret" Error,
    InvalidName "invalid-name" Error,
    DuplicateName "duplicate-name" Error,
    NameTooLong "name-too-long" Liftable,
    ConflictingFields "conflicting-fields" Error,
    IgnoredField "ignored-field" Warning,
    // vCenters and failure domains
    NotVSphere "not-vsphere" Error,
    NoPlaceInVCenter "no-place-in-vcenter" Error,
    StandInVCenter "stand-in-vcenter" Error,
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
    UnusedContext "unused-context" Error,
    MissingTemplate "missing-template" Error,
    MissingResourcePool "missing-resource-pool" Warning,
    // Pools
    PoolName "pool-name" Error,
    SimilarPoolName "similar-pool-name" Liftable,
    UnknownZone "unknown-zone" Error,
    DefaultZonesLost "default-zones-lost" Warning,
    CpuTopology "cpu-topology" Error,
    InheritedCpuTopology "inherited-cpu-topology" Liftable,
    Undersized "undersized" Warning,
    InvalidAutoscaling "invalid-autoscaling" Error,
    InvalidHivePool "invalid-hive-pool" Error,
    PoolLeftOut "pool-left-out" Warning,
    DroppedPool "dropped-pool" Liftable,
    ChosenBySet "chosen-by-set" Warning,
    DroppedNames "dropped-names" Liftable,
    RetiredInSet "retired-in-set" Error,
    UnevenControlPlane "uneven-control-plane" Warning,
    UnpinnedReplacement "unpinned-replacement" Error,
    OverriddenTopology "overridden-topology" Error,
    UndoneBySet "undone-by-set" Liftable,
    DiffersFromSet "differs-from-set" InstallerOnly,
    InvalidPatch "invalid-patch" Error,
    PatchOverridesKey "patch-overrides-key" Error,
    PatchedAddress "patched-address" Liftable,
    // Networks and addresses
    InvalidCidr "invalid-cidr" Error,
    NetworkOverlap "network-overlap" Error,
    InvalidAddress "invalid-address" Error,
    VipFamily "vip-family" Error,
    DuplicateAddress "duplicate-address" Error,
    ReservedAddress "reserved-address" Error,
    UnreachableGateway "unreachable-gateway" Liftable,
    OutsideMachineNetwork "outside-machine-network" Warning,
    HostCount "host-count" Error,
    MixedAddressing "mixed-addressing" Warning,
    InvalidRange "invalid-range" Error,
    RangeOverlap "range-overlap" Error,
    RangeExhausted "range-exhausted" Error,
    ZoneWithoutRange "zone-without-range" Error,
    OneAddressFamily "one-address-family" Warning,
    SeveralAddresses "several-addresses" Error,
    SecondAddress "second-address" Warning,
    UnstableAddresses "unstable-addresses" Error,
    DroppedNameservers "dropped-nameservers" Liftable,
    DroppedGateway "dropped-gateway" Liftable,
    InvalidMac "invalid-mac" Error,
    MacCount "mac-count" Error,
    ReservedMac "reserved-mac" Warning,
    UnboundAddress "unbound-address" Error,
    InvalidTable "invalid-table" Error,
    IgnoredColumn "ignored-column" Warning,
    NoHostsInTable "no-hosts-in-table" Liftable,
    SimilarClusterName "similar-cluster-name" Liftable,
    // What the installer refuses in fields that reach no machine file
    InvalidNetworking "invalid-networking" InstallerOnly,
    InvalidProxy "invalid-proxy" InstallerOnly,
    InvalidPullSecret "invalid-pull-secret" InstallerOnly,
    InvalidSshKey "invalid-ssh-key" InstallerOnly,
    InvalidTrustBundle "invalid-trust-bundle" InstallerOnly,
    InvalidMirror "invalid-mirror" InstallerOnly,
    InvalidCapabilities "invalid-capabilities" InstallerOnly,
    InvalidDiskSetup "invalid-disk-setup" InstallerOnly,
    InvalidOption "invalid-option" InstallerOnly,
    Unsupported "unsupported" InstallerOnly,
    InstallerSyntax "installer-syntax" InstallerOnly,
    InvalidInfrastructure "invalid-infrastructure" InstallerOnly,
    // What it accepts, and fails on later
    UnusablePullSecret "unusable-pull-secret" Warning,
    UserWithoutDomain "user-without-domain" Warning,
    ProxiedTraffic "proxied-traffic" Warning,
    ProxiedMirror "proxied-mirror" Warning,
    MirrorWithoutLogin "mirror-without-login" Warning,
    NoNameservers "no-nameservers" Warning,
    VipWithoutMachine "vip-without-machine" Warning,
    UnmanagedBootImage "unmanaged-boot-image" Warning,
    ReplacedTemplate "replaced-template" Warning,
    ShadowedAddress "shadowed-address" Warning,
    TooFewNodeSubnets "too-few-node-subnets" Warning,
    SmallNodeSubnet "small-node-subnet" Warning,
    SameTopology "same-topology" Warning,
    UnevenMemory "uneven-memory" Liftable,
    ControlPlaneCount "control-plane-count" Liftable,
    MachineApiPath "machine-api-path" Warning,
    // Releases and versions
    FeatureGate "feature-gate" Warning,
    SingleNode "single-node" Liftable,
    SingleMaster "single-master" Warning,
    NotInV1Beta2 "not-in-v1beta2" Error,
    NotInClusterApi "not-in-cluster-api" Warning,
    DroppedLabels "dropped-labels" Liftable,
    DroppedTaints "dropped-taints" Liftable,
    DroppedUserData "dropped-user-data" Liftable,
    DroppedPatch "dropped-patch" Liftable,
    DroppedAddressPools "dropped-address-pools" Liftable,
    NoAutoscaler "no-autoscaler" Warning,
    InstallerConflict "installer-conflict" Error,
    ForeignState "foreign-state" Error,
    // The output folder
    StaleFile "stale-file" Liftable,
    MovedMachineSet "moved-machine-set" Liftable,
    OrphanedFile "orphaned-file" Error,
    NotComparable "not-comparable" Error,
    // Several clusters
    SharedAddress "shared-address" Error,
    SharedBootstrapAddress "shared-bootstrap-address" Warning,
    SharedRange "shared-range" Warning,
    SharedName "shared-name" Error,
    SharedVmName "shared-vm-name" Warning,
    SharedNamespace "shared-namespace" Warning,
    SharedSecret "shared-secret" Error,
    SharedInfraId "shared-infra-id" Error,
    SharedOutput "shared-output" Error,
    // Exports
    DerivedInfraId "derived-infra-id" Error,
    DefaultTemplate "default-template" Error,
    MissingIso "missing-iso" Error,
    MissingMacAddress "missing-mac-address" Error,
    InvalidRendezvous "invalid-rendezvous" Error,
    MissingApiAddress "missing-api-address" Error,
    LoadBalancerAddress "load-balancer-address" Error,
    NoServer "no-server" Error,
    UnknownIgnitionClients "unknown-ignition-clients" Error,
    CannotExport "cannot-export" Error,
    ServersNotExported "servers-not-exported" Liftable,
    DiskTypeNotExported "disk-type-not-exported" Liftable,
    DataDisksNotExported "data-disks-not-exported" Liftable,
    PathNotExported "path-not-exported" Liftable,
    AutoscalingNotExported "autoscaling-not-exported" Liftable,
    MachineSetsNotExported "machine-sets-not-exported" Liftable,
    UserDataNotExported "user-data-not-exported" Liftable,
    PoolNotExported "pool-not-exported" Liftable,
    WorkersNotExported "workers-not-exported" Liftable,
    NamesNotExported "names-not-exported" Liftable,
    RetiredNotExported "retired-not-exported" Liftable,
    PinsNotExported "pins-not-exported" Liftable,
    TopologyNotExported "topology-not-exported" Liftable,
    SizesNotExported "sizes-not-exported" Liftable,
    AddressPoolsNotExported "address-pools-not-exported" Liftable,
    PatchNotExported "patch-not-exported" Liftable,
    LabelsNotExported "labels-not-exported" Liftable,
    AddressNotExported "address-not-exported" Liftable,
    GatewayNotExported "gateway-not-exported" Liftable,
    NotExported "not-exported" Warning,
    UnconfirmedSetting "unconfirmed-setting" Warning,
    // Saved output
    InvalidListing "invalid-listing" Error,
    IncompleteListing "incomplete-listing" Warning,
    MissingClusterData "missing-cluster-data" Error,
    IncompleteOutput "incomplete-output" Error,
    ConflictingOutput "conflicting-output" Error,
    SkippedFile "skipped-file" Error,
    CannotImport "cannot-import" Error,
    NotImported "not-imported" Warning,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn every() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// Finds a code by its name. The error is a remedy to show.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::every().find(|code| code.name() == name).ok_or_else(|| {
            words::did_you_mean(name, Self::every().map(Self::name))
                .unwrap_or_else(|| "use the code of a finding, such as `undersized`".to_owned())
        })
    }
}
