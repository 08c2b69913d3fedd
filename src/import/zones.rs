//! The failure domains of a running cluster, and which of them each machine is in.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use crate::input::live::Live;
use crate::input::machine_spec::{PROVIDER, is_same};
use crate::input::objects::{items_at, text_at};
use crate::model::{InfraId, InventoryPath, Release, TemplateName};

/// Where a VM is, with every path in full. What is not known is empty.
#[derive(Clone, Default)]
pub struct Place {
    server: String,
    datacenter: String,
    cluster: String,
    datastore: String,
    networks: Vec<String>,
    resource_pool: String,
    folder: String,
    template: String,
    tag_ids: BTreeSet<String>,
    vm_group: String,
}

pub struct Zone {
    pub name: String,
    /// As the cluster declares it.
    declared: Value,
    place: Place,
    /// A machine has been seen in it, and has had its say.
    is_settled: bool,
}

pub struct Zones<'a> {
    pub all: Vec<Zone>,
    infra_id: &'a InfraId,
    /// They come from the Infrastructure object, which is kept up to date.
    are_current: bool,
}

fn texts(object: &Value, pointer: &str) -> impl Iterator<Item = String> {
    items_at(object, pointer).iter().filter_map(|it| Some(it.as_str()?.to_owned()))
}

impl Place {
    fn full(&self, branch: &str, name: &str) -> String {
        match name {
            "" => String::new(),
            _ if name.starts_with('/') => InventoryPath::new(name).to_string(),
            _ => InventoryPath::new(&self.datacenter).join(branch).join(name).to_string(),
        }
    }

    /// Of a failure domain's `topology`, or a Machine's `workspace`.
    fn read(server: &str, holder: &Value) -> Self {
        let text = |key: &str| text_at(holder, key);
        let datacenter = text("/datacenter").trim_start_matches('/').to_owned();
        let base = Self { server: server.to_owned(), datacenter, ..Self::default() };
        let resource_pool = base.full("host", text("/resourcePool"));
        let of_pool = resource_pool.split_once("/Resources").map_or("", |(cluster, _)| cluster);
        Self {
            cluster: base.full(
                "host",
                Some(text("/computeCluster")).filter(|it| !it.is_empty()).unwrap_or(of_pool),
            ),
            datastore: base.full("datastore", text("/datastore")),
            folder: base.full("vm", text("/folder")),
            networks: texts(holder, "/networks")
                .map(|it| InventoryPath::new(&it).name().to_owned())
                .collect(),
            template: text("/template").to_owned(),
            tag_ids: texts(holder, "/tagIDs").collect(),
            vm_group: text("/vmGroup").to_owned(),
            resource_pool,
            ..base
        }
    }

    pub fn of_spec(spec: &Value) -> Self {
        let provider = spec.pointer(PROVIDER).unwrap_or(&Value::Null);
        let place = Self::read(
            text_at(provider, "/workspace/server"),
            provider.get("workspace").unwrap_or(&Value::Null),
        );
        Self {
            networks: items_at(provider, "/network/devices")
                .iter()
                .map(|it| text_at(it, "/networkName").to_owned())
                .collect(),
            template: text_at(provider, "/template").to_owned(),
            tag_ids: texts(provider, "/tagIDs").collect(),
            folder: if place.folder.is_empty() {
                place.full("vm", ".") + "/"
            } else {
                place.folder.clone()
            },
            ..place
        }
    }

    fn pool(&self) -> String {
        if self.resource_pool.is_empty() {
            format!("{}/Resources", self.cluster)
        } else {
            self.resource_pool.clone()
        }
    }

    /// A pool's `topology`: each part in which this differs from a zone's.
    pub fn beside(&self, zone: &Zone) -> Value {
        let theirs = &zone.place;
        let own = |key: &str, ours: &str, theirs: &str| {
            (!is_same(key, [Some(ours), Some(theirs)])).then(|| ours.to_owned())
        };
        json!({
            "datastore": own("datastore", &self.datastore, &theirs.datastore),
            "networks": (self.networks != theirs.networks).then_some(&self.networks),
            "resourcePool": own("resourcePool", &self.pool(), &theirs.pool()).filter(|_| !self.cluster.is_empty()),
            "folder": own("folder", &self.folder, &theirs.folder),
            // Its bare name could have a namesake.
            "template": (self.template != theirs.template).then_some(&self.template).filter(|it| {
                it.starts_with('/') || own("template", it, &theirs.template).is_some()
            }),
            "tagIDs": (self.tag_ids != theirs.tag_ids).then_some(&self.tag_ids),
        })
    }
}

