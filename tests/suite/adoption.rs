//! `capvgen import`, of clusters as they really are.

use capvgen::Set;
use serde_json::{Value, json};

use crate::common::*;

pub fn live(case: &str, pools: &str) -> Vec<Value> {
    let request = request(config(case));
    installed(
        &if pools.is_empty() { request } else { request.machine_pool("pools", pools) },
        &config(case),
    )
}

pub fn find<'a>(live: &'a mut [Value], kind: &str, name: &str) -> &'a mut Value {
    live.iter_mut()
        .find(|object| {
            object["kind"] == kind && object["metadata"]["name"].as_str().unwrap().ends_with(name)
        })
        .unwrap()
}

fn adopted(live: &[Value]) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.save(live);
    let said = sandbox.adopt();
    (sandbox, said)
}

#[test]
fn every_reference_cluster_is_expressed_exactly() {
    for case in cases() {
        let request = case.request().release(case.recordings.last().unwrap().0);
        let (sandbox, said) = adopted(&installed(&request, &case.config));
        assert!(!said.contains("unmanaged"), "{}: {said}", case.name);
        let names = |stream: &str| Vec::from_iter(split(stream).into_keys());
        assert_eq!(
            names(&sandbox.run("generate adopted --stdout").stdout),
            names(&stream(&request.include([Set::Gitops]))),
            "{}",
            case.name
        );
    }
}

#[test]
fn the_files_are_what_a_person_would_have_written() {
    let pools = "{name: infra, autoscaling: {minReplicas: 3, maxReplicas: 7}, labels: {node-role.kubernetes.io/infra: ''}, topology: {networks: [infra]}}
---
{name: big, machineRole: worker, userDataSecret: worker-user-data-managed, platform: {vsphere: {cpus: 16}}, machineSets: [
  {name: by-hand, zone: east-2, replicas: 0}, {name: burst, zone: west-1, autoscaler: scale-burst, autoscaling: {minReplicas: 1, maxReplicas: 4}}]}
---
{name: odf, namePrefix: odf-, replicas: 3, addresses: [{ranges: [192.168.10.40-192.168.10.49], prefix: 24, gateway: 192.168.10.1}]}
---
{name: edge, replicas: 2, retired: [1], addresses: [{ranges: [192.168.10.60-192.168.10.69], prefix: 24}]}";
    let mut live = live("three-zones", pools);
    find(&mut live, "MachineSet", "worker-2")["spec"]["replicas"] = 5.into();
    find(&mut live, "Machine", "master-1")["metadata"]["name"] = "demo-x7k2p-master-w8k2d-1".into();
    let (sandbox, said) = adopted(&live);
    let files = ["capvgen.yaml", "install-config.yaml", "pools.yaml"];
    let files = files.map(|name| sandbox.read(&format!("adopted/{name}")));
    insta::assert_snapshot!(said + &files.join("\n"));
}

#[test]
fn every_state_that_the_real_controllers_left_is_adopted_whole() {
    // In these the cluster disagrees with itself: a VM or a Node lags its Machine or its set.
    let lagging = [
        "cp-size-not-rolled",
        "cp-static-stuck",
        "node-edited",
        "static-resized-vm-not-replaced",
        "static-taint-value-not-applied",
    ];
    for state in entries(repository("fixtures/effects/saved")) {
        let (sandbox, name) = (Sandbox::new(), state.file_name().unwrap().to_str().unwrap());
        sandbox.write("saved.yaml", read(state.join("cluster.yaml")));
        let said = sandbox.run("import saved.yaml -o adopted").ok().stdout;
        assert_eq!(sandbox.run("validate adopted").ok().stderr, "", "{name}");
        let drift = sandbox.run("diff adopted --cluster saved.yaml");
        assert_eq!(drift.code, Some(lagging.contains(&name).into()), "{name}: {}", drift.both());
        assert_eq!(said.contains("disagrees with itself"), lagging.contains(&name), "{name}");

        let generated = sandbox.generated("adopted");
        let saved = yaml(&sandbox.read("saved.yaml"));
        for set in
            saved["items"].as_array().unwrap().iter().filter(|set| set["kind"] == "MachineSet")
        {
            let Some(ours) = generated.get(&kind_and_name(set)) else {
                assert!(
                    said.contains("empty MachineSets") && set["spec"]["replicas"] == 0,
                    "{name}"
                );
                continue;
            };
            let template = |set| lasting_part(set)["spec"]["template"].take();
            assert_eq!(template(ours), template(set), "{name}");
        }
    }
}

