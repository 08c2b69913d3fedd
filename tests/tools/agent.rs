//! What an agent install is given: its networks under NMState, and its VMs under each tool.

use serde_json::{Value, json};

use crate::common::agent::{self, CASES};
use crate::common::*;
use crate::vcsim::Simulator;
use crate::{ansible, awkward};

const RULE: &str = "demo-x7k2p-worker-anti-affinity";

const WORKERS: &str = "name: worker
replicas: 3
namePrefix: w-
antiAffinity: true
macRanges: ['00:50:56:0a:00:10-00:50:56:0a:00:1f', '00:50:56:0a:01:10-00:50:56:0a:01:1f']
platform: {vsphere: {dataDisks: [{name: logs, sizeGiB: 10}]}}
";

/// The connections that NMState makes of each host's `networkConfig`, as NetworkManager's files.
fn connections(sandbox: &Sandbox, export: &str) -> Vec<String> {
    let config = yaml(&sandbox.run(&format!("export {export}")).ok().stdout);
    let hosts = config["hosts"].as_array().unwrap().iter();
    let files = hosts.filter_map(|host| host.get("networkConfig")).map(|network| {
        sandbox.write("network.yaml", serde_yaml::to_string(network).unwrap());
        let made = yaml(&sandbox.shell("nmstatectl gc network.yaml").ok().stdout);
        let files = made["NetworkManager"].as_array().unwrap().iter();
        files.map(|file| file[1].as_str().unwrap()).collect::<String>()
    });
    files.collect()
}

#[test]
#[ignore = "needs nmstatectl"]
fn nmstate_gives_each_host_its_own_addresses() {
    for case in CASES {
        let hosts = connections(&agent::project(case), "agent-config");
        assert_eq!(hosts.len(), if case == "dhcp" { 0 } else { 5 }, "{case}");
        for (number, files) in (21..).zip(hosts) {
            let has = |address: String| files.contains(&address);
            assert_eq!(has(format!("=192.168.10.{number}/24")), case != "static-ipv6", "{files}");
            let has_ipv6 = ["static-ipv6", "dual-stack"].contains(&case);
            assert_eq!(has(format!("=fd00:10::{number}/64")), has_ipv6, "{files}");
        }
    }
}

#[test]
#[ignore = "needs nmstatectl"]
fn nmstate_takes_a_static_storage_network_beside_dhcp_in_either_family() {
    for case in ["static-ipv4", "static-ipv6", "dual-stack"] {
        let sandbox = agent::project(case);
        let storage = "topology: {networks: [ocp-nodes, storage]}
addresses: [{network: storage, interface: ens192, ranges: [10.0.5.10-10.0.5.19], prefix: 24}]";
        sandbox.write("pools.yaml", format!("{WORKERS}{storage}"));
        let [files] = &connections(&sandbox, "nodes-config --machine w-1")[..] else { panic!() };
        let of = |name: &str| {
            let mut each = files.split("[connection]");
            each.find(|file| file.contains(&format!("interface-name={name}"))).unwrap()
        };
        assert!(of("ens192").contains("=10.0.5.11/24") && !of("ens192").contains("method=auto"));
        assert!(of("ens192").contains("00:50:56:0A:01:11"), "{files}");
        assert!(of("ens224").contains("method=auto"), "{files}");
    }
}

/// A simulator with the image on its datastore, and a project of three workers for it.
fn simulator(install: &str) -> Simulator {
    let simulator = Simulator::start();
    let edits = json!({
        "platform.vsphere.vcenters": [{"server": "127.0.0.1", "port": simulator.port, "datacenters": ["DC0"]}],
        "platform.vsphere.failureDomains.0.server": "127.0.0.1",
        "platform.vsphere.failureDomains.0.topology": {
            "datacenter": "DC0", "computeCluster": "/DC0/host/DC0_C0", "folder": "/DC0/vm/demo-x7k2p",
            "datastore": "/DC0/datastore/LocalDS_0",
            "networks": ["/DC0/network/VM Network", "/DC0/network/DC0_DVPG0"],
        },
    });
    let sandbox = &simulator.sandbox;
    sandbox.write(
        "install-config.yaml",
        agent::edited("base/install-config.yaml", &edits).to_string(),
    );
    let project = format!("install: {install}\ninfraID: demo-x7k2p\nmachinePools: [pools.yaml]");
    sandbox.write("capvgen.yaml", project);
    sandbox.write("pools.yaml", WORKERS);
    simulator.run("govc datastore.upload -ds LocalDS_0 worker.ign 'an agent.iso'").ok();
    simulator
}

