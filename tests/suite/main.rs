//! The tests that need nothing but Rust.

#[path = "../common/mod.rs"]
mod common;

mod mistakes;
mod recordings;
