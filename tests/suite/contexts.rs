//! Names resolved through a vCenter context.

use capvgen::Request;

use crate::common::*;

const CONTEXT: &str = "vcenters:
- server: vcenter-a.example.com
  clusters:
  - path: /dc-east/host/rack/prod
    networks: {ocp-nodes: /dc-east/network/tenants/ocp-nodes}
  - path: /dc-east/host/rack/prod-2
    resourcePools: [/dc-east/host/rack/prod-2/Resources]
    networks: [ocp-nodes, only-prod-2]
  - path: /dc-west/host/prod
  datastores: [/dc-east/datastore/fast/ssd-1, /dc-east/datastore/fast/my-ssd-1]
  folders: [/dc-east/vm/teams/openshift]
";

fn with(edits: &[(&str, &str)]) -> Request {
    let text = config("bare-names-in-failure-domain");
    request(edits.iter().fold(text, |text, (from, to)| edit(&text, from, to)))
        .context("context.yaml", CONTEXT)
}

fn network(request: &Request) -> String {
    objects(request)[0]["spec"]["network"]["devices"][0]["networkName"].as_str().unwrap().to_owned()
}

#[test]
fn bare_names_are_found_by_their_last_segment_and_a_map_gives_its_path() {
    insta::assert_snapshot!(manifests(&with(&[]).strict(true))[0].contents);
}

#[test]
fn a_list_gives_the_installers_path() {
    assert_eq!(
        network(&with(&[("Cluster: prod", "Cluster: prod-2")])),
        "/dc-east/host/rack/prod-2/ocp-nodes"
    );
}

#[test]
fn a_pool_that_does_not_exist_yet_goes_by_its_longest_prefix() {
    let pool = "folder: openshift\n        resourcePool: /dc-east/host/rack/prod-2/Resources/new";
    let request = with(&[("Cluster: prod", "Cluster: prod-2"), ("folder: openshift", pool)]);
    assert_eq!(network(&request), "/dc-east/host/rack/prod-2/ocp-nodes");
}

#[test]
fn a_network_with_a_slash_is_a_path_already() {
    assert_eq!(network(&with(&[("- ocp-nodes", "- /dc-east/network/x")])), "/dc-east/network/x");
}

#[test]
fn prod_never_answers_for_prod_2_nor_the_reverse() {
    let found = with(&[("- ocp-nodes", "- only-prod-2")]).validate();
    assert_eq!(found[0].code, "not-in-context");
    assert!(found[0].message.contains("`/dc-east/host/rack/prod/Resources`"), "{}", found[0]);
    let context = edit(CONTEXT, "[ocp-nodes, only-prod-2]", "[only-prod-2]");
    assert!(
        with(&[("Cluster: prod", "Cluster: prod-2")])
            .context("context.yaml", context)
            .generate()
            .is_err()
    );
}

#[test]
fn each_name_that_is_not_there_is_one_error_with_the_nearest_names() {
    let request = with(&[
        ("Cluster: prod", "Cluster: prd"),
        ("store: ssd-1", "store: /dc-east/datastore/ssd-1"),
        ("folder: openshift", "folder: openshfit"),
    ]);
    let helps: Vec<String> = request.validate().into_iter().map(|it| it.help).collect();
    let nearest =
        ["/dc-east/host/rack/prod", "/dc-east/datastore/fast/ssd-1", "/dc-east/vm/teams/openshift"];
    assert_eq!(helps.len(), 3);
    for (help, nearest) in helps.iter().zip(nearest) {
        assert!(help.starts_with(&format!("did you mean `{nearest}`")), "{help}");
    }
}

#[test]
fn the_default_folder_need_not_exist_and_a_list_left_out_is_not_checked() {
    assert_eq!(
        findings(&with(&[("folder: openshift", "folder: /dc-east/vm/demo-x7k2p")])),
        [""; 0]
    );
    let bare = "vcenters:\n- server: vcenter-a.example.com\n";
    for case in ["three-zones", "two-vcenters", "legacy-flat"] {
        let request = request(config(case));
        assert_eq!(
            stream(&request.clone().context("context.yaml", bare).strict(true)),
            stream(&request)
        );
    }
}
