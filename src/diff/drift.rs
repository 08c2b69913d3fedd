//! Drift: a review whose old side is a running cluster. Only what the plan decides is compared.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::changes::{OldSide, PlanSide, Sides};
use super::compare::{self, Equality};
use super::comparison::Comparison;
use super::effect::Verb;
use super::redact::Secrets;
use crate::cluster::expected::Expectation;
use crate::cluster::infrastructure::FailureDomain;
use crate::cluster::{Cluster, Field, Member, View, spelling};
use crate::diagnostic::{Problem, Sources, words};
use crate::model::{Kind, names};
use crate::plan::{Plan, Zone};

/// More names in a note are counted rather than listed.
const MOST_NAMED: usize = 10;

/// Fails if the saved output lacks what the comparison needs.
pub fn compare(plan: &Plan, running: &Cluster, sources: &Sources) -> Result<Comparison, Problem> {
    let (cluster, identity) = (&Cluster::of_plan(plan, View::Both), running.running_settings());
    let expectation = Expectation::new(plan, cluster, running, &identity)?;
    let has_machine_api = running.is_seen_through_the_machine_api();
    let sides =
        Sides { old: OldSide::Running, new: PlanSide { plan, cluster, sources }, has_machine_api };
    let mut comparison = Comparison::new(
        sides.changes(expectation.found.iter().copied(), &expectation.expected),
        &sides,
    );

    let mut notes = Notes { plan, running, secrets: sides.secrets(), all: Vec::new() };
    if has_machine_api {
        notes.add_lagging_machines();
        notes.add(
            "No MachineAutoscaler was saved, so none was compared for",
            &expectation.without_autoscaler,
        );
        notes.add_control_plane_set();
        notes.add_failure_domains();
        notes.add_trouble();
        notes.add_taken_addresses(&comparison);
    }
    notes.add(
        &format!("Not compared, since they do nothing outside {}", names::MACHINE_API_NAMESPACE),
        &running.misplaced,
    );
    notes.add(
        "In no included set, and without Cluster API objects",
        &expectation.without_cluster_api,
    );
    notes.add("Not of this cluster, by their names", &expectation.foreign_vms);
    if running.has(Kind::VirtualMachine) {
        notes.all.push("A VM's folder, resource pool, template and distributed port groups are not in this output, and were not compared.".to_owned());
    }
    notes.add("Unmanaged, and not compared", plan.unmanaged.keys());
    comparison.notes = notes.all;
    comparison.scope = Some(scope(&expectation, running));
    Ok(comparison)
}

fn scope(expectation: &Expectation<'_>, running: &Cluster) -> String {
    let kinds = [
        Kind::Machine,
        Kind::MachineSet,
        Kind::ControlPlaneMachineSet,
        Kind::VSphereMachine,
        Kind::VirtualMachine,
    ];
    let counted = kinds.into_iter().filter_map(|kind| {
        let noun = if kind == Kind::VirtualMachine { "VM" } else { kind.name() };
        Some(words::count(*expectation.counts.get(&kind)?, noun))
    });
    let infrastructure =
        running.infrastructure.as_ref().map(|_| "the Infrastructure's name and VIPs".to_owned());
    format!("Compared: {}.", words::list(counted.chain(infrastructure), "and"))
}

/// What is no drift, and yet must not be left unsaid beside "No changes".
struct Notes<'a> {
    plan: &'a Plan,
    running: &'a Cluster,
    secrets: Secrets<'a>,
    all: Vec<String>,
}

