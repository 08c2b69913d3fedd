//! With no options, a result that would be wrong stops the run, and advice does not.

use capvgen::{Request, Set};

use crate::common::*;

const ZONED: &str = "fixtures/explain/running/install-config.yaml";

fn zoned(pools: &str) -> Request {
    request(read(repository(ZONED))).machine_pool("pools.yaml", pools)
}

fn errors(request: &Request) -> Vec<&'static str> {
    let found = request.generate().err().map(|error| error.diagnostics).unwrap_or_default();
    let errors = found.iter().filter(|finding| finding.severity == capvgen::Severity::Error);
    errors.map(|finding| finding.code).collect()
}

fn allowing(request: &Request, code: &str) -> Request {
    request.clone().allow(code.parse().unwrap())
}

fn before_4_22(from: &str, to: &str) -> Request {
    request(edit(&config("sizing"), from, to)).release("4.20".parse().unwrap())
}

fn ranged(keys: &str, entries: &[&str]) -> Request {
    let entries = entries
        .iter()
        .enumerate()
        .map(|(n, more)| format!("{{ranges: [10.10.{n}.20-10.10.{n}.39], prefix: 24, {more}}}"));
    zoned(&format!(
        "{{name: odf, nameservers: [10.10.0.2], {keys}, addresses: [{}]}}",
        Vec::from_iter(entries).join(", ")
    ))
}

#[test]
fn a_wrong_result_that_is_well_defined_stops_until_its_own_code_is_allowed() {
    let sized = |size: &str| zoned(&format!("{{name: infra, platform: {{vsphere: {size}}}}}"));
    let cases = [
        ("uneven-memory", sized("{memoryMB: 32767}")),
        ("octal-number", zoned("{name: infra, replicas: 010}")),
        (
            "name-too-long",
            zoned(&format!("{{name: infra, topology: {{template: {}}}}}", "r".repeat(81))),
        ),
        ("unreachable-gateway", ranged("replicas: 1", &["gateway: 10.10.9.1"])),
        ("similar-pool-name", zoned("name: masters")),
        ("similar-pool-name", zoned("name: wroker")),
        ("control-plane-count", zoned("{name: master, replicas: 2}")),
        ("control-plane-count", zoned("{name: master, replicas: 4}")),
        ("dropped-labels", zoned("{name: gpu, labels: {a: b}}")),
        ("dropped-taints", zoned("{name: gpu, taints: [{key: a, effect: NoSchedule}]}")),
        (
            "dropped-labels",
            zoned("{name: master, labels: {a: b}}").include([Set::Machines, Set::Gitops]),
        ),
        (
            "dropped-labels",
            zoned("{name: gpu, labels: {a: b}}").include(ALL).namespace("a".parse().unwrap()),
        ),
        ("dropped-user-data", zoned("{name: gpu, userDataSecret: gpu}")),
        ("unknown-key", before_4_22("diskSizeGB", "sizeGB")),
        ("unknown-key", before_4_22("memoryMB: 65536", "datastore: nvme")),
        ("dropped-names", zoned("{name: gpu, namePrefix: gpu-}").include([Set::Gitops])),
        ("unknown-key", before_4_22("memoryMB", "memoryMiB")),
        ("unknown-key", before_4_22("        diskSizeGB", "      diskSizeGB")),
        (
            "unknown-key",
            zoned("{name: infra, platform: {vsphere: {dataDisks: [{name: a, sizeGiB: 1}]}}}")
                .release("4.18".parse().unwrap()),
        ),
    ];
    for (code, request) in cases {
        assert_eq!(errors(&request), [code]);
        assert_eq!(errors(&allowing(&request, "undersized")), [code]);
        assert_eq!(errors(&allowing(&request, code).strict(true)), [""; 0], "{code}");
    }
}

#[test]
fn a_result_that_is_not_well_defined_stops_whatever_is_allowed() {
    let minimal = |line: &str| request(format!("{}{line}\n", config("minimal")));
    let context =
        |text: &str| zoned("{name: infra, topology: {template: rhcos}}").context("context", text);
    let two_zones = "platform: {vsphere: {zones: [east-1, east-2]}}";
    let pinned = format!("{two_zones}, hosts: [{{failureDomain: east-2}}, {{name: b}}]");
    let cases = [
        ("invalid-value", minimal("osImageStream: rhel9").release("5.0".parse().unwrap())),
        ("invalid-option", minimal("featureSet: TechPreview")),
        ("invalid-option", minimal("featureGates: [OSStreams=true]")),
        ("indentation", zoned("name: infra\ntopology:\n  networks:\n  - a\n    - b\n")),
        ("unknown-key", minimal("owner: team-a")),
        ("unused-context", context("vcenters: [server: other.example.com]")),
        (
            "missing-template",
            context("vcenters: [{server: vcenter-a.example.com, templates: [/dc-east/vm/a]}]"),
        ),
        ("value-cut-short", before_4_22("password: ", "password: #")),
        ("value-cut-short", zoned("{name: infra, topology: {datastore: ssd,1}}")),
        ("value-cut-short", zoned("name: infra\ntopology:\n  folder: !prod\n")),
        ("value-cut-short", before_4_22("password: ", "password: &a ")),
        (
            "host-count",
            request(config("static-ipv4"))
                .machine_pool("pool", "{name: worker, replicas: 1, retired: [0]}"),
        ),
        ("several-addresses", ranged("replicas: 1", &["gateway: 10.10.0.1", "gateway: 10.10.1.1"])),
        ("several-addresses", ranged("topology: {networks: [a, b]}", &["", ""])),
        ("unstable-addresses", ranged(&pinned, &["zones: [east-1]", "zones: [east-2]"])),
        ("retired-in-set", zoned("{name: infra, retired: [1]}").include([Set::Gitops])),
        ("retired-in-set", zoned("{name: infra, retired: [1]}").include([Set::MachineApi])),
        ("overridden-topology", zoned("{name: master, topology: {datastore: nvme}}")),
        ("unpinned-replacement", zoned("{name: master, retired: [1]}")),
    ];
    for (code, request) in cases {
        assert_eq!(errors(&allowing(&request, code)), [code]);
        assert!(allowing(&request, code).plan().is_err(), "{code}");
    }
}

