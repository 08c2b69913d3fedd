//! A real etcd and kube-apiserver, on loopback, with the upstream CRDs.

use std::collections::BTreeSet;

use capvgen::{ApiVersion, Request};

use crate::common::*;
use crate::{Daemon, eventually, free_ports, shared};

const POOLS: &str = "name: infra
labels: {node-role.kubernetes.io/infra: ''}
machineLabels: {team: a}
taints: [{key: infra, value: reserved, effect: NoSchedule}]
---
name: edge
addresses: [{ranges: ['fd00:99::10-fd00:99::19'], prefix: 64}]
taints: [{key: edge, effect: NoExecute}]
";

pub struct Server {
    /// The API server first, so that it is the first to stop.
    processes: Vec<Daemon>,
    pub sandbox: Sandbox,
    port: u16,
}

impl Server {
    pub fn start(crds: &str) -> Self {
        let [client, peer, port] = free_ports();
        let mut server = Self { sandbox: Sandbox::new(), port, processes: Vec::new() };
        server.sandbox.write("tokens.csv", "test-token,admin,1,system:masters\n");
        server.sandbox.shell("openssl genrsa -out account.key 2048").ok();
        let (client, peer) =
            (format!("http://127.0.0.1:{client}"), format!("http://127.0.0.1:{peer}"));
        server.spawn(&format!(
            "etcd --data-dir etcd --unsafe-no-fsync --listen-client-urls {client} --advertise-client-urls {client} \
             --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"
        ));
        server.spawn(&format!(
            "kube-apiserver --etcd-servers {client} --cert-dir certs --secure-port {port} --token-auth-file tokens.csv \
             --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
             --service-account-key-file account.key --service-account-signing-key-file account.key \
             --service-account-issuer https://127.0.0.1"
        ));
        let is_ready = || server.kubectl("get --raw /readyz", "").code == Some(0);
        assert!(eventually(is_ready), "{}", server.sandbox.read("kube-apiserver.log"));

        // The Machine API's kinds go with either set.
        let machine_api = entries(shared("crds/installer"))
            .into_iter()
            .filter(|it| it.to_str().unwrap().contains("machine.openshift.io"));
        for path in BTreeSet::from_iter(entries(shared(crds)).into_iter().chain(machine_api)) {
            server.kubectl("create -f -", &read(path)).ok();
        }
        server.kubectl("wait --for condition=Established crd --all", "").ok();
        server.kubectl("create namespace openshift-machine-api", "").ok();
        server
    }

    fn spawn(&mut self, line: &str) {
        self.processes.insert(0, Daemon::start(&self.sandbox, line));
    }

    pub fn kubeconfig(&self) -> String {
        let cluster = format!(
            "{{server: 'https://127.0.0.1:{}', insecure-skip-tls-verify: true}}",
            self.port
        );
        format!(
            "---\n{{apiVersion: v1, kind: Config, current-context: a, clusters: [{{name: a, cluster: {cluster}}}], \
             users: [{{name: a, user: {{token: test-token}}}}], contexts: [{{name: a, context: {{cluster: a, user: a}}}}]}}"
        )
    }

    pub fn kubectl(&self, arguments: &str, input: &str) -> Run {
        let access = format!(
            "--server https://127.0.0.1:{} --token test-token --insecure-skip-tls-verify --cache-dir cache",
            self.port
        );
        let mut command = self.sandbox.command("kubectl");
        Run::of(
            command
                .env("KUBECONFIG", "/dev/null")
                .args(access.split(' '))
                .args(arguments.split(' ')),
            input,
        )
    }

    #[track_caller]
    fn create(&self, flags: &str, objects: &BTreeSet<String>) {
        let stream: String = objects.iter().map(|object| format!("---\n{object}")).collect();
        let run = self.kubectl(&format!("create --validate=strict {flags}-f -"), &stream).ok();
        assert_eq!(run.stdout.matches(" created").count(), objects.len());
    }
}

