//! A scratch folder in which to run the binary.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{config, entries, read, repository};

pub const BINARY: &str = env!("CARGO_BIN_EXE_capvgen");

pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self::default()
    }

    /// With a reference case's config, and its infra ID in a project file.
    pub fn with_case(case: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("install-config.yaml", config(case));
        sandbox.write("capvgen.yaml", "infraID: demo-x7k2p\n");
        sandbox
    }

    /// A UPI project, with a host table and a pool that has two network adapters.
    pub fn with_hosts() -> Self {
        let sandbox = Self::new();
        sandbox.copy("fixtures/hosts", ".");
        sandbox
    }

    /// One machine of the project's plan, as JSON.
    pub fn machine(&self, name: &str) -> Value {
        let plan = self.run("plan --format json").ok().json();
        let mut machines = plan["machines"].as_array().unwrap().iter();
        machines.find(|machine| machine["name"] == name).expect(name).clone()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[cfg(unix)]
    pub fn write_program(&self, name: &str, script: impl AsRef<[u8]>) {
        use std::os::unix::fs::PermissionsExt;
        self.write(&format!("bin/{name}"), script);
        fs::set_permissions(self.path("bin").join(name), fs::Permissions::from_mode(0o755))
            .unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        read(self.path(relative))
    }

    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        self.write(relative, super::edit(&self.read(relative), from, to));
    }

    /// Copies a file or folder of the repository.
    pub fn copy(&self, from: &str, to: &str) {
        let source = repository(from);
        if source.is_file() {
            return self.write(to, fs::read(source).unwrap());
        }
        for entry in entries(source) {
            let name = entry.file_name().unwrap().to_str().unwrap();
            self.copy(&format!("{from}/{name}"), &format!("{to}/{name}"));
        }
    }

    /// Every file below a folder, by its path from there.
    pub fn tree(&self, relative: &str) -> BTreeMap<String, String> {
        let root = self.path(relative);
        let (mut files, mut folders) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in entries(folder) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let name =
                        path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                    files.insert(
                        name,
                        String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into(),
                    );
                }
            }
        }
        files
    }

    /// A program, to be run here, with the sandbox's `bin` and capvgen first on its path.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let ours = [self.path("bin"), Path::new(BINARY).parent().unwrap().to_owned()];
        let rest = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&rest)));
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("PATH", path.unwrap()).env("PWD", self.0.path());
        command
    }

    /// A tool that would otherwise phone home, or write to the real one.
    pub fn offline(&self, program: &str) -> Command {
        let mut command = self.command(program);
        command.env("HOME", self.0.path()).envs([
            ("CHECKPOINT_DISABLE", "1"),
            ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
            ("POWERSHELL_UPDATECHECK", "Off"),
            ("LC_ALL", "C.UTF-8"),
        ]);
        command
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(BINARY).args(arguments.split_whitespace()), "")
    }

    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("sh").args(["-ec", script]), "")
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program need not read it.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub fn both(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.both());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.both().contains(text), "no {text:?} in:\n{}", self.both());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.both()))
    }

    /// The codes of the findings on standard error.
    pub fn codes(&self) -> Vec<&str> {
        let titles = self
            .stderr
            .lines()
            .filter_map(|it| it.strip_prefix("error[").or(it.strip_prefix("warning[")));
        titles.map(|rest| rest.split_once(']').unwrap().0).collect()
    }
}

/// Compares a generated file of the repository with what it should be.
#[track_caller]
pub fn assert_fresh(path: &str, expected: &str) {
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        fs::write(repository(path), expected).unwrap();
    }
    assert!(
        read(repository(path)) == expected,
        "{path} is stale: run `INSTA_UPDATE=always cargo test`"
    );
}
