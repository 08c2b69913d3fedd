//! Project files, and several clusters in one call.

use crate::common::*;

fn add(sandbox: &Sandbox, name: &str, subnet: u8) {
    let text = edit(&config("static-ipv4"), "name: demo", &format!("name: {name}"));
    sandbox.write(
        &format!("{name}/install-config.yaml"),
        text.replace("192.168.10.", &format!("192.168.{subnet}.")),
    );
}

fn pair() -> Sandbox {
    let sandbox = Sandbox::new();
    add(&sandbox, "a", 1);
    add(&sandbox, "b", 2);
    sandbox
}

#[test]
fn a_project_file_holds_every_option_and_flags_win() {
    let sandbox = Sandbox::new();
    sandbox.write("c/config/main.yaml", config("bootstrap-pinned-elsewhere"));
    sandbox.write("c/pool.yaml", "name: worker\nreplicas: 1\n");
    sandbox.write("context.yaml", "vcenters: [server: vcenter-a.example.com]");
    let project = "installConfig: config/main.yaml\nopenshift: 4.20\ninfraID: demo-abcde\nmachinePools: [pool.yaml]\n\
        context: ../context.yaml\ninclude: all\napiVersion: v1beta2\noutput: ../out\nstrict: true\nallow: [ignored-field]\n";
    sandbox.write("c/capvgen.yaml", project);
    let flags = "c/config/main.yaml --openshift 4.20 --infra-id demo-abcde --machine-pool c/pool.yaml --include all --api-version v1beta2";
    sandbox.run(&format!("generate {flags} -o expected")).ok();
    assert_eq!(sandbox.run("generate c").ok().stderr, "");
    assert_eq!(sandbox.tree("out"), sandbox.tree("expected"));
    sandbox.run("diff c/capvgen.yaml").ok();
    sandbox
        .run("generate c --openshift 4.22 --include machines -o other")
        .ok()
        .says("10 files for OpenShift 4.22 to other");
    sandbox.edit("c/capvgen.yaml", "allow: [ignored-field]\n", "");
    sandbox.run("validate c").exits(3);
}

#[test]
fn a_mistake_in_a_project_file_is_shown_at_its_line() {
    let sandbox = Sandbox::with_case("minimal");
    let cases = [
        ("openshift: 4.2", "invalid-value"),
        ("output: ~/out", "invalid-value"),
        ("infraId: Demo", "invalid-value"),
        ("inlcude: [all]", "unknown-key"),
        ("allow: [duplicate-adress]", "invalid-value"),
        ("machinePools: [missing.yaml]", "unreadable-file"),
    ];
    for (line, code) in cases {
        sandbox.write("capvgen.yaml", format!("strict: false\n{line}\n"));
        assert_eq!(sandbox.run("generate").exits(3).says("capvgen.yaml:2:").codes(), [code]);
    }
    sandbox.write("capvgen.yaml", "# every option has a default\n");
    sandbox.run("generate").ok();
}

#[test]
fn each_cluster_succeeds_or_fails_alone_and_reports_come_in_input_order() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..60).rev().map(|n| format!("c{n}")).collect();
    (0..60).for_each(|n| add(&sandbox, &format!("c{n}"), n));
    sandbox.edit("c7/install-config.yaml", "replicas: 3", "replicas: x");
    sandbox.write("c9/cluster-api", "in the way");
    let run = sandbox
        .run(&format!("generate {}", names.join(" ")))
        .exits(4)
        .says("Nothing was written for c7");
    let reported: Vec<&str> = run
        .stdout
        .lines()
        .filter_map(|it| it.split(" to ").nth(1)?.split(['/', '\\']).next())
        .collect();
    assert_eq!(reported, Vec::from_iter(names.iter().filter(|it| *it != "c7" && *it != "c9")));
    assert!(
        !run.stderr.contains('\r') && !run.stderr.contains("Planning"),
        "no progress off a terminal"
    );
    sandbox
        .run("diff c1 c7 c2")
        .exits(3)
        .says("No changes in 2 clusters")
        .says("; 1 other cluster could not be compared: c7.");
    sandbox.run("diff c1 c9").exits(1).says("c9:\n");
}

#[test]
fn a_shared_address_is_an_error_for_both_and_names_both_files() {
    let sandbox = pair();
    add(&sandbox, "c", 3);
    sandbox.edit("b/install-config.yaml", "- 192.168.2.6", "- 192.168.1.21");
    let found =
        sandbox.run("validate a b c --allow outside-machine-network --format json").exits(3).json();
    let files = |it: &serde_json::Value| {
        format!("{} {} {}", it["code"], it["file"], it["related"][0]["file"]).replace('"', "")
    };
    let found: Vec<String> = found["diagnostics"].as_array().unwrap().iter().map(files).collect();
    assert_eq!(
        found,
        [
            "shared-address a/install-config.yaml b/install-config.yaml",
            "shared-address b/install-config.yaml a/install-config.yaml"
        ]
    );
    sandbox.run("generate a b c").exits(3);
    assert_eq!(
        ["a", "b", "c"].map(|it| sandbox.path(it).join("cluster-api").exists()),
        [false, false, true]
    );
}

#[test]
fn one_address_on_two_networks_is_no_clash() {
    for (from, to) in [("ocp-nodes", "other"), ("dc-east", "dc-west"), ("vcenter-a", "vcenter-b")] {
        let sandbox = pair();
        let text = sandbox.read("b/install-config.yaml").replace("192.168.2.", "192.168.1.");
        sandbox.write("b/install-config.yaml", text.replace(from, to));
        sandbox.run("validate a b --strict").ok();
    }
}

#[test]
fn one_cluster_given_in_several_ways_counts_once() {
    let sandbox = pair();
    sandbox.write("a/capvgen.yaml", "");
    assert_eq!(
        sandbox
            .run("validate a a/capvgen.yaml ./a/install-config.yaml")
            .ok()
            .stdout
            .lines()
            .count(),
        1
    );
}

#[test]
fn what_was_compared_names_its_clusters_unless_it_holds_for_all() {
    let sandbox = pair();
    sandbox.run("generate -r .").ok();
    sandbox.run("diff -r .").ok().says("\nCompared: the set `machines`");
    sandbox.write("b/capvgen.yaml", "include: [machines, machine-api]");
    sandbox.run("diff -r .").exits(1).says("\na: Compared: the set `machines`");
}
