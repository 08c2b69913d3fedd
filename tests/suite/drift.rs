//! `capvgen diff --cluster`

use serde_json::{Value, json};

use crate::adoption::{find, live};
use crate::common::*;

fn drift(case: &str, pools: &str, change: impl FnOnce(&mut Vec<Value>)) -> Run {
    let (sandbox, mut live) = (Sandbox::with_case(case), live(case, pools));
    change(&mut live);
    sandbox.save(&live);
    sandbox.write("pools.yaml", if pools.is_empty() { "name: worker" } else { pools });
    sandbox.run("diff --machine-pool pools.yaml --cluster saved.json")
}

fn provider(machine: &mut Value) -> &mut Value {
    &mut machine["spec"]["providerSpec"]["value"]
}

#[test]
fn another_spelling_of_the_same_thing_is_no_drift() {
    drift("static-ipv4", "", |live| {
        let spec = provider(find(live, "Machine", "worker-0"));
        spec["workspace"]["datastore"] = "ssd-1".into();
        spec["workspace"]["resourcePool"] = "/dc-east/host/prod//Resources".into();
        spec["network"]["devices"][0] = json!({"networkName": "ocp-nodes", "ipAddrs": ["192.168.10.24/24"], "gateway": "192.168.10.1", "nameservers": ["192.168.10.2"]});
    })
    .ok();
}

#[test]
fn one_difference_is_one_entry() {
    let run = drift("static-ipv4", "", |live| {
        find(live, "IPAddress", "worker-1-claim-0-0")["spec"]["address"] = "192.168.10.99".into()
    });
    let run = run.exits(1).says("~ address on 1 machine: the cluster has 192.168.10.99/24, and install-config.yaml:76 says 192.168.10.25/24");
    assert_eq!(run.stdout.matches("\n~ ").count(), 1);
}

#[test]
fn replicas_may_be_anywhere_within_an_autoscalers_bounds() {
    let pools = "{name: worker, autoscaling: {minReplicas: 1, maxReplicas: 4}}";
    let scaled = |count: u8| {
        drift("minimal", pools, |live| {
            find(live, "MachineSet", "worker-0")["spec"]["replicas"] = count.into()
        })
    };
    scaled(4).ok();
    scaled(5).exits(1).says("the cluster has 5, and pools.yaml:1 says 1");
    drift("minimal", pools, |live| {
        find(live, "MachineAutoscaler", "")["spec"]["maxReplicas"] = 9.into()
    })
    .exits(1)
    .says("autoscaling maximum on 1 MachineSet: the cluster has 9, and pools.yaml:1 says 4");
}

#[test]
fn a_machine_that_lags_its_set_is_a_note_and_an_unplanned_or_missing_one_is_drift() {
    drift("minimal", "", |live| provider(find(live, "Machine", "q0001"))["numCPUs"] = 2.into())
        .ok()
        .says("lag their MachineSet")
        .says("worker-0-q0001.");
    drift("minimal", "", |live| {
        let mut set = find(live, "MachineSet", "worker-0").clone();
        set["metadata"]["name"] = "by-hand".into();
        live.push(set);
    })
    .exits(1)
    .says("MachineSet by-hand");
    drift("minimal", "", |live| live.retain(|it| it["metadata"]["name"] != "demo-x7k2p-master-2"))
        .exits(1)
        .says("master-2");
}

#[test]
fn the_control_plane_is_matched_by_index() {
    drift("minimal", "", |live| {
        let replaced = find(live, "Machine", "master-1");
        replaced["metadata"]["name"] = "demo-x7k2p-master-w8k2d-1".into();
        provider(replaced)["memoryMiB"] = 8192.into();
    })
    .exits(1)
    .says("Drift: 1 machine differs.")
    .says("master-1 (as demo-x7k2p-master-w8k2d-1)");
}

#[test]
fn another_cluster_or_no_machines_never_pass() {
    drift("minimal", "", |live| {
        find(live, "Infrastructure", "")["status"]["apiServerURL"] =
            "https://api.other.example.com:6443".into()
    })
    .exits(1)
    .says("domain: the cluster has other.example.com, and install-config.yaml:4 says demo");
    drift("minimal", "", |live| live.retain(|it| it["kind"] == "Infrastructure"))
        .exits(3)
        .says("`oc get machines");
}

#[test]
fn a_set_that_leaves_dhcp_and_an_inactive_control_plane_set_are_drift() {
    drift("minimal", "", |live| {
        let template = &mut find(live, "MachineSet", "worker-0")["spec"]["template"];
        provider(template)["network"]["devices"][0]["addressesFromPools"] =
            json!([{"name": "mine"}]);
    })
    .exits(1)
    .says("address pool on 1 MachineSet: the cluster has mine, and the plan does not");
    drift("minimal", "", |live| {
        find(live, "ControlPlaneMachineSet", "")["spec"]["state"] = "Inactive".into()
    })
    .exits(1)
    .says("the cluster has Inactive, and the plan says Active");
}

