//! The kargs, read by the program that reads them at boot.

use crate::common::*;

/// The address, gateway and DNS lines of the connections that NetworkManager would make.
fn connection(config: String, machine: usize) -> Vec<String> {
    let keys = &objects(&request(config))[machine]["spec"]["customVMXKeys"];
    let kargs = keys["guestinfo.afterburn.initrd.network-kargs"].as_str().unwrap();
    settings(&generated(kargs))
}

/// The connections that NetworkManager would make, as it prints them.
fn generated(kargs: &str) -> String {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("nm-initrd-generator");
    // Empty folders, so that nothing of this machine's is read.
    for option in ["--sysfs-dir", "--initrd-data-dir", "--run-config-dir"] {
        command.arg(option).arg(sandbox.path("."));
    }
    let run = Run::of(command.args(["--stdout", "--"]).args(kargs.split(' ')), "").ok();
    assert_eq!(run.stderr, "", "{kargs}");
    run.stdout
}

fn settings(connection: &str) -> Vec<String> {
    let keys = ["interface-name", "mac-address=", "address", "gateway", "dns="];
    let is_wanted = |line: &&str| keys.iter().any(|key| line.starts_with(key));
    // Some versions write the gateway after the address, and others on a line of its own.
    let lines = connection.lines().filter(is_wanted).map(|line| line.replace(',', "\ngateway="));
    lines.flat_map(|line| Vec::from_iter(line.lines().map(String::from))).collect()
}

/// The settings of each connection of the machine `db-1`, on a line of its own.
fn connections(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("generate").ok();
    let machine = yaml(&sandbox.read("cluster-api/machines/10_inframachine_db-1.yaml"));
    let kargs = &machine["spec"]["customVMXKeys"]["guestinfo.afterburn.initrd.network-kargs"];
    let text = generated(kargs.as_str().unwrap());
    let each = text.split("[connection]").skip(1).map(|connection| settings(connection).join(" "));
    let mut lines = Vec::from_iter(each);
    lines.sort();
    lines
}

#[test]
#[ignore = "needs nm-initrd-generator"]
fn networkmanager_puts_each_address_on_its_own_adapter() {
    let first = "address1=192.168.10.41/24 gateway=192.168.10.1 dns=192.168.10.2;";
    let second = "address1=10.0.5.41/24 dns=192.168.10.2;";
    let macs = ["mac-address=00:50:56:00:0B:01", "mac-address=00:50:56:00:0C:01"];
    let sandbox = Sandbox::with_hosts();
    assert_eq!(
        connections(&sandbox),
        [format!("{} {first}", macs[0]), format!("{} {second}", macs[1])]
    );

    sandbox.edit("pools.yaml", "{network: nfs,", "{network: nfs, interface: ens224,");
    let named = format!("interface-name=ens224 {second}");
    assert_eq!(connections(&sandbox), [named.clone(), format!("{} {first}", macs[0])]);

    // The first adapter is left to DHCP, and must still be brought up.
    sandbox.edit("pools.yaml", "  - {ranges: [192", "# {ranges: [192");
    assert_eq!(connections(&sandbox), [named, format!("{} dns=192.168.10.2;", macs[0])]);
}

#[test]
#[ignore = "needs nm-initrd-generator"]
fn networkmanager_reads_address_prefix_gateway_and_dns() {
    assert_eq!(
        connection(config("static-ipv4"), 1),
        ["address1=192.168.10.21/24", "gateway=192.168.10.1", "dns=192.168.10.2;"]
    );
    assert_eq!(
        connection(config("static-ipv6"), 1),
        ["address1=fd00:10::21/64", "gateway=fd00:10::1", "dns=fd00:10::2;"]
    );
    assert_eq!(connection(config("static-no-gateway-no-dns"), 1), ["address1=192.168.10.21/24"]);
    assert_eq!(
        connection(config("static-ipv4").replace("/24", "/20").replace("10.0/20", "0.0/20"), 1)[0],
        "address1=192.168.10.21/20"
    );

    let dual = |n: u8| {
        let v4 = [
            format!("address1=192.168.10.{n}/24"),
            "gateway=192.168.10.1".into(),
            "dns=192.168.10.2;".into(),
        ];
        [&v4[..], &[format!("address1=fd00:10::{n}/64"), "dns=fd00:10::2;".into()]].concat()
    };
    let text = config("static-dual-stack-masters");
    assert_eq!(connection(text.clone(), 1), dual(21));
    let host = "- 192.168.10.20/24\n        gateway: 192.168.10.1\n        nameservers:\n";
    let both = host.replace("/24\n", "/24\n        - fd00:10::20/64\n") + "        - fd00:10::2\n";
    assert_eq!(connection(edit(&text, host, &both), 0), dual(20));
}
