//! The steps of a change, in each of their three forms.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::common::*;

fn steps(change: &Sandbox, flags: &str) -> Vec<Value> {
    change.review(&format!("--steps --format json {flags}")).json()["steps"]
        .as_array()
        .unwrap()
        .clone()
}

fn titles(steps: &[Value]) -> Vec<String> {
    steps.iter().map(|step| step["title"].as_str().unwrap().replace("demo-x7k2p-", "")).collect()
}

/// The titles, less those that only frame the steps for Argo CD.
fn story(change: &Sandbox, flags: &str) -> String {
    let mut titles = titles(&steps(change, flags));
    titles.retain(|title| !title.contains("Argo CD"));
    titles.join("\n")
}

/// `runs.yaml` has what these scripts did on the real controllers. Steps that change must be run again.
#[test]
fn the_steps_are_those_that_converged_on_the_real_controllers() {
    let runs = yaml(&read(repository("fixtures/effects/runs.yaml")));
    assert!(runs.as_array().unwrap().len() > 60);
    for run in runs.as_array().unwrap() {
        let (name, flags) =
            (run["case"].as_str().unwrap(), run["flags"].as_str().unwrap_or_default());
        let change = Sandbox::with_change(name);
        if run["result"] == "refused" {
            change.assert_script_is_refused(flags);
            continue;
        }
        let report = change.review(&format!("--steps --format json {flags}")).json();
        let found = report["steps"].as_array().unwrap().iter().map(|step| step["title"].clone());
        assert_eq!(Value::from_iter(found), run["steps"], "{name}");

        // The VMs that came and went add up to what the review said of them.
        let count = |what: &str| {
            run["vms"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|event| event.as_str().unwrap().starts_with(what))
                .count()
        };
        let cpus = report["capacity"][0]["net"]["cpus"].as_i64().unwrap_or(0);
        let is_resized = run["vms"].to_string().contains("(8 CPUs");
        let grown = count("VM made") as i64 - count("VM deleted") as i64;
        assert!(is_resized || cpus == 4 * grown, "{name}: {cpus} CPUs for {grown} VMs");
    }
}

#[test]
fn each_form_has_the_same_steps_and_only_on_request() {
    let change = Sandbox::with_change("failure-domain-added");
    let all = steps(&change, "");
    let [human, markdown, script] = ["--steps", "--steps --format markdown", "--format script"]
        .map(|flags| change.review(flags).exits(1).stdout);
    for (number, step) in (1..).zip(&all) {
        let title = step["title"].as_str().unwrap();
        assert!(
            human.contains(&format!("\n{number}. {title}"))
                && markdown.contains(&format!("**{number}.** {title}")),
            "{title}"
        );
        assert!(
            script.contains(&format!("if step {number} '{}", title.split('\'').next().unwrap())),
            "{title}"
        );
        for command in step["commands"].as_array().unwrap() {
            let mut lines = command.as_str().unwrap().lines();
            assert!(lines.all(|line| human.contains(line) && markdown.contains(line)));
        }
    }
    assert!(markdown.find("Hazard").unwrap() < markdown.find("| Effect").unwrap());
    assert!(change.review("--format json").json().get("steps").is_none());
    change.run("diff after --steps").exits(2).says("--base");
}

#[test]
fn the_script_reads_like_a_runbook() {
    let script =
        Sandbox::with_change("static-middle-host-dropped").review("--format script").stdout;
    insta::assert_snapshot!(script.split("\n# ---- ").next().unwrap());
}

#[test]
fn the_need_is_given_for_the_end_and_for_the_peak() {
    let need = |name: &str, flags: &str| {
        let capacity = Sandbox::with_change(name)
            .review(&format!("--steps --format json {flags}"))
            .json()["capacity"][0]
            .take();
        ["net", "peak"].map(|key| {
            ["cpus", "memoryMiB", "diskGiB"].map(|unit| capacity[key][unit].as_i64().unwrap())
        })
    };
    assert_eq!(need("cp-size", ""), [[0, 49152, 0], [4, 65536, 120]]);
    assert_eq!(need("static-size", ""), [[4, 16384, 80], [4, 16384, 80]]);
    assert_eq!(need("set-size", ""), [[0; 3]; 2]);
    assert_eq!(need("set-size", "--replace-lagging"), [[4, 16384, 80], [8, 32768, 200]]);
    assert_eq!(need("set-pool-removed", ""), [[-8, -32768, -240], [0; 3]]);
}

