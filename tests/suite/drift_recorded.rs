//! Drift of the states that the real controllers left, and of the installer's own Infrastructure.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::*;

/// A recorded state, to be edited and compared with its project.
struct Recorded {
    sandbox: Sandbox,
    objects: Vec<Value>,
}

impl Recorded {
    fn new(state: &str) -> Self {
        let (sandbox, folder) = (Sandbox::new(), format!("fixtures/effects/saved/{state}"));
        sandbox.copy(&format!("{folder}/project"), ".");
        let text = read(repository(&format!("{folder}/cluster.yaml")));
        let lists =
            serde_yaml::Deserializer::from_str(&text).map(|list| Value::deserialize(list).unwrap());
        let objects = lists.flat_map(|list| list["items"].as_array().unwrap().clone()).collect();
        Self { sandbox, objects }
    }

    /// The first object of a kind whose name has this ending.
    fn get(&mut self, kind: &str, ending: &str) -> &mut Value {
        self.objects.iter_mut().find(|object| is_named(object, kind, ending)).unwrap()
    }

    /// Removes each object of a kind whose name has this part.
    fn remove(&mut self, kind: &str, part: &str) {
        let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
        self.objects.retain(|object| object["kind"] != kind || !name(object).contains(part));
    }

    fn add_node(&mut self, like: &str, name: &str) {
        let mut node = self.get("Node", like).clone();
        node["metadata"]["name"] = name.into();
        node["status"]["addresses"] = json!([{"address": "192.168.10.200"}]);
        self.objects.push(node);
    }

    fn append(&self, file: &str, text: &str) {
        self.sandbox.write(file, self.sandbox.read(file) + text);
    }

    fn run(&self) -> Run {
        self.sandbox.save(&self.objects);
        self.sandbox.run("diff --cluster saved.json")
    }

    /// Each change as `kind name change`, and each field or setting as `path old new`.
    #[track_caller]
    fn drift(&self) -> Vec<String> {
        self.sandbox.save(&self.objects);
        summary(self.sandbox.run("diff --cluster saved.json --format json"))
    }
}

fn is_named(object: &Value, kind: &str, ending: &str) -> bool {
    object["kind"] == kind && object["metadata"]["name"].as_str().unwrap().ends_with(ending)
}

#[track_caller]
fn summary(run: Run) -> Vec<String> {
    let report = run.json();
    let words = |item: &Value, keys: &[&str]| {
        let text = Vec::from_iter(keys.iter().map(|key| item[key].to_string())).join(" ");
        text.replace(['"', '\\'], "").replace("demo-x7k2p-", "")
    };
    let field = |field: &Value| {
        let text = words(field, &["path", "old", "new"]);
        text.rsplit("providerSpec.value.").next().unwrap().to_owned()
    };
    let mut lines = Vec::new();
    for change in report["changes"].as_array().unwrap() {
        lines.push(words(change, &["kind", "name", "change"]));
        lines.extend(change["fields"].as_array().unwrap().iter().map(field));
    }
    lines.extend(report["settings"].as_array().unwrap().iter().map(field));
    run.exits(i32::from(!lines.is_empty()));
    lines
}

const NO_DRIFT: [&str; 0] = [];