fn accepts_every_object(crds: &str, version: ApiVersion) {
    let contents = |request: Request| {
        let request = request.api_version(version).include(ALL.into_iter().chain(RECORDED));
        manifests(&request).into_iter().map(|manifest| manifest.contents)
    };
    let mut objects = BTreeSet::new();
    for case in cases() {
        objects.extend(
            case.recordings
                .iter()
                .flat_map(|(release, _)| contents(case.request().release(*release))),
        );
    }
    objects.retain(|object| !object.contains("kind: Namespace"));
    assert!(objects.len() > 1234);

    let server = Server::start(crds);
    // The cases share their names, so they cannot all be stored; one more cluster is, for real.
    let stored = BTreeSet::from_iter(contents(
        request(config("host-groups")).machine_pool("pools.yaml", POOLS),
    ));
    let (namespace, rest): (BTreeSet<_>, BTreeSet<_>) =
        stored.into_iter().partition(|it| it.contains("kind: Namespace"));
    server.create("", &namespace);
    server.create("--dry-run=server ", &objects);
    server.create("", &rest);

    let control = objects
        .iter()
        .find(|it| it.contains("\n  numCPUs:"))
        .unwrap()
        .replace("numCPUs", "numCpus");
    server
        .kubectl("create --validate=strict --dry-run=server -f -", &control)
        .exits(1)
        .says("unknown field \"spec.numCpus\"");
    println!("{} objects were accepted as {version}", objects.len() + rest.len() + 1);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn the_installers_crds_accept_v1beta1() {
    accepts_every_object("crds/installer", ApiVersion::V1Beta1);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn the_latest_crds_accept_v1beta2() {
    accepts_every_object("crds/latest", ApiVersion::V1Beta2);
}

#[test]
#[ignore = "needs kustomize, etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn gitops_builds_and_applies_twice_without_a_change() {
    let server = Server::start("crds/installer");
    let sandbox = &server.sandbox;
    sandbox.copy("fixtures/explain/running", ".");
    let patched = "{name: patched, deletePolicy: Newest,
        addressesFromPools: [{group: ipam.example.com, resource: IPPool, name: nfs}],
        patch: {metadata: {annotations: {argocd.argoproj.io/sync-wave: 2}},
          spec: {template: {spec: {lifecycleHooks: {preDrain: [{name: unmount, owner: storage}]}}}}}}";
    let pools = format!("{}---\n{POOLS}\n---\n{patched}", sandbox.read("pools.yaml"));
    sandbox.write("pools.yaml", pools);
    let versions = || {
        server.kubectl("get machines.machine.openshift.io,machinesets,machineautoscalers -A -o jsonpath={.items[*].metadata.resourceVersion}", "").ok().stdout
    };

    for release in ["4.17", "5.0"] {
        sandbox.run(&format!("generate --openshift {release}")).ok();
        let built = sandbox.shell("kustomize build gitops").ok().stdout;
        let count = sandbox.tree("gitops").len() - 1;
        assert_eq!(
            server.kubectl("apply --validate=strict -f -", &built).ok().stdout.lines().count(),
            count
        );
        // As an autoscaler would.
        server
            .kubectl(
                "scale machineset running-p2w8c-worker-0 -n openshift-machine-api --replicas 2",
                "",
            )
            .ok();
        let before = versions();
        assert_eq!(
            server
                .kubectl("apply --validate=strict -k gitops", "")
                .ok()
                .stdout
                .matches(" unchanged")
                .count(),
            count
        );
        assert_eq!(versions(), before);
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn a_cluster_is_adopted_from_a_real_server_and_its_drift_found() {
    let server = Server::start("crds/installer");
    let sandbox = &server.sandbox;
    let request = request(config("static-ipv4"))
        .machine_pool("pools", "{name: infra, autoscaling: {minReplicas: 1, maxReplicas: 3}}");
    let (ours, rest): (Vec<_>, Vec<_>) = installed(&request, &config("static-ipv4"))
        .into_iter()
        .partition(|it| it["metadata"]["namespace"] == "openshift-machine-api");
    server.create("", &ours.iter().map(|it| format!("{it}\n")).collect());
    // The server does not know these kinds.
    sandbox.write("rest.json", serde_json::json!(rest).to_string());
    let save = || {
        let kinds = "machines.machine.openshift.io,machinesets,controlplanemachinesets,machineautoscalers,ipaddresses.ipam.cluster.x-k8s.io,ipaddressclaims";
        let saved = server
            .kubectl(&format!("get {kinds} -A -o yaml --show-managed-fields"), "")
            .ok()
            .stdout;
        sandbox.write("saved.json", format!("{saved}---\n{}", sandbox.read("rest.json")));
    };

    save();
    assert!(!sandbox.adopt().contains("unmanaged"));
    sandbox.run("generate adopted").ok();
    assert!(!server.kubectl("apply -k adopted/gitops", "").ok().stdout.contains("created"));
    save();
    sandbox.run("diff adopted --cluster saved.json").ok();

    server.kubectl(r#"patch machineautoscaler demo-x7k2p-infra-0 -n openshift-machine-api --type merge -p {"spec":{"maxReplicas":8}}"#, "").ok();
    save();
    sandbox
        .run("diff adopted --cluster saved.json")
        .exits(1)
        .says("autoscaling maximum on 1 MachineSet: the cluster has 8");
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn the_page_on_management_clusters_works_on_a_real_server() {
    let server = Server::start("crds/latest");
    let sandbox = &server.sandbox;
    let real = sandbox.shell("command -v kubectl").ok().stdout;
    let access = format!(
        "--server https://127.0.0.1:{} --token test-token --insecure-skip-tls-verify --cache-dir cache",
        server.port
    );
    sandbox.write_program(
        "kubectl",
        format!("#!/bin/sh\nKUBECONFIG=/dev/null exec {} {access} \"$@\"", real.trim()),
    );
    sandbox.copy("examples", "examples");
    ["bootstrap", "master", "worker"]
        .iter()
        .for_each(|role| sandbox.write(&format!("install/{role}.ign"), "{}"));
    follow("docs/cluster-api.md", sandbox, |it| {
        !["clusterctl", "govc"].iter().any(|tool| it.starts_with(tool))
    });
    assert_eq!(
        server
            .kubectl("get vspheremachines,secrets -n demo -o name", "")
            .ok()
            .stdout
            .lines()
            .count(),
        10
    );
}
