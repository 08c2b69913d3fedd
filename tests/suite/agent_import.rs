//! `pools import` for an `agent-config.yaml`, and `init` for the agent installer.

use serde_json::{Value, json};

use crate::common::agent::{self, CASES};
use crate::common::*;

fn import(sandbox: &Sandbox, agent_config: &Value) -> Run {
    sandbox.write("agent-config.yaml", serde_yaml::to_string(agent_config).unwrap());
    sandbox.run("pools import agent-config.yaml --config .")
}

/// Takes the imported pools and keys into the project, and exports the file again.
fn exported_again(sandbox: &Sandbox, run: &Run) -> Value {
    sandbox.write("pools.yaml", run.stdout.replace("<port-group-2>", "storage"));
    let keys = run.stderr.split_once("Add this to capvgen.yaml:\n").unwrap_or_default().1;
    let keys = String::from_iter(keys.lines().map(|line| format!("{}\n", &line[2..])));
    sandbox.write("capvgen.yaml", sandbox.read("capvgen.yaml") + &keys);
    yaml(&sandbox.run("export agent-config").ok().stdout)
}

#[test]
fn each_accepted_file_comes_back_from_its_pools() {
    for case in CASES {
        let sandbox = agent::project(case);
        sandbox.write("capvgen.yaml", "machinePools: [pools.yaml]\n");
        let accepted = agent::fixture(&format!("accepted/{case}/agent-config.yaml"));
        let run = import(&sandbox, &accepted).ok();
        assert_eq!(run.codes(), [""; 0], "{}", run.stderr);
        assert_eq!(exported_again(&sandbox, &run), accepted, "{case}");
    }
}

#[test]
fn a_static_second_adapter_and_the_top_level_keys_come_back_too() {
    let sandbox = agent::project("no-credentials");
    let mut config = agent::fixture("base/agent-config.two-nics.yaml");
    for (number, host) in (0..).zip(config["hosts"].as_array_mut().unwrap()) {
        let address = json!({"ip": format!("10.0.5.{}", 90 - number * 7), "prefix-length": 24});
        host["networkConfig"]["interfaces"][1]["ipv4"] =
            json!({"enabled": true, "dhcp": false, "address": [address]});
    }
    config["rendezvousIP"] = json!("192.168.10.22");
    config["additionalNTPSources"] = json!(["ntp.example.com"]);
    let run = import(&sandbox, &config).ok();
    assert_eq!(exported_again(&sandbox, &run), config);
}

#[test]
fn an_ipv4_rendezvous_address_is_kept_where_ipv6_comes_first() {
    let sandbox = agent::project("dual-stack");
    let mut install_config = yaml(&sandbox.read("install-config.yaml"));
    for list in [
        "/networking/machineNetwork",
        "/networking/clusterNetwork",
        "/networking/serviceNetwork",
        "/platform/vsphere/apiVIPs",
        "/platform/vsphere/ingressVIPs",
    ] {
        install_config.pointer_mut(list).unwrap().as_array_mut().unwrap().reverse();
    }
    sandbox.write("install-config.yaml", serde_yaml::to_string(&install_config).unwrap());
    let run = import(&sandbox, &agent::fixture("accepted/dual-stack/agent-config.yaml")).ok();
    assert_eq!(exported_again(&sandbox, &run)["rendezvousIP"], "192.168.10.21");
}

#[test]
fn a_bond_and_all_else_that_a_pool_cannot_say_is_named() {
    let sandbox = agent::project("no-credentials");
    let mut config = agent::fixture("base/agent-config.two-nics.yaml");
    let host = &mut config["hosts"][0];
    host["bmc"] = json!({"password": SECRETS[0]});
    host["rootDeviceHints"] = json!({"deviceName": "/dev/sdb"});
    let network = &mut host["networkConfig"];
    network["interfaces"] = json!([{
        "name": "bond0", "type": "bond", "state": "up", "ipv4": network["interfaces"][0]["ipv4"],
        "link-aggregation": {"mode": "active-backup", "port": ["ens192", "ens224"]},
    }]);
    network["routes"]["config"][0]["next-hop-interface"] = json!("bond0");
    network["dns-resolver"]["config"]["search"] = json!(["example.com"]);
    config["hosts"][1]["networkConfig"]["interfaces"][0]["mtu"] = json!(9000);
    config["bootArtifactsBaseURL"] = json!(format!("http://me:{}@boot.example.com", SECRETS[0]));

    let run = import(&sandbox, &config).ok().says("bootArtifactsBaseURL");
    assert_eq!(run.codes(), ["not-imported"; 5], "{}", run.stderr);
    for lost in ["`bond`", "`bmc`", "`rootDeviceHints`", "`search`", "`mtu`"] {
        assert!(run.stdout.contains(lost) && run.stderr.contains(lost), "{lost}: {}", run.both());
    }
    assert_no_secret(&run.both());
    sandbox.write("pools.yaml", run.stdout);
    sandbox.run("export dns").ok().says("master-0.demo.example.com. IN A 192.168.10.21");
}

