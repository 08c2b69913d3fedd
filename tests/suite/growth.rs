//! Input whose cost would grow as a product. The benchmark has the times; these hold the results.

use crate::common::*;

fn domains(count: usize, datastore: &str) -> String {
    let domain = |n| {
        format!(
            "    - {{name: fd-{n}, region: r, zone: z{n}, server: vc, topology: {{datacenter: dc, \
             computeCluster: c{n}, datastore: vmfs-{n}{datastore}, networks: [net]}}}}\n"
        )
    };
    let head = "apiVersion: v1\nbaseDomain: a\nmetadata: {name: a}\nplatform:\n  vsphere:\n    \
                vcenters: [{server: vc, datacenters: [dc]}]\n    failureDomains:\n";
    format!("{head}{}", String::from_iter((0..count).map(domain)))
}

#[test]
fn aliases_cannot_inflate_saved_output() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("saved.yaml", format!("a0: &a0 [x]\n{}", String::from_iter((1..8).map(level))));
    assert_eq!(sandbox.run("verify --cluster saved.yaml").exits(3).codes(), ["limit-exceeded"]);
}

#[test]
fn each_miss_in_a_long_context_is_offered_the_right_name() {
    let listed = String::from_iter((0..3000).map(|n| format!("  - /dc/datastore/vmfs-{n}\n")));
    let context = format!("vcenters:\n- server: vc\n  datastores:\n{listed}");
    let found = request(domains(40, "x")).context("context", context).validate();
    assert_eq!(found.len(), 40);
    for (n, finding) in found.iter().enumerate() {
        assert!(
            finding.help.starts_with(&format!("did you mean `/dc/datastore/vmfs-{n}`")),
            "{finding}"
        );
        assert_eq!(
            (finding.related[0].location.file.as_str(), finding.related[0].location.line),
            ("context", 3)
        );
    }
}

#[test]
fn each_cluster_has_the_findings_of_a_shared_context_under_its_own_name_for_it() {
    let sandbox = Sandbox::new();
    sandbox.write("context.yaml", "vcenters:\n- server: vcenter-a.example.com\n  colour: red\n");
    for name in ["a", "b"] {
        sandbox
            .write(&format!("{name}/install-config.yaml"), config("minimal").replace("demo", name));
        sandbox.write(&format!("{name}/capvgen.yaml"), "context: ../context.yaml");
    }
    sandbox
        .run("validate a b")
        .exits(3)
        .says("a/../context.yaml:3:3")
        .says("b/../context.yaml:3:3");
}

#[test]
fn products_of_two_lists_are_refused_past_their_limits() {
    let pools = String::from_iter((0..100).map(|n| format!("---\n{{name: p{n}, replicas: 0}}\n")));
    let entries = "{ranges: ['fd00::1-fd00::ffff'], prefix: 64},".repeat(21);
    for (pools, limit) in [
        (pools, "20,000"),
        (format!("{{name: a, replicas: 10000, addresses: [{entries}]}}"), "200,000"),
    ] {
        let found = request(domains(200, "")).machine_pool("pools", pools).validate();
        assert!(
            found.iter().any(|it| it.code == "limit-exceeded" && it.message.contains(limit)),
            "{limit}"
        );
    }
}
