//! Sorts the compute MachineSets and single Machines into those that a pool is to describe, and
//! those that are left to the cluster.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::candidate::{Candidate, Form, IdleSet};
use super::document::Count;
use super::keys::{NetworkDevice, SharedKeys, Size, provider_path};
use super::original::{self, AUTOSCALER_ANNOTATION, Original};
use super::secrets;
use super::text::to_json;
use super::topology::{Fidelity, Topology};
use super::unmanaged::{Loss, Reason};
use super::zones::Zones;
use crate::cluster::running::{self, Claims, MACHINE_RESOURCES};
use crate::cluster::{Address, Member, RunningCluster};
use crate::diagnostic::{FieldPath, Problem, words};
use crate::model::{InfraId, Install, Kind, Parse, Role, Server, names};

/// Hive puts one of these labels on each MachineSet that it keeps.
const HIVE_LABELS: [&str; 2] = ["hive.openshift.io/managed", "hive.openshift.io/machine-pool"];

/// More names in a note are counted rather than listed.
pub const MOST_NAMED: usize = 10;

pub struct Survey<'a> {
    pub zones: Zones,
    pub candidates: Vec<Candidate<'a>>,
    pub idle_sets: Vec<IdleSet<'a>>,
    /// The objects that are in no pool.
    pub unmanaged: BTreeMap<&'a str, Reason>,
    /// The objects that are in a pool, and that applying `gitops` would change all the same.
    pub held_back: BTreeMap<&'a str, Reason>,
    /// What was left out since it may be a secret, each with the objects that have it.
    withheld: BTreeMap<String, BTreeSet<&'a str>>,
    pub notes: Vec<String>,
}

/// What the objects of a cluster say of one another.
struct Relations<'a> {
    running: &'a RunningCluster,
    infra_id: InfraId,
    install: Install,
    autoscalers: HashMap<&'a str, &'a Member>,
    claims: Claims<'a>,
    /// For each MachineSet that has Machines, whether one of them has a Node.
    has_nodes: HashMap<&'a str, bool>,
}

/// The installer's own workers come first, so that they settle the zones and have the name `worker`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Worker,
    WorkerByRoleAlone,
    WorkerByNameAlone,
    Other,
}

impl Rank {
    fn of(member: &Member) -> Self {
        match (member.subject.pool == names::WORKER, member.name().contains("-worker")) {
            (true, true) => Self::Worker,
            (true, false) => Self::WorkerByRoleAlone,
            (false, true) => Self::WorkerByNameAlone,
            (false, false) => Self::Other,
        }
    }
}

impl<'a> Survey<'a> {
    pub fn new(zones: Zones) -> Self {
        let (candidates, idle_sets, unmanaged, held_back, withheld, notes) = Default::default();
        Self { zones, candidates, idle_sets, unmanaged, held_back, withheld, notes }
    }

