//! Machine-pool files, and what else no recording covers.

use capvgen::{Request, Set};
use serde_json::Value;

use crate::common::*;

const HIVE: &str = "apiVersion: hive.openshift.io/v1
kind: MachinePool
metadata: {name: demo-infra, namespace: demo}
spec:
  clusterDeploymentRef: {name: demo}
  name: infra
  replicas: 1
  platform:
    vsphere: {cpus: 8, coresPerSocket: 2, memoryMB: 32768, osDisk: {diskSizeGB: 200}}
  labels: {node-role.kubernetes.io/infra: '', rack10: 'yes', rack9: a}
  taints:
  - {key: node-role.kubernetes.io/infra, effect: NoSchedule}
";

fn with_pool(case: &str, pool: &str) -> Request {
    let request = request(config(case)).machine_pool("pool.yaml", pool);
    without_node_settings(request).allow("no-nameservers".parse().unwrap())
}

fn only(request: &Request, part: &str) -> String {
    let files = split(&stream(request)).into_iter().filter(|(path, _)| path.contains(part));
    files.map(|(path, text)| format!("# {path}\n{text}")).collect()
}

/// Each VSphereMachine's name, less the infra ID, with its first address.
fn addresses(request: &Request) -> Vec<String> {
    let line = |it: &Value| {
        let kargs =
            it["spec"]["customVMXKeys"]["guestinfo.afterburn.initrd.network-kargs"].as_str();
        let address = kargs.map_or("dhcp", |it| it[3..].split("::1").next().unwrap());
        format!("{} {address}", &it["metadata"]["name"].as_str().unwrap()[11..])
    };
    objects(request).iter().filter(|it| it["kind"] == "VSphereMachine").map(line).collect()
}

fn ranged(name: &str, replicas: usize, ranges: &str) -> String {
    format!(
        "name: {name}\nreplicas: {replicas}\naddresses:\n- {{ranges: [{ranges}], prefix: 24, gateway: 192.168.10.1}}\n"
    )
}

#[test]
fn a_hive_pool_gets_machines_and_machine_sets_with_its_labels_and_taints() {
    insta::assert_snapshot!(only(&with_pool("minimal", HIVE).include(ALL), "infra-"));
}

#[test]
fn a_pool_with_hosts_is_static_and_pinned() {
    let pool = "name: edge\nhosts:\n- failureDomain: west-1\n  networkDevice:\n    ipAddrs: [192.168.10.40/24]\n    nameservers: [192.168.10.2]\n";
    let request = with_pool("three-zones", pool).include([Set::Machines, Set::MachineApi]);
    insta::assert_snapshot!(
        only(&request, "edge-0")
            + &only(&request, "edge-machines-")
            + &only(&request, "edge-machineset-0")
    );
}

#[test]
fn a_dual_stack_bootstrap_gets_kargs_like_any_other_machine() {
    let text = edit(
        &config("static-dual-stack-masters"),
        "- 192.168.10.20/24",
        "- 192.168.10.20/24\n        - FD00:10::20/64",
    );
    insta::assert_snapshot!(only(&request(text), "inframachine_demo-x7k2p-bootstrap"));
}

#[test]
fn the_default_infra_id_is_the_installers_prefix_and_a_digest() {
    let id = |case| Request::new("", config(case)).generate().unwrap().infra_id.to_string();
    let ids = ["minimal", "long-cluster-name", "base-domain-trailing-dot"].map(id);
    for (case, id) in ["minimal", "long-cluster-name", "base-domain-trailing-dot"].iter().zip(&ids)
    {
        let recorded = cases().into_iter().find(|it| it.name == *case).unwrap().infra_id;
        assert_eq!(id[..id.len() - 5], recorded[..recorded.len() - 5]);
    }
    insta::assert_snapshot!(ids.join("\n"));
}

#[test]
fn a_pool_named_master_or_worker_overrides_only_what_it_sets() {
    let pools =
        "name: master\nplatform: {vsphere: {memoryMB: 65536}}\n---\nname: worker\nreplicas: 1\n";
    for case in ["sizing", "default-machine-platform-zones", "static-zones-pinned"] {
        let before = only(&request(config(case)), "inframachine_demo-x7k2p-master-2");
        let request = with_pool(case, pools);
        assert_eq!(
            only(&request, "inframachine_demo-x7k2p-master-2"),
            before.replace("16384", "65536")
        );
        assert_eq!(addresses(&request).len(), 5, "a pool given by file is in the set `machines`");
    }
}

