//! The fields of an object that a key decides, and what a patch may still do to each.
//!
//! A plan, an export and every rule go by the keys. A patch that overrode one would make them
//! wrong, and would make a later edit of that key come to nothing.

use std::collections::HashSet;

use ipnet::IpNet;
use serde_json::{Value, json};

use crate::diagnostic::{Code, FieldPath, Place, Report, Step};
use crate::model::{InventoryPath, Ip, Kind, Outcome, Patch, names};
use crate::plan::{DataDisk, Machine, MachineSet, Plan, Pool, Size, Zone};

/// Checks the patches of one pool.
pub struct Guard<'a> {
    pub plan: &'a Plan,
    pub pool: &'a Pool,
    /// A pool's patch is checked for each of its objects, and a line of it is reported once.
    pub reported: &'a mut HashSet<Place>,
    pub report: &'a mut Report,
}

/// A patch, and the path of the part of its object that is being checked.
#[derive(Clone)]
struct Part<'a> {
    patch: &'a Patch,
    path: FieldPath,
}

/// Whether a patch may remove a field, or leave it empty, which a controller takes alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Removal {
    Allowed,
    Refused,
}

impl<'a> Part<'a> {
    fn whole(patch: &'a Patch) -> Self {
        Self { patch, path: FieldPath::default() }
    }

    fn at(&self, keys: &[&str]) -> Self {
        let added = keys.iter().map(|key| Step::Key((*key).to_owned().into()));
        Self { path: self.path.steps().iter().cloned().chain(added).collect(), ..*self }
    }

    fn provider(&self) -> Self {
        self.at(&["spec", "providerSpec", "value"])
    }

    fn device(&self, index: usize) -> Self {
        let path = self.at(&["network", "devices"]).path.with(Step::Index(index));
        Self { path, ..*self }
    }

    fn outcomes(&self) -> Vec<Outcome> {
        self.patch.outcomes(&self.path)
    }
}

impl Removal {
    fn unless_given(place: Option<Place>) -> Self {
        if place.is_some() { Self::Refused } else { Self::Allowed }
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        other => other.is_null() || *other == "" || *other == 0,
    }
}

/// Whether two spellings name one thing in vCenter, as a bare name and its path do.
fn is_same_place(a: &str, b: &str) -> bool {
    let is_end_of =
        |path: &str, name: &str| !name.starts_with('/') && InventoryPath::new(path).ends_with(name);
    InventoryPath::new(a) == InventoryPath::new(b) || is_end_of(a, b) || is_end_of(b, a)
}

