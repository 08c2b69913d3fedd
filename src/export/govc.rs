//! A bash script for govc: fixed functions, and then the plan as calls to them.

use std::collections::HashSet;

use shell_quote::{Bash, QuoteRefExt};

use super::Batch;
use super::anti_affinity::Rule;
use super::vm::{self, Vm};
use crate::diagnostic::{Code, Report};
use crate::model::{Provisioning, Role};
use crate::plan::Machine;

const FUNCTIONS: &str = include_str!("govc.sh");

pub fn script(batch: &Batch<'_>) -> String {
    let mut lines = vec![format!("#!/usr/bin/env bash\n# {}\n{FUNCTIONS}", batch.title())];
    let mut files = HashSet::new();
    let ignition =
        batch.vms.iter().filter_map(Vm::ignition_file).filter(|file| files.insert(*file));
    lines.extend(ignition.map(|file| format!("require_file {}", quote(file))));
    let mut zones = HashSet::new();
    for vm in batch.vms.iter().filter(|vm| zones.insert(std::ptr::from_ref(vm.zone))) {
        lines.push(format!("\n{}", connect(vm)));
        for folder in vm::folder_chain(vm.zone) {
            lines.push(format!("ensure_folder {}", quote(folder.as_str())));
        }
        for pool in vm::pool_chain(vm.zone) {
            lines.push(format!("ensure_pool {}", quote(pool.as_str())));
        }
    }
    for vm in batch.vms.iter().filter(|vm| vm.pool.role == Role::ControlPlane) {
        let path = vm.zone.folder.path.join(vm.name);
        lines.push(format!("\n{}\ncount_control_plane {}", connect(vm), quote(path.as_str())));
    }
    lines.extend(batch.vms.iter().map(|vm| machine(vm, batch)));
    lines.extend(batch.rules_with_a_vm().map(|(rule, vm)| keep_apart(rule, vm)));
    lines.push("\nfail_if_machines_are_missing".to_owned());
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn check(batch: &Batch<'_>, report: &mut Report) {
    if let Some((_, place)) = batch.plan.disk_provisioning
        && batch.iso.is_none()
    {
        let message = "govc cannot set `diskType` on a clone, which keeps that of its template";
        let help = "import the template with this type of disk, or use another tool";
        report.add(Code::DiskTypeNotExported, place, message, help);
    }
    let mut cores = batch.vms.iter().map(|vm| vm.machine.size.cores_per_socket);
    if let Some(cores) = cores.find(|cores| cores.value > 1) {
        let place = cores.place().unwrap_or(batch.plan.name_place);
        let message = "govc has no flag for cores per socket, and vCenter may ignore the VMX key that is set instead";
        let help = match batch.iso {
            Some(_) => "the script checks each VM before it starts it",
            None => {
                "set cores per socket on the template; the script checks each VM before it starts it"
            }
        };
        report.add(Code::UnconfirmedSetting, place, message, help);
    }
}

fn connect(vm: &Vm<'_>) -> String {
    let zone = vm.zone;
    let host =
        if zone.server.contains(':') { format!("[{}]", zone.server) } else { zone.server.clone() };
    let mut arguments = vec![quote(&host), vm::login_suffix(zone), quote(&zone.datacenter.typed)];
    arguments.extend(vm.port.map(|port| port.to_string()));
    format!("connect {}", arguments.join(" "))
}

fn machine(vm: &Vm<'_>, batch: &Batch<'_>) -> String {
    let (zone, size) = (vm.zone, vm.machine.size);
    let disks = || vm.machine.data_disks.iter();
    let mode = |mode: Provisioning| match mode {
        Provisioning::Thin => "thin",
        Provisioning::Thick => "thick",
        Provisioning::EagerlyZeroed => "eager",
    };
    let host_group = zone.host_group.as_ref();
    let variables = [
        ("name", quote(vm.name)),
        ("working_name", quote(&vm.working_name)),
        ("role", quote(vm.pool.role.name())),
        ("template", quote(vm.template().unwrap_or_default())),
        ("iso_datastore", quote(batch.iso.map_or("", |iso| &iso.datastore))),
        ("iso_path", quote(batch.iso.map_or("", |iso| &iso.path))),
        ("guest_id", quote(batch.iso.map_or("", |_| vm::GUEST_ID))),
        ("folder", quote(zone.folder.path.as_str())),
        ("cluster", quote(zone.cluster.as_str())),
        ("host_group", quote(host_group.map_or("", |group| &group.name))),
        ("vm_group", quote(host_group.map_or("", |group| &group.vm_group))),
        ("pool", quote(zone.resource_pool.as_str())),
        ("datastore", quote(zone.datastore.as_str())),
        ("networks", array(zone.networks.iter().map(|network| quote(&network.path)))),
        ("macs", array(vm.mac_addresses().map(|mac| mac.to_string()))),
        ("cpus", size.cpus.value.to_string()),
        ("cores_per_socket", size.cores_per_socket.value.to_string()),
        ("cores_per_socket_is_stated", size.cores_per_socket.place().is_some().to_string()),
        ("memory_mib", size.memory_mib.value.to_string()),
        ("disk_gib", size.disk_gib.value.to_string()),
        ("disk_mode", mode(batch.disk_provisioning().unwrap_or(Provisioning::Thin)).to_owned()),
        ("data_disk_names", array(disks().map(|disk| quote(&disk.name)))),
        ("data_disk_gib", array(disks().map(|disk| disk.size_gib.to_string()))),
        ("data_disk_modes", array(disks().map(|disk| mode(vm::provisioning(disk)).to_owned()))),
        ("tags", array(zone.tag_ids.iter().map(|id| quote(id)))),
        ("settings", array(vm.vmx.iter().map(|(key, value)| quote(&format!("{key}={value}"))))),
        ("ignition_file", quote(vm.ignition_file().unwrap_or_default())),
    ];
    call("ensure_machine", &variables, vm)
}

/// `vm` is any VM of the rule, and so says where the rule lives.
fn keep_apart(rule: &Rule<'_>, vm: &Vm<'_>) -> String {
    let members = || rule.members.iter();
    let path = |member: &&Machine| quote(member.zone.folder.path.join(&member.name).as_str());
    let variables = [
        ("rule", quote(&rule.name)),
        ("cluster", quote(vm.zone.cluster.as_str())),
        ("rule_vms", array(members().map(path))),
        ("rule_macs", array(members().map(|member| quote(&vm::identifying_mac(member))))),
    ];
    call("keep_apart", &variables, vm)
}

/// Returns the lines that call a function with these variables, in the VM's vCenter.
fn call(function: &str, variables: &[(&str, String)], vm: &Vm<'_>) -> String {
    let assignments: String =
        variables.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
    format!("\n{}\n{assignments}{function}", connect(vm))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("({})", items.collect::<Vec<_>>().join(" "))
}

/// Returns one word that bash leaves as it is. Given bytes, the library escapes all but ASCII, so
/// the script holds no character that a terminal would obey or hide.
fn quote(text: &str) -> String {
    text.as_bytes().quoted(Bash)
}
