//! The script of `diff`, run with a real `oc` against a real API server. No controller runs here, so
//! this shows where the script stops, and each test plays the little that it needs of one.

use serde_json::{Value, json};

use crate::api_server::Server;
use crate::common::*;
use crate::vcsim::Simulator;

const MACHINE: &str = "machines.machine.openshift.io";
const APP: &str = "demo-x7k2p-app-0";

struct Cluster(Server);

impl Cluster {
    fn start() -> Self {
        let server = Server::start("crds/installer");
        for (kind, plural) in
            [("Infrastructure", "infrastructures"), ("ClusterOperator", "clusteroperators")]
        {
            let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
            let definition = json!({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "metadata": {"name": format!("{plural}.config.openshift.io")},
                "spec": {
                    "group": "config.openshift.io", "scope": "Cluster", "names": {"kind": kind, "plural": plural},
                    "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
                },
            });
            server.kubectl("create -f -", &definition.to_string()).ok();
        }
        server.kubectl("wait --for condition=Established crd --all", "").ok();
        let cluster = Self(server);
        cluster.put("Infrastructure", "cluster", json!({"infrastructureName": "demo-x7k2p"}));
        cluster
    }

    fn oc(&self, arguments: &str) -> Run {
        self.0.kubectl(&format!("-n openshift-machine-api {arguments}"), "").ok()
    }

    fn put(&self, kind: &str, name: &str, status: Value) {
        let version = if kind == "Node" { "v1" } else { "config.openshift.io/v1" };
        let object = json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "status": status});
        self.0.kubectl(&format!("delete {kind} {name} --ignore-not-found"), "").ok();
        self.0.kubectl("create -f -", &object.to_string()).ok();
    }

    fn put_node(&self, name: &str, ready: &str, cpus: u8) {
        let capacity = json!({"cpu": cpus.to_string(), "memory": "16000Mi"});
        self.put(
            "Node",
            name,
            json!({"conditions": [{"type": "Ready", "status": ready}], "capacity": capacity}),
        );
    }

    /// Applies the old side's `gitops`, and writes the change's script.
    fn prepare(&self, change: &Sandbox) {
        change.run("generate before --include gitops").ok();
        self.oc(&format!("apply -k {}", change.path("before/gitops").display()));
        change.write("change.sh", change.review("--format script").exits(1).stdout);
    }

    /// The variables with which a script reaches this server alone, and hardly waits.
    fn environment(&self, change: &Sandbox) -> String {
        change.write("kubeconfig", self.0.kubeconfig());
        "HOME=$PWD KUBECONFIG=kubeconfig CAPVGEN_WAIT=0 CAPVGEN_POLL=0".to_owned()
    }

    fn run(&self, change: &Sandbox, flags: &str) -> Run {
        change.shell(&format!("{} bash change.sh {flags}", self.environment(change)))
    }

    fn machine(&self, fields: &str) -> String {
        self.oc(&format!("get {MACHINE} {APP} -o jsonpath={fields}")).stdout
    }

    fn patch_vm(&self, value: Value) {
        let patch = json!({"spec": {"providerSpec": {"value": value}}});
        self.oc(&format!("patch {MACHINE} {APP} --type merge -p {patch}"));
    }
}

