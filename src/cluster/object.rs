//! Reads a Kubernetes object as a member, with the reader of its API.

use serde_json::Value;

use super::document::{Document, Layout};
use super::{
    Class, Field, Key, Member, Object, Position, Source, Spec, Subject, cluster_api, govc,
    machine_api, node, spelling,
};
use crate::diagnostic::{FieldPath, Step};
use crate::input::saved::{Header, Manifest};
use crate::model::{Group, Kind, Role, names};

impl Key {
    pub fn of_manifest(manifest: &Manifest) -> Self {
        Self::of(&manifest.header, manifest.is_gitops)
    }

    pub(super) fn of(header: &Header, is_gitops: bool) -> Self {
        let source = match header.kind() {
            Some(kind) if is_gitops => Source::Gitops(kind),
            Some(kind) => Source::Object(kind),
            None => Source::Foreign {
                group: Group::name_in(&header.api_version).to_owned(),
                kind: header.kind.clone(),
            },
        };
        let metadata = &header.metadata;
        Self { source, name: metadata.name.clone(), namespace: metadata.namespace.clone() }
    }
}

impl Member {
    pub fn of_manifest(Manifest { header, json, is_gitops }: Manifest) -> Self {
        Self::of_object(Key::of(&header, is_gitops), &header, json, false)
    }

    pub(super) fn of_object(key: Key, header: &Header, json: Value, is_running: bool) -> Self {
        let (spec, remainder) = match key.kind() {
            Some(kind) => read(kind, json, is_running),
            None => (Spec::default(), json),
        };
        let mut remainder = remainder.to_string();
        remainder.shrink_to_fit();
        let object = Object { remainder, ..Object::default() };
        let subject = subject(key.kind(), header);
        Self { key, subject, spec, settings: Vec::new(), object: Some(object) }
    }

    /// The same object with nothing in it, to stand for it on a side that lacks it.
    pub fn emptied(&self) -> Self {
        let spec = self.key.kind().map(|kind| read(kind, Value::Null, false).0);
        let (key, subject) = (self.key.clone(), self.subject.clone());
        Self { key, ..Self::planned(subject, spec.unwrap_or_default()) }
    }

    /// Where the member's object has an item of a field, if it has that field.
    pub fn path_of(&self, field: &Field, nic: usize, position: &Position) -> Option<FieldPath> {
        if self.key.source == Source::Node {
            return node::path_of(field, position);
        }
        match (self.key.kind()?, field) {
            (Kind::VirtualMachine, field) if !matches!(field, Field::Other(_)) => {
                govc::path_of(&self.object.as_ref()?.devices, field, nic, position)
            }
            (kind, field) => path_in(kind, field, nic, position),
        }
    }
}

/// Where an object of this kind has an item of a field, if it has that field.
pub fn path_in(kind: Kind, field: &Field, nic: usize, position: &Position) -> Option<FieldPath> {
    if let Field::Other(path) = field {
        return Some(path.clone());
    }
    let path = layout(kind)(kind, field, nic)?;
    // An IPAddress has one address, and a Machine API device has one gateway.
    let is_single =
        kind == Kind::IpAddress || *field == Field::Gateway && kind != Kind::VSphereMachine;
    Some(match position {
        Position::Index(index) if !is_single => path.with(Step::Index(*index)),
        Position::Key(key) => path.with_key(key.clone()),
        _ => path,
    })
}

fn layout(kind: Kind) -> Layout {
    if kind.is_of_cluster_api() { cluster_api::path_of } else { machine_api::path_of }
}

/// Returns the typed values of an object, and what remains of it.
pub(super) fn read(kind: Kind, json: Value, is_running: bool) -> (Spec, Value) {
    let mut object = Document { kind, is_running, layout: layout(kind), json };
    let mut spec = match kind {
        Kind::Machine | Kind::MachineSet | Kind::ControlPlaneMachineSet => {
            machine_api::read(&mut object)
        }
        Kind::MachineAutoscaler | Kind::IpAddress => machine_api::read(&mut object),
        Kind::VSphereMachine | Kind::ClusterApiMachine => cluster_api::read(&mut object),
        _ => Spec::default(),
    };
    if is_running {
        spelling::respell(&mut spec);
    }
    (spec, object.json)
}

/// Says what the object describes, as far as its own name and labels tell.
fn subject(kind: Option<Kind>, header: &Header) -> Subject {
    let (class, own_name) = (Class::of(kind), header.metadata.name.as_str());
    let name = match kind {
        Some(Kind::IpAddress | Kind::IpAddressClaim) => names::machine_of_claim(own_name),
        Some(Kind::MachineAutoscaler) => Some(header.spec.scale_target_ref.name.as_str()),
        _ => None,
    };
    let labelled_role = header
        .spec
        .template
        .metadata
        .label(names::ROLE_LABEL)
        .or(header.metadata.label(names::ROLE_LABEL));
    let is_control_plane = class == Class::ControlPlaneSet
        || header.metadata.label(names::CONTROL_PLANE_LABEL).is_some()
        || matches!(labelled_role, Some(names::MASTER | "control-plane"));
    let (pool, role) = match class {
        Class::OtherObject => ("", None),
        _ if is_control_plane => (names::MASTER, Some(Role::ControlPlane)),
        _ => (labelled_role.unwrap_or_default(), Some(Role::Compute)),
    };
    let name = name.unwrap_or(own_name).to_owned();
    Subject { class, name, pool: pool.to_owned(), role, ..Subject::default() }
}
