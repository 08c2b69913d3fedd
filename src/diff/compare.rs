//! The one comparison: which members of two sides belong together, and how each pair differs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use crate::cluster::{
    Class, Datum, Field, FieldVisitor, Item, Items, Key, Member, Position, Spec, Stated, spelling,
};
use crate::diagnostic::{FieldPath, Place, Step};

/// The same member on the old side and on the new. At least one side has it.
pub struct Pair<'a> {
    pub old: Option<&'a Member>,
    pub new: Option<&'a Member>,
}

/// One item that differs. A side that lacks it has `None`.
#[derive(Clone, Debug)]
pub struct Difference {
    pub field: Field,
    /// The index of the NIC, for the fields of one.
    pub nic: usize,
    pub position: Position,
    pub old: Option<Datum>,
    pub new: Option<Datum>,
    /// The line that gave the old value, in the old side's files.
    pub old_place: Option<Place>,
    /// The line that gave the new value, in the new side's files.
    pub new_place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Equality {
    /// Both sides are files, in which any difference counts.
    Exact,
    /// The old side is a running cluster, which may spell a value in another way.
    ByMeaning,
}

/// What stays the same when a planned member is renamed.
#[derive(PartialEq, Eq, Hash)]
struct Slot<'a> {
    class: Class,
    pool: &'a str,
    number: Option<u64>,
    zone_of_set: &'a str,
}

impl<'a> Slot<'a> {
    fn of(Member { subject, spec, .. }: &'a Member) -> Self {
        let zone_of_set = if subject.class == Class::MachineSet { spec.zone.text() } else { "" };
        Self { class: subject.class, pool: &subject.pool, number: subject.number, zone_of_set }
    }
}

/// Pairs members by their keys, and then a planned one that is gone with any that takes its place.
pub fn pair<'a>(
    old: impl IntoIterator<Item = &'a Member>,
    new: impl IntoIterator<Item = &'a Member>,
) -> Vec<Pair<'a>> {
    let mut unpaired: BTreeMap<&Key, &Member> =
        old.into_iter().map(|member| (&member.key, member)).collect();
    let with_old =
        |member: &'a Member| Pair { old: unpaired.remove(&member.key), new: Some(member) };
    let mut pairs = Vec::from_iter(new.into_iter().map(with_old));

    let gone = unpaired.values().copied().filter(|member| member.key.is_planned());
    let mut vacated: HashMap<Slot<'_>, &Member> =
        gone.map(|member| (Slot::of(member), member)).collect();
    for pair in pairs.iter_mut().filter(|pair| pair.old.is_none()) {
        if let Some(new) = pair.new.filter(|new| new.key.is_planned()) {
            pair.old = vacated.remove(&Slot::of(new)).and_then(|old| unpaired.remove(&old.key));
        }
    }
    pairs.extend(unpaired.into_values().map(|member| Pair { old: Some(member), new: None }));
    pairs
}

/// Every way in which two versions of a member differ.
pub fn members(old: &Member, new: &Member, equality: Equality) -> Vec<Difference> {
    let mut found = specs(&old.spec, &new.spec, equality);
    found.extend(items(old.settings.clone(), new.settings.clone(), 0));
    if equality == Equality::ByMeaning {
        // Controllers put labels of their own on an object.
        let own_labels =
            if new.subject.class == Class::Machine { Field::MachineLabel } else { Field::SetLabel };
        found.retain(|difference| difference.field != own_labels || difference.new.is_some());
    }
    if let (Some(old_object), Some(new_object)) = (&old.object, &new.object)
        && old_object.remainder != new_object.remainder
    {
        let typed =
            found.iter().filter_map(|typed| new.path_of(&typed.field, typed.nic, &typed.position));
        let mut remainder = Remainder { typed: typed.collect(), found: &mut found };
        let [old, new] =
            [old_object, new_object].map(|object| serde_json::from_str(&object.remainder).ok());
        remainder.compare(FieldPath::default(), old.as_ref(), new.as_ref());
    }
    found
}

/// The differences in every field that both specs know.
pub fn specs(old: &Spec, new: &Spec, equality: Equality) -> Vec<Difference> {
    let mut comparer = Comparer { equality, found: Vec::new() };
    old.visit_fields(new, &mut comparer);
    comparer.found
}

struct Comparer {
    equality: Equality,
    found: Vec<Difference>,
}

