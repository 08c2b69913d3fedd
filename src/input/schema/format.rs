//! Lets the walk, serde and schemars each know the types that are parsed from text.

use crate::diagnostic::Problem;
use crate::model::{
    AddressRange, ApiVersion, BaseDomain, Cidr, ClusterName, DiskName, Guard, HostAddress, Include,
    InfraId, Install, InterfaceName, InventoryPath, Ip, LabelValue, Mac, MacRange, MachineName,
    NamePrefix, Namespace, NoProxy, NtpSource, Parse, PoolName, Release, Repository, Server,
    ServerReference, SetName, TagId, WarningCode,
};

/// Checks text during the walk, which can report a problem; serde, which comes after, cannot.
pub type Format = fn(&str) -> Result<(), Problem>;

pub fn check<T: Parse>(text: &str) -> Result<(), Problem> {
    T::parse(text).map(drop)
}

/// A type of the public interface, as it is written in a file. The wrapper keeps serde and
/// schemars out of that interface.
#[derive(Clone)]
pub struct Written<T>(pub T);

macro_rules! formats {
    ($($type:ty),* $(,)?) => {
        $(impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(&String::deserialize(deserializer)?)
                    .map_err(|_| serde::de::Error::custom(stringify!($type)))
            }
        }

        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema = schemars::json_schema!({"type": "string", "x-format": stringify!($type)});
                if !Self::choices().is_empty() {
                    schema.insert("enum".to_owned(), Self::choices().into());
                }
                schema
            }
        })*
    };
}

formats!(
    AddressRange,
    BaseDomain,
    Cidr,
    ClusterName,
    DiskName,
    HostAddress,
    InterfaceName,
    InventoryPath,
    Ip,
    LabelValue,
    Mac,
    MacRange,
    MachineName,
    NamePrefix,
    NoProxy,
    NtpSource,
    PoolName,
    SetName,
    Repository,
    Server,
    ServerReference,
    TagId,
    Written<WarningCode>,
    Written<ApiVersion>,
    Written<Guard>,
    Written<Include>,
    Written<InfraId>,
    Written<Install>,
    Written<Namespace>,
    Written<Release>,
);
