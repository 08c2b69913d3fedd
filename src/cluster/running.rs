//! Gathers a running cluster from saved output, and looks up what its objects say of each other.

use std::collections::HashMap;
use std::fmt::Display;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::infrastructure::{Infrastructure, Typed};
use super::member::State;
use super::node::{NodeSpec, NodeStatus, Uplink};
use super::status::{Console, VersionStatus};
use super::trouble::MachineStatus;
use super::{Cluster, Key, Labels, Member, Named, Node, Source, Trouble, govc};
use crate::diagnostic::{Code, Problem, words};
use crate::input::saved::{Header, Saved, SavedKind, save_again};
use crate::model::{InfraId, Kind, Release, names};

pub const CONFIG_MAP: &str = "cluster-config-v1";

/// What `oc get` takes for the kinds that import and drift look at.
pub const MACHINE_RESOURCES: &str =
    "machines.machine.openshift.io,machinesets.machine.openshift.io,machineautoscalers -A";
pub const ADDRESS_RESOURCES: &str =
    "ipaddresses.ipam.cluster.x-k8s.io,ipaddressclaims.ipam.cluster.x-k8s.io -A";

/// The annotation that a MachineAutoscaler puts on its set.
const MAX_SIZE_ANNOTATION: &str = "machine.openshift.io/cluster-api-autoscaler-node-group-max-size";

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

/// One saved object, in types.
pub enum Part {
    Member(Box<Member>),
    Misplaced(String),
    Node(Box<Node>),
    Infrastructure(Box<Infrastructure>),
    Version(String, VersionStatus),
    Operator(String, VersionStatus),
    ConfigPool(String, String),
    MachineConfig(String, bool),
    Console(Console),
    InstallConfig(String),
    /// The program that ran the installer.
    Invoker(String),
}

