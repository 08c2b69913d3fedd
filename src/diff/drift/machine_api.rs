//! The drift of Machines, MachineSets, their autoscalers and the ControlPlaneMachineSet.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use super::{Drift, differences};
use crate::diagnostic::Problem;
use crate::diff::roster;
use crate::diff::roster::{Class, Member};
use crate::input::machine_spec::{self, FIRST_DEVICE, PROVIDER, decided};
use crate::input::objects::{ZONED, name_of, pick, text_at, tidy};
use crate::input::{live, objects};
use crate::model::{Kind, Role, Set, names};
use crate::plan::{Machine, MachineSet};
use crate::render;

fn at<'a>(object: &'a Value, pointer: &str) -> &'a Value {
    object.pointer(pointer).unwrap_or(&Value::Null)
}

/// Only those that the plan sets: controllers add their own.
fn labels(object: &Value, planned: &Value) -> Value {
    let ours = at(planned, "/metadata/labels").as_object().into_iter().flatten();
    json!({
        "labels": Value::from_iter(ours.filter_map(|(key, _)| Some((key, at(object, "/metadata/labels").get(key)?.clone())))),
    })
}

impl Drift<'_> {
    pub(super) fn machine_api(&mut self) -> Result<(), Problem> {
        let (plan, live) = (self.plan, self.live);
        let autoscalers = live.autoscalers();
        let masters = live
            .of(Kind::Machine)
            .filter(|it| live::is_control_plane(it) && live::set_of(it).is_none());
        let by_number: HashMap<u64, &Value> =
            masters.filter_map(|it| Some((names::number_of(name_of(it))?, it))).collect();
        let mut matched: HashSet<(Kind, &str)> = HashSet::new();
        let (mut unscaled, mut compared) = (Vec::new(), Vec::new());

        let pending = render::to_compare(plan, &BTreeSet::from([Set::MachineApi]));
        for pending in pending.iter().filter(|it| it.kind.group() == Kind::Machine.group()) {
            let (kind, planned) = (pending.kind, pending.object());
            let member = self.sides.new.get(Class::of(Some(kind)), name_of(&planned));
            let number = member
                .filter(|it| it.pool.role == Role::ControlPlane)
                .and_then(|it| Some(it.machine?.number));
            let replacement = || {
                by_number
                    .get(&number?)
                    .copied()
                    .filter(|it| self.sides.new.get(Class::Machine, name_of(it)).is_none())
            };
            let found = live.named(kind, name_of(&planned)).or_else(replacement);
            matched.extend(found.map(|it| (kind, name_of(it))));

            let is_managed = match member {
                Some(it) => plan.manages(&it.pool.name, name_of(&planned)),
                None => !plan.disowns_control_plane_set(),
            };
            compared.extend(found.filter(|_| is_managed).map(|_| kind));

            match (found, member) {
                _ if !is_managed => {}
                (Some(found), Some(Member { machine: Some(machine), .. })) => {
                    self.machine(found, &planned, machine)?
                }
                (Some(found), Some(Member { set: Some(set), pool, .. })) => {
                    let autoscaler = autoscalers.get(set.name.as_str()).copied();
                    self.machine_set(found, &planned, set, autoscaler);
                    match (autoscaler, set.max_replicas.filter(|_| !pool.is_static)) {
                        (None, Some(_)) if autoscalers.is_empty() => unscaled.push(&set.name),
                        (found, most) => self.autoscaler(found, set, most),
                    }
                }
                (Some(found), _) => self.control_plane_set(found, &planned),
                // Neither makes a machine, and not every cluster has them.
                (None, None) => {}
                (None, Some(Member { set: Some(_), pool, .. })) if pool.is_static => {}
                (None, _)
                    if !live.has(kind)
                        && (kind == Kind::Machine
                            || !live.has(Kind::Machine)
                            || self.has_machines_of_sets()) =>
                {
                    return Err(live::missing([kind.name()], &format!("{} -A", live::MACHINES)));
                }
                (None, _) => self.lacks(&planned),
            }
        }

        self.unplanned(&matched);
        self.note("No MachineAutoscaler was saved, so none was compared for", unscaled);

        self.note_control_plane_set();
        self.note_failure_domains();
        self.note_trouble();
        self.note_taken_addresses();
        for kind in [Kind::Machine, Kind::MachineSet, Kind::ControlPlaneMachineSet] {
            self.count(compared.iter().filter(|it| **it == kind).count(), kind.name());
        }
        Ok(())
    }

    fn has_machines_of_sets(&self) -> bool {
        self.live.of(Kind::Machine).any(|it| live::set_of(it).is_some())
    }

    fn unplanned(&mut self, matched: &HashSet<(Kind, &str)>) {
        let (plan, live) = (self.plan, self.live);
        let mut lagging = Vec::new();
        for kind in [Kind::MachineSet, Kind::Machine] {
            for object in live.of(kind).filter(|it| !matched.contains(&(kind, name_of(it)))) {
                let set_name = live::set_of(object).filter(|_| kind == Kind::Machine);
                let pool = if live::is_control_plane(object) {
                    names::MASTER
                } else {
                    set_name.unwrap_or_default()
                };
                match set_name.and_then(|it| live.named(Kind::MachineSet, it)) {
                    Some(set) => {
                        // A set's Machines take their addresses and labels from it once, when they are made.
                        let [old, new] = [at(object, "/spec"), at(set, "/spec/template/spec")]
                            .map(|it| at(&decided(it), PROVIDER).clone());
                        lagging
                            .extend((!differences(&old, &new).is_empty()).then(|| name_of(object)));
                    }
                    None if plan.manages(pool, name_of(object)) => self.has_unplanned(object),
                    None => {}
                }
            }
        }
        self.note("These Machines lag their MachineSet, which changes none that exists", lagging);
    }

    fn machine(
        &mut self,
        found: &Value,
        planned: &Value,
        machine: &Machine,
    ) -> Result<(), Problem> {
        let cut = |object: &Value| {
            json!({
                "metadata": labels(object, planned),
                "spec": decided(at(object, "/spec")),
            })
        };
        let (mut old, mut new) = (cut(found), cut(planned));
        let set_addresses = |object: &mut Value, addresses: Value| {
            if let Some(device) =
                object.pointer_mut(&format!("/spec{FIRST_DEVICE}")).and_then(Value::as_object_mut)
            {
                device.extend(tidy(addresses).as_object().cloned().unwrap_or_default());
            }
        };

        let claimed = self.live.claimed_by(found)?;
        if claimed.is_empty() || claimed.len() != machine.addresses().len() {
            let gateway = machine.gateway().map(|it| it.addr.to_string());
            set_addresses(&mut new, json!({"ipAddrs": machine.cidrs(), "gateway": gateway}));
            let cidrs = Vec::from_iter(claimed.iter().flat_map(|it| roster::addresses(it)));
            set_addresses(
                &mut old,
                json!({"ipAddrs": cidrs, "gateway": gateway.filter(|_| !claimed.is_empty())}),
            );
        } else {
            for (index, (found, address)) in
                claimed.into_iter().zip(machine.addresses()).enumerate()
            {
                let net = address.host.net;
                let is_used = text_at(found, "/spec/gateway").contains(':') != net.addr().is_ipv4();
                let [ip, gateway] = ["/spec/address", "/spec/gateway"]
                    .map(|it| machine_spec::address(at(found, it)));
                let old = json!({
                    "address": ip,
                    "prefix": at(found, "/spec/prefix"),
                    "gateway": is_used.then_some(gateway),
                });
                let new = json!({
                    "address": net.addr().to_string(),
                    "prefix": net.prefix_len(),
                    "gateway": address.route().map(|it| it.addr.to_string()),
                });
                let metadata = json!({
                    "name": names::claim(&machine.name, index),
                    "namespace": names::MACHINE_API_NAMESPACE,
                });
                let kind = Kind::IpAddress;
                let planned = json!({
                    "apiVersion": kind.api_version(self.plan.ipam_version),
                    "kind": kind.name(),
                    "metadata": metadata,
                    "spec": new,
                });
                self.hold(found, &planned, [old, new].map(|it| json!({"spec": tidy(it)})));
            }
        }
        self.hold(found, planned, [old, new]);
        Ok(())
    }

    fn machine_set(
        &mut self,
        found: &Value,
        planned: &Value,
        set: &MachineSet,
        autoscaler: Option<&Value>,
    ) {
        let replicas = at(found, "/spec/replicas").as_u64();
        let bound = |key: &str| autoscaler?.get("spec")?.get(key)?.as_u64();
        let is_within = |least: u64, most: Option<u64>| {
            most.is_some_and(|most| replicas.is_none_or(|it| (least..=most).contains(&it)))
        };
        let is_scaled = is_within(set.replicas, set.max_replicas)
            || is_within(bound("minReplicas").unwrap_or(0), bound("maxReplicas"));
        let cut = |object: &Value| {
            json!({"metadata": labels(object, planned), "spec": {
                "replicas": object.pointer("/spec/replicas").filter(|_| !is_scaled),
                "selector": pick(object.pointer("/spec/selector"), &["matchLabels", "matchExpressions"]),
                "template": {
                    "metadata": pick(object.pointer("/spec/template/metadata"), &["labels"]),
                    "spec": machine_spec::of_template(at(object, "/spec/template/spec")),
                },
            }})
        };
        self.hold(found, planned, [cut(found), cut(planned)]);
    }

    fn autoscaler(&mut self, found: Option<&Value>, set: &MachineSet, most: Option<u64>) {
        let kind = Kind::MachineAutoscaler;
        let planned = most.map(|most| {
            json!({
                "apiVersion": kind.api_version(self.plan.api_version), "kind": kind.name(),
                "metadata": {
                    "name": set.autoscaler.as_ref().unwrap_or(&set.name),
                    "namespace": names::MACHINE_API_NAMESPACE,
                },
                "spec": {
                    "minReplicas": set.replicas,
                    "maxReplicas": most,
                    "scaleTargetRef": {"name": set.name},
                },
            })
        });
        let cut = |it: &Value| {
            json!({
                "spec": {
                    "minReplicas": at(it, "/spec/minReplicas").as_u64().unwrap_or(0),
                    "maxReplicas": at(it, "/spec/maxReplicas"),
                },
            })
        };
        match (found, planned) {
            (Some(found), Some(planned)) => self.hold(found, &planned, [cut(found), cut(&planned)]),
            (Some(found), None) => self.has_unplanned(found),
            (None, Some(planned)) => self.lacks(&planned),
            (None, None) => {}
        }
    }

    /// Its place and networks are the failure domains', which a set of an older release does not name.
    fn control_plane_set(&mut self, found: &Value, planned: &Value) {
        let domains = objects::failure_domains_of;
        let is_zoned = !domains(found).is_empty();
        let cut = |object: &Value| {
            let provider = at(at(object, ZONED), &format!("/spec{PROVIDER}"));
            let mut value = pick(Some(provider), &machine_spec::SIZE);
            value.insert("dataDisks".to_owned(), machine_spec::data_disks(provider).into());
            let names = Vec::from_iter(
                domains(object).into_iter().filter(|_| is_zoned).map(|name| json!({"name": name})),
            );
            let zoned = json!({
                "failureDomains": {"vsphere": names},
                "spec": {"providerSpec": {"value": value}},
            });
            json!({
                "spec": {
                    "state": at(object, "/spec/state"),
                    "replicas": at(object, "/spec/replicas"),
                    "template": {"machines_v1beta1_machine_openshift_io": zoned},
                },
            })
        };
        self.hold(found, planned, [cut(found), cut(planned)]);
    }
}
