//! `diff --base`, with real git.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::common::*;
use crate::git::COMMIT;

fn named(name: &str) -> String {
    edit(&config("upi-no-vips"), "name: demo", &format!("name: {name}"))
}

fn repository_of(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.shell(&format!("git init -q && {COMMIT}")).ok();
    sandbox
}

fn fleet() -> Sandbox {
    repository_of(&[
        ("clusters/east/install-config.yaml", &named("east")),
        ("clusters/east/capvgen.yaml", "infraID: east-x7k2p\nmachinePools: [../../pools/gpu.yaml]"),
        ("clusters/west/install-config.yaml", &named("west")),
        ("pools/gpu.yaml", "name: gpu-worker\nreplicas: 2"),
    ])
}

#[test]
#[ignore = "needs git"]
fn clusters_pools_outside_their_folder_and_infra_ids_are_compared_with_four_processes() {
    let sandbox = fleet();
    sandbox.write_program(
        "git",
        format!(
            "#!/bin/sh\necho run >> {}\nPATH=${{PATH#*:}} exec git \"$@\"",
            sandbox.path("runs").display()
        ),
    );
    assert_eq!(
        sandbox.run("diff -r clusters --base HEAD").ok().stdout,
        "No changes in 2 clusters.\n"
    );
    assert_eq!(sandbox.read("runs"), "run\n".repeat(4));

    sandbox.shell("rm -r clusters/west").ok();
    sandbox.write("clusters/north/install-config.yaml", named("north"));
    sandbox.edit("pools/gpu.yaml", "2", "1");
    let report = sandbox.run("diff -r clusters --base HEAD --format json").exits(1).json();
    assert_eq!(
        report["clusters"],
        json!({"added": ["clusters/north"], "removed": ["clusters/west"]})
    );
    sandbox.shell("cd clusters/east && capvgen diff --base HEAD").exits(1).says("replicas 2 to 1");
    sandbox.run("diff clusters/west --base HEAD").exits(1).says("1 cluster removed");

    sandbox.edit("clusters/east/capvgen.yaml", "x7k2p", "b4n8w");
    sandbox
        .run("diff clusters/east --base HEAD")
        .exits(1)
        .says("3 machines renamed")
        .says("infraID east-x7k2p to east-b4n8w");
    sandbox
        .shell("rm -r clusters && capvgen diff -r clusters --base HEAD")
        .exits(1)
        .says("2 clusters removed");
    sandbox.run("diff -r clustres --base HEAD").exits(3);
}

#[test]
#[ignore = "needs git"]
fn links_are_followed_as_the_revision_has_them() {
    let sandbox = fleet();
    sandbox.shell(&format!("mv pools real && ln -s real pools && {COMMIT} && cp -R real other && ln -sfn other pools")).ok();
    sandbox.run("diff clusters/east --base HEAD").ok();
    sandbox.edit("other/gpu.yaml", "2", "3");
    sandbox.run("diff clusters/east --base HEAD").exits(1).says("replicas 2 to 3");

    let outside = Sandbox::new();
    outside.write("pool.yaml", "name: infra");
    let flag = format!("--machine-pool {}", outside.path("pool.yaml").display());
    sandbox
        .run(&format!("diff clusters/west --base HEAD {flag}"))
        .ok()
        .says("outside the repository");
}

#[test]
#[ignore = "needs git"]
fn a_base_with_errors_is_compared_where_it_can_be() {
    let sound = config("static-ipv4");
    for (broken, expected) in [
        (edit(&sound, ".22/24", ".21/24"), "192.168.10.21/24 to 192.168.10.22/24"),
        ("a: [".into(), "could not be compared"),
    ] {
        let sandbox = repository_of(&[("install-config.yaml", &broken)]);
        sandbox.write("install-config.yaml", &sound);
        sandbox
            .run("diff --base HEAD")
            .exits(1)
            .says("The base has 1 error, the first at HEAD:install-config.yaml:")
            .says(expected);
    }
}

