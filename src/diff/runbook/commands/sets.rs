//! The commands that grow and shrink a MachineSet, and that replace its machines.

use super::{await_nodes, in_a_loop, object};
use crate::diff::runbook::shell::{MACHINE, OC, WAIT, comment, poll, quote};
use crate::diff::steps::Target;

/// Prints `each` for every Machine of a set. They are known by their owner, since a set that was
/// made by hand may label them with another name.
fn for_machines_of(set: &str, each: &str) -> String {
    let owned = format!(r#".items[?(@.metadata.ownerReferences[0].name=="{set}")]"#);
    format!("{OC} get {MACHINE} -o {}", quote(&format!("jsonpath={{range {owned}}}{each}{{end}}")))
}

pub fn machines_of_set(set: &str) -> String {
    for_machines_of(set, &format!(r#"{MACHINE}/{{.metadata.name}}{{"\n"}}"#))
}

/// Waits for every Node but those of a set, some of which may be going since they are not well.
fn await_nodes_beside(set: &str) -> String {
    let own = for_machines_of(set, "metadata.name!={.metadata.name},");
    format!(r#"oc wait nodes --field-selector="$({own})" --all --for=condition=Ready {WAIT}"#)
}

fn replicas_of(set: &str) -> String {
    format!("$({OC} get {set} -o jsonpath='{{.spec.replicas}}')")
}

/// A set's `readyReplicas` may lag behind its Nodes, so this asks the Machines.
fn await_replicas(set: &str, count: &str) -> [String; 2] {
    let nodes = for_machines_of(set, "{.status.nodeRef.name} ");
    [poll(&format!(r#"[ "$({nodes} | wc -w)" -ge {count} ]"#)), await_nodes(&nodes)]
}

fn suspend(autoscaler: &str, count: &str) -> String {
    let autoscaler = object(&Target::Autoscaler(autoscaler.to_owned()));
    format!(
        r#"{OC} patch {autoscaler} --type=merge -p "{{\"spec\":{{\"minReplicas\":{count},\"maxReplicas\":{count}}}}}""#
    )
}

pub fn grow(name: &str, replicas: u64) -> Vec<String> {
    let set = object(&Target::MachineSet(name.to_owned()));
    // An autoscaler, of either side, may have taken the set further.
    let scale = format!(
        r#"size={} && if [ "$size" -lt {replicas} ]; then {OC} scale {set} --replicas={replicas}; fi"#,
        replicas_of(&set)
    );
    [scale].into_iter().chain(await_replicas(name, &replicas.to_string())).collect()
}

pub fn shrink(name: &str, replicas: u64) -> Vec<String> {
    let set = object(&Target::MachineSet(name.to_owned()));
    let await_deletion = poll(&format!(
        r#"left=$({}) && [ "$(wc -w <<<"$left")" -le "$count" ]"#,
        machines_of_set(name)
    ));
    let mut commands = Vec::new();
    if replicas > 0 {
        commands.push(comment("To choose the machine that goes, first annotate it with machine.openshift.io/delete-machine=true."));
    }
    let head = format!(
        "size={} && for ((count = size - 1; count >= {replicas}; count--))",
        replicas_of(&set)
    );
    commands.push(in_a_loop(
        &head,
        [
            await_nodes_beside(name),
            format!(r#"{OC} scale {set} --replicas="$count""#),
            await_deletion,
        ],
    ));
    commands
}

pub fn replace_in_set(name: &str, machines: &str, autoscaler: Option<&str>) -> Vec<String> {
    let set = object(&Target::MachineSet(name.to_owned()));
    let scale = |count: &str| {
        let suspension = autoscaler.map(|autoscaler| suspend(autoscaler, count));
        suspension.into_iter().chain([format!(r#"{OC} scale {set} --replicas="{count}""#)])
    };
    let body = [await_nodes_beside(name)]
        .into_iter()
        .chain(scale("$((count + 1))"))
        .chain(await_replicas(name, r#""$((count + 1))""#))
        .chain([format!(r#"{OC} annotate "$machine" machine.openshift.io/delete-machine=true"#)])
        .chain(scale("$count"))
        .chain([format!(r#"{OC} wait "$machine" --for=delete {WAIT}"#)]);
    let held = autoscaler.map_or("", |_| ", with its autoscaler's bounds held there");
    vec![
        comment(&format!(
            "If this is interrupted, the set may be one machine larger{held}. Put that back before you go on."
        )),
        in_a_loop(&format!("count={} && for machine in {machines}", replicas_of(&set)), body),
    ]
}
