//! The names, replicas, zones and disks of pools.

use std::collections::{HashMap, HashSet};

use super::{Repeat, Subject, repeats, require, require_distinct};
use crate::diagnostic::{Code, Nearby, Place, Problem, Report, words};
use crate::input::config::MachinePlatform;
use crate::input::pool;
use crate::model::names::{MASTER, WORKER};
use crate::model::{dns, limits};
use crate::plan::{Demand, Setting};

impl<'a> Subject<'a> {
    /// Returns every block that gives a size or zones, whether or not it takes effect.
    pub(super) fn platforms(&self) -> impl Iterator<Item = &'a MachinePlatform> + use<'a> {
        let pools = self.config.compute.iter().chain([&self.config.control_plane]);
        pools
            .map(|pool| &pool.platform.vsphere.inner)
            .chain(self.input.pools.iter().map(|pool| &pool.platform.vsphere.inner))
            .chain(self.hosts_in_files().filter_map(|host| Some(&host.size()?.inner)))
            .chain([&self.vsphere.default_machine_platform.inner])
    }

    pub(super) fn hosts_in_files(&self) -> impl Iterator<Item = &'a pool::Host> + use<'a> {
        self.input.pools.iter().flat_map(|pool| pool.hosts.iter()).map(|host| &host.inner)
    }

    /// Returns the topology of every pool file, and of every host in one.
    pub(super) fn topologies_in_files(&self) -> impl Iterator<Item = &'a pool::Topology> + use<'a> {
        let of_hosts = self.hosts_in_files().filter_map(pool::Host::topology);
        self.input.pools.iter().map(|pool| &pool.topology.inner).chain(of_hosts)
    }

