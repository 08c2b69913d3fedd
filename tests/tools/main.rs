//! The tests that have real programs read what we write, or that need `../shared`.
//!
//! `.ci/run` installs the programs and runs these with `--ignored`. Each fails if what it needs is
//! missing.
#![cfg(unix)]

#[path = "../common/mod.rs"]
pub mod common;

mod ansible;
mod api_server;
mod awkward;
mod base;
mod editors;
mod git;
mod govc;
mod kargs;
mod powercli;
mod saved;
mod terraform;
mod wild;

fn shared(path: &str) -> std::path::PathBuf {
    let path = common::repository("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
