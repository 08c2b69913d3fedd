//! `capvgen diff`

use serde_json::json;

use crate::common::*;

const MEMORY: &str = "  replicas: 3\n  platform: {vsphere: {memoryMB: 32768}}";
const MASTER: &str = "cluster-api/machines/10_inframachine_demo-x7k2p-master-0.yaml";

fn changed(case: &str, edits: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_case(case);
    sandbox.write("old.yaml", config(case));
    sandbox.run("generate").ok();
    edits.iter().for_each(|(from, to)| sandbox.edit("install-config.yaml", from, to));
    sandbox
}

#[test]
fn one_change_to_many_machines_is_shown_once() {
    let sandbox = changed("single-zone-dhcp", &[("  replicas: 3", MEMORY)]);
    sandbox.run("diff").exits(1).says("~ memory 16 to 32 GiB on 3 machines: needs new VMs\n");
    assert_eq!(
        sandbox.run("diff --format json").exits(1).json()["changes"][1],
        json!({"input": ".", "kind": "VSphereMachine", "namespace": "openshift-cluster-api-guests",
            "name": "demo-x7k2p-master-0", "change": "changed", "effect": "new-vm",
            "fields": [{"path": "spec.memoryMiB", "old": 16384, "new": 32768, "effect": "new-vm", "needsReplacement": true}]})
    );
    sandbox.run("generate").ok();
    sandbox.run("diff").ok().says("No changes, but the pool worker could not be compared.\n");
}

#[test]
fn against_a_config_every_set_is_compared() {
    let edits = [
        ("  replicas: 3", MEMORY),
        ("replicas: 2", "replicas: 1"),
        ("192.168.10.22/24", "192.168.10.32/24"),
        ("- ocp-nodes", "- ocp-nodes-2"),
        (
            "    - role: compute\n      networkDevice:\n        ipAddrs:\n        - 192.168.10.25/24\n        gateway: 192.168.10.1\n        nameservers:\n        - 192.168.10.2\n",
            "",
        ),
    ];
    let sandbox = changed("static-ipv4", &edits);
    let report = |format: &str| {
        sandbox.run(&format!("diff --against old.yaml --format {format}")).exits(1).stdout
    };
    insta::assert_snapshot!(report("human") + "\n" + &report("markdown"));
}

#[test]
fn kargs_are_compared_address_by_address() {
    let sandbox = changed("static-dual-stack-masters", &[("fd00:10::22/64", "fd00:10::32/64")]);
    let path = "spec.customVMXKeys[\"guestinfo.afterburn.initrd.network-kargs\"].address[1]";
    assert_eq!(
        sandbox.run("diff --format json").json()["changes"][0]["fields"],
        json!([{"path": path, "old": "fd00:10::22/64", "new": "fd00:10::32/64", "effect": "new-vm", "needsReplacement": true}])
    );
    sandbox.write("old.yaml", config("single-zone-dhcp"));
    sandbox.run("diff --against old.yaml").says("demo-x7k2p-master-0: set to 192.168.10.21/24");
}

#[test]
fn comments_key_order_and_quoting_do_not_count() {
    let sandbox = changed("static-ipv4", &[]);
    sandbox.write(MASTER, format!("# reviewed\n{}", yaml(&sandbox.read(MASTER))));
    sandbox.run("diff").ok();
}

#[test]
fn only_files_that_generate_would_remove_count_as_removed() {
    let sandbox = changed("five-masters", &[]);
    sandbox.write(
        "cluster-api/machines/10_machine_mine.yaml",
        sandbox.read(MASTER).replace("master-0", "mine-0"),
    );
    sandbox.run("diff").ok();
    sandbox.edit("install-config.yaml", "replicas: 5", "replicas: 3");
    sandbox.run("diff").exits(1).says("- 2 machines removed");
    std::fs::remove_file(sandbox.path(".capvgen.lock")).unwrap();
    sandbox.run("diff").exits(1).says("- 3 machines removed");
}

