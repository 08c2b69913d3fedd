//! What an apply refuses to do, and how it is told to by name.

use serde_json::json;

use super::stand_in::Module;
use crate::common::*;

const UNDESTROYABLE: &str = "Instance cannot be destroyed";
const QUORUM: &str = "two control-plane VMs at once";
const A: &str = "vcenter-a.example.com";
const B: &str = "vcenter-b.example.com";

/// Masters 0 and 2 are on the first vCenter, and master 1 is on the second.
fn applied() -> Module {
    let module = Module::new(Sandbox::with_case("two-vcenters"));
    module.export("");
    module.edit_variables(|variables| {
        let pool = json!({"server": A, "datacenter": "/dc-east", "path": "/dc-east/host/prod/Resources/ocp"});
        variables["resource_pools"] = json!([pool]);
    });
    module.apply().ok();
    module
}

fn set(module: &Module, machine: &str, key: &str, value: serde_json::Value) {
    module.edit_variables(|variables| {
        variables["machines"][format!("demo-x7k2p-{machine}")][key] = value;
    });
}

fn remove(module: &Module, machine: &str) {
    module.edit_variables(|variables| {
        let machines = variables["machines"].as_object_mut().unwrap();
        machines.remove(&format!("demo-x7k2p-{machine}")).unwrap();
    });
}

