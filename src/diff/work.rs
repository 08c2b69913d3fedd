//! The machines and sets that a change reaches, each with what it was and what it is to be.
//!
//! Hazards and steps both start from here, whichever kind of old side there is.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::changes::{Change, MemberChange, OldSide, Sides};
use super::effect::Verb;
use crate::cluster::fact::Fact;
use crate::cluster::{Address, Class, Field, Member, Source, Spec};
use crate::model::{Effect, Kind, Role, names};
use crate::plan::{Machine, MachineSet, Plan, Pool, Zone};

pub struct Work<'a> {
    pub sides: &'a Sides<'a>,
    pub plan: &'a Plan,
    /// Everything that differs, of which the other fields have what touches the running cluster.
    pub all: &'a [MemberChange],
    pub machines: Vec<MachineWork<'a>>,
    pub sets: Vec<SetWork<'a>>,
    pub control_plane_set: Option<&'a MemberChange>,
    /// The changes to the settings of the cluster as a whole.
    pub settings: Vec<&'a Change>,
}

pub struct MachineWork<'a> {
    pub change: &'a MemberChange,
    pub maker: Maker<'a>,
    pub old: Option<OldMachine<'a>>,
    /// A machine that a set made is in no plan.
    pub new: Option<Planned<'a, Machine>>,
}

pub struct SetWork<'a> {
    pub change: &'a MemberChange,
    pub old: Option<&'a Member>,
    pub old_autoscaler: Option<&'a str>,
    pub new: Option<Planned<'a, MachineSet>>,
}

/// What makes a machine's VM.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maker<'a> {
    /// A Machine that nothing owns.
    OwnMachine,
    MachineSet(&'a str),
    ControlPlaneSet,
    User,
}

pub struct OldMachine<'a> {
    /// The name under which it runs.
    pub name: &'a str,
    /// It is not known of a Node without a Machine.
    pub spec: Option<&'a Spec>,
    pub addresses: Vec<IpAddr>,
}

pub struct Planned<'a, T> {
    pub pool: &'a Pool,
    pub item: &'a T,
    pub spec: &'a Spec,
}

impl<T> Clone for Planned<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Planned<'_, T> {}

pub fn addresses_of(spec: &Spec) -> impl Iterator<Item = IpAddr> {
    spec.nics().iter().flat_map(|nic| nic.addresses.items()).filter_map(Address::ip)
}

/// Finds what the old side has of a machine or a set.
struct OldIndex<'a> {
    sides: &'a Sides<'a>,
    running_names: HashMap<&'a str, &'a str>,
    addresses: HashMap<&'a str, Vec<IpAddr>>,
    autoscalers: HashMap<&'a str, &'a str>,
}

impl<'a> OldIndex<'a> {
    fn new(sides: &'a Sides<'a>) -> Self {
        let mut running_names = HashMap::new();
        if let OldSide::Running(_, facts) = sides.old {
            running_names.extend(facts.iter().filter_map(|fact| match fact {
                Fact::Renamed { planned, running } => Some((planned.as_str(), running.as_str())),
                _ => None,
            }));
        }
        let mut addresses: HashMap<&str, Vec<IpAddr>> = HashMap::new();
        for (address, holder) in address_holders(sides) {
            addresses.entry(holder).or_default().push(address);
        }
        addresses.values_mut().for_each(|held| held.sort_unstable());
        let members = sides.old.cluster().members();
        let autoscalers =
            members.filter(|member| member.key.kind() == Some(Kind::MachineAutoscaler));
        let autoscalers =
            autoscalers.map(|found| (found.subject.name.as_str(), found.name())).collect();
        Self { sides, running_names, addresses, autoscalers }
    }

    fn name_of(&self, change: &'a MemberChange) -> &'a str {
        let renamed = change.change_of(&Field::Name).and_then(|name| name.old.as_ref()?.as_text());
        let name = renamed.unwrap_or(&change.subject.name);
        self.running_names.get(name).copied().unwrap_or(name)
    }

    fn member(&self, class: Class, kind: Kind, name: &str) -> Option<&'a Member> {
        let cluster = self.sides.old.cluster();
        let object =
            || cluster.namesakes(Source::Gitops(kind), name).next().or(cluster.object(kind, name));
        cluster.planned(class, name).or_else(object)
    }
}

