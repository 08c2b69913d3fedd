//! The steps for machines that the user makes.

use super::builder::Builder;
use super::capacity::Hardware;
use super::machine::old_hardware;
use super::step::{Action, Doom, Goal, Target, Task, Vm};
use super::{expected, patch};
use crate::cluster::{ANTI_AFFINITY, Class, Field, LOAD_BALANCER};
use crate::diff::changes::Change;
use crate::diff::effect::Verb;
use crate::diff::work::MachineWork;
use crate::model::{Effect, Install};

fn vm_of(builder: &mut Builder<'_>, machine: &MachineWork<'_>, is_old: bool) -> Option<Vm> {
    let (old, new) = (machine.old.as_ref(), machine.new.map(|new| new.spec));
    let (name, spec) = match old {
        Some(old) if is_old => (old.name, old.spec.or(new)?),
        _ => (machine.name(), new?),
    };
    let vm = Vm::new(builder.work.plan, name, spec);
    builder.screen(name, &[vm.server.as_str(), &vm.datacenter, &vm.path].as_slice().into());
    Some(vm)
}

/// Changes a machine that keeps its VM.
pub fn update(builder: &mut Builder<'_>, machine: &MachineWork<'_>) {
    let (Some(new), Some(vm)) = (machine.new, vm_of(builder, machine, true)) else { return };
    let (member, node) = (machine.change, Target::Node(vm.node.clone()));
    if member.effect == Effect::RestartsVm {
        if machine.is_master() {
            builder.back_up_etcd();
        }
        let (old, size) = (old_hardware(machine), Hardware::of(new.spec));
        builder.capacity.free(old);
        builder.capacity.take(size);
        let cores = member.change_of(&Field::CoresPerSocket).and_then(|change| change.numbers()[1]);
        // A Node does not tell its VM's memory exactly.
        let old = (!builder.work.sides.is_drift()).then_some(old);
        let actions = vec![
            Action::AwaitHealth { except: Some(node.clone()), of_etcd: machine.is_master() },
            Action::ResizeVm { vm: vm.clone(), old, new: size, cores_per_socket: cores },
        ];
        builder.run(Goal::ResizeVm, machine.name(), actions);
    }

    let is_leased = |field: Field| member.change_of(&field).is_some();
    if new.spec.has_reservations() && (is_leased(Field::Gateway) || is_leased(Field::Nameserver)) {
        builder.manual(Task::Reserve(vm.node.clone()));
    }

    let (mut actions, edits) = (Vec::new(), patch::node_edits(&member.changes, new.spec));
    if !edits.is_empty() {
        actions.push(Action::EditMachines { target: node, patch: None, edits });
    }
    let [detached, attached] = patch::changed_tags(&member.changes);
    if !detached.is_empty() || !attached.is_empty() {
        actions.push(Action::RetagVm { vm, detached, attached });
    }
    builder.run(Goal::UpdateMachine, machine.name(), actions);
}

/// Nothing records what a VM of the user's was made from. Its addresses can show that it has them,
/// and not that it has a new size, place or tag.
fn changes_only_its_network(machine: &MachineWork<'_>) -> bool {
    use Field::{Address, Addressing, Gateway, Interface, MacAddress, Nameserver};
    let is_of_the_vm = |change: &&Change| change.effect.touches_vms() || change.field == Field::Tag;
    let mut changes = machine.change.all_changes().filter(is_of_the_vm);
    machine.change.verb == Verb::Changed
        && changes.all(|change| {
            matches!(
                change.field,
                Address | Addressing | Gateway | Interface | MacAddress | Nameserver
            )
        })
}

/// The old VM goes first, since the new one has its name or is made by hand.
pub fn move_vm(builder: &mut Builder<'_>, machine: &MachineWork<'_>, goes: bool, comes: bool) {
    let old_addresses = machine.old.as_ref().map_or(&[][..], |old| &old.addresses);
    let keeps_its_records = machine.change.verb == Verb::Changed
        && machine.new_addresses().all(|address| old_addresses.contains(&address));

    if let (true, Some(vm)) = (goes, vm_of(builder, machine, true)) {
        if !keeps_its_records {
            builder.manual(Task::Withdraw(vm.node.clone()));
        }
        builder.capacity.free(old_hardware(machine));
        let evidence =
            if changes_only_its_network(machine) { expected::evidence(machine) } else { None };
        let name = vm.node.clone();
        let actions = vec![
            Action::AwaitHealth { except: Some(Target::Node(name.clone())), of_etcd: false },
            Action::DestroyVm {
                vm,
                is_for_good: machine.change.verb != Verb::Changed,
                doom: evidence.unwrap_or(Doom::Always),
            },
        ];
        builder.run(Goal::RemoveMachine, &name, actions);
    }

    if let (true, Some(new), Some(vm)) = (comes, machine.new, vm_of(builder, machine, false)) {
        if !keeps_its_records {
            builder.manual(Task::Publish(vm.node.clone()));
        }
        if new.spec.has_reservations() {
            builder.manual(Task::Reserve(vm.node.clone()));
        }
        builder.capacity.take(Hardware::of(new.spec));
        let (node, edits) = (vm.node.clone(), patch::all_node_edits(new.spec));
        builder.manual(Task::MakeVm {
            vm,
            addresses: machine.new_addresses().collect(),
            is_of_agent: builder.work.plan.install == Install::Agent,
        });
        let mut actions = vec![Action::JoinNode(node.clone())];
        if !edits.is_empty() {
            actions.push(Action::EditMachines { target: Target::Node(node), patch: None, edits });
        }
        builder.run(Goal::JoinNode, machine.name(), actions);
    }
}

/// What the user keeps around the machines: the load balancer, and each pool's DRS rules.
pub fn surroundings(builder: &mut Builder<'_>) {
    let work = builder.work;
    if work.settings.iter().any(|change| change.setting_path() == LOAD_BALANCER) {
        builder.manual(Task::MoveLoadBalancer);
    }
    for pool in work.all.iter().filter(|member| member.subject.class == Class::Pool) {
        if let Some(change) =
            pool.changes.iter().find(|change| change.setting_path() == ANTI_AFFINITY)
        {
            let (pool, is_wanted) = (pool.subject.name.clone(), change.new.is_some());
            builder.manual(Task::SetAntiAffinity { pool, is_wanted });
        }
    }
}
