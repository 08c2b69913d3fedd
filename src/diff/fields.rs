//! The fields in which two versions of one object differ, and what each change costs.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{FieldChange, redact};
use crate::diagnostic::{FieldPath, Sources, Step};
use crate::model::kargs::VMX_KEY;
use crate::model::{Kargs, Kind};

/// What the provider's webhook lets change in the `spec` of a VSphereMachine.
const MUTABLE: [&str; 5] = [
    "providerID",
    "powerOffMode",
    "guestSoftPowerOffTimeout",
    "guestSoftPowerOffTimeoutSeconds",
    "devices",
];

/// A path, and what is there on each side.
type Difference = (FieldPath, Option<Value>, Option<Value>);

pub fn between(
    kind: Option<Kind>,
    old: &Value,
    new: &Value,
    secrets: &Sources,
) -> Vec<FieldChange> {
    let mut found = Vec::new();
    walk(FieldPath::default(), Some(old), Some(new), &mut found);
    let change = |(path, old, new): Difference| {
        let shown = |side: Option<Value>| {
            side.map(|it| redact::value(&path, &it, secrets)).unwrap_or_default()
        };
        FieldChange {
            needs_replacement: is_immutable(kind, &path),
            rolls_control_plane: kind == Some(Kind::ControlPlaneMachineSet)
                && path.keys().next() == Some("spec"),
            old: shown(old),
            new: shown(new),
            path: redact::path(&path, secrets),
        }
    };
    found.into_iter().map(change).collect()
}

fn walk(path: FieldPath, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    let maps = [old, new].map(|side| side.and_then(Value::as_object));
    let keys: BTreeSet<&String> = maps.iter().flatten().flat_map(|map| map.keys()).collect();
    // A mapping that one side lacks is shown whole, unless it holds kargs.
    let holds_kargs = (old.is_none() || new.is_none()) && keys.iter().any(|key| *key == VMX_KEY);
    if holds_kargs || maps.iter().all(Option::is_some) {
        for key in keys {
            walk(
                path.with_key(key.clone()),
                old.and_then(|it| it.get(key)),
                new.and_then(|it| it.get(key)),
                found,
            );
        }
    } else if let (Some(Value::Array(old)), Some(Value::Array(new))) = (old, new) {
        for index in 0..old.len().max(new.len()) {
            walk(path.with(Step::Index(index)), old.get(index), new.get(index), found);
        }
    } else if let Some(parts) =
        (path.keys().last() == Some(VMX_KEY)).then(|| between_kargs(&path, old, new)).flatten()
    {
        found.extend(parts);
    } else {
        found.push((path, old.cloned(), new.cloned()));
    }
}

/// Address by address. `None` if either side is not in our form, or they differ only in spelling.
fn between_kargs(
    path: &FieldPath,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Option<Vec<Difference>> {
    let parts = |side: Option<&Value>| {
        let Kargs { addresses, nameservers } =
            side.map_or(Some(Kargs::default()), |it| Kargs::parse(it.as_str()?))?;
        Some(json!({
            "address": Vec::from_iter(addresses.iter().map(|(net, _)| net.to_string())),
            "gateway": Vec::from_iter(addresses.iter().map(|(_, it)| it.as_ref().map(|it| &it.typed))),
            "nameserver": Vec::from_iter(nameservers.iter().map(|it| &it.typed)),
        }))
    };
    let mut found = Vec::new();
    walk(path.clone(), Some(&parts(old)?), Some(&parts(new)?), &mut found);
    found.retain(|(_, old, new)| [old, new].into_iter().flatten().any(|it| !it.is_null()));
    (!found.is_empty()).then_some(found)
}

fn is_immutable(kind: Option<Kind>, path: &FieldPath) -> bool {
    let keys: Vec<&str> = path.keys().collect();
    match (kind, &keys[..]) {
        (Some(Kind::VSphereMachine), ["spec", inner @ ..]) => {
            !inner.iter().take(2).any(|it| MUTABLE.contains(it))
        }
        (Some(Kind::ClusterApiMachine), ["spec", "clusterName"]) => true,
        (
            Some(Kind::VSphereFailureDomain | Kind::IpAddress | Kind::IpAddressClaim),
            ["spec", ..],
        ) => true,
        _ => false,
    }
}
