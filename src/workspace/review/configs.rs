//! Compares two configs, by their plans and by the manifests that those yield.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::compared::{Compared, Failure, other_invalid};
use super::sides::{is_covered, manifest_of};
use crate::cluster::{self, Key, Member, ProjectOptions, View};
use crate::diagnostic::FieldPath;
use crate::diff::{
    Comparison, IdChange, MemberChange, OldSide, PlanSide, ReviewOptions, Scope, Sides,
};
use crate::input::config::Leaf;
use crate::input::saved::Manifest;
use crate::model::Set;
use crate::plan::{Extra, Plan};
use crate::render::{self, Pending};
use crate::workspace::load::settings::Settings;
use crate::workspace::{Choices, LoadedCluster, name_of, parallel};

/// The sets of `all`, and any other that either side names. A management cluster has no Machine API.
pub(crate) fn every_set(old: &LoadedCluster, new: &LoadedCluster) -> BTreeSet<Set> {
    let has_machine_api = old.options.namespace.is_none() || new.options.namespace.is_none();
    let all = Set::ALL.into_iter().filter(|set| has_machine_api || *set != Set::MachineApi);
    old.options.sets.union(&new.options.sets).copied().chain(all).collect()
}

/// Sets a different infra ID aside. `found` are the manifests that the other config has beside it.
pub(crate) fn against(
    cluster: &mut LoadedCluster,
    mut other: LoadedCluster,
    choices: &Choices,
    found: Vec<Manifest>,
) -> Compared {
    let ours = cluster.plan().ok_or(Failure::Invalid)?.infra_id.clone();
    let other_plan = other.plan().ok_or_else(|| other_invalid(&other.report))?;
    let planned = other_plan.infra_id.clone();
    let is_derived = other_plan.infra_id_is_derived && found.is_empty();
    let theirs = found.iter().find_map(|manifest| manifest.header.infra_id()).unwrap_or(planned);
    let is_narrowed = choices.include.is_some();
    let sets = if is_narrowed { cluster.options.sets.clone() } else { every_set(&other, cluster) };

    // Planning again under one ID sets it aside exactly; replacing it in text would not.
    let common = if found.is_empty() { &ours } else { &theirs };
    let beside_installer = cluster.options.beside_installer;
    for side in [&mut other, &mut *cluster] {
        let has_other_id = side.draft().is_some_and(|plan| plan.infra_id != *common);
        if has_other_id || side.options.beside_installer != beside_installer {
            side.replan(common, beside_installer);
        }
    }
    let are_projects = other.settings.project.is_some() && cluster.settings.project.is_some();
    let mut comparison = compare(&mut other, cluster, &sets, found, are_projects, choices.review)
        .ok_or_else(|| other_invalid(&other.report))?;
    comparison.rename(common, &ours);
    comparison.infra_id = IdChange::between(&theirs, &ours);
    if comparison.infra_id.is_some() && !is_derived {
        comparison.refuse_steps_for_other_id();
    }
    if !Set::ALL.iter().all(|set| sets.contains(set)) {
        comparison.scope = Some(Scope::SetsAndSettings(sets));
    }
    Ok(comparison)
}

