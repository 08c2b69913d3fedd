//! Real output of a cluster, of Cluster API's controllers and of govc.

use serde_json::{Value, json};

use crate::common::*;
use crate::shared;

fn path(name: &str) -> String {
    shared(&format!("saved/{name}")).display().to_string()
}

#[test]
#[ignore = "needs ../shared/saved"]
fn a_real_must_gather_is_adopted_has_no_drift_and_verifies() {
    let (sandbox, gather) = (Sandbox::new(), path("must-gather"));
    sandbox.run(&format!("import {gather} -o .")).ok().says("OpenShift 4.8").says("OpenShiftSDN");
    assert_eq!(sandbox.run("validate --strict").ok().stderr, "");
    sandbox.run(&format!("diff --cluster {gather}")).ok().says("3 Machines, 1 MachineSet");
    sandbox.run(&format!("verify --cluster {gather}")).ok().says("installed as planned.");

    sandbox.run("generate").ok();
    let name = "ci-ln-i7gzws2-8c773-jn5dn-worker";
    assert_eq!(
        Vec::from_iter(sandbox.tree("gitops").into_keys()),
        ["kustomization.yaml".into(), format!("machineset-{name}.yaml")]
    );
    let ours = yaml(&sandbox.read(&format!("gitops/machineset-{name}.yaml")));
    let theirs = yaml(&read(format!(
        "{gather}/namespaces/openshift-machine-api/machine.openshift.io/machinesets/{name}.yaml"
    )));
    for pointer in [
        "/spec/replicas",
        "/spec/selector",
        "/spec/template/metadata",
        "/spec/template/spec/providerSpec/value/template",
    ] {
        assert_eq!(ours.pointer(pointer), theirs.pointer(pointer));
    }

    sandbox.edit("install-config.yaml", "cpus: 4", "cpus: 16");
    sandbox.run(&format!("verify --cluster {gather}")).exits(6).says("has 4 CPUs");
    Sandbox::with_case("minimal")
        .run(&format!("verify --cluster {gather}"))
        .exits(6)
        .says("its API is that of");
}

#[test]
#[ignore = "needs ../shared/saved"]
fn what_real_controllers_added_is_no_drift() {
    for version in ["v1beta1.yaml", "v1beta2.json"] {
        let sandbox = Sandbox::new();
        sandbox.write("install-config.yaml", config("static-ipv4"));
        let command =
            format!("diff --cluster {}", path(&format!("capv/static-ipv4.kubectl-get.{version}")));
        sandbox.run(&command).ok().says("6 VSphereMachines");
        sandbox.edit("install-config.yaml", ".25/24", ".35/24");
        sandbox.run(&command).exits(1).says(
            "~ address on 1 machine: the cluster has 192.168.10.25/24, and install-config.yaml:",
        );
    }
}

#[test]
#[ignore = "needs ../shared/saved"]
fn real_vms_differ_only_in_what_the_simulator_ignores_and_volumes_are_no_drift() {
    for (case, id) in [("static-ipv4", "demo-5rhhg"), ("data-disks", "c05-b2")] {
        let sandbox = Sandbox::with_case(case);
        let mut saved = yaml(
            &read(path(&format!("capv/{case}.govc-vm.info.json"))).replace("REMOVED", SECRETS[0]),
        );
        let changed = |saved: &Value| {
            sandbox.write("vms.json", saved.to_string());
            let run = sandbox
                .run(&format!("diff --infra-id {id} --cluster vms.json --format json"))
                .exits(1);
            assert_no_secret(&run.both());
            let fields = run.json()["changes"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|it| it["fields"].as_array().unwrap().clone())
                .collect::<Vec<_>>();
            json!(Vec::from_iter(fields.iter().map(|it| [&it["path"], &it["old"], &it["new"]])))
        };
        assert_eq!(changed(&saved), json!([["config.hardware.numCoresPerSocket", 1, 4]]));

        let hardware = &mut saved["virtualMachines"][0]["config"]["hardware"];
        (hardware["numCoresPerSocket"], hardware["memoryMB"]) = (4.into(), 8192.into());
        hardware["device"].as_array_mut().unwrap().push(json!({"capacityInKB": 1024, "vDiskId": {"id": "a"}, "backing": {"fileName": "[ssd-1] fcd/a.vmdk"}}));
        assert_eq!(changed(&saved), json!([["config.hardware.memoryMB", 8192, 16384]]));
    }
}
