//! The inventory and the playbook, under Ansible.

use serde_json::{Value, json};

use crate::awkward::{self, last_segment};
use crate::common::*;

const PLAYBOOK: &str = "create-machines.yaml";

fn sandbox() -> Sandbox {
    let sandbox = awkward::sandbox_with_host_group_and_port();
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
            .unwrap_or_else(|| map.iter().map(|(key, value)| (key, unmarked(value))).collect()),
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
    let calls = module_calls(&yaml(&sandbox.read(&playbook))[0]["tasks"]);
    let docs = Run::of(
        sandbox.offline("ansible-doc").arg("--json").args(calls.iter().map(|(module, _)| module)),
        "",
    )
    .ok()
    .json();
    assert!(calls.len() > 20);
    for (module, options) in &calls {
        // A fact has any name.
        if module == "ansible.builtin.set_fact" {
            continue;
        }
        let documented = &docs[module]["doc"]["options"];
        let options = options.as_object().into_iter().flatten().map(|(option, _)| option);
        for option in options.filter(|option| *option != "<<") {
            assert!(documented[option].is_object(), "{module} has no {option}");
        }
    }
}

/// Each module that these tasks call, at any depth, with its options.
fn module_calls(tasks: &Value) -> Vec<(String, Value)> {
    let entries = tasks.as_array().unwrap().iter().flat_map(|task| task.as_object().unwrap());
    let calls = |(key, value): (&String, &Value)| match key.as_str() {
        "block" | "rescue" => module_calls(value),
        module if module.contains('.') => vec![(module.to_owned(), value.clone())],
        _ => Vec::new(),
    };
    entries.flat_map(calls).collect()
}

/// A collection beside the playbook is found before an installed one.
pub fn install_stand_ins(sandbox: &Sandbox) {
    let root = "play/collections/ansible_collections";
    let calls = module_calls(&yaml(&sandbox.read(&format!("play/{PLAYBOOK}")))[0]["tasks"]);
    for collection in ["vmware.vmware.", "community.vmware."] {
        let folder = format!("{root}/{}", collection.replace('.', "/"));
        let mut modules =
            Vec::from_iter(calls.iter().filter_map(|(module, _)| module.strip_prefix(collection)));
        for module in &modules {
            sandbox.write(
                &format!("{folder}plugins/modules/{module}.py"),
                include_str!("stand-ins/module.py").replace("@NAME@", module),
            );
        }
        // The real collection leaves this one out of its group too.
        modules.retain(|module| *module != "tag_associations");
        let groups = json!({"action_groups": {"vmware": modules}});
        sandbox.write(&format!("{folder}meta/runtime.yml"), groups.to_string());
    }
    sandbox.write(
        &format!("{root}/vmware/vmware/plugins/lookup/moid_from_path.py"),
        include_str!("stand-ins/moid_from_path.py"),
    );
}

#[test]
#[ignore = "needs ansible"]
fn the_playbook_creates_the_plan_stops_at_an_error_and_resumes() {
    let sandbox = sandbox();
    install_stand_ins(&sandbox);
    let logins = [
        ("VMWARE_USER", "user"),
        ("VMWARE_PASSWORD", "vcenter-a.example.com"),
        ("VMWARE_PASSWORD_VCENTER_B_EXAMPLE_COM", "vcenter-b.example.com"),
    ];
    let play = |faults: &[(&str, &str)]| {
        let mut command = sandbox.offline("ansible-playbook");
        command.args(["-v", "-i", "inventory.yaml", "--forks=1", &format!("play/{PLAYBOOK}")]);
        command.envs(logins).env("STATE", sandbox.path("vcenter.json"));
        let run = Run::of(command.envs(faults.iter().copied()), "");
        // This is the padding of the Ignition files, in base64.
        assert!(!run.both().contains("eHh4eHh4"), "Ignition is in the log");
        run
    };
    let hidden = play(&[("FAIL_IN", "vmware_guest")]).exits(2).says("injected failure");
    let misplaced = play(&[("POOL_TAKEN", "a namesake")]).exits(2).says("but in a namesake");
    assert!(![hidden, misplaced].iter().any(|run| run.stdout.contains("Power on")));
    play(&[]).ok();
    let mut planned = awkward::planned(&sandbox);
    for vm in planned.values_mut() {
        for key in ["pool", "datastore", "networks"] {
            vm[key] = last_segment(&vm[key]);
        }
    }
    awkward::assert_created(&sandbox, &planned);
    awkward::assert_host_group_and_port(&sandbox);
    awkward::assert_leaves_others_alone(&sandbox, || play(&[]));
}
