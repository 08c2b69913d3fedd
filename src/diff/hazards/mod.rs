//! Gathers the hazards of a change: those that the table of effects gives to single fields, and
//! those that take more than one machine to see.

mod addresses;
mod control_plane;
mod needs;
mod routers;
mod zones;

use indexmap::IndexMap;
pub use needs::unproven_templates;
pub use routers::router_nodes;

use super::cause::Cause;
use super::changes::MemberChange;
use super::work::Work;
use crate::cluster::Field;
use crate::model::Hazard;

/// One cause, with all that it concerns.
#[derive(Clone, Debug)]
pub struct Finding {
    pub cause: Cause,
    pub concerns: Vec<Concern>,
}

/// A machine or a set, and the field whose change is hazardous. Without a field it is every change
/// that touches its VMs.
#[derive(Clone, Debug)]
pub struct Concern {
    pub name: String,
    pub field: Option<Field>,
}

#[derive(Default)]
struct Findings(IndexMap<Cause, Vec<Concern>>);

impl Findings {
    fn add(&mut self, cause: Cause, member: &MemberChange, field: Option<Field>) {
        // A field that the report does not name is told by the machine as a whole.
        let field = field.filter(|field| member.change_of(field).is_some());
        self.0.entry(cause).or_default().push(Concern { name: member.subject.name.clone(), field });
    }

    fn add_for_cluster(&mut self, cause: Cause) {
        self.0.entry(cause).or_default();
    }
}

/// Returns the hazards, the worst first.
pub fn find(work: &Work<'_>) -> Vec<Finding> {
    let mut findings = Findings::default();
    for member in work.all {
        if let Some(cause) = &member.cause {
            findings.add(cause.clone(), member, None);
        }
        for change in member.all_changes() {
            if let Some(cause) = &change.cause {
                findings.add(cause.clone(), member, Some(change.field.clone()));
            }
        }
    }
    addresses::held_by_others(work, &mut findings);
    control_plane::quorum(work, &mut findings);
    control_plane::static_replacements(work, &mut findings);
    needs::not_in_cluster(work, &mut findings);
    needs::fixed_vcenters(work, &mut findings);
    routers::none_left(work, &mut findings);
    zones::reshuffled(work, &mut findings);

    let all = findings.0.into_iter().map(|(cause, concerns)| Finding { cause, concerns });
    let mut all = Vec::from_iter(all);
    all.sort_by_key(Finding::hazard);
    all
}

impl Finding {
    pub fn hazard(&self) -> Hazard {
        self.cause.hazard()
    }
}