    /// Fails if an object refers to another that was not saved.
    pub fn add_compute(
        &mut self,
        running: &'a RunningCluster,
        infra_id: &InfraId,
        install: Install,
    ) -> Result<(), Problem> {
        let relations = Relations::of(running, infra_id, install);
        let is_own = |machine: &&Member| match &machine.state().set {
            Some(set) => running.object(Kind::MachineSet, set).is_none(),
            None => !machine.is_control_plane(),
        };
        let machines = running.objects(Kind::Machine).filter(is_own);
        let mut members = Vec::from_iter(machines.chain(running.objects(Kind::MachineSet)));
        members.sort_by_cached_key(|member| {
            (Rank::of(member), names::number_of(member.name()).unwrap_or(u64::MAX))
        });

        let (first_new, mut places) = (self.candidates.len(), Vec::new());
        for member in members {
            let (name, saved) = (member.name(), member.saved());
            let place = Topology::of_machine(&member.spec);
            let turn = names::number_of(name).unwrap_or(0);
            if let Some(reason) = relations.why_unmanaged(member, &saved, &place)? {
                self.unmanaged.insert(name, reason);
                continue;
            } else if relations.is_idle(member) {
                let keys = SharedKeys::of(member, &original::essence(saved), Role::Compute);
                let keys = self.without_secrets(name, keys.of_static_pool());
                self.idle_sets.push(IdleSet {
                    name,
                    zone: self.zones.admit(&place, turn),
                    keys,
                    size: Size::of(&member.spec),
                });
                continue;
            }
            let mut original = Original::of(member, saved);
            let form = match relations.form(member, &mut original)? {
                Ok(form) => form,
                Err(reason) => {
                    self.unmanaged.insert(name, reason);
                    continue;
                }
            };
            for field in &original.secrets {
                self.withhold(format!("`{field}`"), name);
            }
            self.hold_back_if_at_risk(name, member, &original);
            if let Form::Set { autoscaler: Some(_), .. } = form
                && let Some(autoscaler) = relations.autoscalers.get(name)
            {
                self.add_autoscaler(name, autoscaler);
            }
            self.candidates.push(Candidate {
                name,
                role: Role::Compute,
                form,
                zone: self.zones.admit(&place, turn),
                keys: SharedKeys::of(member, &original.essence, Role::Compute),
                size: Size::of(&member.spec),
                topology: Topology::default(),
                original: Some(original),
                patch: None,
            });
            places.push(place);
        }

        // What a zone gives is known only once all its machines have had their say.
        for (candidate, place) in self.candidates.iter_mut().skip(first_new).zip(places) {
            if let Some(zone) = self.zones.get(&candidate.zone) {
                candidate.topology = place.beyond(&self.zones.given_by(zone), Fidelity::Spelling);
            }
        }
        self.note_stray_objects(&relations);
        Ok(())
    }

    fn hold_back_if_at_risk(&mut self, name: &'a str, member: &Member, original: &Original) {
        if original.at_risk.is_empty() {
            return;
        }
        let resource = match member.key.kind() {
            Some(Kind::MachineAutoscaler) => "machineautoscalers",
            Some(Kind::MachineSet) => "machinesets.machine.openshift.io",
            _ => "machines.machine.openshift.io",
        };
        let loss = Loss {
            fields: original.at_risk.clone(),
            object: format!("{resource}/{}", member.name()),
            is_server_side: original.was_applied_by_server(),
        };
        let reason = self.held_back.entry(name).or_insert(Reason::WouldLose(Vec::new()));
        if let Reason::WouldLose(losses) = reason {
            losses.push(loss);
        }
    }

    /// No key holds the labels or annotations of a MachineAutoscaler.
    fn add_autoscaler(&mut self, set: &'a str, autoscaler: &Member) {
        let mut original = Original::of(autoscaler, autoscaler.saved());
        let mut fields: Vec<FieldPath> = original.secrets.clone();
        for mapping in ["labels", "annotations"] {
            for key in original.keys_at(&["metadata", mapping]) {
                fields.extend(original.leave_out(&["metadata", mapping, &key]));
            }
        }
        self.hold_back_if_at_risk(set, autoscaler, &original);
        if !fields.is_empty() {
            self.notes.push(format!(
                "The MachineAutoscaler {} is written without {}.",
                autoscaler.name(),
                words::quoted_list(fields, "and")
            ));
        }
    }

    fn note_stray_objects(&mut self, relations: &Relations<'a>) {
        let running = relations.running;
        let is_stray = |autoscaler: &&Member| {
            let set = autoscaler.subject.name.as_str();
            running.object(Kind::MachineSet, set).is_none()
                || relations.autoscalers.get(set).is_some_and(|kept| kept.key != autoscaler.key)
        };
        let strays = running.objects(Kind::MachineAutoscaler).filter(is_stray).map(Member::name);
        let misplaced = running.misplaced.iter().map(String::as_str);
        for (names, why) in [
            (Vec::from_iter(strays), "MachineAutoscalers without a MachineSet of their own"),
            (Vec::from_iter(misplaced), "they do nothing outside openshift-machine-api"),
        ] {
            if !names.is_empty() {
                let names = words::some_of(names.into_iter().map(secrets::masked), MOST_NAMED);
                self.notes.push(format!("Left out, as {why}: {names}."));
            }
        }
    }

