//! Other views of a plan: for people, for the installer, and for the tools that make VMs.

mod agent;
mod ansible;
mod anti_affinity;
mod batch;
mod dhcp;
mod dns;
mod govc;
mod haproxy;
mod install_config;
mod lookups;
mod losses;
mod nmstate;
mod overview;
mod powercli;
pub mod scaffold;
mod spreadsheet;
mod terraform;
mod vm;

use std::net::IpAddr;

use ipnet::IpNet;

use crate::check::{self, Checked};
use crate::diagnostic::{Code, Report, words};
use crate::input::Texts;
use crate::model::{DatastorePath, Install};
use crate::plan::{Inventory, Machine, Plan, Pool};
use batch::Batch;
use losses::not_exported;

#[cfg(feature = "cli")]
pub use overview::FleetTotals;
pub use overview::{Overview, PlannedMachine};

/// A program that can be given the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Variables, as JSON, for capvgen's Terraform module.
    Terraform,
    /// An inventory for capvgen's playbook.
    Ansible,
    /// A bash script.
    Govc,
    /// A PowerShell script.
    PowerCli,
    /// The install-config with the `master` and `worker` pool files merged in, secrets and all.
    Installer,
    /// The address records of the API, the ingress and each static machine, for a zone file.
    Dns,
    /// The PTR records of the planned addresses, for a reverse zone file.
    ReverseDns,
    /// The address records and the PTR records, as CSV.
    DnsCsv,
    /// A configuration for Kea's DHCPv4 server, which reserves each address for its MAC address.
    Kea,
    /// The DHCP reservations, for dnsmasq.
    Dnsmasq,
    /// The DHCP reservations, for ISC's dhcpd.
    Dhcpd,
    /// A whole configuration for HAProxy.
    Haproxy,
    /// `agent-config.yaml`, for the agent installer.
    AgentConfig,
    /// `nodes-config.yaml`, for `oc adm node-image create`. It needs a pool or a machine.
    NodesConfig,
}

/// What to export, and for which tool. [`Tool::Installer`] and [`Tool::AgentConfig`] always cover
/// the whole cluster, and need nothing but [`Export::new`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    tool: Tool,
    pools: Vec<String>,
    machines: Vec<String>,
    template: Option<String>,
    iso: Option<DatastorePath>,
    ignition_dir: String,
    load_balancer: Vec<IpAddr>,
    ignition_from: Vec<IpNet>,
    is_fragment: bool,
}

impl Export {
    /// Every machine, cloned from its failure domain's template, with Ignition files in `.`.
    pub fn new(tool: Tool) -> Self {
        Self {
            tool,
            pools: Vec::new(),
            machines: Vec::new(),
            template: None,
            iso: None,
            ignition_dir: ".".to_owned(),
            load_balancer: Vec::new(),
            ignition_from: Vec::new(),
            is_fragment: false,
        }
    }

    /// Adds a pool, of which `bootstrap` is one. Once any is named, the others are left out.
    pub fn pool(mut self, name: impl Into<String>) -> Self {
        self.pools.push(name.into());
        self
    }

    /// Adds a machine. Once any is named, the others are left out, but stay in their DRS rule. Only
    /// [`Tool::NodesConfig`] and the tools that make VMs, but for Terraform, take this.
    pub fn machine(mut self, name: impl Into<String>) -> Self {
        self.machines.push(name.into());
        self
    }

    /// Makes empty VMs that boot this agent image, in the place of clones with Ignition.
    pub fn iso(mut self, image: DatastorePath) -> Self {
        self.iso = Some(image);
        self
    }

    /// Sets the name or path of the RHCOS template, in the place of each failure domain's.
    pub fn template(mut self, name: impl Into<String>) -> Self {
        self.template = Some(name.into());
        self
    }

    /// Sets the folder of the `.ign` files, as seen from where the tool will run.
    pub fn ignition_dir(mut self, folder: impl Into<String>) -> Self {
        self.ignition_dir = folder.into();
        self
    }

    /// Adds an address of the load balancer: for DNS in the place of the VIPs, and for HAProxy to
    /// listen on.
    pub fn load_balancer(mut self, address: IpAddr) -> Self {
        self.load_balancer.push(address);
        self
    }

    /// Adds a network to which HAProxy serves Ignition, beside the machine networks and the planned
    /// addresses. `"192.168.20.0/24".parse()` gives one.
    pub fn ignition_from(mut self, network: IpNet) -> Self {
        self.ignition_from.push(network);
        self
    }

    /// Gives a DHCP server the reservations alone, to include in a configuration that has the subnets.
    pub fn fragment(mut self) -> Self {
        self.is_fragment = true;
        self
    }

    pub(crate) fn makes_vms(&self) -> bool {
        matches!(self.tool, Tool::Terraform | Tool::Ansible | Tool::Govc | Tool::PowerCli)
    }

    pub(crate) fn is_for_the_installer(&self) -> bool {
        self.tool == Tool::Installer
    }

    /// Whether its result is about VMs that the user makes.
    fn is_for_new_vms(&self) -> bool {
        self.makes_vms() || self.tool == Tool::NodesConfig
    }

    fn is_narrowed(&self) -> bool {
        !self.pools.is_empty() || !self.machines.is_empty()
    }

    fn includes(&self, pool: &Pool) -> bool {
        !pool.is_gone
            && (self.pools.is_empty() || self.pools.contains(&pool.name))
            && (self.machines.is_empty() || pool.machines.iter().any(|machine| self.names(machine)))
    }

    fn names(&self, machine: &Machine) -> bool {
        self.machines.contains(&machine.name)
    }

