//! How much is tried, and which loops are left alone.

use polly_analysis::loop_metadata::Attributes;
use polly_llvm::Loop;
use polly_polyhedral::{Allowance, Options};

/// How much is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Whatever can be proved, as when the pass is named.
    Thorough,
    /// Only what involves a loop's counter and is likely to pay, as LLVM's passes have done the rest.
    Frugal,
    /// Of that, only what cannot add code.
    Shrinking,
}

impl Effort {
    /// Under `-polly`, most of a function's budget is kept for its nests.
    pub(super) fn allowance(self, options: &Options) -> Allowance {
        Allowance::new(if self == Effort::Thorough { 0 } else { options.function_budget.div_ceil(9) })
    }
}

/// Whether the user wants the shape of this loop left alone, or its time has passed.
pub(super) fn is_protected(of: Loop) -> bool {
    let attributes = Attributes::of(of);
    attributes.flag("disable_nonforced") == Some(true) || attributes.is_done()
}