/// Machines take addresses at random from a small range, so that chains and rings come about.
#[test]
fn no_order_of_steps_puts_an_address_on_two_machines() {
    let mut seed = 7_u64;
    let mut draw = |below: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % below
    };
    for _ in 0..25 {
        let [old, new] = [(); 2].map(|()| {
            let mut free = Vec::from_iter(40..47);
            let names = Vec::from_iter(
                ["a", "b", "c", "d", "e", "f"]
                    .into_iter()
                    .filter(|name| *name == "a" || draw(4) > 0),
            );
            BTreeMap::from_iter(names.into_iter().map(|name| {
                (
                    name.to_owned(),
                    format!("192.168.10.{}", free.remove(draw(free.len() as u64) as usize)),
                )
            }))
        });
        let pool = |machines: &BTreeMap<String, String>| {
            let hosts = machines.iter().map(|(name, address)| json!({"name": name, "networkDevice": {"ipAddrs": [format!("{address}/24")]}}));
            json!({"name": "app", "platform": {"vsphere": {"zones": ["east-1"]}}, "hosts": Vec::from_iter(hosts)}).to_string()
        };
        let script =
            Sandbox::with_pools("", &pool(&old), &pool(&new)).review("--format script").stdout;
        let mut running = old.clone();
        for call in script.split("\ncheck_objects()").next().unwrap().lines() {
            match Vec::from_iter(
                call.split_whitespace().map(|word| word.trim_start_matches("machine/")),
            )[..]
            {
                ["delete_machine", name, ..] => assert!(running.remove(name).is_some(), "{script}"),
                ["add_machine", name, address] => {
                    assert!(running.values().all(|held| held != address), "{script}");
                    assert!(
                        running.insert(name.to_owned(), address.to_owned()).is_none(),
                        "{script}"
                    );
                }
                _ => {}
            }
        }
        assert_eq!(running, new, "{script}");
    }
}

#[test]
fn the_control_plane_is_changed_in_the_way_that_its_set_allows() {
    let told =
        ["controlPlaneMachineSet: on-delete", "controlPlaneMachineSet: none", "install: upi"].map(
            |key| {
                let change = Sandbox::with_pools(
                    key,
                    "name: master",
                    "{name: master, platform: {vsphere: {cpus: 8}}}",
                );
                format!("## {key}\n{}\n", story(&change, ""))
            },
        );
    insta::assert_snapshot!(told.concat());
}

#[test]
fn a_master_can_take_the_address_that_the_one_before_it_frees_and_no_other() {
    let change = |lasts: [u8; 3]| {
        let change = Sandbox::with_change("cp-size-static");
        let config = (21..24)
            .zip(lasts)
            .fold(change.read("after/install-config.yaml"), |text, (old, new)| {
                text.replace(&format!("10.{old}/24"), &format!("10.{new}/ 24"))
            });
        change.write("after/install-config.yaml", config.replace("/ 24", "/24"));
        change
    };
    assert!(
        story(&change([31, 21, 22]), "").ends_with("give the new one the address 192.168.10.22")
    );
    change([22, 23, 31]).assert_script_is_refused("");
}

#[test]
fn a_machine_that_the_user_makes_comes_and_goes_with_its_records() {
    let pool = |keys: &str| format!("{{name: app, replicas: 2, {STATIC}, {keys}}}");
    let change =
        Sandbox::with_pools("install: upi", &pool(""), &pool("retired: [0], labels: {a: b}"));
    insta::assert_snapshot!(
        change.review("--steps").exits(1).stdout.split_once("Steps").unwrap().1
    );
}

