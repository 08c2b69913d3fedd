//! A project that is split into random layers gives the same bytes as the project itself.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::{Map, Value, json};

use super::clusters::clusters;
use super::seeded;
use crate::common::*;

/// The key that names each item of a list whose items merge.
fn naming_key(list: &str) -> Option<&'static str> {
    match list {
        "vcenters" => Some("server"),
        "failureDomains" | "compute" => Some("name"),
        _ => None,
    }
}

/// Deals a value out to layers, the farthest first. Layers farther than the one that gets a value
/// may get a wrong one, and nearer ones a null.
fn deal(key: &str, value: &Value, layers: usize, rng: &mut TestRng) -> Vec<Option<Value>> {
    let mut dealt = vec![None; layers];
    match (value, naming_key(key)) {
        (Value::Object(map), _) if !map.is_empty() => {
            for (key, inner) in map {
                for (layer, part) in dealt.iter_mut().zip(deal(key, inner, layers, rng)) {
                    if let Some(part) = part {
                        layer.get_or_insert(json!({}))[key] = part;
                    }
                }
            }
        }
        (Value::Array(items), Some(name)) => {
            for (layer, items) in dealt.iter_mut().zip(deal_items(items, name, layers, rng)) {
                *layer = (!items.is_empty()).then(|| items.into());
            }
        }
        _ => {
            let owner = rng.random_range(0..layers);
            for (index, layer) in dealt.iter_mut().enumerate() {
                if index == owner {
                    *layer = Some(value.clone());
                } else if !value.is_null() && rng.random_range(0..4) == 0 {
                    let wrong = if value.is_array() { json!(["wrong", "list"]) } else { json!(7) };
                    *layer = Some(if index < owner { wrong } else { Value::Null });
                }
            }
        }
    }
    dealt
}

/// Items keep the order in which they first appear, so none starts farther than the one before it.
fn deal_items(items: &[Value], name: &str, layers: usize, rng: &mut TestRng) -> Vec<Vec<Value>> {
    let mut dealt = vec![Vec::new(); layers];
    let mut first = 0;
    for item in items {
        first = (first + usize::from(rng.random_range(0..4) == 0)).min(layers - 1);
        let parts = deal("", item, layers - first, rng);
        for (offset, (layer, part)) in dealt[first..].iter_mut().zip(parts).enumerate() {
            if let Some(mut part) = part.or((offset == 0).then(|| json!({}))) {
                part[name] = item[name].clone();
                // The order of a layer's overrides does not matter.
                layer.insert(if offset == 0 { layer.len() } else { 0 }, part);
            }
        }
    }
    dealt
}

fn to_yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

fn to_documents(pools: &[Value]) -> String {
    Vec::from_iter(pools.iter().map(to_yaml)).join("---\n")
}

/// Writes the project as layers, the nearest in the folder `layered`.
fn write_layers(sandbox: &Sandbox, flat: &Flat, layers: usize, rng: &mut TestRng) {
    let mut configs = deal("", &flat.config, layers, rng);
    let pools = deal_items(&flat.pools, "name", layers, rng);
    let mut projects = vec![Map::new(); layers];
    for (key, right, wrong) in &flat.options {
        let owner = rng.random_range(0..layers);
        projects[rng.random_range(0..=owner)].insert((*key).into(), wrong.clone());
        projects[owner].insert((*key).into(), right.clone());
    }
    for code in ALLOWED {
        let allowed = projects[rng.random_range(0..layers)].entry("allow").or_insert(json!([]));
        allowed.as_array_mut().unwrap().push(code.into());
    }
    configs[layers - 1].get_or_insert(json!({}))["apiVersion"] = "v1".into();
    for (index, mut project) in projects.into_iter().enumerate() {
        let is_own = index == layers - 1;
        let folder = if is_own { "layered".to_owned() } else { format!("layer-{index}") };
        // Naming an earlier layer again must not move it.
        let mut parents = Vec::from_iter((0..index).filter(|_| rng.random_range(0..2) == 0));
        parents.extend(index.checked_sub(1));
        parents.extend((index > 0).then(|| rng.random_range(0..index)));
        let parents = parents.iter().map(|parent| format!("../layer-{parent}/parent.yaml"));
        project.insert("extends".into(), parents.collect());
        if let Some(config) = &configs[index] {
            sandbox.write(&format!("{folder}/install-config.yaml"), to_yaml(config));
            project.extend((!is_own).then(|| ("configBase".into(), "install-config.yaml".into())));
        }
        if !pools[index].is_empty() {
            sandbox.write(&format!("{folder}/pools.yaml"), to_documents(&pools[index]));
            project.insert("machinePools".into(), "pools.yaml".into());
        }
        project.extend(is_own.then(|| ("infraID".into(), "demo-x7k2p".into())));
        let name = if is_own { "capvgen.yaml" } else { "parent.yaml" };
        sandbox.write(&format!("{folder}/{name}"), to_yaml(&project.into()));
    }
}

const ALLOWED: [&str; 2] = ["control-plane-count", "differs-from-set"];

struct Flat {
    config: Value,
    pools: Vec<Value>,
    /// Each option with its value, and with another one that a farther layer may have.
    options: [(&'static str, Value, Value); 3],
}

impl Flat {
    fn write(&self, sandbox: &Sandbox) {
        let mut project =
            json!({"infraID": "demo-x7k2p", "machinePools": "pools.yaml", "allow": ALLOWED});
        for (key, value, _) in &self.options {
            project[key] = value.clone();
        }
        sandbox.write("flat/capvgen.yaml", to_yaml(&project));
        sandbox.write("flat/install-config.yaml", to_yaml(&self.config));
        sandbox.write("flat/pools.yaml", to_documents(&self.pools));
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_layered_project_gives_the_bytes_of_its_flat_twin(
        cluster in clusters(),
        layers in 2..6usize,
        mut rng in Just(()).prop_perturb(|(), rng| rng),
    ) {
        let flat = Flat {
            config: cluster.config(),
            pools: cluster.pool_file().split("\n---\n").map(yaml).collect(),
            options: [
                ("openshift", cluster.release.to_string().into(), "4.17".into()),
                ("apiVersion", cluster.api_version.to_string().into(), "v1beta2".into()),
                ("include", json!(["all", "credentials"]), json!(["gitops"])),
            ],
        };
        let sandbox = Sandbox::new();
        flat.write(&sandbox);
        write_layers(&sandbox, &flat, layers, &mut rng);

        let manifests = |folder| sandbox.run(&format!("generate {folder} --stdout")).ok().stdout;
        prop_assert_eq!(manifests("layered"), manifests("flat"));
        sandbox.run("diff layered --against flat").ok().says("No changes");
    }
}
