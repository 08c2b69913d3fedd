//! The failure domains of a running cluster, and which of them each machine is in.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::secrets;
use super::topology::Topology;
use crate::cluster::infrastructure::FailureDomain;
use crate::cluster::{Field, spelling};
use crate::input::{self, config};
use crate::model::{DomainType, InfraId, InventoryPath, Release, TemplateName, dns};
use crate::plan::{self, Plan};

/// A failure domain, as an install-config has it.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Zone {
    pub name: String,
    pub region: String,
    pub zone: String,
    pub server: String,
    region_type: Option<DomainType>,
    zone_type: Option<DomainType>,
    pub topology: Topology,
    #[serde(skip)]
    pub origin: Origin,
    /// A machine has been seen in it.
    #[serde(skip)]
    is_occupied: bool,
}

/// What tells of a zone, and so how far its machines may correct it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    /// The user's config has it, and nothing here may change it.
    Config,
    /// The Infrastructure is kept up to date, but has no tags, and in an old release no template.
    Infrastructure,
    /// The config of the install is never updated, so the zone's first machine knows better.
    Install,
    /// Only machines are there.
    #[default]
    Machines,
}

pub struct Zones {
    all: IndexMap<String, Zone>,
    /// The indexes of the zones in each datacenter, and in each of its compute clusters.
    by_location: HashMap<Location, Vec<usize>>,
    infra_id: InfraId,
    template_name: TemplateName,
}

#[derive(PartialEq, Eq, Hash)]
struct Location {
    server: String,
    datacenter: String,
    /// `None` stands for any cluster, and an empty path for one that is not known.
    cluster: Option<String>,
}

impl Location {
    fn of(topology: &Topology, cluster: Option<&str>) -> Self {
        Self {
            server: topology.server.clone(),
            datacenter: topology.datacenter.trim_start_matches('/').to_owned(),
            cluster: cluster.map(|name| topology.full_path("host", name)),
        }
    }
}

