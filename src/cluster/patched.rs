//! Gives a planned member the values that its patches leave in its object.

use serde_json::Value;

use super::spec::FieldOverlay;
use super::{Field, Spec, Stated, machine_api, object};
use crate::model::{Kind, Patch};

/// Overwrites each field in which a patched object differs from the unpatched one.
struct Overlay<'a> {
    kind: Kind,
    patches: &'a [&'a Patch],
}

impl FieldOverlay for Overlay<'_> {
    /// A value keeps the line of its key, if it has one: a patch may only add to that, or respell it.
    fn field<T: PartialEq>(
        &self,
        field: Field,
        nic: usize,
        planned: &mut Stated<T>,
        [unpatched, patched]: [Stated<T>; 2],
    ) {
        if unpatched.get() == patched.get() {
            return;
        }
        let in_patch = || {
            let path = machine_api::path_of(self.kind, &field, nic)?;
            self.patches.iter().rev().find_map(|patch| patch.place_of(&path))
        };
        *planned = match patched {
            Stated::Given(value, _) => Stated::Given(value, planned.place().or_else(in_patch)),
            other => other,
        };
    }
}

/// `render` gives the unpatched object, and is called only if there is a patch.
pub(super) fn apply(
    spec: &mut Spec,
    kind: Kind,
    patches: &[&Patch],
    render: impl FnOnce() -> Value,
) {
    if patches.is_empty() {
        return;
    }
    let unpatched = render();
    let mut patched = unpatched.clone();
    for patch in patches {
        patch.apply(&mut patched);
    }
    let specs = [unpatched, patched].map(|json| object::read(kind, json, false).0);
    spec.overlay(specs, &Overlay { kind, patches });
}
