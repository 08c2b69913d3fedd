//! The steps for the vCenters and failure domains that the Infrastructure lists.

use serde_json::Value;

use super::builder::Builder;
use super::step::{
    Action, Aspect, Expected, Goal, GovcUrl, ListEdit, NewDomain, Remark, TagHolder, Target, Task,
};
use crate::cluster::listed::{Domain, Listed, VCenter};
use crate::cluster::{Field, spelling};
use crate::diff::work::Work;
use crate::model::InventoryPath;
use crate::plan::{Plan, Zone};

/// The two lists on both sides. The old side's are empty where it does not tell them.
pub struct Edits {
    old: Listed,
    new: Listed,
}

pub fn edits(work: &Work<'_>) -> Edits {
    let (old, mut new) = (work.sides.old_lists(), Listed::of_plan(work.plan));
    new.vcenters
        .retain(|vcenter| work.plan.manages_name(&vcenter.server) && !old.vcenters.is_empty());
    new.domains.retain(|domain| work.plan.manages_name(&domain.name) && !old.domains.is_empty());
    Edits { old, new }
}

fn to_json(value: impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn edit(target: Target, index: usize, edit: ListEdit) -> Action {
    Action::EditInfrastructure { target, index, edit }
}

impl Edits {
    fn old_vcenter(&self, server: &str) -> Option<(usize, &VCenter)> {
        self.old.vcenters.iter().enumerate().find(|(_, old)| old.server == server)
    }

    fn old_domain(&self, name: &str) -> Option<(usize, &Domain)> {
        self.old.domains.iter().enumerate().find(|(_, old)| old.name == name)
    }

    /// New entries change no machine, so they come before any machine needs them.
    pub fn add_new_entries(&self, builder: &mut Builder<'_>) {
        let plan = builder.work.plan;
        let (new_zones, old_zones) = builder.work.added_and_kept_zones();
        // The cloud provider reads the zone tags only in a cluster of several failure domains.
        let needs_labels = self.old.domains.len() == 1 && self.new.domains.len() > 1;
        let (mut tagged, untagged) =
            if needs_labels { (Vec::new(), &old_zones[..]) } else { (old_zones.clone(), &[][..]) };
        for zone in untagged.iter().chain(&new_zones) {
            let has_folder = old_zones
                .iter()
                .any(|old| old.server == zone.server && old.folder.path == zone.folder.path);
            let domain = new_domain(plan, zone, &tagged, has_folder);
            builder.manual(Task::PrepareDomain(Box::new(domain)));
            tagged.push(zone);
        }

        let mut datacenters = Vec::new();
        for new in &self.new.vcenters {
            let target = Target::VCenter(new.server.clone());
            let Some((index, old)) = self.old_vcenter(&new.server) else {
                builder.manual(Task::AddLogin(new.server.clone()));
                datacenters
                    .extend(new.datacenters.iter().map(|name| (new.server.clone(), name.clone())));
                let action = edit(target, 0, ListEdit::Add(to_json(new)));
                builder.run(Goal::AddToInfrastructure, &new.server, vec![action]);
                continue;
            };
            let missing = Vec::from_iter(new.datacenters_beyond(old));
            datacenters.extend(missing.iter().map(|name| (new.server.clone(), (*name).clone())));
            let mut fields = Vec::new();
            if !missing.is_empty() {
                fields.push((
                    "/datacenters",
                    to_json(Vec::from_iter(old.datacenters.iter().chain(missing))),
                ));
            }
            if old.port() != new.port() {
                fields.push(("/port", new.port().into()));
            }
            if !fields.is_empty() {
                let action = edit(target, index, ListEdit::Set(fields));
                builder.run(Goal::ChangeInInfrastructure, &new.server, vec![action]);
            }
        }
        for new in new_zones.into_iter().map(Domain::of_zone) {
            let action =
                edit(Target::FailureDomain(new.name.clone()), 0, ListEdit::Add(to_json(&new)));
            builder.run(Goal::AddToInfrastructure, &new.name, vec![action]);
        }
        if needs_labels || !datacenters.is_empty() {
            builder.manual(Task::EditCloudConfig { datacenters, needs_labels });
        }
    }

    /// A ControlPlaneMachineSet rolls the machines of a failure domain that changes.
    pub fn changes(&self, builder: &mut Builder<'_>) -> Vec<Action> {
        let mut actions = Vec::new();
        for new in &self.new.domains {
            let Some((index, old)) = self.old_domain(&new.name) else { continue };
            let fields = changed_fields(old, new, builder.work.plan.infra_id.as_str());
            if !fields.is_empty() {
                let target = Target::FailureDomain(new.name.clone());
                builder.expect(Expected {
                    old: aspects(old),
                    new: aspects(new),
                    ..Expected::of(target.clone())
                });
                actions.push(edit(target, index, ListEdit::Set(fields)));
            }
        }
        actions
    }

    pub fn change_entries(&self, builder: &mut Builder<'_>) {
        for action in self.changes(builder) {
            if let Action::EditInfrastructure { target, .. } = &action {
                let name = target.name().to_owned();
                builder.run(Goal::ChangeInInfrastructure, &name, vec![action]);
            }
        }
    }

    /// Entries go last, and from the end of their list, so that each is still at its old index.
    pub fn remove_old_entries(&self, builder: &mut Builder<'_>) {
        let (plan, is_drift) = (builder.work.plan, builder.work.sides.is_drift());
        let domains = self.old.domains.iter().enumerate().rev();
        let domains =
            domains.filter(|(_, old)| plan.zones.iter().all(|zone| zone.name != old.name));
        let vcenters = self.old.vcenters.iter().enumerate().rev();
        let kept = |server: &str| self.new.vcenters.iter().find(|new| new.server == server);
        let gone =
            domains.map(|(index, old)| (index, Target::FailureDomain(old.name.clone()))).chain(
                vcenters
                    .filter(|(_, old)| kept(&old.server).is_none())
                    .map(|(index, old)| (index, Target::VCenter(old.server.clone()))),
            );
        for (index, target) in gone.filter(|(_, target)| plan.manages_name(target.name())) {
            let name =
                builder.work.sides.secrets().mask_text(&spelling::without_login(target.name()));
            if is_drift {
                builder.remark(Remark::Unplanned(name));
                continue;
            }
            if builder.leaves_machines_behind() {
                builder.manual(Task::Vacate(name.clone()));
            }
            let action = edit(target, index, ListEdit::Remove);
            builder.run(Goal::RemoveFromInfrastructure, &name, vec![action]);
        }

        for (index, new) in self.new.vcenters.iter().enumerate() {
            let old = self.old_vcenter(&new.server);
            if !is_drift && old.is_some_and(|(_, old)| old.datacenters_beyond(new).next().is_some())
            {
                let fields = ListEdit::Set(vec![("/datacenters", to_json(&new.datacenters))]);
                let action = edit(Target::VCenter(new.server.clone()), index, fields);
                builder.run(Goal::ChangeInInfrastructure, &new.server, vec![action]);
            }
        }
    }
}

/// Only what differs is set, since any other spelling of a value might start a roll.
fn changed_fields(old: &Domain, new: &Domain, infra_id: &str) -> Vec<(&'static str, Value)> {
    if (&old.region_affinity, &old.zone_affinity) != (&new.region_affinity, &new.zone_affinity) {
        return vec![("", to_json(new))];
    }
    let [old_folder, new_folder] = [old, new].map(|domain| {
        let default = || {
            InventoryPath::new(&domain.topology.datacenter).join("vm").join(infra_id).to_string()
        };
        domain.topology.folder.clone().unwrap_or_else(default)
    });
    let (was, is) = (&old.topology, &new.topology);
    let texts = [
        ("/region", Field::Zone, &old.region, &new.region),
        ("/zone", Field::Zone, &old.zone, &new.zone),
        ("/server", Field::Server, &old.server, &new.server),
        ("/topology/datacenter", Field::Datacenter, &was.datacenter, &is.datacenter),
        (
            "/topology/computeCluster",
            Field::ResourcePool,
            &was.compute_cluster,
            &is.compute_cluster,
        ),
        ("/topology/datastore", Field::Datastore, &was.datastore, &is.datastore),
        ("/topology/folder", Field::Folder, &old_folder, &new_folder),
        ("/topology/resourcePool", Field::ResourcePool, &was.resource_pool, &is.resource_pool),
        ("/topology/template", Field::Template, &was.template, &is.template),
    ];
    // Before 4.15 a failure domain had no template.
    let differing = texts.into_iter().filter(|(_, field, old, new)| {
        !old.is_empty() && !spelling::is_same(field, Some(old), Some(new))
    });
    let mut fields =
        Vec::from_iter(differing.map(|(pointer, _, _, new)| (pointer, new.as_str().into())));
    let [old_networks, new_networks] =
        [was, is].map(|topology| topology.networks.iter().map(|name| spelling::bare_name(name)));
    if !old_networks.eq(new_networks) {
        fields.push(("/topology/networks", to_json(&is.networks)));
    }
    fields
}

fn aspects(Domain { server, topology, .. }: &Domain) -> Vec<(Aspect, String)> {
    vec![
        (Aspect::Server, server.clone()),
        (Aspect::Datacenter, topology.datacenter.clone()),
        (Aspect::Datastore, InventoryPath::clean(&topology.datastore)),
        (Aspect::Pool, InventoryPath::clean(&topology.resource_pool)),
        (Aspect::Networks, topology.networks.join(" ")),
    ]
}

/// The tags of the `tagged` failure domains stay, since running nodes have them as labels.
fn new_domain(plan: &Plan, zone: &Zone, tagged: &[&Zone], has_folder: bool) -> NewDomain {
    let holder = |path: &InventoryPath, contests: fn(&Zone, &Zone) -> bool| {
        let path = path.to_string();
        match tagged.iter().find(|other| contests(zone, other)) {
            Some(other) => TagHolder::Taken { path, domain: other.name.clone() },
            None => TagHolder::Object(path),
        }
    };
    let zone_holder = match &zone.host_group {
        Some(group) => TagHolder::HostsOf(group.name.clone()),
        None => holder(&zone.cluster, Zone::contests_zone),
    };
    NewDomain {
        name: zone.name.clone(),
        server: GovcUrl::new(plan, &zone.server),
        region: zone.region.clone(),
        region_holder: holder(zone.region_holder(), Zone::contests_region),
        zone: zone.zone.clone(),
        zone_holder,
        folder: (!has_folder).then(|| zone.folder.path.to_string()),
    }
}
