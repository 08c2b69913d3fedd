//! Gathers the candidates into pools, and names each pool.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use super::candidate::{Candidate, Form, IdleSet};
use super::control_plane::ControlPlane;
use super::document::{Count, MachinePlatform, Platform, Pool};
use super::hosts::{self, Machines};
use super::keys::{SharedKeys, Size};
use super::sets;
use super::text::unless_default;
use super::topology::Topology;
use crate::model::{InfraId, Install, ProvisionedBy, Role, dns, names};

/// A longer name of a set is not taken for its pool's.
const LONGEST_POOL_NAME: usize = 30;

/// No compute pool may have one of these names, or should.
const RESERVED: [&str; 6] =
    [names::BOOTSTRAP, names::MASTER, "control-plane", "controlplane", "masters", "workers"];

const BY_HAND: &str =
    "Made by hand, and known only by their Nodes: check sizes and networks before you make a VM.";

/// What the pools are written against.
pub struct Surroundings<'c> {
    pub infra_id: &'c InfraId,
    pub install: Install,
    /// The zones that a pool has unless it lists its own, or `None` if every pool is to list them.
    pub zones: Option<IndexSet<&'c str>>,
    /// The parts of a size that need no key.
    pub size: Size,
    pub control_plane: &'c ControlPlane,
    pub idle_sets: &'c [IdleSet<'c>],
    /// The names of other pools, which no new one may have.
    pub taken: &'c [String],
}

/// What decides the pool of a candidate. There is one control plane, however its machines differ.
#[derive(PartialEq, Eq, Hash)]
enum Group<'c> {
    ControlPlane,
    Sets {
        keys: &'c SharedKeys,
        size: Size,
        topology: &'c Topology,
    },
    /// A host may have its own size and place, so its name tells more of its pool than those do.
    Machines {
        keys: &'c SharedKeys,
        stem: Option<&'c str>,
        stated_size: [bool; 4],
    },
    Nodes {
        keys: &'c SharedKeys,
    },
}

impl<'c> Group<'c> {
    fn of(candidate: &'c Candidate<'_>) -> Self {
        let Candidate { keys, size, topology, name, .. } = candidate;
        match candidate.form {
            _ if candidate.role == Role::ControlPlane => Self::ControlPlane,
            Form::Set { .. } => Self::Sets { keys, size: *size, topology },
            Form::Machine(_) => {
                let stem = hosts::stem_and_number(name).map(|(stem, _)| stem);
                Self::Machines { keys, stem, stated_size: size.stated_parts() }
            }
            Form::Node(_) => Self::Nodes { keys },
        }
    }
}

/// Returns the value that occurs most often, and the first of several such.
fn commonest<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: IndexMap<T, usize> = IndexMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    Some(counts.into_iter().rev().max_by_key(|(_, count)| *count)?.0)
}

pub fn gather<'a, 'c>(candidates: &'c [Candidate<'a>], around: &Surroundings<'c>) -> Vec<Pool<'a>> {
    let mut groups: IndexMap<Group<'_>, Vec<(usize, &Candidate<'a>)>> = IndexMap::new();
    for (index, candidate) in candidates.iter().enumerate() {
        groups.entry(Group::of(candidate)).or_default().push((index, candidate));
    }
    let mut names = Names::new(candidates, around);
    let mut idle_zones: HashMap<&str, IndexSet<&str>> = HashMap::new();
    for set in around.idle_sets {
        let pool = names::pool_of(set.name, around.infra_id).unwrap_or_default();
        idle_zones.entry(pool).or_default().insert(&set.zone);
    }

    // A pool that its members' names point to has the first claim to that name.
    let own_names = Vec::from_iter(groups.values().map(|members| names.take_own(members)));
    let pool = |(members, own_name): (Vec<(usize, &'c Candidate<'a>)>, Option<String>)| {
        let name = own_name.or_else(|| Some(names.take_other(members.first()?.1)))?;
        let zones = idle_zones.remove(name.as_str());
        describe(name, members, zones, around)
    };
    let mut pools = Vec::from_iter(groups.into_values().zip(own_names).filter_map(pool));
    let mut masters = candidates.iter().filter(|found| found.role == Role::ControlPlane);
    let is_static =
        masters.any(|master| master.device().is_some_and(|device| !device.ip_addrs.is_empty()));
    if let Some(zones) = idle_zones.remove(names::WORKER)
        && is_static
        && !pools.iter().any(|pool| pool.name == names::WORKER)
        && around.install == Install::Ipi
    {
        pools.extend(idle_workers(zones, around));
    }
    pools
}

/// The pool `worker` of a static cluster that was installed without workers, as its empty sets tell it.
fn idle_workers<'a>(zones: IndexSet<&str>, around: &Surroundings<'_>) -> Option<Pool<'a>> {
    let set =
        around.idle_sets.iter().find(|set| names::is_of_workers(set.name, around.infra_id))?;
    let mut pool = Pool {
        name: names::WORKER.to_owned(),
        count: Count::new(0, None),
        keys: set.keys.clone(),
        ..Pool::default()
    };
    pool.platform = platform(set.size, &pool.keys, Some(zones), around);
    Some(pool)
}

/// The size, disks and zones of a pool, without what it would have anyway.
fn platform(
    size: Size,
    keys: &SharedKeys,
    zones: Option<IndexSet<&str>>,
    around: &Surroundings<'_>,
) -> Platform {
    let is_default =
        |zones: &IndexSet<&str>| around.zones.as_ref().is_some_and(|all| all.iter().eq(zones));
    let zones = zones.into_iter().filter(|zones| !is_default(zones)).flatten();
    let vsphere = MachinePlatform {
        size: size.beyond(around.size),
        data_disks: keys.data_disks.clone(),
        zones: zones.map(str::to_owned).collect(),
    };
    Platform { vsphere }
}