#[test]
fn the_installers_infrastructure_gives_back_its_failure_domains() {
    for case in entries(repository("fixtures/platform")).iter().filter(|path| path.is_dir()) {
        let text = read(case.join("install-config.yaml"));
        let mut live = installed(&request(&text), &text);
        live.retain(|object| {
            !["Infrastructure", "ConfigMap"].contains(&object["kind"].as_str().unwrap())
        });
        live.push(yaml(&read(case.join("cluster-infrastructure-02-config.yml"))));
        let (sandbox, said) = adopted(&live);
        assert!(!said.contains("unmanaged"), "{}: {said}", case.display());
        let names = |config: &str| {
            let domains = yaml(config)["platform"]["vsphere"]["failureDomains"].take();
            Some(Vec::from_iter(domains.as_array()?.iter().map(|domain| domain["name"].clone())))
        };
        let imported = names(&sandbox.read("adopted/install-config.yaml"));
        assert!(names(&text).is_none_or(|names| Some(names) == imported), "{}", case.display());
    }
}

fn provider(object: &mut Value) -> &mut Value {
    let machine =
        if object["kind"] == "Machine" { object } else { &mut object["spec"]["template"] };
    &mut machine["spec"]["providerSpec"]["value"]
}

#[test]
fn what_the_sets_of_a_pool_share_is_patched_once() {
    let mut live = live("three-zones", "");
    for index in 0..3 {
        let set = find(&mut live, "MachineSet", &format!("worker-{index}"));
        set["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"] = "2".into();
        set["spec"]["deletePolicy"] = "Oldest".into();
    }
    provider(find(&mut live, "MachineSet", "worker-1"))["cloneMode"] = "linkedClone".into();
    let pool = yaml(&adopted(&live).0.read("adopted/pools.yaml"));
    assert_eq!(pool["deletePolicy"], "Oldest");
    assert_eq!(pool["patch"], yaml("metadata: {annotations: {argocd.argoproj.io/sync-wave: '2'}}"));
    let own =
        Vec::from_iter(pool["machineSets"].as_array().unwrap().iter().map(|set| &set["patch"]));
    let linked =
        yaml("spec: {template: {spec: {providerSpec: {value: {cloneMode: linkedClone}}}}}");
    assert_eq!(own, [&Value::Null, &linked, &Value::Null]);
}

#[test]
fn a_bare_name_stays_bare_and_an_edit_of_its_key_takes_effect() {
    let mut live = live("minimal", "");
    provider(find(&mut live, "MachineSet", "worker-0"))["workspace"]["datastore"] = "ssd-1".into();
    let (sandbox, _) = adopted(&live);
    let datastore = || {
        let mut set =
            sandbox.generated("adopted").remove("MachineSet/demo-x7k2p-worker-0").unwrap();
        provider(&mut set)["workspace"]["datastore"].take()
    };
    assert_eq!(datastore(), "ssd-1");
    sandbox.edit("adopted/pools.yaml", "datastore: ssd-1", "datastore: ssd-2");
    assert_eq!(datastore(), "ssd-2");
}

