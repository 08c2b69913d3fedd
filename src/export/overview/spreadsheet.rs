//! The machines as CSV, which reads back as a host table.

use super::{Overview, PlannedMachine, texts};
use crate::export::spreadsheet;

const HEADINGS: &str = "cluster name role pool zone cpus coresPerSocket memoryMiB diskGiB \
    dataDisksGiB datastore networks addresses gateways nameservers";

pub fn draw(clusters: &[&Overview]) -> String {
    let machines = || {
        clusters.iter().flat_map(|overview| {
            overview.machines.iter().map(|machine| (overview.cluster.as_str(), machine))
        })
    };
    // A table's `addresses` all go to the first adapter, so those of later ones stand apart.
    let has_later_addresses = machines().any(|(_, machine)| !machine.nics.is_empty());
    let mut headings = texts(HEADINGS.split(' '));
    headings.extend(has_later_addresses.then(|| "laterAddresses".to_owned()));
    headings.push("macAddresses".to_owned());

    let rows = machines().map(|(cluster, machine)| {
        let mut cells = first_cells(cluster, machine);
        if has_later_addresses {
            cells.push(texts(machine.nics.iter().skip(1).flat_map(|nic| &nic.addresses)).join(" "));
        }
        cells.push(machine.mac_addresses.join(" "));
        cells
    });
    spreadsheet::csv([headings].into_iter().chain(rows))
}

fn first_cells(cluster: &str, machine: &PlannedMachine) -> Vec<String> {
    let names = [cluster, &machine.name, machine.role.name(), &machine.pool, &machine.zone];
    let sizes = [machine.cpus, machine.cores_per_socket, machine.memory_mib, machine.disk_gib];
    let disks = texts(machine.data_disks.iter().map(|disk| disk.size_gib)).join(" ");
    let (addresses, gateways) = match machine.nics.first() {
        Some(first) => (&first.addresses, &first.gateways),
        None => (&machine.addresses, &machine.gateways),
    };
    let nameservers = if addresses.is_empty() { &Vec::new() } else { &machine.nameservers };
    [
        texts(names),
        texts(sizes),
        vec![disks, machine.datastore.clone(), machine.networks.join(", ")],
        [addresses, gateways, nameservers].map(|list| list.join(" ")).into(),
    ]
    .concat()
}
