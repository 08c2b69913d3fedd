//! The steps for the control plane, with a ControlPlaneMachineSet and without.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::builder::Builder;
use super::capacity::Hardware;
use super::infrastructure::Edits;
use super::machine::{self, doomed, old_hardware};
use super::patch;
use super::step::{Action, Aspect, Binding, Expected, Goal, Presence, Start, Target, Task};
use crate::cluster::{Class, Field, Trouble, fact::Fact};
use crate::diff::changes::{MemberChange, OldSide};
use crate::diff::compare::{self, Equality};
use crate::diff::effect::Verb;
use crate::diff::work::{MachineWork, Maker, Planned, Work};
use crate::model::{ControlPlaneSet, Kind, names};
use crate::plan::{Address, Machine};
use crate::render::{gitops, machine_api};

/// `masters` are those whose VMs come or go.
pub fn change(builder: &mut Builder<'_>, masters: &[&MachineWork<'_>], infrastructure: &Edits) {
    let work = builder.work;
    let mut masters = masters.to_vec();
    masters.sort_by_cached_key(|master| master.turn());
    let wanted_set = other_kind_of_set(work);
    if !masters.is_empty() || wanted_set.is_some_and(ControlPlaneSet::is_active) {
        builder.back_up_etcd();
    }
    if let Some(wanted) = wanted_set {
        builder.manual(Task::SetControlPlaneSet(wanted));
    }
    let (by_script, by_hand): (Vec<_>, Vec<_>) =
        masters.into_iter().partition(|master| is_scripted(master));

    if work.plan.has_control_plane_set() {
        under_set(builder, &by_script, infrastructure);
    } else {
        infrastructure.change_entries(builder);
        by_script.iter().for_each(|master| without_set(builder, master));
        leave_surplus_to_a_person(builder);
    }
    for master in by_hand {
        if let (Some(new), true) = (master.new, master.gets_a_vm()) {
            builder.capacity.take(Hardware::of(new.spec));
        }
        if master.loses_its_vm() {
            builder.capacity.free(old_hardware(master));
        }
        builder.manual(Task::ChangeMasterByHand(master.name().to_owned()));
    }
}

/// Whether this is a running master that no file plans, while the steps make another. No script deletes
/// it, and yet the control plane is not well until it goes.
pub fn is_surplus(work: &Work<'_>, machine: &MachineWork<'_>) -> bool {
    let is_ours = |machine: &MachineWork<'_>| machine.is_master() && machine.maker != Maker::User;
    let mut coming = work
        .machines
        .iter()
        .filter(|new| is_ours(new) && new.gets_a_vm() && work.may_touch(new.change));
    // A master that is made by hand comes last, and none may go before it.
    is_ours(machine)
        && work.is_unplanned(machine.change)
        && machine.loses_its_vm()
        && coming.clone().all(is_scripted)
        && coming.next().is_some()
}

fn is_scripted(master: &MachineWork<'_>) -> bool {
    let is_renamed_under_set =
        master.maker == Maker::ControlPlaneSet && master.change.verb == Verb::Renamed;
    machine::index_of(master).is_some() && !is_renamed_under_set
}

fn leave_surplus_to_a_person(builder: &mut Builder<'_>) {
    let work = builder.work;
    for master in work.machines.iter().filter(|machine| is_surplus(work, machine)) {
        builder.screen(master.name(), &master.name().into());
        builder.capacity.free(old_hardware(master));
        let (name, infra_id) = (master.name().to_owned(), work.plan.infra_id.to_string());
        builder.manual(Task::DeleteMaster { name, infra_id });
    }
}

/// Whether a change of tags or nameservers leaves a master unlike its set, which would replace it for ever.
pub fn is_undone_by_set(work: &Work<'_>) -> bool {
    let cluster = work.sides.new.cluster;
    let set = cluster.planned(Class::ControlPlaneSet, names::CONTROL_PLANE_SET);
    let (Some(set), true) = (set, work.plan.has_control_plane_set()) else { return false };
    let is_shared = |field: &Field| matches!(field, Field::Tag | Field::Nameserver);
    let masters =
        work.machines.iter().filter(|machine| machine.is_master()).map(|master| master.change);
    let mut changes = masters.chain(work.control_plane_set).flat_map(MemberChange::all_changes);
    let is_unlike = |master: &Machine| {
        let own = cluster.planned(Class::Machine, &master.name);
        let differences = own.map(|own| compare::specs(&own.spec, &set.spec, Equality::ByMeaning));
        differences.iter().flatten().any(|difference| is_shared(&difference.field))
    };
    changes.any(|change| is_shared(&change.field))
        && work.plan.control_plane.machines.iter().any(is_unlike)
}

