//! The entries of `hosts`.

use super::Subject;
use crate::diagnostic::{Code, Report, words};
use crate::model::Role;
use crate::plan::{Extra, Host};

pub fn pinned_zones_are_declared(subject: &Subject<'_>, report: &mut Report) {
    let from_files = subject.input.pools.iter().flat_map(|pool| pool.hosts.iter());
    let in_config = subject.vsphere.hosts.iter().map(|host| Host::in_config(&host.machine));
    let hosts = in_config.chain(from_files.map(Host::in_file));
    subject.require_declared(hosts.filter_map(|host| host.failure_domain.placed()), report);
}

/// The installer counts hosts against the config's own replicas, whatever a pool file says.
pub fn hosts_match_replicas(subject: &Subject<'_>, report: &mut Report) {
    let hosts = &subject.vsphere.hosts;
    if hosts.is_given() && hosts.is_empty() {
        let message =
            "the installer takes an empty `hosts` for static addresses, and misses the hosts";
        report
            .add(Code::HostCount, hosts.place, message, "for DHCP, remove the key")
            .decides_output(false);
    }
    if hosts.is_empty() || !hosts.iter().all(|host| host.role.is_given()) {
        return;
    }
    let listed = |role: Role| subject.vsphere.hosts_with(role).count() as u64;
    let mut wrong = Vec::new();
    let mut related = Vec::new();
    // The agent installer has no bootstrap machine.
    if listed(Role::Bootstrap) != 1 && !subject.is_for_the_agent() {
        wrong.push(format!("{} for `bootstrap`, which needs 1", listed(Role::Bootstrap)));
    }
    for source in subject.sources.iter() {
        let replicas = source.own_replicas();
        let is_known =
            !replicas.is_guess && (source.own.is_some() || !subject.config.compute.is_bad());
        if let Some(role) = source.host_role()
            && is_known
            && listed(role) != replicas.value
        {
            let default = if replicas.origin.is_none() { " by default" } else { "" };
            let (have, need) = (listed(role), replicas.value);
            let name = source.role.name();
            wrong.push(format!("{have} for `{name}`, whose `replicas` is {need}{default}"));
            related.extend(replicas.place());
        }
    }
    if !wrong.is_empty() {
        let message = format!("`hosts` lists {}", words::list(wrong, "and"));
        let help = "list one host for bootstrap and one for each replica, or change `replicas`";
        let finding =
            report.add(Code::HostCount, hosts.place, message, help).unless_faulted(related.clone());
        for place in related {
            finding.related(place, "the replicas");
        }
    }
}

/// A pool's own hosts take the place of the config's. Those that are listed for their names, zones or
/// MAC addresses alone would drop the config's addresses.
pub fn addresses_of_the_config_are_kept(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        let Some((file, role)) = source.file.zip(source.host_role()) else { continue };
        let has_addresses = file.hosts.iter().any(|host| !host.network_device.is_absent())
            || pool.ranges.iter().any(|entry| entry.is_for_first_adapter());
        if !file.hosts.is_empty()
            && !has_addresses
            && let Some(lost) = subject.vsphere.hosts_with(role).next()
        {
            let message = format!(
                "these hosts of `{}` have no addresses, and take the place of the config's, which have",
                pool.name
            );
            let help = "give them the addresses, or take the `hosts` out of the config";
            report
                .add(Code::ConflictingFields, file.hosts.place, message, help)
                .related(lost.network_device.place, "the config's first");
        }
    }
}

pub fn bootstrap_zone_takes_effect(subject: &Subject<'_>, report: &mut Report) {
    let host = subject.sources.control_plane.bootstrap_host();
    let Some((wanted, place)) = host.and_then(|host| host.failure_domain.placed()) else {
        return;
    };
    let plan = subject.plan;
    let actual = plan.bootstrap.iter().flat_map(|pool| &pool.zones).next();
    let is_sound = plan.zones.len() == subject.vsphere.failure_domains.len()
        && plan.zones.iter().any(|zone| zone.name == *wanted);
    if let Some(actual) = actual
        && is_sound
        && actual.name != *wanted
    {
        let message = format!(
            "this is ignored: bootstrap goes where the first control-plane machine goes, `{}`",
            actual.name
        );
        let help = format!("remove it, or pin the first control-plane host to `{wanted}` too");
        report.add(Code::IgnoredField, place, message, help);
    }
}

/// Hosts are taken in order by the living, so a retired machine's host must leave the list.
pub fn retired_machines_have_no_host(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools().filter(|(source, _)| source.addressed_file().is_none()) {
        if let Some(place) = pool.extra(Extra::Retired)
            && source.hosts().len() > pool.machines.len()
        {
            let message = format!(
                "the config lists {} for {}, so each machine after a retired one would take its neighbour's address",
                words::count(source.hosts().len(), "host"),
                words::count(pool.machines.len(), "living machine"),
            );
            let help = "remove the retired machine's entry from the config's `hosts`, and lower the `replicas` there";
            report
                .add(Code::HostCount, place, message, help)
                .related(subject.vsphere.hosts.place, "the hosts");
        }
    }
}