#[test]
#[ignore = "needs git"]
fn a_revision_that_cannot_be_had_gets_its_remedy() {
    let sandbox = fleet();
    sandbox.run("diff -r clusters --base nowhere").exits(3).says("git fetch");
    sandbox
        .shell(&format!(
            "echo >> pools/gpu.yaml && {COMMIT} && git config uploadpack.allowFilter true"
        ))
        .ok();
    let in_clone = |name: &str, flag: &str| {
        sandbox.shell(&format!("git clone -q {flag} \"file://$PWD\" {name} && cd {name} && capvgen diff -r . --base HEAD~1")).exits(3)
    };
    in_clone("shallow", "--depth 1").says("fetch-depth: 0");
    in_clone("partial", "--filter=blob:none").says("--filter");
    Run::of(sandbox.command(BINARY).env("PATH", "").args(["diff", "-r", "--base", "HEAD"]), "")
        .exits(3)
        .says("install git");
    Sandbox::with_case("minimal").run("diff --base HEAD").exits(3).says("not in a git repository");
}

const EDITS: [(&str, &str, &str); 22] = [
    ("install-config.yaml", "replicas: 2", "replicas: 9"),
    ("install-config.yaml", "replicas: 3", "replicas: 5"),
    ("install-config.yaml", "192.168.10.5", "192.168.10.7"),
    ("install-config.yaml", ".22/", ".32/"),
    ("install-config.yaml", "- 192.168.10.2\n", "- 192.168.10.3\n"),
    ("install-config.yaml", "ssd-", "nvme-"),
    ("install-config.yaml", "ocp-nodes", "other"),
    ("install-config.yaml", "example.com\n", "example.org\n"),
    ("install-config.yaml", "name: demo", "name: other"),
    ("install-config.yaml", "name: east-", "name: north-"),
    ("install-config.yaml", "vcenter-b", "vcenter-c"),
    ("install-config.yaml", "cpus: 8", "cpus: 16"),
    ("install-config.yaml", "apiVersion: v1\n", "# a comment\napiVersion: v1\n"),
    ("capvgen.yaml", "4.22", "4.23"),
    ("capvgen.yaml", "x7k2p", "b4n8w"),
    ("capvgen.yaml", "v1beta1", "v1beta2"),
    ("capvgen.yaml", "[pools.yaml]", "[]"),
    ("pools.yaml", "maxReplicas: 20", "maxReplicas: 21"),
    ("pools.yaml", "retired: []", "retired: [0]"),
    ("pools.yaml", "retired: []", "retired: [7]"),
    ("pools.yaml", "a: b", "a: c"),
    ("pools.yaml", "gpu-worker", "gpu"),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    #[ignore = "needs git"]
    fn it_exits_0_only_if_the_plans_and_all_their_files_are_equal(case: prop::sample::Index, pick: prop::sample::Index, place: prop::sample::Index) {
        let folders = entries(repository("fixtures/reference"));
        let sandbox = repository_of(&[
            ("install-config.yaml", &read(case.get(&folders).join("install-config.yaml"))),
            ("capvgen.yaml", "openshift: 4.22\ninfraID: demo-x7k2p\napiVersion: v1beta1\nmachinePools: [pools.yaml]"),
            ("pools.yaml", "name: gpu-worker\nretired: []\nlabels: {a: b}\nautoscaling: {minReplicas: 2, maxReplicas: 20}"),
        ]);
        // A comment moves the lines of the plan's `sources`.
        let without_lines = |text: String| String::from_iter(text.lines().filter(|line| !line.contains("\"line\":")));
        let all = || ["plan --format json", "generate --stdout --include all,gitops"].map(|command| without_lines(sandbox.run(command).stdout));
        let before = all();

        let fitting = Vec::from_iter(EDITS.iter().filter(|(file, from, _)| sandbox.read(file).contains(from)));
        let (file, from, to) = pick.get(&fitting);
        let mut text = sandbox.read(file);
        let at = *place.get(&Vec::from_iter(text.match_indices(from).map(|(at, _)| at)));
        text.replace_range(at..at + from.len(), to);
        sandbox.write(file, text);

        let run = sandbox.run("diff --base HEAD");
        prop_assert!(run.code != Some(0) || all() == before, "{} to {}: {}", from, to, run.both());
        prop_assert!(!to.starts_with('#') || run.code == Some(0) || before[0].is_empty(), "{}", run.both());
    }
}

