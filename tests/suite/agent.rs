//! `install: agent`: our verdict against the agent installer's, and the files that it is given.

use capvgen::{Install, Severity};
use serde_json::{Value, json};

use crate::common::agent::{self, CASES};
use crate::common::*;

/// The installer refuses these for an absent secret, which capvgen takes for a stand-in.
const ONLY_LACK_A_SECRET: [&str; 5] = [
    "ic-no-password",
    "ic-no-user",
    "ic-second-vcenter-no-password",
    "ic-flat-no-password",
    "ic-no-pull-secret",
];

const MASTERS: &str = "name: master
namePrefix: m-
addresses: [{ranges: [192.168.10.21-192.168.10.23], prefix: 24, gateway: 192.168.10.1}]
nameservers: [192.168.10.2]
macRanges: ['00:50:56:0a:00:21-00:50:56:0a:00:23']
---
{name: worker, replicas: 0}
";

fn errors(edits: &Value, release: &str) -> Vec<String> {
    let config = agent::edited("base/install-config.yaml", edits).to_string();
    let request = request(config).install(Install::Agent).release(release.parse().unwrap());
    let found = request.validate();
    assert_no_secret(&format!("{found:?}"));
    let errors = found.into_iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|error| error.location.path).collect()
}

#[test]
fn each_config_is_accepted_or_refused_as_the_agent_installer_did() {
    let verdicts = agent::verdicts();
    let of_configs = verdicts.iter().filter(|(name, _)| name.starts_with("ic-"));
    assert_eq!(of_configs.clone().count(), 54);
    for (name, verdict) in of_configs {
        let is_accepted = verdict["agent"] == "accepts" || ONLY_LACK_A_SECRET.contains(&&**name);
        for release in ["4.22", "5.0"] {
            let found = errors(&verdict["edit"], release);
            assert_eq!(found.is_empty(), is_accepted, "{name}: {found:?}");
        }
    }
}

#[test]
fn each_config_that_it_accepted_whole_is_valid() {
    for folder in entries(repository("fixtures/agent/accepted")) {
        let config = folder.join("install-config.yaml");
        Sandbox::new().run(&format!("validate --install agent {}", config.display())).ok();
    }
}

#[test]
fn each_rule_starts_with_its_release() {
    let verdicts = agent::verdicts();
    for (name, taken_by, refused_by) in [
        ("ic-four-masters", "4.18", "4.17"),
        ("ic-no-vips", "4.18", "4.19"),
        ("ic-api-vip-outside", "4.18", "4.19"),
        ("ic-host-prefix-26", "4.19", "4.20"),
        ("ic-pods-room-for-4", "4.19", "4.20"),
    ] {
        assert_eq!(errors(&verdicts[name]["edit"], taken_by), [""; 0], "{name}");
        assert_eq!(errors(&verdicts[name]["edit"], refused_by).len(), 1, "{name}");
    }
}

#[test]
fn the_exported_pair_is_the_one_that_the_installer_accepted() {
    for case in CASES {
        let sandbox = agent::project(case);
        for file in ["agent-config", "install-config"] {
            let exported = sandbox.run(&format!("export {file} --strict")).ok().stdout;
            let accepted = agent::fixture(&format!("accepted/{case}/{file}.yaml"));
            assert_eq!(yaml(&exported), accepted, "{case}");
        }
    }
}

#[test]
fn machines_that_dhcp_names_need_only_a_rendezvous_address() {
    let sandbox = agent::project("rendezvous-only");
    sandbox.run("export agent-config").exits(3).says("invalid-rendezvous");
    sandbox.write("capvgen.yaml", "install: agent\nagentConfig: {rendezvousIP: 192.168.10.21}");
    let exported = yaml(&sandbox.run("export agent-config").ok().stdout);
    assert_eq!(exported, agent::fixture("accepted/rendezvous-only/agent-config.yaml"));
}

#[test]
fn nodes_config_holds_the_chosen_machines_alone() {
    let sandbox = agent::project("static-ipv4");
    sandbox.edit("pools.yaml", "worker-0", "worker-7");
    let exported = sandbox.run("export nodes-config --pool worker --machine worker-7").ok();
    assert_eq!(yaml(&exported.stdout), agent::fixture("base/nodes-config.yaml"));
    let pool = sandbox.run("export nodes-config --pool worker").ok().says("`master`");
    assert_eq!(yaml(&pool.stdout)["hosts"].as_array().unwrap().len(), 2);

    sandbox.run("export nodes-config").exits(2);
    sandbox.run("export nodes-config --machine worker-8").exits(2).says("no machine `worker-8`");
    sandbox.run("export nodes-config --pool master --machine worker-7").exits(2);
    sandbox.run("export terraform --machine worker-7").exits(2);
}

