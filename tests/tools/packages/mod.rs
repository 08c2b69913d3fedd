//! What `packaging/build` left in `$DIST`, each installed as the manual says, with no Rust on the path.

mod action;

use std::path::PathBuf;
use std::process::Command;

use crate::common::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAIN_JOB: &str = "generate demo -o out --infra-id demo-x7k2p";

fn dist() -> PathBuf {
    std::env::var_os("DIST").expect("DIST names the folder of the packages").into()
}

/// With the packages, and the example.
fn downloads() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(dist().to_str().unwrap(), ".");
    sandbox.copy("examples/demo", "demo");
    sandbox
}

fn shell_without_rust(sandbox: &Sandbox, script: &str) -> Command {
    let path = std::env::var_os("PATH").unwrap();
    let has_rust =
        |it: &PathBuf| ["cargo", "rustc", "capvgen"].iter().any(|name| it.join(name).exists());
    let rest = std::env::split_paths(&path).filter(|it| !has_rust(it));
    let path = std::env::join_paths([sandbox.path(".local/bin")].into_iter().chain(rest));
    let mut command = sandbox.offline("bash");
    command.env("PATH", path.unwrap()).env("PIP_NO_INDEX", "1").args(["-ec", script]);
    command
}

fn run(sandbox: &Sandbox, script: &str) -> Run {
    Run::of(&mut shell_without_rust(sandbox, script), "")
}

/// The block that is marked as in `sh wheel`.
fn steps(page: &str, package: &str) -> String {
    blocks(page).into_iter().find(|it| it.info == format!("sh {package}")).unwrap().text
}

/// `capvgen` is a command that runs it.
#[track_caller]
fn assert_main_job(sandbox: &Sandbox, capvgen: &str) {
    run(sandbox, &format!("rm -rf out; {capvgen} {MAIN_JOB}")).ok().says("Wrote 8 files");
    let mut recorded = split(&read(repository("fixtures/reference/static-ipv4/4.21-4.22.yaml")));
    recorded.retain(|path, _| path.starts_with("cluster-api/machines/"));
    let mut written = sandbox.tree("out");
    written.remove(".capvgen.lock");
    assert_eq!(written, recorded);
}

#[test]
#[ignore = "needs the packages, man and root"]
fn the_archive_is_whole_and_its_binary_needs_nothing() {
    let sandbox = downloads();
    run(&sandbox, "sha256sum --check *.sha256").ok().says(".whl: OK");
    run(&sandbox, &steps("README.md", "archive")).ok();
    assert_main_job(&sandbox, "capvgen");
    assert!(std::fs::metadata(sandbox.path(".local/bin/capvgen")).unwrap().len() < 8_000_000);
    run(&sandbox, &steps("docs/install.md", "archive")).ok();
    run(&sandbox, "man -w capvgen-generate").ok().says(".local/share/man");
    run(&sandbox, ". .local/share/bash-completion/completions/capvgen; complete -p capvgen").ok();
    run(&sandbox, "capvgen schema project | cmp - capvgen-*/schemas/project.json").ok();
    run(&sandbox, "capvgen scaffold terraform -o module").ok();
    assert_eq!(sandbox.read("module/main.tf"), read(repository("upi/terraform/main.tf")));

    let empty = Sandbox::new();
    empty.copy("examples/demo", "demo");
    std::fs::copy(sandbox.path(".local/bin/capvgen"), empty.path("capvgen")).unwrap();
    assert_main_job(&empty, "unshare --net chroot . /capvgen");
}

#[test]
#[ignore = "needs the packages, pip and pipx"]
fn the_wheel_installs_with_pipx_and_with_pip() {
    let sandbox = downloads();
    // In the place of an index, pipx is shown the pip that comes with Python.
    let index = "export PIP_FIND_LINKS=$(python3 -c 'import ensurepip; print(ensurepip.__path__[0])')/_bundled";
    run(&sandbox, &format!("{index}\n{}", steps("docs/install.md", "pipx"))).ok();
    assert_main_job(&sandbox, "capvgen");
    run(
        &sandbox,
        &format!("python3 -m venv venv; . venv/bin/activate; {}", steps("docs/install.md", "pip")),
    )
    .ok();
    assert_main_job(&sandbox, "venv/bin/capvgen");
}

#[test]
#[ignore = "needs the packages, buildah and root"]
fn the_image_runs_and_can_be_put_on_another_base() {
    let sandbox = downloads();
    let buildah = "buildah --root \"$PWD/images\" --runroot \"$PWD/run\" --storage-driver vfs";
    let start = |name: &str, image: &str| {
        run(&sandbox, &format!("{buildah} from --name {name} {image}")).ok();
        let config =
            &run(&sandbox, &format!("{buildah} inspect {name}")).ok().json()["OCIv1"]["config"];
        let (folder, program) = (&config["WorkingDir"], &config["Entrypoint"][0]);
        format!("{buildah} run --isolation chroot -v \"$PWD\":{folder} {name} -- {program}")
    };
    assert_main_job(&sandbox, &start("plain", "docker-archive:$(ls *.image.tar)"));
    let rebuild = format!(
        "{buildah} build --isolation chroot --build-arg BASE=localhost/capvgen:{VERSION} -t other capvgen-*/"
    );
    run(&sandbox, &format!("tar -xzf *.tar.gz; {rebuild}")).ok();
    assert_main_job(&sandbox, &start("based", "localhost/other"));
}

/// The archive's binary is the optimised one, so these two are built without.
#[test]
#[ignore = "needs the packages and git, and builds capvgen twice"]
fn the_crate_and_the_git_url_install() {
    let sandbox = downloads();
    let url = format!("file://{}", repository("").display());
    for source in ["crate", "git"] {
        let script = steps("docs/install.md", source)
            .replace("cargo install", "cargo install --debug --force");
        let builds = PathBuf::from(std::env::var_os("CAPVGEN_BUILDS").unwrap()).join("installs");
        // A crate's files all have one fixed date, so cargo could take an earlier build for this one.
        let script = format!("rm -rf \"$CARGO_TARGET_DIR\"/debug/.fingerprint/capvgen-*\n{script}");
        let mut install = sandbox.command("sh");
        install.args(["-ec", &script]).env("CAPVGEN_GIT", &url).env("CARGO_TARGET_DIR", builds);
        Run::of(install.env("CARGO_INSTALL_ROOT", sandbox.path(".local")), "").ok();
        assert_main_job(&sandbox, "capvgen");
    }
}

#[test]
#[ignore = "needs the packages"]
fn the_release_workflow_passes_its_own_checks() {
    let sandbox = Sandbox::new();
    sandbox.copy(dist().to_str().unwrap(), "dist");
    for path in ["Cargo.toml", "fixtures/reference/static-ipv4"] {
        sandbox.copy(path, path);
    }
    let workflow = yaml(&read(repository(".github/workflows/release.yml")));
    let step = |name: &str, tag: &str| {
        let steps = workflow["jobs"]["build"]["steps"].as_array().unwrap();
        let script = steps.iter().find(|it| it["name"] == name).unwrap()["run"].as_str().unwrap();
        run(&sandbox, &format!("set -o pipefail; GITHUB_REF_NAME={tag}\n{script}"))
    };
    step("Hold the tag to the version", &format!("v{VERSION}")).ok();
    step("Hold the tag to the version", "v0.0.1").exits(1);
    step("Run the main job from the archive", "").ok();
}