    /// The machines that a tool is to make, or an image to know.
    fn chosen_machines<'a>(&self, plan: &'a Plan) -> Vec<(&'a Pool, &'a Machine)> {
        let pools = plan.every_pool().filter(|pool| self.makes(plan, pool));
        let machines =
            pools.flat_map(|pool| pool.machines.iter().map(move |machine| (pool, machine)));
        machines.filter(|(_, machine)| self.machines.is_empty() || self.names(machine)).collect()
    }

    /// Whether a tool that makes VMs is given this pool.
    fn makes(&self, plan: &Plan, pool: &Pool) -> bool {
        self.includes(pool) && batch::is_for_the_user(plan, pool)
    }

    /// The pools that this export would hold, but that the Machine API makes.
    pub(crate) fn left_to_the_machine_api<'a>(&self, plan: &'a Plan) -> Vec<&'a str> {
        let is_left =
            |pool: &&Pool| self.is_for_new_vms() && self.includes(pool) && !self.makes(plan, pool);
        plan.pools().filter(is_left).map(|pool| pool.name.as_str()).collect()
    }

    /// The pools with machines that the choice of pools leaves out.
    #[cfg(feature = "cli")]
    pub(crate) fn pools_not_chosen<'a>(&self, plan: &'a Plan) -> Vec<&'a str> {
        if self.pools.is_empty() {
            return Vec::new();
        }
        let is_left = |pool: &&Pool| {
            !pool.is_gone && !pool.machines.is_empty() && !self.pools.contains(&pool.name)
        };
        plan.every_pool().filter(is_left).map(|pool| pool.name.as_str()).collect()
    }

    /// Returns a message and a remedy, if the export names a pool or machine that it cannot have.
    pub(crate) fn impossible_choice(&self, plan: &Plan) -> Option<(String, String)> {
        if plan.bootstrap.iter().any(|pool| pool.is_gone && self.pools.contains(&pool.name)) {
            let message = "`bootstrapComplete` takes bootstrap out of every export";
            return Some((
                message.to_owned(),
                "choose another pool, or set it to false".to_owned(),
            ));
        }
        let pools = || plan.every_pool().map(|pool| pool.name.as_str());
        if let Some(unknown) = self.pools.iter().find(|wanted| !pools().any(|name| name == *wanted))
        {
            let help = format!("use {}", words::quoted_list(pools(), "or"));
            return Some((format!("there is no pool `{unknown}`"), help));
        }
        if self.machines.is_empty() {
            return None;
        }
        if self.tool == Tool::Terraform || !self.is_for_new_vms() {
            let message =
                "this export holds every machine, since its tool would remove any that it lacked";
            return Some((message.to_owned(), "choose no machine".to_owned()));
        }
        let pools = plan.every_pool().filter(|pool| {
            !pool.is_gone && (self.pools.is_empty() || self.pools.contains(&pool.name))
        });
        let names = Vec::from_iter(
            pools.flat_map(|pool| &pool.machines).map(|machine| machine.name.as_str()),
        );
        let unknown = self.machines.iter().find(|wanted| !names.contains(&wanted.as_str()))?;
        let among = if self.pools.is_empty() { "" } else { " in the chosen pools" };
        let help = words::did_you_mean(unknown, names)
            .unwrap_or_else(|| "use a name that the plan lists".to_owned());
        Some((format!("there is no machine `{unknown}`{among}"), help))
    }

    /// The text is of no use if the report gains an error.
    pub(crate) fn write(
        &self,
        plan: &Checked,
        texts: &Texts,
        inventory: Option<&Inventory>,
        report: &mut Report,
    ) -> Option<String> {
        if let Some((message, help)) = self.impossible_choice(plan) {
            report.add(Code::CannotExport, plan.name_place, message, help);
            return None;
        }
        let write: fn(&Batch<'_>, &mut Report) -> String = match self.tool {
            Tool::Terraform => terraform::variables,
            Tool::Ansible => ansible::inventory,
            Tool::Govc => govc::script,
            Tool::PowerCli => powercli::script,
            Tool::Dns | Tool::ReverseDns | Tool::DnsCsv => {
                return Some(dns::records(plan, self, report));
            }
            Tool::Kea | Tool::Dnsmasq | Tool::Dhcpd => {
                return Some(dhcp::configuration(plan, self, report));
            }
            Tool::Haproxy => return Some(haproxy::configuration(plan, self, report)),
            Tool::AgentConfig => return agent::agent_config(plan, report),
            Tool::NodesConfig => return agent::nodes_config(plan, self, report),
            Tool::Installer => {
                let whole =
                    crate::input::config::as_json(texts.config?, &texts.config_bases, report)?;
                return Some(install_config::merge(plan, whole, report));
            }
        };
        if plan.unplaced.is_some() {
            check::require_place_in_vcenter(plan, "a VM", report);
            return None;
        }
        Some(write(&Batch::new(plan, self, inventory, report), report))
    }
}

/// Returns one line for the top of a file. Every part of it is a DNS name or our own word.
fn title(plan: &Plan, what: &str) -> String {
    format!("Written by capvgen: {what} of {}", plan.domain)
}

/// The cluster knows its folder and its machines by the ID that the installer draws. The agent
/// installer is told both instead.
fn require_real_infra_id(plan: &Plan, report: &mut Report) {
    if plan.infra_id_is_derived && plan.install != Install::Agent {
        let message = format!(
            "the infra ID `{}` is derived, and the installer will choose another at random",
            plan.infra_id
        );
        let help = "set `infraID` in `capvgen.yaml` to that of the installer's `metadata.json`, or export from the installer's folder";
        report.add(Code::DerivedInfraId, plan.name_place, message, help);
    }
}