#[test]
fn each_recorded_state_has_the_drift_and_the_notes_that_are_true_of_it() {
    let small_master = "status.capacity.memory 15974 32768";
    let old_master = "memoryMiB 16384 32768";
    let taint = |value: &str| format!("{{effect:NoSchedule,key:dedicated,value:{value}}}");
    let edited = format!("spec.taints {} {}", taint("other"), taint("db"));
    let not_applied = format!("spec.taints {} {}", taint("a"), taint("b"));
    let vm_is_gone = "Failed, since the VM was not found: demo-x7k2p-db-1.";
    #[rustfmt::skip]
    let states: [(&str, &[&str], &[&str]); 20] = [
        ("cp-one-replaced", &[], &[]),
        ("cp-size-not-rolled", &[
            "Node master-0 changed", small_master,
            "Node master-1 changed", small_master,
            "Node master-2 changed", small_master,
        ], &[]),
        ("cp-static-one-replaced", &[], &[]),
        ("cp-static-rolled", &[
            "IPAddress master-gqtl2-0-claim-0-0 changed", "spec.address 192.168.10.31 192.168.10.21",
            "IPAddress master-hx4c6-1-claim-0-0 changed", "spec.address 192.168.10.32 192.168.10.22",
            "IPAddress master-kqlll-2-claim-0-0 changed", "spec.address 192.168.10.33 192.168.10.23",
        ], &[]),
        ("cp-static-stuck", &[
            "Machine master-0 changed", old_master,
            "Machine master-1 changed", old_master,
            "Machine master-2 changed", old_master,
        ], &[
            "IPAddressClaim that nothing has bound: demo-x7k2p-master-gqtl2-0.",
            "demo-x7k2p-master-gqtl2-0 beside demo-x7k2p-master-0",
        ]),
        ("cp-zone-removed", &[], &[]),
        ("cpms-deleted-and-regenerated", &[
            "ControlPlaneMachineSet cluster changed", "spec.state Inactive Active",
        ], &[vm_is_gone]),
        ("in-sync", &[], &[]),
        ("node-edited", &["Node db-0 changed", &edited], &[]),
        ("ref-host-groups", &[], &[]),
        ("ref-multiple-nics-static", &[], &[]),
        ("second-vcenter-no-phase", &[
            "platform.vsphere.vcenters[1].server null vcenter-b.example.com",
            "platform.vsphere.failureDomains[3].name null west-1",
        ], &["no login for the vCenter: demo-x7k2p-app-0-l7r6c."]),
        ("set-resized-by-hand", &[
            "MachineSet worker-0 changed", "spec.replicas 3 2", "numCPUs 8 4",
        ], &["in CPUs: demo-x7k2p-worker-0-ln44q and demo-x7k2p-worker-0-qqb56."]),
        ("set-taint-not-on-nodes", &[], &["in node label and taint: demo-x7k2p-app-0-42qcp."]),
        ("static-installed", &[], &[]),
        ("static-machine-deleted", &["Machine db-0 added"], &[]),
        ("static-resized-vm-not-replaced", &[
            "Node app-0 changed", "status.capacity.cpu 4 8", small_master,
        ], &[]),
        ("static-stuck-deleting", &[], &["a VM that is not destroyed: demo-x7k2p-app-0."]),
        ("static-taint-value-not-applied", &["Node app-0 changed", &not_applied], &[]),
        ("vm-destroyed", &[], &[vm_is_gone]),
    ];
    assert_eq!(entries(repository("fixtures/effects/saved")).len(), states.len());
    for (state, drift, notes) in states {
        let folder = repository(&format!("fixtures/effects/saved/{state}")).display().to_string();
        let command =
            format!("diff {folder}/project --cluster {folder}/cluster.yaml --format json");
        let run = Sandbox::new().run(&command);
        let found = run.json()["notes"].as_array().cloned().unwrap_or_default();
        assert_eq!(summary(run), drift, "{state}");
        assert_eq!(found.len(), notes.len(), "{state}: {found:?}");
        for (found, note) in found.iter().zip(notes) {
            assert!(found["message"].as_str().unwrap().contains(note), "{state}: {found}");
        }
    }
}

#[test]
fn a_node_is_held_to_the_plan_and_names_its_line() {
    let mut cluster = Recorded::new("in-sync");
    let node = cluster.get("Node", "db-1");
    node["metadata"]["labels"]["tier"] = "web".into();
    node["spec"]["taints"] = json!([{"key": "own", "effect": "NoSchedule"}]);
    node["status"]["addresses"][0]["address"] = "192.168.10.99".into();
    node["status"]["capacity"]["cpu"] = "8".into();
    assert_eq!(
        cluster.drift(),
        [
            "Node db-1 changed",
            "metadata.labels.tier web db",
            "spec.taints null {effect:NoSchedule,key:dedicated,value:db}",
            "status.addresses 192.168.10.99 192.168.10.41",
            "status.capacity.cpu 8 4",
        ]
    );
    let report = cluster.sandbox.run("diff --cluster saved.json --format json").json();
    let fields = report["changes"][0]["fields"].as_array().unwrap();
    assert_eq!(
        json!(Vec::from_iter(
            fields.iter().map(|field| [&field["effect"], &field["source"]["line"]])
        )),
        json!([["in-place", 33], ["in-place", 34], ["new-vm", 29], ["new-vm", null]])
    );
}