    /// Reports each name that is not that of a failure domain.
    pub(super) fn require_declared(
        &self,
        zones: impl IntoIterator<Item = (&'a String, Place)>,
        report: &mut Report,
    ) {
        let names = self.vsphere.failure_domains.iter().map(|domain| domain.name.text());
        // A failure domain without a usable name may be the one that was meant.
        let Some(names) = names.collect::<Option<Vec<&str>>>().filter(|names| !names.is_empty())
        else {
            return;
        };
        let declared: HashSet<&str> = names.iter().copied().collect();
        if declared.len() < names.len() {
            return;
        }
        let domains = self.vsphere.failure_domains.iter().rev();
        let by_tag: HashMap<&str, &str> =
            domains.filter_map(|domain| domain.zone.text().zip(domain.name.text())).collect();
        let tags_are_distinct = by_tag.len() == names.len();
        let nearby = Nearby::new(names);
        for (zone, place) in zones.into_iter().filter(|(zone, _)| !declared.contains(zone.as_str()))
        {
            let message = format!("no failure domain is named `{zone}`");
            let help = match by_tag.get(zone.as_str()) {
                Some(name) => {
                    format!("that is a failure domain's `zone`; write its `name`, `{name}`")
                }
                None => report.choose(zone, &nearby, "declare it as a failure domain"),
            };
            let lower = zone.to_ascii_lowercase();
            let by_tag = if tags_are_distinct { by_tag.get(zone.as_str()) } else { None };
            let meant = match (by_tag, declared.get(lower.as_str())) {
                (Some(by_tag), Some(by_name)) if by_tag != by_name => None,
                (by_tag, by_name) => by_tag.or(by_name).copied(),
            };
            report.push(place, Problem::new(Code::UnknownZone, message, help).fixed_by(meant));
        }
    }
}

pub fn pools_are_named(subject: &Subject<'_>, report: &mut Report) {
    if let Some((name, place)) =
        subject.config.control_plane.name.placed().filter(|(name, _)| *name != MASTER)
    {
        let message =
            format!("the name `{name}` is ignored: the control plane is always `{MASTER}`");
        let problem = Problem::new(Code::IgnoredField, message, format!("write `{MASTER}`"));
        report.push(place, problem.fixed_by(Some(MASTER)));
    }
    let compute = &subject.config.compute;
    for pool in compute.iter() {
        require(&pool.name, "add `name: worker`", report);
        if let Some((name, place)) = pool.name.placed().filter(|(name, _)| *name != WORKER) {
            let message = format!("the installer's one compute pool is `{WORKER}`, not `{name}`");
            let help = "write `worker`; describe any other pool in a machine-pool file";
            let is_slip = compute.len() == 1 && words::closest(name, [WORKER]).is_some();
            report.push(
                place,
                Problem::new(Code::PoolName, message, help).fixed_by(is_slip.then_some(WORKER)),
            );
        }
    }
    let workers = compute.iter().filter(|pool| pool.name.text() == Some(WORKER));
    let help = "keep one; describe the other, under another name, in a machine-pool file";
    require_distinct(workers.map(|pool| (WORKER, pool.name.place)), "pool", help, report);
}

pub fn control_plane_has_machines(subject: &Subject<'_>, report: &mut Report) {
    let source = &subject.sources.control_plane;
    for place in [source.own_replicas(), source.replicas()]
        .into_iter()
        .filter(|replicas| replicas.value == 0)
        .filter_map(|replicas| replicas.place())
    {
        report.add(Code::OutOfRange, place, "the control plane has no machines", "use 3");
    }
}

pub fn pools_are_within_the_limits(subject: &Subject<'_>, report: &mut Report) {
    let Demand { machines, machine_sets, ranged_addresses } = subject.sources.demand();
    let (message, help) = if machines > limits::MACHINES {
        let limit = words::thousands(limits::MACHINES);
        let message =
            format!("{machines} machines are past the limit of {limit} machines a cluster");
        (message, "use fewer replicas")
    } else if machine_sets > limits::MACHINE_SETS {
        let limit = words::thousands(limits::MACHINE_SETS);
        let message = format!(
            "{machine_sets} MachineSets, one for each zone of each pool, are past the limit of {limit}"
        );
        (message, "give each pool the `zones` that it needs")
    } else if ranged_addresses > limits::RANGED_ADDRESSES {
        let limit = words::thousands(limits::RANGED_ADDRESSES);
        let message =
            format!("{ranged_addresses} addresses from ranges are past the limit of {limit}");
        (message, "each entry of `addresses` gives every machine an address: use fewer")
    } else {
        return;
    };
    let largest =
        subject.plan.pools().map(|pool| pool.replicas).max_by_key(|replicas| replicas.value);
    let place = largest.and_then(Setting::place).unwrap_or(subject.plan.name_place);
    report.add(Code::LimitExceeded, place, message, help);
}

pub fn data_disks_are_distinct(subject: &Subject<'_>, report: &mut Report) {
    for disks in subject.platforms().map(|platform| &platform.data_disks) {
        let names = disks.iter().filter_map(|disk| disk.name.placed_text());
        require_distinct(names, "data disk", "give each its own name", report);
    }
}

pub fn zones_are_declared(subject: &Subject<'_>, report: &mut Report) {
    let files = || subject.input.pools.iter();
    let of_entries =
        files().flat_map(|file| file.addresses.iter()).flat_map(|entry| entry.zones.placed());
    let of_sets =
        files().flat_map(|file| file.machine_sets.iter()).filter_map(|set| set.zone.placed());
    let of_platforms = subject.platforms().flat_map(|platform| platform.zones.placed());
    subject.require_declared(of_platforms.chain(of_entries).chain(of_sets), report);
}

pub fn zones_are_well_named(subject: &Subject<'_>, report: &mut Report) {
    // The installer checks the zones of its own pools as it does the name of a cluster.
    for pool in subject.config.pools() {
        for (zone, place) in pool.platform.vsphere.zones.placed() {
            let starts_well = zone.starts_with(|first: char| first.is_ascii_lowercase());
            if starts_well && (zone.len() > dns::CLUSTER_NAME_LENGTH || !dns::is_subdomain(zone)) {
                let message =
                    format!("the installer refuses `{zone}` as the name of a pool's zone");
                let help = format!(
                    "rename the failure domain, with up to {} lower-case letters, digits, and inner hyphens and dots",
                    dns::CLUSTER_NAME_LENGTH
                );
                report
                    .add(Code::InvalidName, place, message, help)
                    .unless_faulted([place])
                    .decides_output(false);
            }
        }
    }
    for platform in subject.platforms() {
        let zones = || platform.zones.placed();
        for (zone, place) in
            zones().filter(|(zone, _)| !zone.starts_with(|first: char| first.is_ascii_lowercase()))
        {
            let message = format!("the zone `{zone}` does not start with a lower-case letter");
            let help = "rename the failure domain so that it does";
            report.add(Code::InvalidName, place, message, help).unless_faulted([place]);
        }
        for Repeat { key: zone, place, first } in repeats(zones()) {
            let message = format!("the zone `{zone}` is listed twice");
            report
                .add(
                    Code::DuplicateName,
                    place,
                    message,
                    "list it once: machines take the zones in turn",
                )
                .related(first, "first here")
                .unless_faulted([place]);
        }
    }
}

pub fn default_zones_take_effect(subject: &Subject<'_>, report: &mut Report) {
    let shared = &subject.vsphere.default_machine_platform.zones;
    let every = subject.vsphere.failure_domains.iter().map(|domain| domain.name.get());
    if shared.is_empty() || shared.iter().map(|zone| zone.get()).eq(every) {
        return;
    }
    for source in subject.sources.iter() {
        if let Some(block) = source.block_without_zones() {
            let message = format!(
                "`{}` goes to every failure domain, because this block hides the default zones",
                source.name
            );
            report
                .add(Code::DefaultZonesLost, block.place, message, "repeat `zones` in this block")
                .related(shared.place, "not used for this pool");
        }
    }
}
