//! What the cluster is: `install`, `upgradedTo`, `controlPlaneMachineSet` and `provisionedBy`; and a
//! host's own size and place.

use std::collections::BTreeSet;

use capvgen::{Install, Set};
use serde_json::{Value, json};

use crate::common::*;

const AUTOSCALED: &str = "{name: burst, autoscaling: {minReplicas: 3, maxReplicas: 6}}";
const TAG: &str = "urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL";

/// A project of a reference config, with these further keys and these pools.
fn project(case: &str, keys: &str, pools: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with_case(case);
    let files = if pools.is_empty() { "" } else { "machinePools: pools.yaml," };
    sandbox.write("pools.yaml", pools.join("\n---\n"));
    sandbox.write("capvgen.yaml", format!("{{infraID: demo-x7k2p, {files} {keys}}}"));
    sandbox
}

fn written(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let stream = sandbox.run(&format!("generate --stdout {flags}")).ok().stdout;
    split(&stream).values().map(|text| yaml(text)).collect()
}

/// The kind and the name of each object, without the infra ID.
fn names(objects: &[Value]) -> Vec<String> {
    let name = |object: &Value| {
        let name = object["metadata"]["name"].as_str()?.trim_start_matches("demo-x7k2p-");
        Some(format!("{} {name}", object["kind"].as_str()?))
    };
    objects.iter().filter_map(name).collect()
}

fn codes(sandbox: &Sandbox, command: &str) -> Vec<String> {
    sandbox.run(command).codes().into_iter().map(str::to_owned).collect()
}

/// The pools of the machines in a Terraform export.
fn exported_pools(run: &Run) -> Vec<String> {
    let variables = run.json();
    let names = variables["machines"].as_object().unwrap().keys();
    let pools = names.map(|name| name.split('-').nth(2).unwrap().to_owned());
    Vec::from_iter(BTreeSet::from_iter(pools))
}

#[test]
fn under_upi_and_agent_only_a_pool_that_asks_for_them_has_machine_api_objects() {
    for install in ["upi", "agent"] {
        let pools = [
            "{name: infra, provisionedBy: machine-api, platform: {vsphere: {zones: [east-1]}}}",
            "{name: db}",
            AUTOSCALED,
        ];
        let sandbox = project("three-zones", &format!("install: {install}"), &pools);
        let sets = [
            "MachineSet burst-0",
            "MachineSet burst-1",
            "MachineSet burst-2",
            "MachineSet infra-0",
        ];
        assert_eq!(names(&written(&sandbox, "--include machine-api")), sets);
        let mut in_gitops = names(&written(&sandbox, "--include gitops"));
        in_gitops.retain(|name| !name.starts_with("MachineAutoscaler"));
        assert_eq!(in_gitops, sets);
    }
}

#[test]
fn a_static_user_pool_has_no_machine_and_no_claim() {
    let sandbox = project("static-ipv4", "", &["{name: worker, provisionedBy: user}"]);
    let names = names(&written(&sandbox, "--include machine-api,gitops"));
    assert!(names.contains(&"IPAddress master-0-claim-0-0".to_owned()), "{names:?}");
    assert!(!names.iter().any(|name| name.contains("worker")), "{names:?}");
}

#[test]
fn flags_and_the_library_say_the_same_as_the_keys() {
    let sandbox = project("three-zones", "install: upi", &[]);
    assert_eq!(written(&sandbox, "--include machine-api").len(), 0);
    let stream_of_ipi =
        sandbox.run("generate --stdout --include machine-api --install ipi").ok().stdout;
    let request = request(config("three-zones")).include([Set::MachineApi]);
    assert_eq!(split(&stream_of_ipi), split(&stream(&request)));
    assert!(manifests(&request.clone().install(Install::Agent)).is_empty());
    assert!(request.upgraded_to("4.21".parse().unwrap()).generate().is_err());
    assert_eq!(codes(&sandbox, "validate --upgraded-to 4.21"), ["invalid-value"]);
}

#[test]
fn the_control_plane_set_is_written_as_the_cluster_has_it() {
    let cases = [
        ("active", json!(["Active", {}])),
        ("on-delete", json!(["Active", {"type": "OnDelete"}])),
        ("inactive", json!(["Inactive", {}])),
        ("none", Value::Null),
    ];
    for (word, expected) in cases {
        let sandbox = project("three-zones", &format!("controlPlaneMachineSet: {word}"), &[]);
        let objects = written(&sandbox, "--include machine-api");
        let set = objects.iter().find(|object| object["kind"] == "ControlPlaneMachineSet");
        let found = set.map(|set| json!([set["spec"]["state"], set["spec"]["strategy"]]));
        assert_eq!(found.unwrap_or_default(), expected, "{word}");
    }
}