#[test]
fn what_works_as_it_was_written_generates_and_fails_only_when_strict() {
    let pinned =
        "{name: master, retired: [1], hosts: [{name: a}, {name: b}, {failureDomain: east-1}]}";
    let cases = [
        ("unknown-key", before_4_22("apiVersion", "owner: team-a\napiVersion")),
        ("unknown-key", before_4_22("apiVersion", "region: emea\napiVersion")),
        ("unknown-key", before_4_22("apiVersion", "name: production\napiVersion")),
        ("unknown-key", before_4_22("pullSecret", "pullSecrets")),
        ("invalid-proxy", request(config("minimal") + "proxy: {httpProxy: nowhere}\n")),
        ("undersized", zoned("{name: infra, platform: {vsphere: {memoryMB: 4096}}}")),
        (
            "no-autoscaler",
            zoned("{name: gpu, autoscaling: {minReplicas: 0, maxReplicas: 3}}").include(ALL),
        ),
        ("second-address", ranged("replicas: 1", &["gateway: 10.10.0.1", ""])),
        ("uneven-control-plane", zoned(pinned)),
    ];
    for (code, request) in cases {
        let warnings = request.generate().unwrap_or_else(|error| panic!("{error}")).warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|finding| finding.code)), [code]);
        assert_eq!(errors(&request.clone().strict(true)), [code]);
        assert_eq!(errors(&allowing(&request, code).strict(true)), [""; 0]);
    }
    let last_is_pinned = "platform: {vsphere: {zones: [east-1, east-2]}}, hosts: [{name: a}, {failureDomain: east-1}]";
    for request in [
        zoned("name: worker2\n---\nname: worker-a"),
        zoned("{name: infra, retired: [1]}"),
        zoned("name: infra\ntopology:\n  folder: #later\n"),
        zoned("{name: gpu, labels: {a: b}}").include([Set::Machines, Set::MachineApi]),
        ranged(last_is_pinned, &["zones: [east-1]", "zones: [east-2]"]),
    ] {
        assert_eq!(errors(&request.strict(true)), [""; 0]);
    }
}

#[test]
fn a_control_plane_without_an_active_set_may_have_its_own_topology_and_count() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("pools.yaml", "{name: master, replicas: 4, topology: {datastore: nvme}}");
    sandbox
        .write("capvgen.yaml", "{machinePools: pools.yaml, unmanaged: [ControlPlaneMachineSet]}");
    sandbox.run("generate --strict").ok();
    let written = sandbox.run("generate --include machine-api --stdout").ok();
    assert!(!written.stdout.contains("ControlPlaneMachineSet"));
    sandbox.write("capvgen.yaml", "{machinePools: pools.yaml}");
    let run = sandbox.run("generate --include machine-api").exits(3);
    assert_eq!(run.codes(), ["control-plane-count", "overridden-topology"]);
}

#[test]
fn a_misnamed_project_file_is_not_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", config("minimal"));
    sandbox.write("capvgen.yml", "infraID: demo-x7k2p");
    sandbox.run("generate").exits(3).says("rename it `capvgen.yaml`");
}

#[test]
fn a_change_that_corrects_a_liftable_error_can_be_reviewed() {
    let sized = |memory: u32| {
        zoned(&format!("{{name: infra, platform: {{vsphere: {{memoryMB: {memory}}}}}}}"))
    };
    assert!(!sized(32768).diff(&sized(32767)).unwrap().value.is_empty());
    assert!(sized(32767).diff(&sized(32768)).is_err());
}

#[test]
fn an_export_keeps_a_pools_own_template_and_terraform_may_leave_out_a_pool_of_machine_sets() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("own.yaml", "{name: gpu, replicas: 1, topology: {template: /dc-east/vm/gpu}}");
    for tool in ["terraform", "ansible", "govc", "powercli"] {
        let run = sandbox.run(&format!("export {tool} --template rhcos --machine-pool own.yaml"));
        run.ok().says("/dc-east/vm/gpu").says("rhcos");
    }
    sandbox.write("sets.yaml", "{name: gpu, autoscaling: {minReplicas: 1, maxReplicas: 3}}");
    let export = "export terraform --template rhcos --machine-pool sets.yaml";
    sandbox.run(export).exits(3).says("leave the pool out");
    assert!(!sandbox.run(&format!("{export} --pool master,worker")).ok().stdout.contains("gpu-0"));
}

#[test]
fn no_record_points_at_an_address_that_no_host_can_have() {
    let sandbox = Sandbox::with_case("static-ipv4");
    for address in ["192.168.10.255", "0.0.0.0", "127.0.0.1", "ff02::1"] {
        let run = sandbox.run(&format!("export dns --load-balancer {address}"));
        assert!(run.exits(3).codes().contains(&"load-balancer-address"), "{address}");
    }
}