#[test]
fn a_static_machine_keeps_its_own_size_place_and_annotation() {
    let mut live = live("static-ipv4", "");
    let machine = find(&mut live, "Machine", "worker-1");
    machine["metadata"]["annotations"]["example.com/rack"] = "7".into();
    provider(machine)["memoryMiB"] = 32768.into();
    provider(machine)["workspace"]["datastore"] = "/dc-east/datastore/moved".into();
    let (sandbox, _) = adopted(&live);
    let workers = yaml(sandbox.read("adopted/pools.yaml").rsplit("---").next().unwrap());
    let own = "platform: {vsphere: {memoryMB: 32768}}
topology: {datastore: /dc-east/datastore/moved}
patch: {metadata: {annotations: {example.com/rack: '7'}}}";
    assert_eq!(workers["hosts"][1], yaml(own));
    let mut ours = sandbox.generated("adopted").remove("Machine/demo-x7k2p-worker-1").unwrap();
    assert_eq!(
        provider(&mut ours)["network"]["devices"][0]["ipAddrs"],
        json!(["192.168.10.25/24"])
    );
}

#[test]
fn an_edit_of_a_static_pool_is_drift_of_its_machines_alone() {
    let (sandbox, _) = adopted(&live("static-ipv4", ""));
    sandbox.write("adopted/pools.yaml", sandbox.read("adopted/pools.yaml") + "labels: {team: a}\n");
    let report = sandbox.run("diff adopted --cluster saved.json --format json").exits(1).json();
    let kinds =
        Vec::from_iter(report["changes"].as_array().unwrap().iter().map(|change| &change["kind"]));
    assert_eq!(kinds, ["Machine", "Machine"]);
}

#[test]
fn sizes_and_counts_are_written_out_though_they_are_the_defaults() {
    let (sandbox, _) = adopted(&live("minimal", ""));
    let config = yaml(&sandbox.read("adopted/install-config.yaml"));
    let size = yaml("{cpus: 4, coresPerSocket: 4, memoryMB: 16384, osDisk: {diskSizeGB: 120}}");
    for pool in [&config["controlPlane"], &config["compute"][0]] {
        assert_eq!(pool["replicas"], 3);
        assert_eq!(pool["platform"]["vsphere"], size);
    }
}

#[test]
fn workers_that_need_the_pool_file_are_described_there_alone() {
    let mut live = live("minimal", "");
    provider(find(&mut live, "MachineSet", "worker-0"))["workspace"]["datastore"] = "ssd-1".into();
    let (sandbox, _) = adopted(&live);
    assert!(yaml(&sandbox.read("adopted/install-config.yaml"))["compute"].is_null());
    let pools = sandbox.read("adopted/pools.yaml");
    assert_eq!(yaml(&pools)["replicas"], 3);
    assert_eq!(yaml(&pools)["platform"]["vsphere"]["memoryMB"], 16384);
    assert!(pools.contains("so edit it here"), "{pools}");
}

#[test]
fn a_release_that_stands_in_for_an_older_one_says_so() {
    let mut live = live("minimal", "");
    find(&mut live, "ClusterVersion", "")["status"]["history"] =
        yaml("[{version: 4.22.3, state: Completed}, {version: 4.8.2, state: Completed}]");
    let project = adopted(&live).0.read("adopted/capvgen.yaml");
    assert!(project.contains("# Installed by 4.8; 4.17 is the oldest that capvgen knows.\n"));
}

