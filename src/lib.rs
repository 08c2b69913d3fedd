//! Writes the machine manifests of `openshift-install create manifests` for vSphere, byte for
//! byte, without vCenter.
//!
//! A [`Request`] takes text and options, and returns manifests and diagnostics as values. It
//! touches no file, clock or socket.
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
// Parts of the plan serve only the command line's exports, diff and verify.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod check;
mod diagnostic;
mod dns;
mod input;
mod limits;
mod options;
mod parse_error;
mod pipeline;
mod plan;
mod release;
mod render;
mod request;
mod yaml;

// Public only so that the binary can call it; not part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod export;
#[cfg(all(fuzzing, feature = "cli"))]
pub mod fuzz;
#[cfg(feature = "cli")]
mod markdown;
#[cfg(feature = "cli")]
mod parallel;
#[cfg(feature = "cli")]
mod store;
#[cfg(feature = "cli")]
mod verify;

pub use diagnostic::{Diagnostic, Location, Related, Severity};
pub use options::{ApiVersion, InfraId, Set, WarningCode};
pub use parse_error::ParseError;
pub use release::Release;
pub use render::Manifest;
pub use request::{InvalidInput, Output, Request};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