#[test]
fn what_the_installer_lets_pass_is_refused_or_named() {
    let verdicts = agent::verdicts();
    for name in [
        "ac-hostname-twice",
        "ac-hostname-invalid",
        "ac-hostname-localhost",
        "ac-mac-twice-other-case",
        "ac-interface-name-mismatch",
        "ac-mac-mismatch",
        "ac-nm-gateway-off-subnet",
        "ac-nm-address-twice",
        "ac-nm-address-is-vip",
        "ac-nm-address-outside",
        "ac-rendezvous-outside",
        "ac-rendezvous-is-vip",
        "ac-rendezvous-no-host",
        "ac-rendezvous-on-worker",
    ] {
        let verdict = &verdicts[name];
        let base = format!("base/agent-config.{}.yaml", verdict["agentConfig"].as_str().unwrap());
        let run =
            import(&agent::project("static-ipv4"), &agent::edited(&base, &verdict["agentEdit"]));
        assert_eq!((run.code, &*run.stdout), (Some(3), ""), "{name}: {}", run.stderr);
    }
}

#[test]
fn hosts_without_a_role_fill_the_control_plane_and_unlisted_ones_are_kept() {
    let (sandbox, verdicts) = (agent::project("static-ipv4"), agent::verdicts());
    for (name, masters) in [("ac-no-roles", 3), ("ac-two-masters", 2)] {
        let config = agent::edited("base/agent-config.dhcp.yaml", &verdicts[name]["agentEdit"]);
        sandbox.write("pools.yaml", import(&sandbox, &config).ok().stdout);
        let plan = sandbox.run("plan --format json").ok().json();
        let machines = plan["machines"].as_array().unwrap();
        assert_eq!(machines.len(), 5, "{name}");
        assert_eq!(machines[3]["name"], format!("node-{masters}"), "{name}");
    }
}

#[test]
fn init_starts_a_project_that_gives_the_agent_files() {
    let sandbox = Sandbox::new();
    sandbox.run("init . --name demo --base-domain example.com --install agent").ok();
    assert_eq!(sandbox.run("validate").exits(3).codes().last(), Some(&"placeholder"));
    for (file, from, to) in [
        ("install-config.yaml", "<machine-network>", "10.1.0.0/24"),
        ("install-config.yaml", "<api-vip>", "10.1.0.5"),
        ("install-config.yaml", "<ingress-vip>", "10.1.0.6"),
        ("install-config.yaml", "<vcenter>", "vcenter.example.com"),
        ("install-config.yaml", "<datacenter>", "dc"),
        ("install-config.yaml", "<cluster>", "/dc/host/prod"),
        ("install-config.yaml", "<datastore>", "/dc/datastore/ssd"),
        ("install-config.yaml", "<port-group>", "nodes"),
        ("pools.yaml", "<master-addresses>", "10.1.0.10-10.1.0.19"),
        ("pools.yaml", "<worker-addresses>", "10.1.0.20-10.1.0.29"),
        ("pools.yaml", "<master-macs>", "00:50:56:00:01:00-00:50:56:00:01:0f"),
        ("pools.yaml", "<worker-macs>", "00:50:56:00:01:10-00:50:56:00:01:ff"),
        ("pools.yaml", "<prefix-length>", "24"),
        ("pools.yaml", "<gateway>", "10.1.0.1"),
        ("pools.yaml", "<nameserver>", "10.1.0.2"),
    ] {
        sandbox.write(file, sandbox.read(file).replace(from, to));
    }
    sandbox.run("validate --strict").ok();
    assert_eq!(yaml(&sandbox.run("export agent-config").ok().stdout)["rendezvousIP"], "10.1.0.10");
    sandbox.run("export govc --iso [ssd]agent.iso").ok();
}

#[test]
fn dynamic_ipv6_beside_a_static_address_is_named() {
    let sandbox = agent::project(CASES[0]);
    for (ipv6, lost) in [
        (json!({"enabled": true, "dhcp": true}), "DHCP beside"),
        (json!({"enabled": true, "autoconf": true}), "SLAAC beside"),
    ] {
        let address = json!([{"ip": "192.168.10.21", "prefix-length": 24}]);
        let interface = json!({
            "name": "eth0", "type": "ethernet", "ipv4": {"enabled": true, "address": address}, "ipv6": ipv6,
        });
        let host = json!({
            "hostname": "a", "role": "master", "networkConfig": {"interfaces": [interface]},
            "interfaces": [{"name": "eth0", "macAddress": "00:50:56:00:0a:01"}],
        });
        let file = json!({"apiVersion": "v1beta1", "kind": "AgentConfig", "hosts": [host]});
        import(&sandbox, &file).says(lost);
    }
}