#[test]
fn keys_that_rule_each_other_out_are_errors() {
    let sized = "replicas: 1, hosts: [{platform: {vsphere: {cpus: 8}}}]";
    let addresses = "addresses: [{ranges: [192.168.10.40-192.168.10.49], prefix: 24}], nameservers: [192.168.10.2]";
    let cases = [
        ("install: upi, controlPlaneMachineSet: active", "{name: db}".to_owned()),
        (
            "unmanaged: ControlPlaneMachineSet, controlPlaneMachineSet: on-delete",
            "{name: db}".to_owned(),
        ),
        ("install: upi", "{name: db, deletePolicy: Newest}".to_owned()),
        ("install: upi", "{name: db, patch: {metadata: {labels: {a: b}}}}".to_owned()),
        ("install: upi", "{name: db, machineLabels: {a: b}}".to_owned()),
        (
            "",
            "{name: db, provisionedBy: user, autoscaling: {minReplicas: 3, maxReplicas: 6}}"
                .to_owned(),
        ),
        ("", "{name: master, deletePolicy: Newest}".to_owned()),
        (
            "",
            format!(
                "{{name: db, {addresses}, addressesFromPools: [{{group: g, resource: r, name: n}}]}}"
            ),
        ),
        ("", format!("{{name: db, {sized}}}")),
        (
            "install: upi",
            "{name: db, hosts: [{platform: {vsphere: {zones: [east-1]}}}]}".to_owned(),
        ),
    ];
    for (keys, pool) in cases {
        let sandbox = project("three-zones", keys, &[&pool]);
        assert_eq!(
            codes(&sandbox, "validate --include gitops"),
            ["conflicting-fields"],
            "{keys}: {pool}"
        );
    }
}

#[test]
fn a_host_has_its_own_size_and_place_in_every_view() {
    let own = "platform: {vsphere: {memoryMB: 65536, dataDisks: [{name: big, sizeGiB: 500}]}}, topology: {datastore: moved}";
    let pool = |maker: &str| {
        format!(
            "{{name: db, provisionedBy: {maker}, platform: {{vsphere: {{cpus: 8}}}}, topology: {{networks: [db-net]}}, nameservers: [192.168.10.2],
              addresses: [{{ranges: [192.168.10.40-192.168.10.49], prefix: 24}}], hosts: [{{name: one, {own}}}, {{name: two}}]}}"
        )
    };
    let sandbox = project("static-ipv4", "", &[&pool("machine-api")]);
    let objects = written(&sandbox, "--include machines,gitops");
    let spec = |kind: &str, name: &str| {
        let mut named = objects
            .iter()
            .filter(|object| object["kind"] == kind && object["metadata"]["name"] == name);
        named.next_back().unwrap()["spec"].clone()
    };
    let (machine, cloned) =
        (&spec("Machine", "one")["providerSpec"]["value"], spec("VSphereMachine", "one"));
    for spec in [machine, &cloned] {
        assert_eq!(
            [&spec["numCPUs"], &spec["memoryMiB"], &spec["dataDisks"][0]["sizeGiB"]],
            [8, 65536, 500]
        );
    }
    assert_eq!(
        [&machine["workspace"]["datastore"], &cloned["datastore"]],
        ["/dc-east/datastore/moved"; 2]
    );
    assert_eq!(machine["network"]["devices"][0]["networkName"], "db-net");
    assert_eq!(spec("VSphereMachine", "two")["memoryMiB"], 16384);

    let sandbox = project("static-ipv4", "install: ipi", &[&pool("user")]);
    for command in [
        "plan --format csv",
        "export govc",
        "export ansible",
        "export powercli",
        "export terraform",
    ] {
        let template = if command.starts_with("export") { "--template rhcos" } else { "" };
        let text = sandbox.run(&format!("{command} {template}")).ok().stdout;
        assert_eq!(text.matches("65536").count(), 1, "{command}:\n{text}");
        assert!(text.contains("moved"), "{command}");
    }
}

#[test]
fn a_host_is_checked_as_a_pool_is() {
    let cases = [
        ("platform: {vsphere: {cpus: 6}}", "cpu-topology"),
        ("platform: {vsphere: {memoryMB: 32}}", "undersized"),
        ("platform: {vsphere: {memoryMB: 32767}}", "uneven-memory"),
        ("topology: {datastore: /other-dc/datastore/a}", "path-mismatch"),
        ("topology: {resourcePool: gold}", "invalid-path"),
    ];
    for (keys, code) in cases {
        let sandbox = project(
            "three-zones",
            "install: upi",
            &[&format!("{{name: db, hosts: [{{{keys}}}]}}")],
        );
        assert_eq!(codes(&sandbox, "validate"), [code], "{keys}");
    }
}

#[test]
fn only_an_active_set_undoes_the_size_or_place_of_one_master() {
    for own in ["platform: {vsphere: {cpus: 16}}", "topology: {datastore: moved}"] {
        let pool =
            format!("{{name: master, hosts: [{{name: a, {own}}}, {{name: b}}, {{name: c}}]}}");
        for keys in ["", "controlPlaneMachineSet: on-delete"] {
            assert_eq!(
                codes(&project("three-zones", keys, &[&pool]), "generate"),
                ["undone-by-set"],
                "{own}"
            );
        }
        for keys in
            ["install: upi", "controlPlaneMachineSet: inactive", "controlPlaneMachineSet: none"]
        {
            project("three-zones", keys, &[&pool]).run("generate --strict").ok();
        }
    }
}

