//! Real govc against govmomi's vCenter simulator, on loopback: from `init` to made VMs.

use serde_json::json;

use crate::common::*;
use crate::{Daemon, eventually, free_ports};

/// govc 0.24 has no `vm.change -f`. With `KILL_AFTER`, the script that calls it is killed after
/// each new command whose name matches that pattern.
const WRAPPER: &str = r#"#!/usr/bin/env bash
words=()
while (($#)); do
  if [[ $1 == -f ]]; then words+=(-e "${2%%=*}=$(cat "${2#*=}")"); shift; else words+=("$1"); fi
  shift
done
# The real command sizes a clone in a second step, which a kill may come before.
[[ ${words[0]} != vm.clone || -z $KILL_AFTER ]] || words=("${words[@]:0:${#words[@]}-1}" -c 0 -m 0 "${words[-1]}")
PATH=${PATH#*:} govc "${words[@]}" || exit
if [[ -n $KILL_AFTER && ${words[0]} =~ $KILL_AFTER ]] && ! grep -qsxF -e "${words[*]}" changes; then
  echo "${words[*]}" >>changes
  kill -KILL "$PPID"
fi
"#;

const POOLS: &str = "name: master
namePrefix: m-
platform: {vsphere: {dataDisks: [{name: etcd, sizeGiB: 20}]}}
addresses: [{ranges: [10.1.0.10-10.1.0.19], prefix: 24, gateway: 10.1.0.1}]
---
name: worker
replicas: 2
platform: {vsphere: {cpus: 8, memoryMB: 32768}}
topology: {networks: [VM Network, DC0_DVPG0], resourcePool: /DC0/host/DC0_C0/Resources/ocp/workers}
addresses: [{ranges: [10.1.0.20-10.1.0.29], prefix: 24, gateway: 10.1.0.1}]
";

/// A sandbox with a simulator of its own.
pub struct Simulator {
    _vcsim: Daemon,
    pub sandbox: Sandbox,
    pub port: u16,
}

impl Simulator {
    pub fn start() -> Self {
        let (sandbox, [port]) = (Sandbox::new(), free_ports());
        sandbox.write_program("govc", WRAPPER);
        sandbox.shell("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=vcsim -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem").ok();
        let flags =
            "-tlscert ca.pem -tlskey key.pem -username me -password right -standalone-host 0";
        let vcsim = Daemon::start(&sandbox, &format!("vcsim -l 127.0.0.1:{port} {flags}"));
        for role in ["bootstrap", "master", "worker"] {
            sandbox.write(&format!("{role}.ign"), SECRETS[0]);
        }
        let simulator = Self { _vcsim: vcsim, sandbox, port };
        let answers = || simulator.run("govc about").code == Some(0);
        assert!(eventually(answers), "{}", simulator.sandbox.read("vcsim.log"));
        simulator
    }

    pub fn run(&self, script: &str) -> Run {
        let mut shell = self.sandbox.offline("bash");
        shell.args(["-ec", script]);
        shell.env("GOVC_URL", format!("https://me:right@127.0.0.1:{}/sdk", self.port));
        shell.envs([("GOVC_TLS_CA_CERTS", "ca.pem"), ("GOVC_PERSIST_SESSION", "false")]);
        Run::of(&mut shell, "")
    }

    /// Exports `create.sh` for a cluster whose one zone is the host group `hosts-a`. Only the
    /// config tells the script of the simulator's port.
    pub fn export(&self, pools: &str, flags: &str) {
        let topology = json!({
            "datacenter": "DC0", "computeCluster": "/DC0/host/DC0_C0", "hostGroup": "hosts-a",
            "datastore": "/DC0/datastore/LocalDS_0", "networks": ["/DC0/network/VM Network"],
        });
        let mut config = yaml(&config("host-groups"));
        config["platform"]["vsphere"]["vcenters"] =
            json!([{"server": "127.0.0.1", "port": self.port, "datacenters": ["DC0"]}]);
        config["platform"]["vsphere"]["failureDomains"] = json!([{
            "name": "a", "region": "metro", "zone": "a", "server": "127.0.0.1", "topology": topology,
            "regionType": "ComputeCluster", "zoneType": "HostGroup",
        }]);
        self.sandbox.write("install-config.yaml", config.to_string());
        self.sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\nmachinePools: [pools.yaml]");
        self.sandbox.write("pools.yaml", pools);
        let export = self.sandbox.run(&format!("export govc --template DC0_C0_RP0_VM0 {flags}"));
        self.sandbox.write("create.sh", export.ok().stdout);
        self.run(
            "govc cluster.group.ls -cluster DC0_C0 | grep -q hosts-a ||
            govc cluster.group.create -cluster DC0_C0 -name hosts-a -host DC0_C0_H0",
        )
        .ok();
    }

    pub fn create(&self, variables: &str) -> Run {
        self.run(&format!(
            "GOVC_URL= GOVC_USERNAME=me GOVC_PASSWORD=right {variables} bash create.sh"
        ))
    }

    /// The name, power state and CPUs of each VM in the cluster's folder, in the order of names.
    pub fn vms(&self) -> Vec<String> {
        let listed = self.run(r#"for vm in $(govc find /DC0/vm/demo-x7k2p -type m | sort); do
            echo "${vm##*/}" $(govc object.collect -s "$vm" runtime.powerState) $(govc object.collect -s "$vm" config.hardware.numCPU)
        done"#);
        listed.ok().stdout.lines().map(str::to_owned).collect()
    }
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn killed_after_any_step_the_script_finishes_its_vms_in_their_host_group() {
    let simulator = Simulator::start();
    let disks = "dataDisks: [{name: a, sizeGiB: 1}, {name: b, sizeGiB: 1}]";
    let pools = format!(
        "{{name: worker, replicas: 2, namePrefix: w-, platform: {{vsphere: {{{disks}}}}}}}"
    );
    simulator.export(&pools, "--pool worker");
    let changes = r"KILL_AFTER='\.(create|clone|add|change|power)$'";
    let kills = (0..40).take_while(|_| simulator.create(changes).code != Some(0)).count();
    assert_eq!(kills, 18, "{}", simulator.sandbox.read("changes"));
    assert_eq!(simulator.vms(), ["w-0 poweredOn 4", "w-1 poweredOn 4"]);

    let devices = simulator.run("govc device.info -json -vm w-1 'disk-*'").ok().json();
    let sizes = devices["Devices"].as_array().unwrap().iter().map(|disk| &disk["CapacityInKB"]);
    let mut gibibytes = Vec::from_iter(sizes.map(|size| size.as_u64().unwrap() >> 20));
    gibibytes.sort_unstable();
    assert_eq!(gibibytes, [1, 1, 120]);
    let members = simulator.run("govc cluster.group.ls -cluster DC0_C0 -name demo-x7k2p-a").ok();
    assert_eq!(members.stdout, "w-0\nw-1\n");
    let rules = simulator.run("govc object.collect -json -s /DC0/host/DC0_C0 configurationEx").ok();
    let rules = &rules.json()[0]["Val"]["Rule"];
    let keys = ["Name", "VmGroupName", "AffineHostGroupName", "Enabled", "Mandatory"];
    assert_eq!(
        json!([keys.map(|key| &rules[0][key]), rules[1]]),
        json!([["demo-x7k2p-a", "demo-x7k2p-a", "hosts-a", true, true], null])
    );
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn run_again_the_script_leaves_a_stopped_node_and_anothers_vm_alone() {
    let simulator = Simulator::start();
    let export = |replicas: u32| {
        simulator.export(
            &format!("{{name: worker, replicas: {replicas}, namePrefix: w-}}"),
            "--pool worker",
        );
    };
    export(1);
    simulator.create("").ok();
    export(2);
    assert_ne!(simulator.create("KILL_AFTER=vm.power").code, Some(0));
    simulator.run("for vm in w-0 w-1.capvgen-x7k2p; do govc vm.power -off $vm; govc vm.change -vm $vm -c 8; done").ok();
    simulator
        .create("")
        .ok()
        .says("w-0 exists and is not running, and is left alone")
        .says("w-1.capvgen-x7k2p has run and was stopped");
    let stopped = ["w-0 poweredOff 8", "w-1.capvgen-x7k2p poweredOff 8"];
    assert_eq!(simulator.vms(), stopped);

    simulator
        .run("govc vm.clone -vm DC0_C0_RP0_VM0 -folder /DC0/vm/demo-x7k2p -c 2 -on=false w-2")
        .ok();
    export(4);
    simulator.create("").exits(1).says("w-2 is the name of a VM without Ignition");
    assert_eq!(simulator.vms(), [stopped, ["w-2 poweredOff 2", "w-3 poweredOn 4"]].concat());

    // govc would put this namesake into the VM group, in the place of the node.
    simulator.run("govc vm.clone -vm DC0_C0_RP0_VM0 -folder /DC0/vm -force -on=false w-3").ok();
    export(5);
    simulator.create("").exits(1).says("two VMs are called w-3");
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn a_vm_gets_a_second_controller_and_does_not_start_without_its_stated_cores() {
    let simulator = Simulator::start();
    let disks = Vec::from_iter((0..16).map(|n| json!({"name": format!("d{n}"), "sizeGiB": 1})));
    let platform = json!({"vsphere": {"coresPerSocket": 2, "dataDisks": disks}});
    let pool = json!({"name": "worker", "replicas": 1, "namePrefix": "w-", "platform": platform});
    simulator.export(&pool.to_string(), "--pool worker");
    simulator.create("").exits(1).says("has 1 cores per socket, not 2");
    assert_eq!(simulator.vms(), ["w-0.capvgen-x7k2p poweredOff 4"]);
    simulator.create("ANY_CORES_PER_SOCKET=1").ok();
    assert_eq!(simulator.vms(), ["w-0 poweredOn 4"]);
    let devices = simulator.run("govc device.ls -vm w-0").ok().stdout;
    let count = |kind: &str| devices.lines().filter(|line| line.starts_with(kind)).count();
    assert_eq!([count("disk-"), count("pvscsi-")], [17, 2], "{devices}");
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn the_govc_export_makes_the_planned_vms_and_can_be_run_again() {
    let simulator = Simulator::start();
    let (sandbox, run) = (&simulator.sandbox, |script: &str| simulator.run(script));
    run("govc find -l / > find.txt; govc ls -l /DC0/host/DC0_C0 > ls.txt").ok();
    let imported = sandbox.run("context import --server 127.0.0.1 find.txt ls.txt").ok();
    assert_eq!(imported.codes(), ["incomplete-listing"]);
    // This version finds a network only by its own path.
    let mut context = yaml(&imported.stdout);
    context["vcenters"][0]["clusters"][0]["networks"] =
        json!({"VM Network": "/DC0/network/VM Network", "DC0_DVPG0": "/DC0/network/DC0_DVPG0"});
    sandbox.write("context.yaml", context.to_string());

    sandbox.run("init . --name demo --base-domain example.com --context context.yaml").ok();
    for (from, to) in [
        ("<machine-network>", "10.1.0.0/24"),
        ("<api-vip>", "10.1.0.5"),
        ("<ingress-vip>", "10.1.0.6"),
        ("<port-group>", "VM Network"),
    ] {
        sandbox.edit("install-config.yaml", from, to);
    }
    sandbox.edit("capvgen.yaml", "# infraID:", "infraID: demo-x7k2p\nmachinePools: [pools.yaml]");
    sandbox.write("pools.yaml", POOLS);
    sandbox.write("create.sh", sandbox.run("export govc --template DC0_C0_RP0_VM0").ok().stdout);

    run("GOVC_TLS_CA_CERTS= bash create.sh").exits(1).says("certificate");
    run("bash create.sh").ok().says("needs govc 0.30.4").says("m-0 has 1 cores per socket, not 4");
    assert_eq!(run("bash create.sh").ok().stdout.matches("is running already").count(), 6);

    run("govc vm.info -json '/DC0/vm/demo-x7k2p/*' > vms.json").ok();
    let report = sandbox.run("diff --cluster vms.json --format json").exits(1).json();
    let changes = report["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 6, "{report:#}");
    for change in changes {
        let paths =
            Vec::from_iter(change["fields"].as_array().unwrap().iter().map(|field| &field["path"]));
        assert_eq!(
            paths,
            ["config.hardware.numCoresPerSocket"],
            "the simulator ignores only that: {change:#}"
        );
    }
}

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn a_templates_second_adapter_is_moved_to_the_planned_network() {
    let simulator = Simulator::start();
    simulator.run("govc vm.network.add -vm DC0_C0_RP0_VM0 -net 'VM Network'").ok();
    let networks = "topology: {networks: [/DC0/network/VM Network, /DC0/network/DC0_DVPG0]}";
    let pools = format!("{{name: worker, replicas: 1, namePrefix: w-, {networks}}}");
    simulator.export(&pools, "--pool worker --install upi");
    simulator.create("").ok();
    let adapters = simulator.run("govc device.info -json -vm w-0 'ethernet-*'").ok().json();
    let is_distributed = |adapter: &serde_json::Value| adapter["Backing"]["Port"].is_object();
    let adapters = adapters["Devices"].as_array().unwrap();
    assert_eq!(Vec::from_iter(adapters.iter().map(is_distributed)), [false, true]);
}
