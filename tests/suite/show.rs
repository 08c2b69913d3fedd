//! Where each value came from: `show`, and the `sources` and totals of `plan`.

use serde_json::{Value, json};

use crate::common::*;

fn fleet() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", ".");
    sandbox
}

/// Each value as `path value file:line`.
fn shown(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let report = sandbox.run(&format!("show {arguments} --format json")).ok().json();
    let brief = |value: &Value| {
        let (path, file) = (value["path"].as_str().unwrap(), value["file"].as_str().unwrap_or(""));
        format!("{path} {} {file}:{}", value["value"], value["line"])
    };
    report["values"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn every_value_has_the_line_that_gave_it() {
    let sandbox = fleet();
    let text =
        "strict: true\nallow: undersized\nunmanaged: [a]\nloadBalancer: [10.10.0.3]\ninclude";
    sandbox.edit("company.yaml", "include", text);
    let text = "strict: false\nallow: [pasted-text]\ninclude: []\nloadBalancer: 10.10.0.4\ninfraID";
    sandbox.edit("clusters/ams-prod/capvgen.yaml", "infraID", text);
    let values = shown(&sandbox, "clusters/ams-prod --upgraded-to 4.23 --openshift 4.21");
    insta::assert_snapshot!(values.join("\n"));
}

#[test]
fn no_secret_is_shown() {
    let sandbox = Sandbox::with_case("static-ipv4");
    let extras = "proxy: {httpProxy: 'http://me:hunter2@proxy.example.com'}
pasword_x: hunter2
metadata:
  annotations: {note: hunter2}";
    sandbox.edit("install-config.yaml", "metadata:", extras);
    sandbox.write(
        "pools.yaml",
        "name: worker\npatch: {metadata: {annotations: {a: hunter2}, labels: {token: hunter2}}}",
    );
    for format in ["human", "json"] {
        let run = sandbox
            .run(&format!("show --openshift 4.20 --machine-pool pools.yaml --format {format}"));
        let text = run.ok().says("vcenters[0].password").says("annotations.a").both();
        assert_no_secret(&text);
        assert!(!text.contains("hunter2"), "{text}");
    }
    sandbox.edit("install-config.yaml", "replicas: 3", "replicas: many");
    assert_eq!(sandbox.run("show").exits(3).stdout, "");
}

#[test]
fn a_wrapped_config_and_the_pools_beside_it_have_the_lines_of_their_file() {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/pitfalls/hive-bundle.yaml", "bundle.yaml");
    let text = sandbox.read("bundle.yaml");
    let report = sandbox.run("show bundle.yaml --format json").ok().json();
    let values = report["values"].as_array().unwrap();
    for (start, end) in [("config.", "baseDomain"), ("pools.", "replicas")] {
        let has_path = |value: &&Value| {
            value["path"]
                .as_str()
                .is_some_and(|path| path.starts_with(start) && path.ends_with(end))
        };
        let line = values.iter().find(has_path).unwrap()["line"].as_u64().unwrap();
        assert!(text.lines().nth(line as usize - 1).unwrap().contains(end), "{end}: {line}");
    }
}

#[test]
fn a_machine_has_the_line_of_each_field_that_a_file_gave() {
    let plan = fleet().run("plan clusters/ams-prod --format json").ok().json();
    let at = |file: &str, line: u32| json!({"file": file, "line": line});
    let (own, site) = ("clusters/ams-prod/pools.yaml", "sites/ams/config.yaml");
    assert_eq!(
        plan["machines"][2]["sources"],
        json!({
            "pool": at(own, 1),
            "zone": at(site, 18),
            "cpus": at("config.yaml", 7),
            "memoryMiB": at("production/pools.yaml", 3),
            "datastore": at(site, 16),
            "networks": at(site, 17),
            "addresses": at(own, 2),
            "gateways": at(own, 2),
            "nameservers": at(own, 3),
        })
    );
}

#[test]
fn the_totals_of_a_fleet_are_the_sums_of_its_machines() {
    let sandbox = fleet();
    sandbox.edit("clusters/lon-dev/install-config.yaml", "lon-dev", "LON");
    let plans = sandbox.run("plan -r --format json").exits(3).json();
    let machines =
        plans.as_array().unwrap().iter().flat_map(|plan| plan["machines"].as_array().unwrap());
    let in_london = Vec::from_iter(
        machines.filter(|machine| machine["datastore"] == "/lon/datastore/lon-ssd-1"),
    );
    let sum =
        |field: &str| in_london.iter().map(|machine| machine[field].as_u64().unwrap()).sum::<u64>();
    let (count, cpus, memory, disks) =
        (in_london.len(), sum("cpus"), sum("memoryMiB") / 1024, sum("diskGiB"));

    let text = sandbox.run("plan -r").exits(3).stdout;
    let totals = text.split("Totals of 11 clusters, without 1 that could not be planned").nth(1);
    let totals = Vec::from_iter(totals.unwrap().split_whitespace()).join(" ");
    let vcenter = format!("vcenter.lon.example.com 3 {count} {cpus} {memory} GiB {disks} GiB");
    assert!(totals.contains(&vcenter), "{totals}");
    assert!(totals.ends_with(&format!("lon-ssd-1 vcenter.lon.example.com 3 {count} {disks} GiB")));
    sandbox.run("plan -r --format markdown").says("**Totals of 11 clusters");
}