#[test]
#[ignore = "needs oc, etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn a_script_stops_at_each_doubt_and_goes_on_where_it_stopped() {
    let (cluster, change) = (Cluster::start(), Sandbox::with_change("static-other-datacenter"));
    cluster.prepare(&change);
    cluster.put_node("other", "False", 4);
    let old = cluster.machine("{.metadata.uid}");
    let stops = |flags: &str, code: i32, why: &str| {
        cluster.run(&change, flags).exits(code).says(why);
        assert_eq!(cluster.machine("{.metadata.uid}{.metadata.deletionTimestamp}"), old, "{why}");
    };

    cluster.put("Infrastructure", "cluster", json!({"infrastructureName": "prod-b4n8w"}));
    stops("--yes", 1, "This is the cluster prod-b4n8w");
    cluster.put("Infrastructure", "cluster", json!({"infrastructureName": "demo-x7k2p"}));
    cluster.patch_vm(json!({"numCPUs": 6}));
    stops("--yes", 1, "matches neither side: it has cpus=6");
    cluster.patch_vm(json!({"numCPUs": 4, "workspace": {"datacenter": "dc-west"}}));
    stops("--yes", 1, "would strand that VM");
    cluster.patch_vm(json!({"workspace": {"datacenter": "dc-east"}}));
    cluster.oc(&format!("annotate {MACHINE} {APP} argocd.argoproj.io/tracking-id=east"));
    stops("--yes", 3, "Step 1 is manual");
    stops("--yes --done 1", 3, "Step 2 is manual: Make the template");
    stops("--yes --done 2", 1, "not Ready: other");
    cluster.put_node("other", "True", 4);
    stops("", 1, "no consent");

    cluster
        .run(&change, "--yes")
        .exits(1)
        .says("The wait for the Machine demo-x7k2p-app-0 ran out");
    let new = cluster.machine("{.metadata.uid}");
    assert_ne!(new, old);
    let status = json!({"status": {"phase": "Running", "nodeRef": {"name": APP}}});
    cluster.oc(&format!("patch {MACHINE} {APP} --subresource status --type merge -p {status}"));
    cluster.put_node(APP, "True", 4);
    cluster.run(&change, "").ok().says("All steps are done");
    cluster.run(&change, "--yes").ok().says("An earlier run has done all the steps");
    assert_eq!(
        cluster.machine("{.metadata.uid},{.spec.providerSpec.value.workspace.datacenter}"),
        format!("{new},dc-west")
    );
}

#[test]
#[ignore = "needs oc, govc, vcsim, etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn a_script_resizes_removes_and_lets_in_only_the_planned_vms_of_a_user_pool() {
    let (cluster, simulator) = (Cluster::start(), Simulator::start());
    let change = &simulator.sandbox;
    let pool = |cpus: u8, retired: &str| {
        format!(
            "{{name: worker, replicas: 2, retired: [{retired}], provisionedBy: user, platform: {{vsphere: {{cpus: {cpus}, coresPerSocket: 1}}}}}}"
        )
    };
    let export = "--pool worker --allow unconfirmed-setting";
    simulator.export(&pool(4, ""), export);
    simulator.create("").ok();
    change.shell("mkdir before after && cp *.yaml before").ok();
    simulator.export(&pool(8, "1"), export);
    change.shell("cp *.yaml after").ok();
    change.write("change.sh", change.review("--format script").exits(1).stdout);
    let node = |number: u8| format!("demo-x7k2p-worker-{number}");
    cluster.put_node(&node(0), "True", 4);
    let run = |flags: &str| {
        simulator.run(&format!("{} bash change.sh {flags}", cluster.environment(change)))
    };
    let is_cordoned = || {
        cluster.oc(&format!("get node {} -o jsonpath={{.spec.unschedulable}}", node(0))).stdout
            == "true"
    };

    run("--yes").exits(1).says("no Node is named demo-x7k2p-worker-1");
    cluster.put_node(&node(1), "True", 4);
    run("").exits(1).says("does not have cpus=8");
    assert!(is_cordoned());
    cluster.oc(&format!(r#"patch node {} --subresource status --type merge -p {{"status":{{"capacity":{{"cpu":"8"}}}}}}"#, node(0)));
    run("--done 2").exits(3).says("Step 3 is manual: Make the VM demo-x7k2p-worker-2");
    assert!(!is_cordoned());
    simulator.create("").ok();

    // The name of the second starts with that of the first.
    for (request, name) in [("planned", node(2)), ("stranger", node(20))] {
        let subject = format!("/O=system:nodes/CN=system:node:{name}");
        let encoded = change
            .shell(&format!("openssl req -new -key key.pem -subj {subject} | base64 -w0"))
            .ok()
            .stdout;
        for (signer, user) in [
            (
                "kube-apiserver-client-kubelet",
                "serviceaccount:openshift-machine-config-operator:node-bootstrapper",
            ),
            ("kubelet-serving", &format!("node:{name}")),
        ] {
            let object = json!({
                "apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": format!("{request}-{signer}")},
                "spec": {"request": encoded, "signerName": format!("kubernetes.io/{signer}"), "usages": ["digital signature"]},
            });
            cluster
                .0
                .kubectl(
                    &format!("create --as system:{user} --as-group system:masters -f -"),
                    &object.to_string(),
                )
                .ok();
        }
    }
    cluster.put_node(&node(2), "True", 8);
    run("--done 5").exits(1).says("no consent");
    let requests = cluster.oc("get csr --no-headers").stdout;
    assert!(
        requests.lines().all(|line| line.contains("Approved") == line.starts_with("planned")),
        "{requests}"
    );
    let attach = |volumes: Value| {
        let status = json!({"status": {"volumesAttached": volumes}});
        cluster
            .oc(&format!("patch node {} --subresource status --type merge -p {status}", node(1)));
    };
    attach(json!([{"name": "pv-1", "devicePath": ""}]));
    run("--yes").exits(1).says("it still has pv-1");
    assert_eq!(simulator.vms().len(), 3);
    attach(Value::Null);
    run("--yes").ok();
    assert_eq!(simulator.vms(), [0, 2].map(|number| format!("{} poweredOn 8", node(number))));
    assert_eq!(cluster.oc("get nodes -o name").stdout.lines().count(), 2);
}

