//! What a profile from `-fprofile-use` says about a loop.

use itertools::Itertools;
use polly_llvm::{Inst, Loop};

/// How often the latch has gone round, and how often it has left. `None` without a profile, or with several latches.
fn latch_counts(of: Loop) -> Option<(f64, f64)> {
    let latch = of.latches().into_iter().exactly_one().ok().filter(|latch| latch.function().has_profile())?;
    let end: Inst = latch.terminator().filter(|end| end.successors().len() == 2)?;
    let weights =
        end.metadata("prof").into_iter().flat_map(|node| node.operands()).filter_map(|weight| weight?.as_int());
    let (first, second) = weights.map(|weight| f64::from(weight as u32)).collect_tuple().unwrap_or((0.0, 0.0));
    Some(if end.successors()[0] == of.header() { (first, second) } else { (second, first) })
}

/// The mean number of iterations.
pub fn trip_count(of: Loop) -> Option<f64> {
    latch_counts(of).filter(|&(_, left)| left > 0.0).map(|(round, left)| 1.0 + round / left)
}

/// Whether no loop of the nest has run to speak of.
pub fn is_cold(of: Loop) -> bool {
    const LEAST_ITERATIONS: f64 = 100.0;
    of.nest().into_iter().all(|each| latch_counts(each).is_some_and(|(round, left)| round + left < LEAST_ITERATIONS))
}
