//! Each check of `capvgen verify`, on both sides of its edge.

use serde_json::{Value, json};

use crate::common::*;

const LATER: &str = "2026-03-01T12:00:31Z";

// The places of objects in the saved list.
const VERSION: usize = 0;
const OPERATOR: usize = 2;
const MASTER: usize = 3;
const WORKER: usize = 7;

fn saved(name: &str) -> Vec<Value> {
    yaml(&read(repository(&format!("fixtures/saved/{name}.json"))))["items"]
        .as_array()
        .unwrap()
        .clone()
}

fn verify_config(config: &str, now: &str, change: impl FnOnce(&mut Vec<Value>)) -> Run {
    let (sandbox, mut items) = (Sandbox::new(), saved("cluster"));
    change(&mut items);
    sandbox.write("install-config.yaml", config);
    sandbox.write("saved.json", json!({"kind": "List", "items": items}).to_string());
    sandbox.run(&format!("verify --cluster saved.json --now {now}"))
}

fn verify(change: impl FnOnce(&mut Vec<Value>)) -> Run {
    verify_config(&config("static-ipv4"), LATER, change)
}

fn condition(item: &mut Value, index: usize) -> &mut Value {
    &mut item["status"]["conditions"][index]
}

#[test]
fn the_cluster_version_must_be_available_and_neither_failing_nor_progressing() {
    verify(|_| {}).ok();
    for (index, status) in [(0, "False"), (1, "True"), (2, "True"), (1, "Unknown")] {
        verify(|items| condition(&mut items[VERSION], index)["status"] = status.into()).exits(6);
    }
    verify(|items| condition(&mut items[VERSION], 1)["type"] = "Other".into())
        .exits(6)
        .says("no Failing condition");
    verify(|items| items[VERSION]["metadata"]["name"] = "other".into()).exits(6);
}

#[test]
fn operators_must_have_been_calm_for_over_30_seconds() {
    verify_config(&config("static-ipv4"), "2026-03-01T12:00:30Z", |_| {})
        .exits(7)
        .says("only 30 s");
    verify_config(&config("static-ipv4"), "2026-03-01T13:00:30.001+01:00", |_| {}).ok();
    verify(|items| condition(&mut items[OPERATOR], 0)["status"] = "True".into())
        .exits(7)
        .says("etcd");
    verify(|items| condition(&mut items[OPERATOR], 0)["lastTransitionTime"] = Value::Null).exits(7);
    verify(|items| items[OPERATOR]["status"] = json!({})).exits(7);
}

#[test]
fn with_fips_both_pools_must_have_rendered_it() {
    let config = config("static-ipv4") + "fips: true\n";
    let with = |worker: Value, rendered: &'static str| {
        verify_config(&config, LATER, |items| {
            for (pool, named, fips) in
                [("master", "master", json!(true)), ("worker", rendered, worker)]
            {
                items.push(json!({"kind": "MachineConfigPool", "metadata": {"name": pool}, "status": {"configuration": {"name": named}}}));
                items.push(json!({"kind": "MachineConfig", "metadata": {"name": pool}, "spec": {"fips": fips}}));
            }
        })
    };
    with(json!(true), "worker").ok();
    with(json!(false), "worker").exits(6);
    with(json!(true), "missing").exits(6);
    verify_config(&config, LATER, |_| {})
        .exits(3)
        .says("oc get machineconfigpools,machineconfigs -o json");
}

#[test]
fn enough_nodes_of_each_role_must_be_ready() {
    let dhcp =
        |change: fn(&mut Vec<Value>)| verify_config(&config("single-zone-dhcp"), LATER, change);
    dhcp(|items| items.push(json!({"kind": "Node", "metadata": {"name": "extra"}}))).ok();
    dhcp(|items| condition(&mut items[MASTER], 0)["status"] = "Unknown".into())
        .exits(6)
        .says("2 of 3 control-plane");
    dhcp(|items| items[WORKER] = items[WORKER - 1].clone()).exits(6).says("1 of 2 compute");
    dhcp(|items| items[WORKER]["metadata"]["labels"]["node-role.kubernetes.io/master"] = "".into())
        .exits(6);
}

