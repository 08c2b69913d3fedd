//! What a plan expects of the VMs that govc describes.

use std::collections::{HashMap, HashSet};

use super::Expectation;
use crate::cluster::cluster_api::as_kargs_tell;
use crate::cluster::fact::Fact;
use crate::cluster::spelling::bare_name;
use crate::cluster::{Class, DataDisk, Member, Nic, Spec, Subject, plan};
use crate::model::{Install, Kind, names};

impl<'a> Expectation<'a> {
    pub(super) fn vms(&mut self) {
        self.note(Fact::VmsPartlyKnown);
        let (plan, planned) = (self.plan, self.planned);
        let templates: HashSet<&str> =
            plan.machines().map(|(_, machine)| bare_name(&machine.zone.template)).collect();
        let mut made_by_set: HashMap<&str, u64> = HashMap::new();
        let mut made_in_pool: HashMap<&str, u64> = HashMap::new();
        let replacements = self.replacement_vms();

        for vm in
            self.running.objects(Kind::VirtualMachine).filter(|vm| !templates.contains(vm.name()))
        {
            let set = vm
                .name()
                .rsplit_once('-')
                .and_then(|(set, _)| planned.planned(Class::MachineSet, set));
            let name = replacements.get(vm.name()).copied().unwrap_or(vm.name());
            let Some(member) = planned.planned(Class::Machine, name).or(set) else {
                if names::after_infra_id(vm.name(), &plan.infra_id).is_some()
                    && plan.manages_name(vm.name())
                {
                    self.unplanned(vm);
                } else {
                    self.note(Fact::ForeignVm { vm: vm.name().to_owned() });
                }
                continue;
            };
            if !plan.manages(&member.subject.pool, member.name()) {
                continue;
            }
            // A master that has a replacement has left this VM behind.
            if name == vm.name() && replacements.values().any(|replaced| *replaced == name) {
                self.unplanned(vm);
                continue;
            }
            if let Some(most) = member.spec.max_replicas.get().or(member.spec.replicas.get()) {
                let made = made_by_set.entry(member.name()).or_default();
                *made += 1;
                if *made > *most {
                    self.unplanned(vm);
                    continue;
                }
                *made_in_pool.entry(&member.subject.pool).or_default() += 1;
            }
            let subject =
                Subject { class: Class::Machine, name: name.to_owned(), ..member.subject.clone() };
            self.pair(vm, &subject, as_govc_tells(member, vm, plan.install));
        }

        for pool in plan.pools() {
            // A set's VMs have names of its choosing, so they stand in for any of the pool's.
            let unmanaged =
                pool.machine_sets.iter().filter(|set| !plan.manages(&pool.name, &set.name));
            let accounted_for = made_in_pool.get(pool.name.as_str()).unwrap_or(&0)
                + unmanaged.map(|set| set.replicas).sum::<u64>();
            let mut absent = self.managed_machines(pool);
            absent.retain(|(machine, _)| {
                self.running.object(Kind::VirtualMachine, &machine.name).is_none()
                    && !replacements.values().any(|name| *name == machine.name)
            });
            for (machine, member) in absent.into_iter().skip(accounted_for as usize) {
                self.lack(Kind::VirtualMachine, &machine.name, &member.subject, Spec::default());
            }
        }
    }

    /// The planned name of each master whose VM is a replacement, by the name of that VM.
    fn replacement_vms(&mut self) -> HashMap<&'a str, &'a str> {
        let (plan, running) = (self.plan, self.running);
        let mut replacements = HashMap::new();
        let is_master = |vm: &&Member| names::is_of_replacement_master(vm.name(), &plan.infra_id);
        let vms = Vec::from_iter(running.objects(Kind::VirtualMachine).filter(is_master));
        for master in &plan.control_plane.machines {
            let machine = self.machines.get(master.name.as_str()).map(|found| found.name());
            let is_its_vm = |vm: &&&Member| match machine {
                Some(machine) => vm.name() == machine,
                None => {
                    names::number_of(vm.name()) == Some(master.number)
                        && running.object(Kind::VirtualMachine, &master.name).is_none()
                }
            };
            let Some(vm) = vms.iter().find(is_its_vm) else { continue };
            replacements.insert(vm.name(), master.name.as_str());
            if machine.is_none() {
                let (planned, running) = (master.name.clone(), vm.name().to_owned());
                self.note(Fact::Renamed { planned, running });
            }
        }
        replacements
    }
}

/// The spec of a planned machine or set, less what govc's output cannot tell of a VM.
fn as_govc_tells(member: &Member, vm: &Member, install: Install) -> Spec {
    let mut spec = as_kargs_tell(member.spec.clone());
    // A VM that booted the agent's image has its addresses from there.
    if install == Install::Agent && vm.spec.addresses().next().is_none() {
        for nic in spec.nics.iter_mut().flatten() {
            (nic.addresses, nic.gateways, nic.nameservers) = Default::default();
        }
    }
    let size_alone = |disk: DataDisk| DataDisk { size_gib: disk.size_gib, ..DataDisk::default() };
    spec.data_disks = spec.data_disks.map(|disks| disks.into_iter().map(size_alone).collect());
    spec.datastore = spec.datastore.map(|path| bare_name(&path).to_owned());
    if member.subject.class == Class::MachineSet {
        // A set does not decide the addresses of its machines.
        for nic in spec.nics.iter_mut().flatten() {
            *nic = Nic { network: nic.network.clone(), ..Nic::default() };
        }
    } else if vm.spec.host_name.get().is_some() {
        // Some tools give bootstrap a host name, and the installer does not.
        spec.host_name = plan::text(vm.name(), member.subject.name_place);
    }
    spec
}
