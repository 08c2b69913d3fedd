//! What makes a file an install-config for vSphere.

use super::{Subject, require};
use crate::diagnostic::{Code, Report};

pub fn cluster_is_named(subject: &Subject<'_>, report: &mut Report) {
    let config = subject.config;
    require(&config.api_version, "add `apiVersion: v1`", report);
    require(&config.base_domain, "add the DNS domain, as in `baseDomain: example.com`", report);
    require(&config.metadata.name, "give the cluster's name, as in `name: demo`", report);
}

pub fn platform_is_vsphere(subject: &Subject<'_>, report: &mut Report) {
    let platform = &subject.config.platform;
    match platform.others.iter().find(|(_, other)| other.is_given()) {
        Some((name, other)) if platform.vsphere.is_given() => {
            let message =
                format!("`{name}` is set beside `vsphere`, and a cluster has one platform");
            report.add(Code::NotVSphere, other.place, message, format!("remove `{name}`"));
        }
        Some((name, _)) => {
            let message =
                format!("the platform is `{name}`, and capvgen makes vSphere machines only");
            let help = "describe the vCenter under `platform.vsphere`";
            report.add(Code::NotVSphere, platform.place, message, help);
        }
        None if platform.vsphere.is_absent() => {
            report.missing(platform.vsphere.place, "add it, with `vcenters` and `failureDomains`");
        }
        None => {}
    }
}
