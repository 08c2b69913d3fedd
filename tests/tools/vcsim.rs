//! Real govc against govmomi's vCenter simulator, on loopback: from `init` to made VMs.

use serde_json::json;

use crate::common::*;
use crate::{Daemon, eventually, free_ports};

/// govc 0.24 has no `vm.change -f`.
const WRAPPER: &str = r#"#!/usr/bin/env bash
words=()
while (($#)); do
  if [[ $1 == -f ]]; then words+=(-e "${2%%=*}=$(cat "${2#*=}")"); shift; else words+=("$1"); fi
  shift
done
PATH=${PATH#*:} exec govc "${words[@]}"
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

#[test]
#[ignore = "needs govc, vcsim and openssl"]
fn the_govc_export_makes_the_planned_vms_and_can_be_run_again() {
    let (sandbox, [port]) = (Sandbox::new(), free_ports());
    sandbox.write_program("govc", WRAPPER);
    sandbox.shell("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=vcsim -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem").ok();
    let _vcsim = Daemon::start(
        &sandbox,
        &format!(
            "vcsim -l 127.0.0.1:{port} -tlscert ca.pem -tlskey key.pem -username me -password right -standalone-host 0"
        ),
    );
    let with = |authority: &str, script: &str| {
        let mut shell = sandbox.offline("bash");
        shell
            .args(["-ec", script])
            .env("GOVC_URL", format!("https://me:right@127.0.0.1:{port}/sdk"));
        Run::of(
            shell.envs([("GOVC_TLS_CA_CERTS", authority), ("GOVC_PERSIST_SESSION", "false")]),
            "",
        )
    };
    let run = |script: &str| with("ca.pem", script);
    assert!(eventually(|| run("govc about").code == Some(0)), "{}", sandbox.read("vcsim.log"));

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
    ["bootstrap", "master", "worker"]
        .iter()
        .for_each(|role| sandbox.write(&format!("{role}.ign"), SECRETS[0]));
    sandbox.write("create.sh", sandbox.run("export govc --template DC0_C0_RP0_VM0").ok().stdout);

    with("", "bash create.sh").exits(1).says("certificate");
    run("bash create.sh").ok().says("needs govc 0.30.4").says("m-0 has 1 cores per socket, not 4");
    assert_eq!(run("bash create.sh").ok().stdout.matches("is running already").count(), 6);

    run("govc vm.info -json '/DC0/vm/demo-x7k2p/*' > vms.json").ok();
    let report = sandbox.run("diff --cluster vms.json --format json").exits(1).json();
    let changes = report["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 6, "{report:#}");
    for change in changes {
        let paths =
            Vec::from_iter(change["fields"].as_array().unwrap().iter().map(|it| &it["path"]));
        assert_eq!(
            paths,
            ["config.hardware.numCoresPerSocket"],
            "the simulator ignores only that: {change:#}"
        );
    }
}
