//! The size of a pool's machines, and where each part of it came from.

use super::{DataDisk, PoolSource};
use crate::diagnostic::Place;
use crate::input::Field;
use crate::input::config::MachinePlatform;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// A pool file.
    File,
    /// The pool's block in the install-config.
    Own,
    /// `defaultMachinePlatform`.
    Shared,
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub value: u64,
    /// `None` if `value` is the default.
    pub origin: Option<(Layer, Place)>,
    /// What the user wrote was refused, and `value` only stands in for it.
    pub is_guess: bool,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub cpus: Setting,
    pub cores_per_socket: Setting,
    pub memory_mib: Setting,
    pub disk_gib: Setting,
}

impl Setting {
    /// The first field that is not absent.
    pub fn first<'a>(
        fields: impl IntoIterator<Item = (Layer, &'a Field<u64>)>,
        default: u64,
    ) -> Self {
        let found = fields.into_iter().find(|(_, field)| !field.is_absent());
        Self {
            value: found.and_then(|(_, field)| field.get().copied()).unwrap_or(default),
            origin: found.and_then(|(layer, field)| Some((layer, field.placed()?.1))),
            is_guess: found.is_some_and(|(_, field)| field.is_bad()),
        }
    }

    pub fn place(self) -> Option<Place> {
        self.origin.map(|(_, place)| place)
    }

    pub fn layer(self) -> Option<Layer> {
        self.origin.map(|(layer, _)| layer)
    }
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

pub fn size(source: &PoolSource<'_>) -> Size {
    let layers: Vec<_> = source.layers().map(|(layer, block)| (layer, &block.inner)).collect();
    Size::of(&layers)
}

pub fn data_disks(source: &PoolSource<'_>) -> Vec<DataDisk> {
    let mut lists = source.layers().map(|(_, block)| &block.data_disks);
    let disks = lists.find(|disks| !disks.is_empty()).into_iter().flat_map(|disks| disks.iter());
    disks
        .filter_map(|disk| {
            Some(DataDisk {
                name: disk.name.get()?.0.clone(),
                size_gib: *disk.size_gib.get()?,
                provisioning: disk.provisioning.get().copied(),
            })
        })
        .collect()
}
