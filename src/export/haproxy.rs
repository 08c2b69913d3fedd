//! A whole configuration for HAProxy, in front of a cluster's API, Ignition server and ingress.

use std::net::{IpAddr, SocketAddr};

use super::{Export, not_exported, title, warn_of_a_derived_id, warn_of_extras};
use crate::diagnostic::{Report, words};
use crate::model::Role;
use crate::plan::{Extra, Machine, Plan, Pool};

const COMMON: &str = "
global
  log stdout format raw local0
  maxconn 4000

defaults
  mode tcp
  log global
  option tcplog
  option dontlognull
  option log-health-checks
  option redispatch
  retries 3
  timeout connect 10s
  timeout check 10s
  timeout client 1m
  timeout server 1m
  timeout tunnel 1h
";

/// A name that does not resolve yet must not keep HAProxy from starting.
const BY_NAME: &str = "  default-server resolvers system init-addr last,libc,none

resolvers system
  parse-resolv-conf
";

struct Service {
    name: &'static str,
    port: u16,
    is_ingress: bool,
    options: &'static str,
    check: &'static str,
}

/// OpenShift asks that an API server be out of rotation within 30 s of failing `/readyz`.
const SERVICES: [Service; 4] = [
    Service {
        name: "api",
        port: 6443,
        is_ingress: false,
        options: "  balance roundrobin\n  option httpchk GET /readyz HTTP/1.0\n",
        check: "check check-ssl verify none inter 5s fastinter 1s fall 3 rise 2",
    },
    Service {
        name: "machine-config",
        port: 22623,
        is_ingress: false,
        options: "  balance roundrobin\n",
        check: "check inter 1s",
    },
    Service {
        name: "ingress-http",
        port: 80,
        is_ingress: true,
        options: "  balance source\n",
        check: "check inter 1s",
    },
    Service {
        name: "ingress-https",
        port: 443,
        is_ingress: true,
        options: "  balance source\n",
        check: "check inter 1s",
    },
];

pub fn configuration(plan: &Plan, export: &Export, report: &mut Report) -> String {
    super::warn_of_a_taken_address(plan, export, report);
    let pools = Vec::from_iter(plan.every_pool().filter(|it| export.takes(it)));
    let of_sets = [Extra::Autoscaling, Extra::MachineSets];
    let (unnamed, named): (Vec<_>, Vec<_>) =
        pools.into_iter().partition(|pool| of_sets.iter().any(|it| pool.extra(*it).is_some()));
    for pool in unnamed {
        warn_of_extras(
            pool,
            &of_sets,
            "add its machines by hand: a MachineSet chooses their names and addresses",
            report,
        );
    }
    let machines = Vec::from_iter(
        named.iter().flat_map(|pool| pool.machines.iter().map(|it| (pool.role, it))),
    );

    let by_name = Vec::from_iter(machines.iter().map(|it| it.1).filter(|it| it.network.is_none()));
    if !by_name.is_empty() {
        let names = words::some_of(by_name.iter().map(|it| &it.name), 12);
        let message = format!(
            "machines that use DHCP have no known address, and are reached by name: {names}"
        );
        let help = format!(
            "have DNS resolve them in {}; any that a MachineSet makes has another name",
            plan.domain
        );
        not_exported(plan.name_place, message, help, report);
    }
    if by_name.iter().any(|it| it.name_place.is_none()) {
        warn_of_a_derived_id(plan, report);
    }

    let ingress = if plan.compute.iter().all(|it| it.most_machines() == 0) {
        Role::ControlPlane
    } else {
        Role::Compute
    };
    for (role, what) in [(Role::ControlPlane, "API"), (ingress, "ingress")] {
        let is_left_out = |pool: &&Pool| pool.role == role && !export.takes(pool);
        if let Some(pool) =
            plan.pools().find(is_left_out).filter(|_| !machines.iter().any(|it| it.0 == role))
        {
            let message = format!("the {what} has no server, because `{}` is left out", pool.name);
            not_exported(
                plan.name_place,
                message,
                "this is the whole configuration: name every pool that runs",
                report,
            );
        }
    }
    let mut text = format!(
        "# {}.\n{COMMON}{}",
        title(plan, "the load balancer"),
        if by_name.is_empty() { "" } else { BY_NAME }
    );
    for service in &SERVICES {
        text += &format!(
            "\nlisten {}\n{}{}",
            service.name,
            binds(plan, export, service.port),
            service.options
        );
        let serves =
            |role: Role| if service.is_ingress { role == ingress } else { role != Role::Compute };
        for (_, machine) in machines.iter().filter(|(role, _)| serves(*role)) {
            text += &format!(
                "  server {} {} {}\n",
                machine.name,
                target(plan, machine, service.port),
                service.check
            );
        }
    }
    text
}

fn binds(plan: &Plan, export: &Export, port: u16) -> String {
    let mut known = plan
        .networks
        .machines
        .iter()
        .map(|it| it.net.addr())
        .chain(plan.machines().flat_map(|(_, it)| it.addresses()).map(|it| it.host.net.addr()));
    match export.load_balancer.as_slice() {
        [] if known.any(|it: IpAddr| it.is_ipv6()) => format!("  bind [::]:{port} v4v6\n"),
        [] => format!("  bind *:{port}\n"),
        given => {
            given.iter().map(|it| format!("  bind {}\n", SocketAddr::new(*it, port))).collect()
        }
    }
}

/// One address is enough, even where the machine has two.
fn target(plan: &Plan, machine: &Machine, port: u16) -> String {
    match machine.addresses().first() {
        Some(address) => SocketAddr::new(address.host.net.addr(), port).to_string(),
        None => format!("{}.{}:{port}", machine.name, plan.domain),
    }
}
