//! The tests that need nothing but Rust and, for examples that are commands, a POSIX shell.

#[path = "../common/mod.rs"]
pub mod common;

mod adoption;
mod agent;
mod agent_import;
mod command_line;
mod contexts;
mod defaults;
mod dhcp;
mod diff;
mod disagreements;
#[cfg(unix)]
mod docs;
mod drift;
mod drift_fleet;
mod drift_recorded;
mod editors;
mod effects;
#[cfg(unix)]
mod explain;
mod exports;
mod fix;
mod fleet;
mod formats;
mod gate;
mod gitops;
mod growth;
mod harness;
mod hazards;
mod hive;
mod host_table;
mod identity;
mod import;
mod init;
mod installer_folder;
mod late_failures;
mod layers;
mod leftovers;
mod library;
mod management;
mod mistakes;
mod networking;
mod nics;
mod ownership;
mod patches;
mod pitfalls;
mod plan;
mod pool_import;
mod pools;
mod properties;
mod provisioning;
mod reading;
mod recordings;
mod released;
mod review;
mod rules;
mod saved;
mod secrets;
mod shape;
mod show;
mod steps;
mod terraform;
mod text;
mod verdicts;
mod verify;
mod writing;