#[test]
fn trouble_that_is_no_drift_is_told_beside_no_changes() {
    let run = drift("minimal", "", |live| {
        live.retain(|it| {
            it["kind"] != "ControlPlaneMachineSet" && !it.to_string().contains("q0002")
        });
        find(live, "Machine", "q0000")["status"]["phase"] = "Failed".into();
        find(live, "Machine", "master-1")["metadata"]["deletionTimestamp"] =
            "2026-01-01T00:00:00Z".into();
    });
    run.ok()
        .says("not compared: the Nodes and the ControlPlaneMachineSet.")
        .says("Failed: demo-x7k2p-worker-0-q0000.")
        .says("Deleting, and not drained yet: demo-x7k2p-master-1.")
        .says("Fewer Machines were saved");
    drift("static-ipv4", "", |live| {
        live.retain(|it| it["metadata"]["name"] != "demo-x7k2p-worker-1");
        live.push(json!({"kind": "Node", "metadata": {"name": "other"}, "status": {"addresses": [{"address": "192.168.10.25"}]}}));
    })
    .exits(1)
    .says("takes 192.168.10.25 from other.");
}

#[test]
fn a_sets_surplus_vms_are_drift_unless_it_is_unmanaged() {
    let sandbox = Sandbox::with_case("minimal");
    let vm = |n| json!({"config": {"name": format!("demo-x7k2p-worker-0-q{n}"), "hardware": {}}});
    let master = json!({"config": {"name": "demo-x7k2p-master-0", "hardware": {}}});
    sandbox.write(
        "vms.json",
        json!({"virtualMachines": Vec::from_iter((0..4).map(vm).chain([master]))}).to_string(),
    );
    sandbox.run("diff --cluster vms.json").exits(1).says("1 machine is not planned");
    sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\nunmanaged: [worker]");
    assert!(!sandbox.run("diff --cluster vms.json").exits(1).stdout.contains("worker-"));
}

#[test]
fn an_object_is_known_by_its_api_group_and_namespace() {
    let run = drift("minimal", "", |live| {
        let mut misplaced = find(live, "MachineSet", "worker-0").clone();
        misplaced["metadata"]["namespace"] = "default".into();
        let mut foreign = find(live, "Machine", "master-0").clone();
        foreign["apiVersion"] = "example.com/v1".into();
        foreign["metadata"]["name"] = "of-another-api".into();
        find(live, "MachineSet", "worker-0")["spec"]["replicas"] = 9.into();
        live.extend([misplaced, foreign]);
    });
    let run = run
        .exits(1)
        .says("the cluster has 9, and the plan says 3")
        .says(": default/demo-x7k2p-worker-0.");
    assert!(!run.stdout.contains("of-another-api"), "{}", run.stdout);
}

#[test]
fn a_field_that_drifts_names_the_line_that_planned_it() {
    let pools =
        "name: worker\nplatform:\n  vsphere:\n    memoryMB: 32768\ntopology:\n  datastore: fast";
    let (sandbox, mut live) = (Sandbox::with_case("minimal"), live("minimal", pools));
    let spec = provider(&mut find(&mut live, "MachineSet", "worker-0")["spec"]["template"]);
    (spec["memoryMiB"], spec["numCPUs"]) = (8192.into(), 2.into());
    spec["workspace"]["datastore"] = "slow".into();
    sandbox.save(&live);
    sandbox.write("pools.yaml", pools);
    let report = sandbox
        .run("diff --machine-pool pools.yaml --cluster saved.json --format json")
        .exits(1)
        .json();
    let fields = report["changes"][0]["fields"].as_array().unwrap();
    assert_eq!(
        json!(Vec::from_iter(fields.iter().map(|field| [&field["old"], &field["source"]]))),
        json!([[8192, {"file": "pools.yaml", "line": 4}], [2, null], ["slow", {"file": "pools.yaml", "line": 6}]])
    );
}

#[test]
fn a_saved_object_of_the_wrong_shape_is_refused() {
    drift("minimal", "", |live| find(live, "Infrastructure", "")["status"] = "ready".into())
        .exits(3)
        .says("Infrastructure in this file has a value of the wrong type");
}

#[test]
fn strict_stops_drift_and_verify_on_a_warning() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.save(&live("minimal", ""));
    sandbox.write("pools.yaml", "{name: worker, nameservers: [192.168.10.2]}");
    sandbox.run("diff --machine-pool pools.yaml --cluster saved.json").ok();
    for command in ["diff", "verify"] {
        let run = sandbox
            .run(&format!("{command} --strict --machine-pool pools.yaml --cluster saved.json"));
        assert_eq!(run.exits(3).codes(), ["ignored-field"]);
    }
}
