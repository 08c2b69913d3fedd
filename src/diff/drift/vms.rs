//! The drift of the VMs themselves, as `govc vm.info -json` tells of them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::Drift;
use crate::diagnostic::{FieldPath, Step};
use crate::diff::fields::{self, Difference};
use crate::diff::roster::{Class, Member};
use crate::input::objects::{items_at, name_of, text_at};
use crate::model::kargs::VMX_KEY;
use crate::model::{Kind, Role, names};
use crate::plan::{MachineSet, vmx};

const KIB_IN_A_GIB: u64 = 1 << 20;

fn path(keys: &[&'static str]) -> FieldPath {
    ["config"].iter().chain(keys).map(|key| Step::Key((*key).into())).collect()
}

/// The CSI driver attaches first-class disks, and the older driver those in `kubevols`.
fn is_a_volume(disk: &Value) -> bool {
    let file = text_at(disk, "/backing/fileName");
    disk.get("vDiskId").is_some() || ["] fcd/", "] kubevols/"].iter().any(|it| file.contains(it))
}

fn between(vm: &Value, member: Member<'_>) -> Vec<Difference> {
    let (size, mut found) = (member.pool.size, Vec::new());
    let mut hold = |path: FieldPath, old: Option<&Value>, new: Option<Value>| {
        if old != new.as_ref() {
            fields::walk(path, old, new.as_ref(), &mut found);
        }
    };
    let sizes = [
        ("numCPU", size.cpus),
        ("numCoresPerSocket", size.cores_per_socket),
        ("memoryMB", size.memory_mib),
    ];
    for (key, setting) in sizes {
        hold(
            path(&["hardware", key]),
            vm.pointer(&format!("/config/hardware/{key}")),
            Some(setting.value.into()),
        );
    }

    let devices = items_at(vm, "/config/hardware/device");
    let at = |index: usize| path(&["hardware", "device"]).with(Step::Index(index));
    let mut disks = devices
        .iter()
        .enumerate()
        .filter(|(_, it)| it.get("capacityInKB").is_some() && !is_a_volume(it));
    for size in
        [size.disk_gib.value].into_iter().chain(member.pool.data_disks.iter().map(|it| it.size_gib))
    {
        let (index, old) = disks
            .next()
            .map_or((devices.len(), None), |(index, it)| (index, it.get("capacityInKB")));
        hold(at(index).with_key("capacityInKB"), old, Some((size * KIB_IN_A_GIB).into()));
    }
    disks.for_each(|(index, it)| {
        hold(at(index).with_key("capacityInKB"), it.get("capacityInKB"), None)
    });

    let is_adapter = |it: &Value| {
        ["/macAddress", "/addressType", "/backing/port"].iter().any(|key| it.pointer(key).is_some())
    };
    let mut adapters = devices.iter().enumerate().filter(|(_, it)| is_adapter(it));
    for network in &member.zone.networks {
        let name = Some(Value::from(network.bare_name()));
        match adapters.next().map(|(index, it)| (index, it.pointer("/backing/deviceName"))) {
            // A distributed port group is known only by its key.
            Some((_, None)) => {}
            Some((index, old)) => {
                hold(at(index).with_key("backing").with_key("deviceName"), old, name)
            }
            None => hold(at(devices.len()).with_key("backing").with_key("deviceName"), None, name),
        }
    }
    adapters.for_each(|(index, _)| hold(at(index), Some(&"a network adapter".into()), None));

    let home = text_at(vm, "/config/files/vmPathName")
        .strip_prefix('[')
        .and_then(|it| it.rsplit_once("] "));
    if let Some((datastore, _)) = home {
        hold(
            path(&["files", "vmPathName"]),
            Some(&datastore.into()),
            Some(member.zone.datastore.name().into()),
        );
    }
    let setting = |key: &str| vm.pointer("/config/extraConfig")?.get(key).filter(|it| *it != "");
    if let Some(machine) = member.machine {
        hold(path(&["extraConfig", VMX_KEY]), setting(VMX_KEY), machine.kargs().map(Value::from));
        let name = setting(vmx::HOSTNAME);
        if name.is_some() || member.pool.role != Role::Bootstrap {
            hold(path(&["extraConfig", vmx::HOSTNAME]), name, Some(machine.name.as_str().into()));
        }
    }
    found
}

impl<'a> Drift<'a> {
    pub(super) fn vms(&mut self) {
        let (plan, live) = (self.plan, self.live);
        let templates: HashSet<&str> =
            plan.machines().filter_map(|(_, it)| it.zone.template.rsplit('/').next()).collect();
        let (mut of_sets, mut count, mut others) = (HashMap::<&str, usize>::new(), 0, Vec::new());
        let mut made = HashMap::<&str, u64>::new();
        let mut is_surplus = |set: &'a MachineSet| {
            let made = made.entry(&set.name).or_default();
            *made += 1;
            *made > set.max_replicas.unwrap_or(set.replicas)
        };
        for vm in live.of(Kind::VirtualMachine).filter(|it| !templates.contains(name_of(it))) {
            let name = name_of(vm);
            let of_set = || self.sides.new.get(Class::Set, name.rsplit_once('-')?.0);
            match self.sides.new.get(Class::Machine, name).or_else(of_set) {
                Some(Member { pool, set, .. })
                    if !plan.manages(&pool.name, set.map_or(name, |it| &it.name)) => {}
                Some(Member { set: Some(set), .. }) if is_surplus(set) => self.has_unplanned(vm),
                Some(member) => {
                    count += 1;
                    *of_sets.entry(&member.pool.name).or_default() +=
                        usize::from(member.set.is_some());
                    self.record(vm, vm, between(vm, member));
                }
                None if names::after_infra_id(name, &plan.infra_id).is_some()
                    && plan.manages("", name) =>
                {
                    self.has_unplanned(vm)
                }
                None => others.push(name),
            }
        }

        let kind = Kind::VirtualMachine;
        for pool in plan.pools() {
            let absent = pool.machines.iter().filter(|it| {
                plan.manages(&pool.name, &it.name) && live.named(kind, &it.name).is_none()
            });
            let left_alone =
                pool.machine_sets.iter().filter(|it| !plan.manages(&pool.name, &it.name));
            let left_alone: usize = left_alone.map(|it| it.replicas as usize).sum();
            for machine in absent.skip(of_sets.get(pool.name.as_str()).unwrap_or(&0) + left_alone) {
                self.lacks(&json!({
                    "apiVersion": kind.api_version(plan.api_version),
                    "kind": kind.name(),
                    "metadata": {"name": machine.name},
                }));
            }
        }
        self.count(count, "VM");
        self.note("Not of this cluster, by their names", others);
        self.notes.push("A VM's folder, resource pool, template and distributed port groups are not in this output, and were not compared.".to_owned());
    }
}
