//! `patch`, and the other keys of a pool that say what its Machine API objects hold.

use capvgen::{Request, Set, Severity};
use serde_json::{Value, json};

use crate::common::*;

const STATIC: &str = "replicas: 2, nameservers: [192.168.10.2], \
    addresses: [{ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}]";
const CONTROL_PLANE_TEMPLATE: &str = "machines_v1beta1_machine_openshift_io";

fn gitops(pools: &str) -> Request {
    request(config("three-zones")).machine_pool("pools.yaml", pools).include([Set::Gitops])
}

fn object(request: &Request, kind: &str, name: &str) -> Value {
    let is_wanted = |object: &Value| object["kind"] == kind && object["metadata"]["name"] == name;
    objects(request).into_iter().find(is_wanted).unwrap()
}

fn first_set(keys: &str) -> Value {
    object(&gitops(&format!("{{name: db, {keys}}}")), "MachineSet", "demo-x7k2p-db-0")
}

fn provider(set: &Value) -> &Value {
    &set["spec"]["template"]["spec"]["providerSpec"]["value"]
}

/// The key `patch`, for a MachineSet's providerSpec.
fn of_provider(value: &str) -> String {
    format!("patch: {{spec: {{template: {{spec: {{providerSpec: {{value: {value}}}}}}}}}}}")
}

/// The code and the help of each error.
fn errors(pools: &str) -> Vec<(&'static str, String)> {
    let found = gitops(pools).validate().into_iter();
    let errors = found.filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| (finding.code, finding.help)).collect()
}

/// A project `old` with the first pools, and `new` with the second.
fn two_projects(pools: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, pools) in ["old", "new"].into_iter().zip(pools) {
        sandbox.write(&format!("{folder}/install-config.yaml"), config("three-zones"));
        sandbox.write(&format!("{folder}/pools.yaml"), pools);
        let project = "{infraID: demo-x7k2p, include: gitops, machinePools: pools.yaml}";
        sandbox.write(&format!("{folder}/capvgen.yaml"), project);
    }
    sandbox
}

#[test]
fn a_patch_merges_mappings_removes_nulls_and_replaces_lists() {
    let set = first_set(
        "patch: {metadata: {labels: {machine.openshift.io/cluster-api-cluster: null, tier: 010}, annotations: {empty: ''}},
           spec: {minReadySeconds: 30, template: {spec: {taints: [{key: a, effect: NoSchedule, timeAdded: null}],
             providerSpec: {value: {snapshot: null, future: {flag: true, gone: null}}}}}}}",
    );
    assert_eq!(set["metadata"]["labels"], json!({"tier": "010"}));
    assert_eq!(set["metadata"]["annotations"]["empty"], "");
    assert_eq!(set["spec"]["minReadySeconds"], 30);
    assert_eq!(
        set["spec"]["template"]["spec"]["taints"],
        json!([{"key": "a", "effect": "NoSchedule", "timeAdded": null}])
    );
    assert_eq!(provider(&set).get("snapshot"), None);
    assert_eq!(provider(&set)["future"], json!({"flag": true}));
    assert_eq!(provider(&set)["numCPUs"], 4);
}

#[test]
fn devices_merge_by_position() {
    let networks = "topology: {networks: [first, second]}";
    let devices = |patch: &str| {
        let patch = of_provider(&format!("{{network: {{devices: {patch}}}}}"));
        provider(&first_set(&format!("{networks}, {patch}")))["network"]["devices"].clone()
    };
    assert_eq!(
        devices("[{mtu: 9000}]"),
        json!([{"networkName": "first", "mtu": 9000}, {"networkName": "second"}])
    );
    assert_eq!(
        devices("[{}, {}, {networkName: 300}]"),
        json!([{"networkName": "first"}, {"networkName": "second"}, {"networkName": "300"}])
    );
}

#[test]
fn the_patch_of_an_entry_is_applied_after_that_of_its_pool() {
    let (shared, own) = (
        "patch: {metadata: {labels: {a: pool, b: pool}}}",
        "patch: {metadata: {labels: {a: own, b: null}}}",
    );
    let sets = format!(
        "machineSets: [{{name: one, zone: east-1, replicas: 1, {own}}}, {{name: two, zone: east-2, replicas: 1}}]"
    );
    let hosts = format!("{STATIC}, hosts: [{{name: one, {own}}}, {{name: two}}]");
    for (kind, keys) in [("MachineSet", sets), ("Machine", hosts)] {
        for set in [Set::Gitops, Set::MachineApi] {
            let request = gitops(&format!("{{name: db, {shared}, {keys}}}")).include([set]);
            let labels = |name: &str| {
                let labels = &object(&request, kind, name)["metadata"]["labels"];
                [labels["a"].clone(), labels["b"].clone()]
            };
            assert_eq!(labels("one"), [json!("own"), Value::Null], "{kind}");
            assert_eq!(labels("two"), ["pool", "pool"], "{kind}");
        }
    }
}

