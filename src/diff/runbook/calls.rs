//! Each step as calls to the script's own functions, which are in the `.sh` files beside this one.

use super::commands::node_edit;
use super::manual;
use super::shell::{quote, quote_all, quote_json};
use crate::diff::steps::{
    Action, Doom, Expected, Lagging, ListEdit, Presence, Procedure, Start, Step, Target, Task, Vm,
};

/// The script's name for an object, such as `machineset/NAME`.
pub fn reference(target: &Target) -> String {
    let kind = match target {
        Target::Master(index) => return format!("master/{index}"),
        Target::Machine(_) => "machine",
        Target::MachineSet(_) => "machineset",
        Target::Autoscaler(_) => "autoscaler",
        Target::ControlPlaneSet => "controlplanemachineset",
        Target::Node(_) => "node",
        Target::FailureDomain(_) => "failuredomain",
        Target::VCenter(_) => "vcenter",
    };
    quote(&format!("{kind}/{}", target.name()))
}

/// Joins words that are quoted already, and leaves out those that are empty.
fn call(words: &[&str]) -> String {
    Vec::from_iter(words.iter().copied().filter(|word| !word.is_empty())).join(" ")
}

fn set_reference(set: &str) -> String {
    reference(&Target::MachineSet(set.to_owned()))
}

fn optional(name: Option<&String>) -> String {
    name.map(|name| quote(name)).unwrap_or_default()
}

fn use_vm(vm: &Vm) -> String {
    format!("use_vm {}", quote_all([&vm.node, &vm.path, &vm.datacenter, vm.server.as_str()]))
}

fn doom(doom: &Doom) -> String {
    match doom {
        Doom::Always => "always".to_owned(),
        Doom::UnlessMachineIsNew => "unless-new".to_owned(),
        Doom::UnlessVmHas(macs) => quote(&format!("macs={}", macs.join(" "))),
        Doom::UnlessNodeShows(aspect, value) => quote(&format!("{aspect}={value}")),
    }
}

/// The calls that hold each object to the two sides, and record what is to be deleted.
pub fn checks(procedure: &Procedure) -> Vec<String> {
    let mut calls = Vec::new();
    for Expected { target, old, new, presence, successor, doom: fate, stranding, .. } in
        &procedure.expected
    {
        let object = reference(target);
        if !old.is_empty() || !new.is_empty() {
            let presence = match presence {
                Presence::Needed => "",
                Presence::Optional => "or-absent",
                Presence::ToGo => "to-go",
            };
            calls.push(call(&["expect", &object, presence]));
        }
        calls
            .extend(fate.as_ref().map(|fate| {
                call(&["record", &object, &doom(fate), &optional(successor.as_ref())])
            }));
        if !stranding.is_empty() {
            calls.push(format!(
                "check_not_stranded {object} {}",
                quote_all(stranding.iter().map(ToString::to_string))
            ));
        }
    }
    for action in procedure.actions() {
        match action {
            Action::ResizeVm { vm, old, new, .. } => {
                calls.extend([use_vm(vm), "check_vm".to_owned()]);
                calls.extend(old.map(|old| {
                    format!(
                        "expect_size '{} {}' '{} {}'",
                        old.cpus, old.memory_mib, new.cpus, new.memory_mib
                    )
                }));
            }
            Action::Shrink { set, .. } => {
                calls.push(format!("record_members {}", set_reference(set)))
            }
            Action::RetagVm { vm, .. } => calls.extend([use_vm(vm), "check_vm".to_owned()]),
            Action::DestroyVm { vm, doom: fate, .. } => {
                calls.extend([use_vm(vm), format!("check_vm {}", doom(fate))])
            }
            _ => {}
        }
    }
    calls
}

pub fn of_step(step: &Step, procedure: &Procedure) -> Vec<String> {
    match step {
        Step::Run { actions, .. } => {
            actions.iter().flat_map(|action| of_action(action, procedure)).collect()
        }
        Step::Manual(task) => by_hand(task),
        Step::Remark(_) => vec![":".to_owned()],
    }
}

fn by_hand(task: &Task) -> Vec<String> {
    let mut calls = Vec::new();
    let is_done = match task {
        Task::PauseArgoCd => "are_untracked".to_owned(),
        Task::CreateUserDataSecret(name) => format!("exists {}", quote(&format!("secret/{name}"))),
        Task::SetControlPlaneSet(kind) => format!("control_plane_set_is {kind}"),
        Task::TrimSet { set, replicas } => format!("has_at_most {} {replicas}", set_reference(set)),
        Task::DeleteMaster { name, .. } => {
            format!("is_absent {}", reference(&Target::Machine(name.clone())))
        }
        Task::MakeVm { vm, addresses, .. } => {
            calls.push(use_vm(vm));
            let addresses = quote_all(addresses.iter().map(ToString::to_string));
            if !addresses.is_empty() {
                calls.push(format!(
                    "vm_exists || wait_for 'its addresses' addresses_are_free {addresses}"
                ));
            }
            "vm_exists".to_owned()
        }
        _ => "false".to_owned(),
    };
    calls.push(format!("if ! is_done_by_hand && ! {is_done}; then"));
    let instructions =
        manual::instructions(task).into_iter().map(|line| format!(" \\\n    {}", quote(&line)));
    calls.push(format!("  leave_to_a_person{}", String::from_iter(instructions)));
    calls.push("fi".to_owned());
    calls
}