#[test]
fn a_setting_names_the_object_that_changes_it_or_says_that_none_does() {
    let change = Sandbox::with_pools("", "name: app", "name: app");
    change.edit(
        "after/install-config.yaml",
        "apiVersion: v1",
        "apiVersion: v1\nproxy: {httpProxy: 'http://proxy.example.com:3128'}",
    );
    change.edit("after/install-config.yaml", "    apiVIPs", "    diskType: thin\n    apiVIPs");
    change.edit("after/capvgen.yaml", "openshift:", "upgradedTo: 4.23\nopenshift:");
    let told = story(&change, "");
    assert!(told.contains("Change proxy.httpProxy in the Proxy `cluster`"), "{told}");
    assert!(told.contains("No object changes platform.vsphere.diskType"), "{told}");
    assert_eq!(told.lines().count(), 2, "{told}");
}

#[test]
fn drift_has_steps_that_repair_it_and_never_delete_what_is_unplanned() {
    let states = entries(repository("fixtures/effects/saved"));
    let told = states.iter().map(|state| {
        let state = state.file_name().unwrap().to_str().unwrap();
        let sandbox = Sandbox::new();
        sandbox.copy(&format!("fixtures/effects/saved/{state}"), ".");
        let report = sandbox
            .run("diff project --cluster cluster.yaml --steps --replace-lagging --format json")
            .json();
        let mut titles = titles(report["steps"].as_array().unwrap());
        titles.retain(|title| !title.contains("Argo CD"));
        format!(
            "## {state}\n{}",
            String::from_iter(titles.iter().map(|title| format!("{title}\n")))
        )
    });
    insta::assert_snapshot!(String::from_iter(told));

    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/effects/saved/static-installed", ".");
    sandbox.write("pool.yaml", "{name: worker, replicas: 1, hosts: [{networkDevice: {ipAddrs: [192.168.10.24/24], gateway: 192.168.10.1, nameservers: [192.168.10.2]}}]}");
    let script = sandbox
        .run("diff project --machine-pool pool.yaml --cluster cluster.yaml --format script")
        .exits(1);
    assert!(
        !script.says("No file plans demo-x7k2p-worker-1").stdout.contains("delete_machine machine")
    );
}

/// The recorded cluster `in-sync`, and the command that compares it with its project and one more pool.
fn in_sync_but_for(pool: &str) -> (Sandbox, &'static str) {
    let sandbox = Sandbox::new();
    sandbox.copy("fixtures/effects/saved/in-sync", ".");
    sandbox.write("pool.yaml", pool);
    (
        sandbox,
        "diff project --machine-pool project/pools.yaml --machine-pool pool.yaml --cluster cluster.yaml",
    )
}

#[test]
fn a_running_master_that_is_retired_is_a_persons_to_delete_once_its_successor_runs() {
    for keys in ["", "controlPlaneMachineSet: inactive\n"] {
        let (sandbox, diff) = in_sync_but_for("{name: master, retired: [0]}");
        sandbox.write("project/capvgen.yaml", sandbox.read("project/capvgen.yaml") + keys);
        let report = sandbox.run(&format!("{diff} --steps --format json")).json();
        let all = report["steps"].as_array().unwrap();
        let at =
            |start: &str| titles(all).iter().position(|title| title.starts_with(start)).unwrap();
        let deletion = at("Delete the control-plane machine master-0");
        assert!(at("Back up etcd") < at("Add the machine master-3"));
        assert!(at("Add the machine master-3") < deletion && all[deletion]["manual"] == true);
        let script = sandbox.run(&format!("{diff} --format script")).says("is_absent() {").stdout;
        assert!(
            !script.contains("delete_machine master") && !script.contains("delete it yourself")
        );
    }
}

#[test]
fn a_script_from_saved_output_awaits_a_master_in_the_zone_that_its_set_gives_it() {
    let (sandbox, diff) =
        in_sync_but_for("{name: master, platform: {vsphere: {zones: [east-1, east-3]}}}");
    sandbox
        .run(&format!("{diff} --format script"))
        .says("new=(datastore=/dc-east/datastore/ssd-1 ");
}

