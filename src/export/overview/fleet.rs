//! What several clusters together take of each vCenter and datastore.

use std::collections::{BTreeMap, BTreeSet};

use super::{DatastoreTotals, Overview, Totals, table};
use crate::diagnostic::{markdown, words};

#[derive(Default)]
pub struct FleetTotals {
    vcenters: BTreeMap<String, Usage>,
    /// A datastore is known by its vCenter and its path.
    datastores: BTreeMap<(String, String), Usage>,
    all: Usage,
    /// The number of clusters that have errors, and so no plan to count.
    left_out: usize,
}

#[derive(Default)]
struct Usage {
    clusters: usize,
    totals: Totals,
}

impl FleetTotals {
    pub fn of<'a>(plans: impl Iterator<Item = &'a Overview>, left_out: usize) -> Self {
        let mut fleet = Self { left_out, ..Self::default() };
        for plan in plans {
            fleet.all.add_cluster(plan.totals);
            let mut servers = BTreeSet::new();
            for DatastoreTotals { path, server, totals } in &plan.datastores {
                let key = (server.clone(), path.clone());
                fleet.datastores.entry(key).or_default().add_cluster(*totals);
                let vcenter = fleet.vcenters.entry(server.clone()).or_default();
                vcenter.clusters += usize::from(servers.insert(server));
                vcenter.totals.add_totals(*totals);
            }
        }
        fleet
    }

    pub fn to_text(&self) -> String {
        format!("{}\n\n{}", self.title(), self.tables().map(|rows| table::align(&rows)).join("\n"))
    }

    pub fn to_markdown(&self) -> String {
        let tables = self.tables().map(|rows| markdown::table(&rows));
        format!("**{}**\n\n{}", self.title(), tables.join("\n"))
    }

    fn title(&self) -> String {
        let title = format!("Totals of {}", words::count(self.all.clusters, "cluster"));
        match self.left_out {
            0 => title,
            left_out => format!("{title}, without {left_out} that could not be planned"),
        }
    }

    fn tables(&self) -> [Vec<Vec<String>>; 2] {
        let heading = |cells: &[&str]| cells.iter().map(|cell| (*cell).to_owned()).collect();
        let row = |name: &str, usage: &Usage| usage.totals.cells(name, &usage.clusters.to_string());
        let mut vcenters =
            vec![heading(&["vCenter", "Clusters", "Machines", "CPUs", "Memory", "Disks"])];
        vcenters.extend(self.vcenters.iter().map(|(server, usage)| row(server, usage)));
        vcenters.push(row("Total", &self.all));
        let mut datastores =
            vec![heading(&["Datastore", "vCenter", "Clusters", "Machines", "Disks"])];
        datastores.extend(self.datastores.iter().map(|((server, path), usage)| {
            vec![
                path.clone(),
                server.clone(),
                usage.clusters.to_string(),
                usage.totals.machines.to_string(),
                format!("{} GiB", usage.totals.disk_gib),
            ]
        }));
        [vcenters, datastores]
    }
}

impl Usage {
    fn add_cluster(&mut self, totals: Totals) {
        self.clusters += 1;
        self.totals.add_totals(totals);
    }
}

impl Totals {
    fn add_totals(&mut self, other: Self) {
        self.machines += other.machines;
        self.cpus += other.cpus;
        self.memory_mib = self.memory_mib.saturating_add(other.memory_mib);
        self.disk_gib += other.disk_gib;
    }
}
