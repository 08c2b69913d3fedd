//! What the machine-config operator does with the templates of MachineSets.
//!
//! In a cluster that runs 4.22 or later it keeps each set's template at the release's boot image, unless it is turned off.

use std::collections::HashSet;

use super::{Subject, is_windows};
use crate::diagnostic::{Code, Place, Report};
use crate::model::{Action, InventoryPath};
use crate::plan::{MachineSet, Pool, Zone};

const OPT_OUT: &str = "or turn off `managedBootImages` in the MachineConfiguration `cluster`";

pub fn machine_sets_can_be_updated(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    if !plan.has_managed_boot_images || !subject.writes_machine_api() {
        return;
    }
    let declared: HashSet<Workspace<'_>> =
        plan.zones.iter().map(|zone| Workspace::of(zone)).collect();
    let mut reported = HashSet::new();
    // The operator passes over Windows machines.
    for (source, pool) in
        subject.pools().filter(|(_, pool)| pool.is_made_by_sets() && !is_windows(pool))
    {
        let is_declared = |set: &MachineSet| declared.contains(&Workspace::of(&set.zone));
        if !pool.machine_sets.iter().all(is_declared) {
            let own = source.topology();
            let place =
                own.and_then(|own| own.datastore.given_place().or(own.resource_pool.given_place()));
            let Some(place) = place else { continue };
            let message = format!(
                "the MachineSets of `{}` match no failure domain, so their boot image is not updated, and some builds degrade the machine-config operator",
                pool.name
            );
            let help = format!(
                "give the pool failure domains of its own, with this datastore and resource pool and new `zone` names; {OPT_OUT}"
            );
            report.add(Code::UnmanagedBootImage, place, message, help).unless_faulted([place]);
            continue;
        }
        let places = pool.machine_sets.iter().filter_map(|set| template_elsewhere(pool, set));
        for place in places.filter(|place| reported.insert(*place)) {
            let message = format!(
                "this template is not in the folder of the machines of `{}`, so the machine-config operator will replace it in their MachineSets",
                pool.name
            );
            let help = format!("keep the template in that folder; {OPT_OUT}");
            report.add(Code::ReplacedTemplate, place, message, help).unless_faulted([place]);
        }
    }
}

/// The line of a set's template, if that is in another folder than its machines.
fn template_elsewhere(pool: &Pool, set: &MachineSet) -> Option<Place> {
    let keys = ["spec", "template", "spec", "providerSpec", "value", "template"];
    let patched = pool.patches_of_set(set).into_iter().rev().find_map(|patch| patch.get(&keys));
    let (template, place) = match patched.map(|patch| (&patch.action, patch.place)) {
        Some((Action::Replace(value), place)) => (value.as_str()?, place),
        _ => (set.zone.template.as_str(), set.zone.template_place?),
    };
    let is_elsewhere =
        template.starts_with('/') && InventoryPath::new(template).parent() != set.zone.folder.path;
    is_elsewhere.then_some(place)
}

/// The operator finds a set's failure domain by these five values.
#[derive(PartialEq, Eq, Hash)]
struct Workspace<'a> {
    server: &'a str,
    datacenter: &'a str,
    datastore: &'a str,
    resource_pool: &'a InventoryPath,
    vm_group: Option<&'a str>,
}

impl<'a> Workspace<'a> {
    fn of(zone: &'a Zone) -> Self {
        Self {
            server: &zone.server,
            datacenter: &zone.datacenter.typed,
            datastore: zone.written_datastore(),
            resource_pool: &zone.resource_pool,
            vm_group: zone.host_group.as_ref().map(|group| group.vm_group.as_str()),
        }
    }
}
