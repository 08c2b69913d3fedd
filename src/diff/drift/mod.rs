//! A plan against what a running cluster has. Only what the plan decides is compared, by meaning.
//!
//! The cluster is the old side, and the plan the new.

mod cluster_api;
mod machine_api;
mod notes;
mod vms;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::fields::{self, Difference};
use super::{Change, Comparison, Effect, Setting, Sides, Verb, objects::sort};
use crate::diagnostic::{Problem, Sources, words};
use crate::input::live::{self, Live};
use crate::input::machine_spec;
use crate::model::{Kind, Set};
use crate::plan::Plan;

struct Drift<'a> {
    plan: &'a Plan,
    live: &'a Live,
    sides: Sides<'a>,
    changes: Vec<Change>,
    /// What was compared, each as a count and a noun.
    compared: Vec<String>,
    notes: Vec<String>,
}

/// Fails if the objects lack what the comparison needs: missing data never passes.
pub fn compare(plan: &Plan, live: &Live, secrets: &Sources) -> Result<Comparison, Problem> {
    let sets = BTreeSet::from([Set::MachineApi]);
    let sets = if live.has(Kind::MachineSet) { sets } else { BTreeSet::new() };
    let sides = Sides::new(None, plan, &sets, secrets);
    let mut drift =
        Drift { plan, live, sides, changes: Vec::new(), compared: Vec::new(), notes: Vec::new() };

    let has_others = live.has(Kind::VSphereMachine) || live.has(Kind::VirtualMachine);
    if !has_others || live.has(Kind::Machine) || live.has(Kind::MachineSet) {
        drift.machine_api()?;
    }
    if live.has(Kind::VSphereMachine) {
        drift.cluster_api();
    }
    if live.has(Kind::VirtualMachine) {
        drift.vms();
    }
    drift.note("Unmanaged, and not compared", plan.unmanaged.keys());
    let Drift { mut changes, mut compared, notes, .. } = drift;
    compared.extend(live.infrastructure().map(|_| "the Infrastructure's name and VIPs".to_owned()));
    if compared.is_empty() {
        return Err(live::missing([live::INFRASTRUCTURE], "infrastructure"));
    }
    sort(&mut changes);
    let scope = Some(format!("Compared: {}.", words::list(compared, "and")));
    Ok(Comparison {
        changes,
        settings: settings(plan, live),
        scope,
        notes,
        is_drift: true,
        ..Comparison::default()
    })
}

fn settings(plan: &Plan, live: &Live) -> Vec<Setting> {
    let mut found = vec![
        ("domain".to_owned(), live.domain().map(Value::from), json!(plan.domain)),
        (
            "infraID".to_owned(),
            live.infra_id().map(|it| it.as_str().into()),
            json!(plan.infra_id.as_str()),
        ),
    ];
    let planned =
        [("apiVIPs", &plan.networks.api_vips), ("ingressVIPs", &plan.networks.ingress_vips)];
    for ((key, ours), theirs) in
        planned.into_iter().zip(live.vips()).filter(|(_, theirs)| !theirs.is_empty())
    {
        for index in 0..ours.len().max(theirs.len()) {
            let (old, new) = (
                theirs.get(index).map(ToString::to_string),
                ours.get(index).map(|it| it.addr.to_string()),
            );
            found.push((format!("platform.vsphere.{key}[{index}]"), Some(json!(old)), json!(new)));
        }
    }
    let setting = |(path, old, new): (String, Option<Value>, Value)| {
        Some(Setting { path, old: old.filter(|it| *it != new)?, new, effect: Effect::InstallOnly })
    };
    found.into_iter().filter_map(setting).collect()
}

/// Less those that are only another spelling.
fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = fields::between(old, new);
    found.retain(|(path, old, new)| {
        let texts = [old, new].map(|side| side.as_ref().and_then(Value::as_str));
        texts == [None, None]
            || !machine_spec::is_same(path.keys().last().unwrap_or_default(), texts)
    });
    found
}

impl Drift<'_> {
    /// `cut` is what is compared of the live object, and of the planned one.
    fn hold(&mut self, live: &Value, planned: &Value, [old, new]: [Value; 2]) {
        self.record(live, planned, differences(&old, &new));
    }

    fn record(&mut self, live: &Value, planned: &Value, found: Vec<Difference>) {
        let name = super::redact::key(crate::input::objects::name_of(live), self.sides.secrets);
        self.changes
            .extend(self.sides.of_fields(live, planned, found).map(|it| Change { name, ..it }));
    }

    fn lacks(&mut self, planned: &Value) {
        self.changes.push(self.sides.of_object(planned, Verb::Added));
    }

    fn has_unplanned(&mut self, live: &Value) {
        self.changes.push(self.sides.of_object(live, Verb::Removed));
    }

    fn count(&mut self, count: usize, noun: &str) {
        self.compared.extend((count > 0).then(|| words::count(count, noun)));
    }

    fn note(&mut self, what: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names = Vec::from_iter(
            names.into_iter().map(|it| super::redact::key(it.as_ref(), self.sides.secrets)),
        );
        self.notes
            .extend((!names.is_empty()).then(|| format!("{what}: {}.", words::some_of(names, 10))));
    }
}
