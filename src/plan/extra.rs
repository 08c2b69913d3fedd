//! What a pool file can ask for that an install-config cannot say.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    Retired,
    Names,
    /// Hosts that name a zone, in a pool without static addresses.
    Pins,
    Autoscaling,
    MachineSets,
    Topology,
    Role,
    /// Hosts with a size of their own.
    HostSizes,
    AddressPools,
    DeletePolicy,
    Patch,
    MacAddresses,
    /// Addresses that name their network adapter.
    Nics,
    /// `addressing: dhcp`
    Reservations,
    AntiAffinity,
}

impl Extra {
    /// The words that name this in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Retired => "`retired`",
            Self::Names => "the names of the machines",
            Self::Pins => "the zones of the hosts",
            Self::Autoscaling => "`autoscaling`",
            Self::MachineSets => "`machineSets`",
            Self::Topology => "the pool's own topology",
            Self::Role => "the settings for the Machine API",
            Self::HostSizes => "the sizes of the hosts",
            Self::AddressPools => "`addressesFromPools`",
            Self::DeletePolicy => "`deletePolicy`",
            Self::Patch => "the patches",
            Self::MacAddresses => "the MAC addresses",
            Self::Nics => "the addresses that name their network adapter",
            Self::Reservations => "`addressing: dhcp`",
            Self::AntiAffinity => "`antiAffinity`",
        }
    }
}
