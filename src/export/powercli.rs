//! A PowerCLI script: fixed functions, and then the plan as a list of tables.

use super::anti_affinity::Rule;
use super::lookups::{self, ByName};
use super::vm::{self, Vm};
use super::{Batch, losses};
use crate::diagnostic::Report;
use crate::model::{DEFAULT_PORT, InventoryPath, Provisioning};

const FUNCTIONS: &str = include_str!("powercli.ps1");

pub fn check(batch: &Batch<'_>, report: &mut Report) {
    losses::disks_past_one_controller(batch.plan, &batch.vms, report);
    for kind in [ByName::Datastore, ByName::Network] {
        lookups::report_namesakes("PowerCLI", kind, batch, report);
    }
}

pub fn script(batch: &Batch<'_>) -> String {
    let machines: String = batch.vms.iter().map(|vm| machine(vm, batch)).collect();
    let rules: String = batch.rules_with_a_vm().map(|(rule, vm)| anti_affinity(rule, vm)).collect();
    let rules = if rules.is_empty() { rules } else { format!(" @(\n{rules})") };
    format!("# {}\n{FUNCTIONS}\nInstall-Machines @(\n{machines}){rules}\n", batch.title())
}

/// The fields that lead to a VM's compute cluster.
fn location(vm: &Vm<'_>) -> [(&'static str, String); 5] {
    [
        ("Server", quote(&vm.zone.server)),
        ("Port", vm.port.unwrap_or(DEFAULT_PORT).to_string()),
        ("LoginSuffix", quote(&vm::login_suffix(vm.zone))),
        ("Datacenter", quote(vm.zone.datacenter.path.as_str())),
        ("Cluster", quote(vm.zone.cluster.as_str())),
    ]
}

/// `vm` is any VM of the rule, and so says where the rule lives.
fn anti_affinity(rule: &Rule<'_>, vm: &Vm<'_>) -> String {
    let members = rule.members.iter().map(|member| {
        format!(
            "@{{ Name = {}; Folder = {}; MacAddress = {} }}",
            quote(&member.name),
            quote(member.zone.folder.path.as_str()),
            quote(&vm::identifying_mac(member))
        )
    });
    let own = [("Name", quote(&rule.name)), ("Members", array(members))];
    table(own.into_iter().chain(location(vm)))
}

fn table(fields: impl Iterator<Item = (&'static str, String)>) -> String {
    let lines: String = fields.map(|(name, value)| format!("        {name} = {value}\n")).collect();
    format!("    @{{\n{lines}    }}\n")
}

fn machine(vm: &Vm<'_>, batch: &Batch<'_>) -> String {
    let (zone, size) = (vm.zone, vm.machine.size);
    let names = |chain: Vec<InventoryPath>| array(chain.iter().map(|path| quote(path.name())));
    let disks = vm.disks_on_first_controller().map(|disk| {
        format!(
            "@{{ CapacityGB = {}; StorageFormat = '{}' }}",
            disk.size_gib,
            storage_format(vm::provisioning(disk))
        )
    });
    let settings = vm.vmx.iter().map(|(key, value)| format!("{} = {}", quote(key), quote(value)));
    let host_group = zone.host_group.as_ref();
    let names_and_role = [
        ("Name", quote(vm.name)),
        ("WorkingName", quote(&vm.working_name)),
        ("Role", quote(vm.pool.role.name())),
    ];
    let fields = [
        ("HostGroup", quote(host_group.map_or("", |group| &group.name))),
        ("VMGroup", quote(host_group.map_or("", |group| &group.vm_group))),
        ("ResourcePools", names(vm::pool_chain(zone))),
        ("Folder", quote(zone.folder.path.as_str())),
        ("Datastore", quote(zone.datastore.name())),
        ("Template", quote(vm.template().unwrap_or_default())),
        ("Iso", quote(&batch.iso.map(ToString::to_string).unwrap_or_default())),
        ("GuestId", quote(batch.iso.map_or("", |_| vm::GUEST_ID))),
        ("Networks", array(vm.network_names().map(quote))),
        ("MacAddresses", array(vm.mac_addresses().map(|mac| quote(&mac.to_string())))),
        ("Cpus", size.cpus.value.to_string()),
        ("CoresPerSocket", size.cores_per_socket.value.to_string()),
        ("MemoryMB", size.memory_mib.value.to_string()),
        ("DiskGB", size.disk_gib.value.to_string()),
        ("DiskFormat", quote(batch.disk_provisioning().map_or("", storage_format))),
        ("DataDisks", array(disks)),
        ("TagIds", array(zone.tag_ids.iter().map(|id| quote(id)))),
        ("Settings", format!("[ordered]@{{ {} }}", settings.collect::<Vec<_>>().join("; "))),
        ("IgnitionFile", quote(vm.ignition_file().unwrap_or_default())),
    ];
    table(names_and_role.into_iter().chain(location(vm)).chain(fields))
}

fn storage_format(mode: Provisioning) -> &'static str {
    match mode {
        Provisioning::Thin => "Thin",
        Provisioning::Thick => "Thick",
        Provisioning::EagerlyZeroed => "EagerZeroedThick",
    }
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("@({})", items.collect::<Vec<_>>().join(", "))
}

/// Returns an expression in plain ASCII. Windows PowerShell would misread UTF-8, and every PowerShell
/// takes a curly quote for a quote.
fn quote(text: &str) -> String {
    let piece = |unit: u16| match char::from_u32(unit.into()) {
        Some('\'') => "''".to_owned(),
        Some(c @ ' '..='~') => c.to_string(),
        _ => format!("' + [char]0x{unit:04X} + '"),
    };
    let inner: String = text.encode_utf16().map(piece).collect();
    match text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        true => format!("'{inner}'"),
        false => format!("('{inner}')"),
    }
}
