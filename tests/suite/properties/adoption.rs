//! The round: plan, render, add a server's fields, import, and find no drift; then exactly one.

use capvgen::{ApiVersion, Release};
use proptest::prelude::*;
use serde_json::json;

use super::clusters::{Cluster, clusters};
use super::seeded;
use crate::common::*;

/// Those that every release from 4.22 can describe, host groups included.
fn recent() -> impl Strategy<Value = Cluster> {
    let releases = prop::sample::select(Vec::from_iter(Release::all().skip(5)));
    (clusters(), releases).prop_map(|(it, release)| Cluster {
        release,
        api_version: ApiVersion::V1Beta1,
        ..it
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_imported_cluster_has_no_drift_until_one_field_changes(cluster in recent(), pick: prop::sample::Index, field in 0..5usize) {
        let (sandbox, request) = (Sandbox::new(), cluster.request());
        let mut live = installed(&request, &cluster.config().to_string());
        sandbox.save(&live);
        let said = sandbox.adopt();
        let unmanaged = sandbox.run("diff adopted --cluster saved.json").stdout;
        // A static pool's sets are empty, and need not be expressed.
        let is_live = |it: &&serde_json::Value| it["kind"] == "Machine" || it["spec"]["replicas"].as_u64() > Some(0);
        for object in live.iter().filter(is_live).filter(|it| it["kind"] != "ControlPlaneMachineSet") {
            let name = object["metadata"]["name"].as_str().unwrap();
            prop_assert!(!said.split([' ', ',', '.']).any(|it| it == name), "{}", said);
        }

        let is_planned = |it: &&mut serde_json::Value| {
            let name = it["metadata"]["name"].as_str().unwrap();
            (it["kind"] == "MachineSet" && it["spec"]["replicas"] != 0 || it["kind"] == "Machine" && !name.contains("-q0")) && !unmanaged.contains(name)
        };
        let mut planned = Vec::from_iter(live.iter_mut().filter(is_planned));
        let index = pick.index(planned.len());
        let object = &mut planned[index];
        let (key, value) = [
            ("numCPUs", json!(64)),
            ("memoryMiB", json!(4096)),
            ("template", json!("other")),
            ("workspace/datastore", json!("/dc/datastore/other")),
            ("network/devices/1/networkName", json!("other")),
        ][field].clone();
        let pointer = format!("{}/spec/providerSpec/value/{key}", if object["kind"] == "Machine" { "" } else { "/spec/template" });
        *object.pointer_mut(&pointer).unwrap() = value.clone();
        let name = object["metadata"]["name"].clone();
        sandbox.save(&live);

        let report = sandbox.run("diff adopted --cluster saved.json --format json").exits(1).json();
        let [change] = &report["changes"].as_array().unwrap()[..] else { panic!("{report:#}") };
        let [found] = &change["fields"].as_array().unwrap()[..] else { panic!("{report:#}") };
        let path = pointer[1..].replace("/1/", "[1]/").replace('/', ".");
        prop_assert_eq!((&change["name"], &found["path"], &found["old"]), (&name, &json!(path), &value));
    }
}