#[test]
fn the_control_plane_machines_match_their_patched_set() {
    let machine = "{metadata: {labels: {team: core}}, spec: {providerSpec: {value: {future: 1, workspace: null}}}}";
    let pool = format!(
        "{{name: master, patch: {{spec: {{template: {{{CONTROL_PLANE_TEMPLATE}: {machine}}}}}}}}}"
    );
    let request = gitops(&pool).include([Set::MachineApi]);
    let set = object(&request, "ControlPlaneMachineSet", "cluster");
    let template = &set["spec"]["template"][CONTROL_PLANE_TEMPLATE];
    assert_eq!(template["metadata"]["labels"]["team"], "core");
    assert_eq!(template["spec"]["providerSpec"]["value"]["future"], 1);
    let master = object(&request, "Machine", "demo-x7k2p-master-1");
    let provider = &master["spec"]["providerSpec"]["value"];
    assert_eq!(provider["future"], 1);
    assert_eq!(provider["workspace"]["datastore"], "/dc-east/datastore/ssd-2");
}

#[test]
fn only_a_null_for_the_sync_options_lets_argo_cd_prune() {
    let key = "argocd.argoproj.io/sync-options";
    let cases = [
        ("null".to_owned(), json!("Prune=false,Delete=false")),
        (
            format!("{{{key}: ServerSideApply=true}}"),
            json!("ServerSideApply=true,Prune=false,Delete=false"),
        ),
        (format!("{{{key}: Prune=confirm}}"), json!("Prune=confirm,Delete=false")),
        (format!("{{{key}: null}}"), Value::Null),
    ];
    for (annotations, expected) in cases {
        let set = first_set(&format!("patch: {{metadata: {{annotations: {annotations}}}}}"));
        assert_eq!(set["metadata"]["annotations"][key], expected, "{annotations}");
    }
}

#[test]
fn a_patch_that_overrides_a_key_is_an_error_that_names_the_key() {
    let with = |keys: &str, value: &str| format!("{keys}, {}", of_provider(value));
    let of_template =
        |keys: &str, value: &str| format!("{keys}, patch: {{spec: {{template: {value}}}}}");
    let of_machine =
        |value: &str| format!("{STATIC}, patch: {{spec: {{providerSpec: {{value: {value}}}}}}}");
    let claims = "addressesFromPools: [{group: g, resource: r, name: n}]";
    let cases = [
        ("patch: {metadata: {name: other}}".to_owned(), "`machineSets`"),
        ("patch: {spec: {replicas: 3}}".to_owned(), "`replicas`"),
        ("patch: {spec: {replicas: 0}}".to_owned(), "`replicas`"),
        (
            "deletePolicy: Newest, patch: {spec: {deletePolicy: Oldest}}".to_owned(),
            "`deletePolicy`",
        ),
        (of_provider("{numCPUs: 4}"), "vsphere.cpus`"),
        (of_provider("{memorymib: 65536}"), "vsphere.memoryMB`"),
        (of_provider("{dataDisks: [{name: a, sizeGiB: 1}]}"), "vsphere.dataDisks`"),
        (
            with("platform: {vsphere: {osDisk: {diskSizeGB: 200}}}", "{diskGiB: null}"),
            "diskSizeGB`",
        ),
        (of_provider("{workspace: {datastore: other}}"), "`topology.datastore`"),
        (
            of_provider("{workspace: {resourcePool: /dc-east/host/other/Resources}}"),
            "`topology.resourcePool`",
        ),
        (of_provider("{workspace: {server: other.example.com}}"), "zones`"),
        (with("topology: {folder: ours}", "{workspace: {folder: null}}"), "`topology.folder`"),
        (with("topology: {template: ours}", "{template: theirs}"), "`topology.template`"),
        (of_provider("{network: {devices: [{networkName: other}]}}"), "`topology.networks`"),
        (of_provider("{network: {devices: [null]}}"), "`topology.networks`"),
        (with(claims, "{network: {devices: [{addressesFromPools: []}]}}"), "`addressesFromPools`"),
        (with("userDataSecret: ours", "{userDataSecret: {name: theirs}}"), "`userDataSecret`"),
        (of_template("labels: {a: ''}", "{spec: {metadata: {labels: {a: null}}}}"), "`labels`"),
        (of_template("machineLabels: {a: b}", "{metadata: {labels: {a: c}}}"), "`machineLabels`"),
        (of_template("taints: [{key: a, effect: NoSchedule}]", "{spec: {taints: []}}"), "`taints`"),
        (of_machine("{network: {devices: [{ipAddrs: [192.168.10.99/24]}]}}"), "`addresses`"),
        (of_machine("{network: {devices: [{gateway: 192.168.10.9}]}}"), "`addresses`"),
        (of_machine("{network: {devices: [{nameservers: [192.168.10.3]}]}}"), "`nameservers`"),
        (format!("{STATIC}, patch: {{metadata: {{name: other}}}}"), "`namePrefix`"),
    ];
    for (keys, key) in cases {
        let found = errors(&format!("{{name: db, {keys}}}"));
        assert!(
            matches!(&found[..], [("patch-overrides-key", help)] if help.contains(key)),
            "{keys}: {found:?}"
        );
    }
    let found = errors("{name: master, patch: {spec: {state: Inactive}}}");
    assert!(
        matches!(&found[..], [(_, help)] if help.contains("`controlPlaneMachineSet`")),
        "{found:?}"
    );
}

