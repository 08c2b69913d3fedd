//! What holds for `diff` and `export install-config` on any valid cluster.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::clusters::{Cluster, clusters};
use super::seeded;
use crate::common::*;

fn sandbox(cluster: &Cluster) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("install-config.yaml", cluster.config().to_string());
    sandbox.write("pools.yaml", cluster.pool_file());
    let (release, version) = (cluster.release, cluster.api_version);
    let project = format!(
        "infraID: demo-x7k2p\nopenshift: {release}\napiVersion: {version}\nmachinePools: [pools.yaml]\ninclude: [all, credentials]\nallow: [control-plane-count]"
    );
    sandbox.write("capvgen.yaml", project);
    sandbox
}

/// The JSON pointer of every field, at any depth.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, it)| (key.replace('/', "~1"), it)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let below = |(key, child): (String, &Value)| {
        [vec![format!("{at}/{key}")], pointers(child, &format!("{at}/{key}"))].concat()
    };
    children.into_iter().flat_map(below).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_config_against_itself_has_no_changes(cluster in clusters()) {
        let sandbox = sandbox(&cluster);
        sandbox.run("generate -o out").ok();
        for against in ["--against install-config.yaml", "--against out", "-o out"] {
            prop_assert_eq!(sandbox.run(&format!("diff {against} --format json")).ok().json(), json!({"changes": [], "settings": [], "hazards": [], "clusters": {"added": [], "removed": []}}));
        }
    }

    #[test]
    fn any_change_to_a_field_is_reported(cluster in clusters(), picks in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 200)) {
        let sandbox = sandbox(&cluster);
        sandbox.run("generate").ok();
        let mut damaged = Vec::new();
        for (manifest, (pick, how)) in manifests(&cluster.request()).iter().zip(picks) {
            let mut object = yaml(&manifest.contents);
            damaged.push((object["kind"].clone(), object["metadata"]["name"].clone()));
            let pointer = pick.get(&pointers(&object, "")).clone();
            let field = object.pointer_mut(&pointer).unwrap();
            *field = match (how % 3, field.as_str()) {
                (0, Some(text)) => format!("{text} ").into(),
                (1, _) if !field.is_null() => Value::Null,
                _ => json!([field.clone()]),
            };
            sandbox.write(&manifest.path, object.to_string());
        }
        let report = sandbox.run("diff --format json").exits(1).json();
        for object in &damaged {
            let reported = report["changes"].as_array().unwrap().iter().filter(|it| (&it["kind"], &it["name"]) == (&object.0, &object.1));
            prop_assert!(reported.count() >= damaged.iter().filter(|it| *it == object).count(), "{:?}", object);
        }
    }

    #[test]
    fn an_exported_config_gives_the_same_control_plane_and_workers(cluster in clusters()) {
        let (sandbox, export) = (sandbox(&cluster), "export install-config --allow pool-not-exported");
        let loses_an_address = sandbox.run(export).codes().contains(&"address-not-exported");
        let exported = sandbox.run(&format!("{export} --allow address-not-exported")).ok().stdout;
        let alone = request(exported).allow("control-plane-count".parse().unwrap()).release(cluster.release).api_version(cluster.api_version);
        let mut expected = split(&stream(&cluster.request().allow("control-plane-count".parse().unwrap())));
        expected.retain(|path, _| !path.contains("-infra-") && !path.contains("_infra-"));
        let mut found = split(&stream(&alone.include(ALL.into_iter().chain(RECORDED))));
        if loses_an_address {
            for files in [&mut found, &mut expected] {
                files.retain(|path, _| !path.contains("bootstrap"));
            }
        }
        prop_assert_eq!(found, expected);
    }
}
