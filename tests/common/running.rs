//! What a cluster would hold if it had been installed from a plan.

use std::collections::BTreeMap;

use capvgen::{Request, Set};
use serde_json::{Value, json};

use super::{Sandbox, objects, yaml};

/// The Machine API's objects with a server's own fields, the Machines that each set would have made,
/// and the three objects that tell of the cluster itself.
pub fn installed(request: &Request, config: &str) -> Vec<Value> {
    let plan = serde_json::to_value(request.plan().unwrap().value).unwrap();
    let mut all = objects(&request.clone().include([Set::MachineApi]));
    all.extend(
        objects(&request.clone().include([Set::Gitops]))
            .into_iter()
            .filter(|it| it["kind"] == "MachineAutoscaler"),
    );
    for set in all.clone().iter().filter(|it| it["kind"] == "MachineSet") {
        for index in 0..set["spec"]["replicas"].as_u64().unwrap() {
            let mut machine = set["spec"]["template"].clone();
            (machine["apiVersion"], machine["kind"]) =
                (set["apiVersion"].clone(), "Machine".into());
            machine["metadata"]["name"] =
                format!("{}-q{index:04}", set["metadata"]["name"].as_str().unwrap()).into();
            machine["metadata"]["namespace"] = set["metadata"]["namespace"].clone();
            all.push(machine);
        }
    }
    for (index, object) in all.iter_mut().enumerate() {
        object["metadata"]["uid"] = format!("uid-{index}").into();
        object["metadata"]["annotations"] =
            json!({"machine.openshift.io/instance-state": "poweredOn"});
        if object["kind"] == "Machine" {
            object["metadata"]["labels"]["machine.openshift.io/region"] = "".into();
            object["spec"]["providerID"] = format!("vsphere://{index}").into();
            object["status"] = json!({"phase": "Running"});
        }
    }

    let mut recorded = yaml(config);
    recorded["pullSecret"] = "".into();
    let status = json!({
        "infrastructureName": plan["infraID"], "platform": "VSphere",
        "apiServerURL": format!("https://api.{}:6443", plan["cluster"].as_str().unwrap()),
    });
    let history = json!([{"version": "5.1.0"}, {"version": format!("{}.3", plan["openshift"].as_str().unwrap())}]);
    all.extend([
        json!({"apiVersion": "config.openshift.io/v1", "kind": "Infrastructure", "metadata": {"name": "cluster"}, "status": status}),
        json!({"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"}, "status": {"history": history}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cluster-config-v1", "namespace": "kube-system"}, "data": {"install-config": recorded.to_string()}}),
    ]);
    all
}

/// Names an object as in `MachineSet/infra`.
pub fn kind_and_name(object: &Value) -> String {
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    format!("{}/{name}", object["kind"].as_str().unwrap())
}

/// The cluster of the reference case `minimal` without its workers, and the MachineSet that they had.
pub fn without_workers() -> (Vec<Value>, Value) {
    let text = super::config("minimal");
    let mut live = installed(&super::request(&text), &text);
    let set = live.iter().find(|object| object["kind"] == "MachineSet").unwrap().clone();
    live.retain(|object| !object["metadata"]["name"].as_str().unwrap().contains("-worker-"));
    (live, set)
}

impl Sandbox {
    /// The objects that `generate` writes for a project, by their kinds and names.
    pub fn generated(&self, project: &str) -> BTreeMap<String, Value> {
        let stream = self.run(&format!("generate {project} --stdout")).ok().stdout;
        let objects = super::split(&stream).into_values().map(|text| yaml(&text));
        objects.map(|object| (kind_and_name(&object), object)).collect()
    }

    /// As `oc get -o json > saved.json` would.
    pub fn save(&self, objects: &[Value]) {
        self.write(
            "saved.json",
            json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
        );
    }

    /// Imports `saved.json` into `adopted`, checks what must hold then, and returns what was said.
    #[track_caller]
    pub fn adopt(&self) -> String {
        let said = self.run("import saved.json -o adopted").ok().stdout;
        let mut files = self.tree("adopted");
        files.retain(|path, _| !path.starts_with(".schemas/"));
        let files = String::from_iter(files.into_values());
        for command in
            ["validate adopted", "diff adopted --cluster saved.json", "generate adopted --stdout"]
        {
            let run = self.run(command);
            assert_eq!(run.code, Some(0), "{said}{}\n{files}", run.both());
        }
        super::assert_no_secret(&files);
        said
    }
}