fn export(simulator: &Simulator, flags: &str) {
    simulator.sandbox.shell(&format!("capvgen export govc {flags} > create.sh")).ok();
}

fn config_of(simulator: &Simulator, vm: &str) -> Value {
    simulator.run(&format!("govc vm.info -json {vm}")).ok().json()["VirtualMachines"][0]["Config"]
        .take()
}

fn mac_addresses(config: &Value) -> Vec<Value> {
    let devices = config["Hardware"]["Device"].as_array().unwrap().iter();
    let nics = devices.filter(|device| device["MacAddress"].is_string());
    let address = |nic: &Value| {
        json!([nic["MacAddress"], nic["AddressType"].as_str().unwrap().to_lowercase()])
    };
    nics.map(address).collect()
}

fn members(simulator: &Simulator) -> String {
    simulator
        .run(&format!("govc cluster.rule.ls -cluster DC0_C0 -name {RULE} | sort | xargs"))
        .ok()
        .stdout
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn killed_after_any_step_govc_makes_empty_vms_that_boot_the_image_and_stay_apart() {
    let simulator = simulator("agent");
    let image = "--iso '[LocalDS_0] an agent.iso'";
    export(&simulator, &format!("{image} --machine w-0"));
    let changes = r"KILL_AFTER='\.(create|add|change|boot|power)$'";
    let kills = (0..20).take_while(|_| simulator.create(changes).code != Some(0)).count();
    assert!((8..20).contains(&kills), "{}", simulator.create("").both());
    simulator.create("").ok().says("w-0 is running already").says("until two of its VMs exist");

    let config = config_of(&simulator, "w-0");
    assert_eq!(json!([config["GuestId"], config["Firmware"]]), json!(["rhel8_64Guest", "efi"]));
    let manual = ["00:50:56:0a:00:10", "00:50:56:0a:01:10"].map(|mac| json!([mac, "manual"]));
    assert_eq!(mac_addresses(&config), manual);
    let devices = config["Hardware"]["Device"].as_array().unwrap();
    let mut disks = Vec::from_iter(devices.iter().filter(|device| device["CapacityInKB"].is_u64()));
    disks.sort_by_key(|disk| disk["UnitNumber"].as_u64());
    let sizes =
        Vec::from_iter(disks.iter().map(|disk| disk["CapacityInKB"].as_u64().unwrap() >> 20));
    assert_eq!(sizes, [120, 10]);
    assert!(
        devices.iter().any(|device| device["Backing"]["FileName"] == "[LocalDS_0] an agent.iso")
    );
    let order = config["BootOptions"]["BootOrder"].as_array().unwrap();
    assert!(order.contains(&json!({"DeviceKey": disks[0]["Key"]})), "{order:?}");
    assert_eq!(order.last(), Some(&json!({})), "the CD drive has no key");
    let settings = config["ExtraConfig"].to_string();
    assert!(settings.contains("disk.enableUUID") && !settings.contains("ignition"), "{settings}");

    export(&simulator, &format!("{image} --machine w-1"));
    simulator.create("").ok();
    assert_eq!(members(&simulator), "w-0 w-1\n");
    let rules = simulator.run("govc object.collect -json -s /DC0/host/DC0_C0 configurationEx").ok();
    assert_eq!(rules.json()[0]["Val"]["Rule"][0]["Enabled"], true);
    simulator.run("govc cluster.rule.ls -cluster DC0_C0 -l").ok().says("AntiAffinity");

    // A later run takes out neither a machine that it was not given, nor a VM that someone added.
    let change = format!("govc cluster.rule.change -cluster DC0_C0 -name {RULE} -enable");
    simulator.run(&format!("{change} w-0 w-1 DC0_C0_RP0_VM1")).ok();
    export(&simulator, &format!("{image} --machine w-2"));
    simulator.create("").ok();
    assert_eq!(members(&simulator), "DC0_C0_RP0_VM1 w-0 w-1 w-2\n");
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn a_clone_gets_its_mac_addresses_and_anothers_vm_joins_no_rule() {
    let simulator = simulator("upi");
    let create =
        "govc vm.create -pool DC0_C0/Resources -net DC0_DVPG0 -folder /DC0/vm/demo-x7k2p w-2";
    simulator.run(&format!("govc folder.create /DC0/vm/demo-x7k2p; {create}")).ok();
    let before = config_of(&simulator, "w-2");
    export(&simulator, "--template DC0_C0_RP0_VM0 --pool worker");
    simulator.create("").exits(1).says("w-2 is the name of a VM without");
    let manual = ["00:50:56:0a:00:11", "00:50:56:0a:01:11"].map(|mac| json!([mac, "manual"]));
    assert_eq!(mac_addresses(&config_of(&simulator, "w-1")), manual);
    assert_eq!(members(&simulator), "w-0 w-1\n");
    assert_eq!(config_of(&simulator, "w-2"), before);
}

/// Makes two of the three workers, and then one of those again with the third. The stand-ins keep
/// what they are told in `vcenter.json`.
fn assert_boots_the_image_and_stays_apart(tool: &str, file: &str, run: impl Fn(&Sandbox) -> Run) {
    let sandbox = agent::project("static-ipv4");
    sandbox.write("pools.yaml", format!("{WORKERS}topology: {{networks: [nodes, storage]}}"));
    let image = format!("[ssd-1] {}.iso", awkward::NAME);
    let create = |machines: &str| {
        let mut command = sandbox.command(BINARY);
        command.args([
            "export",
            tool,
            "--infra-id",
            "demo-x7k2p",
            "--iso",
            &image,
            "--machine",
            machines,
        ]);
        sandbox.write(file, Run::of(&mut command, "").ok().stdout);
        run(&sandbox).ok();
        serde_json::from_str::<Value>(&sandbox.read("vcenter.json")).unwrap()
    };
    let mut state = create("w-0,w-1");
    assert_eq!(state["apart"], json!({RULE: ["w-0", "w-1"]}));
    let vm = &state["vms"]["w-1"];
    let keys = ["iso", "boot", "guest", "macs", "networks", "size", "disks", "on"];
    assert_eq!(
        json!(keys.map(|key| &vm[key])),
        json!([
            image,
            ["efi", "disk", "cdrom"],
            "rhel8_64Guest",
            ["00:50:56:0a:00:11", "00:50:56:0a:01:11"],
            ["nodes", "storage"],
            [4, 4, 16384, 120],
            [[10, "Thin"]],
            true
        ])
    );
    let settings = json!({"disk.enableUUID": "TRUE", "guestinfo.hostname": "w-1", "stealclock.enable": "TRUE"});
    assert_eq!(vm["settings"], settings);

    state["vms"]["other"] = state["vms"]["w-0"].clone();
    state["apart"][RULE] = json!(["other", "w-0"]);
    sandbox.write("vcenter.json", state.to_string());
    let after = create("w-0,w-2");
    assert_eq!(after["apart"], json!({RULE: ["other", "w-0", "w-1", "w-2"]}));
    assert_eq!(after["vms"]["w-0"], state["vms"]["w-0"]);
    assert!(!sandbox.path("pwned").exists());
}

#[test]
#[ignore = "needs pwsh"]
fn powercli_makes_empty_vms_that_boot_the_image_and_stay_apart() {
    assert_boots_the_image_and_stays_apart("powercli", "create.ps1", |sandbox| {
        sandbox.write("stand-ins.ps1", include_str!("stand-ins/powercli.ps1"));
        let mut pwsh = sandbox.offline("pwsh");
        pwsh.envs([("VSPHERE_USER", "user"), ("VSPHERE_PASSWORD", "vcenter-a.example.com")]);
        Run::of(pwsh.args(["-NoProfile", "stand-ins.ps1"]), "")
    });
}

#[test]
#[ignore = "needs ansible"]
fn the_playbook_makes_empty_vms_that_boot_the_image_and_stay_apart() {
    assert_boots_the_image_and_stays_apart("ansible", "inventory.yaml", |sandbox| {
        sandbox.copy("upi/ansible", "play");
        ansible::install_stand_ins(sandbox);
        let mut play = sandbox.offline("ansible-playbook");
        play.args(["-i", "inventory.yaml", "--forks=1", "play/create-machines.yaml"]);
        play.envs([("VMWARE_USER", "user"), ("VMWARE_PASSWORD", "vcenter-a.example.com")]);
        Run::of(play.env("STATE", sandbox.path("vcenter.json")), "")
    });
}