#[test]
fn a_diff_of_gitops_notices_an_edit_of_the_control_plane_by_the_lock() {
    let (sandbox, _) = adopted(&live("minimal", ""));
    sandbox.run("generate adopted").ok();
    let (config, lock) =
        (sandbox.read("adopted/install-config.yaml"), sandbox.read("adopted/.capvgen.lock"));
    sandbox.run("diff adopted --fail-on replaces-vm").ok().says("No changes.");

    sandbox.write("adopted/install-config.yaml", config.replacen("cpus: 4", "cpus: 8", 1));
    for format in ["human", "markdown"] {
        let run = sandbox.run(&format!("diff adopted --format {format}"));
        run.exits(1).says("The control plane changes.").says("diff --base HEAD");
    }
    let report = sandbox.run("diff adopted --format json --fail-on replaces-vm").exits(5).json();
    assert!(report["notes"][0]["message"].as_str().unwrap().contains("the control plane"));
    assert_eq!(report["gate"][0]["notCompared"], true);
    sandbox.run("generate adopted").ok().says("Only .capvgen.lock changed.");
    sandbox.run("generate adopted").ok().says("in adopted.\n");
    sandbox.run("diff adopted").ok().says("No changes.");

    // An older lock has no digest, and the two sides of a merge may disagree.
    let edited = sandbox.read("adopted/.capvgen.lock");
    let older = lock.split_inclusive('\n').filter(|line| !line.starts_with("controlPlane:"));
    let merged = format!("<<<<<<< ours\n{lock}=======\n{edited}>>>>>>> theirs\n");
    for unsure in [String::from_iter(older), merged] {
        sandbox.write("adopted/.capvgen.lock", unsure);
        let headline = "No changes, but the control plane could not be compared.";
        sandbox.run("diff adopted").ok().says(headline);
    }
}

#[test]
fn a_diff_of_the_manifests_names_the_pools_that_have_none() {
    let (sandbox, _) = adopted(&made_by_hand());
    sandbox.run("generate adopted").ok();
    sandbox.run("diff adopted").ok().says("but the control plane and the pools ");
}

fn node(name: &str, role: &str, address: u8, cpus: u8, memory_kib: u64) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": {format!("node-role.kubernetes.io/{role}"): ""}},
        "status": {
            "addresses": [{"address": format!("192.168.10.{address}")}],
            "capacity": {"cpu": cpus.to_string(), "memory": format!("{memory_kib}Ki")},
        },
    })
}

/// A UPI cluster whose installer's Machines were never removed.
fn made_by_hand() -> Vec<Value> {
    let mut live = live("upi-no-vips", "");
    live.retain(|object| object["kind"] != "ControlPlaneMachineSet");
    live.extend([
        node("cp-a.demo.example.com", "master", 21, 4, 16_374_000),
        node("cp-b.demo.example.com", "master", 22, 4, 16_374_000),
        node("cp-c.demo.example.com", "master", 23, 8, 32_860_000),
        node("app1", "worker", 31, 6, 24_600_000),
        node("app2", "worker", 35, 6, 24_600_000),
        node("router", "infra", 40, 4, 16_374_000),
    ]);
    let uplink =
        r#"{"default": {"ip-addresses": ["192.168.10.40/26"], "next-hops": ["192.168.10.1"]}}"#;
    let router = find(&mut live, "Node", "router");
    router["metadata"]["annotations"]["k8s.ovn.org/l3-gateway-config"] = uplink.into();
    router["status"]["capacity"]["ephemeral-storage"] = "209179628Ki".into();
    live
}

#[test]
fn nodes_without_a_machine_become_user_pools() {
    let (sandbox, said) = adopted(&made_by_hand());
    let generated = Vec::from_iter(sandbox.generated("adopted").into_keys());
    assert_eq!(generated, ["Kustomization/", "MachineSet/demo-x7k2p-worker-0"]);
    insta::assert_snapshot!(
        said + &sandbox.read("adopted/capvgen.yaml") + &sandbox.read("adopted/pools.yaml")
    );

    sandbox.edit("adopted/pools.yaml", "cpus: 6", "cpus: 12");
    sandbox.run("diff adopted --cluster saved.json").exits(1).says("CPUs on 2 machines");
}