impl Zone {
    pub fn of_infrastructure(domain: &FailureDomain) -> Self {
        let declared = &domain.topology;
        let topology = Topology {
            server: secrets::server_alone(&domain.server).to_owned(),
            datacenter: declared.datacenter.clone(),
            compute_cluster: declared.compute_cluster.clone(),
            datastore: declared.datastore.clone(),
            networks: declared.networks.clone(),
            resource_pool: declared.resource_pool.clone(),
            folder: declared.folder.clone(),
            template: declared.template.clone(),
            host_group: domain.zone_affinity.host_group.host_group.clone(),
            ..Topology::default()
        };
        Self::new(&domain.name, [&domain.region, &domain.zone], topology, Origin::Infrastructure)
            .with_region_type(domain.region_affinity.r#type)
    }

    pub fn of_install(domain: &config::FailureDomain) -> Self {
        let text = |field: &input::Field<String>| field.text().unwrap_or_default().to_owned();
        let declared = &domain.topology;
        let is_host_group = domain.zone_type.get() == Some(&DomainType::HostGroup);
        let topology = Topology {
            server: domain.server.text().unwrap_or_default().to_owned(),
            datacenter: text(&declared.datacenter),
            compute_cluster: text(&declared.compute_cluster),
            datastore: text(&declared.datastore),
            networks: declared.networks.values().cloned().collect(),
            resource_pool: text(&declared.resource_pool),
            folder: text(&declared.folder),
            template: text(&declared.template),
            tag_ids: declared.tag_ids.values().map(|tag| tag.0.clone()).collect(),
            host_group: is_host_group.then(|| text(&declared.host_group)),
            ..Topology::default()
        };
        let tags = [&*text(&domain.region), &*text(&domain.zone)];
        Self::new(&text(&domain.name), tags, topology, Origin::Install)
            .with_region_type(domain.region_type.get().copied())
    }

    fn of_plan(planned: &plan::Zone) -> Self {
        let topology = Topology {
            server: planned.server.clone(),
            datacenter: planned.datacenter.typed.clone(),
            compute_cluster: planned.cluster.to_string(),
            datastore: planned.datastore.to_string(),
            networks: planned.networks.iter().map(|network| network.name.clone()).collect(),
            resource_pool: planned.resource_pool.to_string(),
            folder: planned.folder.typed.clone(),
            template: planned.template.clone(),
            tag_ids: planned.tag_ids.clone(),
            host_group: planned.host_group.as_ref().map(|group| group.name.clone()),
            ..Topology::default()
        };
        Self::new(&planned.name, [&planned.region, &planned.zone], topology, Origin::Config)
    }

    fn new(name: &str, tags: [&str; 2], topology: Topology, origin: Origin) -> Self {
        let [region, zone] = tags.map(str::to_owned);
        let server = topology.server.clone();
        Self { name: name.to_owned(), region, zone, server, topology, origin, ..Self::default() }
    }

    /// Only a zone that is a host group says its types.
    fn with_region_type(self, region_type: Option<DomainType>) -> Self {
        match self.topology.host_group {
            Some(_) => Self { region_type, zone_type: Some(DomainType::HostGroup), ..self },
            None => self,
        }
    }

    pub fn has_unknown_parts(&self) -> bool {
        let Topology { compute_cluster, datastore, networks, .. } = &self.topology;
        compute_cluster.is_empty() || datastore.is_empty() || networks.iter().all(String::is_empty)
    }

    /// Puts a placeholder for each part that nothing told, as a UPI install need not.
    pub fn mark_unknown_parts(&mut self) {
        let topology = &mut self.topology;
        topology.networks.retain(|name| !name.is_empty());
        if topology.networks.is_empty() {
            topology.networks.push("<port-group>".to_owned());
        }
        for (part, placeholder) in
            [(&mut topology.compute_cluster, "<cluster>"), (&mut topology.datastore, "<datastore>")]
        {
            if part.is_empty() {
                placeholder.clone_into(part);
            }
        }
    }

    /// Takes from its first machine what its origin does not know for sure.
    fn learn_from(&mut self, machine: &Topology) {
        let topology = &mut self.topology;
        let learn = |ours: &mut String, theirs: &str| {
            if !theirs.is_empty() {
                theirs.clone_into(ours);
            }
        };
        match self.origin {
            Origin::Config => return,
            Origin::Infrastructure if !topology.template.is_empty() => {}
            Origin::Infrastructure => learn(&mut topology.template, &machine.template),
            Origin::Install | Origin::Machines => {
                learn(&mut topology.compute_cluster, &machine.compute_cluster);
                learn(&mut topology.datastore, &machine.datastore);
                learn(&mut topology.template, &machine.template);
                topology.networks.clone_from(&machine.networks);
                topology.folder = match machine.folder.as_str() {
                    "" => machine.root_folder(),
                    folder => folder.to_owned(),
                };
                // A failure domain takes a resource pool only by its full path.
                topology.resource_pool = match machine.compute_cluster.as_str() {
                    "" => String::new(),
                    _ => machine.full_path("host", &machine.resource_pool),
                };
            }
        }
        topology.tag_ids.clone_from(&machine.tag_ids);
    }
}

impl Zones {
    pub fn new(
        zones: impl IntoIterator<Item = Zone>,
        infra_id: &InfraId,
        release: Release,
    ) -> Self {
        let mut all = Self {
            all: IndexMap::new(),
            by_location: HashMap::new(),
            infra_id: infra_id.clone(),
            template_name: release.traits().template_name,
        };
        zones.into_iter().for_each(|zone| _ = all.add(zone));
        all
    }

    pub fn of_plan(plan: &Plan) -> Self {
        Self::new(plan.zones.iter().map(|zone| Zone::of_plan(zone)), &plan.infra_id, plan.release)
    }

    fn add(&mut self, mut zone: Zone) -> usize {
        // The Infrastructure has the full path of the template that a Machine has by its name.
        let default_template = self.default_template(&zone);
        if zone.origin == Origin::Infrastructure
            && zone.topology.template == zone.topology.full_path("vm", &default_template)
        {
            zone.topology.template = default_template;
        }
        let locations = [None, Some(zone.topology.compute_cluster.as_str())]
            .map(|cluster| Location::of(&zone.topology, cluster));
        let (index, _) = self.all.insert_full(zone.name.clone(), zone);
        for location in locations {
            self.by_location.entry(location).or_default().push(index);
        }
        index
    }

    pub fn iter(&self) -> impl Iterator<Item = &Zone> {
        self.all.values()
    }

    pub fn get(&self, name: &str) -> Option<&Zone> {
        self.all.get(name)
    }

    fn default_template(&self, zone: &Zone) -> String {
        self.template_name.of(&self.infra_id, &zone.name, [&zone.region, &zone.zone])
    }

