//! The inventory paths of a failure domain.

use std::collections::HashMap;

use super::Subject;
use crate::diagnostic::{Code, Place, Report};
use crate::input::Field;
use crate::input::config::Topology;
use crate::input::value::InventoryPath;

/// A full path that has the right form, and the datacenter that it names.
struct Claim<'a> {
    field: &'a Field<String>,
    path: InventoryPath,
    branch: &'static str,
    datacenter: String,
}

pub fn paths_are_in_their_datacenter(subject: &Subject<'_>, report: &mut Report) {
    let faulted = report.faulted();
    for domain in subject.vsphere.failure_domains.iter() {
        let topology = &domain.topology;
        let declared = topology.datacenter.placed().filter(|(_, place)| !faulted.contains(place));
        let fields = [
            (&topology.compute_cluster, "host", "cluster"),
            (&topology.datastore, "datastore", "datastore"),
            (&topology.folder, "vm", "folder"),
        ];
        let claims: Vec<Claim<'_>> = (fields.into_iter())
            .filter_map(|(field, branch, noun)| well_formed(field, branch, noun, topology, report))
            .collect();
        if let Some((datacenter, place)) = declared {
            claims_agree(&claims, datacenter, place, report);
        }
    }
}

fn well_formed<'a>(
    field: &'a Field<String>,
    branch: &'static str,
    noun: &str,
    topology: &Topology,
    report: &mut Report,
) -> Option<Claim<'a>> {
    let typed = field.text().filter(|typed| typed.starts_with('/'))?;
    let path = InventoryPath::new(typed);
    // `/dc/vm/`, the root, is a folder like any other.
    let spelt =
        if branch == "vm" && typed.ends_with('/') { format!("{path}/") } else { path.to_string() };
    if let Some((datacenter, _)) =
        spelt.split_once(&format!("/{branch}/")).filter(|it| !it.0.is_empty())
    {
        let datacenter = datacenter.to_owned();
        return Some(Claim { field, path, branch, datacenter });
    }
    let root =
        InventoryPath::new(topology.datacenter.text().unwrap_or("<datacenter>")).join(branch);
    let name = if path == root { "" } else { path.name() };
    let message = format!("`{typed}` is not of the form `/<datacenter>/{branch}/<{noun}>`");
    report.add(Code::InvalidPath, field.place, message, format!("did you mean `{root}/{name}`?"));
    None
}

fn claims_agree(claims: &[Claim<'_>], datacenter: &str, place: Place, report: &mut Report) {
    let is_outside = |claim: &&Claim<'_>| {
        let root = InventoryPath::new(datacenter).join(claim.branch);
        !claim.path.is_below(&root) && claim.path != root
    };
    let outside: Vec<&Claim<'_>> = claims.iter().filter(is_outside).collect();
    // When every path names the same other datacenter, the odd one out is the datacenter.
    if let [first, _, ..] = outside[..]
        && claims.iter().all(|claim| claim.datacenter == first.datacenter)
    {
        let theirs = Some(&first.datacenter)
            .and_then(|it| it.strip_prefix('/'))
            .filter(|it| !it.contains('/'));
        let theirs = theirs.unwrap_or(&first.datacenter);
        let message =
            format!("the datacenter is `{datacenter}`, but the paths are all in `{theirs}`");
        let help = format!("write `{theirs}` here, or correct the paths");
        report
            .add(Code::PathMismatch, place, message, help)
            .related(first.field.place, "one of them");
        return;
    }
    for claim in outside {
        let root = InventoryPath::new(datacenter).join(claim.branch);
        let message = format!("`{}` is not in the datacenter `{datacenter}`", claim.path);
        let help = format!("use a path below `{root}`");
        report
            .add(Code::PathMismatch, claim.field.place, message, help)
            .related(place, "the datacenter");
    }
}

pub fn resource_pools_are_in_their_cluster(subject: &Subject<'_>, report: &mut Report) {
    let faulted = report.faulted();
    let resolved: HashMap<Place, &InventoryPath> =
        subject.plan.zones.iter().map(|zone| (zone.place, &zone.cluster)).collect();
    for domain in subject.vsphere.failure_domains.iter() {
        let topology = &domain.topology;
        let Some((pool, place)) = topology.resource_pool.placed() else { continue };
        let premises = [topology.compute_cluster.place, topology.datacenter.place];
        let written = topology.compute_cluster.text().filter(|it| it.starts_with('/'));
        let cluster = (resolved.get(&domain.name.place).map(|it| (*it).clone()))
            .or(written.map(InventoryPath::new))
            .filter(|_| !premises.iter().any(|place| faulted.contains(place)));
        if !pool.starts_with('/') {
            let cluster = cluster.map_or_else(|| "<cluster>".to_owned(), |it| it.to_string());
            let below = pool.strip_prefix("Resources").unwrap_or(pool);
            let full = InventoryPath::clean(&format!("{cluster}/Resources/{below}"));
            let message = format!("`{pool}` is not the full path of a resource pool");
            report.add(Code::InvalidPath, place, message, format!("did you mean `{full}`?"));
        } else if let Some(cluster) = cluster.filter(|it| !InventoryPath::new(pool).is_below(it)) {
            let message = format!("the resource pool `{pool}` is not in the cluster `{cluster}`");
            let help = format!(
                "use `{cluster}/Resources` or a pool below it, or correct the cluster's path"
            );
            (report.add(Code::PathMismatch, place, message, help))
                .related(topology.compute_cluster.place, "the cluster");
        }
    }
}
