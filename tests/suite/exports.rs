//! What exports say and warn of. The suite `tools` has the real tools read them.

use crate::common::*;

const TOOLS: [&str; 4] = ["terraform", "ansible", "govc", "powercli"];

#[test]
fn each_export_of_one_machine() {
    let sandbox = Sandbox::with_case("multiple-nics-static");
    sandbox.write("pool.yaml", "name: master\nplatform: {vsphere: {dataDisks: [{name: etcd, sizeGiB: 20, provisioningMode: Thick}]}}");
    let export = |tool: &str| {
        let flags = "--machine-pool pool.yaml --template rhcos --ignition-dir ign";
        if tool == "terraform" {
            // Its variables always hold every machine, and bootstrap is the first.
            let text = sandbox.run(&format!("export {tool} {flags}")).ok().stdout;
            return text.split("    \"demo-x7k2p-master-0\"").next().unwrap().to_owned();
        }
        let text = sandbox.run(&format!("export {tool} --pool bootstrap {flags}")).ok().stdout;
        // A script's fixed functions are left out.
        text.rsplit("\n}\n\n").next().unwrap().to_owned()
    };
    insta::assert_snapshot!(TOOLS.map(export).join("\n"));
}

#[test]
fn no_export_holds_a_login_and_pools_narrow_it() {
    let sandbox = Sandbox::with_case("two-vcenters");
    for tool in TOOLS {
        let all = sandbox
            .run(&format!("export {tool} --template rhcos"))
            .ok()
            .says("x7k2p-bootstrap")
            .says("vcenter-b.example.com")
            .both();
        assert_no_secret(&all);
        assert!(!all.contains("svc-ocp"));
        // Terraform's variables always hold the control plane.
        let pools = if tool == "terraform" { "master,worker" } else { "worker" };
        let narrowed = sandbox.run(&format!("export {tool} --template rhcos --pool {pools}"));
        let text = narrowed.ok().says("x7k2p-worker-2").stdout;
        assert!(!text.contains("x7k2p-bootstrap"), "{text}");
        assert_eq!(text.contains("x7k2p-master"), tool == "terraform", "{text}");
    }
}

/// The command must stop, with nothing printed, for these losses alone. Allowing all but one of them
/// must not lift that one. This returns what the command prints once all are allowed.
#[track_caller]
fn lifted(sandbox: &Sandbox, command: &str, codes: &[&str]) -> String {
    let run = |allowed: &[&str]| {
        let allow = String::from_iter(allowed.iter().map(|code| format!(" --allow {code}")));
        sandbox.run(&format!("{command} --allow not-exported --allow unconfirmed-setting{allow}"))
    };
    for code in codes {
        let others = Vec::from_iter(codes.iter().copied().filter(|other| other != code));
        let refused = run(&others).exits(3).says(&format!("error[{code}]"));
        assert_eq!(refused.stdout, "");
    }
    run(codes).ok().stdout
}

fn with_pools(case: &str, pools: &str) -> Sandbox {
    let sandbox = Sandbox::with_case(case);
    sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\nmachinePools: [pools.yaml]\n");
    sandbox.write("pools.yaml", pools);
    sandbox
}

#[test]
fn without_a_template_or_the_real_infra_id_no_vm_is_exported_whatever_is_allowed() {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", config("minimal"));
    for tool in TOOLS {
        let run = sandbox
            .run(&format!("export {tool} --allow default-template --allow derived-infra-id"));
        let run = run.exits(3).says("`--template NAME`").says("`topology.template`");
        assert_eq!(run.says("`--infra-id ID`").says("`infraID`").stdout, "");
    }
}

#[test]
fn host_groups_tags_and_ports_reach_the_scripts_and_the_inventory() {
    let tag = "urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL";
    let sandbox = Sandbox::with_case("host-groups");
    let host_group = "hostGroup: hosts-site-b";
    sandbox.edit(
        "install-config.yaml",
        host_group,
        &format!("{host_group}\n        tagIDs: ['{tag}']"),
    );
    sandbox.edit("install-config.yaml", "      user:", "      port: 8443\n      user:");
    for tool in ["ansible", "govc", "powercli"] {
        let flags = "--template rhcos --strict --allow ignored-field --allow unconfirmed-setting";
        let text = sandbox.run(&format!("export {tool} {flags}")).ok().stdout;
        for carried in ["hosts-site-b", "demo-x7k2p-site-b", tag, "8443"] {
            assert!(text.contains(carried), "{tool} lacks {carried}");
        }
    }
}

