//! What only a machine-pool file can get wrong.

use super::{Subject, require_distinct};
use crate::diagnostic::{Code, Place, Problem, Report, words};
use crate::input::Field;
use crate::model::names::{self, MASTER, WORKER};
use crate::model::{Addressing, Role, Set, label_key};

pub fn pools_are_named_once(subject: &Subject<'_>, report: &mut Report) {
    let pools = &subject.input.pools;
    for pool in pools {
        let help = match pool.name() {
            Some("bootstrap") => {
                "bootstrap is a copy of the first machine of `master`; use another name"
            }
            Some("control-plane") => "write `master` to change the control plane",
            _ => continue,
        };
        let problem = Problem::new(Code::PoolName, "a compute pool cannot have this name", help);
        report.push(
            pool.name.place,
            problem.fixed_by((pool.name() == Some("control-plane")).then_some(MASTER)),
        );
    }
    let names = pools.iter().filter_map(|pool| Some((pool.name()?, pool.name.place)));
    require_distinct(names, "pool", "describe each pool once", report);
}

/// Returns the installer's pool that a name is a slip for. `worker2` and `worker-a` are no slips.
fn pool_meant_by(name: &str) -> Option<&'static str> {
    if ["controlplane", "control-planes", "controlplanes"].contains(&name) {
        return Some(MASTER);
    }
    [MASTER, WORKER].into_iter().find(|known| {
        let is_extended = name.strip_prefix(known).is_some_and(|rest| rest != "s");
        !is_extended && strsim::damerau_levenshtein(name, known) == 1
    })
}

pub fn added_pools_are_meant(subject: &Subject<'_>, report: &mut Report) {
    for pool in &subject.input.pools {
        let Some(name) = pool.name() else { continue };
        let Some(meant) = pool_meant_by(name) else { continue };
        let message = format!("`{name}` adds a compute pool, and leaves `{meant}` as it is");
        report.add(
            Code::SimilarPoolName,
            pool.name.place,
            message,
            format!("to change that pool, write `{meant}`"),
        );
    }
}

/// A pool that was copied from the config may repeat what that says.
pub fn installer_keys_are_in_the_config(subject: &Subject<'_>, report: &mut Report) {
    fn differs<T: Copy + Default + PartialEq>(
        ours: &Field<T>,
        config: Option<&T>,
    ) -> Option<Place> {
        let (value, place) = ours.placed()?;
        (*value != config.copied().unwrap_or_default()).then_some(place)
    }
    for pool in &subject.input.pools {
        let config = subject.config;
        let theirs = if pool.name() == Some(MASTER) {
            Some(&config.control_plane)
        } else {
            config.workers()
        };
        let typed = [
            differs(&pool.architecture, theirs.and_then(|pool| pool.architecture.get())),
            differs(&pool.hyperthreading, theirs.and_then(|pool| pool.hyperthreading.get())),
        ];
        let unread = pool.unread.values().chain(pool.platform.others.values());
        for place in typed
            .into_iter()
            .flatten()
            .chain(unread.filter(|field| field.is_given()).map(|field| field.place))
        {
            let message = "this is ignored in a pool file, since it reaches no machine file";
            let help = "remove it, or set it in the install-config's own pool";
            report.add(Code::IgnoredField, place, message, help);
        }
    }
}

pub fn labels_and_taints_are_valid(subject: &Subject<'_>, report: &mut Report) {
    for pool in &subject.input.pools {
        let labels = pool.labels.iter().chain(pool.machine_labels.iter());
        let keys = labels.map(|(key, value)| (key, value.place));
        for (key, place) in keys.chain(pool.taints.iter().filter_map(|taint| taint.key.placed())) {
            if let Some(problem) = label_key(key) {
                report.push(place, problem);
            }
        }
    }
}

/// Selectors rely on some labels of a Machine, so a pool's own cannot take their place.
pub fn machine_labels_are_not_reserved(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    for (source, pool) in subject.sources.iter().zip(plan.pools()) {
        for (key, field) in source.file.iter().flat_map(|file| file.machine_labels.iter()) {
            let (written, help) = match key.as_str() {
                names::ROLE_LABEL | names::TYPE_LABEL => {
                    (Some(&*pool.role_label), "set `machineRole` instead")
                }
                names::CLUSTER_LABEL => {
                    (Some(plan.infra_id.as_str()), "remove it: it is the infra ID")
                }
                names::SET_LABEL => (None, "remove it, and name each set in `machineSets`"),
                names::OS_STREAM_LABEL if plan.os_stream.is_some() => {
                    (plan.os_stream.map(Into::into), "set `osImageStream` in the config instead")
                }
                _ => continue,
            };
            if written != Some(field.text().unwrap_or_default()) {
                let message =
                    format!("capvgen sets the label `{key}` itself, so this value would be lost");
                report.add(Code::ConflictingFields, field.place, message, help);
            }
        }
    }
}

