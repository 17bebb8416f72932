//! A rough count of the cycles that a schedule takes. It only ranks schedules against each other.
//!
//! Unknown trip counts are all taken to be one nominal size, chosen so that the arrays overflow the caches. The
//! count is the work of the innermost loops, vectorized where LLVM would, plus the lines that each cache misses.

mod compute;
mod lanes;
mod memory;
mod model;
mod profile;
mod prospects;
mod shape;

pub use model::CostModel;
pub(crate) use model::FORK_CYCLES;
pub(crate) use prospects::may_gain;
