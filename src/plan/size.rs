//! The size of a pool's machines, and where each part of it came from.

use std::sync::Arc;

use serde::Serialize;

use super::{Host, Layer, PoolSource, Setting};
use crate::diagnostic::Place;
use crate::input::Field;
use crate::input::config::MachinePlatform;
use crate::model::Provisioning;

#[derive(Clone, Copy)]
pub struct Size {
    pub cpus: Setting,
    pub cores_per_socket: Setting,
    pub memory_mib: Setting,
    pub disk_gib: Setting,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DataDisk {
    pub name: String,
    #[serde(rename = "sizeGiB")]
    pub size_gib: u64,
    #[serde(rename = "provisioningMode", skip_serializing_if = "Option::is_none")]
    pub provisioning: Option<Provisioning>,
}

impl Size {
    /// Each part comes from the first layer in which it is neither absent nor zero.
    pub fn of<'a>(layers: &[(Layer, &'a MachinePlatform)]) -> Self {
        let setting = |field: fn(&'a MachinePlatform) -> &'a Field<u64>, default: u64| {
            let fields = layers.iter().map(|(layer, block)| (*layer, field(block)));
            Setting::first(fields.filter(|(_, field)| field.get() != Some(&0)), default)
        };
        Self {
            cpus: setting(|block| &block.cpus, 4),
            cores_per_socket: setting(|block| &block.cores_per_socket, 4),
            memory_mib: setting(|block| &block.memory_mib, 16384),
            disk_gib: setting(|block| &block.os_disk.size_gib, 120),
        }
    }
}

/// The size and the disks of a pool's machines, or of one of them.
#[derive(Clone)]
pub(super) struct Hardware {
    pub size: Size,
    pub data_disks: Arc<[DataDisk]>,
    pub data_disks_place: Option<Place>,
}

impl Hardware {
    pub fn of(source: &PoolSource<'_>, host: Option<Host<'_>>) -> Self {
        let own = host.and_then(|host| Some((Layer::Host, host.platform?)));
        let of_pool = source.layers().map(|(layer, block)| (layer, &block.inner));
        let layers = Vec::from_iter(own.into_iter().chain(of_pool));
        let mut lists = layers.iter().map(|(_, block)| &block.data_disks);
        let listed = lists.find(|disks| !disks.is_empty());
        let data_disks = listed.into_iter().flat_map(|disks| disks.iter()).filter_map(|disk| {
            Some(DataDisk {
                name: disk.name.get()?.0.clone(),
                size_gib: *disk.size_gib.get()?,
                provisioning: disk.provisioning.get().copied(),
            })
        });
        Self {
            size: Size::of(&layers),
            data_disks: data_disks.collect(),
            data_disks_place: listed.map(|disks| disks.place),
        }
    }
}
