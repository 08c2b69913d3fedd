//! The vCenter context, and the config against it.

use std::collections::HashMap;

use super::paths::own_topologies;
use super::{Subject, require, require_distinct};
use crate::diagnostic::{Code, Place, Report, words};
use crate::input::Field;
use crate::input::project::context::{Context, Networks};
use crate::model::{InventoryPath, last_segment};
use crate::plan::{Lookup, Miss};

/// This rule needs no config, and so is run once for all the clusters that share the file.
pub fn file_is_sound(context: &Context, report: &mut Report) {
    let servers = context.vcenters.iter().filter_map(|vcenter| vcenter.server.placed_text());
    require_distinct(servers, "vCenter", "merge the two entries", report);
    for vcenter in context.vcenters.iter() {
        let paths = vcenter.clusters.iter().filter_map(|cluster| cluster.path.placed());
        let paths = paths.map(|(path, place)| (path.as_str(), place));
        require_distinct(paths, "cluster", "merge the two entries", report);
        for cluster in vcenter.clusters.iter() {
            if let Networks::Paths(paths) = &cluster.networks.inner {
                let help = "give the network's inventory path, or make `networks` a list of names";
                paths.values().for_each(|path| require(path, help, report));
            }
        }
    }
}

pub(super) fn names_are_in_the_context(subject: &Subject<'_>, report: &mut Report) {
    report_misses(subject.misses, report);
}

pub(super) fn templates_and_resource_pools_exist(subject: &Subject<'_>, report: &mut Report) {
    let Some(inventory) = subject.inventory else { return };
    let written: HashMap<Place, Place> = subject
        .vsphere
        .failure_domains
        .iter()
        .map(|domain| (domain.name.place, domain.topology.resource_pool.place))
        .collect();
    let of_pools = subject.pools().flat_map(|(source, pool)| own_topologies(source, pool));
    let of_pools = of_pools.map(|(own, zone)| (zone, own.resource_pool.given_place()));

    for (zone, own_pool) in subject.plan.zones.iter().map(|zone| (&**zone, None)).chain(of_pools) {
        let Some(contents) = inventory.around(zone) else { continue };
        // The default template is made by the installer.
        if let Some(Err(miss)) = zone
            .template_place
            .map(|place| contents.template(&Field::given(place, zone.template.clone()), zone))
        {
            report_template(*miss, report);
        }
        if contents.has_pool(&zone.cluster, &zone.resource_pool) == Some(false) {
            let place = own_pool.or(written.get(&zone.place).copied()).unwrap_or(zone.place);
            let message =
                format!("the resource pool `{}` is not in the vCenter context", zone.resource_pool);
            report
                .add(
                    Code::MissingResourcePool,
                    place,
                    message,
                    "create it, since only the UPI exports do; or correct its path",
                )
                .unless_faulted([place]);
        }
    }
}

pub fn report_template(miss: Miss, report: &mut Report) {
    report_misses(&[miss], report);
}

fn report_misses(misses: &[Miss], report: &mut Report) {
    for miss in misses {
        let Miss { kind, name, .. } = miss;
        let otherwise = "add it to the context";
        let (message, help) = match &miss.lookup {
            _ if report.is_full() => {
                (format!("the context does not resolve `{name}`"), otherwise.to_owned())
            }
            Lookup::Absent(paths) => (
                format!("the {kind} `{name}` is not in the vCenter context"),
                words::choose(name, nearest_first(name, paths), otherwise),
            ),
            Lookup::Unreachable(pool, names) => (
                format!("the context has no {kind} `{name}` for the resource pool `{pool}`"),
                words::choose(name, names.iter().map(String::as_str), otherwise),
            ),
            Lookup::Ambiguous(paths) => (
                format!("more than one {kind} in the context is called `{name}`"),
                format!("write its full path: {}", words::quoted_list(paths.iter().take(5), "or")),
            ),
        };
        let code = match miss.lookup {
            _ if *kind == "template" => Code::MissingTemplate,
            Lookup::Ambiguous(_) if !report.is_full() => Code::AmbiguousName,
            _ => Code::NotInContext,
        };
        report
            .add(code, miss.place, message, help)
            .related(miss.list, "the context's list")
            .unless_faulted(miss.premises.iter().copied().chain([miss.place]));
    }
}

/// A bare name is compared with last segments, lest the shortest path always seem the nearest.
fn nearest_first<'a>(name: &str, paths: &'a [String]) -> Vec<&'a str> {
    let last = |path: &'a String| last_segment(path);
    let closest = words::closest(InventoryPath::new(name).name(), paths.iter().map(last));
    let alike = paths.iter().filter(|path| closest.is_none_or(|closest| last(path) == closest));
    match name.starts_with('/') {
        true => paths.iter().map(String::as_str).collect(),
        false => alike.map(String::as_str).collect(),
    }
}

pub(super) fn context_is_used(subject: &Subject<'_>, report: &mut Report) {
    let ours: Option<Vec<&str>> =
        subject.vsphere.vcenters.iter().map(|vcenter| vcenter.server.text()).collect();
    if let Some(listed) = subject
        .inventory
        .filter(|inventory| inventory.is_sound)
        .map(|inventory| &inventory.vcenters)
        && let Some((_, (_, place))) = listed.first()
        && let Some(ours) = ours.filter(|servers| !servers.is_empty())
        && !ours.iter().any(|server| listed.contains_key(*server))
    {
        let message =
            "the context lists none of the config's vCenters, so nothing is checked against it";
        let help = format!(
            "write the same `server` in both; the config has {}",
            words::quoted_list(ours, "and")
        );
        report.add(Code::UnusedContext, *place, message, help);
    }
}
