//! `capvgen pools import`

use serde_json::{Value, json};

use crate::common::*;

const IMPORT: &str = "pools import saved.json --config .";

/// A set of the cluster `minimal` with another name and role, as someone would keep it in git.
fn infra_set() -> Value {
    let text = without_workers().1.to_string().replace("demo-x7k2p-worker-0", "infra-a");
    let mut set: Value =
        serde_json::from_str(&text.replace(r#":"worker""#, r#":"infra""#)).unwrap();
    set["metadata"]["annotations"] = json!({"argocd.argoproj.io/sync-wave": "2"});
    set
}

fn autoscaler() -> Value {
    yaml(
        "{apiVersion: autoscaling.openshift.io/v1beta1, kind: MachineAutoscaler, metadata: {name: infra},
          spec: {minReplicas: 1, maxReplicas: 5, scaleTargetRef: {kind: MachineSet, name: infra-a}}}",
    )
}

#[test]
fn the_pool_inherits_nothing_from_the_config_and_takes_no_other_pools_name() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.edit(
        "install-config.yaml",
        "  vsphere:\n",
        "  vsphere:\n    defaultMachinePlatform: {cpus: 16}\n",
    );
    sandbox.write(
        "capvgen.yaml",
        "infraID: demo-x7k2p\ninclude: [gitops]\nmachinePools: [old.yaml, new.yaml]",
    );
    sandbox.write("old.yaml", "name: infra");
    sandbox.save(&[infra_set()]);
    let run = sandbox.run(IMPORT).ok();
    assert_eq!(run.stderr, "");
    sandbox.write("new.yaml", run.stdout);
    let generated = sandbox.generated(".");
    assert_eq!(lasting_part(&generated["MachineSet/infra-a"]), lasting_part(&infra_set()));
    assert!(generated.contains_key("MachineSet/demo-x7k2p-infra-0"));
    assert!(generated.contains_key("MachineSet/demo-x7k2p-worker-0"));
}

#[test]
fn a_config_alone_will_do_and_the_infra_id_to_set_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("config.yaml", config("minimal"));
    sandbox.save(&[infra_set()]);
    let run = sandbox.run("pools import saved.json --config config.yaml").ok();
    assert!(run.stderr.contains("`infraID: demo-x7k2p`"), "{}", run.stderr);
    assert_eq!(yaml(&run.stdout)["topology"], Value::Null);
}

#[test]
fn an_autoscaled_set_that_states_its_count_is_warned_of_in_the_file() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.save(&[infra_set(), autoscaler()]);
    let pools = sandbox.run(IMPORT).ok().stdout;
    assert!(pools.contains("would reset infra-a to one machine"), "{pools}");
    let entry = "{name: infra-a, zone: east-1, autoscaler: infra, autoscaling: {minReplicas: 1, maxReplicas: 5}}";
    assert_eq!(yaml(&pools)["machineSets"][0], yaml(entry));
}

#[test]
fn a_set_that_would_not_come_back_is_an_error_and_nothing_is_printed() {
    let cases = [
        ("/spec/replicas", Value::Null, "no number of `replicas` and no MachineAutoscaler"),
        ("/metadata/namespace", json!("default"), "outside the one namespace"),
        ("/metadata/labels/hive.openshift.io~1managed", json!("true"), "Hive owns it"),
        (
            "/spec/template/metadata/labels/machine.openshift.io~1cluster-api-cluster",
            json!("other-abcde"),
            "of the cluster `other-abcde`",
        ),
        (
            "/spec/template/spec/providerSpec/value/workspace/resourcePool",
            json!("/dc-east/host/far/Resources"),
            "add one for `/dc-east/host/far`",
        ),
        ("/spec/template/spec/providerSpec/value/numCPUs", json!(6), "`cpus` is 6"),
        ("/kind", json!("ConfigMap"), "no MachineSet"),
    ];
    for (pointer, value, message) in cases {
        let (sandbox, mut set) = (Sandbox::with_case("minimal"), infra_set());
        Edit(pointer.to_owned(), value).apply(&mut set);
        sandbox.save(&[set]);
        let run = sandbox.run(IMPORT).exits(3).says(message);
        assert_eq!((run.codes(), &*run.stdout), (vec!["cannot-import"], ""));
    }
}
