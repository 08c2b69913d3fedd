//! The steps of `action.yml`, run as a runner would, against the archive and a stand-in for GitHub.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{VERSION, dist, shell_without_rust};
use crate::common::*;
use crate::git::COMMIT;
use crate::{Daemon, eventually, free_ports};

/// Runs the steps up to the first that fails. `given` has the inputs that differ from the guide's.
fn action(sandbox: &Sandbox, server: &str, given: &[(&str, &str)]) -> Run {
    let action = yaml(&read(repository("action.yml")));
    let checksum =
        entries(dist()).into_iter().find(|it| it.to_str().unwrap().ends_with(".tar.gz.sha256"));
    let checksum = read(checksum.unwrap());
    let context = HashMap::from([
        ("github.action_repository", "tools/capvgen"),
        ("github.event.pull_request.head.sha", "HEAD"),
        ("github.event.pull_request.number", "7"),
        ("github.token", "may-write"),
        ("vars.CAPVGEN_SHA256", &checksum[..64]),
    ]);
    let guide = yaml(&sandbox.read(".github/workflows/manifests.yaml"));
    let with = &guide["jobs"]["review"]["steps"][1]["with"];
    assert_eq!(with["version"], VERSION);
    let expression = |text: &str| Some(text.strip_prefix("${{ ")?.strip_suffix(" }}")?.to_owned());
    let evaluate = |value: &Value| {
        let mut text = value.as_str().unwrap();
        if let Some(input) = expression(text).as_ref().and_then(|it| it.strip_prefix("inputs.")) {
            let given = given.iter().find(|it| it.0 == input).map(|it| it.1);
            text = given
                .or(with[input].as_str())
                .or(action["inputs"][input]["default"].as_str())
                .unwrap();
        }
        expression(text).map_or(text, |it| context[it.as_str()]).to_owned()
    };
    for file in ["PATH", "OUTPUT", "STEP_SUMMARY"] {
        sandbox.write(&format!(".cache/{file}"), "");
    }
    let mut last = None;
    for step in action["runs"]["steps"].as_array().unwrap() {
        let script =
            format!("PATH=$(cat \"$GITHUB_PATH\"):$PATH\n{}", step["run"].as_str().unwrap());
        let mut command = shell_without_rust(sandbox, &script);
        command
            .envs(step["env"].as_object().unwrap().iter().map(|(name, it)| (name, evaluate(it))));
        command.envs(
            ["PATH", "OUTPUT", "STEP_SUMMARY"]
                .map(|it| (format!("GITHUB_{it}"), sandbox.path(&format!(".cache/{it}")))),
        );
        command.envs([
            ("GITHUB_ACTION_PATH", repository("")),
            ("RUNNER_TEMP", sandbox.path(".cache")),
        ]);
        let processor = if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" };
        command.envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", processor),
            ("GITHUB_REPOSITORY", "team/clusters"),
            ("GITHUB_BASE_REF", "main"),
        ]);
        command.envs([
            ("GITHUB_SERVER_URL", server),
            ("GITHUB_API_URL", server),
            ("no_proxy", "127.0.0.1"),
        ]);
        if last.insert(Run::of(&mut command, "")).code != Some(0) {
            break;
        }
    }
    last.unwrap()
}

#[test]
#[ignore = "needs the packages, git, curl and jq"]
fn the_action_fetches_a_release_and_keeps_one_comment_up_to_date() {
    let sandbox = Sandbox::new();
    write_files("docs/review.md", &sandbox);
    sandbox.copy("examples/demo", "clusters/east");
    let branch = "git update-ref refs/remotes/origin/main HEAD && touch README";
    sandbox.shell(&format!("git init -q && {COMMIT} && {branch} && {COMMIT}")).ok();
    // Ours lands on the second page.
    let others = Vec::from_iter((0..120).map(
        |id| json!({"id": id, "body": "<!-- capvgen clusters -->", "user": {"type": "User"}}),
    ));
    sandbox.write("comments.json", json!(others).to_string());
    let [port] = free_ports();
    let script = repository("tests/tools/stand-ins/github.py");
    let _github = Daemon::start(
        &sandbox,
        &format!("python {} {port} {}", script.display(), dist().display()),
    );
    assert!(eventually(|| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()));
    let server = format!("http://127.0.0.1:{port}");
    let run = |given: &[(&str, &str)]| action(&sandbox, &server, given);
    let assert_posted = |text: &str, output: &str| {
        let comments = yaml(&sandbox.read("comments.json"));
        assert_eq!(comments.as_array().unwrap().len(), 121);
        assert!(comments[120]["body"].as_str().unwrap().contains(text), "{}", comments[120]);
        assert!(sandbox.read(".cache/STEP_SUMMARY").contains(text));
        assert_eq!(sandbox.read(".cache/OUTPUT").trim(), output);
    };

    run(&[]).ok();
    assert_posted("No changes", "changed=false");
    sandbox.shell("echo 'machinePools: [pools.yaml]' >> clusters/east/capvgen.yaml").ok();
    run(&[("url", &format!("{server}/"))]).ok();
    assert_posted("memory 16 to 32 GiB", "changed=true");
    run(&[("fail-on", "stalls, deletes-vm"), ("steps", "true")]).exits(1).says("fails the gate");
    assert_posted("There are no steps", "");
    run(&[("fail-on", "stalls"), ("permit", "stalls")]).ok();
    run(&[("token", "may-read")]).ok().says("::warning::The review is only in the job summary");
    run(&[("base", "no-such-branch")]).exits(1);
    assert_posted("not complete", "");
    sandbox.edit("clusters/east/install-config.yaml", "10.25/24", "10.21/24");
    run(&[]).exits(1).says("::error file=clusters/east/install-config.yaml,line=");
    assert_posted("1 cluster could not be compared", "");

    run(&[("sha256", &"0".repeat(64))]).exits(1).says("was not unpacked");
    assert_eq!(sandbox.read(".cache/PATH"), "");
    run(&[("sha256", "")]).exits(1).says("Set the input sha256");
    run(&[("version", "9.9.9")]).exits(1).says("could not be fetched");
    run(&[("version", "$(touch x)")]).exits(1).says("Set the input version");
}
