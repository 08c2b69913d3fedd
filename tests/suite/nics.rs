//! MAC addresses, addresses on later network adapters, and the state of an install.

use serde_json::{Value, json};

use crate::common::*;

const KARGS: &str = "guestinfo.afterburn.initrd.network-kargs";
const MAC_RANGES: &str =
    "macRanges: ['00:50:56:00:0b:00-00:50:56:00:0b:0f', '00:50:56:00:0c:00-00:50:56:00:0c:0f']\n";

fn spec(sandbox: &Sandbox, name: &str) -> Value {
    let files = split(&sandbox.run("generate --stdout").ok().stdout);
    yaml(&files[&format!("cluster-api/machines/10_inframachine_{name}.yaml")])["spec"].take()
}

/// A text, and what takes its place.
type Edit<'a> = (&'a str, &'a str);

/// The codes of the findings after each of these edits of `pools.yaml`.
fn assert_findings(cases: &[(&[Edit<'_>], &[&str])]) {
    for (edits, codes) in cases {
        let sandbox = Sandbox::with_hosts();
        for (from, to) in *edits {
            sandbox.edit("pools.yaml", from, to);
        }
        let run = sandbox.run("validate");
        assert_eq!(run.codes(), *codes, "{edits:?}\n{}", run.stderr);
    }
}

#[test]
fn a_machine_keeps_its_mac_addresses_when_its_neighbours_come_and_go() {
    let sandbox = Sandbox::with_hosts();
    let second = json!(["00:50:56:00:0b:01", "00:50:56:00:0c:01"]);
    assert_eq!(sandbox.machine("db-1")["macAddresses"], second);
    sandbox.edit("pools.yaml", "replicas: 2", "replicas: 2\nretired: [0]");
    assert_eq!(sandbox.machine("db-1")["macAddresses"], second);
    assert_eq!(sandbox.machine("db-2")["macAddresses"][0], "00:50:56:00:0b:02");

    let own = "hosts: [{macAddresses: [0200.0000.00AA, 02-00-00-00-00-BB]}, {}]";
    sandbox.edit("pools.yaml", "retired: [0]", own);
    assert_eq!(
        sandbox.machine("db-0")["macAddresses"],
        json!(["02:00:00:00:00:aa", "02:00:00:00:00:bb"])
    );
    assert_eq!(sandbox.machine("db-1")["macAddresses"], second);
}

#[test]
fn bootstrap_takes_the_first_of_each_range_unless_the_agent_installs() {
    let sandbox = Sandbox::with_hosts();
    sandbox.write("capvgen.yaml", "install: upi\nmachinePools: pools.yaml");
    sandbox.edit(
        "install-config.yaml",
        "    vcenters:",
        "    apiVIPs: [192.168.10.5]\n    ingressVIPs: [192.168.10.6]\n    vcenters:",
    );
    sandbox.edit(
        "install-config.yaml",
        "metadata:",
        "compute: [{name: worker, replicas: 0}]\nmetadata:",
    );
    sandbox.edit("pools.yaml", "name: db\nreplicas: 2", "name: master\nreplicas: 3");
    let first =
        |machine: Value| [&machine["addresses"][0], &machine["macAddresses"][0]].map(Value::clone);
    assert_eq!(first(sandbox.machine("db-0")), ["192.168.10.41/24", "00:50:56:00:0b:01"]);
    sandbox.edit("capvgen.yaml", "upi", "upi\nbootstrapComplete: true");
    assert_eq!(first(sandbox.machine("db-0")), ["192.168.10.41/24", "00:50:56:00:0b:01"]);
    sandbox.edit("capvgen.yaml", "upi", "agent");
    assert_eq!(first(sandbox.machine("db-0")), ["192.168.10.40/24", "00:50:56:00:0b:00"]);
    assert_eq!(sandbox.run("plan --format json").json()["totals"]["machines"], 3);
}

#[test]
fn kargs_bind_each_address_to_its_adapter() {
    let sandbox = Sandbox::with_hosts();
    let bound = spec(&sandbox, "db-1");
    assert_eq!(
        bound["customVMXKeys"][KARGS],
        "ip=192.168.10.41::192.168.10.1:255.255.255.0::00-50-56-00-0b-01:none \
         ip=10.0.5.41:::255.255.255.0::00-50-56-00-0c-01:none nameserver=192.168.10.2"
    );
    assert_eq!(bound["network"]["devices"][1]["macAddr"], "00:50:56:00:0c:01");
    // A lone adapter cannot be mistaken.
    assert_eq!(
        spec(&sandbox, "cp-0")["customVMXKeys"][KARGS],
        "ip=192.168.10.21::192.168.10.1:255.255.255.0:::none nameserver=192.168.10.2"
    );
    sandbox.edit("pools.yaml", "replicas: 2", "replicas: 2\naddressing: dhcp");
    assert_eq!(spec(&sandbox, "db-1")["customVMXKeys"][KARGS], Value::Null);
    assert_eq!(sandbox.machine("db-1")["addresses"], json!(["192.168.10.41/24", "10.0.5.41/24"]));
}

#[test]
fn dns_and_the_load_balancer_know_the_first_adapter_alone() {
    let sandbox = Sandbox::with_hosts();
    for export in ["dns", "haproxy"] {
        let text = sandbox.run(&format!("export {export}")).ok().stdout;
        assert!(text.contains("192.168.10.41") && !text.contains("10.0.5."), "{text}");
    }
}

#[test]
fn mac_addresses_are_usable_and_have_one_owner() {
    let first = "00:50:56:00:0b:00-00:50:56:00:0b:0f";
    assert_findings(&[
        (&[], &[]),
        (&[(first, "01:50:56:00:0b:00-01:50:56:00:0b:0f")], &["invalid-mac"]),
        (&[(first, "00:50:56:00:0b:00-0b:0f")], &["invalid-range"]),
        (&[(first, "00:50:56:00:0b:00")], &["range-exhausted"]),
        (&[(first, "00:50:56:00:0b:00-00:50:56:00:0c:00")], &["range-overlap"]),
        (&[(first, "00:50:56:00:0a:20-00:50:56:00:0a:2f")], &["range-overlap"]),
        (&[(first, "00:50:56:3f:ff:f0-00:50:56:40:00:00")], &["reserved-mac"]),
        (&[(first, "00:0C:29:00:00:00-00:0C:29:00:00:09")], &["reserved-mac"]),
        (&[(first, "00:50:56:3f:ff:f0-00:50:56:3f:ff:ff")], &[]),
        (&[("'00:50:56:00:0b:00-00:50:56:00:0b:0f', ", "")], &["mac-count"]),
        (&[("replicas: 2", "hosts: [{macAddresses: [0200.0000.0001]}]")], &["mac-count"]),
        (
            &[("replicas: 2", "hosts: [{macAddresses: [0200.0000.0001, 0050.5600.0A15]}]")],
            &["duplicate-address"],
        ),
        (&[("replicas: 2", "hosts: [{macAddresses: [0050.5600.0b00, 0050.5600.0c00]}]")], &[]),
        (
            &[("replicas: 2", "hosts: [{macAddresses: [0050.5600.0b00, 0050.5600.0c01]}]")],
            &["range-overlap"],
        ),
        (&[(MAC_RANGES, "addressing: dhcp\n")], &["mac-count"]),
    ]);
}

#[test]
fn each_address_reaches_its_own_adapter() {
    let (first, second) = ("{ranges: [192", "{network: nfs,");
    let named = [(MAC_RANGES, ""), (first, "{interface: ens192, ranges: [192")];
    let whole_first =
        "  - {ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}\n";
    assert_findings(&[
        (&[named[0], named[1], (second, "{network: nfs, interface: ens224,")], &[]),
        (&named, &["unbound-address"]),
        (&[named[0], (second, "{network: nfs, interface: ens224,")], &["unbound-address"]),
        (&[named[1], (second, "{network: nfs, interface: ens192,")], &["duplicate-name"]),
        (&[(second, "{network: nfs, interface: 'ens:1',")], &["invalid-name"]),
        (&[(second, "{network: iscsi,")], &["invalid-value"]),
        (&[(second, "{network: nfs, gateway: 10.0.5.1,")], &["several-addresses"]),
        (&[(first, "{network: ocp-nodes, ranges: [192")], &[]),
        (&[(whole_first, ""), ("nameservers: [192.168.10.2]", "")], &[]),
        (&[("10.0.5.49", "10.0.5.40")], &["range-exhausted"]),
    ]);
}

#[test]
fn the_machine_api_takes_none_of_these_keys() {
    let range = "ranges: [192.168.10.60-192.168.10.69], prefix: 24";
    for key in [
        "macRanges: [0050.5600.0d00-0050.5600.0d0f]",
        "hosts: [macAddresses: [0050.5600.0d00]]",
        "antiAffinity: true",
        &format!("addresses: [{{interface: ens192, {range}}}]"),
        &format!("addresses: [{{network: ocp-nodes, {range}}}]"),
        "addressing: dhcp",
    ] {
        let sandbox = Sandbox::with_hosts();
        sandbox.write("pools.yaml", format!("name: db\nprovisionedBy: machine-api\n{key}"));
        let run = sandbox.run("validate --allow mixed-addressing,no-nameservers").exits(3);
        assert_eq!(run.says("the Machine API makes").codes(), ["conflicting-fields"], "{key}");
    }
}

#[test]
fn a_mac_address_has_one_owner_across_a_fleet() {
    let sandbox = Sandbox::new();
    for (name, range) in
        [("a", "0050.5600.0a00-0050.5600.0a0f"), ("b", "0050.5600.0a08-0050.5600.0a1f")]
    {
        let config = read(repository("fixtures/hosts/install-config.yaml"));
        let config = config.replace("demo", name).replace("vcenter-a", &format!("vcenter-{name}"));
        sandbox.write(&format!("{name}/install-config.yaml"), config);
        sandbox.write(&format!("{name}/capvgen.yaml"), "install: upi\nmachinePools: pools.yaml");
        sandbox.write(&format!("{name}/pools.yaml"), format!("name: worker\nmacRanges: [{range}]"));
    }
    assert_eq!(sandbox.run("validate -r .").ok().codes(), ["shared-range"; 2]);
    sandbox.edit("b/pools.yaml", "0a08", "0a02");
    let run = sandbox.run("validate -r .").exits(3).says("the MAC address 00:50:56:00:0a:02");
    assert_eq!(run.codes(), ["shared-address"; 2]);
}

#[test]
fn the_project_holds_the_load_balancer_and_the_end_of_bootstrap() {
    let sandbox = Sandbox::with_hosts();
    sandbox.run("export dns").ok().says("api.demo.example.com. IN A 192.168.10.4");
    sandbox.run("export haproxy").ok().says("bind 192.168.10.4:6443");
    sandbox
        .run("export dns --load-balancer 192.168.10.3")
        .ok()
        .says("api.demo.example.com. IN A 192.168.10.3");

    let exports =
        ["dns", "haproxy", "dhcp --server kea", "govc", "powercli", "ansible", "terraform"];
    let print = |export: &str| sandbox.run(&format!("export {export}")).ok().stdout;
    let before = exports.map(print);
    sandbox.edit("capvgen.yaml", "install:", "bootstrapComplete: true\ninstall:");
    for (export, before) in exports.into_iter().zip(before) {
        let after = print(export);
        assert!(before.contains("192.168.10.20") && !after.contains("192.168.10.20"), "{export}");
        assert!(after.contains("192.168.10.21") && after.contains("192.168.10.41"), "{export}");
    }
    sandbox.run("export govc --pool bootstrap").exits(2).says("bootstrapComplete");

    for taken in ["192.168.10.21", "192.168.10.49", "10.0.5.40"] {
        sandbox.write(
            "capvgen.yaml",
            edit(&read(repository("fixtures/hosts/capvgen.yaml")), "192.168.10.4", taken),
        );
        let run = sandbox.run("validate").exits(3).says("capvgen.yaml:5:15");
        assert_eq!(run.codes(), ["load-balancer-address"]);
    }
}

/// The review of an edit of `pools.yaml` or `hosts.csv`, in a pool with or without reservations.
fn review(addressing: &str, file: &str, from: &str, to: &str) -> Run {
    let sandbox = Sandbox::new();
    for side in ["old", "new"] {
        sandbox.copy("fixtures/hosts", side);
        let stated = format!("replicas: 2\naddressing: {addressing}");
        sandbox.edit(&format!("{side}/pools.yaml"), "replicas: 2", &stated);
    }
    sandbox.edit(&format!("new/{file}"), from, to);
    sandbox.run("diff new --against old --steps").exits(1)
}

#[test]
fn a_review_tells_what_each_edit_does() {
    let edits = [
        ("static", "hosts.csv", "0a:20", "0a:21"),
        ("static", "hosts.csv", "00:50:56:00:0a:20", ""),
        (
            "static",
            "hosts.csv",
            "app-1",
            "app-1,worker,192.168.10.33/24,192.168.10.1,192.168.10.2,0050.5600.0a21\napp-2",
        ),
        ("static", "pools.yaml", "0c:0f", "0c:ff"),
        ("static", "pools.yaml", "0c:00-", "0c:08-"),
        ("static", "pools.yaml", "10.0.5.40-", "10.0.5.42-"),
        ("static", "pools.yaml", "addressing: static", "addressing: dhcp"),
        ("dhcp", "pools.yaml", "[192.168.10.2]", "[192.168.10.3]"),
        ("static", "pools.yaml", "name: db", "name: db\nantiAffinity: true"),
        ("static", "capvgen.yaml", "10.4", "10.3\nbootstrapComplete: true"),
    ];
    let reviews = edits.map(|(addressing, file, from, to)| {
        let report = review(addressing, file, from, to).stdout;
        let is_command = |line: &&str| {
            ["oc ", "govc ", "for ", "tries=", "# "]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        let told = Vec::from_iter(report.lines().filter(|line| !is_command(line)));
        format!("# {from:?} to {to:?}\n{}\n", told.join("\n"))
    });
    insta::assert_snapshot!(reviews.join("\n"));
}

/// What `govc vm.info -json` would print of each planned VM.
fn saved_vms(sandbox: &Sandbox) -> String {
    let vms = ["cp-0", "cp-1", "cp-2", "app-0", "app-1", "db-0", "db-1"].map(|name| {
        let spec = spec(sandbox, name);
        let nics = spec["network"]["devices"].as_array().unwrap().iter().map(|device| {
            let mac = device["macAddr"].as_str().unwrap_or("00:50:56:80:12:34").to_uppercase();
            json!({"macAddress": mac, "backing": {"deviceName": device["networkName"]}})
        });
        let devices = Vec::from_iter(nics.chain([json!({"capacityInKB": 120 << 20})]));
        let keys = spec["customVMXKeys"].as_object().unwrap().iter();
        json!({"name": name, "config": {
            "name": name,
            "hardware": {"numCPU": 4, "numCoresPerSocket": 4, "memoryMB": 16384, "device": devices},
            "extraConfig": Vec::from_iter(keys.map(|(key, value)| json!({"key": key, "value": value}))),
        }})
    });
    json!({"virtualMachines": vms}).to_string()
}

#[test]
fn drift_holds_a_vm_to_its_planned_mac_addresses_and_later_addresses() {
    let sandbox = Sandbox::with_hosts();
    let drift = |saved: &str| {
        sandbox.write("vms.json", saved);
        sandbox.run("diff --cluster vms.json")
    };
    sandbox.edit("hosts.csv", "00:50:56:00:0a:20", "");
    let saved = saved_vms(&sandbox);
    drift(&saved).ok();
    drift(&edit(&saved, "0C:01", "0C:09"))
        .exits(1)
        .says("00:50:56:00:0c:09")
        .says("00:50:56:00:0c:01");
    drift(&edit(&saved, "10.0.5.41", "10.0.5.99")).exits(1).says("10.0.5.99");

    sandbox.edit("pools.yaml", "replicas: 2", "replicas: 2\naddressing: dhcp");
    drift(&saved).exits(1).says("192.168.10.41");
    drift(&saved_vms(&sandbox)).ok();
}

#[test]
fn a_clusters_own_hosts_keep_the_later_ranges_of_its_parent() {
    let sandbox = Sandbox::with_hosts();
    sandbox.write("site.yaml", "machinePools: pools.yaml");
    sandbox.edit(
        "capvgen.yaml",
        "machinePools: [pools.yaml]",
        "extends: site.yaml\nmachinePools: own.yaml",
    );
    let device = "{ipAddrs: [192.168.10.77/24], nameservers: [192.168.10.2]}";
    sandbox.write("own.yaml", format!("name: db\nreplicas: 1\nhosts: [networkDevice: {device}]"));
    assert_eq!(sandbox.machine("db-0")["addresses"], json!(["192.168.10.77/24", "10.0.5.40/24"]));
}