#[test]
fn what_the_installer_lets_pass_until_the_machines_boot_is_refused() {
    let rendezvous =
        |address: &str| format!("install: agent\nagentConfig: {{rendezvousIP: {address}}}");
    let cases = [
        ("pools.yaml", "master-1", "Master_1".to_owned(), "invalid-name"),
        ("pools.yaml", "master-1", "localhost".to_owned(), "invalid-name"),
        ("pools.yaml", "worker-1", "master-1".to_owned(), "duplicate-name"),
        ("pools.yaml", "10.22/", "10.21/".to_owned(), "duplicate-address"),
        ("pools.yaml", "10.22/", "10.5/".to_owned(), "duplicate-address"),
        ("pools.yaml", "10.22/24", "11.22/16".to_owned(), "outside-machine-network"),
        ("pools.yaml", "168.10.1", "168.11.1".to_owned(), "unreachable-gateway"),
        ("pools.yaml", "0a:00:22", "0A:00:21".to_owned(), "duplicate-"),
        ("capvgen.yaml", "install: agent", rendezvous("192.168.10.99"), "invalid-rendezvous"),
        ("capvgen.yaml", "install: agent", rendezvous("192.168.10.5"), "invalid-rendezvous"),
        ("capvgen.yaml", "install: agent", rendezvous("192.168.99.21"), "invalid-rendezvous"),
        ("capvgen.yaml", "install: agent", rendezvous("192.168.10.24"), "invalid-rendezvous"),
    ];
    for (file, from, to, code) in cases {
        let sandbox = agent::project("static-ipv4");
        sandbox.edit(file, from, &to);
        let run = sandbox.run("validate");
        assert!(run.stderr.contains(&format!("error[{code}")), "{to}: {}", run.stderr);
        assert_eq!(sandbox.run("export agent-config").exits(3).stdout, "", "{to}");
    }
}

#[test]
fn the_keys_of_agent_config_are_judged_as_the_installer_judged_them() {
    let (sandbox, mut checked) = (agent::project("static-ipv4"), 0);
    let keys = ["additionalNTPSources", "bootArtifactsBaseURL", "minimalISO", "ntpSources"];
    for (name, verdict) in agent::verdicts() {
        let Some(key) = keys.iter().find(|key| !verdict["agentEdit"][key].is_null()) else {
            continue;
        };
        // A project file takes a single value for a list.
        if name == "ac-ntp-scalar" {
            continue;
        }
        let given = &verdict["agentEdit"];
        let project =
            json!({"install": "agent", "machinePools": "pools.yaml", "agentConfig": given});
        sandbox.write("capvgen.yaml", project.to_string());
        let run = sandbox.run("export agent-config");
        assert_eq!(run.code == Some(0), verdict["agent"] == "accepts", "{name}: {}", run.stderr);
        if run.code == Some(0) {
            assert_eq!(yaml(&run.stdout)[key], given[key], "{name}");
        }
        checked += 1;
    }
    assert_eq!(checked, 8);
}

#[test]
fn a_review_tells_a_change_of_agent_config_and_hides_its_url() {
    let sandbox = agent::project("static-ipv4");
    for (path, text) in sandbox.tree(".") {
        sandbox.write(&format!("old/{path}"), text);
    }
    let url = format!("http://me:{}@boot.example.com", SECRETS[0]);
    let added = format!("agentConfig: {{bootArtifactsBaseURL: '{url}'}}\ninstall:");
    sandbox.edit("capvgen.yaml", "install:", &added);
    assert_no_secret(&sandbox.run("diff --against old").exits(1).says("agentConfig").both());
}

#[test]
fn without_a_vcenter_only_what_needs_a_place_there_is_refused() {
    let sandbox = agent::project("no-credentials");
    sandbox.write("pools.yaml", MASTERS);
    sandbox.write("old/install-config.yaml", sandbox.read("install-config.yaml"));
    sandbox.write("old/capvgen.yaml", "install: agent");
    for command in
        ["validate", "plan", "export dns", "export agent-config", "export install-config"]
    {
        sandbox.run(&format!("{command} --strict")).ok();
    }
    sandbox.run("export haproxy").ok().says("192.168.10.23:6443");
    sandbox.run("export nodes-config --machine m-2").ok();
    sandbox.run("diff --against old").exits(1).says("m-0");
    assert!(!sandbox.run("export install-config").stdout.contains("placeholder"));

    let before = sandbox.tree(".");
    let image = ["terraform", "ansible", "govc", "powercli"]
        .map(|tool| format!("export {tool} --iso [ds]a.iso"));
    for command in image.iter().map(String::as_str).chain(["generate", "generate --stdout"]) {
        let run = sandbox.run(command).exits(3);
        assert_eq!((run.codes(), &*run.stdout), (vec!["no-place-in-vcenter"], ""), "{command}");
    }
    assert_eq!(sandbox.tree("."), before);

    sandbox.write("pools.yaml", "{name: burst, autoscaling: {minReplicas: 0, maxReplicas: 2}}");
    sandbox.run("validate").exits(3).says("no-place-in-vcenter");
}