#[test]
fn machines_take_the_ranges_in_order_with_bootstrap_first() {
    let pools = format!(
        "{}---\n{}",
        ranged("master", 3, "192.168.10.50-192.168.10.51, 192.168.10.30-192.168.10.39"),
        ranged("worker", 1, "192.168.10.60")
    );
    let expected = [
        "bootstrap 192.168.10.50",
        "master-0 192.168.10.51",
        "master-1 192.168.10.30",
        "master-2 192.168.10.31",
        "worker-0 192.168.10.60",
    ];
    assert_eq!(addresses(&with_pool("minimal", &pools).strict(true)), expected);
}

#[test]
fn ranges_give_the_same_files_as_the_same_hosts_did_the_installer() {
    let nameservers = "nameservers: [192.168.10.2]\n";
    let pools = format!(
        "{}{nameservers}---\n{}{nameservers}",
        ranged("master", 3, "192.168.10.20-192.168.10.23"),
        ranged("worker", 2, "192.168.10.24-192.168.10.99")
    );
    let recorded = split(&read(repository("fixtures/reference/static-ipv4/4.21-4.22.yaml")));
    // The second case already lists those hosts, as an exported config does: the pools replace them.
    for case in ["single-zone-dhcp", "static-ipv4"] {
        let mut ours = split(&stream(&with_pool(case, &pools).include(RECORDED).strict(true)));
        ours.retain(|path, _| !(path.contains("/10_") && path.contains("worker")));
        assert_eq!(ours, recorded, "{case}");
    }
}

#[test]
fn a_huge_ipv6_range_costs_nothing_and_each_family_has_its_gateway() {
    let second = "- {ranges: ['fd00:10::100-fd00:10::ffff:ffff:ffff:ffff'], prefix: 64, gateway: 'fd00:10::1'}\n";
    let pool = ranged("infra", 2, "192.168.10.40-192.168.10.49") + second;
    let machine = only(
        &with_pool("static-dual-stack-masters", &pool).strict(true),
        "inframachine_demo-x7k2p-infra-1",
    );
    assert_eq!(
        yaml(&machine)["spec"]["customVMXKeys"]["guestinfo.afterburn.initrd.network-kargs"],
        "ip=192.168.10.41::192.168.10.1:255.255.255.0:::none ip=[fd00:10::101]::[fd00:10::1]:64:::none"
    );
}

#[test]
fn hosts_of_master_may_lead_with_bootstrap() {
    let hosts = |count: u8| {
        (0..count).fold("name: master\nhosts:\n".to_owned(), |text, n| {
            format!("{text}- networkDevice: {{ipAddrs: [192.168.10.7{n}/24]}}\n")
        })
    };
    let first_two = |case, count| {
        Vec::from_iter(
            addresses(&with_pool(case, &hosts(count)))
                .iter()
                .take(2)
                .map(|it| it.split("::").next().unwrap().to_owned()),
        )
    };
    assert_eq!(first_two("upi-no-vips", 4), ["bootstrap 192.168.10.70", "master-0 192.168.10.71"]);
    assert_eq!(
        first_two("static-compact", 3),
        ["bootstrap 192.168.10.20", "master-0 192.168.10.70"]
    );
    assert_eq!(findings(&with_pool("upi-no-vips", &hosts(3))), ["mixed-addressing name"]);
    assert_eq!(findings(&with_pool("upi-no-vips", &hosts(5))), ["host-count hosts"]);
}

#[test]
fn an_address_has_one_owner_and_both_places_are_named() {
    let cases = [
        ("192.168.10.4-192.168.10.5", "range-overlap", "platform.vsphere.apiVIPs[0]"),
        ("192.168.10.1", "range-overlap", "platform.vsphere.hosts[0].networkDevice.gateway"),
        (
            "192.168.10.2-192.168.10.3",
            "range-overlap",
            "platform.vsphere.hosts[0].networkDevice.nameservers[0]",
        ),
        (
            "192.168.10.25-192.168.10.29",
            "range-overlap",
            "platform.vsphere.hosts[5].networkDevice.ipAddrs[0]",
        ),
        ("192.168.10.30-192.168.10.40", "range-overlap", "addresses[0].ranges[0]"),
        ("192.168.10.250-192.168.10.255", "reserved-address", "addresses[0].prefix"),
        ("192.168.10.250-192.168.11.9", "reserved-address", "addresses[0].prefix"),
        ("192.168.10.0", "reserved-address", "addresses[0].prefix"),
    ];
    for (range, code, other) in cases {
        let pools = format!(
            "{}---\n{}",
            ranged("apps", 1, "192.168.10.40-192.168.10.49"),
            ranged("infra", 1, range)
        );
        let found = with_pool("static-ipv4", &pools).validate();
        let brief: Vec<_> = found
            .iter()
            .map(|it| (it.code, it.location.line, it.related[0].location.path.as_str()))
            .collect();
        assert_eq!(brief, [(code, 9, other)], "{range}");
    }
}

