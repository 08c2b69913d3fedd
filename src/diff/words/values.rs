//! The words for a field, a value and an effect.

use serde_json::Value;

use crate::cluster::{DataDisk, Datum, Field, Position, Taint, spelling};
use crate::diagnostic::{FieldPath, words};
use crate::diff::changes::{Change, Outline};
use crate::model::Effect;

pub fn effect(effect: Effect) -> &'static str {
    match effect {
        Effect::DeletesVm => "deletes VMs",
        Effect::RollsControlPlane => "rolls the control plane",
        Effect::NewVm => "needs new VMs",
        Effect::RestartsVm => "restarts VMs",
        Effect::Refused => "refused by the cluster",
        Effect::NewMachinesOnly => "new machines only",
        Effect::InPlace => "in place",
        Effect::InstallOnly => "only for a new install",
    }
}

/// Names what changes, as in `memory` or `node label team`.
pub fn label(change: &Change) -> String {
    let noun = change.field.noun();
    match (&change.field, &change.position, change.texts()) {
        (Field::Other(path), ..) => within_spec(path).quoted(),
        (_, Position::Key(key), _) => format!("{noun} {key}"),
        (_, Position::Order, _) => format!("order of {noun}s"),
        (Field::Network, _, [Some(old), Some(new)])
            if spelling::bare_name(old) == spelling::bare_name(new) =>
        {
            "network path".to_owned()
        }
        (Field::Network, _, [None, _] | [_, None]) => "network adapter".to_owned(),
        _ => noun.to_owned(),
    }
}

/// The rest of a path after the provider's spec, or else after the object's.
pub fn within_spec(path: &FieldPath) -> FieldPath {
    let steps = path.steps();
    let start = match steps.iter().position(|step| step.key() == Some("providerSpec")) {
        Some(index) => index + 2,
        None => usize::from(path.keys().next() == Some("spec")),
    };
    steps.iter().skip(if start < steps.len() { start } else { 0 }).cloned().collect()
}

/// Says how a field changes, as in `16 to 32 GiB`.
pub fn transition(change: &Change) -> String {
    match (&change.field, change.numbers()) {
        _ if change.position == Position::Order => "changed".to_owned(),
        (Field::Memory, [Some(old), Some(new)]) if old % 1024 == 0 && new % 1024 == 0 => {
            format!("{} to {}", old / 1024, words::memory(new))
        }
        (Field::Memory, [Some(old), Some(new)]) => {
            format!("{} to {}", words::memory(old), words::memory(new))
        }
        (Field::Disk, [Some(old), Some(new)]) => format!("{old} to {new} GiB"),
        (Field::Replicas, [Some(old), None]) => format!("{old} to none stated"),
        _ => between(change.old.as_ref(), change.new.as_ref()),
    }
}

/// Says how any value changes, as in `a to b`, `set to b` or `a removed`.
pub fn between(old: Option<&Datum>, new: Option<&Datum>) -> String {
    let [old_words, new_words] = [old, new].map(|side| side.map(value));
    match (old_words, new_words) {
        // The two are hidden.
        _ if old == new => "changed".to_owned(),
        // Only their types differ, which JSON shows.
        (Some(old_words), Some(new_words)) if old_words == new_words => {
            let [old, new] = [old, new].map(|side| side.map(Datum::to_json).unwrap_or_default());
            format!("{old} to {new}")
        }
        (Some(old), Some(new)) => format!("{old} to {new}"),
        (None, new) => format!("set to {}", new.unwrap_or_default()),
        (Some(old), None) => format!("{old} removed"),
    }
}

pub fn value(datum: &Datum) -> String {
    match datum {
        // Quotes are kept where the text alone would not show the difference.
        Datum::Text(text) | Datum::Json(Value::String(text))
            if !text.is_empty() && text.trim() == text =>
        {
            text.clone()
        }
        Datum::Taint(Taint { key, value, effect }) if value.is_empty() => format!("{key}:{effect}"),
        Datum::Taint(Taint { key, value, effect }) => format!("{key}={value}:{effect}"),
        Datum::DataDisk(DataDisk { name, size_gib, provisioning }) => {
            let name = if name.is_empty() { String::new() } else { format!("{name} of ") };
            format!("{name}{size_gib} GiB {provisioning}").trim_end().to_owned()
        }
        Datum::AddressPool(pool) => pool.name.clone(),
        Datum::Named(named) => named.name.clone(),
        other => other.to_json().to_string(),
    }
}

/// Describes a machine or a set, as in `4 CPUs, 16 GiB, 120 GiB disk, east-1, DHCP`.
pub fn outline(outline: &Outline) -> String {
    let Outline { replicas, max_replicas, cpus, memory_mib, disk_gib, zone, addresses } = outline;
    let count = replicas.map(|least| match max_replicas {
        Some(most) => format!("{least} to {most} machines"),
        None => words::count(least as usize, "machine"),
    });
    let uses_dhcp = replicas.is_none() && zone.is_some() && addresses.is_empty();
    let parts = [
        count,
        cpus.map(|cpus| words::count(cpus as usize, "CPU")),
        memory_mib.map(words::memory),
        disk_gib.map(|size| format!("{size} GiB disk")),
        zone.clone(),
        uses_dhcp.then(|| "DHCP".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().flatten().chain(addresses.iter().cloned())).join(", ")
}
