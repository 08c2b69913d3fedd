//! The identity of a change.

use crate::cluster::{Datum, Field, Position};
use crate::diff::changes::Change;

/// What makes two changes the same one, whichever members they are found in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChangeKey {
    pub field: Field,
    /// The key of a label.
    label: Option<String>,
    /// The index of a network's NIC. The other fields of a NIC are the same on each.
    nic: Option<usize>,
    pub(super) old: Option<Datum>,
    pub(super) new: Option<Datum>,
}

impl ChangeKey {
    pub fn of(change: &Change) -> Self {
        let label = match &change.position {
            Position::Key(key) if change.field.is_label() => Some(key.clone()),
            _ => None,
        };
        let nic = (change.field == Field::Network).then_some(change.nic);
        let (old, new) = (change.old.clone(), change.new.clone());
        Self { field: change.field.clone(), label, nic, old, new }
    }

    /// The same for every change of this field, whatever its values.
    pub fn without_values(self) -> Self {
        Self { old: None, new: None, ..self }
    }
}
