//! The names, replicas, zones and disks of pools.

use std::collections::HashSet;

use super::{Subject, require, require_distinct};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::config::MachinePlatform;
use crate::limits;
use crate::plan::{MASTER, WORKER, total_replicas};

impl<'a> Subject<'a> {
    /// Every block that gives a size or zones, whether or not it takes effect.
    pub(super) fn platforms(&self) -> impl Iterator<Item = &'a MachinePlatform> + use<'a> {
        let pools = self.config.compute.iter().chain([&self.config.control_plane]);
        pools
            .map(|pool| &pool.platform.vsphere.inner)
            .chain(self.input.pools.iter().map(|pool| &pool.platform.vsphere.inner))
            .chain([&self.vsphere.default_machine_platform.inner])
    }

    /// Reports each name that is not that of a failure domain.
    pub(super) fn require_declared(
        &self,
        zones: impl IntoIterator<Item = (&'a String, Place)>,
        report: &mut Report,
    ) {
        let names = self.vsphere.failure_domains.iter().map(|domain| domain.name.text());
        // A failure domain without a usable name may be the one that was meant.
        let Some(names) = names.collect::<Option<Vec<&str>>>().filter(|it| !it.is_empty()) else {
            return;
        };
        let declared: HashSet<&str> = names.iter().copied().collect();
        if declared.len() < names.len() {
            return;
        }
        for (zone, place) in zones.into_iter().filter(|(zone, _)| !declared.contains(zone.as_str()))
        {
            let message = format!("no failure domain is named `{zone}`");
            let mut domains = self.vsphere.failure_domains.iter();
            let tagged =
                domains.find(|it| it.zone.text() == Some(zone)).and_then(|it| it.name.text());
            let help = match tagged {
                Some(name) => {
                    format!("that is a failure domain's `zone`; write its `name`, `{name}`")
                }
                None => {
                    words::choose(zone, names.iter().copied(), "declare it as a failure domain")
                }
            };
            report.add(Code::UnknownZone, place, message, help);
        }
    }
}

pub fn pools_are_named(subject: &Subject<'_>, report: &mut Report) {
    if let Some((name, place)) =
        subject.config.control_plane.name.placed().filter(|it| it.0 != MASTER)
    {
        let message =
            format!("the name `{name}` is ignored: the control plane is always `{MASTER}`");
        report.add(Code::IgnoredField, place, message, format!("write `{MASTER}`"));
    }
    let compute = &subject.config.compute;
    for pool in compute.iter() {
        require(&pool.name, "add `name: worker`", report);
        if let Some((name, place)) = pool.name.placed().filter(|(name, _)| *name != WORKER) {
            let message = format!("the installer's one compute pool is `{WORKER}`, not `{name}`");
            let help = "write `worker`; describe any other pool in a file for `--machine-pool`";
            report.add(Code::PoolName, place, message, help);
        }
    }
    let workers = compute.iter().filter(|pool| pool.name.text() == Some(WORKER));
    let help = "keep one; describe the other, under another name, in a file for `--machine-pool`";
    require_distinct(workers.map(|pool| (WORKER, pool.name.place)), "pool", help, report);
}

pub fn control_plane_has_machines(subject: &Subject<'_>, report: &mut Report) {
    let settings =
        subject.sources.first().into_iter().flat_map(|it| [it.own_replicas(), it.replicas()]);
    for place in settings.filter(|it| it.value == 0).filter_map(|it| it.place()) {
        report.add(Code::OutOfRange, place, "the control plane has no machines", "use 3");
    }
}

pub fn machines_are_within_the_limit(subject: &Subject<'_>, report: &mut Report) {
    let total = total_replicas(subject.sources);
    if total > limits::MACHINES {
        let replicas = subject.plan.pools.iter().map(|pool| pool.replicas);
        let largest = replicas.max_by_key(|it| it.value).and_then(|it| it.place());
        let message = format!("{total} machines are past the limit of 20,000 machines a cluster");
        let place = largest.unwrap_or(subject.plan.name_place);
        report.add(Code::LimitExceeded, place, message, "use fewer replicas");
    }
}

pub fn data_disks_are_complete(subject: &Subject<'_>, report: &mut Report) {
    for disks in subject.platforms().map(|platform| &platform.data_disks) {
        for disk in disks.iter() {
            require(&disk.name, "name the disk, as in `name: etcd`", report);
            require(&disk.size_gib, "give a size from 1 to 16384, as in `sizeGiB: 50`", report);
        }
        let names = disks.iter().filter_map(|disk| disk.name.placed());
        let names = names.map(|(name, place)| (name.0.as_str(), place));
        require_distinct(names, "data disk", "give each its own name", report);
    }
}

pub fn zones_are_declared(subject: &Subject<'_>, report: &mut Report) {
    let every = || subject.platforms().flat_map(|platform| platform.zones.placed());
    subject.require_declared(every(), report);
    let faulted = report.faulted();
    for (zone, place) in every().filter(|(_, place)| !faulted.contains(place)) {
        if !zone.starts_with(|c: char| c.is_ascii_lowercase()) {
            let message = format!("the zone `{zone}` does not start with a lower-case letter");
            report.add(
                Code::InvalidName,
                place,
                message,
                "rename the failure domain so that it does",
            );
        }
    }
    for platform in subject.platforms() {
        let zones = platform.zones.placed().filter(|(_, place)| !faulted.contains(place));
        let zones = zones.map(|(zone, place)| (zone.as_str(), place));
        require_distinct(zones, "zone", "list it once: machines take the zones in turn", report);
    }
}

pub fn default_zones_take_effect(subject: &Subject<'_>, report: &mut Report) {
    let shared = &subject.vsphere.default_machine_platform.zones;
    let every = subject.vsphere.failure_domains.iter().map(|domain| domain.name.get());
    if shared.is_empty() || shared.iter().map(|zone| zone.get()).eq(every) {
        return;
    }
    for source in subject.sources {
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