#[test]
fn the_installers_own_output_differs_only_in_its_infra_id() {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", config("host-groups"));
    for (path, text) in split(&read(repository("fixtures/reference/host-groups/4.22-4.23.yaml"))) {
        sandbox.write(&format!("installer/{path}"), text);
    }
    sandbox.write(
        "installer/openshift/99_kubeadmin-password-secret.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: kubeadmin}\n",
    );
    sandbox.write("installer/manifests/template.yaml", "{% not: [yaml");
    for sets in ["machines", "cluster", "machine-api", "machines,cluster,machine-api,credentials"] {
        let run = sandbox.run(&format!(
            "diff --against installer --infra-id demo --include {sets} --format json"
        ));
        let report = run.ok().says("installer/manifests/template.yaml").json();
        assert_eq!(report["infraID"], json!({"old": "demo-x7k2p", "new": "demo"}));
    }
    sandbox.edit("install-config.yaml", "  replicas: 3", MEMORY);
    let run = sandbox
        .run("diff --against installer --infra-id demo-new")
        .exits(1)
        .says("demo-new-master-0");
    assert_eq!(run.stdout.matches("x7k2p").count(), 1, "the old ID is reported once");
}

#[test]
fn another_config_has_its_own_project_file_or_else_the_inputs() {
    let sandbox = Sandbox::new();
    for (folder, pool) in [("new", "replicas: 2"), ("old", "replicas: 1")] {
        sandbox.write(&format!("{folder}/install-config.yaml"), config("minimal"));
        sandbox.write(&format!("{folder}/pool.yaml"), format!("name: infra\n{pool}"));
        sandbox.write(
            &format!("{folder}/capvgen.yaml"),
            format!("infraID: demo-{folder}\nopenshift: 4.18\nmachinePools: [pool.yaml]"),
        );
    }
    sandbox.write("lone.yaml", config("minimal"));
    sandbox.run("diff new --against lone.yaml").ok().says("read with this one's options");
    sandbox
        .run("diff new --against old")
        .exits(1)
        .says("replicas 1 to 2")
        .says("demo-old to demo-new");
}

#[test]
fn secret_values_are_never_shown() {
    let sandbox = changed("minimal", &[("not-a-real-password", "another")]);
    for format in ["human", "markdown", "json"] {
        let run = sandbox
            .run(&format!("diff --against old.yaml --include credentials --format {format}"));
        let shown = run.exits(1).says("data.password").both();
        assert_no_secret(&shown);
        assert!(!shown.contains("YW5vdGhlcg") && !shown.contains("another"));
    }
}

#[test]
fn names_stay_text_in_markdown_and_the_terminal() {
    let sandbox = changed(
        "minimal",
        &[("/dc-east/datastore/ssd-1", "\"a|b `c` <img src=x> *d* \\e[2J\\nx\"")],
    );
    let markdown = sandbox.run("diff --format markdown").exits(1).stdout;
    assert!(
        markdown.contains(r"a\|b \`c\` &lt;img src=x&gt; \*d\* \\u{1b}\[2J\\nx on 3 machines |"),
        "{markdown}"
    );
    assert!(!sandbox.run("diff").exits(1).says(r"\u{1b}[2J\nx").both().contains('\u{1b}'));
}

#[test]
fn an_edit_that_the_manifests_cannot_carry_is_never_no_changes() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("capvgen.yaml", "{include: [workers], output: out, machinePools: [pools.yaml]}");
    sandbox.write("pools.yaml", "name: worker");
    sandbox.run("generate").ok();
    sandbox.write("pools.yaml", "{name: worker, taints: [{key: a, effect: NoExecute}]}");
    for other in ["", "--against out"] {
        assert_eq!(sandbox.run(&format!("diff {other}")).exits(3).codes(), ["dropped-taints"]);
        sandbox.run(&format!("diff {other} --allow dropped-taints")).ok();
    }
}
