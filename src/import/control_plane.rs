//! The control plane of a running cluster: its Machines, and the set that keeps them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::candidate::{Candidate, Form};
use super::keys::{SharedKeys, Size, provider_path};
use super::original::{self, Original};
use super::patch::Patch;
use super::secrets;
use super::survey::{Survey, network_device};
use super::topology::{Fidelity, Topology};
use super::unmanaged::Reason;
use crate::cluster::running::{self, Links};
use crate::cluster::{Member, RunningCluster};
use crate::diagnostic::Problem;
use crate::model::{ControlPlaneSet, Kind, Role, names};

/// The ControlPlaneMachineSet, as far as a pool says it, and where the Machines are.
pub struct ControlPlane {
    pub state: ControlPlaneSet,
    /// The failure domains of an active set.
    pub zones: Vec<String>,
    /// What the patch of an active set must give back.
    pub original: Option<Value>,
    /// It is `None` until the set has been rendered once.
    pub patch: Option<Patch>,
    /// The tags of an active set.
    tags: Option<Vec<String>>,
    /// The place of each Machine. They are the survey's first candidates.
    places: Vec<Topology>,
}

/// The control-plane Machines that stand for VMs, and those that do not.
pub struct Masters<'a> {
    pub working: Vec<&'a Member>,
    leftovers: Vec<&'a Member>,
}

impl<'a> Masters<'a> {
    pub fn of(running: &'a RunningCluster, links: &Links<'a>) -> Self {
        let mut nodes = running.nodes().filter(|node| node.role == Role::ControlPlane);
        let has_nodes_by_hand = nodes.any(|node| links.machine_of(node).is_none());
        let masters = running.single_machines().filter(|machine| machine.is_control_plane());
        let (working, leftovers) =
            masters.partition(|machine| !has_nodes_by_hand || links.node_of(machine).is_some());
        Self { working, leftovers }
    }

    /// While a Machine is being replaced, two have its number. The new one stands for it once the old
    /// one is being deleted.
    fn one_for_each_number(&self, links: &Links<'a>) -> Vec<&'a Member> {
        let mut by_number: BTreeMap<u64, Vec<&'a Member>> = BTreeMap::new();
        for machine in &self.working {
            let Some(number) = names::number_of(machine.name()) else {
                return self.working.clone();
            };
            by_number.entry(number).or_default().push(machine);
        }
        let fitness = |machine: &&'a Member| Fitness {
            stays: !machine.state().is_being_deleted,
            has_node: links.node_of(machine).is_some(),
            is_untroubled: machine.state().trouble.is_none(),
            has_first_name: std::cmp::Reverse(machine.name().len()),
        };
        by_number
            .into_values()
            .filter_map(|rivals| rivals.into_iter().max_by_key(fitness))
            .collect()
    }
}

/// Ranks the Machines of one number. The first field counts most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
    has_node: bool,
    stays: bool,
    is_untroubled: bool,
    has_first_name: std::cmp::Reverse<usize>,
}

/// Takes out of a Machine, or of its set, what the control plane's keys and the failure domains say
/// well enough, and what controllers keep there. Neither object is ever in `gitops`.
pub fn reduce(essence: &mut Value, kind: Kind) {
    let (machine, provider) = (kind.machine_keys(), |key| provider_path(Some(kind), &[key]));
    let mut paths = vec![provider("tagIDs"), provider("network"), vec!["metadata", "annotations"]];
    if kind == Kind::Machine {
        paths.extend([provider("workspace"), provider("template"), vec!["spec", "lifecycleHooks"]]);
        paths.push(vec!["spec", "authoritativeAPI"]);
    } else {
        paths.extend(["replicas", "state", "strategy"].map(|key| vec!["spec", key]));
        paths.extend([vec!["metadata"], [machine, &["failureDomains"]].concat()]);
    }
    paths.iter().for_each(|keys| _ = original::take(essence, keys));
}

/// Returns the reduced essence of an object, unless it holds a secret.
fn original_of(member: &Member, kind: Kind, survey: &mut Survey<'_>) -> Option<Original> {
    let mut original = Original::of(member, member.saved());
    reduce(&mut original.essence, kind);
    let Some(field) = secrets::find(&original.essence) else { return Some(original) };
    survey.notes.push(format!(
        "`{field}` of the {} {} looks like a secret, so no `patch` is written for it: drift will show what that would have said.",
        kind.name(),
        secrets::masked(member.name())
    ));
    None
}