#[test]
#[ignore = "needs tofu"]
fn a_control_plane_vm_is_destroyed_only_by_name() {
    let module = applied();
    let before = module.objects();
    module.tofu("destroy -auto-approve").exits(1).says(UNDESTROYABLE);
    module.tofu("destroy -auto-approve -target=module.vcenter_1").exits(1).says(UNDESTROYABLE);
    set(&module, "master-2", "server", json!(B));
    module.apply().exits(1).says(UNDESTROYABLE).says("To destroy this VM");
    remove(&module, "master-2");
    remove(&module, "master-1");
    module
        .tofu(r#"state rm module.vcenter_1.terraform_data.control_plane["demo-x7k2p-master-1"]"#)
        .ok();
    module.apply().exits(1).says(r#"control_plane["demo-x7k2p-master-2"]"#);
    assert_eq!(module.objects(), before);

    module
        .tofu(r#"state rm module.vcenter_0.terraform_data.control_plane["demo-x7k2p-master-2"]"#)
        .ok();
    module.apply().ok();
    assert_eq!(module.objects().len(), before.len() - 2);

    remove(&module, "master-0");
    module.apply().exits(1).says("The machines lack the control plane");
}

#[test]
#[ignore = "needs tofu"]
fn bootstrap_and_compute_machines_go_without_being_named() {
    let module = applied();
    let before = module.objects().len();
    remove(&module, "worker-0");
    module.sandbox.write("tf/bootstrap.auto.tfvars", "bootstrap_complete = true\n");
    module.apply().ok();
    assert_eq!(module.objects().len(), before - 2);
}

#[test]
#[ignore = "needs tofu"]
fn no_apply_restarts_two_control_plane_vms() {
    let module = applied();
    let unchanged = module.sandbox.read("tf/machines.auto.tfvars.json");
    let changes = [
        ("cpus", json!(16)),
        ("cores_per_socket", json!(1)),
        ("memory_mib", json!(65536)),
        ("networks", json!(["/dc/network/other"])),
        ("networks", json!([])),
    ];
    for (key, value) in changes {
        module.sandbox.write("tf/machines.auto.tfvars.json", &unchanged);
        for machine in ["worker-0", "worker-1", "master-0"] {
            set(&module, machine, key, value.clone());
        }
        module.tofu("plan").ok();
        set(&module, "master-1", key, value);
        module.tofu("plan").exits(1).says(QUORUM).says(
            r#"-target='module.vcenter_1.vsphere_virtual_machine.this["demo-x7k2p-master-1"]'"#,
        );
    }

    // A machine that is yet to be made must not put off the check until the others are changed.
    module.edit_variables(|variables| {
        variables["machines"]["a-new-one"] = variables["machines"]["demo-x7k2p-master-2"].clone();
    });
    module.tofu("plan").exits(1).says(QUORUM);

    set(&module, "master-2", "cpus", json!(16));
    module.tofu("plan -target=module.vcenter_0").exits(1).says(QUORUM);
    let one =
        r#"module.vcenter_0.terraform_data.vsphere_virtual_machine--this["demo-x7k2p-master-0"]"#;
    module.tofu(&format!("plan -target={one}")).ok();
}

#[test]
#[ignore = "needs tofu"]
fn a_folder_or_resource_pool_is_let_go_only_by_name() {
    let module = applied();
    let before = module.objects();
    for (kind, path) in [
        ("folder", "/dc-east/vm/demo-x7k2p"),
        ("resource_pool", "/dc-east/host/prod/Resources/ocp"),
    ] {
        let plan = format!(r#"plan -var=existing_paths=["{path}"]"#);
        module.tofu(&plan).exits(1).says(UNDESTROYABLE).says(path);
        let address = format!(r#"module.vcenter_0.terraform_data.vsphere_{kind}--this["{path}"]"#);
        module.tofu(&format!("state rm {address}")).ok();
        module.tofu(&plan).ok().says("No changes");
        module.apply().ok();
    }
    assert_eq!(module.objects(), before);
}

#[test]
#[ignore = "needs tofu"]
fn no_change_to_the_list_of_vcenters_moves_a_vm() {
    let module = applied();
    let before = module.objects();
    let list = |servers: &[&str]| {
        module.edit_variables(|variables| variables["vcenters"] = json!(servers));
    };
    for servers in [&[B, A][..], &["c", B, A], &[A, "c", B], &[B, A], &["d", A, B], &[A, B]] {
        list(servers);
        module.apply().ok();
        assert_eq!(module.objects(), before, "{servers:?}");
    }

    // The first vCenter is given up, and two others come. The last of them needs its slot.
    module.edit_variables(|variables| {
        variables["machines"].as_object_mut().unwrap().retain(|_, machine| machine["server"] == B);
        variables["folders"].as_array_mut().unwrap().retain(|folder| folder["server"] == B);
        variables["resource_pools"] = json!([]);
    });
    list(&["c", B]);
    module.apply().exits(1).says("To give up this vCenter");
    module.tofu(&format!(r#"state rm module.vcenter_0 terraform_data.vcenter["{A}"]"#)).ok();
    let on_b = module.objects();
    module.apply().ok();
    assert_eq!(module.objects(), on_b);

    list(&["d", "c", B]);
    module.edit_variables(|variables| {
        variables["machines"]["new"] = variables["machines"]["demo-x7k2p-master-1"].clone();
        variables["machines"]["new"]["server"] = json!("d");
    });
    module.apply().exits(1).says("d has no slot");
    module.tofu("apply -auto-approve -replace=terraform_data.slot_0[0]").ok();
    let new = r#"module.vcenter_0.vsphere_virtual_machine.this["new"]"#.to_owned();
    assert_eq!(module.objects(), [vec![new], on_b].concat());
}

/// The module of 0.2.0 gave out its slots in the order of the list, and kept no records.
#[test]
#[ignore = "needs tofu"]
fn a_state_of_the_released_module_keeps_every_address() {
    let module = Module::new(Sandbox::with_case("two-vcenters"));
    module.export("--pool master,worker");
    module.edit_variables(|variables| variables["vcenters"] = json!([B, A]));
    module.apply().ok();
    let released = [
        r#"module.vcenter_0.vsphere_folder.this["/dc-north/vm/demo-x7k2p"]"#,
        r#"module.vcenter_0.vsphere_virtual_machine.this["demo-x7k2p-master-1"]"#,
        r#"module.vcenter_0.vsphere_virtual_machine.this["demo-x7k2p-worker-1"]"#,
        r#"module.vcenter_1.vsphere_folder.this["/dc-east/vm/demo-x7k2p"]"#,
        r#"module.vcenter_1.vsphere_virtual_machine.this["demo-x7k2p-master-0"]"#,
        r#"module.vcenter_1.vsphere_virtual_machine.this["demo-x7k2p-master-2"]"#,
        r#"module.vcenter_1.vsphere_virtual_machine.this["demo-x7k2p-worker-0"]"#,
        r#"module.vcenter_1.vsphere_virtual_machine.this["demo-x7k2p-worker-2"]"#,
    ];
    let listed = module.tofu("state list").ok().stdout;
    let records = Vec::from_iter(listed.lines().filter(|address| !address.contains(".vsphere_")));
    module.tofu(&format!("state rm {}", records.join(" "))).ok();
    assert_eq!(module.objects(), released);

    // The variables of 0.2.0 must do as well.
    module.edit_variables(|variables| {
        variables.as_object_mut().unwrap().remove("module_version");
        for machine in variables["machines"].as_object_mut().unwrap().values_mut() {
            machine.as_object_mut().unwrap().remove("host_group");
        }
    });
    module.apply().ok().says("0 changed, 0 destroyed");
    assert_eq!(module.objects(), released);

    module.edit_variables(|variables| variables["module_version"] = json!(4));
    module.apply().exits(1).says("need a newer module");
}

#[test]
#[ignore = "needs tofu"]
fn each_host_group_gets_a_vm_group_and_a_rule_and_a_port_reaches_the_provider() {
    let module = Module::new(Sandbox::with_case("host-groups"));
    module.sandbox.edit("install-config.yaml", "      user:", "      port: 8443\n      user:");
    module.export("");
    module.apply().ok();
    let objects = module.objects();
    let of_clusters = objects.iter().filter_map(|address| address.split_once("compute_cluster_"));
    assert_eq!(
        Vec::from_iter(of_clusters.map(|(_, rest)| rest)),
        [
            r#"vm_group.this["/dc-east/host/stretch demo-x7k2p-site-a-tf"]"#,
            r#"vm_group.this["/dc-east/host/stretch demo-x7k2p-site-b-tf"]"#,
            r#"vm_host_rule.this["/dc-east/host/stretch demo-x7k2p-site-a-tf"]"#,
            r#"vm_host_rule.this["/dc-east/host/stretch demo-x7k2p-site-b-tf"]"#,
        ]
    );
    let endpoints =
        super::evaluate(&module.sandbox, "tf", &[], "distinct(local.slots[*].endpoint)");
    assert_eq!(endpoints, json!([format!("{A}:8443")]));
}
