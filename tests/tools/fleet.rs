//! The example fleet under real git, conftest and a schema validator.

use crate::common::*;
use crate::git::COMMIT;

fn committed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", ".");
    sandbox.shell(&format!("git init -q && capvgen generate -r && {COMMIT}")).ok();
    sandbox
}

/// The messages of the rules that fail, sorted.
fn denials(sandbox: &Sandbox) -> Vec<String> {
    sandbox.shell("capvgen plan -r --format json > plan.json").ok();
    let run = sandbox.shell("conftest test --output json plan.json");
    let report = run.json();
    let failures = report.as_array().unwrap().iter().filter_map(|file| file["failures"].as_array());
    let message = |failure: &serde_json::Value| failure["msg"].as_str().unwrap().to_owned();
    let mut messages = Vec::from_iter(failures.flatten().map(message));
    messages.sort();
    run.exits(i32::from(!messages.is_empty()));
    messages
}

#[test]
#[ignore = "needs conftest"]
fn each_house_rule_points_at_the_line_that_breaks_it() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", ".");
    assert_eq!(denials(&sandbox), [""; 0]);

    sandbox.edit(
        "clusters/fra-prod/pools.yaml",
        "\n",
        "\nplatform: {vsphere: {memoryMB: 24576}}\n",
    );
    let two_zones = "controlPlane: {platform: {vsphere: {zones: [lon-a, lon-b]}}}\nmetadata:";
    sandbox.edit("clusters/lon-dev/install-config.yaml", "metadata:", two_zones);
    sandbox.edit(
        "clusters/ams-prod/pools.yaml",
        "worker\n",
        "worker\ntopology: {datastore: scratch}\n",
    );
    assert_eq!(
        denials(&sandbox),
        [
            "clusters/ams-prod/pools.yaml:6: ams-prod.example.com: the datastore /ams/datastore/scratch is not approved",
            "clusters/fra-prod/pools.yaml:2: fra-prod.example.com: a master has 24576 MiB, and production needs 32768",
            "clusters/lon-dev/install-config.yaml:1: lon-dev.example.com: the masters are in 2 of the 3 zones that they need",
        ]
    );

    // A default has no line, and must be refused all the same.
    sandbox.edit("config.yaml", ", memoryMB: 16384", "");
    sandbox.edit("production/pools.yaml", "memoryMB: 32768", "cpus: 8");
    let by_default =
        "lon-prod.example.com: a master has 16384 MiB, and production needs 32768, by default";
    assert!(denials(&sandbox).iter().any(|message| message == by_default));
}

#[test]
#[ignore = "needs conftest and git"]
fn the_page_prints_what_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", "examples/fleet");
    let set_up =
        "git init -q && git config user.name test && git config user.email test@example.com";
    sandbox.shell(set_up).ok();
    assert!(follow("docs/fleet.md", &sandbox, |_| true) > 10);
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_schemas_of_layers_ask_for_nothing_that_another_gives() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/fleet", ".");
    sandbox.copy("schemas", "schemas");
    let check = |schema: &str, files: &str| {
        sandbox.shell(&format!("check-jsonschema --schemafile schemas/{schema}.json {files}"))
    };
    sandbox.write("part.yaml", "platform: {vsphere: {failureDomains: [{name: a, topology: {}}]}}");
    check(
        "partial-config",
        "part.yaml config.yaml sites/*/config.yaml clusters/*/install-config.yaml",
    )
    .ok();
    check("parent", "company.yaml sites/*/site.yaml production/production.yaml").ok();
    check("project", "clusters/*/capvgen.yaml").ok();

    check("parent", "clusters/ams-dev/capvgen.yaml").exits(1).says("infraID");
    sandbox.edit("part.yaml", "name: a", "zone: a");
    check("partial-config", "part.yaml").exits(1).says("'name' is a required property");
}

