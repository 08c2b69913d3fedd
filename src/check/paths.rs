//! The inventory paths of a failure domain.

use std::collections::HashMap;

use super::Subject;
use crate::diagnostic::{Code, Place, Problem, Report};
use crate::input::config::Topology;
use crate::input::{Field, pool};
use crate::model::{InventoryPath, ROOT_POOL, split_at_root_pool};
use crate::plan::{Pool, PoolSource, Zone};

/// A full path that has the right form, and the datacenter that it names.
struct FullPath<'a> {
    field: &'a Field<String>,
    path: InventoryPath,
    branch: &'static str,
    datacenter: String,
}

impl Subject<'_> {
    /// Checks each failure domain's topology with a rule, and again as each pool changes it. The
    /// rule also gets the cluster, if that was resolved.
    pub(super) fn each_topology(
        &self,
        report: &mut Report,
        rule: impl Fn(&Topology, Option<&InventoryPath>, &mut Report),
    ) {
        let clusters: HashMap<Place, &InventoryPath> =
            self.plan.zones.iter().map(|zone| (zone.place, &zone.cluster)).collect();
        let mut domains = HashMap::new();
        for domain in self.vsphere.failure_domains.iter() {
            rule(&domain.topology, clusters.get(&domain.name.place).copied(), report);
            domains.insert(domain.name.place, &domain.topology);
        }
        for (source, pool) in self.pools() {
            for (own, zone) in own_topologies(source, pool) {
                let Some(base) = domains.get(&zone.place) else { continue };
                let mut merged = own.over(base);
                // vCenter itself looks for a verbatim name, so it need not have the form of a path.
                let is_name = |field: &Field<String>| {
                    own.is_verbatim() && field.text().is_some_and(|text| !text.starts_with('/'))
                };
                if is_name(&own.datastore) {
                    merged.datastore = base.datastore.clone();
                }
                if is_name(&own.resource_pool) {
                    merged.resource_pool = base.resource_pool.clone();
                }
                rule(&merged, Some(&zone.cluster), report);
            }
        }
    }
}

/// The topology of a pool and those of its hosts, each with every zone that it is laid over.
pub(super) fn own_topologies<'a>(
    source: &PoolSource<'a>,
    pool: &'a Pool,
) -> Vec<(&'a pool::Topology, &'a Zone)> {
    let mut found = Vec::new();
    if let Some(own) = source.topology() {
        found.extend(pool.used_zones().map(|zone| (own, &**zone)));
    }
    let hosts = source.hosts().into_iter().zip(&pool.machines);
    found.extend(hosts.filter_map(|(host, machine)| Some((host.topology?, &*machine.zone))));
    if let Some(own) = source.bootstrap_host().and_then(|host| host.topology) {
        found.extend(pool.machines.first().map(|machine| (own, &*machine.zone)));
    }
    found
}

pub fn paths_are_in_their_datacenter(subject: &Subject<'_>, report: &mut Report) {
    subject.each_topology(report, |topology, _, report| {
        let paths = [
            well_formed(&topology.compute_cluster, "host", "cluster", topology, report),
            well_formed(&topology.datastore, "datastore", "datastore", topology, report),
            well_formed(&topology.folder, "vm", "folder", topology, report),
        ];
        let paths: Vec<FullPath<'_>> = paths.into_iter().flatten().collect();
        if let Some((datacenter, place)) = topology.datacenter.placed() {
            require_in_datacenter(&paths, datacenter, place, report);
        }
    });
}

/// The installer matches a failure domain's paths against patterns before it cleans them.
pub fn paths_are_spelt_for_the_installer(subject: &Subject<'_>, report: &mut Report) {
    for domain in subject.vsphere.failure_domains.iter() {
        let topology = &domain.topology;
        let Some(datacenter) = topology.datacenter.text() else { continue };
        let fields = [
            (&topology.compute_cluster, "host"),
            (&topology.resource_pool, "host"),
            (&topology.datastore, "datastore"),
            (&topology.folder, "vm"),
        ];
        for (field, branch) in fields {
            let Some((typed, place)) = field.placed() else { continue };
            let cleaned = InventoryPath::new(typed);
            let is_in_datacenter = cleaned.is_below(&InventoryPath::new(datacenter).join(branch));
            let problem = if typed.contains('\n') {
                Problem::new(
                    Code::InvalidPath,
                    "this path has a line break in it",
                    "write it on one line",
                )
            } else if !typed.starts_with('/')
                || !is_in_datacenter
                || names_datacenter(typed, branch, datacenter)
            {
                continue;
            } else {
                let message = format!("the installer does not find `{datacenter}` in `{typed}`");
                let help = if names_datacenter(cleaned.as_str(), branch, datacenter) {
                    format!("write `{cleaned}`")
                } else {
                    "spell the datacenter as this path does".to_owned()
                };
                Problem::new(Code::InvalidPath, message, help)
            };
            report
                .push(place, problem)
                .unless_faulted([place, topology.datacenter.place])
                .decides_output(false);
        }
    }
}

/// The installer looks for a cluster's first segments in the datacenter, and for the datacenter in
/// any other path.
fn names_datacenter(typed: &str, branch: &str, datacenter: &str) -> bool {
    match typed.strip_prefix('/').and_then(|rest| rest.split_once(&format!("/{branch}/"))) {
        Some((first_segments, _)) if branch == "host" => datacenter.contains(first_segments),
        Some(_) => typed.contains(datacenter),
        None => false,
    }
}