fn of_action(action: &Action, procedure: &Procedure) -> Vec<String> {
    match action {
        Action::AwaitHealth { except, of_etcd } => {
            let nodes =
                call(&["await_health", &except.as_ref().map(reference).unwrap_or_default()]);
            [nodes].into_iter().chain(of_etcd.then(|| "await_etcd".to_owned())).collect()
        }
        Action::Apply(manifest) => vec![format!("apply_object {}", reference(&manifest.target))],
        Action::Create(manifest) => vec![format!("create_object {}", reference(&manifest.target))],
        Action::Patch { target, patch, is_optional } => {
            let function = if *is_optional { "patch_if_present" } else { "patch_object" };
            vec![format!("{function} {} {}", reference(target), quote_json(patch))]
        }
        Action::ForgetReplicas(manifest) => {
            vec![format!("forget_replicas {}", reference(&manifest.target))]
        }
        Action::Delete(target @ Target::MachineSet(_)) => {
            vec![format!("delete_empty_set {}", reference(target))]
        }
        Action::Delete(target) => vec![format!("delete_object {}", reference(target))],
        Action::AddMachine { manifest, addresses, .. } => {
            vec![call(&[
                "add_machine",
                &reference(&manifest.target),
                &quote_all(addresses.iter().map(ToString::to_string)),
            ])]
        }
        Action::DeleteMachine { target, is_for_good, is_static, .. } => {
            let machine = reference(target);
            let deletion =
                call(&["delete_machine", &machine, if *is_for_good { "for-good" } else { "" }]);
            [deletion]
                .into_iter()
                .chain(is_static.then(|| format!("release_addresses {machine}")))
                .collect()
        }
        Action::EditMachines { target, patch, edits } => {
            let machines = reference(target);
            let words = edits.iter().map(node_edit).map(|(is_taint, word)| {
                format!("{}:{word}", if is_taint { "taint" } else { "label" })
            });
            let patch = patch
                .as_ref()
                .map(|patch| format!("patch_machines {machines} {}", quote_json(patch)));
            patch
                .into_iter()
                .chain(
                    (!edits.is_empty())
                        .then(|| format!("edit_nodes {machines} {}", quote_all(words))),
                )
                .collect()
        }
        Action::Grow { set, replicas, autoscaler } => {
            vec![call(&[
                "grow_set",
                &set_reference(set),
                &replicas.to_string(),
                &optional(autoscaler.as_ref()),
            ])]
        }
        Action::Shrink { set, replicas, autoscaler } => {
            vec![call(&[
                "shrink_set",
                &set_reference(set),
                &replicas.to_string(),
                &optional(autoscaler.as_ref()),
            ])]
        }
        // The script records every machine before its first step.
        Action::RecordMachines(_) => Vec::new(),
        Action::ReplaceInSet { set, machines, autoscaler } => {
            let set = set_reference(set);
            let machines = match machines {
                Lagging::One(name) => reference(&Target::Machine(name.clone())),
                Lagging::Recorded | Lagging::All => set.clone(),
            };
            vec![call(&["replace_in_set", &set, &machines, &optional(autoscaler.as_ref())])]
        }
        Action::ConfirmRoll(masters) => vec![format!(
            "confirm_roll {}",
            Vec::from_iter(masters.iter().map(reference)).join(" ")
        )],
        Action::AwaitMaster { index, start, claims } => {
            let master = Target::Master(*index);
            let by_deleting = if *start == Start::Operator { "" } else { "by-deleting" };
            let replaces_one = procedure
                .expected
                .iter()
                .any(|expected| expected.target == master && expected.doom.is_some());
            let release = (!claims.is_empty() && replaces_one)
                .then(|| format!("release_addresses {}", reference(&master)));
            [call(&["replace_master", &reference(&master), by_deleting])]
                .into_iter()
                .chain(release)
                .collect()
        }
        Action::EditInfrastructure { target, edit, .. } => vec![match edit {
            ListEdit::Add(value) => {
                format!("add_entry {} {}", reference(target), quote_json(value))
            }
            ListEdit::Set(fields) => {
                let pairs = fields
                    .iter()
                    .map(|(pointer, value)| format!(" {} {}", quote(pointer), quote_json(value)));
                format!("change_entry {}{}", reference(target), String::from_iter(pairs))
            }
            ListEdit::Remove => format!("remove_entry {}", reference(target)),
        }],
        Action::ResizeVm { vm, new, cores_per_socket, .. } => {
            let cores = cores_per_socket.map(|cores| cores.to_string()).unwrap_or_default();
            vec![
                use_vm(vm),
                call(&["resize_vm", &new.cpus.to_string(), &new.memory_mib.to_string(), &cores]),
            ]
        }
        Action::DestroyVm { vm, is_for_good, .. } => {
            vec![use_vm(vm), call(&["destroy_vm", if *is_for_good { "for-good" } else { "" }])]
        }
        Action::RetagVm { vm, detached, attached } => {
            let tags = detached
                .iter()
                .map(|tag| ("detach", tag))
                .chain(attached.iter().map(|tag| ("attach", tag)));
            [use_vm(vm)]
                .into_iter()
                .chain(tags.map(|(verb, tag)| format!(r#"govc tags.{verb} {} "$vm""#, quote(tag))))
                .collect()
        }
        Action::JoinNode(node) => vec![format!("join_node {}", quote(node))],
    }
}
