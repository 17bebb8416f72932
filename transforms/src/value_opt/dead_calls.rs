//! Finds calls that never run while the front end's `nsw` flags are still there, and removes them later.
//!
//! ```text
//! for (x = 2*t + 1; x < 2*t + n - 1; x++) if (x - 2*t + 1 >= n) fail();
//! ```
//!
//! By our place in the pipeline LLVM has rewritten `2*t + n - 1` in wrapping arithmetic, in which the check can fail.
//! Folding it early would change what is inlined, and so functions that get no remark. The early pass therefore only
//! marks the call. A copy of a call that never runs never runs, and LLVM drops the mark when it merges two calls.

use super::edits::remark;
use super::effort::Effort;
use super::scalars::Planner;
use super::stakes::first_call;
use itertools::Itertools;
use polly_analysis::registered::{self, ValueAnalysis};
use polly_llvm::{Analyses, Block, Function, Inst, Opcode, Remark, RemarkKind};
use polly_polyhedral::Options;

const MARK: &str = "polly.never.runs";

/// The conditional branches that lead to `block`, each with the outcome by which it does not.
fn tests_before(block: Block) -> Vec<Option<(Inst, bool)>> {
    let test = |from: Block| {
        let end = from.terminator().filter(|end| end.opcode() == Opcode::Br && !end.successors().iter().all_equal())?;
        Some((end, end.successors()[0] != block))
    };
    block.predecessors().into_iter().map(test).collect()
}

/// Adds only metadata that no analysis reads.
pub fn mark(function: Function, analyses: Analyses, options: &Options) {
    if analyses.loops(function).top_level().is_empty() {
        return;
    }
    registered::configure(options);
    let _allowance = Effort::Frugal.allowance(options);
    let queries = analyses.get::<ValueAnalysis>(function);
    let mut planner = Planner::new(function, analyses, &queries, Effort::Frugal);
    for block in function.blocks() {
        let Some(tests) = tests_before(block).into_iter().collect::<Option<Vec<_>>>() else { continue };
        let Some(call) = first_call(block).filter(|_| !tests.is_empty() && !planner.is_exhausted()) else { continue };
        let is_avoided = |(branch, outcome): (Inst, bool)| {
            let test = branch.operand(0);
            let known = test.as_const_int().map(|truth| truth != 0);
            known.or_else(|| planner.outcome(test.as_inst()?, branch.block(), Some(outcome))) == Some(outcome)
        };
        // What constants alone decide is left to LLVM.
        if tests.iter().any(|(branch, _)| !branch.operand(0).is_constant()) && tests.into_iter().all(is_avoided) {
            call.set_metadata(MARK, Some(function.context().md_node(&[])));
        }
    }
}

/// Turns the branches away from the marked calls. Returns whether there were any.
pub(super) fn remove(function: Function, remarks: &mut Vec<Remark>) -> bool {
    let is_marked = |call: Inst| call.metadata(MARK).is_some();
    let is_dead = |&block: &Block| first_call(block).is_some_and(is_marked);
    let tests = function.blocks().into_iter().filter(is_dead).flat_map(tests_before).flatten().collect_vec();
    for &(branch, outcome) in &tests {
        let location = branch.operand(0).as_inst().and_then(Inst::location).filter(|at| at.line() != 0);
        branch.set_operand(0, function.context().int(1).const_int(outcome.into()));
        let message = format!("removed a test that is always {outcome}");
        remarks.push(remark(RemarkKind::Passed, "Folded", location.or(branch.location()), message));
    }
    !tests.is_empty()
}
