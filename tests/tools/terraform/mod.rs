//! The Terraform module and its variables, under OpenTofu. The provider is not to be had offline,
//! so its resources are held to its saved schema, and applied as stand-ins.

mod arguments;
mod guards;
mod schema;
mod stand_in;

use serde_json::{Value, json};

use crate::awkward;
use crate::common::*;

/// Evaluates an expression among the `.tf` files of a folder.
fn evaluate(sandbox: &Sandbox, folder: &str, flags: &[&str], expression: &str) -> Value {
    let output = format!("output \"answer\" {{ value = {expression} }}\n");
    sandbox.write(&format!("{folder}/answer.tf"), output);
    let tofu = |arguments: &[&str]| {
        Run::of(sandbox.offline("tofu").arg(format!("-chdir={folder}")).args(arguments), "").ok()
    };
    let run = tofu(&[&["apply", "-auto-approve", "-no-color"], flags].concat());
    assert!(!run.both().contains("Warning: Value for undeclared"), "{}", run.both());
    tofu(&["output", "-json", "answer"]).json()
}

#[test]
#[ignore = "needs tofu"]
fn the_module_is_formatted_and_its_files_load() {
    let sandbox = Sandbox::new();
    sandbox.copy("upi/terraform", "module");
    for arguments in ["fmt -check -recursive -diff", "get"] {
        Run::of(sandbox.offline("tofu").arg("-chdir=module").args(arguments.split(' ')), "").ok();
    }
    Run::of(sandbox.offline("tofu").args(["-chdir=module", "providers", "-no-color"]), "")
        .ok()
        .says("module.vcenter_2");
}

#[test]
#[ignore = "needs tofu"]
fn the_variables_fit_their_types_and_equal_the_plan() {
    let sandbox = awkward::sandbox();
    sandbox.copy("upi/terraform/variables.tf", "root/variables.tf");
    sandbox.copy("upi/terraform/locals.tf", "root/locals.tf");
    sandbox.copy("upi/terraform/vcenter/locals.tf", "child/locals.tf");
    awkward::export(&sandbox, "terraform", "root/machines.auto.tfvars.json");

    let loaded = evaluate(
        &sandbox,
        "root",
        &[],
        "{module_version = var.module_version, vcenters = var.vcenters, folders = var.folders, resource_pools = var.resource_pools, machines = var.machines}",
    );
    let mut exported: Value =
        serde_json::from_str(&sandbox.read("root/machines.auto.tfvars.json")).unwrap();
    // The module takes the host name from `vmx`.
    for machine in exported["machines"].as_object_mut().unwrap().values_mut() {
        machine.as_object_mut().unwrap().remove("hostname");
        // The module fills in what is optional.
        machine["iso"] = Value::Null;
        machine["anti_affinity_rule"] = Value::Null;
        machine["mac_addresses"] = json!([]);
    }
    assert_eq!(loaded, exported);
    for (name, vm) in awkward::planned(&sandbox) {
        let machine = &loaded["machines"][&name];
        let disks = machine["data_disks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|disk| json!([disk["size_gib"], disk["provisioning"]]));
        assert_eq!(
            json!([
                machine["server"],
                machine["folder"],
                machine["resource_pool"],
                machine["datastore"],
                machine["template"],
                machine["networks"],
                machine["tag_ids"],
                machine["vmx"][awkward::KARGS]
            ]),
            json!([
                vm["server"],
                vm["folder"],
                vm["pool"],
                vm["datastore"],
                vm["template"],
                vm["networks"],
                vm["tags"],
                vm["settings"][awkward::KARGS]
            ])
        );
        assert_eq!(
            json!([
                machine["cpus"],
                machine["cores_per_socket"],
                machine["memory_mib"],
                machine["disk_gib"]
            ]),
            vm["size"]
        );
        assert_eq!(Value::from_iter(disks), vm["disks"]);
        assert!(sandbox.path(machine["ignition_file"].as_str().unwrap()).exists());
    }

    let counts = "[for slot in local.slots : [length(slot.machines), length(slot.folders), length(slot.resource_pools)]]";
    assert_eq!(evaluate(&sandbox, "root", &[], counts), json!([[3, 1, 1], [4, 1, 0], [0, 0, 0]]));
    let flags =
        ["-var=bootstrap_complete=true", "-var=existing_paths=[\"/dc-north/vm/demo-x7k2p\"]"];
    assert_eq!(evaluate(&sandbox, "root", &flags, counts)[1], json!([3, 0, 0]));

    let lookups = "[keys(local.existing_pools), keys(local.networks), length(local.templates), replace(\"a[b]*?\\\\\", local.glob, local.escape)]";
    let cluster = format!("/dc-east/host/rack/cluster {}", awkward::NAME);
    let expected = [
        json!([
            [format!("{cluster}/Resources/outer")],
            [format!("{cluster}/10.0.0.0%2f24"), format!("{cluster}/net {}", awkward::NAME)],
            1,
            r"a\[b\]\*\?\\"
        ]),
        json!([[], [], 0, r"a\[b\]\*\?\\"]),
    ];
    for (slot, expected) in [0, 2].into_iter().zip(expected) {
        let plan = evaluate(&sandbox, "root", &[], &format!("local.slots[{slot}]"));
        sandbox.write("child/plan.auto.tfvars.json", json!({"plan": plan}).to_string());
        assert_eq!(evaluate(&sandbox, "child", &[], lookups), expected);
    }
}

#[test]
#[ignore = "needs git"]
fn git_takes_the_module_and_its_variables_and_nothing_that_may_hold_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.run("scaffold terraform -o tf").ok();
    for kept in ["machines.auto.tfvars.json", "bootstrap.auto.tfvars", ".terraform.lock.hcl"] {
        sandbox.write(&format!("tf/{kept}"), "");
    }
    let expected = Vec::from_iter(sandbox.tree("tf").into_keys());
    for secret in [
        "terraform.tfstate",
        "terraform.tfstate.backup",
        "terraform.tfstate.1767225600.backup",
        "terraform.tfstate.d/lab/terraform.tfstate",
        "errored.tfstate",
        ".terraform/terraform.tfstate",
        "tfplan",
        "monday",
        "plan.json",
        "plans/monday.tfplan",
        "crash.log",
        "terraform.tfvars",
        "logins.auto.tfvars.json",
        "bootstrap.ign",
        "install/bootstrap.ign",
        "install/auth/kubeconfig",
        "install/.openshift_install_state.json",
    ] {
        sandbox.write(&format!("tf/{secret}"), "");
    }
    let script = "git init -q && git add -A && git -C tf ls-files";
    let added = Run::of(sandbox.offline("sh").args(["-ec", script]), "").ok().stdout;
    assert_eq!(Vec::from_iter(added.lines()), expected);
}
