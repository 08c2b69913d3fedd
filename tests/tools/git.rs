//! Golden files in a real repository: line ends, the hooks and the guide's workflow.

use crate::common::*;

const GUIDE: &str = "docs/review.md";
pub const COMMIT: &str =
    "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change";

/// The repository that the guide builds, before its change.
fn committed() -> Sandbox {
    let sandbox = Sandbox::new();
    write_files(GUIDE, &sandbox);
    sandbox.write("clusters/east/install-config.yaml", config("static-ipv4"));
    sandbox.write(".gitignore", "/.base\n/.cache\n/clone\n/hooks\n/summary.md\n");
    sandbox.shell(&format!("git init -q && capvgen generate clusters/* && {COMMIT}")).ok();
    sandbox
}

#[test]
#[ignore = "needs git"]
fn a_checkout_with_autocrlf_is_not_stale_and_needs_no_force() {
    let sandbox = committed();
    sandbox.shell("git clone -q -c core.autocrlf=true . clone").ok();
    assert!(sandbox.tree("clone/clusters").values().all(|text| text.contains("\r\n")));
    sandbox.run("diff clone/clusters/east").ok();
    assert_eq!(
        sandbox
            .shell("cd clone && capvgen generate clusters/* >&2 && git status --short")
            .ok()
            .stdout,
        ""
    );
    sandbox.run("generate clone/clusters/east --openshift 4.22").ok().says("Wrote 32 files");
}

#[test]
#[ignore = "needs actionlint, shellcheck and git"]
fn the_workflow_passes_actionlint_and_its_steps_work() {
    let sandbox = committed();
    // With the action in the repository, its inputs are checked too.
    sandbox.copy("action.yml", "action.yml");
    sandbox.edit(".github/workflows/manifests.yaml", "OWNER/capvgen@v0.3.0", "./");
    sandbox.shell("actionlint").ok();
    let workflow = yaml(&sandbox.read(".github/workflows/manifests.yaml"));
    let last_step = workflow["jobs"]["review"]["steps"][2]["run"].as_str().unwrap();
    sandbox.shell("echo 'machinePools: [pools.yaml]' >> clusters/east/capvgen.yaml").ok();
    sandbox.write(
        "clusters/new/install-config.yaml",
        config("single-zone-dhcp").replace("ocp-nodes", "01"),
    );
    sandbox.shell(last_step).exits(1);
    sandbox.shell("capvgen generate clusters/*").ok();
    sandbox.shell(last_step).ok();
}

/// A branch `topic` that makes this change, and its merge, checked out, into a `main` on which
/// somebody else has since moved a VIP. The tag `start` is where they parted.
fn merge_of(change: &str) -> Sandbox {
    let sandbox = committed();
    let script = format!(
        "git config user.name test; git config user.email test@example.com; git tag start
         sed -i s/192.168.10.5/192.168.10.7/ clusters/east/install-config.yaml; {COMMIT}
         git update-ref refs/remotes/origin/main HEAD
         git checkout -qb topic start; {change}; {COMMIT}
         git checkout -q origin/main; git merge -q --no-ff --no-commit topic || {{ {change}; }}; {COMMIT}"
    );
    sandbox.shell(&script).ok();
    sandbox
}

const RESIZE: &str = "echo 'machinePools: [pools.yaml]' >> clusters/east/capvgen.yaml";
const DELETIONS: [&str; 2] = ["rm -rf clusters", "rm -rf clusters/east; touch clusters/README"];

/// Runs the action's review as for a pull request, after `set_up`. It prints the summary too.
fn action_review(sandbox: &Sandbox, set_up: &str) -> Run {
    sandbox.shell(&format!(
        "mkdir -p .cache; export RUNNER_TEMP=.cache GITHUB_OUTPUT=.cache/out GITHUB_STEP_SUMMARY=.cache/out
         export CLUSTERS=clusters BASE= TOKEN= PULL_REQUEST=1 PULL_REQUEST_HEAD=$(git rev-parse topic)
         export GITHUB_REF=refs/pull/1/merge GITHUB_BASE_REF=main GITHUB_SHA=$(git rev-parse HEAD)
         trap 'cat .cache/out; rm .cache/out' EXIT; {set_up}
         bash {}",
        repository("packaging/action/review").display()
    ))
}

