//! What an active ControlPlaneMachineSet would undo.
//!
//! It compares the whole provider's spec of each Machine with its one template, to which it adds
//! only the place, the networks and the template of the machine's failure domain.

use super::Subject;
use crate::diagnostic::{Code, Place, Report};
use crate::model::{ControlPlaneSet, Set};
use crate::plan::Machine;

const WITHOUT_SET: &str =
    "if the cluster has no active set, say so with `install: upi` or `controlPlaneMachineSet`";

pub fn hosts_are_alike(subject: &Subject<'_>, report: &mut Report) {
    let source = &subject.sources.control_plane;
    let Some(file) = source.file else { return };
    if !subject.has_active_set() {
        return;
    }
    let bootstrap = file.hosts.len().saturating_sub(source.hosts().len());
    for host in file.hosts.iter().skip(bootstrap) {
        let in_provider_spec =
            host.patch.get().and_then(|patch| patch.get(&["spec", "providerSpec"]));
        let own = [
            (host.size_place(), "size", "set it for the whole pool"),
            (host.topology_place(), "place", "pin the host to a failure domain that has it"),
            (
                in_provider_spec.map(|patch| patch.place),
                "providerSpec",
                "move it to the pool's `patch`",
            ),
        ];
        for (place, noun, remedy) in own {
            let Some(place) = place else { continue };
            let message = format!(
                "the ControlPlaneMachineSet would replace a machine that has its own {noun}"
            );
            report.add(Code::UndoneBySet, place, message, format!("{remedy}; {WITHOUT_SET}"));
        }
    }
}

/// One thing that the set takes from the last machine, and gives to all.
struct Compared {
    noun: &'static str,
    is_same: fn(&Machine, &Machine) -> bool,
    place: fn(&Machine) -> Option<Place>,
    remedy: &'static str,
}

const COMPARED: [Compared; 3] = [
    Compared {
        noun: "tags",
        is_same: |a, b| a.zone.tag_ids == b.zone.tag_ids,
        place: |machine| machine.zone.places.tag_ids,
        remedy: "give all their failure domains the same `tagIDs`, or give the pool `master` its own `topology.tagIDs`",
    },
    Compared {
        noun: "nameservers",
        is_same: |a, b| {
            let [ours, theirs] =
                [a, b].map(|machine| machine.nameservers().iter().map(|server| &server.typed));
            ours.eq(theirs) || a.network.is_none() || b.network.is_none()
        },
        place: |machine| machine.network.as_ref()?.nameservers_place,
        remedy: "give every control-plane host the same nameservers, in the same order",
    },
    Compared {
        noun: "number of static addresses",
        is_same: |a, b| a.addresses().len() == b.addresses().len(),
        place: |machine| Some(machine.addresses().last()?.place),
        remedy: "give every control-plane host as many addresses",
    },
];

pub fn machines_match_the_set(subject: &Subject<'_>, report: &mut Report) {
    let (plan, source) = (subject.plan, &subject.sources.control_plane);
    let machines = &plan.control_plane.machines;
    let Some(last) = machines.last() else { return };
    let hosts = source.hosts();
    // A host's own tags have their own finding. A machine without its addresses has one too, since
    // its host is missing or its range has run out.
    let has_own_finding = hosts.iter().any(|host| host.topology.is_some())
        || !hosts.is_empty() && hosts.len() != machines.len()
        || source.file.is_some_and(|file| !file.addresses.is_unset())
            && machines.iter().any(|machine| machine.network.is_none());
    let replaces_at_once =
        subject.has_active_set() && plan.control_plane_set == ControlPlaneSet::Active;
    if !replaces_at_once || has_own_finding {
        return;
    }
    let devices = || hosts.iter().filter_map(|host| host.device);
    let premises = Vec::from_iter(
        devices()
            .flat_map(|device| [device.ip_addrs.place, device.nameservers.place])
            .chain(machines.iter().filter_map(|machine| machine.zone.places.tag_ids)),
    );
    let is_sound = devices().all(|device| {
        !device.ip_addrs.is_empty() && device.ip_addrs.is_sound() && device.nameservers.is_sound()
    });
    if !is_sound {
        return;
    }
    // A config alone must give the installer's files, whatever the cluster then makes of them. And
    // where no set is written or stated, the project may be one for UPI that does not say so.
    let is_certain = plan.sets.contains(&Set::MachineApi) || plan.install_is_stated;
    let code =
        if source.file.is_some() && is_certain { Code::UndoneBySet } else { Code::DiffersFromSet };
    for Compared { noun, is_same, place, remedy } in COMPARED {
        let Some(odd) = machines.iter().find(|machine| !is_same(machine, last)) else { continue };
        let message = format!(
            "the ControlPlaneMachineSet gives every machine the {noun} of `{}`, and so replaces `{}`",
            last.name, odd.name
        );
        let place = place(odd).or(place(last)).unwrap_or(plan.name_place);
        report
            .add(code, place, message, format!("{remedy}; {WITHOUT_SET}"))
            .unless_faulted(premises.iter().copied());
    }
}
