//! Property tests. The seed is fixed, so every run tries the same cases; `PROPTEST_RNG_SEED` picks others.

mod jscop;
mod lowering;
mod nests;
mod polynomials;
mod programs;
mod ranges;
mod schedules;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    Config { cases, rng_seed, failure_persistence: None, ..usual }
}
