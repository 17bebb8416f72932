//! The value analysis against brute-force execution of random functions on narrow integers.
//!
//! The seed is fixed. `PROPTEST_RNG_SEED` picks other cases, and `PROPTEST_CASES` more of them.

mod generate;
mod interpret;
mod operations;
mod precision;
mod soundness;
mod value_opt;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { usual.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: usual.max_shrink_iters().min(600), ..usual }
}
