//! Every machine of a plan at a glance, with totals for each failure domain.

#[cfg(feature = "cli")]
mod fleet;
mod markdown;
mod mermaid;
mod sources;
mod spreadsheet;
mod table;

use std::collections::HashMap;
use std::fmt;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

#[cfg(feature = "cli")]
pub use fleet::FleetTotals;

use self::sources::MachineSources;
use crate::check::Checked;
use crate::diagnostic::{Sources, words};
use crate::model::Role;
use crate::plan::{Address, DataDisk, Machine, Nic, Pool};

/// Every machine of a cluster, with totals for each failure domain.
///
/// `Display` draws it as tables for a terminal; `Serialize` gives `plan --format json`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    cluster: String,
    #[serde(rename = "infraID")]
    infra_id: String,
    openshift: String,
    /// Bootstrap first, then the control plane, then each compute pool.
    pub machines: Vec<PlannedMachine>,
    /// The MachineSets that make machines.
    machine_sets: Vec<PlannedSet>,
    failure_domains: Vec<ZoneTotals>,
    datastores: Vec<DatastoreTotals>,
    endpoints: Vec<Endpoint>,
    totals: Totals,
}

#[derive(Clone, Debug, Serialize)]
struct DatastoreTotals {
    path: String,
    server: String,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Clone, Debug, Serialize)]
struct Endpoint {
    name: String,
    ports: &'static [u16],
    /// This is empty where a load balancer is yet to be named.
    addresses: Vec<String>,
}

/// One machine of an [`Overview`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlannedMachine {
    /// The name of its objects, its VM and its host.
    pub name: String,
    role: Role,
    /// `bootstrap`, `master`, `worker`, or the name of a pool that a file adds.
    pub pool: String,
    /// The name of its failure domain.
    pub zone: String,
    /// Virtual CPUs.
    pub cpus: u64,
    cores_per_socket: u64,
    /// Memory, in MiB.
    #[serde(rename = "memoryMiB")]
    pub memory_mib: u64,
    /// The operating system's disk, in GiB.
    #[serde(rename = "diskGiB")]
    pub disk_gib: u64,
    data_disks: Vec<DataDisk>,
    datastore: String,
    networks: Vec<String>,
    /// Its addresses, each with its prefix length, in the order of its network adapters. There are
    /// none where DHCP chooses them.
    pub addresses: Vec<String>,
    gateways: Vec<String>,
    nameservers: Vec<String>,
    /// One for each network adapter, in order. There are none where vCenter draws them.
    pub mac_addresses: Vec<String>,
    /// This is empty unless a later adapter has addresses too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nics: Vec<PlannedNic>,
    sources: MachineSources,
}

#[derive(Clone, Debug, Serialize)]
struct PlannedNic {
    network: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interface: Option<String>,
    addresses: Vec<String>,
    gateways: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedSet {
    name: String,
    pool: String,
    zone: String,
    /// The fewest replicas, if it autoscales.
    replicas: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_replicas: Option<u64>,
    /// The set tells something that the table of machines does not.
    #[serde(skip)]
    is_notable: bool,
}

#[derive(Clone, Debug, Serialize)]
struct ZoneTotals {
    name: String,
    server: String,
    #[serde(flatten)]
    totals: Totals,
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&table::draw(self))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
struct Totals {
    machines: usize,
    cpus: u64,
    #[serde(rename = "memoryMiB")]
    memory_mib: u64,
    /// This includes the data disks.
    #[serde(rename = "diskGiB")]
    disk_gib: u64,
}

impl Overview {
    /// The tables and a Mermaid picture, for a pull request or a wiki.
    #[must_use]
    pub fn to_markdown(&self) -> String {
        markdown::draw(self)
    }

    /// A row for each machine of these clusters, safe to open in a spreadsheet.
    pub(crate) fn csv<'a>(clusters: impl Iterator<Item = &'a Self>) -> String {
        spreadsheet::draw(&Vec::from_iter(clusters))
    }

