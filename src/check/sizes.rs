//! CPUs, memory and disk.

use std::collections::{BTreeMap, HashSet};

use super::Subject;
use crate::diagnostic::{Code, Problem, Report};
use crate::model::{Action, Patch, Role};
use crate::plan::{Layer, Pool, Setting, Size};

fn is_uneven(size: &Size) -> bool {
    let (cpus, cores) = (size.cpus, size.cores_per_socket);
    !cpus.is_guess && !cores.is_guess && cpus.value.checked_rem(cores.value) != Some(0)
}

/// The sizes of the hosts that have one of their own.
fn sizes_of_hosts<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Pool, Size)> + use<'a> {
    let is_own = |size: &Size| {
        let settings = [size.cpus, size.cores_per_socket, size.memory_mib, size.disk_gib];
        settings.iter().any(|setting| setting.layer() == Some(Layer::Host))
    };
    subject
        .plan
        .machines()
        .map(|(pool, machine)| (pool, machine.size))
        .filter(move |(_, size)| is_own(size))
}

/// The size of each pool, and then those of its hosts.
fn sizes<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a Pool, Size)> + use<'a> {
    subject.plan.pools().map(|pool| (pool, pool.size)).chain(sizes_of_hosts(subject))
}

/// Whether a patch takes the cores per socket out of every object that the pool's VMs are made from.
fn leaves_cores_to_the_provider(subject: &Subject<'_>, pool: &Pool) -> bool {
    let removes = |patches: Vec<&Patch>, machine: &[&str]| {
        let keys = [machine, &["spec", "providerSpec", "value", "numCoresPerSocket"]].concat();
        let last = patches.iter().rev().find_map(|patch| patch.get(&keys));
        last.is_some_and(|patch| matches!(patch.action, Action::Remove))
    };
    let (mut sets, mut machines) = (pool.machine_sets.iter(), pool.machines.iter());
    if pool.cluster_api_set(&subject.plan.sets).is_some() {
        false
    } else if pool.is_made_by_sets() {
        sets.len() > 0 && sets.all(|set| removes(pool.patches_of_set(set), &["spec", "template"]))
    } else {
        machines.len() > 0 && machines.all(|machine| removes(pool.patches_of_machine(machine), &[]))
    }
}

pub fn cpus_fill_sockets(subject: &Subject<'_>, report: &mut Report) {
    for (source, pool) in subject.pools() {
        // The installer looks at a pool's own block alone, whatever the defaults say.
        let own =
            source.own.map(|own| Size::of(&[(Layer::ConfigPool, &own.platform.vsphere.inner)]));
        let layers = [pool.size.cpus.layer(), pool.size.cores_per_socket.layer()];
        if let Some(own) = own.filter(is_uneven) {
            report_uneven(Code::CpuTopology, &own, report);
        } else if is_uneven(&pool.size) && !leaves_cores_to_the_provider(subject, pool) {
            let installer_accepts = layers.contains(&Some(Layer::ConfigPool))
                && !layers.contains(&Some(Layer::PoolFile));
            let code =
                if installer_accepts { Code::InheritedCpuTopology } else { Code::CpuTopology };
            report_uneven(code, &pool.size, report);
        }
    }
    for (_, size) in sizes_of_hosts(subject) {
        let layers = [size.cpus.layer(), size.cores_per_socket.layer()];
        if is_uneven(&size) && layers.contains(&Some(Layer::Host)) {
            report_uneven(Code::CpuTopology, &size, report);
        }
    }
}

fn report_uneven(code: Code, size: &Size, report: &mut Report) {
    let (cpus, cores) = (size.cpus, size.cores_per_socket);
    let Some(place) = cpus.place().or(cores.place()) else { return };
    let default = |origin: Option<Layer>| if origin.is_none() { " (the default)" } else { "" };
    let message = format!(
        "`cpus` is {}{}, which is not a multiple of `coresPerSocket`, {}{}",
        cpus.value,
        default(cpus.layer()),
        cores.value,
        default(cores.layer()),
    );
    let help = match cpus.place() {
        Some(_) => format!("set `coresPerSocket` beside it, to {} or another divisor", cpus.value),
        None => format!("set `cpus` beside it, to a multiple of {}", cores.value),
    };
    let finding = report.add(code, place, message, help);
    if let Some(other) = cores.place().filter(|other| *other != place) {
        finding.related(other, "cores per socket");
    }
}

/// One part of a pool's size, with the least that OpenShift supports.
struct Minimum {
    setting: Setting,
    least: u64,
    unit: &'static str,
}

pub fn machines_meet_the_minimum(subject: &Subject<'_>, report: &mut Report) {
    let mut reported = HashSet::new();
    for (pool, size) in sizes(subject) {
        let is_compute = pool.role == Role::Compute;
        let who = if is_compute { "a compute machine" } else { "a control-plane machine" };
        let (cpus, memory) = if is_compute { (2, 8192) } else { (4, 16384) };
        let minimums = [
            Minimum { setting: size.cpus, least: cpus, unit: "CPUs" },
            Minimum { setting: size.memory_mib, least: memory, unit: "MiB of memory" },
            Minimum { setting: size.disk_gib, least: 100, unit: "GB of disk" },
        ];
        for Minimum { setting, least, unit } in minimums {
            let Some(place) = setting.place() else { continue };
            if setting.value >= least || !reported.insert(place) {
                continue;
            }
            let message =
                format!("{who} needs at least {least} {unit}, and this gives it {}", setting.value);
            let meant = (least == memory && setting.value <= 512).then(|| setting.value * 1024);
            let help = match meant {
                Some(mebibytes) => {
                    format!("the unit is MiB: for {} GiB write {mebibytes}", setting.value)
                }
                None => format!("use {least} or more"),
            };
            // 256 or 512 may well be meant as MiB, and too few GiB are a mistake of another kind.
            let meant = meant.filter(|mebibytes| (least..=128 * 1024).contains(mebibytes));
            let problem = Problem::new(Code::Undersized, message, help);
            report
                .push(place, problem.fixed_by(meant.map(|mebibytes| mebibytes.to_string())))
                .unless_faulted([place]);
        }
    }
}

pub fn memory_is_in_steps_of_four(subject: &Subject<'_>, report: &mut Report) {
    // A number this small is in the wrong unit, which another rule says.
    let memories =
        sizes(subject).map(|(_, size)| size.memory_mib).filter(|memory| memory.value > 512);
    let uneven = memories.filter(|memory| memory.value % 4 != 0);
    for (place, memory) in
        BTreeMap::from_iter(uneven.filter_map(|memory| Some((memory.place()?, memory.value))))
    {
        let message =
            format!("vCenter refuses {memory} MiB of memory, which is not a multiple of 4");
        report.add(
            Code::UnevenMemory,
            place,
            message,
            format!("use {} or {}", memory / 4 * 4, memory.next_multiple_of(4)),
        );
    }
}