    /// Records that an object has something which is left out, since it may be a secret.
    fn withhold(&mut self, what: String, owner: &'a str) {
        self.withheld.entry(what).or_default().insert(owner);
    }

    pub fn all_notes(&self) -> impl Iterator<Item = String> {
        let withheld = self.withheld.iter().map(|(what, owners)| {
            format!(
                "{what} looks like a secret, so it stays in the cluster and out of the files: {}.",
                words::some_of(owners.iter().copied().map(secrets::masked), MOST_NAMED)
            )
        });
        self.notes.iter().cloned().chain(withheld)
    }

    /// The keys of what must be in a pool even if it holds a secret, as the control plane must.
    pub fn without_secrets(&mut self, name: &'a str, mut keys: SharedKeys) -> SharedKeys {
        for key in keys.take_secrets() {
            self.withhold(format!("The label or taint `{key}`"), name);
        }
        keys
    }

    /// Takes candidates out of their pools, by their indexes.
    pub fn leave_out(&mut self, mut reasons: HashMap<usize, Reason>) {
        let mut index = 0..;
        self.candidates.retain(|candidate| {
            let Some(reason) = index.next().and_then(|index| reasons.remove(&index)) else {
                return true;
            };
            self.held_back.remove(candidate.name);
            self.unmanaged.insert(candidate.name, reason);
            false
        });
    }

    /// The names of the zones that some candidate or idle set is in.
    pub fn occupied_zones(&self) -> HashSet<&str> {
        let idle = self.idle_sets.iter().map(|set| set.zone.as_str());
        self.candidates.iter().map(|candidate| candidate.zone.as_str()).chain(idle).collect()
    }
}

impl<'a> Relations<'a> {
    fn of(running: &'a RunningCluster, infra_id: &InfraId, install: Install) -> Self {
        let (links, mut has_nodes) = (running.links(), HashMap::<&str, bool>::new());
        for machine in running.objects(Kind::Machine) {
            if let Some(set) = &machine.state().set {
                *has_nodes.entry(set).or_default() |= links.node_of(machine).is_some();
            }
        }
        let (autoscalers, claims) = (running.autoscalers(), running.claims());
        Self { running, infra_id: infra_id.clone(), install, autoscalers, claims, has_nodes }
    }

    fn why_unmanaged(
        &self,
        member: &Member,
        saved: &Value,
        place: &Topology,
    ) -> Result<Option<Reason>, Problem> {
        let state = member.state();
        let has = |mapping, key| original::get(saved, &["metadata", mapping, key]).is_some();
        let owners = original::items(saved, &["metadata", "ownerReferences"]).iter();
        let mut controllers = owners.filter(|owner| owner.get("controller") == Some(&true.into()));
        let lacks_autoscaler = state.is_autoscaled && !self.autoscalers.contains_key(member.name());
        let needed = [&place.server, &place.datacenter, &place.template];
        Ok(Some(if state.is_being_deleted {
            Reason::BeingDeleted
        } else if let Some(set) = &state.set {
            Reason::Orphan(set.clone())
        } else if HIVE_LABELS.iter().any(|label| has("labels", label)) {
            Reason::Hive
        } else if original::text(saved, &["spec", "authoritativeAPI"]) == Some("ClusterAPI") {
            Reason::ClusterApi
        } else if let Some(owner) = controllers.next() {
            Reason::Owner(original::text(owner, &["kind"]).unwrap_or("controller").to_owned())
        } else if lacks_autoscaler {
            let names_one = has("annotations", AUTOSCALER_ANNOTATION);
            if names_one && self.autoscalers.is_empty() {
                return Err(running::missing([Kind::MachineAutoscaler.name()], MACHINE_RESOURCES));
            }
            Reason::ScaledByAnnotations
        } else if self.is_leftover(member) {
            Reason::Leftover
        } else if needed.iter().any(|name| name.is_empty()) || place.networks.is_empty() {
            Reason::NoPlace
        } else if Server::parse(&place.server).is_err() {
            Reason::Refused(
                "its `server` is not a host name in lower case, or an address".to_owned(),
            )
        } else {
            return Ok(None);
        }))
    }

