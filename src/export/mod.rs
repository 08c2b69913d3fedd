//! Other views of a plan: for people, for the installer, and for the tools that clone VMs.

mod ansible;
mod govc;
mod install_config;
mod overview;
mod powercli;
mod terraform;
mod vm;

use std::collections::HashSet;

use crate::check::Checked;
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::ConfigSource;
use crate::plan::{Extra, Plan, Pool, Zone};
use vm::Vm;

pub use overview::{Overview, PlannedMachine};

/// A program that can be given the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Variables, as JSON, for the module in `upi/terraform`.
    Terraform,
    /// An inventory for the playbook in `upi/ansible`.
    Ansible,
    /// A bash script.
    Govc,
    /// A PowerShell script.
    PowerCli,
    /// The install-config with the `master` and `worker` pool files merged in, secrets and all.
    Installer,
}

/// What to export, and for which tool. [`Tool::Installer`] takes no choice but that.
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    tool: Tool,
    pools: Vec<String>,
    template: Option<String>,
    ignition_dir: String,
}

impl Export {
    /// Every machine, cloned from its failure domain's template, with Ignition files in `.`.
    pub fn new(tool: Tool) -> Self {
        Self { tool, pools: Vec::new(), template: None, ignition_dir: ".".to_owned() }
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

    /// The message and the remedy, if it names a pool that the plan does not have.
    pub(crate) fn unknown_pool(&self, plan: &Plan) -> Option<(String, String)> {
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
        config: ConfigSource,
        report: &mut Report,
    ) -> Option<String> {
        if let Some((message, help)) = self.unknown_pool(plan) {
            report.add(Code::CannotExport, plan.name_place, message, help);
        }
        let write: fn(&Batch<'_>, &mut Report) -> String = match self.tool {
            Tool::Terraform => terraform::variables,
            Tool::Ansible => ansible::inventory,
            Tool::Govc => govc::script,
            Tool::PowerCli => |batch, _| powercli::script(batch),
            Tool::Installer => {
                let whole = crate::input::install_config::as_json(config, report)?;
                return Some(install_config::merge(plan, whole, report));
            }
        };
        Some(write(&batch(plan, self, report), report))
    }
}

/// What a UPI tool's module is given.
struct Batch<'a> {
    plan: &'a Plan,
    vms: Vec<Vm<'a>>,
    /// The zones of those VMs, once each.
    zones: Vec<&'a Zone>,
    /// The pools that have machines, and were not chosen.
    left_out: Vec<&'a Pool>,
}

fn batch<'a>(plan: &'a Plan, choices: &'a Export, report: &mut Report) -> Batch<'a> {
    let is_chosen = |pool: &Pool| choices.pools.is_empty() || choices.pools.contains(&pool.name);
    let chosen = plan.machines().filter(|(pool, _)| is_chosen(pool));
    let vms: Vec<Vm<'_>> =
        chosen.map(|(pool, machine)| Vm::new(plan, pool, machine, choices)).collect();
    let mut seen = HashSet::new();
    let export = Batch {
        plan,
        zones: vms
            .iter()
            .map(|vm| vm.zone)
            .filter(|zone| seen.insert(std::ptr::from_ref(*zone)))
            .collect(),
        left_out: plan
            .every_pool()
            .filter(|it| !is_chosen(it) && !it.machines.is_empty())
            .collect(),
        vms,
    };
    warn_of_defaults(&export, choices, report);
    warn_of_host_groups(&export, report);
    for pool in plan.pools().filter(|pool| is_chosen(pool) && !pool.machines.is_empty()) {
        warn_of_node_settings(
            pool,
            "apply them with `oc label` and `oc adm taint` once the nodes join",
            report,
        );
    }
    for pool in plan.pools().filter(|pool| is_chosen(pool)) {
        let lost = [Extra::Autoscaling, Extra::MachineSets];
        let help = "the tool makes the least number of VMs, and no MachineSet: generate the set `gitops` for those";
        warn_of_extras(pool, &lost, help, report);
    }
    if choices.tool != Tool::Terraform {
        warn_of_crowded_disks(&export, report);
    }
    export
}

fn warn_of_defaults(export: &Batch<'_>, choices: &Export, report: &mut Report) {
    let plan = export.plan;
    if plan.infra_id_is_derived {
        let message = format!(
            "the infra ID `{}` is derived, and the installer will draw another",
            plan.infra_id
        );
        let help = "export from the installer's folder, or set the infra ID to the `infraID` of its `metadata.json`";
        report.add(Code::DerivedInfraId, plan.name_place, message, help);
    }
    let on_default = export.zones.iter().find(|zone| zone.template_place.is_none());
    if let Some(zone) = on_default.filter(|_| choices.template.is_none()) {
        let message =
            format!("the default template, `{}`, does not exist under UPI", zone.template);
        let help =
            "import the RHCOS OVA, and name it as the export's template or in `topology.template`";
        report.add(Code::DefaultTemplate, zone.place, message, help);
    }
}

fn warn_of_host_groups(export: &Batch<'_>, report: &mut Report) {
    for (zone, group) in export.zones.iter().filter_map(|it| Some((it, it.host_group.as_ref()?))) {
        let message = format!(
            "nothing here keeps the VMs of `{}` on the host group `{}`",
            zone.name, group.name
        );
        let help = format!(
            "add them to a VM group `{}`, with a VM-host rule to that host group",
            group.vm_group
        );
        not_exported(zone.place, message, help, report);
    }
}

fn warn_of_crowded_disks(export: &Batch<'_>, report: &mut Report) {
    if let Some(vm) = export.vms.iter().find(|vm| vm.pool.data_disks.len() >= 15) {
        let message = format!(
            "`{}` has more disks than fit one SCSI controller, and no other is added",
            vm.name
        );
        not_exported(
            vm.pool.file.unwrap_or(export.plan.name_place),
            message,
            "export for Terraform, which adds one",
            report,
        );
    }
}

fn warn_of_node_settings(pool: &Pool, help: &str, report: &mut Report) {
    if let Some(place) = pool.file.filter(|_| !pool.node.is_empty()) {
        not_exported(
            place,
            format!("the labels and taints of `{}` are not exported", pool.name),
            help,
            report,
        );
    }
}

fn warn_of_extras(pool: &Pool, lost: &[Extra], help: &str, report: &mut Report) {
    for (extra, place) in pool.extras.iter().filter(|(extra, _)| lost.contains(extra)) {
        let message = format!("this export leaves out {} of `{}`", extra.noun(), pool.name);
        report.add(Code::NotExported, *place, message, help).advisory_if(pool.is_hive);
    }
}

fn not_exported(
    place: Place,
    message: impl Into<String>,
    help: impl Into<String>,
    report: &mut Report,
) {
    report.add(Code::NotExported, place, message, help);
}

impl Batch<'_> {
    /// One line for the top of a script. Every part of it is a DNS name or our own word.
    fn title(&self) -> String {
        let machines = words::count(self.vms.len(), "machine");
        format!("Written by capvgen: {machines} of {} ({}).", self.plan.domain, self.plan.infra_id)
    }
}
