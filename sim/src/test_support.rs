//! Helpers for unit tests.

use proptest::test_runner::{Config, RngSeed};

/// A configuration with a fixed seed, which writes no regression files.
pub fn create_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
