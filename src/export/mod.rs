//! Other views of a plan: for people, for the installer, and for the tools that clone VMs.

mod ansible;
mod govc;
pub mod install_config;
pub mod overview;
mod powercli;
mod terraform;
mod vm;

use std::collections::HashSet;

use crate::check::Checked;
use crate::diagnostic::{Code, Place, Report, words};
use crate::plan::{Plan, Pool, Zone};
use vm::Vm;

#[derive(Clone, Copy)]
pub enum Tool {
    Terraform,
    Ansible,
    Govc,
    PowerCli,
}

/// What the user chooses about an export for a UPI tool.
pub struct Choices<'a> {
    /// The pools to export; empty for all.
    pub pools: &'a [String],
    pub template: Option<&'a str>,
    pub ignition_dir: &'a str,
}

/// What a tool's module is given.
struct Export<'a> {
    plan: &'a Plan,
    vms: Vec<Vm<'a>>,
    /// The zones of those VMs, once each.
    zones: Vec<&'a Zone>,
    /// The pools that have machines, and were not chosen.
    left_out: Vec<&'a Pool>,
}

/// The text is of no use if the report gains an error.
pub fn for_tool(tool: Tool, plan: &Checked, choices: &Choices<'_>, report: &mut Report) -> String {
    let is_chosen = |pool: &Pool| choices.pools.is_empty() || choices.pools.contains(&pool.name);
    let chosen = plan.machines().filter(|(pool, _)| is_chosen(pool));
    let vms: Vec<Vm<'_>> = chosen.map(|(pool, machine)| Vm::new(pool, machine, choices)).collect();
    let mut seen = HashSet::new();
    let export = Export {
        plan,
        zones: vms.iter().map(|vm| vm.zone).filter(|zone| seen.insert(&zone.name)).collect(),
        left_out: plan
            .every_pool()
            .filter(|it| !is_chosen(it) && !it.machines.is_empty())
            .collect(),
        vms,
    };
    warn_of_defaults(&export, choices, report);
    warn_of_host_groups(&export, report);
    for pool in plan.pools.iter().filter(|pool| is_chosen(pool) && !pool.machines.is_empty()) {
        warn_of_node_settings(
            pool,
            "apply them with `oc label` and `oc adm taint` once the nodes join",
            report,
        );
    }
    if !matches!(tool, Tool::Terraform) {
        warn_of_crowded_disks(&export, report);
    }
    match tool {
        Tool::Terraform => terraform::variables(&export, report),
        Tool::Ansible => ansible::inventory(&export, report),
        Tool::Govc => govc::script(&export, report),
        Tool::PowerCli => powercli::script(&export),
    }
}

fn warn_of_defaults(export: &Export<'_>, choices: &Choices<'_>, report: &mut Report) {
    let plan = export.plan;
    if plan.infra_id_is_derived {
        let message = format!(
            "the infra ID `{}` is derived, and the installer will draw another",
            plan.infra_id
        );
        let help = "run this in the installer's folder, or pass `--infra-id` with the `infraID` of its `metadata.json`";
        report.add(Code::DerivedInfraId, plan.name_place, message, help);
    }
    let on_default = export.zones.iter().find(|zone| zone.template_place.is_none());
    if let Some(zone) = on_default.filter(|_| choices.template.is_none()) {
        let message =
            format!("the default template, `{}`, does not exist under UPI", zone.template);
        let help = "import the RHCOS OVA, and name it with `--template` or in `topology.template`";
        report.add(Code::DefaultTemplate, zone.place, message, help);
    }
}

fn warn_of_host_groups(export: &Export<'_>, report: &mut Report) {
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

fn warn_of_crowded_disks(export: &Export<'_>, report: &mut Report) {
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

fn not_exported(
    place: Place,
    message: impl Into<String>,
    help: impl Into<String>,
    report: &mut Report,
) {
    report.add(Code::NotExported, place, message, help);
}

impl Export<'_> {
    /// One line for the top of a script. Every part of it is a DNS name or our own word.
    fn title(&self) -> String {
        let machines = words::count(self.vms.len(), "machine");
        format!("Written by capvgen: {machines} of {} ({}).", self.plan.domain, self.plan.infra_id)
    }
}
