//! The DNS records under BIND's checker, and the load balancer under real HAProxy, on loopback.

use std::collections::BTreeSet;

use crate::common::*;
use crate::{Daemon, eventually, free_ports};

#[test]
#[ignore = "needs named-checkzone"]
fn bind_loads_every_record() {
    for case in ["static-ipv4", "static-ipv6", "static-dual-stack-masters", "minimal"] {
        let sandbox = Sandbox::with_case(case);
        for (flag, origin) in [("", "example.com"), ("--reverse", "arpa")] {
            let records =
                sandbox.run(&format!("export dns {flag} --load-balancer 192.168.10.4")).ok().stdout;
            sandbox.write("records", &records);
            sandbox.write("zone", "$TTL 60\n@ SOA ns.example.org. root.example.org. 1 1 1 1 1\n@ NS ns.example.org.\n$INCLUDE records\n");
            let loaded = sandbox
                .shell(&format!("named-checkzone -i local -k fail -D {origin} zone"))
                .ok()
                .stdout;
            let words = |line: &str| {
                Vec::from_iter(line.split_whitespace().filter(|it| *it != "60")).join(" ")
            };
            let loaded = BTreeSet::from_iter(loaded.lines().map(words));
            assert!(
                records.lines().count() > 2
                    && records.lines().all(|it| it.starts_with(';') || loaded.contains(it)),
                "{records}{loaded:#?}"
            );
        }
    }
}

#[test]
#[ignore = "needs haproxy"]
fn haproxy_accepts_every_kind_of_addressing() {
    for case in ["static-ipv4", "static-ipv6", "static-dual-stack-masters", "minimal"] {
        let sandbox = Sandbox::with_case(case);
        // No name is looked up.
        sandbox.write(
            "haproxy.cfg",
            sandbox.run("export haproxy").ok().stdout.replace("last,libc,none", "last,none"),
        );
        assert!(
            !sandbox.shell("haproxy -c -f haproxy.cfg").ok().both().contains("WARNING"),
            "{case}"
        );
    }
}

/// Each machine answers with its address, but not on `/readyz` while a file has that name.
const MACHINES: &str = "import http.server, os, ssl, sys, threading
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        address = self.server.server_address[0]
        self.send_response(500 if self.path == '/readyz' and os.path.exists(address) else 200)
        self.end_headers()
        self.wfile.write(address.encode())
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain('cert.pem', 'key.pem')
for last in range(20, 26):
    for port in sys.argv[1:]:
        server = http.server.ThreadingHTTPServer((f'127.0.10.{last}', int(port)), Handler)
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever).start()
";

#[test]
#[ignore = "needs haproxy, openssl, curl and Python"]
fn bootstrap_leaves_rotation_when_its_health_check_fails() {
    let sandbox = Sandbox::with_case("static-ipv4");
    let ports: [u16; 4] = free_ports();
    let mut text = sandbox
        .run("export haproxy --load-balancer 127.0.0.1")
        .ok()
        .stdout
        .replace("192.168.10.", "127.0.10.");
    for (real, port) in [6443, 22623, 80, 443].into_iter().zip(ports) {
        text = text
            .replace(&format!(":{real} "), &format!(":{port} "))
            .replace(&format!(":{real}\n"), &format!(":{port}\n"));
    }
    sandbox.write("haproxy.cfg", text);
    sandbox.write("machines.py", MACHINES);
    sandbox.shell("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=node -keyout key.pem -out cert.pem").ok();
    let _machines = Daemon::start(
        &sandbox,
        &format!("python machines.py {}", ports.map(|it| it.to_string()).join(" ")),
    );
    let _haproxy = Daemon::start(&sandbox, "haproxy -f haproxy.cfg");

    let answering = |port: u16| {
        let asked = sandbox.shell(&format!("for _ in 1 2 3 4 5 6 7 8; do curl -sk --noproxy '*' https://127.0.0.1:{port}/; echo; done"));
        Vec::from_iter(BTreeSet::from_iter(
            asked.stdout.lines().map(|it| it.replace("127.0.10.", "")),
        ))
        .join(" ")
    };
    for port in &ports[..2] {
        assert!(
            eventually(|| answering(*port) == "20 21 22 23"),
            "{}",
            sandbox.read("haproxy.log")
        );
    }
    for port in &ports[2..] {
        assert!(eventually(|| ["24", "25"].contains(&answering(*port).as_str())));
    }
    sandbox.write("127.0.10.20", "");
    assert!(eventually(|| answering(ports[0]) == "21 22 23"), "{}", sandbox.read("haproxy.log"));
}