#[test]
fn a_place_that_the_cluster_does_not_record_is_not_made_up() {
    let (sandbox, mut live) = (Sandbox::new(), made_by_hand());
    live.retain(|object| !object["kind"].as_str().unwrap().contains("Machine"));
    find(&mut live, "ConfigMap", "")["data"]["install-config"] =
        "{apiVersion: v1, platform: {vsphere: {vCenter: vc, datacenter: dc, defaultDatastore: ds}}}".into();
    sandbox.save(&live);
    let run = sandbox.run("import saved.json -o draft").exits(3).says("look those up");
    assert_eq!(run.codes(), ["placeholder", "placeholder"]);
    sandbox.edit("draft/install-config.yaml", "<cluster>", "prod");
    sandbox.edit("draft/install-config.yaml", "<port-group>", "nodes");
    sandbox.run("diff draft --cluster saved.json").ok();
}

#[test]
fn the_project_says_how_the_cluster_was_installed_and_what_it_has_now() {
    let project = |live: &[Value]| yaml(&adopted(live).0.read("adopted/capvgen.yaml"));
    let mut by_agent = made_by_hand();
    by_agent.push(yaml(
        "{apiVersion: v1, kind: ConfigMap, data: {invoker: agent-installer}, metadata: {name: openshift-install-manifests, namespace: openshift-config}}",
    ));
    assert_eq!(project(&by_agent)["install"], "agent");

    let mut live = live("minimal", "");
    find(&mut live, "ClusterVersion", "")["status"]["history"] = yaml(
        "[{version: 5.0.1, state: Partial}, {version: 4.23.2, state: Completed}, {version: 4.22.3, state: Completed}]",
    );
    let written = project(&live);
    assert_eq!([&written["openshift"], &written["upgradedTo"]], ["4.22", "4.23"]);
    assert!(written["install"].is_null() && written["controlPlaneMachineSet"].is_null());
    find(&mut live, "ControlPlaneMachineSet", "")["spec"]["strategy"]["type"] = "OnDelete".into();
    assert_eq!(project(&live)["controlPlaneMachineSet"], "on-delete");
    find(&mut live, "ControlPlaneMachineSet", "")["spec"]["state"] = "Inactive".into();
    assert_eq!(project(&live)["controlPlaneMachineSet"], "inactive");
    live.retain(|object| object["kind"] != "ControlPlaneMachineSet");
    assert_eq!(project(&live)["controlPlaneMachineSet"], "none");
}

#[test]
fn the_control_plane_keeps_what_no_key_says_with_and_without_its_set() {
    let mut live = live("minimal", "");
    let template = "/spec/template/machines_v1beta1_machine_openshift_io/spec/providerSpec/value";
    let set = find(&mut live, "ControlPlaneMachineSet", "");
    set.pointer_mut(template).unwrap()["credentialsSecret"]["name"] = "masters".into();
    for index in 0..3 {
        let master = find(&mut live, "Machine", &format!("master-{index}"));
        provider(master)["credentialsSecret"]["name"] = "masters".into();
    }
    let master = |live: &[Value]| yaml(&adopted(live).0.read("adopted/pools.yaml"));
    assert_eq!(
        master(&live)["patch"].pointer(template),
        Some(&yaml("credentialsSecret: {name: masters}"))
    );

    live.retain(|object| object["kind"] != "ControlPlaneMachineSet");
    provider(find(&mut live, "Machine", "master-2"))["memoryMiB"] = 32768.into();
    let last = &master(&live)["hosts"][2];
    assert_eq!(last["platform"]["vsphere"]["memoryMB"], 32768);
    assert_eq!(
        last["patch"],
        yaml("spec: {providerSpec: {value: {credentialsSecret: {name: masters}}}}")
    );
}