    /// A UPI install is meant to remove the installer's MachineSets, whose Machines never get a VM.
    fn is_leftover(&self, member: &Member) -> bool {
        self.install != Install::Ipi
            && names::is_of_workers(member.name(), &self.infra_id)
            && member.key.kind() == Some(Kind::MachineSet)
            && self.has_nodes.get(member.name()) == Some(&false)
    }

    /// An empty set that claims its addresses from the installer, which is long gone.
    fn is_idle(&self, member: &Member) -> bool {
        member.spec.replicas.get() == Some(&0)
            && !self.autoscalers.contains_key(member.name())
            && member.spec.claims_from_installer()
    }

    /// Also brings the original to the form in which `gitops` has it.
    fn form(
        &self,
        member: &'a Member,
        original: &mut Original,
    ) -> Result<Result<Form<'a>, Reason>, Problem> {
        if let Some(field) = secrets::find(&original.essence) {
            return Ok(Err(Reason::Secret(field)));
        }
        if member.key.kind() == Some(Kind::MachineSet) {
            return Ok(Ok(self.set(member, original)));
        }
        let device = network_device(member, &original.essence, &self.claims)?;
        let claimed = member.spec.nics().first().map_or(0, |nic| nic.address_pools.items().len());
        if device.ip_addrs.len() < claimed {
            return Ok(Err(Reason::Unbound));
        } else if device.ip_addrs.is_empty() {
            return Ok(Err(Reason::SingleOnDhcp));
        }
        let devices = provider_path(Some(Kind::Machine), &["network", "devices"]);
        let first =
            original::get_mut(&mut original.essence, &devices).and_then(|list| list.get_mut(0));
        if let Some(Value::Object(first)) = first
            && first.remove("addressesFromPools").is_some()
        {
            first.insert("ipAddrs".to_owned(), to_json(&device.ip_addrs));
            first.extend(
                device.gateway.iter().map(|gateway| ("gateway".to_owned(), to_json(gateway))),
            );
        }
        Ok(Ok(Form::Machine(device)))
    }

    fn set(&self, set: &'a Member, original: &mut Original) -> Form<'a> {
        let Some(autoscaler) = self.autoscalers.get(set.name()) else {
            // The API server gives one machine to a set that states no count.
            let replicas = set.spec.replicas.get().copied().unwrap_or(1);
            if let Some(Value::Object(spec)) = original.essence.get_mut("spec") {
                spec.entry("replicas").or_insert(replicas.into());
            }
            return Form::Set { count: Count::new(replicas, None), autoscaler: None };
        };
        original.leave_out(&["spec", "replicas"]);
        let [least, most] = [&autoscaler.spec.min_replicas, &autoscaler.spec.max_replicas]
            .map(|bound| bound.get().copied().unwrap_or(0));
        Form::Set { count: Count::new(least, Some(most)), autoscaler: Some(autoscaler.name()) }
    }
}

/// The first NIC of a Machine. An address that is claimed is the same as one that is inline.
pub fn network_device(
    machine: &Member,
    essence: &Value,
    claims: &Claims<'_>,
) -> Result<NetworkDevice, Problem> {
    // The typed values are respelt, and an address must stay as it is written.
    let devices = provider_path(Some(Kind::Machine), &["network", "devices"]);
    let first = original::items(essence, &devices).first().unwrap_or(&Value::Null);
    let address = |json: &Value| Some(Address::new(json.as_str()?, None));
    let list = |key: &str| original::items(first, &[key]).iter().filter_map(address).collect();
    let mut device = NetworkDevice {
        ip_addrs: list("ipAddrs"),
        gateway: first.get("gateway").and_then(address),
        nameservers: list("nameservers"),
    };
    for claimed in claims.of(machine)?.iter().flat_map(|address| address.spec.nics()) {
        device.ip_addrs.extend_from_slice(claimed.addresses.items());
        device.gateway = device.gateway.or(claimed.gateways.items().first().cloned());
    }
    Ok(if device.ip_addrs.is_empty() { NetworkDevice::default() } else { device })
}
