//! What a pool says and an export cannot carry. Each loss has a code of its own, so that allowing
//! one hides no other.

use std::collections::HashSet;

use super::vm::{DATA_DISKS_ON_FIRST_CONTROLLER, Vm};
use crate::diagnostic::{Code, Place, Report};
use crate::model::{Role, names};
use crate::plan::{Extra, Machine, Plan, Pool};

/// Reports what no tool that clones VMs can do for a pool.
pub fn in_a_vm_export(pool: &Pool, report: &mut Report) {
    let help = "leave the pool out of this export, and generate the set `gitops` for it";
    for (extra, place) in &pool.extras {
        if matches!(
            extra,
            Extra::Autoscaling | Extra::MachineSets | Extra::AddressPools | Extra::Patch
        ) {
            report_extra(pool, *extra, *place, help, report);
        }
    }
    if pool.machines.is_empty() {
        return;
    }
    let help = format!(
        "remove `userDataSecret`; or make this pool's VMs in a run of their own, with that Secret's Ignition as `{}.ign`, and allow this code there",
        pool.role.ignition()
    );
    report_user_data(pool, &help, report);
    of_labels_and_taints(pool, report);
}

/// This is advice, since they are set once a node has joined.
pub fn of_labels_and_taints(pool: &Pool, report: &mut Report) {
    if let Some(place) = pool.file
        && !pool.node.is_empty()
    {
        let message = format!("the labels and taints of `{}` are not exported", pool.name);
        let help = "apply them with `oc label` and `oc adm taint` once the nodes join";
        not_exported(place, message, help, report);
    }
}

/// Reports what the pool file of `master` or `worker` says, and an install-config cannot.
pub fn in_an_install_config(pool: &Pool, report: &mut Report) {
    let help = "the installer has no such key: remove it, or make the machines from capvgen's manifests or exports";
    for (extra, place) in &pool.extras {
        report_extra(pool, *extra, *place, help, report);
    }
    report_user_data(pool, help, report);
    let has_own_role = pool.role == Role::Compute && pool.role_label != names::WORKER;
    if let Some(place) = pool.file
        && (has_own_role || !pool.node.is_empty())
    {
        let message = format!("this export leaves out the labels and taints of `{}`", pool.name);
        report.add(Code::LabelsNotExported, place, message, help);
    }
}

fn report_extra(pool: &Pool, extra: Extra, place: Place, help: &str, report: &mut Report) {
    let code = match extra {
        Extra::Retired => Code::RetiredNotExported,
        Extra::Names => Code::NamesNotExported,
        Extra::Pins => Code::PinsNotExported,
        Extra::Autoscaling => Code::AutoscalingNotExported,
        Extra::MachineSets => Code::MachineSetsNotExported,
        Extra::Topology => Code::TopologyNotExported,
        Extra::HostSizes => Code::SizesNotExported,
        Extra::AddressPools => Code::AddressPoolsNotExported,
        Extra::Patch => Code::PatchNotExported,
        // The machines would boot with other addresses than the plan's.
        Extra::Nics | Extra::Reservations => Code::AddressNotExported,
        // These are for the tool that makes the VMs, and the installer needs none of them.
        Extra::MacAddresses | Extra::AntiAffinity => return,
        Extra::DeletePolicy => Code::NotExported,
        // Its two keys are judged by their values, since a default that is spelt out is no loss.
        Extra::Role => return,
    };
    let message = format!("this export leaves out {} of `{}`", extra.noun(), pool.name);
    report.add(code, place, message, help);
}

fn report_user_data(pool: &Pool, help: &str, report: &mut Report) {
    if let Some(place) = pool.extra(Extra::Role)
        && pool.user_data != names::user_data(pool.role)
    {
        let message = format!(
            "this export leaves out the Secret `{}`, which `{}` boots from",
            pool.user_data, pool.name
        );
        report.add(Code::UserDataNotExported, place, message, help);
    }
}

/// An agent image knows a machine only by its MAC address. Each pool draws one finding.
pub fn require_mac_addresses<'a>(
    plan: &Plan,
    machines: impl Iterator<Item = (&'a Pool, &'a Machine)>,
    report: &mut Report,
) {
    let mut reported = HashSet::new();
    for (pool, machine) in machines {
        if machine.mac_addresses.is_empty() && reported.insert(&pool.name) {
            let message =
                format!("`{}` has no MAC address for the agent image to know it by", machine.name);
            let help = format!(
                "give the pool `{}` `macRanges`, or each of its hosts `macAddresses`",
                pool.name
            );
            let place = machine.name_place.or(pool.file).unwrap_or(plan.name_place);
            report.add(Code::MissingMacAddress, place, message, help);
        }
    }
}

/// Reports the data disks that a tool leaves out because it adds no SCSI controller.
pub fn disks_past_one_controller(plan: &Plan, vms: &[Vm<'_>], report: &mut Report) {
    let mut reported = HashSet::new();
    for vm in vms {
        if vm.machine.data_disks.len() > DATA_DISKS_ON_FIRST_CONTROLLER
            && reported.insert(&vm.pool.name)
        {
            let message = format!(
                "this export leaves out the data disks of `{}` past the {DATA_DISKS_ON_FIRST_CONTROLLER} that fit one SCSI controller",
                vm.pool.name
            );
            let help =
                "export for govc or Terraform, which add a controller, or add the rest by hand";
            let place = vm.pool.file.unwrap_or(plan.name_place);
            report.add(Code::DataDisksNotExported, place, message, help);
        }
    }
}

/// Gives advice on a step that follows the export, which itself works as it is.
pub fn not_exported(
    place: Place,
    message: impl Into<String>,
    help: impl Into<String>,
    report: &mut Report,
) {
    report.add(Code::NotExported, place, message, help);
}
