//! A bash script for govc: fixed functions, and then the plan as calls to them.

use std::collections::HashSet;
use std::fmt::Write;

use super::vm::{self, Vm};
use super::{Batch, not_exported};
use crate::diagnostic::{Code, Report, words};
use crate::model::Provisioning;
use crate::plan::Zone;

const FUNCTIONS: &str = include_str!("govc.sh");

pub fn script(export: &Batch<'_>, report: &mut Report) -> String {
    if let Some((_, place)) = export.plan.disk_provisioning {
        let message = "govc cannot set `diskType` on a clone, which keeps that of its template";
        not_exported(place, message, "import the template with this type of disk", report);
    }
    if let Some(vm) = export.vms.iter().find(|vm| vm.pool.size.cores_per_socket.value > 1) {
        let place = vm.pool.size.cores_per_socket.place().unwrap_or(export.plan.name_place);
        let message = "govc has no flag for cores per socket, and vCenter may ignore the VMX key that is set instead";
        report.add(
            Code::UnconfirmedSetting,
            place,
            message,
            "set cores per socket on the template; the script warns of each VM that has others",
        );
    }
    let mut lines = vec![format!("#!/usr/bin/env bash\n# {}\n{FUNCTIONS}", export.title())];
    let mut files = HashSet::new();
    let ignition = export.vms.iter().map(|vm| &vm.ignition_file).filter(|file| files.insert(*file));
    lines.extend(ignition.map(|file| format!("require_file {}", quote(file))));
    for zone in &export.zones {
        lines.push(format!("\n{}", connect(zone)));
        for (kind, chain) in [("folder", vm::folder_chain(zone)), ("pool", vm::pool_chain(zone))] {
            lines
                .extend(chain.iter().map(|path| format!("ensure_{kind} {}", quote(path.as_str()))));
        }
    }
    lines.extend(export.vms.iter().map(machine));
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn connect(zone: &Zone) -> String {
    let host =
        if zone.server.contains(':') { format!("[{}]", zone.server) } else { zone.server.clone() };
    format!("connect {} {} {}", quote(&host), vm::login_suffix(zone), quote(&zone.datacenter.typed))
}

fn machine(vm: &Vm<'_>) -> String {
    let (zone, size) = (vm.zone, vm.pool.size);
    let disks = || vm.pool.data_disks.iter();
    let mode = |mode: Provisioning| match mode {
        Provisioning::Thin => "thin",
        Provisioning::Thick => "thick",
        Provisioning::EagerlyZeroed => "eager",
    };
    let variables = [
        ("name", quote(vm.name)),
        ("template", quote(vm.template)),
        ("folder", quote(zone.folder.path.as_str())),
        ("pool", quote(zone.resource_pool.as_str())),
        ("datastore", quote(zone.datastore.as_str())),
        ("networks", array(zone.networks.iter().map(|it| quote(&it.path)))),
        ("cpus", size.cpus.value.to_string()),
        ("cores_per_socket", size.cores_per_socket.value.to_string()),
        ("memory_mib", size.memory_mib.value.to_string()),
        ("disk_gib", size.disk_gib.value.to_string()),
        ("data_disk_names", array(disks().map(|it| quote(&it.name)))),
        ("data_disk_gib", array(disks().map(|it| it.size_gib.to_string()))),
        ("data_disk_modes", array(disks().map(|it| mode(vm::provisioning(it)).to_owned()))),
        ("tags", array(zone.tag_ids.iter().map(|it| quote(it)))),
        ("settings", array(vm.vmx.iter().map(|(key, value)| quote(&format!("{key}={value}"))))),
        ("ignition_file", quote(&vm.ignition_file)),
    ];
    let assignments = variables.map(|(name, value)| format!("{name}={value}\n")).concat();
    format!("\n{}\n{assignments}ensure_machine", connect(zone))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("({})", items.collect::<Vec<_>>().join(" "))
}

/// One word that the shell leaves as it is, and that is safe to print.
fn quote(text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        if c == '\'' {
            quoted.push_str(r"'\''");
        } else if words::is_invisible(c) {
            for byte in c.to_string().bytes() {
                let _ = write!(quoted, r"'$'\x{byte:02x}''");
            }
        } else {
            quoted.push(c);
        }
    }
    quoted + "'"
}
