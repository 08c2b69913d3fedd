//! The types of single values, each of which knows what is wrong with text that it refuses.

mod address;
mod name;
mod option;
mod path;
pub mod placeholder;
mod secret;

pub use address::{AddressRange, Cidr, HostAddress, Ip};
pub use name::{BaseDomain, ClusterName, DiskName, LabelValue, PoolName, Server, TagId, label_key};
pub use path::InventoryPath;
pub use secret::Secret;

use crate::Release;
use crate::diagnostic::Problem;
use crate::options::{ApiVersion, Include, InfraId, WarningCode};

/// A type that is written as text in an input file.
pub trait Parse: Sized {
    fn parse(text: &str) -> Result<Self, Problem>;

    /// Every value, if editors can offer them.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

/// Checks text during the walk, which can report a problem; serde, which comes after, cannot.
pub type Format = fn(&str) -> Result<(), Problem>;

/// A type of the public interface, as it is written in a file. The wrapper keeps serde and
/// schemars out of that interface.
#[derive(Clone)]
pub struct Written<T>(pub T);

macro_rules! formats {
    ($($type:ty),* $(,)?) => {
        pub fn format_named(name: &str) -> Option<Format> {
            $(if name == stringify!($type) {
                return Some(|text| <$type>::parse(text).map(drop));
            })*
            None
        }

        $(impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(&String::deserialize(deserializer)?)
                    .map_err(|_| serde::de::Error::custom(stringify!($type)))
            }
        }

        impl schemars::JsonSchema for $type {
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
    InventoryPath,
    Ip,
    LabelValue,
    PoolName,
    Server,
    TagId,
    Written<WarningCode>,
    Written<ApiVersion>,
    Written<Include>,
    Written<InfraId>,
    Written<Release>,
);