#[test]
#[ignore = "needs git"]
fn the_hooks_and_the_action_see_a_change_to_a_parent_alone() {
    let sandbox = committed();
    let hooks = yaml(&read(repository(".pre-commit-hooks.yaml")));
    let hook = |id: &str| {
        let hook = hooks.as_array().unwrap().iter().find(|hook| hook["id"] == id).unwrap();
        assert_eq!(hook["always_run"], true);
        sandbox.shell(hook["entry"].as_str().unwrap())
    };
    hook("capvgen-diff").ok();
    sandbox.edit("sites/fra/config.yaml", "fra-ssd-1", "fra-nvme-1");
    hook("capvgen-diff").exits(123).says("in 4 of 12 clusters");
    let action = format!(
        "mkdir .temp; export RUNNER_TEMP=.temp GITHUB_OUTPUT=.temp/out GITHUB_STEP_SUMMARY=.temp/out
         CLUSTERS=clusters BASE=HEAD TOKEN= PULL_REQUEST= bash {}; cat .temp/out",
        repository("packaging/action/review").display()
    );
    sandbox.shell(&action).ok().says("changed=true").says("in 4 of 12 clusters");
    hook("capvgen-generate").ok();
    hook("capvgen-diff").ok();
    sandbox.edit("company.yaml", "4.22", "3.11");
    hook("capvgen-validate").exits(123).says("company.yaml:1:").says("(in 12 clusters)");
}

fn review(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&format!("diff -r --base HEAD {arguments}"))
}

#[test]
#[ignore = "needs git"]
fn an_edit_of_a_parent_is_told_once_with_the_names_of_its_clusters() {
    let sandbox = committed();
    review(&sandbox, "").ok().says("No changes in 12 clusters");
    sandbox.edit("config.yaml", "cpus: 8", "cpus: 16");
    sandbox.edit("production/pools.yaml", "replicas: 6", "replicas: 5");
    sandbox.edit("sites/fra/config.yaml", "fra-ssd-1", "fra-nvme-1");
    sandbox.edit("clusters/lon-dev/install-config.yaml", "10.30.1.6", "10.30.1.7");
    let reports = ["human", "markdown"]
        .map(|format| review(&sandbox, &format!("--format {format}")).exits(1).stdout);
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
#[ignore = "needs git"]
fn each_cluster_has_its_own_steps_and_the_guards_of_all_its_layers() {
    let sandbox = committed();
    sandbox.edit(
        "production/production.yaml",
        "machinePools",
        "failOn: [replaces-vm]\nmachinePools",
    );
    sandbox.edit("clusters/ams-prod/capvgen.yaml", "infraID", "failOn: [evicts-pods]\ninfraID");
    sandbox.shell(COMMIT).ok();
    sandbox.edit("sites/ams/config.yaml", "ams-ssd-1", "ams-nvme-1");
    // A change to the parent cannot lift the parent's own guard.
    sandbox.edit("production/production.yaml", "failOn: [replaces-vm]\n", "");
    let run = review(&sandbox, "").exits(5).says("clusters/ams-prod fails the gate");
    assert_eq!(run.stdout.matches("fails the gate").count(), 1);

    let report = review(&sandbox, "--steps --permit replaces-vm --format json").exits(1).json();
    for tier in ["dev", "test", "stage"] {
        let input = format!("clusters/ams-{tier}");
        let mut steps = report["steps"].as_array().unwrap().iter();
        assert!(steps.any(|step| step["input"] == *input), "{input}");
    }
    let script = sandbox.run("diff clusters/ams-dev --base HEAD --format script").exits(1);
    assert!(script.stdout.contains("ams-nvme-1") && !script.stdout.contains("ams-test"));
}

#[test]
#[ignore = "needs git"]
fn a_changed_cluster_is_checked_against_the_addresses_of_those_that_are_not() {
    let sandbox = committed();
    sandbox.edit("clusters/ams-dev/install-config.yaml", "10.10.1.5", "10.10.4.21");
    review(&sandbox, "").exits(3).says("clusters/ams-prod/pools.yaml");
}

#[test]
#[ignore = "needs git"]
fn a_parent_may_move_or_have_the_name_of_a_project_file() {
    let sandbox = committed();
    let rename = "git mv sites/ams/site.yaml sites/ams/capvgen.yaml
        sed -i s,ams/site.yaml,ams/capvgen.yaml, clusters/*/capvgen.yaml";
    sandbox.shell(rename).ok();
    review(&sandbox, "").ok().says("No changes in 12 clusters");
    sandbox.shell(COMMIT).ok();
    review(&sandbox, "").ok().says("No changes in 12 clusters");
}