/// The kind of set that the files say the cluster has, if the old side has one that acts otherwise.
fn other_kind_of_set(work: &Work<'_>) -> Option<ControlPlaneSet> {
    let wanted = work.plan.control_plane_set;
    let differs = match work.sides.old_plan() {
        Some(old) => {
            let old = old.plan.control_plane_set;
            old != wanted && (old.is_active() || wanted.is_active())
        }
        None => work.control_plane_set.is_some_and(|set| {
            let is_strategy = |field: &Field| matches!(field, Field::Other(path) if path.keys().any(|key| key == "strategy"));
            set.verb != Verb::Changed || set.changes.iter().any(|change| change.field == Field::State || is_strategy(&change.field))
        }),
    };
    let is_ours = work.plan.manages(names::MASTER, Kind::ControlPlaneMachineSet.name());
    (differs && is_ours).then_some(wanted)
}

/// While an index is too many the operator does nothing. So machines are added before the set is
/// changed, and retired after it, and none is rolled only to be retired.
fn under_set(builder: &mut Builder<'_>, masters: &[&MachineWork<'_>], infrastructure: &Edits) {
    let work = builder.work;
    let with_verb =
        |verb: Verb| masters.iter().copied().filter(move |master| master.change.verb == verb);
    let set_change = work.control_plane_set.filter(|set| set.verb == Verb::Changed);
    let object = machine_api::control_plane_set_json(
        work.plan,
        work.plan.control_plane.patch.as_ref().as_slice(),
    );
    let patch = set_change.and_then(|set| {
        patch::merge_patch(Kind::ControlPlaneMachineSet, &object, set.all_changes())
    });
    let waiting = unbound_masters(work, masters);
    if patch.is_some() || !masters.is_empty() || !waiting.is_empty() {
        builder.expect(expected_set(work, set_change));
    }

    // The operator itself makes a machine that the cluster has merely lost.
    let is_lost = work.sides.is_drift()
        && !work
            .machines
            .iter()
            .any(|master| master.is_master() && master.change.verb == Verb::Removed);
    let missing = Vec::from_iter(with_verb(Verb::Added));
    let (lost, added) = if is_lost { (missing, Vec::new()) } else { (Vec::new(), missing) };
    for new in added.iter().filter_map(|master| master.new) {
        let object = machine_api::machine_with_claims(work.plan, new.pool, new.item);
        let actions = add(builder, new, object, &new.item.name, bindings(new.item));
        builder.run(Goal::AddMachine, &new.item.name, actions);
    }

    let replaced = Vec::from_iter(with_verb(Verb::Changed));
    let rolled = Vec::from_iter(
        replaced
            .iter()
            .filter(|master| master.is_rolled())
            .map(|master| machine::target_of(master)),
    );
    let mut edits = Vec::new();
    if let Some(patch) = patch {
        edits.push(Action::Patch { target: Target::ControlPlaneSet, patch, is_optional: false });
    }
    if rolled.is_empty() {
        infrastructure.change_entries(builder);
        builder.run(Goal::UpdateControlPlaneSet, names::CONTROL_PLANE_SET, edits);
    } else {
        let checks =
            [Action::AwaitHealth { except: None, of_etcd: true }, Action::ConfirmRoll(rolled)];
        let actions =
            checks.into_iter().chain(edits).chain(infrastructure.changes(builder)).collect();
        builder.run(Goal::StartRoll, names::CONTROL_PLANE_SET, actions);
    }
    for master in with_verb(Verb::Removed) {
        let actions = machine::delete(builder, master, None);
        builder.run(Goal::RemoveMachine, master.name(), actions);
    }
    leave_surplus_to_a_person(builder);

    for new in lost.iter().filter_map(|master| master.new).chain(waiting) {
        let (index, claims) = (new.item.number, bindings(new.item));
        builder.expect(Expected { claims: claims.clone(), ..Expected::of(Target::Master(index)) });
        builder.capacity.take(Hardware::of(new.spec));
        builder.run(
            Goal::AddMachine,
            &new.item.name,
            vec![Action::AwaitMaster { index, start: Start::Operator, claims }],
        );
    }
    replaced.into_iter().for_each(|master| replace_by_set(builder, master));
}

fn replace_by_set(builder: &mut Builder<'_>, master: &MachineWork<'_>) {
    let (Some(new), Some(index)) = (master.new, machine::index_of(master)) else { return };
    // After an earlier change of zones, a machine may rightly be elsewhere than the old files say.
    let moves = master.change.all_changes().any(|change| change.field.is_placement());
    let expected = doomed(master).without(|aspect| aspect.is_placement() && !moves);
    let start = match (master.is_rolled(), expected.tells_the_sides_apart(master.change)) {
        (false, _) => Start::Deletion,
        (true, true) => Start::OperatorUnlessEdited,
        (true, false) => Start::Operator,
    };
    let claims = bindings(new.item);
    builder.expect(Expected { claims: claims.clone(), stranding: Vec::new(), ..expected });
    builder.capacity.take(Hardware::of(new.spec));
    builder.capacity.free(old_hardware(master));
    builder.run(
        Goal::ReplaceMachine,
        master.name(),
        vec![Action::AwaitMaster { index, start, claims }],
    );
}

