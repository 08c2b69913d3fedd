//! One part of a cluster, as one source describes it.

use std::sync::LazyLock;

use super::spec::{Item, Spec};
use super::trouble::Trouble;
use crate::diagnostic::Place;
use crate::model::{InfraId, Kind, Role};

/// One machine, set or other part of a cluster, as one source describes it.
#[derive(Clone)]
pub struct Member {
    pub key: Key,
    pub subject: Subject,
    pub spec: Spec,
    /// The values of a config, a pool or a project that no machine or set shows.
    pub settings: Vec<Item>,
    /// What else its object holds, if it was read from one.
    pub object: Option<Object>,
}

/// An object is known by its API group, kind, namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub source: Source,
    pub name: String,
    pub namespace: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    Plan(Class),
    Object(Kind),
    /// The set `gitops` has its own form of a Machine or MachineSet.
    Gitops(Kind),
    /// The Node of a running machine.
    Node,
    /// An object of a kind that capvgen does not write.
    Foreign {
        group: String,
        kind: String,
    },
}

/// What a member describes. An IPAddress describes its machine, and an autoscaler its set.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub class: Class,
    pub name: String,
    /// The line that chose a planned name, unless that is the installer's.
    pub name_place: Option<Place>,
    /// The name of its pool, or empty if it has none or that is not known.
    pub pool: String,
    pub role: Option<Role>,
    /// The number of a planned machine, or the index of a failure domain, or that of a set among its
    /// pool's sets in the same zone.
    pub number: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Machine,
    MachineSet,
    ControlPlaneSet,
    #[default]
    OtherObject,
    /// The settings of the cluster as a whole.
    Cluster,
    FailureDomain,
    Pool,
}

/// What an object holds beside the typed values of its member.
#[derive(Clone, Default)]
pub struct Object {
    /// The fields that no type names. They are kept as JSON text, which is small and quick to compare.
    pub remainder: String,
    /// What a running cluster says of the object.
    pub state: State,
    /// A running set, autoscaler or single Machine as it was saved, less its status, as JSON text.
    pub(super) saved: Box<str>,
    pub(super) devices: DeviceIndexes,
}

/// What a running cluster says of an object, and no plan decides.
#[derive(Clone, Default)]
pub struct State {
    /// The MachineSet that made this Machine.
    pub set: Option<String>,
    /// The name of a claim's IPAddress, or of an IPAddress's claim.
    pub bound_to: Option<String>,
    /// The infra ID that the object was made with, and the one in its Cluster API cluster's name.
    pub infra_id: Option<InfraId>,
    pub owning_infra_id: Option<InfraId>,
    pub is_being_deleted: bool,
    /// Why this Machine does not run, if it does not.
    pub trouble: Option<Trouble>,
    /// The name of this Machine's Node, once it has one.
    pub node: Option<String>,
    /// An active ControlPlaneMachineSet has marked this Machine as its own.
    pub is_controlled: bool,
    /// An autoscaler has marked this MachineSet as its own.
    pub is_autoscaled: bool,
    /// This ControlPlaneMachineSet replaces a Machine only once that is deleted.
    pub replaces_on_delete: bool,
}

/// Where a VM's own disks and its NICs stand among all its devices.
#[derive(Clone, Default)]
pub(super) struct DeviceIndexes {
    pub disks: Vec<usize>,
    pub nics: Vec<usize>,
    pub count: usize,
}

impl Member {
    pub(super) fn planned(subject: Subject, spec: Spec) -> Self {
        let key = Key::planned(subject.class, &subject.name);
        Self { key, subject, spec, settings: Vec::new(), object: None }
    }

    pub fn name(&self) -> &str {
        &self.key.name
    }

    pub fn state(&self) -> &State {
        static NONE: LazyLock<State> = LazyLock::new(State::default);
        self.object.as_ref().map_or(&NONE, |object| &object.state)
    }

    /// The whole object of a running set, autoscaler or single Machine, less its status; or else null.
    pub fn saved(&self) -> serde_json::Value {
        let text = self.object.as_ref().map_or("", |object| &object.saved);
        serde_json::from_str(text).unwrap_or_default()
    }

    pub fn is_control_plane(&self) -> bool {
        self.subject.role == Some(Role::ControlPlane)
    }
}

impl Key {
    pub(super) fn planned(class: Class, name: &str) -> Self {
        Self { source: Source::Plan(class), name: name.to_owned(), namespace: String::new() }
    }

    pub fn is_planned(&self) -> bool {
        matches!(self.source, Source::Plan(_))
    }

    /// The kind of the object, if it is one that capvgen knows.
    pub fn kind(&self) -> Option<Kind> {
        match self.source {
            Source::Object(kind) | Source::Gitops(kind) => Some(kind),
            Source::Plan(_) | Source::Node | Source::Foreign { .. } => None,
        }
    }

    /// The `kind` of the object, as it is written.
    pub fn kind_name(&self) -> &str {
        match &self.source {
            Source::Foreign { kind, .. } => kind,
            Source::Node => Source::NODE,
            _ => self.kind().map_or("", Kind::name),
        }
    }

    /// Whether the object is only a part of its machine or set, which can exist without it.
    pub fn is_accessory(&self) -> bool {
        matches!(
            self.kind(),
            Some(Kind::IpAddress | Kind::IpAddressClaim | Kind::MachineAutoscaler)
        )
    }
}

impl Source {
    /// The `kind` of a Node.
    pub const NODE: &str = "Node";
}

impl Class {
    pub(super) fn of(kind: Option<Kind>) -> Self {
        match kind {
            Some(
                Kind::VSphereMachine
                | Kind::ClusterApiMachine
                | Kind::Machine
                | Kind::VirtualMachine
                | Kind::IpAddress
                | Kind::IpAddressClaim,
            ) => Self::Machine,
            Some(Kind::MachineSet | Kind::MachineAutoscaler) => Self::MachineSet,
            Some(Kind::ControlPlaneMachineSet) => Self::ControlPlaneSet,
            _ => Self::OtherObject,
        }
    }

    /// Whether a member of this class is a group of settings, rather than a thing in the cluster.
    pub fn is_settings(self) -> bool {
        matches!(self, Self::Cluster | Self::FailureDomain | Self::Pool)
    }
}
