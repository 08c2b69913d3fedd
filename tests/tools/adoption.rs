//! `import`, and then `gitops` applied over the originals in a real API server.

use std::collections::BTreeMap;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::api_server::Server;
use crate::common::*;
use crate::shared;

const KINDS: &str = "machines.machine.openshift.io,machinesets,machineautoscalers";

fn stored(server: &Server) -> BTreeMap<String, Value> {
    let mut list =
        server.kubectl(&format!("get {KINDS} -A -o json --show-managed-fields"), "").ok().json();
    let Value::Array(objects) = list["items"].take() else { panic!("{list}") };
    objects.into_iter().map(|object| (kind_and_name(&object), object)).collect()
}

/// `verb` is how the objects came into the cluster: `create`, `apply` or `apply --server-side`.
fn store(server: &Server, verb: &str, objects: &[Value]) {
    let bare = |object: &Value| {
        let Value::Object(mut object) = object.clone() else { panic!("{object}") };
        object.remove("status");
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|key, _| {
            ["name", "namespace", "labels", "annotations"].contains(&key.as_str())
        });
        // kubectl would record in this annotation all that it creates.
        let mut object = Value::Object(object);
        let last_applied =
            "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";
        Edit(last_applied.to_owned(), Value::Null).apply(&mut object);
        object
    };
    let list = json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(objects.iter().map(bare))});
    server.kubectl(&format!("{verb} -f -"), &list.to_string()).ok();
}

/// Imports what the server has, with these objects that it does not have, and returns what was said.
fn import(server: &Server, rest: &[Value]) -> String {
    let sandbox = &server.sandbox;
    sandbox.shell("rm -rf adopted").ok();
    sandbox.save(&Vec::from_iter(stored(server).into_values().chain(rest.iter().cloned())));
    sandbox.run("import saved.json -o adopted").ok().stdout
}

/// Applies the project's `gitops`, and checks that it changed nothing that the contract does not except.
/// Returns the numbers of objects that were applied, and of those whose generation rose.
#[track_caller]
fn apply(server: &Server) -> (usize, usize) {
    let before = stored(server);
    server.sandbox.run("generate adopted").ok();
    let applied = server.sandbox.tree("adopted/gitops").len() - 1;
    if applied > 0 {
        server.kubectl("apply --validate=strict -k adopted/gitops", "").ok();
    }
    let mut after = stored(server);
    assert!(after.keys().eq(before.keys()));
    let mut risen = 0;
    for (name, old) in before {
        let new = after.remove(&name).unwrap();
        let has_risen = new["metadata"]["generation"] != old["metadata"]["generation"];
        risen += usize::from(has_risen);
        // Only an empty value that comes or goes, the old API version or a claim may raise it.
        let spec = old["spec"].to_string();
        let has_claim = old["kind"] == "Machine" && spec.contains("installer.openshift.io");
        let provider =
            |object: &Value| object["spec"]["template"]["spec"]["providerSpec"]["value"].clone();
        let (whole, lasting) = (provider(&old), provider(&lasting_part(&old)));
        let mut unknown =
            whole.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with("future"));
        let has_other_empties =
            !spec.contains(r#""snapshot":"#) || unknown.any(|(key, value)| lasting[key] != *value);
        let is_excepted = has_claim || has_other_empties || spec.contains("vsphereprovider");
        assert!(!has_risen || is_excepted, "{name}:\n{old}\n{new}");

        let [mut old, mut new] = [old, new].map(|object| lasting_part(&object));
        if has_claim {
            let first = "/spec/providerSpec/value/network/devices/0";
            let [claimed, inline] =
                [&mut old, &mut new].map(|machine| machine.pointer_mut(first).unwrap());
            for (device, keys) in [
                (claimed, &["addressesFromPools"][..]),
                (inline, &["addressesFromPools", "ipAddrs", "gateway"]),
            ] {
                device.as_object_mut().unwrap().retain(|key, _| !keys.contains(&key.as_str()));
            }
        }
        assert_eq!(new, old, "{name}");
    }
    (applied, risen)
}