#[test]
fn a_node_may_lack_a_tenth_of_its_memory_and_have_no_more_than_all() {
    for (memory, is_drift) in
        [("14745Mi", true), ("14746Mi", false), ("16Gi", false), ("31Gi", true)]
    {
        let mut cluster = Recorded::new("cp-one-replaced");
        cluster.get("Node", "c2p94-1")["status"]["capacity"]["memory"] = memory.into();
        assert_eq!(!cluster.drift().is_empty(), is_drift, "{memory}");
    }
}

#[test]
fn one_edit_of_a_static_pool_is_told_on_its_machines_and_not_again_on_their_nodes() {
    let cluster = Recorded::new("in-sync");
    cluster.sandbox.edit("pools.yaml", "{tier: db}", "{tier: sql}");
    let label = "spec.metadata.labels.tier db sql";
    assert_eq!(cluster.drift(), ["Machine db-0 changed", label, "Machine db-1 changed", label]);
}

#[test]
fn a_sets_node_is_held_to_its_own_machine() {
    let mut cluster = Recorded::new("in-sync");
    cluster.get("Machine", "ln44q")["spec"]["providerSpec"]["value"]["numCPUs"] = 2.into();
    let said = "CPUs on 1 machine: the Node has 4, and its Machine says 2: needs a new VM";
    cluster.run().exits(1).says(said).says("worker: demo-x7k2p-worker-0-ln44q");
    cluster.get("Node", "ln44q")["status"]["capacity"]["cpu"] = "2".into();
    cluster.run().ok().says("lag their MachineSet in CPUs");
}

#[test]
fn nodes_that_are_gone_are_drift_with_or_without_their_machines() {
    let mut cluster = Recorded::new("in-sync");
    cluster.remove("Node", "db-0");
    cluster.remove("Node", "worker");
    let nodes =
        ["db-0", "worker-0-ln44q", "worker-0-qqb56"].map(|name| format!("Node {name} added"));
    assert_eq!(cluster.drift(), nodes);
    cluster.run().says("Node on 3 machines: the cluster has the Machine, and no Node for it");
    cluster.remove("Machine", "worker");
    assert_eq!(cluster.drift(), ["Node db-0 added", "Node worker-0-* added"]);
    cluster
        .run()
        .says("Nodes on 1 MachineSet: the cluster has 0, and install-config.yaml:7 says 2");
}

#[test]
fn a_node_that_nothing_plans_is_drift_unless_it_is_unmanaged_or_of_an_autoscaled_set() {
    let mut cluster = Recorded::new("in-sync");
    for name in ["stray.example.com", "demo-x7k2p-infra-0-zzzzz", "demo-x7k2p-worker-0-zzzzz"] {
        cluster.add_node("shv5v", name);
    }
    assert_eq!(cluster.drift(), ["Node worker-0-zzzzz removed", "Node stray.example.com removed"]);
    cluster.run().says("the cluster has 2 machines that no file plans");
    cluster.append("capvgen.yaml", "unmanaged: [stray, demo-x7k2p-worker-0]\n");
    assert_eq!(cluster.drift(), NO_DRIFT);
}

/// The static cluster as if the user had made its VMs, under names of their own.
fn without_machines() -> Recorded {
    let mut cluster = Recorded::new("static-installed");
    cluster.objects.retain(|object| object["kind"] == "Node" || object["kind"] == "Infrastructure");
    cluster.append("capvgen.yaml", "install: upi\n");
    cluster.get("Node", "master-0")["metadata"]["name"] = "demo-x7k2p-master-0.example.com".into();
    cluster.get("Node", "worker-1")["metadata"]["name"] = "compute-1".into();
    cluster
}

