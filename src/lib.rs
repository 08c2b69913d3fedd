//! Writes the machine manifests of `openshift-install create manifests` for vSphere, byte for
//! byte, without vCenter.
//!
//! A [`Request`] takes text and options, and returns manifests, a plan, a diff, an export and
//! diagnostics as values. It touches no file, clock or socket.
//!
//! ```
//! let config = std::fs::read("fixtures/reference/static-ipv4/install-config.yaml")?;
//! let request = capvgen::Request::new("install-config.yaml", config)
//!     .release("4.20".parse()?)
//!     .infra_id("demo-x7k2p".parse()?);
//! let manifests = request.generate()?.manifests;
//! assert_eq!(manifests.len(), 8);
//! assert!(manifests[0].path.ends_with("10_inframachine_demo-x7k2p-bootstrap.yaml"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Turn off the default feature `cli` to build without clap and the rest of the command line.

#![warn(missing_docs)]
// No input may cause a panic.
#![cfg_attr(
    not(test),
    warn(
        clippy::expect_used,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::print_stderr,
        clippy::print_stdout,
        clippy::string_slice,
        clippy::unwrap_used
    )
)]

// A module imports only from those in the groups above it; `tests/suite/shape.rs` holds them to it.
mod diagnostic;

mod yaml;

mod model;

mod input;

mod plan;

mod check;

mod render;

mod cluster;

mod diff;

mod export;
mod import;
mod verify;

// Public only for the command line and the fuzzer; not part of the library's interface.
#[doc(hidden)]
pub mod workspace;

#[cfg(feature = "cli")]
mod store;

// Public only so that the binary can call it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use diagnostic::{Diagnostic, Edit, Location, Related, Severity};
pub use diff::Diff;
pub use export::{Export, Overview, PlannedMachine, Tool};
pub use model::{
    ApiVersion, DatastorePath, InfraId, Install, Namespace, ParseError, Release, Set, WarningCode,
};
pub use render::Manifest;
pub use workspace::request::{Answer, InvalidInput, Output, Request};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
