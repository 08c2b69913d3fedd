//! `capvgen diff -r DIR --cluster SAVED`

use serde_json::json;

use crate::common::*;

const COMMAND: &str = "diff -r clusters --cluster saved";

/// Three clusters that are in sync, whose saved output has names that tell nothing.
fn fleet() -> Sandbox {
    let (sandbox, state) = (Sandbox::new(), "fixtures/effects/saved/cp-one-replaced");
    for (name, saved) in [("ams", "3.yaml"), ("ber", "2/all.yaml"), ("cph", "1.yaml")] {
        let renamed =
            |file: &str| read(repository(&format!("{state}/{file}"))).replace("demo", name);
        for file in ["capvgen.yaml", "install-config.yaml"] {
            let text = renamed(&format!("project/{file}"));
            sandbox.write(&format!("clusters/{name}/{file}"), own_network(&text, name));
        }
        sandbox.write(&format!("saved/{saved}"), own_network(&renamed("cluster.yaml"), name));
    }
    sandbox
}

/// The clusters of a fleet may not share their VIPs.
fn own_network(text: &str, name: &str) -> String {
    text.replace("192.168.10.", &format!("192.168.{}.", name.as_bytes()[0]))
}

#[test]
fn each_cluster_is_compared_with_the_output_of_its_infra_id() {
    let sandbox = fleet();
    sandbox.run(COMMAND).ok().says("No changes in 3 clusters.").says("clusters/ber: Compared: 3");
    sandbox.write("saved/1.yaml", sandbox.read("saved/1.yaml").replace("16357785Ki", "8Gi"));
    sandbox.run(COMMAND).exits(1).says("Drift: 3 machines differ, in 1 of 3 clusters.");
    let report = sandbox.run(&format!("{COMMAND} --format json")).json();
    assert!(
        report["changes"].as_array().unwrap().iter().all(|node| node["input"] == "clusters/cph")
    );
}

#[test]
fn a_cluster_that_states_no_infra_id_is_known_by_its_domain() {
    let sandbox = fleet();
    sandbox.write("clusters/ams/capvgen.yaml", "openshift: '4.22'\n");
    sandbox.run(COMMAND).ok().says("No changes in 3 clusters.");
}

#[test]
fn a_cluster_without_output_or_with_two_has_failed_and_the_others_are_compared() {
    let sandbox = fleet();
    std::fs::remove_file(sandbox.path("saved/3.yaml")).unwrap();
    sandbox.write("saved/old.yaml", sandbox.read("saved/1.yaml"));
    let run = sandbox.run(&format!("{COMMAND} --format json")).exits(3);
    assert_eq!(run.codes(), ["missing-cluster-data", "conflicting-output"]);
    assert_eq!(run.json()["failed"], json!(["clusters/ams", "clusters/cph"]));
    run.says("no saved output is of `ams-x7k2p`")
        .says("`oc get -A")
        .says("`saved/1.yaml` and `saved/old.yaml`");
    sandbox.run(COMMAND).says("2 other clusters could not be compared");
}

#[test]
fn output_of_no_cluster_is_named_and_output_that_cannot_be_read_fails() {
    let sandbox = fleet();
    sandbox.write("saved/dub.yaml", sandbox.read("saved/1.yaml").replace("cph", "dub"));
    sandbox.write("saved/gather.tar.gz", "");
    sandbox.run(COMMAND).ok().says("not compared: saved/dub.yaml and saved/gather.tar.gz.");
    sandbox.write("saved/dub.yaml", "error: You must be logged in to the server\n");
    let run = sandbox.run(COMMAND).exits(3).says("saved/dub.yaml").says("in 3 clusters");
    assert_eq!(run.codes(), ["incomplete-output"]);
}

#[test]
fn a_must_gather_is_one_clusters_output_however_it_is_given() {
    let sandbox = fleet();
    let objects = sandbox.read("saved/3.yaml");
    std::fs::remove_file(sandbox.path("saved/3.yaml")).unwrap();
    sandbox.write("saved/gather/image/cluster-scoped-resources/core/nodes.yaml", objects);
    sandbox.run(COMMAND).ok().says("in 3 clusters");
    sandbox.run("diff -r clusters/ams --cluster saved/gather/image").ok().says("3 Nodes");
}