#[test]
fn a_user_pool_is_held_to_the_nodes_of_its_names_or_addresses() {
    let mut cluster = without_machines();
    cluster.run().ok().says("Compared: 5 Nodes and the Infrastructure.");
    cluster.get("Node", "compute-1")["status"]["capacity"]["cpu"] = "2".into();
    cluster.remove("Node", "master-2");
    assert_eq!(
        cluster.drift(),
        ["Node compute-1 changed", "status.capacity.cpu 2 4", "Node master-2 added"]
    );
    cluster.run().says("demo-x7k2p-worker-1 (as compute-1)").says("the cluster lacks 1 machine");
    cluster.remove("Node", "");
    cluster.run().exits(3).says("`oc get nodes");
}

#[test]
fn a_user_pool_without_names_or_addresses_takes_any_nodes_of_its_role() {
    let mut cluster = without_machines();
    let config = cluster.sandbox.read("install-config.yaml");
    let mut config = yaml(&config);
    config["platform"]["vsphere"].as_object_mut().unwrap().remove("hosts");
    cluster.sandbox.write("install-config.yaml", config.to_string());
    cluster.get("Node", "worker-0")["metadata"]["name"] = "compute-0".into();
    assert_eq!(cluster.drift(), NO_DRIFT);
    cluster.add_node("compute-0", "compute-2");
    assert_eq!(cluster.drift(), ["Node compute-2 removed"]);
}

#[test]
fn the_whole_control_plane_set_is_compared() {
    let provider = "/spec/template/machines_v1beta1_machine_openshift_io/spec/providerSpec/value";
    let domains = "/spec/template/machines_v1beta1_machine_openshift_io";
    for (parent, key, value, told) in [
        (
            "/spec",
            "strategy",
            json!({"type": "OnDelete"}),
            "spec.strategy.type OnDelete RollingUpdate",
        ),
        ("/spec", "replicas", json!(5), "spec.replicas 5 3"),
        (domains, "failureDomains", Value::Null, "failureDomains.vsphere[0] null {name:east-1}"),
        (provider, "tagIDs", json!(["urn:a"]), "tagIDs[0] urn:a null"),
        (
            provider,
            "userDataSecret",
            json!({"name": "a"}),
            "userDataSecret.name a master-user-data",
        ),
        (provider, "template", json!("other"), "template other rhcos-east-1"),
        (provider, "numaNodes", json!(2), "numaNodes (hidden) null"),
        (
            &format!("{provider}/network/devices/0"),
            "nameservers",
            json!([]),
            "nameservers[0] null 192.168.10.2",
        ),
    ] {
        let mut cluster = Recorded::new("static-installed");
        cluster.get("ControlPlaneMachineSet", "").pointer_mut(parent).unwrap()[key] = value;
        let drift = cluster.drift();
        assert!(drift.len() == 2 && drift[1].ends_with(told), "{key}: {drift:?}");
    }
}

#[test]
fn the_control_plane_set_is_what_the_project_says_that_it_is() {
    let with = |key: &str, state: &str| {
        let cluster = Recorded::new(state);
        cluster.append("capvgen.yaml", &format!("controlPlaneMachineSet: {key}\n"));
        Vec::from_iter(cluster.drift().into_iter().skip(1))
    };
    assert_eq!(with("on-delete", "in-sync"), ["spec.strategy.type RollingUpdate OnDelete"]);
    for key in ["inactive", "none"] {
        assert_eq!(with(key, "in-sync"), ["spec.state Active Inactive"]);
        assert_eq!(with(key, "cpms-deleted-and-regenerated"), NO_DRIFT);
    }
}

