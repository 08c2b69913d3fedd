//! What new machines need, and the old side does not show the cluster to have.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::Findings;
use crate::cluster::{Class, Field, Member, Spec};
use crate::diff::cause::{Cause, Need};
use crate::diff::changes::{MemberChange, OldSide};
use crate::diff::effect::Verb;
use crate::diff::work::{Maker, Work};
use crate::model::names::STAND_IN_VCENTER;
use crate::model::{Install, Role, names};

/// What the cluster is known to have.
struct Stock {
    known: HashSet<Need>,
    /// The part of that which a machine has been made from. A failure domain may name a template that no one made.
    proven: HashSet<Need>,
    /// An Infrastructure that was not saved, or is older than 4.13, lists none.
    knows_domains: bool,
}

/// What a machine of this spec is made from, each with the field that names it.
fn needs_of(spec: &Spec) -> impl Iterator<Item = (Field, Need)> {
    let server = spec.server.text();
    let needs = [
        spec.server.get().map(|server| (Field::Server, Need::VCenter(server.clone()))),
        spec.zone.get().map(|zone| (Field::Zone, Need::FailureDomain(zone.clone()))),
        spec.template.get().map(|path| (Field::Template, Need::template(server, path))),
        spec.user_data_secret.get().map(|name| (Field::UserDataSecret, Need::Secret(name.clone()))),
    ];
    needs.into_iter().flatten()
}

impl Stock {
    fn of(work: &Work<'_>) -> Self {
        let secrets =
            [Role::ControlPlane, Role::Compute].map(|role| Need::Secret(names::user_data(role)));
        let mut stock =
            Self { known: HashSet::from(secrets), proven: HashSet::new(), knows_domains: true };
        let old = work.sides.old.cluster();
        match work.sides.old {
            OldSide::Plan(side) => {
                let plan = side.plan;
                stock.known.extend(
                    plan.vcenters.iter().map(|vcenter| Need::VCenter(vcenter.server.clone())),
                );
                for zone in &plan.zones {
                    stock.known.insert(Need::FailureDomain(zone.name.clone()));
                    // Only the installer that makes the VMs imports a template for each failure domain.
                    if plan.install == Install::Ipi || zone.template_place.is_some() {
                        stock.known.insert(Need::template(&zone.server, &zone.template));
                    }
                }
                let is_user_made = |name: &str| {
                    plan.pools().any(|pool| pool.name == name && pool.is_made_by_user())
                };
                let is_used = |member: &&Member| {
                    !member.subject.class.is_settings()
                        && member.subject.role != Some(Role::Bootstrap)
                        && !is_user_made(&member.subject.pool)
                };
                stock.add_used(old.members().filter(is_used));
            }
            OldSide::Running(running, _) => {
                let domains = running
                    .infrastructure
                    .as_ref()
                    .map_or(&[][..], |found| found.failure_domains());
                stock.knows_domains = !domains.is_empty();
                for domain in domains {
                    stock.known.insert(Need::FailureDomain(domain.name.to_string()));
                    stock.known.insert(Need::template(&domain.server, &domain.topology.template));
                }
                let vcenters = running.infrastructure.iter().flat_map(|found| found.vcenters());
                stock.known.extend(vcenters.map(|vcenter| Need::VCenter(vcenter.server.clone())));
                stock.add_used(old.members());
            }
            OldSide::Manifests(_) | OldSide::Uninstalled(_) => {
                // Manifests do not name their failure domain, and only those that differ are read.
                stock.knows_domains = false;
                stock.add_used(old.members());
                let machines = work.machines.iter().map(|machine| machine.change);
                let changed = machines.chain(work.sets.iter().map(|set| set.change));
                let changed: HashSet<(Class, &str)> = changed
                    .map(|member| (member.subject.class, member.subject.name.as_str()))
                    .collect();
                let is_same =
                    |member: &&Member| !changed.contains(&(member.subject.class, member.name()));
                stock.add_used(work.sides.new.cluster.members().filter(is_same));
            }
        }
        stock
    }

    fn add_used<'m>(&mut self, members: impl Iterator<Item = &'m Member>) {
        for member in members {
            let needs = || needs_of(&member.spec).map(|(_, need)| need);
            self.known.extend(needs());
            let count = member.spec.replicas.get().or(member.spec.min_replicas.get());
            let has_a_vm = match member.subject.class {
                Class::Machine => member.state().trouble.is_none(),
                _ => count.is_some_and(|count| *count > 0),
            };
            if has_a_vm {
                self.proven.extend(needs());
            }
        }
    }

    fn lacks(&self, need: &Need) -> bool {
        (self.knows_domains || !matches!(need, Need::FailureDomain(_)))
            && !self.known.contains(need)
    }
}

/// The templates that a failure domain names and no machine was made from, where a VM is deleted before
/// its replacement tries one.
pub fn unproven_templates(work: &Work<'_>) -> IndexSet<Need> {
    let at_stake = work.machines.iter().filter(|machine| machine.goes_before_its_replacement());
    let needs = at_stake.filter_map(|machine| machine.new).flat_map(|new| needs_of(new.spec));
    let mut templates = IndexSet::from_iter(
        needs.filter(|(field, _)| *field == Field::Template).map(|(_, need)| need),
    );
    if !templates.is_empty() {
        let Stock { known, proven, .. } = Stock::of(work);
        templates.retain(|template| known.contains(template) && !proven.contains(template));
    }
    templates
}

pub(super) fn not_in_cluster(work: &Work<'_>, findings: &mut Findings) {
    if !work.sides.has_machine_api {
        return;
    }
    let stock = Stock::of(work);
    let mut check = |member: &MemberChange, spec: &Spec, is_user_made: bool| {
        let changes = |field: &Field| member.all_changes().any(|change| change.field == *field);
        for (field, need) in needs_of(spec) {
            let is_new = member.verb != Verb::Changed
                || changes(&field)
                || field != Field::UserDataSecret && changes(&Field::Server);
            // The user's own tool brings the template and the Ignition.
            let is_wanted = !is_user_made || matches!(field, Field::Server | Field::Zone);
            if is_new && is_wanted && stock.lacks(&need) {
                findings.add(Cause::Lacks(need), member, Some(field));
            }
        }
    };
    for machine in &work.machines {
        if let Some(new) = machine.new {
            check(machine.change, new.spec, machine.maker == Maker::User);
        }
    }
    for set in &work.sets {
        if let Some(new) = set.new.filter(|new| !new.pool.is_static) {
            check(set.change, new.spec, false);
        }
    }
}

pub(super) fn fixed_vcenters(work: &Work<'_>, findings: &mut Findings) {
    if work.plan.is_for_a_management_cluster() {
        return;
    }
    let lists = work.sides.old_lists();
    let old = Vec::from_iter(lists.vcenters.iter().map(|vcenter| vcenter.server.as_str()));
    // The owner of a cluster that was installed without a vCenter is meant to give the real one.
    if old == [STAND_IN_VCENTER] || !work.plan.has_vcenter() {
        return;
    }
    if let (false, false) = (old.is_empty(), work.plan.can_change_vcenters) {
        let new = Vec::from_iter(work.plan.vcenters.iter().map(|vcenter| vcenter.server.as_str()));
        let added = new.iter().filter(|server| !old.contains(server));
        // A running cluster's own vCenter that no file plans is left alone.
        let removed = old.iter().filter(|server| !new.contains(server) && !work.sides.is_drift());
        for server in added.chain(removed).filter(|server| work.plan.manages_name(server)) {
            findings.add_for_cluster(Cause::FixedVCenters((*server).to_owned()));
        }
    }
}
