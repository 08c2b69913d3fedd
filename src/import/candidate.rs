//! A MachineSet, a single Machine or a Node that is to be in a pool.

use super::document::Count;
use super::keys::{NetworkDevice, SharedKeys, Size};
use super::original::Original;
use super::patch::Patch;
use super::topology::Topology;
use crate::model::{Kind, Role};

pub struct Candidate<'a> {
    pub name: &'a str,
    pub role: Role,
    pub form: Form<'a>,
    /// The name of its failure domain.
    pub zone: String,
    pub keys: SharedKeys,
    pub size: Size,
    /// What its zone does not give it.
    pub topology: Topology,
    /// The object that the files must give back. A Node has none.
    pub original: Option<Original>,
    /// What the keys leave unsaid. It is `None` until the object has been rendered once.
    pub patch: Option<Patch>,
}

pub enum Form<'a> {
    Set {
        count: Count,
        /// The name of its MachineAutoscaler.
        autoscaler: Option<&'a str>,
    },
    /// A Machine with its device, which is empty under DHCP.
    Machine(NetworkDevice),
    /// A Node that has no Machine.
    Node(NetworkDevice),
}

/// A MachineSet that the installer leaves empty, beside the static Machines of its zone.
pub struct IdleSet<'a> {
    pub name: &'a str,
    pub zone: String,
    pub keys: SharedKeys,
    pub size: Size,
}

impl Candidate<'_> {
    pub fn kind(&self) -> Option<Kind> {
        match self.form {
            Form::Set { .. } => Some(Kind::MachineSet),
            Form::Machine(_) => Some(Kind::Machine),
            Form::Node(_) => None,
        }
    }

    pub fn device(&self) -> Option<&NetworkDevice> {
        match &self.form {
            Form::Set { .. } => None,
            Form::Machine(device) | Form::Node(device) => Some(device),
        }
    }
}