#[test]
fn each_planned_address_but_bootstraps_must_be_on_a_ready_node() {
    verify(|items| items[WORKER]["status"]["addresses"][0]["address"] = "192.168.10.99".into())
        .exits(6)
        .says("192.168.10.25");
    let respell = |items: &mut Vec<Value>| {
        for (node, last) in items[MASTER..].iter_mut().zip(21..) {
            node["status"]["addresses"][0]["address"] = format!("fd00:10::{last}").into();
        }
    };
    verify_config(&config("static-ipv6"), LATER, respell).ok();
}

#[test]
fn the_console_is_only_a_warning() {
    verify(|items| items.extend(saved("route")))
        .ok()
        .says("Console: https://console-openshift-console.apps.demo.example.com");
    verify(|_| {}).ok().says("oc get route console");
    let other = edit(&config("static-ipv4"), "name: demo", "name: other");
    verify_config(&other, LATER, |items| items.extend(saved("route")))
        .ok()
        .says("is this the right cluster?");
    let mut route = saved("route");
    route[0]["status"]["ingress"][0]["conditions"][0]["status"] = "False".into();
    verify(|items| items.extend(route)).ok().says("no router has admitted it");
}

#[test]
fn all_are_reported_and_the_first_sets_the_exit_code() {
    let unstable_and_short = |items: &mut Vec<Value>| {
        condition(&mut items[OPERATOR], 0)["status"] = "True".into();
        items.pop();
    };
    insta::assert_snapshot!(verify(unstable_and_short).exits(7).stdout);
}

#[test]
fn another_cluster_an_ailing_operator_and_a_small_or_misplaced_node_fail() {
    let with = |key: &'static str, value: &'static str| {
        move |items: &mut Vec<Value>| {
            items.extend(saved("infrastructure"));
            items.iter_mut().find(|it| it["kind"] == "Infrastructure").unwrap()["status"][key] =
                value.into();
        }
    };
    verify(with("apiServerURL", "https://api.other.example.com:6443"))
        .exits(6)
        .says("other.example.com");
    verify(with("infrastructureName", "demo-b4n8w")).ok();
    let sandbox = Sandbox::with_case("static-ipv4");
    let mut items = saved("cluster");
    with("infrastructureName", "demo-b4n8w")(&mut items);
    sandbox.save(&items);
    sandbox.run("verify --cluster saved.json").exits(6).says("its infra ID is demo-b4n8w");

    verify(|items| condition(&mut items[OPERATOR], 1)["status"] = "False".into())
        .exits(6)
        .says("etcd: Available is false");
    verify(|items| condition(&mut items[OPERATOR], 2)["status"] = "True".into())
        .exits(6)
        .says("etcd: Degraded is true");
    for (key, value, code) in [
        ("cpu", "3", 6),
        ("cpu", "8", 0),
        ("memory", "14745Mi", 6),
        ("memory", "14746Mi", 0),
        ("memory", "16G", 0),
    ] {
        verify(|items| items[WORKER]["status"]["capacity"][key] = value.into()).exits(code);
    }
    verify(|items| {
        let [master, worker] = items.get_disjoint_mut([MASTER, WORKER]).unwrap();
        std::mem::swap(&mut master["status"]["addresses"], &mut worker["status"]["addresses"]);
    })
    .exits(6)
    .says("is on the compute node");
}

#[test]
fn what_older_scripts_do_not_save_is_named_and_fails_nothing() {
    let run = verify(|items| {
        items[OPERATOR]["status"]["conditions"].as_array_mut().unwrap().truncate(1);
        items[WORKER]["status"]["capacity"].take();
    });
    run.ok()
        .says("no Infrastructure was saved")
        .says("not told by etcd")
        .says("no capacity")
        .says("as far as this output shows");
}

#[test]
fn missing_data_never_passes() {
    for (kind, resource) in [
        ("ClusterVersion", "clusterversion"),
        ("ClusterOperator", "clusteroperators"),
        ("Node", "nodes"),
    ] {
        verify(|items| items.retain(|it| it["kind"] != kind))
            .exits(3)
            .says(&format!("`oc get {resource} -o json"));
    }
}