#[test]
fn a_tag_in_one_zone_of_the_control_plane_is_refused_while_a_set_would_undo_it() {
    let tagged = |keys: &str, pools: &[&str]| {
        let sandbox = project("three-zones", keys, pools);
        let datastore = "datastore: /dc-east/datastore/ssd-1";
        sandbox.edit(
            "install-config.yaml",
            datastore,
            &format!("{datastore}\n        tagIDs: ['{TAG}']"),
        );
        sandbox
    };
    let alone = tagged("", &[]);
    assert_eq!(alone.run("validate").exits(3).codes(), ["differs-from-set"]);
    assert_eq!(alone.run("generate --include machine-api").ok().codes(), ["differs-from-set"]);
    let with_pool = tagged("include: machine-api", &["{name: master}"]);
    assert_eq!(with_pool.run("generate").exits(3).codes(), ["undone-by-set"]);

    tagged("install: upi", &[]).run("validate --strict").ok();
    tagged("", &[&format!("{{name: master, topology: {{tagIDs: ['{TAG}']}}}}")])
        .run("validate --strict")
        .ok();
}

#[test]
fn an_upgrade_opens_gates_and_changes_no_machine() {
    for case in cases() {
        let (installed, _) = case.recordings[0];
        let request = case.request().release(installed).include([
            Set::Machines,
            Set::MachineApi,
            Set::Gitops,
        ]);
        let upgraded = request.clone().upgraded_to(capvgen::Release::all().last().unwrap());
        assert_eq!(stream(&request), stream(&upgraded), "{}", case.name);
    }
    let pool = "{name: db, topology: {networks: [a, b]}, platform: {vsphere: {dataDisks: [{name: d, sizeGiB: 9}]}}}";
    let sandbox = project("minimal", "openshift: 4.17, include: gitops", &[pool]);
    sandbox.run("validate").exits(3);
    let set = &written(&sandbox, "--strict --upgraded-to 4.20")[1];
    assert_eq!(
        set["spec"]["template"]["spec"]["providerSpec"]["value"]["dataDisks"][0]["name"],
        "d"
    );
}

#[test]
fn an_exported_config_is_for_the_installer_and_not_for_the_upgraded_cluster() {
    let pool = "{name: worker, platform: {vsphere: {dataDisks: [{name: d, sizeGiB: 9}]}}}";
    let sandbox = project("minimal", "openshift: 4.18, upgradedTo: 4.20", &[pool]);
    let run = sandbox.run("export install-config --allow not-exported").exits(3);
    assert_eq!(run.codes(), ["data-disks-not-exported"]);
}

#[test]
fn an_upgraded_cluster_manages_its_boot_images_though_its_config_names_a_template() {
    let sandbox = project("three-zones", "include: gitops", &[]);
    let datastore = "datastore: /dc-east/datastore/ssd-1";
    sandbox.edit(
        "install-config.yaml",
        datastore,
        &format!("{datastore}\n        template: /dc-east/vm/rhcos"),
    );
    sandbox.run("validate --strict --openshift 4.22").ok();
    sandbox.run("validate --strict --openshift 4.20 --upgraded-to 4.21").ok();
    assert_eq!(
        codes(&sandbox, "validate --openshift 4.20 --upgraded-to 4.22"),
        ["replaced-template"]
    );
}

#[test]
fn a_vm_export_holds_the_pools_that_the_user_makes() {
    let export = |keys: &str, pools: &[&str], flags: &str| {
        project("three-zones", keys, pools)
            .run(&format!("export terraform --template rhcos {flags}"))
    };
    let (by_user, all) =
        ("{name: db, provisionedBy: user}", ["bootstrap", "db", "master", "worker"]);
    assert_eq!(exported_pools(&export("", &["{name: db}"], "").ok()), all);
    let mixed = export("install: upi", &["{name: db}", AUTOSCALED], "--strict").ok();
    assert_eq!(exported_pools(&mixed), all);
    assert!(mixed.stderr.contains("`burst`"), "{}", mixed.stderr);
    assert_eq!(exported_pools(&export("install: ipi", &[by_user], "").ok()), ["db"]);

    // Terraform may have made the other pools too, and would destroy them.
    export("", &[by_user], "").exits(3).says("`install: upi`");
    export("install: ipi", &[], "").exits(3).says("a second time");
    export("install: upi", &[AUTOSCALED], "--pool master,worker,burst").exits(3).says("`burst`");
}

#[test]
fn under_upi_the_installers_own_machine_files_are_named_for_deletion() {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/installer-state/offline.json", ".openshift_install_state.json");
    let recording = split(&read(repository("fixtures/reference/static-ipv4/4.21-4.22.yaml")));
    for (path, text) in recording.iter().filter(|(path, _)| path.starts_with("openshift/")) {
        sandbox.write(path, text);
    }
    let run = sandbox.run("generate --install upi").exits(3).says("master-machines-0.yaml");
    assert_eq!(run.codes(), ["orphaned-file"]);
}
