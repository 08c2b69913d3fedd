//! What a plan expects of Machines, MachineSets, their autoscalers and their addresses.

use std::collections::HashSet;

use super::{Expectation, untyped};
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::running::{self, Claims, MACHINE_RESOURCES};
use crate::cluster::{Class, Field, Member, Nic, Spec, Stated, Trouble, plan, spelling};
use crate::diagnostic::{Code, Problem};
use crate::model::{InventoryPath, Kind, Role, names};
use crate::plan::{Machine, MachineSet, Pool};

fn unsaved(kind: Kind) -> Problem {
    let help = format!(
        "{}; if you make the VMs yourself, set `install: upi` or the pool's `provisionedBy: user`",
        running::save_too(MACHINE_RESOURCES)
    );
    Problem::new(Code::MissingClusterData, format!("the saved output has no {}", kind.name()), help)
}

impl<'a> Expectation<'a> {
    pub(super) fn machine_api(&mut self) -> Result<(), Problem> {
        let (plan, running) = (self.plan, self.running);
        let (claims, autoscalers) = (running.claims(), running.autoscalers());
        let mut known_machines: HashSet<&str> = self.find_control_plane().into_iter().collect();
        let mut known_sets: HashSet<&str> = HashSet::new();

        for pool in plan.pools() {
            if pool.has_named_machines() {
                self.named_machines(pool, &claims)?;
            }
            for set in &pool.machine_sets {
                known_sets.insert(&set.name);
                self.machine_set(pool, set, autoscalers.get(set.name.as_str()).copied())?;
            }
        }
        self.control_plane_set();

        known_machines.extend(self.machines.values().map(|found| found.name()));
        for found in running.objects(Kind::MachineSet) {
            if !known_sets.contains(found.name()) && plan.manages_name(found.name()) {
                self.unplanned(found);
            }
        }
        for found in running.objects(Kind::Machine) {
            let set = found.state().set.as_deref();
            let has_its_set =
                set.is_some_and(|set| running.object(Kind::MachineSet, set).is_some());
            let owner =
                if found.is_control_plane() { names::MASTER } else { set.unwrap_or_default() };
            let is_known = has_its_set || known_machines.contains(found.name());
            if !is_known && plan.manages(owner, found.name()) {
                self.unplanned(found);
            }
            if let Some(trouble) = trouble_of(found, &claims) {
                self.note(Fact::Stuck { machine: found.name().to_owned(), trouble });
            }
        }
        Ok(())
    }