#[test]
fn yaml_several_files_and_typed_lists_are_read() {
    let sandbox = Sandbox::with_case("static-ipv4");
    let mut items = saved("cluster");
    let mut nodes = items.split_off(MASTER);
    nodes.iter_mut().for_each(|node| _ = node.as_object_mut().unwrap().remove("kind"));
    sandbox.write(
        "a.yaml",
        Vec::from_iter(items.iter().map(|it| serde_yaml::to_string(it).unwrap())).join("---\n"),
    );
    sandbox.write(
        "b.json",
        format!("{}\n{}", json!({"kind": "NodeList", "items": nodes}), saved("route")[0]),
    );
    let verdict = sandbox.run("verify --cluster a.yaml b.json --format json").ok().json();
    assert_eq!(verdict["consoleURL"], "https://console-openshift-console.apps.demo.example.com");
    assert_eq!(
        verdict["checks"][2],
        json!({"name": "nodes", "status": "passed", "problems": [], "message": "at least 3 control-plane nodes and 2 compute nodes are Ready"})
    );
}

#[test]
fn one_pools_surplus_does_not_stand_in_for_what_another_lacks() {
    let verdict = |last: &str| {
        let (sandbox, mut items) = (Sandbox::with_case("single-zone-dhcp"), saved("cluster"));
        items[WORKER - 1]["metadata"]["name"] = "demo-x7k2p-gpu-0-aaaaa".into();
        items[WORKER]["metadata"]["name"] = last.into();
        sandbox.write("saved.json", json!({"kind": "List", "items": items}).to_string());
        let pools = "{name: worker, replicas: 1}\n---\n{name: gpu, autoscaling: {minReplicas: 1, maxReplicas: 3}}";
        sandbox.write("pools.yaml", pools);
        sandbox.run(&format!("verify --machine-pool pools.yaml --cluster saved.json --now {LATER}"))
    };
    verdict("demo-x7k2p-gpu-0-bbbbb").exits(6).says("Ready: 0 of 1 in `worker`");
    verdict("demo-x7k2p-worker-0-bbbbb").ok();
    verdict("named-by-hand").ok();
}

#[test]
fn swapped_addresses_and_an_operator_of_unknown_health_fail() {
    let (sandbox, mut items) = (Sandbox::with_case("static-ipv4"), saved("cluster"));
    for (index, number) in [(MASTER, 1), (MASTER + 1, 0)] {
        items[index]["metadata"]["name"] = format!("demo-x7k2p-master-{number}").into();
    }
    sandbox.save(&items);
    let run = sandbox.run(&format!("verify --cluster saved.json --now {LATER}")).exits(6);
    run.says("planned for demo-x7k2p-master-0, is on the control-plane node demo-x7k2p-master-1");

    verify(|items| {
        let conditions = items[OPERATOR]["status"]["conditions"].as_array_mut().unwrap();
        conditions.insert(0, json!({"type": "Available", "status": "Unknown"}));
        conditions.retain(|found| found["type"] != "Available" || found["status"] == "Unknown");
    })
    .exits(6)
    .says("Available is unknown");
}

#[test]
fn the_size_of_an_unmanaged_pools_node_is_named_as_not_checked() {
    let mut items = saved("cluster");
    items[WORKER]["status"]["capacity"] = json!({"cpu": "1", "memory": "1Gi"});
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.save(&items);
    let command = format!("verify --cluster saved.json --now {LATER}");
    sandbox.run(&command).exits(6);
    sandbox.write("capvgen.yaml", "{infraID: demo-x7k2p, unmanaged: [worker]}");
    sandbox.run(&command).ok().says("not checked: the unmanaged");
}

#[test]
fn an_unmanaged_node_excuses_no_other_that_is_too_small() {
    let mut items = saved("cluster");
    for name in ["a", "by-hand"] {
        let mut node = items[WORKER].clone();
        (node["metadata"]["name"], node["status"]["addresses"]) = (name.into(), json!([]));
        items.push(node);
    }
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.save(&items);
    sandbox.write("pools.yaml", "{name: big, replicas: 1, platform: {vsphere: {cpus: 32}}}");
    sandbox.write("capvgen.yaml", "{machinePools: [pools.yaml], unmanaged: [by-hand]}");
    let run = sandbox.run(&format!("verify --cluster saved.json --now {LATER}"));
    run.exits(6).says("as large as those of `big`");
}
