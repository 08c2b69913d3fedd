//! What a plan expects of the fields that no type names: those that a `patch` decides, and all of the
//! provider's spec. Any other is left to the cluster's controllers.

use indexmap::IndexMap;
use serde_json::Value;

use super::Expectation;
use crate::cluster::document::path;
use crate::cluster::{Datum, Field, Item, Member, Position, is_blank, object};
use crate::diagnostic::{FieldPath, Place, Step};
use crate::model::{Kind, Patch, names};
use crate::plan::{Machine, MachineSet, Plan, Pool};
use crate::render::machine_api;

/// The strategy of a ControlPlaneMachineSet that states none.
const ROLLING_UPDATE: &str = "RollingUpdate";

/// These keys of the provider's spec only say what it is, or are compared as typed values.
const SET_ASIDE: [&str; 5] = ["apiVersion", "kind", "metadata", "dataDisks", "addressesFromPools"];

type Leaves = IndexMap<FieldPath, Value>;

/// The patches of a planned object, and the untyped values that it has with them.
pub(super) struct Patched<'a> {
    patches: Vec<&'a Patch>,
    leaves: Leaves,
}

impl<'a> Patched<'a> {
    pub fn machine(plan: &Plan, pool: &'a Pool, machine: &'a Machine) -> Self {
        Self::new(Kind::Machine, pool.patches_of_machine(machine), |patches| {
            machine_api::machine_json(plan, pool, machine, patches)
        })
    }

    pub fn machine_set(plan: &Plan, pool: &'a Pool, set: &'a MachineSet) -> Self {
        Self::new(Kind::MachineSet, pool.patches_of_set(set), |patches| {
            machine_api::machine_set_json(plan, pool, set, patches)
        })
    }

    pub fn control_plane_set(plan: &'a Plan) -> Self {
        Self::new(
            Kind::ControlPlaneMachineSet,
            Vec::from_iter(&plan.control_plane.patch),
            |patches| machine_api::control_plane_set_json(plan, patches),
        )
    }

    /// Without a patch, a type names every value that a plan decides, and nothing is rendered.
    fn new(kind: Kind, patches: Vec<&'a Patch>, render: impl FnOnce(&[&Patch]) -> Value) -> Self {
        let mut leaves = Leaves::new();
        if !patches.is_empty() {
            let (_, remainder) = object::read(kind, render(&patches), true);
            add_leaves(FieldPath::default(), remainder, &mut leaves);
        }
        Self { patches, leaves }
    }

    /// The line of the last patch that sets or removes a field.
    fn place_of(&self, path: &FieldPath) -> Option<Place> {
        self.patches.iter().rev().find_map(|patch| patch.place_of(path))
    }
}

impl Expectation<'_> {
    /// Expects the object that was found to have the typed values of a member, and these untyped ones.
    pub(super) fn pair_whole(
        &mut self,
        found: &Member,
        mut expected: Member,
        patched: &Patched<'_>,
    ) {
        let mut theirs = leaves_of(found);
        let mut items = Vec::new();
        let mut compare = |path: &FieldPath, values: [Option<&Value>; 2], place: Option<Place>| {
            let [found_value, expected_value] = values;
            if found_value != expected_value {
                items.extend(found_value.map(|value| item(path, value, None)));
                expected.settings.extend(expected_value.map(|value| item(path, value, place)));
            }
        };

        if found.key.kind() == Some(Kind::ControlPlaneMachineSet) {
            let path = path(&[&["spec", "strategy", "type"]]);
            let found_type = theirs.shift_remove(&path).unwrap_or(ROLLING_UPDATE.into());
            let planned = self.plan.control_plane_set.strategy().unwrap_or(ROLLING_UPDATE).into();
            compare(&path, [Some(&found_type), Some(&planned)], self.plan.control_plane_set_place);
        }
        let only_theirs = theirs
            .keys()
            .filter(|path| !patched.leaves.contains_key(*path) && !is_bookkeeping(path));
        for path in patched.leaves.keys().chain(only_theirs) {
            let place = patched.place_of(path);
            if place.is_some() || is_of_provider(path) {
                compare(path, [theirs.get(path), patched.leaves.get(path)], place);
            }
        }

        if items.is_empty() {
            self.pair_with(found, expected);
        } else {
            self.pair_with(&Member { settings: items, ..found.clone() }, expected);
        }
    }
}

fn item(path: &FieldPath, value: &Value, place: Option<Place>) -> Item {
    let (field, datum) = (Field::Other(path.clone()), Datum::Json(value.clone()));
    Item { field, position: Position::Whole, datum, place }
}

fn is_of_provider(path: &FieldPath) -> bool {
    let mut within = path.keys().skip_while(|key| *key != "providerSpec").peekable();
    within.peek().is_some() && !within.any(|key| SET_ASIDE.contains(&key))
}

/// Whether this is an annotation that `oc apply` or a controller keeps, whatever a patch removes.
fn is_bookkeeping(path: &FieldPath) -> bool {
    let owners = ["kubectl.kubernetes.io/", "machine.openshift.io/", "autoscaling.openshift.io/"];
    matches!(Vec::from_iter(path.keys())[..], ["metadata", "annotations", key]
        if owners.iter().any(|owner| key.starts_with(owner)))
}

/// Every value of an object that no type names.
fn leaves_of(member: &Member) -> Leaves {
    let remainder = member.object.as_ref().map(|object| serde_json::from_str(&object.remainder));
    let mut leaves = Leaves::new();
    if let Some(Ok(json)) = remainder {
        add_leaves(FieldPath::default(), json, &mut leaves);
    }
    leaves
}

/// A list is one value, as it is to a patch, unless it is that of the NICs.
fn add_leaves(path: FieldPath, json: Value, leaves: &mut Leaves) {
    // An annotation may mean something by being there, and any other empty value is as if absent.
    let is_annotation = || json.is_string() && path.keys().any(|key| key == "annotations");
    if is_blank(&json) && !is_annotation() {
        return;
    }
    match json {
        Value::Object(entries) => {
            for (key, value) in entries {
                add_leaves(path.with_key(key), value, leaves);
            }
        }
        Value::Array(devices) if path.keys().last() == Some("devices") => {
            for (index, device) in devices.into_iter().enumerate() {
                add_leaves(path.with(Step::Index(index)), device, leaves);
            }
        }
        // The set `gitops` adds its guards to a patch's own options, if it has been applied.
        Value::String(options) if path.keys().last() == Some(names::SYNC_OPTIONS) => {
            let is_own = |option: &&str| !["Prune=false", "Delete=false"].contains(option);
            let own = Vec::from_iter(options.split(',').map(str::trim).filter(is_own));
            if !own.is_empty() {
                leaves.insert(path, own.join(",").into());
            }
        }
        value => _ = leaves.insert(path, value),
    }
}
