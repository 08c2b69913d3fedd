//! The words for each hazard: what would go wrong, and what to do instead.

use std::collections::HashMap;
use std::mem::discriminant;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::alike::{self, Alike};
use crate::diagnostic::words;
use crate::diff::cause::{Cause, Need, PinnedHost};
use crate::diff::comparison::Comparison;
use crate::diff::hazards::Finding;
use crate::model::Hazard;
use crate::yaml;

/// More names in a message are counted rather than listed.
const MOST_NAMED: usize = 5;

pub struct Worded {
    pub code: Hazard,
    pub message: String,
    /// The message as it holds for any cluster: with pools in the place of machines' and sets' names.
    nameless_message: String,
    /// YAML to paste, or nothing.
    pub snippet: String,
}

#[derive(Serialize)]
struct Hosts<'a> {
    hosts: &'a [PinnedHost],
}

impl Worded {
    pub fn whole(&self) -> String {
        format!("{}\n{}", self.message, self.snippet).trim_end().to_owned()
    }
}

/// The hazards of several clusters, each once, with the inputs that have it.
pub fn worst_first<'a>(clusters: &[&'a Comparison]) -> Vec<(Vec<&'a str>, Worded)> {
    let key = |hazard: &Worded| (hazard.nameless_message.clone(), hazard.snippet.clone());
    let once = |mut group: Alike<Worded>| {
        let (mut inputs, mut hazard) = (group.names(clusters), group.items.pop()?);
        if inputs.len() > 1 {
            inputs.sort_unstable();
            hazard.message.clone_from(&hazard.nameless_message);
        }
        Some((inputs, hazard))
    };
    let mut all = Vec::from_iter(alike::groups(clusters, worded, key).into_iter().filter_map(once));
    all.sort_by_key(|(_, hazard)| hazard.code);
    all
}

/// Causes that differ only in an address or a setting share a message.
pub fn worded(comparison: &Comparison) -> Vec<Worded> {
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (index, finding @ Finding { cause, .. }) in comparison.hazards.iter().enumerate() {
        let is_shared = matches!(cause, Cause::AddressHeld { .. } | Cause::FixedAtInstall(_));
        let key = (discriminant(cause), cause.forbids_steps(), if is_shared { 0 } else { index });
        groups.entry(key).or_default().push(finding);
    }
    let in_pools = comparison.subjects().filter(|subject| !subject.pool.is_empty());
    let pools: HashMap<&str, &str> =
        in_pools.map(|subject| (subject.name.as_str(), subject.pool.as_str())).collect();
    let word = |group: &Vec<&Finding>| {
        let first = group.first()?;
        let snippet = match &first.cause {
            Cause::Reshuffled { hosts, .. } => {
                yaml::to_string(&serde_json::to_value(Hosts { hosts }).ok()?)
            }
            _ => String::new(),
        };
        let names = IndexSet::<_>::from_iter(first.concerns.iter().map(|concern| &concern.name));
        let pools =
            IndexSet::<_>::from_iter(names.iter().filter_map(|name| pools.get(name.as_str())));
        let names = words::some_of(names, MOST_NAMED);
        let nameless = if pools.is_empty() {
            names.clone()
        } else {
            format!("the affected machines or sets of {}", words::quoted_list(pools, "and"))
        };
        Some(Worded {
            code: first.hazard(),
            message: message(first, group, &names),
            nameless_message: message(first, group, &nameless),
            snippet,
        })
    };
    groups.values().filter_map(word).collect()
}

fn message(first: &Finding, group: &[&Finding], names: &str) -> String {
    match &first.cause {
        Cause::NoExecuteTaint => format!("The NoExecute taint reaches {names} at once, and evicts every pod there that does not tolerate it. Give those pods a toleration or another node first."),
        Cause::UnboundClaim => format!("Replace {names} by the steps, and not by a merge alone. A new master waits for ever for its static address, unless a step binds its claim."),
        Cause::OtherDatacenter => format!("Delete {names} before this is applied. The Machine API seeks a VM in the datacenter that its Machine names, so the old VM would keep running, with its address. Pause Argo CD before merging."),
        Cause::FewerDisks => format!("Delete {names} before this is applied. The Machine API never destroys a VM that has more disks than its Machine names. Pause Argo CD before merging."),
        Cause::SeveralMasters => format!("Done at once, this takes {names} together, and etcd may lose its quorum. Back up etcd, and go one machine at a time, as the steps do."),
        Cause::NoRouterNode => format!("After this change to {names}, no node is left that can run the routers or hold the ingress VIP: the console and every route go down. Keep an untainted worker on the VIP's subnet."),
        Cause::ReplicasDropped => format!("A set that was ever applied with `replicas` is reset to 1 machine when it is applied without. For {names}, first take them out of the last applied configuration, as the steps do. Pause Argo CD before merging."),
        Cause::StartsWithOne => format!("An autoscaled set that is merely applied starts with 1 machine, and no autoscaler brings it to its minimum. Create {names} with `replicas`, as the steps do, or use `oc scale`."),
        Cause::AddressHeld { is_freed, .. } => {
            let takings = group.iter().filter_map(|finding| match (&finding.cause, finding.concerns.first()) {
                (Cause::AddressHeld { address, holder, .. }, Some(taker)) => Some(format!("{} takes {address} from {holder}", taker.name)),
                _ => None,
            });
            let remedy = if *is_freed {
                "Keep to the order of the steps, which free each address first, or two running VMs have one address. Pause Argo CD before merging."
            } else {
                "No step can free it in time, and two running VMs would have one address. Choose a free one."
            };
            format!("{}. {remedy}", words::some_of(takings, MOST_NAMED))
        }
        Cause::MasterKeepsAddress => format!("A master's replacement starts while the old one still runs, so it needs another address. In this same change, give a new one to {names}: edit `hosts`, or move the pool's `ranges` to free addresses."),
        Cause::Lacks(Need::VCenter(server)) => format!("The cluster is not known to have the vCenter {server}, for {names}. Without its credentials, the Infrastructure and the cloud provider's config, no VM is made there."),
        Cause::Lacks(Need::FailureDomain(zone)) => format!("The cluster is not known to have the failure domain {zone}, for {names}. Tag it in vCenter and add it to the Infrastructure first."),
        Cause::Lacks(Need::Template { name, server }) => format!("{server} is not known to have the template {name}, for {names}. Make it first: a Machine without its template fails for good."),
        Cause::Lacks(Need::Secret(name)) => format!("The cluster is not known to have the Secret {name}, for {names}. Until it exists, a new Machine waits in Provisioning."),
        Cause::Reshuffled { pool, .. } => format!("The zones of `{pool}` change, which also moves {names} between zones that stay. To keep each machine where it is, give the pool these `hosts`:"),
        Cause::OtherDomain => "No running cluster can change its name or its base domain. Take that back, or install a new cluster.".to_owned(),
        Cause::FixedAtInstall(_) => {
            let paths = group.iter().filter_map(|finding| match &finding.cause {
                Cause::FixedAtInstall(path) => Some(path),
                _ => None,
            });
            format!("No object changes {} after the install. Take that back, or install a new cluster.", words::quoted_list(paths, "or"))
        }
        Cause::FixedVCenters(server) => format!("This release does not let a running cluster gain or lose a vCenter, such as {server}. That needs the feature gate VSphereMultiVCenterDay2, and `upgradedTo` a release that has it."),
    }
}