#[test]
fn what_a_tool_cannot_carry_is_an_error_with_a_code_of_its_own() {
    let disks = Vec::from_iter((1..=15).map(|n| format!("{{name: d{n}, sizeGiB: {}}}", 700 + n)));
    let pools = format!(
        "{{name: worker, userDataSecret: gpu, platform: {{vsphere: {{dataDisks: [{}]}}}}}}\n---\n\
        {{name: infra, autoscaling: {{minReplicas: 1, maxReplicas: 3}}}}\n---\n\
        {{name: edge, machineSets: [{{name: blue, zone: east-1, replicas: 1}}]}}",
        disks.join(", ")
    );
    let sandbox = with_pools("single-zone-dhcp", &pools);
    sandbox.edit("install-config.yaml", "    apiVIPs:", "    diskType: thick\n    apiVIPs:");
    let of_pools =
        ["user-data-not-exported", "autoscaling-not-exported", "machine-sets-not-exported"];
    for (tool, own) in [
        ("terraform", None),
        ("govc", Some("disk-type-not-exported")),
        ("ansible", Some("data-disks-not-exported")),
        ("powercli", Some("data-disks-not-exported")),
    ] {
        let codes = Vec::from_iter(of_pools.into_iter().chain(own));
        let text = lifted(&sandbox, &format!("export {tool} --template rhcos"), &codes);
        let has_every_disk = own != Some("data-disks-not-exported");
        assert_eq!([text.contains("714"), text.contains("715")], [true, has_every_disk], "{tool}");
    }
    // A pool that is not exported loses nothing.
    lifted(&sandbox, "export ansible --template rhcos --pool master", &[]);
}

#[test]
fn labels_and_taints_are_advice_in_a_vm_export() {
    let pool = "{name: worker, labels: {team: blue}, taints: [{key: gpu, effect: NoSchedule}]}";
    let sandbox = with_pools("minimal", pool);
    for tool in TOOLS {
        let run = sandbox.run(&format!("export {tool} --template rhcos")).ok();
        run.says("warning[not-exported]: the labels and taints of `worker`");
    }
}

#[test]
fn a_tool_that_takes_names_is_not_given_two_objects_of_one_name() {
    let pools = "/dc-east/host/prod/Resources";
    let cases = [
        (
            "computeCluster",
            "/dc-east/host/a/prod".to_owned(),
            "/dc-east/host/b/prod".to_owned(),
            false,
        ),
        ("resourcePool", format!("{pools}/a/ocp"), format!("{pools}/b/ocp"), false),
        (
            "datastore",
            "/dc-east/datastore/a/ssd".to_owned(),
            "/dc-east/datastore/b/ssd".to_owned(),
            true,
        ),
    ];
    for (key, first, second, stops_powercli) in cases {
        let mut config = yaml(&config("minimal"));
        let domains = config["platform"]["vsphere"]["failureDomains"].as_array_mut().unwrap();
        let mut other = domains[0].clone();
        (other["name"], other["zone"]) = ("east-2".into(), "east-2a".into());
        (domains[0]["topology"][key], other["topology"][key]) = (first.into(), second.into());
        domains.push(other);
        let sandbox = Sandbox::with_case("minimal");
        sandbox.write("install-config.yaml", config.to_string());
        for (tool, stops) in [("ansible", true), ("powercli", stops_powercli), ("govc", false)] {
            let codes: &[&str] = if stops { &["path-not-exported"] } else { &[] };
            // One machine is enough: the namesake exists whether or not it is exported.
            lifted(&sandbox, &format!("export {tool} --template rhcos --pool bootstrap"), codes);
        }
    }
}

#[test]
fn a_namesake_in_the_context_counts_if_it_is_in_the_same_datacenter() {
    let sandbox = Sandbox::with_case("minimal");
    let export = "export ansible --template rhcos";
    for (other, codes) in
        [("/dc-east/host/old/prod", &["path-not-exported"][..]), ("/dc-west/host/prod", &[])]
    {
        let clusters = format!("[{{path: /dc-east/host/prod}}, {{path: {other}}}]");
        sandbox.write(
            "context.yaml",
            format!("vcenters: [{{server: vcenter-a.example.com, clusters: {clusters}}}]"),
        );
        lifted(&sandbox, &format!("{export} --context context.yaml"), codes);
    }
}

#[test]
fn a_templates_name_draws_advice_only_where_ansible_may_find_two() {
    let export = |case: &str| Sandbox::with_case(case).run("export ansible --template rhcos").ok();
    assert_eq!(export("minimal").stderr, "");
    export("three-zones").says("in every datacenter");
}

#[test]
fn an_exported_config_keeps_its_secrets_and_all_that_we_do_not_read() {
    let sandbox = Sandbox::with_case("unrelated-fields");
    sandbox.edit("install-config.yaml", "- ocp-nodes", "- 01");
    sandbox.edit(
        "install-config.yaml",
        "controlPlane:\n  name: master",
        "CONTROLPLANE:\n  hyperthreading: Disabled",
    );
    sandbox.write(
        "pool.yaml",
        "name: master\nreplicas: 5\nplatform: {vsphere: {cpus: 6, coresPerSocket: 2}}",
    );
    insta::assert_snapshot!(
        sandbox.run("export install-config --machine-pool pool.yaml").ok().stdout
    );
}

