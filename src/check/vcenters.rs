//! The entries of `vcenters`.

use super::{Subject, require_distinct};
use crate::diagnostic::{Code, Report};
use crate::model::{DEFAULT_PORT, Set};

pub fn vcenters_are_listed_once(subject: &Subject<'_>, report: &mut Report) {
    let vcenters = &subject.vsphere.vcenters;
    let has_vips = subject.plan.networks.vips().next().is_some();
    if vcenters.is_unset() && subject.vsphere.failure_domains.is_unset() && has_vips {
        let message = "with VIPs and no vCenter, this is a config for the agent-based installer, which makes no machines";
        let help =
            "set `install: agent`; or, to have machines made, add `vcenters` and `failureDomains`";
        let vsphere = report.sources.path(subject.config.vsphere().place);
        report.add(Code::MissingField, vcenters.place, message, help).meant(vsphere);
    } else if vcenters.is_unset() {
        report.missing(vcenters.place, "list a vCenter, with its `server` and `datacenters`");
    }
    let servers = vcenters.iter().filter_map(|vcenter| vcenter.server.placed_text());
    require_distinct(servers, "vCenter", "list it once, with all its datacenters", report);
}

pub fn port_is_the_default(subject: &Subject<'_>, report: &mut Report) {
    let ports = subject.vsphere.vcenters.iter().filter_map(|vcenter| vcenter.port.placed());
    for (port, place) in ports.filter(|(port, _)| ![0, DEFAULT_PORT].contains(*port)) {
        let message = format!(
            "port {port} reaches no machine manifest: the installer and the Machine API use 443"
        );
        report.add(
            Code::IgnoredField,
            place,
            message,
            "make sure that vCenter answers on 443 too, and then remove it",
        );
    }
}

pub fn credentials_are_real(subject: &Subject<'_>, report: &mut Report) {
    if !subject.plan.sets.contains(&Set::Credentials) || !subject.plan.has_vcenter() {
        return;
    }
    let logins = subject.vsphere.vcenters.iter();
    for field in logins.flat_map(|vcenter| [&vcenter.user, &vcenter.password]) {
        let fault = match field.get() {
            Some(secret) if secret.is_placeholder() => "is a placeholder",
            None if field.is_absent() => "is missing",
            _ => continue,
        };
        let path = report.sources.path(field.place);
        let message = format!("`{path}` {fault}, and the set `credentials` needs it");
        let help = "give the real value, or leave `credentials` out of the sets to include";
        report.add(Code::MissingCredentials, field.place, message, help);
    }
}
