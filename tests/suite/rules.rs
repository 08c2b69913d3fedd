//! Rules and their edges that no file in `fixtures/mistakes` reaches.

use capvgen::{ApiVersion, Set, Severity};

use crate::common::*;

const DOMAIN: &str = "platform.vsphere.failureDomains[0]";

#[track_caller]
fn expect(case: &str, edits: &[(&str, &str)], expected: &[&str]) {
    let text = edits.iter().fold(config(case), |text, (from, to)| edit(&text, from, to));
    let found: Vec<String> =
        findings(&request(text)).iter().map(|it| it.replace(DOMAIN, "…")).collect();
    assert_eq!(found, expected);
}

#[test]
fn all_findings_come_in_one_pass_and_in_file_order() {
    expect(
        "static-ipv4",
        &[
            ("192.168.10.25/24", "192.168.10.21/24"),
            ("name: demo", "name: Demo"),
            ("replicas: 3", "replicas: [3]"),
            ("      region:", "      regoin:"),
            ("/dc-east/datastore/", "/dc-west/datastore/"),
        ],
        &[
            "invalid-name metadata.name",
            "wrong-type controlPlane.replicas",
            "unknown-key ….regoin",
            "path-mismatch ….topology.datastore",
            "duplicate-address platform.vsphere.hosts[5].networkDevice.ipAddrs[0]",
        ],
    );
}

#[test]
fn one_mistake_does_not_cascade() {
    expect(
        "legacy-folder-and-pool",
        &[("datacenter: dc-east", "datacenter: 7\n    cluster: x")],
        &["duplicate-key platform.vsphere.cluster", "path-mismatch platform.vsphere.folder"],
    );
    expect(
        "folder-pool-template-tags",
        &[("datacenter: dc-east", "datacenter: dc-eats")],
        &["unknown-datacenter ….topology.datacenter"],
    );
    expect(
        "three-zones",
        &[("datacenter: dc-east", "datacenter: dc-west")],
        &["path-mismatch ….topology.datacenter"],
    );
    expect(
        "static-ipv4",
        &[("192.168.10.0/24", "192.168.20.0/24")],
        &["outside-machine-network platform.vsphere.hosts[0].networkDevice.ipAddrs[0]"],
    );
    expect(
        "static-ipv4",
        &[("192.168.10.22/24", "192.168.11.22/24")],
        &[
            "outside-machine-network platform.vsphere.hosts[2].networkDevice.ipAddrs[0]",
            "unreachable-gateway platform.vsphere.hosts[2].networkDevice.gateway",
        ],
    );
    expect(
        "static-ipv4",
        &[("role: compute", "role: control-plane")],
        &["host-count platform.vsphere.hosts"],
    );
    expect("pool-zones", &[("- name: east-1", "- name: [east-1]")], &["wrong-type ….name"]);
    expect("minimal", &[("  vsphere:", "vsphere:")], &["unknown-key vsphere"]);
    expect("minimal", &[("        datastore:", "      datastore:")], &["unknown-key ….datastore"]);
}

#[test]
fn a_legacy_config_hears_only_of_its_own_fields() {
    expect(
        "legacy-flat",
        &[("cluster: prod", "cluster: /dc-east/prod")],
        &["invalid-path platform.vsphere.cluster"],
    );
    expect(
        "legacy-flat",
        &[("    datacenter: dc-east\n", "")],
        &["missing-field platform.vsphere.datacenter"],
    );
    expect(
        "legacy-flat",
        &[("    vcenter: vcenter-a.example.com\n", "")],
        &["missing-field platform.vsphere.vCenter"],
    );
    expect(
        "legacy-flat",
        &[("    ingressVIP: 192.168.10.6\n", "")],
        &["missing-field platform.vsphere.ingressVIP"],
    );
    expect(
        "legacy-static",
        &[("192.168.10.21/24", "192.168.10.5/24")],
        &["duplicate-address platform.vsphere.hosts[1].networkDevice.ipAddrs[0]"],
    );
    expect(
        "minimal",
        &[("    apiVIPs:", "    cluster: old\n    apiVIPs:")],
        &["ignored-field platform.vsphere.cluster"],
    );
}

#[test]
fn edges_of_the_address_rules() {
    let clean = |case, edits: &[(&str, &str)]| expect(case, edits, &[]);
    clean("static-ipv6", &[("gateway: fd00:10:0::1", "gateway: fe80::1")]);
    clean("static-ipv4", &[("192.168.10.21/24\n        gateway: 192.168.10.1", "192.168.10.0/31")]);
    clean("static-ipv6", &[("FD00:0010:0:0::21/64", "fd00:10::ffff:ffff:ffff:ffff/64")]);
    let host = |code: &str| format!("{code} platform.vsphere.hosts[1].networkDevice.ipAddrs[0]");
    expect(
        "static-ipv6",
        &[("FD00:0010:0:0::21/64", "fd00:10::20/64")],
        &[&host("duplicate-address")],
    );
    expect(
        "static-ipv6",
        &[("FD00:0010:0:0::21/64", "fd00:10::/64")],
        &[&host("reserved-address")],
    );
    expect("static-ipv4", &[("192.168.10.21/24", "192.168.10.0/24")], &[&host("reserved-address")]);
    expect("static-ipv4", &[("192.168.10.21/24", "192.168.10.21/33")], &[&host("invalid-address")]);
    expect(
        "minimal",
        &[("192.168.10.0/24", "172.16.0.0/12")],
        &[
            "network-overlap networking.machineNetwork[0].cidr",
            "outside-machine-network platform.vsphere.apiVIPs[0]",
        ],
    );
}

