//! A whole configuration for HAProxy, in front of a cluster's API, Ignition server and ingress.

use std::net::{IpAddr, SocketAddr};

use indexmap::IndexSet;
use ipnet::IpNet;

use super::{Export, MOST_NAMED, not_exported, require_real_infra_id, title};
use crate::check::load_balancer::{self, Purpose};
use crate::diagnostic::{Code, Report, words};
use crate::model::Role;
use crate::plan::{Machine, Plan};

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backend {
    Api,
    /// It hands the pull secret, and a token to join the cluster, to whoever asks.
    Ignition,
    Ingress,
}

struct Service {
    name: &'static str,
    port: u16,
    backend: Backend,
    options: &'static str,
    check: &'static str,
}

/// OpenShift asks that an API server be out of rotation within 30 s of failing `/readyz`.
const SERVICES: [Service; 4] = [
    Service {
        name: "api",
        port: 6443,
        backend: Backend::Api,
        options: "  balance roundrobin\n  option httpchk GET /readyz HTTP/1.0\n",
        check: "check check-ssl verify none inter 5s fastinter 1s fall 3 rise 2",
    },
    Service {
        name: "machine-config",
        port: 22623,
        backend: Backend::Ignition,
        options: "  balance roundrobin\n",
        check: "check inter 1s",
    },
    Service {
        name: "ingress-http",
        port: 80,
        backend: Backend::Ingress,
        options: "  balance source\n",
        check: "check inter 1s",
    },
    Service {
        name: "ingress-https",
        port: 443,
        backend: Backend::Ingress,
        options: "  balance source\n",
        check: "check inter 1s",
    },
];

/// A machine that the load balancer passes connections to.
struct Server<'a> {
    role: Role,
    machine: &'a Machine,
}

pub struct Balancer<'a> {
    plan: &'a Plan,
    /// With none, it listens on every address.
    own_addresses: Vec<IpAddr>,
    has_ipv6: bool,
    servers: Vec<Server<'a>>,
    /// Some server has no known address.
    resolves_names: bool,
    /// The role of the machines that run the routers.
    ingress_role: Role,
    ignition_clients: IndexSet<IpNet>,
}

impl<'a> Balancer<'a> {
    pub fn new(plan: &'a Plan, export: &Export, report: &mut Report) -> Self {
        let own_addresses =
            load_balancer::addresses(plan, &export.load_balancer, Purpose::Listening, report);
        let servers = servers(plan, export, report);
        let has_compute = plan.compute.iter().any(|pool| pool.most_machines() > 0);
        let ingress_role = if has_compute { Role::Compute } else { Role::ControlPlane };
        require_server(plan, &servers, Role::ControlPlane, "the API", report);
        require_server(plan, &servers, ingress_role, "the ingress", report);
        let machines = servers.iter().map(|server| server.machine);
        let on_dhcp = Vec::from_iter(machines.filter(|machine| machine.network.is_none()));
        if !on_dhcp.is_empty() {
            report_dhcp(plan, &on_dhcp, report);
        }
        Self {
            plan,
            own_addresses,
            has_ipv6: has_ipv6(plan, export),
            servers,
            resolves_names: !on_dhcp.is_empty(),
            ingress_role,
            ignition_clients: ignition_clients(plan, export, report),
        }
    }

    fn serves(&self, server: &Server<'_>, backend: Backend) -> bool {
        match backend {
            Backend::Api | Backend::Ignition => server.role != Role::Compute,
            // A router may stay on a schedulable control plane after workers have joined.
            Backend::Ingress => {
                server.role == self.ingress_role
                    || server.role == Role::ControlPlane && self.plan.control_plane_is_schedulable
            }
        }
    }

    pub fn configuration(&self) -> String {
        let mut text = format!("# {}.\n{COMMON}", title(self.plan, "the load balancer"));
        if self.resolves_names {
            text += BY_NAME;
        }
        for Service { name, port, backend, options, check } in SERVICES {
            text += &format!("\nlisten {name}\n{}", self.binds(port));
            if backend == Backend::Ignition {
                // A line may have only 64 words, and lines with one name add up.
                for client in &self.ignition_clients {
                    text += &format!("  acl machines src {client}\n");
                }
                text += "  tcp-request connection reject unless machines\n";
            }
            text += options;
            for server in self.servers.iter().filter(|server| self.serves(server, backend)) {
                let target = target(self.plan, server.machine, port);
                text += &format!("  server {} {target} {check}\n", server.machine.name);
            }
        }
        text
    }

