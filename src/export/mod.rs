//! Other views of a plan: for people, for the installer, and for the tools that clone VMs.

mod ansible;
mod batch;
mod dhcp;
mod dns;
mod govc;
mod haproxy;
mod install_config;
mod lookups;
mod losses;
mod overview;
mod powercli;
pub mod scaffold;
mod spreadsheet;
mod terraform;
mod vm;

use std::net::IpAddr;

use ipnet::IpNet;

use crate::check::Checked;
use crate::diagnostic::{Code, Report, words};
use crate::input::Texts;
use crate::plan::{Inventory, Plan, Pool};
use batch::Batch;
use losses::not_exported;

pub use overview::{FleetTotals, Overview, PlannedMachine};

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
    /// The PTR records, likewise.
    ReverseDns,
    /// Both kinds of record, as CSV.
    DnsCsv,
    /// A configuration for Kea's DHCPv4 server, which reserves each address for its MAC address.
    Kea,
    /// The same for dnsmasq.
    Dnsmasq,
    /// The same for ISC's dhcpd.
    Dhcpd,
    /// A whole configuration for HAProxy.
    Haproxy,
}

/// What to export, and for which tool. [`Tool::Installer`] takes no choice but that.
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    tool: Tool,
    pools: Vec<String>,
    template: Option<String>,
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
            template: None,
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

    fn includes(&self, pool: &Pool) -> bool {
        !pool.is_gone && (self.pools.is_empty() || self.pools.contains(&pool.name))
    }

    /// Whether a tool that makes VMs is given this pool.
    fn makes(&self, plan: &Plan, pool: &Pool) -> bool {
        self.includes(pool) && batch::is_for_the_user(plan, pool)
    }

    /// The pools that this export would hold, but that the Machine API makes.
    pub(crate) fn left_to_the_machine_api<'a>(&self, plan: &'a Plan) -> Vec<&'a str> {
        let is_left =
            |pool: &&Pool| self.makes_vms() && self.includes(pool) && !self.makes(plan, pool);
        plan.pools().filter(is_left).map(|pool| pool.name.as_str()).collect()
    }

    /// Returns a message and a remedy, if the export names a pool that the plan does not have.
    pub(crate) fn unknown_pool(&self, plan: &Plan) -> Option<(String, String)> {
        if plan.bootstrap.iter().any(|pool| pool.is_gone && self.pools.contains(&pool.name)) {
            let message = "`bootstrapComplete` takes bootstrap out of every export";
            return Some((
                message.to_owned(),
                "choose another pool, or set it to false".to_owned(),
            ));
        }
        let names = || plan.every_pool().map(|pool| pool.name.as_str());
        let unknown = self.pools.iter().find(|wanted| !names().any(|name| name == *wanted))?;
        Some((
            format!("there is no pool `{unknown}`"),
            format!("use {}", words::quoted_list(names(), "or")),
        ))
    }

    /// The text is of no use if the report gains an error.
    pub(crate) fn write(
        &self,
        plan: &Checked,
        texts: &Texts,
        inventory: Option<&Inventory>,
        report: &mut Report,
    ) -> Option<String> {
        if let Some((message, help)) = self.unknown_pool(plan) {
            report.add(Code::CannotExport, plan.name_place, message, help);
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
            Tool::Installer => {
                let whole =
                    crate::input::config::as_json(texts.config?, &texts.config_bases, report)?;
                return Some(install_config::merge(plan, whole, report));
            }
        };
        Some(write(&Batch::new(plan, self, inventory, report), report))
    }
}

/// Returns one line for the top of a file. Every part of it is a DNS name or our own word.
fn title(plan: &Plan, what: &str) -> String {
    format!("Written by capvgen: {what} of {}", plan.domain)
}

/// The cluster knows its folder and its machines by the ID that the installer draws.
fn require_real_infra_id(plan: &Plan, report: &mut Report) {
    if plan.infra_id_is_derived {
        let message = format!(
            "the infra ID `{}` is derived, and the installer will draw another",
            plan.infra_id
        );
        let help = "set `infraID` in `capvgen.yaml` to that of the installer's `metadata.json`, or export from the installer's folder";
        report.add(Code::DerivedInfraId, plan.name_place, message, help);
    }
}
