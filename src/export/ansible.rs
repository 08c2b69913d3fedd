//! An inventory for the playbook in `upi/ansible`.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;
use serde_json::json;

use super::anti_affinity::Rule;
use super::lookups::{self, ByName};
use super::vm::{self, Vm};
use super::{Batch, losses, not_exported};
use crate::diagnostic::Report;
use crate::model::{InventoryPath, Mac, Provisioning, Role};
use crate::plan::vmx;
use crate::yaml;

#[derive(Serialize)]
struct Inventory<'a> {
    all: All<'a>,
}

#[derive(Serialize)]
struct All<'a> {
    hosts: BTreeMap<&'a str, Host<'a>>,
    children: BTreeMap<String, Group<'a>>,
}

#[derive(Default, Serialize)]
struct Group<'a> {
    hosts: BTreeMap<&'a str, ()>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vars: Option<RuleVariables<'a>>,
}

/// The variables of a group whose VMs are kept apart.
#[derive(Serialize)]
struct RuleVariables<'a> {
    vm_rule: &'a str,
    /// The name of that group.
    vm_rule_group: String,
    /// Every machine of the rule, even one that this inventory lacks.
    vm_rule_members: Vec<RuleMember<'a>>,
}

#[derive(Serialize)]
struct RuleMember<'a> {
    name: &'a str,
    folder: &'a InventoryPath,
    mac_address: String,
}

/// The modules take names for all but the folder.
#[derive(Serialize)]
struct Host<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    ansible_host: Option<String>,
    vm_working_name: &'a str,
    vm_role: Role,
    vm_pool: &'a str,
    vm_failure_domain: &'a str,
    vm_server: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_port: Option<u64>,
    /// The end of the names of the environment variables that hold this vCenter's own login.
    vm_vcenter_suffix: String,
    vm_datacenter: String,
    vm_cluster: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_host_group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_group: Option<&'a str>,
    vm_resource_pool: &'a str,
    /// The playbook checks the clone against this, since a name may have found another pool.
    vm_resource_pool_path: &'a InventoryPath,
    /// The pools to create if they are missing, outermost first.
    vm_resource_pools: Vec<String>,
    vm_datastore: &'a str,
    vm_folder: InventoryPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_template: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_iso: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_guest_id: Option<&'static str>,
    vm_cpus: u64,
    vm_cores_per_socket: u64,
    vm_memory_mib: u64,
    vm_disk_gib: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_disk_type: Option<&'static str>,
    vm_data_disks: Vec<Disk>,
    vm_networks: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vm_mac_addresses: Vec<Mac>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vm_tags: Vec<Tag<'a>>,
    vm_hostname: &'a str,
    vm_addresses: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_kargs: Option<&'a str>,
    vm_vmx: &'a vmx::Settings<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vm_ignition_file: Option<&'a str>,
}

#[derive(Serialize)]
struct Tag<'a> {
    id: &'a str,
}

#[derive(Serialize)]
struct Disk {
    size_gb: u64,
    #[serde(rename = "type")]
    kind: &'static str,
}

pub fn inventory(batch: &Batch<'_>) -> String {
    let zone_groups = zone_groups(batch.plan.zones.iter().map(|zone| zone.name.as_str()));
    let mut children: BTreeMap<String, Group<'_>> = BTreeMap::new();
    for vm in &batch.vms {
        let by_role = identifier(vm.pool.role.name());
        let by_pool = format!("pool_{}", identifier(&vm.pool.name));
        for group in
            [by_role, by_pool].into_iter().chain(zone_groups.get(vm.zone.name.as_str()).cloned())
        {
            children.entry(group).or_default().hosts.insert(vm.name, ());
        }
    }
    children.extend(rule_groups(batch));
    let hosts = batch.vms.iter().map(|vm| (vm.name, host(vm, batch))).collect();
    // Ansible would run any text with these marks through Jinja.
    let tag = |text: &str| {
        ["{{", "{%", "{#", "#jinja2:"].iter().any(|mark| text.contains(mark)).then_some("!unsafe")
    };
    format!(
        "# {}\n# It needs the playbook of this release: an older one fails on `vm_login_suffix`.\n{}",
        batch.title(),
        yaml::to_quoted_string(&json!(Inventory { all: All { hosts, children } }), tag)
    )
}

fn rule_groups<'a>(batch: &'a Batch<'_>) -> Vec<(String, Group<'a>)> {
    let group = |(index, rule): (usize, &'a Rule<'_>)| {
        let name = format!("anti_affinity_{index}");
        let members = rule.members.iter().map(|member| RuleMember {
            name: &member.name,
            folder: &member.zone.folder.path,
            mac_address: vm::identifying_mac(member),
        });
        let vars = RuleVariables {
            vm_rule: &rule.name,
            vm_rule_group: name.clone(),
            vm_rule_members: members.collect(),
        };
        (name, Group { hosts: BTreeMap::new(), vars: Some(vars) })
    };
    let mut groups: Vec<_> = batch.rules.iter().enumerate().map(group).collect();
    for vm in &batch.vms {
        if let Some((_, group)) = vm.rule.and_then(|index| groups.get_mut(index)) {
            group.hosts.insert(vm.name, ());
        }
    }
    groups
}