#[test]
#[ignore = "needs shellcheck"]
fn every_kind_of_script_passes_shellcheck() {
    let names = "cp-static-readdressed cp-datastore failure-domain-added set-size static-taint-value second-vcenter cp-machine-deleted";
    let pool = |keys: &str| format!("{{name: app, replicas: 2, {STATIC}, {keys}}}");
    let of_user = Sandbox::with_pools(
        "install: upi",
        &pool(""),
        &pool("retired: [0], platform: {vsphere: {cpus: 8}}"),
    );
    for change in names.split(' ').map(Sandbox::with_change).chain([of_user]) {
        change.write("change.sh", change.review("--format script --replace-lagging").stdout);
        change.shell("shellcheck change.sh").ok();
    }
}

/// The first of its calls that changes anything is the set's annotation, after consent.
#[test]
#[ignore = "needs oc, etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn no_read_that_fails_makes_a_script_change_anything() {
    let (cluster, change) = (Cluster::start(), Sandbox::with_change("set-pool-removed"));
    cluster.prepare(&change);
    let set = yaml(&change.read(&format!("before/gitops/machineset-{APP}.yaml")));
    let mut machine = set["spec"]["template"].clone();
    (machine["apiVersion"], machine["kind"]) = (set["apiVersion"].clone(), "Machine".into());
    machine["metadata"]["name"] = "adopted".into();
    cluster.0.kubectl("create -n openshift-machine-api -f -", &machine.to_string()).ok();

    // The answers are recorded once, and then given again with one of them failing.
    let oc = r#"#!/bin/sh
        answer=answers/$(printf %s "$*" | cksum | tr -d ' ')
        printf '%s\n' "$*" >> calls
        [ "$(wc -l < calls)" != "$FAILING" ] || exit 1
        [ -f "$answer" ] || PATH=${PATH#*:} oc "$@" > "$answer"
        cat "$answer""#;
    change.write_program("oc", oc);
    let run = |failing: usize| {
        let environment = cluster.environment(&change);
        let script = format!(
            "mkdir -p answers; rm -f calls *.state; {environment} FAILING={failing} bash change.sh"
        );
        let run = change.shell(&script).exits(1);
        let calls = change.read("calls");
        assert!(calls.lines().all(|call| call.contains(" get ")), "{failing}: {calls}");
        (run, calls.lines().count())
    };
    let (whole, count) = run(0);
    whole.says("This deletes the Machine adopted").says("no consent");
    for failing in 1..=count {
        let (run, _) = run(failing);
        assert!(
            !run.both().contains("no consent") && run.both().contains("Stopped"),
            "{failing}: {}",
            run.both()
        );
    }
}