impl FieldVisitor for Comparer {
    fn visit<T: Items>(&mut self, field: Field, nic: usize, old: &Stated<T>, new: &Stated<T>) {
        if !old.is_known() || !new.is_known() || old.get() == new.get() {
            return;
        }
        let items_of = |stated: &Stated<T>| {
            stated.get().map(|value| value.to_items(&field, stated.place())).unwrap_or_default()
        };
        let mut found = items(items_of(old), items_of(new), nic);
        match self.equality {
            Equality::ByMeaning => found.retain(|difference| !difference.is_another_spelling()),
            Equality::Exact if found.is_empty() && field.is_unordered() => {
                let list = |stated| {
                    Datum::Json(items_of(stated).iter().map(|item| item.datum.to_json()).collect())
                };
                let reordered = Difference::new(field.clone(), Some(list(old)), Some(list(new)));
                found.push(Difference { position: Position::Order, ..reordered });
            }
            Equality::Exact => {}
        }
        self.found.extend(found);
    }
}

/// Matches items by their position; or by their value, in a list whose order means nothing.
fn items(old: Vec<Item>, new: Vec<Item>, nic: usize) -> Vec<Difference> {
    let key = |Item { field, position, datum, .. }: &Item| {
        if field.is_unordered() {
            (field.clone(), Position::Whole, Some(datum.clone()))
        } else {
            (field.clone(), position.clone(), None)
        }
    };
    let mut all = IndexMap::new();
    for item in old {
        let key = key(&item);
        let removed = Difference::new(item.field, Some(item.datum), None);
        all.insert(
            key,
            Difference { nic, position: item.position, old_place: item.place, ..removed },
        );
    }
    for item in new {
        let difference = all.entry(key(&item)).or_insert_with(|| Difference {
            nic,
            position: item.position,
            ..Difference::new(item.field, None, None)
        });
        (difference.new, difference.new_place) = (Some(item.datum), item.place);
    }
    all.into_values().filter(|difference| difference.old != difference.new).collect()
}

impl Difference {
    pub fn new(field: Field, old: Option<Datum>, new: Option<Datum>) -> Self {
        Self {
            field,
            nic: 0,
            position: Position::Whole,
            old,
            new,
            old_place: None,
            new_place: None,
        }
    }

    /// The old text and the new, of a field that is text.
    pub fn texts(&self) -> [Option<&str>; 2] {
        [&self.old, &self.new].map(|side| side.as_ref()?.as_text())
    }

    pub fn numbers(&self) -> [Option<u64>; 2] {
        [&self.old, &self.new].map(|side| side.as_ref()?.as_number())
    }

    /// The path of a setting, with the index of its item if it is a list.
    pub fn setting_path(&self) -> String {
        match (self.field.noun_and_key().1, &self.position) {
            (path, Position::Index(index)) => format!("{path}[{index}]"),
            (path, _) => path.to_owned(),
        }
    }

    fn is_another_spelling(&self) -> bool {
        let [old, new] = self.texts();
        old.or(new).is_some() && spelling::is_same(&self.field, old, new)
    }
}

/// Compares the fields of two objects that no type names.
struct Remainder<'a> {
    /// The paths of the typed differences. What lies at, above or below one is told by it.
    typed: Vec<FieldPath>,
    found: &'a mut Vec<Difference>,
}

impl Remainder<'_> {
    fn compare(&mut self, path: FieldPath, old: Option<&Value>, new: Option<&Value>) {
        match (old, new) {
            _ if old == new => {}
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                    self.compare(path.with_key(key.clone()), old.get(key), new.get(key));
                }
            }
            // One object may have other annotations where its twin in another set has none.
            (Some(Value::Object(only)), None) | (None, Some(Value::Object(only)))
                if !only.is_empty() && path.keys().last() == Some("annotations") =>
            {
                let empty = Value::Object(Default::default());
                self.compare(path, old.or(Some(&empty)), new.or(Some(&empty)));
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => {
                self.compare_lists(&path, old, new)
            }
            _ if self.typed.iter().any(|typed| typed.is_within(&path) || path.is_within(typed)) => {
            }
            _ => {
                let [old, new] = [old, new].map(|side| side.cloned().map(Datum::Json));
                self.found.push(Difference::new(Field::Other(path), old, new));
            }
        }
    }

    fn compare_lists(&mut self, path: &FieldPath, old: &[Value], new: &[Value]) {
        let at = |index: usize| path.with(Step::Index(index));
        let (old_items, new_items) = (HashSet::<&Value>::from_iter(old), HashSet::from_iter(new));
        // A Kustomization's files are added and removed one by one, wherever they stand.
        if path.keys().eq(["resources"]) && old_items != new_items {
            for (index, item) in
                old.iter().enumerate().filter(|(_, item)| !new_items.contains(item))
            {
                self.compare(at(index), Some(item), None);
            }
            for (index, item) in
                new.iter().enumerate().filter(|(_, item)| !old_items.contains(item))
            {
                self.compare(at(index), None, Some(item));
            }
            return;
        }
        for index in 0..old.len().max(new.len()) {
            self.compare(at(index), old.get(index), new.get(index));
        }
    }
}
