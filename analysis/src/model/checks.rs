//! The checks that keep LLVM from vectorizing a loop.
//!
//! LLVM copes with a check that leaves the loop and whose index goes up by one: it works out the iteration that
//! would fail, and stops the vector loop short of it. Only the other checks are worth a second copy of the loop.

use crate::region::{is_cold, ordinary_exit, reports_failure};
use crate::steps::plain_step;
use polly_llvm::{Block, Loop, Opcode, TypeKind};

/// Whether `of` is an innermost loop with a check of an index that stands in the vectorizer's way.
pub(crate) fn has_blocking_check(of: Loop) -> bool {
    let blocks_vectors = |block: Block| {
        let compare = block.terminator()?.condition()?.as_inst().filter(|test| test.opcode() == Opcode::ICmp)?;
        matches!(compare.operand(0).ty().kind(), TypeKind::Int(_)).then_some(())?;
        let steps = [plain_step(compare.operand(0), of)?, plain_step(compare.operand(1), of)?];
        let is_counted = matches!(steps, [0, 0 | 1] | [1, 0]);
        Some(block.successors().into_iter().any(|next| match of.contains(next) {
            true => reports_failure(next),
            false => !is_counted && is_cold(next, 4) && Some(next) != ordinary_exit(of),
        }))
    };
    of.sub_loops().is_empty() && of.blocks().into_iter().any(|block| blocks_vectors(block) == Some(true))
}
