//! The notes of a drift report: what is no drift, and what was and was not compared.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use crate::cluster::expected::Survey;
use crate::cluster::fact::{Fact, Unsaved};
use crate::cluster::{Field, Source, Trouble};
use crate::diagnostic::words;
use crate::diff::redact::Secrets;
use crate::model::{Kind, names};

/// More names in a note are counted rather than listed.
const MOST_NAMED: usize = 10;

/// What the facts in one note have in common. The notes are in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Stuck(Trouble),
    NotReady,
    Replacing,
    SetBeingDeleted,
    FewerMachines,
    MoreMachines,
    /// It holds the fields that lag, in words.
    Lags(String),
    RewrittenTemplate,
    PerhapsRewrittenTemplate,
    Misplaced,
    WithoutClusterApi,
    ForeignVm,
    Unmanaged,
}

pub fn notes(facts: &[Fact], secrets: Secrets<'_>) -> Vec<String> {
    let mask = |name: &str| secrets.mask_text(&secrets.mask_name(name));
    let mut topics: BTreeMap<Topic, IndexSet<String>> = BTreeMap::new();
    let (mut unsaved, mut limits) = (BTreeSet::new(), Vec::new());
    for fact in facts {
        let (topic, name) = match fact {
            Fact::NotSaved(kind) => {
                unsaved.insert(*kind);
                continue;
            }
            Fact::VmsPartlyKnown => {
                limits.push("A VM's folder, resource pool, template and distributed port groups are not in this output, and were not compared.".to_owned());
                continue;
            }
            Fact::Upgraded { to } => {
                limits.push(format!("The cluster runs OpenShift {to}, which is later than its files say. Set `upgradedTo: {to}` in capvgen.yaml."));
                continue;
            }
            Fact::NotUpgraded { runs } => {
                limits.push(format!("The cluster runs OpenShift {runs}, which is earlier than its files say. Correct `openshift` or `upgradedTo` in capvgen.yaml."));
                continue;
            }
            // The scope tells the one, and the entries the other.
            Fact::NoFailureDomains | Fact::Renamed { .. } => continue,
            Fact::Stuck { machine, trouble } => (Topic::Stuck(*trouble), mask(machine)),
            Fact::Lags { machine, fields, .. } => {
                (Topic::Lags(words::list(fields.iter().map(Field::noun), "and")), mask(machine))
            }
            Fact::Replacing { planned, by } => {
                (Topic::Replacing, format!("{} beside {}", mask(by), mask(planned)))
            }
            Fact::RewrittenTemplate { set } => (Topic::RewrittenTemplate, mask(set)),
            Fact::PerhapsRewrittenTemplate { set } => (Topic::PerhapsRewrittenTemplate, mask(set)),
            Fact::NotReady { node } => (Topic::NotReady, mask(node)),
            Fact::SetBeingDeleted { set } => (Topic::SetBeingDeleted, mask(set)),
            Fact::FewerMachines { set } => (Topic::FewerMachines, mask(set)),
            Fact::MoreMachines { set } => (Topic::MoreMachines, mask(set)),
            Fact::Misplaced { object } => (Topic::Misplaced, mask(object)),
            Fact::WithoutClusterApi { pool } => (Topic::WithoutClusterApi, mask(pool)),
            Fact::ForeignVm { vm } => (Topic::ForeignVm, mask(vm)),
            Fact::Unmanaged { name } => (Topic::Unmanaged, mask(name)),
        };
        topics.entry(topic).or_default().insert(name);
    }
    let named = topics.iter().map(|(topic, names)| note(topic, &words::some_of(names, MOST_NAMED)));
    named.chain(limits).chain(not_saved(&unsaved)).collect()
}

fn note(topic: &Topic, names: &str) -> String {
    match topic {
        Topic::Stuck(trouble) => {
            let (state, advice) = stuck(*trouble);
            format!("{state}: {names}. {advice}")
        }
        Topic::NotReady => format!("These Nodes are not Ready: {names}."),
        Topic::Replacing => {
            format!(
                "The ControlPlaneMachineSet is replacing a machine, and has two for now: {names}."
            )
        }
        Topic::SetBeingDeleted => format!("These MachineSets are being deleted: {names}."),
        Topic::FewerMachines => {
            format!("Fewer Machines were saved than these MachineSets ask for: {names}.")
        }
        Topic::MoreMachines => format!(
            "More Machines were saved than these MachineSets ask for: {names}. A set deletes its surplus, unless it is paused."
        ),
        Topic::Lags(fields) => format!(
            "These Machines lag their MachineSet in {fields}: {names}. A set changes no Machine that exists. With `--replace-lagging` they are drift, and the steps replace each, the new one first."
        ),
        Topic::RewrittenTemplate => format!(
            "The boot-image controller has rewritten the template of these MachineSets: {names}. It would do so again after an apply, and degrade the machine-config operator the third time. Plan its template, keep yours in the machines' folder, or turn off `managedBootImages` in the MachineConfiguration `cluster`."
        ),
        Topic::PerhapsRewrittenTemplate => format!(
            "These MachineSets have the template that the boot-image controller writes: {names}. If the planned one was applied, the controller has replaced it, as it does one that is missing or outside the machines' folder."
        ),
        Topic::Misplaced => format!(
            "Not compared, since they do nothing outside {}: {names}.",
            names::MACHINE_API_NAMESPACE
        ),
        Topic::WithoutClusterApi => {
            format!("In no included set, and without Cluster API objects: {names}.")
        }
        Topic::ForeignVm => format!("Not of this cluster, by their names: {names}."),
        Topic::Unmanaged => format!("Unmanaged, and not compared: {names}."),
    }
}

