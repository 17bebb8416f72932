//! The value analysis for clients that have no guard: wrapping is modelled, and nothing is assumed.
//!
//! ```text
//! for (int i = 0; i < n / 2; i++)      trip_count:  n / 2
//!   if (2 * i + 1 >= n) fail();        holds:       Some(false)
//! ```
//!
//! A question has a [`Scope`]. The loops in it get counters, and whatever is not piecewise affine in these becomes a
//! parameter, which stands for that value's latest result. Only what bears on the question is translated, within a
//! budget of isl operations. `None` always means "unknown", as it is for every question about an irreducible function.
//!
//! Like LLVM's own, an answer about a value holds unless the value is poison.

mod conditions;
mod domains;
mod expression;
mod flow;
mod forms;
mod memory;
mod numbers;
mod operation;
mod queries;
mod samples;
mod sign;
mod translator;

pub use expression::{Expression, Operator};
pub use memory::{Access, Dependence, Footprint};
pub use queries::Queries;
pub use samples::Sample;
pub use sign::Sign;
pub use translator::Scope;
