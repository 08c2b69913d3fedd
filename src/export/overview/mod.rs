//! Every machine of a plan at a glance, with totals for each failure domain.

pub mod markdown;
mod mermaid;
pub mod table;

use std::collections::HashMap;

use serde::Serialize;

use crate::check::Checked;
use crate::diagnostic::words;
use crate::plan::{DataDisk, Machine, Pool, Role};

/// Its `Serialize` is the JSON form.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview<'a> {
    cluster: &'a str,
    #[serde(rename = "infraID")]
    infra_id: &'a str,
    openshift: String,
    machines: Vec<Row<'a>>,
    failure_domains: Vec<ZoneTotals<'a>>,
    totals: Totals,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    name: &'a str,
    role: Role,
    pool: &'a str,
    /// The name of its failure domain.
    zone: &'a str,
    cpus: u64,
    cores_per_socket: u64,
    #[serde(rename = "memoryMiB")]
    memory_mib: u64,
    #[serde(rename = "diskGiB")]
    disk_gib: u64,
    data_disks: &'a [DataDisk],
    networks: Vec<&'a str>,
    addresses: Vec<String>,
}

#[derive(Serialize)]
struct ZoneTotals<'a> {
    name: &'a str,
    server: &'a str,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    machines: usize,
    cpus: u64,
    #[serde(rename = "memoryMiB")]
    memory_mib: u64,
    /// Data disks included.
    #[serde(rename = "diskGiB")]
    disk_gib: u64,
}

impl<'a> Overview<'a> {
    pub fn of(plan: &'a Checked) -> Self {
        let machines: Vec<Row<'a>> =
            plan.machines().map(|(pool, machine)| Row::of(pool, machine)).collect();
        let mut totals = Totals::default();
        let mut by_zone: HashMap<&str, Totals> = HashMap::new();
        for row in &machines {
            totals.add(row);
            by_zone.entry(row.zone).or_default().add(row);
        }
        let failure_domains = plan.zones.iter().map(|zone| ZoneTotals {
            name: &zone.name,
            server: &zone.server,
            totals: by_zone.get(zone.name.as_str()).copied().unwrap_or_default(),
        });
        Self {
            cluster: &plan.domain,
            infra_id: plan.infra_id.as_str(),
            openshift: plan.release.to_string(),
            failure_domains: failure_domains.collect(),
            machines,
            totals,
        }
    }

    fn title(&self) -> String {
        let machines = words::count(self.machines.len(), "machine");
        format!(
            "{}: {machines} for OpenShift {}, infra ID {}",
            self.cluster, self.openshift, self.infra_id
        )
    }

    /// The two tables, each with its heading first.
    fn tables(&self) -> [Vec<Vec<String>>; 2] {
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
        ])];
        machines.extend(self.machines.iter().map(Row::cells));
        let mut zones =
            vec![heading(&["Failure domain", "vCenter", "Machines", "CPUs", "Memory", "Disks"])];
        zones.extend(self.failure_domains.iter().map(|it| it.totals.cells(it.name, it.server)));
        zones.push(self.totals.cells("Total", ""));
        [machines, zones]
    }
}

impl<'a> Row<'a> {
    fn of(pool: &'a Pool, machine: &'a Machine) -> Self {
        Self {
            name: &machine.name,
            role: pool.role,
            pool: &pool.name,
            zone: &machine.zone.name,
            cpus: pool.size.cpus.value,
            cores_per_socket: pool.size.cores_per_socket.value,
            memory_mib: pool.size.memory_mib.value,
            disk_gib: pool.size.disk_gib.value,
            data_disks: &pool.data_disks,
            networks: machine.zone.networks.iter().map(|it| it.name.as_str()).collect(),
            addresses: machine.cidrs(),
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
            memory(self.memory_mib),
            format!(
                "{} GiB",
                self.disks().map(|size| size.to_string()).collect::<Vec<_>>().join(" + ")
            ),
            self.networks.join(", "),
            if self.addresses.is_empty() { "DHCP".to_owned() } else { self.addresses.join(", ") },
        ]
    }
}

impl Totals {
    fn add(&mut self, row: &Row<'_>) {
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
            memory(self.memory_mib),
            format!("{} GiB", self.disk_gib),
        ]
    }
}

fn memory(mebibytes: u64) -> String {
    match mebibytes % 1024 {
        0 => format!("{} GiB", mebibytes / 1024),
        _ => format!("{mebibytes} MiB"),
    }
}
