//! Seeded property tests, over generated clusters and over damaged configs.

mod adoption;
mod clusters;
mod commands;
mod edits;
mod fixes;
mod identity;
mod layers;
mod manifests;
mod mutations;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