#[test]
fn a_host_group_zone_cannot_name_a_file_elsewhere() {
    expect("host-groups", &[("- name: site-a", "- name: ../../site-a")], &["invalid-name ….name"]);
}

#[test]
fn an_unknown_key_is_a_warning_before_4_22_unless_it_is_a_slip_for_one_that_matters() {
    let severities = |from: &str, to: &str, release: &str| {
        let request =
            request(edit(&config("single-zone-dhcp"), from, to)).release(release.parse().unwrap());
        Vec::from_iter(request.validate().iter().map(|it| (it.code, it.severity)))
    };
    assert_eq!(
        severities("replicas: 2", "owner: team-a", "4.21"),
        [("unknown-key", Severity::Warning)]
    );
    assert_eq!(severities("replicas: 2", "replica: 2", "4.21"), [("unknown-key", Severity::Error)]);
    assert_eq!(severities("replicas: 2", "replica: 2", "4.22"), [("unknown-key", Severity::Error)]);
    assert_eq!(severities("baseDomain", "baseDomian", "4.21"), [("unknown-key", Severity::Error)]);
}

#[test]
fn a_custom_feature_set_opens_only_the_gates_that_it_names() {
    let with = |gates: &str| {
        let set = format!("featureSet: CustomNoUpgrade\nfeatureGates: [{gates}]");
        request(edit(&config("host-groups"), "featureSet: TechPreviewNoUpgrade", &set))
            .validate()
            .len()
    };
    assert_eq!(with("VSphereHostVMGroupZonal=true"), 0);
    assert_eq!(with("VSphereHostVMGroupZonal=false, VSphereMultiDisk=true"), 1);
}

#[test]
fn strict_and_allow_apply_to_warnings_only() {
    let warned = request(config("bootstrap-pinned-elsewhere"));
    assert_eq!(warned.generate().unwrap().warnings.len(), 1);
    assert_eq!(
        warned.clone().strict(true).generate().unwrap_err().diagnostics[0].severity,
        Severity::Error
    );
    assert!(warned.strict(true).allow("ignored-field".parse().unwrap()).validate().is_empty());
    let unknown = request(format!("{}colour: red\n", config("minimal")));
    assert!(unknown.allow("unknown-key".parse().unwrap()).generate().is_err());
}

#[test]
fn credentials_must_be_real_only_when_they_are_written() {
    for (password, is_real) in
        [("", false), ("${PW}", false), ("'{{ pw }}'", false), ("<pw>", false), ("a<b>c${d}", true)]
    {
        let request = request(edit(&config("minimal"), "not-a-real-password", password));
        assert!(request.clone().include(ALL).generate().is_ok());
        assert_eq!(request.include([Set::Credentials]).generate().is_ok(), is_real, "{password}");
    }
}

#[test]
fn v1beta2_differs_as_its_api_does() {
    let request = request(config("host-groups"))
        .include([Set::Machines, Set::Cluster])
        .api_version(ApiVersion::V1Beta2);
    let mut files = split(&stream(&request));
    files.retain(|path, _| !path.contains("master") && !path.contains("site-b"));
    insta::assert_snapshot!(Vec::from_iter(files.into_values()).join("---\n"));
}

#[test]
fn hosts_of_a_pool_file_never_drop_the_configs_addresses() {
    for hosts in ["[name: a, name: b, name: c]", "[failureDomain: east-1, {}, {}]"] {
        let pool = format!("{{name: master, hosts: {hosts}}}");
        let request = request(config("static-ipv4")).machine_pool("pools.yaml", pool);
        assert_eq!(findings(&request), ["conflicting-fields hosts"]);
    }
}

#[test]
fn a_managed_vip_is_neither_a_gateway_nor_a_broadcast_address() {
    let (gateway, broadcast) =
        (("192.168.10.5", "192.168.10.1"), ("192.168.10.6", "192.168.10.255"));
    let found = [
        "duplicate-address platform.vsphere.apiVIPs[0]",
        "reserved-address platform.vsphere.ingressVIPs[0]",
    ];
    expect("static-ipv4", &[gateway, broadcast], &found);
    let of_the_user = ("  vsphere:\n", "  vsphere:\n    loadBalancer: {type: UserManaged}\n");
    expect("static-ipv4", &[gateway, of_the_user], &[]);
}