fn state_of(set: Option<&Member>) -> ControlPlaneSet {
    match set {
        None => ControlPlaneSet::None,
        Some(set) if set.spec.state.text() != ControlPlaneSet::Active.state() => {
            ControlPlaneSet::Inactive
        }
        Some(set) if set.state().replaces_on_delete => ControlPlaneSet::OnDelete,
        Some(_) => ControlPlaneSet::Active,
    }
}

/// Adds the Machines to the survey. An active set says what they are to be, and so speaks for them in
/// all but their zones and addresses.
pub fn add<'a>(
    survey: &mut Survey<'a>,
    masters: &Masters<'a>,
    running: &'a RunningCluster,
    links: &Links<'a>,
) -> Result<ControlPlane, Problem> {
    survey
        .unmanaged
        .extend(masters.leftovers.iter().map(|machine| (machine.name(), Reason::Leftover)));
    let set = running.objects(Kind::ControlPlaneMachineSet).next();
    if set.is_none() && masters.working.iter().any(|machine| machine.state().is_controlled) {
        let resources = format!("controlplanemachinesets -n {}", names::MACHINE_API_NAMESPACE);
        return Err(running::missing([Kind::ControlPlaneMachineSet.name()], &resources));
    }
    let state = state_of(set);
    let active = if state.is_active() && !masters.working.is_empty() { set } else { None };
    let domains = active.iter().flat_map(|set| set.spec.failure_domains.items());
    let mut zones = Vec::from_iter(domains.map(|domain| domain.name.clone()));
    zones.retain(|name| survey.zones.get(name).is_some());

    let (claims, machines) = (running.claims(), masters.one_for_each_number(links));
    // A set is written with the last machine's nameservers. If it has others, they are for all.
    let nameservers_of =
        |member: &Member| Some(member.spec.nics().first()?.nameservers.items().to_vec());
    let of_last = machines.last().and_then(|last| nameservers_of(last));
    let new_nameservers =
        active.and_then(nameservers_of).filter(|own| Some(own) != of_last.as_ref());
    let mut places = Vec::new();
    for machine in machines {
        let model = active.unwrap_or(machine);
        let mut device = network_device(machine, &original::essence(machine.saved()), &claims)?;
        if let Some(nameservers) = &new_nameservers
            && !device.ip_addrs.is_empty()
        {
            device.nameservers.clone_from(nameservers);
        }
        let place = Topology::of_machine(&machine.spec);
        let turn = names::number_of(machine.name()).unwrap_or(0);
        let mut zone = survey.zones.admit(&place, turn);
        // The set is about to move a machine whose zone it no longer has.
        if !zones.is_empty() && !zones.contains(&zone) {
            zone = zones.get(turn as usize % zones.len()).cloned().unwrap_or(zone);
        }
        let keys = SharedKeys::of(model, &original::essence(model.saved()), Role::ControlPlane);
        let keys = survey.without_secrets(machine.name(), keys);
        let original =
            if active.is_some() { None } else { original_of(machine, Kind::Machine, survey) };
        survey.candidates.push(Candidate {
            name: machine.name(),
            role: Role::ControlPlane,
            form: Form::Machine(device),
            zone,
            keys,
            size: Size::of(&model.spec),
            topology: Topology::default(),
            original,
            patch: None,
        });
        places.push(place);
    }
    let original = active.and_then(|set| original_of(set, Kind::ControlPlaneMachineSet, survey));
    Ok(ControlPlane {
        state,
        zones,
        original: original.map(|original| original.essence),
        patch: None,
        places,
        tags: active.map(|set| set.spec.tags.items().to_vec()),
    })
}

impl ControlPlane {
    pub fn none() -> Self {
        let (zones, original, patch, tags, places) = Default::default();
        Self { state: ControlPlaneSet::None, zones, original, patch, tags, places }
    }

    /// Gives each Machine the topology that its zone does not. It is called once the zones are settled.
    pub fn place_machines(&self, survey: &mut Survey<'_>) {
        let zones = &survey.zones;
        let given =
            |zone: &str| zones.get(zone).map(|zone| zones.given_by(zone)).unwrap_or_default();
        let machines = survey.candidates.get_mut(..self.places.len()).unwrap_or_default();
        // A set's tags are those of the last machine's zone, unless the pool has its own.
        let of_last = machines.last().map(|last| given(&last.zone).tag_ids);
        for (machine, place) in machines.iter_mut().zip(&self.places) {
            machine.topology = match &self.tags {
                None => place.beyond(&given(&machine.zone), Fidelity::Meaning),
                Some(tags) if of_last.as_ref() == Some(tags) => Topology::default(),
                Some(tags) => Topology { tag_ids: tags.clone(), ..Topology::default() },
            };
        }
    }
}
