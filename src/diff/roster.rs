//! Which machine, set and pool an object stands for.

use std::collections::HashMap;

use serde_json::Value;

use crate::diagnostic::words;
use crate::input::objects::{self, items_at, text_at};
use crate::model::kargs::VMX_KEY;
use crate::model::{InfraId, Kargs, Kind, Role, names};
use crate::plan::{Machine, MachineSet, Plan, Pool, Zone};

/// The several objects that describe one VM are one machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Machine,
    Set,
    ControlPlaneSet,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct About {
    pub class: Class,
    /// Of the machine or set; or else of the object.
    pub name: String,
    /// Empty if it is of none, or that cannot be told.
    pub pool: String,
    pub role: Option<Role>,
    pub number: Option<u64>,
    /// On the old side and on the new, where a plan tells.
    pub zones: [Option<String>; 2],
    /// Where the pool has MachineSets, they may never make a machine of this name.
    pub may_be_of_a_set: bool,
    /// The project has the set `gitops`, and keeps this out of it.
    pub is_unmanaged: bool,
    /// Its size, zone and addresses, if it is added or removed.
    pub summary: String,
    pub old_addresses: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub pool: &'a Pool,
    pub zone: &'a Zone,
    pub machine: Option<&'a Machine>,
    pub set: Option<&'a MachineSet>,
}

pub struct Roster<'a> {
    pub plan: &'a Plan,
    members: HashMap<(Class, &'a str), Member<'a>>,
}

impl Class {
    pub fn of(kind: Option<Kind>) -> Self {
        match kind {
            Some(
                Kind::VSphereMachine
                | Kind::ClusterApiMachine
                | Kind::Machine
                | Kind::VirtualMachine
                | Kind::IpAddress
                | Kind::IpAddressClaim,
            ) => Self::Machine,
            Some(Kind::MachineSet | Kind::MachineAutoscaler) => Self::Set,
            Some(Kind::ControlPlaneMachineSet) => Self::ControlPlaneSet,
            _ => Self::Other,
        }
    }
}

impl<'a> Roster<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let machines = plan.machines().map(|(pool, it)| {
            (
                (Class::Machine, &*it.name),
                Member { pool, zone: &it.zone, machine: Some(it), set: None },
            )
        });
        let sets = plan.compute.iter().flat_map(|pool| {
            pool.machine_sets.iter().map(move |it| {
                (
                    (Class::Set, &*it.name),
                    Member { pool, zone: &it.zone, machine: None, set: Some(it) },
                )
            })
        });
        Self { plan, members: machines.chain(sets).collect() }
    }

    pub fn get(&self, class: Class, name: &str) -> Option<Member<'a>> {
        self.members.get(&(class, name)).copied()
    }
}

impl About {
    /// As far as the object itself tells.
    pub fn of_object(object: &Value, kind: Option<Kind>, infra_id: &InfraId) -> Self {
        let (class, name) = (Class::of(kind), objects::name_of(object));
        let is_claim = matches!(kind, Some(Kind::IpAddress | Kind::IpAddressClaim));
        let name = names::machine_of_claim(name).filter(|_| is_claim).unwrap_or(name);
        let target = text_at(object, "/spec/scaleTargetRef/name");
        let name = if target.is_empty() { name } else { target };
        let labelled = object.pointer("/spec/template").unwrap_or(object);
        let pool = match class {
            Class::Other => "",
            Class::ControlPlaneSet => names::MASTER,
            _ if name == names::bootstrap(infra_id) => names::BOOTSTRAP,
            _ if objects::label(object, names::CONTROL_PLANE_LABEL).is_some() => names::MASTER,
            _ => names::pool_of(name, infra_id)
                .or(objects::label(labelled, names::ROLE_LABEL))
                .unwrap_or_default(),
        };
        let role = (class != Class::Other).then_some(match pool {
            names::BOOTSTRAP => Role::Bootstrap,
            names::MASTER => Role::ControlPlane,
            _ => Role::Compute,
        });
        let may_be_of_a_set = role == Some(Role::Compute);
        Self {
            class,
            name: name.to_owned(),
            pool: pool.to_owned(),
            role,
            may_be_of_a_set,
            ..Self::default()
        }
    }

    /// The old side's and the new side's.
    pub fn learn(&mut self, members: [Option<Member<'_>>; 2]) {
        self.zones = members.map(|it| Some(it?.zone.name.clone()));
        if let Some(Member { pool, machine, .. }) = members.into_iter().flatten().last() {
            self.pool.clone_from(&pool.name);
            self.role = Some(pool.role);
            self.number = machine.map(|it| it.number);
            self.may_be_of_a_set = members.iter().flatten().all(|it| it.pool.is_made_by_sets());
        }
    }
}

impl Member<'_> {
    pub fn summary(self) -> String {
        let size = self.pool.size;
        let mut parts = Vec::from_iter(self.set.map(|set| match set.max_replicas {
            Some(most) => format!("{} to {most} machines", set.replicas),
            None => words::count(set.replicas as usize, "machine"),
        }));
        parts.push(words::count(size.cpus.value as usize, "CPU"));
        parts.push(words::memory(size.memory_mib.value));
        parts.push(format!("{} GiB disk", size.disk_gib.value));
        parts.push(self.zone.name.clone());
        parts.extend(self.machine.map(|it| match it.cidrs().join(", ") {
            none if none.is_empty() => "DHCP".to_owned(),
            addresses => addresses,
        }));
        parts.join(", ")
    }
}

pub fn summary_of_cluster(plan: &Plan) -> String {
    let pools = plan.pools().filter(|it| !it.machines.is_empty());
    let counts = words::list(pools.map(|it| format!("{} {}", it.machines.len(), it.name)), "and");
    format!("{}, with {counts} machines", plan.domain)
}

/// The static addresses that an object gives, each with its prefix length.
pub fn addresses(object: &Value) -> Vec<String> {
    let kargs = object
        .pointer("/spec/customVMXKeys")
        .and_then(|it| Kargs::parse(it.get(VMX_KEY)?.as_str()?));
    let in_kargs = kargs.into_iter().flat_map(|it| it.addresses).map(|(net, _)| net.to_string());
    let inline = items_at(object, "/spec/providerSpec/value/network/devices/0/ipAddrs").iter();
    let claimed = object
        .pointer("/spec/prefix")
        .map(|prefix| format!("{}/{prefix}", text_at(object, "/spec/address")));
    let written = inline.filter_map(Value::as_str).map(str::to_owned).chain(claimed);
    in_kargs
        .chain(written.filter_map(|it| Some(it.parse::<ipnet::IpNet>().ok()?.to_string())))
        .collect()
}