impl Guard<'_> {
    pub fn machine_set(&mut self, patch: &Patch, set: &MachineSet) {
        let (pool, whole) = (self.pool, Part::whole(patch));
        let template = whole.at(Kind::MachineSet.machine_keys());
        let provider = template.provider();
        self.name(&whole, "use `machineSets`");
        self.reserved(&whole.at(&["spec", "replicas"]), "use `replicas` or `autoscaling`");
        if let Some(policy) = pool.delete_policy {
            self.given(&whole.at(&["spec", "deletePolicy"]), "deletePolicy", json!(policy));
        }
        self.node(&template);
        self.hardware(&provider, pool.size, &pool.data_disks, pool.places.data_disks);
        self.placement(&provider, &[&set.zone], Removal::Refused);
        self.tags(&provider, &set.zone);
        for index in 0..set.zone.networks.len() {
            let (device, claimed) =
                (provider.device(index), pool.address_pools_of(&set.zone, index));
            if !claimed.is_empty() {
                self.given(
                    &device.at(&["addressesFromPools"]),
                    "addressesFromPools",
                    json!(claimed),
                );
            }
            if pool.first_claiming_adapter(&set.zone) == Some(index) {
                self.nameservers(&device, &pool.nameservers);
            }
        }
        self.unplanned_addresses(&provider, 0);
    }

    pub fn machine(&mut self, patch: &Patch, machine: &Machine) {
        let whole = Part::whole(patch);
        let provider = whole.provider();
        self.name(&whole, "use `namePrefix`, or the host's `name`");
        self.node(&whole);
        self.hardware(&provider, machine.size, &machine.data_disks, machine.data_disks_place);
        self.placement(&provider, &[&machine.zone], Removal::Refused);
        self.tags(&provider, &machine.zone);

        let (first, help) = (provider.device(0), "use `addresses`, or the host's `networkDevice`");
        let planned =
            Vec::from_iter(machine.addresses().iter().map(|address| Some(address.host.net)));
        let removal =
            Removal::unless_given(machine.addresses().first().map(|address| address.place));
        self.require(&first.at(&["ipAddrs"]), removal, help, |outcome| {
            let items = outcome.value.as_array().into_iter().flatten();
            items.map(|item| item.as_str()?.parse::<IpNet>().ok()).eq(planned.iter().copied())
        });
        let gateways = || machine.addresses().iter().filter_map(|address| address.gateway.as_ref());
        let removal = if machine.gateway().is_some() { Removal::Refused } else { Removal::Allowed };
        self.require(&first.at(&["gateway"]), removal, help, |outcome| {
            let patched = outcome.value.as_str().and_then(|text| text.parse().ok());
            gateways().any(|gateway| Some(gateway.addr) == patched)
        });
        if machine.network.is_some() {
            self.require(&first.at(&["addressesFromPools"]), Removal::Allowed, help, |_| false);
        }
        self.nameservers(&first, machine.nameservers());
        self.unplanned_addresses(&provider, 1);
    }

    pub fn control_plane_set(&mut self, patch: &Patch) {
        let (pool, whole) = (self.pool, Part::whole(patch));
        let Some(last) = pool.machines.last() else { return };
        let template = whole.at(Kind::ControlPlaneMachineSet.machine_keys());
        let provider = template.provider();
        self.name(&whole, "remove it: the set is always named `cluster`");
        self.reserved(&whole.at(&["spec", "replicas"]), "use `replicas`");

        let (set, help) =
            (self.plan.control_plane_set, "use `controlPlaneMachineSet` in capvgen.yaml");
        self.require(&whole.at(&["spec", "state"]), Removal::Refused, help, |outcome| {
            outcome.value == set.state()
        });
        // An inactive set has a strategy too, for which the key has no word.
        if set.is_active() {
            let strategy = set.strategy().unwrap_or("RollingUpdate");
            let removal =
                if set.strategy().is_some() { Removal::Refused } else { Removal::Allowed };
            self.require(&whole.at(&["spec", "strategy", "type"]), removal, help, |outcome| {
                outcome.value == strategy
            });
        }
        let occupied = pool.occupied_zones();
        let listed = template.at(&["failureDomains", "vsphere"]);
        self.require(&listed, Removal::Allowed, "use `platform.vsphere.zones`", |outcome| {
            let items = outcome.value.as_array().into_iter().flatten();
            let names: HashSet<&str> =
                items.filter_map(|item| item.get("name")?.as_str()).collect();
            pool.places.zones.is_none() || names == occupied.iter().copied().collect()
        });

        self.node(&template);
        self.hardware(&provider, pool.size, &pool.data_disks, pool.places.data_disks);
        self.tags(&provider, &last.zone);
        self.nameservers(&provider.device(0), last.nameservers());
        self.unplanned_addresses(&provider, 0);
        // The template has no place of its own to remove. The operator puts a failure domain's there.
        let zones = Vec::from_iter(pool.used_zones().map(|zone| &**zone));
        self.placement(&provider, &zones, Removal::Allowed);
    }

    /// Reports a patch that leaves a field with a value that is not accepted.
    fn require(
        &mut self,
        field: &Part<'_>,
        removal: Removal,
        help: &str,
        accepts: impl Fn(&Outcome) -> bool,
    ) {
        let (removed, set): (Vec<Outcome>, Vec<Outcome>) =
            field.outcomes().into_iter().partition(|outcome| is_empty(&outcome.value));
        // A field that is removed, and written again in another letter case, is only respelt.
        let is_lost = removal == Removal::Refused && set.is_empty();
        let (verb, refused) = match set.iter().find(|outcome| !accepts(outcome)) {
            Some(outcome) => ("sets", Some(outcome)),
            None if is_lost => ("removes", removed.first()),
            None => return,
        };
        if let Some(Outcome { place, .. }) = refused
            && self.reported.insert(*place)
        {
            let name = field.path.keys().last().unwrap_or_default();
            let message = format!("this patch {verb} `{name}`, which has a key of its own");
            self.report
                .add(Code::PatchOverridesKey, *place, message, help)
                .unless_faulted([*place]);
        }
    }

    /// No patch may touch this field.
    fn reserved(&mut self, field: &Part<'_>, help: &str) {
        self.require(field, Removal::Refused, help, |_| false);
    }

    /// A key that is given has put this value in the field.
    fn given(&mut self, field: &Part<'_>, key: &str, value: Value) {
        let help = format!("take it out of the patch, and use `{key}`");
        self.require(field, Removal::Refused, &help, |outcome| outcome.value == value);
    }

    fn name(&mut self, object: &Part<'_>, help: &str) {
        self.reserved(&object.at(&["metadata", "name"]), help);
        let namespace = object.at(&["metadata", "namespace"]);
        let help = "remove it: the Machine API works in one namespace";
        self.require(&namespace, Removal::Refused, help, |outcome| {
            outcome.value == names::MACHINE_API_NAMESPACE
        });
    }

    /// `machine` is a Machine, or a set's template for one.
    fn node(&mut self, machine: &Part<'_>) {
        let (pool, node) = (self.pool, &self.pool.node);
        for (key, value) in &node.labels {
            self.label(&machine.at(&["spec", "metadata", "labels", key]), "labels", value);
        }
        for (key, value) in &node.machine_labels {
            self.label(&machine.at(&["metadata", "labels", key]), "machineLabels", value);
        }
        if pool.places.role_label.is_some() {
            let role = machine.at(&["metadata", "labels", names::ROLE_LABEL]);
            self.label(&role, "machineRole", &pool.role_label);
        }
        if !node.taints.is_empty() {
            self.given(&machine.at(&["spec", "taints"]), "taints", json!(node.taints));
        }
        if pool.places.user_data.is_some() {
            let secret = machine.provider().at(&["userDataSecret", "name"]);
            self.given(&secret, "userDataSecret", json!(pool.user_data));
        }
    }

    /// An empty label is a label, so it is not taken for one that is removed.
    fn label(&mut self, field: &Part<'_>, key: &str, value: &str) {
        if field.outcomes().iter().any(|outcome| outcome.value != value) {
            self.reserved(field, &format!("take it out of the patch, and use `{key}`"));
        }
    }

    fn hardware(
        &mut self,
        provider: &Part<'_>,
        size: Size,
        disks: &[DataDisk],
        disks_place: Option<Place>,
    ) {
        let settings = [
            ("numCPUs", "cpus", size.cpus),
            ("numCoresPerSocket", "coresPerSocket", size.cores_per_socket),
            ("memoryMiB", "memoryMB", size.memory_mib),
            ("diskGiB", "osDisk.diskSizeGB", size.disk_gib),
        ];
        let mut require = |field: &str, key: &str, value: Value, place: Option<Place>| {
            let help = format!("use `platform.vsphere.{key}`");
            self.require(&provider.at(&[field]), Removal::unless_given(place), &help, |outcome| {
                outcome.is_in_other_case && outcome.value == value
            });
        };
        for (field, key, setting) in settings {
            require(field, key, json!(setting.value), setting.place());
        }
        require("dataDisks", "dataDisks", json!(disks), disks_place);
    }

    /// A patch may spell the place of one of the zones in another way. `removal` is for the values
    /// without which no VM can be made.
    fn placement(&mut self, provider: &Part<'_>, zones: &[&Zone], removal: Removal) {
        let Some(first) = zones.first() else { return };
        // No key can say that a machine has no folder, as against that of its failure domain.
        let of_optional = |place: Option<Place>| {
            let is_domains = |zone: &Zone| {
                let places = zone.places;
                [places.datastore, places.folder, places.resource_pool].contains(&place)
            };
            let domain = self.plan.zones.iter().find(|zone| zone.name == first.name);
            if place.is_none() || domain.is_some_and(|zone| is_domains(zone)) {
                Removal::Allowed
            } else {
                removal
            }
        };
        let places = first.places;
        let [of_datastore, of_folder, of_pool] =
            [places.datastore, places.folder, places.resource_pool].map(of_optional);
        self.resource_pool(provider, zones, of_pool);
        let mut require = |field: Part<'_>,
                           removal: Removal,
                           help: &str,
                           planned: &dyn Fn(&Zone) -> Option<&str>| {
            self.require(&field, removal, help, |outcome| {
                let patched = outcome.value.as_str().unwrap_or_default();
                zones
                    .iter()
                    .any(|zone| planned(zone).is_none_or(|planned| is_same_place(planned, patched)))
            });
        };
        let in_workspace = |key: &str| provider.at(&["workspace", key]);
        let in_domain = "use `platform.vsphere.zones`, with a failure domain that has it";
        require(in_workspace("server"), removal, in_domain, &|zone| Some(&zone.server));
        require(in_workspace("datacenter"), removal, in_domain, &|zone| {
            Some(&zone.datacenter.typed)
        });
        require(in_workspace("vmGroup"), Removal::Allowed, in_domain, &|zone| {
            Some(&zone.host_group.as_ref()?.vm_group)
        });
        require(in_workspace("datastore"), of_datastore, "use `topology.datastore`", &|zone| {
            Some(zone.written_datastore())
        });
        require(in_workspace("folder"), of_folder, "use `topology.folder`", &|zone| {
            zone.places.folder.and(Some(zone.written_folder()))
        });
        require(provider.at(&["template"]), removal, "use `topology.template`", &|zone| {
            zone.template_place.and(Some(&zone.template))
        });
        for index in 0..first.networks.len() {
            require(
                provider.device(index).at(&["networkName"]),
                removal,
                "use `topology.networks`",
                &|zone| Some(&zone.networks.get(index)?.name),
            );
        }
    }

    /// The default is any pool of `computeCluster`, which is a key too.
    fn resource_pool(&mut self, provider: &Part<'_>, zones: &[&Zone], removal: Removal) {
        let field = provider.at(&["workspace", "resourcePool"]);
        self.require(&field, removal, "use `topology.resourcePool`", |outcome| {
            let patched = outcome.value.as_str().unwrap_or_default();
            zones.iter().any(|zone| match zone.places.resource_pool {
                Some(_) => is_same_place(zone.written_resource_pool(), patched),
                None => {
                    !patched.starts_with('/') || InventoryPath::new(patched).is_below(&zone.cluster)
                }
            })
        });
    }

    /// No key can say that a machine has none of its failure domain's tags.
    fn tags(&mut self, provider: &Part<'_>, zone: &Zone) {
        let field = provider.at(&["tagIDs"]);
        if zone.tag_ids.is_empty() || field.outcomes().is_empty() {
            return;
        }
        let is_domains =
            self.plan.zones.iter().any(|domain| domain.places.tag_ids == zone.places.tag_ids);
        let removal = if is_domains { Removal::Allowed } else { Removal::Refused };
        self.require(&field, removal, "use `topology.tagIDs`", |outcome| {
            outcome.value == json!(zone.tag_ids)
        });
    }

    fn nameservers(&mut self, device: &Part<'_>, servers: &[Ip]) {
        if !servers.is_empty() {
            let typed = Vec::from_iter(servers.iter().map(|server| &server.typed));
            self.given(&device.at(&["nameservers"]), "nameservers", json!(typed));
        }
    }

    /// Reports the addresses that a patch gives to the adapters from this one on, which no key can.
    fn unplanned_addresses(&mut self, provider: &Part<'_>, first: usize) {
        let lists = provider.at(&["network", "devices"]).outcomes();
        let lengths = lists.iter().filter_map(|outcome| Some(outcome.value.as_array()?.len()));
        for index in first..lengths.max().unwrap_or(0) {
            for Outcome { place, value, .. } in provider.device(index).at(&["ipAddrs"]).outcomes() {
                if !is_empty(&value) && self.reported.insert(place) {
                    let message = "this patch sets an address, which is not planned or checked, and which every machine that it reaches would get";
                    let help = "use `addresses`, `hosts` or `addressesFromPools`";
                    self.report.add(Code::PatchedAddress, place, message, help);
                }
            }
        }
    }
}
