//! Saved output is read whole or refused.

use serde_json::{Value, json};

use crate::common::*;

fn running() -> (Sandbox, Vec<Value>) {
    let text = config("single-zone-dhcp");
    let objects = installed(&request(&text), &text);
    let sandbox = Sandbox::with_case("single-zone-dhcp");
    sandbox.save(&objects);
    sandbox.run("diff --cluster saved.json").ok();
    (sandbox, objects)
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}})
}

fn as_yaml(object: &Value) -> String {
    serde_yaml::to_string(object).unwrap()
}

fn machine_set(objects: &[Value]) -> Value {
    objects.iter().find(|object| object["kind"] == "MachineSet").unwrap().clone()
}

fn unplanned_set(objects: &[Value]) -> Value {
    let mut set = machine_set(objects);
    set["metadata"]["name"] = "by-hand".into();
    set
}

#[test]
fn whatever_was_appended_to_a_file_is_read() {
    let (sandbox, objects) = running();
    let extra = unplanned_set(&objects);
    for appended in [list(std::slice::from_ref(&extra)), extra] {
        for write in [as_yaml, Value::to_string] {
            for parts in [[&list(&objects), &appended], [&appended, &list(&objects)]] {
                sandbox.write("all.yaml", parts.map(write).concat());
                sandbox.run("diff --cluster all.yaml").exits(1).says("by-hand");
            }
        }
    }
}

#[test]
fn a_list_that_is_cut_anywhere_never_hides_its_object() {
    let (sandbox, objects) = running();
    let whole = as_yaml(&list(&[unplanned_set(&objects)]));
    let end = whole.rfind("kind: List").unwrap() + "kind: List".len();
    for length in (0..end).step_by(97).chain(end - 12..end) {
        sandbox.write("more.yaml", &whole[..length]);
        sandbox.run("diff --cluster saved.json more.yaml").exits(3).says("more.yaml");
    }
}

#[test]
fn what_a_failed_command_left_stops_every_reader_whether_named_or_in_a_folder() {
    let (sandbox, _) = running();
    sandbox.write("saves/saved.json", sandbox.read("saved.json"));
    sandbox.write("saves/notes.yaml", "owner: team-a\n");
    sandbox.write("saves/none.json", r#"{"apiVersion": "v1", "kind": "List", "items": null}"#);
    sandbox.write("saves/none.yaml", as_yaml(&list(&[])));
    sandbox.run("diff --cluster saves").ok();
    sandbox.run("diff --cluster saved.json saves/notes.yaml").exits(3);

    let mut page = list(&[]);
    page["metadata"]["continue"] = "token".into();
    for text in [
        String::new(),
        "NAME     DESIRED\nby-hand  2\n".to_owned(),
        as_yaml(&list(&[])) + "error: You must be logged in to the server\n",
        json!({"apiVersion": "v1", "items": []}).to_string(),
        page.to_string(),
        as_yaml(&page),
    ] {
        sandbox.write("saves/more.yaml", &text);
        for command in ["diff --cluster", "verify --cluster", "import -o adopted"] {
            for paths in ["saves", "saved.json saves/more.yaml"] {
                let run = sandbox.run(&format!("{command} {paths}")).exits(3).says("more.yaml");
                assert_eq!(run.codes(), ["incomplete-output"], "{text}");
            }
        }
        assert!(!sandbox.path("adopted").exists());
    }
}

#[test]
fn two_copies_count_once_unless_they_differ() {
    let (sandbox, objects) = running();
    let mut copy = machine_set(&objects);
    copy["metadata"]["resourceVersion"] = "7".into();
    sandbox.write("old.yaml", as_yaml(&copy));
    sandbox.run("diff --cluster saved.json old.yaml").ok();
    copy["spec"]["replicas"] = 9.into();
    sandbox.write("old.yaml", as_yaml(&copy));
    for paths in ["saved.json old.yaml", "old.yaml saved.json"] {
        let run = sandbox.run(&format!("diff --cluster {paths}")).exits(3);
        assert_eq!(run.says("saved.json").says("old.yaml").codes(), ["conflicting-output"]);
    }
}

#[test]
fn the_machines_of_two_clusters_are_refused() {
    let (sandbox, objects) = running();
    let machines = Vec::from_iter(objects.into_iter().filter(|object| object["kind"] == "Machine"));
    sandbox.write("other.json", list(&machines).to_string().replace("demo-x7k2p", "west-m4q9z"));
    sandbox.run("import saved.json other.json -o adopted").exits(3).says("two clusters");
    assert!(!sandbox.path("adopted").exists());
}

#[test]
fn the_settings_of_the_nodes_are_not_a_node() {
    let sandbox = Sandbox::with_case("static-ipv4");
    sandbox.copy("fixtures/saved", ".");
    let verify = "verify --cluster cluster.json route.json";
    let settings = json!({"apiVersion": "config.openshift.io/v1", "kind": "Node", "metadata": {"name": "cluster"}});
    sandbox.write("settings.json", settings.to_string());
    let (without, with) = (sandbox.run(verify), sandbox.run(&format!("{verify} settings.json")));
    assert_eq!(with.ok().stdout, without.stdout);
}

#[test]
fn an_import_says_that_the_installed_config_cannot_be_read() {
    let (sandbox, mut objects) = running();
    objects.last_mut().unwrap()["data"]["install-config"] = "fips: true\npullSecret: ***\n".into();
    sandbox.save(&objects);
    sandbox.run("import saved.json -o adopted").says("cluster-config-v1");
}

#[test]
fn a_compact_upi_cluster_is_imported_without_the_workers_that_it_never_had() {
    let (sandbox, mut objects) = running();
    objects.retain(|object| !object["kind"].as_str().unwrap().contains("Machine"));
    for number in 0..3 {
        let labels =
            json!({"node-role.kubernetes.io/master": "", "node-role.kubernetes.io/worker": ""});
        let metadata = json!({"name": format!("node-{number}"), "labels": labels});
        objects.push(json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata}));
    }
    sandbox.save(&objects);
    sandbox.run("import saved.json -o adopted").ok();
    let plan = sandbox.run("plan adopted --format json").ok().json();
    assert!(
        plan["machines"].as_array().unwrap().iter().all(|machine| machine["role"] != "compute")
    );
}

