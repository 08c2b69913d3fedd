//! The fields in which two versions of one object differ, and what each change costs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{FieldChange, kargs};
use crate::plan::kargs::VMX_KEY;

const HIDDEN: &str = "(hidden)";

/// What the provider's webhook lets change in the `spec` of a VSphereMachine.
const MUTABLE: [&str; 5] = [
    "spec.providerID",
    "spec.powerOffMode",
    "spec.guestSoftPowerOffTimeout",
    "spec.guestSoftPowerOffTimeoutSeconds",
    "spec.network.devices",
];

/// A path, and what is there on each side.
pub type Difference = (String, Option<Value>, Option<Value>);

pub fn between(kind: &str, old: &Value, new: &Value) -> Vec<FieldChange> {
    let mut found = Vec::new();
    walk(String::new(), Some(old), Some(new), &mut found);
    let shown = |side: Option<Value>| match side {
        Some(_) if kind == "Secret" => HIDDEN.into(),
        side => side.unwrap_or_default(),
    };
    let change = |(path, old, new): Difference| FieldChange {
        needs_replacement: is_immutable(kind, &path),
        rolls_control_plane: kind == "ControlPlaneMachineSet" && is_under(&path, "spec"),
        old: shown(old),
        new: shown(new),
        path,
    };
    found.into_iter().map(change).collect()
}

fn walk(path: String, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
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
                child(&path, key),
                old.and_then(|it| it.get(key)),
                new.and_then(|it| it.get(key)),
                found,
            );
        }
    } else if let (Some(Value::Array(old)), Some(Value::Array(new))) = (old, new) {
        for index in 0..old.len().max(new.len()) {
            walk(format!("{path}[{index}]"), old.get(index), new.get(index), found);
        }
    } else if let Some(parts) =
        path.contains(VMX_KEY).then(|| kargs::between(&path, old, new)).flatten()
    {
        found.extend(parts);
    } else {
        found.push((path, old.cloned(), new.cloned()));
    }
}

fn child(path: &str, key: &str) -> String {
    let is_word = !key.is_empty() && key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    match path {
        _ if !is_word => format!("{path}[{}]", Value::from(key)),
        "" => key.to_owned(),
        _ => format!("{path}.{key}"),
    }
}

fn is_under(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn is_immutable(kind: &str, path: &str) -> bool {
    match kind {
        "VSphereMachine" => is_under(path, "spec") && !MUTABLE.iter().any(|it| is_under(path, it)),
        "Machine" => path == "spec.clusterName",
        "VSphereFailureDomain" | "IPAddress" | "IPAddressClaim" => is_under(path, "spec"),
        _ => false,
    }
}