impl<'a> Zones<'a> {
    pub fn declared(live: &Live, recorded: &Value, infra_id: &'a InfraId) -> Self {
        let current = live
            .infrastructure()
            .map_or(&[][..], |it| items_at(it, "/spec/platformSpec/vsphere/failureDomains"));
        let vsphere = recorded.pointer("/platform/vsphere").unwrap_or(&Value::Null);
        let flat = vsphere.get("cluster").map(|cluster| {
            let topology = json!({
                "datacenter": vsphere.get("datacenter"),
                "computeCluster": cluster,
                "datastore": vsphere.get("defaultDatastore"),
                "networks": [vsphere.get("network")],
                "folder": vsphere.get("folder"),
                "resourcePool": vsphere.get("resourcePool"),
            });
            json!({
                "name": "generated-failure-domain",
                "region": "generated-region",
                "zone": "generated-zone",
                "server": vsphere.get("vCenter"),
                "topology": topology,
            })
        });
        let lists = [current, items_at(vsphere, "/failureDomains"), flat.as_slice()];
        let zone = |domain: &Value| {
            // Legacy fields stand in for what a failure domain leaves out.
            let mut topology =
                domain.get("topology").and_then(Value::as_object).cloned().unwrap_or_default();
            topology.entry("datacenter").or_insert_with(|| text_at(vsphere, "/datacenter").into());
            let server = domain.get("server").or(vsphere.get("vCenter")).and_then(Value::as_str);
            let mut place = Place::read(server.unwrap_or_default(), &topology.into());
            if place.folder.is_empty() {
                place.folder = place.full("vm", infra_id.as_str());
            }
            Zone {
                name: text_at(domain, "/name").to_owned(),
                declared: domain.clone(),
                place,
                is_settled: false,
            }
        };
        let all = lists
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default()
            .iter()
            .map(zone)
            .collect();
        Self { all, infra_id, are_current: !current.is_empty() }
    }

    /// The zone that fits best, or else a new one. `turn` chooses among equals.
    pub fn admit(&mut self, place: &Place, turn: u64, is_control_plane: bool) -> usize {
        let score = |zone: &Zone| {
            let (theirs, ours) = (&zone.place, place);
            let is_there = theirs.server == ours.server
                && theirs.datacenter == ours.datacenter
                && (ours.cluster.is_empty() || theirs.cluster == ours.cluster);
            let group = zone
                .host_group()
                .map(|_| format!("{}-{}", self.infra_id, zone.name))
                .unwrap_or_default();
            let likeness = [
                [TemplateName::RegionAndZone, TemplateName::FailureDomain]
                    .iter()
                    .any(|it| self.default_template(zone, *it) == ours.template),
                theirs.datastore == ours.datastore,
                theirs.networks == ours.networks,
                theirs.pool() == ours.pool(),
                theirs.folder == ours.folder,
                theirs.template == ours.template,
            ];
            is_there
                .then_some((group == ours.vm_group, likeness.into_iter().filter(|it| *it).count()))
        };
        let best = self.all.iter().filter_map(score).max();
        let equals = Vec::from_iter(
            (0..)
                .zip(&self.all)
                .filter(|(_, it)| best.is_some() && score(it) == best)
                .map(|(index, _)| index),
        );
        let index = turn
            .checked_rem(equals.len() as u64)
            .and_then(|it| equals.get(it as usize).copied())
            .unwrap_or(self.all.len());

        match self.all.get_mut(index) {
            Some(zone) if zone.is_settled => {}
            // A pool can have a place of its own, and the control plane cannot.
            Some(zone) if self.are_current && !is_control_plane => {
                zone.is_settled = true;
                if zone.place.template.is_empty() {
                    zone.place.template.clone_from(&place.template);
                    zone.place.tag_ids.clone_from(&place.tag_ids);
                }
            }
            Some(zone) => {
                (zone.is_settled, zone.place) =
                    (true, Place { cluster: zone.place.cluster.clone(), ..place.clone() })
            }
            None => {
                let name = format!("zone-{}", index + 1);
                let declared = json!({"region": "generated-region", "zone": name});
                self.all.push(Zone { name, declared, place: place.clone(), is_settled: true });
            }
        }
        index
    }

    fn default_template(&self, zone: &Zone, form: TemplateName) -> String {
        let tags = ["/region", "/zone"].map(|at| text_at(&zone.declared, at));
        form.of(self.infra_id, &zone.name, tags)
    }

    pub fn vcenters(&self) -> Value {
        let mut servers: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
        for Zone { place, .. } in &self.all {
            servers.entry(&place.server).or_default().insert(&place.datacenter);
        }
        servers
            .into_iter()
            .map(|(server, datacenters)| json!({"server": server, "datacenters": datacenters}))
            .collect()
    }

    pub fn failure_domains(&self, release: Release) -> Value {
        let domain = |zone: &Zone| {
            let (place, default) =
                (&zone.place, self.default_template(zone, release.traits().template_name));
            let unless = |value: &str, default: &str| (value != default).then(|| value.to_owned());
            let group = zone.host_group();
            let region_type = ["/regionType", "/regionAffinity/type"]
                .into_iter()
                .find_map(|at| zone.declared.pointer(at));
            json!({
                "name": zone.name,
                "region": zone.declared.get("region"),
                "zone": zone.declared.get("zone"),
                "server": place.server,
                "regionType": group.and(region_type), "zoneType": group.map(|_| "HostGroup"),
                "topology": {
                    "datacenter": place.datacenter,
                    "computeCluster": place.cluster,
                    "datastore": place.datastore,
                    "networks": place.networks, "hostGroup": group, "tagIDs": place.tag_ids,
                    "resourcePool": unless(&place.pool(), &format!("{}/Resources", zone.place.cluster)).filter(|_| !place.resource_pool.is_empty()),
                    "folder": unless(&place.folder, &place.full("vm", self.infra_id.as_str())),
                    "template": unless(&place.template, &default),
                },
            })
        };
        self.all.iter().map(domain).collect()
    }
}

impl Zone {
    fn host_group(&self) -> Option<&Value> {
        let in_config = self
            .declared
            .pointer("/topology/hostGroup")
            .filter(|_| text_at(&self.declared, "/zoneType") == "HostGroup");
        in_config.or(self.declared.pointer("/zoneAffinity/hostGroup/hostGroup"))
    }
}