/// What state the Machines are in, and what would get them out of it.
fn stuck(trouble: Trouble) -> (&'static str, &'static str) {
    match trouble {
        Trouble::VmNotFound => (
            "Failed, since the VM was not found",
            "It was destroyed, or the Machine's vCenter or datacenter was changed. That is final: delete the Machine, and make it again. A VM that still runs elsewhere must be destroyed by hand.",
        ),
        Trouble::Failed => (
            "Failed",
            "That is final. Put right what its `status.errorMessage` says, such as a missing template; then delete the Machine, and make it again.",
        ),
        Trouble::NoLogin => (
            "Without a phase, since the cluster has no login for the vCenter",
            "Add `<server>.username` and `<server>.password` to the Secret kube-system/vsphere-creds, and the Machine goes on.",
        ),
        Trouble::NoPhase => (
            "Without a phase",
            "The controller cannot ask vCenter about the VM. The condition InstanceExists says why.",
        ),
        Trouble::UnboundClaim => (
            "Provisioning, on an IPAddressClaim that nothing has bound",
            "Without an IPAM controller it waits for ever: create an IPAddress, and name it in the claim's `status.addressRef`.",
        ),
        Trouble::MissingSecret => (
            "Provisioning, without the Secret that `userDataSecret` names",
            "Create it in openshift-machine-api, and the Machine goes on.",
        ),
        Trouble::NoVm => (
            "Provisioning, with no VM yet",
            "If that lasts, see that its user-data Secret exists and its claims are bound.",
        ),
        Trouble::NoNode => (
            "Provisioned, with a VM and no Node",
            "If that lasts, the VM has not joined: look at its console, at the age of its template, and for certificate requests that wait.",
        ),
        Trouble::HeldByHook => (
            "Deleting, and held by a lifecycle hook",
            "Its owner lifts it; etcd does so once a replacement has joined.",
        ),
        Trouble::Draining => (
            "Deleting, and not drained yet",
            "If that lasts, look for a PodDisruptionBudget that allows no eviction.",
        ),
        Trouble::VmNotDestroyed => (
            "Deleting, and drained, with a VM that is not destroyed",
            "A VM with more disks than its Machine names never is: put the old `dataDisks` back, or detach the disks.",
        ),
    }
}

fn not_saved(kinds: &BTreeSet<Unsaved>) -> Option<String> {
    let noun_and_resource = |kind: &Unsaved| match kind {
        Unsaved::Infrastructure => ("the Infrastructure", "infrastructure"),
        Unsaved::Machines => (
            "the Machines and MachineSets",
            "machines.machine.openshift.io,machinesets.machine.openshift.io",
        ),
        Unsaved::Nodes => ("the Nodes", "nodes"),
        Unsaved::NodeCapacity => ("the CPUs and memory of some Nodes", "nodes"),
        Unsaved::ControlPlaneSet => ("the ControlPlaneMachineSet", "controlplanemachinesets"),
        Unsaved::Autoscalers => ("the MachineAutoscalers", "machineautoscalers"),
        Unsaved::Addresses => ("the IPAddresses", "ipaddresses.ipam.cluster.x-k8s.io"),
    };
    let (nouns, resources): (Vec<_>, Vec<_>) = kinds.iter().map(noun_and_resource).unzip();
    (!kinds.is_empty()).then(|| {
        let (nouns, resources) = (words::list(nouns, "and"), resources.join(","));
        format!(
            "Not saved, and so not compared: {nouns}. Save `oc get -A -o json {resources}` too."
        )
    })
}

/// Says what was compared.
pub fn scope(survey: &Survey, has_infrastructure: bool) -> String {
    let kinds = [
        (Source::Object(Kind::Machine), Kind::Machine.name()),
        (Source::Object(Kind::MachineSet), Kind::MachineSet.name()),
        (Source::Object(Kind::ControlPlaneMachineSet), Kind::ControlPlaneMachineSet.name()),
        (Source::Object(Kind::VSphereMachine), Kind::VSphereMachine.name()),
        (Source::Object(Kind::VirtualMachine), "VM"),
        (Source::Node, Source::NODE),
    ];
    let counted = kinds
        .into_iter()
        .filter_map(|(source, noun)| Some(words::count(*survey.counts.get(&source)?, noun)));
    let infrastructure = if survey.facts.contains(&Fact::NoFailureDomains) {
        "the Infrastructure, which lists no failure domains"
    } else {
        "the Infrastructure"
    };
    let infrastructure = has_infrastructure.then(|| infrastructure.to_owned());
    format!("Compared: {}.", words::list(counted.chain(infrastructure), "and"))
}
