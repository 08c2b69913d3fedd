//! The Terraform module and its variables, under OpenTofu. The provider is not to be had offline,
//! so the files without resources are evaluated, and those with them are only parsed.

use serde_json::{Value, json};

use crate::awkward;
use crate::common::*;

/// Evaluates an expression among the `.tf` files of a folder.
fn evaluate(sandbox: &Sandbox, folder: &str, flags: &[&str], expression: &str) -> Value {
    use base64::Engine;
    let mut command = sandbox.offline("tofu");
    command.args([&format!("-chdir={folder}"), "console", "-no-color"]).args(flags);
    let run = Run::of(&mut command, &format!("base64encode(jsonencode({expression}))")).ok();
    assert!(!run.both().contains("Warning: Value for undeclared"), "{}", run.both());
    let encoded = run.stdout.trim().lines().last().unwrap().trim_matches('"');
    serde_json::from_slice(&base64::engine::general_purpose::STANDARD.decode(encoded).unwrap())
        .unwrap()
}

#[test]
#[ignore = "needs tofu"]
fn the_module_is_formatted_and_its_files_load() {
    let sandbox = Sandbox::new();
    sandbox.copy("upi/terraform", "module");
    for arguments in ["fmt -check -recursive -diff", "get"] {
        Run::of(sandbox.offline("tofu").arg("-chdir=module").args(arguments.split(' ')), "").ok();
    }
    Run::of(sandbox.offline("tofu").args(["-chdir=module", "providers", "-no-color"]), "")
        .ok()
        .says("module.vcenter_2");
}

#[test]
#[ignore = "needs tofu"]
fn the_variables_fit_their_types_and_equal_the_plan() {
    let sandbox = awkward::sandbox();
    sandbox.copy("upi/terraform/variables.tf", "root/variables.tf");
    sandbox.copy("upi/terraform/locals.tf", "root/locals.tf");
    sandbox.copy("upi/terraform/vcenter/locals.tf", "child/locals.tf");
    awkward::export(&sandbox, "terraform", "root/machines.auto.tfvars.json");

    let loaded = evaluate(
        &sandbox,
        "root",
        &[],
        "{vcenters = var.vcenters, folders = var.folders, resource_pools = var.resource_pools, machines = var.machines}",
    );
    assert_eq!(
        loaded,
        serde_json::from_str::<Value>(&sandbox.read("root/machines.auto.tfvars.json")).unwrap()
    );
    for (name, vm) in awkward::planned(&sandbox) {
        let it = &loaded["machines"][&name];
        let disks = it["data_disks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|disk| json!([disk["size_gib"], disk["provisioning"]]));
        assert_eq!(
            json!([
                it["server"],
                it["folder"],
                it["resource_pool"],
                it["datastore"],
                it["template"],
                it["networks"],
                it["tag_ids"],
                it["vmx"][awkward::KARGS]
            ]),
            json!([
                vm["server"],
                vm["folder"],
                vm["pool"],
                vm["datastore"],
                vm["template"],
                vm["networks"],
                vm["tags"],
                vm["settings"][awkward::KARGS]
            ])
        );
        assert_eq!(
            json!([it["cpus"], it["cores_per_socket"], it["memory_mib"], it["disk_gib"]]),
            vm["size"]
        );
        assert_eq!(Value::from_iter(disks), vm["disks"]);
        assert!(sandbox.path(it["ignition_file"].as_str().unwrap()).exists());
    }

    let counts = "[for slot in local.slots : [length(slot.machines), length(slot.folders), length(slot.resource_pools)]]";
    assert_eq!(evaluate(&sandbox, "root", &[], counts), json!([[3, 1, 1], [4, 1, 0], [0, 0, 0]]));
    let flags =
        ["-var=bootstrap_complete=true", "-var=existing_paths=[\"/dc-north/vm/demo-x7k2p\"]"];
    assert_eq!(evaluate(&sandbox, "root", &flags, counts)[1], json!([3, 0, 0]));

    let lookups = "[keys(local.existing_pools), keys(local.networks), length(local.templates), replace(\"a[b]*?\\\\\", local.glob, local.escape)]";
    let cluster = format!("/dc-east/host/rack/cluster {}", awkward::NAME);
    let expected = [
        json!([
            [format!("{cluster}/Resources/outer")],
            [format!("{cluster}/10.0.0.0%2f24"), format!("{cluster}/net {}", awkward::NAME)],
            1,
            r"a\[b\]\*\?\\"
        ]),
        json!([[], [], 0, r"a\[b\]\*\?\\"]),
    ];
    for (slot, expected) in [0, 2].into_iter().zip(expected) {
        let plan = evaluate(&sandbox, "root", &[], &format!("local.slots[{slot}]"));
        sandbox.write("child/plan.auto.tfvars.json", json!({"plan": plan}).to_string());
        assert_eq!(evaluate(&sandbox, "child", &[], lookups), expected);
    }
}

#[test]
#[ignore = "needs ../shared/saved"]
fn every_argument_is_in_the_providers_schema_and_none_that_it_requires_is_missing() {
    fn check(body: &hcl::Body, schema: &Value, place: &str) -> usize {
        let own = ["for_each", "depends_on", "alias"];
        let given =
            Vec::from_iter(body.attributes().map(|it| it.key()).filter(|it| !own.contains(it)));
        for (key, it) in schema["attributes"].as_object().unwrap() {
            let is_settable =
                (it["required"] == true || it["optional"] == true) && it["deprecated"] != true;
            assert!(
                if given.contains(&key.as_str()) { is_settable } else { it["required"] != true },
                "{place}.{key}"
            );
        }
        given
            .iter()
            .for_each(|key| assert!(schema["attributes"][key].is_object(), "{place} has no {key}"));
        let inner = body.blocks().filter(|it| it.identifier() != "lifecycle").map(|block| {
            let (name, body) = match block.labels().first() {
                Some(dynamic) => (dynamic.as_str(), block.body().blocks().next().unwrap().body()),
                None => (block.identifier(), block.body()),
            };
            check(body, &schema["block_types"][name]["block"], &format!("{place}.{name}"))
        });
        given.len() + inner.sum::<usize>()
    }

    let saved = yaml(&read(crate::shared("saved/terraform-provider-schema.json")));
    let provider = saved["provider_schemas"].as_object().unwrap().values().next().unwrap();
    let text = ["main.tf", "vcenter/main.tf"]
        .map(|it| read(repository("upi/terraform").join(it)))
        .concat();
    let mut checked = 0;
    for block in hcl::parse(&text).unwrap().blocks() {
        let kind = block.labels().first().map_or("", |it| it.as_str());
        let schema = match block.identifier() {
            "provider" => &provider["provider"],
            "resource" => &provider["resource_schemas"][kind],
            "data" => &provider["data_source_schemas"][kind],
            _ => continue,
        };
        checked += check(block.body(), &schema["block"], kind);
    }
    assert!(checked > 45, "{checked}");

    let template =
        &provider["data_source_schemas"]["vsphere_virtual_machine"]["block"]["attributes"];
    for read in text.split("template_of[each.key].").skip(1) {
        let key = read.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
        assert!(template[key].is_object(), "a template has no {key}");
    }
}