/// The report on one cluster, when these of its files change from the first text to the second.
fn review(case: &str, files: &[(&str, &str, &str)]) -> Run {
    let config = config(case);
    let mut before =
        vec![("install-config.yaml", config.as_str()), ("capvgen.yaml", "infraID: demo-x7k2p")];
    before.extend(files.iter().map(|(path, old, _)| (*path, *old)));
    let sandbox = repository_of(&before);
    files.iter().for_each(|(path, _, new)| sandbox.write(path, new));
    sandbox.run("diff --base HEAD")
}

const GITOPS: &str = "infraID: demo-x7k2p\ninclude: gitops\nmachinePools: pools.yaml\n";

#[test]
#[ignore = "needs git"]
fn what_deletes_no_vm_is_not_said_to() {
    let scaled = |least: u8| {
        format!("{{name: worker, autoscaling: {{minReplicas: {least}, maxReplicas: 9}}}}")
    };
    let unmanaged = format!("{GITOPS}unmanaged: [worker]");
    for (project, old, new) in
        [(GITOPS, &*scaled(3), &*scaled(1)), (&unmanaged, "name: worker", "name: worker")]
    {
        let run = review("minimal", &[("capvgen.yaml", GITOPS, project), ("pools.yaml", old, new)]);
        run.exits(1).says("Changes that touch no VM.");
    }
}

#[test]
#[ignore = "needs git"]
fn only_a_control_plane_set_rolls_and_not_for_the_order_of_its_zones() {
    let resized =
        ("pools.yaml", "name: master", "{name: master, platform: {vsphere: {memoryMB: 32768}}}");
    for more in ["namespace: demo", "unmanaged: [ControlPlaneMachineSet]"] {
        let project = format!("infraID: demo-x7k2p\nmachinePools: pools.yaml\n{more}");
        let run = review("minimal", &[("capvgen.yaml", &project, &project), resized]);
        assert!(run.exits(1).stdout.starts_with("3 machines need new VMs."));
    }
    let replaced = ("pools.yaml", "name: master", "{name: master, retired: [1, 3]}");
    let zoned = edit(&config("static-zones-pinned"), "    hosts:", "    hosts: []\nrest:");
    let zoned = zoned.split("\nrest:").next().unwrap();
    let run = review(
        "minimal",
        &[("install-config.yaml", zoned, zoned), ("capvgen.yaml", GITOPS, GITOPS), replaced],
    );
    let run = run.exits(1).says("ControlPlaneMachineSet: in place");
    assert!(run.stdout.starts_with("1 machine removed; 1 machine added."), "{}", run.stdout);
}

#[test]
#[ignore = "needs git"]
fn no_edit_is_lost_beside_another_or_beneath_a_pool_file() {
    let pool = |replicas: u8, last: u8| {
        format!(
            "{{name: infra, replicas: {replicas}, addresses: [{{ranges: [192.168.10.40-192.168.10.{last}], prefix: 24}}]}}"
        )
    };
    let project = ("capvgen.yaml", GITOPS, GITOPS);
    review("static-ipv4", &[project, ("pools.yaml", &pool(2, 49), &pool(3, 99))])
        .says("1 machine added")
        .says("192.168.10.40-192.168.10.99");
    let (old, pools) = (config("single-zone-dhcp"), "{name: worker, replicas: 4}");
    let new = edit(&old, "name: worker\n  replicas: ", "name: worker\n  replicas: 1");
    review(
        "minimal",
        &[project, ("pools.yaml", pools, pools), ("install-config.yaml", &old, &new)],
    )
    .ok()
    .says("a pool file wins over them: `compute[0].replicas`");
    review("minimal", &[("capvgen.yaml", "{}", "output: other")])
        .exits(1)
        .says("output set to other");
}