/// etcd lets a member go only once another has come, so a replacement has a name of its own.
fn without_set(builder: &mut Builder<'_>, master: &MachineWork<'_>) {
    let (plan, mut actions, mut successor) = (builder.work.plan, Vec::new(), None);
    if let (Some(new), true) = (master.new, master.gets_a_vm()) {
        let object = gitops::machine(plan, new.pool, new.item);
        let name = match (&master.old, master.change.verb) {
            (Some(old), Verb::Changed) => {
                let digest = hex::encode(Sha256::digest(format!("{} {object}", old.name)));
                format!("{}-{}-{digest:.5}-{}", plan.infra_id, names::MASTER, new.item.number)
            }
            _ => new.item.name.clone(),
        };
        actions.extend(add(builder, new, object, &name, Vec::new()));
        successor = Some(name);
    }
    if master.loses_its_vm() {
        actions.extend(machine::delete(builder, master, successor));
    }
    let goal = match master.change.verb {
        Verb::Added => Goal::AddMachine,
        Verb::Removed => Goal::RemoveMachine,
        Verb::Changed | Verb::Renamed => Goal::ReplaceMachine,
    };
    builder.run(goal, master.old.as_ref().map_or(master.name(), |old| old.name), actions);
}

fn add(
    builder: &mut Builder<'_>,
    new: Planned<'_, Machine>,
    mut object: Value,
    name: &str,
    claims: Vec<Binding>,
) -> Vec<Action> {
    if let Some(own) = object.get_mut("metadata").and_then(|metadata| metadata.get_mut("name")) {
        *own = name.into();
    }
    let target = Target::Machine(name.to_owned());
    builder
        .expect(Expected { claims: claims.clone(), ..Expected::added(target.clone(), new.spec) });
    builder.capacity.take(Hardware::of(new.spec));
    let addresses = new.item.addresses().iter().map(|address| address.host.net.addr()).collect();
    vec![
        Action::AwaitHealth { except: Some(Target::Master(new.item.number)), of_etcd: true },
        Action::AddMachine { manifest: builder.manifest(target, &object), addresses, claims },
    ]
}

fn bindings(machine: &Machine) -> Vec<Binding> {
    let binding = |address: &Address| Binding {
        address: address.host.net,
        gateway: address.gateway.as_ref().map(|gateway| gateway.addr),
    };
    machine.addresses().iter().map(binding).collect()
}

/// The masters of a running cluster whose only Machine waits for its address.
fn unbound_masters<'a>(work: &Work<'a>, moving: &[&MachineWork<'_>]) -> Vec<Planned<'a, Machine>> {
    let OldSide::Running(_, facts) = work.sides.old else { return Vec::new() };
    let pool = &work.plan.control_plane;
    let is_waiting = |item: &&Machine| {
        let runs_as = |name: &str| {
            name == item.name
                || facts.contains(&Fact::Renamed {
                    planned: item.name.clone(),
                    running: name.to_owned(),
                })
        };
        let is_stuck = |fact: &Fact| matches!(fact, Fact::Stuck { machine, trouble: Trouble::UnboundClaim } if runs_as(machine));
        facts.iter().any(is_stuck) && !moving.iter().any(|master| master.name() == item.name)
    };
    let planned = |item: &'a Machine| {
        Some(Planned {
            pool,
            item,
            spec: &work.sides.new.cluster.planned(Class::Machine, &item.name)?.spec,
        })
    };
    pool.machines.iter().filter(is_waiting).filter_map(planned).collect()
}

fn expected_set(work: &Work<'_>, change: Option<&MemberChange>) -> Expected {
    let (name, old_side) = (names::CONTROL_PLANE_SET, work.sides.old.cluster());
    let old = old_side
        .planned(Class::ControlPlaneSet, name)
        .or(old_side.object(Kind::ControlPlaneMachineSet, name));
    let new = work.sides.new.cluster.planned(Class::ControlPlaneSet, name);
    let changes = change.into_iter().flat_map(MemberChange::all_changes);
    let expected =
        Expected::changed(Target::ControlPlaneSet, [old, new].map(|set| Some(&set?.spec)), changes);
    let mut expected = expected.without(|aspect| aspect == Aspect::Replicas);
    // A manual step may be yet to give the cluster the set that the files say it has.
    if other_kind_of_set(work).is_some() {
        expected.presence = Presence::Optional;
    } else {
        let kind = work.plan.control_plane_set;
        expected.old.push((Aspect::State, kind.state().to_owned()));
        expected
            .old
            .push((Aspect::Strategy, kind.strategy().unwrap_or("RollingUpdate").to_owned()));
    }
    expected
}
