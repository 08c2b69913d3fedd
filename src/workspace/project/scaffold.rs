//! The files that `scaffold` starts a UPI tool's folder with.

use crate::export::scaffold;
use crate::workspace::NewProject;

/// What a UPI tool needs beside an export.
#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Scaffold {
    Terraform,
    Ansible,
}

impl Scaffold {
    pub fn project(self) -> NewProject {
        let files = match self {
            Self::Terraform => scaffold::TERRAFORM,
            Self::Ansible => scaffold::ANSIBLE,
        };
        NewProject {
            schemas: Vec::new(),
            files: files.iter().map(|(name, text)| (*name, (*text).to_owned())).collect(),
            notes: Vec::new(),
        }
    }
}