    fn named_machines(&mut self, pool: &'a Pool, claims: &Claims<'a>) -> Result<(), Problem> {
        let running = self.running;
        if pool.role != Role::ControlPlane {
            let with_found = |machine: &'a Machine| {
                Some((machine.name.as_str(), running.object(Kind::Machine, &machine.name)?))
            };
            self.machines.extend(pool.machines.iter().filter_map(with_found));
        }
        for (machine, member) in self.managed_machines(pool) {
            let mut spec = member.spec.clone();
            match self.machines.get(machine.name.as_str()).copied() {
                Some(found) => {
                    // A device has room for only one gateway.
                    if let Some(Nic { gateways: Stated::Given(gateways, _), .. }) =
                        spec.nics.iter_mut().flatten().next()
                    {
                        gateways.truncate(1);
                    }
                    let patched = untyped::Patched::machine(self.plan, pool, machine);
                    self.pair_whole(found, Member::planned(member.subject.clone(), spec), &patched);
                    self.claimed_addresses(found, claims, machine, member)?;
                }
                None if !running.has(Kind::Machine) => return Err(unsaved(Kind::Machine)),
                None => self.lack(Kind::Machine, &machine.name, &member.subject, Spec::default()),
            }
        }
        Ok(())
    }

    /// A Machine that does not have its addresses inline has them in IPAddresses.
    fn claimed_addresses(
        &mut self,
        found: &'a Member,
        claims: &Claims<'a>,
        machine: &Machine,
        member: &Member,
    ) -> Result<(), Problem> {
        let running = self.running;
        let claimed = match claims.of(found) {
            Ok(claimed) => claimed,
            // The Nodes tell the addresses, if not their prefixes and gateways.
            Err(_) if !running.has(Kind::IpAddress) && !running.nodes.is_empty() => {
                self.not_saved(Unsaved::Addresses);
                return Ok(());
            }
            Err(problem) => return Err(problem),
        };
        if claimed.is_empty() {
            return Ok(());
        }

        let mut claimed = claimed.into_iter();
        for (index, address) in machine.addresses().iter().enumerate() {
            let nic = Nic {
                addresses: Stated::list([plan::address(address)], None),
                gateways: Stated::list(plan::gateway(address), None),
                ..Nic::default()
            };
            let spec = Spec { nics: Some(vec![nic]), ..Spec::default() };
            match claimed.next() {
                Some(found) => self.pair(found, &member.subject, spec),
                None => {
                    let name = names::claim(&machine.name, index);
                    self.lack(Kind::IpAddress, &name, &member.subject, spec);
                }
            }
        }
        claimed.for_each(|surplus| self.unplanned(surplus));
        Ok(())
    }

    fn machine_set(
        &mut self,
        pool: &'a Pool,
        set: &'a MachineSet,
        autoscaler: Option<&'a Member>,
    ) -> Result<(), Problem> {
        let running = self.running;
        let Some(member) = self.planned.planned(Class::MachineSet, &set.name) else {
            return Ok(());
        };
        match running.object(Kind::MachineSet, &set.name) {
            _ if !self.plan.manages(&pool.name, &set.name) => {}
            // `gitops` never updates the empty sets of a static pool, so they need only stay empty.
            Some(found) if self.plan.leaves_out_sets_of(pool) => {
                let replicas = Stated::Given(set.replicas, None);
                self.pair(found, &member.subject, Spec { replicas, ..Spec::default() });
                self.autoscaler(autoscaler, set, member, found);
            }
            Some(found) => {
                let mut spec = member.spec.clone();
                spec.replicas = Stated::Given(set.replicas, set.replicas_place);
                if autoscaler
                    .into_iter()
                    .chain([member])
                    .any(|bounds| is_within(&bounds.spec, found))
                {
                    spec.replicas = Stated::Unknown;
                }
                self.set_aside_boot_image(found, set, &mut spec);
                let patched = untyped::Patched::machine_set(self.plan, pool, set);
                self.pair_whole(found, Member::planned(member.subject.clone(), spec), &patched);
                self.autoscaler(autoscaler, set, member, found);
            }
            // A static pool's sets make no machine, and not every cluster has them.
            None if pool.is_static => {}
            None if !running.has(Kind::MachineSet)
                && (!running.has(Kind::Machine) || running.has_machines_of_sets()) =>
            {
                return Err(unsaved(Kind::MachineSet));
            }
            None => self.lack(Kind::MachineSet, &set.name, &member.subject, member.spec.clone()),
        }
        Ok(())
    }

    fn autoscaler(
        &mut self,
        found: Option<&'a Member>,
        set: &MachineSet,
        member: &Member,
        target: &Member,
    ) {
        let bounds = Spec {
            min_replicas: member.spec.min_replicas.clone(),
            max_replicas: member.spec.max_replicas.clone(),
            ..Spec::default()
        };
        match (found, set.max_replicas) {
            (Some(found), Some(_)) => self.pair(found, &member.subject, bounds),
            (Some(found), None) => self.unplanned(found),
            // Output without the kind may be of a cluster that has none. An autoscaler marks its set.
            (None, Some(_))
                if !self.running.has(Kind::MachineAutoscaler) && target.state().is_autoscaled =>
            {
                self.not_saved(Unsaved::Autoscalers);
            }
            (None, Some(_)) => {
                self.lack(Kind::MachineAutoscaler, set.autoscaler_name(), &member.subject, bounds);
            }
            (None, None) => {}
        }
    }

    /// The boot-image controller keeps a template that is in the set's own folder. In the place of
    /// any other it writes `<infra ID>-rhcos-<failure domain>`, however often that is undone.
    fn set_aside_boot_image(&mut self, found: &Member, set: &MachineSet, expected: &mut Spec) {
        let (plan, zone) = (self.plan, &set.zone);
        let (theirs, ours) = (found.spec.template.text(), expected.template.text());
        let of_controller = format!("{}-rhcos-{}", plan.infra_id, zone.name);
        if spelling::bare_name(theirs) != of_controller
            || spelling::is_same(&Field::Template, Some(theirs), Some(ours))
            || !plan.has_managed_boot_images
        {
            return;
        }
        let is_elsewhere =
            ours.starts_with('/') && InventoryPath::new(ours).parent() != zone.folder.path;
        let is_older_default = expected.template.place().is_none();
        let set = set.name.clone();
        if is_elsewhere || is_older_default {
            expected.template = Stated::Unknown;
            self.note(Fact::RewrittenTemplate { set });
        } else {
            self.note(Fact::PerhapsRewrittenTemplate { set });
        }
    }
}

/// Whether a set's replicas lie within the bounds of an autoscaler.
fn is_within(bounds: &Spec, set: &Member) -> bool {
    match (bounds.min_replicas.get(), bounds.max_replicas.get()) {
        (Some(least), Some(most)) => {
            set.spec.replicas.get().is_none_or(|count| (least..=most).contains(&count))
        }
        _ => false,
    }
}

/// Not every release tells of an unbound claim in the Machine's own status.
fn trouble_of(machine: &Member, claims: &Claims<'_>) -> Option<Trouble> {
    match machine.state().trouble {
        Some(Trouble::NoVm) if claims.has_unbound(machine) => Some(Trouble::UnboundClaim),
        None if machine.state().node.is_none() && claims.has_unbound(machine) => {
            Some(Trouble::UnboundClaim)
        }
        trouble => trouble,
    }
}
