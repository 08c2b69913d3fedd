//! A pool file, for MachineSets that are kept in git.

use std::collections::HashMap;

use super::control_plane::ControlPlane;
use super::document::Pool;
use super::keys::Size;
use super::pools::{self, Surroundings};
use super::proof::{self, Attempt, Blame, Progress};
use super::secrets;
use super::survey::{MOST_NAMED, Survey};
use super::text::comment;
use super::unmanaged::{Reason, forget_command};
use super::zones::{Origin, Zones};
use crate::cluster::{Member, RunningCluster};
use crate::diagnostic::{Code, Problem, words};
use crate::model::{InfraId, Install, Kind, names};
use crate::plan::Plan;

/// The file is written, checked and written again, until it gives back every object.
pub struct PoolImport<'a> {
    infra_id: InfraId,
    install: Install,
    survey: Survey<'a>,
    /// The names of the pools that the project's own files have, and keep.
    taken: Vec<String>,
    /// The pools of the last file.
    pools: Vec<Pool<'a>>,
}

fn refusal(message: String, help: impl Into<String>) -> Problem {
    Problem::new(Code::CannotImport, message, help)
}

impl<'a> PoolImport<'a> {
    /// The project's infra ID, which the objects must agree with; or theirs, if the project has none.
    pub fn infra_id_of(objects: &RunningCluster, plan: &Plan) -> Result<InfraId, Problem> {
        let labelled = |member: &Member| {
            member.spec.machine_labels.get()?.get(names::CLUSTER_LABEL)?.parse().ok()
        };
        let members = objects.objects(Kind::MachineSet).chain(objects.objects(Kind::Machine));
        let mut theirs = members.filter_map(|member| Some((member.name(), labelled(member)?)));
        let first = if plan.infra_id_is_derived { theirs.next() } else { None };
        let infra_id = first.map_or_else(|| plan.infra_id.clone(), |(_, infra_id)| infra_id);
        match theirs.find(|(_, other)| *other != infra_id) {
            Some((name, other)) => Err(refusal(
                format!(
                    "`{}` is of the cluster `{other}`, and not of `{infra_id}`",
                    secrets::masked(name)
                ),
                "give the objects of one cluster, with that cluster's config",
            )),
            None => Ok(infra_id),
        }
    }

    /// `plan` is that of the project, under the objects' infra ID and with the pool files that it has.
    pub fn new(
        objects: &'a RunningCluster,
        plan: &Plan,
        lacks_infra_id: bool,
    ) -> Result<Self, Problem> {
        let is_compute = |machine: &Member| !machine.is_control_plane();
        if let Some(name) = objects.misplaced.first() {
            let message = format!(
                "`{}` is outside the one namespace in which it works",
                secrets::masked(name)
            );
            return Err(refusal(
                message,
                "give the objects as they are applied, as `kustomize build` or `helm template` prints them",
            ));
        } else if !objects.has(Kind::MachineSet) && !objects.single_machines().any(is_compute) {
            let help = "give the files that have them, or what `kustomize build` or `helm template` prints";
            return Err(refusal(
                "these files have no MachineSet and no compute Machine".to_owned(),
                help,
            ));
        }
        let autoscalers = objects.autoscalers();
        let is_uncounted = |set: &&Member| {
            set.spec.replicas.get().is_none() && !autoscalers.contains_key(set.name())
        };
        if let Some(set) = objects.objects(Kind::MachineSet).find(is_uncounted) {
            let message = format!(
                "the MachineSet `{}` has no number of `replicas` and no MachineAutoscaler",
                secrets::masked(set.name())
            );
            return Err(refusal(
                message,
                "give the file of its autoscaler too, or add the `replicas` that the cluster has",
            ));
        }

        let (infra_id, mut survey) = (plan.infra_id.clone(), Survey::new(Zones::of_plan(plan)));
        if lacks_infra_id {
            survey.notes.push(format!("Set `infraID: {infra_id}` in capvgen.yaml: the pools' names and labels follow from it."));
        }
        survey.add_compute(objects, &infra_id, Install::Ipi)?;
        survey.unmanaged.extend(survey.idle_sets.drain(..).map(|set| (set.name, Reason::Idle)));
        if let Some(zone) = survey.zones.iter().find(|zone| zone.origin == Origin::Machines) {
            let mut inside = survey.candidates.iter().filter(|found| found.zone == zone.name);
            let (name, place) = (inside.next().map_or("", |found| found.name), &zone.topology);
            return Err(refusal(
                format!("`{name}` is in none of the config's failure domains"),
                format!(
                    "add one for `{}` in the datacenter `{}` of `{}`",
                    place.compute_cluster, place.datacenter, place.server
                ),
            ));
        }
        // A file in git is applied as it stands, so the cluster has been told of these counts.
        let counted =
            objects.objects(Kind::MachineSet).filter(|set| set.spec.replicas.get().is_some());
        let counted =
            Vec::from_iter(counted.map(Member::name).filter(|name| autoscalers.contains_key(name)));
        if !counted.is_empty() {
            survey.notes.push(format!(
                "`gitops` writes an autoscaled set without `replicas`, so the first apply would reset {} to one machine. Before it, run this for each: {}",
                words::some_of(&counted, MOST_NAMED),
                forget_command("machinesets.machine.openshift.io/NAME", false),
            ));
        }

        let taken = taken_names(objects, plan, &infra_id, &mut survey.notes);
        Ok(Self { infra_id, install: plan.install, survey, taken, pools: Vec::new() })
    }

