//! `export dhcp`. The real servers read it in `tests/tools`.

use crate::common::*;

const SERVERS: [&str; 3] = ["kea", "dnsmasq", "dhcpd"];

#[test]
fn each_server_gets_every_adapter_and_the_options_of_its_subnet_or_its_own() {
    let sandbox = Sandbox::with_hosts();
    sandbox.edit("hosts.csv", "10.32/24,192.168.10.1", "10.32/24,192.168.10.254");
    let mut all = String::new();
    for server in SERVERS {
        for flags in ["--pool worker,db", "--pool db --fragment"] {
            all += &sandbox
                .run(&format!("export dhcp --server {server} {flags} --strict"))
                .ok()
                .stdout;
        }
    }
    insta::assert_snapshot!(all);
}

#[test]
fn what_cannot_be_reserved_is_named() {
    let sandbox = Sandbox::with_hosts();
    let export = |flags: &str| sandbox.run(&format!("export dhcp --server dnsmasq {flags}"));
    sandbox.edit("hosts.csv", "00:50:56:00:0a:20", "");
    assert_eq!(export("").ok().says("no reservation: app-1").codes(), ["not-exported"]);
    sandbox.edit("hosts.csv", "00:50:56:00:0a:1f", "");
    assert_eq!(export("--pool worker").exits(3).codes(), ["cannot-export"]);

    sandbox.edit("hosts.csv", "10.22/24", "10.22/25");
    assert_eq!(export("--pool master").exits(3).says("lies within").codes(), ["cannot-export"]);
    sandbox.edit("hosts.csv", "boot,", "12h,");
    assert_eq!(export("--pool bootstrap").exits(3).says("`12h`").codes(), ["cannot-export"]);

    sandbox.edit(
        "pools.yaml",
        "nameservers",
        "  - {network: nfs, ranges: ['fd00::40-fd00::49'], prefix: 64}\nnameservers",
    );
    export("--pool db --strict").ok();
    sandbox.edit("pools.yaml", "replicas: 2", "replicas: 2\naddressing: dhcp");
    assert_eq!(export("--pool db").exits(3).says("fd00::40/64").codes(), ["address-not-exported"]);
    sandbox.edit("pools.yaml", "nameservers: [", "nameservers: ['fd00::53', ");
    let run = export("--pool db --allow address-not-exported").exits(3).says("fd00::53");
    assert_eq!(run.codes(), ["dropped-nameservers"]);
}