#[test]
fn a_control_plane_set_is_missing_only_if_no_master_has_it_as_its_owner() {
    let mut cluster = Recorded::new("cp-one-replaced");
    cluster.remove("ControlPlaneMachineSet", "");
    cluster.run().ok().says("Not saved, and so not compared: the ControlPlaneMachineSet.");
    for object in &mut cluster.objects {
        object["metadata"]["ownerReferences"] = Value::Null;
    }
    assert_eq!(cluster.drift(), ["ControlPlaneMachineSet cluster added"]);
}

#[test]
fn masters_keep_their_zones_only_under_an_active_set_and_while_the_spread_is_even() {
    let cluster = Recorded::new("cp-zone-removed");
    cluster.sandbox.edit("install-config.yaml", "[east-1, east-3]", "[east-3, east-1]");
    assert_eq!(cluster.drift(), NO_DRIFT);
    cluster.sandbox.edit("install-config.yaml", "[east-3, east-1]", "[east-3, east-2, east-1]");
    let moved =
        |drift: Vec<String>| drift.iter().filter(|line| line.starts_with("Machine ")).count();
    assert_eq!(moved(cluster.drift()), 1);
    cluster.append("capvgen.yaml", "controlPlaneMachineSet: none\n");
    assert_eq!(moved(cluster.drift()), 3);
}

#[test]
fn the_installers_infrastructure_is_no_drift_from_its_config() {
    let cases = entries(repository("fixtures/platform"));
    assert_eq!(cases.len(), 24);
    for case in cases {
        let (sandbox, config) = (Sandbox::new(), read(case.join("install-config.yaml")));
        sandbox.write("install-config.yaml", &config);
        sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\nopenshift: '4.22'\n");
        let manifests = sandbox.run("generate --include machine-api --stdout").ok().stdout;
        sandbox.write("machines.yaml", manifests);
        let infrastructure = read(case.join("cluster-infrastructure-02-config.yml"));
        sandbox.write("infrastructure.yaml", &infrastructure);
        let command = "diff --cluster machines.yaml infrastructure.yaml";
        sandbox.run(command).ok().says("and the Infrastructure.");
        // Each failure domain is compared, whether or not a machine is in it.
        sandbox
            .write("infrastructure.yaml", infrastructure.replace("/datastore/", "/datastore/old-"));
        let count = infrastructure.matches("/datastore/").count();
        assert_eq!(
            sandbox.run(command).exits(1).stdout.matches("topology.datastore:").count(),
            count
        );
    }
}

#[test]
fn each_value_of_the_infrastructure_is_compared() {
    let mut cluster = Recorded::new("in-sync");
    let vsphere = &mut cluster.get("Infrastructure", "")["spec"]["platformSpec"]["vsphere"];
    vsphere["vcenters"] = json!([
        {"server": "vcenter-z.example.com", "datacenters": ["z"]},
        {"server": "vcenter-a.example.com", "port": 8443, "datacenters": ["dc-west", "dc-east"]},
    ]);
    let domains = vsphere["failureDomains"].as_array_mut().unwrap();
    domains.swap(0, 1);
    domains[0]["zone"] = "other".into();
    domains[0]["topology"]["folder"] = "/dc-east/vm/other".into();
    domains[0]["topology"]["networks"] = json!(["ocp-nodes", "storage"]);
    domains[2]["name"] = "east-9".into();
    assert_eq!(
        Vec::from_iter(cluster.drift().iter().map(|line| line.replace("platform.vsphere.", ""))),
        [
            "vcenters[0].port 8443 443",
            "vcenters[0].datacenters dc-west null",
            "vcenters[1].server vcenter-z.example.com null",
            "failureDomains[1].topology.folder /dc-east/vm/other /dc-east/vm/demo-x7k2p",
            "failureDomains[1].topology.networks[1] storage null",
            "failureDomains[1].zone other east-2a",
            "failureDomains[2].name null east-3",
            "failureDomains[3].name east-9 null",
        ]
    );
}

#[test]
fn the_infrastructure_is_told_beside_a_set_that_has_the_same_drift() {
    let cluster = Recorded::new("in-sync");
    cluster.sandbox.edit("install-config.yaml", "datastore/ssd-2", "datastore/nvme");
    let run = cluster.run().exits(1).says("datastore on 1 machine and 1 MachineSet");
    run.says("failureDomains[1].topology.datastore: the cluster has /dc-east/datastore/ssd-2");
}