    pub(crate) fn of(plan: &Checked) -> Self {
        let machines: Vec<PlannedMachine> =
            plan.machines().map(|(pool, machine)| PlannedMachine::of(pool, machine)).collect();
        let mut totals = Totals::default();
        let mut by_zone: HashMap<&str, Totals> = HashMap::new();
        let mut by_datastore: IndexMap<(&str, &str), Totals> = IndexMap::new();
        for (row, (_, machine)) in machines.iter().zip(plan.machines()) {
            by_datastore.entry((&machine.zone.server, &row.datastore)).or_default().add(row);
            totals.add(row);
            by_zone.entry(&row.zone).or_default().add(row);
        }
        let failure_domains = plan.zones.iter().map(|zone| ZoneTotals {
            name: zone.name.clone(),
            server: zone.server.clone(),
            totals: by_zone.get(zone.name.as_str()).copied().unwrap_or_default(),
        });
        Self {
            cluster: plan.domain.clone(),
            infra_id: plan.infra_id.to_string(),
            openshift: plan.release.to_string(),
            machine_sets: plan
                .compute
                .iter()
                .filter(|pool| pool.is_made_by_sets())
                .flat_map(PlannedSet::all)
                .collect(),
            failure_domains: failure_domains.collect(),
            datastores: by_datastore
                .into_iter()
                .map(|((server, path), totals)| DatastoreTotals {
                    path: path.to_owned(),
                    server: server.to_owned(),
                    totals,
                })
                .collect(),
            endpoints: plan
                .networks
                .endpoints()
                .map(|endpoint| Endpoint {
                    name: format!("{}.{}", endpoint.label, plan.domain),
                    ports: endpoint.ports,
                    addresses: match plan.load_balancer.as_slice() {
                        [] => texts(endpoint.addresses),
                        own => texts(own.iter().map(|(address, _)| address)),
                    },
                })
                .into(),
            machines,
            totals,
        }
    }

    /// Adds the line that gave each field of each machine, which only the JSON shows.
    pub(crate) fn with_sources(mut self, plan: &Checked, sources: &Sources) -> Self {
        for (row, (pool, machine)) in self.machines.iter_mut().zip(plan.machines()) {
            row.sources = MachineSources::of(pool, machine, sources);
        }
        self
    }

    fn title(&self) -> String {
        let machines = words::count(self.machines.len(), "machine");
        format!(
            "{}: {machines} for OpenShift {}, infra ID {}",
            self.cluster, self.openshift, self.infra_id
        )
    }

    /// The machines and then the totals, each table with its heading first.
    fn tables(&self) -> Vec<Vec<Vec<String>>> {
        let heading = |cells: &[&str]| cells.iter().map(|cell| (*cell).to_owned()).collect();
        let mut machines = vec![heading(&[
            "Name",
            "Role",
            "Zone",
            "CPUs",
            "Memory",
            "Disks",
            "Networks",
            "Addresses",
            "Gateways",
            "MAC addresses",
        ])];
        machines.extend(self.machines.iter().map(PlannedMachine::cells));
        for optional in ["Gateways", "MAC addresses"] {
            remove_column_if_empty(&mut machines, optional);
        }
        let mut datastores = vec![heading(&["Datastore", "vCenter", "Machines", "Disks"])];
        datastores.extend(self.datastores.iter().map(|datastore| {
            vec![
                datastore.path.clone(),
                datastore.server.clone(),
                datastore.totals.machines.to_string(),
                format!("{} GiB", datastore.totals.disk_gib),
            ]
        }));
        let mut endpoints = vec![heading(&["Endpoint", "Ports", "Addresses"])];
        endpoints.extend(self.endpoints.iter().map(|endpoint| {
            let addresses = if endpoint.addresses.is_empty() {
                "your load balancer".to_owned()
            } else {
                endpoint.addresses.join(", ")
            };
            vec![endpoint.name.clone(), texts(endpoint.ports).join(", "), addresses]
        }));
        let mut zones =
            vec![heading(&["Failure domain", "vCenter", "Machines", "CPUs", "Memory", "Disks"])];
        zones.extend(
            self.failure_domains.iter().map(|zone| zone.totals.cells(&zone.name, &zone.server)),
        );
        zones.push(self.totals.cells("Total", ""));
        let mut sets = vec![heading(&["MachineSet", "Pool", "Zone", "Replicas"])];
        sets.extend(self.machine_sets.iter().filter(|set| set.is_notable).map(PlannedSet::cells));
        [machines, sets, zones, datastores, endpoints]
            .into_iter()
            .filter(|table| table.len() > 1)
            .collect()
    }
}

impl PlannedSet {
    fn all(pool: &Pool) -> impl Iterator<Item = Self> {
        pool.machine_sets.iter().map(|set| Self {
            name: set.name.clone(),
            pool: pool.name.clone(),
            zone: set.zone.name.clone(),
            replicas: set.replicas,
            max_replicas: set.max_replicas,
            is_notable: set.name_place.is_some() || set.max_replicas.is_some(),
        })
    }