pub fn check(batch: &Batch<'_>, report: &mut Report) {
    losses::disks_past_one_controller(batch.plan, &batch.vms, report);
    for kind in [
        ByName::Datacenter,
        ByName::Cluster,
        ByName::ResourcePool,
        ByName::ParentPool,
        ByName::Datastore,
        ByName::Network,
    ] {
        lookups::report_namesakes("Ansible", kind, batch, report);
    }
    warn_of_a_template_in_each_datacenter(batch, report);
}

/// This is advice: the playbook either finds the one template or fails before it clones.
fn warn_of_a_template_in_each_datacenter(batch: &Batch<'_>, report: &mut Report) {
    let mut datacenters = HashMap::new();
    for vm in batch.vms.iter().filter(|vm| template_path(vm, batch).is_none()) {
        let Some(template) = vm.template() else { continue };
        let datacenter = &vm.zone.datacenter.path;
        if *datacenters.entry((&vm.zone.server, template)).or_insert(datacenter) != datacenter {
            let message = format!(
                "Ansible looks for the template `{template}` in every datacenter, and fails if it finds two"
            );
            let help = "give its full path, or a vCenter context that lists it";
            return not_exported(vm.zone.place, message, help, report);
        }
    }
}

fn template_path(vm: &Vm<'_>, batch: &Batch<'_>) -> Option<String> {
    let template = vm.template()?;
    if template.starts_with('/') {
        return Some(template.to_owned());
    }
    Some(batch.template(vm.zone, template).ok()??.to_string())
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// Returns a distinct group for each name, though `east-1` and `east.1` make the same identifier.
fn zone_groups<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, String> {
    let mut taken = HashSet::new();
    let unique = |name: &'a str| {
        let mut group = format!("zone_{}", identifier(name));
        while !taken.insert(group.clone()) {
            group.push('_');
        }
        (name, group)
    };
    names.map(unique).collect()
}

fn host<'a>(vm: &'a Vm<'_>, batch: &Batch<'_>) -> Host<'a> {
    let (zone, size) = (vm.zone, vm.machine.size);
    let disks = vm.disks_on_first_controller();
    Host {
        ansible_host: vm.machine.ips().next().map(|address| address.to_string()),
        vm_working_name: &vm.working_name,
        vm_role: vm.pool.role,
        vm_pool: &vm.pool.name,
        vm_failure_domain: &zone.name,
        vm_server: &zone.server,
        vm_port: vm.port,
        vm_vcenter_suffix: vm::login_suffix(zone),
        vm_datacenter: zone.datacenter.path.name().to_owned(),
        vm_cluster: zone.cluster.name(),
        vm_host_group: zone.host_group.as_ref().map(|group| group.name.as_str()),
        vm_group: zone.host_group.as_ref().map(|group| group.vm_group.as_str()),
        vm_resource_pool: zone.resource_pool.name(),
        vm_resource_pool_path: &zone.resource_pool,
        vm_resource_pools: vm::pool_chain(zone).iter().map(|pool| pool.name().to_owned()).collect(),
        vm_datastore: zone.datastore.name(),
        vm_folder: zone.folder.path.clone(),
        vm_template: template_path(vm, batch).or_else(|| vm.template().map(str::to_owned)),
        vm_iso: batch.iso.map(ToString::to_string),
        vm_guest_id: batch.iso.map(|_| vm::GUEST_ID),
        vm_cpus: size.cpus.value,
        vm_cores_per_socket: size.cores_per_socket.value,
        vm_memory_mib: size.memory_mib.value,
        vm_disk_gib: size.disk_gib.value,
        vm_disk_type: batch.disk_provisioning().map(disk_type),
        vm_data_disks: disks
            .map(|disk| Disk { size_gb: disk.size_gib, kind: disk_type(vm::provisioning(disk)) })
            .collect(),
        vm_networks: vm.network_names().map(str::to_owned).collect(),
        vm_mac_addresses: vm.mac_addresses().collect(),
        vm_tags: zone.tag_ids.iter().map(|id| Tag { id }).collect(),
        vm_hostname: vm.name,
        vm_addresses: vm.machine.cidrs(),
        vm_kargs: vm.kargs(),
        vm_vmx: &vm.vmx,
        vm_ignition_file: vm.ignition_file(),
    }
}

fn disk_type(mode: Provisioning) -> &'static str {
    match mode {
        Provisioning::Thin => "thin",
        Provisioning::Thick => "thick",
        Provisioning::EagerlyZeroed => "eagerzeroedthick",
    }
}