/// Reports a path of the wrong form. Returns it if it is a full path of the right one.
fn well_formed<'a>(
    field: &'a Field<String>,
    branch: &'static str,
    noun: &str,
    topology: &Topology,
    report: &mut Report,
) -> Option<FullPath<'a>> {
    let typed = field.text()?;
    let root =
        InventoryPath::new(topology.datacenter.text().unwrap_or("<datacenter>")).join(branch);
    if !typed.starts_with('/') {
        if InventoryPath::new(typed).is_below(&root) {
            let message =
                format!("`{typed}` lacks its first slash, and so would be sought below `{root}`");
            let problem = Problem::new(Code::InvalidPath, message, format!("write `/{typed}`"));
            report.push(field.place, problem.fixed_by(Some(format!("/{typed}"))));
        } else if !root.join(typed).is_below(&root) {
            let message =
                format!("`{typed}` leads to `{}`, which is not below `{root}`", root.join(typed));
            report.add(
                Code::InvalidPath,
                field.place,
                message,
                format!("name a {noun} below that"),
            );
        }
        return None;
    }
    let path = InventoryPath::new(typed);
    // `/dc/vm/`, the root, is a folder like any other.
    let spelt =
        if branch == "vm" && typed.ends_with('/') { format!("{path}/") } else { path.to_string() };
    if let Some((datacenter, _)) =
        spelt.split_once(&format!("/{branch}/")).filter(|(datacenter, _)| !datacenter.is_empty())
    {
        let datacenter = datacenter.to_owned();
        return Some(FullPath { field, path, branch, datacenter });
    }
    let name = if path == root { "" } else { path.name() };
    let message = format!("`{typed}` is not of the form `/<datacenter>/{branch}/<{noun}>`");
    report.add(Code::InvalidPath, field.place, message, format!("did you mean `{root}/{name}`?"));
    None
}

fn require_in_datacenter(
    paths: &[FullPath<'_>],
    datacenter: &str,
    place: Place,
    report: &mut Report,
) {
    let is_outside = |full: &&FullPath<'_>| {
        let root = InventoryPath::new(datacenter).join(full.branch);
        !full.path.is_below(&root) && full.path != root
    };
    let outside: Vec<&FullPath<'_>> = paths.iter().filter(is_outside).collect();
    // When every path names the same other datacenter, the odd one out is the datacenter.
    if let [first, _, ..] = outside[..]
        && paths.iter().all(|full| full.datacenter == first.datacenter)
    {
        let theirs = match first.datacenter.strip_prefix('/') {
            Some(name) if !name.contains('/') => name,
            _ => &first.datacenter,
        };
        let message =
            format!("the datacenter is `{datacenter}`, but the paths are all in `{theirs}`");
        let help = format!("write `{theirs}` here, or correct the paths");
        report
            .add(Code::PathMismatch, place, message, help)
            .related(first.field.place, "one of them")
            .unless_faulted([place]);
        return;
    }
    for full in outside {
        let root = InventoryPath::new(datacenter).join(full.branch);
        let message = format!("`{}` is not in the datacenter `{datacenter}`", full.path);
        let help = format!("use a path below `{root}`");
        report
            .add(Code::PathMismatch, full.field.place, message, help)
            .related(place, "the datacenter")
            .unless_faulted([place]);
    }
}

pub fn resource_pools_are_in_their_cluster(subject: &Subject<'_>, report: &mut Report) {
    subject.each_topology(report, |topology, resolved, report| {
        let Some((pool, place)) = topology.resource_pool.placed() else { return };
        let premises = [topology.compute_cluster.place, topology.datacenter.place];
        let written = topology.compute_cluster.text().filter(|cluster| cluster.starts_with('/'));
        let cluster = resolved.cloned().or(written.map(InventoryPath::new));
        let path = InventoryPath::new(pool);
        let is_full = pool.starts_with('/');
        let inner = match &cluster {
            Some(cluster) if is_full => path.below(cluster),
            _ => None,
        };
        if !is_full || inner.is_some_and(|below| below.split('/').next() != Some(ROOT_POOL)) {
            let name = inner.unwrap_or(pool);
            let name = split_at_root_pool(name).map_or(name, |(_, below)| below);
            let cluster = cluster.as_ref().map_or("<cluster>", InventoryPath::as_str);
            let full = InventoryPath::clean(&format!("{cluster}/Resources/{name}"));
            let message = format!("`{pool}` is not of the form `<cluster>/Resources/<pool>`");
            let finding =
                report.add(Code::InvalidPath, place, message, format!("did you mean `{full}`?"));
            if is_full {
                finding.unless_faulted(premises);
            }
        } else if let Some(cluster) = &cluster
            && inner.is_none()
        {
            let message = format!("the resource pool `{pool}` is not in the cluster `{cluster}`");
            let help = format!(
                "use `{cluster}/Resources` or a pool below it, or correct the cluster's path"
            );
            report
                .add(Code::PathMismatch, place, message, help)
                .related(topology.compute_cluster.place, "the cluster")
                .unless_faulted(premises);
        }
    });
}

pub fn networks_are_names_or_full_paths(subject: &Subject<'_>, report: &mut Report) {
    let domains = subject.vsphere.failure_domains.iter();
    let of_pools = subject.topologies_in_files().map(|topology| &topology.networks);
    for (name, place) in domains
        .map(|domain| &domain.topology.networks)
        .chain(of_pools)
        .flat_map(|list| list.placed())
    {
        if name.contains('/') && !name.starts_with('/') {
            let message = format!("`{name}` has a slash, and so is taken for a path");
            let help =
                format!("if it is one name, write `{}`, as vCenter does", name.replace('/', "%2f"));
            report.add(Code::SlashInName, place, message, help);
        }
    }
}
