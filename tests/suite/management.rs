//! Several clusters in a management cluster of one's own.

use capvgen::{ApiVersion, Request};

use crate::common::*;

fn in_namespace(request: Request) -> Request {
    request.namespace("tenant".parse().unwrap())
}

#[test]
fn every_cluster_api_object_is_in_the_namespace_and_no_other() {
    for version in [ApiVersion::V1Beta1, ApiVersion::V1Beta2] {
        let request = in_namespace(request(config("host-groups")))
            .api_version(version)
            .include(ALL.into_iter().chain(RECORDED));
        assert!(!stream(&request).contains("openshift-cluster-api-guests"));
        for object in objects(&request) {
            let expected = match object["kind"].as_str().unwrap() {
                "Namespace" | "VSphereFailureDomain" | "VSphereDeploymentZone" => None,
                _ if object["apiVersion"].as_str().unwrap().contains("openshift") => {
                    Some("openshift-machine-api")
                }
                _ => Some("tenant"),
            };
            assert_eq!(object["metadata"]["namespace"].as_str(), expected, "{object}");
        }
    }
}

#[test]
fn what_is_lost_there_is_said_but_not_on_the_installers_route() {
    let tag = "urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL";
    let pool = format!("{{name: infra, labels: {{a: b}}, topology: {{tagIDs: ['{tag}']}}}}");
    let request = request(config("host-groups")).machine_pool("pool", pool);
    assert_eq!((findings(&request), findings(&request.clone().include(ALL))), (vec![], vec![]));

    let lost = ["not-in-cluster-api name", "not-in-cluster-api topology.tagIDs"];
    let groups =
        [0, 1].map(|n| format!("not-in-cluster-api platform.vsphere.failureDomains[{n}].name"));
    assert_eq!(
        findings(&in_namespace(request.clone())),
        [&groups[..], &lost.map(String::from)].concat()
    );
    assert_eq!(findings(&in_namespace(request).api_version(ApiVersion::V1Beta2)), lost);
}

#[test]
fn host_group_zones_clash_even_across_namespaces() {
    let sandbox = Sandbox::new();
    for (name, octet) in [("a", "11"), ("b", "12")] {
        sandbox.write(
            &format!("{name}/install-config.yaml"),
            config("host-groups").replace("168.10.", &format!("168.{octet}.")),
        );
        sandbox.write(
            &format!("{name}/capvgen.yaml"),
            format!("infraID: {name}\nnamespace: {name}\napiVersion: v1beta2"),
        );
    }
    assert_eq!(
        sandbox.run("validate a b").ok().says("zone `site-a`").codes(),
        ["shared-namespace"; 4]
    );
    sandbox.run("validate a b --namespace one").ok().says("the namespace `one`");
}