/// Each address of the old side, with the name of the machine that has it.
pub fn address_holders<'a>(sides: &Sides<'a>) -> HashMap<IpAddr, &'a str> {
    let old = sides.old.cluster();
    let bootstrap = names::bootstrap(&sides.old_plan().unwrap_or(sides.new).plan.infra_id);
    let mut holders = HashMap::new();
    for Member { subject, spec, key, .. } in old.members() {
        // An IPAddress outlives its Machine.
        let is_left_over = sides.is_drift()
            && key.kind() == Some(Kind::IpAddress)
            && old.object(Kind::Machine, &subject.name).is_none();
        if subject.class == Class::Machine && subject.name != bootstrap && !is_left_over {
            holders.extend(addresses_of(spec).map(|address| (address, subject.name.as_str())));
        }
    }
    let OldSide::Running(running, _) = sides.old else { return holders };
    let links = running.links();
    for node in running.nodes() {
        let own_name = if sides.new.cluster.planned(Class::Machine, node.host_name()).is_some() {
            node.host_name()
        } else {
            &node.name
        };
        let holder = links.machine_of(node).map_or(own_name, Member::name);
        holders.extend(node.addresses.iter().map(|address| (*address, holder)));
    }
    holders
}

impl<'a> Work<'a> {
    pub fn new(merged: &'a [MemberChange], sides: &'a Sides<'a>) -> Self {
        let plan = sides.new.plan;
        let mut work = Self {
            sides,
            plan,
            all: merged,
            machines: Vec::new(),
            sets: Vec::new(),
            control_plane_set: None,
            settings: Vec::new(),
        };
        if matches!(sides.old, OldSide::Uninstalled(_)) {
            work.all = &[];
        }
        if work.all.is_empty() {
            return work;
        }
        let old = OldIndex::new(sides);
        let machines: HashMap<&str, (&Pool, &Machine)> = plan
            .machines()
            .map(|(pool, machine)| (machine.name.as_str(), (pool, machine)))
            .collect();
        let sets_of = |pool: &'a Pool| {
            pool.machine_sets.iter().map(move |set| (set.name.as_str(), (pool, set)))
        };
        let sets: HashMap<&str, (&Pool, &MachineSet)> = plan.pools().flat_map(sets_of).collect();

        for change in merged {
            let name = change.subject.name.as_str();
            let spec =
                sides.new.cluster.planned(change.subject.class, name).map(|member| &member.spec);
            match change.subject.class {
                Class::Cluster => work.settings.extend(&change.changes),
                _ if !change.needs_work() => {}
                Class::Machine => {
                    let new = machines.get(name).zip(spec);
                    let new = new.map(|(&(pool, item), spec)| Planned { pool, item, spec });
                    work.machines.push(MachineWork::new(change, new, &old));
                }
                Class::MachineSet => {
                    let new = sets.get(name).zip(spec);
                    let new = new.map(|(&(pool, item), spec)| Planned { pool, item, spec });
                    work.sets.push(SetWork::new(change, new, &old));
                }
                Class::ControlPlaneSet => work.control_plane_set = Some(change),
                Class::OtherObject | Class::FailureDomain | Class::Pool => {}
            }
        }
        work
    }

    /// Splits the planned failure domains into those that the steps add to the Infrastructure, and the
    /// others. None is added if the old side does not tell which it has.
    pub fn added_and_kept_zones(&self) -> (Vec<&'a Zone>, Vec<&'a Zone>) {
        let old = self.sides.old_lists().domains;
        let old = HashSet::<&str>::from_iter(old.iter().map(|domain| domain.name.as_str()));
        self.plan.zones.iter().map(|zone| &**zone).partition(|zone| {
            !old.is_empty() && !old.contains(&*zone.name) && self.plan.manages_name(&zone.name)
        })
    }

    /// Whether a running cluster has this machine or set, and no file does.
    pub fn is_unplanned(&self, member: &MemberChange) -> bool {
        self.sides.is_drift() && member.verb == Verb::Removed
    }

    /// Whether the steps may touch this machine or set.
    pub fn may_touch(&self, member: &MemberChange) -> bool {
        let is_managed = |plan: &Plan| plan.manages(&member.subject.pool, &member.subject.name);
        // What the old side left to the cluster is not ours to delete, even once no file names it.
        let was_managed = member.verb != Verb::Removed
            || self.sides.old_plan().is_none_or(|old| is_managed(old.plan));
        is_managed(self.plan) && was_managed && !self.is_unplanned(member)
    }
}

