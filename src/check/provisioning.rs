//! What the cluster is, and the keys that only some pools can have.

use super::{Subject, repeats};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::Field;
use crate::model::{Kind, Role};
use crate::plan::{Extra, Pool};

pub fn upgrades_go_forward(subject: &Subject<'_>, report: &mut Report) {
    let installed = subject.plan.release;
    if let Some((upgraded, place)) = subject.options.upgraded_to
        && upgraded < installed
    {
        let message = format!(
            "a cluster that OpenShift {installed} installed cannot have been upgraded to {upgraded}"
        );
        let help = "give the release that installed it as `openshift`, and the one that it runs now as `upgradedTo`";
        report.add(Code::InvalidValue, place.unwrap_or(subject.plan.name_place), message, help);
    }
}

pub fn control_plane_set_is_possible(subject: &Subject<'_>, report: &mut Report) {
    let (plan, pool) = (subject.plan, &subject.plan.control_plane);
    let Some((stated, place)) = subject.options.control_plane_set else { return };
    if !stated.is_present() {
        return;
    }
    let (message, help) = if plan.unmanaged.contains_key(Kind::ControlPlaneMachineSet.name()) {
        (
            "`unmanaged` lists `ControlPlaneMachineSet`, which says that the cluster has none",
            "take it out of `unmanaged`",
        )
    } else if pool.is_made_by_user() {
        (
            "the user makes the control plane, so it has no Machines for a ControlPlaneMachineSet to keep",
            "write `none`; or, if it has Machines, give the pool `master` `provisionedBy: machine-api`",
        )
    } else if pool.machines.len() == 1 {
        ("a control plane of one machine has no ControlPlaneMachineSet", "write `none`")
    } else {
        return;
    };
    report.add(Code::ConflictingFields, place.unwrap_or(plan.name_place), message, help);
}

/// These keys reach nothing but Machine API objects.
pub fn user_pools_have_no_machine_api_keys(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| pool.is_made_by_user()) {
        let Some(file) = source.file else { continue };
        let has_labels = !pool.node.machine_labels.is_empty();
        let keys = [
            ("machineSets", pool.extra(Extra::MachineSets)),
            ("autoscaling", file.autoscaling.given_place()),
            ("deletePolicy", pool.extra(Extra::DeletePolicy)),
            ("addressesFromPools", pool.extra(Extra::AddressPools)),
            ("patch", pool.extra(Extra::Patch)),
            ("machineRole", pool.places.role_label),
            ("machineLabels", has_labels.then_some(file.machine_labels.place)),
        ];
        for (key, place) in keys {
            let Some(place) = place else { continue };
            let message = format!(
                "the user makes the VMs of `{}`, so it has no Machine API object to take `{key}`",
                pool.name
            );
            let help = "remove it, or give the pool `provisionedBy: machine-api`";
            let finding = report.add(Code::ConflictingFields, place, message, help);
            finding.unless_faulted([file.provisioned_by.place]);
            if let Some(stated) = pool.places.provisioned_by {
                finding.related(stated, "who makes them");
            }
        }
    }
}

/// A Machine has no field for a MAC address, and the kernel arguments that it gets name no adapter.
/// Cluster API has both, but no DRS rule.
pub fn machine_api_pools_have_no_user_keys(subject: &Subject<'_>, report: &mut Report) {
    let limits = [
        (Extra::MacAddresses, "cannot set a MAC address"),
        (Extra::Nics, "gives static addresses to the first adapter alone, and cannot name it"),
        (Extra::Reservations, "cannot set the MAC address that a reservation needs"),
        (Extra::AntiAffinity, "makes no DRS rule"),
    ];
    let maker = if subject.uses_machine_api() { "the Machine API" } else { "Cluster API" };
    for (source, pool) in subject.pools().filter(|(_, pool)| !pool.is_made_by_user()) {
        let Some(file) = source.file else { continue };
        for (extra, limit) in limits {
            if let Some(place) = pool.extra(extra)
                && (subject.uses_machine_api() || extra == Extra::AntiAffinity)
            {
                let message = format!("{maker} makes the VMs of `{}`, and {limit}", pool.name);
                let help = "if you make them, set `install: upi` or `agent`, or give the pool `provisionedBy: user`; or else remove this";
                report
                    .add(Code::ConflictingFields, place, message, help)
                    .unless_faulted([file.provisioned_by.place]);
            }
        }
    }
}

