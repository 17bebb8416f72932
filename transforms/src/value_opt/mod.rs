//! `polly-value-opt`: scalar clean-up by what the iteration domains decide.
//!
//! ```text
//! for (i = 0; i < n / 2; i++) {                 for (i = 0; i < n / 2; i++)
//!   if (2 * i + 1 >= n) abort();        =>        a[2 * i + 1] = 0;
//!   a[2 * i + 1] = 0;
//! }
//! ```
//!
//! Every edit rests on an answer of the exact value analysis, which holds for all parameters and with wrapping, so
//! none needs a guard. All questions are asked before the first edit.

mod closed_forms;
mod dead_calls;
mod edits;
mod effort;
mod loops;
mod scalars;
mod stakes;

pub use dead_calls::mark as mark_dead_calls;
pub use effort::Effort;

use crate::canonical;
use polly_analysis::registered::{self, ValueAnalysis};
use polly_llvm::{Analyses, Function, Remark, RemarkKind, Scratch};
use polly_polyhedral::Options;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A removed test can leave a loop without effect, or decide another test.
const MAX_ROUNDS: usize = 3;

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options, effort: Effort, may_be_raw: bool) -> bool {
    let mut remarks = Vec::new();
    if dead_calls::remove(function, &mut remarks) {
        canonical::clean_up(function, analyses);
    }
    if remarks.is_empty() && effort != Effort::Thorough && analyses.loops(function).top_level().is_empty() {
        return false;
    }
    let in_place = remarks.len();
    registered::configure(options);
    let _allowance = effort.allowance(options);
    let is_raw = may_be_raw && function.has_promotable_allocas();
    let scratch = is_raw.then(|| Scratch::new(function, analyses)).flatten();
    let worked_on = scratch.as_ref().map_or(function, Scratch::function);
    if worked_on != function {
        canonical::prepare(worked_on, analyses, true);
    }
    let rounds = || (0..MAX_ROUNDS).all(|_| round(worked_on, analyses, effort, &mut remarks));
    let outcome = catch_unwind(AssertUnwindSafe(rounds));
    let changed = remarks.iter().any(|remark| remark.kind == RemarkKind::Passed);
    // Edits to the function itself outlast a panic, and so must their remarks.
    match scratch {
        Some(_) if outcome.is_err() => remarks.truncate(in_place),
        Some(scratch) if changed => scratch.commit(),
        _ => {}
    }
    let mut said = std::collections::HashSet::new();
    remarks.retain(|remark| said.insert((remark.location, remark.message.clone())));
    remarks.iter().for_each(|remark| function.emit(remark));
    outcome.map_or_else(|panic| resume_unwind(panic), |_| changed)
}

/// Returns whether the control flow changed.
fn round(function: Function, analyses: Analyses, effort: Effort, remarks: &mut Vec<Remark>) -> bool {
    let plan = scalars::plan(function, analyses, &analyses.get::<ValueAnalysis>(function), effort);
    let folds_tests = plan.folds_tests();
    if plan.apply(remarks) {
        if folds_tests { canonical::clean_up(function, analyses) } else { canonical::remove_unused(function, analyses) }
    }
    polly_polyhedral::faults::panic_if_asked("folding");
    loops::run(function, analyses, effort, remarks) || folds_tests
}