#[test]
#[ignore = "needs git"]
fn neither_sides_secret_is_shown_and_a_proxys_host_is() {
    let with = |proxy: &str| format!("{}proxy: {{httpProxy: '{proxy}'}}\n", config("minimal"));
    let pasted = edit(
        &with("http://me:not-a-real-password%40a:1"),
        "region: us-east",
        "region: not-a-real-password",
    );
    let other = edit(&with("http://b:1"), "not-a-real-password", "another-one-9");
    assert_no_secret(
        &review("minimal", &[("install-config.yaml", &pasted, &other)]).exits(1).both(),
    );
    review("minimal", &[("install-config.yaml", &with("http://a:1"), &with("http://b:1"))])
        .says("http://a:1 to http://b:1");
}

#[test]
#[ignore = "needs git"]
fn a_cluster_that_moves_is_still_compared_and_one_that_fails_is_named() {
    let sandbox = fleet();
    sandbox.shell("git mv clusters/east clusters/north").ok();
    let run = sandbox.run("diff -r clusters --base HEAD").exits(1);
    assert_eq!(
        run.stdout,
        "1 cluster moved, in 1 of 2 clusters.\n\n~ the cluster clusters/east moves to clusters/north\n"
    );
    sandbox.edit("pools/gpu.yaml", "2", "1");
    sandbox.run("diff -r clusters --base HEAD").says("deletes VMs");
    sandbox.write("clusters/west/install-config.yaml", "[");
    sandbox.run("diff -r clusters --base HEAD").says("could not be compared: clusters/west.");
    let report = sandbox.run("diff -r clusters --base HEAD --format json").exits(3).json();
    assert_eq!(
        report["clusters"],
        json!({"added": ["clusters/north"], "removed": ["clusters/east"]})
    );
    assert_eq!(report["failed"], json!(["clusters/west"]));
}

#[test]
#[ignore = "needs git"]
fn uncompared_manifests_are_named_and_a_nested_repository_is_read() {
    let sandbox = Sandbox::with_case("minimal");
    sandbox.write("inner/install-config.yaml", named("inner"));
    sandbox
        .shell(&format!(
            "capvgen generate && (cd inner && git init -q && {COMMIT}) && git init -q && {COMMIT}"
        ))
        .ok();
    sandbox.run("diff --base HEAD").ok().says("The committed manifests were not");
    sandbox.run("diff -r --base HEAD").ok().says("No changes in 2 clusters");
}

/// The clusters that a review of `clusters` finds added and removed. It must find nothing else.
#[track_caller]
fn added_and_removed(run: Run) -> serde_json::Value {
    let run = run.exits(1);
    assert!(!run.stdout.contains("\"effect\""), "{}", run.stdout);
    run.json()["clusters"].clone()
}

const REVIEW: &str = "capvgen diff -r clusters --base HEAD";
const SUBMODULE: &str = "git -c protocol.file.allow=always submodule -q";

/// A fleet in `repo`, whose submodule `clusters/team` has a cluster and, through a link, the pool
/// file of `clusters/east`.
fn fleet_with_submodule() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("team/north/install-config.yaml", named("north"));
    sandbox.write("team/gpu.yaml", "name: gpu-worker\nreplicas: 2");
    sandbox.write("repo/clusters/east/install-config.yaml", named("east"));
    sandbox.write("repo/clusters/east/capvgen.yaml", "machinePools: [gpu.yaml]");
    let script = format!(
        "cd team; git init -q; {COMMIT}; cd ../repo; git init -q
         {SUBMODULE} add --name shared ../team clusters/team
         ln -s ../team/gpu.yaml clusters/east/gpu.yaml; {COMMIT}"
    );
    sandbox.shell(&script).ok();
    sandbox
}

