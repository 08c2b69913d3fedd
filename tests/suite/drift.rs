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
    let run = run.exits(1).says("~ address 192.168.10.99/24 to 192.168.10.25/24 on 1 machine");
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
    scaled(5).exits(1).says("replicas 5 to 1");
    drift("minimal", pools, |live| {
        find(live, "MachineAutoscaler", "")["spec"]["maxReplicas"] = 9.into()
    })
    .exits(1)
    .says("autoscaling maximum 9 to 4");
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
    .says("1 machine needs a new VM.");
}

#[test]
fn another_cluster_or_no_machines_never_pass() {
    drift("minimal", "", |live| {
        find(live, "Infrastructure", "")["status"]["apiServerURL"] =
            "https://api.other.example.com:6443".into()
    })
    .exits(1)
    .says("domain other.example.com to demo.example.com");
    drift("minimal", "", |live| live.retain(|it| it["kind"] == "Infrastructure"))
        .exits(3)
        .says("`oc get machines");
}