#[cfg(unix)]
#[test]
fn no_object_hides_in_a_folder_behind_another_ending_or_a_link() {
    let (sandbox, objects) = running();
    sandbox.shell("mkdir saved && mv saved.json saved && echo 'Saved: [today' > saved/README").ok();
    sandbox
        .shell("mkdir saved/old && ln -s old saved/latest && mkfifo pipe && ln -s ../pipe saved")
        .ok();
    sandbox.run("diff --cluster saved").ok();

    sandbox.write("saved/sets.txt", format!("# Today\n{}", as_yaml(&unplanned_set(&objects))));
    let run = sandbox.run("diff --cluster saved").exits(3).says("saved/sets.txt");
    assert_eq!(run.codes(), ["skipped-file"]);

    sandbox.shell("mkdir more && mv saved/sets.txt more/sets.json && ln -s ../more saved").ok();
    let run = sandbox.run("diff --cluster saved").exits(3).says("saved/more");
    assert_eq!(run.codes(), ["skipped-file"]);
}

#[test]
fn a_list_of_an_odd_shape_is_read_or_refused() {
    let (sandbox, objects) = running();
    let drift = |text: String| {
        sandbox.write("more", text);
        sandbox.run("diff --cluster saved.json more")
    };
    let mut more = list(&[unplanned_set(&objects)]);
    more["metadata"]["continue"] = Value::Null;
    drift(more.to_string()).exits(1).says("by-hand");
    more["items"] = json!({"first": unplanned_set(&objects)});
    for text in [more.to_string(), as_yaml(&more)] {
        assert_eq!(drift(text).exits(3).codes(), ["incomplete-output"]);
    }
}

#[test]
fn copies_differ_in_a_label_of_any_name() {
    let (sandbox, objects) = running();
    let mut copy = machine_set(&objects);
    copy["metadata"]["labels"]["kind"] = "db".into();
    sandbox.write("copy.json", copy.to_string());
    let run = sandbox.run("diff --cluster copy.json saved.json");
    assert_eq!(run.exits(3).codes(), ["conflicting-output"]);
}