fn clear(server: &Server) {
    server.kubectl(&format!("delete {KINDS} --all -A --wait=false"), "").ok();
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn applying_an_import_over_its_originals_changes_nothing() {
    let server = Server::start("crds/installer");
    let (rest, model) = without_workers();
    let (mut runner, strategy) = (TestRunner::deterministic(), machine_sets(model));
    let (mut applied, mut risen) = (0, 0);
    let mut count = |(more_applied, more_risen)| {
        applied += more_applied;
        risen += more_risen;
    };
    for verb in ["create", "apply"].repeat(6) {
        let mut sets = strategy.new_tree(&mut runner).unwrap().current();
        // The provider's `metadata` has a null in some releases, which the server would drop.
        sets.iter_mut().for_each(|set| {
            set["spec"]["template"]["spec"]["providerSpec"]["value"]["metadata"] = json!({})
        });
        store(&server, verb, &sets);
        import(&server, &rest);
        let outcome = apply(&server);
        assert_eq!(outcome.0, sets.len());
        count(outcome);
        clear(&server);
    }

    for state in ["in-sync", "static-installed", "ref-host-groups", "ref-multiple-nics-static"] {
        let saved =
            yaml(&read(repository(&format!("fixtures/effects/saved/{state}/cluster.yaml"))));
        let is_stored = |object: &Value| {
            ["Machine", "MachineSet", "MachineAutoscaler"]
                .contains(&object["kind"].as_str().unwrap())
        };
        let (ours, rest): (Vec<Value>, Vec<Value>) =
            saved["items"].as_array().unwrap().iter().cloned().partition(is_stored);
        store(&server, "create", &ours);
        let said = import(&server, &rest);
        assert!(!said.contains("unmanaged"), "{state}: {said}");
        count(apply(&server));
        clear(&server);
    }
    println!(
        "{applied} objects were applied over their originals, and the generation of {risen} rose"
    );
    assert!(risen * 2 < applied);
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl, openssl and ../shared/crds"]
fn an_autoscaled_set_that_was_applied_with_its_count_is_never_reset() {
    let server = Server::start("crds/installer");
    let (rest, mut set) = without_workers();
    set["spec"]["replicas"] = 4.into();
    set["spec"]["template"]["spec"]["providerSpec"]["value"]["metadata"] = json!({});
    let autoscaler = yaml(
        "{apiVersion: autoscaling.openshift.io/v1beta1, kind: MachineAutoscaler,
          metadata: {name: workers, namespace: openshift-machine-api, labels: {team: a}},
          spec: {minReplicas: 2, maxReplicas: 6, scaleTargetRef: {apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, name: demo-x7k2p-worker-0}}}",
    );
    for verb in ["apply", "apply --server-side"] {
        store(&server, verb, &[set.clone(), autoscaler.clone()]);
        let said = import(&server, &rest);
        assert_eq!(apply(&server), (0, 0), "{said}");

        let commands = Vec::from_iter(said.split('`').filter_map(|part| part.strip_prefix("oc ")));
        assert!(!commands.is_empty(), "{said}");
        for command in commands {
            server.kubectl(&command.replace('\'', ""), "").ok();
        }
        server.sandbox.edit("adopted/capvgen.yaml", "- demo-x7k2p-worker-0", "");
        assert_eq!(apply(&server), (2, 0));
        clear(&server);
    }
}

#[test]
#[ignore = "needs ../shared/cases"]
fn the_machine_sets_of_public_repositories_come_back_as_they_were() {
    let mut compared = 0;
    for case in entries(shared("cases")) {
        let name = case.file_name().unwrap().to_str().unwrap();
        if !name.starts_with("import-") && !name.starts_with("unmanaged-") {
            continue;
        }
        let (sandbox, text) = (Sandbox::new(), read(case.join("cluster.yaml")));
        sandbox.write("saved.json", &text);
        let said = sandbox.adopt();
        let generated = sandbox.generated("adopted");
        let documents = text.split("\n---").map(yaml);
        let objects =
            documents.flat_map(|root| root["items"].as_array().cloned().unwrap_or(vec![root]));
        for mut set in objects.filter(|object| object["kind"] == "MachineSet") {
            let Some(ours) = generated.get(&kind_and_name(&set)) else {
                assert!(said.contains(set["metadata"]["name"].as_str().unwrap()), "{name}: {said}");
                continue;
            };
            // The controller keeps these two, and applying leaves them.
            for key in ["memoryMb", "vCPU"] {
                Edit(format!("/metadata/annotations/machine.openshift.io~1{key}"), Value::Null)
                    .apply(&mut set);
            }
            assert_eq!(lasting_part(ours), lasting_part(&set), "{name}");
            compared += 1;
        }
    }
    assert!(compared >= 15, "{compared}");
}