pub fn nameservers_have_addresses(subject: &Subject<'_>, report: &mut Report) {
    for (source, planned) in subject.pools() {
        let Some(pool) = source.file else { continue };
        // A host with addresses of its own has its own nameservers, whatever its later adapters get.
        let is_listed = source.hosts().iter().any(|host| host.device.is_some());
        let takes_them = planned.ranges.iter().any(|entry| entry.is_for_first_adapter())
            || !pool.addresses.is_unset() && !is_listed
            || !pool.addresses_from_pools.is_unset();
        if !pool.nameservers.is_empty() && !takes_them {
            let message = "`nameservers` is ignored, because this pool has no `addresses` for its first network";
            let help = "add `addresses`, or give each host its own `networkDevice.nameservers`";
            // DHCP supplies nameservers, but a static host that lists none would boot without any.
            let mut devices = pool.hosts.iter().map(|host| &host.network_device);
            let is_needed =
                devices.any(|device| device.is_given() && device.nameservers.is_unset());
            let code = if is_needed { Code::DroppedNameservers } else { Code::IgnoredField };
            report.add(code, pool.nameservers.place, message, help);
        }
    }
}

pub fn hosts_match_replicas(subject: &Subject<'_>, report: &mut Report) {
    for source in subject.sources.iter() {
        let replicas = source.replicas();
        let Some(hosts) = source.file.map(|file| &file.hosts).filter(|hosts| !hosts.is_empty())
        else {
            continue;
        };
        if source.hosts().len() as u64 != replicas.value && !replicas.is_guess {
            let listed = words::count(hosts.len(), "host");
            let message =
                format!("`hosts` lists {listed}, and the pool's `replicas` is {}", replicas.value);
            let help = match source.role {
                _ if source.has_bootstrap => {
                    "list one host for each replica; one more may come first, for bootstrap"
                }
                Role::ControlPlane => {
                    "list one host for each replica: the agent installer has no bootstrap machine"
                }
                _ => "list one host for each replica, or change `replicas`",
            };
            let finding = report.add(Code::HostCount, hosts.place, message, help);
            if let Some(place) = replicas.place() {
                finding.related(place, "the replicas");
            }
        }
    }
}

/// Where the control plane has static addresses, there is often no DHCP.
pub fn static_clusters_stay_static(subject: &Subject<'_>, report: &mut Report) {
    let control_plane = &subject.plan.control_plane;
    if !control_plane.is_static || control_plane.addressing == Addressing::Dhcp {
        return;
    }
    // `gitops` is for a cluster that runs, and so has lost its bootstrap.
    let sets = &subject.plan.sets;
    let is_installed = sets.contains(&Set::Gitops) && !sets.contains(&Set::Machines)
        || subject.options.is_bootstrap_complete;
    for (source, pool) in subject.pools() {
        let Some(file) = source.file else { continue };
        let on_dhcp = pool.machines.iter().filter(|machine| machine.network.is_none()).count();
        let has_bootstrap = !source.has_bootstrap || source.bootstrap_host().is_some();
        let (who, help) = match source.addressed_file() {
            _ if !file.addresses_from_pools.is_unset() => continue,
            _ if pool.addressing == Addressing::Dhcp => continue,
            _ if on_dhcp > 0 && source.is_counted_by_table() => (
                format!("{} of `{}`", words::count(on_dhcp, "machine"), pool.name),
                "fill in the cell `addresses` of each row, unless its network has DHCP",
            ),
            _ if on_dhcp > 0 && file.addresses.is_unset() => (
                format!("{} of `{}`", words::count(on_dhcp, "machine"), pool.name),
                "give this pool `addresses` or `hosts`, unless its network has DHCP",
            ),
            Some(_)
                if !has_bootstrap
                    && !is_installed
                    && file.addresses.is_unset()
                    && file.hosts.len() == pool.machines.len() =>
            {
                let help = if source.is_counted_by_table() {
                    "add a row in the pool `bootstrap`, unless the network has DHCP or the cluster is installed (`bootstrapComplete: true`)"
                } else {
                    "list one more host, first, unless the network has DHCP"
                };
                ("bootstrap".to_owned(), help)
            }
            _ => continue,
        };
        let message = format!("{who} will use DHCP, while the control plane has static addresses");
        report.add(Code::MixedAddressing, file.name.place, message, help);
    }
}