impl Notes<'_> {
    /// Adds a note on these names, if there are any.
    fn add(&mut self, what: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names =
            Vec::from_iter(names.into_iter().map(|name| self.secrets.mask_name(name.as_ref())));
        if !names.is_empty() {
            self.all.push(format!("{what}: {}.", words::some_of(names, MOST_NAMED)));
        }
    }

    fn add_lagging_machines(&mut self) {
        let running = self.running;
        let lags = |machine: &&Member| {
            let set =
                machine.state().set.as_ref().and_then(|set| running.object(Kind::MachineSet, set));
            let differences =
                set.map(|set| compare::specs(&machine.spec, &set.spec, Equality::ByMeaning));
            // Controllers and people change these on a Machine, which needs no new VM for them.
            let own = [Field::NodeLabel, Field::MachineLabel, Field::Taint, Field::AddressPool];
            differences.iter().flatten().any(|difference| !own.contains(&difference.field))
        };
        let lagging = running.objects(Kind::Machine).filter(lags).map(Member::name);
        self.add("These Machines lag their MachineSet, which changes none that exists", lagging);
    }

    fn add_trouble(&mut self) {
        let running = self.running;
        let all = || running.objects(Kind::MachineSet).chain(running.objects(Kind::Machine));
        self.add(
            "Being deleted",
            all().filter(|member| member.state().is_being_deleted).map(Member::name),
        );
        self.add(
            "These Machines have failed",
            all()
                .filter(|member| member.state().trouble.is_some_and(|trouble| trouble.is_failure()))
                .map(Member::name),
        );

        let mut made: HashMap<&str, u64> = HashMap::new();
        for set in
            running.objects(Kind::Machine).filter_map(|machine| machine.state().set.as_deref())
        {
            *made.entry(set).or_default() += 1;
        }
        let is_short =
            |set: &&Member| set.spec.replicas.get() > Some(made.get(set.name()).unwrap_or(&0));
        let short = running.objects(Kind::MachineSet).filter(is_short).map(Member::name);
        self.add("Fewer Machines were saved than these MachineSets ask for", short);
    }

    fn add_control_plane_set(&mut self) {
        let kind = Kind::ControlPlaneMachineSet.name();
        match self.running.objects(Kind::ControlPlaneMachineSet).next() {
            _ if !self.plan.has_control_plane_set() => {}
            None => self.all.push(format!(
                "No {kind} was saved, so none was compared. If the cluster has none, list `{kind}` as `unmanaged`."
            )),
            Some(set) if set.state().replaces_on_delete => self.all.push(format!(
                "The {kind} has the strategy OnDelete: it replaces a Machine only once that is deleted."
            )),
            Some(_) => {}
        }
    }

    /// The control plane follows the Infrastructure's failure domains, whatever its Machines say.
    fn add_failure_domains(&mut self) {
        let zones: HashMap<&str, &Zone> =
            self.plan.zones.iter().map(|zone| (&*zone.name, &**zone)).collect();
        let differs = |FailureDomain { name, topology, .. }: &&FailureDomain| {
            let Some(zone) = zones.get(&**name) else { return false };
            let is_other = |field: Field, theirs: &str, ours: &str| {
                !theirs.is_empty() && !spelling::is_same(&field, Some(theirs), Some(ours))
            };
            let networks = topology.networks.first().zip(zone.networks.first());
            is_other(Field::Datastore, &topology.datastore, zone.datastore.as_str())
                || is_other(
                    Field::ResourcePool,
                    &topology.resource_pool,
                    zone.resource_pool.as_str(),
                )
                || is_other(Field::Folder, &topology.folder, zone.folder.path.as_str())
                || is_other(Field::Template, &topology.template, &zone.template)
                || networks
                    .is_some_and(|(theirs, ours)| is_other(Field::Network, theirs, &ours.name))
        };
        let domains = self.running.infrastructure.iter().flat_map(|found| found.failure_domains());
        let what = "The Infrastructure has another topology than the plan, and gives that to new control-plane machines, in";
        self.add(what, domains.filter(differs).map(|domain| &*domain.name));
    }

    /// A machine that is yet to be made may be planned at an address that DHCP has given away.
    fn add_taken_addresses(&mut self, comparison: &Comparison) {
        let added = comparison.subjects.iter().filter(|merged| merged.verb == Verb::Added);
        let added: HashSet<&str> = added.map(|merged| merged.subject.name.as_str()).collect();
        let nodes = self.running.nodes.values();
        let holders: HashMap<IpAddr, &str> = nodes
            .flat_map(|node| node.addresses.iter().map(|address| (*address, &*node.name)))
            .collect();

        let machines = self.plan.machines().filter(|(_, machine)| added.contains(&*machine.name));
        let addresses = machines
            .flat_map(|(_, machine)| machine.addresses())
            .map(|address| address.host.net.addr());
        let taken = addresses.filter_map(|address| Some((address, *holders.get(&address)?)));
        for (address, node) in taken.take(MOST_NAMED) {
            let node = self.secrets.mask_name(node);
            self.all.push(format!(
                "A new machine is planned at {address}, which the node {node} has now."
            ));
        }
    }
}
