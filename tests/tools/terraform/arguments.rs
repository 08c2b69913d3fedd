//! What the module gives the provider for a VM and for a rule, with stand-ins for its look-ups.

use hcl::{Block, Body, Structure};
use serde_json::{Value, json};

use super::evaluate;
use crate::common::*;

/// What any look-up finds. Its ID is its key.
const FOUND: &str = r#"{ id = key, guest_id = "of-template", firmware = "bios", scsi_type = "lsilogic", disks = [{ thin_provisioned = false, eagerly_scrub = false }] }"#;

fn for_each(block: &Block) -> String {
    block
        .body()
        .attributes()
        .find(|argument| argument.key() == "for_each")
        .unwrap()
        .expr()
        .to_string()
}

/// Writes a block's arguments as an object, and each inner block as a list of such objects.
fn as_object(body: &Body) -> String {
    let entry = |structure: &Structure| match structure {
        Structure::Attribute(argument) if ["for_each", "depends_on"].contains(&argument.key()) => {
            String::new()
        }
        Structure::Attribute(argument) => format!("{} = {}\n", argument.key(), argument.expr()),
        Structure::Block(block) if block.identifier() == "lifecycle" => String::new(),
        Structure::Block(block) => match block.labels().first().map(hcl::BlockLabel::as_str) {
            Some(name) => {
                let content = as_object(block.body().blocks().next().unwrap().body());
                let items = format!(
                    "[for key, value in {} : {{ key = key, value = value }}]",
                    for_each(block)
                );
                format!("dynamic_{name} = [for {name} in {items} : {content}]\n")
            }
            None => format!("{} = [{}]\n", block.identifier(), as_object(block.body())),
        },
    };
    format!("{{\n{}}}", body.iter().map(entry).collect::<String>())
}

/// The arguments of each VM and each anti-affinity rule, for the variables that these flags export.
fn arguments(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run("scaffold terraform -o tf");
    sandbox.shell(&format!("mkdir -p root child; cp tf/variables.tf tf/locals.tf root; cp tf/vcenter/locals.tf child; capvgen export terraform {flags} > root/machines.auto.tfvars.json")).ok();
    let plan = evaluate(sandbox, "root", &[], "local.slots[0]");
    sandbox.write("child/plan.auto.tfvars.json", json!({"plan": plan}).to_string());

    let mut locals = String::new();
    for block in hcl::parse(&sandbox.read("tf/vcenter/main.tf")).unwrap().blocks() {
        let labels = Vec::from_iter(block.labels().iter().map(hcl::BlockLabel::as_str));
        locals += &match (block.identifier(), &labels[..]) {
            ("locals", _) => hcl::to_string(block.body()).unwrap(),
            ("data", [kind, name]) => {
                format!(
                    "{kind}-{name} = {{ for key in keys({{ for key, _ in {} : key => 0 }}) : key => {FOUND} }}\n",
                    for_each(block)
                )
            }
            ("resource", [kind, _]) => {
                let each = format!(
                    "{{ for key, value in {} : key => {{ key = key, value = value }} }}",
                    for_each(block)
                );
                let object = as_object(block.body());
                format!(
                    "{kind} = {{ for name, each in {each} : name => merge({{ id = name }}, {object}) }}\n"
                )
            }
            _ => continue,
        };
    }
    let mut text = format!("locals {{\n{locals}}}\n");
    for kind in [
        "datacenter",
        "datastore",
        "network",
        "resource_pool",
        "virtual_machine",
        "compute_cluster",
    ] {
        text = text.replace(&format!("data.vsphere_{kind}."), &format!("local.vsphere_{kind}-"));
    }
    for kind in ["resource_pool", "virtual_machine", "compute_cluster_vm_group"] {
        text = text.replace(&format!(" vsphere_{kind}.this"), &format!(" local.vsphere_{kind}"));
    }
    sandbox.write("child/main.tf", text.replace("sensitive(", "("));
    let both = "{ vms = local.vsphere_virtual_machine, rules = local.vsphere_compute_cluster_vm_anti_affinity_rule }";
    evaluate(sandbox, "child", &[], both)
}

#[test]
#[ignore = "needs tofu"]
fn an_empty_vm_has_the_image_its_mac_addresses_and_a_rule() {
    let sandbox = agent::project("two-nics");
    sandbox.edit("pools.yaml", "name: master\n", "name: master\nantiAffinity: true\n");
    let found = arguments(&sandbox, "--infra-id demo-x7k2p --iso '[isos] a/agent.iso'");
    let vm = &found["vms"]["master-1"];
    assert_eq!(
        json!(
            [
                "guest_id",
                "firmware",
                "scsi_type",
                "enable_disk_uuid",
                "dynamic_clone",
                "dynamic_cdrom"
            ]
            .map(|key| &vm[key])
        ),
        json!(["rhel8_64Guest", "efi", "pvscsi", true, [], [{"datastore_id": "/dc-east isos", "path": "a/agent.iso"}]])
    );
    let nic = &vm["dynamic_network_interface"][1];
    assert_eq!(
        json!([nic["use_static_mac"], nic["mac_address"]]),
        json!([true, "00:50:56:0a:01:22"])
    );
    assert_eq!(vm["disk"][0]["thin_provisioned"], true);
    assert_eq!(
        vm["extra_config"],
        json!({"guestinfo.hostname": "master-1", "stealclock.enable": "TRUE"})
    );

    let rules = Vec::from_iter(found["rules"].as_object().unwrap().values());
    let [rule] = rules[..] else { panic!("{rules:?}") };
    assert_eq!(
        json!([rule["name"], rule["virtual_machine_ids"], rule["enabled"]]),
        json!(["demo-x7k2p-master-anti-affinity", ["master-0", "master-1", "master-2"], true])
    );
}

/// A null argument is as if it were not written, so a VM of an earlier module sees no change.
#[test]
#[ignore = "needs tofu"]
fn a_clone_without_mac_addresses_gets_no_new_argument() {
    let sandbox = Sandbox::with_case("minimal");
    for role in ["bootstrap", "master", "worker"] {
        sandbox.write(&format!("child/{role}.ign"), "{}");
    }
    let found = arguments(&sandbox, "--template rhcos");
    let vm = &found["vms"]["demo-x7k2p-master-0"];
    let nic = &vm["dynamic_network_interface"][0];
    assert_eq!(
        json!([nic["use_static_mac"], nic["mac_address"], vm["dynamic_cdrom"], found["rules"]]),
        json!([null, null, [], {}])
    );
    assert_eq!(
        json!([
            vm["guest_id"],
            vm["dynamic_clone"],
            vm["extra_config"]["guestinfo.ignition.config.data"]
        ]),
        json!(["of-template", [{"template_uuid": "/dc-east rhcos"}], "e30="])
    );
}
