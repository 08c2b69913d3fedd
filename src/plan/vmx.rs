//! The VMX settings of each VM, whatever makes it.

use std::collections::BTreeMap;

use super::{Machine, Plan, Pool};
use crate::model::{Role, kargs};

pub const DOMAIN: &str = "guestinfo.domain";
pub const HOSTNAME: &str = "guestinfo.hostname";
pub const STEAL_CLOCK: &str = "stealclock.enable";
const DISK_UUID: &str = "disk.enableUUID";
const IGNITION_ENCODING: &str = "guestinfo.ignition.config.data.encoding";

/// Every key that is ever set here. None holds a secret.
pub const KEYS: [&str; 6] =
    [kargs::VMX_KEY, DOMAIN, HOSTNAME, STEAL_CLOCK, DISK_UUID, IGNITION_ENCODING];

pub type Settings<'a> = BTreeMap<&'static str, &'a str>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    /// Cluster API hands over Ignition and turns disk UUIDs on by itself.
    ClusterApi,
    /// A UPI tool adds only the Ignition file, which is secret and is read when the tool runs.
    UpiTool,
    /// The VM boots an agent image, which has its name and addresses.
    UpiToolWithImage,
}

pub fn settings<'a>(
    plan: &'a Plan,
    pool: &Pool,
    machine: &'a Machine,
    maker: Maker,
) -> Settings<'a> {
    let mut settings =
        Settings::from_iter(machine.kargs().map(|arguments| (kargs::VMX_KEY, arguments)));
    let common = [(HOSTNAME, machine.name.as_str()), (STEAL_CLOCK, "TRUE")];
    match maker {
        Maker::UpiToolWithImage => {
            settings = common.into_iter().chain([(DISK_UUID, "TRUE")]).collect()
        }
        // The installer gives bootstrap its kargs alone.
        Maker::ClusterApi if pool.role == Role::Bootstrap => {}
        Maker::ClusterApi => settings.extend(common.into_iter().chain([(DOMAIN, &*plan.domain)])),
        Maker::UpiTool => {
            settings.extend(
                common.into_iter().chain([(DISK_UUID, "TRUE"), (IGNITION_ENCODING, "base64")]),
            );
        }
    }
    settings
}
