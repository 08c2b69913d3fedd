//! The VMs that one export makes, and what must hold for every tool that makes them.

use std::collections::{HashMap, HashSet};

use super::anti_affinity::{self, Rule};
use super::choice::{is_for_the_user, require_pools_of_the_user};
use super::vm::{Vm, login_suffix};
use super::{Export, Tool, losses, require_real_infra_id, title};
use crate::check::context;
use crate::diagnostic::{Code, Report, words};
use crate::input::Field;
use crate::model::{DatastorePath, Install, InventoryPath, Provisioning, Role};
use crate::plan::{Contents, Inventory, Miss, Plan, Pool, Zone};

/// What a UPI tool's module is given.
pub struct Batch<'a> {
    pub plan: &'a Plan,
    pub inventory: Option<&'a Inventory>,
    pub vms: Vec<Vm<'a>>,
    /// The image that they boot, unless they are clones.
    pub iso: Option<&'a DatastorePath>,
    pub rules: Vec<Rule<'a>>,
    /// The zones of those VMs, once each.
    pub zones: Vec<&'a Zone>,
    /// The user's pools that have machines, and were not chosen.
    pub left_out: Vec<&'a Pool>,
}

impl<'a> Batch<'a> {
    pub fn new(plan: &'a Plan, export: &'a Export, inventory: Option<&'a Inventory>) -> Self {
        let chosen = export.chosen_machines(plan).into_iter();
        let mut vms =
            Vec::from_iter(chosen.map(|(pool, machine)| Vm::new(plan, pool, machine, export)));
        let rules = anti_affinity::assign(plan, &mut vms);
        let mut seen = HashSet::new();
        let zones = vms.iter().map(|vm| vm.zone);
        let zones = zones.filter(|zone| seen.insert(std::ptr::from_ref(*zone))).collect();
        let left_out = plan.every_pool().filter(|pool| {
            is_for_the_user(plan, pool)
                && !export.includes(pool)
                && !pool.is_gone
                && !pool.machines.is_empty()
        });
        let iso = export.iso.as_ref();
        Self { plan, inventory, vms, iso, rules, zones, left_out: left_out.collect() }
    }

    pub fn check(&self, export: &Export, report: &mut Report) {
        let plan = self.plan;
        require_real_infra_id(plan, report);
        require_pools_of_the_user(plan, export, report);
        if self.iso.is_some() {
            self.require_machines_for_the_image(export, report);
        } else {
            self.require_template(export, report);
        }
        for pool in plan.pools().filter(|pool| export.makes(plan, pool)) {
            losses::in_a_vm_export(pool, report);
        }
        if export.tool != Tool::Terraform {
            self.require_logins_of_their_own(report);
        }
    }

    /// Two vCenters whose logins are in one variable would each be sent the other's password.
    fn require_logins_of_their_own(&self, report: &mut Report) {
        let mut by_suffix = HashMap::new();
        for zone in &self.zones {
            let other = by_suffix.entry(login_suffix(zone)).or_insert(&zone.server);
            if !other.eq_ignore_ascii_case(&zone.server) {
                let message = format!(
                    "`{}` and `{other}` would take their logins from the same variables",
                    zone.server
                );
                let help = "export the machines of each vCenter separately";
                let place = zone.places.server.unwrap_or(zone.place);
                report.add(Code::CannotExport, place, message, help);
            }
        }
    }

    pub fn title(&self) -> String {
        let machines = words::count(self.vms.len(), "machine");
        format!("{} ({}).", title(self.plan, &machines), self.plan.infra_id)
    }

    /// How the system disk is provisioned; `None` leaves a clone's as its template's is.
    pub fn disk_provisioning(&self) -> Option<Provisioning> {
        let stated = self.plan.disk_provisioning.map(|(mode, _)| mode);
        stated.or(self.iso.map(|_| Provisioning::Thin))
    }

    pub fn rule_of(&self, vm: &Vm<'_>) -> Option<&Rule<'a>> {
        self.rules.get(vm.rule?)
    }

    /// Each rule, with the first of its VMs.
    pub fn rules_with_a_vm(&self) -> impl Iterator<Item = (&Rule<'a>, &Vm<'a>)> {
        let mut seen = HashSet::new();
        let firsts = self.vms.iter().filter(move |vm| seen.insert(vm.rule));
        firsts.filter_map(|vm| Some((self.rule_of(vm)?, vm)))
    }

    /// What the vCenter context lists of the zone's vCenter.
    pub fn contents(&self, zone: &Zone) -> Option<&Contents> {
        self.inventory?.around(zone)
    }

    /// The path of a template, if the context lists templates.
    pub fn template(&self, zone: &Zone, name: &str) -> Result<Option<InventoryPath>, Box<Miss>> {
        let Some(contents) = self.contents(zone) else { return Ok(None) };
        contents.template(&Field::given(zone.place, name.to_owned()), zone)
    }

    fn require_machines_for_the_image(&self, export: &Export, report: &mut Report) {
        let place = self.plan.name_place;
        if export.template.is_some() {
            let message = "a VM cannot both be cloned from a template and boot an image";
            report.add(Code::CannotExport, place, message, "give one of the two");
        }
        if self.vms.iter().any(|vm| vm.pool.role == Role::Bootstrap) {
            let message = "bootstrap cannot boot an agent image";
            let help = "set `install: agent`; or, to add nodes to a running cluster, choose their pool or machines";
            report.add(Code::CannotExport, place, message, help);
            return;
        }
        let machines = self.vms.iter().map(|vm| (vm.pool, vm.machine));
        losses::require_mac_addresses(self.plan, machines, report);
    }

    fn require_template(&self, export: &Export, report: &mut Report) {
        // A worker can still be cloned later, with the Ignition that the running cluster serves.
        let cannot_be_cloned = |vm: &Vm<'_>| {
            vm.pool.role != Role::Compute
                || export.template.is_none() && vm.zone.template_place.is_none()
        };
        if self.plan.install == Install::Agent && self.vms.iter().any(cannot_be_cloned) {
            let message = "the agent installer's machines boot its image, and this export has none";
            let help = "upload the image to a datastore, and give its path there";
            report.add(Code::MissingIso, self.plan.name_place, message, help);
        } else if let Some(name) = &export.template {
            let zones = self.zones.iter().filter(|zone| !zone.has_pool_template);
            for miss in zones.filter_map(|zone| self.template(zone, name).err()) {
                context::report_template(*miss, report);
            }
        } else if let Some(zone) = self.zones.iter().find(|zone| zone.template_place.is_none()) {
            let message =
                format!("the default template, `{}`, does not exist under UPI", zone.template);
            let help = "import the RHCOS OVA, and name it in `topology.template` or as the export's template";
            report.add(Code::DefaultTemplate, zone.place, message, help);
        }
    }
}
