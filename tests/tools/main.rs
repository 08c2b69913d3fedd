//! The tests that have real programs read what we write, or that need `../shared`.
//!
//! `.ci/run` installs the programs and runs these with `--ignored`. Each fails if what it needs is
//! missing.
#![cfg(unix)]

#[path = "../common/mod.rs"]
pub mod common;

mod adoption;
mod agent;
mod ansible;
mod api_server;
mod awkward;
mod base;
mod dhcp;
mod editors;
mod fleet;
mod git;
mod govc;
mod kargs;
mod networking;
mod packages;
mod powercli;
mod runbook;
mod saved;
mod terraform;
mod vcsim;
mod wild;

/// A server, which is stopped when this is dropped.
struct Daemon(std::process::Child);

impl Daemon {
    /// Its output goes to `<program>.log`.
    fn start(sandbox: &common::Sandbox, line: &str) -> Self {
        let (program, arguments) = line.split_once(' ').unwrap();
        let log = std::fs::File::create(sandbox.path(&format!("{program}.log"))).unwrap();
        let mut command = sandbox.command(program);
        command.args(arguments.split_whitespace()).stdout(log.try_clone().unwrap()).stderr(log);
        Self(command.spawn().unwrap_or_else(|error| panic!("{program}: {error}")))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|it| it.local_addr().unwrap().port())
}

/// Whether it comes true within two minutes.
fn eventually(is_so: impl Fn() -> bool) -> bool {
    (0..480).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        is_so()
    })
}

fn shared(path: &str) -> std::path::PathBuf {
    let path = common::repository("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
