//! The Terraform module and the playbook, for those who have only the binary.

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../upi/", $folder, "/", $name)))),*]
    };
}

/// Each file by its path.
pub const TERRAFORM: &[(&str, &str)] = files!("terraform": "locals.tf", "main.tf", "variables.tf", "vcenter/locals.tf", "vcenter/main.tf");

pub const ANSIBLE: &[(&str, &str)] = files!("ansible": "create-machines.yaml");
