//! The round from objects to files and back: nothing changes, and nothing drifts until one field does.

use capvgen::{ApiVersion, Release};
use proptest::prelude::*;
use serde_json::json;

use super::clusters::{Cluster, clusters};
use super::seeded;
use crate::common::*;

/// Those that every release from 4.22 can describe, host groups included.
fn recent() -> impl Strategy<Value = Cluster> {
    let releases = prop::sample::select(Vec::from_iter(Release::all().skip(5)));
    (clusters(), releases).prop_map(|(object, release)| Cluster {
        release,
        api_version: ApiVersion::V1Beta1,
        ..object
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_machine_set_comes_back_as_it_was(sets in machine_sets(without_workers().1)) {
        let sandbox = Sandbox::new();
        sandbox.save(&[without_workers().0, sets.clone()].concat());
        let said = sandbox.adopt();
        let generated = sandbox.generated("adopted");
        for set in &sets {
            let ours = generated.get(&kind_and_name(set)).map(lasting_part);
            prop_assert_eq!(ours, Some(lasting_part(set)), "{}", said);
        }

        // The same sets, as files in git.
        sandbox.save(&sets);
        let pools = sandbox.run("pools import saved.json --config adopted").ok().stdout;
        sandbox.write("adopted/pools.yaml", pools);
        let generated = sandbox.generated("adopted");
        for set in &sets {
            prop_assert_eq!(generated.get(&kind_and_name(set)).map(lasting_part), Some(lasting_part(set)));
        }
    }

    #[test]
    fn an_imported_cluster_has_no_drift_until_one_field_changes(cluster in recent(), pick: prop::sample::Index, field in 0..5usize) {
        let (sandbox, request) = (Sandbox::new(), cluster.request());
        let mut live = installed(&request, &cluster.config().to_string());
        sandbox.save(&live);
        let said = sandbox.adopt();
        // A static pool without machines leaves only the installer's empty sets.
        let mut unmanaged = said.lines().filter(|line| line.contains("unmanaged"));
        prop_assert!(unmanaged.all(|line| line.contains("nothing would give")), "{}", said);

        let is_planned = |object: &&mut serde_json::Value| {
            let name = object["metadata"]["name"].as_str().unwrap();
            object["kind"] == "MachineSet" && object["spec"]["replicas"] != 0 || object["kind"] == "Machine" && !name.contains("-q0")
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
