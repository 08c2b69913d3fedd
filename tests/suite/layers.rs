//! Projects in layers: `extends`, `configBase`, and pools of one name.

use serde_json::{Value, json};

use crate::common::*;

const DEV: &str = "clusters/ams-dev";
const SITE_CONFIG: &str = "sites/ams/config.yaml";

fn fleet() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", ".");
    sandbox
}

fn append(sandbox: &Sandbox, file: &str, text: &str) {
    sandbox.write(file, sandbox.read(file) + text);
}

/// The fleet, where the site and then `ams-dev` have these pool files.
fn with_pools(of_site: &str, of_cluster: &str) -> Sandbox {
    let sandbox = fleet();
    for (project, pools) in [("sites/ams/site", of_site), ("clusters/ams-dev/capvgen", of_cluster)]
    {
        append(&sandbox, &format!("{project}.yaml"), "machinePools: [pools.yaml]\n");
        sandbox.write(&format!("{}/pools.yaml", project.rsplit_once('/').unwrap().0), pools);
    }
    sandbox
}

fn manifests_of_dev(sandbox: &Sandbox) -> String {
    sandbox.run(&format!("generate {DEV} --stdout")).ok().stdout
}

/// The code, file, line and reach of each finding.
fn findings_in(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("validate {arguments} --format json")).json();
    let brief = |found: &Value| {
        let [code, file] = ["code", "file"].map(|key| found[key].as_str().unwrap());
        format!("{code} {file}:{} {}", found["line"], found["clusters"].as_u64().unwrap_or(1))
    };
    report["diagnostics"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn the_example_has_twelve_valid_clusters_in_few_lines() {
    let sandbox = fleet();
    let lines: usize = sandbox.tree(".").values().map(|text| text.lines().count()).sum();
    assert!(lines <= 250, "{lines} lines");
    assert_eq!(sandbox.run("validate -r --strict").ok().stdout.lines().count(), 12);
    sandbox.run("generate -r").ok();
    sandbox.run("diff -r").ok();
}

#[test]
fn a_finding_is_told_once_at_the_line_that_gave_the_value() {
    let sandbox = fleet();
    sandbox.edit("config.yaml", "cpus: 8", "cpus: many");
    sandbox.edit(SITE_CONFIG, "networks:", "folder: /fra/vm/x\n          networks:");
    sandbox.edit("clusters/fra-dev/install-config.yaml", "10.20.1.5", "10.99.1.5");
    assert_eq!(
        findings_in(&sandbox, "-r"),
        [
            "wrong-type config.yaml:7 12",
            "path-mismatch sites/ams/config.yaml:17 4",
            "outside-machine-network clusters/fra-dev/install-config.yaml:3 1",
        ]
    );
    for command in ["validate", "plan", "generate", "diff"] {
        let run = sandbox.run(&format!("{command} -r")).exits(3).says("(in 12 clusters)");
        assert_eq!(run.codes().len(), 3, "{}", run.stderr);
    }
}

#[test]
fn a_parent_is_fixed_once_though_one_cluster_overrides_the_mistake() {
    let sandbox = fleet();
    let original = sandbox.tree(".");
    sandbox.edit("config.yaml", "name: master", "name: Master");
    sandbox.edit("production/pools.yaml", "replicas", "replics");
    append(&sandbox, "clusters/ams-dev/install-config.yaml", "controlPlane: {name: master}\n");
    let run = sandbox.run("validate -r --fix").ok().says("Fixed 1 mistake in config.yaml.");
    assert_eq!(run.stderr.lines().count(), 2, "{}", run.stderr);
    for file in ["config.yaml", "production/pools.yaml"] {
        assert_eq!(sandbox.read(file), original[file]);
    }
}

#[test]
fn a_broken_chain_is_shown() {
    let chain = "clusters/ams-dev/capvgen.yaml -> sites/ams/site.yaml -> company.yaml";
    for (line, code, rest) in [
        ("extends: sites/ams/site.yaml", "extends-cycle", " -> sites/ams/site.yaml"),
        ("extends: gone.yaml", "unreadable-file", " -> gone.yaml"),
        ("infraID: shared-x7k2p", "key-in-parent", "\n"),
        ("installConfig: config.yaml", "key-in-parent", "\n"),
        ("output: out", "key-in-parent", "\n"),
    ] {
        let sandbox = fleet();
        append(&sandbox, "company.yaml", line);
        let run = sandbox.run(&format!("generate {DEV}")).exits(3);
        assert_eq!(run.says(&format!("{chain}{rest}")).says("company.yaml:4:").codes(), [code]);
    }
}

#[test]
fn sixteen_levels_are_the_limit() {
    let sandbox = Sandbox::with_case("single-zone-dhcp");
    sandbox.write("capvgen.yaml", "extends: 1.yaml");
    for level in 1..16 {
        sandbox.write(&format!("{level}.yaml"), format!("extends: {}.yaml", level + 1));
    }
    sandbox.write("16.yaml", "openshift: 4.20");
    sandbox.run("validate").ok().says("4.20");
    sandbox.write("16.yaml", "extends: 17.yaml");
    sandbox.write("17.yaml", "");
    let run = sandbox.run("validate").exits(3).says("15.yaml -> 16.yaml -> 17.yaml");
    assert_eq!(run.codes(), ["limit-exceeded"]);
}

#[test]
fn a_parent_with_the_names_of_a_clusters_files_is_no_cluster() {
    let sandbox = fleet();
    sandbox
        .shell(
            "mv config.yaml install-config.yaml; mv sites/ams/site.yaml sites/ams/capvgen.yaml
             mv sites/fra/site.yaml sites/fra/capvgen.yaml
             mv sites/fra/config.yaml sites/fra/install-config.yaml",
        )
        .ok();
    sandbox.edit("company.yaml", "config.yaml", "install-config.yaml");
    sandbox.edit("sites/fra/capvgen.yaml", "config.yaml", "install-config.yaml");
    for site in ["ams", "fra"] {
        for tier in ["dev", "test", "stage", "prod"] {
            let project = format!("clusters/{site}-{tier}/capvgen.yaml");
            sandbox.edit(&project, "site.yaml", "capvgen.yaml");
        }
    }
    assert_eq!(sandbox.run("validate -r --strict").ok().stdout.lines().count(), 12);
    // The pre-commit hooks name every such file.
    let hook = "capvgen validate $(find . -name capvgen.yaml -o -name install-config.yaml)";
    assert_eq!(sandbox.shell(hook).ok().stdout.lines().count(), 12);
}

#[test]
fn a_cluster_that_another_extends_is_still_a_cluster() {
    let sandbox = fleet();
    sandbox.write(
        "clusters/ams-dev/capvgen.yaml",
        "extends: ../../sites/ams/site.yaml\ninclude: machines",
    );
    sandbox.edit("clusters/ams-test/capvgen.yaml", "../../sites/ams/site", "../ams-dev/capvgen");
    assert_eq!(sandbox.run("validate -r").ok().stdout.lines().count(), 12);
}

#[cfg(unix)]
#[test]
fn a_path_leads_up_from_where_a_linked_folder_really_is() {
    let sandbox = fleet();
    sandbox.shell("ln -s clusters/ams-dev linked").ok();
    sandbox.edit("config.yaml", "cpus: 8", "cpus: many");
    assert_eq!(findings_in(&sandbox, "linked clusters/fra-dev"), ["wrong-type config.yaml:7 2"]);
}

#[test]
fn the_exported_config_is_the_merged_one() {
    let sandbox = fleet();
    sandbox.write(
        "clusters/ams-dev/install-config.yaml",
        "metadata: {name: ams-dev}
baseDomain:
compute: [{name: worker, platform: {vsphere: {cpus: 16}}}]
platform:
  vsphere:
    FailureDomains:
      - {name: ams-c, topology: {networks: [dev]}}
      - {name: ams-a, zone: other}
",
    );
    let config = yaml(&sandbox.run(&format!("export install-config {DEV}")).ok().stdout);
    assert_eq!(config["baseDomain"], "example.com");
    let worker = json!({"name": "worker", "replicas": 3, "platform": {"vsphere": {"cpus": 16}}});
    assert_eq!(config["compute"], json!([worker]));
    let domains = config["platform"]["vsphere"]["FailureDomains"].as_array().unwrap();
    let brief = |domain: &Value| json!([domain["zone"], domain["topology"]["networks"]]);
    assert_eq!(
        Value::from_iter(domains.iter().map(brief)),
        json!([["other", ["ocp-nodes"]], ["ams-b", ["ocp-nodes"]], ["ams-c", ["dev"]]])
    );
}

#[test]
fn a_mistake_is_not_merged_away() {
    let own = "clusters/ams-dev/install-config.yaml";
    for (file, text, finding) in [
        ("config.yaml", "metadata: {name: a}\nmetadata: {name: b}", "duplicate-key config.yaml:12"),
        (own, "baseDomain: a.com\nbaseDomain: b.com", "duplicate-key {own}:5"),
        (own, "baseDomain: !other.com", "missing-field {own}:4"),
        (own, "baseDomian:", "unknown-key {own}:4"),
        (SITE_CONFIG, "  - [", "indentation sites/ams/config.yaml:20"),
    ] {
        let sandbox = fleet();
        append(&sandbox, file, text);
        let expected = format!("{} 1", finding.replace("{own}", own));
        assert_eq!(findings_in(&sandbox, DEV).first(), Some(&expected));
    }
    let twice = with_pools("name: infra", "name: infra\n---\nname: infra");
    assert_eq!(findings_in(&twice, DEV), ["duplicate-name clusters/ams-dev/pools.yaml:3 1"]);
}

#[test]
fn a_password_that_yaml_cuts_short_does_not_give_way_to_the_parents() {
    let sandbox = Sandbox::with_case("single-zone-dhcp");
    let config = sandbox.read("install-config.yaml");
    sandbox.write("base.yaml", &config);
    sandbox.write("capvgen.yaml", "configBase: base.yaml");
    for (password, is_cut) in [
        ("!secret", true),
        ("!!secret", true),
        ("&secret", true),
        ("#secret", true),
        ("# inherited", false),
        ("null", false),
    ] {
        sandbox.write("install-config.yaml", edit(&config, "not-a-real-password", password));
        let run = sandbox.run("validate");
        assert_eq!(run.stderr.contains("value-cut-short"), is_cut, "{password}: {}", run.stderr);
    }
}

#[test]
fn of_keys_that_rule_each_other_out_the_nearer_wins() {
    let ranges = "addresses: [{ranges: [10.10.9.1-10.10.9.9], prefix: 16, gateway: 10.10.0.1}]";
    let ways = [
        "autoscaling: {minReplicas: 3, maxReplicas: 6}".to_owned(),
        "machineSets: [{name: one, zone: ams-a, replicas: 2}]".to_owned(),
        format!(
            "replicas: 1\nplatform: {{vsphere: {{zones: [ams-a, ams-b, ams-c]}}}}\n{ranges}\nnameservers: [10.10.0.2]"
        ),
    ];
    let claims = "replicas: 1\naddressesFromPools: [{group: a.example.com, resource: IPPool, name: a}]\nnameservers: [10.10.0.3]";
    let hosts = "replicas: 1\nhosts: [{networkDevice: {ipAddrs: [10.10.9.7/16], gateway: 10.10.0.1, nameservers: [10.10.0.2]}}]";
    let mut pairs =
        vec![(claims, &*ways[2]), (&ways[2], claims), (&ways[2], hosts), (hosts, &ways[2])];
    for far in &ways {
        pairs.extend(ways.iter().map(|near| (far.as_str(), near.as_str())));
    }
    for (far, near) in pairs {
        let [far, near] = [far, near].map(|keys| format!("name: infra\n{keys}"));
        let alone = manifests_of_dev(&with_pools("name: infra", &near));
        assert_eq!(manifests_of_dev(&with_pools(&far, &near)), alone, "{far}\nunder\n{near}");
    }
}

#[test]
fn patches_apply_in_order_with_their_nulls() {
    let sandbox = with_pools(
        "name: worker
patch:
  metadata: {annotations: {kept: a, removed: b, changed: c}}
  spec: {template: {spec: {providerSpec: {value: {metadata: null}}}}}",
        "name: worker
patch:
  metadata: {annotations: {removed: null, changed: d}}
  spec: {template: {spec: {providerSpec: {value: {metadata: {name: new}}}}}}",
    );
    let files = split(&manifests_of_dev(&sandbox));
    let set = files.values().map(|text| yaml(text)).find(|object| object["kind"] == "MachineSet");
    let set = set.unwrap();
    let annotations =
        ["kept", "removed", "changed"].map(|key| &set["metadata"]["annotations"][key]);
    assert_eq!(json!(annotations), json!(["a", null, "d"]));
    let provider = &set["spec"]["template"]["spec"]["providerSpec"]["value"];
    assert_eq!(provider["metadata"], json!({"name": "new"}));
}

#[test]
fn a_hive_pool_merges_with_a_plain_one() {
    let hive = "apiVersion: hive.openshift.io/v1
kind: MachinePool
spec:
  name: infra
  clusterDeploymentRef: {name: ams-dev}
  replicas: 2
  labels: {a: b}
  platform: {vsphere: {cpus: 8, resourcePool: /ams/host/rack-a/Resources/infra, zones: [ams-a]}}";
    let plain = "name: infra\nlabels: {c: d}\nplatform: {vsphere: {memoryMB: 32768}}";
    let whole = "name: infra
replicas: 2
labels: {a: b, c: d}
topology: {resourcePool: /ams/host/rack-a/Resources/infra}
platform: {vsphere: {cpus: 8, memoryMB: 32768, zones: [ams-a]}}";
    let expected = manifests_of_dev(&with_pools("name: infra", whole));
    assert_eq!(manifests_of_dev(&with_pools(hive, plain)), expected);
    assert_eq!(manifests_of_dev(&with_pools(plain, hive)), expected);
}

#[test]
fn a_flat_config_is_compared_without_the_bases_and_a_partial_one_with_them() {
    let sandbox = fleet();
    sandbox
        .write("old/flat.yaml", sandbox.run(&format!("export install-config {DEV}")).ok().stdout);
    sandbox.write("old/part.yaml", sandbox.read("clusters/ams-dev/install-config.yaml"));
    sandbox.run(&format!("diff {DEV} --against old/flat.yaml")).ok();
    append(&sandbox, "config.yaml", "fips: true\n");
    sandbox.run(&format!("diff {DEV} --against old/flat.yaml")).exits(1).says("fips");
    sandbox.run(&format!("diff {DEV} --against old/part.yaml")).ok().says("`configBase`");
}

#[test]
fn two_findings_at_one_place_of_one_cluster_are_both_told() {
    use base64::Engine;
    let config = config("static-ipv4").replace("gateway: 192.168.10.1\n", "gateway: x\n");
    let encoded = base64::engine::general_purpose::STANDARD.encode(config);
    let sandbox = Sandbox::new();
    sandbox.write(
        "install-config.yaml",
        format!("{{apiVersion: v1, kind: Secret, data: {{install-config.yaml: {encoded}}}}}"),
    );
    sandbox.write("parent.yaml", "{}");
    sandbox.write("capvgen.yaml", "extends: parent.yaml");
    let run = sandbox.run("validate").exits(3);
    assert!(run.codes().len() == 6 && !run.both().contains("clusters)"), "{}", run.both());
}
