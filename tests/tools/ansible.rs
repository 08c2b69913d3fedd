//! The inventory and the playbook, under Ansible.

use serde_json::{Value, json};

use crate::awkward::{self, last_segment};
use crate::common::*;

const PLAYBOOK: &str = "create-machines.yaml";

fn sandbox() -> Sandbox {
    let sandbox = awkward::sandbox();
    awkward::export(&sandbox, "ansible", "inventory.yaml");
    sandbox.copy(&format!("upi/ansible/{PLAYBOOK}"), &format!("play/{PLAYBOOK}"));
    sandbox
}

/// Ansible marks text that is not to be templated.
fn unmarked(value: &Value) -> Value {
    match value {
        Value::Object(map) => map
            .get("__ansible_unsafe")
            .cloned()
            .unwrap_or_else(|| map.iter().map(|(key, it)| (key, unmarked(it))).collect()),
        Value::Array(items) => items.iter().map(unmarked).collect(),
        other => other.clone(),
    }
}

#[test]
#[ignore = "needs ansible"]
fn the_inventory_gives_back_every_value() {
    let sandbox = sandbox();
    let run =
        Run::of(sandbox.offline("ansible-inventory").args(["-i", "inventory.yaml", "--list"]), "")
            .ok();
    let listed = unmarked(&run.json());
    let written = yaml(
        &sandbox
            .read("inventory.yaml")
            .replace(": !unsafe \"", ": \"")
            .replace("- !unsafe \"", "- \""),
    );
    assert_eq!((&listed["_meta"]["hostvars"], run.stderr.as_str()), (&written["all"]["hosts"], ""));
    assert_eq!(
        listed["_meta"]["hostvars"]["demo-x7k2p-infra-0"]["vm_datastore"],
        format!("store {}", awkward::NAME)
    );
    assert_eq!(
        listed["compute"]["hosts"],
        json!(["demo-x7k2p-infra-0", "demo-x7k2p-worker-0", "demo-x7k2p-worker-1"])
    );
    assert_eq!(
        listed["zone_east_1"]["hosts"],
        json!(["demo-x7k2p-infra-0", "demo-x7k2p-master-1", "demo-x7k2p-worker-0"])
    );
}

#[test]
#[ignore = "needs ansible, with its VMware collections"]
fn the_playbook_passes_the_syntax_check_and_uses_only_documented_options() {
    let sandbox = sandbox();
    let playbook = format!("play/{PLAYBOOK}");
    Run::of(
        sandbox.offline("ansible-playbook").args([
            "-i",
            "inventory.yaml",
            "--syntax-check",
            &playbook,
        ]),
        "",
    )
    .ok();
    let tasks = yaml(&sandbox.read(&playbook))[0]["tasks"].as_array().unwrap().clone();
    let tasks = tasks
        .iter()
        .flat_map(|task| task["block"].as_array().cloned().unwrap_or(vec![task.clone()]));
    let calls: Vec<(String, Value)> = tasks
        .flat_map(|task| task.as_object().unwrap().clone())
        .filter(|(key, _)| key.contains('.'))
        .collect();
    let docs = Run::of(
        sandbox.offline("ansible-doc").arg("--json").args(calls.iter().map(|it| &it.0)),
        "",
    )
    .ok()
    .json();
    assert_eq!(calls.len(), 9);
    for (module, options) in &calls {
        for option in
            options.as_object().into_iter().flatten().map(|it| it.0).filter(|it| *it != "<<")
        {
            assert!(docs[module]["doc"]["options"][option].is_object(), "{module} has no {option}");
        }
    }
}

#[test]
#[ignore = "needs ansible"]
fn the_playbook_creates_the_plan_stops_at_an_error_and_resumes() {
    let sandbox = sandbox();
    let collections = [
        ("vmware/vmware", &["folder"][..]),
        (
            "community/vmware",
            &[
                "vmware_resource_pool_info",
                "vmware_resource_pool",
                "vmware_guest_info",
                "vmware_guest",
                "vmware_guest_network",
            ],
        ),
    ];
    // A collection beside the playbook is found before an installed one.
    for (collection, modules) in collections {
        let root = format!("play/collections/ansible_collections/{collection}");
        sandbox.write(
            &format!("{root}/meta/runtime.yml"),
            json!({"action_groups": {"vmware": modules}}).to_string(),
        );
        for module in modules {
            sandbox.write(
                &format!("{root}/plugins/modules/{module}.py"),
                include_str!("stand-ins/module.py").replace("@NAME@", module),
            );
        }
    }
    let logins = [
        ("VMWARE_USER", "user"),
        ("VMWARE_PASSWORD", "vcenter-a.example.com"),
        ("VMWARE_PASSWORD_VCENTER_B_EXAMPLE_COM", "vcenter-b.example.com"),
    ];
    let play = |fail_in: &str| {
        let mut command = sandbox.offline("ansible-playbook");
        command.args(["-i", "inventory.yaml", "--forks=1", &format!("play/{PLAYBOOK}")]);
        Run::of(
            command.envs(logins).env("FAIL_IN", fail_in).env("STATE", sandbox.path("vcenter.json")),
            "",
        )
    };
    assert!(
        !play("vmware_guest_network").exits(2).says("injected failure").stdout.contains("Power on")
    );
    play("").ok();
    let mut planned = awkward::planned(&sandbox);
    for vm in planned.values_mut() {
        for key in ["pool", "datastore", "networks"] {
            vm[key] = last_segment(&vm[key]);
        }
        vm.as_object_mut().unwrap().remove("tags");
    }
    awkward::assert_created(&sandbox, &planned);
    play("vmware_guest").ok();
}
