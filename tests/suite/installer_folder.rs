//! A folder in which `create manifests` has run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::common::*;

const STATE: &str = ".openshift_install_state.json";
const SET: &str = "openshift/99_openshift-cluster-api_worker-machineset-0.yaml";

fn recording() -> std::collections::BTreeMap<String, String> {
    split(&read(repository("fixtures/reference/static-ipv4/4.21-4.22.yaml")))
}

/// As the installer leaves it when it cannot reach vCenter.
fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/installer-state/offline.json", STATE);
    recording()
        .iter()
        .filter(|(path, _)| !path.contains("/10_"))
        .for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

fn change_state(sandbox: &Sandbox, change: impl FnOnce(&mut serde_json::Value)) {
    let mut state = serde_json::from_str(&sandbox.read(STATE)).unwrap();
    change(&mut state);
    sandbox.write(STATE, state.to_string());
}

fn set_version(sandbox: &Sandbox, version: &str) {
    let config_map = STANDARD.encode(format!("kind: ConfigMap\ndata:\n  version: {version}\n"));
    change_state(sandbox, |state| {
        state["*openshiftinstall.Config"]["File"]["Data"] = config_map.into()
    });
}

#[test]
fn the_missing_files_are_supplied_and_only_they_are_ever_removed() {
    let sandbox = installed();
    let before = sandbox.tree(".");
    let run = sandbox.run("generate --strict").ok().says("Wrote 8 files");
    assert!(!run.stdout.contains("derived"));
    let mut after = sandbox.tree(".");
    assert!(!after.remove(".capvgen.lock").unwrap().contains("openshift/"));
    assert_eq!(after.remove(STATE), before.get(STATE).cloned());
    assert_eq!(after, recording());
    sandbox.run("diff").ok();
    sandbox.run("clean").ok();
    assert_eq!(sandbox.tree("."), before);
}

#[test]
fn changing_a_file_of_the_installers_needs_force_and_does_not_make_it_ours() {
    let sandbox = installed();
    sandbox.write("pool.yaml", "name: worker\nplatform: {vsphere: {cpus: 8}}");
    sandbox.run("generate --machine-pool pool.yaml").exits(4).says(SET);
    sandbox.run("generate --machine-pool pool.yaml --force").ok();
    sandbox.run("clean").ok();
    assert!(sandbox.read(SET).contains("numCPUs: 8"));
}

#[test]
fn compute_machines_are_written_only_as_machine_api_objects() {
    let sandbox = installed();
    sandbox.write(
        "pool.yaml",
        "name: infra\naddresses: [{ranges: [192.168.10.40-192.168.10.49], prefix: 24}]",
    );
    sandbox.run("generate --machine-pool pool.yaml --include all").ok();
    assert_eq!(sandbox.tree("cluster-api/machines").len(), 8);
    assert!(sandbox.path("openshift/99_openshift-cluster-api_infra-machines-2.yaml").exists());
}

#[test]
fn options_that_disagree_with_the_state_are_errors() {
    let sandbox = installed();
    set_version(&sandbox, "v4.19.3");
    for flags in
        ["--infra-id demo-other", "--openshift 4.22", "--include workers", "--api-version v1beta2"]
    {
        assert_eq!(
            sandbox.run(&format!("generate --stdout {flags}")).exits(3).codes(),
            ["installer-conflict"]
        );
    }
    sandbox
        .run("generate --stdout --infra-id demo-x7k2p --openshift 4.19")
        .ok()
        .says("creationTimestamp: null");
    sandbox.write("capvgen.yaml", "infraID: demo-other\n");
    sandbox.run("plan").exits(3).says("capvgen.yaml:1:10");
    sandbox.write("capvgen.yaml", "");
    set_version(&sandbox, "v4.99.0");
    sandbox.run("plan").exits(3).says("4.99");
}

#[test]
fn a_state_in_the_output_folder_rules_too() {
    let sandbox = installed();
    sandbox.write("source/install-config.yaml", config("static-ipv4"));
    sandbox.run("generate source -o .").ok().says("Wrote 8 files");
    assert!(sandbox.path("cluster-api/machines/10_machine_demo-x7k2p-bootstrap.yaml").exists());
}

#[test]
fn before_the_installer_has_drawn_its_id_only_writing_there_is_refused() {
    let sandbox = installed();
    change_state(&sandbox, |state| {
        _ = state.as_object_mut().unwrap().remove("*installconfig.ClusterID")
    });
    sandbox.run("validate").exits(3).says("create manifests");
    sandbox.write("install-config.yaml", config("minimal"));
    sandbox.run("validate").ok();
    sandbox.run("generate -o elsewhere").ok();
    sandbox.run("generate").exits(3).says("create manifests");
}

