//! JSCoP, the JSON format in which C++ Polly exchanges a region's model and schedule. See docs/jscop.md.
//!
//! ```text
//! "domain":   "[p_0] -> { Stmt0[i0, i1] : 0 <= i0 < p_0 and 0 <= i1 <= 99 }"
//! "schedule": "[p_0] -> { Stmt0[i0, i1] -> [floor((i1)/32), i0, i1] }"
//! ```
//!
//! Only the schedule is taken from a file, and it must pass the checker on our own model. The rest of the file
//! has to agree with that model, so that no edit goes unnoticed, but nothing relies on it.

mod file;
mod flat;
mod linear;
mod matching;
mod nest;
mod refusal;
mod view;

pub use nest::{MAX_BYTES, Nest};
pub use refusal::Refusal;
pub use view::Source;
