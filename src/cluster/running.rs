//! A running cluster, and what its objects say of each other.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::ops::Deref;

use super::infrastructure::Infrastructure;
use super::status::Status;
use super::{Class, Cluster, Member, Node, PlannedCluster, Trouble};
use crate::diagnostic::{Code, Problem, words};
use crate::model::{InfraId, Kind, Release, names};
use crate::plan::{Machine, Plan};

pub const CONFIG_MAP: &str = "cluster-config-v1";

/// What `oc get` takes for the kinds that import and drift look at.
pub const MACHINE_RESOURCES: &str =
    "machines.machine.openshift.io,machinesets.machine.openshift.io,machineautoscalers -A";
pub const ADDRESS_RESOURCES: &str =
    "ipaddresses.ipam.cluster.x-k8s.io,ipaddressclaims.ipam.cluster.x-k8s.io -A";

/// The finding for saved output that lacks something, with the command that saves it.
pub fn missing(what: impl IntoIterator<Item = impl Display>, resources: &str) -> Problem {
    Problem::new(
        Code::MissingClusterData,
        format!("the saved output has no {}", words::list(what, "or")),
        save_too(resources),
    )
}

pub(super) fn save_too(resources: &str) -> String {
    format!("run `oc get {resources} -o json > more.json`, and give that file too")
}

pub fn missing_infrastructure() -> Problem {
    missing(["Infrastructure"], "infrastructure")
}

/// What a cluster has, by its saved output.
#[derive(Default)]
pub struct RunningCluster {
    pub(super) cluster: Cluster,
    pub nodes: BTreeMap<String, Box<Node>>,
    pub infrastructure: Option<Infrastructure>,
    pub status: Status,
    /// The names of Machine API objects that lie outside the one namespace in which they work.
    pub misplaced: Vec<String>,
}

/// Finds the IPAddresses that Machines claim.
pub struct Claims<'a> {
    cluster: &'a Cluster,
    by_claim: HashMap<&'a str, &'a Member>,
}

/// Finds each Machine's Node, and each Node's Machine.
pub struct Links<'a> {
    by_machine: HashMap<&'a str, &'a Node>,
    by_node: HashMap<&'a str, &'a Member>,
}

impl Deref for RunningCluster {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl RunningCluster {
    /// The Nodes, in the order of their names.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(Box::as_ref)
    }

    pub fn infra_id(&self) -> Option<InfraId> {
        let mut objects = self.objects(Kind::Machine).chain(self.objects(Kind::MachineSet));
        let stated = self.infrastructure.as_ref().and_then(Infrastructure::infra_id);
        stated.or_else(|| objects.find_map(|member| member.state().infra_id.clone()))
    }

    /// The settings of a running cluster as a whole.
    pub fn running_settings(&self) -> Member {
        self.infrastructure.as_ref().unwrap_or(&Infrastructure::default()).settings(self.infra_id())
    }

    /// Whether the Machine API's objects were saved, or must have been for want of any others.
    pub fn is_seen_through_the_machine_api(&self) -> bool {
        let has_others = self.has(Kind::VSphereMachine) || self.has(Kind::VirtualMachine);
        !has_others || self.has(Kind::Machine) || self.has(Kind::MachineSet)
    }

    /// The Machines that no MachineSet made.
    pub fn single_machines(&self) -> impl Iterator<Item = &Member> {
        self.objects(Kind::Machine).filter(|machine| machine.state().set.is_none())
    }