#[test]
#[ignore = "needs git"]
fn the_action_reviews_the_pull_requests_own_changes_whichever_commit_is_checked_out() {
    action_review(&merge_of("touch README"), "").ok().says("changed=false");
    let sandbox = merge_of(RESIZE);
    for set_up in ["", "git checkout -q topic"] {
        let run = action_review(&sandbox, set_up).ok().says("memory 16 to 32").says("changed=true");
        assert!(!run.stdout.contains("VIP"), "{}", run.stdout);
    }
    // On `pull_request_target`, the checkout is of the target branch.
    let target = "git checkout -q origin/main; GITHUB_REF=refs/heads/main";
    action_review(&sandbox, target).exits(1).says("is not checked out").says("not complete");
    action_review(&sandbox, "PULL_REQUEST=").exits(1).says("set the input base");
    action_review(&sandbox, "BASE=start CLUSTERS=clustres").exits(1).says("not complete");
}

#[test]
#[ignore = "needs git"]
fn the_action_passes_a_pull_request_that_deletes_every_cluster() {
    for deletion in DELETIONS {
        action_review(&merge_of(deletion), "").ok().says("1 cluster removed").says("changed=true");
    }
}

#[test]
#[ignore = "needs check-jsonschema and git"]
fn the_gitlab_job_reviews_the_merge_requests_own_changes_in_each_kind_of_pipeline() {
    let run_job = |sandbox: &Sandbox, target_branch: &str| {
        let job = &yaml(&sandbox.read(".gitlab-ci.yml"))["review"];
        // The runner hands its shell to the entrypoint, which in our image is capvgen.
        assert_eq!(job["image"]["entrypoint"], serde_json::json!([""]));
        let lines = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        let mut shell = sandbox.command("bash");
        shell.args(["-eo", "pipefail", "-c", &Vec::from_iter(lines).join("\n")]).envs([
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "start"),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", target_branch),
        ]);
        Run::of(&mut shell, "").ok()
    };
    let sandbox =
        merge_of(&format!("{RESIZE}; sed -i s/ocp-nodes/01/ clusters/east/install-config.yaml"));
    sandbox.shell("check-jsonschema --builtin-schema vendor.gitlab-ci .gitlab-ci.yml").ok();
    for (checkout, target_branch) in [("HEAD", "origin/main"), ("topic", "")] {
        sandbox.shell(&format!("git checkout -q {checkout}")).ok();
        let run = run_job(&sandbox, target_branch).says("memory 16 to 32 GiB");
        assert!(!run.stdout.contains("VIP"), "{}", run.stdout);
        assert!(sandbox.read("code-quality.json").contains("unquoted-value"));
    }
    for deletion in DELETIONS {
        run_job(&merge_of(deletion), "origin/main").says("1 cluster removed");
    }
}

/// pre-commit builds capvgen from a copy of this checkout, as it does for users.
#[test]
#[ignore = "needs pre-commit and git, and builds a release"]
fn the_hooks_run_under_pre_commit() {
    let sandbox = committed();
    for path in [
        "src",
        "benches",
        "upi",
        "tests/suite/main.rs",
        "tests/tools/main.rs",
        "Cargo.toml",
        "Cargo.lock",
        "README.md",
        ".pre-commit-hooks.yaml",
    ] {
        sandbox.copy(path, &format!("hooks/{path}"));
    }
    let commit = sandbox
        .shell(&format!("cd hooks && git init -q && {COMMIT} && git rev-parse HEAD"))
        .ok()
        .stdout;
    sandbox.edit(
        ".pre-commit-config.yaml",
        "https://git.example.com/capvgen",
        sandbox.path("hooks").to_str().unwrap(),
    );
    sandbox.edit(".pre-commit-config.yaml", "COMMIT", commit.trim());
    // Without our own binary on the path, so that the one which it builds is used.
    let hooks = |arguments: &str| {
        let mut command = sandbox.command("sh");
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("PRE_COMMIT_HOME", sandbox.path(".cache"));
        // What is tested is that it builds, so no time goes on optimising it.
        command.envs([
            ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
            ("CARGO_PROFILE_RELEASE_LTO", "off"),
            ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
        ]);
        command.envs(
            std::env::var("CAPVGEN_BUILDS").map(|builds| ("CARGO_TARGET_DIR", builds + "/hooks")),
        );
        Run::of(command.args(["-ec", &format!("git add -A; pre-commit run {arguments}")]), "")
    };
    assert_eq!(hooks("--all-files").ok().stdout.matches("Passed").count(), 2);
    sandbox.shell("echo 'machinePools: [pools.yaml]' >> clusters/east/capvgen.yaml").ok();
    hooks("").exits(1).says("memory 16 to 32 GiB");
    sandbox.edit(".pre-commit-config.yaml", "capvgen-diff", "capvgen-generate");
    hooks("").exits(1).says("files were modified by this hook");
    hooks("").ok();
    sandbox.shell(&format!("{COMMIT} && git rm -q clusters/east/pools.yaml")).ok();
    hooks("").exits(1).says("cannot read");
    sandbox.shell("git reset -q --hard").ok();
    sandbox.write(
        "clusters/east/pools.yaml",
        "name: infra\nreplicas: 1\naddresses: [{ranges: [192.168.10.40], prefix: 24}]",
    );
    hooks("capvgen-generate")
        .exits(1)
        .says("Generated, and not tracked; git add it: clusters/east/");
    sandbox.shell("git add -A && git reset -q --hard").ok();
    sandbox.edit("clusters/east/pools.yaml", "32768", "32");
    hooks("capvgen-validate").exits(1).says("error[undersized]");
}

