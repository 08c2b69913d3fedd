//! What the plan says and the merged config cannot, and what the installer would miss in it.

use serde_json::Value;

use super::merge::{
    is_kept_from_the_installer, kept_addresses, kept_gateway, overridden_pools, pools_with_hosts,
};
use crate::check::Checked;
use crate::diagnostic::{Code, Report, words};
use crate::export::{losses, not_exported};
use crate::model::{Feature, Install, Support};
use crate::plan::{Pool, VCenter};
use crate::yaml::json;

/// `config` is the whole of what the plan was made from.
pub fn check(plan: &Checked, config: &Value, report: &mut Report) {
    warn_of_missing_secrets(plan, config, report);
    if plan.install == Install::Agent {
        return report_losses_to_the_agent(plan, report);
    }
    for pool in plan.pools().filter(|pool| !pool.is_known_to_installer()) {
        let Some(place) = pool.file else { continue };
        let message = format!(
            "the pool `{}` is left out: the installer knows only `master` and `worker`",
            pool.name
        );
        let help = "generate its manifests, or export its VMs for a UPI tool";
        report.add(Code::PoolNotExported, place, message, help);
    }
    for pool in plan.compute.iter().filter(|pool| is_kept_from_the_installer(plan, pool)) {
        let (Some(place), false) = (pool.places.provisioned_by, pool.machines.is_empty()) else {
            continue;
        };
        let message = "the pool `worker` is left out: you make its VMs, and the installer would make them too";
        let help = "set `install: upi` if you make every VM; or allow this, to install with no workers and a control plane that runs pods";
        report.add(Code::WorkersNotExported, place, message, help);
    }
    for pool in overridden_pools(plan) {
        losses::in_an_install_config(pool, report);
        report_unknown_disks(plan, pool, report);
    }
    if let Some(pools) = pools_with_hosts(plan) {
        require_static_addresses(&pools, report);
        pools.iter().for_each(|pool| report_lost_addresses(pool, report));
    }
}

fn report_losses_to_the_agent(plan: &Checked, report: &mut Report) {
    for pool in &plan.compute {
        if pool.is_made_by_user() {
            losses::of_labels_and_taints(pool, report);
        } else if let Some(place) = pool.file {
            let message = format!(
                "the pool `{}` is left out: the agent installer makes no Machine API objects",
                pool.name
            );
            let help = "generate the set `gitops` for it, and apply that after the install";
            report.add(Code::PoolNotExported, place, message, help);
        }
    }
}

/// A pool file may have data disks because the cluster was upgraded, which its installer knows nothing of.
fn report_unknown_disks(plan: &Checked, pool: &Pool, report: &mut Report) {
    if let Some(place) = pool.places.data_disks
        && plan.release.support(Feature::DataDisks) == Support::Unknown
    {
        let message =
            format!("the installer of OpenShift {} would ignore these data disks", plan.release);
        let help = "to install the cluster anew, set `openshift` to the release that it runs now";
        report.add(Code::DataDisksNotExported, place, message, help);
    }
}

/// This is advice: the secrets are best kept out of a project, and the installer stops without them.
fn warn_of_missing_secrets(plan: &Checked, config: &Value, report: &mut Report) {
    let has_login = |vcenter: &VCenter| {
        let login = vcenter.login.as_ref();
        login.is_some_and(|(user, password)| !user.is_placeholder() && !password.is_placeholder())
    };
    let mut lacking = Vec::new();
    if plan.has_vcenter() && !plan.vcenters.iter().all(has_login) {
        lacking.push("a vCenter's user or password");
    }
    let pull_secret = json::field(config, "pullSecret").and_then(Value::as_str);
    if !pull_secret.is_some_and(|secret| secret.contains("auths")) {
        lacking.push("the pull secret");
    }
    if !lacking.is_empty() {
        let lacking = words::list(lacking, "and");
        let message = format!("the exported config lacks {lacking}, which the installer needs");
        not_exported(
            plan.name_place,
            message,
            "fill in the real values before the installer reads it",
            report,
        );
    }
}

fn require_static_addresses(pools: &[&Pool], report: &mut Report) {
    let mut machines = pools.iter().flat_map(|pool| &pool.machines);
    let on_dhcp = machines.find(|machine| machine.network.is_none());
    if let Some((machine, place)) = on_dhcp.zip(pools.iter().find_map(|pool| pool.file)) {
        let message = format!(
            "`{}` has no static address, and the installer takes them for all machines or none",
            machine.name
        );
        let help = "give both `master` and `worker` addresses, or set the workers' `replicas` to 0";
        report.add(Code::CannotExport, place, message, help);
    }
}

fn report_lost_addresses(pool: &Pool, report: &mut Report) {
    for machine in &pool.machines {
        let kept = kept_addresses(pool.role, machine);
        if let Some(lost) = machine.addresses().get(kept.len()) {
            let message = format!(
                "bootstrap's address {} is left out: the installer crashes when bootstrap has two",
                lost.host.typed
            );
            let help = "list bootstrap in `hosts` with one address";
            report.add(Code::AddressNotExported, lost.place, message, help);
        }
        for address in kept {
            if let Some(lost) = &address.gateway
                && kept_gateway(kept).is_some_and(|gateway| gateway.addr != lost.addr)
            {
                let message = format!(
                    "the gateway {} is left out: a host of the install-config has only one",
                    lost.typed
                );
                let help = "remove it, and let router advertisements supply the IPv6 route";
                report.add(Code::GatewayNotExported, address.place, message, help);
            }
        }
    }
}
