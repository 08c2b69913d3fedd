//! The DHCP reservations, under each server's own check. No server is started.

use crate::common::*;

fn check(sandbox: &Sandbox, server: &str, configuration: &str) -> Run {
    sandbox.write("checked.conf", configuration);
    sandbox.shell(match server {
        "kea" => "KEA_LOCKFILE_DIR=$PWD KEA_PIDFILE_DIR=$PWD kea-dhcp4 -t checked.conf",
        "dnsmasq" => "dnsmasq --test --conf-file=checked.conf",
        _ => "dhcpd -t -cf checked.conf",
    })
}

#[test]
#[ignore = "needs kea-dhcp4, dnsmasq and dhcpd"]
fn each_server_accepts_the_whole_configuration_and_the_fragment() {
    let sandbox = Sandbox::with_hosts();
    // A name that is a keyword, one that starts as a number, and a host with options of its own.
    sandbox.edit("hosts.csv", "app-0", "host");
    sandbox.edit("hosts.csv", "app-1", "1-a");
    sandbox.edit(
        "hosts.csv",
        "10.32/24,192.168.10.1,192.168.10.2",
        "10.32/24,,192.168.10.2 192.168.10.3",
    );
    let including = [
        (
            "kea",
            r#"{"Dhcp4": {"subnet4": [{"id": 1, "subnet": "192.168.10.0/24", "reservations": <?include "fragment"?>}]}}"#,
        ),
        ("dnsmasq", "dhcp-range=192.168.10.100,192.168.10.200\nconf-file=fragment\n"),
        ("dhcpd", "subnet 192.168.10.0 netmask 255.255.255.0 {}\ninclude \"fragment\";\n"),
    ];
    for (server, own_configuration) in including {
        let export = |flags: &str| {
            sandbox.run(&format!("export dhcp --server {server} {flags}")).ok().stdout
        };
        let whole = export("");
        let accepted = check(&sandbox, server, &whole).ok();
        assert!(!accepted.both().contains("WARNING"), "{}", accepted.both());
        let fragment = export("--fragment --pool master,worker");
        sandbox.write("fragment", &fragment);
        check(&sandbox, server, own_configuration).ok();

        // The check does read the reservations.
        check(&sandbox, server, &edit(&whole, "0a:15", "0a:zz")).exits(1);
        sandbox.write("fragment", edit(&fragment, "0a:15", "0a:zz"));
        check(&sandbox, server, own_configuration).exits(1);
    }
}