/// Returns `None` if a plan is not whole. `with_project` asks for the options of `capvgen.yaml` too.
pub(crate) fn compare(
    old: &mut LoadedCluster,
    new: &mut LoadedCluster,
    sets: &BTreeSet<Set>,
    found: Vec<Manifest>,
    with_project: bool,
    options: ReviewOptions,
) -> Option<Comparison> {
    let (old_leaves, new_leaves) = (old.leaves(), new.leaves());
    let (old_plan, new_plan) = (old.whole_draft()?, new.whole_draft()?);
    let has_machine_api = !new_plan.is_for_a_management_cluster();
    let view = match (has_machine_api, sets.iter().any(|set| set.is_of_the_machine_api())) {
        (true, _) => View::MachineApi,
        (false, true) => View::Both,
        (false, false) => View::ClusterApi,
    };
    let read = |plan: &Plan, leaves, settings: &Settings| {
        let project = with_project.then(|| project_options(plan, settings));
        cluster::PlannedCluster::of_plan(plan, view).with_settings(plan, leaves, project)
    };
    let (mut before, mut after) =
        (read(old_plan, &old_leaves, &old.settings), read(new_plan, &new_leaves, &new.settings));
    let pool_edits = pool_edits(old_leaves, new_leaves);
    match (old_plan.has_vcenter(), new_plan.has_vcenter()) {
        (false, true) => before.take_places_from(&after),
        (true, false) => after.take_places_from(&before),
        _ => {}
    }
    if has_machine_api && old_plan.has_control_plane_set() && new_plan.has_control_plane_set() {
        after.keep_control_plane_zones(new_plan, &before);
    }
    // A pool that passes between its sets and the user is compared machine by machine.
    for (cluster, plan, other) in
        [(&mut before, old_plan, new_plan), (&mut after, new_plan, old_plan)]
    {
        let is_users =
            |name: &str| other.pools().any(|pool| pool.name == name && pool.is_made_by_user());
        for pool in plan.pools().filter(|pool| pool.is_made_by_sets() && is_users(&pool.name)) {
            cluster.add_machines_of(plan, pool);
        }
    }
    let mut sets = sets.clone();
    let mut pools = old_plan.pools().chain(new_plan.pools());
    if has_machine_api && pools.any(|pool| pool.extra(Extra::Patch).is_some()) {
        // A patch may change a field that no planned value shows.
        sets.insert(Set::MachineApi);
    }
    if old_plan.has_vcenter() != new_plan.has_vcenter() {
        // A plan without a vCenter has no manifests to compare.
        sets.clear();
    }

    let sides = Sides {
        old: OldSide::Plan(PlanSide {
            plan: old_plan,
            cluster: &before,
            sources: &old.report.sources,
        }),
        new: PlanSide { plan: new_plan, cluster: &after, sources: &new.report.sources },
        has_machine_api,
        sets: &sets,
        options,
    };
    let mut changes = sides.changes(before.members(), after.members());
    let is_stale = has_stale_gitops(old_plan, &found);
    add_object_changes(&mut changes, [old_plan, new_plan], &sets, found, &sides);
    let mut comparison = Comparison::new(changes, &sides);
    if is_stale {
        comparison.note_stale_gitops();
    }
    comparison.note_overridden(&pool_edits, &sides);
    comparison.input.clone_from(&new.label);
    Some(comparison)
}

/// The values of the config's pools that are new or changed. It uses the leaves up, since they are large.
fn pool_edits(old: Vec<Leaf>, new: Vec<Leaf>) -> Vec<FieldPath> {
    let is_of_a_pool = |leaf: &Leaf| {
        matches!(
            Vec::from_iter(leaf.path.keys())[..],
            ["controlPlane" | "compute", "replicas" | "platform", ..]
                | [_, _, "defaultMachinePlatform", ..]
        )
    };
    let [old, new] = [old, new]
        .map(|leaves| leaves.into_iter().filter(is_of_a_pool).map(|leaf| (leaf.path, leaf.value)));
    let old = HashSet::<_>::from_iter(old);
    new.filter(|leaf| !old.contains(leaf)).map(|(path, _)| path).collect()
}

fn project_options(plan: &Plan, settings: &Settings) -> ProjectOptions {
    let mut output = None;
    if let (Some(folder), true) =
        (settings.project.as_deref().and_then(Path::parent), settings.names_output)
    {
        output = Some(name_of(settings.output.strip_prefix(folder).unwrap_or(&settings.output)));
    }
    let (included, policy) = (plan.sets.clone(), settings.project_policy.clone());
    ProjectOptions {
        included,
        output: output.filter(|output| output != "."),
        policy,
        fail_on: settings.fail_on.clone(),
    }
}

/// Whether the `gitops` that was found is not what the config beside it gives. Nothing then tells
/// which of the two the cluster has.
fn has_stale_gitops(plan: &Plan, found: &[Manifest]) -> bool {
    let found = found.iter().filter(|manifest| manifest.is_gitops);
    let found =
        BTreeMap::from_iter(found.map(|manifest| (Key::of_manifest(manifest), &manifest.json)));
    if found.is_empty() || !plan.sets.contains(&Set::Gitops) {
        return false;
    }
    let is_found = |pending: &Pending<'_>| {
        let planned = manifest_of(pending);
        found.get(&Key::of_manifest(&planned)) == Some(&&planned.json)
    };
    let planned = render::to_compare(plan, &BTreeSet::from([Set::Gitops]));
    planned.len() != found.len() || !planned.iter().all(is_found)
}

