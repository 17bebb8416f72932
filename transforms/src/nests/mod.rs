//! Takes a function's nests, one after another, from detection to new code.
//!
//! All work happens on a scratch copy, which replaces the function only if some nest was improved and the result
//! passes LLVM's verifier. Whatever else happens, the function stays exactly as it was, and a remark says why.

mod driver;
mod extents;
mod finishing;
mod jscop;
mod planning;
mod remarks;
mod verdicts;
mod widening;

pub use driver::run;
pub use extents::record as record_extents;
pub(crate) use finishing::finish;
pub use planning::Goal;
pub(crate) use planning::{catching, plan};
pub use verdicts::decline_all;