#[test]
fn what_a_patch_decides_is_compared_and_names_its_line() {
    let mut cluster = Recorded::new("set-taint-not-on-nodes");
    cluster.append(
        "pools.yaml",
        "patch:\n  metadata:\n    annotations: {argocd.argoproj.io/sync-options: Replace=true, a: ''}\n  spec:\n    minReadySeconds: 30\n    template: {spec: {lifecycleHooks: null}}\n",
    );
    let set = cluster.get("MachineSet", "app-0");
    set["metadata"]["annotations"]["of-a-person"] = "is left alone".into();
    set["spec"]["template"]["spec"]["lifecycleHooks"] = json!({"preDrain": [{"name": "a"}]});
    let paths = Vec::from_iter(
        cluster.drift().iter().map(|line| line.split(' ').next().unwrap().to_owned()),
    );
    assert_eq!(
        paths,
        [
            "MachineSet",
            "metadata.annotations.a",
            "metadata.annotations[argocd.argoproj.io/sync-options]",
            "spec.minReadySeconds",
            "spec.template.spec.lifecycleHooks.preDrain",
        ]
    );
    cluster
        .run()
        .says("minReadySeconds on 1 MachineSet: the cluster has none, and pools.yaml:13 says");

    let set = cluster.get("MachineSet", "app-0");
    let annotations = &mut set["metadata"]["annotations"];
    annotations["argocd.argoproj.io/sync-options"] = "Replace=true,Prune=false,Delete=false".into();
    annotations["a"] = "".into();
    set["spec"]["minReadySeconds"] = 30.into();
    set["spec"]["template"]["spec"]["lifecycleHooks"] = json!({});
    assert_eq!(cluster.drift(), NO_DRIFT);
}

#[test]
fn a_template_that_the_boot_image_controller_would_rewrite_is_a_note() {
    let with = |template: &str, project: &str| {
        let cluster = Recorded::new("set-taint-not-on-nodes");
        cluster.append("pools.yaml", &format!("topology: {{template: {template}}}\n"));
        let mut options = yaml(&cluster.sandbox.read("capvgen.yaml"));
        (options["openshift"], options["upgradedTo"]) = ("4.21".into(), project.into());
        options["allow"] = json!(["replaced-template", "mixed-addressing"]);
        cluster.sandbox.write("capvgen.yaml", options.to_string());
        cluster.run()
    };
    with("/dc-east/vm/templates/own", "4.22").ok().says("has rewritten the template");
    with("/dc-east/vm/demo-x7k2p/own", "4.22").exits(1).says("If the planned one was applied");
    assert!(!with("/dc-east/vm/templates/own", "4.21").exits(1).stdout.contains("boot-image"));
}

#[test]
fn a_stuck_machine_is_explained_without_its_controllers_words() {
    let message = format!("https://svc:{}@vc: Secret \"app-user-data\" not found", SECRETS[0]);
    let creation = json!({"conditions": [{"type": "MachineCreation", "message": message}]});
    let hook = json!([{"type": "Drainable", "status": "False", "message": message}]);
    for (status, said) in [
        (json!({"phase": "Provisioning", "providerStatus": creation}), "without the Secret"),
        (json!({"phase": "Provisioning"}), "with no VM yet"),
        (json!({"phase": "Provisioned"}), "with a VM and no Node"),
        (json!({"phase": "Failed", "errorMessage": message}), "Failed: "),
        (json!({"phase": "Deleting", "conditions": hook}), "held by a lifecycle hook"),
        (
            json!({"conditions": [{"type": "InstanceExists", "message": message}]}),
            "Without a phase: ",
        ),
    ] {
        let mut cluster = Recorded::new("set-taint-not-on-nodes");
        cluster.remove("Node", "42qcp");
        cluster.get("Machine", "42qcp")["status"] = status;
        assert_no_secret(&cluster.run().ok().says(said).both());
    }
}