#[test]
fn other_mistakes_in_pool_files() {
    let cases = [
        (ranged("master", 3, "192.168.10.40-192.168.10.42"), "range-exhausted addresses[0].ranges"),
        (ranged("infra", 1, "192.168.10.49-192.168.10.40"), "invalid-range addresses[0].ranges[0]"),
        (
            ranged("infra", 1, "192.168.10.40").replace("24", "64"),
            "out-of-range addresses[0].prefix",
        ),
        (
            ranged("infra", 1, "192.168.10.40")
                + "hosts: [networkDevice: {ipAddrs: [192.168.10.41/24]}]",
            "conflicting-fields addresses",
        ),
        (
            "name: infra\nhosts: [{role: compute, networkDevice: {ipAddrs: [192.168.10.41/24]}}]"
                .into(),
            "unknown-key hosts[0].role",
        ),
        ("name: bootstrap".into(), "pool-name name"),
        ("name: ../infra".into(), "invalid-name name"),
        ("name: infra\n---\nname: infra".into(), "duplicate-name name"),
        (
            "name: infra\nplatform: {vsphere: {cpus: 2}}".into(),
            "cpu-topology platform.vsphere.cpus",
        ),
        (edit(HIVE, "rack9", "rack 9"), "invalid-name spec.labels.rack 9"),
        (
            edit(HIVE, "cpus: 8", "resourcePool: x, cpus: 8"),
            "invalid-path spec.platform.vsphere.resourcePool",
        ),
    ];
    for (pool, expected) in cases {
        assert_eq!(findings(&with_pool("minimal", &pool)), [expected], "{pool}");
    }
}

#[test]
fn a_hive_pool_without_replicas_has_one_only_if_it_is_new() {
    let unsized_pool = edit(HIVE, "  replicas: 1\n", "");
    for (name, machines) in [("infra", 4 + 1), ("worker", 4 + 3), ("master", 4)] {
        let pool = edit(&unsized_pool, "  name: infra", &format!("  name: {name}"));
        assert_eq!(addresses(&with_pool("minimal", &pool)).len(), machines, "{name}");
    }
}

#[test]
fn a_key_that_a_pool_file_cannot_carry_out_is_not_dropped_in_silence() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("capvgen.yaml", "{machinePools: pools.yaml}");
    for (keys, codes) in [
        ("hyperthreading: Enabled, architecture: amd64", &[][..]),
        ("hyperthreading: Disabled", &["ignored-field"]),
        ("hyperthreading: bogus", &["invalid-option"]),
        ("diskSetup: [{type: etcd}]", &["ignored-field"]),
        ("platform: {aws: {type: m5}}", &["ignored-field"]),
    ] {
        sandbox.write("pools.yaml", format!("{{name: worker, {keys}}}"));
        assert_eq!(sandbox.run("validate").codes(), codes, "{keys}");
        sandbox.run("generate --stdout").ok();
    }
    sandbox.write("capvgen.yaml", "unmanaged: [wroker, made-by-hand]");
    assert_eq!(sandbox.run("validate").says("did you mean `worker`?").codes().len(), 1);
}

#[test]
fn no_value_of_a_pool_is_lost_to_yaml_or_left_empty() {
    for (keys, code) in [
        ("labels:\n  team: !web", "value-cut-short"),
        ("patch:\n  metadata:\n    annotations:\n      note: !urgent keep", "value-cut-short"),
        ("patch:\n  metadata:\n    annotations:\n      owner: &ops", "value-cut-short"),
        ("patch:\n  metadata:\n    finalizers:\n    - !urgent keep", "value-cut-short"),
        ("topology: {networks: [!prod net]}", "value-cut-short"),
        ("replicas: ''", "invalid-option"),
    ] {
        let sandbox = Sandbox::with_case("minimal");
        sandbox.write("pools.yaml", format!("name: infra\n{keys}\n"));
        let run = sandbox
            .run("generate --include gitops --infra-id demo-x7k2p --machine-pool pools.yaml");
        assert_eq!(run.exits(3).codes().first(), Some(&code), "{keys}");
    }
}
