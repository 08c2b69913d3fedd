//! What a plan expects of Cluster API's Machines and VSphereMachines.

use super::Expectation;
use crate::cluster::cluster_api::as_kargs_tell;
use crate::cluster::fact::Fact;
use crate::cluster::{Class, Source, Stated};
use crate::model::{Kind, Role, names};
use crate::plan::Machine;

impl Expectation<'_> {
    pub(super) fn cluster_api(&mut self) {
        let (plan, running) = (self.plan, self.running);
        // Clusters in different namespaces may have chosen the same name.
        let find = |kind: Kind, name: &str| {
            let mut namesakes = running.namesakes(Source::Object(kind), name);
            namesakes
                .find(|found| found.key.namespace == plan.namespace())
                .or(running.object(kind, name))
        };
        for pool in plan.every_pool() {
            let is_expected = pool.cluster_api_set(&plan.sets).is_some()
                || pool
                    .machines
                    .iter()
                    .any(|machine| find(Kind::VSphereMachine, &machine.name).is_some());
            if !is_expected && pool.role != Role::Bootstrap && !pool.machines.is_empty() {
                self.note(Fact::WithoutClusterApi { pool: pool.name.clone() });
            }
            for (Machine { name, .. }, member) in self.managed_machines(pool) {
                // Each API version has the failure domain on another kind.
                let machine = find(Kind::ClusterApiMachine, name);
                let is_on_machine =
                    machine.is_some_and(|found| found.spec.deployment_zone.get().is_some());
                for kind in [Kind::VSphereMachine, Kind::ClusterApiMachine] {
                    let mut spec = as_kargs_tell(member.spec.clone());
                    if spec.deployment_zone.get().is_none()
                        || is_on_machine != (kind == Kind::ClusterApiMachine)
                    {
                        spec.deployment_zone = Stated::Unknown;
                    }
                    if plan.namespace.is_none() {
                        // The installer attaches the tags by itself.
                        spec.tags = Stated::Unknown;
                    }
                    match find(kind, name) {
                        Some(found) => self.pair(found, &member.subject, spec),
                        None if is_expected
                            && pool.role != Role::Bootstrap
                            && running.has(kind) =>
                        {
                            self.lack(kind, name, &member.subject, spec);
                        }
                        None => {}
                    }
                }
            }
        }

        // A management cluster has the machines of other clusters too.
        for found in
            running.objects(Kind::VSphereMachine).chain(running.objects(Kind::ClusterApiMachine))
        {
            let is_ours = match &found.state().owning_infra_id {
                Some(infra_id) => *infra_id == plan.infra_id,
                None => names::after_infra_id(found.name(), &plan.infra_id).is_some(),
            };
            let is_planned = self.planned.planned(Class::Machine, found.name()).is_some();
            if is_ours && !is_planned && plan.manages_name(found.name()) {
                self.unplanned(found);
            }
        }
    }
}