#[test]
fn a_failure_domain_that_the_installer_does_not_check_gives_no_vm() {
    let sandbox = agent::project("vcenters-and-flat-folder-only");
    sandbox.write("pools.yaml", MASTERS);
    sandbox.run("export agent-config").ok();
    sandbox
        .run("export govc --iso [ds]a.iso")
        .exits(3)
        .says("`platform.vsphere.cluster` is missing");
}

#[test]
fn every_compute_machine_of_the_user_is_a_worker() {
    let sandbox = agent::project("static-ipv4");
    let infra = "---\n{name: infra, replicas: 2, macRanges: ['00:50:56:0b:00:00-00:50:56:0b:00:09'], \
        platform: {vsphere: {dataDisks: [{name: logs, sizeGiB: 100}]}}}";
    sandbox.write("pools.yaml", sandbox.read("pools.yaml") + infra);
    let config = yaml(&sandbox.run("export install-config").ok().stdout);
    assert_eq!(config["compute"], json!([{"name": "worker", "replicas": 4}]));
    let hosts = &yaml(&sandbox.run("export agent-config").ok().stdout)["hosts"];
    assert_eq!(hosts[6]["role"], "worker");
    assert_eq!(hosts[6]["rootDeviceHints"], json!({"deviceName": "/dev/sda"}));
    assert_eq!([&hosts[6]["networkConfig"], &hosts[7]], [&Value::Null; 2]);
}

#[test]
fn an_image_takes_the_place_of_the_template_the_ignition_and_the_kargs() {
    let sandbox = agent::project("static-ipv4");
    for tool in ["terraform", "ansible", "govc", "powercli"] {
        sandbox.run(&format!("export {tool}")).exits(3).says("missing-iso");
        sandbox.run(&format!("export {tool} --template rhcos")).exits(3).says("missing-iso");
        sandbox.run(&format!("export {tool} --iso agent.iso")).exits(2).says("in brackets");
        let text = sandbox.run(&format!("export {tool} --iso [ds]a.iso")).ok().stdout;
        assert!(text.contains("00:50:56:0a:00:25") && text.contains("disk.enableUUID"), "{tool}");
        assert!(!text.contains("network-kargs") && !text.contains("master.ign"), "{tool}");
    }
    sandbox.run("export govc --pool worker --template rhcos").ok().says("worker.ign");
    sandbox
        .run("export govc --install upi --infra-id demo-x7k2p --iso [ds]a.iso")
        .exits(3)
        .says("bootstrap cannot");
}

#[test]
fn a_pool_has_a_rule_for_each_compute_cluster_with_two_of_its_machines() {
    let sandbox = Sandbox::with_case("two-vcenters");
    sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\ninstall: upi\nmachinePools: [pools.yaml]");
    sandbox.write("pools.yaml", "{name: master, antiAffinity: true}");
    let variables = sandbox.run("export terraform --template rhcos").ok().json();
    let machines = variables["machines"].as_object().unwrap().iter();
    let ruled = machines.filter(|(_, machine)| machine["anti_affinity_rule"].is_string());
    let ruled = Vec::from_iter(ruled.map(|(name, _)| name));
    assert_eq!(ruled, ["demo-x7k2p-master-0", "demo-x7k2p-master-2"]);
    assert_eq!(variables["module_version"], 3);

    let groups = |machine: &str| {
        let run = sandbox.run(&format!("export ansible --template /dc/vm/t --machine {machine}"));
        yaml(&run.ok().stdout)["all"]["children"]["anti_affinity_0"].clone()
    };
    assert_eq!(groups("demo-x7k2p-master-1"), Value::Null);
    let group = groups("demo-x7k2p-master-2");
    assert_eq!(group["hosts"], json!({"demo-x7k2p-master-2": null}));
    assert_eq!(group["vars"]["vm_rule_members"][0]["name"], "demo-x7k2p-master-0");
}

#[test]
fn to_name_the_vcenter_later_or_to_take_it_out_moves_no_vm() {
    let sandbox = agent::project("static-ipv4");
    for (path, text) in sandbox.tree(".") {
        sandbox.write(&format!("unplaced/{path}"), text);
    }
    sandbox.copy(
        "fixtures/agent/accepted/no-credentials/install-config.yaml",
        "unplaced/install-config.yaml",
    );
    for sides in [". --against unplaced", "unplaced --against ."] {
        let run =
            sandbox.run(&format!("diff {sides} --steps")).exits(1).says("vcenter-a.example.com");
        for untrue in ["new VM", "master-0", "impossible"] {
            assert!(!run.stdout.contains(untrue), "{}", run.stdout);
        }
    }
    sandbox.edit("pools.yaml", "10.25/", "10.26/");
    sandbox.run("diff --against unplaced").exits(1).says("1 machine needs a new VM");
}

#[test]
fn the_placeholder_that_such_a_cluster_has_is_no_vcenter() {
    let sandbox = agent::project("static-ipv4");
    let config = sandbox.read("install-config.yaml");
    sandbox.write(
        "install-config.yaml",
        config.replace("vcenter-a.example.com", "vcenterplaceholder"),
    );
    sandbox.run("validate --allow stand-in-vcenter").exits(3).says("is not a real vCenter");
}