#[test]
fn a_patch_may_respell_a_place_and_remove_a_default() {
    let one_zone = "platform: {vsphere: {zones: [east-1]}}";
    let patch = of_provider(
        "{numCoresPerSocket: null, numCPUs: null, numcpus: 4, workspace: {datastore: ssd-1, folder: null, resourcePool: /dc-east/host/prod//Resources}}",
    );
    let sandbox = two_projects([&format!("{{name: db, {one_zone}, {patch}}}"), "{name: db}"]);
    for _ in 0..2 {
        sandbox.run("generate old").ok();
    }
    let set = yaml(&sandbox.read("old/gitops/machineset-demo-x7k2p-db-0.yaml"));
    assert_eq!(provider(&set)["workspace"]["datastore"], "ssd-1");
    assert_eq!(provider(&set)["workspace"]["resourcePool"], "/dc-east/host/prod//Resources");
    assert_eq!(provider(&set)["workspace"].get("folder"), None);
    assert_eq!(provider(&set).get("numCoresPerSocket"), None);
}

#[test]
fn a_verbatim_topology_keeps_a_bare_name_bare() {
    let workspace =
        |keys: &str| provider(&first_set(&format!("topology: {{{keys}}}")))["workspace"].clone();
    assert_eq!(workspace("datastore: nvme")["datastore"], "/dc-east/datastore/nvme");
    let verbatim = workspace("datastore: nvme, resourcePool: gold, verbatim: true");
    assert_eq!([&verbatim["datastore"], &verbatim["resourcePool"]], ["nvme", "gold"]);
}

#[test]
fn a_patch_that_does_not_fit_its_object_is_an_error() {
    let set_label = "machine.openshift.io/cluster-api-machineset";
    let cases = [
        ("patch: {labels: {a: b}}".to_owned(), "invalid-patch"),
        ("patch: {spec: {providerSpec: {value: {a: b}}}}".to_owned(), "invalid-patch"),
        (
            "patch: {spec: {template: {spec: {providerSpec: {snapshot: a}}}}}".to_owned(),
            "invalid-patch",
        ),
        (format!("{STATIC}, {}", of_provider("{a: b}")), "invalid-patch"),
        ("patch: {metadata: {labels: [a]}}".to_owned(), "invalid-patch"),
        ("patch: {metadata: {annotations: {a: {b: c}}}}".to_owned(), "invalid-patch"),
        (
            format!("patch: {{spec: {{selector: {{matchLabels: {{{set_label}: other}}}}}}}}"),
            "invalid-patch",
        ),
        ("patch: {spec: {selector: null}}".to_owned(), "invalid-patch"),
        ("patch: [{op: add, path: /a, value: b}]".to_owned(), "wrong-type"),
        ("patch: {metadata: {}, metadata: {}}".to_owned(), "duplicate-key"),
        ("patch: {metadata: {labels: {a: '${TEAM}'}}}".to_owned(), "placeholder"),
        (of_provider("{network: {devices: [{}, {ipAddrs: [10.9.9.9/24]}]}}"), "patched-address"),
    ];
    for (keys, code) in cases {
        let found = errors(&format!("{{name: db, {keys}}}"));
        assert!(matches!(&found[..], [(only, _)] if *only == code), "{keys}: {found:?}");
    }
}

