//! Compares what a draft renders with the objects that it was made from, value for value.

use std::collections::HashMap;

use serde_json::Value;

use super::candidate::{Candidate, Form};
use super::control_plane;
use super::document::Pool;
use super::original;
use super::patch::{self, Patch};
use super::unmanaged::Reason;
use crate::diagnostic::{FieldPath, Shown, Sources, Step};
use crate::model::{Kind, Role, Set};
use crate::plan::Plan;
use crate::render::{self, machine_api};

/// The files of one round, as they were read, planned and checked.
pub struct Attempt<'a> {
    /// As much of the plan as could be worked out.
    pub plan: Option<&'a Plan>,
    pub errors: &'a [Shown],
    pub warnings: &'a [Shown],
    pub sources: &'a Sources,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The files must be written and checked again.
    Changed,
    /// Nothing more can be corrected. If the attempt had no error, it is proven.
    Settled,
}

/// The objects that a plan renders, by their kinds and names.
struct Rendered(HashMap<(Kind, String), Value>);

impl Rendered {
    /// Renders `gitops`, and the control-plane Machines.
    fn of(plan: &Plan) -> Self {
        let gitops = render::to_compare(plan, &[Set::Gitops].into());
        let pool = &plan.control_plane;
        let masters = pool.machines.iter().map(|machine| {
            machine_api::machine_json(plan, pool, machine, &pool.patches_of_machine(machine))
        });
        let with_key = |object: Value| {
            let text = |keys| original::text(&object, keys);
            let kind = Kind::parse(text(&["apiVersion"])?, text(&["kind"])?)?;
            let name = text(&["metadata", "name"])?.to_owned();
            Some(((kind, name), original::essence(object)))
        };
        Self(
            gitops
                .iter()
                .map(|pending| pending.object())
                .chain(masters)
                .filter_map(with_key)
                .collect(),
        )
    }

    fn take(&mut self, kind: Kind, name: &str) -> Option<Value> {
        self.0.remove(&(kind, name.to_owned()))
    }

    /// The least patch that the candidate's rendered object still needs, if that was rendered.
    fn shortfall(&mut self, candidate: &Candidate<'_>, original: &Value) -> Option<Patch> {
        let mut ours = self.take(candidate.kind()?, candidate.name)?;
        if candidate.role == Role::ControlPlane {
            control_plane::reduce(&mut ours, Kind::Machine);
        }
        Some(patch::between(ours.as_object()?, original.as_object()?))
    }

    fn has_autoscaler_of(&mut self, candidate: &Candidate<'_>) -> bool {
        let Form::Set { count, autoscaler: Some(name) } = candidate.form else { return true };
        let ours = self.take(Kind::MachineAutoscaler, name).unwrap_or_default();
        let bound = |key| original::get(&ours, &["spec", key])?.as_u64();
        original::text(&ours, &["spec", "scaleTargetRef", "name"]) == Some(candidate.name)
            && bound("minReplicas") == Some(count.least())
            && bound("maxReplicas") == count.autoscaling.map(|bounds| bounds.max_replicas)
    }
}

/// What one comparison of every candidate found.
#[derive(Default)]
pub struct Outcome {
    /// Some candidate has been given a patch, which the draft did not have yet.
    pub has_new_patches: bool,
    /// The candidates that differ in spite of their patches, by their indexes.
    pub failures: HashMap<usize, Reason>,
}

/// The first difference that is found in a candidate becomes its patch.
pub fn compare(candidates: &mut [Candidate<'_>], attempt: &Attempt<'_>) -> Outcome {
    let Some(plan) = attempt.plan else { return Outcome::default() };
    let (mut rendered, mut outcome) = (Rendered::of(plan), Outcome::default());
    let field = |keys: &[&'static str]| keys.iter().map(|key| Step::Key((*key).into())).collect();
    for (index, candidate) in candidates.iter_mut().enumerate() {
        let Some(original) = &candidate.original else { continue };
        let differing: FieldPath = match rendered.shortfall(candidate, &original.essence) {
            // An error may be why it was not rendered.
            None if !attempt.errors.is_empty() => continue,
            None => field(&["metadata", "name"]),
            Some(_) if !rendered.has_autoscaler_of(candidate) => field(&["spec", "replicas"]),
            Some(patch) if patch.is_empty() => continue,
            Some(patch) if candidate.patch.is_some() => patch::first_field(&patch),
            Some(patch) => {
                (candidate.patch, outcome.has_new_patches) = (Some(patch), true);
                continue;
            }
        };
        // The control plane is never applied, so what differs there is left for drift to tell.
        if candidate.role == Role::Compute {
            outcome.failures.insert(index, Reason::Differs(differing));
        }
    }
    outcome
}

/// Finds the pool, and the candidates, that an error in a pool file is about.
pub struct Blame<'a, 'p> {
    sources: &'a Sources,
    /// Each pool, after the position at which its document starts.
    starts: Vec<((usize, usize), &'a Pool<'p>)>,
}

impl<'a, 'p> Blame<'a, 'p> {
    pub fn new(attempt: &Attempt<'a>, pools: &'a [Pool<'p>]) -> Self {
        let by_name: HashMap<&str, &Pool<'_>> =
            pools.iter().map(|pool| (&*pool.name, pool)).collect();
        let planned = attempt.plan.into_iter().flat_map(Plan::pools);
        // Each pool's document starts with its name.
        let mut starts = Vec::from_iter(planned.filter_map(|pool| {
            Some((attempt.sources.position(pool.file?), *by_name.get(&*pool.name)?))
        }));
        starts.sort_by_key(|(start, _)| *start);
        Self { sources: attempt.sources, starts }
    }

    /// An error in an entry of `machineSets` or `hosts` is about that entry alone.
    pub fn of(&self, error: &Shown) -> Option<(&'a Pool<'p>, &'a [usize])> {
        let position = self.sources.position(error.place);
        let after = self.starts.partition_point(|(start, _)| *start <= position);
        let (start, pool) = self.starts.get(after.checked_sub(1)?)?;
        if start.0 != position.0 {
            return None;
        }
        let members = match self.sources.path(error.place).steps() {
            [Step::Key(key), Step::Index(index), ..] if key == "machineSets" || key == "hosts" => {
                pool.members.get(*index..=*index)?
            }
            _ => &pool.members,
        };
        Some((pool, members))
    }
}
