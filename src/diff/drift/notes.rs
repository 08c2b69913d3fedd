//! What is no drift, and yet must not be left unsaid beside "No changes".

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use serde_json::Value;

use super::Drift;
use crate::diff::{Verb, redact};
use crate::input::objects::{items_at, name_of, text_at};
use crate::input::{live, machine_spec};
use crate::model::Kind;

impl Drift<'_> {
    pub(super) fn note_trouble(&mut self) {
        let live = self.live;
        let is_going = |it: &&Value| !text_at(it, "/metadata/deletionTimestamp").is_empty();
        let all = live.of(Kind::MachineSet).chain(live.of(Kind::Machine));
        self.note("Being deleted", all.filter(is_going).map(name_of));
        let failed = live.of(Kind::Machine).filter(|it| text_at(it, "/status/phase") == "Failed");
        self.note("These Machines have failed", failed.map(name_of));

        let mut made: HashMap<&str, u64> = HashMap::new();
        live.of(Kind::Machine)
            .filter_map(live::set_of)
            .for_each(|it| *made.entry(it).or_default() += 1);
        let is_short = |set: &&Value| {
            set.pointer("/spec/replicas").and_then(Value::as_u64)
                > Some(made.get(name_of(set)).copied().unwrap_or(0))
        };
        let short = live.of(Kind::MachineSet).filter(is_short).map(name_of);
        self.note("Fewer Machines were saved than these MachineSets ask for", short);
    }

    pub(super) fn note_control_plane_set(&mut self) {
        let name = Kind::ControlPlaneMachineSet.name();
        let note = match self.live.of(Kind::ControlPlaneMachineSet).next() {
            _ if !self.plan.has_control_plane_set() => return,
            None => format!(
                "No {name} was saved, so none was compared. If the cluster has none, list `{name}` as `unmanaged`."
            ),
            Some(set) if text_at(set, "/spec/strategy/type") == "OnDelete" => {
                format!(
                    "The {name} has the strategy OnDelete: it replaces a Machine only once that is deleted."
                )
            }
            Some(_) => return,
        };
        self.notes.push(note);
    }

    /// The control plane follows these, whatever its Machines say.
    pub(super) fn note_failure_domains(&mut self) {
        let domains = self
            .live
            .infrastructure()
            .map(|it| items_at(it, "/spec/platformSpec/vsphere/failureDomains"));
        let differs = |domain: &&Value| {
            self.plan.zones.iter().find(|it| it.name == text_at(domain, "/name")).is_some_and(
                |zone| {
                    let network = zone.networks.first().map_or("", |it| it.bare_name());
                    let parts = [
                        ("datastore", "/topology/datastore", zone.datastore.as_str()),
                        ("resourcePool", "/topology/resourcePool", zone.resource_pool.as_str()),
                        ("folder", "/topology/folder", zone.folder.path.as_str()),
                        ("template", "/topology/template", zone.template.as_str()),
                        ("networkName", "/topology/networks/0", network),
                    ];
                    parts.into_iter().any(|(key, at, ours)| {
                        let theirs = text_at(domain, at);
                        !theirs.is_empty()
                            && !machine_spec::is_same(key, [Some(theirs), Some(ours)])
                    })
                },
            )
        };
        let names = Vec::from_iter(
            domains.into_iter().flatten().filter(differs).map(|it| text_at(it, "/name")),
        );
        self.note("The Infrastructure has another topology than the plan, and gives that to new control-plane machines, in", names);
    }

    /// A machine that is yet to be made may be planned at an address that DHCP has given away.
    pub(super) fn note_taken_addresses(&mut self) {
        let (plan, live) = (self.plan, self.live);
        let added: HashSet<&str> = self
            .changes
            .iter()
            .filter(|it| it.change == Verb::Added)
            .map(|it| it.about.name.as_str())
            .collect();
        let held = live.all("Node").flat_map(|(name, node)| {
            items_at(node, "/status/addresses")
                .iter()
                .filter_map(move |it| Some((text_at(it, "/address").parse().ok()?, name)))
        });
        let held: HashMap<IpAddr, &str> = held.collect();
        let new = plan.machines().map(|it| it.1).filter(|it| added.contains(it.name.as_str()));
        let addresses = new.flat_map(|it| it.addresses()).map(|it| it.host.net.addr());
        let taken = addresses.filter_map(|it| Some((it, *held.get(&it)?))).take(10);
        self.notes.extend(taken.map(|(address, node)| {
            let node = redact::key(node, self.sides.secrets);
            format!("A new machine is planned at {address}, which the node {node} has now.")
        }));
    }
}
