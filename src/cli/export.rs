//! `capvgen export`

use std::net::IpAddr;

use super::flags::{Flags, OneInput};
use super::{Exit, Outcome, terminal};
use crate::export::{Export, Tool};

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
    Ansible(ForTool),
    /// A bash script that creates the machines with govc
    #[command(after_help = "Example:
  capvgen export govc mycluster --template rhcos --pool worker > create.sh")]
    Govc(ForTool),
    /// A PowerShell script that creates the machines with PowerCLI
    #[command(after_help = "Example:
  capvgen export powercli mycluster --template rhcos --ignition-dir mycluster > create.ps1")]
    Powercli(ForTool),
    /// The records of the API, the ingress and each static machine, for a zone file's $INCLUDE
    #[command(after_help = "Example:
  capvgen export dns mycluster --load-balancer 192.168.10.4 > cluster.zone")]
    Dns(ForDns),
    /// A configuration for HAProxy, with the ports 6443, 22623, 80 and 443
    #[command(after_help = "Example:
  capvgen export haproxy mycluster > haproxy.cfg")]
    Haproxy(ForNetwork),
    /// The install-config with the `master` and `worker` pool files merged in, secrets and all
    #[command(after_help = "Example:
  capvgen export install-config mycluster --machine-pool pools.yaml > merged.yaml")]
    InstallConfig(ForInstaller),
}

#[derive(clap::Args)]
struct Machines {
    #[command(flatten)]
    input: OneInput,

    /// Only this pool, of which `bootstrap` is one; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pool: Vec<String>,
}

#[derive(clap::Args)]
struct ForDns {
    /// The PTR records instead
    #[arg(long)]
    reverse: bool,

    /// `csv` has both kinds of record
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
struct ForNetwork {
    #[command(flatten)]
    machines: Machines,

    /// The load balancer's address, in the place of the VIPs; one for each family
    #[arg(long, value_name = "ADDRESS", value_delimiter = ',')]
    load_balancer: Vec<IpAddr>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct ForTool {
    #[command(flatten)]
    machines: Machines,
    /// The name or path of the RHCOS template, in the place of each failure domain's
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    template: Option<String>,
    /// The folder of the .ign files, as seen from where the tool will run
    #[arg(long, value_name = "DIR", default_value = ".")]
    ignition_dir: String,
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
        Target::Terraform(args) => for_tool(Tool::Terraform, args),
        Target::Ansible(args) => for_tool(Tool::Ansible, args),
        Target::Govc(args) => for_tool(Tool::Govc, args),
        Target::Powercli(args) => for_tool(Tool::PowerCli, args),
        Target::Dns(ForDns { format: DnsFormat::Csv, network, .. }) => {
            for_network(Tool::DnsCsv, network)
        }
        Target::Dns(ForDns { reverse: true, network, .. }) => {
            for_network(Tool::ReverseDns, network)
        }
        Target::Dns(args) => for_network(Tool::Dns, &args.network),
        Target::Haproxy(args) => for_network(Tool::Haproxy, args),
        Target::InstallConfig(args) => {
            print(&Export::new(Tool::Installer), &args.input, &args.flags)
        }
    }
}

impl Machines {
    fn export(&self, tool: Tool) -> Export {
        self.pool.iter().fold(Export::new(tool), Export::pool)
    }
}

fn for_tool(tool: Tool, args: &ForTool) -> Outcome {
    let export = args.machines.export(tool).ignition_dir(&args.ignition_dir);
    print(&args.template.iter().fold(export, Export::template), &args.machines.input, &args.flags)
}

fn for_network(tool: Tool, args: &ForNetwork) -> Outcome {
    let export =
        args.load_balancer.iter().copied().fold(args.machines.export(tool), Export::load_balancer);
    print(&export, &args.machines.input, &args.flags)
}

fn print(export: &Export, input: &OneInput, flags: &Flags) -> Outcome {
    let mut cluster = flags.workspace().cluster(&input.input);
    if let Some((message, help)) = cluster.plan().and_then(|plan| export.unknown_pool(plan)) {
        return Err(terminal::usage(message, &help));
    }
    let text = cluster.export(export);
    terminal::findings(&cluster.diagnostics());
    terminal::print(text.ok_or(Exit::INVALID)?)
}