    /// Each planned master with the Machines that may be it, the likeliest first. A replacement has a
    /// new name with the same number. There are none if the user makes the masters.
    pub(super) fn machines_of_masters<'p>(
        &self,
        plan: &'p Plan,
        planned: &PlannedCluster,
    ) -> Vec<(&'p Machine, Vec<&Member>)> {
        if !plan.control_plane.has_named_machines() {
            return Vec::new();
        }
        let mut replacements: HashMap<u64, Vec<&Member>> = HashMap::new();
        for found in self.single_machines().filter(|found| found.is_control_plane()) {
            if let Some(number) = names::number_of(found.name())
                && planned.planned(Class::Machine, found.name()).is_none()
            {
                replacements.entry(number).or_default().push(found);
            }
        }
        let with_candidates = |master: &'p Machine| {
            let mut candidates = Vec::from_iter(self.object(Kind::Machine, &master.name));
            candidates.extend(replacements.remove(&master.number).unwrap_or_default());
            candidates.sort_by_key(|found| found.state().trouble.is_some());
            (master, candidates)
        };
        plan.control_plane.machines.iter().map(with_candidates).collect()
    }

    pub fn has_machines_of_sets(&self) -> bool {
        self.objects(Kind::Machine).any(|machine| machine.state().set.is_some())
    }

    /// The MachineAutoscalers, by the name of the MachineSet that each scales.
    pub fn autoscalers(&self) -> HashMap<&str, &Member> {
        let autoscalers = self.objects(Kind::MachineAutoscaler);
        autoscalers.map(|autoscaler| (autoscaler.subject.name.as_str(), autoscaler)).collect()
    }

    /// Whether the saved output shows that no ControlPlaneMachineSet is active, even if that kind was
    /// not saved. An active one owns every control-plane Machine that runs.
    pub fn lacks_active_control_plane_set(&self) -> bool {
        let masters = || self.single_machines().filter(|machine| machine.is_control_plane());
        match self.objects(Kind::ControlPlaneMachineSet).next() {
            Some(set) => set.spec.state.text() != "Active",
            None => {
                masters().any(|machine| machine.state().node.is_some())
                    && !masters().any(|machine| machine.state().is_controlled)
            }
        }
    }

    /// Each Node under its whole name, and under that without its domain.
    pub fn nodes_by_name(&self) -> HashMap<&str, &Node> {
        let by_host_name = self.nodes().map(|node| (node.host_name(), node));
        by_host_name.chain(self.nodes().map(|node| (node.name.as_str(), node))).collect()
    }

    /// The release that the cluster runs or is moving to, if it is one that capvgen knows.
    pub fn release(&self) -> Option<Release> {
        let status = self.status.versions.values().next()?;
        let version = &status.history.first().unwrap_or(&status.desired).version;
        Vec::from_iter(version.split('.').take(2)).join(".").parse().ok()
    }

    /// A Machine whose status names no Node has the one of its own name.
    pub fn links(&self) -> Links<'_> {
        let by_name = self.nodes_by_name();
        let mut links = Links { by_machine: HashMap::new(), by_node: HashMap::new() };
        for machine in self.objects(Kind::Machine) {
            let name = machine.state().node.as_deref().unwrap_or(machine.name());
            if let Some(node) = by_name.get(name) {
                links.by_machine.insert(machine.name(), node);
                links.by_node.insert(&node.name, machine);
            }
        }
        links
    }

    pub fn claims(&self) -> Claims<'_> {
        let addresses = self.objects(Kind::IpAddress);
        let by_claim =
            addresses.filter_map(|address| Some((address.state().bound_to.as_deref()?, address)));
        Claims { cluster: self, by_claim: by_claim.collect() }
    }
}

impl<'a> Links<'a> {
    pub fn node_of(&self, machine: &Member) -> Option<&'a Node> {
        self.by_machine.get(machine.name()).copied()
    }

    pub fn machine_of(&self, node: &Node) -> Option<&'a Member> {
        self.by_node.get(node.name.as_str()).copied()
    }
}

impl<'a> Claims<'a> {
    /// The IPAddresses that a Machine's first NIC claims, in order. A claim that is known to be
    /// unbound has none; the IPAddress of any other must have been saved.
    pub fn of(&self, machine: &Member) -> Result<Vec<&'a Member>, Problem> {
        let mut addresses = Vec::new();
        for (name, claim) in self.claims_of(machine) {
            let bound = claim.and_then(|claim| claim.state().bound_to.as_deref());
            let found = self.cluster.object(Kind::IpAddress, bound.unwrap_or(&name));
            let is_unbound = claim.is_some() && bound.is_none()
                || machine.state().trouble == Some(Trouble::UnboundClaim);
            match found.or(self.by_claim.get(name.as_str()).copied()) {
                Some(address) => addresses.push(address),
                None if is_unbound => {}
                None => {
                    let lacking = format!("IPAddress for the claim `{name}`");
                    return Err(missing([lacking], ADDRESS_RESOURCES));
                }
            }
        }
        Ok(addresses)
    }

    /// Whether a Machine's first NIC has a claim that was saved, and that nothing has bound.
    pub fn has_unbound(&self, machine: &Member) -> bool {
        let mut claims = self.claims_of(machine).into_iter().filter_map(|(_, claim)| claim);
        claims.any(|claim| claim.state().bound_to.is_none())
    }

    /// The name of each claim of a Machine's first NIC, with the claim if it was saved.
    fn claims_of(&self, machine: &Member) -> Vec<(String, Option<&'a Member>)> {
        let count = machine.spec.nics().first().map_or(0, |nic| nic.address_pools.items().len());
        let with_claim = |index: usize| {
            let name = names::claim(machine.name(), index);
            let claim = self.cluster.object(Kind::IpAddressClaim, &name);
            (name, claim)
        };
        (0..count).map(with_claim).collect()
    }
}
