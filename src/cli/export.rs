//! `capvgen export`

use std::net::IpAddr;

use ipnet::IpNet;

use super::flags::{Flags, OneInput};
use super::{Exit, Outcome, terminal};
use crate::diagnostic::{Code, Diagnostic, words};
use crate::export::{Export, Tool};
use crate::model::DatastorePath;

#[derive(clap::Args)]
#[command(after_help = "Example:
  capvgen export govc mycluster --template rhcos > create.sh")]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// Variables for the module of `capvgen scaffold terraform`
    #[command(after_help = "Example:
  capvgen export terraform mycluster --template rhcos > machines.auto.tfvars.json")]
    Terraform(ForTool),
    /// An inventory for the playbook of `capvgen scaffold ansible`
    #[command(after_help = "Example:
  capvgen export ansible mycluster --template rhcos > inventory.yaml")]
    Ansible(ForScript),
    /// A bash script that creates the machines with govc
    #[command(after_help = "Example:
  capvgen export govc mycluster --template rhcos --pool worker > create.sh")]
    Govc(ForScript),
    /// A PowerShell script that creates the machines with PowerCLI
    #[command(after_help = "Example:
  capvgen export powercli mycluster --template rhcos --ignition-dir mycluster > create.ps1")]
    Powercli(ForScript),
    /// The records of the API, the ingress and each static machine, for a zone file's $INCLUDE
    #[command(after_help = "Example:
  capvgen export dns mycluster --load-balancer 192.168.10.4 > cluster.zone")]
    Dns(ForDns),
    /// A DHCP server's configuration, which reserves each machine's address for its MAC address
    #[command(after_help = "Example:
  capvgen export dhcp mycluster --server kea > kea-dhcp4.conf")]
    Dhcp(ForDhcp),
    /// A configuration for HAProxy, with the ports 6443, 22623, 80 and 443
    #[command(after_help = "Example:
  capvgen export haproxy mycluster > haproxy.cfg")]
    Haproxy(ForHaproxy),
    /// The install-config with the `master` and `worker` pool files merged in, secrets and all
    #[command(after_help = "Example:
  capvgen export install-config mycluster --machine-pool pools.yaml > merged.yaml")]
    InstallConfig(ForInstaller),
    /// agent-config.yaml: each machine's name, role, MAC addresses and network, for the agent installer
    #[command(after_help = "Example:
  capvgen export agent-config mycluster > agent-config.yaml")]
    AgentConfig(ForInstaller),
    /// nodes-config.yaml, for `oc adm node-image create` to add machines to a running cluster
    #[command(after_help = "Example:
  capvgen export nodes-config mycluster --machine worker-3 > nodes-config.yaml")]
    NodesConfig(ForNewNodes),
}

#[derive(clap::Args)]
struct Machines {
    #[command(flatten)]
    input: OneInput,

    /// Export only this pool; `bootstrap` counts as a pool; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pool: Vec<String>,
}

#[derive(clap::Args)]
struct ForDns {
    /// Print the reverse (PTR) records instead
    #[arg(long)]
    reverse: bool,

    /// How to print the records; `csv` has both forward and reverse ones
    #[arg(long, value_enum, default_value_t)]
    format: DnsFormat,

    #[command(flatten)]
    network: ForNetwork,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum DnsFormat {
    #[default]
    Zone,
    Csv,
}

#[derive(clap::Args)]
struct ForDhcp {
    #[command(flatten)]
    machines: Machines,

    /// The DHCP server that will read it
    #[arg(long, value_enum)]
    server: DhcpServer,

    /// Print only the reservations, to include in a configuration that has the subnets
    #[arg(long)]
    fragment: bool,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DhcpServer {
    Kea,
    Dnsmasq,
    Dhcpd,
}

#[derive(clap::Args)]
struct ForHaproxy {
    /// Also serve Ignition to this network, beside the machine networks and planned addresses; repeatable
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = network)]
    ignition_from: Vec<IpNet>,

    #[command(flatten)]
    network: ForNetwork,
}

/// A host's address with a prefix would open the port to its whole network, perhaps by a slip.
fn network(text: &str) -> Result<IpNet, String> {
    match text.parse::<IpNet>() {
        Ok(network) if network == network.trunc() => Ok(network),
        Ok(host) => Err(format!(
            "write {} for the network, or {} for the host",
            host.trunc(),
            IpNet::from(host.addr())
        )),
        Err(_) => Err("write a network such as 192.168.20.0/24 or fd00:20::/64".to_owned()),
    }
}

#[derive(clap::Args)]
struct ForNetwork {
    #[command(flatten)]
    machines: Machines,

    /// The load balancer's address, instead of `loadBalancer` or the VIPs; give it twice for dual stack
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',')]
    load_balancer: Vec<IpAddr>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct ForTool {
    #[command(flatten)]
    machines: Machines,
    /// The name or path of the RHCOS template, for each pool that names none of its own
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    template: Option<String>,
    /// The folder of the .ign files, as seen from where the tool will run
    #[arg(long, value_name = "DIR", default_value = ".")]
    ignition_dir: String,
    /// Create empty VMs that boot this agent image, such as '[ssd-1] images/agent.x86_64.iso'
    #[arg(long, value_name = "[DATASTORE] PATH", conflicts_with_all = ["template", "ignition_dir"])]
    iso: Option<DatastorePath>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct SingleMachines {
    /// Export only this machine; repeatable. No other machine is changed, or taken out of a DRS rule
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    machine: Vec<String>,
}

#[derive(clap::Args)]
struct ForScript {
    #[command(flatten)]
    single: SingleMachines,
    #[command(flatten)]
    tool: ForTool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("new").args(["pool", "machine"]).required(true).multiple(true))]
