//! A number of a pool, with the layer and the line that gave it.

use crate::diagnostic::Place;
use crate::input::Field;

/// Where a value of a pool was written. The first that has one wins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// An entry of a pool file's `hosts`.
    Host,
    PoolFile,
    /// The pool's block in the install-config: `controlPlane`, or an entry of `compute`.
    ConfigPool,
    DefaultMachinePlatform,
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub value: u64,
    /// The layer and the line that gave the value, or `None` for the default.
    pub origin: Option<(Layer, Place)>,
    /// What the user wrote was refused, and `value` only stands in for it.
    pub is_guess: bool,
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