    fn binds(&self, port: u16) -> String {
        match self.own_addresses.as_slice() {
            [] if self.has_ipv6 => format!("  bind [::]:{port} v4v6\n"),
            [] => format!("  bind *:{port}\n"),
            given => {
                let bind = |address| format!("  bind {}\n", SocketAddr::new(address, port));
                given.iter().copied().map(bind).collect()
            }
        }
    }
}

fn servers<'a>(plan: &'a Plan, export: &Export, report: &mut Report) -> Vec<Server<'a>> {
    let mut servers = Vec::new();
    for pool in plan.every_pool().filter(|pool| export.includes(pool)) {
        if let Some(place) = pool.asks_for_machine_sets() {
            let message = format!(
                "the machines of `{}` are left out: a MachineSet chooses their names and addresses",
                pool.name
            );
            let help =
                "if no router runs on them, export only the other pools; or else add them by hand";
            report.add(Code::ServersNotExported, place, message, help);
        } else {
            servers.extend(pool.machines.iter().map(|machine| Server { role: pool.role, machine }));
        }
    }
    servers
}

fn require_server(
    plan: &Plan,
    servers: &[Server<'_>],
    role: Role,
    what: &str,
    report: &mut Report,
) {
    if servers.iter().any(|server| server.role == role) {
        return;
    }
    let usable = plan.pools().filter(|pool| {
        pool.role == role && !pool.machines.is_empty() && pool.asks_for_machine_sets().is_none()
    });
    let help = match words::quoted_list(usable.map(|pool| &pool.name), "or") {
        pools if pools.is_empty() => {
            "give a compute pool `replicas`, without `autoscaling` or `machineSets`".to_owned()
        }
        pools => format!("this is the whole configuration: export {pools} too"),
    };
    report.add(Code::NoServer, plan.name_place, format!("{what} has no server"), help);
}

/// The networks that may fetch Ignition. A pool that is left out of the servers still needs it,
/// but bootstrap is left out only once it is gone.
fn ignition_clients(plan: &Plan, export: &Export, report: &mut Report) -> IndexSet<IpNet> {
    // The installer's default for the machine network says nothing of where the machines are.
    let stated = plan.networks.machines.iter().filter(|subnet| subnet.place.is_some());
    let networks = stated.map(|subnet| subnet.net).chain(export.ignition_from.iter().copied());
    let networks = Vec::from_iter(networks.map(|network| network.trunc()));

    let mut clients = IndexSet::from_iter(networks.iter().copied());
    let mut on_dhcp = Vec::new();
    let bootstrap = plan.bootstrap.iter().filter(|pool| export.includes(pool));
    for pool in bootstrap.chain(plan.pools()) {
        for address in pool.machines.iter().flat_map(Machine::ips) {
            if !networks.iter().any(|network| network.contains(&address)) {
                clients.insert(address.into());
            }
        }
        let with_address = pool.machines.iter().filter(|machine| machine.network.is_some());
        if pool.most_machines() > with_address.count() as u64 {
            on_dhcp.push(&pool.name);
        }
    }
    if networks.is_empty() && !on_dhcp.is_empty() {
        let message = format!(
            "port 22623 must serve the cluster's machines alone, and nothing tells where DHCP puts those of {}",
            words::quoted_list(on_dhcp, "and")
        );
        let help = "set `networking.machineNetwork`, or give the export the networks that may fetch Ignition";
        report.add(Code::UnknownIgnitionClients, plan.name_place, message, help);
    }
    clients
}

fn report_dhcp(plan: &Plan, machines: &[&Machine], report: &mut Report) {
    if machines.iter().any(|machine| machine.name_place.is_none()) {
        require_real_infra_id(plan, report);
    }
    let names = words::some_of(machines.iter().map(|machine| &machine.name), MOST_NAMED);
    let message =
        format!("machines that use DHCP have no known address, and are reached by name: {names}");
    let help = format!(
        "have DNS resolve them in {}; any that a MachineSet makes has another name",
        plan.domain
    );
    not_exported(plan.name_place, message, help, report);
}

fn has_ipv6(plan: &Plan, export: &Export) -> bool {
    let networks = plan.networks.machines.iter().map(|subnet| subnet.net);
    let addresses = plan.machines().flat_map(|(_, machine)| machine.addresses());
    networks
        .chain(export.ignition_from.iter().copied())
        .chain(addresses.map(|address| address.host.net))
        .any(|network| network.addr().is_ipv6())
}

/// One address is enough, even where the machine has two.
fn target(plan: &Plan, machine: &Machine, port: u16) -> String {
    match machine.ips().next() {
        Some(address) => SocketAddr::new(address, port).to_string(),
        None => format!("{}.{}:{port}", machine.name, plan.domain),
    }
}