struct ForNewNodes {
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    single: SingleMachines,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct ForInstaller {
    #[command(flatten)]
    input: OneInput,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    match &args.target {
        Target::Terraform(args) => {
            print(&args.export(Tool::Terraform), &args.machines.input, &args.flags)
        }
        Target::Ansible(args) => for_script(Tool::Ansible, args),
        Target::Govc(args) => for_script(Tool::Govc, args),
        Target::Powercli(args) => for_script(Tool::PowerCli, args),
        Target::Dns(ForDns { format: DnsFormat::Csv, network, .. }) => {
            for_network(Tool::DnsCsv, network)
        }
        Target::Dns(ForDns { reverse: true, network, .. }) => {
            for_network(Tool::ReverseDns, network)
        }
        Target::Dns(args) => for_network(Tool::Dns, &args.network),
        Target::Dhcp(ForDhcp { machines, server, fragment, flags }) => {
            let export = machines.export(match server {
                DhcpServer::Kea => Tool::Kea,
                DhcpServer::Dnsmasq => Tool::Dnsmasq,
                DhcpServer::Dhcpd => Tool::Dhcpd,
            });
            print(&if *fragment { export.fragment() } else { export }, &machines.input, flags)
        }
        Target::Haproxy(args) => {
            let export = args.network.export(Tool::Haproxy);
            let export = args.ignition_from.iter().copied().fold(export, Export::ignition_from);
            print(&export, &args.network.machines.input, &args.network.flags)
        }
        Target::InstallConfig(args) => {
            print(&Export::new(Tool::Installer), &args.input, &args.flags)
        }
        Target::AgentConfig(args) => {
            print(&Export::new(Tool::AgentConfig), &args.input, &args.flags)
        }
        Target::NodesConfig(args) => {
            let export = args.single.narrow(args.machines.export(Tool::NodesConfig));
            print(&export, &args.machines.input, &args.flags)
        }
    }
}

impl Machines {
    fn export(&self, tool: Tool) -> Export {
        self.pool.iter().fold(Export::new(tool), Export::pool)
    }
}

impl ForNetwork {
    fn export(&self, tool: Tool) -> Export {
        self.load_balancer.iter().copied().fold(self.machines.export(tool), Export::load_balancer)
    }
}

impl ForTool {
    fn export(&self, tool: Tool) -> Export {
        let export = self.machines.export(tool).ignition_dir(&self.ignition_dir);
        let export = self.template.iter().fold(export, Export::template);
        self.iso.iter().cloned().fold(export, Export::iso)
    }
}

impl SingleMachines {
    fn narrow(&self, export: Export) -> Export {
        self.machine.iter().fold(export, Export::machine)
    }
}

fn for_script(tool: Tool, ForScript { single, tool: args }: &ForScript) -> Outcome {
    print(&single.narrow(args.export(tool)), &args.machines.input, &args.flags)
}

fn for_network(tool: Tool, args: &ForNetwork) -> Outcome {
    print(&args.export(tool), &args.machines.input, &args.flags)
}

fn print(export: &Export, input: &OneInput, flags: &Flags) -> Outcome {
    let mut cluster = flags.workspace().cluster(&input.input);
    if let Some((message, help)) = cluster.plan().and_then(|plan| export.impossible_choice(plan)) {
        return Err(terminal::usage(message, &help));
    }
    let text = cluster.export(export);
    let mut diagnostics = cluster.diagnostics();
    diagnostics.iter_mut().for_each(name_the_flag);
    terminal::findings(&diagnostics);
    let text = text.ok_or(Exit::INVALID)?;
    let others =
        cluster.plan().map(|plan| export.left_to_the_machine_api(plan)).unwrap_or_default();
    if !others.is_empty() {
        let names = words::quoted_list(others, "and");
        terminal::note(format!("Left out, since the Machine API makes their VMs: {names}."));
    }
    let not_chosen = cluster.plan().map(|plan| export.pools_not_chosen(plan)).unwrap_or_default();
    if !not_chosen.is_empty() {
        terminal::note(format!("Left out by --pool: {}.", words::quoted_list(not_chosen, "and")));
    }
    terminal::print(text)
}

/// The flag that answers each finding. The library has no flags, so its own help names none.
const FLAGS: &[(Code, &str)] = &[
    (Code::MissingIso, "--iso '[DATASTORE] PATH'"),
    (Code::DerivedInfraId, "--infra-id ID"),
    (Code::DefaultTemplate, "--template NAME"),
    (Code::MissingApiAddress, "--load-balancer ADDRESS"),
    (Code::LoadBalancerAddress, "--load-balancer ADDRESS"),
    (Code::NoServer, "--pool NAME"),
    (Code::ServersNotExported, "--pool NAME"),
    (Code::UnknownIgnitionClients, "--ignition-from CIDR"),
];

fn name_the_flag(diagnostic: &mut Diagnostic) {
    if let Some((_, flag)) = FLAGS.iter().find(|(code, _)| code.name() == diagnostic.code) {
        diagnostic.help += &format!(" (see `{flag}`)");
    }
}
