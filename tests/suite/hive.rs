//! Hive's pools, in a pool file and beside the config.

use capvgen::{Request, Set};

use crate::common::*;

fn bundle() -> String {
    read(repository("fixtures/pitfalls/hive-bundle.yaml"))
}

fn request(config: impl AsRef<[u8]>) -> Request {
    without_node_settings(crate::common::request(config))
}

fn pool(kind: &str, spec: &str) -> String {
    format!("{{apiVersion: hive.openshift.io/v1, kind: {kind}, spec: {{{spec}}}}}")
}

#[track_caller]
fn count(request: &Request, pool: &str) -> usize {
    let plan = request.plan().unwrap_or_else(|it| panic!("{it}"));
    plan.value.machines.iter().filter(|it| it.pool == pool).count()
}

#[test]
fn a_pool_that_is_also_given_as_a_file_counts_once() {
    let twice = request(bundle()).machine_pool("bundle", bundle());
    assert_eq!((count(&twice, "infra"), findings(&twice)), (3, vec![]));
    let other = request(bundle()).machine_pool("pool", "{name: infra, replicas: 1}");
    assert_eq!(findings(&other), ["dropped-pool"]);
    let other = other.allow("dropped-pool".parse().unwrap());
    assert_eq!((count(&other, "infra"), findings(&other)), (1, vec![]));
}

#[test]
fn a_pool_of_another_cluster_deployment_is_left_out_with_a_warning() {
    let text = format!(
        "{}---\n{}",
        bundle(),
        pool("MachinePool", "name: gpu, clusterDeploymentRef: {name: west}")
    );
    for request in [request(&text), request(&text).machine_pool("bundle", text.clone())] {
        assert_eq!((count(&request, "gpu"), count(&request, "infra")), (0, 3));
        assert_eq!(findings(&request), ["pool-left-out"]);
    }
}

#[test]
fn no_pool_in_a_list_or_with_a_misspelt_kind_is_dropped() {
    let (infra, gpu) = (pool("MachinePool", "name: infra"), pool("MachinePool", "name: gpu"));
    let files = [
        format!("{{kind: List, items: [{infra}, {gpu}]}}"),
        format!("{infra}\n---\n{{kind: List, items: [{gpu}]}}"),
        format!("{{kind: List, items: [{infra}, {{name: gpu, replicas: 1}}]}}"),
    ];
    for file in files {
        let request = request(config("minimal")).machine_pool("pools", file);
        assert_eq!((count(&request, "gpu"), request.validate().len()), (1, 0));
    }
    let misspelt = format!("{infra}\n---\n{}", pool("Machinepool", "name: gpu"));
    let request = request(config("minimal")).machine_pool("pools", misspelt);
    assert_eq!(request.generate().unwrap_err().diagnostics[0].code, "invalid-hive-pool");
}

#[test]
fn the_resource_pool_tags_and_maximum_count() {
    let tag = "urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL";
    let spec = format!(
        "name: gpu, autoscaling: {{minReplicas: 1, maxReplicas: 7}}, platform: {{vsphere: {{resourcePool: /dc-east/host/prod/Resources/gpu, tagIDs: ['{tag}']}}}}"
    );
    let request = request(config("minimal")).machine_pool("pools", pool("MachinePool", &spec));
    let request = request.allow("unmanaged-boot-image".parse().unwrap());
    let text = stream(&request.strict(true).include([Set::Gitops]));
    assert!([tag, "Resources/gpu", "maxReplicas: 7"].iter().all(|it| text.contains(it)), "{text}");
}

#[test]
fn a_mistake_in_a_hive_pool_stops_generate_wherever_the_pool_is_kept() {
    let specs = [
        "autoscaling: {minReplicas: 2}",
        "replicas: 1, autoscaling: {minReplicas: 2, maxReplicas: 1}",
        "platform: {vsphere: {resourcePool: gpu}}",
    ];
    let in_files = specs.map(|spec| {
        request(config("minimal"))
            .machine_pool("pools", pool("MachinePool", &format!("name: gpu, {spec}")))
    });
    let beside = request(edit(&bundle(), "cpus: 8", "cpus: many"));
    for request in in_files.into_iter().chain([beside]) {
        let found = request.generate().unwrap_err().diagnostics;
        let codes = found.iter().map(|finding| finding.code.parse().unwrap());
        assert!(codes.fold(request, Request::allow).generate().is_err(), "{found:?}");
    }
}

#[test]
fn nothing_like_a_pool_beside_the_config_is_passed_over_in_silence() {
    let secret = serde_json::json!({"kind": "Secret", "stringData": {"install-config.yaml": config("minimal")}});
    let of_hive = "{apiVersion: hive.openshift.io/v1, kind: Pool, spec: {name: a, clusterDeploymentRef: {name: demo}}}";
    for (document, code) in [(of_hive, "invalid-hive-pool"), ("name: a", "dropped-pool")] {
        let sandbox = Sandbox::new();
        sandbox.write("install-config.yaml", format!("{secret}\n---\n{document}"));
        assert_eq!(sandbox.run("validate").codes(), [code]);
        sandbox.run("generate --strict").exits(3);
    }
}

#[test]
fn no_pool_is_lost_with_its_kind_or_beside_a_base() {
    let without_kind = "{apiVersion: hive.openshift.io/v1, spec: {name: gpu}}";
    let other_kind = "{kind: Pool, name: gpu}";
    for stray in [without_kind, other_kind] {
        assert_eq!(findings(&request(format!("{}---\n{stray}", bundle()))), ["dropped-pool"]);
    }
    let file = format!("{}\n---\n{other_kind}", pool("MachinePool", "name: infra"));
    assert!(request(config("minimal")).machine_pool("pools", file).plan().is_err());

    let sandbox = Sandbox::new();
    sandbox.write("base.yaml", bundle());
    sandbox.write("install-config.yaml", "metadata: {name: demo}");
    sandbox.write("pools.yaml", "{name: infra, replicas: 1}");
    sandbox.write("capvgen.yaml", "{configBase: base.yaml, machinePools: [pools.yaml]}");
    assert!(sandbox.run("validate").exits(3).codes().contains(&"dropped-pool"));
    sandbox.write("capvgen.yaml", "{configBase: base.yaml, machinePools: [base.yaml]}");
    sandbox.run("plan").ok().says("infra-0");
}