#[test]
#[ignore = "needs git"]
fn the_guide_prints_what_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples", "examples");
    sandbox
        .shell("git init -q && git config user.name test && git config user.email test@example.com")
        .ok();
    assert!(follow(GUIDE, &sandbox, |_| true) > 5);
}

#[test]
#[ignore = "needs root"]
fn a_fix_keeps_the_files_owner() {
    let sandbox = Sandbox::with_case("sizing");
    sandbox.edit("install-config.yaml", "baseDomain", "baseDomian");
    let script = "chown 1234:1235 install-config.yaml; capvgen validate --fix >&2; stat -c %u:%g install-config.yaml";
    assert_eq!(sandbox.shell(script).ok().stdout, "1234:1235\n");
}

#[test]
#[ignore = "needs git and strace"]
fn a_kill_at_any_step_leaves_files_whole_no_password_for_git_and_no_half_project() {
    let wrong = edit(&config("minimal"), "baseDomain", "baseDomian");
    let must_gather = repository("../shared/saved/must-gather");
    let mut kills = 0;
    for command in ["validate --fix old", &format!("import {} -o new", must_gather.display())] {
        let start = || {
            let sandbox = Sandbox::new();
            sandbox.write("old/install-config.yaml", &wrong);
            sandbox.shell("git init -q").ok();
            sandbox
        };
        let project = |sandbox: &Sandbox| {
            let mut files = sandbox.tree(".");
            files.retain(|path, _| !path.starts_with(".git/"));
            files
        };
        let unharmed = start();
        unharmed.run(command).ok();
        let finished = project(&unharmed);

        for calls in ["write", "fsync", "/^rename", "/^unlink"] {
            for nth in 1.. {
                let sandbox = start();
                let inject = format!("-e trace={calls} -e inject={calls}:signal=KILL:when={nth}");
                if sandbox.shell(&format!("strace {inject} capvgen {command}")).code == Some(0) {
                    break;
                }
                kills += 1;
                assert!(nth < 100, "{command} never ends well");
                for path in sandbox.shell("git add -A; git ls-files").ok().stdout.lines() {
                    let text = sandbox.read(path);
                    let is_whole = Some(&text) == finished.get(path)
                        || text == wrong && path == "old/install-config.yaml";
                    assert!(is_whole || text.is_empty(), "{path} after {calls} {nth}");
                }
                let left = project(&sandbox);
                if finished.iter().any(|(path, text)| left.get(path) != Some(text)) {
                    sandbox.run("validate new").exits(3);
                    sandbox.run(command).ok();
                    assert_eq!(project(&sandbox), finished, "after {calls} {nth}");
                }
            }
        }
    }
    assert!(kills > 20, "{kills}");
}

#[test]
#[ignore = "needs root, setfacl and getfacl"]
fn a_fix_keeps_the_files_acl_and_changes_nothing_where_it_cannot_keep_the_owner() {
    let sandbox = Sandbox::new();
    let wrong = edit(&config("minimal"), "baseDomain", "baseDomian");
    for set_up in [
        "chmod 600 a.yaml; setfacl -m u:1234:rw a.yaml",
        "setfacl -b a.yaml; setfacl -d -m u:1235:rw .",
    ] {
        sandbox.write("a.yaml", &wrong);
        let before = sandbox.shell(&format!("{set_up}; getfacl a.yaml")).ok().stdout;
        sandbox.run("validate --fix a.yaml").ok().says("Fixed 1 mistake");
        assert_eq!(sandbox.shell("getfacl a.yaml").ok().stdout, before);
    }

    sandbox.write("a.yaml", &wrong);
    let as_other =
        "setpriv --reuid 1236 --regid 1236 --clear-groups ./capvgen validate --fix a.yaml";
    sandbox
        .shell(&format!("cp {BINARY} .; chmod 777 . capvgen; chmod 666 a.yaml; {as_other}"))
        .exits(4)
        .says("its owner cannot be kept");
    assert_eq!(sandbox.read("a.yaml"), wrong);
}