/// Compares the objects of two plans. A set of which any object was `found` is taken from there alone.
fn add_object_changes(
    changes: &mut Vec<MemberChange>,
    [old, new]: [&Plan; 2],
    sets: &BTreeSet<Set>,
    mut found: Vec<Manifest>,
    sides: &Sides<'_>,
) {
    found.retain(|manifest| is_covered(manifest, old, sets));
    let (mut old, new) = (render::to_compare(old, sets), render::to_compare(new, sets));
    if !found.is_empty() {
        let keys: HashSet<Key> = found.iter().map(Key::of_manifest).collect();
        let is_found =
            |pending: &&Pending<'_>| keys.contains(&Key::of_manifest(&manifest_of(pending)));
        let found_sets: BTreeSet<Set> =
            old.iter().filter(is_found).map(|pending| pending.set).collect();
        old.retain(|pending| !found_sets.contains(&pending.set));
    }

    let mut by_path: BTreeMap<&str, [Option<&Pending<'_>>; 2]> = BTreeMap::new();
    old.iter().for_each(|pending| by_path.entry(&pending.path).or_default()[0] = Some(pending));
    new.iter().for_each(|pending| by_path.entry(&pending.path).or_default()[1] = Some(pending));
    // Only an object's key is kept until its partner is known, so that a large cluster is never all in memory.
    let keys_if_different = |pair: [Option<&'_ Pending<'_>>; 2]| {
        let [old, new] = pair.map(|side| side.map(manifest_of));
        if let [Some(old), Some(new)] = [&old, &new] {
            if old.json == new.json {
                return Paired::Compared(Vec::new());
            } else if Key::of_manifest(old) != Key::of_manifest(new) {
                return Paired::Apart([old, new].map(|side| Some(Key::of_manifest(side))).into());
            }
        }
        match [old, new] {
            [Some(old), Some(new)] => Paired::Compared(
                sides.changes([&Member::of_manifest(old)], [&Member::of_manifest(new)]),
            ),
            lone => Paired::Apart(lone.map(|side| side.as_ref().map(Key::of_manifest)).into()),
        }
    };
    let files = Vec::from_iter(by_path.into_values());
    let mut by_key: BTreeMap<Key, [Option<Side<'_>>; 2]> = BTreeMap::new();
    let in_batches = files
        .chunks(BATCH)
        .flat_map(|batch| parallel::map(batch.to_vec(), parallel::MANY_FILES, keys_if_different));
    for (pair, paired) in files.iter().zip(in_batches) {
        match paired {
            Paired::Compared(found) => changes.extend(found),
            Paired::Apart(keys) => {
                let ([old_key, new_key], [old, new]) =
                    (*keys, pair.map(|side| side.map(Side::Rendered)));
                old_key.into_iter().for_each(|key| by_key.entry(key).or_default()[0] = old);
                new_key.into_iter().for_each(|key| by_key.entry(key).or_default()[1] = new);
            }
        }
    }
    for manifest in &found {
        by_key.entry(Key::of_manifest(manifest)).or_default()[0] = Some(Side::Found(manifest));
    }
    let compare = |pair: [Option<Side<'_>>; 2]| {
        let [old, new] = pair.map(|side| side.map(Side::read));
        sides.changes(&old, &new)
    };
    for batch in Vec::from_iter(by_key.into_values()).chunks(BATCH) {
        changes.extend(
            parallel::map(batch.to_vec(), parallel::MANY_FILES, compare).into_iter().flatten(),
        );
    }
}

/// So many objects are compared at a time, since a result takes more memory until it is gathered.
const BATCH: usize = 2048;

/// What became of the two objects that have one file.
enum Paired {
    Compared(Vec<MemberChange>),
    /// They are not one object. These are their keys.
    Apart(Box<[Option<Key>; 2]>),
}

#[derive(Clone, Copy)]
enum Side<'a> {
    Rendered(&'a Pending<'a>),
    Found(&'a Manifest),
}

impl Side<'_> {
    fn read(self) -> Member {
        Member::of_manifest(match self {
            Self::Rendered(pending) => manifest_of(pending),
            Self::Found(manifest) => Manifest::new(manifest.json.clone(), manifest.is_gitops),
        })
    }
}
