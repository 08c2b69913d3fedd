//! The entries of `failureDomains`.

use std::collections::HashMap;

use super::{Subject, repeats, require, require_distinct};
use crate::diagnostic::{Code, Report, words};
use crate::dns;
use crate::input::config::{DomainType, FailureDomain, VCenter};
use crate::input::value::InventoryPath;

pub fn domains_are_complete(subject: &Subject<'_>, report: &mut Report) {
    let domains = &subject.vsphere.failure_domains;
    if domains.is_unset() {
        report.missing(domains.place, "list a failure domain: a place in vCenter for machines");
    }
    for domain in domains.iter() {
        require(&domain.name, "name the failure domain, as in `name: east-1`", report);
        require(&domain.region, "give its tag of the category `openshift-region`", report);
        require(&domain.zone, "give its tag of the category `openshift-zone`", report);
        require(&domain.server, "give the `server` of one of the `vcenters`", report);
        let topology = &domain.topology;
        if topology.is_absent() {
            let help = "add it, with `datacenter`, `computeCluster`, `datastore` and `networks`";
            report.missing(topology.place, help);
            continue;
        }
        require(&topology.datacenter, "name the datacenter that the machines go in", report);
        require(
            &topology.compute_cluster,
            "name the vSphere cluster that runs the machines",
            report,
        );
        require(&topology.datastore, "name the datastore for the machines' disks", report);
        if topology.networks.is_unset() {
            report.missing(topology.networks.place, "name the port group that the machines use");
        }
    }
}

pub fn domains_are_distinct(subject: &Subject<'_>, report: &mut Report) {
    let domains = &subject.vsphere.failure_domains;
    let names = domains.iter().filter_map(|it| Some((it.name.text()?, it.name.place)));
    require_distinct(names, "failure domain", "give each its own name", report);

    let faulted = report.faulted();
    let zones = domains
        .iter()
        .filter(|it| !faulted.contains(&it.name.place))
        .filter_map(|it| Some(((it.region.text()?, it.zone.text()?), it.zone.place)));
    for ((region, zone), place, first) in repeats(zones) {
        let message = format!("the region `{region}` has the zone `{zone}` twice");
        let help = "give each failure domain of a region its own zone";
        report.add(Code::DuplicateName, place, message, help).related(first, "first here");
    }
}

pub fn domains_are_in_a_listed_vcenter(subject: &Subject<'_>, report: &mut Report) {
    let listed = &subject.vsphere.vcenters;
    let by_server: HashMap<&str, &VCenter> = listed
        .iter()
        .rev()
        .filter_map(|vcenter| Some((vcenter.server.get()?.0.as_str(), &vcenter.inner)))
        .collect();
    let are_sound = !listed.is_empty() && by_server.len() == listed.len();
    for domain in subject.vsphere.failure_domains.iter() {
        let Some(server) = domain.server.text() else { continue };
        match by_server.get(server) {
            Some(vcenter) if are_sound => datacenter_is_listed(domain, vcenter, report),
            None if are_sound => {
                let servers = listed.iter().filter_map(|it| Some(it.server.get()?.0.as_str()));
                let message = format!("`{server}` is not one of the `vcenters`");
                let help = words::choose(server, servers, "list it under `vcenters`");
                report.add(Code::UnknownServer, domain.server.place, message, help);
            }
            _ => {}
        }
    }
}

fn datacenter_is_listed(domain: &FailureDomain, vcenter: &VCenter, report: &mut Report) {
    let listed = &vcenter.datacenters;
    let Some((datacenter, place)) = domain.topology.datacenter.placed() else {
        return;
    };
    let is_it = |other: &String| InventoryPath::new(other) == InventoryPath::new(datacenter);
    if !listed.is_empty() && listed.is_sound() && !listed.values().any(is_it) {
        let message = format!("`{datacenter}` is not one of this vCenter's `datacenters`");
        let help = words::choose(datacenter, listed.values().map(String::as_str), "add it there");
        report
            .add(Code::UnknownDatacenter, place, message, help)
            .related(listed.place, "listed here");
    }
}

pub fn zone_types_agree(subject: &Subject<'_>, report: &mut Report) {
    use DomainType::{ComputeCluster, Datacenter, HostGroup};
    for domain in subject.vsphere.failure_domains.iter() {
        let (region, zone, group) =
            (&domain.region_type, &domain.zone_type, &domain.topology.host_group);
        let together = "set `regionType` and `zoneType` together, or neither";
        match (region.get(), zone.get()) {
            _ if region.is_bad() || zone.is_bad() => {}
            (Some(HostGroup), _) => {
                let help = "use `ComputeCluster`, with `zoneType: HostGroup`";
                report.add(Code::ZoneType, region.place, "a region cannot be a host group", help);
            }
            (Some(_), None) => _ = report.missing(zone.place, together),
            (None, Some(_)) => _ = report.missing(region.place, together),
            (Some(_), Some(HostGroup)) => {
                if domain.topology.is_given() {
                    require(group, "name the host group that makes up this zone", report);
                }
                name_is_an_object_name(domain, report);
            }
            (Some(ComputeCluster), Some(_)) => {
                let message = "in a region that is a cluster, the zones are host groups";
                let help = "use `HostGroup`, or make the `regionType` `Datacenter`";
                report
                    .add(Code::ZoneType, zone.place, message, help)
                    .related(region.place, "the region");
            }
            (Some(Datacenter) | None, _) if group.is_given() => {
                let message =
                    "`hostGroup` is ignored, because this zone is not of the type `HostGroup`";
                let help =
                    "set `regionType: ComputeCluster` and `zoneType: HostGroup`, or remove it";
                report.add(Code::IgnoredField, group.place, message, help);
            }
            _ => {}
        }
    }
}

/// A host-group zone lends its name to two objects, and to their files.
fn name_is_an_object_name(domain: &FailureDomain, report: &mut Report) {
    let is_valid = |name: &str| dns::is_subdomain(name) && name.len() <= 200;
    if let Some(name) = domain.name.text().filter(|name| !is_valid(name)) {
        let message = format!("`{name}` cannot name the VSphereFailureDomain of a host-group zone");
        let help = "use up to 200 lower-case letters, digits, and inner hyphens and dots";
        report.add(Code::InvalidName, domain.name.place, message, help);
    }
}

pub fn one_image_is_chosen(subject: &Subject<'_>, report: &mut Report) {
    let image = &subject.vsphere.cluster_os_image;
    let mut templates = subject.vsphere.failure_domains.iter().map(|it| &it.topology.template);
    if let Some(template) = templates.find(|it| it.is_given() && image.is_given()) {
        let message = "`clusterOSImage` and `template` both choose the image";
        let help = "keep `template` to clone one that exists, or `clusterOSImage` to import one";
        report
            .add(Code::ConflictingFields, image.place, message, help)
            .related(template.place, "the template");
    }
}
