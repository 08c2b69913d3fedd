//! Each step as commands that a person can type into bash, in order. The script adds the checks.

mod sets;
mod vms;

use serde::Serialize;
use serde_json::Value;

use self::sets::machines_of_set;
use super::checks::{await_health, check_cluster, check_free};
use super::manual::{self, govc};
use super::shell::{MACHINE, OC, WAIT, comment, poll, quote, quote_all, quote_json};
use crate::diff::steps::{
    Action, Binding, Lagging, ListEdit, Manifest, NodeEdit, Procedure, Start, Step, Target,
};
use crate::model::names;

const MASTERS: &str = "-l machine.openshift.io/cluster-api-machine-role=master";

/// One operation of a JSON patch.
#[derive(Serialize)]
struct Operation {
    op: &'static str,
    path: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    value: Value,
}

pub fn of_step(step: &Step, procedure: &Procedure) -> Vec<String> {
    match step {
        Step::Run { actions, .. } => {
            let commands = actions.iter().flat_map(|action| of_action(action, procedure));
            [check_cluster(&procedure.infra_id)].into_iter().chain(commands).collect()
        }
        Step::Manual(task) => manual::instructions(task),
        Step::Remark(remark) => manual::advice_on(remark),
    }
}

/// The variable that has the machines of a set from before its update.
fn lagging(set: &str) -> String {
    format!("old_{}", set.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

/// The names of the control-plane Machines with this index, the oldest first.
fn masters_at(index: u64) -> String {
    format!(
        "{OC} get {MACHINE} {MASTERS} --sort-by=.metadata.creationTimestamp -o name | grep -e '-{index}$'"
    )
}

fn object(target: &Target) -> String {
    let resource = match target {
        Target::Master(index) => return format!(r#""$({} | head -n 1)""#, masters_at(*index)),
        Target::Machine(_) => MACHINE,
        Target::MachineSet(_) => "machineset.machine.openshift.io",
        Target::Autoscaler(_) => "machineautoscaler",
        Target::ControlPlaneSet => "controlplanemachineset.machine.openshift.io",
        Target::Node(_) => "node",
        Target::FailureDomain(_) | Target::VCenter(_) => {
            return "infrastructure/cluster".to_owned();
        }
    };
    quote(&format!("{resource}/{}", target.name()))
}

fn piped(manifest: &Manifest, verb: &str) -> String {
    format!("printf %s {} | {OC} {verb} -f -", quote(&manifest.json))
}

/// `names` is a command that prints those of the Nodes.
fn await_nodes(names: &str) -> String {
    format!("oc wait node $({names}) --for=condition=Ready {WAIT}")
}

fn of_action(action: &Action, procedure: &Procedure) -> Vec<String> {
    match action {
        Action::AwaitHealth { except, of_etcd } => await_health(except.as_ref(), *of_etcd),
        Action::Apply(manifest) => vec![piped(manifest, "apply")],
        Action::Create(manifest) => vec![piped(manifest, "create")],
        Action::Patch { target, patch, is_optional } => {
            let (object, patch) = (object(target), quote_json(patch));
            let command = format!("{OC} patch {object} --type=merge -p {patch}");
            vec![if *is_optional {
                format!(
                    r#"if [ -n "$({OC} get {object} --ignore-not-found -o name)" ]; then {command}; fi"#
                )
            } else {
                command
            }]
        }
        Action::ForgetReplicas(manifest) => {
            vec![piped(manifest, "apply set-last-applied --create-annotation")]
        }
        Action::Delete(target) => {
            vec![format!("{OC} delete {} --ignore-not-found", object(target))]
        }
        Action::AddMachine { manifest, addresses, claims } => {
            let machine = object(&manifest.target);
            let mut commands = check_free(addresses, Some(&manifest.target));
            commands.push(piped(manifest, "apply"));
            if !claims.is_empty() {
                commands.push(format!("new={machine}"));
                commands.extend(bind(claims, procedure));
            }
            commands.push(format!(
                "{OC} wait {machine} --for=jsonpath='{{.status.phase}}'=Running {WAIT}"
            ));
            commands
                .push(await_nodes(&format!("{OC} get {machine} -o jsonpath='{{..nodeRef.name}}'")));
            commands
        }
        // Pasted again, the step must not take the new master for the old one.
        Action::DeleteMachine { target: Target::Master(index), successor: Some(new), .. } => {
            let new = quote(&format!("{MACHINE}/{new}"));
            let old = format!("{} | grep -vxF {new} | head -n 1", masters_at(*index));
            vec![format!(r#"{OC} delete "$({old})" {WAIT}"#)]
        }
        Action::DeleteMachine { target, .. } => {
            vec![format!("{OC} delete {} --ignore-not-found {WAIT}", object(target))]
        }
        Action::EditMachines { target, patch, edits } => {
            edit_machines(target, patch.as_ref(), edits)
        }
        Action::Grow { replicas: 0, .. } => Vec::new(),
        Action::Grow { set, replicas, .. } => sets::grow(set, *replicas),
        Action::Shrink { set, replicas, .. } => sets::shrink(set, *replicas),
        Action::RecordMachines(set) => {
            vec![format!("{}=$({})", lagging(set), machines_of_set(set))]
        }
        Action::ReplaceInSet { set, machines, autoscaler } => {
            let machines = match machines {
                Lagging::One(name) => object(&Target::Machine(name.clone())),
                Lagging::Recorded => format!(
                    r#"$({} | grep -xF "${{{}?use the shell that updated the set}}")"#,
                    machines_of_set(set),
                    lagging(set)
                ),
                Lagging::All => format!("$({})", machines_of_set(set)),
            };
            sets::replace_in_set(set, &machines, autoscaler.as_deref())
        }
        Action::ConfirmRoll(masters) => {
            let remember = |master: &Target| match master {
                Target::Master(index) => Some(format!("old_{index}={}", object(master))),
                _ => None,
            };
            masters.iter().filter_map(remember).collect()
        }
        Action::AwaitMaster { index, start, claims } => {
            await_master(*index, *start, claims, procedure)
        }
        Action::EditInfrastructure { target, index, edit } => {
            vec![edit_infrastructure(target, *index, edit)]
        }
        Action::ResizeVm { vm, new, cores_per_socket, .. } => {
            vms::resize(vm, *new, *cores_per_socket)
        }
        Action::DestroyVm { vm, .. } => vms::destroy(vm),
        Action::RetagVm { vm, detached, attached } => {
            let tags = detached
                .iter()
                .map(|tag| ("tags.detach", tag))
                .chain(attached.iter().map(|tag| ("tags.attach", tag)));
            tags.map(|(verb, tag)| format!("{} {}", govc(verb, vm), quote_all([tag, &vm.path])))
                .collect()
        }
        Action::JoinNode(node) => {
            let subject = quote(&format!("system:node:{node}"));
            let approve = format!(
                r#"for request in $(oc get csr -o name); do if oc describe "$request" | awk '$1 $2 == "CommonName:" {{ print $3 }}' | grep -qxF {subject}; then oc adm certificate approve "$request"; fi; done"#
            );
            vec![
                comment(
                    "The node asks twice: for a client certificate, and once that is approved for a serving one.",
                ),
                approve.clone(),
                format!("oc wait node/{} --for=create --for=condition=Ready {WAIT}", quote(node)),
                approve,
            ]
        }
    }
}

/// A word that `oc label` or `oc adm taint` takes, and whether it is for a taint.
pub fn node_edit(edit: &NodeEdit) -> (bool, String) {
    match edit {
        NodeEdit::SetLabel { key, value } => (false, format!("{key}={value}")),
        NodeEdit::RemoveLabel(key) => (false, format!("{key}-")),
        NodeEdit::SetTaint(taint) if taint.value.is_empty() => {
            (true, format!("{}:{}", taint.key, taint.effect))
        }
        NodeEdit::SetTaint(taint) => {
            (true, format!("{}={}:{}", taint.key, taint.value, taint.effect))
        }
        NodeEdit::RemoveTaint(taint) => (true, format!("{}:{}-", taint.key, taint.effect)),
    }
}

fn edit_machines(target: &Target, patch: Option<&Value>, edits: &[NodeEdit]) -> Vec<String> {
    let (machine, node) = match target {
        Target::Machine(name) | Target::Node(name) => (object(target), quote(name)),
        // A Node has the name of its Machine.
        _ => (r#""$machine""#.to_owned(), r#""${machine#*/}""#.to_owned()),
    };
    let patch =
        patch.map(|patch| format!("{OC} patch {machine} --type=merge -p {}", quote_json(patch)));
    let edits = edits.iter().map(node_edit).map(|(is_taint, word)| {
        format!(
            "oc {} node {node} --overwrite {}",
            if is_taint { "adm taint" } else { "label" },
            quote(&word)
        )
    });
    let commands = Vec::from_iter(patch.into_iter().chain(edits));
    match target {
        Target::MachineSet(set) => {
            vec![in_a_loop(&format!("for machine in $({})", machines_of_set(set)), commands)]
        }
        Target::Master(_) => {
            [format!("machine={}", object(target))].into_iter().chain(commands).collect()
        }
        _ => commands,
    }
}

/// One command of several lines. The loop runs in a subshell, which it leaves at the first error.
fn in_a_loop(head: &str, body: impl IntoIterator<Item = String>) -> String {
    format!("({head}; do\n  {} || exit\ndone)", Vec::from_iter(body).join(" &&\n  "))
}

fn await_master(
    index: u64,
    start: Start,
    claims: &[Binding],
    procedure: &Procedure,
) -> Vec<String> {
    // No master keeps its address, so this also stops a step that is done before it deletes the new master.
    let addresses = Vec::from_iter(claims.iter().map(|claim| claim.address.addr()));
    let (old, mut commands) = (format!("old_{index}"), check_free(&addresses, None));
    if start == Start::Deletion {
        commands.extend(await_health(None, true));
        commands.push(format!("{old}={}", object(&Target::Master(index))));
        commands.push(format!(r#"{OC} delete "${old}" --wait=false"#));
    }
    let is_remembered = |action: &Action| matches!(action, Action::ConfirmRoll(masters) if masters.contains(&Target::Master(index)));
    if start != Start::Deletion && procedure.actions().any(is_remembered) {
        // Another shell would take the old Machine for the new one.
        commands.push(format!(r#": "${{{old}:?use the shell that started the roll}}""#));
    }
    commands.push(poll(&format!(r#"new=$({} | grep -vxF "${{{old}-}}")"#, masters_at(index))));
    commands.extend(bind(claims, procedure));
    commands.push(format!(r#"{OC} wait "$new" --for=jsonpath='{{.status.phase}}'=Running {WAIT}"#));
    commands.push(format!(
        r#"if [ -n "${{{old}-}}" ]; then {OC} wait "${old}" --for=delete {WAIT}; fi"#
    ));
    commands.extend(await_health(None, true));
    commands
}

/// Binds the claims of the Machine in `$new`.
fn bind(claims: &[Binding], procedure: &Procedure) -> Vec<String> {
    let of_claim = |(index, Binding { address, gateway }): (usize, &Binding)| {
        let gateway = gateway.map(|gateway| format!("gateway: '{gateway}', ")).unwrap_or_default();
        let spec = format!(
            "address: '{}', prefix: {}, {gateway}claimRef: {{name: $claim}}, poolRef: {{apiGroup: installer.openshift.io, kind: IPPool, name: default-{index}}}",
            address.addr(),
            address.prefix_len()
        );
        let claim = r#""ipaddressclaim.ipam.cluster.x-k8s.io/$claim""#;
        [
            format!("claim={}", names::claim("${new#*/}", index)),
            format!("{OC} wait {claim} --for=create {WAIT}"),
            format!(
                r#"printf '%s\n' 'apiVersion: {}' 'kind: IPAddress' "metadata: {{name: $claim}}" "spec: {{{spec}}}" | {OC} create -f -"#,
                procedure.ipam_api_version
            ),
            format!(
                r#"{OC} patch {claim} --subresource=status --type=merge -p "{{\"status\":{{\"addressRef\":{{\"name\":\"$claim\"}}}}}}""#
            ),
        ]
    };
    // One edit wakes the controller. `nudge` in machines.sh says why there is no second.
    let nudge = format!(r#"{OC} annotate "$new" --overwrite capvgen/claims=bound"#);
    claims.iter().enumerate().flat_map(of_claim).chain(claims.first().map(|_| nudge)).collect()
}

fn edit_infrastructure(target: &Target, index: usize, edit: &ListEdit) -> String {
    let (list, key) = if matches!(target, Target::VCenter(_)) {
        ("vcenters", "server")
    } else {
        ("failureDomains", "name")
    };
    let list = format!("/spec/platformSpec/vsphere/{list}");
    let at = |op: &'static str, pointer: &str, value: Value| Operation {
        op,
        path: format!("{list}/{index}{pointer}"),
        value,
    };
    // The patch fails as a whole if another entry has that index.
    let mut operations = vec![at("test", &format!("/{key}"), target.name().into())];
    match edit {
        ListEdit::Add(value) => {
            operations =
                vec![Operation { op: "add", path: format!("{list}/-"), value: value.clone() }]
        }
        ListEdit::Set(fields) => operations.extend(fields.iter().map(|(pointer, value)| {
            at(if pointer.is_empty() { "replace" } else { "add" }, pointer, value.clone())
        })),
        ListEdit::Remove => operations.push(at("remove", "", Value::Null)),
    }
    format!(
        "oc patch infrastructure cluster --type=json -p {}",
        quote(&serde_json::to_string(&operations).unwrap_or_default())
    )
}