#[test]
fn a_login_in_a_patch_is_refused_and_not_shown() {
    let pool = "{name: db, patch: {metadata: {annotations: {source: 'https://me:hunter2@git.example.com'}}}}";
    let error = gitops(pool).generate().unwrap_err().to_string();
    assert!(error.contains("stray-secret") && !error.contains("hunter2"), "{error}");
}

#[test]
fn machine_sets_claim_addresses_on_the_adapter_of_their_network() {
    let keys = |network: &str| {
        format!(
            "deletePolicy: Oldest, autoscaling: {{minReplicas: 3, maxReplicas: 6}}, topology: {{networks: [nodes, nfs]}},
             nameservers: [192.168.10.2], addressesFromPools: [{{{network} group: g, resource: IPPool, name: p}}]"
        )
    };
    let claiming = |network: &str| {
        let pools = json!([{"group": "g", "resource": "IPPool", "name": "p"}]);
        json!({"networkName": network, "addressesFromPools": pools, "nameservers": ["192.168.10.2"]})
    };
    let set = first_set(&keys(""));
    assert_eq!(set["spec"]["deletePolicy"], "Oldest");
    assert_eq!(
        provider(&set)["network"]["devices"],
        json!([claiming("nodes"), {"networkName": "nfs"}])
    );
    let set = first_set(&keys("network: nfs,"));
    assert_eq!(
        provider(&set)["network"]["devices"],
        json!([{"networkName": "nodes"}, claiming("nfs")])
    );
    let found = errors(&format!("{{name: db, {}}}", keys("network: nsf,")));
    assert!(matches!(&found[..], [("invalid-value", help)] if help.contains("`nfs`")), "{found:?}");
}

#[test]
fn a_review_tells_each_result_of_a_patch_once_with_its_effect() {
    let of_masters = |machine: &str| {
        format!(
            "{{name: master, patch: {{spec: {{template: {{{CONTROL_PLANE_TEMPLATE}: {machine}}}}}}}}}"
        )
    };
    let in_sets = |keys: &str| ["{name: db}".to_owned(), format!("{{name: db, {keys}}}")];
    let in_machines = |patch: &str| {
        [format!("{{name: db, {STATIC}}}"), format!("{{name: db, {STATIC}, patch: {patch}}}")]
    };
    let cases = [
        (
            in_sets("patch: {metadata: {annotations: {argocd.argoproj.io/sync-wave: 7}}}"),
            "7",
            "in-place",
        ),
        (in_sets("deletePolicy: Newest"), "Newest", "in-place"),
        (
            in_sets("addressesFromPools: [{group: g, resource: r, name: nfs}]"),
            "nfs",
            "new-machines-only",
        ),
        (in_sets(&of_provider("{cloneMode: linkedClone}")), "linkedClone", "new-machines-only"),
        (
            in_sets(
                "patch: {spec: {selector: {matchLabels: {machine.openshift.io/cluster-api-cluster: null}}}}",
            ),
            "selector",
            "refused",
        ),
        (in_machines("{metadata: {labels: {rack: r4}}}"), "r4", "in-place"),
        (in_machines("{spec: {providerSpec: {value: {future: 1}}}}"), "future", "new-vm"),
        (
            [
                "{name: master}".to_owned(),
                of_masters("{spec: {providerSpec: {value: {snapshot: gold}}}}"),
            ],
            "gold",
            "rolls-control-plane",
        ),
    ];
    for ([old, new], shown, effect) in cases {
        let sandbox = two_projects([&old, &new]);
        let report = sandbox.run("diff new --against old").exits(1).stdout;
        // Each set has a selector of its own.
        let lines = report.lines().filter(|line| line.starts_with('~'));
        let lines =
            Vec::from_iter(lines.filter(|line| !line.contains("db-1") && !line.contains("db-2")));
        assert!(matches!(lines[..], [line] if line.contains(shown)), "{new}:\n{report}");
        for flags in ["", "--include cluster"] {
            let json = sandbox.run(&format!("diff new --against old --format json {flags}")).json();
            let changes = json["changes"].as_array().unwrap();
            let is_patch = new.contains("patch");
            assert!(
                changes.iter().any(|change| change["effect"] == effect)
                    || !is_patch && !flags.is_empty(),
                "{new} {flags}:\n{json:#}"
            );
        }
    }
}
