//! `capvgen init` and `capvgen scaffold`

use serde_json::Value;

use crate::common::*;

const INIT: &str = "init new --name demo --base-domain example.com";

fn left_to_do(sandbox: &Sandbox) -> Vec<String> {
    let found = sandbox.run("validate new --format json").json()["diagnostics"].take();
    let key = |it: &Value| {
        assert_eq!(it["code"], "placeholder", "{it}");
        it["path"].as_str().unwrap().rsplit('.').next().unwrap().to_owned()
    };
    found.as_array().unwrap().iter().map(key).collect()
}

#[test]
fn validate_lists_what_is_left_and_nothing_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.run(INIT).ok();
    assert_eq!(
        left_to_do(&sandbox).len(),
        sandbox.read("new/install-config.yaml").matches('<').count()
    );
    sandbox.write("new/capvgen.yaml", "mine");
    std::fs::remove_file(sandbox.path("new/install-config.yaml")).unwrap();
    let before = sandbox.tree("new");
    sandbox.run(INIT).exits(4);
    assert!(sandbox.tree("new") == before);
    sandbox.run("init other --name Demo --base-domain example.com").exits(2).says("`demo`");
}

#[test]
fn what_has_one_candidate_in_the_context_is_filled_in() {
    let sandbox = Sandbox::new();
    let cluster = "{path: '/emea/dc/host/a: #b', networks: ['01', dvs-DVUplinks-1]}";
    sandbox.write("context.yaml", format!("vcenters: [{{server: vc, clusters: [{cluster}], datastores: [/emea/dc/datastore/a, \"/emea/dc/datastore/b\\nc\", /other/datastore/c]}}]"));
    sandbox.run(&format!("{INIT} --context context.yaml")).ok();
    assert_eq!(left_to_do(&sandbox), ["cidr", "apiVIPs[0]", "ingressVIPs[0]", "datastore"]);
    assert!(
        sandbox
            .read("new/install-config.yaml")
            .contains("# one of /emea/dc/datastore/a and /emea/dc/datastore/b\\nc\n")
    );

    for (from, to) in [
        ("<machine-network>", "10.1.0.0/24"),
        ("<api-vip>", "10.1.0.5"),
        ("<ingress-vip>", "10.1.0.6"),
        ("<datastore>", "a"),
    ] {
        sandbox.edit("new/install-config.yaml", from, to);
    }
    sandbox.run("generate new --strict --stdout").ok().says("/emea/dc/host/a: #b/01");
}

#[test]
fn a_project_for_ipi_takes_a_pool_with_labels_and_taints() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{INIT} --install ipi")).ok();
    sandbox.write("new/install-config.yaml", config("minimal"));
    sandbox.write(
        "new/pools.yaml",
        "{name: infra, labels: {a: b}, taints: [{key: a, effect: NoSchedule}]}",
    );
    sandbox.edit("new/capvgen.yaml", "# machinePools", "machinePools");
    sandbox.run("generate new --stdout").ok().says("effect: NoSchedule");
}

#[test]
fn the_binary_holds_the_module_and_the_playbook() {
    let sandbox = Sandbox::new();
    sandbox.copy("upi", "repository");
    for tool in ["terraform", "ansible"] {
        sandbox.run(&format!("scaffold {tool} -o written/{tool}")).ok();
    }
    assert_eq!(sandbox.tree("written"), sandbox.tree("repository"));
}

#[test]
fn validate_names_a_pool_file_that_the_project_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", config("minimal"));
    sandbox.write("pools.yaml", "name: infra");
    sandbox.write("capvgen.yaml", "openshift: 4.22\n# machinePools: [pools.yaml]");
    sandbox.run("validate").ok().says("pools.yaml was not read");
    assert!(!sandbox.run("validate --machine-pool pools.yaml").ok().stdout.contains("not read"));
    sandbox.write("capvgen.yaml", "machinePools: [./pools.yaml]");
    assert!(!sandbox.run("validate").ok().stdout.contains("not read"));
}
