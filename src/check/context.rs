//! The vCenter context, and the config against it.

use super::{Subject, require, require_distinct};
use crate::diagnostic::{Code, Report, words};
use crate::input::context::Networks;
use crate::plan::{InventoryPath, Lookup, Miss};

pub fn entries_are_complete(subject: &Subject<'_>, report: &mut Report) {
    let Some(context) = &subject.input.context else {
        return;
    };
    if context.vcenters.is_unset() {
        report.missing(context.vcenters.place, "list a vCenter, or use `capvgen context import`");
    }
    let servers = context.vcenters.iter().filter_map(|it| it.server.placed());
    let servers = servers.map(|(server, place)| (server.0.as_str(), place));
    require_distinct(servers, "vCenter", "merge the two entries", report);
    for vcenter in context.vcenters.iter() {
        require(&vcenter.server, "give the vCenter's `server`, as in the install-config", report);
        let paths = vcenter.clusters.iter().filter_map(|it| it.path.placed());
        let paths = paths.map(|(path, place)| (path.as_str(), place));
        require_distinct(paths, "cluster", "merge the two entries", report);
        for cluster in vcenter.clusters.iter() {
            require(&cluster.path, "give it as `/<datacenter>/host/<cluster>`", report);
            if let Networks::Paths(paths) = &cluster.networks.inner {
                let help = "give the network's inventory path, or make `networks` a list of names";
                paths.values().for_each(|path| require(path, help, report));
            }
        }
    }
}

pub fn names_are_in_the_context(subject: &Subject<'_>, report: &mut Report) {
    let faulted = report.faulted();
    let is_news =
        |miss: &&Miss| !miss.premises.iter().chain([&miss.place]).any(|it| faulted.contains(it));
    for miss in subject.misses.iter().filter(is_news) {
        let Miss { kind, name, .. } = miss;
        let otherwise = "add it to the context";
        let (code, message, help) = match &miss.lookup {
            Lookup::Absent(paths) => (
                Code::NotInContext,
                format!("the {kind} `{name}` is not in the vCenter context"),
                words::choose(name, nearest_first(name, paths), otherwise),
            ),
            Lookup::Unreachable(pool, names) => (
                Code::NotInContext,
                format!("the context has no {kind} `{name}` for the resource pool `{pool}`"),
                words::choose(name, names.iter().map(String::as_str), otherwise),
            ),
            Lookup::Ambiguous(paths) => (
                Code::AmbiguousName,
                format!("more than one {kind} in the context is called `{name}`"),
                format!("write its full path: {}", words::quoted_list(paths.iter().take(5), "or")),
            ),
        };
        report.add(code, miss.place, message, help).related(miss.list, "the context's list");
    }
}

/// A bare name is compared with last segments, lest the shortest path always seem the nearest.
fn nearest_first<'a>(name: &str, paths: &'a [String]) -> Vec<&'a str> {
    let last = |path: &'a String| path.rsplit('/').next().unwrap_or_default();
    let closest = words::closest(InventoryPath::new(name).name(), paths.iter().map(last));
    let alike = paths.iter().filter(|path| closest.is_none_or(|it| last(path) == it));
    match name.starts_with('/') {
        true => paths.iter().map(String::as_str).collect(),
        false => alike.map(String::as_str).collect(),
    }
}

pub fn context_is_used(subject: &Subject<'_>, report: &mut Report) {
    let Some(context) = &subject.input.context else {
        return;
    };
    let ours: Option<Vec<&str>> =
        subject.vsphere.vcenters.iter().map(|it| Some(it.server.get()?.0.as_str())).collect();
    let is_ours =
        |server: &str| ours.as_ref().is_none_or(|it| it.is_empty() || it.contains(&server));
    let mut listed = context.vcenters.iter().map(|it| it.server.get());
    if let Some((server, place)) = context.vcenters.first().and_then(|it| it.server.placed())
        && !listed.any(|server| server.is_none_or(|it| is_ours(&it.0)))
    {
        let message =
            "the context lists none of the config's vCenters, so nothing is checked against it";
        let help = words::choose(&server.0, ours.into_iter().flatten(), "leave the context out");
        report.add(Code::UnusedContext, place, message, help);
    }
}
