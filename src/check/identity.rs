//! What makes a file an install-config for vSphere.

use super::Subject;
use crate::diagnostic::{Code, Report};
use crate::model::dns;

pub fn platform_is_vsphere(subject: &Subject<'_>, report: &mut Report) {
    let platform = &subject.config.platform;
    let is_taken = |name: &str| name == "none" && subject.has_no_platform();
    match platform.others.iter().find(|(name, other)| other.is_given() && !is_taken(name)) {
        Some((name, other)) if platform.vsphere.is_given() => {
            let message =
                format!("`{name}` is set beside `vsphere`, and a cluster has one platform");
            report.add(Code::NotVSphere, other.place, message, format!("remove `{name}`"));
        }
        Some((name, _)) => {
            let message =
                format!("the platform is `{name}`, and capvgen makes vSphere machines only");
            let help = "describe the vCenter under `platform.vsphere`";
            let vsphere = report.sources.path(platform.vsphere.place);
            report.add(Code::NotVSphere, platform.place, message, help).meant(vsphere);
        }
        None => {}
    }
}

pub fn domain_fits(subject: &Subject<'_>, report: &mut Report) {
    let (config, domain) = (subject.config, &subject.plan.domain);
    if config.metadata.name.is_given()
        && config.base_domain.is_given()
        && !dns::is_subdomain(domain)
    {
        let message = format!(
            "with the cluster's name, the domain has {} characters, and DNS allows 253",
            domain.len()
        );
        report.add(Code::InvalidOption, config.base_domain.place, message, "shorten one of them");
    }
}