#[test]
fn a_login_or_token_in_a_server_is_in_no_report() {
    for server in
        ["svc:hunter2@vc", "https://hunter2@vc/sdk", "vc/sdk?token=hunter2", "a@b:hunter2@vc"]
    {
        let mut cluster = Recorded::new("in-sync");
        for object in &mut cluster.objects {
            *object = yaml(&object.to_string().replace("vcenter-a.example.com", server));
        }
        cluster.sandbox.save(&cluster.objects);
        for format in ["human", "markdown", "json"] {
            let run = cluster.sandbox.run(&format!("diff --cluster saved.json --format {format}"));
            let said = run.exits(1).both();
            assert!(!said.contains("hunter2"), "{said}");
        }
    }
}

#[test]
fn no_changes_names_each_kind_that_was_not_saved() {
    for (state, kind, named) in [
        ("in-sync", "Node", "the Nodes"),
        ("in-sync", "Infrastructure", "the Infrastructure"),
        ("static-installed", "IPAddress", "the IPAddresses"),
    ] {
        let mut cluster = Recorded::new(state);
        cluster.remove(kind, "");
        cluster.run().ok().says(&format!("Not saved, and so not compared: {named}. Save `oc get"));
    }
}

#[test]
fn a_clusters_only_autoscaler_is_missing_unless_its_set_has_its_mark() {
    let mut cluster = Recorded::new("in-sync");
    cluster.remove("MachineAutoscaler", "");
    cluster.run().exits(1).says("MachineAutoscaler");
    let mark = "machine.openshift.io/cluster-api-autoscaler-node-group-max-size";
    cluster.get("MachineSet", "infra-0")["metadata"]["annotations"][mark] = "4".into();
    cluster.run().ok().says("Not saved, and so not compared: the MachineAutoscalers. Save `oc get");
}

#[test]
fn without_ipaddresses_the_nodes_tell_the_addresses() {
    let mut cluster = Recorded::new("cp-static-rolled");
    cluster.remove("IPAddress", "");
    cluster
        .run()
        .exits(1)
        .says("the Node has 192.168.10.31, and install-config.yaml:39 says 192.168.10.21");
    cluster.remove("Node", "");
    cluster.run().exits(3).says("`oc get ipaddresses");
}

#[test]
fn one_clusters_infrastructure_beside_anothers_machines_is_refused() {
    let mut cluster = Recorded::new("in-sync");
    cluster.get("Infrastructure", "")["status"]["infrastructureName"] = "west-m4q9z".into();
    cluster.run().exits(3).says("two clusters").says("`oc get -A");
}

#[test]
fn an_upgrade_that_the_files_do_not_know_of_is_a_note() {
    let mut cluster = Recorded::new("cp-one-replaced");
    cluster.get("ClusterVersion", "")["status"]["history"] = json!([{"version": "4.23.1"}]);
    cluster.run().ok().says("Set `upgradedTo: 4.23`");
    cluster.append("capvgen.yaml", "upgradedTo: 4.23\n");
    assert!(!cluster.run().ok().stdout.contains("upgradedTo"));
}

#[test]
fn verify_holds_a_host_to_its_own_size() {
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.copy("fixtures/saved", ".");
    let with = |cpus: u8| {
        let host = |last: u8, own: &str| {
            format!(
                "{{networkDevice: {{ipAddrs: [192.168.10.{last}/24], gateway: 192.168.10.1}}, {own}}}"
            )
        };
        let own = format!("platform: {{vsphere: {{cpus: {cpus}}}}}");
        sandbox.write(
            "pools.yaml",
            format!("{{name: worker, hosts: [{}, {}]}}", host(24, ""), host(25, &own)),
        );
        sandbox.run("verify --machine-pool pools.yaml --cluster cluster.json route.json")
    };
    with(4).ok();
    with(16).exits(6).says("demo-x7k2p-worker-1 has 4 CPUs");
}