impl<'a> MachineWork<'a> {
    fn new(
        change: &'a MemberChange,
        new: Option<Planned<'a, Machine>>,
        index: &OldIndex<'a>,
    ) -> Self {
        let (sides, name) = (index.sides, index.name_of(change));
        let member = index.member(Class::Machine, Kind::Machine, name);
        let old = (change.verb != Verb::Added).then(|| OldMachine {
            name,
            spec: member.map(|member| &member.spec),
            addresses: index.addresses.get(name).cloned().unwrap_or_default(),
        });

        let pool = new.map(|new| new.pool).or_else(|| sides.old_pool(&change.subject.pool));
        let is_master = change.subject.role == Some(Role::ControlPlane);
        let maker = match member.and_then(|member| member.state().set.as_deref()) {
            Some(set) => Maker::MachineSet(set),
            None if pool.is_some_and(Pool::is_made_by_user) => Maker::User,
            None if is_master && sides.new.plan.has_control_plane_set() => Maker::ControlPlaneSet,
            None => Maker::OwnMachine,
        };
        Self { change, maker, old, new }
    }

    pub fn name(&self) -> &'a str {
        &self.change.subject.name
    }

    pub fn is_master(&self) -> bool {
        self.change.subject.role == Some(Role::ControlPlane)
    }

    /// Whether its VM goes, and another takes its place.
    pub fn is_replaced(&self) -> bool {
        match self.change.verb {
            Verb::Renamed => true,
            Verb::Changed => self.change.effect.replaces_vm(),
            Verb::Added | Verb::Removed => false,
        }
    }

    /// Whether a compute Machine must be deleted first, since its replacement has its name or an address of its.
    pub fn goes_before_its_replacement(&self) -> bool {
        let old_addresses = self.old.as_ref().map_or(&[][..], |old| &old.addresses);
        let keeps_an_address = self.new_addresses().any(|address| old_addresses.contains(&address));
        self.maker == Maker::OwnMachine
            && !self.is_master()
            && self.is_replaced()
            && (self.change.verb == Verb::Changed || keeps_an_address)
    }

    pub fn loses_its_vm(&self) -> bool {
        self.is_replaced() || self.change.verb == Verb::Removed
    }

    pub fn gets_a_vm(&self) -> bool {
        self.is_replaced() || self.change.verb == Verb::Added
    }

    /// Whether the ControlPlaneMachineSet replaces it unasked, once the set is changed.
    pub fn is_rolled(&self) -> bool {
        self.change.effect == Effect::RollsControlPlane
    }

    pub fn new_addresses(&self) -> impl Iterator<Item = IpAddr> + use<'a> {
        self.new.into_iter().flat_map(|new| addresses_of(new.spec))
    }

    /// The order in which control-plane machines get their VMs: those that are added, then those that
    /// the operator rolls, and then the rest.
    pub fn turn(&self) -> impl Ord + use<> {
        (self.old.is_some(), !self.is_rolled(), self.new.map(|new| new.item.number))
    }
}

impl<'a> SetWork<'a> {
    fn new(
        change: &'a MemberChange,
        new: Option<Planned<'a, MachineSet>>,
        index: &OldIndex<'a>,
    ) -> Self {
        let name = index.name_of(change);
        let old = index.member(Class::MachineSet, Kind::MachineSet, name);
        let planned_autoscaler = old.and_then(|old| {
            old.spec.max_replicas.get()?;
            Some(old.spec.autoscaler_name.get().map_or(name, String::as_str))
        });
        let old_autoscaler = planned_autoscaler.or(index.autoscalers.get(name).copied());
        // A pool that becomes static keeps its sets in the plan, and loses them from `gitops`.
        let new = if change.verb == Verb::Removed { None } else { new };
        Self { change, old, old_autoscaler, new }
    }

    /// The number of machines that it has; or the fewest, if an autoscaler decides that.
    pub fn old_replicas(&self) -> u64 {
        let count =
            self.old.and_then(|old| old.spec.replicas.get().or(old.spec.min_replicas.get()));
        count.copied().unwrap_or(0)
    }
}
