//! The module's arguments, held to the provider's own schema.

use hcl::{Block, Body, Expression};
use serde_json::Value;

use crate::common::*;

/// The saved schema lacks these types.
const NOT_SAVED: [&str; 4] = [
    "vsphere_compute_cluster",
    "vsphere_compute_cluster_vm_anti_affinity_rule",
    "vsphere_compute_cluster_vm_group",
    "vsphere_compute_cluster_vm_host_rule",
];

fn provider() -> Value {
    let saved = yaml(&read(crate::shared("saved/terraform-provider-schema.json")));
    saved["provider_schemas"].as_object().unwrap().values().next().unwrap().clone()
}

fn module_file(name: &str) -> String {
    read(repository("upi/terraform").join(name))
}

fn block_of_the_vm(name: &str) -> Block {
    let is_vm = |block: &Block| {
        block.identifier() == "resource" && block.labels()[0].as_str() == "vsphere_virtual_machine"
    };
    let module = hcl::parse(&module_file("vcenter/main.tf")).unwrap();
    let vm = module.into_blocks().find(is_vm).unwrap();
    vm.body.into_blocks().find(|block| block.identifier() == name).unwrap()
}

/// The name and body of a block, or of what a `dynamic` block makes.
fn contents(block: &Block) -> (&str, &Body) {
    match block.labels().first() {
        Some(dynamic) => (dynamic.as_str(), block.body().blocks().next().unwrap().body()),
        None => (block.identifier(), block.body()),
    }
}

/// Returns the number of arguments that it checked.
fn check(body: &Body, schema: &Value, place: &str) -> usize {
    let is_the_providers = |key: &&str| !["for_each", "depends_on", "alias"].contains(key);
    let given = Vec::from_iter(body.attributes().map(hcl::Attribute::key).filter(is_the_providers));
    for (key, attribute) in schema["attributes"].as_object().unwrap() {
        let is_required = attribute["required"] == true;
        let is_settable =
            (is_required || attribute["optional"] == true) && attribute["deprecated"] != true;
        let is_right = if given.contains(&key.as_str()) { is_settable } else { !is_required };
        assert!(is_right, "{place}.{key}");
    }
    for key in &given {
        assert!(schema["attributes"][key].is_object(), "{place} has no {key}");
    }
    let inner = body.blocks().filter(|block| block.identifier() != "lifecycle").map(|block| {
        let (name, body) = contents(block);
        check(body, &schema["block_types"][name]["block"], &format!("{place}.{name}"))
    });
    given.len() + inner.sum::<usize>()
}

#[test]
#[ignore = "needs ../shared/saved"]
fn every_argument_is_in_the_providers_schema_and_none_that_it_requires_is_missing() {
    let provider = provider();
    let text = ["main.tf", "vcenter/main.tf", "vcenter/guards.tf"].map(module_file).concat();
    let mut checked = 0;
    for block in hcl::parse(&text).unwrap().blocks() {
        let kind = block.labels().first().map_or("", |label| label.as_str());
        let schema = match block.identifier() {
            _ if kind == "terraform_data" || NOT_SAVED.contains(&kind) => continue,
            "provider" => &provider["provider"],
            "resource" => &provider["resource_schemas"][kind],
            "data" => &provider["data_source_schemas"][kind],
            _ => continue,
        };
        checked += check(block.body(), &schema["block"], kind);
    }
    assert!(checked > 45, "{checked}");

    let vm = &provider["data_source_schemas"]["vsphere_virtual_machine"]["block"]["attributes"];
    let reads = ["template_of[each.key].", "local.current[name]."];
    for read in reads.iter().flat_map(|start| text.split(start).skip(1)) {
        let key = read.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
        assert!(vm[key].is_object(), "a VM has no {key}");
    }
}

/// The provider sets back whatever is not ignored, and may restart every VM to do so.
#[test]
#[ignore = "needs ../shared/saved"]
fn every_setting_of_a_vm_is_ignored_or_guarded_or_restarts_nothing() {
    let guarded = ["num_cpus", "num_cores_per_socket", "memory", "network_interface"];
    let moved_while_running = ["name", "folder", "resource_pool_id", "host_system_id"];
    let not_in_vcenter = [
        "id",
        "datacenter_id",
        "extra_config_reboot_required",
        "force_power_off",
        "ignored_guest_ips",
        "migrate_wait_timeout",
        "ovf_deploy",
        "poweron_timeout",
        "replace_trigger",
        "shutdown_wait_timeout",
        "wait_for_guest_ip_timeout",
        "wait_for_guest_net_routable",
        "wait_for_guest_net_timeout",
    ];

    let lifecycle = block_of_the_vm("lifecycle");
    let Expression::Array(ignored) = lifecycle.body().attributes().next().unwrap().expr() else {
        panic!("`ignore_changes` is not a list");
    };
    let mut accounted = Vec::from_iter(ignored.iter().map(Expression::to_string));
    // Of a network adapter, only the MAC address is ignored.
    accounted.retain(|setting| !setting.starts_with("network_interface["));
    let others = [&guarded[..], &moved_while_running, &not_in_vcenter].concat();
    accounted.extend(others.into_iter().map(String::from));
    accounted.sort();

    let provider = provider();
    let schema = &provider["resource_schemas"]["vsphere_virtual_machine"]["block"];
    let attributes = schema["attributes"].as_object().unwrap().iter();
    let mut settings: Vec<String> = attributes
        .filter(|(_, attribute)| attribute["optional"] == true || attribute["required"] == true)
        .chain(schema["block_types"].as_object().unwrap())
        .map(|(key, _)| key.clone())
        .collect();
    settings.sort();
    assert_eq!(accounted, settings);
}

/// Without that, the provider's clone request has no disk, and the template's type stays.
#[test]
fn the_system_disk_names_its_datastore() {
    let disk = block_of_the_vm("disk");
    assert!(disk.body().attributes().any(|argument| argument.key() == "datastore_id"));
}