/// `idle_zones` are those of the empty sets that the installer left under the pool's name, in order.
fn describe<'a, 'c>(
    name: String,
    members: Vec<(usize, &'c Candidate<'a>)>,
    idle_zones: Option<IndexSet<&'c str>>,
    around: &Surroundings<'c>,
) -> Option<Pool<'a>> {
    let all = Vec::from_iter(members.iter().map(|(_, member)| *member));
    let first = all.first()?;
    let keys = commonest(all.iter().map(|member| &member.keys))?.clone();
    let size = commonest(all.iter().map(|member| member.size))?;
    let is_by_hand = all.iter().all(|member| matches!(member.form, Form::Node(_)));
    let has_role = !is_by_hand && !keys.role_label.is_empty();
    let mut pool = Pool {
        machine_role: if has_role { unless_default(keys.role_label.clone(), &*name) } else { None },
        remark: if is_by_hand { BY_HAND } else { "" },
        members: members.iter().map(|(index, _)| *index).collect(),
        name,
        keys,
        ..Pool::default()
    };

    let zones = if matches!(first.form, Form::Set { .. }) {
        pool.topology = first.topology.clone();
        sets::add(&mut pool, &all, around.infra_id)
    } else {
        let (machines, set) = (Machines::numbered(members), around.control_plane);
        let is_under_set = first.role == Role::ControlPlane && set.state.is_active();
        let zones = match idle_zones {
            _ if is_under_set && !set.zones.is_empty() => {
                let of_set: IndexSet<&str> = set.zones.iter().map(String::as_str).collect();
                let order = machines.zone_order(&of_set);
                order.into_iter().chain(of_set).collect()
            }
            Some(zones) if !is_by_hand => zones,
            _ => machines.zone_order(&around.zones.clone().unwrap_or_default()),
        };
        machines.add_to(&mut pool, size, &zones, around.infra_id, is_under_set);
        if is_under_set {
            pool.patch = set.patch.clone().unwrap_or_default();
        }
        Some(zones)
    };
    pool.platform = platform(size, &pool.keys, zones, around);

    let names_its_sets = !pool.machine_sets.is_empty() || pool.count.autoscaling.is_some();
    let default = if around.install == Install::Ipi || names_its_sets {
        ProvisionedBy::MachineApi
    } else {
        ProvisionedBy::User
    };
    let maker = if is_by_hand { ProvisionedBy::User } else { ProvisionedBy::MachineApi };
    pool.provisioned_by = unless_default(maker, default).map(|maker| maker.to_string());
    Some(pool)
}

/// Gives each pool a name of its own.
struct Names<'c> {
    infra_id: &'c InfraId,
    taken: HashSet<String>,
    /// A plan names machines after every pool, and sets after a static one. These are the pools whose
    /// names some set, or some machine, already has.
    of_sets: HashSet<&'c str>,
    of_machines: HashSet<&'c str>,
    /// The last number that was put after each role.
    numbers: HashMap<String, u64>,
}

impl<'c> Names<'c> {
    fn new(candidates: &'c [Candidate<'_>], around: &Surroundings<'c>) -> Self {
        let pools_of = |are_sets: bool| {
            let found = candidates
                .iter()
                .filter(|found| matches!(found.form, Form::Set { .. }) == are_sets);
            found.filter_map(|found| names::pool_of(found.name, around.infra_id)).collect()
        };
        Self {
            infra_id: around.infra_id,
            taken: RESERVED
                .map(String::from)
                .into_iter()
                .chain(around.taken.iter().cloned())
                .collect(),
            of_sets: pools_of(true),
            of_machines: pools_of(false),
            numbers: HashMap::new(),
        }
    }

    fn take(&mut self, name: &str, first: &Candidate<'_>) -> bool {
        let would_clash = match first.form {
            Form::Set { .. } => self.of_machines.contains(name),
            Form::Machine(_) => self.of_sets.contains(name),
            Form::Node(_) => false,
        };
        dns::is_label(name) && !would_clash && self.taken.insert(name.to_owned())
    }

    /// The name that the installer, or capvgen, would have named these members after.
    fn take_own(&mut self, members: &[(usize, &Candidate<'_>)]) -> Option<String> {
        let (_, first) = members.first()?;
        if first.role == Role::ControlPlane {
            return Some(names::MASTER.to_owned());
        }
        let name = names::pool_of(first.name, self.infra_id)?;
        self.take(name, first).then(|| name.to_owned())
    }

    /// The members' role; or else the name of the first, or the role with a number.
    fn take_other(&mut self, first: &Candidate<'_>) -> String {
        let role =
            if dns::is_label(&first.keys.role_label) { &first.keys.role_label } else { "pool" };
        let own = match first.form {
            Form::Set { .. } => first.name,
            Form::Machine(_) | Form::Node(_) => hosts::stem_and_number(first.name)
                .map_or("", |(stem, _)| stem.trim_end_matches('-')),
        };
        let own = names::after_infra_id(own, self.infra_id).unwrap_or(own);
        let own = if own.len() <= LONGEST_POOL_NAME { own } else { "" };
        if let Some(name) = [role, own].into_iter().find(|name| self.take(name, first)) {
            return name.to_owned();
        }
        let role: String = role.chars().take(LONGEST_POOL_NAME).collect();
        loop {
            let number = self.numbers.entry(role.clone()).or_insert(1);
            *number += 1;
            let name = format!("{role}{number}");
            if self.take(&name, first) {
                return name;
            }
        }
    }
}