#[test]
fn steps_that_would_print_a_secret_are_refused() {
    let patched = |value: &str| {
        format!(
            "{{name: app, patch: {{metadata: {{annotations: {{example.com/api-token: {value}}}}}}}}}"
        )
    };
    let change = Sandbox::with_pools("", "name: master", &patched("s3cr3t-value"));
    for flags in
        ["--steps", "--steps --format json", "--steps --format markdown", "--format script"]
    {
        let printed = change.review(flags).both();
        assert!(!printed.contains("s3cr3t"), "{printed}");
    }
}

#[test]
fn a_label_that_is_a_password_is_in_no_step() {
    let change = Sandbox::with_pools(
        "install: upi",
        "name: app",
        "{name: app, labels: {a: S3cretPassw0rd}}",
    );
    change.edit(
        "after/install-config.yaml",
        "      datacenters:",
        "      user: me\n      password: S3cretPassw0rd\n      datacenters:",
    );
    assert!(!change.review("--steps").says("may be a secret").stdout.contains("S3cret"));
}

#[test]
fn a_script_deletes_only_what_the_review_tells_and_the_files_manage() {
    let bounds =
        |most: u8| format!("{{name: app, autoscaling: {{minReplicas: 3, maxReplicas: {most}}}}}");
    let lowered = Sandbox::with_pools("", &bounds(18), &bounds(6))
        .review("--format script --fail-on deletes-vm");
    assert!(
        !lowered.exits(1).says("If an autoscaler has given").stdout.contains("    shrink_set ")
    );

    let pool = |name: &str| format!("{{name: {name}, replicas: 1, {STATIC}}}");
    let change = Sandbox::with_pools("", &pool("app"), &pool("web"));
    change.edit("before/capvgen.yaml", "infraID:", "unmanaged: [app]\ninfraID:");
    change.assert_script_is_refused("");

    let renamed = |prefix: &str| format!("{{name: master, namePrefix: {prefix}}}");
    let script =
        Sandbox::with_pools("controlPlaneMachineSet: none", "name: master", &renamed("cp-"))
            .review("--format script");
    script.says("record master/0 always cp-0");
    let resized = "{name: master, namePrefix: cp-0, platform: {vsphere: {cpus: 8}}}";
    let padded = Sandbox::with_pools("controlPlaneMachineSet: none", &renamed("cp-0"), resized);
    assert!(steps(&padded, "").iter().all(|step| step["manual"] == true));

    let patched = "{name: master, patch: {spec: {template: {machines_v1beta1_machine_openshift_io: {spec: {providerSpec: {value: {foo: bar}}}}}}}}";
    assert!(
        story(&Sandbox::with_pools("", "name: master", patched), "").contains("Start the roll")
    );
}

#[test]
fn users_text_stays_text_in_the_script_and_in_the_commands() {
    let text =
        "a'b\"c $(touch hacked) `touch hacked` \\ \u{202e}\nEND_OF_OBJECT\ntouch hacked\n```";
    let patch = json!({"metadata": {"annotations": {"example.com/note": text}}});
    let change = Sandbox::with_pools("", "name: master", &json!({"name": "app", "replicas": 1, "patch": patch, "platform": {"vsphere": {"zones": ["east-1"]}}}).to_string());
    change.write_program(
        "oc",
        "#!/bin/sh\ncase \"$*\" in *'-f -'*) cat >> applied.yaml;; *nodeRef*) echo node;; esac\n",
    );
    let run = |script: &str| {
        change.write("applied.yaml", "");
        Run::of(change.command("bash").args(["-ec", script]), "").ok();
        assert!(!change.path("hacked").exists());
        assert_eq!(
            yaml(&change.read("applied.yaml"))["metadata"]["annotations"]["example.com/note"],
            text
        );
    };

    let commands = steps(&change, "")
        .into_iter()
        .flat_map(|step| step["commands"].as_array().unwrap().clone());
    run(&Vec::from_iter(commands.map(|command| command.as_str().unwrap().to_owned())).join("\n"));
    let script = change.review("--format script").stdout;
    assert!(!script.contains('\u{202e}'));
    let (functions, _) = script.rsplit_once("\n{\n").unwrap();
    run(&format!("{functions}\napply_object machineset/demo-x7k2p-app-0"));
    assert_eq!(change.review("--steps --format markdown").stdout.matches("\n````").count(), 2);
}