    /// What a zone gives to a machine whose pool has no topology of its own.
    pub fn given_by(&self, zone: &Zone) -> Topology {
        let declared = &zone.topology;
        let or = |typed: String, default: String| if typed.is_empty() { default } else { typed };
        let template = or(declared.template.clone(), self.default_template(zone));
        let vm_group =
            declared.host_group.as_ref().map(|_| format!("{}-{}", self.infra_id, zone.name));
        Topology {
            datastore: declared.full_path("datastore", &declared.datastore),
            resource_pool: or(
                declared.full_path("host", &declared.resource_pool),
                declared.root_pool(),
            ),
            folder: declared.full_folder(&or(declared.folder.clone(), self.infra_id.to_string())),
            template: InventoryPath::clean(&template),
            vm_group: vm_group.unwrap_or_default(),
            ..declared.clone()
        }
    }

    /// The zone as a config says it, without what is the default.
    pub fn without_defaults(&self, zone: &Zone) -> Zone {
        let (mut short, full) = (zone.clone(), self.given_by(zone));
        if full.resource_pool == full.root_pool() {
            short.topology.resource_pool.clear();
        }
        if full.folder == full.full_path("vm", self.infra_id.as_str()) {
            short.topology.folder.clear();
        }
        if full.template == self.default_template(zone) {
            short.topology.template.clear();
        }
        short
    }

    /// How like a machine's place a zone is. Its VM group counts above all.
    fn likeness(&self, zone: &Zone, machine: &Topology) -> (bool, usize) {
        let given = self.given_by(zone);
        let is_same = |field: Field, ours: &str, theirs: &str| {
            spelling::is_same(&field, Some(ours), Some(theirs))
        };
        let likenesses = [
            self.default_template(zone) == machine.template,
            is_same(Field::Template, &given.template, &machine.template),
            is_same(Field::Datastore, &given.datastore, &machine.datastore),
            is_same(Field::ResourcePool, &given.resource_pool, &machine.resource_pool),
            is_same(Field::Folder, &given.folder, &machine.folder),
            given.networks == machine.networks,
        ];
        (given.vm_group == machine.vm_group, likenesses.map(usize::from).iter().sum())
    }

    /// The index of the zone that is most like a machine's place. `turn` chooses among equals.
    fn nearest(&self, machine: &Topology, turn: u64) -> Option<usize> {
        let cluster = Some(machine.compute_cluster.as_str()).filter(|cluster| !cluster.is_empty());
        let in_cluster = self.by_location.get(&Location::of(machine, cluster));
        // The config of a UPI install need not name its cluster.
        let unnamed = self.by_location.get(&Location::of(machine, Some("")));
        let indexes = in_cluster.or(unnamed)?.iter();
        let zones = indexes.filter_map(|index| Some((*index, self.all.get_index(*index)?.1)));
        let zones = zones.filter(|(_, zone)| in_cluster.is_some() || !zone.is_occupied);
        let rated =
            Vec::from_iter(zones.map(|(index, zone)| (self.likeness(zone, machine), index)));
        let (best, _) = rated.iter().max()?;
        let equals = Vec::from_iter(rated.iter().filter(|(likeness, _)| likeness == best));
        Some(equals.get((turn % equals.len() as u64) as usize)?.1)
    }

    /// Where nothing declares the zones, a default template still has the name of its own.
    fn new_name(&self, machine: &Topology) -> String {
        let is_declared = self.iter().next().is_some_and(|first| first.origin != Origin::Machines);
        let before_name = TemplateName::FailureDomain.of(&self.infra_id, "", ["", ""]);
        let of_template =
            machine.template.strip_prefix(&before_name).filter(|name| dns::is_label(name));
        let own = if is_declared { None } else { of_template.map(str::to_owned) };
        let numbered = (self.all.len() + 1..).map(|number| format!("zone-{number}"));
        own.into_iter()
            .chain(numbered)
            .find(|name| !self.all.contains_key(name))
            .unwrap_or_default()
    }

    /// Returns the name of the zone that a machine is in, which is a new one if need be.
    pub fn admit(&mut self, machine: &Topology, turn: u64) -> String {
        let index = self.nearest(machine, turn).unwrap_or_else(|| {
            let name = self.new_name(machine);
            let tags = ["generated-region", &name];
            self.add(Zone::new(&name, tags, machine.clone(), Origin::Machines))
        });
        let Some((name, zone)) = self.all.get_index_mut(index) else { return String::new() };
        if !std::mem::replace(&mut zone.is_occupied, true) {
            let was_unnamed = zone.topology.compute_cluster.is_empty();
            zone.learn_from(machine);
            if was_unnamed {
                let location = Location::of(&zone.topology, Some(&zone.topology.compute_cluster));
                self.by_location.entry(location).or_default().push(index);
            }
        } else if machine.tag_ids.is_empty() && zone.origin != Origin::Config {
            // A pool can have other tags than its zone's, but cannot have none.
            zone.topology.tag_ids.clear();
        }
        name.clone()
    }
}