#[test]
fn a_login_or_a_token_reaches_no_file_and_no_message() {
    let secret = SECRETS[0];
    let in_url = format!("https://me:{secret}@git.example.com/a");
    // Each place comes with whether the set can be managed without it.
    let places = [
        ("/metadata/annotations/example.com~1api-token", secret.to_owned(), true),
        ("/metadata/annotations/source", in_url.clone(), true),
        ("/spec/template/metadata/annotations/note", format!("password={secret}"), true),
        (
            "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration",
            format!(r#"{{"a": "{secret}"}}"#),
            true,
        ),
        ("/spec/template/spec/metadata/labels/token", secret.to_owned(), false),
        ("/spec/template/spec/providerSpec/value/vcenterPassword", secret.to_owned(), false),
        ("/spec/template/spec/providerSpec/value/template", in_url, false),
        (
            "/spec/template/spec/providerSpec/value/workspace/server",
            format!("me:{secret}@vcenter-a.example.com"),
            false,
        ),
    ];
    for (pointer, value, is_managed) in places {
        let mut live = live("minimal", "");
        Edit(pointer.to_owned(), value.into()).apply(find(&mut live, "MachineSet", "worker-0"));
        let (sandbox, said) = adopted(&live);
        assert_no_secret(&said);
        let generated = sandbox.generated("adopted");
        assert_eq!(
            generated.contains_key("MachineSet/demo-x7k2p-worker-0"),
            is_managed,
            "{pointer}: {said}"
        );
        assert!(
            said.contains("demo-x7k2p-worker-0") || pointer.ends_with("configuration"),
            "{said}"
        );
        assert_no_secret(&sandbox.run("pools import saved.json --config adopted").both());
    }

    // A login in every server, and in what the config of the install has beside its own secrets.
    let more = format!(
        "proxy: {{httpProxy: 'me:{secret}@proxy:3128', httpsProxy: 'http://proxy:3128/?token={secret}'}}
imageDigestSources: [{{source: quay.io/a, mirrors: ['me:{secret}@mirror.example.com/a']}}]"
    );
    let mut live = live("minimal", "");
    find(&mut live, "ConfigMap", "")["data"]["install-config"] = (config("minimal") + &more).into();
    *find(&mut live, "Infrastructure", "") = yaml(&read(repository(
        "fixtures/platform/single-zone-dhcp/cluster-infrastructure-02-config.yml",
    )));
    let sandbox = Sandbox::new();
    sandbox.save(&live);
    let with_login = format!(r#""server":"me:{secret}@"#);
    sandbox.write("saved.json", sandbox.read("saved.json").replace(r#""server":""#, &with_login));
    let said = sandbox.run("import saved.json -o adopted").ok().says("`proxy.httpProxy`").both();
    assert_no_secret(&(said + &String::from_iter(sandbox.tree("adopted").into_values())));
    assert!(
        sandbox.read("adopted/install-config.yaml").contains("- server: vcenter-a.example.com\n")
    );
}

#[test]
fn a_taint_or_label_that_may_be_a_secret_is_left_out_and_named() {
    let taints = json!([{"key": "api-token", "value": SECRETS[0], "effect": "NoSchedule"}]);
    let mut live = live("minimal", "");
    find(&mut live, "MachineSet", "worker-0")["spec"]["template"]["spec"]["taints"] =
        taints.clone();
    let template = &mut find(&mut live, "ControlPlaneMachineSet", "")["spec"]["template"];
    template["machines_v1beta1_machine_openshift_io"]["spec"]["metadata"] =
        json!({"labels": {"auth": SECRETS[0]}});
    live.push(json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": "by-hand"}, "spec": {"taints": taints},
    }));

    let sandbox = Sandbox::new();
    sandbox.save(&live);
    let run = sandbox.run("import saved.json -o adopted").ok();
    let run = run.says("demo-x7k2p-worker-0 is unmanaged").says("`auth` looks like a secret");
    let run = run.says("no `patch` is written").says("out of the files: by-hand");
    assert_no_secret(&(run.both() + &String::from_iter(sandbox.tree("adopted").into_values())));
}

#[test]
fn no_secret_is_written_and_no_file_replaced() {
    let text = format!(
        "{}proxy: {{httpProxy: 'http://me:not-a-real-password@proxy:3128'}}\n",
        config("minimal")
    );
    let (sandbox, _) = adopted(&installed(&request(&text), &text));
    assert!(
        sandbox.read("adopted/install-config.yaml").contains("http://${PROXY_LOGIN}@proxy:3128")
    );

    sandbox.write("mine/pools.yaml", "mine");
    sandbox.run("import saved.json -o mine").exits(4);
    assert_eq!(Vec::from_iter(sandbox.tree("mine").into_values()), ["mine"]);
}

#[test]
fn what_is_needed_and_was_not_saved_is_asked_for() {
    for (case, kind, resource) in [
        ("minimal", "Infrastructure", "infrastructure"),
        ("minimal", "ClusterVersion", "clusterversion"),
        ("minimal", "MachineSet", "machines.machine"),
        ("static-ipv4", "IPAddress", "ipaddresses.ipam"),
        ("minimal", "ControlPlaneMachineSet", "controlplanemachinesets"),
        ("minimal", "MachineAutoscaler", "machines.machine"),
    ] {
        let (sandbox, mut live) = (Sandbox::new(), live(case, ""));
        find(&mut live, "Machine", "master-0")["metadata"]["ownerReferences"] =
            yaml("[{kind: ControlPlaneMachineSet, name: cluster}]");
        if kind == "MachineAutoscaler" {
            find(&mut live, "MachineSet", "")["metadata"]["annotations"] = json!({
                "autoscaling.openshift.io/machineautoscaler": "openshift-machine-api/workers",
                "machine.openshift.io/cluster-api-autoscaler-node-group-max-size": "9",
            });
        }
        live.retain(|object| object["kind"] != kind);
        sandbox.save(&live);
        sandbox.run("import saved.json -o out").exits(3).says(&format!("`oc get {resource}"));
        assert!(!sandbox.path("out").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_must_gather_is_opened_only_where_it_can_matter() {
    let sandbox = Sandbox::new();
    for (index, object) in live("minimal", "").iter().enumerate() {
        let resource = format!("{}s", object["kind"].as_str().unwrap().to_lowercase());
        let scope = object["metadata"]["namespace"]
            .as_str()
            .map_or("cluster-scoped-resources".into(), |name| format!("namespaces/{name}"));
        sandbox.write(
            &format!("gather/image/{scope}/group/{resource}/{index}.yaml"),
            object.to_string(),
        );
    }
    for noise in [
        "etcd_info/a.json",
        "namespaces/other/core/configmaps.yaml",
        "namespaces/kube-system/pods/machines/a.yaml",
        "namespaces/kube-system/core/secrets.yaml",
    ] {
        sandbox.write(&format!("gather/image/{noise}"), "[");
    }
    assert_eq!(sandbox.run("import gather -o out").ok().stderr, "");
    sandbox.write("gather/image/namespaces/openshift-machine-api/group/machines/cut.yaml", "[");
    sandbox.run("diff out --cluster gather").exits(3).says("cut.yaml");
}

#[test]
fn what_is_left_to_the_cluster_is_named_with_its_reason() {
    let cases = [
        ("/metadata/labels/hive.openshift.io~1managed", json!("true"), "Hive owns it"),
        ("/spec/authoritativeAPI", json!("ClusterAPI"), "Cluster API owns it"),
        (
            "/metadata/ownerReferences",
            yaml("[{kind: Fleet, name: a, controller: true}]"),
            "a Fleet owns it",
        ),
        ("/metadata/deletionTimestamp", json!("2026-01-01T00:00:00Z"), "it is being deleted"),
        (
            "/metadata/annotations/machine.openshift.io~1cluster-api-autoscaler-node-group-max-size",
            json!("9"),
            "the cluster autoscaler owns its count",
        ),
        ("/spec/template/spec/providerSpec/value/template", json!(""), "it names no"),
        (
            "/spec/template/spec/providerSpec/value/numCPUs",
            json!(6),
            "no valid pool describes it, since `cpus` is 6",
        ),
    ];
    for (pointer, value, reason) in cases {
        let mut live = live("three-zones", "");
        Edit(pointer.to_owned(), value).apply(find(&mut live, "MachineSet", "worker-1"));
        let (sandbox, said) = adopted(&live);
        assert!(said.contains(&format!("demo-x7k2p-worker-1 is unmanaged: {reason}")), "{said}");
        assert!(
            sandbox
                .read("adopted/capvgen.yaml")
                .contains(&format!("- demo-x7k2p-worker-1  # {reason}"))
        );
        assert_eq!(
            Vec::from_iter(sandbox.generated("adopted").into_keys()),
            ["Kustomization/", "MachineSet/demo-x7k2p-worker-0", "MachineSet/demo-x7k2p-worker-2"]
        );
    }
}

#[test]
fn an_unmanaged_set_takes_no_pool_of_its_name_with_it() {
    let pools = "{name: infra, machineSets: [{name: infra, zone: east-1, replicas: 1}, {name: kept, zone: east-1, replicas: 1}]}";
    let mut live = live("minimal", pools);
    find(&mut live, "MachineSet", "infra")["spec"]["authoritativeAPI"] = "ClusterAPI".into();
    let generated = adopted(&live).0.generated("adopted");
    assert!(
        generated.contains_key("MachineSet/kept") && !generated.contains_key("MachineSet/infra")
    );
}

#[test]
fn a_set_that_the_first_apply_would_reset_is_described_and_held_back() {
    let mut live = live("minimal", "{name: infra, autoscaling: {minReplicas: 2, maxReplicas: 6}}");
    find(&mut live, "MachineSet", "infra-0")["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": r#"{"spec": {"replicas": 2}}"#});
    let (sandbox, said) = adopted(&live);
    assert!(said.contains("reset it to one machine; run `oc annotate"), "{said}");
    let is_in_gitops =
        || sandbox.generated("adopted").contains_key("MachineSet/demo-x7k2p-infra-0");
    assert!(!is_in_gitops());
    sandbox.edit("adopted/capvgen.yaml", "- demo-x7k2p-infra-0", "");
    assert!(is_in_gitops());
}

#[test]
fn what_is_not_carried_from_the_install_is_named() {
    let mut live = live("minimal", "");
    find(&mut live, "ConfigMap", "")["data"]["install-config"] =
        format!("{}sshKey: ssh-rsa AAAA", config("minimal")).into();
    assert!(adopted(&live).1.contains("`sshKey`"));
}

#[test]
fn a_mistake_that_the_cluster_runs_with_is_allowed_and_any_other_leaves_only_a_draft() {
    let resized = |key: &str, value: u64| {
        let mut live = live("minimal", "");
        live.retain(|object| object["kind"] != "ControlPlaneMachineSet");
        for index in 0..3 {
            let master = find(&mut live, "Machine", &format!("master-{index}"));
            master["spec"]["providerSpec"]["value"][key] = value.into();
        }
        live
    };
    let (sandbox, said) = adopted(&resized("memoryMiB", 16385));
    assert!(said.contains("`uneven-memory` is allowed"), "{said}");
    assert!(
        sandbox
            .read("adopted/capvgen.yaml")
            .contains("- uneven-memory  # vCenter refuses 16385 MiB")
    );

    sandbox.save(&resized("numCPUs", 6));
    sandbox.run("import saved.json -o draft").exits(3).says("only a draft").says("cpus: 6");
    sandbox.run("validate draft").exits(3);
}

#[test]
fn a_saved_file_that_cannot_be_read_stops_every_command() {
    let (sandbox, _) = adopted(&live("minimal", ""));
    sandbox.write("saved/whole.json", sandbox.read("saved.json"));
    sandbox.write("saved/cut.json", r#"{"kind": "List", "items": ["#);
    for command in ["diff adopted --cluster", "verify adopted --cluster", "import -o other"] {
        assert_eq!(sandbox.run(&format!("{command} saved")).exits(3).codes(), ["skipped-file"]);
    }
    assert!(!sandbox.path("other").exists());
}
