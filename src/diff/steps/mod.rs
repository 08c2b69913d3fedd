//! The ordered steps that bring a running cluster to what its files say.
//!
//! What new machines need comes first. Then sets grow, machines change in place, and machines are
//! added, replaced and removed. Sets shrink and go only after that, and the settings come last.

mod builder;
mod capacity;
mod control_plane;
mod expected;
mod infrastructure;
mod machine;
mod machines;
mod order;
mod patch;
mod sets;
mod step;
mod user;

use std::collections::HashSet;

use indexmap::IndexSet;

use builder::Builder;
pub use capacity::{Capacity, Hardware};
pub use step::*;

use super::cause::{Cause, Need};
use super::changes::OldSide;
use super::hazards::{Finding, unproven_templates};
use super::setting::{self, AfterInstall};
use super::work::Work;
use crate::cluster::{Field, Reach, spelling};
use crate::model::{Effect, Kind, Set};
use crate::plan::{Plan, Zone};

pub fn plan(work: &Work<'_>, hazards: &[Finding]) -> Procedure {
    let refusals = refusals(work, hazards);
    if !refusals.is_empty() {
        return Procedure::refused(refusals);
    }
    let mut builder = Builder::new(work);
    let infrastructure = infrastructure::edits(work);

    infrastructure.add_new_entries(&mut builder);
    provide_for_new_machines(&mut builder, hazards);
    sets::add_and_grow(&mut builder);
    machines::update_in_place(&mut builder);
    machines::move_all(&mut builder, &infrastructure);
    sets::shrink_and_replace(&mut builder);
    infrastructure.remove_old_entries(&mut builder);
    user::surroundings(&mut builder);
    settings(&mut builder);

    let mut procedure = builder.finish();
    if procedure.refusals.is_empty() && is_more_than_an_apply(&procedure) {
        procedure.steps.insert(0, Step::Manual(Task::PauseArgoCd));
        procedure.steps.push(Step::Remark(Remark::ResumeArgoCd));
    }
    procedure
}

/// A new failure domain gets its template even if no machine uses it yet, since a later review takes it for granted.
fn provide_for_new_machines(builder: &mut Builder<'_>, hazards: &[Finding]) {
    let plan = builder.work.plan;
    let lacking = hazards.iter().filter_map(|finding| match &finding.cause {
        Cause::Lacks(need) => Some(need.clone()),
        _ => None,
    });
    let mut needs = IndexSet::<Need>::from_iter(lacking);
    needs.extend(unproven_templates(builder.work));
    if plan.pools().any(|pool| !pool.is_made_by_user()) {
        let (added, kept) = builder.work.added_and_kept_zones();
        let template = |zone: &&Zone| Need::template(&zone.server, &zone.template);
        let kept = HashSet::<Need>::from_iter(kept.iter().map(template));
        needs.extend(added.iter().map(template).filter(|need| !kept.contains(need)));
    }
    for need in needs {
        match need {
            Need::Template { name, server } => {
                builder.screen(&name, &[&*name, &server].as_slice().into());
                let home = template_home(plan, &name, &server).map(Box::new);
                builder.manual(Task::MakeTemplate { name, server, home });
            }
            Need::Secret(name) => builder.manual(Task::CreateUserDataSecret(name)),
            // These come with their entries in the Infrastructure.
            Need::VCenter(_) | Need::FailureDomain(_) => {}
        }
    }
}

fn template_home(plan: &Plan, name: &str, server: &str) -> Option<TemplateHome> {
    let zone = plan
        .zones
        .iter()
        .find(|zone| zone.server == server && spelling::bare_name(&zone.template) == name)?;
    let stated_folder = zone.template.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    Some(TemplateHome {
        server: GovcUrl::new(plan, server),
        datacenter: zone.datacenter.path.to_string(),
        folder: stated_folder.unwrap_or_else(|| zone.folder.path.to_string()),
        datastore: zone.datastore.to_string(),
        resource_pool: zone.resource_pool.to_string(),
    })
}

fn refusals(work: &Work<'_>, hazards: &[Finding]) -> Vec<Refusal> {
    let (sides, mut refusals) = (work.sides, Vec::new());
    if hazards.iter().any(|finding| finding.cause.forbids_steps()) {
        refusals.push(Refusal::Hazard);
    }
    for member in work.sets.iter().map(|set| set.change).chain(work.control_plane_set) {
        if member.changes.iter().any(|change| change.effect == Effect::Refused) {
            refusals.push(Refusal::Refused(sides.secrets().mask_name(&member.subject.name)));
        }
    }
    if control_plane::is_undone_by_set(work) {
        refusals.push(Refusal::UndoneBySet);
    }
    let machines = work.machines.iter().filter(|machine| machine.change.effect.touches_vms());
    if let Some(subject) = machines
        .map(|machine| &machine.change.subject)
        .find(|subject| sides.changes_hands(&subject.pool))
    {
        refusals.push(Refusal::ChangesHands(subject.pool.clone()));
    }

    let is_all_the_users = work.plan.pools().all(|pool| pool.is_made_by_user());
    let has_every_object =
        sides.old.cluster().has(Kind::Machine) && work.plan.sets.contains(&Set::MachineApi);
    if work.plan.is_for_a_management_cluster() && !is_all_the_users {
        refusals.push(Refusal::ManagementCluster);
    } else if matches!(sides.old, OldSide::Manifests(_)) && !has_every_object
        || !sides.has_machine_api && !is_all_the_users
    {
        refusals.push(Refusal::TooLittleKnown);
    }
    refusals
}

fn settings(builder: &mut Builder<'_>) {
    let mut told = Vec::new();
    for change in &builder.work.settings {
        let Field::Setting(reach, _) = &change.field else { continue };
        let path = change.setting_path();
        match setting::after_install(&path) {
            _ if *reach == Reach::Login => {}
            // One step does for all the settings that an object holds.
            AfterInstall::ChangedIn(holder) if !told.contains(&holder) => {
                told.push(holder);
                let is_held =
                    |path: &String| setting::after_install(path) == AfterInstall::ChangedIn(holder);
                let paths =
                    builder.work.settings.iter().map(|other| other.setting_path()).filter(is_held);
                builder.manual(Task::ChangeSettings { paths: paths.collect(), holder });
            }
            AfterInstall::Unused => builder.remark(Remark::InstallOnly(path)),
            AfterInstall::ChangedIn(_)
            | AfterInstall::Fixed
            | AfterInstall::OwnOption
            | AfterInstall::Elsewhere => {}
        }
    }
}

/// Whether Argo CD, which applies every file at once, would do something else than the steps do.
fn is_more_than_an_apply(procedure: &Procedure) -> bool {
    let is_more = |action: &Action| match action {
        Action::AwaitHealth { .. }
        | Action::Apply(_)
        | Action::Patch { .. }
        | Action::Grow { .. } => false,
        Action::AddMachine { .. } | Action::ConfirmRoll(_) | Action::EditMachines { .. } => false,
        Action::AwaitMaster { start, claims, .. } => {
            *start == Start::Deletion || !claims.is_empty()
        }
        _ => true,
    };
    let has_a_need = procedure.steps.iter().any(|step| {
        matches!(
            step,
            Step::Manual(
                Task::MakeTemplate { .. } | Task::CreateUserDataSecret(_) | Task::AddLogin(_)
            )
        )
    });
    procedure.objects().next().is_some() && (has_a_need || procedure.actions().any(is_more))
}
