//! The lengths of the names that the plan makes up.

use super::Subject;
use crate::diagnostic::{Code, Report, Severity};
use crate::model::{Set, dns};

/// vCenter's limit for a VM or a template.
const VM_NAME_LENGTH: usize = 80;

pub fn names_fit(subject: &Subject<'_>, report: &mut Report) {
    let plan = subject.plan;
    let too_long = |kind: &str, name: &str, limit: usize, whose: &str| {
        let length = name.chars().count();
        (length > limit).then(|| {
            format!("the {kind} name `{name}` has {length} characters, and {whose} allows {limit}")
        })
    };
    for zone in &plan.zones {
        let name = zone.template.rsplit('/').next().unwrap_or_default();
        if let Some(message) = too_long("template", name, VM_NAME_LENGTH, "vCenter") {
            let help = "use a shorter name for the cluster or failure domain, or a `template` with a shorter name";
            report.add(Code::NameTooLong, zone.template_place.unwrap_or(zone.place), message, help);
        }
    }
    for pool in plan.pools() {
        let place = pool.file.unwrap_or(plan.name_place);
        let help = "use a shorter pool name or infra ID";
        // A MachineSet's name is also the value of a label, which the API server would refuse.
        let set = pool.machine_sets.last().filter(|_| plan.sets.contains(&Set::MachineApi));
        if let Some(message) =
            set.and_then(|it| too_long("MachineSet", &it.name, dns::LABEL_LENGTH, "a label"))
        {
            report.add(Code::NameTooLong, place, message, help).severity(Severity::Error);
        } else if let Some(message) =
            pool.machines.last().and_then(|it| too_long("VM", &it.name, VM_NAME_LENGTH, "vCenter"))
        {
            report.add(Code::NameTooLong, place, message, help);
        }
    }
}