#[test]
#[ignore = "needs git"]
fn a_submodule_is_compared_at_the_commit_that_the_base_records() {
    let sandbox = fleet_with_submodule();
    let in_repo = |script: &str| sandbox.shell(&format!("cd repo; {script}"));
    assert_eq!(in_repo(REVIEW).ok().stdout, "No changes in 2 clusters.\n");

    sandbox.edit("repo/clusters/team/gpu.yaml", "2", "1");
    sandbox.edit("repo/clusters/team/north/install-config.yaml", "ocp-nodes", "other");
    in_repo(&format!("cd clusters/team; {COMMIT}")).ok();
    in_repo(REVIEW).exits(1).says("replicas 2 to 1").says("in 2 of 2 clusters");
    in_repo("capvgen diff clusters/team/north --base HEAD").exits(1).says("other");
    in_repo("capvgen diff clusters/east clusters/team/north --base HEAD").exits(1);
    in_repo("cd clusters/team; capvgen diff north --base HEAD").ok();
    // A hook is run with variables that name the superproject.
    in_repo(&format!("GIT_DIR=$PWD/.git GIT_INDEX_FILE=.git/index {REVIEW}"))
        .exits(1)
        .says("replicas 2 to 1");

    in_repo(&format!("{COMMIT}; git -C clusters/team checkout -q HEAD~1; {REVIEW}~1"))
        .exits(3)
        .says("git submodule update");
}

#[test]
#[ignore = "needs git"]
fn a_submodule_that_is_added_moved_or_removed_brings_its_clusters() {
    let sandbox = fleet_with_submodule();
    let review = |script: &str| {
        added_and_removed(sandbox.shell(&format!("cd repo; {script}; {REVIEW} --format json")))
    };
    let own_pool = "rm clusters/east/gpu.yaml; cp ../team/gpu.yaml clusters/east";
    assert_eq!(
        review(&format!("{own_pool}; git mv clusters/team clusters/crew")),
        json!({"added": ["clusters/crew/north"], "removed": ["clusters/team/north"]})
    );
    assert_eq!(
        review("git add -A; git rm -qf clusters/crew"),
        json!({"added": [], "removed": ["clusters/team/north"]})
    );

    // A new clone has never had the submodule, and is told how to get it.
    let clone = format!("cd repo; {COMMIT}; git clone -q . ../clone; cd ../clone; {REVIEW}~1");
    sandbox.shell(&clone).exits(3).says("`git clone --bare URL .git/modules/shared`");
    sandbox
        .shell(&format!("cd clone; git clone -q --bare ../team .git/modules/shared; {REVIEW}~1"))
        .exits(1)
        .says("1 cluster removed");

    assert_eq!(
        review(&format!("{SUBMODULE} add ../team clusters/again")),
        json!({"added": ["clusters/again/north"], "removed": []})
    );
    sandbox
        .shell(&format!("cd repo; {COMMIT}; git rm -q --cached clusters/again; {REVIEW}"))
        .exits(3)
        .says("no longer a submodule");
}

#[test]
#[ignore = "needs git"]
fn a_submodule_that_cannot_be_read_gets_its_remedy() {
    let sandbox = fleet_with_submodule();
    let in_worktree = |script: &str| sandbox.shell(&format!("cd worktree; {script}"));
    sandbox.shell("git -C repo worktree add -q ../worktree").ok();
    in_worktree(REVIEW).exits(3).says("git submodule update --init");
    in_worktree("capvgen diff clusters/east --base HEAD").exits(3).says("git submodule update");
    in_worktree(&format!("{SUBMODULE} update --init; {REVIEW}")).ok();

    let shallow = format!(
        "cd team; echo >> gpu.yaml; {COMMIT}; cd ../repo; git -C clusters/team pull -q; {COMMIT}
         git clone -q . ../clone; cd ../clone
         git clone -q --depth 1 \"file://$PWD/../team\" clusters/team; {REVIEW}~1"
    );
    sandbox.shell(&shallow).exits(3).says("lacks the commit that the base has");
}

#[test]
#[ignore = "needs git"]
fn a_cluster_outside_a_sparse_checkout_is_neither_removed_nor_passed_over() {
    let sandbox = fleet();
    sandbox.write("clusters/north/install-config.yaml", named("north"));
    sandbox.shell(&format!("{COMMIT}; git sparse-checkout set pools clusters/east")).ok();
    for input in ["-r clusters", "clusters/west", "clusters/north/install-config.yaml"] {
        sandbox.run(&format!("diff {input} --base HEAD~1")).exits(3).says("sparse-checkout add");
    }
    sandbox.run("diff clusters/east --base HEAD~1").ok();
    sandbox
        .shell(&format!("git sparse-checkout add clusters/west; {REVIEW}~1"))
        .exits(3)
        .says("north");
    let run = sandbox.shell(&format!("git sparse-checkout add clusters; {REVIEW}~1 --format json"));
    assert_eq!(added_and_removed(run), json!({"added": ["clusters/north"], "removed": []}));
}

