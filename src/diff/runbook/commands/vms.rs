//! The commands that stop a VM of the user's, to resize or destroy it.

use crate::diff::runbook::manual::govc;
use crate::diff::runbook::shell::{WAIT, comment, poll, quote};
use crate::diff::steps::{Hardware, Vm};

pub fn resize(vm: &Vm, new: Hardware, cores_per_socket: Option<u64>) -> Vec<String> {
    let (node, path) = (quote(&vm.node), quote(&vm.path));
    let cores = cores_per_socket
        .map(|cores| format!(" -e cpuid.coresPerSocket={cores}"))
        .unwrap_or_default();
    let boot = format!("oc get node {node} -o jsonpath='{{.status.nodeInfo.bootID}}'");
    let mut commands = vec![format!("old_boot=$({boot})"), drain(vm)];
    commands.extend(shut_down(vm));
    commands.extend([
        format!(
            "{} -vm {path} -c {} -m {}{cores}",
            govc("vm.change", vm),
            new.cpus,
            new.memory_mib
        ),
        format!("{} -on {path}", govc("vm.power", vm)),
        comment("A Node stays Ready for a while after its VM stops, so only a new boot shows that it is back."),
        poll(&format!(r#"boot=$({boot}) && [ "$boot" != "$old_boot" ]"#)),
        format!("oc wait node/{node} --for=condition=Ready {WAIT}"),
        format!("oc adm uncordon {node}"),
    ]);
    commands
}

pub fn destroy(vm: &Vm) -> Vec<String> {
    let volumes =
        format!("oc get node {} -o jsonpath='{{.status.volumesAttached}}'", quote(&vm.node));
    let mut commands = vec![
        drain(vm),
        comment("Destroying a VM deletes its disks, so its volumes must be detached first."),
        poll(&format!(r#"volumes=$({volumes}) && [ -z "$volumes" ]"#)),
    ];
    commands.extend(shut_down(vm));
    commands.push(format!("{} {}", govc("vm.destroy", vm), quote(&vm.path)));
    commands.push(format!("oc delete node {}", quote(&vm.node)));
    commands
}

fn drain(vm: &Vm) -> String {
    format!("oc adm drain {} --ignore-daemonsets --delete-emptydir-data {WAIT}", quote(&vm.node))
}

fn shut_down(vm: &Vm) -> [String; 2] {
    let path = quote(&vm.path);
    [
        format!("{} -s {path}", govc("vm.power", vm)),
        poll(&format!(
            r#"[ "$({} -s {path} runtime.powerState)" = poweredOff ]"#,
            govc("object.collect", vm)
        )),
    ]
}