    fn cells(&self) -> Vec<String> {
        let most = self.max_replicas.map(|most| format!(" to {most}")).unwrap_or_default();
        vec![
            self.name.clone(),
            self.pool.clone(),
            self.zone.clone(),
            format!("{}{most}", self.replicas),
        ]
    }
}

impl PlannedMachine {
    fn of(pool: &Pool, machine: &Machine) -> Self {
        Self {
            name: machine.name.clone(),
            role: pool.role,
            pool: pool.name.clone(),
            zone: machine.zone.name.clone(),
            cpus: machine.size.cpus.value,
            cores_per_socket: machine.size.cores_per_socket.value,
            memory_mib: machine.size.memory_mib.value,
            disk_gib: machine.size.disk_gib.value,
            data_disks: machine.data_disks.to_vec(),
            datastore: machine.zone.datastore.to_string(),
            networks: machine.zone.networks.iter().map(|network| network.name.clone()).collect(),
            addresses: cidrs(machine.all_addresses()),
            gateways: gateways(machine.all_addresses()),
            nameservers: texts(machine.nameservers().iter().map(|server| server.addr)),
            mac_addresses: texts(machine.mac_addresses.iter().map(|(mac, _)| mac)),
            nics: if machine.later_networks.is_empty() {
                Vec::new()
            } else {
                machine.nics().map(PlannedNic::of).collect()
            },
            sources: MachineSources::default(),
        }
    }

    fn disks(&self) -> impl Iterator<Item = u64> {
        [self.disk_gib].into_iter().chain(self.data_disks.iter().map(|disk| disk.size_gib))
    }

    fn cells(&self) -> Vec<String> {
        vec![
            self.name.to_owned(),
            self.role.name().to_owned(),
            self.zone.to_owned(),
            self.cpus.to_string(),
            words::memory(self.memory_mib),
            format!(
                "{} GiB",
                self.disks().map(|size| size.to_string()).collect::<Vec<_>>().join(" + ")
            ),
            self.networks.join(", "),
            match self.nics.as_slice() {
                [] => addresses_or_dhcp(&self.addresses),
                nics => texts(nics.iter().map(|nic| addresses_or_dhcp(&nic.addresses))).join("; "),
            },
            self.gateways.join(", "),
            self.mac_addresses.join(", "),
        ]
    }
}

impl PlannedNic {
    fn of(nic: Nic<'_>) -> Self {
        Self {
            network: nic.network.map(|network| network.name.clone()),
            interface: nic.interface.map(str::to_owned),
            addresses: cidrs(nic.addresses),
            gateways: gateways(nic.addresses),
        }
    }
}

fn cidrs<'a>(addresses: impl IntoIterator<Item = &'a Address>) -> Vec<String> {
    texts(addresses.into_iter().map(|address| address.host.net))
}

fn gateways<'a>(addresses: impl IntoIterator<Item = &'a Address>) -> Vec<String> {
    let routes = addresses.into_iter().filter_map(|address| Some(address.route()?.addr));
    texts(IndexSet::<_>::from_iter(routes))
}

fn addresses_or_dhcp(addresses: &[String]) -> String {
    if addresses.is_empty() { "DHCP".to_owned() } else { addresses.join(", ") }
}

fn remove_column_if_empty(table: &mut [Vec<String>], heading: &str) {
    let Some((headings, rows)) = table.split_first() else { return };
    if let Some(column) = headings.iter().position(|cell| cell == heading)
        && rows.iter().all(|row| row.get(column).is_some_and(String::is_empty))
    {
        table.iter_mut().for_each(|row| _ = row.remove(column));
    }
}

impl Totals {
    fn add(&mut self, row: &PlannedMachine) {
        self.machines += 1;
        self.cpus += row.cpus;
        self.memory_mib = self.memory_mib.saturating_add(row.memory_mib);
        self.disk_gib += row.disks().sum::<u64>();
    }

    fn cells(self, name: &str, server: &str) -> Vec<String> {
        let (machines, cpus) = (self.machines.to_string(), self.cpus.to_string());
        vec![
            name.to_owned(),
            server.to_owned(),
            machines,
            cpus,
            words::memory(self.memory_mib),
            format!("{} GiB", self.disk_gib),
        ]
    }
}

fn texts(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
