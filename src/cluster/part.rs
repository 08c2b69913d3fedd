//! Reads each saved object as a part of a running cluster.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::infrastructure::{Infrastructure, Typed};
use super::member::State;
use super::node::{NodeSpec, NodeStatus, Uplink};
use super::running::{CONFIG_MAP, RunningCluster};
use super::status::{Console, VersionStatus};
use super::trouble::MachineStatus;
use super::{Key, Labels, Member, Named, Node, Source, govc};
use crate::diagnostic::{Code, Problem};
use crate::input::saved::{Header, Saved, SavedKind, save_again};
use crate::model::{Kind, names};

/// The annotation that a MachineAutoscaler puts on its set.
const MAX_SIZE_ANNOTATION: &str = "machine.openshift.io/cluster-api-autoscaler-node-group-max-size";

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
impl Extend<Part> for RunningCluster {
    fn extend<T: IntoIterator<Item = Part>>(&mut self, parts: T) {
        for part in parts {
            let status = &mut self.status;
            match part {
                Part::Member(member) => self.cluster.add(member),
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
