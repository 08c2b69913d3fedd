//! Collects the steps, and holds back any that would print a secret.

use std::collections::HashSet;

use serde_json::Value;

use super::capacity::Capacity;
use super::step::{
    Action, Aspect, Doom, Expected, Goal, Manifest, Procedure, Refusal, Remark, Step, Target, Task,
};
use crate::cluster::spelling;
use crate::diagnostic::secret_keys::is_likely_secret;
use crate::diff::changes::MemberChange;
use crate::diff::work::Work;
use crate::model::Kind;

pub struct Builder<'a> {
    pub work: &'a Work<'a>,
    pub capacity: Capacity,
    /// The sets whose machines a step has recorded.
    pub recorded_sets: HashSet<String>,
    procedure: Procedure,
    has_backup: bool,
}

impl<'a> Builder<'a> {
    pub fn new(work: &'a Work<'a>) -> Self {
        let plan = work.plan;
        let procedure = Procedure {
            infra_id: plan.infra_id.to_string(),
            domain: plan.domain.clone(),
            ipam_api_version: Kind::IpAddress.api_version(plan.ipam_version),
            ..Procedure::default()
        };
        let (capacity, recorded_sets) = (Capacity::default(), HashSet::new());
        Self { work, capacity, recorded_sets, procedure, has_backup: false }
    }

    pub fn run(&mut self, goal: Goal, subject: &str, actions: Vec<Action>) {
        self.screen(subject, &subject.into());
        for action in &actions {
            self.screen_action(subject, action);
        }
        if !actions.is_empty() {
            self.procedure.steps.push(Step::Run { goal, subject: subject.to_owned(), actions });
        }
    }

    pub fn manual(&mut self, task: Task) {
        self.procedure.steps.push(Step::Manual(task));
    }

    pub fn remark(&mut self, remark: Remark) {
        self.procedure.steps.push(Step::Remark(remark));
    }

    /// Labels and taints that hold a secret are not checked, since the script would have to print them.
    pub fn expect(&mut self, mut expected: Expected) {
        let holds_secret = |(aspect, words): &(Aspect, String)| {
            let mut entries = words.split(' ').filter_map(|entry| entry.split_once('='));
            // A taint's effect follows its value.
            matches!(aspect, Aspect::Labels | Aspect::Taints)
                && entries.any(|(key, value)| {
                    is_likely_secret(key, value.split(':').next().unwrap_or(value))
                })
        };
        let secret =
            expected.old.iter().chain(&expected.new).filter(|checked| holds_secret(checked));
        let secret = Vec::from_iter(secret.map(|(aspect, _)| *aspect));
        expected = expected.without(|aspect| secret.contains(&aspect));
        // What is left may no longer tell an old Machine from a new one.
        if secret.contains(&Aspect::Taints)
            && matches!(expected.doom, Some(Doom::UnlessMachineIsNew))
        {
            expected.doom = Some(Doom::Always);
        }
        for (aspect, value) in expected.old.iter().chain(&expected.new) {
            if *aspect == Aspect::Server && spelling::without_login(value) != *value {
                self.refuse_secret(expected.target.name());
            }
            self.screen(expected.target.name(), &value.as_str().into());
        }
        self.procedure.expected.push(expected);
    }

    /// One backup comes before the first step that takes a control-plane machine.
    pub fn back_up_etcd(&mut self) {
        if !std::mem::replace(&mut self.has_backup, true) {
            self.manual(Task::BackUpEtcd);
        }
    }

    pub fn manifest(&mut self, target: Target, object: &Value) -> Manifest {
        self.screen(target.name(), object);
        Manifest { target, json: object.to_string() }
    }

    /// A manifest and a VM are screened as they are made.
    fn screen_action(&mut self, subject: &str, action: &Action) {
        match action {
            Action::Patch { patch, .. } => self.screen(subject, patch),
            Action::EditMachines { patch, edits, .. } => {
                patch.iter().for_each(|patch| self.screen(subject, patch));
                self.screen(subject, &serde_json::to_value(edits).unwrap_or_default());
            }
            Action::EditInfrastructure { edit, .. } => {
                self.screen(subject, &serde_json::to_value(edit).unwrap_or_default());
            }
            _ => {}
        }
    }

    /// Refuses the steps if a value that they would print may be a secret.
    pub fn screen(&mut self, subject: &str, value: &Value) {
        if self.procedure.refusals.is_empty() && self.work.sides.secrets().may_be_in(value) {
            self.refuse_secret(subject);
        }
    }

    /// The first object is enough to name.
    fn refuse_secret(&mut self, subject: &str) {
        if self.procedure.refusals.is_empty() {
            let subject = self.work.sides.secrets().mask_text(subject);
            self.procedure.refusals.push(Refusal::MayHoldSecret(subject));
        }
    }

    pub fn why_left_alone(&self, member: &MemberChange) -> Option<Remark> {
        let name = || self.work.sides.secrets().mask_name(&member.subject.name);
        match self.work.may_touch(member) {
            true => None,
            false if self.work.is_unplanned(member) => Some(Remark::Unplanned(name())),
            false => Some(Remark::Unmanaged(name())),
        }
    }

    /// Whether some set's machines stay where they were, though the set moves.
    pub fn leaves_machines_behind(&self) -> bool {
        self.procedure.steps.iter().any(|step| matches!(step, Step::Remark(Remark::Lagging(_))))
    }

    pub fn finish(self) -> Procedure {
        if self.procedure.refusals.is_empty() {
            Procedure { capacity: self.capacity, ..self.procedure }
        } else {
            Procedure::refused(self.procedure.refusals)
        }
    }
}