#[test]
fn an_exported_config_leaves_out_an_address_or_a_gateway_only_if_allowed() {
    let sandbox = Sandbox::with_case("static-dual-stack-masters");
    sandbox.write(
        "pool.yaml",
        "name: master\naddresses:\n\
        - {ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}\n\
        - {ranges: ['fd00:10::40-fd00:10::49'], prefix: 64, gateway: 'fd00:10::1'}\n",
    );
    let codes = ["address-not-exported", "gateway-not-exported"];
    let exported =
        yaml(&lifted(&sandbox, "export install-config --machine-pool pool.yaml", &codes));
    let device = |index: usize| &exported["platform"]["vsphere"]["hosts"][index]["networkDevice"];
    assert_eq!(device(0)["ipAddrs"], serde_json::json!(["192.168.10.40/24"]));
    assert_eq!(device(1)["ipAddrs"], serde_json::json!(["192.168.10.41/24", "fd00:10::41/64"]));
    assert_eq!(device(1)["gateway"], "192.168.10.1");
}

#[test]
fn each_key_that_an_install_config_cannot_hold_has_a_code_of_its_own() {
    let pools = "{name: master, namePrefix: m-, retired: [0], hosts: [{}, {failureDomain: east-1}, {}, {}]}\n---\n\
        {name: worker, autoscaling: {minReplicas: 1, maxReplicas: 3}, machineRole: app, userDataSecret: gpu, topology: {networks: [dmz]}}\n---\n\
        {name: infra, replicas: 1}";
    let losses =
        ["names", "retired", "pins", "autoscaling", "labels", "user-data", "topology", "pool"];
    let codes = losses.map(|loss| format!("{loss}-not-exported"));
    let codes = codes.each_ref().map(String::as_str);
    lifted(&with_pools("single-zone-dhcp", pools), "export install-config", &codes);

    let defaults = "{name: worker, machineRole: worker, userDataSecret: worker-user-data}";
    with_pools("single-zone-dhcp", defaults).run("export install-config --strict").ok();
}

#[test]
fn an_alias_is_exported_as_each_of_its_fields_reads_it() {
    let sandbox = Sandbox::with_case("single-zone-dhcp");
    sandbox.edit("install-config.yaml", "replicas: 2", "replicas: &two 2");
    sandbox.edit("install-config.yaml", "zone: east-1a", "zone: *two");
    sandbox.edit("install-config.yaml", "not-a-real-password", "${PASSWORD}");
    sandbox
        .run("export install-config")
        .ok()
        .says("replicas: 2\n")
        .says("zone: \"2\"\n")
        .says("lacks a vCenter's user or password,");
}

#[test]
fn the_installer_is_given_no_workers_that_the_user_makes() {
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.write("pools.yaml", "{name: worker, provisionedBy: user}");
    let export = |flags: &str| {
        sandbox.run(&format!("export install-config --machine-pool pools.yaml {flags}"))
    };
    assert_eq!(export("--allow pool-not-exported").exits(3).codes(), ["workers-not-exported"]);
    let counts = |flags: &str| {
        let exported = export(flags).ok().stdout;
        assert_eq!(findings(&request(&exported)), [""; 0]);
        let config = yaml(&exported);
        let hosts = config["platform"]["vsphere"]["hosts"].as_array().unwrap().len();
        (config["compute"][0]["replicas"].as_u64().unwrap(), hosts)
    };
    assert_eq!(counts("--allow workers-not-exported"), (0, 4));
    assert_eq!(counts("--install upi"), (2, 6));
}

#[test]
fn no_host_name_of_a_new_node_rests_on_a_derived_infra_id() {
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.write("capvgen.yaml", "{install: upi, machinePools: [pools.yaml]}");
    sandbox.write("pools.yaml", "{name: worker, macRanges: [00:50:56:00:0a:00-00:50:56:00:0a:ff]}");
    let export = "export nodes-config --pool worker";
    assert_eq!(sandbox.run(export).exits(3).codes(), ["derived-infra-id"]);
    sandbox.run(&format!("{export} --infra-id demo-x7k2p")).ok().says("demo-x7k2p-worker-0");
}

#[test]
fn two_vcenters_never_share_the_variables_of_a_login() {
    let sandbox = Sandbox::with_case("two-vcenters");
    let export = "export govc --template rhcos --infra-id demo-x7k2p";
    sandbox.run(export).ok();
    let config = sandbox.read("install-config.yaml").replace("vcenter-b.", "vcenter.a.");
    sandbox.write("install-config.yaml", config);
    sandbox.run(export).exits(3).says("the same variables");
}