/// The parts of any object, with a type for each that is read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Body<Spec: Default, Status: Default> {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StateSpec {
    claim_ref: Named,
    strategy: Typed,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StateStatus {
    address_ref: Named,
    #[serde(flatten)]
    machine: MachineStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigPoolStatus {
    configuration: Named,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MachineConfigSpec {
    fips: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigMap {
    data: Labels,
}

fn parse<T: DeserializeOwned>(json: &Value, kind: &str) -> Result<T, Problem> {
    // The parser's own message is not shown, since it may quote a secret.
    T::deserialize(json).map_err(|_| {
        let message = format!("a saved {kind} in this file has a value of the wrong type");
        Problem::new(Code::WrongType, message, save_again())
    })
}

fn status<T: DeserializeOwned + Default>(json: &Value, kind: &str) -> Result<T, Problem> {
    Ok(parse::<Body<IgnoredAny, T>>(json, kind)?.status)
}

/// Go writes `null` for an empty list or mapping, and reads it as absent.
fn remove_nulls(json: &mut Value) {
    match json {
        Value::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

impl Part {
    /// Returns `None` for an object that nothing looks at.
    pub fn read(saved: Saved) -> Result<Option<Self>, Problem> {
        let (saved_kind, header, mut json) = match saved {
            Saved::Object { kind, header, json } => (kind, header, json),
            Saved::Vm(mut json) => {
                remove_nulls(&mut json);
                let member = parse::<govc::Vm>(&json, "VM")?.into_member();
                return Ok(member.map(|member| Self::Member(member.into())));
            }
        };
        remove_nulls(&mut json);
        let (kind, name) = (header.kind.as_str(), header.metadata.name.clone());
        if name.is_empty() && matches!(saved_kind, SavedKind::Ours(_) | SavedKind::Node) {
            let message = format!("a saved {kind} in this file has no name");
            return Err(Problem::new(Code::IncompleteOutput, message, save_again()));
        }
        let is_in = |namespace: &str| ["", namespace].contains(&header.metadata.namespace.as_str());
        Ok(Some(match saved_kind {
            SavedKind::Ours(Kind::IpAddress | Kind::IpAddressClaim)
                if !is_in(names::MACHINE_API_NAMESPACE) =>
            {
                return Ok(None);
            }
            SavedKind::Ours(ours)
                if !ours.is_of_cluster_api() && !is_in(names::MACHINE_API_NAMESPACE) =>
            {
                Self::Misplaced(format!("{}/{name}", header.metadata.namespace))
            }
            SavedKind::Ours(ours) => Self::Member(member(ours, &header, json)?.into()),
            SavedKind::Node => {
                let Body::<NodeSpec, NodeStatus> { spec, status } = parse(&json, kind)?;
                let node = Node::new(&header.metadata, spec, status);
                Self::Node(Node { uplink: Uplink::of(&json), ..node }.into())
            }
            SavedKind::Infrastructure if ["", "cluster"].contains(&name.as_str()) => {
                Self::Infrastructure(parse(&json, kind)?)
            }
            SavedKind::ClusterVersion => Self::Version(name, status(&json, kind)?),
            SavedKind::ClusterOperator => Self::Operator(name, status(&json, kind)?),
            SavedKind::MachineConfigPool => {
                Self::ConfigPool(name, status::<ConfigPoolStatus>(&json, kind)?.configuration.name)
            }
            SavedKind::MachineConfig => {
                let body: Body<MachineConfigSpec, IgnoredAny> = parse(&json, kind)?;
                Self::MachineConfig(name, body.spec.fips)
            }
            SavedKind::Route
                if name == "console" && header.metadata.namespace == "openshift-console" =>
            {
                Self::Console(parse(&json, kind)?)
            }
            SavedKind::ConfigMap if name == CONFIG_MAP && is_in("kube-system") => {
                let mut data = parse::<ConfigMap>(&json, kind)?.data;
                Self::InstallConfig(data.remove("install-config").unwrap_or_default())
            }
            SavedKind::ConfigMap
                if name == "openshift-install-manifests" && is_in("openshift-config") =>
            {
                let mut data = parse::<ConfigMap>(&json, kind)?.data;
                Self::Invoker(data.remove("invoker").unwrap_or_default())
            }
            SavedKind::Infrastructure | SavedKind::Route | SavedKind::ConfigMap => return Ok(None),
        }))
    }
}

fn member(kind: Kind, header: &Header, mut json: Value) -> Result<Member, Problem> {
    let state = State::read(kind, header, &json)?;
    if let Value::Object(object) = &mut json {
        object.remove("status");
    }
    // The server's own bookkeeping is large, and matters only where it tells what was applied.
    let managers = json.get_mut("metadata").and_then(|metadata| metadata.get_mut("managedFields"));
    if let Some(Value::Array(managers)) = managers {
        managers.retain(|manager| manager["operation"] == "Apply");
    }
    let is_written_back = match kind {
        Kind::Machine => state.set.is_none(),
        Kind::MachineSet | Kind::MachineAutoscaler | Kind::ControlPlaneMachineSet => true,
        _ => false,
    };
    let saved = if is_written_back { json.to_string().into() } else { Box::default() };
    if let Some(Value::Object(metadata)) = json.get_mut("metadata") {
        metadata.remove("managedFields");
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
    }
    let namespace = SavedKind::Ours(kind).namespace_of(header).to_owned();
    let key = Key { source: Source::Object(kind), namespace, name: header.metadata.name.clone() };
    let mut member = Member::of_object(key, header, json, true);
    let object = member.object.get_or_insert_default();
    (object.state, object.saved) = (state, saved);
    // No patch decides a field of the other kinds, and a cluster has many of them.
    if !is_written_back {
        object.remainder = String::new();
    }
    Ok(member)
}

impl State {
    fn read(kind: Kind, header: &Header, json: &Value) -> Result<Self, Problem> {
        let Body::<StateSpec, StateStatus> { spec, status } = parse(json, &header.kind)?;
        let metadata = &header.metadata;
        let owner =
            metadata.owner_references.iter().find(|owner| owner.kind == Kind::MachineSet.name());
        let set = owner.map(|owner| owner.name.as_str()).or(metadata.label(names::SET_LABEL));
        let cluster =
            metadata.label("cluster.x-k8s.io/cluster-name").unwrap_or(&header.spec.cluster_name);
        let references = [&status.address_ref.name, &spec.claim_ref.name];
        let is_being_deleted = !metadata.deletion_timestamp.is_empty();
        let node = &status.machine.node_ref.name;
        let control_plane_set = Kind::ControlPlaneMachineSet.name();
        Ok(Self {
            set: if kind == Kind::Machine { set.map(str::to_owned) } else { None },
            bound_to: references.into_iter().find(|name| !name.is_empty()).cloned(),
            infra_id: header.infra_id(),
            owning_infra_id: names::infra_id_of_cluster(cluster),
            is_being_deleted,
            trouble: if kind == Kind::Machine {
                status.machine.trouble(is_being_deleted)
            } else {
                None
            },
            node: (!node.is_empty()).then(|| node.clone()),
            is_controlled: metadata
                .owner_references
                .iter()
                .any(|owner| owner.kind == control_plane_set),
            is_autoscaled: metadata.annotations.contains_key(MAX_SIZE_ANNOTATION),
            replaces_on_delete: spec.strategy.r#type == "OnDelete",
        })
    }
}

/// An object that was saved twice counts once.
impl Extend<Part> for Cluster {
    fn extend<T: IntoIterator<Item = Part>>(&mut self, parts: T) {
        for part in parts {
            let status = &mut self.status;
            match part {
                Part::Member(member) => self.add(member),
                Part::Misplaced(name) => self.misplaced.push(name),
                Part::Node(node) => _ = self.nodes.insert(node.name.clone(), node),
                Part::Infrastructure(infrastructure) => self.infrastructure = Some(*infrastructure),
                Part::Version(name, version) => _ = status.versions.insert(name, version),
                Part::Operator(name, operator) => {
                    _ = status.operators.insert(name, operator.conditions)
                }
                Part::ConfigPool(name, config) => _ = status.rendered_configs.insert(name, config),
                Part::MachineConfig(name, fips) => _ = status.fips.insert(name, fips),
                Part::Console(console) => status.console = Some(console),
                Part::Invoker(name) => {
                    status.was_installed_by_agent =
                        name.starts_with("agent-installer") || name.starts_with("assisted-")
                }
                Part::InstallConfig(text) => status.install_config = Some(text),
            }
        }
    }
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

impl Cluster {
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