#[test]
fn a_finding_points_into_the_state_and_a_damaged_state_shows_nothing() {
    let sandbox = installed();
    let whole = sandbox.read(STATE);
    sandbox.edit(STATE, "192.168.10.22/24", "192.168.10.21/24");
    let location = &sandbox.run("validate --format json").exits(3).json()["diagnostics"][0];
    let line = whole.lines().nth(location["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert_eq!(&line[location["column"].as_u64().unwrap() as usize - 1..], "\"192.168.10.22/24\"");
    let damaged = [
        whole[..whole.find("real-password").unwrap() + 13].to_owned(),
        edit(&whole, "\"VCenterContexts\": {}", "\"VCenterContexts\": \"not-a-real-password\""),
        edit(&whole, "demo-x7k2p", "../not-a-real-password"),
        format!("{{\"a\": {}", "[".repeat(100)),
        String::new(),
    ];
    for state in damaged {
        sandbox.write(STATE, state);
        assert_no_secret(&sandbox.run("generate").exits(3).says(STATE).both());
    }
}

#[test]
fn workers_that_were_written_before_the_installer_came_are_removed() {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", config("static-ipv4"));
    sandbox.run("generate --include machines,workers").ok();
    sandbox.copy("fixtures/installer-state/offline.json", STATE);
    sandbox.run("diff").exits(1).says("6 machines removed");
    sandbox.run("generate").ok();
    assert_eq!(sandbox.tree("cluster-api/machines").len(), 8);
}

#[track_caller]
fn assert_refused_even_by_force(sandbox: &Sandbox, arguments: &str, code: &str, naming: &str) {
    let before = sandbox.tree(".");
    let run = sandbox.run(&format!("generate --force --allow {code} {arguments}")).exits(3);
    assert!(run.says(naming).codes().contains(&code));
    assert_eq!(sandbox.tree("."), before);
}

#[test]
fn a_config_may_differ_from_the_states_in_its_pools_alone() {
    let original = config("static-ipv4");
    for (from, to, field) in [
        ("name: east-1\n", "name: east-one\n", "failureDomains[0].name"),
        ("ssd-1", "ssd-2", "topology.datastore"),
        ("192.168.10.5", "192.168.10.7", "apiVIPs"),
        ("192.168.10.0/24", "192.168.0.0/16", "machineNetwork"),
        ("apiVersion", "fips: true\napiVersion", "fips"),
        ("apiVersion", "proxy: {httpProxy: 'http://p'}\napiVersion", "proxy.httpProxy"),
        ("  vsphere:\n", "  vsphere:\n    diskType: thin\n", "diskType"),
        ("  name: master\n", "  name: master\n  hyperthreading: Disabled\n", "controlPlane.hyper"),
        ("- name: worker\n", "- name: worker\n  hyperthreading: Disabled\n", "compute[0].hyper"),
        ("      - dc-east\n", "      - dc-east\n      - dc-west\n", "vcenters"),
        ("networking:\n", "networking:\n  clusterNetworkMTU: 1300\n", "clusterNetworkMTU"),
        (
            "  vsphere:\n",
            "  vsphere:\n    nodeNetworking: {external: {networkSubnetCidr: [192.168.10.0/24]}}\n",
            "nodeNetworking",
        ),
    ] {
        let sandbox = installed();
        sandbox.write("source/install-config.yaml", edit(&original, from, to));
        assert_refused_even_by_force(&sandbox, "source -o .", "installer-conflict", field);
    }
    for (from, to) in [
        ("/dc-east/datastore/ssd-1", "ssd-1"),
        ("not-a-real-password", "changeme"),
        ("apiVersion", "publish: External\nsshKey: ssh-rsa AAAA...\napiVersion"),
        ("  name: master\n", "  name: master\n  platform: {vsphere: {cpus: 8}}\n"),
    ] {
        let sandbox = installed();
        sandbox.write("source/install-config.yaml", edit(&original, from, to));
        sandbox.run("generate source -o . --force --strict").ok();
    }
}

#[test]
fn no_machine_that_the_plan_lacks_is_left_for_the_installer() {
    let sandbox = installed();
    let ranges = "addresses: [{ranges: [192.168.10.24], prefix: 24}], nameservers: [192.168.10.2]";
    sandbox.write("pool.yaml", format!("{{name: worker, replicas: 1, {ranges}}}"));
    let fewer = "--machine-pool pool.yaml";
    assert_refused_even_by_force(&sandbox, fewer, "orphaned-file", "worker-machines-1.yaml");
    sandbox.shell("rm openshift/*worker-machines-1* openshift/*worker-1-claim*").ok();
    sandbox.write("cluster-api/machines/10_machine_demo-x7k2p-mine-0.yaml", "");
    sandbox.run(&format!("generate --force --strict {fewer}")).ok();

    sandbox.write("cluster-api/machines/10_machine_demo-other-master-0.yaml", "");
    assert_refused_even_by_force(&sandbox, fewer, "orphaned-file", "demo-other-master-0");
}

#[test]
fn the_state_of_another_cluster_lends_no_infra_id() {
    let sandbox = installed();
    sandbox
        .write("source/install-config.yaml", edit(&config("minimal"), "name: demo", "name: other"));
    assert_refused_even_by_force(&sandbox, "source -o .", "foreign-state", "demo.example.com");
}

#[test]
fn a_pool_cannot_change_one_of_the_installers_sets_without_the_other() {
    let sandbox = installed();
    sandbox.run("generate --include machines --strict").ok();
    sandbox.write("pool.yaml", "name: master\nplatform: {vsphere: {memoryMB: 32768}}");
    let run = sandbox.run("generate --machine-pool pool.yaml --include machines").exits(3);
    assert_eq!(run.says("`machine-api`").codes(), ["stale-file"]);
}