#[test]
fn a_masters_vm_is_held_to_the_zone_that_its_set_keeps_and_may_have_a_replacements_name() {
    let cluster = Recorded::new("cp-zone-removed");
    cluster.sandbox.edit("install-config.yaml", "[east-1, east-3]", "[east-3, east-1]");
    cluster.sandbox.save(&cluster.objects);
    let vm_of = |machine: &Value| {
        let spec = &machine["spec"]["providerSpec"]["value"];
        let datastore = spec["workspace"]["datastore"].as_str().unwrap().rsplit('/').next();
        let network = &spec["network"]["devices"][0]["networkName"];
        json!({"config": {
            "name": machine["metadata"]["name"],
            "files": {"vmPathName": format!("[{}] vm.vmx", datastore.unwrap())},
            "extraConfig": [{"key": "guestinfo.hostname", "value": machine["metadata"]["name"]}],
            "hardware": {
                "numCPU": spec["numCPUs"], "numCoresPerSocket": spec["numCoresPerSocket"], "memoryMB": spec["memoryMiB"],
                "device": [
                    {"capacityInKB": spec["diskGiB"].as_u64().unwrap() << 20},
                    {"addressType": "assigned", "backing": {"deviceName": network}},
                ],
            },
        }})
    };
    let machines = cluster.objects.iter().filter(|object| object["kind"] == "Machine");
    let mut vms = Vec::from_iter(machines.map(vm_of));
    let drift = |vms: &[Value], saved: &str| {
        cluster.sandbox.write("vms.json", json!({"virtualMachines": vms}).to_string());
        cluster.sandbox.run(&format!("diff --cluster vms.json {saved} --format json"))
    };
    assert_eq!(summary(drift(&vms, "--cluster saved.json")), NO_DRIFT);

    let mut stranded = vms[0].clone();
    stranded["config"]["name"] = "demo-x7k2p-master-1".into();
    vms.push(stranded);
    assert_eq!(summary(drift(&vms, "--cluster saved.json")), ["VirtualMachine master-1 removed"]);
}

#[test]
fn a_surplus_machine_a_node_that_is_set_aside_and_an_older_release_are_named() {
    let mut cluster = Recorded::new("in-sync");
    cluster.get("ClusterVersion", "")["status"] = json!({
        "history": [{"state": "Completed", "version": "4.17.3"}], "desired": {"version": "4.17.3"},
    });
    cluster.run().ok().says("runs OpenShift 4.17, which is earlier than its files say");

    let is_of_a_set = |object: &&Value| {
        object["kind"] == "Machine" && object["metadata"]["name"].to_string().contains("worker-0-")
    };
    let mut surplus = cluster.objects.iter().find(is_of_a_set).unwrap().clone();
    surplus["metadata"]["name"] = "demo-x7k2p-worker-0-extra".into();
    cluster.objects.push(surplus);
    cluster.run().says("More Machines were saved than these MachineSets ask for");

    cluster.add_node("", "stranger");
    cluster.get("Node", "stranger")["metadata"]["labels"] = json!({});
    cluster.append("capvgen.yaml", "unmanaged: [worker]\n");
    cluster.run().says("Unmanaged, and not compared: stranger");
}

#[test]
fn a_machine_that_lags_a_drifted_set_is_replaced_for_its_own_fields() {
    let mut cluster = Recorded::new("in-sync");
    let of_set = |object: &&mut Value| object["metadata"]["name"].to_string().contains("worker-0");
    for object in cluster.objects.iter_mut().filter(of_set) {
        match object["kind"].as_str().unwrap() {
            "MachineSet" => {
                object["spec"]["template"]["spec"]["providerSpec"]["value"]["numCPUs"] = 12.into()
            }
            "Machine" => object["spec"]["providerSpec"]["value"]["diskGiB"] = 90.into(),
            _ => {}
        }
    }
    cluster.sandbox.save(&cluster.objects);
    let run = cluster.sandbox.run("diff --cluster saved.json --replace-lagging --format script");
    let run =
        run.says("record machineset/demo-x7k2p-worker-0 always").says("its MachineSet says 120");
    assert!(!run.stdout.contains("says 12:"), "{}", run.stdout);
}