pub fn keys_of_sets_have_a_set(subject: &Subject<'_>, report: &mut Report) {
    for pool in subject.plan.pools().filter(|pool| pool.has_named_machines()) {
        let why = match pool.role {
            Role::Compute => "each of its static machines is a Machine of its own",
            _ => "it is the control plane",
        };
        for extra in [Extra::DeletePolicy, Extra::AddressPools] {
            let Some(place) = pool.extra(extra) else { continue };
            let message = format!(
                "{} is for MachineSets, and none makes the machines of `{}`: {why}",
                extra.noun(),
                pool.name
            );
            let help = "remove it, or move it to a compute pool without static addresses";
            report.add(Code::ConflictingFields, place, message, help);
        }
    }
}

pub fn address_pools_have_an_adapter(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(_, pool)| pool.is_made_by_sets()) {
        let Some(file) = source.file else { continue };
        let entries = &file.addresses_from_pools;
        // A bad entry is not in the plan, so the two lists would not line up.
        if entries.len() != pool.address_pools.len() {
            continue;
        }
        for (entry, planned) in entries.iter().zip(&pool.address_pools) {
            let Some((network, place)) = entry.network.placed() else { continue };
            let Some(zone) = pool.used_zones().find(|zone| planned.adapter_in(zone).is_none())
            else {
                continue;
            };
            let message = format!(
                "the machines of `{}` in `{}` have no adapter on `{network}`",
                pool.name, zone.name
            );
            let networks =
                words::quoted_list(zone.networks.iter().map(|network| &network.name), "or");
            let help = format!("use {networks}, or list it in the pool's `topology.networks`");
            report
                .add(Code::InvalidValue, place, message, help)
                .unless_faulted(zone.places.networks);
        }
        let claims = entries.iter().zip(&pool.address_pools).map(|(entry, planned)| {
            let adapter = pool.zones.first().and_then(|zone| planned.adapter_in(zone));
            ((adapter, &planned.group, &planned.resource, &planned.name), entry.name.place)
        });
        for repeat in repeats(claims) {
            let message = "one adapter claims from this pool twice";
            report
                .add(
                    Code::DuplicateName,
                    repeat.place,
                    message,
                    "list it once, or name another `network`",
                )
                .related(repeat.first, "first here");
        }
    }
}

/// A MachineSet makes all its machines alike, and a host has no zones to take in turn.
pub fn hosts_can_have_their_own_keys(subject: &Subject<'_>, report: &mut Report) {
    for platform in subject.hosts_in_files().filter_map(|host| host.platform.get()) {
        let zones = &platform.vsphere.zones;
        if !zones.is_empty() {
            let help = "name its zone as the host's `failureDomain`";
            report.add(Code::ConflictingFields, zones.place, "a host is in one zone", help);
        }
        for other in platform.others.values().filter_map(Field::given_place) {
            let message = "a host has no platform but `vsphere`";
            report.add(Code::ConflictingFields, other, message, "remove it");
        }
    }
    for (source, pool) in subject.pools() {
        if let Some(patch) = source.bootstrap_host().and_then(|host| host.patch)
            && pool.role == Role::ControlPlane
        {
            let message = "this host is bootstrap, which has no Machine to patch";
            report.add(Code::InvalidPatch, patch.place, message, "remove it");
        }
        if !pool.is_made_by_sets() {
            continue;
        }
        for host in source.file.iter().flat_map(|file| file.hosts.iter()) {
            let mut places = Vec::from_iter(host.patch.given_place());
            // Cluster API makes each machine from an object of its own.
            if subject.uses_machine_api() {
                places.extend(host.size_place());
                places.extend(host.topology_place());
            }
            for place in places {
                report_made_by_set(pool, place, report);
            }
        }
    }
}

fn report_made_by_set(pool: &Pool, place: Place, report: &mut Report) {
    let message = format!(
        "MachineSets make the machines of `{}`, and cannot make one that differs from the rest",
        pool.name
    );
    let help = "move the machine to a pool of its own; or give this pool static addresses, or `provisionedBy: user`";
    report.add(Code::ConflictingFields, place, message, help);
}