#[test]
#[ignore = "needs git"]
fn a_worktree_is_compared_with_its_own_head() {
    let sandbox = fleet();
    sandbox.shell("git worktree add -q -b other .other").ok();
    sandbox.edit(".other/pools/gpu.yaml", "2", "1");
    sandbox.shell(&format!("cd .other; {COMMIT}; {REVIEW}")).ok();
    sandbox.run("diff -r .other/clusters --base HEAD~1").exits(1).says("replicas 2 to 1");
    let shallow = "git clone -q --depth 1 \"file://$PWD/.other\" .clone; cd .clone";
    sandbox
        .shell(&format!(
            "{shallow}; git worktree add -q -b third ../.third; cd ../.third; {REVIEW}~1"
        ))
        .exits(3)
        .says("shallow");
}

#[test]
#[ignore = "needs git"]
fn a_cluster_is_known_by_its_name_whatever_takes_its_folder() {
    let sandbox = fleet();
    sandbox.shell("cd clusters; mv east north").ok();
    sandbox.write("clusters/east/install-config.yaml", named("fresh"));
    sandbox.shell(REVIEW).says("clusters/east moves to clusters/north").says("1 cluster added");
    added_and_removed(sandbox.shell(&format!("{REVIEW} --format json")));

    sandbox.shell("cd clusters; rm -r east; mv west east").ok();
    sandbox.shell(REVIEW).says("2 clusters moved");
    sandbox.shell("rm -r clusters/north").ok();
    sandbox.shell(REVIEW).says("clusters/west moves to clusters/east").says("1 cluster removed");

    sandbox.shell("git checkout -q .").ok();
    sandbox.write("clusters/west/install-config.yaml", named("renamed"));
    sandbox.shell(REVIEW).exits(1).says("machines renamed");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs git"]
fn names_that_are_not_utf_8_are_told_apart() {
    let sandbox = fleet();
    let names = r#"a=$(printf 'z\374rich'); b=$(printf 'z\375rich')"#;
    let rename =
        "mv clusters/east clusters/$a; mv clusters/west clusters/$b; mv pools $a; ln -s $a pools";
    let run = sandbox.shell(&format!("{names}; {rename}; {COMMIT}; {REVIEW}"));
    assert_eq!(run.ok().stdout, "No changes in 2 clusters.\n");
    sandbox.shell(&format!("{names}; rm -r clusters/$b; {REVIEW}")).says("1 cluster removed");
}

#[test]
#[ignore = "needs git"]
fn recording_the_installers_infra_id_renames_nothing_unless_vms_may_have_the_derived_one() {
    for (keys, exit) in [("", 1), ("allow: [derived-infra-id]\n", 5), ("namespace: demo\n", 5)] {
        let project = format!("openshift: 4.22\n{keys}");
        let sandbox = repository_of(&[
            ("install-config.yaml", &config("single-zone-dhcp")),
            ("capvgen.yaml", &project),
        ]);
        sandbox.write("capvgen.yaml", project + "infraID: demo-x7k2p\n");
        let review = sandbox.run("diff --base HEAD --fail-on impossible,deletes-vm");
        review.exits(exit).says("infraID demo-5rhhg to demo-x7k2p");
    }
}

#[test]
#[ignore = "needs git"]
fn three_dots_leave_out_what_the_target_branch_has_gained() {
    let sandbox = fleet();
    sandbox.shell("git branch behind && git checkout -qb target").ok();
    sandbox.edit("pools/gpu.yaml", "2", "6");
    sandbox.shell(&format!("{COMMIT} && git checkout -q behind")).ok();
    sandbox.run("diff -r clusters --base target").exits(1).says("6 to 2").says("--base target...");
    for base in ["target...", "target...HEAD", "behind"] {
        assert_eq!(sandbox.run(&format!("diff -r clusters --base {base}")).ok().stderr, "");
    }
    sandbox.run("diff -r clusters --base nowhere...").exits(3).says("does not know the revision");
}