#[test]
fn a_pasted_step_stops_at_the_first_command_that_fails() {
    let change = Sandbox::with_change("static-middle-host-dropped");
    let report = change.review("--steps").stdout;
    let step = report.lines().skip_while(|line| !line.contains(". Delete the machine")).skip(1);
    let paste = Vec::from_iter(step.take_while(|line| line.starts_with("    "))).join("\n");
    for (failing, deletes) in [("infrastructure/cluster", false), ("nodes", false), ("none", true)]
    {
        let oc = format!("oc() {{ echo \"$*\"; [ \"$2\" != {failing} ]; }}\n{paste}");
        let output = std::process::Command::new("bash").args(["-c", &oc]).output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).contains(" delete "),
            deletes,
            "{failing}"
        );
        assert_eq!(output.status.success(), deletes, "{failing}");
    }
}

/// Pastes the step with this in its title, where `oc get` finds these masters and these addresses of Nodes.
fn paste_step(change: &Sandbox, title: &str, masters: &[&str], addresses: &str) -> Run {
    let masters = masters.iter().map(|name| format!("machine.machine.openshift.io/{name}"));
    change.write("masters", Vec::from_iter(masters).join("\n"));
    let oc = format!(
        "#!/bin/sh\ncase \"$*\" in 'get nodes'*) echo {addresses};; *'-o name') cat masters;; \
         *' delete '*) echo \"delete $4\"; exit 9;; *' apply '*) cat > /dev/null; echo apply;; esac\n"
    );
    change.write_program("oc", oc);
    let all = steps(change, "");
    let step = all.iter().find(|step| step["title"].as_str().unwrap().contains(title)).unwrap();
    let commands = step["commands"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    Run::of(change.command("bash").args(["-c", &Vec::from_iter(commands).join(" &&\n")]), "")
}

#[test]
fn a_pasted_step_starts_no_machine_on_an_address_that_a_node_has() {
    let pool = |replicas: u8| format!("{{name: app, replicas: {replicas}, {STATIC}}}");
    let changes = [
        (Sandbox::with_pools("", &pool(1), &pool(2)), "machine demo-x7k2p-app-1", "192.168.10.41"),
        (Sandbox::with_change("cp-static-readdressed"), "Replace the machine", "192.168.10.32"),
    ];
    for (change, title, address) in changes {
        let paste = |taken: &str| paste_step(&change, title, &["demo-x7k2p-master-1"], taken);
        let stopped = paste(&format!("10.0.0.1 {address}")).exits(1).says("A Node has");
        assert_eq!(stopped.stdout, "");
        assert_ne!(paste(&format!("{address}0 1{address}")).stdout, "");
    }
}

#[test]
fn a_pasted_step_waits_for_the_nodes_of_an_autoscaled_set_that_it_grows() {
    for case in ["autoscaled-pool-added-min-3", "autoscaling-bounds"] {
        let report = Sandbox::with_change(case).review("--steps").stdout;
        assert!(
            report.split_once(" --replicas=").unwrap().1.contains("oc wait node $("),
            "{report}"
        );
    }
}

#[test]
fn a_new_master_is_edited_only_once_while_the_controller_clones_it() {
    let change = Sandbox::with_change("cp-static-readdressed");
    for (form, edit) in [
        ("--steps", " annotate \"$new\""),
        ("--format script", " annotate machines.machine.openshift.io \"$1\""),
    ] {
        assert_eq!(change.review(form).stdout.matches(edit).count(), 1, "{form}");
    }
}

#[test]
fn a_step_that_is_pasted_again_never_deletes_the_master_that_it_made() {
    let larger = "{name: master, platform: {vsphere: {cpus: 8}}}";
    let change = Sandbox::with_pools("controlPlaneMachineSet: none", "name: master", larger);
    let (old, title) = ("demo-x7k2p-master-1", "Replace the machine demo-x7k2p-master-1");
    let all = steps(&change, "");
    let told = all.iter().filter_map(|step| step["title"].as_str()).find(|it| it.contains(title));
    let new =
        told.unwrap().split([' ', ',']).find(|word| word.ends_with("-1") && !word.contains(old));
    let (new, paste) =
        (new.unwrap(), |masters: &[&str]| paste_step(&change, title, masters, "").stdout);
    assert_eq!(paste(&[old, new]), format!("apply\ndelete machine.machine.openshift.io/{old}\n"));
    assert_eq!(paste(&[new]), "apply\ndelete \n");
}

#[test]
fn a_stale_gitops_on_the_old_side_gives_no_steps() {
    let pool = |cpus: u8| {
        format!("{{name: app, replicas: 1, platform: {{vsphere: {{cpus: {cpus}}}}}, {STATIC}}}")
    };
    let change = Sandbox::with_pools("", &pool(4), &pool(8));
    change.run("generate before").ok();
    assert!(story(&change, "").contains("Replace the machine"));
    change.edit("before/pools.yaml", "cpus: 4", "cpus: 8");
    change.review("").says("is not what its config gives");
    change.assert_script_is_refused("");
}

#[test]
fn pasted_steps_replace_only_the_machines_that_a_set_had_before_its_update() {
    let pool = |cpus: u8| {
        format!(
            "{{name: app, replicas: {}, platform: {{vsphere: {{cpus: {cpus}, zones: [east-1]}}}}}}",
            cpus / 4
        )
    };
    let change = Sandbox::with_pools("", &pool(4), &pool(8));
    change.write("machines", "old\n");
    let oc = "#!/bin/sh\ncase \"$*\" in *' scale '*) echo new >> machines;; *nodeRef*) seq 9;; *replicas}*) echo 2;; *ownerRef*) cat machines;; *annotate*) echo \"$4\";; esac\n";
    change.write_program("oc", oc);
    let all = steps(&change, "--replace-lagging");
    let commands = all.iter().flat_map(|step| step["commands"].as_array().unwrap());
    let paste = Vec::from_iter(commands.map(|command| command.as_str().unwrap())).join("\n");
    assert_eq!(Run::of(change.command("bash").args(["-ec", &paste]), "").ok().stdout, "old\n");
}

#[test]
fn every_govc_command_has_the_port_of_its_vcenter() {
    let change = Sandbox::with_change("failure-domain-added");
    for side in ["before", "after"] {
        let path = format!("{side}/install-config.yaml");
        change.edit(&path, "      datacenters:", "      port: 8443\n      datacenters:");
    }
    let report = change.review("--steps").stdout;
    let commands = Vec::from_iter(report.lines().filter(|line| line.starts_with("    govc ")));
    for verb in ["tags.create", "import.ova"] {
        assert!(commands.iter().any(|command| command.contains(verb)), "{report}");
    }
    assert!(commands.iter().all(|command| command.contains(".example.com:8443 ")), "{report}");
}

/// One static machine, in a cluster whose fourth failure domain no master is in.
fn beside_a_fourth_domain(old_zone: &str, new_zone: &str) -> Sandbox {
    let pool = |zone: &str| {
        format!("{{name: app, replicas: 1, platform: {{vsphere: {{zones: [{zone}]}}}}, {STATIC}}}")
    };
    let change = Sandbox::with_pools("", &pool(old_zone), &pool(new_zone));
    for side in ["before", "after"] {
        let config = "fixtures/effects/cases/failure-domain-added/after/install-config.yaml";
        change.copy(config, &format!("{side}/install-config.yaml"));
    }
    change
}

#[test]
fn a_new_failure_domain_gets_its_template_before_any_machine_needs_it() {
    let change = Sandbox::with_change("failure-domain-added");
    change.edit("after/capvgen.yaml", "machinePools: [pools.yaml]", "");
    assert!(story(&change, "").contains("Make the template rhcos-east-4 in vcenter-a"));
}

#[test]
fn no_step_gives_an_object_in_vcenter_a_second_zone_or_region() {
    let attached = |change: &Sandbox| {
        let report = change.review("--steps").stdout;
        let commands = report.lines().filter(|line| line.contains("govc tags.attach"));
        Vec::from_iter(commands.map(|line| line.split_once(" -c ").unwrap().1.to_owned()))
    };
    let (change, config) =
        (Sandbox::with_change("failure-domain-added"), "after/install-config.yaml");
    let [region, zone] =
        ["openshift-region us-east /dc-east", "openshift-zone east-4a /dc-east/host/prod-4"];
    assert_eq!(attached(&change), [region, zone]);
    assert!(!change.review("").stdout.contains("the nodes of both"));

    change.edit(
        config,
        "region: us-east\n      zone: east-4a",
        "region: us-west\n      zone: east-4a",
    );
    assert_eq!(attached(&change), [zone]);
    change.review("").says("east-4 has another `region` than east-1");

    change.edit(config, "region: us-west", "region: us-east");
    change.edit(config, "host/prod-4", "host/prod-2");
    assert_eq!(attached(&change), [region]);
    change.review("").says("east-4 is on the compute cluster of east-2");
}

#[test]
fn no_vm_is_deleted_first_for_a_template_that_no_machine_was_made_from() {
    let change = beside_a_fourth_domain("east-1", "east-4");
    change.review("").says("the template demo-x7k2p-rhcos-east-4");
    let told = story(&change, "");
    assert!(told.find("Make the template").unwrap() < told.find("Replace the machine").unwrap());

    // A master has proven this one.
    assert!(!story(&beside_a_fourth_domain("east-1", "east-2"), "").contains("template"));
}

#[test]
fn a_second_failure_domain_has_the_first_tagged_too_and_says_why_machines_move() {
    let change = Sandbox::new();
    let second = "    - {name: east-2, region: us-east, zone: east-2a, server: vcenter-a.example.com, topology: \
        {datacenter: dc-east, computeCluster: prod-2, datastore: ssd-2, networks: [ocp-nodes]}}\n";
    let one = config("single-zone-dhcp");
    let end = one.find("pullSecret").unwrap_or(one.len());
    for (side, added) in [("before", ""), ("after", second)] {
        change.write(
            &format!("{side}/install-config.yaml"),
            [&one[..end], added, &one[end..]].concat(),
        );
        change.write(&format!("{side}/capvgen.yaml"), "infraID: demo-x7k2p");
    }
    let told = story(&change, "");
    assert!(
        told.starts_with("Tag the failure domain east-1 in vCenter\nTag the failure domain east-2"),
        "{told}"
    );
    change.review("").says("`master` and `worker` where they are").says("zones: [east-1]`");
}

#[test]
fn a_review_says_when_the_only_node_for_the_routers_goes_down() {
    let pool = |replicas: u8, cpus: u8| {
        format!(
            "{{name: worker, replicas: {replicas}, platform: {{vsphere: {{cpus: {cpus}}}}}, {STATIC}}}"
        )
    };
    for (replicas, is_told) in [(1, true), (2, false)] {
        let change = Sandbox::with_pools("", &pool(replicas, 4), &pool(replicas, 8));
        for side in ["before", "after"] {
            // With no worker in the config, the masters take pods.
            change.edit(&format!("{side}/install-config.yaml"), "replicas: 0", "replicas: 1");
        }
        let report = change.review("").stdout;
        assert_eq!(report.contains("worker-0 is the only node that can run the routers"), is_told);
    }
}

#[test]
fn a_pasted_step_scales_no_set_down_to_bring_it_up() {
    let told = Sandbox::with_change("autoscaling-removed").review("--steps").stdout;
    let growth = told.lines().find(|line| line.contains("--replicas=3")).unwrap();
    assert!(growth.contains(r#"if [ "$size" -lt 3 ]"#), "{told}");
}

#[test]
fn a_users_vm_is_spared_only_for_a_value_that_proves_the_whole_change() {
    let (mac, cpus) = ("macRanges: [00:50:56:00:0a:00]", "platform: {vsphere: {cpus: 8}}");
    for (old, new, check) in [
        (String::new(), format!("{cpus}, topology: {{datastore: nvme-1}}"), "always"),
        (String::new(), STATIC.to_owned(), "always"),
        (String::new(), format!("{mac}, {cpus}"), "always"),
        (String::new(), mac.to_owned(), "macs=00:50:56:00:0a:00"),
        (STATIC.to_owned(), STATIC.replace("10.40-", "10.41-"), "addresses=192.168.10.41"),
    ] {
        let [old, new] = [old, new].map(|keys| format!("{{name: app, replicas: 1, {keys}}}"));
        let change = Sandbox::with_pools("install: upi", &old, &new);
        change.review("--format script").says(&format!("check_vm {check}\n"));
    }
}

#[test]
fn neither_the_steps_nor_show_print_a_value_whose_key_names_a_secret() {
    let secret = SECRETS[0];
    for keys in [
        format!("patch: {{metadata: {{annotations: {{backup/client-secret: {secret}}}}}}}"),
        format!("provisionedBy: user, labels: {{example.com/api-token: {secret}}}"),
        format!("labels: {{api-key: {secret}}}"),
        format!("taints: [{{key: api-token, value: {secret}, effect: NoSchedule}}]"),
    ] {
        let maker = if keys.contains("user") { "provisionedBy: user" } else { "" };
        let [old, new] = [maker, &keys].map(|keys| format!("{{name: app, replicas: 1, {keys}}}"));
        let change = Sandbox::with_pools("", &old, &new);
        for flags in ["--steps", "--format script"] {
            assert_no_secret(&change.review(flags).says("secret").both());
        }
        assert_no_secret(&change.run("show after").ok().both());
    }
}

#[test]
fn a_secret_that_no_step_prints_stops_none() {
    let pool = |cpus: u8| {
        let labels = format!("labels: {{api-token: {}}}", SECRETS[0]);
        format!("{{name: app, replicas: 1, {labels}, platform: {{vsphere: {{cpus: {cpus}}}}}}}")
    };
    let script = Sandbox::with_pools("", &pool(4), &pool(8)).review("--format script");
    assert_no_secret(&script.says("patch_object machineset/demo-x7k2p-app-0").both());
}

#[test]
fn the_empty_sets_of_a_static_pool_are_not_replaced_and_under_gitops_take_no_step() {
    let change = Sandbox::with_change("static-size");
    change.run("generate before --include machine-api -o out").ok();
    let report = change.run("diff after --include machine-api --against out").stdout;
    assert!(report.contains("1 empty MachineSet") && !report.contains("lagging"), "{report}");

    change.review("--steps").says("Update the empty MachineSet");
    for side in ["before", "after"] {
        change.edit(&format!("{side}/capvgen.yaml"), "machine-api, ", "");
    }
    assert!(!change.review("--steps").exits(1).stdout.contains("MachineSet"));
}

#[test]
fn what_a_script_cannot_check_on_the_old_side_it_does_not_check_on_the_new() {
    let labels = format!("labels: {{tier: web, api-token: {}}}", SECRETS[0]);
    let pool = |keys: &str| format!("{{name: app, replicas: 1, {keys}}}");
    let change = Sandbox::with_pools("", &pool(&labels), &pool("labels: {tier: web}"));
    let script = change.review("--format script").says("label:api-token-").stdout;
    assert!(!script.contains("labels=tier"), "{script}");

    let change = Sandbox::with_pools("", &pool(STATIC), &pool("platform: {vsphere: {cpus: 12}}"));
    for side in ["before", "after"] {
        change.edit(&format!("{side}/capvgen.yaml"), "machine-api, ", "");
    }
    let script = change.review("--format script").says("apply_object machineset/").stdout;
    assert!(!script.contains("cpus=12"), "{script}");
}