    /// A pool states its whole size and its zones, so that it inherits nothing from the config.
    pub fn file(&mut self) -> String {
        let around = Surroundings {
            infra_id: &self.infra_id,
            install: self.install,
            zones: None,
            size: Size::default(),
            control_plane: &ControlPlane::none(),
            idle_sets: &[],
            taken: &self.taken,
        };
        self.pools = pools::gather(&self.survey.candidates, &around);
        comment(&Vec::from_iter(self.survey.all_notes()).join("\n"))
            + &String::from_iter(self.pools.iter().map(Pool::to_yaml))
    }

    /// Gives each object its patch. Fails at the first that no pool gives back.
    pub fn revise(&mut self, attempt: &Attempt<'_>) -> Result<Progress, Problem> {
        let outcome = proof::compare(&mut self.survey.candidates, attempt);
        if outcome.has_new_patches {
            return Ok(Progress::Changed);
        }
        let (blame, mut refused) = (Blame::new(attempt, &self.pools), HashMap::new());
        for error in attempt.errors {
            if error.can_be_allowed {
                self.survey.notes.push(format!(
                    "Add `{}` to `allow`: {}.",
                    error.code, error.diagnostic.message
                ));
                continue;
            }
            let members = blame.of(error).map(|(_, members)| members).unwrap_or_default();
            refused.extend(
                members
                    .iter()
                    .map(|index| (*index, Reason::Refused(error.diagnostic.message.clone()))),
            );
        }
        let has_errors = attempt.errors.iter().any(|error| !error.can_be_allowed);
        self.survey.leave_out(if has_errors { refused } else { outcome.failures });
        match self.survey.unmanaged.first_key_value() {
            Some((name, reason)) => Err(refusal(
                format!("`{}` cannot be imported: {reason}", secrets::masked(name)),
                "correct it; or leave its file out, and list its name under `unmanaged` in capvgen.yaml",
            )),
            None => Ok(Progress::Settled),
        }
    }

    pub fn into_notes(self) -> Vec<String> {
        self.survey.all_notes().collect()
    }
}

/// The names of the project's pools that are to stay. A pool that has one of these objects already
/// is the one that the new file replaces.
fn taken_names(
    objects: &RunningCluster,
    plan: &Plan,
    infra_id: &InfraId,
    notes: &mut Vec<String>,
) -> Vec<String> {
    let mut members = objects.objects(Kind::MachineSet).chain(objects.objects(Kind::Machine));
    let has_installers_workers =
        members.any(|member| names::is_of_workers(member.name(), infra_id));
    let mut taken = Vec::new();
    for pool in &plan.compute {
        let is_replaced = if pool.is_made_by_sets() {
            pool.machine_sets
                .iter()
                .any(|set| objects.object(Kind::MachineSet, &set.name).is_some())
        } else {
            pool.machines
                .iter()
                .any(|machine| objects.object(Kind::Machine, &machine.name).is_some())
        };
        match pool.file {
            Some(_) if is_replaced => {
                notes.push(format!(
                    "The project's pool `{}` has some of these objects already: remove it.",
                    pool.name
                ));
            }
            None if has_installers_workers && !pool.is_static => {}
            _ => taken.push(pool.name.clone()),
        }
    }
    taken
}
