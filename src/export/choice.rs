//! Which pools and machines an export holds, and the choices that it cannot meet.

use super::{Export, Tool};
use crate::diagnostic::{Code, Report, words};
use crate::model::Role;
use crate::plan::{Machine, Plan, Pool};

impl Export {
    /// Whether its result is about VMs that the user makes.
    fn is_for_new_vms(&self) -> bool {
        self.makes_vms() || self.tool == Tool::NodesConfig
    }

    pub(super) fn is_narrowed(&self) -> bool {
        !self.pools.is_empty() || !self.machines.is_empty()
    }

    pub(super) fn includes(&self, pool: &Pool) -> bool {
        !pool.is_gone
            && (self.pools.is_empty() || self.pools.contains(&pool.name))
            && (self.machines.is_empty() || pool.machines.iter().any(|machine| self.names(machine)))
    }

    fn names(&self, machine: &Machine) -> bool {
        self.machines.contains(&machine.name)
    }

    /// The machines that a tool is to make, or an image to know.
    pub(super) fn chosen_machines<'a>(&self, plan: &'a Plan) -> Vec<(&'a Pool, &'a Machine)> {
        let pools = plan.every_pool().filter(|pool| self.makes(plan, pool));
        let machines =
            pools.flat_map(|pool| pool.machines.iter().map(move |machine| (pool, machine)));
        machines.filter(|(_, machine)| self.machines.is_empty() || self.names(machine)).collect()
    }

    /// Whether a tool that makes VMs is given this pool.
    pub(super) fn makes(&self, plan: &Plan, pool: &Pool) -> bool {
        self.includes(pool) && is_for_the_user(plan, pool)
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
}

/// Whether the pool's VMs are for a tool of the user's to make. Where neither `install` nor a `user`
/// pool says who makes them, to ask for an export is to say that the user does.
pub fn is_for_the_user(plan: &Plan, pool: &Pool) -> bool {
    let deciding = if pool.role == Role::Bootstrap { &plan.control_plane } else { pool };
    let is_said =
        plan.install_is_stated || plan.has_user_pools || deciding.places.provisioned_by.is_some();
    pool.is_made_by_user() || !is_said
}

pub fn require_pools_of_the_user(plan: &Plan, export: &Export, report: &mut Report) {
    let others = export.left_to_the_machine_api(plan);
    let names = words::quoted_list(&others, "and");
    let is_chosen = export.is_narrowed();
    let is_empty = !plan.every_pool().any(|pool| export.makes(plan, pool));
    let is_assumed = |pool: &Pool| {
        !plan.install_is_stated
            && !is_for_the_user(plan, pool)
            && pool.places.provisioned_by.is_none()
    };
    let (message, help) = if is_empty || is_chosen && !others.is_empty() {
        (
            format!(
                "the Machine API makes the VMs of {names}, so a tool would make each a second time"
            ),
            "if you make them, set `install: upi`, or give the pool `provisionedBy: user`",
        )
    } else if export.tool == Tool::Terraform && plan.pools().any(is_assumed) {
        (
            format!(
                "this leaves {names} to the Machine API, and Terraform destroys the VMs that its variables lack"
            ),
            "set `install: upi` if Terraform makes them, and `install: ipi` if it does not",
        )
    } else {
        return;
    };
    report.add(Code::CannotExport, plan.name_place, message, help);
}
