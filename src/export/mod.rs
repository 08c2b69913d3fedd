//! Other views of a plan: for people, for the installer, and for the tools that make VMs.

mod agent;
mod ansible;
mod anti_affinity;
mod batch;
mod choice;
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
use crate::diagnostic::{Code, Report};
use crate::input::{Texts, config};
use crate::model::{DatastorePath, Install};
use crate::plan::{Inventory, Plan};
use batch::Batch;
use losses::not_exported;

#[cfg(feature = "cli")]
pub use overview::FleetTotals;
pub use overview::{Overview, PlannedMachine};

/// A message names so many machines, and counts the rest.
const MOST_NAMED: usize = 12;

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
        let mut batch = |check_for_tool: fn(&Batch<'_>, &mut Report)| {
            if plan.unplaced.is_some() {
                check::require_place_in_vcenter(plan, "a VM", report);
                return None;
            }
            let batch = Batch::new(plan, self, inventory);
            batch.check(self, report);
            check_for_tool(&batch, report);
            Some(batch)
        };
        // Whatever writes text is given no report, so every finding comes before it.
        Some(match self.tool {
            Tool::Terraform => terraform::variables(&batch(terraform::check)?),
            Tool::Ansible => ansible::inventory(&batch(ansible::check)?),
            Tool::Govc => govc::script(&batch(govc::check)?),
            Tool::PowerCli => powercli::script(&batch(powercli::check)?),
            Tool::Dns => dns::Records::new(plan, self, report).forward_zone(),
            Tool::ReverseDns => dns::Records::new(plan, self, report).reverse_zone(),
            Tool::DnsCsv => dns::Records::new(plan, self, report).csv(),
            Tool::Kea | Tool::Dnsmasq | Tool::Dhcpd => {
                dhcp::configuration(plan, self, &dhcp::subnets(plan, self, report))
            }
            Tool::Haproxy => haproxy::Balancer::new(plan, self, report).configuration(),
            Tool::AgentConfig => agent::agent_config(plan, &agent::cluster_hosts(plan, report)?),
            Tool::NodesConfig => agent::nodes_config(plan, &agent::new_nodes(plan, self, report)?),
            Tool::Installer => {
                let whole = config::as_json(texts.config?, &texts.config_bases, report)?;
                install_config::check(plan, &whole, report);
                install_config::merge(plan, whole)
            }
        })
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
